import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import {
  APP_SHELL,
  BOT_CHALLENGE,
  buildArticle,
  formatAttempts,
  PROSE,
  readAllFiles,
  sendHtml,
  sendJson,
  sendRedirect,
} from '../../support/fetch.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createDefaultWeb, createRouteHandler, listRequestedHosts } from '../../support/site-routes.ts';

const web = await startIsolatedNetwork();
const PAGE = 'https://site.test/page';
const CAPTURE_HEADERS = { 'memento-datetime': 'Wed, 08 Aug 2018 10:45:00 GMT' };
const sendCapture = (response) =>
  sendHtml(response, buildArticle(`<a href="/next">Archived</a>. ${PROSE}`), 200, CAPTURE_HEADERS);

test('by default contacts only the site, and suggests the archive', async () => {
  web.handle = createRouteHandler({ 'web.archive.org': sendCapture });
  const result = await createDefaultWeb().fetch(PAGE);
  expect([result.status, formatAttempts(result), listRequestedHosts(web)]).toEqual([
    'nothing',
    ['direct not_found'],
    ['site.test'],
  ]);
  expect(result.next).toContain('via: "archive"');
});

test.each([
  ['no capture', (response) => sendHtml(response, 'None.', 404), 'nothing', 'not_found'],
  ['an excluded site', (response) => sendHtml(response, 'This URL has been excluded.'), 'could_not_look', 'blocked'],
  [
    'a captured bot challenge',
    (response) => sendHtml(response, BOT_CHALLENGE, 200, CAPTURE_HEADERS),
    'could_not_look',
    'blocked',
  ],
  [
    'a captured app shell',
    (response) => sendHtml(response, APP_SHELL, 200, CAPTURE_HEADERS),
    'could_not_look',
    'no_text',
  ],
  [
    'a captured error',
    (response) => sendHtml(response, 'Oops.', 500, CAPTURE_HEADERS),
    'could_not_look',
    'server_error',
  ],
  ['a redirect to the live site', (response) => sendRedirect(response, PAGE), 'could_not_look', 'bad_reply'],
])('the archive with %s gives no content', async (_, route, status, reason) => {
  web.handle = createRouteHandler({ 'web.archive.org': route });
  expect(await createDefaultWeb().fetch(PAGE, { via: 'archive' })).toMatchObject({ status, reason });
  expect(listRequestedHosts(web)).toEqual(['web.archive.org']);
});

test('strips tracking parameters from the URL sent to the archive', async () => {
  web.handle = createRouteHandler({ 'web.archive.org': sendCapture });
  await createDefaultWeb().fetch(`${PAGE}?id=1&utm_source=me`, { via: 'archive' });
  expect(web.requests[0].url.search).toBe('?id=1');
});

test('a missing capture does not turn an outage into "nothing"', async () => {
  web.handle = createRouteHandler({
    'site.test': (response) => sendHtml(response, 'Down.', 500),
    'r.jina.ai': (response) => sendHtml(response, '', 401),
  });
  expect((await createDefaultWeb({ readers: ['direct', 'archive'] }).fetch(PAGE)).reason).toBe('server_error');
  expect((await createDefaultWeb({ readers: ['archive', 'jina'] }).fetch(PAGE)).status).toBe('could_not_look');
});

test.each([
  ['Warning: Target URL returned error 404: Not Found', 'not_found'],
  ['Warning: This page maybe requiring CAPTCHA, please make sure you are authorized', 'blocked'],
  ['Title: Just a moment...', 'blocked'],
])('the Jina line "%s" is a failure', async (line, reason) => {
  web.handle = createRouteHandler({ 'r.jina.ai': `${line}\n\nURL Source: ${PAGE}\n\nMarkdown Content:\nSome words.` });
  expect((await createDefaultWeb({ readers: ['jina'] }).fetch(PAGE)).reason).toBe(reason);
});

test.each([
  ['Published Time: 2024-03-05T10:00:00Z', { published: '2024-03-05' }],
  ['Published Time: Tue, 05 Mar 2024 10:00:00 GMT', { published: null }],
  ['Title: Target URL returned error 404', { title: 'Target URL returned error 404' }],
])('the Jina line "%s" sets %j', async (line, metadata) => {
  web.handle = createRouteHandler({ 'r.jina.ai': `${line}\n\nURL Source: ${PAGE}\n\nMarkdown Content:\n${PROSE}` });
  expect(await createDefaultWeb({ readers: ['jina'] }).fetch(PAGE)).toMatchObject({ status: 'found', ...metadata });
});

