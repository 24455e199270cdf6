import { expect, test } from 'vitest';
import { APP_SHELL, BOT_CHALLENGE, buildArticle, PROSE, sendHtml, startMockSites } from '../../support/fetch.ts';

const buildPage = (title, body) =>
  `<!doctype html><html><head><title>${title}</title></head><body>${body}</body></html>`;
const SCRIPT = '<script src="/app.js"></script>';
const CONVERTED_HEADERS = { 'content-type': 'text/markdown', 'x-markdown-tokens': '9' };
const MENU = `<nav>${Array.from({ length: 200 }, (_, n) => `<a href="/topic/${n}">Guide to topic ${n}</a>`).join('')}</nav>`;

async function fetchOutcome(body, status, headers) {
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, body, status, headers));
  const result = await web.fetch('http://site.test/');
  await web.fetch('http://site.test/');
  // Only content is cached.
  expect(requests.length > 1).toBe(result.status !== 'found');
  return result.reason ?? result.status;
}

test.each([
  ['Cloudflare', BOT_CHALLENGE],
  ['a Cloudflare block', buildPage('Attention Required! | Cloudflare', '<div id="cf-error-details">Sorry</div>')],
  ['a bare error code', 'error code: 1020'],
  [
    'Akamai',
    buildPage('Access Denied', '<h1>Access Denied</h1>Reference&#32;&#35;18<p>errors&#46;edgesuite&#46;net</p>'),
  ],
  ['an Akamai challenge', buildPage('', '<div id="sec-if-cpt-container"></div>')],
  [
    'Imperva',
    buildPage(
      'Pardon Our Interruption',
      `<p>Something about your browser made us think you were a bot. ${PROSE.repeat(5)}`,
    ),
  ],
  ['Incapsula', buildPage('', '<iframe src="/_Incapsula_Resource?CWUDNSAI=1"></iframe>')],
  ['AWS', buildPage('', '<script>window.gokuProps = {}</script>')],
  [
    'Anubis in German',
    buildPage(
      'Dein Browser wird geprüft!',
      `<script id="anubis_challenge" type="application/json">{}</script>${PROSE.repeat(18)}`,
    ),
  ],
  ['a challenge with a meta refresh', buildPage('Bot check', '<meta http-equiv="refresh" content="0;url=/pass">Wait.')],
  ['DataDome', buildPage('site.test', `<p>Please enable JS</p><script>var dd={'cid':'x'}</script>`)],
  ['an AWS script alone', buildPage('', '<script src="https://a.token.awswaf.com/challenge.js"></script>')],
  [
    'PerimeterX by its title',
    buildPage('Access to this page has been denied', `<p>Enable cookies. ${PROSE.repeat(5)}`),
  ],
  ['an Anubis denial', buildPage('Oh nein!', `<link href="/.within.website/x/cmd/anubis/a.css"><p>${PROSE}`)],
  ['Cloudflare in French', buildPage('Un instant…', '<form action="/?__cf_chl_f_tk=x">Vérification</form>')],
  ['a custom challenge', buildPage('Shop', '<p>Please verify that you are a human to continue.</p>')],
  ['a challenge that names its site', buildPage('Shop', '<p>Shop would like to verify that you are human.</p>')],
  [
    'a challenge that gives its reasons',
    buildPage(
      'Shop',
      '<p>For safety, please verify you are human. We saw many odd requests from your network in the last hour.</p>',
    ),
  ],
  ['a challenge known by its title', buildPage('Bot check', '<p>We have to look at your request first.</p>')],
  ['a captcha alone', buildPage('Shop', '<form><div class="g-recaptcha"></div><button>Continue</button></form>')],
  ['a security check', buildPage('Security check', '<p>Please complete the CAPTCHA below to continue.</p>')],
  ['a permission error', buildPage('Access Denied', "<p>You don't have permission to access this resource.</p>")],
  [
    'a challenge that explains itself',
    buildPage(
      'News',
      "<p>To continue, tick the box to let us know you're not a robot.</p><p>See the terms of service.</p>",
    ),
  ],
])('%s is blocked with status 200', async (_, body) => expect(await fetchOutcome(body)).toBe('blocked'));

