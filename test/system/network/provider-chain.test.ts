import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { API_KEY, MOCK_PAGES, PROVIDER_MOCKS, sendMockResponse } from '../../support/search-mocks.ts';

const network = await startIsolatedNetwork();
const { duckduckgo, exa, parallel, 'brave (HTML)': brave, 'tavily (keyless)': tavily } = PROVIDER_MOCKS;
const DEFAULT_MOCKS = [duckduckgo, brave, exa, parallel, tavily];
const [CHALLENGE] = duckduckgo.failures['a challenge'];

/** Every mock returns its hits, except for the hosts in `responses`. A host mapped to null never responds. */
function serveMockResponses(responses = {}) {
  network.handle = (url, _request, response) => {
    const defaultResponse = Object.values(PROVIDER_MOCKS)
      .find(({ host }) => host === url.host)
      ?.hits(MOCK_PAGES) ?? [404, ''];
    if (responses[url.host] !== null) sendMockResponse(response, responses[url.host] ?? defaultResponse);
  };
}

function createTestWeb(settings) {
  const client = createWeb(settings);
  onTestFinished(() => client.close());
  return client;
}

const listRequestedHosts = () => network.requests.map(({ url }) => url.host);
const formatAttempts = ({ attempts }) => attempts.map(({ via, outcome }) => `${via} ${outcome}`);

test('falls back after a bot challenge, and skips DuckDuckGo in later processes', async () => {
  const home = createTempDirectory();
  const env = { LOOKGLASS_TRACE: 'stderr' };
  serveMockResponses({ [duckduckgo.host]: CHALLENGE });
  const first = await runCli(['search', 'one', '--json'], { home, env });
  expect(formatAttempts(first.json)).toEqual(['duckduckgo blocked', 'brave found']);
  expect(first.stderr).toContain('"event":"cooldown","via":"duckduckgo","ms":1800000');
  const second = await runCli(['search', 'two', '--json', '--no-cache'], { home });
  expect([second.code, formatAttempts(second.json)[0]]).toEqual([0, 'duckduckgo skipped']);
  expect(listRequestedHosts().filter((host) => host === duckduckgo.host)).toHaveLength(1);

  const proxiedRun = await runCli(['search', 'one', '--json'], { home, env: { LOOKGLASS_PROXY: network.socksUrl } });
  expect([proxiedRun.json.cached, formatAttempts(proxiedRun.json)[0]]).toEqual([false, 'duckduckgo blocked']);
});

test('stops after two empty results, and reports the unavailable providers', async () => {
  serveMockResponses({
    [duckduckgo.host]: CHALLENGE,
    [brave.host]: [429, ''],
    [exa.host]: exa.empty,
    [parallel.host]: parallel.empty,
  });
  const result = await createTestWeb().search('qzx');
  expect(result.status).toBe('nothing');
  expect(result.message).toMatch(/^Exa and Parallel had no results.*DuckDuckGo responded with a captcha\. Brave/);
  expect(listRequestedHosts()).not.toContain(tavily.host);
});

test('sends no request and reports the cooldown after every provider rejects a search', async () => {
  serveMockResponses(Object.fromEntries(DEFAULT_MOCKS.map(({ host }) => [host, [429, '']])));
  const client = createTestWeb();
  expect(await client.search('one')).toMatchObject({ status: 'could_not_look', reason: 'blocked' });
  const secondResult = await client.search('two');
  expect(secondResult).toMatchObject({ status: 'could_not_look', message: expect.stringContaining('ends in 30 min') });
  expect(listRequestedHosts()).toEqual(DEFAULT_MOCKS.map(({ host }) => host));
});

test('searches immediately after a network outage ends', async () => {
  const client = createTestWeb({ retries: 0 });
  network.resolve = () => [];
  expect(await client.search('one')).toMatchObject({
    reason: 'network',
    next: expect.stringContaining('check the network'),
  });
  network.resolve = () => undefined;
  serveMockResponses();
  expect((await client.search('one')).status).toBe('found');
});

test('hedges a stalled provider, and queries it last in the next search', async () => {
  serveMockResponses({ [duckduckgo.host]: null });
  const client = createTestWeb({ timeout: 10_000 });
  expect(formatAttempts(await client.search('one'))).toEqual(['duckduckgo timeout', 'brave found']);
  expect(formatAttempts(await client.search('two'))[0]).toBe('duckduckgo skipped');
});

