import type { DeclaredMetadata } from '../metadata.ts';
import type { PageTitle } from '../page-title.ts';
import { HINT_CODE, HINT_COMMENT, HINT_POST, HINT_PRODUCT } from '../parse/class-hints.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';
import { type DomBlock, hashBigram, hashWords, LABEL_LEVEL, type SegmentedPage } from './blocks.ts';
import { PrefixSums } from './prefix-sums.ts';
import { buildRegions, type DomRegion, IN_ARTICLE, IN_ASIDE, IN_FOOTER, IN_MAIN, IN_NAV } from './regions.ts';

/** Totals for all blocks whose regions have the same `pathHash`, wherever they are in the page. */
export class BlockGroup {
  blockCount = 0;
  wordCount = 0;
  proseWords = 0;
  linkWords = 0;
  /** The number of blocks whose text occurs more than once in the page. */
  duplicateCount = 0;
  textScoreSum = 0;
  /** Words weighted by their first-stage probability of being content. */
  expectedContentWords = 0;
}

export interface PageStatisticsInput {
  page: HtmlDocument;
  segments: SegmentedPage;
  metadata: DeclaredMetadata;
  pageUrl: URL | undefined;
  title: PageTitle;
}

const PERIPHERAL_LANDMARKS = IN_NAV | IN_FOOTER | IN_ASIDE;

/** The unlinked words of a block that consists of sentences; 0 for labels and links. */
function countProseWords({ wordCount, charCount, linkChars, sentenceEndCount, commaCount }: DomBlock): number {
  const isProse = wordCount >= 10 && sentenceEndCount + commaCount > 0 && linkChars * 2 < charCount;
  return isProse ? wordCount * (1 - linkChars / charCount) : 0;
}

function joinDescriptions({ meta, jsonLdNodes }: DeclaredMetadata): string {
  const jsonLdTexts = jsonLdNodes.flatMap((node) => [node.description, node.articleBody]);
  return [...new Set([meta.get('description'), meta.get('og:description'), ...jsonLdTexts])]
    .flatMap((text) => (typeof text === 'string' ? text.slice(0, 2000) : []))
    .join(' ')
    .slice(0, 4000);
}

/** All measurements of a page that do not depend on the weights. Per-block arrays are indexed like `blocks`. */
export class PageStatistics {
  readonly input: PageStatisticsInput;
  readonly blocks: DomBlock[];
  readonly wordHashes: number[];
  readonly regions: DomRegion[];
  /** Per block: the innermost region that contains it. */
  readonly blockRegions: DomRegion[];
  readonly blockGroups: BlockGroup[];
  readonly words: PrefixSums;
  readonly linkWords: PrefixSums;
  readonly proseWords: PrefixSums;
  readonly titleWords: PrefixSums;
  readonly descriptionWords: PrefixSums;
  readonly headings: PrefixSums;
  readonly images: PrefixSums;
  readonly prices: PrefixSums;
  readonly controls: PrefixSums;
  /** Per block: how many blocks have the same text, itself included. */
  readonly occurrenceCounts: Int32Array;
  /** Per block: the distance to the previous block with the same text, or 0. */
  readonly duplicateDistances: Int32Array;
  /** Per block: the index of the previous heading, or -1. */
  readonly headingIndexes: Int32Array;
  /** Per block: the fraction of its words that are in the page's title. */
  readonly titleOverlap: Float32Array;
  /** Per block: the fraction of its bigrams that are in the page's description. */
  readonly descriptionOverlap: Float32Array;
  /** The index of the heading that is the page's title, or -1. */
  readonly titleIndex: number;
  /** The region with the highest `nearbyProseWords`. */
  readonly proseRegion: DomRegion;
  readonly pageFeatures: number[];

