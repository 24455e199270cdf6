import type { IncomingMessage } from 'node:http';
import type { Transform } from 'node:stream';
import { createFailure } from '../core/result.ts';
import { NetworkError } from './network-error.ts';

const MAX_ENCODING_COUNT = 3;
const GZIP_MAGIC = 0x1f8b;
const ZLIB_OPTIONS = { chunkSize: 256 * 1024 };

function createTooLargeError(maxBytes: number): NetworkError {
  const limit = maxBytes >= 2 ** 20 ? `${+(maxBytes / 2 ** 20).toFixed(1)} MB` : `${maxBytes} bytes`;
  const next =
    'Look for a smaller version, such as a single chapter, or ask the user to raise limits.body or limits.pdf.';
  return new NetworkError(createFailure('too_large', `The response is larger than the limit of ${limit}.`, next));
}

function readStream(stream: IncomingMessage | Transform, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let byteCount = 0;
    stream.on('data', (chunk: Buffer) => {
      byteCount += chunk.length;
      if (byteCount > maxBytes) stream.destroy(createTooLargeError(maxBytes));
      else chunks.push(chunk);
    });
    stream.on('end', () =>
      byteCount > maxBytes ? reject(createTooLargeError(maxBytes)) : resolve(Buffer.concat(chunks, byteCount)),
    );
    stream.on('error', reject);
    if (stream.errored) reject(stream.errored);
  });
}

/** RFC 1952, section 2.3. Returns the offset of the deflate stream, or undefined if `body` has no gzip header. */
function findGzipDataOffset(body: Buffer): number | undefined {
  if (body.length < 12 || body.readUInt16BE() !== GZIP_MAGIC) return undefined;
  const flags = body.readUInt8(3);
  let offset = flags & 4 ? 12 + body.readUInt16LE(10) : 10;
  for (const stringFlag of [8, 16]) if (flags & stringFlag) offset = body.indexOf(0, offset) + 1 || body.length;
  return flags & 2 ? offset + 2 : offset;
}

/**
 * Also accepts a missing trailer, and other bytes after the trailer. zlib's own lenient mode would accept truncated
 * content too, whereas a raw deflate stream marks its own end.
 */
async function decompressGzip(body: Buffer, maxBytes: number): Promise<Buffer> {
  const zlib = process.getBuiltinModule('node:zlib');
  try {
    return await readStream(zlib.createGunzip(ZLIB_OPTIONS).end(body), maxBytes);
  } catch (error) {
    const dataOffset = findGzipDataOffset(body);
    if (error instanceof NetworkError || !dataOffset) throw error;
    const inflater = zlib.createInflateRaw(ZLIB_OPTIONS);
    const content = await readStream(inflater.end(body.subarray(dataOffset)), maxBytes);
    const trailer = body.subarray(dataOffset + inflater.bytesWritten);
    const isCorrupt = trailer.length >= 4 && trailer.readUInt32LE() !== zlib.crc32(content);
    const hasAnotherMember = trailer.length >= 10 && trailer.readUInt16BE(8) === GZIP_MAGIC;
    if (isCorrupt || hasAnotherMember) throw error;
    return content;
  }
}

function decompressBody(body: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  if (encoding === 'gzip' || encoding === 'x-gzip') return decompressGzip(body, maxBytes);
  const zlib = process.getBuiltinModule('node:zlib');
  const createDecompressor = {
    br: zlib.createBrotliDecompress,
    zstd: zlib.createZstdDecompress,
    // Servers send "deflate" both with and without the zlib header, whose low four bits are 8.
    deflate: (body.readUInt8(0) & 15) === 8 ? zlib.createInflate : zlib.createInflateRaw,
  }[encoding];
  if (createDecompressor) return readStream(createDecompressor(ZLIB_OPTIONS).end(body), maxBytes);
  throw new NetworkError(createFailure('bad_reply', 'The response has an unsupported Content-Encoding.'));
}

/** Reads and decompresses the body. Throws as soon as the compressed or decompressed size exceeds `maxBytes`. */
export async function readMessageBody(message: IncomingMessage, maxBytes: number): Promise<Buffer> {
  if (Number(message.headers['content-length']) > maxBytes) {
    message.destroy();
    throw createTooLargeError(maxBytes);
  }
  let body = await readStream(message, maxBytes);
  const encodings = message.headers['content-encoding']?.toLowerCase().match(/[\w-]+/g) ?? [];
  if (encodings.length > MAX_ENCODING_COUNT) {
    throw new NetworkError(
      createFailure('bad_reply', `The response has more than ${MAX_ENCODING_COUNT} content encodings.`),
    );
  }
  // Some servers put a charset or "none" in Content-Encoding. Browsers ignore such values too.
  for (const encoding of encodings.reverse().filter((name) => /gzip|deflate|^br$|zstd|compress/.test(name))) {
    if (body.length > 0) body = await decompressBody(body, encoding, maxBytes);
  }
  return body;
}
