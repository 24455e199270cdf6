// Prints cross-validated accuracy. Usage, after train.ts: node eval/pages/score.ts

import { listDataSets, readPages } from './corpus.ts';
import { extractHeldOut } from './held-out.ts';
import { scorePage, summarizeScores } from './metrics.ts';

for (const dataSet of listDataSets()) {
  const scores = summarizeScores(Array.from(readPages(dataSet), (page) => scorePage(page, extractHeldOut(page))));
  const columns = Object.entries(scores).map(([name, value]) => `${name} ${value.toFixed(3)}`);
  console.log(`${dataSet}: ${columns.join(', ')}`);
}
