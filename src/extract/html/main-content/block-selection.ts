import {
  HINT_ANSWER,
  HINT_BOILERPLATE,
  HINT_BYLINE,
  HINT_COMMENT,
  HINT_OVERLAY,
  HINT_POST,
  HINT_PROMOTION,
  mixHash,
} from '../parse/class-hints.ts';
import type { BlockScores } from './block-classifier.ts';
import { type DomBlock, LABEL_LEVEL } from './blocks.ts';
import { hasThreadStructure } from './forum/thread-structure.ts';
import type { PageStatistics } from './page-statistics.ts';
import {
  ARTICLE_PAGE,
  DOCUMENTATION_PAGE,
  FORUM_PAGE,
  hasManualStructure,
  isGeneratedDocumentation,
} from './page-type.ts';
import type { PrefixSums } from './prefix-sums.ts';
import { type DomRegion, IN_ASIDE, IN_CALLOUT, IN_DIALOG, IN_FOOTER, IN_FORM, IN_NAV } from './regions.ts';
import { LIMITS, MIN_PAGE_TYPE_PROBABILITY, MIN_PROBABILITY } from './thresholds.ts';

const BOILERPLATE_LANDMARKS = IN_NAV | IN_FOOTER | IN_ASIDE | IN_DIALOG | IN_FORM;

/** Moves the probabilities of corresponding blocks in repeated cards or posts toward their mean, so they agree. */
function smoothRepeatedItems({ blockRegions, blocks }: PageStatistics, probabilities: Float32Array): Float32Array {
  const totalsByKey = new Map<number, { sum: number; count: number }>();
  const blockTotals = blockRegions.map(({ repeatedItem: item, pathHash }, index) => {
    if (!item || item.similarCount < 3 || !blocks[index]?.charCount || item.blockCount > 40) return undefined;
    const totals = totalsByKey.getOrInsert(mixHash(pathHash, item.enclosing.blockStart), { sum: 0, count: 0 });
    totals.sum += probabilities[index] as number;
    totals.count++;
    return totals;
  });
  return probabilities.map((probability, index) => {
    const totals = blockTotals[index];
    return totals ? probability + LIMITS.smoothingFactor * (totals.sum / totals.count - probability) : probability;
  });
}

/** The set of kept blocks, which the structural rules update in turn, and the queries that those rules share. */
export class BlockSelection {
  /** Per block: 1 to keep it, 0 to drop it. */
  readonly keepMask: Uint8Array;
  readonly stats: PageStatistics;
  readonly blocks: DomBlock[];
  readonly root: DomRegion;
  readonly isShortPage: boolean;
  readonly isDiscussion: boolean;
  readonly isDocumentation: boolean;
  /** The page says that a documentation generator wrote it. */
  readonly isGenerated: boolean;
  readonly isArticle: boolean;
  private readonly probabilities: Float32Array;
  private readonly pageTypeProbabilities: number[];

  constructor(stats: PageStatistics, scores: BlockScores) {
    this.stats = stats;
    this.blocks = stats.blocks;
    this.root = stats.regions[0] as DomRegion;
    this.probabilities = smoothRepeatedItems(stats, scores.probabilities);
    this.pageTypeProbabilities = scores.pageTypeProbabilities;
    this.isShortPage = stats.words.total < LIMITS.shortPageWords && stats.linkWords.total < LIMITS.shortPageWords / 4;
    const cutoff = this.computeCutoff();
    const isPageType = (pageType: number, confidence: keyof typeof MIN_PAGE_TYPE_PROBABILITY): boolean =>
      this.getPageTypeProbability(pageType) > MIN_PAGE_TYPE_PROBABILITY[confidence];
    const isCertainArticle = isPageType(ARTICLE_PAGE, 'certainArticle');
    const isThread = hasThreadStructure(stats);
    this.isGenerated = isGeneratedDocumentation(stats);
    const isManual =
      this.isGenerated || (!isThread && !isPageType(FORUM_PAGE, 'certainForum') && hasManualStructure(stats));
    this.isDiscussion =
      !isManual &&
      (isThread || isPageType(FORUM_PAGE, 'default') || this.isMostlyComments(cutoff) || this.isPostSeries(cutoff));
    this.isDocumentation = isManual || isPageType(DOCUMENTATION_PAGE, 'default');
    this.isArticle = isCertainArticle && !this.isDiscussion && !isManual;
    const shouldDropMenus = isPageType(ARTICLE_PAGE, 'likelyArticle') || this.isDocumentation;
    this.keepMask = new Uint8Array(this.blocks.length);
    this.probabilities.forEach((probability, index) => {
      if (probability < cutoff) return;
      const isBoilerplate = this.isBoilerplate(index, this.root);
      const isMenu =
        (isBoilerplate && this.isAmongLinks(index)) || (index < stats.titleIndex && this.isMostlyLinks(index));
      let minProbability = isBoilerplate ? MIN_PROBABILITY.boilerplate : 0;
      if (isCertainArticle && (this.isBoilerplate(index, stats.proseRegion) || this.isReaderComment(index, this.root)))
        minProbability = MIN_PROBABILITY.besideArticle;
      if (isMenu && shouldDropMenus) minProbability = MIN_PROBABILITY.menuLink;
      this.keepMask[index] = +(probability > minProbability);
    });
  }

