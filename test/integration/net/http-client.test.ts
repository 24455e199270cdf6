import { once } from 'node:events';
import { promisify } from 'node:util';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { toNetworkFailure } from '../../../src/net/network-error.ts';
import { createRequestSender } from '../../support/http.ts';
import { findClosedPort } from '../../support/proxies.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const ALLOW_LOOPBACK = { allowHosts: ['127.0.0.1'] };
const createRedirectHandler =
  (target, status = 302) =>
  (_request, response) =>
    response.writeHead(status, { location: target }).end();

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', brotliCompressSync],
  ['zstd', zstdCompressSync],
  ['gzip', (text) => gzipSync(text).subarray(0, -8)],
  ['gzip', (text) => Buffer.concat([gzipSync(text), Buffer.from('<!-- cached -->')])],
  ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
])('decompresses %s up to limits.body', async (encoding, compress) => {
  const site = await startServer(({ url }, response) =>
    response.writeHead(200, { 'content-encoding': encoding }).end(compress('a'.repeat(Number(url.slice(1))))),
  );
  const sendRequest = createRequestSender({ ...ALLOW_LOOPBACK, limits: { body: 1000 } });
  expect((await sendRequest(`${site.url}/1000`)).value.body.length).toBe(1000);
  expect((await sendRequest(`${site.url}/1001`)).reason).toBe('too_large');
  expect((await sendRequest(`${site.url}/5000000`)).reason).toBe('too_large');
});

test.each([
  [
    'a truncated gzip body',
    'bad_reply',
    (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('text').subarray(0, 14)),
  ],
  [
    'a corrupt brotli body',
    'bad_reply',
    (_, response) => response.writeHead(200, { 'content-encoding': 'br' }).end('not brotli'),
  ],
  [
    'a truncated body',
    'network',
    (_, response) => response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy()),
  ],
  ['another protocol', 'bad_reply', ({ socket }) => socket.end('SSH-2.0\r\n')],
  [
    'a protocol upgrade',
    'network',
    ({ socket }) => socket.write('HTTP/1.1 101 Go\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n'),
  ],
  [
    'an oversized Content-Length',
    'too_large',
    (_, response) => response.writeHead(200, { 'content-length': 1e9 }).write('a'),
  ],
  ['a redirect loop', 'bad_reply', createRedirectHandler('/')],
  ['a redirect to a file', 'bad_reply', createRedirectHandler('file:///etc/hosts')],
])('%s is %s', async (_name, reason, handler) => {
  expect((await createRequestSender({ ...ALLOW_LOOPBACK, retries: 0 })((await startServer(handler)).url)).reason).toBe(
    reason,
  );
});

test('times out on a body that never ends', async () => {
  const site = await startServer((_, response) => response.write('a'));
  expect((await createRequestSender({ ...ALLOW_LOOPBACK, timeout: 200 })(site.url)).reason).toBe('timeout');
});

test('returns cancelled when the signal aborts', async () => {
  const controller = new AbortController();
  const site = await startServer(() => controller.abort());
  expect((await createRequestSender(ALLOW_LOOPBACK)(site.url, {}, { signal: controller.signal })).reason).toBe(
    'cancelled',
  );
});

test('reports the cause of a refused connection', async () => {
  expect((await createRequestSender(ALLOW_LOOPBACK)(`http://127.0.0.1:${await findClosedPort()}`)).message).toContain(
    'refused',
  );
});

test('reuses a connection, and sends only the default headers and no fragment', async () => {
  const site = await startServer(createFixedHandler('a'));
  const sendRequest = createRequestSender(ALLOW_LOOPBACK);
  await sendRequest(site.url);
  await sendRequest(`${site.url}/second#secret`);
  expect(site.connections()).toBe(1);
  expect(site.requests[1].url).toBe('/second');
  expect(Object.keys(site.requests[1].headers).sort()).toEqual([
    'accept',
    'accept-encoding',
    'connection',
    'host',
    'user-agent',
  ]);
  expect(site.requests[1].headers['user-agent']).toMatch(/^lookglass\/\d/);
});

test.each([
  [503, {}, 3],
  [429, { 'retry-after': '0' }, 3],
  [429, { 'retry-after': '3600' }, 1],
  [503, { 'retry-after': new Date(Date.now() + 1e7).toUTCString() }, 1],
  [404, {}, 1],
  [403, {}, 1],
])('status %i with %j results in %i requests', async (status, headers, requestCount) => {
  const site = await startServer((_, response) => response.writeHead(status, headers).end());
  expect((await createRequestSender(ALLOW_LOOPBACK)(site.url)).value.status).toBe(status);
  expect(site.requests.length).toBe(requestCount);
});

test('retries after a connection reset', async () => {
  const site = await startServer((request, response) =>
    site.requests.length === 1 ? request.socket.destroy() : response.end('ok'),
  );
  expect(`${(await createRequestSender(ALLOW_LOOPBACK)(site.url)).value.body}`).toBe('ok');
});

test('scopes headers to their origin, and cookies to their redirect chain', async () => {
  const otherSite = await startServer(createFixedHandler('there'));
  const site = await startServer(({ url }, response) =>
    response
      .writeHead(302, url === '/' ? { location: '/next', 'set-cookie': 'seen=1; Path=/' } : { location: otherSite.url })
      .end(),
  );
  const sendRequest = createRequestSender(ALLOW_LOOPBACK);
  await sendRequest(site.url, { headers: { authorization: 'Bearer a', 'x-key': 'b', 'accept-x-key': 'c' } });
  await sendRequest(site.url);
  expect(site.requests[1].headers).toMatchObject({ authorization: 'Bearer a', cookie: 'seen=1' });
  expect(Object.keys(otherSite.requests[0].headers).filter((name) => /auth|key|referer/.test(name))).toEqual([]);
  expect(site.requests[2].headers.cookie).toBeUndefined();
});

