// Runs the readers against recorded responses of the real services.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getDataPath } from '../../eval/data-directory.ts';
import { createTempDirectory, runCli } from '../support/cli.ts';
import { buildArticle, PROSE, sendHtml } from '../support/fetch.ts';
import { startIsolatedNetwork } from '../support/isolated-network.ts';
import { createDefaultWeb, createRouteHandler, listRequestedHosts } from '../support/site-routes.ts';

const web = await startIsolatedNetwork();
const PAGE = 'https://site.test/page';
const readSample = (name) => readFileSync(getDataPath('samples/services', name), 'utf8');
const sendCapture = (response) =>
  sendHtml(response, buildArticle(), 200, { 'memento-datetime': 'Wed, 08 Aug 2018 10:45:00 GMT' });

test('reads a dead link from a keyless search through the archive, and reports the capture date', async () => {
  web.handle = createRouteHandler({
    'web.archive.org': sendCapture,
    'html.duckduckgo.com': (response) =>
      sendHtml(response, readSample('duckduckgo/html-results-direct.html').replaceAll('https://rust-lang.org/', PAGE)),
    'lite.duckduckgo.com': (response) =>
      sendHtml(response, readSample('duckduckgo/lite-results-direct.html').replaceAll('https://v2.tauri.app/', PAGE)),
  });
  const home = createTempDirectory();
  const [hit] = (await runCli(['search', 'pools', '--json'], { home })).json.results;
  const { code, stdout } = await runCli(['fetch', hit.id], { home });
  expect([hit.url, code]).toEqual([PAGE, 0]);
  expect(stdout).toContain('archived copy from 2018-08-08');
  web.requests.length = 0;
  await runCli(['fetch', `${PAGE}?token=1`], { home });
  await runCli(['fetch', PAGE, '--no-cache'], { home, env: { LOOKGLASS_READERS: 'direct' } });
  await runCli(['fetch', PAGE, '--header', 'Cookie: a=1'], { home });
  expect(listRequestedHosts(web)).toEqual(['site.test']);
});

test("follows the archive's redirects to the capture, without contacting the site", async () => {
  const chain = JSON.parse(readSample('wayback/redirect-chain.json'));
  web.handle = (_url, _request, response) => {
    const { status, headers } = chain[web.requests.length - 1];
    response
      .writeHead(status, { ...headers, 'content-encoding': 'identity' })
      .end(buildArticle(`<a href="/next">On</a>. ${PROSE}`));
  };
  const result = await createDefaultWeb().fetch('https://www.epa.gov/ghgreporting/san5779-factsheet', {
    via: 'archive',
  });
  expect(result).toMatchObject({
    via: 'archive',
    archivedAt: '2018-08-08T10:45:00.000Z',
    finalUrl: chain[2].url.split('id_/')[1],
  });
  expect(result.markdown).toContain('https://www.epa.gov/next');
  expect(listRequestedHosts(web)).toEqual(['web.archive.org']);
});

test("strips the header lines from Jina's response", async () => {
  web.handle = createRouteHandler({ 'r.jina.ai': readSample('jina/reader.txt') });
  const result = await createDefaultWeb({ readers: ['jina'] }).fetch('https://search.yahoo.com/search?p=x');
  expect(result).toMatchObject({ via: 'jina', title: 'OPT Supply Chain Analyst site:indeed.com/viewjob' });
  expect(result.markdown).not.toContain('URL Source');
  expect(web.requests.map(({ url }) => url.href)).toEqual(['https://r.jina.ai/https://search.yahoo.com/search?p=x']);
});

test('reports a site that the archive excludes as blocked', async () => {
  web.handle = createRouteHandler({
    'web.archive.org': (response) => sendHtml(response, readSample('wayback/excluded.html')),
  });
  expect(await createDefaultWeb().fetch(PAGE, { via: 'archive' })).toMatchObject({
    status: 'could_not_look',
    reason: 'blocked',
  });
  expect(listRequestedHosts(web)).toEqual(['web.archive.org']);
});

test("returns a GitHub repository's metadata", async () => {
  web.handle = createRouteHandler({
    'raw.githubusercontent.com/acme/pool/HEAD/README.md': '# Pool',
    'api.github.com/repos/acme/pool': JSON.parse(readSample('github/repository.json')).body,
  });
  const { markdown } = await createDefaultWeb().fetch('https://github.com/acme/pool');
  expect(markdown).toMatch(/^- Repository: octokit-fixture-org\/hello-world\n[\s\S]*# Pool$/);
});

test('returns the latest or the requested version of an npm package', async () => {
  web.handle = createRouteHandler({ 'site.test/npm/base62': JSON.parse(readSample('npm/packument.json')) });
  const client = createDefaultWeb({ npm: { registry: 'https://site.test/npm' } });
  const url = 'http://www.npmjs.com/package/base62';
  expect((await client.fetch(url)).markdown).toMatch(/^# base62[\s\S]*- Version: 2\.0\.1\n[\s\S]*npm install base62/);
  expect((await client.fetch(`${url}/v/0.1.0`)).markdown).toContain('- Version: 0.1.0 (latest: 2.0.1)');
});
