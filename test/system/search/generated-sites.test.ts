// Searches the output of real generators, which .ci/install/45-generated-sites builds.
import { expect, test } from 'vitest';
import { serveStaticSite } from '../../../eval/sites/serve.ts';
import { createTestWeb } from '../../support/fetch.ts';

const ORIGIN = 'http://queue.test';

test.each([
  ['docusaurus', '/', '/docs/install', 'Docusaurus', '/docs/delivery/#retries', 7],
  ['docusaurus', '/', '/docs/1.0/install', 'Docusaurus', '/docs/1.0/delivery/#retries', 5],
  ['docusaurus', '/', '/docs/next/install/', 'Docusaurus', '/docs/next/delivery/#retries', 9],
  ['docusaurus', '/', '/docs/', 'sitemap', '/docs/delivery/#retries', 7],
  ['vitepress', '/queue/', '/', 'VitePress', '/queue/guide/delivery.html#retries', 7],
  ['starlight', '/', '/', 'sitemap', '/guide/delivery/#retries', 7],
  [
    'rustdoc',
    '/doc/',
    '/doc/acme_queue/storage/',
    'rustdoc',
    '/doc/acme_queue/delivery/struct.Consumer.html#method.max_attempts',
    7,
  ],
  ['javadoc', '/api/', '/api/', 'Javadoc', '/api/dev.acme/dev/acme/queue/Consumer.html#maxAttempts(int)', 7],
  ['doxygen', '/api/', '/api/annotated.html', 'Doxygen', /\/api\/classConsumer\.html#a[\da-f]{32}$/, 7],
])('%s at %s, from %s', async (name, prefix, path, index, expectedUrl, attemptCount) => {
  using server = await serveStaticSite(`/opt/lookglass-ci/sites/${name}`, prefix);
  const web = createTestWeb({ proxy: server.proxyUrl });
  const site = ORIGIN + path;

  const result = await web.search('What is the default of maxAttempts?', { site });
  expect(result.site.index).toBe(index);
  expect(result.results[0].url).toMatch(expectedUrl);
  expect(result.results.flatMap(({ snippet }) => snippet.match(/(?<=efaults to )\d/g) ?? [])).toEqual([
    `${attemptCount}`,
  ]);
  expect(server.requestUrls.length).toBeLessThanOrEqual(12);
  expect((await web.fetch(result.results[0].url)).markdown).toContain(`efaults to ${attemptCount}`);

  const laterResult = await web.search('When are tombstones deleted?', { site });
  expect(laterResult.results[0].snippet).toContain('36 hours');
});
