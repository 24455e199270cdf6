// Structural rules for pages where the discussion is the content.

import { HINT_ANSWER, HINT_COMMENT, HINT_DATE, HINT_POST, HINT_SIGNATURE } from '../../parse/class-hints.ts';
import { type DomNode, findClosest } from '../../parse/dom.ts';
import type { BlockSelection } from '../block-selection.ts';
import { hashBigram, LABEL_LEVEL } from '../blocks.ts';
import type { BlockGroup } from '../page-statistics.ts';
import { type DomRegion, IN_FORM, IN_QUOTE, IN_TABLE } from '../regions.ts';
import { LIMITS, MIN_PROBABILITY } from '../thresholds.ts';

/** Keeps every post and comment whose block group is mostly prose. Outside discussions, only answers qualify. */
export function keepAllPosts(selection: BlockSelection): void {
  const { keepMask, stats } = selection;
  const postHints = selection.isDiscussion ? HINT_POST | HINT_COMMENT : HINT_ANSWER;
  const contentRoot = selection.findContentRoot();
  stats.blockRegions.forEach(({ hints, landmarks }, index) => {
    if (keepMask[index] || !(hints & postHints) || landmarks & IN_QUOTE) return;
    const { blockCount, wordCount, proseWords, linkWords, expectedContentWords } = stats.blockGroups[
      index
    ] as BlockGroup;
    // Some sites put each comment in a form, so that its author can edit it.
    if (selection.isBoilerplate(index, contentRoot, blockCount > 3 ? IN_FORM : 0)) return;
    const isAnswerComment = hints & HINT_ANSWER && hints & HINT_COMMENT;
    const isPlausible = isAnswerComment || expectedContentWords > MIN_PROBABILITY.postGroup * wordCount;
    if (isPlausible && proseWords > 0.3 * wordCount && linkWords < 0.3 * wordCount) keepMask[index] = 1;
  });
}

/** Keeps all that the author wrote in each post, even a lone link or two words. */
export function keepPostBodies(selection: BlockSelection, postBodies: DomRegion[]): void {
  for (const body of postBodies) {
    for (let index = body.blockStart; index < body.blockEnd; index++) {
      // The forum software adds edit timestamps, and the same few labels to many posts.
      if (selection.getBlock(index).hints & HINT_DATE || (selection.stats.occurrenceCounts[index] as number) > 2)
        continue;
      const isQuoted = selection.getRegion(index).landmarks & IN_QUOTE;
      if (!isQuoted && !selection.isBoilerplate(index, body)) selection.keepMask[index] = 1;
    }
  }
}

/** Drops long quotations of earlier posts. Keeps excerpts, which show what a reply refers to, and other sources. */
export function filterPostQuotations(selection: BlockSelection): void {
  if (!selection.isDiscussion) return;
  const { keepMask } = selection;
  const { wordHashes } = selection.stats;
  const contentRoot = selection.findContentRoot();
  const seenBigrams = new Set<number>();
  const getQuotedWords = (element: DomNode): number =>
    selection.stats.words.sumRange(findClosest(element, ({ name }) => name === 'blockquote') ?? element);
  selection.blocks.forEach(({ wordCount, element, wordStart, wordEnd }, index) => {
    const { hints, landmarks } = selection.getRegion(index);
    const isInPost = hints & (HINT_POST | HINT_COMMENT) && contentRoot.containsBlock(index);
    if (isInPost && landmarks & IN_QUOTE && wordCount > 5 && element.name !== '#code') {
      let seenCount = 0;
      for (let word = wordStart + 1; word < wordEnd; word++)
        seenCount += +seenBigrams.has(hashBigram(wordHashes, word));
      const seenShare = seenCount / (wordEnd - wordStart);
      const isExcerpt = wordCount <= LIMITS.maxExcerptWords && getQuotedWords(element) <= 2 * LIMITS.maxExcerptWords;
      if (seenShare > 0.75 && !isExcerpt) keepMask[index] = 0;
      else if ((seenShare < 0.5 || isExcerpt) && !selection.isMostlyLinks(index)) keepMask[index] = 1;
    }
    if (!keepMask[index]) return;
    for (let word = wordStart + 1; word < wordEnd; word++) seenBigrams.add(hashBigram(wordHashes, word));
  });
}

/** In a discussion, drops signatures and blocks that repeat an earlier kept block, such as quotations and previews. */
export function dropRepeatedText(selection: BlockSelection): void {
  if (!selection.isDiscussion) return;
  const { keepMask, stats } = selection;
  const seenHashes = new Set<number>();
  selection.blocks.forEach(({ textHash, wordCount, element }, index) => {
    if (!keepMask[index] || element.name === '#code') return;
    const { hints, landmarks } = selection.getRegion(index);
    // Two users may post the same short reply. It then scores like the other replies, most of which are unique.
    const { duplicateCount, blockCount } = stats.blockGroups[index] as BlockGroup;
    const mayBeLabel = selection.getProbability(index) < MIN_PROBABILITY.shortRepeat && duplicateCount * 2 > blockCount;
    const isLong = wordCount > (mayBeLabel ? LIMITS.uncertainRepeatWords : LIMITS.repeatWords);
    if ((isLong && !(landmarks & IN_TABLE) && seenHashes.has(textHash)) || hints & HINT_SIGNATURE) keepMask[index] = 0;
    else seenHashes.add(textHash);
  });
}

/** Drops a line such as "Ada wrote:" whose quotation was dropped, because it would then attribute the reply to Ada. */
export function dropOrphanedAttributions(selection: BlockSelection, postBodies: DomRegion[]): void {
  if (postBodies.length === 0) return;
  const keptWords = selection.sumKeptWords();
  for (const body of postBodies) {
    for (let index = body.blockStart; index + 1 < body.blockEnd; index++) {
      const box = selection.getRegion(index).enclosing;
      const isOnlyKeptBlock = box.blockStart === index && !keptWords.sumSlice(index + 1, box.blockEnd);
      if (!isOnlyKeptBlock || keptWords.sumRange(body) <= keptWords.sumRange(box)) continue;
      const precedesQuote =
        selection.getRegion(index + 1).landmarks & IN_QUOTE || selection.stats.duplicateDistances[index + 1];
      if (precedesQuote && selection.getBlock(index).wordCount < 15) selection.keepMask[index] = 0;
    }
  }
}

/** Drops the heading that many forums put on each reply: the thread's title after a word such as "Re". */
export function dropReplySubjects(selection: BlockSelection): void {
  if (!selection.isDiscussion) return;
  const { titleIndex, titleOverlap, occurrenceCounts } = selection.stats;
  selection.blocks.forEach(({ wordCount, headingLevel }, index) => {
    if (index === titleIndex || !headingLevel || headingLevel === LABEL_LEVEL || occurrenceCounts[index] === 1) return;
    const titleWordCount = Math.round((titleOverlap[index] as number) * (wordCount + 1));
    if (titleWordCount >= Math.max(2, wordCount - 1)) selection.keepMask[index] = 0;
  });
}
