import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../../src/config/settings.ts';
import { TenantRegistry } from '../../../../src/hosts/gateway/tenants.ts';
import { closeRuntime, createRuntime } from '../../../../src/tools/create-runtime.ts';
import { handleToolCall } from '../../../../src/tools/run-tool.ts';
import { searchTool } from '../../../../src/tools/search/definition.ts';
import { formatSearchResult } from '../../../../src/tools/search/format.ts';
import { createTempDirectory, runCli } from '../../../support/cli.ts';
import {
  buildLinks,
  buildPage,
  buildRetryPage,
  ORIGIN,
  startDocumentationSite,
} from '../../../support/documentation-site.ts';
import { APP_SHELL, readAllFiles, sendHtml, sendRedirect } from '../../../support/fetch.ts';

const QUERY = 'maxAttempts default';
const buildManual = (root, attemptCount, extraLinks = {}) => ({
  [root]: buildPage(
    'Manual',
    buildLinks({ 'delivery.html': 'Delivery attempts', 'guide/storage.html': 'Storage', ...extraLinks }),
  ),
  [`${root}delivery.html`]: buildRetryPage(attemptCount),
  [`${root}guide/storage.html`]: buildPage(
    'Storage',
    `<p>Tombstones are removed after 36 hours.</p>${buildLinks({ '../': 'Home' })}`,
  ),
});
const listSnippets = ({ results }) => results.map(({ snippet }) => snippet).join('\n');

test('a passage has its title, fragment and an id that verify accepts, and a repeat sends no request', async () => {
  const { proxy, takePaths } = await startDocumentationSite(buildManual('/', 7));
  const options = { home: createTempDirectory(), env: { LOOKGLASS_PROXY: proxy } };
  const { stdout } = await runCli(['search', QUERY, '--site', ORIGIN], options);
  expect(stdout).toContain(`Searched ${ORIGIN}/\n`);
  expect(stdout).toContain(
    `Delivery › Retries\n${ORIGIN}/delivery.html#retry-policy\nThe option \`maxAttempts\` defaults to 7.`,
  );
  expect(takePaths().filter((path) => !path.startsWith('/'))).toEqual([]);

  const { json } = await runCli(['search', QUERY, '--site', ORIGIN, '--json'], options);
  expect(json).toMatchObject({ cached: true, site: { index: 'links' } });
  const answer = `The option \`maxAttempts\` defaults to 7 [${json.results[0].id}].`;
  expect((await runCli(['verify', '-', '--json'], { ...options, stdin: answer })).json.claims).toMatchObject([
    { verdict: 'supported' },
  ]);
  expect(takePaths()).toEqual([]);
});

test.each([
  ['/docs/1.0/guide/storage.html', '/docs/1.0/', 5],
  ['/docs/1.0', '/docs/1.0/', 5],
  ['/docs/', '/docs/', 7],
  ['/docs/fr/guide/storage.html', '/docs/fr/', 3],
  ['/', '/docs/', 7],
])('%s is searched within %s', async (path, root, attemptCount) => {
  const variantLinks = {
    '/docs/delivery.html': 'maxAttempts',
    '/docs/1.0/delivery.html': 'maxAttempts',
    '/docs/fr/delivery.html': 'maxAttempts',
  };
  const { web } = await startDocumentationSite({
    '/': buildPage('Queue', buildLinks({ '/pricing': 'Pricing', '/docs/': 'Read more' })),
    '/docs/1.0': (response) => sendRedirect(response, '/docs/1.0/'),
    ...buildManual('/docs/', 7, variantLinks),
    ...buildManual('/docs/1.0/', 5, variantLinks),
    ...buildManual('/docs/fr/', 3, variantLinks),
  });
  const result = await web.search(QUERY, { site: ORIGIN + path });
  expect(result.site.root).toBe(ORIGIN + root);
  expect(listSnippets(result).match(/defaults to \d/g)).toEqual([`defaults to ${attemptCount}`]);
});

