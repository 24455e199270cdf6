import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { sendMockResponse } from '../../support/search-mocks.ts';
import { createDefaultWeb } from '../../support/site-routes.ts';

const network = await startIsolatedNetwork();
const countApiRequests = () =>
  network.requests.filter(({ url }) => url.host.startsWith('api.') || url.pathname.startsWith('/w/')).length;

const github = { url: 'https://github.com/o/r/issues/1', source: 'github' };
const stack = { url: 'https://stackoverflow.com/a/1', source: 'stackoverflow' };
const wikipedia = { url: 'https://de.wikipedia.org/wiki/Pool', source: 'wikipedia' };
const tavily = { url: 'https://site.test/', settings: { providers: ['tavily'], readers: ['tavily'] } };
const RETRY_AFTER_HEADERS = { 'retry-after': '600' };
const EXHAUSTED_HEADERS = {
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': `${Math.round(Date.now() / 1000) + 900}`,
};
const THROTTLE_RESPONSE = [400, { error_id: 502 }];

/** Runs `firstTool`, which receives `mockResponse`, and then the other tool with the same store. */
async function runBothTools(firstTool, { url, source, settings }, mockResponse, changedSettings = {}) {
  network.handle = (_url, _request, response) => sendMockResponse(response, mockResponse);
  const commonSettings = { store: 'files', storeDir: createTempDirectory(), ...settings };
  const tools = [(client) => client.search('pool', { source }), (client) => client.fetch(url)];
  if (firstTool === 'fetch') tools.reverse();
  await tools[0](createDefaultWeb(commonSettings));
  const previousRequestCount = countApiRequests();
  const result = await tools[1](createDefaultWeb({ ...commonSettings, ...changedSettings }));
  return { result, hasCalledApi: countApiRequests() > previousRequestCount };
}

const expandToolOrders = (rows) =>
  rows.flatMap(([name, ...values]) => ['search', 'fetch'].map((firstTool) => [name, firstTool, ...values]));

test.each(
  expandToolOrders([
    ["GitHub's secondary limit", github, [403, { message: 'You have exceeded a secondary rate limit.' }]],
    ["Stack Exchange's throttle", stack, THROTTLE_RESPONSE],
    ["Wikipedia's limit", wikipedia, [429, '', RETRY_AFTER_HEADERS]],
    ["Tavily's daily cap", tavily, [429, { error: { code: 'daily_cap_reached' } }]],
    ["Tavily's plan limit", tavily, [432, {}]],
    ["Tavily's per-minute limit", tavily, [429, {}, RETRY_AFTER_HEADERS]],
  ]),
)('%s, reached by %s, also blocks the other tool', async (_name, firstTool, service, mockResponse) => {
  const { result, hasCalledApi } = await runBothTools(firstTool, service, mockResponse);
  expect([result.status, hasCalledApi]).toEqual(['could_not_look', false]);
});

test.each(
  expandToolOrders([
    ["GitHub's limit for one kind of request", github, [403, {}, EXHAUSTED_HEADERS], {}],
    ["Stack Exchange's backoff for one method", stack, [200, { items: [], backoff: 60 }], {}],
    ['a limit without a key', stack, THROTTLE_RESPONSE, { stackoverflow: { key: 'new' } }],
    ['a limit on another proxy', stack, THROTTLE_RESPONSE, { proxy: network.socksUrl }],
  ]),
)(
  '%s, reached by %s, does not block the other tool',
  async (_name, firstTool, service, mockResponse, changedSettings) => {
    expect((await runBothTools(firstTool, service, mockResponse, changedSettings)).hasCalledApi).toBe(true);
  },
);

test('reports the cause and remedy when a cooldown from fetch blocks a search', async () => {
  expect((await runBothTools('fetch', stack, THROTTLE_RESPONSE)).result).toMatchObject({
    reason: 'rate_limited',
    message: expect.stringMatching(/throttled.*ends in 5 min/),
    next: expect.stringContaining('stackoverflow.key'),
  });
});