test.each([
  ['jina', 401, {}, 'blocked'],
  ['tavily', 429, { error: { code: 'daily_cap_reached', message: 'Pay now.' } }, 'rate_limited'],
  ['tavily', 432, { detail: { error: 'Pay now.' } }, 'rate_limited'],
  ['archive', 429, {}, 'rate_limited'],
])('%s starts a cooldown, with no retry, after its own %i', async (name, status, body, reason) => {
  web.handle = (_url, _request, response) => sendJson(response, body, status);
  const client = createDefaultWeb({ readers: [name], retries: 2 });
  const result = await client.fetch(PAGE);
  expect(result).toMatchObject({ status: 'could_not_look', reason });
  expect(JSON.stringify(result)).not.toContain('Pay now');
  expect([(await client.fetch(`${PAGE}/2`)).reason, web.requests.length]).toEqual(['rate_limited', 1]);
});

test.each([
  ['tavily', { tavily: { key: 'old' } }, 'tavily.key'],
  ['crawl4ai', { crawl4ai: { url: 'https://crawl.site.test' } }, 'crawl4ai.token'],
  ['crawl4ai', { crawl4ai: { url: 'http://127.0.0.1:9' } }, 'crawl4ai.url'],
])("the site's 403 does not hide a configuration failure of %s with %j", async (name, settings, settingName) => {
  web.handle = ({ href }, _request, response) => sendJson(response, {}, href === PAGE ? 403 : 401);
  expect(await createDefaultWeb({ readers: ['direct', name], ...settings }).fetch(PAGE)).toMatchObject({
    reason: 'blocked',
    next: expect.stringContaining(settingName),
  });
});

test("a site's captured 429 starts no cooldown for the archive", async () => {
  web.handle = (url, _request, response) =>
    url.href.endsWith('/2') ? sendCapture(response) : sendHtml(response, 'Slow down.', 429, CAPTURE_HEADERS);
  const client = createDefaultWeb({ readers: ['archive'] });
  expect([(await client.fetch(PAGE)).reason, (await client.fetch(`${PAGE}/2`)).via]).toEqual([
    'rate_limited',
    'archive',
  ]);
});

test("uses Tavily's keyless mode if no key is set", async () => {
  web.handle = createRouteHandler({
    'api.tavily.com/extract': { results: [{ url: PAGE, raw_content: PROSE }], failed_results: [] },
  });
  expect((await createDefaultWeb({ readers: ['tavily'] }).fetch(PAGE)).markdown).toBe(PROSE);
  expect(web.requests[0].headers['x-tavily-access-mode']).toBe('keyless');
});

// In this network, loopback is the test's own server under a private address.
const resolveToLoopback = (name) => (name === 'inner.site.test' || name === 'github.com' ? ['127.0.0.1'] : undefined);
const ALL_READERS = ['jina', 'tavily', 'direct', 'archive'];

test.each([
  ['https://inner.site.test/', ALL_READERS, ['127.0.0.1'], 'blocked'],
  ['https://inner.site.test/', ALL_READERS, [], 'unsafe_address'],
  ['https://inner.site.test/reset', ['direct', 'jina', 'archive'], ['127.0.0.1'], 'network'],
  ['https://site.test/in', ['direct', 'jina', 'archive'], ['127.0.0.1'], 'network'],
  ['https://github.com/acme/pool/issues/1', undefined, ['127.0.0.1'], 'not_found'],
])(
  'does not disclose %s to a third party when only DNS shows that it is private',
  async (url, readers, allowHosts, reason) => {
    web.resolve = resolveToLoopback;
    web.handle = createRouteHandler({
      'site.test/in': (response) => sendRedirect(response, 'https://inner.site.test/reset'),
      'inner.site.test/reset': (response) => response.destroy(),
      'inner.site.test': (response) => sendHtml(response, BOT_CHALLENGE),
    });
    expect((await createDefaultWeb({ readers, allowHosts }).fetch(url)).reason).toBe(reason);
    expect(listRequestedHosts(web).filter((host) => !/site\.test$|^github\.com$/.test(host))).toEqual([]);
  },
);

