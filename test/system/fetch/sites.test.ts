// The mock responses follow each service's documentation. test/accuracy/fetch-recordings.test.ts uses recorded ones.
import { createHash } from 'node:crypto';
import { defaultUrl } from 'registry-url';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import {
  BOT_CHALLENGE,
  buildArticle,
  formatAttempts,
  readAllFiles,
  sendHtml,
  sendJson,
  sendRedirect,
} from '../../support/fetch.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createDefaultWeb, createRouteHandler, listRequestedHosts } from '../../support/site-routes.ts';

const web = await startIsolatedNetwork();
const REPO = 'https://github.com/acme/pool';
const API = 'api.github.com/repos/acme/pool';
const RAW = 'raw.githubusercontent.com/acme/pool';
const buildComment = (id, body, overrides) => ({
  id,
  body,
  user: { login: `user${id}` },
  created_at: `2024-01-0${id}T00:00:00Z`,
  ...overrides,
});
const ISSUE = {
  ...buildComment(1, 'It leaks.\r\n\r\n```js\r\nopen()\r\n```'),
  title: 'Leak',
  state: 'closed',
  state_reason: 'not_planned',
  comments: 2,
};

test('reads a GitHub file verbatim from the raw host, and #L selects lines', async () => {
  web.handle = createRouteHandler({
    [`${RAW}/feature/x/src/a.py`]: '# note\nprint("```")\nend = 1\n',
    [`${RAW}/main/a.html`]: '<p>Hi</p>',
  });
  const client = createDefaultWeb();
  const url = `${REPO}/blob/feature/x/src/a.py`;
  expect(await client.fetch(url)).toMatchObject({
    via: 'github',
    finalUrl: url,
    markdown: '````py\n# note\nprint("```")\nend = 1\n````',
  });
  expect((await client.fetch(`${url}#L2-L3`)).markdown).toBe(
    'Lines 2 to 3 of 3:\n\n````py\nprint("```")\nend = 1\n````',
  );
  expect((await client.fetch(`${REPO}/blob/main/a.html`)).markdown).toContain('<p>Hi</p>');
  expect(listRequestedHosts(web)).toEqual(['raw.githubusercontent.com']);
});

test('a binary file on GitHub is reported as one', async () => {
  web.handle = createRouteHandler({ [`${RAW}/main/a.bin`]: '\0'.repeat(50), 'github.com': buildArticle() });
  expect(formatAttempts(await createDefaultWeb().fetch(`${REPO}/blob/main/a.bin`))).toEqual([
    'github unsupported_type',
  ]);
});

