import { findSpanIndex, getBlockBody } from '../text/markdown-blocks.ts';
import type { Excerpt } from './excerpt.ts';
import { computeRelativeScores, type FeatureWeights, type RankingInput } from './ranking/score-segments.ts';
import { introducesNextSegment, isHeadingSegment, type Segment } from './segments.ts';

/** The fraction of a segment's score that is added to each neighbor, because answers often span sentences. */
const NEIGHBOR_WEIGHT = 0.08;
/** The fraction of a paragraph's score that is added to the code after it, which rarely contains the query terms. */
const FOLLOWING_CODE_WEIGHT = 0.3;
/** The minimum relative score for selection, with and without a query term in or near the segment. */
const MIN_SCORE = 0.001;
const MIN_UNMATCHED_SCORE = 0.03;
/** A segment's priority is score / (length + overhead) ** exponent. The overhead favors sentences over fragments. */
const LENGTH_OVERHEAD_CHARS = 60;
const LENGTH_EXPONENT = 0.7;
/** A code block other than the best match is included whole only up to this fraction of `maxChars`. */
const MAX_CODE_FRACTION = 0.5;
/** The rest of `maxChars` is reserved for other matches, in case the best one is the wrong operation. */
const MAX_OPERATION_FRACTION = 0.7;
const MAX_WHOLE_TABLE_CHARS = 400;
/** The model is overconfident about its best segment, so the early stop flattens the scores with this exponent. */
const CALIBRATION_EXPONENT = 0.85;
/** The early stop's minimum probability per character, for a query of one term. Chosen with eval/passages/train.ts. */
const MIN_ANSWER_DENSITY = 9.5e-6;
/** A reply this short is filled even after the early stop, because a second call costs more. */
const MIN_REPLY_CHARS = 1_200;
/** The heading of an HTTP operation, such as `POST /pets`. */
const OPERATION_HEADING = /^`?(?:GET|PUT|POST|DELETE|OPTIONS|HEAD|PATCH|TRACE|QUERY) \//;

interface Candidate {
  index: number;
  score: number;
  priority: number;
}

/** Returns the segments that reach the minimum score, by descending priority. */
function rankCandidates(segments: Segment[], input: RankingInput, weights: FeatureWeights): Candidate[] {
  const { segmentIndexes, features } = input;
  const scores = computeRelativeScores(input, weights);
  let [blockScore, previousBlockScore] = [0, 0];
  const candidates = segmentIndexes.map((index, row) => {
    const { start, end, block } = segments[index] as Segment;
    if (start === block.start) [blockScore, previousBlockScore] = [0, blockScore];
    if (block.kind !== 'code') blockScore = Math.max(blockScore, scores[row] ?? 0);
    const codeBonus = block.kind === 'code' && start === block.start ? FOLLOWING_CODE_WEIGHT * previousBlockScore : 0;
    const previousScore = isHeadingSegment(segments[index]) ? 0 : (scores[row - 1] ?? 0);
    const nextScore = isHeadingSegment(segments[index + 1]) ? 0 : (scores[row + 1] ?? 0);
    const score = (scores[row] ?? 0) + NEIGHBOR_WEIGHT * (previousScore + nextScore) + codeBonus;
    const hasMatch = (features.near?.[row] ?? 0) + (features.specific?.[row] ?? 0) > 0.01;
    const minScore = hasMatch ? MIN_SCORE : block.kind === 'heading' ? 1 : MIN_UNMATCHED_SCORE;
    const priority = score >= minScore ? score / (end - start + LENGTH_OVERHEAD_CHARS) ** LENGTH_EXPONENT : 0;
    return { index, score, priority };
  });
  return candidates.filter(({ priority }) => priority > 0).sort((a, b) => b.priority - a.priority);
}

/** Returns the candidates whose probability of containing the answer justifies their length. */
function selectLikelyCandidates(candidates: Candidate[], segments: Segment[], termCount: number): Candidate[] {
  const totalScore = candidates.reduce((sum, { score }) => sum + score ** CALIBRATION_EXPONENT, 0);
  // A match of many terms is stronger evidence than one of few.
  const minDensity = MIN_ANSWER_DENSITY * Math.sqrt(termCount);
  return candidates.filter(({ index, score }) => {
    const { start, end } = segments[index] as Segment;
    return score ** CALIBRATION_EXPONENT / totalScore >= minDensity * (end - start + LENGTH_OVERHEAD_CHARS);
  });
}

/** Adds the operation that contains a segment, from its start: a request cannot be written from some of its fields. */
function addEnclosingOperation(excerpt: Excerpt, segmentIndex: number, maxChars: number): void {
  const { markdown, segments } = excerpt;
  const headingIndex = segments.findLastIndex((segment, index) => index <= segmentIndex && isHeadingSegment(segment));
  const heading = segments[headingIndex];
  if (!heading || !OPERATION_HEADING.test(getBlockBody(markdown, heading.block))) return;
  for (let index = headingIndex + 1; index < segments.length && !isHeadingSegment(segments[index]); index++)
    if (!excerpt.addSegments(index, index, maxChars)) return;
}

/**
 * Greedily adds segments to `excerpt` up to `maxChars`. With `stopsEarly`, adds only those likely to have the answer.
 * @returns The index of the segment with the highest score, and whether `stopsEarly` omitted a candidate.
 */
export function fillExcerpt(
  excerpt: Excerpt,
  input: RankingInput,
  weights: FeatureWeights,
  maxChars: number,
  stopsEarly = false,
): { bestIndex: number; hasMore: boolean } {
  const { markdown, segments } = excerpt;
  const candidates = rankCandidates(segments, input, weights);
  const bestIndex = candidates.reduce((a, b) => (b.score > a.score ? b : a)).index;

  /** Adds an inclusive range of segments. A range that ends in code or a small table is extended to the whole block. */
  const addRange = (first: number, last: number, maxChars: number): boolean => {
    const { block } = segments[last] as Segment;
    const hasBest = first <= bestIndex && bestIndex <= last;
    const maxCodeChars = maxChars * (hasBest ? 1 : MAX_CODE_FRACTION);
    const maxWholeChars = block.kind === 'code' ? maxCodeChars : block.kind === 'table' ? MAX_WHOLE_TABLE_CHARS : 0;
    if (block.end - block.start > maxWholeChars) return excerpt.addSegments(first, last, maxChars);
    const blockFirst = Math.min(first, findSpanIndex(segments, block.start));
    if (excerpt.addSegments(blockFirst, findSpanIndex(segments, block.end - 1), maxChars)) return true;
    // A partial code sample is misleading, so a short one that does not fit is omitted unless it is the best match.
    return (hasBest || block.kind === 'table') && excerpt.addSegments(first, last, maxChars);
  };

  const addCandidate = (index: number, maxChars: number): void => {
    const { block } = segments[index] as Segment;
    if (introducesNextSegment(markdown, segments, index)) {
      const isUsefulAlone = index === bestIndex || (!block.level && block.end - block.start > 80);
      if (!addRange(index, index + 1, maxChars) && isUsefulAlone) addRange(index, index, maxChars);
      return;
    }
    if (excerpt.hasSegment(index) || (block.kind === 'heading' && index !== bestIndex)) return;
    if (!addRange(index, index, maxChars) || block.kind !== 'code') return;
    const introIndex = findSpanIndex(segments, block.start) - 1;
    if (introIndex >= 0 && excerpt.hasSegment(introIndex + 1) && introducesNextSegment(markdown, segments, introIndex))
      addRange(introIndex, introIndex, maxChars);
  };

  if (stopsEarly && markdown.length <= MIN_REPLY_CHARS) excerpt.addSegments(0, segments.length - 1, maxChars);
  addCandidate(bestIndex, maxChars);
  addEnclosingOperation(excerpt, bestIndex, maxChars * MAX_OPERATION_FRACTION);
  for (const { index } of stopsEarly ? selectLikelyCandidates(candidates, segments, input.termCount) : candidates)
    addCandidate(index, maxChars);
  if (!stopsEarly) return { bestIndex, hasMore: false };
  for (const { index } of candidates) addCandidate(index, Math.min(maxChars, MIN_REPLY_CHARS));
  const hasMore = candidates.some(({ index }) => !excerpt.hasSegment(index) && !isHeadingSegment(segments[index]));
  return { bestIndex, hasMore };
}
