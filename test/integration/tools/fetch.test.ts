import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { fetchTool } from '../../../src/tools/fetch/definition.ts';
import { buildInputSchema, formatToolArgument } from '../../../src/tools/tool.ts';
import { runCli } from '../../support/cli.ts';
import { connectMcp } from '../../support/mcp.ts';
import { createFixedHandler, startPublicSiteProxy } from '../../support/server.ts';
import { buildFiller, generateLines } from '../../unit/text/markdown-fixtures.ts';

const PAGE_URL = 'http://site.test/guide';
const GUIDE = `# Guide\n\n${buildFiller(40)}\n\n## Pests\n\nSlugs eat [lettuce](/greens).\n\n${buildFiller(50, 'More')}`;

async function startSite(body = GUIDE, type = 'text/markdown') {
  const server = await startPublicSiteProxy((_url, request, response) =>
    createFixedHandler(body, type)(request, response),
  );
  const web = createWeb({ proxy: server.url });
  onTestFinished(() => web.close());
  const fetchText = async (options) => fetchTool.formatResult(await web.fetch(PAGE_URL, options), formatToolArgument);
  return { ...server, web, fetchText, env: { LOOKGLASS_PROXY: server.url } };
}

test('every view is served from one download, and the pages concatenate to the document', async () => {
  const { web, requests } = await startSite();
  const firstPage = await web.fetch(PAGE_URL);
  const pages = await Promise.all(
    Array.from({ length: firstPage.pages }, (_, index) => web.fetch(PAGE_URL, { page: index + 1 })),
  );
  expect(pages.map(({ markdown }) => markdown).join('')).toBe(GUIDE);
  expect(pages.map(({ outline }) => Boolean(outline))).toEqual([true, false, false, false]);
  expect((await web.fetch(PAGE_URL, { offset: firstPage.nextOffset })).markdown).toBe(pages[1].markdown);
  expect((await web.fetch(PAGE_URL, { size: 'full' })).markdown).toBe(GUIDE);
  expect((await web.fetch(PAGE_URL, { view: 'outline' })).markdown).toContain('  - Pests (page 2)');
  expect((await web.fetch(PAGE_URL, { view: 'links' })).markdown).toBe('- [lettuce](http://site.test/greens)');
  expect((await web.fetch(PAGE_URL, { query: 'what do slugs eat' })).markdown).toContain(
    '[… page 2]\n\n## Pests\n\nSlugs',
  );
  expect((await web.fetch(PAGE_URL, { find: 'slugs' })).matches).toEqual({ count: 1, exact: true });
  expect(requests).toHaveLength(1);
});

test.each([
  [{}, /^Found \[\w+\]\. Page 1 of 4 \(\d+ characters in all\)\. Read on with page: 2\b/],
  [{ page: 4 }, /^Found \[\w+\]\. Page 4 of 4 \(\d+ characters in all\)\.$/],
  [{ size: 'full' }, /^Found \[\w+\]\. Complete\.$/],
  [
    { query: 'slugs zebras' },
    /Passages for the query: \d+ of \d+ characters.*\(4 pages\)\. Not in the text: zebras\.$/,
  ],
  [{ find: 'winter' }, /^Found \[\w+\]\. 720 matches\. Page 1 of 4\. Read on with page: 2\.$/],
  [{ find: 'SLUGS' }, /1 match if case and markup are ignored, none exact\.$/],
  [{ query: 'zebras' }, /^Nothing found \(no_match\).* Source: \[\w+\]\.$/],
  [{ find: 'zebras' }, /^Nothing found \(no_match\).* Source: \[\w+\]\.$/],
  [{ page: 5 }, /^Nothing found \(not_found\): There is no page 5\. Source: \[\w+\]\.$/],
  [{ offset: 30_000 }, /^Found \[\w+\]\. From character 30000\.$/],
  [{ offset: 99_999 }, /^Nothing found \(not_found\): The text ends/],
])('the status line for %j states the coverage and how to get the remainder', async (options, expected) => {
  const { fetchText } = await startSite();
  expect((await fetchText(options)).split('\n')[0]).toMatch(expected);
});

test('no_match returns a source id that fetches the page without another request', async () => {
  const { web, requests } = await startSite();
  const { id } = await web.fetch(PAGE_URL, { find: 'zebras' });
  expect(await web.fetch(id, { find: 'Slugs' })).toMatchObject({ status: 'found', id });
  expect(requests).toHaveLength(1);
});

