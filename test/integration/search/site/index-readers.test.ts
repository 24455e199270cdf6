import { deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import {
  buildLinks,
  buildPage,
  buildRetryPage,
  ORIGIN,
  startDocumentationSite,
} from '../../../support/documentation-site.ts';

const QUERY = 'maxAttempts default';
const PASSAGE = 'The option `maxAttempts` defaults to 7.';
const SPHINX_HEAD = '<script src="../_static/documentation_options.js"></script>';
const SPHINX_HTML_HEAD = `${SPHINX_HEAD}<link rel="search" href="../search.html">`;
const SPHINX_INDEX = {
  docnames: ['a/start', 'p'],
  titles: ['Start', 'Delivery'],
  terms: { maxattempt: 1, constructor: [0, 1] },
};
const MDBOOK_HEAD = '<!-- Book generated using mdBook --><script>var path_to_root = "../";</script>';
const MDBOOK_INDEX = JSON.stringify({
  doc_urls: ['p.html#retry-policy'],
  index: { documentStore: { docs: { 0: { breadcrumbs: "It's", body: 'maxAttempts "default"' } } } },
});
const MKDOCS_INDEX = JSON.stringify({
  docs: [{ location: 'p.html#x', title: 'Retries', text: '<p><code>maxAttempts</code></p>' }],
});
const JAVADOC_HEAD = '<meta name="generator" content="javadoc/ClassWriter"><script>var pathtoroot = "../";</script>';
const SITEMAP = '<urlset><url><loc>https://old.example/v2/max-attempts.html</loc></url></urlset>';

// No page links to the answer, so only the index can lead there.
test.each([
  ['Sphinx', SPHINX_HTML_HEAD, { 'searchindex.js': `Search.setIndex(${JSON.stringify(SPHINX_INDEX)})` }, 'p.html'],
  [
    'Sphinx',
    `${SPHINX_HEAD}<link rel="search" href="../search/">`,
    { 'searchindex.js': `Search.setIndex(${JSON.stringify(SPHINX_INDEX)})` },
    'p/',
  ],
  [
    'Sphinx',
    SPHINX_HTML_HEAD,
    {
      'searchindex.js': 'Search.setIndex({docnames:["p"],titles:["D"],terms:{},objects:{"":{maxAttempts:[0,0,1,""]}}})',
    },
    'p.html',
  ],
  [
    'Sphinx',
    SPHINX_HTML_HEAD,
    {
      'objects.inv': Buffer.concat([
        Buffer.from('# Sphinx inventory version 2\n# Project: Q\n# Version: 2\n# zlib\n'),
        deflateSync('queue.maxAttempts py:data 1 p.html#$ -\n'),
      ]),
    },
    'p.html',
  ],
  [
    'MkDocs',
    '<script id="__config" type="application/json">{"base": ".."}</script>',
    { 'search/search_index.json': MKDOCS_INDEX },
    'p.html',
  ],
  ['MkDocs', '<script src="../search/main.js"></script>', { 'search/search_index.json': MKDOCS_INDEX }, 'p.html'],
  ['mdBook', MDBOOK_HEAD, { 'searchindex.js': `Object.assign(window.search, ${MDBOOK_INDEX});` }, 'p.html'],
  [
    'mdBook',
    `${MDBOOK_HEAD}<script>window.path_to_searchindex_js = "../searchindex-1a.js";</script>`,
    {
      'searchindex-1a.js': `window.search = Object.assign(window.search, JSON.parse('${MDBOOK_INDEX.replace(/[\\']/g, '\\$&')}'));`,
    },
    'p.html',
  ],
  ['mdBook', MDBOOK_HEAD, { 'toc.html': buildPage('', buildLinks({ 'p.html': 'Max attempts' })) }, 'p.html'],
  [
    'Javadoc',
    JAVADOC_HEAD,
    {
      'package-search-index.js': 'packageSearchIndex = [{"m":"mod","l":"dev.q"}];',
      'member-search-index.js':
        'memberSearchIndex = [{"p":"dev.q","c":"Consumer","l":"maxAttempts(int)"}];updateSearchResults();',
    },
    'mod/dev/q/Consumer.html',
  ],
  [
    'DocFX',
    '<meta property="docfx:rel" content="../">',
    { 'index.json': '{"p.html":{"href":"p.html","title":"D","keywords":"maxAttempts"}}' },
    'p.html',
  ],
  ['llms.txt', '', { 'llms.txt': '# Q\n\n## Docs\n- [Delivery](p.html): sets maxAttempts\n' }, 'p.html'],
  [
    'llms.txt',
    '<link rel="describedby" href="/v2/x/about.txt">',
    { 'x/about.txt': '- [maxAttempts](../p.html)' },
    'p.html',
  ],
  [
    'llms-full.txt',
    '',
    { 'llms.txt': '- [Delivery](p.html)', 'llms-full.txt': '# Delivery\n\nSet maxAttempts.' },
    'p.html',
  ],
  [
    'llms-full.txt',
    '<meta name="generator" content="Mintlify">',
    {
      'llms.txt': '- [A](a/start.html)\n- [B](p)',
      'llms-full.txt': `# A\nSource: ${ORIGIN}/v2/a/start.html\n\nHello.\n\n# D\nSource: ${ORIGIN}/v2/p\n\nSet maxAttempts.`,
    },
    'p',
  ],
  ['sitemap', '', { 'sitemap.xml': SITEMAP }, 'max-attempts.html'],
  [
    'sitemap',
    '<link rel="sitemap" href="/v2/maps.xml">',
    {
      'maps.xml': `<sitemapindex><sitemap><loc>${ORIGIN}/v2/1.xml.gz</loc></sitemap></sitemapindex>`,
      '1.xml.gz': gzipSync(SITEMAP),
    },
    'max-attempts.html',
  ],
])('finds the page through a %s index (%#)', async (index, head, indexFiles, pagePath) => {
  const files = {
    'a/start.html': buildPage('Start', '<p>Welcome to the queue.</p>', head),
    [pagePath]: buildRetryPage(),
    ...indexFiles,
  };
  const { web } = await startDocumentationSite(
    Object.fromEntries(Object.entries(files).map(([path, file]) => [`/v2/${path}`, file])),
  );
  const result = await web.search(QUERY, { site: `${ORIGIN}/v2/a/start.html` });
  expect(result).toMatchObject({ status: 'found', site: { root: `${ORIGIN}/v2/`, index } });
  expect(result.results[0]).toMatchObject({
    title: 'Delivery',
    url: `${ORIGIN}/v2/${pagePath}#retry-policy`,
    snippet: PASSAGE,
  });
});

test('a markdown twin is cited under the URL and id of its HTML page', async () => {
  const { web } = await startDocumentationSite({
    '/': buildPage('Start', '<p>Welcome to the queue.</p>'),
    '/llms.txt': `- [Delivery](${ORIGIN}/delivery.md): maxAttempts`,
    '/delivery.md': `# Delivery\n\n## Retry policy\n\n${PASSAGE}`,
    '/delivery': buildRetryPage(),
  });
  const [hit] = (await web.search(QUERY, { site: ORIGIN })).results;
  expect(hit).toMatchObject({ url: `${ORIGIN}/delivery#retry-policy`, id: (await web.fetch(`${ORIGIN}/delivery`)).id });
});

test('an index is never evaluated, and its URLs lead neither off the site nor out of the root', async () => {
  const locations = [
    'http://other.test/p.html',
    '//other.test/p.html',
    '../v1/p.html',
    '%2e%2e/v1/p.html',
    '..%2fv1/p.html',
    'file:///p.html',
  ];
  const { web, takePaths } = await startDocumentationSite({
    '/v2/a/': buildPage('Start', '<p>Welcome.</p>', '<script src="../search/main.js"></script>'),
    '/v2/search/search_index.json': JSON.stringify({
      docs: locations.map((location) => ({ location, title: 'maxAttempts' })),
    }),
    '/v3/a/': buildPage('Start', '<p>Welcome.</p>', SPHINX_HTML_HEAD),
    '/v3/searchindex.js': 'Search.setIndex({docnames: [globalThis.wasEvaluated = "p"], titles: ["maxAttempts"]})',
  });
  expect(await web.search(QUERY, { site: `${ORIGIN}/v2/a/` })).toMatchObject({ status: 'nothing' });
  expect(await web.search(QUERY, { site: `${ORIGIN}/v3/a/` })).toMatchObject({ status: 'nothing' });
  expect(takePaths().filter((path) => path.includes('p.html'))).toEqual([]);
  expect(globalThis.wasEvaluated).toBeUndefined();
});

test('a site that answers every path with its front page is searched by its links', async () => {
  const frontPage = buildPage('Start', buildLinks({ '/delivery': 'Delivery' }));
  const { web } = await startDocumentationSite(
    new Proxy({ '/delivery': buildRetryPage() }, { get: (files, path) => files[path] ?? frontPage }),
  );
  expect(await web.search(QUERY, { site: ORIGIN })).toMatchObject({
    site: { index: 'links' },
    results: [{ snippet: PASSAGE }],
  });
});
