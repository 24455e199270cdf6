// Training and inference both get their features here, so any change to a value or its column requires retraining.

import {
  HINT_BOILERPLATE,
  HINT_BYLINE,
  HINT_CAPTION,
  HINT_CARD,
  HINT_COLLAPSIBLE,
  HINT_COMMENT,
  HINT_CONTENT,
  HINT_DATE,
  HINT_HIDDEN,
  HINT_OVERLAY,
  HINT_POST,
  HINT_PRODUCT,
  HINT_PROMOTION,
  HINT_TITLE,
} from '../parse/class-hints.ts';
import type { DomBlock } from './blocks.ts';
import type { LinearScores } from './hashed-features.ts';
import type { BlockGroup, PageStatistics } from './page-statistics.ts';
import { type DomRegion, findCommonAncestors, LANDMARK_COUNT } from './regions.ts';

const MAX_FEATURE_COUNT = 224;
const HINT_FEATURES = [
  HINT_BYLINE,
  HINT_CAPTION,
  HINT_CARD,
  HINT_COLLAPSIBLE,
  HINT_COMMENT,
  HINT_CONTENT,
  HINT_DATE,
  HINT_BOILERPLATE,
  HINT_HIDDEN,
  HINT_OVERLAY,
  HINT_POST,
  HINT_PRODUCT,
  HINT_PROMOTION,
  HINT_TITLE,
];

/** 3 for a period, 2 for a colon, 1 for `?` or `!`, -1 for `…` or `]`, and otherwise 0. */
function encodeLastCharacter(charCode: number): number {
  if (charCode === 46 || charCode === 0x3002) return 3;
  if (charCode === 58) return 2;
  return charCode === 63 || charCode === 33 ? 1 : charCode === 0x2026 || charCode === 93 ? -1 : 0;
}

/** Computes the first-stage features of a block. Each `write` method returns the next free column of `row`. */
export class BlockFeatures {
  /** Reused for every block. It starts with the features of the page. */
  readonly row = new Float32Array(MAX_FEATURE_COUNT);
  private readonly stats: PageStatistics;
  private readonly scores: LinearScores;
  private readonly pageFeatureCount: number;
  /** Per block: its lowest common ancestor with the title, and with the middle of `stats.proseRegion`. */
  private readonly titleAncestors: DomRegion[];
  private readonly proseAncestors: DomRegion[];

  constructor(stats: PageStatistics, scores: LinearScores) {
    const { blockRegions, titleIndex, proseRegion } = stats;
    const pageTypes = scores.pageTypeProbabilities;
    const [article = 0, , documentation = 0, , collection = 0, listing = 0] = pageTypes;
    const pageFeatures = [...stats.pageFeatures, ...pageTypes, collection + listing, article + documentation];
    this.stats = stats;
    this.scores = scores;
    this.row.set(pageFeatures);
    this.pageFeatureCount = pageFeatures.length;
    this.titleAncestors = findCommonAncestors(blockRegions, titleIndex < 0 ? proseRegion.blockStart : titleIndex);
    this.proseAncestors = findCommonAncestors(blockRegions, (proseRegion.blockStart + proseRegion.blockEnd) >> 1);
  }

  writeRow(index: number): number {
    const column = this.writeContentFeatures(index, this.pageFeatureCount);
    return this.writeNeighborhoodFeatures(index, this.writePositionFeatures(index, column));
  }

  private writeContentFeatures(index: number, column: number): number {
    const { row, stats } = this;
    const block = stats.blocks[index] as DomBlock;
    const { wordCount, hints, element } = block;
    const charCount = block.charCount || 1;
    const group = stats.blockGroups[index] as BlockGroup;
    row[column++] = wordCount;
    row[column++] = charCount / (wordCount + 1);
    row[column++] = block.linkChars / charCount;
    row[column++] = block.linkCount;
    row[column++] = block.samePageLinkCount ? -1 : block.externalLinkCount;
    row[column++] = block.boldChars / charCount;
    row[column++] = block.italicChars / charCount;
    row[column++] = block.codeChars / charCount;
    row[column++] = block.controlChars / charCount;
    row[column++] = block.imageCount;
    row[column++] = block.lineBreakCount;
    row[column++] = block.sentenceEndCount / (wordCount + 1);
    row[column++] = block.digitCount / charCount;
    row[column++] = block.uppercaseCount / (wordCount + 1);
    row[column++] = block.symbolCount / charCount;
    row[column++] = block.currencySignCount;
    row[column++] = encodeLastCharacter(block.lastCharCode);
    row[column++] = block.headingLevel || 8;
    row[column++] = element.name === 'p' ? 2 : element.name === 'li' ? 1 : element.name === 'div' ? -1 : 0;
    row[column++] = stats.occurrenceCounts[index] as number;
    row[column++] = stats.duplicateDistances[index] as number;
    row[column++] = stats.titleOverlap[index] as number;
    row[column++] = stats.descriptionOverlap[index] as number;
    row[column++] = this.scores.textScores[index] as number;
    row[column++] = group.blockCount;
    row[column++] = group.wordCount / group.blockCount;
    row[column++] = group.wordCount / (stats.words.total + 1);
    row[column++] = group.proseWords / (stats.proseWords.total + 1);
    row[column++] = group.linkWords / (group.wordCount + 1);
    row[column++] = group.textScoreSum / group.blockCount;
    row[column++] = group.duplicateCount / group.blockCount;
    row[column++] = hints & HINT_DATE ? 2 : hints & HINT_BYLINE ? 1 : hints & (HINT_CAPTION | HINT_PROMOTION) ? -1 : 0;
    return column;
  }

