import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { CallContext } from '../../../src/core/call-context.ts';
import { createWeb } from '../../../src/index.ts';
import { probeProvider } from '../../../src/search/probe-provider.ts';
import { configureProvider, listWebProviders } from '../../../src/search/provider-registry.ts';
import { createRuntime } from '../../../src/tools/create-runtime.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startServer } from '../../support/server.ts';

/** The response is valid for both SearXNG and Tavily. */
const createHitsHandler = (urls) => (_request, response) =>
  response
    .writeHead(200, { 'server-timing': 'total_0_stub;dur=1' })
    .end(JSON.stringify({ results: urls.map((url) => ({ url, title: 'Title', content: 'Text' })) }));
const createStatusHandler = (code, headers) => (_request, response) => response.writeHead(code, headers).end();
const sendOneHit = createHitsHandler(['https://a.test/']);

function createTestWeb(settings) {
  const web = createWeb({ retries: 0, ...settings });
  onTestFinished(() => web.close());
  return web;
}

/** Starts a mock SearXNG and optionally a mock Tavily. A test can replace the entries of `handlers`. */
async function startProviderChain(searxngHandler, tavilyHandler, settings) {
  const handlers = [searxngHandler, tavilyHandler];
  const [searxng, tavily] = await Promise.all(
    [0, 1].map((index) => startServer((...args) => handlers[index](...args))),
  );
  const web = createTestWeb({
    searxng: { url: searxng.url },
    ...(tavilyHandler && { tavily: { url: tavily.url } }),
    ...settings,
  });
  return { web, handlers, searxng, tavily };
}

const formatAttempts = ({ attempts }) => attempts.map(({ via, outcome }) => `${via} ${outcome}`);
const listResultUrls = ({ results }) => results.map(({ url }) => url);

test.each([
  [{}, ['duckduckgo', 'brave', 'exa', 'parallel', 'tavily']],
  [{ github: { token: 't' } }, ['duckduckgo', 'brave', 'exa', 'parallel', 'tavily']],
  [{ searxng: { url: 'http://s.test' } }, ['searxng']],
  [{ custom: { command: [''] } }, ['custom']],
  [{ custom: { command: ['x'] }, tavily: { key: 'k' }, brave: { key: 'k' } }, ['brave', 'tavily', 'custom']],
  [{ providers: ['exa', 'brave', 'exa'], searxng: { url: 'http://s.test' } }, ['exa', 'brave']],
])('lists the web providers for %j', (settings, expectedNames) =>
  expect(listWebProviders(resolveConfig(settings))).toEqual(expectedNames),
);

test.each([
  [{ providers: ['tavily', 'searxng'] }, /searxng\.url \(LOOKGLASS_SEARXNG_URL\) is not set/],
  [{ providers: ['tavily', 'custom'] }, /custom\.command/],
  [{ providers: [] }, /providers is empty/],
  [{ searchProxy: 'socks5://127.0.0.1:9' }, /tavily\.proxied/],
  [{ proxy: 'socks5://127.0.0.1:9', tavily: { proxied: true }, custom: { command: ['x'] } }, /custom\.proxied/],
])('rejects %j before sending any request', async (settings, message) => {
  const server = await startServer(sendOneHit);
  await expect(
    createTestWeb({ ...settings, tavily: { url: server.url, ...settings.tavily } }).search('q'),
  ).rejects.toThrow(message);
  expect(server.requests).toEqual([]);
});

test('caches hits, also for a smaller maxResults, but not failures or empty results', async () => {
  const { web, handlers, searxng } = await startProviderChain(createStatusHandler(500));
  expect((await web.search('q')).status).toBe('could_not_look');
  handlers[0] = createHitsHandler([]);
  expect((await web.search('q')).status).toBe('nothing');
  handlers[0] = sendOneHit;
  const cached = [];
  for (const options of [{}, {}, { maxResults: 3 }, { maxResults: 9 }, { noCache: true }, { freshness: 'day' }]) {
    cached.push((await web.search('q', options)).cached);
  }
  expect([cached, searxng.requests.length]).toEqual([[false, true, true, false, false, false], 6]);
});

