import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getDataPath } from '../../eval/data-directory.ts';
import { runCli } from '../support/cli.ts';
import { startIsolatedNetwork } from '../support/isolated-network.ts';

const network = await startIsolatedNetwork();
const readRecording = (path) => readFileSync(getDataPath('samples/services', path), 'utf8');

/** Maps a recording's directory to its host and to the settings that select that provider. DuckDuckGo is the default. */
const SERVICES = {
  duckduckgo: { host: 'html.duckduckgo.com' },
  'brave-html': { host: 'search.brave.com', env: { LOOKGLASS_PROVIDERS: 'brave' } },
  'brave-api': { host: 'api.search.brave.com', env: { LOOKGLASS_BRAVE_KEY: 'key' } },
  tavily: { host: 'api.tavily.com', env: { LOOKGLASS_PROVIDERS: 'tavily' } },
  challenges: { host: 'site.test', env: { LOOKGLASS_SEARXNG_URL: 'https://site.test' } },
  wikipedia: { host: 'en.wikipedia.org', flags: ['--source', 'wikipedia'] },
  github: { host: 'api.github.com', flags: ['--source', 'github'] },
};

function searchRecording(path, count, status = 200) {
  const { host, env, flags = [] } = SERVICES[path.split('/')[0]];
  const body =
    path === 'github/search-issues.json' ? JSON.stringify(JSON.parse(readRecording(path)).body) : readRecording(path);
  network.handle = (url, _request, response) =>
    url.host === host ? response.writeHead(status).end(body) : response.writeHead(404).end();
  return runCli(['search', 'anything', '-n', `${count}`, '--json', ...flags], { env });
}

const indexRows = readRecording('SOURCES.md').matchAll(/^\| `((?!arxiv)[^`]+)`.*\| (\d+); "(.*)"(?: <(.*)>)? \|$/gm);
const recordingsWithHits = [...indexRows].map(([, path, count, title, url]) => [
  path,
  Number(count),
  title.replace('\\|', '|'),
  url,
]);

test('covers every recording that has hits', () => expect(recordingsWithHits).toHaveLength(12));

test.each(recordingsWithHits)('parses %s into %i hits', async (path, count, title, url) => {
  // Requests more hits than were recorded, unless that would trigger a request for a second page.
  const { code, json } = await searchRecording(path, /^(duckduckgo|brave-html)/.test(path) ? count : count + 5);
  expect([code, json.results.length]).toEqual([0, count]);
  expect(json.results[0]).toMatchObject({ title, ...(url && { url }) });
  expect(json.results.filter((hit) => /duckduckgo\.com|<(b|strong|span)\b|&#x27;/.test(hit.url + hit.snippet))).toEqual(
    [],
  );
});

test.each([
  ['duckduckgo/html-results-dates.html', 10, '2026-02-13'],
  ['brave-html/results.html', 20, '2026-02-06'],
  ['brave-api/web-search.json', 10, '2024-11-21'],
])('parses the dates in %s', async (path, count, date) => {
  expect((await searchRecording(path, count)).json.results.map((hit) => hit.published)).toContain(date);
});

test.each([
  ['duckduckgo/lite-no-results.html', 200, 1, 'no_results'],
  ['duckduckgo/lite-challenge.html', 202, 3, 'blocked'],
  ['duckduckgo/html-challenge.html', 200, 3, 'blocked'],
  ['duckduckgo/js-shell.html', 200, 3, 'bad_reply'],
  ['brave-html/challenge.html', 429, 3, 'blocked'],
  ['brave-html/challenge.html', 200, 3, 'blocked'],
  ['challenges/searx-instance-gate.html', 200, 3, 'bad_reply'],
  ['wikipedia/error.json', 200, 3, 'server_error'],
  ['github/search-empty.json', 200, 1, 'no_results'],
])('%s under status %i exits with %i', async (path, status, exitCode, reason) => {
  const { code, json } = await searchRecording(path, 8, status);
  expect([code, json.reason, json.results]).toEqual([exitCode, reason, []]);
});

test.each(['html-results-direct', 'lite-results-wrapped'])('submits the Next form of %s unchanged', async (name) => {
  const forms = [];
  network.handle = (_url, request, response) =>
    request.on('data', (form) => {
      const count = forms.push(Object.fromEntries(new URLSearchParams(`${form}`)));
      response.end(readRecording(`duckduckgo/${count === 1 ? name : 'html-results-ad'}.html`));
    });
  const { json } = await runCli(['search', 'anything', '-n', '20', '--json']);
  expect(json.results).toHaveLength(20);
  expect(forms).toMatchObject([
    { q: 'anything', b: '' },
    { s: '10', api: 'd.js', vqd: expect.stringMatching(/./) },
  ]);
});
