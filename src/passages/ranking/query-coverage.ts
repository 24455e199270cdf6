import { isCodeOrTable } from '../../text/markdown-blocks.ts';
import type { PassageQuery } from '../parse-query.ts';
import { isHeadingSegment, type Segment } from '../segments.ts';
import type { TermMatches, TermOccurrences } from './term-matches.ts';

/**
 * The fraction of the query that each segment covers, from 0 to about 1. Terms are weighted by their IDF in the
 * document and their rarity in English. The names are keys in passage-weights.json.
 * - `count`: terms in the segment, unweighted.
 * - `own`, `block`, `left`: terms in the segment, in its block, and in the preceding text.
 * - `label`: terms in a preceding short line, such as an option name.
 * - `near`: terms in the segment, its heading or the text on either side.
 * - `dense`, `denseWide`: local term density relative to the document's mean, in a narrow and a wide window.
 * - `related`: as `own`, including related words. `standIn`: related words for terms that the document lacks.
 * - `specific`, `specificNear`: as `related`, with less weight for terms that are the topic of the whole document.
 */
const MEASURES = [
  ...['count', 'own', 'block', 'left', 'label', 'near', 'dense', 'denseWide'],
  ...['related', 'standIn', 'specific', 'specificNear'],
] as const;
type QueryCoverage = Record<(typeof MEASURES)[number], Float32Array>;

/** The weight of the most similar related word, relative to the term itself. */
const RELATED_WORD_WEIGHT = 0.7;
const TITLE_TERM_WEIGHT = 0.15;

/** Writes the decayed maximum of the values before (`step` 1) or after (`step` -1) each segment in its section. */
function propagateMax(
  segments: Segment[],
  values: Float32Array,
  decay: Float32Array,
  step: 1 | -1,
  output: Float32Array,
): void {
  let max = 0;
  for (let index = step > 0 ? 0 : values.length - 1; index >= 0 && index < values.length; index += step) {
    if (isHeadingSegment(segments[step > 0 ? index : index + 1])) max = 0;
    output[index] = max;
    max = Math.max(max * (decay[index] ?? 0), values[index] ?? 0);
  }
}

/** Writes the sum of the values on both sides of each segment, with exponential decay over distance. */
function smoothValues(values: Float32Array, decay: Float32Array, output: Float32Array): Float32Array {
  let sum = 0;
  for (let index = 0; index < values.length; index++) {
    sum = sum * (decay[index] ?? 0) + (values[index] ?? 0);
    output[index] = sum;
  }
  sum = 0;
  for (let index = values.length - 1; index >= 0; index--) {
    sum *= decay[index] ?? 0;
    output[index] = (output[index] ?? 0) + sum;
    sum += values[index] ?? 0;
  }
  return output;
}

/** Writes each segment's maximum match strength to `direct`, and the same including related words to `expanded`. */
function fillStrengths(
  { segmentIndexes, strengths }: TermOccurrences,
  direct: Float32Array,
  expanded: Float32Array,
): void {
  direct.fill(0);
  expanded.fill(0);
  segmentIndexes.forEach((index, occurrence) => {
    const strength = strengths[occurrence] ?? 0;
    direct[index] = Math.max(direct[index] ?? 0, strength);
    expanded[index] = Math.max(expanded[index] ?? 0, strength, -RELATED_WORD_WEIGHT * strength);
  });
}

function addScaled(sums: Float32Array, weight: number, values: Float32Array): void {
  for (let index = 0; index < sums.length; index++) sums[index] = (sums[index] ?? 0) + weight * (values[index] ?? 0);
}

function sumValues(values: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] ?? 0;
  return sum;
}

