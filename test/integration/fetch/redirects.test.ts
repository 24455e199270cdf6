import { expect, test } from 'vitest';
import { fetchTool } from '../../../src/tools/fetch/definition.ts';
import { formatToolArgument } from '../../../src/tools/tool.ts';
import { buildArticle, PROSE, sendHtml, sendRedirect, startMockSites } from '../../support/fetch.ts';

const OLD_URL = 'http://site.test/old';
const SECTIONS = buildArticle(
  `${PROSE}</p><h2 id="a">First</h2><p>Alpha is one.</p><h2 id="b">Second</h2><p>Beta is two.`,
);
const LOGIN_FORM = '<form><label>Password <input type="password"></label></form>';

const startRedirectingSite = (location, body) =>
  startMockSites(({ href }, response) =>
    href === OLD_URL ? sendRedirect(response, location) : sendHtml(response, body),
  );

test('a fragment that a redirect adds selects no section', async () => {
  const { web } = await startRedirectingSite('/new#a', SECTIONS);
  expect(await web.fetch(OLD_URL)).toMatchObject({
    section: null,
    markdown: expect.stringMatching(/pool.*Alpha.*Beta/s),
  });
  expect((await web.fetch(`${OLD_URL}#b`)).markdown).toBe('## Second\n\nBeta is two.');
});

test('a no_match result reports the redirect', async () => {
  const { web } = await startRedirectingSite('/', SECTIONS);
  const formatNoMatch = async (url) =>
    fetchTool.formatResult(await web.fetch(url, { find: 'zebras' }), formatToolArgument);
  expect(await formatNoMatch(OLD_URL)).toMatch(/<untrusted.*>\nRedirected to: http:\/\/site\.test\/\n/);
  expect(await formatNoMatch('http://site.test')).not.toContain('Redirected');
});

test.each([
  ['/users/sign_in?next=old', buildArticle('Sign in to go on.') + LOGIN_FORM, 'auth'],
  ['http://login.site.test/', buildArticle('Sign in to go on.') + LOGIN_FORM, 'auth'],
  ['/new', buildArticle() + LOGIN_FORM, undefined],
  ['/docs/login', buildArticle(), undefined],
  ['/docs/auth', buildArticle(PROSE.repeat(60)) + LOGIN_FORM, undefined],
])(
  'a redirect to %s fails with auth only for a short page with a login URL and form',
  async (location, body, reason) => {
    const { web } = await startRedirectingSite(location, body);
    expect((await web.fetch(OLD_URL)).reason).toBe(reason);
    expect((await web.fetch(new URL(location, OLD_URL))).status).toBe('found');
  },
);

test('sends a cookie that was set before a meta refresh', async () => {
  const { web } = await startMockSites(({ pathname }, response, { headers }) =>
    pathname === '/start'
      ? sendHtml(response, '<meta http-equiv="refresh" content="0; url=/end">', 200, { 'set-cookie': 'a=1' })
      : sendHtml(response, buildArticle(), headers.cookie === 'a=1' ? 200 : 403),
  );
  expect((await web.fetch('http://site.test/start')).status).toBe('found');
  expect((await web.fetch('http://site.test/other')).reason).toBe('blocked');
});

test.each([
  ['/ok.', 'http://site.test/ok'],
  ['/ok),', 'http://site.test/ok'],
  ['/Inc.', 'http://site.test/Inc.'],
  ['/Inc.).', 'http://site.test/Inc.'],
  ['/missing.', undefined],
])('the path %s, which ends in punctuation, is read as %s', async (path, expectedUrl) => {
  const { web } = await startMockSites(({ pathname }, response) =>
    sendHtml(response, buildArticle(), ['/ok', '/Inc', '/Inc.'].includes(pathname) ? 200 : 404),
  );
  const { status, finalUrl } = await web.fetch(`http://site.test${path}`);
  expect([status, finalUrl]).toEqual([expectedUrl ? 'found' : 'nothing', expectedUrl]);
});
