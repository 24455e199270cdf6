import { hash } from 'node:crypto';

/** Subresource Integrity (`sha512-BASE64`), or `ALGORITHM:HEX`. */
const CHECKSUM = /^(sha512|sha384|sha256|sha1|md5)([-:])([\w+/=]+)/;

export const isModuleChecksum = (checksum: string): boolean => checksum.startsWith('h1:');

/** Computes Go's hash of a module, which covers the names and contents of its files instead of the zip file. */
export function computeModuleChecksum(files: Map<string, Uint8Array>): string {
  const lines = [...files]
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .map(([path, bytes]) => `${hash('sha256', bytes)}  ${path}\n`);
  return `h1:${hash('sha256', lines.join(''), 'base64')}`;
}

/** Returns whether `bytes` has one of `checksums`, or undefined if none is in a known format. */
export function matchesAnyChecksum(bytes: Uint8Array, checksums: string[]): boolean | undefined {
  const parsed = checksums.map((checksum) => CHECKSUM.exec(checksum)).filter((match) => match !== null);
  const digests = new Map<string, Buffer>();
  const matchesDigest = ([, algorithm = '', separator, digest = '']: RegExpExecArray): boolean =>
    digests
      .getOrInsertComputed(algorithm, () => hash(algorithm, bytes, 'buffer'))
      .equals(Buffer.from(digest, separator === '-' ? 'base64' : 'hex'));
  return parsed.length > 0 ? parsed.some(matchesDigest) : undefined;
}
