// Mocks of the search providers, based on their documented behavior rather than on recordings.
import { gzipSync } from 'node:zlib';
import { defaultUrl } from 'registry-url';

export const API_KEY = 'sk-0123-secret';
/** Included in every mock error. Neither this text nor the key may appear in a result. */
export const UPSELL_TEXT = `SIGN-UP-NOW ${API_KEY}`;
export const MOCK_PAGES = [1, 2].map((pageNumber) => ({
  title: `Title ${pageNumber}`,
  url: `https://site.test/${pageNumber}`,
  text: `Text ${pageNumber}`,
}));

/** A mock response is [status, body, headers]. */
export function sendMockResponse(response, [status, body, headers]) {
  response
    .writeHead(status, headers)
    .end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
}

const ENGINE_TIMING_HEADERS = { 'server-timing': 'total;dur=9, total_0_stub;dur=5' };
const CHALLENGE = `<form id="challenge-form"><div class="anomaly-modal__title">${UPSELL_TEXT}</div></form>`;
const NO_RESULTS = `<div class="result results_links web-result result--no-result"><div class="result__body">
  <div class="no-results__container"><span class="no-results"><h1>No results found for q</h1></span></div></div></div>`;
const buildRpcResult = (result) => ({ jsonrpc: '2.0', id: 1, result });
const buildEventStream = (message) =>
  `event: message\r\ndata: {"jsonrpc":"2.0","method":"notifications/message"}\r\n\r\nevent: message\r\ndata: ${JSON.stringify(message)}\r\n\r\n`;
const buildTextResult = (text, extraFields) => buildRpcResult({ content: [{ type: 'text', text }], ...extraFields });
const buildRpcError = (code, message) => ({ jsonrpc: '2.0', id: 1, error: { code, message } });
const buildBraveError = (code) => ({ type: 'ErrorResponse', error: { code, detail: UPSELL_TEXT } });
const buildGzipResponse = (status, body) => [status, gzipSync(JSON.stringify(body)), { 'content-encoding': 'gzip' }];
const buildStackError = (id, status = 400) =>
  buildGzipResponse(status, { error_id: id, error_name: 'x', error_message: UPSELL_TEXT });
const buildGitHubResponse = (items, extraFields) => [
  200,
  { total_count: items.length, incomplete_results: false, items, ...extraFields },
];
const TAVILY_MOCK = {
  hits: (pages) => [200, { results: pages.map(({ title, url, text }) => ({ title, url, content: text })) }],
  failures: {
    'a bad request': [[400, { detail: { error: UPSELL_TEXT } }], 'bad_reply'],
    'a wrong key': [[401, { detail: { error: UPSELL_TEXT } }], 'auth'],
    'a schema error': [[422, { detail: [{ msg: UPSELL_TEXT }] }], 'bad_reply'],
    'too many requests': [[429, { detail: { error: UPSELL_TEXT } }, { 'retry-after': '30' }], 'rate_limited'],
    'the plan limit': [[432, { detail: { error: UPSELL_TEXT } }], 'rate_limited'],
    'the spending limit': [[433, { detail: { error: UPSELL_TEXT } }], 'rate_limited'],
  },
};

