import type { PassageQuery } from '../parse-query.ts';
import type { Segment } from '../segments.ts';
import { computeQueryCoverage } from './query-coverage.ts';
import type { TermMatches } from './term-matches.ts';

/** One column per feature, with one row per segment. The names are keys in passage-weights.json. */
export type SegmentFeatures = Record<string, Float32Array>;

/** For each question type: a pattern for the query, and a pattern that its answers typically match. */
const QUESTION_TYPES: Record<string, [query: RegExp, answer: RegExp]> = {
  definition: [
    /^what(?: is| are|'s) (?:\S+ ?){1,4}$|\b(?:defin|mean|stands? for|denote)/i,
    /\b(?:is|are) (?:an?|the|one)\b|\b(?:defined?|means|refers? to|known as|called)\b/,
  ],
  reason: [/\b(?:why|purpose|reason|cause)/i, /\b(?:because|due to|since|so that|in order|caused?|result|therefore)\b/],
  several: [
    /^(?:what|which) (?:are|were|\S+(?: \S+)?s (?:are|were|do|did|can))\b|\b(?:list|examples|kinds|types)\b/i,
    /\b(?:includ|such as|following|namely|consist)|,[^,]{1,40}, (?:and|or)\b/,
  ],
  authors: [/\b(?:they|their|authors?|used|this (?:paper|work|study))\b/i, /\b(?:[Ww]e|[Oo]ur)\b/],
  share: [/\b(?:percent|proportion|rate|ratio|fraction|share|how much|accura)/i, /\d ?(?:%|percent)|[$€£]\d/],
};
/** Queries whose answer is typically a number, a year or a proper name. */
const ANSWER_TYPE_QUERIES = {
  numbers:
    /\bhow (?:many|much|long|large|big|old|far|often|high|fast)\b|\b(?:number|size|percent\w*|rate|value|limit|maximum|minimum|default|population|age|length|cost)\b/i,
  years: /\bwhen\b|\b(?:year|date)\b/i,
  names: /\b(?:who|whom|where|name|which)\b/i,
};
const CODE_QUERY = /\b(?:example|sample|snippet|code|syntax|usage|command|how (?:to|do i|can i))\b/i;
const LEADING_PRONOUN = /^(?:It|They|He|She|This|These|Its|Their|His|Her|Such)\b/;

/** Divides by the maximum and squares the result, which emphasizes the best rows. */
function normalizeByMax(values: Float32Array): Float32Array {
  const max = values.reduce((a, b) => Math.max(a, b), 1e-6);
  return values.map((value) => (value / max) ** 2);
}

/** Used by both ranking and training (eval/passages). */
export function computeSegmentFeatures(
  markdown: string,
  segments: Segment[],
  query: PassageQuery,
  matches: TermMatches,
): SegmentFeatures {
  const { own, near, related, ...coverage } = computeQueryCoverage(segments, query, matches);
  const { words, numbers, phrase, close, lead, linked } = matches.statistics;
  const buildColumn = (getValue: (segment: Segment, row: number) => number | boolean | undefined): Float32Array => {
    const values = new Float32Array(segments.length);
    for (let row = 0; row < segments.length; row++) values[row] = Number(getValue(segments[row] as Segment, row) ?? 0);
    return values;
  };
  const texts = segments.map(({ start, end }) => markdown.slice(start, end));
  const zeros = new Float32Array(segments.length);
  const features: SegmentFeatures = {
    ...coverage,
    near: normalizeByMax(near),
    related: normalizeByMax(related),
    phrase: phrase.map(Math.log1p),
    close: close.map(Math.log1p),
    lead: buildColumn((_, row) => lead[row] && own[row]),
    headingFit: buildColumn(
      ({ parent }) =>
        parent >= 0 && Math.min(1, ((coverage.count[parent] ?? 0) * query.terms.length) / (words[parent] || 1)),
    ),
    length: buildColumn(({ start, end }, row) => Math.log(10 + Math.max(0, end - start - (linked[row] ?? 0))) / 3),
    depth: buildColumn(({ start }) => Math.log(1 + start / 1000) / 2),
    share: buildColumn(({ start }) => start / markdown.length),
    opensSection: buildColumn(({ parent }, row) => parent >= 0 && row === parent + 1),
    isHeading: buildColumn(({ block }) => block.kind === 'heading'),
    isSentence: buildColumn((_, row) => /[.。।]\W{0,3}$/.test(texts[row]?.slice(-4) ?? '')),
    afterColon: buildColumn((_, row) => row > 0 && texts[row - 1]?.endsWith(':') && coverage.left[row]),
    refersBack: buildColumn((_, row) => LEADING_PRONOUN.test(texts[row] ?? '') && coverage.left[row]),
    linked: buildColumn(({ start, end }, row) => (linked[row] ?? 0) / (end - start)),
    numbers: numbers.map((count, row) => (3 * count) / ((words[row] ?? 0) + 3)),
    codeExpected: CODE_QUERY.test(query.text) ? buildColumn(({ block }) => block.kind === 'code') : zeros,
  };
  for (const type of ['numbers', 'years', 'names'] as const)
    features[`${type}Expected`] = ANSWER_TYPE_QUERIES[type].test(query.text)
      ? matches.statistics[type].map((count) => Math.min(1, count / 2))
      : zeros;
  for (const [type, [question, answer]] of Object.entries(QUESTION_TYPES))
    features[`${type}Cue`] = question.test(query.text) ? buildColumn((_, row) => answer.test(texts[row] ?? '')) : zeros;
  return features;
}
