// Scores answers from installed packages, and times them. Run install-packages first.
//   test/support/isolate-network node eval/packages/score.ts QUESTIONS.jsonl DIRECTORY [ID_TO_PRINT]
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createWeb } from '../../src/index.ts';
import { formatFetchResult } from '../../src/tools/fetch/format.ts';
import { formatToolArgument } from '../../src/tools/tool.ts';

interface Question {
  id: string;
  purl: string;
  question: string;
  expected: string;
  unexpected?: string;
}

const [questionFile = '', directory = '', printedId] = process.argv.slice(2);
const projectDirectory = resolve(directory);
// The ecosystems' caches are then those in that directory.
process.env.HOME = projectDirectory;
for (const name of ['CARGO_HOME', 'GOPATH', 'GOMODCACHE', 'MAVEN_OPTS']) delete process.env[name];
// A repository has no stable content to score, so only the packages themselves are read.
const web = createWeb({ projectDirectory, blockedDomains: ['github.com'] });

const questions = readFileSync(questionFile, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as Question);
const rows = [];
for (const { id, purl, question, expected, unexpected } of questions) {
  const startMs = performance.now();
  const reply = formatFetchResult(await web.fetch(purl, { query: question }), formatToolArgument);
  const ms = Math.round(performance.now() - startMs);
  const text = reply.replace(/\s+/g, ' ');
  const passed = new RegExp(expected).test(text) && !(unexpected && new RegExp(unexpected).test(text));
  rows.push({ id, passed, chars: reply.length, ms });
  if (printedId && id.match(printedId)) console.log(`${question}\n${reply}\n`);
}
await web.close();
console.table(rows);
const meanChars = Math.round(rows.reduce((sum, { chars }) => sum + chars, 0) / rows.length);
console.log(
  `${rows.filter(({ passed }) => passed).length} of ${rows.length} answered, ${meanChars} characters on average`,
);