/** `hits([])` is the empty result, unless `empty` is set. Each of `failures` is [mock response, expected reason]. */
export const PROVIDER_MOCKS = {
  searxng: {
    host: 'searx.site.test',
    settings: { searxng: { url: `https://me:${API_KEY}@searx.site.test` } },
    hits: (pages) => [
      200,
      { results: pages.map(({ title, url, text }) => ({ title, url, content: text })) },
      ENGINE_TIMING_HEADERS,
    ],
    failures: {
      'every engine down': [[200, { results: [], unresponsive_engines: [[UPSELL_TEXT, UPSELL_TEXT]] }], 'server_error'],
      'no engine queried': [
        [200, { results: [], unresponsive_engines: [] }, { 'server-timing': 'total;dur=1' }],
        'bad_reply',
      ],
      'JSON disabled': [[403, `<title>403 Forbidden</title>${UPSELL_TEXT}`], 'blocked'],
      'a bad parameter': [[400, { error: UPSELL_TEXT }], 'bad_reply'],
      'the limiter': [[429, 'Too Many Requests'], 'rate_limited'],
      'a suspicious client': [[302, '', { location: '/' }], 'rate_limited'],
    },
  },
  duckduckgo: {
    host: 'html.duckduckgo.com',
    hits: (pages) => [
      200,
      pages
        .map(
          ({ title, url, text }) =>
            `<a class="result__a" href="${url}">${title}</a><a class="result__snippet">${text}</a>`,
        )
        .join(''),
    ],
    empty: [202, NO_RESULTS],
    failures: {
      'a challenge': [[202, CHALLENGE], 'blocked'],
      'a challenge under 200': [[200, CHALLENGE], 'blocked'],
      'a 403': [[403, UPSELL_TEXT], 'blocked'],
      'a 429': [[429, UPSELL_TEXT], 'blocked'],
    },
  },
  'brave (HTML)': {
    host: 'search.brave.com',
    hits: (pages) => [
      200,
      `<div id="results">${pages.map(({ title, url, text }) => `<div data-type="web"><a href="${url}"><div class="title">${title}</div></a><div class="generic-snippet"><div class="content">${text}</div></div></div>`).join('')}</div>`,
    ],
    // The markup of its empty result page is unknown.
    empty: null,
    failures: {
      'a captcha': [[200, `<script>data={page:"/captcha"}</script>${UPSELL_TEXT}`], 'blocked'],
      'a 429': [[429, UPSELL_TEXT], 'rate_limited'],
      'no result blocks': [[200, '<div id="results"></div>'], 'bad_reply'],
    },
  },
  'brave (API)': {
    host: 'api.search.brave.com',
    settings: { brave: { key: API_KEY } },
    hits: (pages) => [
      200,
      {
        type: 'search',
        web: {
          results: pages.map(({ title, url, text }) => ({ title, url, description: `<strong>${text}</strong>` })),
        },
      },
    ],
    empty: [200, { type: 'search', query: { original: 'q' } }],
    failures: {
      'a wrong key': [[422, buildBraveError('SUBSCRIPTION_TOKEN_INVALID')], 'auth'],
      'a bad parameter': [[422, buildBraveError('VALIDATION')], 'bad_reply'],
      'the wrong plan': [[400, buildBraveError('OPTION_NOT_IN_PLAN')], 'auth'],
      'the per-second limit': [
        [429, buildBraveError('RATE_LIMITED'), { 'x-ratelimit-reset': '9, 99999' }],
        'rate_limited',
      ],
      'an exhausted quota': [[429, buildBraveError('QUOTA_LIMITED')], 'rate_limited'],
      'a 402': [[402, UPSELL_TEXT], 'rate_limited'],
    },
  },
  exa: {
    host: 'mcp.exa.ai',
    hits: (pages) => [
      200,
      buildEventStream(
        buildTextResult(
          pages
            .map(
              ({ title, url, text }) =>
                `Title: ${title}\nURL: ${url}\nPublished: N/A\nAuthor: N/A\nHighlights:\n${text}`,
            )
            .join('\n\n---\n\n'),
        ),
      ),
    ],
    empty: [200, buildTextResult('No search results found. Please try a different query.')],
    failures: {
      'a 429': [[429, buildRpcError(-32000, UPSELL_TEXT), { 'retry-after': '60' }], 'rate_limited'],
      'a limit as an error': [
        [200, buildEventStream(buildTextResult(`You hit the free MCP rate limit. ${UPSELL_TEXT}`, { isError: true }))],
        'rate_limited',
      ],
      'a limit as a success': [
        [200, buildTextResult(UPSELL_TEXT, { _meta: { 'ai.exa/rateLimited': true } })],
        'rate_limited',
      ],
      'an upstream error': [
        [200, buildTextResult(`No search results found. ${UPSELL_TEXT}`, { isError: true })],
        'server_error',
      ],
      'a JSON-RPC error': [[200, buildRpcError(-32602, UPSELL_TEXT)], 'server_error'],
      prose: [[200, buildTextResult(UPSELL_TEXT)], 'bad_reply'],
    },
  },
  parallel: {
    host: 'search.parallel.ai',
    hits: (pages) => [
      200,
      buildRpcResult({
        structuredContent: {
          results: pages.map(({ title, url, text }) => ({ title, url, publish_date: null, excerpts: [text] })),
        },
      }),
    ],
    empty: [200, buildEventStream(buildTextResult('{"search_id":"s","results":[]}'))],
    failures: {
      'a 429': [[429, UPSELL_TEXT], 'rate_limited'],
      'an error with an empty list': [
        [200, buildTextResult(UPSELL_TEXT, { isError: true, structuredContent: { results: [] } })],
        'server_error',
      ],
      'a JSON-RPC error': [[200, buildEventStream(buildRpcError(-32603, UPSELL_TEXT))], 'server_error'],
    },
  },
  'tavily (keyless)': {
    ...TAVILY_MOCK,
    host: 'api.tavily.com',
    failures: {
      'the daily cap': [
        [429, { error: { code: 'daily_cap_reached', message: UPSELL_TEXT, retry_after_seconds: 900 } }],
        'rate_limited',
      ],
      'a 403': [[403, { detail: { error: UPSELL_TEXT } }], 'blocked'],
    },
  },
  'tavily (keyed)': { ...TAVILY_MOCK, host: 'api.tavily.com', settings: { tavily: { key: API_KEY } } },
  'tavily (self-hosted)': {
    ...TAVILY_MOCK,
    host: 'tavily.site.test',
    settings: { tavily: { url: 'https://tavily.site.test/v1' } },
  },
  wikipedia: {
    host: 'en.wikipedia.org',
    isSource: true,
    urls: ['https://en.wikipedia.org/wiki/Title_1', 'https://en.wikipedia.org/wiki/Title_2'],
    hits: (pages) => [
      200,
      { warnings: {}, query: { search: pages.map(({ title, text }) => ({ title, snippet: `<span>${text}</span>` })) } },
    ],
    failures: {
      'an error under 200': [
        [200, { error: { code: 'cirrussearch-query-too-long', info: UPSELL_TEXT } }],
        'server_error',
      ],
      'a 429': [[429, UPSELL_TEXT, { 'retry-after': '30' }], 'rate_limited'],
      'a bad agent': [[403, UPSELL_TEXT], 'blocked'],
    },
  },
  stackoverflow: {
    host: 'api.stackexchange.com',
    isSource: true,
    settings: { stackoverflow: { key: API_KEY } },
    hits: (pages, extraFields) =>
      buildGzipResponse(200, {
        items: pages.map(({ title, url, text }) => ({ title, link: url, body: `<p>${text}</p>` })),
        ...extraFields,
      }),
    failures: {
      'a throttle': [buildStackError(502), 'rate_limited'],
      'a throttle under 502': [buildStackError(502, 502), 'rate_limited'],
      'a bad key': [buildStackError(400), 'bad_reply'],
      'denied access': [buildStackError(403), 'auth'],
      'a missing key': [buildStackError(405), 'auth'],
      'a duplicate request': [buildStackError(409), 'bad_reply'],
      maintenance: [buildStackError(503), 'server_error'],
    },
  },
  github: {
    host: 'api.github.com',
    isSource: true,
    settings: { github: { token: API_KEY } },
    hits: (pages) =>
      buildGitHubResponse(pages.map(({ title, url, text }) => ({ title, html_url: url, body: text, state: 'open' }))),
    failures: {
      'an incomplete search': [buildGitHubResponse([], { incomplete_results: true }), 'timeout'],
      'a count without items': [buildGitHubResponse([], { total_count: 7 }), 'bad_reply'],
      'the limit as a 403': [[403, { message: UPSELL_TEXT }, { 'x-ratelimit-remaining': '0' }], 'rate_limited'],
      'the limit as a 429': [[429, { message: UPSELL_TEXT }, { 'retry-after': '60' }], 'rate_limited'],
      'the secondary limit': [[403, { message: `secondary rate limit ${UPSELL_TEXT}` }], 'rate_limited'],
      'a bad token': [[401, { message: UPSELL_TEXT }], 'auth'],
      'an invalid query': [[422, { message: UPSELL_TEXT }], 'unsupported'],
    },
  },
  npm: {
    host: new URL(defaultUrl).host,
    isSource: true,
    hits: (pages) => [
      200,
      {
        objects: pages.map(({ title, url, text }) => ({
          package: { name: title, description: text, links: { npm: url } },
        })),
      },
    ],
    failures: {
      'a 429': [[429, `<html>${UPSELL_TEXT}</html>`, { 'retry-after': '0' }], 'rate_limited'],
      'a bad length': [[400, { error: UPSELL_TEXT, code: 'ERR_TEXT_LENGTH' }], 'bad_reply'],
      'a login': [[401, { error: UPSELL_TEXT }], 'auth'],
    },
  },
};
