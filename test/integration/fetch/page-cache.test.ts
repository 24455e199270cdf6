import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterEach, expect, test, vi } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import {
  buildArticle,
  createTestWeb,
  formatAttempts,
  PROSE,
  readAllFiles,
  sendHtml,
  sendRedirect,
  startMockSites,
} from '../../support/fetch.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const PAGE = 'http://site.test/page';
const buildDiskStoreOptions = (storeDir = createTempDirectory()) => ({ store: 'files', storeDir });
const advanceClockOneHour = () => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_601_000 });
afterEach(() => vi.useRealTimers());

test('one download serves every view, page and fragment, by URL or by id', async () => {
  const sections = ['One', 'Two'].map(
    (name) => `<h2 id="${name}">${name}</h2><p>${name} says: ${PROSE.repeat(40)}</p>`,
  );
  const { web, requests } = await startMockSites((_, response) =>
    sendHtml(response, buildArticle(`</p>${sections.join('')}<p>`)),
  );
  const first = await web.fetch(PAGE, { size: 's' });
  expect(first).toMatchObject({ status: 'found', cached: false, via: 'direct', pages: 2 });
  const views = await Promise.all([
    web.fetch(PAGE, { size: 's', page: 2 }),
    web.fetch(first.id, { view: 'whole' }),
    web.fetch(PAGE, { view: 'links' }),
    web.fetch(`${PAGE}#Two`),
    web.fetch(`${first.id}#Two`),
    web.fetch(PAGE, { find: 'Two says' }),
  ]);
  expect(views.map(({ status, cached, id }) => [status, cached, id])).toEqual(Array(6).fill(['found', true, first.id]));
  expect(views[1].markdown).toContain('Menu entry');
  expect(views[2].markdown).toContain('http://site.test/menu');
  for (const { section, markdown } of views.slice(3, 5)) {
    expect([section, markdown.includes('One says'), markdown.includes('Two says')]).toEqual(['Two', false, true]);
  }
  expect(requests).toHaveLength(1);
});

test('a repeated request gets the view of the current text and of its own size', async () => {
  let edition = 'First';
  const { web } = await startMockSites((_, response) =>
    sendHtml(response, buildArticle(`${edition} edition. ${PROSE.repeat(80)}`)),
  );
  for (edition of ['First', 'Other']) {
    const downloaded = await web.fetch(PAGE, { size: 's', noCache: true });
    expect(downloaded.markdown).toContain(`${edition} edition.`);
    for (let count = 0; count < 2; count++) {
      expect(await web.fetch(PAGE, { size: 's' })).toMatchObject({ cached: true, markdown: downloaded.markdown });
      expect(await web.fetch(PAGE, { size: 'full' })).toMatchObject({ cached: true, pages: 1 });
    }
  }
});

test('text from any view can be cited, also for a private page', async () => {
  const quote = 'The warranty covers every pump for eleven years from delivery';
  const page = `${buildArticle()}<footer><p>${quote}.</p></footer>`;
  const { web } = await startMockSites((_, response) => sendHtml(response, page), buildDiskStoreOptions());
  for (const [url, header] of [[PAGE], ['http://site.test/own', { cookie: 'a=1' }]]) {
    const { id } = await web.fetch(url, { header, view: 'whole' });
    await web.fetch(url, { header });
    expect((await web.verify(`It says "${quote}" [${id}].`)).ok).toBe(true);
  }
});

test('downloads the page again if a view needs HTML that was evicted', async () => {
  const store = buildDiskStoreOptions();
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, buildArticle()), store);
  await web.fetch(PAGE);
  using database = new DatabaseSync(join(store.storeDir, 'store.sqlite'));
  database.exec("DELETE FROM entries WHERE instr(CAST(value AS TEXT), '<nav>')");
  expect((await web.fetch(PAGE, { view: 'whole' })).markdown).toContain('Menu entry');
  expect(requests).toHaveLength(2);
});

test('treats a corrupt entry as a cache miss', async () => {
  const store = buildDiskStoreOptions();
  const { web } = await startMockSites((_, response) => sendHtml(response, buildArticle()), store);
  await web.fetch(PAGE);
  using database = new DatabaseSync(join(store.storeDir, 'store.sqlite'));
  database.exec('UPDATE entries SET value = substr(value, 1, 7)');
  expect(await web.fetch(PAGE)).toMatchObject({ status: 'found', cached: false });
});

