// Measures the longest synchronous step on the main thread while a 6 MB page is searched, fetched and verified, with
// the SQLite store. It reports the thread's CPU time, which other load on the machine does not inflate.
// Usage: npm run build && node eval/bench/event-loop.ts
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

const PAGE_BYTES = 6_000_000;
const CLAIM = 'Service 7 closes an idle connection after 37 seconds';
const FORMATS = ['markdown', 'html'];

function buildPage(format: string): Buffer {
  const sections: string[] = [];
  for (let index = 0, length = 0; length < PAGE_BYTES; index++) {
    const text = `Service ${index} closes an idle connection after ${30 + index} seconds. Its pool — “p${index}” — retries twice.`;
    const section =
      format === 'html' ? `<h2>Service ${index}</h2><p>${text}</p>\n` : `## Service ${index}\n\n${text}\n\n`;
    sections.push(section);
    length += Buffer.byteLength(section);
  }
  return Buffer.from(sections.join(''));
}

/** Plays a search engine and, as an HTTP proxy, the site. It has its own thread, so that its work is not counted. */
async function startMockServer(): Promise<void> {
  const pages = new Map(FORMATS.map((format) => [format, buildPage(format)]));
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
    const format = searchParams.get('q')?.split(' ')[0] ?? pathname.slice(1);
    const results = [{ url: `http://site.test/${format}`, title: 'Services', content: 'Services.' }];
    if (pathname === '/search')
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ results }));
    else response.writeHead(200, { 'content-type': `text/${format}; charset=utf-8` }).end(pages.get(format));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  parentPort?.postMessage((server.address() as AddressInfo).port);
}

function getThreadCpuMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

async function measureLongestStep(label: string, runCall: () => Promise<{ status: string }>): Promise<void> {
  let [previousMs, longestMs] = [getThreadCpuMs(), 0];
  const recordStep = (): void => {
    longestMs = Math.max(longestMs, getThreadCpuMs() - previousMs);
    previousMs = getThreadCpuMs();
  };
  using _timer = setInterval(recordStep, 1);
  const { status } = await runCall();
  recordStep();
  console.log(`${label.padEnd(36)} ${status.padEnd(15)} ${longestMs.toFixed(0).padStart(4)} ms`);
}

async function runBenchmark(): Promise<void> {
  const { createWeb }: typeof import('../../src/index.ts') = await import(
    new URL('../../dist/index.js', import.meta.url).href
  );
  const server = new Worker(new URL(import.meta.url));
  const url = `http://127.0.0.1:${(await once(server, 'message'))[0]}`;
  const storeDir = mkdtempSync(join(tmpdir(), 'lookglass-'));
  const web = createWeb({
    store: 'files',
    storeDir,
    fetchProxy: url,
    searchProxy: 'direct',
    searxng: { url },
    timeout: 120_000,
  });
  for (const format of FORMATS) {
    const pageUrl = `http://site.test/${format}`;
    for (const state of ['cold', 'cached'])
      await measureLongestStep(`${format}: search, depth full, ${state}`, () =>
        web.search(`${format} ${CLAIM}`, { depth: 'full' }),
      );
    await measureLongestStep(`${format}: fetch of a section`, () => web.fetch(`${pageUrl}#Service 7`));
    await measureLongestStep(`${format}: verify`, () => web.verify(`${CLAIM} ([docs](${pageUrl})).`));
  }
  await Promise.all([web.close(), server.terminate()]);
  rmSync(storeDir, { recursive: true });
}

await (isMainThread ? runBenchmark() : startMockServer());
