// Measures the latency of cached calls while the same process converts a 9 MB page or a long PDF. Needs a build.
//   node eval/pdf/event-loop-latency.ts [PDF]
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createWeb } from '../../src/index.ts';

const PARAGRAPH = '<p>A sentence with <a href="/link">a link</a>, long enough to count as the content of a page.</p>\n';
const bodies: Record<string, Buffer> = {
  '/small': Buffer.from(PARAGRAPH.repeat(100)),
  '/page': Buffer.from(PARAGRAPH.repeat(9e6 / PARAGRAPH.length)),
  '/pdf': readFileSync(process.argv[2] ?? '/opt/lookglass-ci/pdfs/R-exts.pdf'),
};
// The server is used as a proxy, so that its pages count as public and are cached.
const server = createServer((request, response) => response.end(bodies[new URL(request.url ?? '').pathname]));
await once(server.listen(0, '127.0.0.1'), 'listening');
const web = createWeb({ proxy: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, timeout: 120_000 });
await web.fetch('http://site.test/small');

const rows: Record<string, object> = {};
for (const path of ['/page', '/pdf']) {
  let status: string | undefined;
  void web.fetch(`http://site.test${path}`).then((result) => {
    status = result.status;
  });
  const latenciesMs: number[] = [];
  while (!status) {
    // Latency is measured from the scheduled start, so it includes the time that the event loop is blocked.
    const scheduledMs = performance.now() + 5;
    await sleep(5);
    await web.fetch('http://site.test/small');
    latenciesMs.push(Math.round(performance.now() - scheduledMs));
  }
  latenciesMs.sort((a, b) => a - b);
  const [p50Ms, p99Ms, maxMs] = [0.5, 0.99, 1].map(
    (quantile) => latenciesMs[Math.ceil(quantile * latenciesMs.length) - 1],
  );
  rows[path] = { status, calls: latenciesMs.length, p50Ms, p99Ms, maxMs };
}
console.table(rows);
await web.close();
server.close();
