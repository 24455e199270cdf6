import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { normalizeHits } from '../../../src/search/normalize-results.ts';

const PROVIDER_FILES =
  'searxng duckduckgo brave-html brave-api exa parallel tavily wikipedia stackoverflow github npm'.split(' ');
const providers = {};
for (const name of PROVIDER_FILES)
  providers[name] = Object.values(await import(`../../../src/search/providers/${name}.ts`)).find(
    (value) => value.buildRequests,
  );

const buildConfig = (settings) => resolveConfig({ searxng: { url: 'http://searx.test' }, ...settings });
const buildProviderRequests = (name, queryFields, settings) =>
  providers[name].buildRequests(
    { query: 'two words', hitCount: 8, allowedDomains: [], blockedDomains: [], ...queryFields },
    buildConfig(settings),
  );

/** Merges the URL parameters, headers and body of a provider's first request into one object. */
function describeFirstRequest(name, queryFields, settings) {
  const [{ url, headers, body = '', socketPath }] = buildProviderRequests(name, queryFields, settings);
  const fields = body.startsWith('{') ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
  return {
    endpoint: url.origin + url.pathname,
    socketPath,
    ...Object.fromEntries(url.searchParams),
    ...headers,
    ...fields,
  };
}

function parseMockResponse(name, body, status = 200, queryFields = {}) {
  const [request] = buildProviderRequests(name, queryFields);
  const response = {
    url: request.url,
    status,
    headers: {},
    body: Buffer.from(typeof body === 'string' ? body : JSON.stringify(body)),
  };
  return providers[name].parseResponse(response, request, buildConfig());
}

const PAST_WEEK = { freshness: 'week' };
const buildSearxngSettings = (url) => ({ searxng: { url } });

test.each([
  [
    'searxng',
    PAST_WEEK,
    { language: 'de_ch' },
    {
      endpoint: 'http://searx.test/search',
      format: 'json',
      time_range: 'week',
      language: 'de-CH',
      'accept-language': 'en',
    },
  ],
  ['searxng', { query: '!!g :fr <3 <div> a:b' }, {}, { q: "'!!g' ':fr' '<3' <div> a:b" }],
  [
    'searxng',
    {},
    buildSearxngSettings('https://a.test/research/?engines=x'),
    { endpoint: 'https://a.test/research/search', engines: 'x' },
  ],
  ['searxng', {}, buildSearxngSettings('https://a.test/search'), { endpoint: 'https://a.test/search' }],
  [
    'searxng',
    {},
    buildSearxngSettings('unix:/run/s.sock:/searx'),
    { endpoint: 'http://localhost/searx/search', socketPath: '/run/s.sock' },
  ],
  [
    'searxng',
    {},
    buildSearxngSettings('unix:C:/run/s.sock'),
    { endpoint: 'http://localhost/search', socketPath: 'C:/run/s.sock' },
  ],
  ['duckduckgo', PAST_WEEK, {}, { q: 'two words', b: '', kl: 'wt-wt', df: 'w' }],
  ['duckduckgo', {}, { language: 'en-GB' }, { kl: 'uk-en' }],
  ['duckduckgo', {}, { language: 'fr-CH' }, { kl: 'ch-fr' }],
  ['duckduckgo', {}, { language: 'ja' }, { kl: 'jp-jp' }],
  ['duckduckgo', {}, { language: 'zh-Hant' }, { kl: 'tw-tzh' }],
  ['duckduckgo', {}, { language: 'xx-yy' }, { kl: 'wt-wt' }],
  ['brave-html', PAST_WEEK, {}, { source: 'web', tf: 'pw' }],
  [
    'brave-api',
    { ...PAST_WEEK, hitCount: 50 },
    { brave: { key: 'k' }, language: 'ja' },
    { 'x-subscription-token': 'k', count: '20', freshness: 'pw', country: 'JP', search_lang: 'jp' },
  ],
  [
    'exa',
    { query: 'category:news css' },
    {},
    { params: { name: 'web_search_exa', arguments: { query: 'category news css', numResults: 8 } } },
  ],
  [
    'exa',
    { ...PAST_WEEK, allowedDomains: ['a.test'], blockedDomains: ['b.a.test'] },
    {},
    {
      tools: 'web_search_advanced_exa',
      'mcp-protocol-version': '2025-06-18',
      params: {
        name: 'web_search_advanced_exa',
        arguments: {
          query: 'two words',
          startPublishedDate: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
          includeDomains: ['a.test'],
          excludeDomains: ['b.a.test'],
          textMaxCharacters: 1000,
        },
      },
    },
  ],
  [
    'parallel',
    {},
    {},
    {
      accept: 'application/json, text/event-stream',
      params: { arguments: { objective: 'two words', search_queries: ['two words'] } },
    },
  ],
  [
    'tavily',
    { ...PAST_WEEK, hitCount: 50, blockedDomains: ['b.test'] },
    {},
    { 'x-tavily-access-mode': 'keyless', max_results: 20, time_range: 'week', exclude_domains: ['b.test'] },
  ],
  [
    'tavily',
    { allowedDomains: ['a.test'] },
    { tavily: { key: 'k' } },
    { authorization: 'Bearer k', include_domains: ['a.test'] },
  ],
  [
    'wikipedia',
    {},
    { language: 'de-CH' },
    {
      endpoint: 'https://de.wikipedia.org/w/api.php',
      list: 'search',
    },
  ],
  [
    'stackoverflow',
    PAST_WEEK,
    { stackoverflow: { key: 'k' } },
    { site: 'stackoverflow', filter: 'withbody', key: 'k', fromdate: expect.stringMatching(/^\d{10}$/) },
  ],
  [
    'github',
    PAST_WEEK,
    { github: { token: 't' } },
    { authorization: 'Bearer t', q: expect.stringMatching(/^two words pushed:>=\d{4}-/) },
  ],
  [
    'npm',
    {},
    { npm: { registry: 'https://r.test/npm' } },
    { endpoint: 'https://r.test/npm/-/v1/search', text: 'two words', size: '8' },
  ],
])('builds the %s request for %j with settings %j', (name, queryFields, settings, expected) => {
  expect(describeFirstRequest(name, queryFields, settings)).toMatchObject(expected);
});

