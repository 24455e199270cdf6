import { expect, test } from 'vitest';
import {
  APP_SHELL,
  BOT_CHALLENGE,
  buildArticle,
  createTestWeb,
  formatAttempts,
  PROSE,
  sendHtml,
  sendJson,
  sendRedirect,
  startMockSites,
} from '../../support/fetch.ts';
import { findClosedPort } from '../../support/proxies.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const PAGE = 'http://site.test/page';
const CRAWL_RESULT = { success: true, status_code: 200, html: buildArticle(`Crawled. ${PROSE}`) };

/** Starts mocks of Crawl4AI and Tavily on loopback. Returns `options` that list both after `direct`. */
async function startHostedReaders({
  crawlResult = CRAWL_RESULT,
  status = 200,
  tavilyMarkdown = `# Pools\n\nExtracted. ${PROSE}`,
} = {}) {
  const { url, requests } = await startServer((request, response) =>
    request.url.endsWith('/crawl')
      ? sendJson(response, { success: true, results: [crawlResult] }, status)
      : sendJson(response, { results: tavilyMarkdown ? [{ raw_content: tavilyMarkdown }] : [], failed_results: [] }),
  );
  const options = {
    readers: ['direct', 'crawl4ai', 'tavily'],
    crawl4ai: { url, token: 'c-token', proxied: true },
    tavily: { url: `${url}/v1`, key: 't-key', proxied: true },
  };
  return { options, serviceRequests: requests };
}

test.each([
  ['an app shell', APP_SHELL, 200, 'needs_browser'],
  ['a bot challenge', BOT_CHALLENGE, 200, 'blocked'],
  ['a 403', 'No.', 403, 'blocked'],
  ['an outage', 'Down.', 502, 'server_error'],
])('after %s, tries the next reader and caches its content', async (_, body, status, reason) => {
  const { options, serviceRequests } = await startHostedReaders();
  const { web } = await startMockSites((_, response) => sendHtml(response, body, status), options);
  const result = await web.fetch(PAGE);
  expect([result.via, formatAttempts(result)]).toEqual(['crawl4ai', [`direct ${reason}`, 'crawl4ai found']]);
  expect(await web.fetch(PAGE, { view: 'whole' })).toMatchObject({ via: 'crawl4ai', cached: true });
  expect(serviceRequests).toMatchObject([
    { headers: { authorization: 'Bearer c-token' }, body: JSON.stringify({ urls: [PAGE] }) },
  ]);
});

test.each([
  [404, 'not_found'],
  [401, 'auth'],
])('does not try a hosted reader after a %i', async (status, reason) => {
  const { options, serviceRequests } = await startHostedReaders();
  const { web } = await startMockSites((_, response) => sendHtml(response, 'No.', status), options);
  expect([(await web.fetch(PAGE)).reason, serviceRequests]).toEqual([reason, []]);
});

test.each([
  [{ crawlResult: { ...CRAWL_RESULT, html: BOT_CHALLENGE } }, 'blocked'],
  [{ crawlResult: { ...CRAWL_RESULT, html: APP_SHELL } }, 'no_text'],
  [{ crawlResult: { ...CRAWL_RESULT, status_code: 301, redirected_status_code: 404 } }, 'not_found'],
  [{ crawlResult: { success: false, error_message: 'Blocked by anti-bot protection: x' } }, 'blocked'],
  [{ crawlResult: 'other' }, 'bad_reply'],
  [{ status: 500 }, 'bad_reply'],
  [{ status: 404 }, 'bad_reply'],
  [{ status: 401 }, 'auth'],
])('tries the next reader after Crawl4AI failure %#', async (mockOptions, reason) => {
  const { options, serviceRequests } = await startHostedReaders(mockOptions);
  const { web } = await startMockSites((_, response) => sendHtml(response, APP_SHELL), options);
  expect(formatAttempts(await web.fetch(PAGE))).toEqual(['direct needs_browser', `crawl4ai ${reason}`, 'tavily found']);
  expect(serviceRequests[1]).toMatchObject({ url: '/v1/extract', headers: { authorization: 'Bearer t-key' } });
});

test.each([
  ['', 'bad_reply'],
  ['# site.test\n\nVerifying you are human. This may take a few seconds.', 'blocked'],
])("reports the direct reader's failure when every reader fails (%#)", async (tavilyMarkdown, reason) => {
  const { options } = await startHostedReaders({ status: 500, tavilyMarkdown });
  const result = await (await startMockSites((_, response) => sendHtml(response, 'Down.', 500), options)).web.fetch(
    PAGE,
  );
  expect([result.reason, formatAttempts(result).at(-1)]).toEqual(['server_error', `tavily ${reason}`]);
  expect(result.next).toContain('via: "archive"');
});

test('sends no request to the site if a hosted reader is first and succeeds', async () => {
  const { options } = await startHostedReaders();
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, buildArticle()), {
    ...options,
    readers: ['tavily', 'direct'],
  });
  expect([(await web.fetch(PAGE)).via, requests]).toEqual(['tavily', []]);
});