test('queries the next provider after an empty result', async () => {
  const { web } = await startProviderChain(createHitsHandler([]), sendOneHit);
  expect(formatAttempts(await web.search('q'))).toEqual(['searxng nothing', 'tavily found']);
});

test('reports the failure of a self-hosted provider when the next provider succeeds', async () => {
  const { web } = await startProviderChain(createStatusHandler(403), sendOneHit);
  expect(await web.search('q')).toMatchObject({ status: 'found', notes: [expect.stringContaining('search.formats')] });
});

test('uses the hits of a slow provider after the next provider fails', async () => {
  const pendingRequests = [];
  const { web } = await startProviderChain(
    (...args) => pendingRequests.push(args),
    (...args) => {
      createStatusHandler(500)(...args);
      setTimeout(() => sendOneHit(...pendingRequests[0]), 50);
    },
    { timeout: 4000 },
  );
  expect(formatAttempts(await web.search('q'))).toEqual(['searxng found', 'tavily server_error']);
});

test('stores a Retry-After cooldown, which a successful probe clears', async () => {
  let handler = createStatusHandler(429, { 'retry-after': '300' });
  const server = await startServer((...args) => handler(...args));
  const settings = { tavily: { url: server.url }, store: 'files', storeDir: createTempDirectory() };
  await createTestWeb(settings).search('one');
  expect(await createTestWeb(settings).search('two')).toMatchObject({
    reason: 'rate_limited',
    message: expect.stringContaining('ends in 5 min'),
    attempts: [{ outcome: 'skipped' }],
  });
  expect(server.requests).toHaveLength(1);
  handler = sendOneHit;
  const runtime = createRuntime(resolveConfig(settings));
  await CallContext.run(5000, {}, async (call) =>
    probeProvider(await configureProvider('tavily', runtime.config), 'q', runtime, call),
  );
  expect([(await createTestWeb(settings).search('three')).status, server.requests.length]).toEqual(['found', 3]);
});

test.each([
  [429, 2, 2],
  [429, 0, 1],
  [500, 1, 2],
  [503, 1, 2],
])('HTTP %i with a short Retry-After and %i retries results in %i requests', async (code, retries, requests) => {
  const { web, searxng } = await startProviderChain(createStatusHandler(code, { 'retry-after': '0.1' }), undefined, {
    retries,
  });
  await web.search('q');
  expect(searxng.requests).toHaveLength(requests);
});

test('accepts an unescaped percent sign in the SearXNG password', async () => {
  const server = await startServer(sendOneHit);
  await createTestWeb({ searxng: { url: server.url.replace('//', '//me:100%@') } }).search('q');
  expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa('me:100%')}`);
});

test('stops the provider chain when the signal aborts', async () => {
  const controller = new AbortController();
  const { web, tavily } = await startProviderChain(() => controller.abort(), sendOneHit);
  expect(await web.search('q', { signal: controller.signal })).toMatchObject({ reason: 'cancelled' });
  expect(tavily.requests).toEqual([]);
});

test('enforces the domain filters without sending the blockedDomains setting', async () => {
  const urls = [
    'https://a.test/',
    'https://docs.a.test/',
    'https://ads.a.test/',
    'https://nota.test/',
    'https://old.a.test/',
  ];
  const { web, searxng } = await startProviderChain(createHitsHandler(urls), undefined, {
    allowedDomains: ['a.test'],
    blockedDomains: ['ads.a.test'],
  });
  expect(listResultUrls(await web.search('q', { blockedDomains: ['old.a.test'] }))).toEqual(urls.slice(0, 2));
  for (const filters of [
    { allowedDomains: ['b.test'] },
    { allowedDomains: ['ads.a.test'] },
    { blockedDomains: ['a.test'] },
  ])
    expect(await web.search('q', filters)).toMatchObject({ reason: 'denied' });
  expect(await web.search('q', { allowedDomains: ['x.a.test'] })).toMatchObject({
    status: 'nothing',
    message: expect.stringContaining('domain filters'),
  });
  const sentQueries = searxng.requests.map(({ url }) => new URL(url, searxng.url).searchParams.get('q'));
  expect(sentQueries).toEqual(['q site:a.test -site:old.a.test', 'q site:x.a.test']);
});

test('keeps the earlier pages when a later page fails', async () => {
  const { web } = await startProviderChain((request, response) => {
    const page = request.url.match(/pageno=(\d)/)?.[1] ?? '1';
    (page === '3'
      ? createStatusHandler(500)
      : createHitsHandler(Array.from({ length: 10 }, (_, index) => `https://a.test/${page}/${index}`)))(
      request,
      response,
    );
  });
  const { results, notes } = await web.search('q', { maxResults: 30 });
  expect([results.length, notes]).toEqual([20, [expect.stringContaining('page 3')]]);
});

