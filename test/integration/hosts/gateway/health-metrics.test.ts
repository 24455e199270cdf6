import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../../support/cli.ts';
import { ALICE, startGateway } from '../../../support/gateway.ts';
import { createFixedHandler, startPublicSiteProxy, startServer } from '../../../support/server.ts';

test('/health probes each service without a search, and returns only the status without a token', async () => {
  let status = 200;
  const searxng = await startServer((_request, response) => response.writeHead(status).end('OK'));
  const crawl4ai = await startServer(createFixedHandler('{"status":"ok"}', 'application/json'));
  const env = {
    LOOKGLASS_GATEWAY_TOKENS: ALICE,
    LOOKGLASS_SEARXNG_URL: `${searxng.url}/searx/`,
    LOOKGLASS_CRAWL4AI_URL: crawl4ai.url,
    LOOKGLASS_BRAVE_KEY: 'a-key',
  };
  const { getHealth } = await startGateway({ env });
  expect(await getHealth(ALICE)).toEqual({
    status: 'ok',
    store: { status: 'ok' },
    services: { searxng: { status: 'ok' }, crawl4ai: { status: 'ok' }, brave: { status: 'unchecked' } },
  });
  await Promise.all(Array.from({ length: 50 }, () => getHealth()));
  expect(searxng.requests.length).toBeLessThan(25);
  expect(new Set([...searxng.requests, ...crawl4ai.requests].map(({ url }) => url))).toEqual(
    new Set(['/searx/healthz', '/health']),
  );

  status = 502;
  await expect.poll(() => getHealth('a-wrong-token'), { timeout: 20_000 }).toEqual({ status: 'degraded' });
  expect((await getHealth(ALICE)).services.searxng).toEqual({
    status: 'down',
    message: expect.stringContaining('502'),
  });

  crawl4ai.server.closeAllConnections();
  crawl4ai.server.close();
  const withoutAddress = { status: 'down', message: 'Its health check failed (network).' };
  await expect
    .poll(async () => (await getHealth(ALICE)).services.crawl4ai, { timeout: 20_000 })
    .toEqual(withoutAddress);
});

test('with a store that cannot be written, /health reports degraded and fetch still works', async () => {
  const site = await startPublicSiteProxy((_url, ...exchange) => createFixedHandler('<p>Still here.</p>')(...exchange));
  const file = join(createTempDirectory(), 'a-file');
  writeFileSync(file, '');
  const gateway = await startGateway({ env: { LOOKGLASS_STORE_DIR: file, LOOKGLASS_PROXY: site.url } });
  expect(await gateway.getHealth()).toMatchObject({ status: 'degraded', store: { status: 'down' } });
  await expect.poll(gateway.getLog, { timeout: 20_000 }).toContain('The store cannot be used');
  const { callTool } = await gateway.connectClient();
  expect((await callTool('web_fetch', { url: 'http://site.test/' })).text).toContain('Still here.');
});

test('/metrics counts calls, outcomes, latency, cache hits and cooldowns, and names no query or URL', async () => {
  const site = await startPublicSiteProxy((url, request, response) =>
    createFixedHandler('<p>Here.</p>', 'text/html', url.pathname === '/secret-path' ? 200 : 404)(request, response),
  );
  const searxng = await startServer((_request, response) => response.writeHead(429, { 'retry-after': '60' }).end());
  const gateway = await startGateway({ env: { LOOKGLASS_FETCH_PROXY: site.url, LOOKGLASS_SEARXNG_URL: searxng.url } });
  const { callTool } = await gateway.connectClient();
  for (const path of ['secret-path', 'secret-path', 'secret-gone'])
    await callTool('web_fetch', { url: `http://secret.test/${path}` });
  await callTool('web_fetch', { secret: 1 });
  await callTool('web_search', { query: 'secret words' });
  await callTool('secret_tool', {}).catch(() => {});
  await gateway.sendRequest('/secret');

  const { body, headers } = await gateway.sendRequest('/metrics');
  const samples = body.split('\n').filter((line) => line && !line.startsWith('#'));
  expect(headers['content-type']).toContain('version=0.0.4');
  expect(body).not.toContain('secret');
  for (const line of samples) expect(line).toMatch(/^lookglass_\w+(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [\d.]+$/);
  expect(samples.map((line) => line.replace('lookglass_', ''))).toEqual(
    expect.arrayContaining([
      'calls_total{tool="web_fetch",status="found",reason=""} 2',
      'calls_total{tool="web_fetch",status="nothing",reason="not_found"} 1',
      'calls_total{tool="web_fetch",status="bad_usage",reason=""} 1',
      'calls_total{tool="web_search",status="could_not_look",reason="rate_limited"} 1',
      'call_seconds_bucket{tool="web_fetch",le="+Inf"} 4',
      'call_seconds_count{tool="web_fetch"} 4',
      'cache_hits_total{tool="web_fetch"} 1',
      'attempts_total{via="direct",outcome="found"} 1',
      'cooldowns_total{via="searxng"} 1',
      'refusals_total{reason="path"} 1',
      'store_up 1',
    ]),
  );
});
