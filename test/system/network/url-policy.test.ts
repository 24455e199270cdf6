// The canary is the isolated network's mock server, which also listens on loopback and records each local address.
import { expect, test } from 'vitest';
import { runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';

const network = await startIsolatedNetwork();
const PUBLIC_ADDRESS = process.env.MOCK_NETWORK_ADDRESS;
const listCanaryRequests = () => network.requests.filter(({ localAddress }) => localAddress !== PUBLIC_ADDRESS);

async function expectUnsafeAddress(url) {
  const { code, json } = await runCli(['fetch', url, '--json']);
  expect({ code, ...json }).toMatchObject({
    code: 3,
    reason: 'unsafe_address',
    next: expect.stringContaining('allowHosts'),
  });
  expect(listCanaryRequests()).toEqual([]);
}

test('reaches the canary when allowHosts permits it', async () => {
  await runCli(['fetch', 'http://127.0.0.1/'], { env: { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' } });
  expect(listCanaryRequests()).not.toEqual([]);
});

const LOOPBACK_NOTATIONS = [
  '127.0.0.1',
  '127.1',
  '2130706433',
  '0x7f000001',
  '0177.0.0.1',
  '①②⑦.0.0.1',
  '0',
  '[::1]',
  '[::ffff:127.0.0.1]',
  'localhost.',
  'site.test@127.0.0.1',
];

test.each(LOOPBACK_NOTATIONS)('denies %s as the requested URL and as a redirect target', async (host) => {
  await expectUnsafeAddress(`http://${host}/`);
  network.handle = (_url, _request, response) =>
    response.writeHead(302, { location: encodeURI(`http://${host}/`).replace(/%5[BD]/g, decodeURI) }).end();
  await expectUnsafeAddress('https://site.test/');
});

test.each([[['127.0.0.1']], [[PUBLIC_ADDRESS, '127.0.0.1']], [['127.0.0.1', PUBLIC_ADDRESS]]])(
  'denies a hostname with the DNS records %j',
  async (records) => {
    network.resolve = () => records;
    await expectUnsafeAddress('http://site.test/');
  },
);

test('validates the addresses again for each connection (DNS rebinding)', async () => {
  let lookupCount = 0;
  network.resolve = () => (lookupCount++ === 0 ? [PUBLIC_ADDRESS] : ['127.0.0.1']);
  network.handle = (_url, _request, response) =>
    response.writeHead(302, { location: '/again', connection: 'close' }).end();
  await expectUnsafeAddress('http://site.test/');
  expect(network.requests.length).toBe(1);
});

test.each(['auto', 'archive'])('sends no DNS query for an .onion hostname (via %s)', async (via) => {
  expect((await runCli(['fetch', 'http://abcdef.onion/', '--via', via, '--json'])).json.reason).toBe('proxy');
  expect(network.lookups).toEqual([]);
});

test('rejects a certificate for another hostname', async () => {
  expect((await runCli(['fetch', 'https://other.test/', '--json'])).json.message).toContain('TLS certificate');
  expect(network.requests).toEqual([]);
});