  constructor(input: PageStatisticsInput) {
    const { page, segments, metadata } = input;
    const blockCount = segments.blocks.length;
    this.input = input;
    this.blocks = segments.blocks;
    this.wordHashes = segments.wordHashes;
    this.words = this.sumBlocks((block) => block.wordCount);
    this.linkWords = this.sumBlocks((block) => (block.wordCount * block.linkChars) / (block.charCount || 1));
    this.proseWords = this.sumBlocks(countProseWords);
    this.headings = this.sumBlocks((block) => +(block.headingLevel > 0));
    this.images = this.sumBlocks((block) => block.imageCount);
    this.prices = this.sumBlocks((block) => +(block.currencySignCount > 0 && block.wordCount < 12));
    this.controls = this.sumBlocks((block) => +(block.controlChars > 0));
    ({ regions: this.regions, blockRegions: this.blockRegions } = buildRegions(page.body, segments, this));
    this.occurrenceCounts = new Int32Array(blockCount);
    this.duplicateDistances = new Int32Array(blockCount);
    this.headingIndexes = new Int32Array(blockCount);
    this.indexDuplicatesAndHeadings();
    this.blockGroups = this.groupBlocksByPath();
    this.titleOverlap = this.computeWordOverlap(metadata.meta.get('og:title') ?? metadata.title);
    this.descriptionOverlap = this.computeBigramOverlap(joinDescriptions(metadata));
    this.titleWords = this.sumWeightedWords(this.titleOverlap);
    this.descriptionWords = this.sumWeightedWords(this.descriptionOverlap);
    this.titleIndex = this.findTitleIndex();
    this.proseRegion = this.findProseRegion();
    this.pageFeatures = this.computePageFeatures();
  }

  sumBlocks(getValue: (block: DomBlock, index: number) => number): PrefixSums {
    return new PrefixSums(this.blocks.length, (index) => getValue(this.blocks[index] as DomBlock, index));
  }

  /** Prefix sums of each block's word count multiplied by its entry in `weights`. */
  sumWeightedWords(weights: ArrayLike<number>): PrefixSums {
    return this.sumBlocks((block, index) => (weights[index] as number) * block.wordCount);
  }

  private indexDuplicatesAndHeadings(): void {
    const { blocks, occurrenceCounts, duplicateDistances } = this;
    const lastIndexByHash = new Map<number, number>();
    let headingIndex = -1;
    blocks.forEach(({ textHash, headingLevel }, index) => {
      const previousIndex = lastIndexByHash.get(textHash);
      lastIndexByHash.set(textHash, index);
      duplicateDistances[index] = previousIndex === undefined ? 0 : index - previousIndex;
      occurrenceCounts[index] = previousIndex === undefined ? 1 : (occurrenceCounts[previousIndex] as number) + 1;
      this.headingIndexes[index] = headingIndex;
      if (headingLevel && headingLevel < LABEL_LEVEL) headingIndex = index;
    });
    // Propagate each final count back to the earlier occurrences.
    for (let index = blocks.length - 1; index >= 0; index--)
      occurrenceCounts[index - (duplicateDistances[index] as number)] = occurrenceCounts[index] as number;
  }

  private groupBlocksByPath(): BlockGroup[] {
    const groupsByPath = new Map<number, BlockGroup>();
    const createGroup = (): BlockGroup => new BlockGroup();
    return this.blockRegions.map(({ pathHash }, index) => {
      const group = groupsByPath.getOrInsertComputed(pathHash, createGroup);
      group.blockCount++;
      if ((this.occurrenceCounts[index] as number) > 1) group.duplicateCount++;
      group.wordCount += this.words.getValue(index);
      group.proseWords += this.proseWords.getValue(index);
      group.linkWords += this.linkWords.getValue(index);
      return group;
    });
  }

  private computeWordOverlap(text: string): Float32Array {
    const isInText = new Uint8Array(1 << 11);
    for (const hash of hashWords(text.slice(0, 400))) isInText[hash >> 19] = 1;
    return this.computeOverlap(0, (index) => isInText[(this.wordHashes[index] as number) >> 19] as number);
  }

  private computeBigramOverlap(text: string): Float32Array {
    const isInText = new Uint8Array(1 << 14);
    const hashes = hashWords(text);
    for (let index = 1; index < hashes.length; index++) isInText[hashBigram(hashes, index) >> 16] = 1;
    return this.computeOverlap(1, (index) => isInText[hashBigram(this.wordHashes, index) >> 16] as number);
  }

