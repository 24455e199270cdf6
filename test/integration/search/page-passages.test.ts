import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { MCP_OUTPUT_LIMIT } from '../../../src/hosts/mcp/server.ts';
import { selectPassagesTask } from '../../../src/search/passages-task.ts';
import { closeRuntime, createRuntime } from '../../../src/tools/create-runtime.ts';
import { handleToolCall } from '../../../src/tools/run-tool.ts';
import { searchTool } from '../../../src/tools/search/definition.ts';
import { startPublicSiteProxy, startServer } from '../../support/server.ts';

/** Runs web_search as a tool call. `pages` maps a path on site.test to its markdown, a status, a URL to redirect to, or null to hang. */
async function runSearch(pages, args, { snippet = 'The snippet.', hostLimit, ...settings } = {}) {
  const results = Object.keys(pages).map((path) => ({
    url: `http://site.test/${path}`,
    title: path,
    content: snippet,
  }));
  const engine = await startServer((_request, response) => response.end(JSON.stringify({ results })));
  const sites = await startPublicSiteProxy((url, _request, response) => {
    const page = pages[url.pathname.slice(1)];
    if (typeof page === 'number') response.writeHead(page).end();
    else if (page instanceof URL) response.writeHead(302, { location: page.href }).end();
    else if (page) response.writeHead(200, { 'content-type': 'text/markdown; charset=utf-8' }).end(page);
  });
  const runtime = createRuntime(
    resolveConfig({
      searxng: { url: engine.url },
      fetchProxy: sites.url,
      readers: ['direct'],
      retries: 0,
      ...settings,
    }),
  );
  onTestFinished(() => closeRuntime(runtime));
  return {
    ...(await handleToolCall(searchTool, { query: 'keepalive timeout', ...args }, () => runtime, { hostLimit })),
    sites,
  };
}

const buildParagraphs = (text) => Array.from({ length: 400 }, (_, index) => `${text} ${index}.`).join('\n\n');
const buildNumberedPages = (count, page, name = 'p') =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [name + index, page]));

test('adds passages to each hit, and sets unread for a page that fails or times out', async () => {
  const matchingPage = `${buildParagraphs('Gardens need water in summer')}\n\nThe keepalive timeout is 4 seconds.`;
  const pages = {
    good: matchingPage,
    gone: 404,
    hung: null,
    other: buildParagraphs('Gardens need water'),
    private: 403,
  };
  const { result, text } = await runSearch(pages, { depth: 'full' }, { timeout: 5000 });
  expect(result.results.map(({ unread }) => unread?.reason)).toEqual([
    undefined,
    'not_found',
    'timeout',
    'no_match',
    'blocked',
  ]);
  expect(result.results[0].content).toContain('The keepalive timeout is 4 seconds.');
  expect(text).toMatch(/gone\n.*\nThe snippet\.\nSnippet only \(not_found\)/);
});

test('returns no passages for a hit that redirects to a blocked domain', async () => {
  const pages = { moved: new URL('http://blocked.test/there'), there: 'The keepalive timeout is 4 seconds.' };
  const { result } = await runSearch(pages, { depth: 'full', blocked_domains: ['blocked.test'] });
  expect(result.results.map(({ unread, content }) => unread?.reason ?? content)).toEqual(['denied', pages.there]);
});

test('splits one budget among five pages, and reassigns what a short page does not use', async () => {
  const pages = {
    short: 'The keepalive timeout.',
    ...buildNumberedPages(7, buildParagraphs('The keepalive timeout of this pool is set to')),
  };
  const { result, sites } = await runSearch(pages, { depth: 'full' });
  const totalChars = result.results.reduce((sum, { content = '' }) => sum + content.length, 0);
  expect([totalChars > 8500, totalChars <= 10_000, sites.requests.length]).toEqual([true, true, 5]);
  expect(result.notes).toContain('Only the first 5 pages were read.');
});

test.each([
  ['links', 'p', /snippets were cut to \d+ characters\./],
  ['snippets', 'p'.repeat(250), /the last \d+ of 50 results left out/],
  ['full', 'p', /Passages from the page/],
])('truncates 50 multibyte results at depth %s to the host limit, with a note', async (depth, name, expected) => {
  const pages = buildNumberedPages(50, buildParagraphs(`keepalive timeout ${'界'.repeat(80)}`), name);
  const { text } = await runSearch(
    pages,
    { depth, max_results: 50 },
    { snippet: '界'.repeat(2000), hostLimit: MCP_OUTPUT_LIMIT },
  );
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MCP_OUTPUT_LIMIT.bytes);
  expect(text).toContain('To fit in one reply');
  expect(text).toMatch(expected);
});

test('selects passages from the whole page for a URL with a fragment', async () => {
  const page = '# Intro\n\nWelcome.\n\n# Options\n\nThe keepalive timeout is 4 seconds.';
  const { result } = await runSearch({ 'guide#intro': page, guide: page }, { depth: 'full' });
  expect(result.results).toMatchObject([{ content: expect.stringContaining('4 seconds') }]);
});

test.each([
  ['a short page on the main thread', 1, false],
  ['a long page in a worker', 20, true],
])('selects the passages of %s', async (_name, repeatCount, isOffloaded) => {
  const markdown = `${`${buildParagraphs('Gardens need water in summer')}\n\n`.repeat(repeatCount)}The keepalive timeout is 4 seconds.`;
  expect(selectPassagesTask.shouldOffload({ markdown })).toBe(isOffloaded);
  const { result } = await runSearch({ guide: markdown }, { depth: 'full' });
  expect(result.results).toMatchObject([{ content: expect.stringContaining('4 seconds') }]);
});