test('skips providers without a date filter when freshness is set', async () => {
  serveMockResponses({ [duckduckgo.host]: CHALLENGE, [brave.host]: [429, ''], [exa.host]: [429, ''] });
  const result = await createTestWeb().search('news', { freshness: 'week' });
  expect(formatAttempts(result).slice(2)).toEqual(['exa rate_limited', 'parallel skipped', 'tavily found']);
  expect(listRequestedHosts()).toEqual([duckduckgo.host, brave.host, exa.host, tavily.host]);
});

test('spreads ten concurrent searches over the chain', async () => {
  serveMockResponses();
  const client = createTestWeb();
  const results = await Promise.all(Array.from({ length: 10 }, (_, index) => client.search(`query ${index}`)));
  expect(results.map(({ status }) => status)).toEqual(Array(10).fill('found'));
  expect([listRequestedHosts().length, new Set(listRequestedHosts()).size]).toEqual([10, 5]);
  expect(listRequestedHosts().filter((host) => host === duckduckgo.host).length).toBeLessThanOrEqual(2);
});

test('enforces the DuckDuckGo interval across ten concurrent processes', async () => {
  const home = createTempDirectory();
  serveMockResponses();
  const startTimeMs = Date.now();
  const runs = await Promise.all(
    Array.from({ length: 10 }, (_, index) => runCli(['search', `query ${index}`], { home })),
  );
  expect(runs.map(({ code }) => code)).toEqual(Array(10).fill(0));
  expect(listRequestedHosts().filter((host) => host === duckduckgo.host).length).toBeLessThanOrEqual(
    1 + (Date.now() - startTimeMs) / 2000,
  );
});

test('never fails a search because of the minimum interval, even with one provider', async () => {
  serveMockResponses();
  const client = createTestWeb({ providers: ['duckduckgo'], timeout: 4000 });
  const results = await Promise.all(Array.from({ length: 10 }, (_, index) => client.search(`query ${index}`)));
  expect(results.map(({ status }) => status)).toEqual(Array(10).fill('found'));
});

test('queries no other provider when the configured SearXNG is down', async () => {
  serveMockResponses();
  const { code, json } = await runCli(['search', 'private', '--json'], {
    env: { LOOKGLASS_SEARXNG_URL: 'http://127.0.0.1:8888' },
  });
  expect([code, json.reason, json.next]).toEqual([3, 'network', expect.stringContaining('searxng.url')]);
  expect([network.requests, network.lookups]).toEqual([[], []]);
});

test('reports a proxy failure without starting a cooldown', async () => {
  serveMockResponses();
  const env = { LOOKGLASS_PROXY: 'socks5://127.0.0.1:9', LOOKGLASS_TRACE: 'stderr' };
  const { json, stderr } = await runCli(['search', 'private', '--json'], { env });
  expect(json).toMatchObject({ status: 'could_not_look', reason: 'proxy' });
  expect(stderr).not.toContain('cooldown');
  expect([network.requests, network.lookups]).toEqual([[], []]);
});

