import { type DomBlock, LONG_WORD_BIT } from './blocks.ts';
import type { BlockGroup, PageStatistics } from './page-statistics.ts';
import type { PrefixSums } from './prefix-sums.ts';
import { type DomRegion, findCommonAncestors } from './regions.ts';

/** Per block: how much its long words also occur in other blocks that are probably content. */
function computeLexicalCohesion({ blocks, wordHashes }: PageStatistics, probabilities: Float32Array): Float32Array {
  const wordWeights = new Float32Array(1 << 13);
  blocks.forEach(({ wordStart, wordEnd }, blockIndex) => {
    const probability = probabilities[blockIndex] as number;
    if (probability <= 0.1) return;
    for (let index = wordStart; index < wordEnd; index++)
      (wordWeights[(wordHashes[index] as number) >> 17] as number) += probability;
  });
  return probabilities.map((probability, blockIndex) => {
    const { wordStart, wordEnd } = blocks[blockIndex] as DomBlock;
    const ownWeight = probability > 0.1 ? probability : 0;
    let sum = 0.2;
    let count = 1;
    for (let index = wordStart; index < wordEnd; index++) {
      const hash = wordHashes[index] as number;
      if (!(hash & LONG_WORD_BIT)) continue;
      sum += Math.min(1, (wordWeights[hash >> 17] as number) - ownWeight);
      count++;
    }
    return sum / count;
  });
}

/** Computes a block's second-stage features, from the first-stage probabilities of the blocks around it. */
export class ContextFeatures {
  private readonly stats: PageStatistics;
  private readonly probabilities: Float32Array;
  /** Words weighted by their probability of being content. */
  private readonly contentWords: PrefixSums;
  private readonly cohesion: PrefixSums;
  /** Counts the blocks that are almost certainly boilerplate. */
  private readonly boilerplateBlocks: PrefixSums;
  /** Per block: the index of the previous and of the next block that is almost certainly content. */
  private readonly previousContentIndexes: Int32Array;
  private readonly nextContentIndexes: Int32Array;
  /** The smallest region that contains 70% of `contentWords`. */
  private readonly contentRoot: DomRegion;
  /** Per block: its lowest common ancestor with the middle of `contentRoot`. */
  private readonly contentAncestors: DomRegion[];
  /** The block at which the running sum of `contentWords` reaches one third. */
  private readonly anchorIndex: number;

  constructor(stats: PageStatistics, probabilities: Float32Array) {
    const { blocks } = stats;
    const contentWords = stats.sumWeightedWords(probabilities);
    const isContent = (index: number): boolean =>
      (probabilities[index] as number) > 0.7 && (blocks[index] as DomBlock).wordCount > 7;
    this.stats = stats;
    this.probabilities = probabilities;
    this.contentWords = contentWords;
    this.cohesion = stats.sumWeightedWords(computeLexicalCohesion(stats, probabilities));
    this.previousContentIndexes = new Int32Array(blocks.length);
    this.nextContentIndexes = new Int32Array(blocks.length);
    for (let index = 0, previous = -1000, next = blocks.length + 1000; index < blocks.length; index++) {
      const reverseIndex = blocks.length - 1 - index;
      this.previousContentIndexes[index] = previous;
      this.nextContentIndexes[reverseIndex] = next;
      if (isContent(index)) previous = index;
      if (isContent(reverseIndex)) next = reverseIndex;
      (stats.blockGroups[index] as BlockGroup).expectedContentWords += contentWords.getValue(index);
    }
    this.boilerplateBlocks = stats.sumBlocks(
      (block, index) => +((probabilities[index] as number) < 0.15 && block.wordCount > 0),
    );
    this.anchorIndex = blocks.findIndex((_, index) => contentWords.sumSlice(0, index + 1) >= contentWords.total / 3);
    const root = stats.regions.findLast(
      (region) => contentWords.sumRange(region) >= 0.7 * contentWords.total,
    ) as DomRegion;
    this.contentRoot = root;
    this.contentAncestors = findCommonAncestors(stats.blockRegions, (root.blockStart + root.blockEnd) >> 1);
  }

  /** Writes the features of the block at `index` to `row`, starting at `column`. Returns the next free column. */
  writeRow(index: number, row: Float32Array, column: number): number {
    const { contentWords, cohesion, probabilities, contentRoot, anchorIndex, stats } = this;
    const { words, blockRegions } = stats;
    const region = blockRegions[index] as DomRegion;
    const group = stats.blockGroups[index] as BlockGroup;
    const contentTotal = contentWords.total + 1;
    const meanCohesion = (cohesion.sumRange(contentRoot) + 1) / (words.sumRange(contentRoot) + 1);
    const headingIndex = stats.headingIndexes[index] as number;
    row[column++] = probabilities[index] as number;
    row[column++] = index > 0 ? (probabilities[index - 1] as number) : 0;
    row[column++] = index + 1 < probabilities.length ? (probabilities[index + 1] as number) : 0;
    for (let windowSize = 3; windowSize <= 12; windowSize *= 4) {
      row[column++] = this.getContentDensity(index - windowSize, index);
      row[column++] = this.getContentDensity(index + 1, index + 1 + windowSize);
    }
    let ancestor = region.getMultiBlockRegion();
    for (let level = 0; level < 3; level++, ancestor = ancestor.enclosing) {
      row[column++] = this.getContentDensity(ancestor.blockStart, ancestor.blockEnd);
      row[column++] = contentWords.sumRange(ancestor) / contentTotal;
      if (level < 2) row[column++] = cohesion.sumRange(ancestor) / (words.sumRange(ancestor) + 1) / meanCohesion;
    }
    const itemList = region.repeatedItem?.enclosing;
    row[column++] = itemList ? this.getContentDensity(itemList.blockStart, itemList.blockEnd) : -1;
    row[column++] = group.expectedContentWords / (group.wordCount + 1);
    row[column++] = group.expectedContentWords / contentTotal;
    row[column++] = cohesion.getValue(index) / (words.getValue(index) + 1) / meanCohesion;
    row[column++] = contentTotal;
    row[column++] = contentTotal / (words.total + 1);
    row[column++] = contentWords.sumSlice(0, index) / contentTotal;
    row[column++] = contentWords.sumSlice(index + 1, probabilities.length);
    row[column++] = index - (this.previousContentIndexes[index] as number);
    row[column++] = (this.nextContentIndexes[index] as number) - index;
    row[column++] = contentRoot.getBlockDistance(index);
    row[column++] = this.getContentDensity(contentRoot.blockStart, contentRoot.blockEnd);
    row[column++] = region.depth - contentRoot.depth;
    row[column++] = contentRoot.depth - (this.contentAncestors[index] as DomRegion).depth;
    row[column++] = region.markupScore - contentRoot.markupScore;
    // Text that boilerplate separates from the anchor block is rarely part of the same content.
    const gapStart = Math.min(index + 1, anchorIndex);
    const gapEnd = Math.max(index, anchorIndex);
    const boilerplateCount = this.boilerplateBlocks.sumSlice(gapStart, gapEnd);
    row[column++] = boilerplateCount;
    row[column++] = boilerplateCount / (gapEnd - gapStart + 1);
    row[column++] = +(region.pathHash === (blockRegions[anchorIndex] as DomRegion).pathHash);
    row[column++] = headingIndex < 0 ? -1 : (probabilities[headingIndex] as number);
    return column;
  }

  /** The expected fraction of the words in blocks `start` to `end` (exclusive) that are content. */
  private getContentDensity(start: number, end: number): number {
    return this.contentWords.sumSlice(start, end) / (this.stats.words.sumSlice(start, end) + 1);
  }
}
