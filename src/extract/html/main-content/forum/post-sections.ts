// Writes each post as a section. Only these sections have a level-2 heading, so an author cannot imitate one.

import { HINT_COMMENT, HINT_DATE } from '../../parse/class-hints.ts';
import { createElement, type DomNode, findClosest, getNextNode, getTextContent } from '../../parse/dom.ts';
import { TAG_HEADING } from '../../parse/tags.ts';
import type { BlockSelection } from '../block-selection.ts';
import { PRODUCT_PAGE } from '../page-type.ts';
import { IN_QUOTE } from '../regions.ts';
import { MIN_PAGE_TYPE_PROBABILITY, MIN_PROBABILITY } from '../thresholds.ts';
import type { Post } from './post.ts';
import { findAcceptedAnswers, findUnreadPosts, REPLY_COUNT_TEXT, type UnreadPosts } from './thread-status.ts';

/** Elements that would indent a post or put it in a table cell. */
const NESTING_TAG_NAME = /^(?:[uod]l|li|d[dt]|table|t[rdh]|blockquote)$/;

/** Drops the byline, ranks, counters and buttons around each post's text, and keeps short posts. */
function trimPosts(selection: BlockSelection, posts: Post[]): void {
  const { keepMask, stats } = selection;
  const textPaths = new Set(
    stats.blockRegions
      .filter((_, index) => keepMask[index] && stats.proseWords.getValue(index))
      .map(({ pathHash }) => pathHash),
  );
  for (const { blockStart, blockEnd, body, author, date } of posts) {
    for (let index = blockStart; index < blockEnd; index++) {
      if (index === stats.titleIndex || body?.containsBlock(index)) continue;
      const { wordCount, element, digitCount, charCount, linkCount, hints, headingLevel } = selection.getBlock(index);
      const region = selection.getRegion(index);
      const isByline = [author, date].some((field) => field?.node.blockStart === index) && (body || wordCount < 20);
      const isComment = body && index >= body.blockEnd && region.hints & ~body.hints & HINT_COMMENT;
      const isText =
        element.name === '#code' ||
        (stats.proseWords.getValue(index) &&
          stats.occurrenceCounts[index] === 1 &&
          selection.getProbability(index) > MIN_PROBABILITY.besideThread);
      // A comment's score, and the line with its timestamp.
      const isCommentLabel =
        !stats.proseWords.getValue(index) &&
        (digitCount === charCount ||
          (hints & HINT_DATE && !linkCount) ||
          region.node.hints & HINT_DATE ||
          headingLevel);
      if (isByline || (isComment ? isCommentLabel : body && !isText)) keepMask[index] = 0;
      else if (
        !body &&
        element.name === 'p' &&
        textPaths.has(region.pathHash) &&
        !(region.landmarks & IN_QUOTE) &&
        stats.occurrenceCounts[index] === 1
      )
        keepMask[index] = 1;
    }
  }
}

function removeNesting(start: DomNode | null): void {
  for (let node = start; node; node = node.parent) if (NESTING_TAG_NAME.test(node.name)) node.setTagName('div');
}

/** Inserts `node` before the block at `index`. It is pruned if that block is. */
function insertBeforeBlock(selection: BlockSelection, index: number, node: DomNode): void {
  let parent = selection.getRegion(index);
  while (parent.parent && parent.blockStart === index) parent = parent.parent;
  // The search starts at the block's own subtree, because `parent` may have thousands of posts.
  let anchor =
    findClosest(selection.getBlock(index).textContainer, (inner) => inner.parent === parent.node) ??
    parent.node.firstChild;
  while (anchor && anchor.blockEnd <= index) anchor = anchor.next;
  while (anchor?.previous && anchor.previous.blockEnd > index) anchor = anchor.previous;
  parent.node.insertChild(node, anchor);
  removeNesting(parent.node);
  node.blockStart = index;
  node.blockEnd = index + 1;
}

function formatPostHeading({ author, date }: Post, isAccepted: boolean): string {
  // The `@` keeps a user whose name is "Accepted answer" from imitating that label.
  const byline = [author ? `@${author.text}` : 'Unknown author', date?.text].filter(Boolean).join(', ');
  return isAccepted ? `Accepted answer: ${byline}` : byline;
}

function insertPostHeadings(selection: BlockSelection, posts: Post[], acceptedAnswers: Post[]): void {
  const { keepMask, stats, root } = selection;
  for (let node: DomNode | null = root.node; node; node = getNextNode(node, root.node))
    if (node.tagFlags & TAG_HEADING)
      node.setTagName(node.blockStart === stats.titleIndex ? 'h1' : `h${Math.min(6, Number(node.name[1]) + 2)}`);
  for (const post of posts) {
    const isAboveBody = stats.titleIndex < (post.body?.blockStart ?? post.blockEnd);
    const start = Math.max(post.blockStart, isAboveBody ? stats.titleIndex + 1 : 0);
    const offset = keepMask.subarray(start, post.blockEnd).indexOf(1);
    if (offset < 0) continue;
    insertBeforeBlock(
      selection,
      start + offset,
      createElement('h2', formatPostHeading(post, acceptedAnswers.includes(post))),
    );
    removeNesting(post.body?.node ?? post.nodes[0] ?? null);
  }
}

/** Drops the short blocks, such as banners and login prompts, that are outside the thread. */
function trimThread(selection: BlockSelection, posts: Post[], hasUnmarkedQuestion: boolean): void {
  const { keepMask, stats } = selection;
  const lastPost = posts.at(-1) as Post;
  const thread = stats.regions.findLast(
    (region) => region.containsBlock(posts[0]?.blockStart ?? 0) && region.blockEnd >= lastPost.blockEnd,
  );
  if (!thread || posts.length < 2 || !lastPost.body) return;
  keepMask.forEach((_, index) => {
    const isOutside =
      index >= thread.blockEnd || (index < thread.blockStart && (!hasUnmarkedQuestion || index < stats.titleIndex));
    if (isOutside && index !== stats.titleIndex && selection.getProbability(index) < MIN_PROBABILITY.besideThread)
      keepMask[index] = 0;
  });
}

/** Rewrites `posts` as sections with the author and date in their heading. Returns what the page omits of the thread. */
export function structureThread(selection: BlockSelection, posts: Post[]): UnreadPosts | null {
  const { keepMask, stats } = selection;
  const [firstPost] = posts;
  // Reviews have bylines too, but the text around them is the content.
  const isProductPage = selection.getPageTypeProbability(PRODUCT_PAGE) > MIN_PAGE_TYPE_PROBABILITY.default;
  if (!firstPost || isProductPage) return null;
  const keptProse = stats.sumBlocks((_, index) => (keepMask[index] ? stats.proseWords.getValue(index) : 0));
  const hasUnmarkedQuestion = keptProse.sumSlice(stats.titleIndex + 1, firstPost.blockStart) > 0;
  const replies = posts.slice(hasUnmarkedQuestion ? 0 : 1);
  const acceptedAnswers = findAcceptedAnswers(stats, replies);
  trimPosts(selection, posts);
  trimThread(selection, posts, hasUnmarkedQuestion);
  // A heading such as "3 Answers" would read as the end of the question.
  const label = selection.blocks[(replies[0]?.blockStart ?? 0) - 1];
  if (label?.headingLevel && label.wordCount < 3 && REPLY_COUNT_TEXT.test(getTextContent(label.element, 40)))
    keepMask[label.element.blockStart] = 0;
  insertPostHeadings(selection, posts, acceptedAnswers);
  return findUnreadPosts(stats, posts, replies.length, acceptedAnswers.length > 0);
}
