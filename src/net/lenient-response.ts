// Reads the malformed responses that curl and browsers accept and Node's parser rejects.
import type { Socket } from 'node:net';
import { Duplex, Readable } from 'node:stream';
import { createSystemError } from './network-error.ts';

/** A long Content-Security-Policy can exceed Node's default of 16 KB. */
export const MAX_HEADER_BYTES = 128 * 1024;

const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;

/**
 * Rewrites a status line and header section in standard syntax: unfolds lines, drops those that are not headers, and
 * merges equal Content-Length values. Different values are kept, so that the parser rejects the ambiguous length.
 */
export function normalizeResponseHead(head: string): string {
  const [statusLine = '', ...lines] = head
    .trim()
    .replace(/\r?\n[ \t]+/g, ' ')
    .split(/\r?\n/);
  const headers = lines.flatMap((line) => {
    const [, name, value = ''] = HEADER_LINE.exec(line) ?? [];
    return name ? [{ name: name.toLowerCase(), value: value.replace(/[^\t -~\x80-\xff]/g, ' ').trim() }] : [];
  });
  const { lengths = [], others = [] } = Object.groupBy(headers, ({ name }) =>
    name === 'content-length' ? 'lengths' : 'others',
  );
  // RFC 9112, section 6.3: Transfer-Encoding overrides Content-Length.
  const isChunked = others.some(({ name, value }) => name === 'transfer-encoding' && /chunked/i.test(value));
  const lengthValues = new Set(isChunked ? [] : lengths.flatMap(({ value }) => value.split(',')).map((n) => n.trim()));
  return [
    statusLine.replace(
      /^(HTTP\/\S+)[ \t]+(\d{3})\b[ \t]*/i,
      (_, version, status) => `${version.toUpperCase()} ${status} `,
    ),
    ...others.map(({ name, value }) => `${name}: ${value}`),
    ...lengthValues.values().map((value) => `content-length: ${value}`),
    '\r\n',
  ].join('\r\n');
}

/** Yields the bytes of one response with its head normalized, and the heads of any 1xx responses before it. */
async function* normalizeResponseStream(socket: Socket): AsyncGenerator<Buffer> {
  let bufferedText: string | undefined = '';
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    if (bufferedText === undefined) {
      yield chunk;
      continue;
    }
    bufferedText += chunk.toString('latin1');
    while (bufferedText !== undefined) {
      const headEnd: RegExpExecArray | null = /\n\r?\n/.exec(bufferedText);
      if ((headEnd?.index ?? bufferedText.length) > MAX_HEADER_BYTES) throw createSystemError('HPE_HEADER_OVERFLOW');
      if (!headEnd) break;
      const head = normalizeResponseHead(bufferedText.slice(0, headEnd.index));
      const remainder: string = bufferedText.slice(headEnd.index + headEnd[0].length);
      const isInterim = /^\S+ 1\d\d /.test(head);
      yield Buffer.from(isInterim ? head : head + remainder, 'latin1');
      bufferedText = isInterim ? remainder : undefined;
    }
  }
  if (bufferedText) throw createSystemError('HPE_INVALID_EOF_STATE');
}

/** Wraps `socket` for exactly one request. It must not be pooled: the end of a malformed response is uncertain. */
export function createLenientConnection(socket: Socket): Duplex {
  const chunks = Readable.from(normalizeResponseStream(socket), { objectMode: false });
  const connection = new Duplex({
    read: () => void chunks.resume(),
    write: (chunk, _encoding, callback) => void socket.write(chunk, callback),
    destroy(error, callback) {
      socket.destroy();
      callback(error);
    },
  });
  chunks.on('data', (chunk) => connection.push(chunk) || chunks.pause());
  chunks.on('end', () => connection.push(null)).on('error', (error) => connection.destroy(error));
  return connection;
}