test.each(['page', 'configured'])('validates the redirect target of a %s URL', async (kind) => {
  const canary = await startServer(createFixedHandler('secret'));
  const site = await startServer(createRedirectHandler(canary.url));
  const result = await createRequestSender({ allowHosts: [`127.0.0.1:${site.port}`] })(site.url, { kind });
  expect(result).toMatchObject({ reason: 'unsafe_address', next: expect.stringContaining('allowHosts') });
  expect([site.requests.length, canary.connections()]).toEqual([1, 0]);
});

test('does not reuse a connection to a configured endpoint for a page', async () => {
  const service = await startServer(createFixedHandler('secret'));
  const sendRequest = createRequestSender({ allowHosts: ['192.0.2.0/24'] });
  const url = `http://localhost:${service.port}`;
  expect((await sendRequest(url, { kind: 'configured' })).ok).toBe(true);
  expect((await sendRequest(url)).reason).toBe('unsafe_address');
  expect(service.requests.length).toBe(1);
});

test('marks a response as private if its hostname resolves into an allowed range', async () => {
  const site = await startServer(createFixedHandler('a'));
  const result = await createRequestSender({ allowHosts: ['127.0.0.0/8', '::1'] })(`http://localhost:${site.port}`);
  expect(result.value.isPrivate).toBe(true);
});

test('denies a redirect to a blocked domain', async () => {
  const proxy = await startServer(createRedirectHandler('http://cdn.blocked.test/'));
  expect(
    (await createRequestSender({ proxy: proxy.url, blockedDomains: ['blocked.test'] })('http://site.test/')).reason,
  ).toBe('denied');
  expect(proxy.requests.length).toBe(1);
});

test('does not count a stale keep-alive connection as a retry', async () => {
  const site = await startServer(createFixedHandler('a'));
  const sendRequest = createRequestSender({ ...ALLOW_LOOPBACK, retries: 0 });
  const [[socket]] = await Promise.all([once(site.server, 'connection'), sendRequest(site.url)]);
  socket.resetAndDestroy();
  expect((await sendRequest(site.url)).ok).toBe(true);
});

test('limits the number of idle connections across hosts', async () => {
  const proxy = await startServer(createFixedHandler('a'));
  const sendRequest = createRequestSender({ proxy: proxy.url });
  for (let index = 0; index < 50; index++)
    await Promise.all([0, 1].map(() => sendRequest(`http://site${index}.test/`)));
  const countOpenConnections = promisify(proxy.server.getConnections.bind(proxy.server));
  expect(proxy.connections()).toBeGreaterThan(90);
  await expect.poll(() => countOpenConnections(), { timeout: 10_000 }).toBeLessThanOrEqual(65);
});

test.each([
  ['Latin-1', Buffer.from('/café', 'latin1'), '/caf%E9'],
  ['UTF-8', Buffer.from('/café'), '/caf%C3%A9'],
])('keeps the bytes of a %s Location', async (_name, location, expectedPath) => {
  const site = await startServer(({ url }, response) =>
    url === '/' ? response.writeHead(302, { location: location.toString('latin1') }).end() : response.end(),
  );
  await createRequestSender(ALLOW_LOOPBACK)(site.url);
  expect(site.requests[1].url).toBe(expectedPath);
});

test('suggests http:// if an https URL has no TLS server', async () => {
  const site = await startServer(createFixedHandler('a'));
  const sendRequest = createRequestSender(ALLOW_LOOPBACK);
  for (const port of [site.port, await findClosedPort()])
    expect((await sendRequest(`https://127.0.0.1:${port}`)).next).toContain('http://');
  expect(site.requests).toEqual([]);
});

test.each([
  ['a Domain cookie', 'http://idp.site.test/', 'a=1; Domain=site.test', 'http://site.test/end', 'a=1'],
  ['a host-only cookie', 'http://idp.site.test/', 'a=1', 'http://site.test/end', undefined],
  ['a cookie for another site', 'http://site.test/', 'a=1; Domain=other.test', 'http://other.test/end', undefined],
  ['a public suffix cookie', 'http://a.github.io/', 'a=1; Domain=github.io', 'http://b.github.io/end', undefined],
  ['a cookie for another path', 'http://site.test/', 'a=1; Path=/admin', 'http://site.test/end', undefined],
  ['a Secure cookie', 'http://site.test/', 'a=1; Secure', 'http://site.test/end', undefined],
  ['a deleted cookie', 'http://site.test/', ['a=1', 'b=2', 'a=; Max-Age=0'], 'http://site.test/end', 'b=2'],
])('applies RFC 6265 to %s', async (_name, startUrl, setCookie, location, expectedCookie) => {
  const proxy = await startServer(({ url }, response) =>
    url === location ? response.end() : response.writeHead(302, { location, 'set-cookie': setCookie }).end(),
  );
  await createRequestSender({ proxy: proxy.url })(startUrl);
  expect(proxy.requests.map(({ headers }) => headers.cookie)).toEqual([undefined, expectedCookie]);
});

test('names a missing intermediate certificate as the likely cause of an unverifiable leaf', () => {
  const request = { url: new URL('https://site.test/'), kind: 'page' };
  expect(toNetworkFailure({ code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' }, request).next).toContain('intermediate');
  expect(toNetworkFailure({ code: 'SELF_SIGNED_CERT_IN_CHAIN' }, request).next).toContain('own network');
});
