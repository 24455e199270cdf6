import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createPlainServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';

const web = await startIsolatedNetwork();
const HITS = JSON.stringify({ results: [{ url: 'https://site.test/', title: 'A', content: 'B' }] });

async function runDoctor(env) {
  const { code, json, stdout } = await runCli(['doctor', '--json'], { env });
  const getExposure = (party) => json.exposures.find((each) => each.party === party);
  return {
    code,
    stdout,
    getExposure,
    getDiagnostic: (check) => json.findings.find((finding) => finding.check === check),
  };
}

async function startServer(server, ...listenArgs) {
  await once(server.listen(...listenArgs), 'listening');
  onTestFinished(() => once(server.close(), 'close'));
}

/** Starts a mock SearXNG on port 8888 of the isolated network namespace. */
const startMockSearxng = ({ status = 200, limiter = false } = {}) =>
  startServer(
    createServer(({ url }, response) => {
      if (url === '/healthz') response.end('OK');
      else if (url === '/config') response.end(JSON.stringify({ limiter: { enabled: limiter } }));
      else response.writeHead(status).end(status === 200 ? HITS : 'No');
    }),
    8888,
    '127.0.0.1',
  );

test.each([
  ['working', {}, 8888, 'ok', undefined],
  ['on the other port', {}, 8080, 'fault', /127\.0\.0\.1:8888/],
  ['with JSON off', { status: 403 }, 8888, 'fault', /^Add json to search\.formats/],
  ['whose limiter rejects searches', { status: 429, limiter: true }, 8888, 'fault', /server\.limiter/],
  ['whose limiter is enabled', { limiter: true }, 8888, 'warning', /server\.limiter/],
])('a SearXNG %s', async (_name, state, port, status, fix) => {
  await startMockSearxng(state);
  const { code, getDiagnostic } = await runDoctor({ LOOKGLASS_SEARXNG_URL: `http://127.0.0.1:${port}` });
  expect([code, getDiagnostic('searxng').status, getDiagnostic('searxng').fix]).toEqual([
    status === 'fault' ? 3 : 0,
    status,
    fix && expect.stringMatching(fix),
  ]);
  expect(web.requests).toEqual([]);
});

test('a socket that closes on an HTTP request is diagnosed as uwsgi, and a missing one is not', async () => {
  const path = join(createTempDirectory(), 'searxng.sock');
  const env = { LOOKGLASS_SEARXNG_URL: `unix:${path}` };
  expect((await runDoctor(env)).getDiagnostic('searxng').message).toContain('does not exist');
  await startServer(
    createPlainServer((socket) => socket.once('data', () => socket.destroy())),
    path,
  );
  expect((await runDoctor(env)).getDiagnostic('searxng').fix).toContain('http-socket');
});

test('a SearXNG whose search hangs is not diagnosed as uwsgi', async () => {
  web.handle = ({ pathname }, _request, response) => pathname === '/search' || response.end('OK');
  const { getDiagnostic } = await runDoctor({ LOOKGLASS_SEARXNG_URL: 'http://127.0.0.1', LOOKGLASS_TIMEOUT: '2000' });
  expect(getDiagnostic('searxng')).toMatchObject({
    status: 'fault',
    message: expect.stringContaining('timeout of 2000 ms'),
  });
});

test('a provider in cooldown is not probed, which would prolong the block', async () => {
  const home = createTempDirectory();
  web.handle = (_url, _request, response) => response.writeHead(403).end();
  await runCli(['search', 'a'], { home });
  expect((await runCli(['doctor', '--timeout', '5000'], { home })).stdout).toContain('ends in 30 min');
  expect(web.requests.filter(({ url }) => url.host.includes('duckduckgo'))).toHaveLength(1);
});

test('fake-IP DNS is detected, and the suggested setting fixes it', async () => {
  await startMockSearxng();
  // The address is only classified: with a SearXNG configured, doctor connects to no other host.
  web.resolve = () => ['198.18.0.7'];
  const env = { LOOKGLASS_SEARXNG_URL: 'http://127.0.0.1:8888' };
  expect((await runDoctor(env)).getDiagnostic('dns').fix).toContain('"198.18.0.0/15" to allowHosts');
  expect((await runDoctor({ ...env, LOOKGLASS_ALLOW_HOSTS: '198.18.0.0/15' })).code).toBe(0);
});

test('one working keyless provider passes, and none gives exit code 3', async () => {
  expect((await runDoctor()).code).toBe(3);
  web.handle = ({ host }, _request, response) => response.writeHead(host === 'api.tavily.com' ? 200 : 403).end(HITS);
  const { code, getDiagnostic, getExposure } = await runDoctor();
  expect([
    code,
    getDiagnostic('tavily').status,
    getDiagnostic('duckduckgo').status,
    getDiagnostic('store').status,
  ]).toEqual([0, 'ok', 'warning', 'ok']);
  expect(getExposure('duckduckgo')).toMatchObject({ query: 'yes', url: 'no', address: 'yes' });
});

test('an unproxied local SearXNG behind a proxy setting is a fault, and the table shows who sees the address', async () => {
  const proxy = web.socksUrl.replace('//', '//me:hunter2@');
  const { getDiagnostic, getExposure, stdout } = await runDoctor({
    LOOKGLASS_SEARXNG_URL: 'http://127.0.0.1:8888',
    LOOKGLASS_PROXY: proxy,
  });
  expect([getDiagnostic('proxy').status, getDiagnostic('searxng').fix]).toEqual([
    'ok',
    expect.stringContaining('fetchProxy'),
  ]);
  expect([getExposure("the page's site").address, getExposure('servers that searxng contacts').address]).toEqual([
    'no',
    expect.stringMatching(/^yes/),
  ]);
  expect(stdout).not.toContain('hunter2');
});
