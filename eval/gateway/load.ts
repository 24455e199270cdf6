// Load test of the built gateway, on loopback:
//   node eval/gateway/load.ts [--store files|memory|EXECUTABLE] [--only rate|stall|soak] [--profile DIRECTORY]
// `--baseline CLI_PATH` instead compares the rates with those of another build's dist/cli.js.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { getDataPath, importScorer } from '../data-directory.ts';
import { type McpRevision, REVISIONS, spawnGateway, startOrigin, startStore } from './servers.ts';

const CONNECTION_COUNT = 16;
const MAX_RUN_SECONDS = 400;
const COMPARISON_ROUND_COUNT = 5;
const { values: options } = parseArgs({
  options: {
    store: { type: 'string', default: 'redis-server' },
    only: { type: 'string' },
    profile: { type: 'string' },
    baseline: { type: 'string' },
  },
});

const scorer = await importScorer<{ pages(directory: string): Iterable<{ html: string }> }>('score-pages.mjs');

/** Pages of 80 to 120 KB, split at each `</p>`, where the origin inserts a serial number that makes a download unique. */
const samples = Array.from(scorer.pages(getDataPath('corpora/pages/wcxb')), ({ html }) => html)
  .filter((html) => Buffer.byteLength(html) >= 80_000 && Buffer.byteLength(html) <= 120_000)
  // A comparison warms two gateways, so it takes a quarter of the pages.
  .filter((_, index) => !options.baseline || index % 4 === 0)
  .map((html) => html.split('</p>'));
const sampleBuffers = samples.map((segments) => segments.map((segment) => Buffer.from(segment)));

/** Builds 9 MB of paragraphs from the samples, so that nearly all of the page is main content. */
function buildLargePage(): Buffer {
  const paragraphs = samples.flat().flatMap((segment) => segment.match(/<p>[^<]{200,}$/) ?? []);
  const segments = ['<!doctype html><title>A long manual</title><main>'];
  for (let byteCount = 0, index = 0; byteCount < 9e6; index++) {
    const segment = `${index % 20 ? '' : `<h2>Part ${index}</h2>`}${paragraphs[index % paragraphs.length]} (${index})</p>`;
    segments.push(segment);
    byteCount += Buffer.byteLength(segment);
  }
  return Buffer.from(segments.join(''));
}

const largePage = buildLargePage();
const origin = await startOrigin(({ pathname }) => {
  const [, page, serial] = pathname.split('/');
  if (page === 'large') return Buffer.concat([largePage, Buffer.from(`<p>This is the end of edition ${serial}.</p>`)]);
  const marker = Buffer.from(` ${serial}</p>`);
  const segments = sampleBuffers[Number(page)] ?? [];
  return Buffer.concat(segments.flatMap((segment, index) => (index ? [marker, segment] : [segment])));
});
const settings = {
  LOOKGLASS_STORE: await startStore(options.store),
  LOOKGLASS_PROXY: origin.url,
  LOOKGLASS_READERS: 'direct',
};
const nodeFlags = options.profile ? ['--cpu-prof', `--cpu-prof-dir=${options.profile}`] : [];

let lastSerial = 0;
let failureCount = 0;
const createUniqueUrl = (page: number | 'large'): string =>
  `http://site${++lastSerial % 50}.test/${page}/${lastSerial}`;
const isSuccess = (body: string, url = ''): boolean => body.includes('"isError":false') && body.includes(url);

/** Starts a gateway and fetches each sample once. Samples without text, such as JavaScript app shells, are excluded. */
async function startWarmGateway(cliPath?: string) {
  const gateway = await spawnGateway(settings, nodeFlags, cliPath);
  const readable: { sampleIndex: number; url: string }[] = [];
  for (const sampleIndex of samples.keys()) {
    const url = createUniqueUrl(sampleIndex);
    if (isSuccess(await gateway.callTool('web_fetch', { url }), url)) readable.push({ sampleIndex, url });
  }
  console.log(`${readable.length} of ${samples.length} pages of 80 to 120 KB are readable; store: ${options.store}`);
  const getSample = (index: number) => readable[index % readable.length] as (typeof readable)[number];
  return {
    ...gateway,
    getCachedUrl: (index: number): string => getSample(index).url,
    createUncachedUrl: (index: number): string => createUniqueUrl(getSample(index).sampleIndex),
  };
}
type WarmGateway = Awaited<ReturnType<typeof startWarmGateway>>;

/** Fetches `getUrl(0)`, `getUrl(1)` and so on over concurrent connections, until it returns false. Times are in ms. */
async function measureLoad(
  gateway: WarmGateway,
  getUrl: (callIndex: number) => string | false,
  { revision, connectionCount = CONNECTION_COUNT }: { revision?: McpRevision; connectionCount?: number } = {},
) {
  const durationsMs: number[] = [];
  const initial = {
    ms: performance.now(),
    cpuMs: gateway.getCpuMs(),
    downloads: origin.getDownloadCount(),
    failureCount,
  };
  const getElapsedSeconds = (): number => (performance.now() - initial.ms) / 1000;
  let callIndex = 0;
  async function runConnection(): Promise<void> {
    for (let url = getUrl(callIndex++); url && getElapsedSeconds() < MAX_RUN_SECONDS; url = getUrl(callIndex++)) {
      const startMs = performance.now();
      const body = await gateway.callTool('web_fetch', { url }, revision);
      durationsMs.push(performance.now() - startMs);
      if (!isSuccess(body, url) && failureCount++ < 3) console.error(`${url}: ${body.slice(0, 400)}`);
    }
  }
  await Promise.all(Array.from({ length: connectionCount }, runConnection));
  durationsMs.sort((a, b) => a - b);
  const getQuantile = (fraction: number): number =>
    Number(durationsMs[Math.ceil(durationsMs.length * fraction) - 1]?.toFixed(1));
  return {
    calls: durationsMs.length,
    failed: failureCount - initial.failureCount,
    downloads: origin.getDownloadCount() - initial.downloads,
    perSecond: Math.round(durationsMs.length / getElapsedSeconds()),
    p50: getQuantile(0.5),
    p99: getQuantile(0.99),
    max: getQuantile(1),
    cpuMsPerCall: Number(((gateway.getCpuMs() - initial.cpuMs) / durationsMs.length).toFixed(2)),
  };
}

