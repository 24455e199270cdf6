import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, test } from 'vitest';
import { ALICE, BOB, startGateway } from '../../support/gateway.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { startValkey } from '../../support/valkey.ts';

const web = await startIsolatedNetwork();
const buildClaim = (n) => `Cluster ${n} rotates its signing keys every ${n + 10} days.`;
const buildUrl = (n) => `https://site.test/clusters/${n}`;
const findSourceId = ({ text }) => text.match(/\[(s\w{7})\]/)[1];
const countRequests = (host) =>
  web.requests.filter(({ url }) => url.host === host && url.pathname !== '/healthz').length;
const POLL_OPTIONS = { timeout: 60_000 };

/** Returns `supported`, `could not look`, or else the response text. */
function classifyVerifyResponse({ text, isError }) {
  if (isError) return /store/.test(text) ? 'could not look' : text;
  return /^Passed \(1 supported/.test(text) ? 'supported' : text;
}

beforeEach(() => {
  web.handle = (url, _request, response) => {
    if (url.host === 'busy.site.test') return response.writeHead(429, { 'retry-after': '600' }).end();
    if (url.host === 'searxng.site.test') {
      if (url.search.includes('limit')) return response.writeHead(429, { 'retry-after': '600' }).end();
      return response.end(
        JSON.stringify({ results: [{ url: buildUrl(1), title: 'Cluster 1', content: buildClaim(1) }] }),
      );
    }
    const n = Number(url.pathname.split('/').at(-1));
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>Cluster</title><p>${buildClaim(n)}</p>`);
  };
});

async function startTwoGateways(settings) {
  const valkey = await startValkey();
  const env = {
    LOOKGLASS_STORE: valkey.url,
    LOOKGLASS_GATEWAY_TOKENS: `${ALICE},${BOB}`,
    LOOKGLASS_SEARXNG_URL: 'https://searxng.site.test',
    ...settings,
  };
  const start = async () => {
    const gateway = await startGateway({ env });
    return { ...gateway, ...(await gateway.connectClient({ token: ALICE })) };
  };
  return [valkey, ...(await Promise.all([start(), start()]))];
}

test('a page fetched through one gateway is cached and verifiable through the other, for that token only', async () => {
  const [, one, two] = await startTwoGateways();
  const answer = `${buildClaim(7)} [${findSourceId(await one.callTool('web_fetch', { url: buildUrl(7) }))}]`;
  expect(classifyVerifyResponse(await two.callTool('web_verify', { answer }))).toBe('supported');
  expect((await two.callTool('web_fetch', { url: buildUrl(7) })).text).toContain(buildClaim(7));
  expect(countRequests('site.test')).toBe(1);
  const bob = await two.connectClient({ token: BOB });
  expect(classifyVerifyResponse(await bob.callTool('web_verify', { answer }))).toMatch(/unknown/);
});

test('cooldowns and hostDelay apply across gateways and tokens', async () => {
  const [, one, two] = await startTwoGateways({ LOOKGLASS_HOST_DELAY: '600000', LOOKGLASS_TIMEOUT: '3000' });
  const bob = await two.connectClient({ token: BOB });
  for (const [n, { callTool }] of [one, bob].entries()) {
    expect((await callTool('web_fetch', { url: `https://busy.site.test/${n}` })).text).toMatch(
      n ? /cooldown ends in/ : /rate_limited/,
    );
    expect((await callTool('web_search', { query: `limit ${n}` })).isError).toBe(true);
    expect((await callTool('web_fetch', { url: buildUrl(n) })).text).toContain(n ? 'hostDelay' : buildClaim(n));
  }
  expect(['busy.site.test', 'searxng.site.test', 'site.test'].map(countRequests)).toEqual([1, 1, 1]);
});