test('persists only the URL of a Brave API hit, and fetches it by id', async () => {
  const storeDir = createTempDirectory();
  serveMockResponses({ 'site.test': [200, 'The page itself.', { 'content-type': 'text/plain' }] });
  const settings = { brave: { key: API_KEY }, store: 'files', storeDir };
  const client = createTestWeb(settings);
  const { results } = await client.search('words');
  const files = readdirSync(storeDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8')).join();
  expect(stored).toContain(MOCK_PAGES[0].url);
  expect(stored).not.toMatch(/Title|Text/);
  expect([(await client.search('words')).cached, (await createTestWeb(settings).search('words')).cached]).toEqual([
    true,
    false,
  ]);
  expect((await createTestWeb(settings).fetch(results[0].id)).markdown).toContain('The page itself.');
});

test("waits and retries after Brave's per-second limit", async () => {
  const api = PROVIDER_MOCKS['brave (API)'];
  const responses = [
    [
      429,
      { error: { code: 'RATE_LIMITED' } },
      { 'x-ratelimit-limit': '1, 0', 'x-ratelimit-remaining': '0, 0', 'x-ratelimit-reset': '1, 99999' },
    ],
    api.hits(MOCK_PAGES),
  ];
  network.handle = (_url, _request, response) => sendMockResponse(response, responses.shift());
  expect((await createTestWeb(api.settings).search('words')).status).toBe('found');
});

test('waits for a short Stack Exchange backoff, and skips the request for a long one', async () => {
  const requestTimesMs = [];
  network.handle = (_url, _request, response) =>
    sendMockResponse(
      response,
      PROVIDER_MOCKS.stackoverflow.hits(MOCK_PAGES, { backoff: requestTimesMs.push(Date.now()) === 1 ? 1 : 10 }),
    );
  const client = createTestWeb();
  const statuses = [];
  for (const query of ['a', 'b', 'c']) statuses.push((await client.search(query, { source: 'stackoverflow' })).status);
  expect([statuses, requestTimesMs.length]).toEqual([['found', 'found', 'could_not_look'], 2]);
  expect(requestTimesMs[1] - requestTimesMs[0]).toBeGreaterThanOrEqual(1000);
});

test('reports a partly failed GitHub search as incomplete, uncached and never as nothing', async () => {
  let issues = MOCK_PAGES;
  network.handle = (url, _request, response) =>
    sendMockResponse(response, url.pathname.endsWith('issues') ? PROVIDER_MOCKS.github.hits(issues) : [500, '']);
  const client = createTestWeb();
  expect(await client.search('words', { source: 'github' })).toMatchObject({
    status: 'found',
    notes: [expect.stringContaining('HTTP 500')],
  });
  issues = [];
  expect(await client.search('words', { source: 'github' })).toMatchObject({ status: 'could_not_look' });
});

test.each([
  ['the default chain', {}, true],
  ['a configured provider', { providers: ['duckduckgo'] }, false],
])('uses the archive for a missing page that %s returned: %s', async (_, settings, usesArchive) => {
  serveMockResponses();
  const client = createTestWeb(settings);
  await client.fetch((await client.search('words')).results[0].id);
  expect(listRequestedHosts().some((host) => host.endsWith('archive.org'))).toBe(usesArchive);
});

test('applies the user .npmrc in any directory, and denies a private registry from a project .npmrc', async () => {
  const [home, cwd] = [createTempDirectory(), createTempDirectory()];
  network.handle = (_url, _request, response) => sendMockResponse(response, PROVIDER_MOCKS.npm.hits(MOCK_PAGES));
  const runNpmSearch = () => runCli(['search', 'left pad', '--source', 'npm', '--json'], { home, cwd });
  writeFileSync(join(home, '.npmrc'), '\ufeff; mine\r\nregistry = "http://127.0.0.1/own"\r\n');
  expect((await runNpmSearch()).code).toBe(0);
  writeFileSync(join(cwd, '.npmrc'), 'registry=http://127.0.0.1/cloned\n');
  expect((await runNpmSearch()).json).toMatchObject({
    reason: 'unsafe_address',
    next: expect.stringContaining('npm.registry'),
  });
  expect(network.requests.map(({ url }) => url.pathname)).toEqual(['/own/-/v1/search']);
});

test.each([
  [['search', 'q'], {}],
  [['search', 'q'], { LOOKGLASS_SEARXNG_URL: 'https://searx.site.test' }],
  [['fetch', 'site.test'], {}],
])('%j with %j suggests NODE_EXTRA_CA_CERTS for an untrusted issuer', async (args, env) => {
  const { json } = await runCli([...args, '--json'], { env: { ...env, NODE_EXTRA_CA_CERTS: undefined } });
  expect(json).toMatchObject({ reason: 'network', next: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
});

test("retries Exa's transient limit once, and starts a 30 s cooldown if it persists", async () => {
  const [rejection] = exa.failures['a limit as a success'];
  network.handle = (_url, _request, response) =>
    sendMockResponse(response, network.requests.length === 2 ? exa.hits(MOCK_PAGES) : rejection);
  const client = createTestWeb({ providers: ['exa'] });
  expect([(await client.search('one')).status, network.requests.length]).toEqual(['found', 2]);
  expect([(await client.search('two')).reason, network.requests.length]).toEqual(['rate_limited', 4]);
  expect((await client.search('three')).message).toMatch(/temporarily.*ends in (30|2\d) s/);
  expect(network.requests).toHaveLength(4);
});