  getBlock(index: number): DomBlock {
    return this.blocks[index] as DomBlock;
  }

  getRegion(index: number): DomRegion {
    return this.stats.blockRegions[index] as DomRegion;
  }

  getProbability(index: number): number {
    return this.probabilities[index] as number;
  }

  getPageTypeProbability(pageType: number): number {
    return this.pageTypeProbabilities[pageType] as number;
  }

  /** Keeping a block raises the expected word F1 score if its probability exceeds about half of that score. */
  private computeCutoff(): number {
    let cutoff = 0.1;
    for (let iteration = 0; iteration < 3; iteration++) {
      let truePositives = 0;
      let keptPlusExpected = 1;
      for (let index = 0; index < this.blocks.length; index++) {
        const { wordCount } = this.getBlock(index);
        const probability = this.getProbability(index);
        keptPlusExpected += wordCount * probability;
        if (probability < cutoff) continue;
        truePositives += wordCount * probability;
        keptPlusExpected += wordCount;
      }
      cutoff = Math.max(0.02, (LIMITS.cutoffFraction * 2 * truePositives) / keptPlusExpected);
    }
    return cutoff;
  }

  /** On any site, a link or a few lines followed by many comments is read for the comments. */
  private isMostlyComments(cutoff: number): boolean {
    let openingWords = 0;
    let commentWords = 0;
    this.stats.blockRegions.forEach(({ hints }, index) => {
      if (hints & HINT_COMMENT) commentWords += this.stats.proseWords.getValue(index);
      else if (this.getProbability(index) > cutoff) openingWords += this.getBlock(index).wordCount;
    });
    const minCommentWords = LIMITS.commentsToOpeningRatio * Math.max(openingWords, 25);
    return openingWords < LIMITS.maxOpeningWords && commentWords > minCommentWords;
  }

  /** Detects a thread whose long first post resembles an article, but has a byline and similar sibling posts. */
  private isPostSeries(cutoff: number): boolean {
    const { stats } = this;
    if (this.getPageTypeProbability(FORUM_PAGE) < MIN_PAGE_TYPE_PROBABILITY.withStructure) return false;
    const contentWords = stats.sumBlocks((block, index) => (this.getProbability(index) > cutoff ? block.wordCount : 0));
    return stats.regions.some(
      (region) =>
        region.similarCount > 2 &&
        region.node.hints & HINT_POST &&
        contentWords.sumRange(region) > 0.5 * contentWords.total &&
        stats.blockRegions.slice(region.blockStart, region.blockEnd).some(({ hints }) => hints & HINT_BYLINE),
    );
  }

  /** A snapshot: later changes to `keepMask` do not affect it. */
  sumKeptWords(): PrefixSums {
    return this.stats.sumWeightedWords(this.keepMask);
  }

