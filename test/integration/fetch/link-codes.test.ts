import { expect, test } from 'vitest';
import { fetchTool } from '../../../src/tools/fetch/definition.ts';
import { formatToolArgument } from '../../../src/tools/tool.ts';
import { buildArticle, createTestWeb, PROSE, sendHtml, sendRedirect, startMockSites } from '../../support/fetch.ts';

const PAGE = 'http://site.test/guide';
const buildLinks = (indexes) =>
  indexes.map((index) => `${PROSE} <a href="/reference/option-${index}#usage">Option ${index}</a>`).join('</p><p>');
const INDEXES = [...Array(10).keys()];
const GUIDE = buildArticle(`${buildLinks(INDEXES)} <a href="http://other.test/specification">Specification</a>`);
const formatResult = (result) => fetchTool.formatResult(result, formatToolArgument);
const findCode = (result, label) => new RegExp(`\\[${label}\\]\\((#~\\w{4})\\)`).exec(formatResult(result))[1];
const sendPage = ({ pathname }, response, guide = GUIDE) =>
  sendHtml(response, pathname === '/guide' ? guide : buildArticle(`${PROSE} At ${pathname}.`));

test('the text has codes for same-origin links, and the result keeps their URLs', async () => {
  const { web } = await startMockSites((url, response) => sendPage(url, response));
  const result = await web.fetch(PAGE);
  expect(result.markdown).toContain('[Option 3](http://site.test/reference/option-3#usage)');
  expect(formatResult(result)).toContain('[Specification](http://other.test/specification)');
  expect(formatResult(result).split('\n')[0]).toContain('#~code');
  expect(formatResult(await web.fetch(PAGE, { view: 'links' }))).toContain('http://site.test/reference/option-3');
  for (const reference of [PAGE, `${PAGE}#section`, result.id, `[${result.id}]`]) {
    expect(await web.fetch(reference + findCode(result, 'Option 3'))).toMatchObject({
      url: 'http://site.test/reference/option-3#usage',
      markdown: expect.stringContaining('At /reference/option-3.'),
    });
  }
  expect(await web.fetch(`${PAGE}#~0000`)).toMatchObject({
    reason: 'invalid_url',
    next: expect.stringContaining('links'),
  });
});

test('a code stands for the same link after the page has changed, and in a process that has not read it', async () => {
  let guide = GUIDE;
  const { web, proxy } = await startMockSites((url, response) => sendPage(url, response, guide));
  const result = await web.fetch(PAGE);
  guide = buildArticle(buildLinks([7, 3]));
  await web.fetch(PAGE, { noCache: true });
  expect((await web.fetch(PAGE + findCode(result, 'Option 1'))).url).toContain('option-1');
  expect((await createTestWeb({ proxy }).fetch(PAGE + findCode(result, 'Option 3'))).url).toContain('option-3');
});

test("follows a code after a redirect to another origin, without the caller's headers", async () => {
  const tokens = [];
  const { web } = await startMockSites((url, response, request) => {
    if (url.host === 'old.test') return sendRedirect(response, PAGE);
    tokens.push(request.headers['x-token']);
    sendPage(url, response);
  });
  const options = { headers: { 'x-token': 'secret' } };
  const result = await web.fetch('http://old.test/', options);
  expect((await web.fetch(result.id + findCode(result, 'Option 3'), options)).url).toContain('option-3');
  expect(tokens).toEqual([undefined, undefined]);
});

test('the text of a markdown file keeps its URLs', async () => {
  const markdown = INDEXES.map((index) => `- [Option ${index}](http://site.test/reference/option-${index})`).join('\n');
  const { web } = await startMockSites((_, response) =>
    sendHtml(response, markdown, 200, { 'content-type': 'text/markdown' }),
  );
  expect(formatResult(await web.fetch(PAGE))).toContain(markdown);
});
