// Two linear models over hashed words: one for the markup around a block, and one for its text.

import { mixHash } from '../parse/class-hints.ts';
import type { DomBlock } from './blocks.ts';
import type { BlockGroup, PageStatistics } from './page-statistics.ts';
import { computePageTypeFeatures, predictPageType } from './page-type.ts';
import type { PrefixSums } from './prefix-sums.ts';

export const FEATURE_HASH_BITS = 16;
/** A weight is stored as one signed byte, in multiples of this value. */
export const FEATURE_WEIGHT_SCALE = 1 / 48;
const MAX_WORD_FEATURES = 24;

export const getWeightIndex = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - FEATURE_HASH_BITS);

/** The factor that normalizes a text score for the number of its features. */
export const getTextScale = (featureCount: number): number => 2 / Math.sqrt(featureCount);

/** Writes the feature hashes of the text of `block` to `output`, and returns their count. */
export function writeTextFeatures(block: DomBlock, wordHashes: number[], output: Int32Array): number {
  const { wordStart, wordEnd, wordCount, lastCharCode } = block;
  const textClass = block.headingLevel ? 1 : wordCount < 8 ? 2 : 3;
  let count = 0;
  for (let index = wordStart; index < wordEnd && count < MAX_WORD_FEATURES; index++)
    output[count++] = mixHash(wordHashes[index] as number, textClass << 1);
  const firstWord = wordHashes[wordStart] as number;
  if (wordCount) output[count++] = mixHash(firstWord, 4);
  if (wordCount > 1) output[count++] = mixHash(mixHash(firstWord, 5), wordHashes[wordStart + 1] as number);
  if (block.linkTargetHash && wordCount < 20) output[count++] = mixHash(block.linkTargetHash, 12);
  if (wordCount < 5) output[count++] = mixHash(block.prefixHash, 6);
  // The last character is a feature only if it is punctuation: outside `0` to `z`, or `:` or `?`.
  const endsInWord = lastCharCode > 47 && lastCharCode < 123 && lastCharCode !== 58 && lastCharCode !== 63;
  output[count++] = mixHash(endsInWord ? 0 : lastCharCode, 7 + textClass);
  return count;
}

export interface LinearWeights {
  markup: Int8Array;
  text: Int8Array;
  pageType: Int8Array;
}

export interface LinearScores {
  pageTypeProbabilities: number[];
  textScores: Float32Array;
  /** Scores multiplied by word counts, for averages over ranges of blocks. */
  textScoreSums: PrefixSums;
  markupScoreSums: PrefixSums;
}

/** Also sets the markup scores of `stats.regions` and the `textScoreSum` of `stats.blockGroups`. */
export function computeLinearScores(stats: PageStatistics, weights: LinearWeights): LinearScores {
  for (const region of stats.regions) {
    let sum = 0;
    for (const hash of region.featureHashes) sum += weights.markup[getWeightIndex(hash)] as number;
    const ownScore = sum * FEATURE_WEIGHT_SCALE;
    region.markupScore = (region.parent?.markupScore ?? 0) + ownScore;
    region.minMarkupScore = Math.min(region.parent?.minMarkupScore ?? 0, ownScore);
  }
  const textScores = new Float32Array(stats.blocks.length);
  const hashes = new Int32Array(MAX_WORD_FEATURES + 5);
  stats.blocks.forEach((block, blockIndex) => {
    const count = writeTextFeatures(block, stats.wordHashes, hashes);
    let sum = 0;
    for (let index = 0; index < count; index++) sum += weights.text[getWeightIndex(hashes[index] as number)] as number;
    textScores[blockIndex] = sum * FEATURE_WEIGHT_SCALE * getTextScale(count);
    (stats.blockGroups[blockIndex] as BlockGroup).textScoreSum += textScores[blockIndex] as number;
  });
  return {
    pageTypeProbabilities: predictPageType(computePageTypeFeatures(stats), weights.pageType),
    textScores,
    textScoreSums: stats.sumWeightedWords(textScores),
    markupScoreSums: stats.sumWeightedWords(stats.blockRegions.map((region) => region.markupScore)),
  };
}
