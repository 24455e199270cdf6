import { afterAll, expect, test } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import {
  buildAppShell,
  createRedirectHandler,
  createSiteHandler,
  createWebSocketHandler,
  RENDERED_TEXT,
} from '../../support/browser.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { buildPdf, drawText } from '../../support/pdf.ts';

const web = await startIsolatedNetwork();
const client = createWeb({ readers: ['direct', 'browser'], timeout: 90_000 });
afterAll(() => client.close());

function fetchWithBrowser(routes, options = {}, url = 'https://site.test/') {
  web.handle = createSiteHandler(routes);
  return client.fetch(url, { via: 'browser', noCache: true, ...options });
}
const listRequestsTo = (host) => web.requests.filter(({ url }) => url.host === host);

test.each([
  ['site.test', false],
  ['cdn.site.test', true],
])('after a failed request to %s, complete is %s', async (host, complete) => {
  const routes = {
    'site.test/': buildAppShell(`await fetch('https://${host}/comments').catch(() => {})`),
    [`${host}/comments`]: (response) => response.writeHead(500).end(),
  };
  expect(await fetchWithBrowser(routes)).toMatchObject({ status: 'found', complete });
});

test('renders an app shell with its modules, requests, WebSockets and workers', async () => {
  const result = await fetchWithBrowser(
    {
      'site.test/': buildAppShell(`
        appendText((await import('https://cdn.site.test/app.js')).words);
        appendText(await (await fetch('/api', { method: 'POST', body: 'Posted and echoed.' })).text());
        appendText(await new Promise((resolve) => (new WebSocket('wss://site.test/live').onmessage = ({ data }) => resolve(data))));
        appendText(await new Promise((resolve) => (new Worker('/worker.js').onmessage = ({ data }) => resolve(data))))`),
      'cdn.site.test/app.js': 'export const words = "From a module."',
      'site.test/api': (response, request) => request.pipe(response),
      'site.test/live': createWebSocketHandler('From a socket.'),
      'site.test/worker.js': 'fetch("/words").then((response) => response.text()).then(postMessage)',
      'site.test/words': 'From a worker.',
    },
    { via: 'auto' },
  );
  expect(result.attempts.map(({ via, outcome }) => `${via} ${outcome}`)).toEqual([
    'direct needs_browser',
    'browser found',
  ]);
  expect(result.markdown.split('\n\n').slice(-5)).toEqual([
    'From a module.',
    'Posted and echoed.',
    'From a socket.',
    'From a worker.',
    RENDERED_TEXT.trim(),
  ]);
  expect(new Set(web.requests.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['lookglass/0.1.0']));
  expect(
    listRequestsTo('cdn.site.test').flatMap(({ headers }) =>
      Object.keys(headers).filter((name) => /referer|sec-ch|proxy/.test(name)),
    ),
  ).toEqual([]);
});

test('shadow trees, slots and frames of the same origin are part of the page', async () => {
  const { markdown } = await fetchWithBrowser(
    {
      'site.test/': buildAppShell(
        `card.attachShadow({ mode: 'open' }).innerHTML = '<p>In the shadow, <slot></slot>.</p>'`,
        '<div id="card">and slotted</div><iframe src="/inner"></iframe><noscript>Enable JavaScript.</noscript>',
      ),
      'site.test/inner': '<p>In a frame.</p>',
    },
    { view: 'whole' },
  );
  expect(markdown).toContain('In the shadow, and slotted.\n\nIn a frame.');
  expect(markdown).not.toContain('Enable');
});

test.each([
  ['a late timer', buildAppShell('await new Promise((resolve) => setTimeout(resolve, 1500))')],
  ['a slow API', buildAppShell('await fetch("/slow")')],
  ['a request that never ends', buildAppShell('fetch("/never")')],
  ['endless polling', buildAppShell('setInterval(() => fetch("/poll"), 100)')],
  ['a dialog', buildAppShell('alert("Hello"); confirm("Sure?")')],
  ['a script that navigates', '<script>location.replace("/moved")</script>'],
  ['a route in the fragment', buildAppShell('if (location.hash !== "#/guide") throw 0'), 'http://site.test/#/guide'],
])('returns the content despite %s', async (_name, page, url) => {
  const respondSlowly = (response) => setTimeout(() => response.end(), 4500);
  const routes = {
    'site.test/': page,
    'site.test/moved': buildAppShell(),
    'site.test/never': () => {},
    'site.test/slow': respondSlowly,
  };
  expect((await fetchWithBrowser(routes, {}, url)).markdown).toContain(RENDERED_TEXT.trim());
});

