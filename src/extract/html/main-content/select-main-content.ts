// Turns the classifier's probabilities into a selection of blocks. Structural rules override the probabilities.

import { HINT_BOILERPLATE, HINT_PRODUCT, HINT_PROMOTION } from '../parse/class-hints.ts';
import { type DomNode, findClosest, getTextContent } from '../parse/dom.ts';
import { dropOtherArticles, dropTeasers, keepArticleBody, keepEmbeddedQuotations } from './article-rules.ts';
import type { BlockScores } from './block-classifier.ts';
import { BlockSelection } from './block-selection.ts';
import { type DomBlock, isAnchoredHeading, LABEL_LEVEL } from './blocks.ts';
import {
  dropDocumentationFooter,
  dropManualNavigation,
  keepPageSummary,
  keepSectionContent,
  keepTechnicalText,
} from './documentation-rules.ts';
import { findPostBodies, findPosts } from './forum/find-posts.ts';
import {
  dropOrphanedAttributions,
  dropRepeatedText,
  dropReplySubjects,
  filterPostQuotations,
  keepAllPosts,
  keepPostBodies,
} from './forum/forum-rules.ts';
import { structureThread } from './forum/post-sections.ts';
import type { UnreadPosts } from './forum/thread-status.ts';
import type { PageStatistics } from './page-statistics.ts';
import { ARTICLE_PAGE, PRODUCT_PAGE } from './page-type.ts';
import { fillDocumentationGaps, keepContentsLists, keepSignatures } from './reference-rules.ts';
import {
  type DomRegion,
  IN_ASIDE,
  IN_FIGURE,
  IN_FOOTER,
  IN_HEADER,
  IN_LIST,
  IN_MAIN,
  IN_NAV,
  IN_TABLE,
} from './regions.ts';
import { LIMITS, MIN_PAGE_TYPE_PROBABILITY, MIN_PROBABILITY } from './thresholds.ts';

/** Above every level. With `Infinity`, V8 repeatedly discards the optimized code of an integer loop. */
const NO_HEADING_LEVEL = LABEL_LEVEL + 1;
const CURRENCY_CODE = /\b(?:USD|EUR|GBP|CHF|[ACN]\wD|[SND]\wK|PLN|JPY|INR|kr)\b|zł/;

/** On a short page, lost content costs more than kept boilerplate, so only explicitly marked boilerplate is dropped. */
function keepShortPage(selection: BlockSelection): void {
  if (!selection.isShortPage) return;
  const { keepMask, blocks } = selection;
  const { regions, blockRegions, words, titleIndex, titleOverlap } = selection.stats;
  const main = regions.find((region) => region.landmarks & IN_MAIN && words.sumRange(region) > 0);
  let contentRoot = selection.findContentRoot();
  while (titleIndex >= 0 && !contentRoot.containsBlock(titleIndex)) contentRoot = contentRoot.enclosing;
  const scope = main ?? contentRoot;
  const isText = (_: DomBlock, index: number): boolean =>
    scope.containsBlock(index) && !selection.isMostlyLinks(index) && !selection.isBoilerplate(index, scope);
  const first = titleIndex >= 0 ? titleIndex : blocks.findIndex(isText);
  const last = blocks.findLastIndex(isText);
  blockRegions.forEach(({ landmarks }, index) => {
    const probability = selection.getProbability(index);
    const isLinksOrHeader = selection.isMostlyLinks(index) || landmarks & IN_HEADER;
    const isInnerSideNote = (): boolean => index > first && index < last && selection.isSideNote(index, scope);
    if (!scope.containsBlock(index)) {
      const isPlainText = !isLinksOrHeader && !selection.isBoilerplate(index, selection.root);
      keepMask[index] = +(isPlainText && probability > (main ? 0.6 : 0.2));
    } else if (selection.isBoilerplate(index, scope) && !isInnerSideNote())
      keepMask[index] = +(probability > 0.8 && !(landmarks & (IN_NAV | IN_FOOTER)));
    else if (!main && index < first && (titleOverlap[index] as number) < 0.6 && isLinksOrHeader) keepMask[index] = 0;
    else if ((index <= last || (main && probability > 0.1)) && !selection.isReaderComment(index, scope))
      keepMask[index] = 1;
  });
}

