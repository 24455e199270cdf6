import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { normalizeResponseHead } from '../../../src/net/lenient-response.ts';
import { createRequestSender } from '../../support/http.ts';
import { startServer } from '../../support/server.ts';

const createSender = () => createRequestSender({ allowHosts: ['127.0.0.1'], retries: 0 });
const requestRawResponse = async (...parts) => {
  const site = await startServer(({ socket }) => socket.end(Buffer.concat(parts.map((part) => Buffer.from(part)))));
  return createSender()(site.url);
};
const OK = 'HTTP/1.1 200 OK\r\n';
const GZIP_HEAD = `${OK}content-encoding: gzip\r\n\r\n`;
const GZIP_BODY = gzipSync('page');

test.each([
  ['bare line feeds', 'HTTP/1.1 200 OK\nx-a: b c\n\npage'],
  ['a folded header', `${OK}x-a: b\r\n\tc\r\n\r\npage`],
  ['two equal Content-Length headers', `${OK}x-a: b c\r\nContent-Length: 4\r\ncontent-length: 4\r\n\r\npage`],
  ['a Content-Length list', `${OK}x-a: b c\r\ncontent-length: 4, 4\r\n\r\npage`],
  ['a space before the colon', `${OK}x-a : b c\r\n\r\npage`],
  ['lines that are not headers', `${OK}PHP Warning\r\nbad name: 1\r\nx-a: b c\r\n\r\npage`],
  ['a control character', `${OK}x-a: b\x01c\r\n\r\npage`],
  ['an interim response', `HTTP/1.1 103 Early Hints\nlink: <a>\n\n${OK}x-a : b c\r\n\r\npage`],
  [
    'chunks and a length',
    `${OK}x-a: b c\r\ncontent-length: 1\r\ntransfer-encoding: chunked\r\n\r\n4\r\npage\r\n0\r\n\r\n`,
  ],
  ['a space after a chunk size', `${OK}x-a: b c\r\ntransfer-encoding: chunked\r\n\r\n4 \r\npage\r\n0\r\n\r\n`],
])('reads a response with %s', async (_name, rawResponse) => {
  const { value } = await requestRawResponse(rawResponse);
  expect([`${value.body}`, value.headers['x-a'], value.isPrivate]).toEqual(['page', 'b c', true]);
});

test('reads a large body after a malformed header', async () => {
  expect((await requestRawResponse(`${OK}a : b\r\n\r\n`, Buffer.alloc(3e6))).value.body.length).toBe(3e6);
});

test.each([
  ['different Content-Length values', 'bad_reply', [`${OK}content-length: 2\r\ncontent-length: 4\r\n\r\npage`]],
  ['a malformed header and a short body', 'network', [`${OK}a : b\r\ncontent-length: 9\r\n\r\npage`]],
  ['a wrong gzip checksum', 'bad_reply', [GZIP_HEAD, GZIP_BODY.subarray(0, -8), Buffer.alloc(8, 1)]],
  ['a truncated second gzip member', 'bad_reply', [GZIP_HEAD, GZIP_BODY, GZIP_BODY.subarray(0, 12)]],
  ['truncated zstd', 'bad_reply', [`${OK}content-encoding: zstd\r\n\r\n`, zstdCompressSync('page').subarray(0, -2)]],
])('rejects a response with %s', async (_name, reason, parts) => {
  expect((await requestRawResponse(...parts)).reason).toBe(reason);
});

test('reads gzip that has a file name and no trailer', async () => {
  const header = Buffer.from(GZIP_BODY.subarray(0, 10)).fill(8, 3, 4);
  expect(`${(await requestRawResponse(GZIP_HEAD, header, 'a.html\0', GZIP_BODY.subarray(10, -8))).value.body}`).toBe(
    'page',
  );
});

test('follows a redirect whose body is not the declared gzip', async () => {
  const site = await startServer(({ url }, response) =>
    url === '/'
      ? response.writeHead(301, { location: '/new', 'content-encoding': 'gzip' }).end('Moved')
      : response.end('page'),
  );
  expect(`${(await createSender()(site.url)).value.body}`).toBe('page');
});

test.each([
  ['a valid', 'a: b'],
  ['a malformed', 'a : b'],
])('surplus bytes after %s response never answer the next request', async (_name, header) => {
  const site = await startServer(({ url, socket }, response) =>
    url === '/first'
      ? socket.write(`${OK}${header}\r\ncontent-length: 5\r\n\r\nfirst${OK}content-length: 6\r\n\r\nforged`)
      : response.end('second'),
  );
  const sendRequest = createSender();
  const bodies = [];
  for (const path of ['first', 'second']) bodies.push(`${(await sendRequest(`${site.url}/${path}`)).value.body}`);
  expect(bodies).toEqual(['first', 'second']);
});

test('closes the connection after a malformed response, and does not repeat a POST', async () => {
  const site = await startServer(({ socket }) => socket.write(`${OK}a : b\r\ncontent-length: 1\r\n\r\na`));
  const sendRequest = createSender();
  await sendRequest(site.url);
  await sendRequest(site.url);
  expect((await sendRequest(site.url, { body: 'a' })).reason).toBe('bad_reply');
  expect([site.connections(), site.requests.length]).toEqual([5, 5]);
});

test.each([
  ['a: b', 0],
  ['a: b', 30],
  ['a : b', 0],
  ['a : b', 30],
])('a body with no length, the header "%s" and a reset after %i ms is a failure', async (header, delayMs) => {
  // In its own thread, the server can send the data and the reset before the client reads either.
  const server = new Worker(
    `const { parentPort, workerData: { text, delayMs } } = require('node:worker_threads');
    const server = require('node:net').createServer((socket) => socket.on('error', () => {}).once('data', () =>
      socket.write(text, () => delayMs ? setTimeout(() => socket.resetAndDestroy(), delayMs) : socket.resetAndDestroy())));
    server.listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));`,
    { eval: true, workerData: { text: `${OK}${header}\r\n\r\n${'a'.repeat(2000)}`, delayMs } },
  );
  onTestFinished(() => server.terminate());
  const [port] = await once(server, 'message');
  const sendRequest = createSender();
  for (let index = 0; index < 10; index++)
    expect(await sendRequest(`http://127.0.0.1:${port}`)).toMatchObject({ reason: 'network' });
});

test('normalizeResponseHead returns only valid header lines', () => {
  const fragments = fc.constantFrom('a', ':', ' ', '\t', '\r', '\n', '\0', 'content-length:', '1', ',');
  const property = fc.property(fc.array(fragments, { size: 'medium' }), (parts) => {
    expect(normalizeResponseHead(`${OK}x: y\r\n${parts.join('')}`)).toMatch(
      /^HTTP\/1\.1 200 OK\r\n([\w-]+: [\t -~]*\r\n)+\r\n$/,
    );
  });
  fc.assert(property, { seed: 1 });
});
