import { expect, test, vi } from 'vitest';
import { runCli } from '../../support/cli.ts';
import { buildArticle, sendHtml } from '../../support/fetch.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createDefaultWeb } from '../../support/site-routes.ts';

const network = await startIsolatedNetwork();
const resolveExceptSlowNames = (hostname) =>
  hostname.startsWith('slow') ? null : hostname.startsWith('inner') ? ['127.0.0.1'] : undefined;

test('the CLI exits with its own code without waiting for an unanswered lookup', async () => {
  network.resolve = resolveExceptSlowNames;
  // The resolver would send the query again after 5 s.
  const env = { RES_OPTIONS: 'timeout:5 attempts:2' };
  const { code, json } = await runCli(['fetch', 'https://slow.site.test/', '--timeout', '700', '--json'], { env });
  expect([code, json.reason]).toEqual([3, 'timeout']);
  expect(network.lookups.length).toBeLessThanOrEqual(2);
});

test('unanswered lookups block neither DNS nor the hosts file, and addresses are still validated', async () => {
  network.resolve = resolveExceptSlowNames;
  network.handle = (_url, _request, response) => sendHtml(response, buildArticle());
  const client = createDefaultWeb({ allowHosts: ['localhost'] });
  let settledCount = 0;
  for (let index = 0; index < 6; index++) client.fetch(`https://slow${index}.site.test/`).then(() => settledCount++);
  await vi.waitFor(() => expect(new Set(network.lookups).size).toBe(6), { timeout: 8000 });
  const results = await Promise.all(
    ['https://site.test/', 'http://localhost/', 'https://inner.site.test/'].map((url) => client.fetch(url)),
  );
  expect(results.map(({ status, reason }) => reason ?? status)).toEqual(['found', 'found', 'unsafe_address']);
  expect(settledCount).toBe(0);
});