test('a page that only DNS shows to be private stays off the disk', async () => {
  web.resolve = resolveToLoopback;
  web.handle = createRouteHandler({ 'inner.site.test': buildArticle() });
  const storeDir = createTempDirectory();
  const client = createDefaultWeb({ store: 'files', storeDir, allowHosts: ['127.0.0.1'] });
  await client.fetch('https://inner.site.test/#x');
  expect(await client.fetch('https://inner.site.test/')).toMatchObject({ status: 'found', cached: false });
  // The only row is the marker with which the end-of-turn check recognizes the id.
  using database = new DatabaseSync(join(storeDir, 'store.sqlite'), { readOnly: true });
  const rows = database.prepare('SELECT namespace, CAST(value AS TEXT) AS value FROM entries').all();
  expect(rows).toEqual([{ namespace: 'state', value: 'true' }]);
  expect(readAllFiles(storeDir)).not.toContain('site.test');
});

test('behind a proxy, every reader uses it and there is no DNS query', async () => {
  web.handle = createRouteHandler({
    'github.com': (response) => sendHtml(response, BOT_CHALLENGE),
    'web.archive.org': sendCapture,
  });
  const client = createDefaultWeb({ proxy: web.socksUrl, readers: ['direct', 'jina', 'tavily', 'archive'] });
  expect((await client.fetch('https://github.com/acme/pool/issues/1')).via).toBe('archive');
  expect([listRequestedHosts(web).length, web.lookups, web.requests.every(({ viaSocks }) => viaSocks)]).toEqual([
    5,
    [],
    true,
  ]);
});

const createArchiveHandler = (sendNewestCapture, sendIndex) => (url, _request, response) => {
  if (url.pathname === '/cdx/search/cdx') return sendIndex(response);
  if (url.pathname.includes('/20180808104500id_/')) return sendCapture(response);
  if (url.pathname.includes('/20200101000000id_/')) return sendHtml(response, BOT_CHALLENGE, 200, CAPTURE_HEADERS);
  if (url.pathname.endsWith('site.test/')) return sendHtml(response, buildArticle(), 200, NEWEST_HEADERS);
  return sendNewestCapture(response);
};
const NEWEST_HEADERS = { 'memento-datetime': 'Mon, 01 Jan 2024 00:00:00 GMT' };
const sendCaptured404 = (response) => sendHtml(response, 'Gone.', 404, NEWEST_HEADERS);

test.each([
  ['a 404', sendCaptured404],
  ['a bot challenge', (response) => sendHtml(response, BOT_CHALLENGE, 200, NEWEST_HEADERS)],
  ['a redirect to the home page', (response) => sendRedirect(response, '/web/2024id_/https://site.test/')],
])('reads an older capture if the newest is %s', async (_name, sendNewestCapture) => {
  const index = [
    ['urlkey', 'timestamp'],
    ...['20180808104500', '20200101000000'].map((timestamp) => ['key', timestamp]),
  ];
  web.handle = createArchiveHandler(sendNewestCapture, (response) => sendJson(response, index));
  expect(await createDefaultWeb().fetch(PAGE, { via: 'archive' })).toMatchObject({
    archivedAt: '2018-08-08T10:45:00.000Z',
    notices: [{ kind: 'info' }],
  });
});

test.each([
  [200, 'nothing'],
  [503, 'could_not_look'],
])('a captured 404 and an empty index with status %i give %s', async (indexStatus, status) => {
  web.handle = createArchiveHandler(sendCaptured404, (response) => sendJson(response, [], indexStatus));
  expect((await createDefaultWeb().fetch(PAGE, { via: 'archive' })).status).toBe(status);
});

test("Jina's CAPTCHA warning does not reject a short page with prose", async () => {
  web.handle = createRouteHandler({
    'r.jina.ai': `Warning: This page maybe requiring CAPTCHA\n\nMarkdown Content:\n${PROSE}`,
  });
  expect((await createDefaultWeb({ readers: ['jina'] }).fetch(PAGE)).markdown).toBe(PROSE);
});

test.each([
  [true, []],
  [false, ['failed']],
])("bypasses Jina's cached copy, or reports it (refreshable: %s)", async (isRefreshable, noticeKinds) => {
  web.handle = (_url, { headers }, response) => {
    const warning =
      isRefreshable && headers['x-no-cache'] ? '' : 'Warning: This is a cached snapshot of the original page\n';
    response.end(`${warning}Markdown Content:\n${PROSE}`);
  };
  const { markdown, notices = [] } = await createDefaultWeb({ readers: ['jina'] }).fetch(PAGE);
  expect([markdown, notices.map(({ kind }) => kind)]).toEqual([PROSE, noticeKinds]);
});