/** Keeps the first price below a product page's title, and the first price in each kept card. */
function keepPrices(selection: BlockSelection): void {
  const { titleIndex } = selection.stats;
  const keptWords = selection.sumKeptWords();
  const isProductPage = selection.getPageTypeProbability(PRODUCT_PAGE) >= MIN_PAGE_TYPE_PROBABILITY.default;
  let needsTitlePrice = titleIndex >= 0;
  let lastPricedCard: DomRegion | null = null;
  selection.blocks.forEach(({ currencySignCount, digitCount, wordCount, hints, element }, index) => {
    if (!digitCount || wordCount > 12) return;
    const region = selection.getRegion(index);
    const hasPriceMarkup = hints & HINT_PRODUCT || region.node.hints & HINT_PRODUCT;
    if (!currencySignCount && !(hasPriceMarkup && CURRENCY_CODE.test(getTextContent(element, 60)))) return;
    const card = region.repeatedItem;
    const isOffer =
      !card &&
      !(region.landmarks & (IN_NAV | IN_FOOTER | IN_ASIDE)) &&
      (hasPriceMarkup || selection.stats.controls.sumSlice(index, index + 3) > 0);
    const needsCardPrice = card && card !== lastPricedCard && card.blockCount < 20 && keptWords.sumRange(card);
    if (needsTitlePrice && (isProductPage || isOffer) && index > titleIndex && index < titleIndex + 15)
      needsTitlePrice = false;
    else if (needsCardPrice && selection.getProbability(index) > MIN_PROBABILITY.cardPrice) lastPricedCard = card;
    else return;
    selection.keepMask[index] = 1;
  });
}

/** A kept paragraph that ends in a colon introduces the next block or list, which is kept even if it is only links. */
function keepContentAfterColon(selection: BlockSelection): void {
  const { keepMask } = selection;
  for (let index = 1; index < keepMask.length; index++) {
    const { lastCharCode, wordCount, element } = selection.getBlock(index - 1);
    if (keepMask[index] || !keepMask[index - 1] || lastCharCode !== 58 || wordCount < 4 || element.name !== 'p')
      continue;
    const container = selection.getRegion(index - 1).enclosing;
    const innerHints = selection.getRegion(index).hints & ~container.hints;
    if (index >= container.blockEnd || innerHints & (HINT_BOILERPLATE | HINT_PROMOTION)) continue;
    const startsHere = (node: DomNode): boolean => /^(?:ul|ol|table)$/.test(node.name) && node.blockStart === index;
    keepMask.fill(1, index, findClosest(selection.getBlock(index).element, startsHere, 4)?.blockEnd ?? index + 1);
  }
}

/** Keeps the images and the plausible text in short gaps between kept blocks. */
function fillShortGaps(selection: BlockSelection): void {
  const { keepMask } = selection;
  let previous = -1;
  for (let next = 0; next < keepMask.length; next++) {
    if (!keepMask[next] || !selection.getBlock(next).charCount) continue;
    if (previous >= 0 && next - previous > 1 && next - previous - 1 <= LIMITS.maxGapBlocks) {
      let ancestor = selection.getRegion(next);
      while (ancestor.blockStart > previous) ancestor = ancestor.enclosing;
      const isShallow = (index: number): boolean => selection.getRegion(index).depth - ancestor.depth <= 2;
      for (let index = previous + 1; index < next; index++) {
        const { charCount, element, headingLevel } = selection.getBlock(index);
        if (headingLevel || selection.isBoilerplate(index, ancestor)) continue;
        const isText = element.name !== 'div' && !(selection.getRegion(index).landmarks & IN_FIGURE);
        const isInTextFlow = isText && isShallow(index) && (isShallow(previous) || isShallow(next));
        if (!charCount || (isInTextFlow && selection.getProbability(index) > MIN_PROBABILITY.gap)) keepMask[index] = 1;
      }
    }
    previous = next;
  }
}

/** Keeps all of a table, list or quotation if enough of it is kept. Drops a partly kept table of contents. */
function keepWholeStructures(selection: BlockSelection): void {
  const { keepMask, blocks, stats } = selection;
  const keptWords = selection.sumKeptWords();
  const isSamePageLink = (block: DomBlock): unknown => block.samePageLinkCount && block.linkChars === block.charCount;
  for (const region of stats.regions) {
    const { blockStart, blockEnd, node } = region;
    const isList = node.name === 'ul' || node.name === 'ol' || node.name === 'dl' || node.name === 'blockquote';
    if (!(isList || node.name === 'table') || !keptWords.sumRange(region)) continue;
    const keptShare = keptWords.sumRange(region) / stats.words.sumRange(region);
    if (!isList) keepMask.fill(+(keptShare >= LIMITS.tableShare), blockStart, blockEnd);
    else if (keptShare < LIMITS.listShare) {
      if (blocks.slice(blockStart, blockEnd).every(isSamePageLink)) keepMask.fill(0, blockStart, blockEnd);
    }
    // A list with several images is a grid of cards, each with its own boilerplate, so it is not completed.
    else if (keptShare < 1 && stats.images.sumRange(region) < 2)
      for (let index = blockStart; index < blockEnd; index++)
        if (!selection.isBoilerplate(index, region)) keepMask[index] = 1;
  }
}