type ResultRows = Record<string, object>;

async function measureThroughput(gateway: WarmGateway): Promise<ResultRows> {
  const rows: ResultRows = {};
  for (const [label, callCount, getUrl] of [
    ['cached', 5000, gateway.getCachedUrl],
    ['new pages', 1000, gateway.createUncachedUrl],
  ] as const) {
    for (const revision of REVISIONS) {
      rows[`${label}, ${revision}`] = await measureLoad(gateway, (index) => index < callCount && getUrl(index), {
        revision,
      });
    }
  }
  return rows;
}

/** Alternates between two builds, so that a change in the machine's speed affects both. Reports each median round. */
async function compareThroughput(baselineCliPath: string): Promise<ResultRows> {
  const gateways = [await startWarmGateway(baselineCliPath), await startWarmGateway()];
  const rows: ResultRows = {};
  for (const [label, callCount, urlGetter] of [
    ['cached', 20 * samples.length, 'getCachedUrl'],
    ['new pages', 4 * samples.length, 'createUncachedUrl'],
  ] as const) {
    const builds = gateways.map((gateway) => ({ gateway, rounds: [] as Awaited<ReturnType<typeof measureLoad>>[] }));
    // Round 0 is discarded: it starts the worker threads, and runs code that is not optimized yet.
    for (let round = 0; round <= COMPARISON_ROUND_COUNT; round++) {
      for (const { gateway, rounds } of builds)
        rounds.push(await measureLoad(gateway, (index) => index < callCount && gateway[urlGetter](index)));
    }
    const [baseline, current] = builds.map(
      ({ rounds }) => rounds.slice(1).toSorted((a, b) => a.perSecond - b.perSecond)[COMPARISON_ROUND_COUNT >> 1],
    );
    if (!baseline || !current) continue;
    rows[`${label}, baseline`] = baseline;
    rows[`${label}, this build`] = { ...current, ratio: Number((current.perSecond / baseline.perSecond).toFixed(2)) };
  }
  for (const gateway of gateways) await gateway.stopGateway();
  return rows;
}

/** Measures the latency of cached calls while another client works on 9 MB pages. */
async function measureStalls(gateway: WarmGateway): Promise<ResultRows> {
  async function measureDuring(runLongCall: () => Promise<string>, connectionCount = 1): Promise<object> {
    let isRunning = true;
    const load = measureLoad(gateway, (index) => isRunning && gateway.getCachedUrl(index), { connectionCount });
    const startMs = performance.now();
    for (let run = 0; run < 3; run++) if (!isSuccess(await runLongCall())) failureCount++;
    const longCallMs = Math.round((performance.now() - startMs) / 3);
    isRunning = false;
    const { calls, p50, p99, max } = await load;
    return { connectionCount, calls, p50, p99, max, longCallMs };
  }
  await measureLoad(gateway, (index) => index < 2000 && gateway.getCachedUrl(index));
  const fetchPage = (args: object): Promise<string> => gateway.callTool('web_fetch', args);
  const fetchNewLargePage = (): Promise<string> => fetchPage({ url: createUniqueUrl('large') });
  const rows: ResultRows = {
    'download and convert': await measureDuring(fetchNewLargePage),
    'the same, under load': await measureDuring(fetchNewLargePage, CONNECTION_COUNT),
  };
  const url = createUniqueUrl('large');
  await fetchPage({ url });
  const answer = `[This is the end of edition ${url.split('/').at(-1)}.](${url})`;
  return {
    ...rows,
    'page 2': await measureDuring(() => fetchPage({ url, page: 2 })),
    query: await measureDuring(() => fetchPage({ url, query: 'how does the edition end' })),
    verify: await measureDuring(() => gateway.callTool('web_verify', { answer })),
  };
}

/** Samples memory and file descriptors over 20,000 calls, of which one in four is for a new page. */
async function measureResourceGrowth(gateway: WarmGateway): Promise<ResultRows> {
  const rows: ResultRows = {};
  const getUrl = (index: number): string | false =>
    index < 2000 && (index % 4 ? gateway.getCachedUrl(index) : gateway.createUncachedUrl(index / 4));
  for (let callCount = 2000; callCount <= 20_000; callCount += 2000) {
    const revision = callCount % 4000 ? '2026-07-28' : '2025-11-25';
    const { failed, perSecond } = await measureLoad(gateway, getUrl, { revision });
    const originConnections = await origin.getConnectionCount();
    rows[`${callCount} calls`] = { failed, perSecond, ...gateway.getResourceUsage(), originConnections };
  }
  return rows;
}

if (options.baseline) {
  console.table(await compareThroughput(resolve(options.baseline)));
  process.exit(failureCount > 0 ? 1 : 0);
}
const scenarios = Object.entries({ rate: measureThroughput, stall: measureStalls, soak: measureResourceGrowth }).filter(
  ([name]) => !options.only || name === options.only,
);
if (scenarios.length === 0) throw new Error(`--only must be rate, stall or soak, not ${options.only}.`);
for (const [, measureScenario] of scenarios) {
  const gateway = await startWarmGateway();
  console.table(await measureScenario(gateway));
  await gateway.stopGateway();
}
process.exit(failureCount > 0 ? 1 : 0);
