import { hasUnspacedScript } from '../../text/terms.ts';
import type { PassageQuery } from '../parse-query.ts';
import type { Segment } from '../segments.ts';
import { computeSegmentFeatures, type SegmentFeatures } from './segment-features.ts';
import { findTermMatches, type TermMatches } from './term-matches.ts';

/** The coefficients of the linear model, by feature name. */
export type FeatureWeights = Record<string, number>;

export interface RankingInput {
  /** The segments to score, in ascending order. Row `n` of `features` describes segment `segmentIndexes[n]`. */
  segmentIndexes: number[];
  features: SegmentFeatures;
  /** The query words that do not occur in the document in any form. */
  missingWords: string[];
  /** The number of query terms, without `missingWords`. */
  termCount: number;
}

/** Above this count, only the best matches and their neighbors are scored, which bounds time and memory. */
const MAX_SCORED_SEGMENTS = 8_000;
const NEIGHBOR_RADIUS = 3;
/** For a very frequent term, only this many segments count toward the preselection. */
const MAX_SEGMENTS_PER_TERM = 50_000;

/** Returns the indexes of the segments with the highest IDF sum, plus their neighbors and ancestors. */
function preselectSegments(segments: Segment[], matches: TermMatches): number[] {
  const scores = new Map<number, number>();
  for (const { segmentIndexes, strengths } of matches.occurrences) {
    const matching = new Set(segmentIndexes.filter((_, occurrence) => (strengths[occurrence] ?? 0) > 0));
    for (const index of matching.values().take(MAX_SEGMENTS_PER_TERM))
      scores.set(index, (scores.get(index) ?? 0) + Math.log(1 + segments.length / matching.size));
  }
  const selected = new Set([0]);
  for (const [center] of [...scores].sort((a, b) => b[1] - a[1])) {
    if (selected.size > MAX_SCORED_SEGMENTS) break;
    const last = Math.min(center + NEIGHBOR_RADIUS, segments.length - 1);
    for (let neighbor = Math.max(0, center - NEIGHBOR_RADIUS); neighbor <= last; neighbor++)
      for (let index = neighbor; index >= 0 && !selected.has(index); index = segments[index]?.parent ?? -1)
        selected.add(index);
  }
  return [...selected].sort((a, b) => a - b);
}

/** Returns the main query words that have no match, or null if none of them has one. */
function findMissingWords({ terms }: PassageQuery, matches: TermMatches): string[] | null {
  const isFound = matches.occurrences.map(({ strengths }) => strengths.some((strength) => strength > 0));
  // One part of an identifier, such as "option" in `no_such_option`, is not a match for the identifier.
  const identifierParts = new Set(terms.flatMap(({ partIndexes = [] }) => partIndexes));
  const mainTerms = [...terms.entries()].filter(([index, { isMinor }]) => !isMinor && !identifierParts.has(index));
  const hasMatch = mainTerms.some(
    ([index, { partIndexes = [] }]) =>
      isFound[index] || (partIndexes.length > 0 && partIndexes.every((part) => isFound[part])),
  );
  // Character bigrams are not words, so they are not reported.
  return hasMatch
    ? mainTerms.flatMap(([index, { text }]) => (isFound[index] || hasUnspacedScript(text) ? [] : text))
    : null;
}

/** Computes the features of the segments to score. Returns null if no query term occurs in the document. */
export function buildRankingInput(markdown: string, segments: Segment[], query: PassageQuery): RankingInput | null {
  const matches = findTermMatches(markdown, segments, query);
  const missingWords = findMissingWords(query, matches);
  if (!missingWords) return null;
  const termCount = query.terms.length - missingWords.length;
  if (segments.length <= MAX_SCORED_SEGMENTS) {
    const features = computeSegmentFeatures(markdown, segments, query, matches);
    return { segmentIndexes: [...segments.keys()], features, missingWords, termCount };
  }
  const segmentIndexes = preselectSegments(segments, matches);
  const rowByIndex = new Map(segmentIndexes.map((index, row) => [index, row]));
  const subset = segmentIndexes
    .map((index) => segments[index] as Segment)
    .map((segment) => ({ ...segment, parent: rowByIndex.get(segment.parent) ?? -1 }));
  const features = computeSegmentFeatures(markdown, subset, query, findTermMatches(markdown, subset, query));
  return { segmentIndexes, features, missingWords, termCount };
}

/** Returns each row's softmax probability of containing the answer, divided by that of the best row. */
export function computeRelativeScores(
  { segmentIndexes, features }: RankingInput,
  weights: FeatureWeights,
): Float64Array {
  const logits = new Float64Array(segmentIndexes.length);
  for (const [name, values] of Object.entries(features)) {
    const weight = weights[name] ?? 0;
    for (let row = 0; row < logits.length; row++) logits[row] = (logits[row] ?? 0) + weight * (values[row] ?? 0);
  }
  const maxLogit = logits.reduce((a, b) => Math.max(a, b), -Infinity);
  return logits.map((logit) => Math.exp(logit - maxLogit));
}
