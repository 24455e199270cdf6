import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { MOCK_PAGES, PROVIDER_MOCKS, sendMockResponse, UPSELL_TEXT } from '../../support/search-mocks.ts';

const network = await startIsolatedNetwork();

const INVALID_RESPONSES = {
  'an empty body': [[200, ''], 'bad_reply'],
  bytes: [[200, Buffer.from([0, 255, 254, 128, 7])], 'bad_reply'],
  'another service': [[200, { status: UPSELL_TEXT }], 'bad_reply'],
  'a JSON null': [[200, 'null'], 'bad_reply'],
  'truncated JSON': [[200, '{"results":[{"url":"https://site.test'], 'bad_reply'],
  'a login page': [[200, `<html><h1>${UPSELL_TEXT}</h1></html>`], 'bad_reply'],
  'a 404': [[404, UPSELL_TEXT], 'bad_reply'],
  'a 500': [[500, { error: UPSELL_TEXT }], 'server_error'],
  'a redirect': [[302, '', { location: 'https://site.test/elsewhere' }], 'bad_reply'],
};

/** Runs a search, and asserts that no provider error text or API key is in the result, the store or the trace. */
async function runCheckedSearch(settings, options) {
  const storeDir = createTempDirectory();
  const client = createWeb({ ...settings, store: 'files', storeDir, trace: join(storeDir, 'trace'), retries: 0 });
  onTestFinished(() => client.close());
  const result = await client.search('some words', options);
  const files = readdirSync(storeDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const storedTexts = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  for (const word of UPSELL_TEXT.split(' ')) expect(JSON.stringify(result) + storedTexts.join()).not.toContain(word);
  return result;
}

function expectHits({ status, results }, provider, urls = MOCK_PAGES.map(({ url }) => url)) {
  const hits = MOCK_PAGES.map(({ title, text }, index) => ({
    title,
    url: urls[index],
    snippet: text,
    published: null,
    provider,
  }));
  expect({ status, results }).toMatchObject({ status: 'found', results: hits });
}

describe.each(Object.entries(PROVIDER_MOCKS))('%s', (label, mock) => {
  const [name] = label.split(' ');
  async function searchWithResponse(mockResponse, options) {
    network.handle = (_url, _request, response) => mockResponse && sendMockResponse(response, mockResponse);
    const settings = { ...mock.settings, ...(!mock.isSource && { providers: [name] }) };
    const result = await runCheckedSearch(settings, { source: mock.isSource ? name : 'web', ...options });
    expect(new Set(network.requests.map(({ url }) => url.host))).toEqual(new Set([mock.host]));
    return result;
  }

  test('returns its hits', async () => expectHits(await searchWithResponse(mock.hits(MOCK_PAGES)), name, mock.urls));

  test.skipIf(mock.empty === null)('returns nothing for its empty result', async () => {
    expect(await searchWithResponse(mock.empty ?? mock.hits([]))).toMatchObject({
      status: 'nothing',
      reason: 'no_results',
    });
  });

  test.each(Object.entries({ ...mock.failures, ...INVALID_RESPONSES }))(
    'returns could_not_look for %s',
    async (_, [mockResponse, reason]) => {
      const attempts = [{ via: name, outcome: reason }];
      expect(await searchWithResponse(mockResponse)).toMatchObject({
        status: 'could_not_look',
        reason,
        results: [],
        attempts,
      });
    },
  );

  test('times out when there is no response', async () => {
    expect(await searchWithResponse(undefined, { timeout: 1000 })).toMatchObject({
      status: 'could_not_look',
      reason: 'timeout',
    });
  });
});

describe('custom', () => {
  const searchWithScript = (script, options) =>
    runCheckedSearch({ custom: { command: [process.execPath, '-e', script] } }, options);
  const searchWithOutput = (output) => searchWithScript(`console.log(${JSON.stringify(JSON.stringify(output))})`);

  test('returns its hits', async () => {
    expectHits(
      await searchWithOutput(MOCK_PAGES.map(({ title, url, text }) => ({ title, url, snippet: text }))),
      'custom',
    );
  });

  test('returns nothing for an empty array', async () =>
    expect(await searchWithOutput([])).toMatchObject({ status: 'nothing' }));

  test.each([
    ['no output', '0', 'bad_reply'],
    ['prose', `console.log('${UPSELL_TEXT}')`, 'bad_reply'],
    ['an object', 'console.log("{}")', 'bad_reply'],
    ['one malformed item', `console.log('[{"title":"a","url":"https://site.test"},{"title":"b"}]')`, 'bad_reply'],
    ['no usable URL', `console.log('[{"title":"a","url":"javascript:1"}]')`, 'bad_reply'],
    ['a nonzero exit code', `console.log('[]'); console.error('${UPSELL_TEXT}'); process.exit(1)`, 'server_error'],
    ['endless output', 'setInterval(() => process.stdout.write("x".repeat(1e6)))', 'too_large'],
  ])('returns could_not_look for %s', async (_, script, reason) => {
    expect(await searchWithScript(script)).toMatchObject({ status: 'could_not_look', reason });
  });

  test('times out when there is no response', async () => {
    expect(await searchWithScript('setInterval(() => {}, 1000)', { timeout: 500 })).toMatchObject({
      reason: 'timeout',
    });
  });
});
