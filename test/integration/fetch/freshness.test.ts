import { afterEach, expect, test, vi } from 'vitest';
import { formatFetchResult } from '../../../src/tools/fetch/format.ts';
import { formatSearchResult } from '../../../src/tools/search/format.ts';
import { formatToolArgument } from '../../../src/tools/tool.ts';
import { buildArticle, PROSE, sendHtml, sendJson, startMockSites } from '../../support/fetch.ts';

const PAGE = 'http://site.test/page';
const advanceClock = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
const formatDate = (offsetSeconds) => new Date(Date.now() + offsetSeconds * 1000).toUTCString();
afterEach(() => vi.useRealTimers());

/** Starts a site whose page has a new version number in every response. */
function startCounterSite(headers, paragraphCount = 1) {
  let count = 0;
  return startMockSites((_, response) => {
    const paragraphs = `Version ${++count}. ${PROSE}</p><p>`.repeat(paragraphCount);
    sendHtml(response, buildArticle(paragraphs), 200, headers);
  });
}

test.each([
  { 'cache-control': 'no-cache, max-age=0' },
  { 'cache-control': 'No-Store' },
  { 'cache-control': 'private, max-age=600' },
  { 'cache-control': 'max-age=0, s-maxage=600, stale-while-revalidate=600' },
  { 'cache-control': 'max-age=600', age: '600' },
  { pragma: 'no-cache' },
  { expires: '0' },
  { vary: '*' },
])('a page with %j answers no new fetch', async (headers) => {
  const { web } = await startCounterSite(headers);
  await web.fetch(PAGE);
  expect(await web.fetch(PAGE)).toMatchObject({ cached: false, markdown: expect.stringContaining('Version 2') });
});

test.each([
  ['max-age', 120, () => ({ 'cache-control': 'max-age=120, must-revalidate', 'set-cookie': 'a=1' })],
  ['max-age and Age', 100, () => ({ 'cache-control': 'max-age=300', age: '200' })],
  ['a max-age of a year', 3600, () => ({ 'cache-control': 'max-age=31536000' })],
  ['Expires', 1200, () => ({ expires: formatDate(1200) })],
  ['Last-Modified', 200, () => ({ 'last-modified': formatDate(-2000) })],
  ['no caching header', 600, () => ({})],
])('a page with %s is fresh for %d s', async (_, seconds, buildHeaders) => {
  const { web } = await startCounterSite(buildHeaders());
  await web.fetch(PAGE);
  advanceClock(seconds - 30);
  expect((await web.fetch(PAGE)).markdown).toContain('Version 1');
  advanceClock(60);
  expect((await web.fetch(PAGE)).markdown).toContain('Version 2');
});

test('a cached result states its age, also if it has no match', async () => {
  const { web } = await startCounterSite({});
  const formatFetch = async (options) => formatFetchResult(await web.fetch(PAGE, options), formatToolArgument);
  expect(await formatFetch()).not.toContain('Cached');
  advanceClock(300);
  for (const options of [{}, { find: 'absent' }])
    expect((await formatFetch(options)).split('\n')[0]).toContain(
      'Cached 5 min ago; no_cache: true downloads it again.',
    );
});

test('a page is stale after the clock is set back', async () => {
  const { web } = await startCounterSite({});
  await web.fetch(PAGE);
  advanceClock(-86_400);
  expect((await web.fetch(PAGE)).markdown).toContain('Version 2');
});

test.each([
  ['a no-store page', PAGE, {}],
  ['a URL with a token', `${PAGE}?access_token=abc`, {}],
  ['a request with headers', PAGE, { header: { cookie: 'a=1' } }],
])('later pages and verify use the version of page 1 for %s', async (_, url, options) => {
  const { web, requests } = await startCounterSite({ 'cache-control': 'no-store' }, 150);
  const { id, nextOffset } = await web.fetch(url, options);
  for (const position of [{ page: 2 }, { offset: nextOffset }, { page: 2, view: 'whole' }])
    expect((await web.fetch(url, { ...options, ...position })).markdown).toContain('Version 1.');
  expect([(await web.verify(`"${PROSE}" [${id}]`)).ok, requests.length]).toEqual([true, 1]);
  advanceClock(3700);
  expect((await web.fetch(url, { ...options, page: 2 })).markdown).toContain('Version 2.');
});

