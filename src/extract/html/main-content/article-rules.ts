// Structural rules for articles.

import { HINT_CONTENT, HINT_DATE, HINT_POST } from '../parse/class-hints.ts';
import type { BlockSelection } from './block-selection.ts';
import { IN_FIGURE, IN_QUOTE } from './regions.ts';
import { LIMITS, MIN_PROBABILITY } from './thresholds.ts';

/** Drops teasers for other articles: short repeated items with links, outside the region of the article's own text. */
export function dropTeasers(selection: BlockSelection): void {
  const { titleIndex, linkWords, regions } = selection.stats;
  if (!selection.isArticle || titleIndex < 0) return;
  const keptWords = selection.sumKeptWords();
  let article = selection.getRegion(titleIndex);
  while (article.parent && keptWords.sumRange(article) < LIMITS.articleShare * keptWords.total)
    article = article.parent;
  for (const { similarCount, blockCount, blockStart, blockEnd } of regions) {
    const overlapsArticle = blockEnd > article.blockStart && blockStart < article.blockEnd;
    if (similarCount < 3 || blockCount > LIMITS.maxTeaserBlocks || overlapsArticle) continue;
    if (linkWords.sumSlice(blockStart, blockEnd)) selection.keepMask.fill(0, blockStart, blockEnd);
  }
}

/** Keeps low-scoring paragraphs and list items between an article's first and last kept block. */
export function keepArticleBody(selection: BlockSelection): void {
  const body = selection.isArticle ? selection.findContentRoot() : selection.root;
  if (body === selection.root) return;
  const { keepMask, stats } = selection;
  const last = keepMask.lastIndexOf(1, body.blockEnd - 1);
  for (let index = keepMask.indexOf(1, body.blockStart) + 1; index < last; index++) {
    if (keepMask[index] || selection.getProbability(index) < MIN_PROBABILITY.articleBody) continue;
    if ((stats.occurrenceCounts[index] as number) > 1 || selection.getRegion(index).landmarks & IN_FIGURE) continue;
    if (selection.isBoilerplate(index, body) || selection.isReaderComment(index, body)) continue;
    const { name } = selection.getBlock(index).element;
    const isText = name === 'li' || (name === 'p' && stats.proseWords.getValue(index));
    if (isText && !selection.isMostlyLinks(index)) keepMask[index] = 1;
  }
}

/** An embedded social media post has the classes of a share widget, but the surrounding text refers to it. */
export function keepEmbeddedQuotations(selection: BlockSelection): void {
  if (selection.isDiscussion) return;
  const { keepMask } = selection;
  const body = selection.findContentRoot();
  const last = keepMask.lastIndexOf(1, body.blockEnd - 1);
  for (let index = keepMask.indexOf(1, body.blockStart) + 1; index < last; index++) {
    if (!(selection.getRegion(index).landmarks & IN_QUOTE) || selection.isReaderComment(index, body)) continue;
    if (selection.getProbability(index) > MIN_PROBABILITY.quotation) keepMask[index] = 1;
  }
}

/** Drops the other articles, whole or as teasers, that a page has beside the one that its title names. */
export function dropOtherArticles(selection: BlockSelection): void {
  const { keepMask, stats } = selection;
  const { titleIndex, proseWords, titleOverlap } = stats;
  if (stats.input.title.blockIndex < 0 || selection.isDocumentation) return;
  let article = selection.getRegion(titleIndex);
  while (article.parent && proseWords.sumRange(article) < LIMITS.minArticleWords) article = article.parent;
  article = article.article ?? article;
  const isArticleElement = article.node.name === 'article';
  if (!isArticleElement && !(article.node.hints & (HINT_CONTENT | HINT_POST))) return;
  const title = selection.getBlock(titleIndex);
  const dates = stats.sumBlocks((block, index) => +((block.hints | selection.getRegion(index).node.hints) & HINT_DATE));
  for (const other of stats.regions) {
    const { node, blockStart, blockEnd } = other;
    const isSimilar = isArticleElement ? node.name === 'article' : other.signatureHash === article.signatureHash;
    if (!isSimilar || (blockEnd > article.blockStart && blockStart < article.blockEnd)) continue;
    const headingOffset = selection.blocks
      .slice(blockStart, Math.min(blockEnd, blockStart + 5))
      .findIndex((block) => block.headingLevel);
    const heading = selection.blocks[blockStart + headingOffset];
    // The heading of a reply is its author's name or repeats the title.
    if (
      headingOffset < 0 ||
      !heading ||
      heading.wordCount < 3 ||
      (titleOverlap[blockStart + headingOffset] as number) > 0.5
    )
      continue;
    const hasOwnUrl = node.listAttributes().some(([name]) => /^data-.*(?:url|link|slug)/.test(name));
    const isHeadline = heading.headingLevel === 1 || heading.element.className === (title.element.className || null);
    const isDated = dates.sumRange(other) > 0 && dates.sumRange(article) > 0;
    const isIndependent =
      hasOwnUrl ||
      (isDated && (isHeadline || !selection.isDiscussion)) ||
      (isArticleElement && heading.headingLevel === 1);
    if (isIndependent && other.signatureHash === article.signatureHash) keepMask.fill(0, blockStart, blockEnd);
    else if (isArticleElement && selection.isArticle && (isIndependent || heading.linkChars))
      keepMask.fill(0, blockStart, blockEnd);
  }
}
