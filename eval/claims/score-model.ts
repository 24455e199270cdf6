// Scores verify with the installed entailment model, and times it. Needs a build.
//   node eval/claims/score-model.ts [SET...]
import { createWeb } from '../../src/index.ts';
import { isModelInstalled } from '../../src/models/model-registry.ts';
import { type DocumentationClaim, readDocumentationClaims } from './data.ts';

const CLAIMS_PER_ANSWER = 30;

if (!isModelInstalled('entailment')) throw new Error('Run `lookglass install entailment` first.');
const web = createWeb({ timeout: 120_000 });

async function verifyClaims(claims: DocumentationClaim[]) {
  const paragraphs: string[] = [];
  for (const { claim, evidence } of claims)
    paragraphs.push(`${claim.replace(/\.$/, '')} [${await web.addSource({ text: evidence })}].`);
  const startMs = performance.now();
  const report = await web.verify(paragraphs.join('\n\n'));
  const durationMs = performance.now() - startMs;
  const rows = claims.map(({ supported }, index) => {
    const parts = report.claims.filter(({ line }) => line === 2 * index + 1);
    const isSupported = parts.length > 0 && parts.every(({ verdict }) => verdict === 'supported');
    return { isTrue: supported, isSupported, isFailed: parts.some(({ failed }) => failed) };
  });
  return { rows, durationMs };
}

for (const setName of process.argv.length > 2 ? process.argv.slice(2) : ['docs-dev', 'tuning', 'held-out']) {
  const claims = await readDocumentationClaims([setName]);
  const answers = [];
  for (let start = 0; start < claims.length; start += CLAIMS_PER_ANSWER)
    answers.push(await verifyClaims(claims.slice(start, start + CLAIMS_PER_ANSWER)));
  const rows = answers.flatMap((answer) => answer.rows);
  const computePercentage = (isTrue: boolean, key: 'isSupported' | 'isFailed'): number => {
    const group = rows.filter((row) => row.isTrue === isTrue);
    return Number(((100 * group.filter((row) => row[key]).length) / group.length).toFixed(1));
  };
  console.log(setName, {
    falseSupported: computePercentage(false, 'isSupported'),
    trueSupported: computePercentage(true, 'isSupported'),
    falseFailed: computePercentage(false, 'isFailed'),
    trueFailed: computePercentage(true, 'isFailed'),
    answerMs: answers.map(({ durationMs }) => Math.round(durationMs)).join(' '),
  });
}
await web.close();