test.each([
  [{ 'cf-mitigated': 'challenge' }, 403],
  [{ 'x-dd-b': '1' }, 200],
  [{ 'x-vercel-mitigated': 'challenge' }, 429],
  [{ 'x-amzn-waf-action': 'captcha' }, 202],
])('the header %o marks a response as blocked', async (headers, status) => {
  expect(await fetchOutcome(buildArticle(), status, headers)).toBe('blocked');
});

test.each([
  ['an empty root', APP_SHELL],
  [
    'a notice',
    buildPage('App', `<noscript>You need to enable JavaScript to run this app.</noscript><div id="x"></div>${SCRIPT}`),
  ],
  ['a placeholder', buildPage('App', `<h1>App</h1><div class="spinner">Loading documentation…</div>${SCRIPT}`)],
  ['an Angular root', buildPage('Shop', `<header>Shop</header><app-root></app-root><footer>© Shop</footer>${SCRIPT}`)],
  ['a long menu', buildPage('Docs', `${MENU}<div id="app"></div>${SCRIPT}`)],
  ['a cookie notice', buildPage('App', `<div id="root"></div><div class="cookie-banner">${PROSE}</div>${SCRIPT}`)],
  ['an empty main', buildPage('Acme docs', `<h1>Acme</h1><main></main>${SCRIPT}`)],
  ['a German placeholder', buildPage('App', `<div id="root"><p>Wird geladen…</p></div>${SCRIPT}`)],
  [
    'a footer',
    buildPage('App', `<div><div class="spinner"></div></div><footer>© Acme. All rights reserved.</footer>${SCRIPT}`),
  ],
  ['a heading above an empty container', buildPage('Prices', `<h1>Prices</h1><div id="list"></div>${SCRIPT}`)],
  ['a polite placeholder', buildPage('App', `<div id="app">Loading, please wait</div>${SCRIPT}`)],
  ['an unfilled template', buildPage('App', `<div id="app">{{ message }}</div>${SCRIPT}`)],
  [
    'a notice with advice',
    buildPage(
      'App',
      `<p>This site requires JavaScript. Please turn it on in your browser settings and then reload the page.</p>${SCRIPT}`,
    ),
  ],
  ['a sensor script', `${APP_SHELL}<script>window._pxAppId = 1</script>`],
  ['a redirect by script', buildPage('', '<script>location.href = "/new"</script>')],
])('an app shell with %s fails with needs_browser', async (_, body) =>
  expect(await fetchOutcome(body)).toBe('needs_browser'),
);

