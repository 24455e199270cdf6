// Prints the nDCG@10 and latency of the installed reranker (`lookglass install rerank`). Needs a build.
//   node eval/rerank/score.ts [--candidates N] [--time-only]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { CallContext } from '../../src/core/call-context.ts';
import { createModelWorkerPool } from '../../src/core/worker-pool.ts';
import type { TextPair } from '../../src/models/model-registry.ts';
import { runModel } from '../../src/models/model-task.ts';
import { getDataPath } from '../data-directory.ts';

/** One line of the data file. `candidates` are in the search engine's order; `ideal` holds the best possible grades. */
interface JudgedQuery {
  source: string;
  query: string;
  ideal: number[];
  candidates: { text: string; grade: number }[];
}

const { values: flags } = parseArgs({
  options: { candidates: { type: 'string', default: '100' }, 'time-only': { type: 'boolean' } },
});
const lines = `${gunzipSync(readFileSync(getDataPath('corpora/rerank/dev.jsonl.gz')))}`.trim().split('\n');
const queries = lines.map((line): JudgedQuery => JSON.parse(line));
const workers = createModelWorkerPool();

async function scoreCandidates({ query, candidates }: JudgedQuery, count: number): Promise<number[]> {
  const pairs = candidates.slice(0, count).map(({ text }): TextPair => [query, text]);
  const output = await CallContext.run(600_000, {}, (call) => runModel({ name: 'rerank', pairs }, workers, call));
  if (!output.ok) throw new Error(output.message);
  return output.value.logits.flat();
}

const computeDcg = (grades: number[]): number =>
  grades.slice(0, 10).reduce((sum, grade, rank) => sum + grade / Math.log2(rank + 2), 0);
const computeMean = (values: number[]): number => Number((values.reduce((a, b) => a + b) / values.length).toFixed(4));
const computeMedian = (values: number[]): number =>
  Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0);

async function measureNdcg(judgedQueries: JudgedQuery[]): Promise<object> {
  const [engine, reranked]: [number[], number[]] = [[], []];
  for (const judged of judgedQueries) {
    const scores = await scoreCandidates(judged, Number(flags.candidates));
    const rows = scores.map((score, index) => ({ score, grade: judged.candidates[index]?.grade ?? 0 }));
    const computeNdcg = (ranking: typeof rows): number =>
      computeDcg(ranking.map(({ grade }) => grade)) / computeDcg(judged.ideal);
    engine.push(computeNdcg(rows));
    reranked.push(computeNdcg(rows.toSorted((a, b) => b.score - a.score)));
  }
  return { queries: judgedQueries.length, engine: computeMean(engine), reranked: computeMean(reranked) };
}

async function measureLatency(): Promise<object> {
  const durationsMs: number[] = [];
  await scoreCandidates(queries[0] as JudgedQuery, 20);
  for (const judged of queries.slice(0, 11)) {
    const startMs = performance.now();
    await scoreCandidates(judged, 20);
    durationsMs.push(performance.now() - startMs);
  }
  return { medianMs: computeMedian(durationsMs), maxMs: Math.round(Math.max(...durationsMs)) };
}

const report: Record<string, object> = { twentyCandidates: await measureLatency() };
for (const [source, judgedQueries] of flags['time-only'] ? [] : Map.groupBy(queries, ({ source }) => source))
  report[source] = await measureNdcg(judgedQueries);
console.log(JSON.stringify(report));
await workers.close();