test('a gateway and then Valkey are killed under load: every result is correct, and the gateway recovers without a restart', async () => {
  const [valkey, one, two] = await startTwoGateways();
  const cited = [];
  for (let n = 0; n < 10; n++)
    cited.push(`${buildClaim(n)} [${findSourceId(await one.callTool('web_fetch', { url: buildUrl(n) }))}]`);
  // Valkey flushes its append-only file once a second, and these sources must survive the kill.
  await sleep(1500);

  const incorrectResponses = [];
  const counts = { rounds: 0, supported: 0, 'could not look': 0, disconnects: 0 };
  let next = 10;
  let running = true;
  async function runCallSequence({ callTool }) {
    const n = next++;
    for (const page of [n, n % 10]) {
      const { text } = await callTool('web_fetch', { url: buildUrl(page) });
      if (!text.includes(buildClaim(page))) incorrectResponses.push(text);
    }
    const found = await callTool('web_search', { query: `cluster ${n % 20}` });
    if (!found.text.includes(buildUrl(1))) incorrectResponses.push(found.text);
    const verdict = classifyVerifyResponse(await callTool('web_verify', { answer: cited[n % 10] }));
    if (verdict in counts) counts[verdict]++;
    else incorrectResponses.push(verdict);
    const invented = await callTool('web_verify', { answer: cited[n % 10].replace(/\d+ days/, '9999 days') });
    if (classifyVerifyResponse(invented) === 'supported') incorrectResponses.push(invented.text);
    counts.rounds++;
  }
  async function generateLoad(first) {
    for (let gateway = first; running && next < 5000;) {
      await runCallSequence(gateway).catch((error) => {
        if (gateway === two) incorrectResponses.push(error);
        counts.disconnects++;
        gateway = two;
      });
    }
  }
  const waitForMoreResults = (kind) => expect.poll(() => counts[kind], POLL_OPTIONS).toBeGreaterThan(counts[kind] + 50);
  const load = Array.from({ length: 16 }, (_, index) => generateLoad(index % 2 ? one : two));

  await waitForMoreResults('supported');
  one.child.kill('SIGKILL');
  await waitForMoreResults('supported');
  await valkey.kill();
  await waitForMoreResults('could not look');
  await expect
    .poll(() => two.getHealth(ALICE), POLL_OPTIONS)
    .toMatchObject({ status: 'degraded', store: { status: 'down' } });
  await valkey.start();
  await waitForMoreResults('supported');
  await expect.poll(() => two.getHealth(), POLL_OPTIONS).toEqual({ status: 'ok' });
  running = false;
  await Promise.all(load);

  console.log(counts);
  expect(incorrectResponses).toEqual([]);
  expect(counts.disconnects).toBe(8);
  const downloads = countRequests('site.test');
  for (let attempt = 0; attempt < 2; attempt++) await two.callTool('web_fetch', { url: buildUrl(9000) });
  expect(countRequests('site.test')).toBe(downloads + 1);
  expect(two.getLog()).not.toMatch(/hunter2|error/);
});

test('a source saved during a Valkey outage can be fetched by id, and verified on any gateway afterwards', async () => {
  const [valkey, one, two] = await startTwoGateways();
  await valkey.kill();
  const id = findSourceId(await one.callTool('web_search', { query: 'cluster' }));
  expect((await one.callTool('web_fetch', { url: id })).text).toContain(buildClaim(1));
  expect((await two.callTool('web_fetch', { url: id })).text).toContain('The store could not look up the source id');
  await valkey.start();
  const verdict = async () =>
    classifyVerifyResponse(await two.callTool('web_verify', { answer: `${buildClaim(1)} [${id}]` }));
  await expect.poll(verdict, POLL_OPTIONS).toBe('supported');
});

test('a gateway that starts before Valkey serves calls, and connects once Valkey is up', async () => {
  const valkey = await startValkey();
  await valkey.kill();
  const gateway = await startGateway({ env: { LOOKGLASS_STORE: valkey.url } });
  const { callTool } = await gateway.connectClient();
  expect((await callTool('web_fetch', { url: buildUrl(1) })).text).toContain(buildClaim(1));
  expect((await gateway.getHealth()).status).toBe('degraded');
  await valkey.start();
  await expect.poll(async () => (await gateway.getHealth()).status, POLL_OPTIONS).toBe('ok');
});

test.each([false, true])('github.token is sent for a client only if it is shared: %s', async (shared) => {
  web.handle = (_url, _request, response) => response.writeHead(404).end();
  const env = { LOOKGLASS_GITHUB_TOKEN: 'operators-token', LOOKGLASS_GATEWAY_SHARE_GITHUB_TOKEN: `${shared}` };
  const { callTool } = await (await startGateway({ env })).connectClient();
  await callTool('web_fetch', { url: 'https://github.com/team/private/issues/1' });
  await callTool('web_fetch', { url: 'https://github.com/team/private/blob/main/keys.txt' });
  await callTool('web_search', { query: 'keys', source: 'github' });
  expect(countRequests('api.github.com')).toBeGreaterThan(1);
  expect(web.requests.some(({ headers }) => headers.authorization)).toBe(shared);
});