  /** Whether the markup between `scope` and the block marks it as boilerplate. */
  isBoilerplate(index: number, scope: DomRegion, ignoredLandmarks = 0): boolean {
    const { landmarks, hints } = this.getRegion(index);
    const { controlChars, charCount, headingLevel } = this.getBlock(index);
    // A generator shows no promotions, but its class names may contain a hash with letters such as "ad".
    const innerHints = hints & ~scope.hints & ~(this.isGenerated ? HINT_PROMOTION : 0);
    if (landmarks & IN_CALLOUT && !(landmarks & IN_NAV) && !(innerHints & (HINT_PROMOTION | HINT_OVERLAY)))
      return false;
    if (controlChars * 2 > charCount && !headingLevel) return true;
    if (landmarks & ~scope.landmarks & ~ignoredLandmarks & BOILERPLATE_LANDMARKS) return true;
    return (innerHints & (HINT_BOILERPLATE | HINT_PROMOTION | HINT_OVERLAY)) !== 0;
  }

  /** Whether a block that is marked as boilerplate is in a box of plain text. Real boilerplate has links or controls. */
  isSideNote(index: number, scope: DomRegion): boolean {
    const { words, linkWords, controls, proseWords } = this.stats;
    let box = this.getRegion(index);
    const hasBoilerplateMarkup = ({ landmarks, hints }: DomRegion): unknown =>
      landmarks & ~scope.landmarks & BOILERPLATE_LANDMARKS ||
      hints & ~scope.hints & (HINT_BOILERPLATE | HINT_PROMOTION);
    if (box.landmarks & ~scope.landmarks & (IN_NAV | IN_DIALOG) || box.hints & ~scope.hints & HINT_OVERLAY)
      return false;
    while (box.parent && box.parent !== scope && hasBoilerplateMarkup(box.parent)) box = box.parent;
    if (box.hints & ~scope.hints & HINT_PROMOTION && !this.getBlock(box.blockStart).headingLevel) return false;
    // Documentation prose links to other sections by their titles, so it is allowed more link words.
    const crossReferenceWords = this.isDocumentation ? 0.25 * proseWords.sumRange(box) : 0;
    return !controls.sumRange(box) && linkWords.sumRange(box) - crossReferenceWords < 0.15 * words.sumRange(box);
  }

  isMostlyLinks(index: number): boolean {
    const { linkChars, charCount } = this.getBlock(index);
    return linkChars > 0.7 * charCount;
  }

  /** Whether the block is an entry of the page's own table of contents. A heading may link to itself. */
  isTocEntry(index: number): boolean {
    const { samePageLinkCount, linkCount, linkChars, charCount, digitCount, headingLevel, element } =
      this.getBlock(index);
    const isSelfLink = headingLevel > 0 && (headingLevel < LABEL_LEVEL || element.id !== '');
    // An entry's number may be outside its link. A signature's parameters are not a number.
    const isOnlyLink = this.isMostlyLinks(index) && charCount - linkChars <= 2 * digitCount;
    return isOnlyLink && samePageLinkCount === 1 && linkCount === 1 && !isSelfLink;
  }

  /** Whether the block is a link, or a short label in a region with many links. */
  private isAmongLinks(index: number): boolean {
    const { words, linkWords } = this.stats;
    const ancestor = this.getRegion(index).enclosing.enclosing;
    const hasManyLinks = linkWords.sumRange(ancestor) > 0.4 * words.sumRange(ancestor);
    return this.isMostlyLinks(index) || (this.getBlock(index).wordCount < 6 && hasManyLinks);
  }

  /** Whether the block is a comment under an article. Comments on an answer or in a discussion are content. */
  isReaderComment(index: number, scope: DomRegion): boolean {
    const { hints, landmarks } = this.getRegion(index);
    // In an API reference, "comment" is the class of a documentation comment.
    if (this.isGenerated || landmarks & IN_CALLOUT) return false;
    return (hints & ~scope.hints & HINT_COMMENT) !== 0 && !(hints & HINT_ANSWER) && !this.isDiscussion;
  }

  /** The smallest region of several blocks that contains 90% of the kept words. */
  findContentRoot(): DomRegion {
    const keptWords = this.sumKeptWords();
    const containsContent = (region: DomRegion): boolean =>
      region.blockCount > 1 && keptWords.sumRange(region) >= 0.9 * keptWords.total;
    return this.stats.regions.findLast(containsContent) ?? this.root;
  }
}
