import { generateKeyPairSync, hash, sign, X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';

/** The certificate that `BrowserProxy` presents to the browser for every site. It exists only in memory. */
export interface ProxyCertificate {
  secureContext: SecureContext;
  /** The base64 SHA-256 of the public key. The browser is launched with a flag that trusts it. */
  publicKeyHash: string;
}

function encodeDer(tag: number, ...values: Buffer[]): Buffer {
  const content = Buffer.concat(values);
  const { length } = content;
  const lengthBytes = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...lengthBytes]), content]);
}

const encodeSequence = (...values: Buffer[]): Buffer => encodeDer(0x30, ...values);
const encodeInteger = (value: number): Buffer => encodeDer(0x02, Buffer.from([value]));
const encodeObjectId = (hex: string): Buffer => encodeDer(0x06, Buffer.from(hex, 'hex'));
const encodeUtcTime = (time: string): Buffer => encodeDer(0x17, Buffer.from(time));

/** Creates a self-signed certificate (RFC 5280). Node can parse certificates but cannot generate them. */
export function createProxyCertificate(): ProxyCertificate {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyInfo = publicKey.export({ type: 'spki', format: 'der' });
  const ecdsaWithSha256 = encodeSequence(encodeObjectId('2a8648ce3d040302'));
  const commonName = encodeSequence(encodeObjectId('550403'), encodeDer(0x0c, Buffer.from('lookglass proxy')));
  const subject = encodeSequence(encodeDer(0x31, commonName));
  const validity = encodeSequence(encodeUtcTime('200101000000Z'), encodeUtcTime('491231235959Z'));
  const version3 = encodeDer(0xa0, encodeInteger(2));
  const toBeSigned = encodeSequence(version3, encodeInteger(1), ecdsaWithSha256, subject, validity, subject, keyInfo);
  const signature = encodeDer(0x03, Buffer.from([0]), sign('sha256', toBeSigned, privateKey));
  const cert = new X509Certificate(encodeSequence(toBeSigned, ecdsaWithSha256, signature)).toString();
  return {
    secureContext: createSecureContext({ cert, key: privateKey.export({ type: 'pkcs8', format: 'pem' }) }),
    publicKeyHash: hash('sha256', keyInfo, 'base64'),
  };
}
