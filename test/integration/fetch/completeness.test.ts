import { expect, test } from 'vitest';
import { formatFetchResult } from '../../../src/tools/fetch/format.ts';
import { formatToolArgument } from '../../../src/tools/tool.ts';
import { buildArticle, PROSE, sendHtml, sendRedirect, startMockSites } from '../../support/fetch.ts';

const PAGE = 'http://site.test/page';
const ARTICLE = buildArticle(PROSE.repeat(5));

/** Returns the result with its text outside and inside the untrusted boundary. */
async function fetchFormatted(handleRequest, options) {
  const { web } = await startMockSites(handleRequest);
  const result = await web.fetch(PAGE, options);
  const [trustedText, untrustedText = ''] = formatFetchResult(result, formatToolArgument).split('<untrusted-web-text');
  return { ...result, trustedText, untrustedText };
}

const fetchHtml = (html, options, headers) =>
  fetchFormatted((_, response) => sendHtml(response, html, 200, headers), options);

test.each([
  ['a heading and a frame', '<h1>Reference</h1><iframe src="/inner"></iframe>'],
  ['only a frame and a script', '<iframe src="inner"></iframe><script src="/a.js"></script>'],
  ['a frameset', '<html><frameset><frame src="/menu"><frame src="/inner"></frameset></html>'],
  [
    'a lazy frame in an article',
    ARTICLE.replace('</main>', '<iframe src="about:blank" data-src="/inner"></iframe></main>'),
  ],
  ['an embedded PDF', '<h1>Report</h1><embed type="application/pdf" src="/inner">'],
])('%s is incomplete, with the URL of the frame', async (_, html) => {
  const { complete, trustedText, untrustedText } = await fetchHtml(html);
  expect([complete, trustedText]).toEqual([
    false,
    expect.stringMatching(/^Found \S+ Incomplete\. .*frames? was not read/),
  ]);
  expect(trustedText).not.toContain('/inner');
  expect(untrustedText).toContain('More at: http://site.test/inner');
  expect((await fetchHtml(html, { view: 'links' })).markdown).toContain('http://site.test/inner');
});

test('a search without a match says that a frame was not read', async () => {
  const result = await fetchHtml('<h1>Reference</h1><iframe src="/inner"></iframe>', { find: 'timeout' });
  expect([result.reason, result.trustedText]).toEqual(['no_match', expect.stringContaining('frame was not read')]);
  expect(result.untrustedText).toContain('http://site.test/inner');
});

test.each([
  '<noscript><iframe src="/a"></iframe></noscript>',
  '<iframe src="/a" width="0" height="0"></iframe>',
  '<div style="display:none"><iframe src="/a"></iframe></div>',
  '<aside><iframe src="/a"></iframe></aside>',
  '<iframe src="https://www.youtube.com/embed/a"></iframe>',
  '<iframe src="javascript:false"></iframe>',
  '<meta http-equiv="refresh" content="1800; url=/timed-out">',
  '<meta http-equiv="refresh" content="30">',
])('an article with %s is complete', async (markup) => {
  expect(await fetchHtml(ARTICLE + markup)).toMatchObject({
    complete: true,
    notices: [],
    trustedText: expect.stringContaining('Complete.'),
  });
});

test.each([
  ['<meta http-equiv="refresh" content="3; url=/new"><p>This page has moved.</p>', {}],
  ['<p>This page has moved.</p>', { refresh: '300; url=/new' }],
  [`<meta http-equiv="refresh" content="10;URL='new'">${ARTICLE}`, {}],
])('states the pending redirect of %s', async (html, headers) => {
  const { trustedText, untrustedText } = await fetchHtml(html, {}, headers);
  expect(trustedText).toMatch(/Incomplete\. The page redirects after a delay/);
  expect(untrustedText).toContain('More at: http://site.test/new');
});

test('follows a delayed refresh on a page with no text', async () => {
  const result = await fetchFormatted(({ pathname }, response) =>
    sendHtml(response, pathname === '/page' ? '<meta http-equiv="refresh" content="5; url=/new">' : ARTICLE),
  );
  expect(result).toMatchObject({ finalUrl: 'http://site.test/new', complete: true });
});

test('a query term that the main content lacks is not reported as absent from the page', async () => {
  const { trustedText } = await fetchHtml(`${ARTICLE}<footer><a href="/q">Tenant quota</a></footer>`, {
    query: 'pool quota',
  });
  expect(trustedText).toMatch(/Not in the main content: quota\. \d+ characters of boilerplate .* view: "whole"/);
});

test.each([
  { size: 's' },
  { offset: 10 },
  { find: 'pool' },
  { view: 'outline' },
  { query: 'idle connections', size: 's' },
])('the result of %j is not complete', async (options) => {
  const { complete, trustedText } = await fetchHtml(buildArticle(`${PROSE}</p><p>`.repeat(80)), options);
  expect([complete, trustedText.includes('Complete')]).toEqual([false, false]);
});

test.each([
  ['application/server.chosen.words', 'unknown type'],
  ['image/server.chosen.words', 'image'],
])('does not repeat the media type %s', async (contentType, expected) => {
  const { message } = await fetchHtml(Buffer.alloc(64), {}, { 'content-type': contentType });
  expect(message).toBe(`This is a binary file (${expected}, 64 bytes).`);
});

test.each([
  ['http://server.chosen.words.test/', 'The redirect target responded with HTTP 403.'],
  ['http://server.chosen.words.internal/', 'The redirect target was not contacted'],
])('prints the redirect target %s only inside the boundary', async (target, expected) => {
  const { trustedText, untrustedText } = await fetchFormatted(({ host }, response) =>
    host === 'site.test' ? sendRedirect(response, target) : sendHtml(response, 'No.', 403),
  );
  expect(trustedText).toContain(expected);
  expect([trustedText.includes('chosen'), untrustedText.includes(`Redirected to: ${target}`)]).toEqual([false, true]);
});