  private writePositionFeatures(index: number, column: number): number {
    const { row, stats } = this;
    const { proseWords, words, titleIndex, proseRegion, blocks } = stats;
    const region = stats.blockRegions[index] as DomRegion;
    const headingIndex = stats.headingIndexes[index] as number;
    const titleAncestor = this.titleAncestors[index] as DomRegion;
    const proseAncestor = this.proseAncestors[index] as DomRegion;
    const titleArticle = stats.blockRegions[titleIndex]?.article;
    for (let bit = 0; bit < LANDMARK_COUNT; bit++) row[column++] = (region.landmarks >> bit) & 1;
    for (const hint of HINT_FEATURES) row[column++] = region.hints & hint ? 1 : 0;
    row[column++] = region.markupScore;
    row[column++] = region.minMarkupScore;
    row[column++] = region.markupScore - region.enclosing.markupScore;
    row[column++] = region.markupScore - proseRegion.markupScore;
    row[column++] = region.depth - proseRegion.depth;
    row[column++] = region.similarCount;
    row[column++] = index / blocks.length;
    row[column++] = proseWords.sumSlice(0, index) / (proseWords.total + 1);
    row[column++] = proseWords.sumSlice(index + 1, blocks.length);
    row[column++] = titleIndex < 0 ? 1e4 : index - titleIndex;
    row[column++] = proseWords.sumSlice(titleIndex, index);
    row[column++] = proseRegion.getBlockDistance(index);
    row[column++] = proseWords.sumRange(titleAncestor) / (proseWords.total + 1);
    row[column++] = words.sumRange(titleAncestor) / (words.total + 1);
    row[column++] = region.depth - titleAncestor.depth;
    row[column++] = proseRegion.depth - proseAncestor.depth;
    row[column++] = region.markupScore - proseAncestor.markupScore;
    row[column++] = !titleArticle ? 0 : region.article === titleArticle ? 1 : !region.article ? -1 : -2;
    row[column++] = headingIndex < 0 ? 0 : (this.scores.textScores[headingIndex] as number);
    row[column++] = index - headingIndex;
    row[column++] = headingIndex < 0 ? 0 : (stats.titleOverlap[headingIndex] as number);
    return column;
  }

  private writeNeighborhoodFeatures(index: number, column: number): number {
    const { row, stats } = this;
    const { textScoreSums, markupScoreSums } = this.scores;
    const { words, linkWords, proseWords } = stats;
    const region = stats.blockRegions[index] as DomRegion;
    let ancestor = region.getMultiBlockRegion();
    for (let level = 0; level < 3; level++, ancestor = ancestor.enclosing) {
      const wordCount = words.sumRange(ancestor) + 1;
      row[column++] = wordCount;
      row[column++] = wordCount / ancestor.blockCount;
      row[column++] = linkWords.sumRange(ancestor) / wordCount;
      row[column++] = proseWords.sumRange(ancestor) / (proseWords.total + 1);
      row[column++] = textScoreSums.sumRange(ancestor) / wordCount;
      row[column++] = (index - ancestor.blockStart) / ancestor.blockCount;
      if (level === 2) break;
      row[column++] = stats.titleWords.sumRange(ancestor) / wordCount;
      row[column++] = stats.descriptionWords.sumRange(ancestor) / wordCount;
      row[column++] = markupScoreSums.sumRange(ancestor) / wordCount;
      row[column++] = stats.controls.sumRange(ancestor) / ancestor.blockCount;
      row[column++] = ancestor.nearbyProseWords / (stats.proseRegion.nearbyProseWords + 1);
    }
    const item = region.repeatedItem;
    row[column++] = item ? item.similarCount : 0;
    row[column++] = item ? words.sumRange(item) : 0;
    row[column++] = item ? linkWords.sumRange(item) / (words.sumRange(item) + 1) : 0;
    row[column++] = item ? stats.images.sumRange(item) : 0;
    row[column++] = item ? stats.prices.sumRange(item) : 0;
    row[column++] = item ? words.sumRange(item.enclosing) / (words.total + 1) : 0;
    row[column++] = item ? item.blockStart - item.enclosing.blockStart : -1;
    // Four windows: 1 block before, 1 after, 5 before and 5 after.
    for (let window = 0; window < 4; window++) {
      const size = window < 2 ? 1 : 5;
      const start = window & 1 ? index + 1 : index - size;
      const wordCount = words.sumSlice(start, start + size);
      row[column++] = wordCount;
      row[column++] = linkWords.sumSlice(start, start + size) / (wordCount + 1);
      row[column++] = textScoreSums.sumSlice(start, start + size) / (wordCount + 1);
    }
    row[column++] = stats.headings.sumSlice(index - 1, index);
    row[column++] = stats.images.sumSlice(index - 1, index);
    return column;
  }
}