test.each([
  ['duckduckgo', 'q', 499],
  ['brave-api', 'q', 400],
  ['tavily', 'query', 400],
  ['wikipedia', 'srsearch', 250],
  ['github', 'q', 256],
  ['npm', 'text', 64],
])('shortens a long query to the limit of %s', (name, field, limit) => {
  const { length } = describeFirstRequest(name, {
    query: Array.from({ length: 150 }, (_, index) => `keyword${index}x`).join(' '),
  })[field];
  expect([length > limit - 30, length <= limit]).toEqual([true, true]);
});

test.each([
  ['http client', ['repositories http client', 'issues http client is:issue']],
  ['orm stars:>100 language:go', ['repositories orm stars:>100 language:go']],
  ['crash repo:a/b', ['issues crash repo:a/b is:issue', 'issues crash repo:a/b is:pull-request']],
  ['repo:a/b is:issue label:"good first issue"', ['issues repo:a/b is:issue label:"good first issue"']],
  ['fix is:pr', ['issues fix is:pr']],
  ['fix is:merged', ['issues fix is:merged is:pull-request']],
  ['fix repo:a/b -is:pr', ['issues fix repo:a/b -is:pr is:issue']],
  ['a OR b OR c OR d OR e OR f OR g topic:x', ['repositories a OR b OR c OR d OR e OR f or g topic:x']],
  [
    'is:issue repo:a/b\nError: node:fs failed\n  at f (/a/b.js:1:2)',
    ['issues Error: node:fs failed is:issue repo:a/b'],
  ],
])('builds the GitHub searches for %j', (query, expected) => {
  const searches = buildProviderRequests('github', { query }).map(
    ({ url }) => `${url.pathname.split('/').at(-1)} ${url.searchParams.get('q')}`,
  );
  expect(searches).toEqual(expected);
});