test.each([
  [{ [`${RAW}/HEAD/README.md`]: '<p align="center">Logo</p>\n\n# Pool' }],
  [{ [`${API}/readme`]: '<p align="center">Logo</p>\n\n# Pool' }],
  [{ [`${API}/readme`]: { encoding: 'base64', content: btoa('<p align="center">Logo</p>\n\n# Pool') } }],
])("returns a repository's metadata and README (%#)", async (readme) => {
  web.handle = createRouteHandler({ ...readme, [API]: { full_name: 'acme/renamed' } });
  const client = createDefaultWeb();
  expect((await client.fetch(REPO)).markdown).toMatch(/^- Repository: acme\/renamed\n[\s\S]*# Pool$/);
  expect((await client.fetch(`${REPO}#readme`)).markdown).toBe('<p align="center">Logo</p>\n\n# Pool');
});

test("returns a directory's entries and README", async () => {
  web.handle = createRouteHandler({
    [`${API}/contents/docs`]: [
      { name: 'api', type: 'dir' },
      { name: 'README.md', type: 'file' },
    ],
    [`${RAW}/main/docs/README.md`]: '# Docs',
  });
  expect((await createDefaultWeb().fetch(`${REPO}/tree/main/docs`)).markdown).toMatch(
    /api\/\nREADME\.md\n```\n\n# Docs$/,
  );
});

test.each([
  ['tree/fix/leak/docs', /^- Directory: acme\/pool\/fix\/leak\/docs\n[\s\S]*a b\.md/],
  ['blob/fix/leak/docs', /^- Directory: /],
  ['tree/fix/leak/docs/a%20b.md', /^# Notes$/],
])('%s is found although the URL shows neither where the ref ends nor whether it is a file', async (path, expected) => {
  const createBranchHandler = (body) => (response, url) =>
    sendJson(response, body, url.searchParams.get('ref') === 'fix/leak' ? 200 : 404);
  web.handle = createRouteHandler({
    [`${API}/contents/docs`]: createBranchHandler([{ name: 'a b.md', type: 'file' }]),
    [`${API}/contents/docs/a%20b.md`]: createBranchHandler({ type: 'file' }),
    [`${RAW}/fix/leak/docs/a%20b.md`]: '# Notes',
  });
  expect((await createDefaultWeb().fetch(`${REPO}/${path}`)).markdown).toMatch(expected);
});

test.each([
  ['blob/main/docs/gone.md', 0],
  ['tree/HEAD/docs/gone', 1],
  [`tree/${'a'.repeat(40)}/docs/gone`, 1],
  ['tree/main/a/b/c/d/e/f', 4],
])('the missing %s costs %i API requests', async (path, count) => {
  expect((await createDefaultWeb().fetch(`${REPO}/${path}`)).status).toBe('nothing');
  expect(web.requests.filter(({ url }) => url.host === 'api.github.com')).toHaveLength(count);
});

test('an issue has every page of its comments, each under its own fragment', async () => {
  web.handle = createRouteHandler({
    [`${API}/issues/7`]: ISSUE,
    [`${API}/issues/7/comments`]: (response, url) =>
      url.searchParams.get('page') === '1'
        ? sendJson(response, [buildComment(2, '## Log\n\nSame here.')], 200, {
            link: '<https://elsewhere.site.test/>; rel="next"',
          })
        : sendJson(response, [buildComment(3, 'Use close().', { author_association: 'OWNER' })]),
  });
  const client = createDefaultWeb();
  const result = await client.fetch(`${REPO}/issues/7`);
  expect(result).toMatchObject({ title: 'Leak', author: 'user1', published: '2024-01-01' });
  expect(result.markdown).toMatch(
    /^# Leak[\s\S]*closed \(not planned\)[\s\S]*```js\nopen\(\)\n```[\s\S]*\n### Log\n\nSame here\.[\s\S]*Use close/,
  );
  expect((await client.fetch(`${REPO}/issues/7#issuecomment-3`)).markdown).toBe(
    '## user3 (maintainer) commented, 2024-01-03\n\nUse close().',
  );
  expect((await client.fetch(`${REPO}/issues/7#issue-1`)).markdown).toMatch(/^# Leak[\s\S]*open\(\)\n```$/);
  expect(listRequestedHosts(web)).toEqual(['api.github.com']);
});

test('reports comments that could not be read', async () => {
  web.handle = createRouteHandler({ [`${API}/issues/7`]: ISSUE });
  expect((await createDefaultWeb().fetch(`${REPO}/issues/7`)).notices).toEqual([
    { kind: 'failed', message: expect.stringMatching(/^Some comments were not read \(2 of 2\)\..*HTTP 404/) },
  ]);
});

test('reports a directory README that could not be read', async () => {
  web.handle = createRouteHandler({ [`${API}/contents/docs`]: [{ name: 'README.md', type: 'file' }] });
  expect((await createDefaultWeb().fetch(`${REPO}/tree/main/docs`)).notices).toMatchObject([
    { kind: 'failed', message: expect.stringContaining('The README was not read.') },
  ]);
});

test('a pull request has its state, reviews and line comments in order', async () => {
  web.handle = createRouteHandler({
    [`${API}/issues/7`]: { ...ISSUE, pull_request: {} },
    [`${API}/pulls/7`]: { merged: true },
    [`${API}/issues/7/comments`]: [buildComment(4, 'Thanks.')],
    [`${API}/pulls/7/reviews`]: [
      buildComment(3, '', { state: 'APPROVED' }),
      buildComment(5, '', { state: 'COMMENTED' }),
    ],
    [`${API}/pulls/7/comments`]: [buildComment(2, 'Off by one.', { path: 'a.js', line: 9, diff_hunk: '@@\n+i <= n' })],
  });
  const { markdown } = await createDefaultWeb().fetch(`${REPO}/pull/7`);
  expect(markdown).toMatch(
    /State: merged[\s\S]*on `a\.js:9`[\s\S]*\+i <= n[\s\S]*Off by one[\s\S]*user3 approved[\s\S]*Thanks\.$/,
  );
});

const SHA = '0123456789abcdef0123456789abcdef01234567';
const CHANGED_FILE = { filename: 'src/a.js', status: 'modified', patch: '@@ -1 +1 @@\n-a\n+b' };
const CHANGED_TEXT = '## `src/a.js` (modified)\n\n```diff\n@@ -1 +1 @@\n-a\n+b\n```';
const RENAMED_FILE = { filename: 'new.png', previous_filename: 'old.png', status: 'renamed' };
const COMMIT = {
  sha: SHA,
  commit: { message: 'Close idle sockets\n\n# They leaked.', author: { name: 'Author', date: '2024-03-01T00:00:00Z' } },
};
const buildChangeRoutes = (files) => ({
  [`${API}/commits/${SHA}`]: { ...COMMIT, files },
  [`${API}/compare/v1...fix/leak`]: { total_commits: 251, commits: [COMMIT], files },
  [`${API}/pulls/7/files`]: files,
  [`${API}/pulls/7/comments`]: [buildComment(2, 'Off by one.', { path: 'src/a.js', line: null, original_line: 9 })],
});

test.each([
  [`commit/${SHA}`, `commit/${SHA}`, /^# Close idle sockets\n[\s\S]*2024-03-01[\s\S]*```text\n# They leaked\.\n```/],
  [`pull/7/commits/${SHA}`, `commit/${SHA}`, /^# Close idle sockets\n/],
  [
    'compare/v1...fix/leak',
    'compare/v1...fix/leak',
    /251, of which 1 are listed[\s\S]*- 0123456789 Close idle sockets\n/,
  ],
  ['pull/7/files', 'pull/7', /on `src\/a\.js:9`, 2024-01-02\n\nOff by one\.$/],
])(
  '%s returns each changed file under its fragment, and links to the complete diff',
  async (path, diffPath, expected) => {
    web.handle = createRouteHandler(buildChangeRoutes([CHANGED_FILE, RENAMED_FILE]));
    const client = createDefaultWeb();
    const { markdown, notices } = await client.fetch(`${REPO}/${path}`);
    expect(markdown).toMatch(expected);
    expect(markdown).toContain(`${CHANGED_TEXT}\n\n## \`new.png\` (renamed from \`old.png\`)`);
    expect(notices[0]).toMatchObject({ kind: 'omitted', urls: [`${REPO}/${diffPath}.diff`] });
    expect(notices.length).toBe(path.startsWith('compare') ? 2 : 1);
    const fragment = `diff-${createHash('sha256').update(CHANGED_FILE.filename).digest('hex')}`;
    for (const lines of ['', 'R1', 'L1-R2'])
      expect((await client.fetch(`${REPO}/${path}#${fragment}${lines}`)).markdown).toBe(CHANGED_TEXT);
  },
);

test.each([`commit/${SHA}`, 'compare/v1...fix/leak', 'pull/7/files'])(
  '%s reports that files are missing',
  async (path) => {
    const files = Array(300).fill(CHANGED_FILE);
    web.handle = createRouteHandler({
      ...buildChangeRoutes(files),
      [`${API}/pulls/7/files`]: (response, url) =>
        sendJson(response, files, url.searchParams.get('page') === '1' ? 200 : 500, { link: '<x>; rel="next"' }),
    });
    expect((await createDefaultWeb().fetch(`${REPO}/${path}`)).notices[0]).toMatchObject({
      message: expect.stringContaining('Only 300 of the changed files are listed.'),
      urls: [expect.stringMatching(/\.diff$/)],
    });
  },
);

test('returns a release list with a link to older releases, or a single release', async () => {
  const release = { tag_name: 'v2', name: 'Otter', body: '# News\n\nFaster.', published_at: '2024-02-01T00:00:00Z' };
  web.handle = createRouteHandler({
    [`${API}/releases`]: (response) => sendJson(response, [release], 200, { link: '<x>; rel="next"' }),
    [`${API}/releases/tags/v2`]: release,
    [`${API}/releases/latest`]: release,
  });
  expect((await createDefaultWeb().fetch(`${REPO}/releases`)).markdown).toMatch(
    /releases\?page=2[\s\S]*## v2: Otter[\s\S]*\n### News\n\nFaster/,
  );
  for (const selector of ['tag/v2', 'latest']) {
    expect(await createDefaultWeb().fetch(`${REPO}/releases/${selector}`)).toMatchObject({
      via: 'github',
      published: '2024-02-01',
    });
  }
});

const EXHAUSTED_QUOTA_HEADERS = {
  'x-ratelimit-remaining': '0',
  'x-ratelimit-reset': `${Math.round(Date.now() / 1000) + 900}`,
};

test.each([
  ['an exhausted quota', 403, {}, EXHAUSTED_QUOTA_HEADERS],
  ['a secondary limit with a time', 403, {}, { 'retry-after': '90' }],
  ['a secondary limit with only a message', 403, { message: 'You have exceeded a secondary rate limit.' }, {}],
  ['a bare 429', 429, {}, {}],
])('after %s falls back to the direct reader and starts an API cooldown', async (_, status, body, headers) => {
  web.handle = createRouteHandler({
    'api.github.com': (response) => sendJson(response, body, status, headers),
    'github.com': buildArticle(),
  });
  const client = createDefaultWeb();
  for (const n of [1, 2])
    expect(formatAttempts(await client.fetch(`${REPO}/issues/${n}`))).toEqual(['github rate_limited', 'direct found']);
  expect(web.requests.filter(({ url }) => url.host === 'api.github.com')).toHaveLength(1);
});

test("the token is sent only to GitHub's API, and caller headers only to the page", async () => {
  web.handle = createRouteHandler({
    'api.github.com': (response) => sendRedirect(response, 'https://site.test/'),
    'github.com': buildArticle(),
  });
  const client = createDefaultWeb({ github: { token: 'secret' } });
  await client.fetch(`${REPO}/issues/1`);
  expect(web.requests.map(({ url, headers }) => [url.host, headers.authorization])).toEqual([
    ['api.github.com', 'Bearer secret'],
    ['site.test', undefined],
    ['github.com', undefined],
  ]);
  expect(formatAttempts(await client.fetch(`${REPO}/issues/1`, { header: { cookie: 'a=1' } }))).toEqual([
    'github skipped',
    'direct found',
  ]);
});

test.each([
  ['issues/1', { private: true }, false],
  ['blob/main/a.md', { private: true }, false],
  ['issues/1', undefined, false],
  ['issues/1', { private: false }, true],
])('%s, read with the token from the repository %j, is stored: %s', async (path, repository, isStored) => {
  web.handle = (url, request, response) => {
    const body = {
      [API]: repository,
      [`${API}/issues/1`]: { ...ISSUE, comments: 0 },
      [`${RAW}/main/a.md`]: 'It leaks.',
    }[url.host + url.pathname];
    sendJson(response, body ?? {}, body && request.headers.authorization ? 200 : 404);
  };
  const storeDir = createTempDirectory();
  const client = createDefaultWeb({ github: { token: 'secret' }, store: 'files', storeDir });
  expect((await client.fetch(`${REPO}/${path}`)).markdown).toContain('It leaks.');
  expect(readAllFiles(storeDir).includes('It leaks.')).toBe(isStored);
});

test('hits from a GitHub search with the token are not stored', async () => {
  const items = [{ ...ISSUE, html_url: `${REPO}/issues/1` }];
  web.handle = (_url, _request, response) => sendJson(response, { total_count: 1, incomplete_results: false, items });
  const storeDir = createTempDirectory();
  const client = createDefaultWeb({ github: { token: 'secret' }, store: 'files', storeDir });
  expect(JSON.stringify(await client.search('leak is:issue', { source: 'github' }))).toContain('It leaks.');
  expect(readAllFiles(storeDir)).not.toContain('It leaks.');
});

const STACK_API = 'api.stackexchange.com/2.3';
const THREAD_ROUTES = {
  'api.stackexchange.com': { items: [] },
  [`${STACK_API}/answers/12`]: { items: [{ question_id: 5 }] },
  [`${STACK_API}/questions/5`]: {
    items: [{ title: 'Why &quot;a &lt; b&quot;?', body: '<p>Asking.</p>', score: 3, creation_date: 1700000000 }],
  },
  [`${STACK_API}/questions/5/answers`]: {
    items: [
      {
        answer_id: 11,
        score: 90,
        is_accepted: false,
        body: '<h1>Way</h1><pre><code>if (a &lt; b)\n  go();</code></pre>',
      },
      { answer_id: 12, score: 4, is_accepted: true, body: '<p>Because.</p>' },
    ],
  },
};

test.each([
  ['https://stackoverflow.com/questions/5/why', 'stackoverflow'],
  ['https://stackoverflow.com/a/12/99', 'stackoverflow'],
  ['https://stackoverflow.com/q/12', 'stackoverflow'],
  ['https://stackoverflow.com/a/5', 'stackoverflow'],
  ['https://unix.stackexchange.com/q/5/11', 'unix'],
])('%s returns the question and its answers, the accepted one first', async (url, site) => {
  web.handle = createRouteHandler(THREAD_ROUTES);
  const client = createDefaultWeb({ stackoverflow: { key: 'k' } });
  const result = await client.fetch(url);
  expect(result).toMatchObject({
    via: 'stackexchange',
    complete: false,
    title: 'Why "a < b"?',
    published: '2023-11-14',
  });
  expect(result.markdown).toMatch(
    /Asking\.\n\n## Accepted answer \(score 4\)\n\nBecause\.\n\n## Answer \(score 90\)\n\n### Way\n\n```\w*\nif \(a < b\)\n {2}go/,
  );
  for (const fragment of ['12', 'answer-12'])
    expect((await client.fetch(`${url}#${fragment}`)).markdown).toBe('## Accepted answer (score 4)\n\nBecause.');
  expect(Object.fromEntries(web.requests[0].url.searchParams)).toMatchObject({ site, key: 'k', filter: 'withbody' });
});

test.each([
  ['questions/5/why/11', /links to: the first answer below[\s\S]*Asking\.\n\n## Answer \(score 90\)/],
  ['questions/5/why/13', /links to: an answer that is no longer there[\s\S]*Asking\.\n\n## Accepted/],
])('%s identifies the answer that it links to', async (path, expected) => {
  web.handle = createRouteHandler(THREAD_ROUTES);
  expect((await createDefaultWeb().fetch(`https://stackoverflow.com/${path}`)).markdown).toMatch(expected);
});

test('the linked and the accepted answer are read even if they are not among those with most votes', async () => {
  const buildAnswer = (id) => ({ answer_id: id, body: `<p>Number ${id}.</p>` });
  web.handle = createRouteHandler({
    [`${STACK_API}/questions/5`]: { items: [{ title: 'Why?', body: '', accepted_answer_id: 12 }] },
    [`${STACK_API}/questions/5/answers`]: { items: [buildAnswer(11)], has_more: true },
    [`${STACK_API}/answers/13;12`]: { items: [buildAnswer(12), buildAnswer(13)] },
  });
  expect((await createDefaultWeb().fetch('https://stackoverflow.com/questions/5/why/13')).markdown).toMatch(
    /3 are shown; there are more[\s\S]*Number 13\.\n\n## Accepted[^\n]*\n\nNumber 12[\s\S]*Number 11/,
  );
});

test.each([
  [400, { error_id: 502, error_name: 'throttle_violation', error_message: 'too many requests from this IP' }],
  [200, { items: [], backoff: 60 }],
])("honors Stack Exchange's backoff with status %i", async (status, body) => {
  web.handle = createRouteHandler({
    'api.stackexchange.com': (response) => sendJson(response, body, status),
    'stackoverflow.com': buildArticle(),
  });
  const client = createDefaultWeb();
  await client.fetch('https://stackoverflow.com/q/1');
  web.requests.length = 0;
  expect((await client.fetch('https://stackoverflow.com/q/2')).via).toBe('direct');
  expect(listRequestedHosts(web)).toEqual(['stackoverflow.com']);
});

const WIKI_HTML = `<!doctype html><html><head><title>AC/DC</title><base href="//en.wikipedia.org/wiki/"/></head><body class="mw-parser-output">
<section data-mw-section-id="0"><p>A band from <a href="./Sydney">Sydney</a>.</p></section>
<section data-mw-section-id="1"><h2 id="Albums">Albums</h2><table><tr><th>Year</th><th>Name</th></tr><tr><td>1980</td><td>Back in Black</td></tr></table>
<div class="navbox"><div><p>Other bands</div></div><p>The end.</p></section></body></html>`;

test('a Wikipedia article retains its tables and omits its navigation, and the contact is sent', async () => {
  web.handle = createRouteHandler({ 'en.wikipedia.org/w/rest.php/v1/page/AC%2FDC/html': WIKI_HTML });
  const client = createDefaultWeb({ contact: 'ops@example.org' });
  const { via, title, markdown } = await client.fetch('https://en.m.wikipedia.org/wiki/AC/DC');
  expect([via, title]).toEqual(['wikipedia', 'AC/DC']);
  expect(markdown).toMatch(/^# AC\/DC[\s\S]*en\.wikipedia\.org\/wiki\/Sydney[\s\S]*\| ?1980 ?\|[^\n]*\n\nThe end\.$/);
  expect((await client.fetch('https://en.m.wikipedia.org/wiki/AC/DC#Albums')).markdown).toMatch(/^## Albums/);
  expect(web.requests.map(({ headers }) => headers['user-agent'])).toEqual([
    expect.stringMatching(/^lookglass\/\S+ \(ops@example\.org\)$/),
  ]);
});

test.each([
  ['Q%26A_(film)', 'Q%26A_(film)', 'Q&A (film)'],
  ['Q&A%20(film)', 'Q%26A_(film)', 'Q&A (film)'],
  ['Alien%3A_Q&A', 'Alien%3A_Q%26A', 'Alien: Q&A'],
])("Wikipedia's %s is requested as %s", async (path, name, title) => {
  const page = WIKI_HTML.replace('AC/DC', title.replace('&', '&amp;'));
  web.handle = createRouteHandler({ [`en.wikipedia.org/w/rest.php/v1/page/${name}/html`]: page });
  expect(await createDefaultWeb().fetch(`https://en.wikipedia.org/wiki/${path}`)).toMatchObject({
    via: 'wikipedia',
    title,
  });
});

test('does not treat a wiki redirect page as an article', async () => {
  web.handle = createRouteHandler({
    'en.wikipedia.org/w/rest.php/v1/page/ACDC/html': WIKI_HTML.replace('<p>', '<link rel="mw:PageProp/redirect"/><p>'),
    'en.wikipedia.org': buildArticle(),
  });
  expect((await createDefaultWeb().fetch('https://en.wikipedia.org/wiki/ACDC')).via).toBe('direct');
});

test("Wikipedia's API limit applies to every language, and not to direct page requests", async () => {
  web.handle = ({ pathname }, _, response) =>
    sendHtml(response, buildArticle(), pathname.startsWith('/w/') ? 429 : 200, { 'retry-after': '60' });
  const client = createDefaultWeb();
  for (const language of ['en', 'de']) {
    const result = await client.fetch(`https://${language}.wikipedia.org/wiki/Pool`);
    expect(formatAttempts(result)).toEqual(['wikipedia rate_limited', 'direct found']);
  }
  expect(web.requests.filter(({ url }) => url.pathname.startsWith('/w/'))).toHaveLength(1);
});

test.each([
  [`${REPO}/issues/1`, { github: { token: 'secret' } }, 429, {}],
  ['https://stackoverflow.com/a/1', { stackoverflow: { key: 'secret' } }, 400, { error_id: 502 }],
  ['https://en.wikipedia.org/wiki/Pool', { contact: 'secret@example.org' }, 429, {}],
  ['https://site.test/', { tavily: { key: 'secret' } }, 429, { error: { code: 'daily_cap_reached' } }],
])('the cooldown for %s applies to other instances, but not to one with %j', async (url, credentials, status, body) => {
  const isApi = ({ host, pathname }) => host.startsWith('api.') || pathname.startsWith('/w/');
  web.handle = (to, _, response) =>
    isApi(to) ? sendJson(response, body, status, { 'retry-after': '600' }) : sendHtml(response, BOT_CHALLENGE);
  const store = {
    store: 'files',
    storeDir: createTempDirectory(),
    readers: credentials.tavily ? ['tavily'] : ['direct'],
  };
  const requestCounts = [];
  for (const settings of [{}, {}, credentials]) {
    await createDefaultWeb({ ...store, ...settings }).fetch(url);
    requestCounts.push(web.requests.filter((request) => isApi(request.url)).length);
  }
  expect(requestCounts).toEqual([1, 1, 2]);
  expect(readAllFiles(store.storeDir)).not.toContain('secret');
});

test("an npm package comes from the user's registry", async () => {
  const packument = {
    name: 'base62',
    readme: 'npm install base62',
    'dist-tags': { latest: '2.0.1' },
    versions: { '0.1.0': {}, '2.0.1': {} },
  };
  web.handle = createRouteHandler({ 'site.test/npm/base62': packument, 'site.test/npm/@scope%2Fv': packument });
  const client = createDefaultWeb({ npm: { registry: 'https://site.test/npm' } });
  const page = 'http://www.npmjs.com/package';
  expect((await client.fetch(`${page}/base62`)).markdown).toMatch(
    /^# base62[\s\S]*- Version: 2\.0\.1\n[\s\S]*npm install base62/,
  );
  expect((await client.fetch(`${page}/@scope/v/v/0.1.0`)).markdown).toContain('- Version: 0.1.0 (latest: 2.0.1)');
  expect(listRequestedHosts(web)).toEqual(['site.test']);
  web.handle = createRouteHandler({ [`${new URL(defaultUrl).host}/base62`]: packument });
  expect(formatAttempts(await createDefaultWeb().fetch(`${page}/base62`))).toEqual(['npm found']);
});

test.each([
  ['@scope/pool@1.0.0', /- Version: 1\.0\.0 \(latest: 2\.0\.0\)\n- Deprecated: Leaks\./],
  ['@scope/pool?activeTab=dependencies', /- Dependencies: a \^1\n- Development dependencies: b \^2\n/],
  [
    '@scope/pool?activeTab=versions',
    /Tags: latest 2\.0\.0\n\n- 1\.0\.1: 2024-03-01\n- 2\.0\.0: 2024-02-01\n- 1\.0\.0: 2024-01-01, deprecated$/,
  ],
])("npm's page %s is read from the packument", async (path, expected) => {
  const current = { dependencies: { a: '^1' }, devDependencies: { b: '^2' } };
  web.handle = createRouteHandler({
    'site.test/@scope%2Fpool': {
      name: '@scope/pool',
      'dist-tags': { latest: '2.0.0' },
      versions: { '1.0.0': { deprecated: 'Leaks.' }, '1.0.1': {}, '2.0.0': current },
      time: { '1.0.0': '2024-01-01T00:00:00Z', '2.0.0': '2024-02-01T00:00:00Z', '1.0.1': '2024-03-01T00:00:00Z' },
    },
  });
  const client = createDefaultWeb({ npm: { registry: 'https://site.test/' } });
  expect((await client.fetch(`http://npmjs.com/package/${path}`)).markdown).toMatch(expected);
});

test.each([
  ['http://npmjs.com/package/none', (response) => sendJson(response, { time: { unpublished: {} } }), 'nothing'],
  ['http://npmjs.com/package/none', (response) => sendJson(response, { error: 'Not found' }, 404), 'nothing'],
  ['http://npmjs.com/package/none', (response) => response.writeHead(404).end(), 'could_not_look'],
  ['https://stackoverflow.com/q/5', (response) => sendJson(response, { items: [] }), 'nothing'],
  [`${REPO}/issues/7`, (response) => sendJson(response, { message: 'Not Found' }, 404), 'could_not_look'],
])('when blocked, reports %s as missing only if its API is authoritative (%#)', async (url, api, status) => {
  web.handle = ({ host }, _, response) =>
    host === new URL(url).host ? sendHtml(response, BOT_CHALLENGE, 403) : api(response);
  expect((await createDefaultWeb().fetch(url)).status).toBe(status);
});

test("when blocked, reports the API's rate limit and the setting that raises it", async () => {
  web.handle = ({ host }, _, response) =>
    host === 'stackoverflow.com' ? sendHtml(response, BOT_CHALLENGE, 403) : sendJson(response, { error_id: 502 }, 400);
  expect(await createDefaultWeb().fetch('https://stackoverflow.com/q/5')).toMatchObject({
    reason: 'blocked',
    message: expect.stringContaining('throttled'),
    next: expect.stringContaining('stackoverflow.key'),
  });
});

test('when blocked, reports a key that the API rejects', async () => {
  web.handle = ({ host }, _, response) =>
    host === 'stackoverflow.com' ? sendHtml(response, BOT_CHALLENGE, 403) : sendJson(response, { error_id: 403 }, 400);
  const { next } = await createDefaultWeb({ stackoverflow: { key: 'old' } }).fetch('https://stackoverflow.com/q/5');
  expect(next).toContain('check stackoverflow.key');
});

test.each([
  [401, 'token', { status: 'could_not_look', next: expect.stringContaining('check github.token') }],
  [429, 'token', { status: 'could_not_look', reason: 'rate_limited' }],
  [500, 'token', { status: 'could_not_look', reason: 'server_error' }],
  [404, 'token', { status: 'nothing', next: expect.not.stringContaining('github.token') }],
  [404, undefined, { status: 'nothing', next: expect.stringContaining('set github.token') }],
  [500, undefined, { status: 'nothing' }],
])("a 404 from github.com after the API's %i, with the token %s", async (status, token, expected) => {
  web.handle = createRouteHandler({ 'api.github.com': (response) => sendJson(response, {}, status) });
  expect(await createDefaultWeb({ github: { token } }).fetch(`${REPO}/issues/7`)).toMatchObject(expected);
});

const ABSTRACT_HTML = `<!doctype html><meta name="citation_title" content="On &lt;Pools&gt;"><meta name="citation_author" content="Author, First">
<meta name="citation_date" content="2024/03/05"><meta name="citation_abstract" content="We study pools.">`;
const PAPER_HTML =
  '<!doctype html><nav>Report issue</nav><article class="ltx_document"><h2>1 Method</h2><p>We count them.</p></article>';

test.each([
  [PAPER_HTML, /We study pools\.\n\n## 1 Method\n\nWe count them\.$/],
  [undefined, /abstract only\. Full text: .*arxiv\.org\/pdf\/2403\.00001v2[\s\S]*We study pools\.$/],
])('returns an arXiv abstract with the full text, or with the PDF URL (%#)', async (paper, expected) => {
  web.handle = createRouteHandler({
    'arxiv.org/abs/2403.00001v2': ABSTRACT_HTML,
    'arxiv.org/html/2403.00001v2': paper,
  });
  const result = await createDefaultWeb().fetch('https://arxiv.org/abs/2403.00001v2');
  expect(result).toMatchObject({ via: 'arxiv', title: 'On <Pools>', author: 'First Author', published: '2024-03-05' });
  expect(result.complete).toBe(paper !== undefined);
  expect(result.markdown).toMatch(expected);
});

test.each(['arxiv.org/abs/arXiv:2403.00001', 'export.arxiv.org/abs/2403.00001/'])(
  '%s also identifies a paper',
  async (url) => {
    web.handle = createRouteHandler({ 'arxiv.org/abs/2403.00001': ABSTRACT_HTML });
    expect(await createDefaultWeb().fetch(`https://${url}`)).toMatchObject({ via: 'arxiv', title: 'On <Pools>' });
  },
);

test.each([
  [`${REPO}/issues/7`, 'github'],
  [`${REPO}/releases`, 'github'],
  [`${REPO}/pull/7/files`, 'github'],
  [`${REPO}/commit/${SHA}`, 'github'],
  [`${REPO}/compare/v1...v2`, 'github'],
  ['https://stackoverflow.com/q/5', 'stackexchange'],
  ['https://de.wikipedia.org/wiki/Pool', 'wikipedia'],
  ['http://npmjs.com/package/pool', 'npm'],
  ['https://arxiv.org/abs/astro-ph/0601001', 'arxiv'],
  [`${REPO}/discussions/7`, 'github'],
  [`${REPO}/commit/${SHA}.diff`, undefined],
  [`${REPO}/compare/v1...v2.diff`, undefined],
  [`${REPO}?tab=MIT-1-ov-file`, undefined],
  [`${REPO}/releases?q=leak`, undefined],
  ['https://en.wikipedia.org/wiki/Category%3APools', undefined],
  ['https://en.wikipedia.org/wiki/Pool?curid=1', undefined],
  ['https://github.com/topics/pool', undefined],
  ['https://en.wikipedia.org/wiki/Category:Pools', undefined],
  ['https://en.wikipedia.org/wiki/Pool?oldid=1', undefined],
  ['https://arxiv.org/pdf/2403.00001', undefined],
])('%s falls back to the direct reader when its site reader cannot parse the response', async (url, site) => {
  web.handle = (_url, _request, response) => sendHtml(response, buildArticle());
  const result = await createDefaultWeb({ npm: { registry: 'https://site.test/' } }).fetch(url);
  expect(formatAttempts(result)).toEqual([...(site ? [`${site} bad_reply`] : []), 'direct found']);
});

test('when blocked, tries only the archive for a page that an authoritative API does not know', async () => {
  web.handle = createRouteHandler({
    'api.stackexchange.com': { items: [] },
    'stackoverflow.com': (response) => sendHtml(response, BOT_CHALLENGE, 403),
  });
  const result = await createDefaultWeb({ readers: ['direct', 'jina', 'archive'] }).fetch(
    'https://stackoverflow.com/q/5',
  );
  expect(formatAttempts(result)).toEqual(['stackexchange not_found', 'direct blocked', 'archive not_found']);
});

test.each(['blob', 'raw'])('a %s URL of a Git LFS file returns its content', async (route) => {
  web.handle = createRouteHandler({
    [`${RAW}/main/a.csv`]: `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 8\n`,
    'media.githubusercontent.com/media/acme/pool/main/a.csv': 'a,b\n1,2\n',
  });
  expect((await createDefaultWeb().fetch(`${REPO}/${route}/main/a.csv`)).markdown).toBe(
    '| a | b |\n| --- | --- |\n| 1 | 2 |',
  );
});

test('reads a file through the API, with the token, if the raw host is rate limited', async () => {
  web.handle = createRouteHandler({
    'raw.githubusercontent.com': (response) => sendHtml(response, '', 429),
    [`${API}/contents/a.json`]: (response, url) =>
      sendJson(response, [1], url.search === '?ref=fix%2Fleak' ? 200 : 404),
  });
  const client = createDefaultWeb({ github: { token: 't' }, retries: 2 });
  expect((await client.fetch(`${REPO}/blob/fix/leak/a.json`)).markdown).toBe('```json\n[1]\n```');
  expect(web.requests.map(({ headers }) => headers.authorization)).toEqual([
    undefined,
    'Bearer t',
    'Bearer t',
    'Bearer t',
  ]);
  expect(web.requests[2].headers.accept).toBe('application/vnd.github.raw');
});

test.each(['', '/tree/HEAD'])('the repository page "%s" prefers .github/README.md', async (path) => {
  web.handle = createRouteHandler({
    [`${RAW}/HEAD/README.md`]: '# Root',
    [`${RAW}/HEAD/.github/README.md`]: '# Preferred',
    [`${API}/contents`]: [
      { name: '.github', type: 'dir' },
      { name: 'README.md', type: 'file' },
    ],
  });
  expect((await createDefaultWeb().fetch(REPO + path)).markdown).toMatch(/# Preferred$/);
});

test("sends the contact with Wikipedia's fallback request, but not to a redirect's other host", async () => {
  web.handle = createRouteHandler({
    'en.wikipedia.org/wiki/Pool': (response) => sendRedirect(response, 'https://site.test/'),
    'site.test': buildArticle(),
  });
  await createDefaultWeb({ contact: 'a@b.test', userAgent: 'Mozilla/5.0' }).fetch('https://en.wikipedia.org/wiki/Pool');
  const userAgent = expect.stringMatching(/^lookglass\/\S+ \(a@b\.test\)$/);
  expect(web.requests.map(({ headers }) => headers['user-agent'])).toEqual([userAgent, userAgent, 'Mozilla/5.0']);
});
