import { findBreakOutsideLinks } from './links.ts';
import {
  type BlockDelimiters,
  findSpanIndex,
  getBlockDelimiters,
  isCodeOrTable,
  type MarkdownBlock,
  NO_DELIMITERS,
  parseBlocks,
} from './markdown-blocks.ts';
import { alignToCodePoint, findLimitOffset, subtractFromLimit, type TextLimit } from './truncate.ts';

export interface TextPage {
  /** The text from `start` to `end`, plus the delimiters that reopen and close a split code block or table. */
  markdown: string;
  start: number;
  end: number;
}

/** Returns the block's delimiters, or none if repeating them would use half of every page. */
function getRepeatableDelimiters(markdown: string, block: MarkdownBlock, limit: TextLimit): BlockDelimiters {
  if (block.bodyStart - block.start > limit.chars / 2) return NO_DELIMITERS;
  const delimiters = getBlockDelimiters(markdown, block);
  const doubled = `${delimiters.open}${delimiters.close}\n`.repeat(2);
  return findLimitOffset(doubled, 0, limit) === doubled.length ? delimiters : NO_DELIMITERS;
}

/** @param opening The delimiter that reopens a block at the top of this page. It counts toward `limit`. */
function findPageEnd(
  markdown: string,
  blocks: MarkdownBlock[],
  start: number,
  opening: string,
  limit: TextLimit,
): [end: number, closing: string] {
  const remainingLimit = subtractFromLimit(limit, opening);
  const maxEnd = findLimitOffset(markdown, start, remainingLimit);
  const lastIndex = findSpanIndex(blocks, maxEnd);
  const block = blocks[lastIndex];
  if (maxEnd === markdown.length || !block) return [maxEnd, ''];

  // A section that starts in the last sixth of the page moves to the next page.
  let firstMovedIndex = lastIndex;
  for (let index = lastIndex; (blocks[index]?.start ?? 0) > maxEnd - (maxEnd - start) / 6; index--) {
    if (blocks[index]?.kind !== 'heading') continue;
    firstMovedIndex = index;
    break;
  }
  if (firstMovedIndex === lastIndex && maxEnd >= block.end && block.kind !== 'heading') return [maxEnd, ''];
  // Headings move together with the block that follows them.
  const blockStart = blocks[firstMovedIndex]?.start ?? 0;
  while (blocks[firstMovedIndex - 1]?.kind === 'heading' && (blocks[firstMovedIndex - 1]?.start ?? 0) >= start)
    firstMovedIndex--;
  const headingsStart = blocks[firstMovedIndex]?.start ?? 0;
  const canFitNextPage = (offset: number): boolean =>
    offset > start && findLimitOffset(markdown, offset, limit) >= block.end;
  if (headingsStart > (start + maxEnd) / 2 || canFitNextPage(headingsStart)) return [headingsStart, ''];
  if (canFitNextPage(blockStart)) return [blockStart, ''];

  // The block is longer than a page, so it is split.
  const { close } = getRepeatableDelimiters(markdown, block, limit);
  const midLineClose = close && `\n${close}`;
  const end = Math.min(
    findLimitOffset(markdown, start, subtractFromLimit(remainingLimit, midLineClose)),
    block.bodyEnd - 1,
  );
  const bodyStart = Math.max(start, block.bodyStart);
  if (end <= bodyStart) return [blockStart > start ? blockStart : maxEnd, ''];
  const lineEnd = bodyStart + markdown.slice(bodyStart, end).lastIndexOf('\n') + 1;
  if (isCodeOrTable(block) && lineEnd > bodyStart) return [lineEnd, close];
  return [findBreakOutsideLinks(markdown, bodyStart, end), midLineClose];
}

/**
 * Splits a document into pages, starting at `offset`. The ranges of the pages are contiguous.
 * @param parsedBlocks The blocks of `markdown`, if the caller has them.
 */
export function paginateMarkdown(
  markdown: string,
  limit: TextLimit,
  offset = 0,
  parsedBlocks?: MarkdownBlock[],
): TextPage[] {
  if (offset === 0 && findLimitOffset(markdown, 0, limit) === markdown.length)
    return [{ markdown, start: 0, end: markdown.length }];
  const blocks = parsedBlocks ?? parseBlocks(markdown);
  const pages: TextPage[] = [];
  for (let start = alignToCodePoint(markdown, offset); start < markdown.length;) {
    const block = blocks[findSpanIndex(blocks, start)];
    const isInsideBody = block && start > block.start && start >= block.bodyStart && start < block.bodyEnd;
    const opening = isInsideBody ? getRepeatableDelimiters(markdown, block, limit).open : '';
    const [preferredEnd, closing] = findPageEnd(markdown, blocks, start, opening, limit);
    // Every page has at least one code point, so the loop terminates under any limit.
    const end = Math.max(preferredEnd, start + ((markdown.codePointAt(start) ?? 0) > 0xffff ? 2 : 1));
    pages.push({ markdown: opening + markdown.slice(start, end) + closing, start, end });
    start = end;
  }
  return pages;
}