/** Serves pages of ten hits: `getAllowedCount(page)` on a.test, and the others on spam.test. */
const createMixedPagesHandler = (getAllowedCount) => (request, response) => {
  const page = Number(request.url.match(/pageno=(\d)/)?.[1] ?? 1);
  const urls = Array.from(
    { length: 10 },
    (_, index) => `https://${index < getAllowedCount(page) ? 'a' : 'spam'}.test/${page}/${index}`,
  );
  createHitsHandler(urls)(request, response);
};

test.each([
  ['three a page', () => 3, { results: 8, requests: 3, notes: [] }],
  ['none on the first page', (page) => (page > 1 ? 10 : 0), { results: 8, requests: 2, notes: [] }],
  ['one a page', () => 1, { results: 6, requests: 6, notes: [expect.stringContaining('first 6 pages')] }],
  ['none', () => 0, { results: 0, requests: 6, notes: [] }],
])('pagination counts only hits that pass the domain filters: %s', async (_name, getAllowedCount, expected) => {
  const { web, searxng } = await startProviderChain(createMixedPagesHandler(getAllowedCount), undefined, {
    blockedDomains: ['spam.test'],
  });
  const { results, notes } = await web.search('q');
  expect({ results: results.length, requests: searxng.requests.length, notes }).toEqual(expected);
});

test('returns could_not_look when page 1 is filtered out and page 2 fails', async () => {
  const { web } = await startProviderChain((request, response) =>
    (request.url.includes('pageno') ? createStatusHandler(500) : createMixedPagesHandler(() => 0))(request, response),
  );
  expect(await web.search('q', { blockedDomains: ['spam.test'] })).toMatchObject({
    status: 'could_not_look',
    reason: 'server_error',
    message: expect.stringMatching(/domain filters.*page 2/),
  });
});

test('requests extra hits from a provider without pagination when domain filters apply', async () => {
  const server = await startServer((request, response, body) => {
    const length = JSON.parse(body).max_results;
    createHitsHandler(Array.from({ length }, (_, index) => `https://${index % 2 ? 'a' : 'spam'}.test/${index}`))(
      request,
      response,
    );
  });
  const web = createTestWeb({ tavily: { url: server.url }, blockedDomains: ['spam.test'] });
  expect((await web.search('q')).results).toHaveLength(8);
});

test('uses cached hits only if enough of them pass the domain filters', async () => {
  const store = { store: 'files', storeDir: createTempDirectory() };
  const { web, searxng } = await startProviderChain(
    createMixedPagesHandler(() => 3),
    undefined,
    store,
  );
  await web.search('q');
  const filteredWeb = createTestWeb({ ...store, searxng: { url: searxng.url }, blockedDomains: ['spam.test'] });
  const observed = [];
  for (const maxResults of [3, 8, 9]) {
    const { results, cached } = await filteredWeb.search('q', { maxResults });
    observed.push([results.length, cached]);
  }
  expect(observed).toEqual([
    [3, false],
    [8, false],
    [9, true],
  ]);
});

test('treats an empty later SearXNG page as the end of the results', async () => {
  const sendFirstPage = createHitsHandler(Array.from({ length: 10 }, (_, index) => `https://a.test/${index}`));
  const { web } = await startProviderChain((request, response) =>
    request.url.includes('pageno') ? response.end('{"results":[]}') : sendFirstPage(request, response),
  );
  expect(await web.search('q', { maxResults: 30 })).toMatchObject({ status: 'found', notes: [] });
});

