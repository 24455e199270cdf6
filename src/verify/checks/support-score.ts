import { getLexiconEntry } from '../../text/lexicon.ts';
import { type AlignedClause, getTermProximity } from '../evidence/alignment.ts';
import { hasTerm, sumValues } from '../evidence/sentence-index.ts';
import { comparePolarity } from './polarity.ts';
import model from './support-weights.json' with { type: 'json' };

const HEDGE_WORD = /\b(?:may|can|could|might|should|often|such as|some|various|help|important)\b/gi;

const computeMean = (values: number[]): number => sumValues(values) / (values.length || 1);

function matchTerms({ claim: { tokens }, from, to, candidates, sources }: AlignedClause) {
  const getProximity = (term: string): number => (candidates[0] ? getTermProximity(term, candidates[0]) : 0);
  return tokens.slice(from, to).flatMap((token, offset) => {
    const { term, key, numeric } = token;
    if (!term) return [];
    const { rarity, related } = getLexiconEntry(term);
    const similarity = Math.max(0, ...related.map(([other, value]) => (getProximity(other) ? value : 0)));
    const nextKey = tokens[from + offset + 1]?.key;
    const hasBigram = candidates.some(({ tokens: others }) =>
      others.some((other, index) => other.key === key && (!nextKey || others[index + 1]?.key === nextKey)),
    );
    // `checkEntities` compares values, and accepts them in other units.
    const isMissing = !hasTerm(sources, term);
    const gap = isMissing && !numeric ? 1 - similarity : 0;
    const isEquivalent =
      (isMissing && numeric) || candidates[0]?.tokens.some((other) => comparePolarity(token, other) === 'same');
    return { rarity, hasBigram, gap, proximity: isEquivalent ? 1 : getProximity(term) };
  });
}

/** Returns the inputs of the model, by their names in support-weights.json. */
export function computeSupportFeatures(clauses: AlignedClause[]): Record<string, number> {
  const clauseTerms = clauses.map(matchTerms).filter((group) => group.length > 0);
  const terms = clauseTerms.flat();
  const text = [...new Set(clauses.map(({ claim }) => claim.text))].join(' ');
  const sourceChars = sumValues(clauses[0]?.sources.map((source) => source.text.length) ?? []);
  return {
    proximity: computeMean(terms.map(({ proximity }) => proximity)),
    worstClause: Math.min(1, ...clauseTerms.map((group) => computeMean(group.map(({ proximity }) => proximity)))),
    bigrams: computeMean(terms.map(({ hasBigram }) => Number(hasBigram))),
    missing: computeMean(terms.map(({ rarity, gap }) => rarity * gap)),
    rareMissing: Math.log1p(sumValues(terms.map(({ rarity, gap }) => rarity ** 2 * gap))),
    hedges: Math.log1p(text.match(HEDGE_WORD)?.length ?? 0),
    claimSize: Math.log1p(terms.length),
    sourceSize: Math.log(Math.max(400, sourceChars)),
  };
}

/**
 * Returns how well the wording matches, from 0 to 1. A fact in developer documentation is in one unit. One in prose may
 * be spread over the text, so a logistic regression (eval/claims/fit.ts) weighs several kinds of overlap.
 */
export function computeSupportScore(features: Record<string, number>, isTechnical: boolean): number {
  const { proximity = 0, worstClause = 0 } = features;
  if (isTechnical || proximity >= 0.95 || proximity === 0) return (proximity + Math.min(proximity, worstClause)) / 2;
  const products = Object.entries(model.weights).map(([name, weight]) => weight * (features[name] ?? 0));
  return 1 / (1 + Math.exp(-model.bias - sumValues(products)));
}