test('reserves time for the next reader when the site does not respond', async () => {
  const { options } = await startHostedReaders();
  const { web } = await startMockSites(() => {}, options);
  expect(formatAttempts(await web.fetch(PAGE, { timeout: 6000 }))).toEqual(['direct timeout', 'crawl4ai found']);
});

test('applies the URL policy to the final URL that a hosted reader reports', async () => {
  const { options } = await startHostedReaders({
    crawlResult: { ...CRAWL_RESULT, redirected_url: 'http://other.test/' },
  });
  const { web } = await startMockSites((_, response) => sendHtml(response, APP_SHELL), {
    ...options,
    blockedDomains: ['other.test'],
  });
  expect(formatAttempts(await web.fetch(PAGE))).toEqual(['direct needs_browser', 'crawl4ai denied']);
});

test.each([
  ['caller headers', PAGE, { header: { cookie: 'a=1' } }, 'blocked'],
  ['an allowed private name', 'http://wiki.corp/', {}, 'blocked'],
  ['a redirect to an allowed private name', 'http://site.test/to/wiki.corp', {}, 'blocked'],
  ['a redirect to a private name that resets the connection', 'http://site.test/to/wiki.corp/reset', {}, 'network'],
  ['a redirect that the URL policy rejects', 'http://site.test/to/printer.local', {}, 'unsafe_address'],
  ['a redirect that the domain lists reject', 'http://site.test/to/other.test', {}, 'denied'],
  ['a redirect that sameHost rejects', 'http://site.test/to/next.test', { sameHost: true }, 'redirected'],
  ['a blocked domain', 'http://other.test/', { via: 'archive' }, 'denied'],
  ['via archive and a private name', 'http://wiki.corp/', { via: 'archive' }, 'unsupported'],
])('discloses no URL to a third party with %s', async (_, url, request, reason) => {
  const { options, serviceRequests } = await startHostedReaders();
  const { web } = await startMockSites(
    ({ pathname }, response) => {
      if (pathname === '/reset') return response.destroy();
      return pathname.startsWith('/to/')
        ? sendRedirect(response, `http://${pathname.slice(4)}`)
        : sendHtml(response, BOT_CHALLENGE);
    },
    { ...options, allowHosts: ['wiki.corp'], blockedDomains: ['other.test'] },
  );
  const result = await web.fetch(url, request);
  expect([result.reason, serviceRequests]).toEqual([reason, []]);
  expect(result.next).not.toContain('Wayback');
});

test('a hosted reader that comes first is skipped for a private host', async () => {
  const { options, serviceRequests } = await startHostedReaders();
  const site = await startServer(createFixedHandler(buildArticle()));
  const result = await createTestWeb({ ...options, readers: ['tavily', 'direct'], allowHosts: ['127.0.0.1'] }).fetch(
    site.url,
  );
  expect([formatAttempts(result), serviceRequests]).toEqual([['tavily skipped', 'direct found'], []]);
});

test('an unreachable proxy stops the reader chain', async () => {
  const { options, serviceRequests } = await startHostedReaders();
  const result = await createTestWeb({ ...options, proxy: `http://127.0.0.1:${await findClosedPort()}` }).fetch(PAGE);
  expect([formatAttempts(result), serviceRequests]).toEqual([['direct proxy'], []]);
});

test.each([
  [{ readers: ['direct', 'crawl4ai'], crawl4ai: { url: 'http://127.0.0.1:1' } }, {}, /crawl4ai\.proxied/],
  [{ readers: ['direct', 'tavily'], tavily: { url: 'http://127.0.0.1:1' } }, {}, /tavily\.proxied/],
  [{ readers: ['direct', 'crawl4ai'] }, {}, /crawl4ai\.url/],
  [{ readers: ['jina'] }, { via: 'browser' }, /readers setting/],
])('rejects invalid settings %# before sending a request', async (options, request, message) => {
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, buildArticle()), options);
  await expect(web.fetch(PAGE, request)).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test("a hosted reader's markdown of an app shell is not content", async () => {
  const { options } = await startHostedReaders({ tavilyMarkdown: 'You need to enable JavaScript to run this app.' });
  const { web } = await startMockSites((_, response) => sendHtml(response, APP_SHELL), {
    ...options,
    readers: ['direct', 'tavily'],
  });
  expect(formatAttempts(await web.fetch(PAGE))).toEqual(['direct needs_browser', 'tavily no_text']);
});

test("Crawl4AI's markdown is used when its HTML is a stub", async () => {
  const { options } = await startHostedReaders({
    crawlResult: { success: true, html: '<html></html>', markdown: PROSE },
  });
  const { web } = await startMockSites((_, response) => sendHtml(response, APP_SHELL), options);
  expect(await web.fetch(PAGE)).toMatchObject({ via: 'crawl4ai', markdown: PROSE });
});