test('a redirect to another version or host is not followed', async () => {
  const { web, takePaths } = await startDocumentationSite({
    ...buildManual('/1.0/', 5),
    ...buildManual('/2.0/', 7),
    '/1.0/delivery.html': (response) => sendRedirect(response, '/2.0/delivery.html'),
    '/1.0/guide/storage.html': (response) => sendRedirect(response, 'http://other.test/1.0/'),
  });
  expect(await web.search('tombstones', { site: `${ORIGIN}/1.0/` })).toMatchObject({ status: 'nothing' });
  expect(takePaths().filter((path) => /2\.0|other/.test(path))).toEqual([]);
});

test('at most 12 requests are sent, with redirects and retries, and an empty result says that it is partial', async () => {
  const paths = Array.from({ length: 40 }, (_, index) => `/page-${index}`);
  const files = { '/': buildPage('Manual', buildLinks(Object.fromEntries(paths.map((path) => [path, 'Chapter'])))) };
  for (const path of paths) {
    files[path] = (response) => sendRedirect(response, `${path}/`);
    files[`${path}/`] = buildPage('Chapter', '<p>Nothing of interest is written here.</p>');
  }
  const { web, takePaths } = await startDocumentationSite(files, { retries: 1 });
  const result = await web.search(QUERY, { site: ORIGIN });
  expect(takePaths()).toHaveLength(12);
  expect(result).toMatchObject({
    status: 'nothing',
    message: expect.stringMatching(/^Only part of the site was read \(\d of 41 /),
  });
  expect(formatSearchResult(result)).toContain(`Searched ${ORIGIN}/ by links`);

  for (const path of paths) files[path] = (response) => sendHtml(response, '', 500);
  expect(await web.search('other words', { site: ORIGIN })).toMatchObject({
    status: 'could_not_look',
    reason: 'server_error',
  });
  expect(takePaths().length).toBeLessThanOrEqual(12);
});

test.each([
  ['Disallow: /1.0/delivery', false],
  ['Disallow: /1.0/', true],
  ['Disallow: /\nDisallow: /1.0/', true],
  ['Disallow: /\nDisallow: /1.0/delivery', false],
])('robots.txt with %j', async (rules, isRead) => {
  const { web, takePaths } = await startDocumentationSite({
    ...buildManual('/1.0/', 5),
    '/robots.txt': `User-agent: *\n${rules}`,
  });
  const result = await web.search('maxAttempts', { site: `${ORIGIN}/1.0/` });
  expect(takePaths().includes('/1.0/delivery.html')).toBe(isRead);
  expect(listSnippets(result).includes('defaults to 5')).toBe(isRead);
});

test('a server error for robots.txt allows no other page, and is not reported as nothing', async () => {
  const { web, takePaths } = await startDocumentationSite({
    ...buildManual('/1.0/', 5),
    '/robots.txt': (response) => response.writeHead(500).end(),
  });
  expect(await web.search('maxAttempts', { site: `${ORIGIN}/1.0/` })).toMatchObject({ status: 'could_not_look' });
  expect(takePaths()).not.toContain('/1.0/delivery.html');
});

test('robots.txt applies to the manual that a landing page links to, and is requested once', async () => {
  const files = { '/': buildPage('Queue', buildLinks({ '/docs/': 'Read more' })), ...buildManual('/docs/', 7) };
  const allowed = await startDocumentationSite(files);
  await allowed.web.search(QUERY, { site: ORIGIN });
  expect(allowed.takePaths().filter((path) => path === '/robots.txt')).toHaveLength(1);

  const disallowed = await startDocumentationSite({ ...files, '/robots.txt': 'User-agent: *\nDisallow: /docs/' });
  expect(await disallowed.web.search('maxAttempts', { site: ORIGIN })).toMatchObject({ status: 'nothing' });
  expect(disallowed.takePaths().filter((path) => path.startsWith('/docs/'))).toEqual([]);
});

const buildMkDocsIndex = (locations) =>
  JSON.stringify({
    docs: locations.map((location) => ({ location, title: 'Delivery', text: 'maxAttempts defaults' })),
  });
const buildMkDocsHead = (base) =>
  `<script id="__config" type="application/json">{"base": "${base}"}</script>
  <link rel="alternate" href="/" hreflang="en"><link rel="alternate" href="/fr/" hreflang="fr">`;

test('an empty result names robots.txt if the index points to a disallowed page', async () => {
  const { web } = await startDocumentationSite({
    '/': buildPage('Manual', '<p>A message queue.</p>', buildMkDocsHead('.')),
    '/search/search_index.json': buildMkDocsIndex(['delivery/']),
    '/robots.txt': 'User-agent: *\nDisallow: /delivery',
  });
  const reply = formatSearchResult(await web.search('maxAttempts', { site: ORIGIN }));
  expect(reply).toContain('The answer may be on another page.');
  expect(reply).toContain('robots.txt disallows pages that may match (1).');
});

test('an index that holds every translation is searched in the language of the URL', async () => {
  const { web } = await startDocumentationSite({
    '/': buildPage('Manual', '<p>A message queue.</p>', buildMkDocsHead('.')),
    '/fr/': buildPage('Manuel', '<p>Une file de messages.</p>', buildMkDocsHead('..')),
    '/search/search_index.json': buildMkDocsIndex(['delivery/', 'fr/delivery/']),
    '/delivery/': buildRetryPage(7),
    '/fr/delivery/': buildRetryPage(3),
  });
  for (const root of [`${ORIGIN}/fr/`, `${ORIGIN}/`]) {
    const { site, results } = await web.search(QUERY, { site: root });
    expect([site.root, ...results.map(({ url }) => url)]).toEqual([root, `${root}delivery/#retry-policy`]);
  }
});

test('a version menu does not lead out of the version at a declared root, but an indexed v1/ is read', async () => {
  const links = buildLinks({ '1.0/delivery.html': 'maxAttempts', 'v1/delivery.html': 'maxAttempts' });
  const { web, takePaths } = await startDocumentationSite({
    '/': buildPage('Manual', links, '<script src="_static/doctools.js"></script>'),
    '/searchindex.js': 'Search.setIndex({"docnames":["v1/delivery"],"titles":["maxAttempts"],"terms":{}})',
    '/v1/delivery.html': buildRetryPage(7),
    '/1.0/delivery.html': buildRetryPage(5),
  });
  expect(listSnippets(await web.search(QUERY, { site: ORIGIN }))).toContain('defaults to 7');
  expect(takePaths()).not.toContain('/1.0/delivery.html');
});

test('highlighted code keeps its text and loses its line numbers', async () => {
  const code =
    '<span class="ln">1</span><span class="n">maxAttempts</span> <span class="o">&lt;=</span> <span class="s2">"é"</span>';
  const { web } = await startDocumentationSite({
    '/': buildPage('Manual', `<p>An example:</p><div class="highlight"><pre>${code}</pre></div>`),
  });
  expect(listSnippets(await web.search('maxAttempts', { site: ORIGIN }))).toContain('\nmaxAttempts <= "é"\n');
});

test('a page is reused only for as long as its server allows, and noCache skips the cache', async () => {
  const files = buildManual('/', 7);
  const { web } = await startDocumentationSite(files);
  await web.search(QUERY, { site: ORIGIN });
  let attemptCount = 8;
  files['/delivery.html'] = (response) =>
    sendHtml(response, buildRetryPage(attemptCount++), 200, { 'cache-control': 'no-cache' });
  expect(listSnippets(await web.search(QUERY, { site: ORIGIN }))).toContain('defaults to 7');
  expect(listSnippets(await web.search(QUERY, { site: ORIGIN, noCache: true }))).toContain('defaults to 8');
  expect(listSnippets(await web.search(QUERY, { site: ORIGIN }))).toContain('defaults to 9');
});

test('a host that answers missing files with 403 is still searched', async () => {
  const sendForbidden = (response) => sendHtml(response, 'AccessDenied', 403);
  const files = new Proxy(buildManual('/', 7), { get: (manual, path) => manual[path] ?? sendForbidden });
  const { web } = await startDocumentationSite(files);
  expect(await web.search(QUERY, { site: ORIGIN })).toMatchObject({ status: 'found', notes: [] });
});

test('a qualified name finds its own entry, although no page spells it out', async () => {
  const buildMethod = (name, text) => `<h3 id="${name}">fn ${name}(&amp;self)</h3><p>${text}</p>`;
  const methods =
    buildMethod('members_mut', 'Edits the members of the workspace.') + buildMethod('members', 'Returns an iterator.');
  const { web } = await startDocumentationSite({ '/': buildPage('Struct Workspace', methods) });
  const { results, notes } = await web.search('Workspace::members', { site: ORIGIN });
  expect([results[0].url, notes]).toEqual([`${ORIGIN}/#members`, []]);
});

test('a slow page leaves the other passages in the answer', async () => {
  const { web } = await startDocumentationSite({ ...buildManual('/', 7), '/guide/storage.html': () => {} });
  const result = await web.search('storage of delivery attempts maxAttempts', { site: ORIGIN, timeout: 3000 });
  expect(listSnippets(result)).toContain('defaults to 7');
  expect(result.notes.join()).toContain('Some pages could not be read');
});

test.each([
  [{ site: 'not a url' }, {}, 'invalid_url'],
  [{ site: `${ORIGIN}/missing.html` }, {}, 'not_found'],
  [{ site: `${ORIGIN}/app/` }, {}, 'needs_browser'],
  [{ site: ORIGIN, blockedDomains: ['docs.test'] }, {}, 'denied'],
  [{ site: ORIGIN }, { blockedDomains: ['docs.test'] }, 'denied'],
])('%j with the settings %j fails with %s', async (options, settings, reason) => {
  const { web } = await startDocumentationSite({ ...buildManual('/', 7), '/app/': APP_SHELL }, settings);
  expect(await web.search(QUERY, options)).toMatchObject({ status: 'could_not_look', reason, results: [] });
});

test('the headers setting opens a private site, for that origin only, and leaves nothing on disk', async () => {
  const token = 'f3a9c1d27b6e4';
  const files = { 'http://other.test/': buildPage('Other', '<p>A public page.</p>') };
  const privateFiles = { ...buildManual('/', 7), '/echo': buildPage('Echo', `<p>You sent ${token} to us.</p>`) };
  for (const [path, body] of Object.entries(privateFiles))
    files[path] = (response, { headers }) =>
      sendHtml(response, body, headers.authorization === `Bearer ${token}` ? 200 : 401);
  files['/away'] = (response) => sendRedirect(response, 'http://other.test/');
  const storeDir = createTempDirectory();
  const headers = { [ORIGIN]: { Authorization: `Bearer ${token}` } };
  const { web, proxy, requests, takePaths } = await startDocumentationSite(files, {
    headers,
    store: 'files',
    storeDir,
  });

  const [hit] = (await web.search(QUERY, { site: ORIGIN })).results;
  expect(await web.verify(`It defaults to 7 [${hit.id}].`)).toMatchObject({ status: 'found' });
  takePaths();
  await web.search(QUERY, { site: ORIGIN });
  expect(takePaths()).toEqual([]);
  expect((await web.fetch(`${ORIGIN}/echo`)).markdown).toContain('You sent REDACTED');
  await web.fetch(`${ORIGIN}/away`);
  expect(requests.at(-1)).toMatchObject({ url: 'http://other.test/' });
  expect(requests.at(-1).headers).not.toHaveProperty('authorization');
  expect(readAllFiles(storeDir)).not.toMatch(/maxAttempts|docs\.test/);

  const env = { LOOKGLASS_PROXY: proxy, LOOKGLASS_HEADERS: JSON.stringify(headers) };
  expect((await runCli(['config', '--json'], { env })).json.headers.value).toEqual({
    [ORIGIN]: { authorization: '********' },
  });
  const invalid = await runCli(['config'], {
    env: { LOOKGLASS_HEADERS: JSON.stringify({ [`${ORIGIN}/path`]: headers[ORIGIN] }) },
  });
  expect(invalid.stderr).toContain('origins without a path');
  expect(invalid.stderr).not.toContain(token);
});

test('a header value in the URL of an index entry or a redirect is not shown', async () => {
  const token = 'f3a9c1d27b6e4';
  const { web } = await startDocumentationSite(
    {
      '/': (response) => sendRedirect(response, `/index.html?u=${token}`),
      '/index.html': buildPage('Manual', '<p>A message queue with maxAttempts.</p>'),
      '/llms.txt': `# Queue\n- [maxAttempts](/delivery.html?u=${token})`,
      '/delivery.html': buildRetryPage(),
    },
    { headers: { [ORIGIN]: { Authorization: `Bearer ${token}` } } },
  );
  const result = await web.search(QUERY, { site: ORIGIN });
  expect(listSnippets(result)).toContain('defaults to 7');
  expect(JSON.stringify(result)).not.toContain(token);
});

test('a bold question starts a passage, and the passages of one section share a result in page order', async () => {
  const filler = `<p>${'Other text about the queue. '.repeat(70)}</p>`;
  const { web } = await startDocumentationSite({
    '/': buildPage(
      'FAQ',
      `<p><b>Why does the disk fill up so quickly?</b></p><p>Old segments stay for a week.</p>
      <p><b>Why is a message delivered more than once?</b></p><p>A consumer did not acknowledge it.</p>
      <h2 id="limits">Limits</h2><p>One tombstone is small.</p>${filler}<p>A tombstone or tombstone marker expires.</p>`,
    ),
  });
  const [answer] = (await web.search('disk segments', { site: ORIGIN })).results;
  expect(answer.snippet).toBe('**Why does the disk fill up so quickly?**\n\nOld segments stay for a week.');
  expect((await web.search('tombstone', { site: ORIGIN })).results).toMatchObject([
    { section: 'Limits', snippet: 'One tombstone is small.\n\n[…]\n\nA tombstone or tombstone marker expires.' },
  ]);
});

test.each([false, true])('a gateway tenant gets the headers setting as shareHeaders says: %s', async (shareHeaders) => {
  const { proxy, requests } = await startDocumentationSite(buildManual('/', 7));
  const config = resolveConfig({ proxy, headers: { [ORIGIN]: { 'X-Key': 'secret' } }, gateway: { shareHeaders } });
  const runtime = createRuntime(config);
  onTestFinished(() => closeRuntime(runtime));
  const getRuntime = () => new TenantRegistry(runtime).authenticateTenant().runtime;
  await handleToolCall(searchTool, { query: QUERY, site: ORIGIN }, getRuntime, {});
  expect(new Set(requests.map(({ headers }) => 'x-key' in headers))).toEqual(new Set([shareHeaders]));
});

test.each([
  ['/search.html?q=retries', {}, 'needs_browser'],
  ['/objects.inv', {}, 'unsupported_type'],
  ['/docs/delivery.html', { query: 'tombstones' }, 'no_match'],
])('a fetch of %s that leads nowhere names site', async (path, options, reason) => {
  const { web } = await startDocumentationSite({
    ...buildManual('/docs/', 7),
    '/search.html': buildPage(
      'Search',
      '<p>Searching for multiple words only shows matches that contain all words.</p>',
    ),
    '/objects.inv': Buffer.concat([
      Buffer.from('# Sphinx inventory version 2\n'),
      Buffer.from(Array.from({ length: 400 }, (_, index) => index * 7)),
    ]),
  });
  expect(await web.fetch(ORIGIN + path, options)).toMatchObject({
    reason,
    next: expect.stringContaining('web_search with this URL as site'),
  });
});
