// Finds posts by their bylines alone, for markup in which no element or class delimits a post.

import { normalizeMetadataText } from '../../metadata.ts';
import { findDescendant, getTextContent } from '../../parse/dom.ts';
import type { DomBlock } from '../blocks.ts';
import type { PageStatistics } from '../page-statistics.ts';
import { IN_ASIDE, IN_NAV, IN_QUOTE } from '../regions.ts';
import { type BylineField, findAuthor, findPostDate, hasHeadlineLink } from './byline.ts';

export interface Byline {
  blockIndex: number;
  author: BylineField;
  date: BylineField;
  /** Markup or a verb shows that `author` is a person, and not for instance a release. */
  isCertain: boolean;
}

const MAX_BYLINE_WORDS = 16;
const POSTING_VERB = /\b(?:wrote|writes|said|says|commented|replied|asked|answered|posted)\b/i;

function readByline(stats: PageStatistics, blockIndex: number): Byline | null {
  const { element, wordCount, lastCharCode } = stats.blocks[blockIndex] as DomBlock;
  const isSentence = lastCharCode === 46 || wordCount > MAX_BYLINE_WORDS || element.blockEnd - element.blockStart > 1;
  if (isSentence || (stats.blockRegions[blockIndex]?.landmarks ?? 0) & (IN_NAV | IN_ASIDE | IN_QUOTE)) return null;
  const date = findPostDate([element], null);
  if (!date || hasHeadlineLink(element)) return null;
  const author = findAuthor([element], null);
  if (author) return { blockIndex, author, date, isCertain: true };
  const node = findDescendant(element, ({ name }) => /^(?:b|strong|a|cite|span)$/.test(name), 12);
  const text = node ? normalizeMetadataText(getTextContent(node, 40)) : '';
  if (!node || !/^\p{L}[\p{L}\p{N}_-]*(?: \p{L}+\.?){0,2}$/u.test(text) || date.text.includes(text)) return null;
  return { blockIndex, author: { text, node }, date, isCertain: POSTING_VERB.test(getTextContent(element, 120)) };
}

/** The bylines that have the same markup as the first one between the title and `maxFirstIndex`. */
export function findBylineSeries(stats: PageStatistics, maxFirstIndex: number): Byline[] {
  const { blocks, titleIndex } = stats;
  const hasSameMarkup = ({ element: a }: DomBlock, { element: b }: DomBlock): boolean =>
    a.name === b.name &&
    a.classHints?.nameHashes[0] === b.classHints?.nameHashes[0] &&
    a.parent?.name === b.parent?.name;
  for (let first = titleIndex + 1; first < Math.min(maxFirstIndex, titleIndex + 40, blocks.length); first++) {
    const firstBlock = blocks[first] as DomBlock;
    // A byline with no markup of its own could be typed into a post.
    if ((firstBlock.element.name === 'p' && !firstBlock.element.className) || !readByline(stats, first)) continue;
    const series = blocks.flatMap(
      (block, index) => (index >= first && hasSameMarkup(block, firstBlock) && readByline(stats, index)) || [],
    );
    if (series.length > 1) return series;
  }
  return [];
}