test('reports a shortened query, and does not send one that is too short for npm', async () => {
  const registry = await startServer((_request, response) => response.end('{"objects":[]}'));
  const web = createTestWeb({ npm: { registry: registry.url } });
  const { message } = await web.search(`parse the ${'very '.repeat(20)}dates`, { source: 'npm' });
  expect(message).toContain('shortened to "parse dates"');
  expect(await web.search('x', { source: 'npm' })).toMatchObject({ reason: 'unsupported' });
  expect(await web.search('dates', { source: 'npm', freshness: 'day' })).toMatchObject({ reason: 'unsupported' });
  expect(registry.requests).toHaveLength(1);
});

test.skipIf(process.platform === 'win32')('connects to SearXNG over a Unix socket', async () => {
  const socket = join(createTempDirectory(), 's');
  const server = createServer((request, response) =>
    (request.url.startsWith('/sx/search?') ? sendOneHit : createStatusHandler(404))(request, response),
  );
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close());
  expect(listResultUrls(await createTestWeb({ searxng: { url: `unix:${socket}:/sx` } }).search('q'))).toEqual([
    'https://a.test/',
  ]);
});

test('passes the query to a custom command as JSON on stdin', async () => {
  const echoScript = `process.stdin.on('data', (input) => console.log(JSON.stringify([{ title: process.argv[1], url: 'https://a.test', snippet: String(input) }])))`;
  const query = '"; echo $(id) `x`';
  const { results } = await createTestWeb({
    custom: { command: [process.execPath, '-e', echoScript, '$HOME'] },
  }).search(query);
  expect([results[0].title, JSON.parse(results[0].snippet)]).toEqual(['$HOME', { query, maxResults: 8 }]);
  expect(
    (await createTestWeb({ custom: { command: [join(createTempDirectory(), 'absent')] } }).search('q')).message,
  ).toContain('ENOENT');
});

test.skipIf(process.platform === 'win32')(
  'kills the child processes of a custom command when the call is cancelled',
  async () => {
    const file = join(createTempDirectory(), 'pid');
    const controller = new AbortController();
    const web = createTestWeb({
      custom: { command: ['sh', '-c', 'sleep 30 & echo $! > "$0.part"; mv "$0.part" "$0"; wait', file] },
    });
    const pendingSearch = web.search('q', { signal: controller.signal });
    await expect.poll(() => existsSync(file), { timeout: 10_000 }).toBe(true);
    controller.abort();
    await pendingSearch;
    await expect.poll(() => isRunning(Number(readFileSync(file, 'utf8'))), { timeout: 10_000 }).toBe(false);
  },
);

/** An orphan remains a zombie if PID 1 does not reap it, as in a container. */
function isRunning(pid) {
  try {
    return process.platform === 'linux'
      ? !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('keeps the provider order and adds a note when the reranker is not installed', async () => {
  const server = await startServer(createHitsHandler(['https://b.test/', 'https://a.test/']));
  const { stdout, code } = await runCli(['search', 'q', '--depth', 'snippets'], {
    env: { LOOKGLASS_SEARXNG_URL: server.url },
  });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/provider's order.*install rerank.*b\.test.*a\.test/s)]);
});

test('reads the npm registry from a variable, a custom userconfig and an .npmrc with a variable', async () => {
  const registry = await startServer((_request, response) => response.end('{"objects":[]}'));
  const home = createTempDirectory();
  const runNpmSearch = (env) => runCli(['search', 'left pad', '--source', 'npm'], { home, env });
  writeFileSync(join(home, 'other'), `registry=${registry.url}/file`);
  await runNpmSearch({ NPM_CONFIG_USERCONFIG: join(home, 'other') });
  writeFileSync(join(home, '.npmrc'), `registry=\${MIRROR}/expanded`);
  await runNpmSearch({ MIRROR: registry.url });
  await runNpmSearch({ npm_config_registry: `${registry.url}/variable` });
  const proxied = await runNpmSearch({ MIRROR: registry.url, LOOKGLASS_PROXY: 'socks5://127.0.0.1:9' });
  expect(proxied).toMatchObject({ code: 2, stderr: expect.stringContaining('your own address') });
  expect(registry.requests.map(({ url }) => url.split('/')[1])).toEqual(['file', 'expanded', 'variable']);
  writeFileSync(join(home, '.npmrc'), 'registry');
  expect(await runNpmSearch()).toMatchObject({ code: 2, stderr: expect.stringContaining('.npmrc') });
});