const buildGitHubResponse = (item) => ({
  total_count: 1,
  incomplete_results: false,
  items: [{ html_url: 'u', created_at: '2020-01-02T03:04:05Z', ...item }],
});
const EXA_TEXT =
  'Title: N/A\nURL: https://a.test\nPublished: 2026-01-02T00:00:00.000Z\nAuthor: N/A\nText: one\n\n---\n\nTitle: of a chapter\nPublished: 1999-01-01';

test.each([
  [
    'github',
    buildGitHubResponse({ full_name: 'a/b', description: null, stargazers_count: 7, archived: true }),
    { title: 'a/b', published: '2020-01-02', details: { stars: 7, archived: true } },
  ],
  [
    'github',
    buildGitHubResponse({
      title: 't',
      state: 'closed',
      body: 'Why',
      pull_request: { merged_at: '2020' },
    }),
    { snippet: 'Why', details: { kind: 'pull request', state: 'merged' } },
  ],
  ['github', buildGitHubResponse({ full_name: 'a/b' }), { details: { stars: 'not recorded' } }],
  [
    'stackoverflow',
    {
      items: [
        {
          title: 'Vec&lt;T&gt; isn&#39;t',
          link: 'u',
          score: -2,
          answer_count: 3,
          accepted_answer_id: 9,
          creation_date: 86400,
        },
      ],
    },
    { title: "Vec<T> isn't", published: '1970-01-02', details: { score: -2, answers: 3, accepted: true } },
  ],
  [
    'npm',
    {
      objects: [
        { package: { name: '@a/b', version: '1.2.3', date: '2024-05-06T00:00:00Z' }, downloads: { weekly: 5 } },
      ],
    },
    {
      url: expect.stringMatching(/\/@a%2Fb$/),
      published: '2024-05-06',
      details: { version: '1.2.3', weeklyDownloads: 5 },
    },
  ],
  [
    'wikipedia',
    { query: { search: [{ title: 'AC/DC & C++ (é)?', timestamp: '2026-03-25T15:46:00Z' }] } },
    {
      url: 'https://en.wikipedia.org/wiki/AC/DC_%26_C%2B%2B_(%C3%A9)%3F',
      published: null,
      details: { edited: '2026-03-25' },
    },
  ],
  [
    'brave-api',
    { type: 'search', web: { results: [{ url: 'u', title: 'Vec<T> &amp; <strong>more</strong>' }] } },
    { title: 'Vec<T> & more' },
  ],
  [
    'exa',
    { result: { content: [{ text: EXA_TEXT }] } },
    { title: '', published: '2026-01-02', snippet: expect.stringContaining('of a chapter') },
  ],
  [
    'exa',
    `data: ${JSON.stringify({ result: { content: [{ text: 'Title: a\u2028b\nURL: u\nText: c\u2029d' }] } })}\n\n`,
    { title: 'a\u2028b', snippet: ' c\u2029d' },
  ],
  ['parallel', { result: { content: [{ text: '{"results":[{"url":"u"}]}' }, { text: 'A notice.' }] } }, { url: 'u' }],
  [
    'tavily',
    { results: [{ title: 'no URL' }, { url: 'u', title: null, published_date: 'Tue, 03 Feb 2026 10:00:00 GMT' }] },
    { url: 'u', published: '2026-02-03' },
  ],
  [
    'duckduckgo',
    '<a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%2520&amp;rut=1">challenge-form</a>',
    { url: 'https://a.test/%20' },
  ],
  ['duckduckgo', `<a class="result__a" href="https://a.test">${'<b>'.repeat(10_000)}deep`, { title: 'deep' }],
])('%s parses response %#', (name, body, expectedHit) => {
  expect(parseMockResponse(name, body).value.hits).toMatchObject([expectedHit]);
});