test.each([
  ['a no-store page', {}],
  ['a request with headers', { header: { cookie: 'a=1' } }],
])('a later page reports that a query has replaced the version of page 1 for %s', async (_, options) => {
  const { web } = await startCounterSite({ 'cache-control': 'no-store' }, 150);
  const fetchNotices = async (selection) => (await web.fetch(PAGE, { ...options, ...selection })).notices;
  const { nextOffset } = await web.fetch(PAGE, options);
  expect(await fetchNotices({ query: 'version' })).toEqual([]);
  for (const position of [{ page: 2 }, { offset: nextOffset }])
    expect(await fetchNotices(position)).toEqual([{ kind: 'info', message: expect.stringContaining('page changed') }]);
  await web.fetch(PAGE, options);
  expect(await fetchNotices({ page: 2 })).toEqual([]);
});

test("a later page is not served to a request with another caller's headers", async () => {
  const { web } = await startCounterSite({}, 150);
  await web.fetch(PAGE, { header: { cookie: 'a=1' } });
  expect((await web.fetch(PAGE, { header: { cookie: 'a=2' }, page: 2 })).markdown).toContain('Version 2.');
  expect((await web.fetch(PAGE, { page: 2 })).markdown).toContain('Version 3.');
});

test.each([
  ['no-cache', ['"v1"', '"v1"']],
  ['no-store', [undefined, undefined]],
])('with %s and an ETag, later requests have If-None-Match: %j', async (directive, expected) => {
  const { web, requests } = await startMockSites((_, response, { headers }) =>
    headers['if-none-match']
      ? response.writeHead(304).end()
      : sendHtml(response, buildArticle(), 200, { etag: '"v1"', 'cache-control': directive }),
  );
  for (let count = 0; count < 3; count++) expect((await web.fetch(PAGE)).status).toBe('found');
  expect(requests.slice(1).map(({ headers }) => headers['if-none-match'])).toEqual(expected);
});

test.each([
  [302, {}, '/v2'],
  [301, { 'cache-control': 'no-cache' }, '/v2'],
  [302, { 'cache-control': 'max-age=60' }, '/v1'],
  [301, {}, '/v1'],
])('after a %d with %j, a second fetch returns %s', async (status, headers, expected) => {
  let count = 0;
  const { web } = await startMockSites(({ pathname }, response) =>
    pathname === '/page'
      ? response.writeHead(status, { location: `/v${++count}`, ...headers }).end()
      : sendHtml(response, buildArticle(), 200, { 'cache-control': 'max-age=86400' }),
  );
  await web.fetch(PAGE);
  expect((await web.fetch(PAGE)).finalUrl).toBe(`http://site.test${expected}`);
});

test('a cached search states the age of its hits and pages, and expires when the clock is set back', async () => {
  const results = [{ url: PAGE, title: 'Pools', content: PROSE }];
  const { web } = await startMockSites(
    ({ host }, response) =>
      host === 'site.test' ? sendHtml(response, buildArticle()) : sendJson(response, { results }),
    { searxng: { url: 'http://search.test' } },
  );
  await web.search('idle connections', { depth: 'full' });
  advanceClock(150);
  const text = formatSearchResult(await web.search('idle connections', { depth: 'full' }));
  expect(text).toMatch(/^Found 1 via searxng, cached 2 min ago\..*Passages from the page, cached 2 min ago:/s);
  advanceClock(-86_400);
  expect((await web.search('idle connections')).cached).toBe(false);
});