test.each([
  ['etag', 'if-none-match', '"v1"'],
  ['last-modified', 'if-modified-since', 'Mon, 01 Jan 2024 00:00:00 GMT'],
])('revalidates a stale page with its %s', async (name, condition, value) => {
  const { web, requests } = await startMockSites((_, response, { headers }) =>
    headers[condition] === value
      ? response.writeHead(304).end()
      : sendHtml(response, buildArticle(), 200, { [name]: value }),
  );
  const first = await web.fetch(PAGE);
  advanceClockOneHour();
  const second = await web.fetch(PAGE, { view: 'whole' });
  expect([second.cached, formatAttempts(second), second.fetchedAt > first.fetchedAt]).toEqual([
    true,
    ['direct found'],
    true,
  ]);
  expect(second.markdown).toContain('Menu entry');
  await web.fetch(PAGE);
  expect(requests.map(({ headers }) => headers[condition])).toEqual([undefined, value]);
  await web.fetch(PAGE, { noCache: true });
  expect(requests[2].headers[condition]).toBeUndefined();
});

test('ignores a 304 from a different redirect target than the cached one', async () => {
  let target = '/v1';
  const { web } = await startMockSites((url, response, { headers }) => {
    if (url.pathname === '/page') return sendRedirect(response, target);
    if (headers['if-none-match']) return response.writeHead(304).end();
    sendHtml(response, buildArticle(`This is ${url.pathname}. ${PROSE}`), 200, { etag: '"same"' });
  });
  await web.fetch(PAGE);
  target = '/v2';
  advanceClockOneHour();
  expect((await web.fetch(PAGE)).markdown).toContain('This is /v2');
});

test('evicts a page for which a noCache fetch gets 410', async () => {
  let status = 200;
  const { web } = await startMockSites((_, response) => sendHtml(response, buildArticle(), status));
  await web.fetch(PAGE);
  status = 410;
  expect((await web.fetch(PAGE, { noCache: true })).status).toBe('nothing');
  expect((await web.fetch(PAGE)).status).toBe('nothing');
});

/** Starts a mock site that leaves each response pending until the test sends it. */
async function startPendingSite() {
  const pendingResponses = [];
  const site = await startMockSites((_, response) => pendingResponses.push(response));
  const waitForRequest = () =>
    vi.waitFor(() => expect(pendingResponses.length).toBeGreaterThan(0), { timeout: 20_000 });
  return { ...site, pendingResponses, waitForRequest };
}

test('concurrent calls share a download, which continues when one caller cancels or times out', async () => {
  const { web, requests, pendingResponses, waitForRequest } = await startPendingSite();
  const controller = new AbortController();
  const cancelled = web.fetch(PAGE, { signal: controller.signal });
  await waitForRequest();
  const longFetch = [web.fetch(PAGE), web.fetch(`${PAGE}#top`, { view: 'whole' })];
  expect((await web.fetch(PAGE, { timeout: 50 })).reason).toBe('timeout');
  controller.abort();
  expect((await cancelled).reason).toBe('cancelled');
  sendHtml(pendingResponses[0], buildArticle());
  for (const result of await Promise.all(longFetch))
    expect([result.status, formatAttempts(result)]).toEqual(['found', ['direct found']]);
  expect(requests).toHaveLength(1);
});

test('the timeout of the call that started a download does not apply to other waiters', async () => {
  const { web, requests, pendingResponses, waitForRequest } = await startPendingSite();
  const [shortFetch, longFetch] = [web.fetch(PAGE, { timeout: 100 }), web.fetch(PAGE)];
  expect(await shortFetch).toMatchObject({ reason: 'timeout', message: expect.stringContaining('100 ms') });
  await waitForRequest();
  sendHtml(pendingResponses[0], buildArticle());
  expect([(await longFetch).status, requests.length]).toEqual(['found', 1]);
});

test('aborts a download when its last waiter cancels', async () => {
  const { web, pendingResponses, waitForRequest } = await startPendingSite();
  const controller = new AbortController();
  const pending = web.fetch(PAGE, { signal: controller.signal });
  await waitForRequest();
  controller.abort();
  expect(formatAttempts(await pending)).toEqual(['direct cancelled']);
  await vi.waitFor(() => expect(pendingResponses[0].destroyed).toBe(true), { timeout: 20_000 });
});