test.each([
  [50, 19, true, '1'],
  [50, 20, undefined, '1'],
  [50, 19, undefined, undefined],
  [50, 20, false, undefined],
  [8, 7, true, undefined],
])(
  'with hitCount %i, a Brave page of %i hits and more_results_available %s gives next offset %s',
  (hitCount, length, hasMore, offset) => {
    const results = Array.from({ length }, (_, index) => ({ url: `https://a.test/${index}` }));
    const body = { type: 'search', query: { more_results_available: hasMore }, web: { results } };
    expect(
      parseMockResponse('brave-api', body, 200, { hitCount }).value.nextPageRequest?.url.searchParams.get('offset'),
    ).toBe(offset);
  },
);

test('parses a Brave response without web results as empty', () => {
  expect(parseMockResponse('brave-api', { type: 'search', web: { type: 'search' } }).value.hits).toEqual([]);
});

test.each(PROVIDER_FILES)('%s returns a failure for an arbitrary response', async (name) => {
  const bodies = fc.oneof(fc.json(), fc.string({ unit: 'binary' }));
  const property = fc.property(
    bodies,
    fc.constantFrom(200, 202, 204, 400, 429, 503),
    (body, status) => !parseMockResponse(name, body, status).ok,
  );
  await fc.assert(property, { seed: 1 });
});

test('normalizeHits strips tracking, credentials, invisible text and other schemes, and merges duplicates', async () => {
  const hits = [
    ['https://me:pw@www.a.test/x/?utm_source=s&gad_source=1&id=1', '', null],
    ['javascript:alert(1)', 'no', null],
    ['http://a.test/x?id=1#top', 'line\none\x1b \u{e0041}\u202e', '2026-01-01'],
  ].map(([url, snippet, published]) => ({ title: '', url, snippet, published }));
  expect(await normalizeHits(hits)).toEqual([
    { title: 'www.a.test', url: 'https://www.a.test/x/?id=1', snippet: 'line one', published: '2026-01-01' },
  ]);
});

test("parses the JSON of Exa's advanced tool", () => {
  const parseResults = (results) =>
    parseMockResponse('exa', { result: { content: [{ text: JSON.stringify({ results }) }] } });
  const result = { url: 'https://a.test/', title: 'A', text: 'Start', publishedDate: '2024-03-05T00:00:00.000Z' };
  expect(parseResults([{ ...result, highlights: ['Match'] }, result]).value.hits).toMatchObject([
    { snippet: 'Match', published: '2024-03-05' },
    { snippet: 'Start' },
  ]);
  expect(parseResults([]).value.hits).toEqual([]);
});

test.each([
  [{ code: 'hourly_cap_reached', retry_after_seconds: 62 }, 62_000],
  [{ code: 'hourly_cap_reached' }, 90_000],
  [{ code: 'daily_cap_reached' }, 3_600_000],
])('the Tavily error %j starts a cooldown of %i ms', (error, retryAfterMs) => {
  expect(parseMockResponse('tavily', { error }, 429)).toMatchObject({ reason: 'rate_limited', retryAfterMs });
});

test.each([
  ['is:issue (label:bug OR label:leak)', '(is:issue (label:bug OR label:leak)) updated:>=2026-01-08', 'true'],
  ['repo:a/b OR repo:c/d', '(repo:a/b OR repo:c/d) is:issue updated:>=2026-01-08', 'true'],
  [
    'is:issue close() leak OR hang repo:a/b repo:c/d',
    'is:issue close() leak OR hang repo:a/b repo:c/d updated:>=2026-01-08',
  ],
  ['is:issue updated:>2020-01-01', 'is:issue updated:>=2026-01-08'],
  ['is:issue updated:>2026-01-12', 'is:issue updated:>2026-01-12'],
  ['is:issue updated:<2026-01-12', 'is:issue updated:2026-01-08..2026-01-11'],
  ['pushed:2020-01-01..2026-01-12', 'pushed:2026-01-08..2026-01-12'],
])('sends the GitHub query %j, for the past week, as %j', (query, expectedQuery, advancedSearch) => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2026-01-15T12:00Z') });
  onTestFinished(() => vi.useRealTimers());
  const request = describeFirstRequest('github', { query, ...PAST_WEEK });
  expect([request.q, request.advanced_search]).toEqual([expectedQuery, advancedSearch]);
});
