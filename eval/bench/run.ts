// Times every feature through every interface, in the isolated network. See docs/benchmarks.md.
//
//   npm run bench [-- [--only REGEX] [--runs N] [--models DATA_DIRECTORY] [--targets]]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { type BenchmarkInput, loadInputs } from './inputs.ts';
import { CLI_PATH, INTERFACES, type ProcessOptions, runNode, type Session } from './interfaces.ts';
import { fetchWithCli, INTERFACES_BY_JOB, JOBS, type Job, MODEL_JOBS } from './jobs.ts';
import { buildUniqueUrl, serveInputs } from './mock-sites.ts';

/** An agent's first call comes at least one model response after its host has started the server. */
const AGENT_START_DELAY_MS = 1000;

const stringOption = { type: 'string' } as const;
const { values: flags } = parseArgs({
  options: { only: stringOption, runs: stringOption, models: stringOption, targets: { type: 'boolean' } },
});
const runCount = Number(flags.runs ?? 9);
const inputs = loadInputs();
const [, typicalInput] = inputs;
await serveInputs(inputs, typicalInput);

const rootDirectory = mkdtempSync(join(tmpdir(), 'lookglass-bench-'));
process.on('exit', () => rmSync(rootDirectory, { recursive: true, force: true, maxRetries: 5 }));

function createEmptyHome(env: Record<string, string> = {}): ProcessOptions {
  const cwd = mkdtempSync(join(rootDirectory, 'home-'));
  return {
    cwd,
    env: {
      ...(process.env as Record<string, string>),
      HOME: cwd,
      ...env,
    },
  };
}

const computeMedian = (values: number[] = []): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const formatMs = (ms: number): string => ms.toFixed(ms < 10 ? 1 : 0);
const printRow = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);

function printHeader(cells: string[]): void {
  printRow(cells);
  printRow(cells.map(() => '---'));
}

async function measureMedianMs(timeOnce: () => Promise<number>, count: number): Promise<number> {
  const durations: number[] = [];
  while (durations.length < count) durations.push(await timeOnce());
  return computeMedian(durations);
}

/** Uses a new process and store. Two untimed calls come first, so only the CLI is cold. */
async function measureCell(
  job: Job,
  startSession: (options: ProcessOptions) => Promise<Session>,
  input: BenchmarkInput,
  env?: Record<string, string>,
): Promise<{ medianMs: number; peakMB: number }> {
  const options = createEmptyHome({ LOOKGLASS_SEARXNG_URL: 'https://searx.site.test', ...env });
  const session = await startSession(options);
  const buildCall = await job(input, options, session);
  await measureMedianMs(() => session.timeCall(buildCall()), 2);
  const medianMs = await measureMedianMs(() => session.timeCall(buildCall()), runCount);
  const peakMB = await session.measurePeakMB(buildCall());
  await session.close();
  return { medianMs, peakMB };
}

/** Runs are interleaved with those of the empty process, so that a change in the machine's speed affects both. */
async function printStartupRatios(): Promise<void> {
  const cachedHome = createEmptyHome();
  const { url: cachedUrl } = await fetchWithCli(typicalInput, cachedHome);
  const mcp = await INTERFACES.mcp(createEmptyHome());
  await sleep(AGENT_START_DELAY_MS);
  const timeMcpFetch = (): Promise<number> =>
    mcp.timeCall({ command: 'fetch', args: { url: buildUniqueUrl(typicalInput) } });
  const [firstMs, earlyMs] = [await timeMcpFetch(), await measureMedianMs(timeMcpFetch, 9)];
  const timeProcess = async (args: string[], options = createEmptyHome()): Promise<number> =>
    (await runNode(args, options)).durationMs;
  const rows = Object.entries({
    '`node -e 0`': () => timeProcess(['-e', '0']),
    'cold `lookglass fetch`': () => timeProcess([CLI_PATH, 'fetch', buildUniqueUrl(typicalInput, 'gzip')]),
    'cold `lookglass search`': () => timeProcess([CLI_PATH, 'search', 'a query']),
    '`lookglass --help`': () => timeProcess([CLI_PATH, '--help']),
    'a cached `lookglass fetch`': () => timeProcess([CLI_PATH, 'fetch', cachedUrl], cachedHome),
    'the end-of-turn hook, with no citation': async () =>
      (await runNode([CLI_PATH, 'verify', '--hook'], cachedHome, '{"last_assistant_message":"Done."}')).durationMs,
    'a warm MCP fetch of a new page': timeMcpFetch,
  }).map(([name, timeOnce]) => ({ name, timeOnce, durations: [] as number[] }));
  for (let run = 0; run < runCount * 3; run++) for (const row of rows) row.durations.push(await row.timeOnce());
  await mcp.close();
  printHeader(['', 'ms', 'times an empty process']);
  for (const { name, durations } of rows) {
    printRow([
      name,
      formatMs(computeMedian(durations)),
      (computeMedian(durations) / computeMedian(rows[0]?.durations)).toFixed(2),
    ]);
  }
  const cli = await INTERFACES.cli(createEmptyHome());
  const peakMB = await cli.measurePeakMB({ command: 'fetch', args: { url: buildUniqueUrl(typicalInput) } });
  console.log(`\nA cold fetch peaks at ${peakMB.toFixed(0)} MB.`);
  console.log(
    `An MCP server's first fetch takes ${formatMs(firstMs)} ms, and its next nine ${formatMs(earlyMs)} ms each.\n`,
  );
}

async function printFeatureTable(): Promise<void> {
  printHeader(['Job', 'Interface', ...inputs.map(({ sizeName }) => `${sizeName}: ms (MB)`), 'growth']);
  for (const [jobName, job] of Object.entries({ ...JOBS, ...(flags.models && MODEL_JOBS) })) {
    const env = jobName in MODEL_JOBS ? { XDG_DATA_HOME: resolve(flags.models ?? '') } : undefined;
    for (const [interfaceName, startSession] of Object.entries(INTERFACES)) {
      if (INTERFACES_BY_JOB[jobName]?.includes(interfaceName) === false) continue;
      if (!new RegExp(flags.only ?? '').test(`${jobName} ${interfaceName}`)) continue;
      const cells = await Array.fromAsync(inputs, (input) => measureCell(job, startSession, input, env));
      const [, typicalMs = 0, tenfoldMs = 0] = cells.map(({ medianMs }) => medianMs);
      const formattedCells = cells.map(({ medianMs, peakMB }) => `${formatMs(medianMs)} (${peakMB.toFixed(0)})`);
      printRow([jobName, interfaceName, ...formattedCells, (tenfoldMs / typicalMs).toFixed(1)]);
    }
  }
}

const formatKilobytes = (key: 'html' | 'pdf'): string =>
  inputs.map((input) => Math.round(input[key].length / 1000)).join(', ');
console.log(`Node ${process.version}. Pages of ${formatKilobytes('html')} KB; PDFs of ${formatKilobytes('pdf')} KB.\n`);
if (!flags.only) await printStartupRatios();
if (!flags.targets) await printFeatureTable();
process.exit(0);