export function computeQueryCoverage(
  segments: Segment[],
  { terms }: PassageQuery,
  matches: TermMatches,
): QueryCoverage {
  const count = segments.length;
  const createColumn = (): Float32Array => new Float32Array(count);
  const createColumns = (): QueryCoverage =>
    Object.fromEntries(MEASURES.map((name) => [name, createColumn()])) as QueryCoverage;
  const computeIdf = (frequency: number): number => Math.log(1 + (count - frequency + 0.5) / (frequency + 0.5));
  const computeDecay = (scaleChars: number): Float32Array =>
    Float32Array.from(segments, ({ start, end }) => Math.exp((start - end - 20) / scaleChars));
  const [narrowDecay, wideDecay] = [computeDecay(250), computeDecay(1200)];
  const narrowTotal = smoothValues(createColumn().fill(1), narrowDecay, createColumn());
  const wideTotal = smoothValues(createColumn().fill(1), wideDecay, createColumn());
  const hasTitle = segments[0] !== undefined && segments[0].block.level <= 1 && segments[0].block.end < 250;
  const { words, lead } = matches.statistics;

  const sums = createColumns();
  const totalWeights = new Map<string, number>();
  const addMeasures = (weight: number, measures: Partial<QueryCoverage>): void => {
    for (const [name, values] of Object.entries(measures)) {
      addScaled(sums[name as keyof QueryCoverage], weight, values);
      totalWeights.set(name, (totalWeights.get(name) ?? 0) + weight);
    }
  };
  // These buffers hold the measures of one term, and are reused for every term.
  const { own, block, left, label, near, dense, denseWide, related, specific, specificNear } = createColumns();
  const [right, zeros] = [createColumn(), createColumn()];
  matches.occurrences.forEach((occurrences, termIndex) => {
    if (occurrences.segmentIndexes.length === 0) return;
    fillStrengths(occurrences, own, related);
    const [frequency, relatedFrequency] = [sumValues(own), sumValues(related)];
    propagateMax(segments, own, narrowDecay, 1, left);
    propagateMax(segments, own, narrowDecay, -1, right);
    propagateMax(segments, related, narrowDecay, 1, specificNear);
    smoothValues(own, narrowDecay, dense);
    smoothValues(own, wideDecay, denseWide);
    const meanDensity = frequency / count || 1;
    let [labelStrength, blockStart, blockStrength] = [0, 0, 0];
    for (let index = 0; index < count; index++) {
      const segment = segments[index] as Segment;
      const { parent } = segment;
      const strength = own[index] ?? 0;
      near[index] = Math.max(strength, left[index] ?? 0, right[index] ?? 0, parent < 0 ? 0 : (own[parent] ?? 0));
      specific[index] = Math.max(related[index] ?? 0, parent < 0 ? 0 : (related[parent] ?? 0));
      specificNear[index] = Math.max(related[index] ?? 0, specificNear[index] ?? 0);
      dense[index] = 2 * Math.log1p((dense[index] ?? 0) / (narrowTotal[index] ?? 1) / meanDensity);
      denseWide[index] = 2 * Math.log1p((denseWide[index] ?? 0) / (wideTotal[index] ?? 1) / meanDensity);
      label[index] = labelStrength;
      if ((words[index] ?? 0) >= 8 || isCodeOrTable(segment.block)) labelStrength *= narrowDecay[index] ?? 0;
      else labelStrength = Math.max(strength * (lead[index] ?? 0), labelStrength / 2);
      blockStrength = Math.max(blockStrength, strength);
      if (segments[index + 1]?.block === segment.block) continue;
      block.fill(blockStrength, blockStart, index + 1);
      [blockStart, blockStrength] = [index + 1, 0];
    }

    const rarity = 0.5 + (terms[termIndex]?.rarity ?? 0);
    if (frequency > 0) {
      addMeasures(1, { count: own });
      addMeasures(rarity * computeIdf(frequency), { own, block, left, label, near });
      addMeasures(rarity, { dense, denseWide });
    }
    addMeasures(rarity * computeIdf(relatedFrequency), { related, standIn: frequency < 1 ? related : zeros });
    const topicWeight = hasTitle && (own[0] ?? 0) > 0.7 ? TITLE_TERM_WEIGHT : 1;
    addMeasures(rarity * computeIdf(relatedFrequency) ** 2 * topicWeight, { specific, specificNear });
  });
  // Divides each sum by its total weight, in place.
  for (const name of MEASURES) addScaled(sums[name], 1 / (totalWeights.get(name) || 1) - 1, sums[name]);
  return sums;
}