/** Responsive pages repeat a sequence of blocks once per screen size. Only the first copy is kept. */
function dropResponsiveDuplicates(selection: BlockSelection): void {
  if (selection.isGenerated) return;
  const { duplicateDistances, words } = selection.stats;
  const { keepMask } = selection;
  for (let start = 0, end = 1; start < keepMask.length; start = end++) {
    const distance = duplicateDistances[start] as number;
    if (!distance) continue;
    while (end < keepMask.length && duplicateDistances[end]) end++;
    const { landmarks, node } = selection.getRegion(start);
    const { element, headingLevel } = selection.getBlock(start);
    if (landmarks & (IN_TABLE | IN_LIST) || element.name === '#code' || end - start < distance) continue;
    if ((words.sumSlice(start, end) < 12 && !headingLevel) || !findClosest(node, ({ classHints }) => classHints, 2))
      continue;
    for (let index = start; index < end; index++) {
      const originalIndex = index - (duplicateDistances[index] as number);
      if (keepMask[index] && originalIndex < start) keepMask[originalIndex] = 1;
      if (originalIndex >= start - distance) keepMask[index] = 0;
    }
  }
}

/** Keeps a heading if the text under it is kept, and drops it if not. */
function matchHeadingsToContent(selection: BlockSelection): void {
  const { keepMask, blocks, isShortPage, isDocumentation } = selection;
  const { titleIndex, titleOverlap } = selection.stats;
  // An article's title is not forced into the markdown if the `title` field already has it.
  const shouldKeepTitle =
    isShortPage ||
    isDocumentation ||
    blocks.some(({ codeChars }) => codeChars) ||
    selection.getPageTypeProbability(ARTICLE_PAGE) < 0.5 ||
    (titleIndex >= 0 && (titleOverlap[titleIndex] as number) < 0.4);
  let nextKeptIndex = -1;
  /** The lowest heading level between `index` and the next kept text. */
  let minLevel = NO_HEADING_LEVEL;
  for (let index = blocks.length - 1; index >= 0; index--) {
    const { headingLevel, charCount, codeChars, linkChars, textHash, element } = selection.getBlock(index);
    const probability = selection.getProbability(index);
    const isHeading = headingLevel > 0 && headingLevel < LABEL_LEVEL;
    if (index === titleIndex) keepMask[index] ||= +shouldKeepTitle;
    else if (
      isDocumentation &&
      index === titleIndex - 1 &&
      isHeading &&
      element.parent === blocks[titleIndex]?.element.parent
    )
      keepMask[index] = 1;
    else if (headingLevel) {
      const hasContent = nextKeptIndex >= 0 && headingLevel < minLevel;
      const distance = nextKeptIndex - index;
      const isNear = hasContent && distance <= 3 && !selection.isBoilerplate(index, selection.getRegion(nextKeptIndex));
      if (isNear && (distance === 1 || probability > MIN_PROBABILITY.heading)) keepMask[index] = 1;
      else if (
        !hasContent &&
        isHeading &&
        !linkChars &&
        !codeChars &&
        probability < 0.5 &&
        !isShortPage &&
        !selection.isGenerated &&
        !(isDocumentation && isAnchoredHeading(element))
      )
        keepMask[index] = 0;
    }
    // A bar at the top of the page may repeat the `h1`.
    const nextKept = headingLevel === 1 && nextKeptIndex >= 0 ? blocks[nextKeptIndex] : undefined;
    if (nextKept?.headingLevel === 1 && nextKept.textHash === textHash) keepMask[index] = 0;
    if (isHeading) minLevel = Math.min(minLevel, headingLevel);
    if (!keepMask[index] || !charCount) continue;
    nextKeptIndex = index;
    if (!isHeading) minLevel = NO_HEADING_LEVEL;
  }
}

export interface MainContent {
  /** 1 for each block that is main content and 0 for the others. If no block qualifies, all are kept. */
  keepMask: Uint8Array;
  unreadPosts: UnreadPosts | null;
}

/** In a discussion, this also inserts a heading into the tree for each post. */
export function selectMainContent(stats: PageStatistics, scores: BlockScores): MainContent {
  const selection = new BlockSelection(stats, scores);
  keepShortPage(selection);
  dropTeasers(selection);
  keepArticleBody(selection);
  keepAllPosts(selection);
  const postBodies = findPostBodies(selection);
  keepPostBodies(selection, postBodies);
  keepTechnicalText(selection);
  keepSectionContent(selection);
  keepPageSummary(selection);
  keepSignatures(selection);
  keepContentsLists(selection);
  fillDocumentationGaps(selection);
  keepEmbeddedQuotations(selection);
  keepContentAfterColon(selection);
  keepPrices(selection);
  fillShortGaps(selection);
  keepWholeStructures(selection);
  dropResponsiveDuplicates(selection);
  filterPostQuotations(selection);
  dropRepeatedText(selection);
  dropOrphanedAttributions(selection, postBodies);
  dropOtherArticles(selection);
  matchHeadingsToContent(selection);
  dropReplySubjects(selection);
  for (const index of stats.input.title.siteHeadingIndexes) selection.keepMask[index] = 0;
  dropManualNavigation(selection);
  dropDocumentationFooter(selection);
  const posts = findPosts(selection, postBodies);
  const unreadPosts = structureThread(selection, posts);
  const { keepMask } = selection;
  return { keepMask: keepMask.includes(1) ? keepMask : keepMask.fill(1), unreadPosts };
}
