// Benchmarks the SQLite store: node eval/gateway/store.ts
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SqliteStore } from '../../src/store/sqlite/sqlite-store.ts';

const DAY_MS = 24 * 3600 * 1000;

function computePercentile(values: number[], fraction: number): number {
  return Number(values.toSorted((a, b) => a - b)[Math.floor(values.length * fraction)]?.toFixed(2));
}

/** Measures the duration of `operation`, and the longest time for which each run blocks the event loop. */
async function measureOperation(runCount: number, operation: (index: number) => Promise<unknown>): Promise<object> {
  const durationsMs: number[] = [];
  const blockedMs: number[] = [];
  const cpuStart = process.cpuUsage();
  for (let index = 0; index < runCount; index++) {
    const start = performance.now();
    let lastTick = start;
    let maxBlockedMs = 0;
    let immediate: NodeJS.Immediate | undefined;
    const recordTick = (): void => {
      maxBlockedMs = Math.max(maxBlockedMs, performance.now() - lastTick);
      lastTick = performance.now();
      immediate = setImmediate(recordTick);
    };
    recordTick();
    await operation(index);
    clearImmediate(immediate);
    durationsMs.push(performance.now() - start);
    blockedMs.push(Math.max(maxBlockedMs, performance.now() - lastTick));
  }
  const { user, system } = process.cpuUsage(cpuStart);
  return {
    meanCpuMs: Number(((user + system) / 1000 / runCount).toFixed(2)),
    medianMs: computePercentile(durationsMs, 0.5),
    p99Ms: computePercentile(durationsMs, 0.99),
    medianBlockedMs: computePercentile(blockedMs, 0.5),
  };
}

const createText = (byteCount: number): string =>
  Buffer.alloc(byteCount, 'A sentence that’s not all ASCII. ').toString();

using directory = mkdtempDisposableSync(join(tmpdir(), 'lookglass-store-'));
const store = new SqliteStore(directory.path, 200 * 2 ** 20);
const [page, book] = [createText(20_000), createText(10e6)];
const rows: Record<string, object> = {};
rows['write 10 MB'] = await measureOperation(9, (index) => store.set('cache', `book ${index}`, book, DAY_MS));
rows['read 10 MB'] = await measureOperation(9, (index) => store.get('cache', `book ${index}`));
await store.clear('cache');
rows['write 20 KB'] = await measureOperation(2000, (index) => store.set('cache', `${index}`, page, DAY_MS));
rows['read 20 KB'] = await measureOperation(2000, (index) => store.get('cache', `${index}`));
rows.lock = await measureOperation(2000, (index) => store.tryLock(`${index}`, DAY_MS));
const smallerStore = new SqliteStore(directory.path, 40e6);
rows['evict 40 MB to 32 MB'] = await measureOperation(1, () => smallerStore.set('cache', 'one more', page, DAY_MS));
await Promise.all([store.close(), smallerStore.close()]);
console.table(rows);
