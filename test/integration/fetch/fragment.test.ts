import { expect, test } from 'vitest';
import { buildArticle, PROSE, sendHtml, startMockSites } from '../../support/fetch.ts';

const PAGE = 'http://site.test/guide';
const GUIDE = buildArticle(
  `${PROSE}</p><h2 id="s2">Pests &amp; cures</h2><p>Slugs eat the lettuce, and nothing stops them.`,
);

test('selects an HTML section by its heading text', async () => {
  const { web } = await startMockSites((_, response) => sendHtml(response, GUIDE));
  expect((await web.fetch(`${PAGE}#Pests & cures`)).markdown).toMatch(/^## Pests & cures\n\nSlugs/);
});

test.each([
  ['#s2', { query: 'idle connections' }, /omit the #fragment\.$/],
  ['#s2', { find: 'Menu entry' }, /omit the #fragment, and fetch with view: "whole"/],
  ['', { find: 'Menu entry' }, /boilerplate: fetch with view: "whole"/],
  ['', { find: 'zebra' }, /^Try a shorter text/],
])('no_match in %j for %j suggests the view that matches', async (fragment, options, next) => {
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, GUIDE));
  expect(await web.fetch(PAGE + fragment, options)).toMatchObject({
    status: 'nothing',
    next: expect.stringMatching(next),
  });
  expect(requests).toHaveLength(1);
});

test('#A..B selects those releases of a changelog page, from the cache', async () => {
  const releases = ['3.10.0', '3.9.1', '3.9.0', '3.8.0'].map(
    (version) => `<h3 id="v${version}">2024-03-01 (${version})</h3><ol><li>Change of ${version}. ${PROSE}</li></ol>`,
  );
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, buildArticle(releases.join(''))));
  const listChanges = async (range) => (await web.fetch(`${PAGE}#${range}`)).markdown.match(/(?<=Change of )[\d.]+\d/g);
  expect(await listChanges('3.9.0..3.10.0')).toEqual(['3.10.0', '3.9.1']);
  expect(await listChanges('v3.9.1..latest')).toEqual(['3.10.0']);
  expect(await listChanges('..3.9')).toEqual(['3.9.0', '3.8.0']);
  expect(await web.fetch(`${PAGE}#4.0..5.0`)).toMatchObject({
    status: 'nothing',
    message: expect.stringContaining('from 3.8.0 to 3.10.0'),
  });
  expect(requests).toHaveLength(1);
});

const LONG_GUIDE = buildArticle(
  [...Array.from({ length: 30 }, (_, index) => `Topic ${index}`), 'pool.setIdleTimeout(ms)']
    .map((title) => `</p><h2>${title}</h2><p>${PROSE}`)
    .join(''),
);

test('a fragment that matches nothing returns the nearest headings, each of which selects its section', async () => {
  const { web } = await startMockSites((_, response) => sendHtml(response, LONG_GUIDE));
  const result = await web.fetch(`${PAGE}#idle-timeouts`);
  expect(result).toMatchObject({ view: 'outline', isHeadingSuggestion: true, section: null, complete: false });
  expect(result.markdown.split('\n')).toHaveLength(12);
  expect(result.markdown).toMatch(/^- pool\.setIdleTimeout\(ms\) \(page 1\)\n/);
  expect((await web.fetch(`${PAGE}#pool.setIdleTimeout(ms)`)).markdown).toBe(`## pool.setIdleTimeout(ms)\n\n${PROSE}`);
});

test.each([
  ['#top', {}],
  ['#:~:text=pool', {}],
  ['#gsc.tab=0', {}],
  ['#missing', { query: 'idle connections' }],
])('%s with %j returns text instead of headings', async (fragment, options) => {
  const { web } = await startMockSites((_, response) => sendHtml(response, LONG_GUIDE));
  expect((await web.fetch(PAGE + fragment, options)).markdown).toContain(PROSE);
});