test('the cache key includes the proxy', async () => {
  const store = buildDiskStoreOptions();
  const startProxy = (name) =>
    startMockSites((_, response) => sendHtml(response, buildArticle(`Seen from ${name}. ${PROSE}`)), store);
  const [one, two] = [await startProxy('one'), await startProxy('two')];
  await one.web.fetch(PAGE);
  expect((await two.web.fetch(PAGE)).markdown).toContain('Seen from two');
  expect((await createTestWeb({ ...store, proxy: one.proxy }).fetch(PAGE)).cached).toBe(true);
  const fetchWithSystemProxy = (proxy) =>
    createTestWeb({ ...store, system: { httpProxy: proxy } }).fetch('http://site.test/other');
  await fetchWithSystemProxy(one.proxy);
  expect((await fetchWithSystemProxy(two.proxy)).markdown).toContain('Seen from two');
});

test('applies the current URL policy to every redirect URL of a cached page', async () => {
  const store = buildDiskStoreOptions();
  const redirectsByHost = { 'site.test': 'http://middle.test/', 'middle.test': 'http://end.test/' };
  const { web, proxy, requests } = await startMockSites(
    ({ host }, response) =>
      redirectsByHost[host]
        ? response.writeHead(301, { location: redirectsByHost[host] }).end()
        : sendHtml(response, buildArticle()),
    store,
  );
  await web.fetch(PAGE);
  for (const domain of ['site.test', 'middle.test', 'end.test']) {
    expect((await createTestWeb({ ...store, proxy, blockedDomains: [domain] }).fetch(PAGE)).reason).toBe('denied');
  }
  expect(await web.fetch(PAGE, { sameHost: true })).toMatchObject({
    reason: 'redirected',
    redirectUrl: 'http://middle.test/',
  });
  expect(requests).toHaveLength(3);
});

test('does not send caller headers after a cross-origin redirect', async () => {
  const { web, requests } = await startMockSites((url, response) =>
    url.host === 'site.test' ? sendRedirect(response, 'http://other.test/') : sendHtml(response, buildArticle()),
  );
  const header = { 'user-agent': 'own', accept: 'own', 'accept-language': 'own', 'x-key': 'own' };
  await web.fetch(PAGE, { header });
  expect(requests[0].headers).toMatchObject(header);
  expect(Object.values(requests[1].headers)).not.toContain('own');
  expect(requests[1].headers.accept).toMatch(/^text\/markdown/);
});

test('a private page, or one fetched with caller headers, is neither cached nor written to disk', async () => {
  const store = buildDiskStoreOptions();
  const privateServer = await startServer(createFixedHandler(buildArticle(`Inner secret. ${PROSE}`)));
  const localWeb = createTestWeb({ ...store, allowHosts: ['127.0.0.1'] });
  const { id } = await localWeb.fetch(privateServer.url);
  expect(await localWeb.fetch(id, { view: 'whole' })).toMatchObject({ status: 'found', cached: false });

  const { web } = await startMockSites(
    (url, response, { headers }) => {
      if (url.pathname === '/away') return sendRedirect(response, 'http://wiki.corp/');
      sendHtml(
        response,
        buildArticle(`${headers.cookie || url.host === 'wiki.corp' ? 'Own secret' : 'For all'}. ${PROSE}`),
      );
    },
    { ...store, allowHosts: ['wiki.corp'] },
  );
  expect((await web.fetch('http://site.test/away', { view: 'whole' })).markdown).toContain('Own secret');
  const [withCookie, withoutCookie] = await Promise.all([
    web.fetch(PAGE, { header: { Cookie: 'a=1' } }),
    web.fetch(PAGE),
  ]);
  expect([withCookie.markdown.includes('Own secret'), withoutCookie.markdown.includes('For all')]).toEqual([
    true,
    true,
  ]);
  expect((await web.fetch(PAGE, { header: { Cookie: 'a=1' } })).markdown).toContain('Own secret');
  expect(readAllFiles(store.storeDir)).toContain('For all');
  expect(readAllFiles(store.storeDir)).not.toMatch(/secret|127\.0\.0\.1|wiki\.corp/);
});