  /** Per block, the fraction of word indexes after its first `skippedWords` for which `countMatch` returns 1. */
  private computeOverlap(skippedWords: number, countMatch: (wordIndex: number) => number): Float32Array {
    const overlap = new Float32Array(this.blocks.length);
    this.blocks.forEach(({ wordStart, wordEnd }, blockIndex) => {
      let matchCount = 0;
      for (let index = wordStart + skippedWords; index < wordEnd; index++) matchCount += countMatch(index);
      overlap[blockIndex] = matchCount / (wordEnd - wordStart + 1);
    });
    return overlap;
  }

  /** The heading that starts the content. An `h1` does, even if a later subheading matches the declared title. */
  private findTitleIndex(): number {
    const { blockIndex: matchIndex, siteHeadingIndexes } = this.input.title;
    if (this.blocks[matchIndex]?.headingLevel === 1) return matchIndex;
    let [bestIndex, bestScore] = [-1, 0.9];
    this.blocks.forEach(({ headingLevel, wordCount, linkChars }, index) => {
      if (!headingLevel || headingLevel > 3 || !wordCount || siteHeadingIndexes.includes(index)) return;
      const { landmarks } = this.blockRegions[index] as DomRegion;
      const textScore = (headingLevel === 1 ? 1 : 0) + 1.3 * (this.titleOverlap[index] as number);
      const landmarkScore =
        (landmarks & (IN_MAIN | IN_ARTICLE) ? 0.2 : 0) - (landmarks & PERIPHERAL_LANDMARKS ? 0.8 : 0);
      const score = textScore + landmarkScore - (linkChars ? 0.2 : 0) - (0.3 * index) / this.blocks.length;
      if (score > bestScore) [bestIndex, bestScore] = [index, score];
    });
    return matchIndex < 0 || (bestIndex < matchIndex && this.blocks[bestIndex]?.headingLevel === 1)
      ? bestIndex
      : matchIndex;
  }

  /** Also sets `nearbyProseWords` on the regions. */
  private findProseRegion(): DomRegion {
    let best = this.regions[0] as DomRegion;
    this.blockRegions.forEach((region, index) => {
      const weight = region.landmarks & PERIPHERAL_LANDMARKS || region.hints & HINT_COMMENT ? 0.2 : 1;
      const proseWords = this.proseWords.getValue(index) * weight;
      if (!proseWords) return;
      const container = region.getMultiBlockRegion();
      container.nearbyProseWords += proseWords;
      container.enclosing.nearbyProseWords += proseWords / 2;
      if (container.nearbyProseWords > best.nearbyProseWords) best = container;
      if (container.enclosing.nearbyProseWords > best.nearbyProseWords) best = container.enclosing;
    });
    return best;
  }

  private computePageFeatures(): number[] {
    const { blocks, words, proseWords, proseRegion } = this;
    const wordShares = [0, 0, 0, 0, 0, 0, 0];
    const addWords = (shareIndex: number, condition: unknown, wordCount: number): void => {
      if (condition) (wordShares[shareIndex] as number) += wordCount / (words.total + 1);
    };
    this.blockRegions.forEach(({ landmarks, hints, repeatedItem }, index) => {
      const { wordCount, codeChars } = blocks[index] as DomBlock;
      addWords(0, landmarks & IN_MAIN, wordCount);
      addWords(1, landmarks & IN_ARTICLE, wordCount);
      addWords(2, hints & HINT_COMMENT, wordCount);
      addWords(3, hints & HINT_POST && repeatedItem, wordCount);
      addWords(4, hints & HINT_PRODUCT, wordCount);
      addWords(5, codeChars || hints & HINT_CODE, wordCount);
      addWords(6, repeatedItem, proseWords.getValue(index));
    });
    const totals = [
      blocks.length,
      words.total,
      proseWords.total,
      proseWords.total / (words.total + 1),
      this.prices.total,
    ];
    const proseRegionShare = proseWords.sumRange(proseRegion) / (proseWords.total + 1);
    return [...totals, proseRegion.nearbyProseWords, proseRegionShare, ...wordShares];
  }
}
