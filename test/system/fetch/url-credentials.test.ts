import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { buildArticle, PROSE, readAllFiles, sendHtml, sendJson, sendRedirect } from '../../support/fetch.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createDefaultWeb, createRouteHandler } from '../../support/site-routes.ts';
import { startValkey } from '../../support/valkey.ts';

const network = await startIsolatedNetwork();
const TOKEN = 'typedToken4f9a1c7e5b2d';
const SIGNATURE = 'addedSignature8c3e6a0d';
const SECRETS = new RegExp(`${TOKEN}|${SIGNATURE}`);
const PRIVATE_URL = `https://site.test/report?year=2026&access_token=${TOKEN}`;
const SIGNED_URL = `https://example.com/file?X-Amz-Signature=${SIGNATURE}`;
const CLAIM = `"${PROSE}"`;

const ROUTES = createRouteHandler({
  'site.test/report': (response) =>
    sendHtml(response, buildArticle(`Private figures. <a href="">This page</a>. ${PROSE}`)),
  'site.test/forbidden': (response) => sendHtml(response, 'No.', 403),
  'site.test/download': (response) => sendRedirect(response, SIGNED_URL),
  'site.test/expired': (response) => sendRedirect(response, SIGNED_URL.replace('file', 'expired')),
  'example.com/expired': (response) => sendHtml(response, 'No.', 403),
  'example.com/file': (response, url) =>
    url.searchParams.get('X-Amz-Signature') === SIGNATURE
      ? sendHtml(response, buildArticle(`Public figures. <a href="${SIGNED_URL}&amp;part=2">Part 2</a>. ${PROSE}`))
      : sendHtml(response, 'No.', 403),
  'example.com/search': (response) =>
    sendJson(response, { results: [{ url: PRIVATE_URL, title: 'Report', content: PROSE }] }),
});

/** Uses every feature that handles a URL, and returns all the results. */
async function runWorkload(options) {
  network.handle = ROUTES;
  const web = createDefaultWeb({
    readers: ['direct', 'jina', 'tavily', 'archive'],
    searxng: { url: 'https://example.com' },
    ...options,
  });
  const [privatePage, signedPage] = [await web.fetch(PRIVATE_URL), await web.fetch('https://site.test/download')];
  expect(privatePage).toMatchObject({ status: 'found', url: 'https://site.test/report?year=2026' });
  expect(signedPage).toMatchObject({ status: 'found', finalUrl: 'https://example.com/file' });
  const report = await web.verify(`${CLAIM} [${privatePage.id}]\n\n${CLAIM} [${signedPage.id}]`, { writeLinks: true });
  expect(report).toMatchObject({
    ok: true,
    linked: expect.stringContaining('(https://site.test/report?year=2026#:~:'),
  });
  expect((await web.verify(report.linked)).ok).toBe(true);

  const forbidden = await web.fetch(`https://site.test/forbidden?token=${TOKEN}`);
  const archived = await web.fetch(PRIVATE_URL, { via: 'archive' });
  expect([forbidden.reason, forbidden.next.includes('archive'), archived.reason]).toEqual([
    'blocked',
    false,
    'unsupported',
  ]);
  const stopped = await web.fetch('https://site.test/download', { sameHost: true });
  const followed = await web.fetch(stopped.next.match(/the id (\w+)/)[1]);
  expect([stopped.redirectUrl, followed.status]).toEqual(['https://example.com/file', 'found']);
  const search = await web.search(`error 403 at ${PRIVATE_URL}`);
  expect(search.results[0].url).toBe('https://site.test/report?year=2026');
  const otherResults = [
    await web.fetch(privatePage.id, { view: 'links' }),
    await web.fetch('https://site.test/download', { view: 'whole' }),
    await web.fetch('https://site.test/expired'),
    await web.fetch(`https://github.com/o/r/issues/1?token=${TOKEN}`),
    await web.fetch(`not a url?token=${TOKEN}`),
    await web.verify(
      `${CLAIM} [${await web.addSource({ url: `https://site.test/own?api_key=${TOKEN}`, text: PROSE })}]`,
    ),
  ];
  await web.close();
  return [privatePage, signedPage, report, forbidden, archived, stopped, search, ...otherResults];
}

function listLeakedRequests() {
  const isIntended = ({ host, pathname }, text) =>
    text.includes(TOKEN)
      ? ['site.test', 'github.com'].includes(host)
      : host === 'example.com' && pathname !== '/search';
  return network.requests.filter(({ url, ...request }) => {
    const text = url.href + JSON.stringify(request);
    return SECRETS.test(text) && !isIntended(url, text);
  });
}

test('no token or signature is in a result, the data directory, the trace or a request to another host', async () => {
  const directory = createTempDirectory();
  const results = await runWorkload({ store: 'files', storeDir: directory, trace: join(directory, 'trace.log') });
  expect(JSON.stringify(results)).not.toMatch(SECRETS);
  expect(readAllFiles(directory)).toContain('Public figures');
  expect(readAllFiles(directory)).not.toMatch(SECRETS);
  expect(readAllFiles(directory)).not.toContain('Private figures');
  expect(network.requests.map(({ url }) => url.host)).toContain('web.archive.org');
  expect(listLeakedRequests()).toEqual([]);
});

test('no token or signature is sent to Valkey', async () => {
  const valkey = await startValkey();
  await runWorkload({ store: valkey.url });
  // The append-only file has every write, including those of keys that have expired.
  await valkey.kill();
  expect(readAllFiles(valkey.directory)).toContain('Public figures');
  expect(readAllFiles(valkey.directory)).not.toMatch(SECRETS);
});

test('the CLI prints no signature, and verifies a page behind a signed redirect in a later process', async () => {
  network.handle = ROUTES;
  const home = createTempDirectory();
  const fetches = [
    await runCli(['fetch', 'site.test/download'], { home }),
    await runCli(['fetch', PRIVATE_URL], { home }),
  ];
  const id = fetches[0].stdout.match(/\[(\w+)\]/)[1];
  const verification = await runCli(['verify', '--write-links'], { home, stdin: `${CLAIM} [${id}]` });
  expect([...fetches, verification].map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(
    [...fetches, verification].map(({ stdout, stderr }) => stdout + stderr).join() + readAllFiles(home),
  ).not.toMatch(SECRETS);
});
