import { extractEntities, type TokenRange } from './entities.ts';
import { countTermSentences, type IndexedSentence, type SentenceIndex, sumValues } from './sentence-index.ts';
import type { SentenceToken, TokenizedText } from './tokens.ts';

/** How much a claim's term counts, by its location relative to a position in the source. */
export const PROXIMITY = { label: 0.9, sentence: 0.75, unit: 0.55 };
const [MAX_CANDIDATES, MIN_RELATIVE_SCORE] = [10, 0.35];
/** The relative weight of the terms in other clauses, which only break ties and supply the subject. */
const OTHER_CLAUSE_WEIGHT = 0.3;
/** An identifier says what a claim is about. A word that the source lacks is usually a paraphrase. */
const [IDENTIFIER_WEIGHT, ABSENT_WORD_WEIGHT] = [2, 0.7];
/** An identifier among this many first tokens of a sentence is its subject. */
export const SUBJECT_TOKENS = 4;
const MIN_CLAUSE_TERMS = 2;
const MAX_CLAUSES = 12;
const CLAUSE_START = /^(?:and|but|so|while|whereas|becaus)$/;

/** One clause of a claim, with the source sentences that match it best. */
export interface AlignedClause extends TokenRange {
  claim: TokenizedText;
  sources: SentenceIndex[];
  /** The inverse sentence frequency of each term of the claim, normalized to a sum of 1. */
  weights: Map<string, number>;
  /** Best first. */
  candidates: IndexedSentence[];
  /** The weighted proximity of the terms to the best candidate. */
  coverage: number;
}

/** Counts the consecutive equal tokens to the left and right of `claimRange` and `sourceRange`. */
export function countMatchingNeighbors(
  claimTokens: SentenceToken[],
  claimRange: TokenRange,
  sourceTokens: SentenceToken[],
  sourceRange: TokenRange,
): { left: number; right: number } {
  const isSameToken = (a?: SentenceToken, b?: SentenceToken): boolean => a !== undefined && a.key === b?.key;
  let [left, right] = [0, 0];
  while (isSameToken(claimTokens[claimRange.from - left - 1], sourceTokens[sourceRange.from - left - 1])) left++;
  while (isSameToken(claimTokens[claimRange.to + right], sourceTokens[sourceRange.to + right])) right++;
  return { left, right };
}

/** Returns the proximity of `term` to `sentence`: 1 inside it, less in its labels or its unit, otherwise 0. */
export function getTermProximity(term: string, sentence: IndexedSentence): number {
  if (sentence.terms.has(term)) return 1;
  if (sentence.unit.subject === term || sentence.unit.labels.some((label) => label.hasLabelTerm(term)))
    return PROXIMITY.label;
  const hasTerm = ({ terms }: IndexedSentence): boolean => terms.has(term);
  return sentence.unit.sentences.some(hasTerm) || sentence.unit.labels.some(hasTerm) ? PROXIMITY.unit : 0;
}

/** Returns the weighted mean of `getProximity` over the terms of `weights` for which it is defined. */
export function computeCoverage(
  weights: Map<string, number>,
  getProximity: (term: string) => number | undefined,
): number {
  let [covered, total] = [0, 0];
  for (const [term, weight] of weights) {
    const proximity = getProximity(term);
    covered += weight * (proximity ?? 0);
    total += proximity === undefined ? 0 : weight;
  }
  return total > 0 ? covered / total : 0;
}