test.each([
  ['a tiny page with analytics', buildPage('Hi', `<h1>Hi</h1><p>Back soon.</p>${SCRIPT}`)],
  [
    'a page that is hidden until its script has run',
    buildPage(
      'Jobs',
      `<style>.all { visibility: hidden }</style><div class="all">${`<p>${PROSE}</p>`.repeat(30)}</div>${SCRIPT}`,
    ),
  ],
  ['a short install note', buildPage('Install', `<p>It requires JavaScript ES2020.</p><pre>npm i pool</pre>${SCRIPT}`)],
  ['a note on loading', buildPage('Docs', `<h1>Loading</h1><p>Call load() with a path.</p>${SCRIPT}`)],
  ['a note on an error', buildPage('Access denied | Docs', '<h1>Access denied</h1><p>The key lacks this scope.</p>')],
  [
    'a note that quotes a challenge phrase',
    buildPage('FAQ', '<p>"Sorry, you have been blocked" comes from a rule.</p>'),
  ],
  ['a definition', buildPage('CAPTCHA', '<p>A CAPTCHA asks you to prove that you are human.</p>')],
  ['a glossary entry', buildPage('Terms', '<p>Cloudflare shows Checking your browser while it runs a test.</p>')],
  ['an opinion', buildPage('Blog', '<p>Sites make you prove you are human. Bots pass such tests anyway.</p>')],
  [
    'a tip',
    buildPage('Help', '<p>If you have been blocked, their profile is empty. Following is then turned off.</p>'),
  ],
  ["a note under an error's name", buildPage('Access denied', '<p>Add the missing scope to the role.</p>')],
  [
    'a note under a challenge phrase',
    buildPage(
      'Notes',
      '<h1>Checking your browser</h1><p>Owners turn this screen off in the dashboard, under Security.</p>',
    ),
  ],
  ['a marker as an anchor', buildPage('Notes', `<h2 id="px-captcha">px-captcha</h2><p>${PROSE}</p>`)],
  ['a marker in data', `${buildArticle()}<script type="application/ld+json">"window._cf_chl_opt"</script>`],
  ['a number beside an empty container', buildPage('Price', `<h1>Price</h1><p>42 EUR</p><div id="ad"></div>${SCRIPT}`)],
  ['a heading alone', buildPage('Hello', `<h1>Hello</h1>${SCRIPT}`)],
  [
    'a rendered root',
    buildPage(
      'App',
      `<noscript>Please enable JavaScript.</noscript><div id="root"><p>Version 2 is out.</p></div>${SCRIPT}`,
    ),
  ],
  ['an empty widget beside text', buildPage('Pools', `<p>${PROSE}</p><div id="app"></div><p>Loading...</p>${SCRIPT}`)],
  [
    'a note that quotes markers',
    buildPage('Challenges', `<p>Look for <code>window._cf_chl_opt</code> and <code>px-captcha</code>.</p>`),
  ],
  ['an article on the error', buildPage('Access denied errors in S3', `<p>${PROSE}</p>`)],
  ['an article with a challenge title', buildPage('Just a moment', `<p>${PROSE.repeat(6)}</p>`)],
  ['a form with a captcha', buildPage('Contact', '<p>Send us a message.</p><p>Confirm that you are not a robot.</p>')],
  [
    'a page with sensor scripts',
    buildPage(
      'Shop',
      `<p>${PROSE}</p><script src="/cdn-cgi/challenge-platform/main.js"></script><script>window._pxAppId = 1</script>`,
    ),
  ],
])('%s is content', async (_, body) => expect(await fetchOutcome(body, 200, { server: 'cloudflare' })).toBe('found'));

test.each([
  [
    'server_error',
    522,
    buildPage('site.test | 522: Connection timed out', '<div id="cf-error-details">Timed out</div>'),
  ],
  ['server_error', 503, buildPage('Service Unavailable', 'Reference #11.1 https://errors.edgesuite.net/11.1')],
  ['auth', 401, buildPage('Access Denied', '<p>Please log in.</p>')],
  ['not_found', 404, buildPage('Access Denied', '<p>No such key.</p>')],
  ['blocked', 404, BOT_CHALLENGE],
  ['blocked', 200, 'error code: 1020\n', { 'content-type': 'text/plain' }],
  ['needs_browser', 200, '---\ntitle: App\n---\n', CONVERTED_HEADERS],
  ['needs_browser', 200, '# App\n\nYou need to enable JavaScript.', CONVERTED_HEADERS],
  ['found', 200, '# Tabs\n\nThey work without JavaScript.', { 'content-type': 'text/markdown' }],
  ['found', 200, '# Loading\n\nCall load() with a path.', CONVERTED_HEADERS],
])('returns %s for status %i (%#)', async (reason, status, body, headers) => {
  expect(await fetchOutcome(body, status, headers)).toBe(reason);
});

test.each([429, 503])('does not retry a bot challenge with status %i', async (status) => {
  const { web, requests } = await startMockSites((_, response) => sendHtml(response, BOT_CHALLENGE, status), {
    retries: 2,
  });
  expect([(await web.fetch('http://site.test/')).reason, requests.length]).toEqual(['blocked', 1]);
});