test.each([
  ['wide characters', `<p>${'連接池の大きさ😀。'.repeat(9000)}</p>`],
  ['short lines', `<pre>${'連接\n'.repeat(30_000)}</pre>`],
  [
    'long headings',
    generateLines(300, (n) => `<h2>連接${'見出し'.repeat(60)}${n}</h2><p>連接 <a href="/${n}">本文</a>です。</p>`),
  ],
])('over MCP a page of %s stays under 18 KB and 1,900 lines', async (_name, body) => {
  const headHtml = `<meta charset=utf-8><title>${'題'.repeat(5000)}</title><meta name=author content="${'名'.repeat(90)}">`;
  const { env } = await startSite(`${headHtml}<main>${body}</main>`, 'text/html');
  const { callTool } = await connectMcp({ env });
  for (const args of [{}, { page: 2 }, { query: '連接' }, { find: '連接' }, { view: 'outline' }]) {
    const [{ text }] = (await callTool('web_fetch', { url: `${PAGE_URL}?${'q'.repeat(1900)}`, size: 'full', ...args }))
      .content;
    expect(text).toMatch(/^Found/);
    expect(Buffer.byteLength(text)).toBeLessThan(18_000);
    expect(text.split('\n').length).toBeLessThan(1900);
  }
});

test.each([
  ['slugs|snails', true],
  ['"slugs eat"', true],
  ['snails', false],
])('no_match for %s mentions search syntax only if it contains some', async (find, isSyntax) => {
  const { fetchText } = await startSite();
  expect((await fetchText({ find })).includes('one literal text')).toBe(isSyntax);
});

test('the library accepts a URL object, and rejects options that are not an object', async () => {
  const { web } = await startSite();
  expect((await web.fetch(new URL(PAGE_URL))).status).toBe('found');
  await expect(web.fetch(PAGE_URL, 'slugs')).rejects.toThrow('The options must be an object.');
});

test('a hyphen in find matches an en dash', async () => {
  const { web } = await startSite('Statuses 200–299 are fine.');
  expect((await web.fetch(PAGE_URL, { find: '200-299' })).matches.count).toBe(1);
});

test('the input schema is short and omits CLI-only options', () => {
  const schema = buildInputSchema(fetchTool);
  expect(Object.keys(schema.properties)).toEqual(['url', 'query', 'find', 'view', 'size', 'page', 'via', 'no_cache']);
  expect(JSON.stringify([fetchTool.name, fetchTool.description, schema]).length).toBeLessThan(1700);
});

test('headers are parsed from a record or from lines', async () => {
  const { web, requests, env } = await startSite();
  await web.fetch(PAGE_URL, { headers: { 'X-Key': 'a:b' } });
  await web.fetch(PAGE_URL, { header: ['X-Key: a:b'] });
  await runCli(['fetch', PAGE_URL, '--header', 'X-Key: a:b', '--header', 'Cookie: c=1', '--header', 'cookie:d=2'], {
    env,
  });
  expect(requests.map(({ headers }) => headers['x-key'])).toEqual(['a:b', 'a:b', 'a:b']);
  expect(requests[2].headers.cookie).toBe('c=1; d=2');
});

test.each(['hunter2', 'X-Key: hunter2\r\nB: c', 'Host: hunter2', 'X Key: hunter2'])(
  'the header %j is rejected without its value in the message',
  async (line) => {
    const { web, requests } = await startSite();
    const error = await web.fetch(PAGE_URL, { header: [line] }).catch((thrown) => thrown);
    expect(error.message).toMatch(/^header must be "Name: value"/);
    expect(error.message).not.toContain('hunter2');
    expect(requests).toEqual([]);
  },
);

test('the CLI accepts a flag as the query, exits 1 on no match and rejects query with find', async () => {
  const { env } = await startSite(`${GUIDE}\n\nPass --no-cache to rebuild.`);
  const runFetch = (...args) => runCli(['fetch', PAGE_URL, ...args], { env });
  expect((await runFetch('--query', '--no-cache')).stdout).toContain('Pass --no-cache to rebuild.');
  expect((await runFetch('--find', 'zebras')).code).toBe(1);
  expect(await runFetch('--find', 'a', '--query', 'b')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not both'),
  });
});

test('headers are parsed from a Headers object or a Map', () => {
  const { header } = fetchTool.fields;
  expect(header.parseValue(new Headers({ 'X-Key': 'a' }))).toEqual({ 'x-key': 'a' });
  expect(header.parseValue(new Map([['X-Key', 'a']]))).toEqual({ 'x-key': 'a' });
  expect(header.parseValue(new Set(['ab']))).toBeUndefined();
});

test('parsing a header record does not access the Headers global, which is slow to load', () => {
  const script = `import { defineHeadersField } from '${new URL('../../../src/config/headers-field.ts', import.meta.url)}';
    delete globalThis.Headers;
    console.log(JSON.stringify(defineHeadersField('').parseValue({ 'X-Key': 'a' })));`;
  const stdout = execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' });
  expect(JSON.parse(stdout)).toEqual({ 'x-key': 'a' });
});