/** Ranks sentences by `getTermProximity`, computed from the postings. Ties go to the shorter sentence. */
function findCandidates(weights: Map<string, number>, sources: SentenceIndex[]): IndexedSentence[] {
  const best: { sentence: IndexedSentence; score: number }[] = [];
  for (const source of sources) {
    const scores = new Float32Array(source.sentences.length);
    const proximities = new Float32Array(scores.length);
    for (const [term, weight] of weights) {
      const postings = source.getPostings(term);
      if (postings.length === 0) continue;
      proximities.fill(0);
      for (const { unit } of postings)
        for (const { position } of unit.sentences)
          proximities[position] = unit.subject === term ? PROXIMITY.label : PROXIMITY.unit;
      for (const label of postings.filter(({ position, scopeEnd }) => scopeEnd > position)) {
        const proximity = label.hasLabelTerm(term) ? PROXIMITY.label : PROXIMITY.unit;
        for (let index = label.position; index <= label.scopeEnd; index++)
          proximities[index] = Math.max(proximity, proximities[index] as number);
      }
      for (const { position } of postings) proximities[position] = 1;
      for (let index = 0; index < scores.length; index++)
        scores[index] = (scores[index] as number) + weight * (proximities[index] as number);
    }
    for (let position = 0; position < scores.length; position++) {
      const coverage = scores[position] as number;
      if (coverage <= (best[MAX_CANDIDATES - 1]?.score ?? 0)) continue;
      const sentence = source.sentences[position] as IndexedSentence;
      // Example code repeats the names of a page without stating anything about them.
      const score = coverage * (sentence.unit.kind === 'code' ? 0.9 : 1) - sentence.text.length * 1e-5;
      if (score <= (best[MAX_CANDIDATES - 1]?.score ?? 0)) continue;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { sentence, score });
      best.length = Math.min(best.length, MAX_CANDIDATES);
    }
  }
  return best.flatMap(({ sentence, score }) => (score >= MIN_RELATIVE_SCORE * (best[0]?.score ?? 0) ? sentence : []));
}

/** Aligns the tokens of `claim` in `range`, by default all of them. */
export function alignClause(
  claim: TokenizedText,
  sources: SentenceIndex[],
  { from, to }: TokenRange = { from: 0, to: claim.tokens.length },
): AlignedClause {
  const sentenceCount = sumValues(sources.map(({ sentences }) => sentences.length));
  const identifiers = extractEntities(claim).filter(({ family }) => family === 'identifier');
  const weights = new Map<string, number>();
  for (const [index, { term }] of claim.tokens.entries()) {
    if (!term) continue;
    const identifier = identifiers.find((entity) => entity.from <= index && index < entity.to);
    const isInClause = (from <= index && index < to) || (identifier && identifier.from < SUBJECT_TOKENS);
    const frequency = countTermSentences(sources, term);
    const rarity = Math.log(2 + sentenceCount / Math.max(2, frequency));
    const weight =
      rarity *
      (isInClause ? 1 : OTHER_CLAUSE_WEIGHT) *
      (identifier ? IDENTIFIER_WEIGHT : frequency > 0 ? 1 : ABSENT_WORD_WEIGHT);
    weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  }
  const totalWeight = sumValues([...weights.values()]);
  for (const [term, weight] of weights) weights.set(term, weight / totalWeight);
  const candidates = findCandidates(weights, sources);
  const coverage = computeCoverage(weights, (term) => (candidates[0] ? getTermProximity(term, candidates[0]) : 0));
  return { claim, sources, from, to, weights, candidates, coverage };
}

/** Splits a sentence of several facts, so that each can be found in a different unit. */
export function splitClauses({ text, tokens }: TokenizedText): TokenRange[] {
  const countTerms = (from: number, to: number): number => tokens.slice(from, to).filter(({ term }) => term).length;
  const ranges = [{ from: 0, to: tokens.length }];
  for (const [index, { key, start }] of tokens.entries()) {
    const last = ranges.at(-1) as TokenRange;
    const gap = text.slice(tokens[index - 1]?.end, start);
    if (ranges.length === MAX_CLAUSES || text.includes(' | ') || !(CLAUSE_START.test(key) || /[;,] /.test(gap)))
      continue;
    const minTermCount = MIN_CLAUSE_TERMS + Number(key === 'and' || gap.includes(','));
    if (Math.min(countTerms(last.from, index), countTerms(index, last.to)) < minTermCount) continue;
    ranges.push({ from: index, to: last.to });
    last.to = index;
  }
  return ranges;
}
