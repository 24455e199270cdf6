// Scores the claim checker: node eval/claims/score.ts [--seed N] [--errors]
import { parseArgs } from 'node:util';
import { createWeb, type VerifyResult } from '../../src/index.ts';
import {
  evaluateClaim,
  isDefiniteMismatch,
  isFailingVerdict,
  reportEvaluation,
} from '../../src/verify/checks/check-claim.ts';
import { SentenceIndex } from '../../src/verify/evidence/sentence-index.ts';
import { type LabeledClaim, readDocumentationClaims, readDocumentationPages, readLabeledClaims } from './data.ts';
import { createRandom, type GeneratedClaim, generateClaims } from './generate.ts';

type ScoreTable = Record<string, Record<string, number>>;

const computePercentage = <T>(items: T[], predicate: (item: T) => boolean): number =>
  Number(((100 * items.filter(predicate).length) / items.length).toFixed(1));

const splitWords = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether `passage` has 70% of the words of the labelled quote. */
function isDecidingPassage(passage: string, quote: string): boolean {
  const passageWords = new Set(splitWords(passage));
  return splitWords(quote).filter((word) => passageWords.has(word)).length >= 0.7 * splitWords(quote).length;
}

/** Returns the percentages of false and true claims that are supported, that fail, and that fail definitely. */
export function scoreClaims(claims: (LabeledClaim & { quote?: string | null })[]): Record<string, number> {
  const indexes = new Map<string, SentenceIndex>();
  const items = claims.map((item) => {
    const index = indexes.getOrInsertComputed(item.evidence, (markdown) => new SentenceIndex(markdown));
    const evaluation = evaluateClaim({ text: item.claim, form: 'prose' }, [index]);
    return { ...item, ...reportEvaluation(evaluation), isDefinite: isDefiniteMismatch(evaluation) };
  });
  const [falseClaims, trueClaims] = [items.filter((item) => !item.supported), items.filter((item) => item.supported)];
  const quotedClaims = items.filter(({ quote }) => quote);
  return {
    falseSupported: computePercentage(falseClaims, ({ verdict }) => verdict === 'supported'),
    trueSupported: computePercentage(trueClaims, ({ verdict }) => verdict === 'supported'),
    falseFailed: computePercentage(falseClaims, ({ verdict }) => isFailingVerdict(verdict)),
    trueFailed: computePercentage(trueClaims, ({ verdict }) => isFailingVerdict(verdict)),
    trueDefinite: computePercentage(trueClaims, ({ isDefinite }) => isDefinite),
    passage: computePercentage(quotedClaims, ({ passage = '', quote }) => isDecidingPassage(passage, quote ?? '')),
  };
}

/** Returns the percentages of each kind of generated claim that fail the answer and that are supported. */
export async function scoreGeneratedClaims(
  seed = 1,
  onError?: (claim: GeneratedClaim, result: VerifyResult) => void,
): Promise<ScoreTable> {
  const pages = await readDocumentationPages();
  const random = createRandom(seed);
  const items: (GeneratedClaim & { isFailed: boolean; isSupported: boolean })[] = [];
  for (const [index, { text }] of pages.entries()) {
    const otherText = pages[(index + 1) % pages.length]?.text ?? '';
    const web = createWeb();
    const [id, otherId] = [await web.addSource({ text }), await web.addSource({ text: otherText })];
    for (const claim of generateClaims(text, otherText, random, 6)) {
      const result = await web.verify(`${claim.text} [${claim.kind === 'source' ? otherId : id}]`);
      const isSupported = result.ok && result.claims.every(({ verdict }) => verdict === 'supported');
      const isFailed = !result.ok;
      if (isFailed === claim.isTrue || isSupported !== claim.isTrue) onError?.(claim, result);
      items.push({ ...claim, isFailed, isSupported });
    }
    await web.close();
  }
  const groups = [
    ...Map.groupBy(items, ({ isTrue }) => (isTrue ? 'all true' : 'all mutated')),
    ...Map.groupBy(items, ({ kind }) => kind),
  ];
  return Object.fromEntries(
    groups.map(([name, group]) => [
      name,
      {
        claimCount: group.length,
        failed: computePercentage(group, ({ isFailed }) => isFailed),
        supported: computePercentage(group, ({ isSupported }) => isSupported),
      },
    ]),
  );
}

function printError(claim: GeneratedClaim, result: VerifyResult): void {
  const claims = result.claims.map(({ verdict, passage, problems }) => ({ verdict, passage, problems }));
  console.log(JSON.stringify({ ...claim, claims }));
}

if (import.meta.main) {
  const { values } = parseArgs({ options: { seed: { type: 'string', default: '1' }, errors: { type: 'boolean' } } });
  const claims = await readDocumentationClaims(['docs-dev', 'tuning', 'held-out']);
  const sets = [...Map.groupBy(claims, ({ source }) => source), ['prose', readLabeledClaims()] as const];
  console.log('Labeled claims, in %');
  console.table(Object.fromEntries(sets.map(([name, setClaims]) => [name, scoreClaims(setClaims)])));
  console.log('Claims generated from documentation pages, in %');
  console.table(await scoreGeneratedClaims(Number(values.seed), values.errors ? printError : undefined));
}