test.each([
  ['stays empty', '<div id="root"></div><script>0</script>', 'no_text'],
  ['stays empty because its API is down', buildAppShell('if (!(await fetch("/down")).ok) throw 0'), 'server_error'],
  ['is missing', undefined, 'not_found'],
  ['hangs', '<script>for (;;);</script>', 'timeout', { timeout: 3000 }],
  ['never responds', () => {}, 'timeout', { timeout: 2000 }],
  ['redirects to itself', createRedirectHandler('/'), 'bad_reply'],
  ['grows past the limit', buildAppShell('root.hidden = true; appendText("x".repeat(11e6))'), 'too_large'],
  [
    'is a binary file',
    (response) => response.writeHead(200, { 'content-type': 'application/wasm' }).end('\0asm\x01'),
    'unsupported_type',
  ],
  ['requires a login', (response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end('Who?'), 'auth'],
])('reports the failure for a page that %s', async (_name, page, reason, options) => {
  const sendUnavailable = (response) => response.writeHead(503).end();
  expect(await fetchWithBrowser({ 'site.test/': page, 'site.test/down': sendUnavailable }, options)).toMatchObject({
    reason,
  });
  expect(web.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test('a PDF behind a redirect is read as a PDF', async () => {
  const sendPdf = (response) =>
    response.writeHead(200, { 'content-type': 'application/pdf' }).end(buildPdf([drawText(72, 700, 'On paper.')]));
  const result = await fetchWithBrowser({ 'site.test/': createRedirectHandler('/a.pdf'), 'site.test/a.pdf': sendPdf });
  expect(result).toMatchObject({ finalUrl: 'https://site.test/a.pdf', markdown: '[PDF page 1]\n\nOn paper.' });
});

test("a site's certificate is still checked", async () => {
  const result = await fetchWithBrowser({ 'uncertified.test/': buildAppShell() }, {}, 'https://uncertified.test/');
  expect([result.reason, result.message, web.requests]).toEqual([
    'network',
    expect.stringContaining('certificate'),
    [],
  ]);
});

test('cookies and storage last for one read', async () => {
  const page = buildAppShell(
    'appendText("Seen: " + (document.cookie || localStorage.seen || "never")); document.cookie = localStorage.seen = "a=b"; await fetch("/next")',
  );
  for (const _ of [1, 2]) expect((await fetchWithBrowser({ 'site.test/': page })).markdown).toContain('Seen: never');
  expect(web.requests.filter(({ url }) => url.pathname === '/next').map(({ headers }) => headers.cookie)).toEqual([
    'a=b',
    'a=b',
  ]);
});

test("the caller's headers are sent to their origin only until another origin has loaded", async () => {
  await fetchWithBrowser(
    {
      'site.test/': buildAppShell(
        'await fetch("/own"); await fetch("https://other.site.test/"); location = "https://other.site.test/"',
      ),
      'other.site.test/': buildAppShell('await fetch("https://site.test/forged")'),
    },
    { header: ['x-token: secret'] },
  );
  const listUrls = (requests) => requests.map(({ url }) => url.href).filter((href) => !href.endsWith('.ico'));
  expect(listUrls(web.requests)).toContain('https://site.test/forged');
  expect(listUrls(web.requests.filter(({ headers }) => headers['x-token']))).toEqual([
    'https://site.test/',
    'https://site.test/own',
  ]);
});

test.each([
  ['a redirect', createRedirectHandler('https://other.site.test/')],
  ['a script', '<script>location = "https://other.site.test/"</script>'],
])('sameHost stops %s before a request reaches the other host', async (_name, page) => {
  expect(await fetchWithBrowser({ 'site.test/': page }, { sameHost: true })).toMatchObject({ reason: 'redirected' });
  expect(listRequestsTo('other.site.test')).toEqual([]);
});

test('returns the right page for each of more concurrent reads than tabs', async () => {
  web.handle = createSiteHandler({ 'site.test/': buildAppShell('appendText("Page " + location.search)') });
  const numbers = [1, 2, 3, 4, 5, 6];
  const pages = await Promise.all(numbers.map((n) => client.fetch(`https://site.test/?${n}`, { via: 'browser' })));
  expect(pages.map(({ markdown }) => Number(markdown.match(/Page \?(\d)/)[1]))).toEqual(numbers);
});
