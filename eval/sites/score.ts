// Scores site search in one process, on a corpus of sites.json and questions.jsonl. See docs/site-search.md.
//
//   node eval/sites/score.ts CORPUS_DIR SITES_DIR [NAME,NAME]
import { type Row, scoreSites } from './score-sites.ts';

const [corpusDirectory = '', sitesDirectory = '', siteNames] = process.argv.slice(2);
const rows = await scoreSites(corpusDirectory, sitesDirectory, siteNames?.split(','));
for (const { id, isAnswered, isInTop3, question } of rows)
  if (!isAnswered || !isInTop3) console.log(`${id} answered=${isAnswered} top3=${isInTop3} ${question}`);

const computeMean = (values: number[]): number =>
  Number((values.reduce((a, b) => a + b, 0) / values.length).toFixed(1));
const summarizeRows = (subset: Row[]): Record<string, number> => ({
  questions: subset.length,
  answered: subset.filter((row) => row.isAnswered).length,
  pageInTop3: subset.filter((row) => row.isInTop3).length,
  laterRequests: computeMean(subset.filter((row) => !row.isFirst).map((row) => row.requestCount)),
  replyChars: computeMean(subset.map((row) => row.replyChars)),
});
const groups = [
  ...Map.groupBy(rows, (row) => row.name),
  ...Map.groupBy(rows, (row) => row.kind),
  ['all', rows] as const,
];
console.table(Object.fromEntries(groups.map(([label, subset]) => [label, summarizeRows(subset)])));
