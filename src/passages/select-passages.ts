import { type Field, isRecord, parseFields } from '../config/fields.ts';
import { UsageError } from '../core/result.ts';
import { findBreakOutsideLinks, findLinkSpans, findSplitLink } from '../text/links.ts';
import { getBlockBody } from '../text/markdown-blocks.ts';
import { hasSectionNumber } from '../text/sections.ts';
import type { Span } from '../text/sentences.ts';
import { tokenizeWords } from '../text/terms.ts';
import { findLimitOffset, type TextLimit } from '../text/truncate.ts';
import { Excerpt } from './excerpt.ts';
import { fillExcerpt } from './fill-excerpt.ts';
import { type PassageQuery, parsePassageQuery } from './parse-query.ts';
import weights from './ranking/passage-weights.json' with { type: 'json' };
import { buildRankingInput } from './ranking/score-segments.ts';
import { type Segment, splitSegments } from './segments.ts';

export interface FocusOptions {
  /** The maximum length of the result. Defaults to 2,000. */
  maxChars?: number;
}

export interface SelectedPassages {
  markdown: string;
  /** The query words that do not occur in the document in any form. */
  missing: string[];
  /** Whether `stopsEarly` omitted passages that match. */
  hasMore: boolean;
}

interface SelectionOptions {
  /** See `Excerpt`. */
  pages?: Span[];
  /** Omits the passages that are unlikely to answer the query, instead of filling the limit. */
  stopsEarly?: boolean | undefined;
}

/** The result of `focus` when no query word occurs in the document. */
export const NO_MATCH = '[No passage matches the query.]';

const MAX_CHARS_FIELD = {
  description: 'The maximum length of the result.',
  schema: { type: 'number', minimum: 0 },
  expectedFormat: 'a non-negative number',
  default: 2_000,
  parseValue: (value) => (typeof value === 'number' && value >= 0 ? Math.floor(value) : undefined),
} satisfies Field<number>;

/** The fraction of the limit that sections requested by number may use. */
const NUMBERED_SECTION_FRACTION = 0.7;
/** The limit for other passages when those sections are included whole. */
const OTHER_PASSAGE_CHARS = 1_500;

/** A result above this fraction of the limit would hardly grow without `stopsEarly`. */
const FULL_FRACTION = 0.8;

/** For a limit too small for a segment and its headings: returns the part of the segment around a query term. */
function truncateAroundMatch(
  markdown: string,
  { start, end }: Segment,
  { terms }: PassageQuery,
  maxChars: number,
): string {
  if (end - start <= maxChars) return markdown.slice(start, end);
  const tokens = tokenizeWords(markdown, start, end);
  const matchOffset =
    tokens.find(({ stem }) => terms.some((term) => term.stem === stem && !term.isMinor))?.start ?? start;
  const contextStart = tokens.find((token) => token.start >= matchOffset - maxChars / 3)?.start ?? start;
  const cutOffset = matchOffset - start < maxChars / 2 ? start : contextStart;
  const from = findSplitLink(findLinkSpans(markdown, start, end), cutOffset)?.start ?? cutOffset;
  const text = (from > start ? '…' : '') + markdown.slice(from, end);
  if (text.length <= maxChars) return text;
  return maxChars > 1 ? `${text.slice(0, findBreakOutsideLinks(text, 0, maxChars - 1)).trimEnd()}…` : '';
}

/** Adds the sections whose version or section number is in the query. Returns the limit for `fillExcerpt`. */
function addNumberedSections(excerpt: Excerpt, { sectionNumbers }: PassageQuery, maxChars: number): number {
  const { markdown, segments } = excerpt;
  let addedChars = 0;
  for (let index = 0; sectionNumbers.length > 0 && index < segments.length; index++) {
    const { block } = segments[index] as Segment;
    if (!block.level || !sectionNumbers.some((number) => hasSectionNumber(getBlockBody(markdown, block), number)))
      continue;
    let endIndex = index + 1;
    while (endIndex < segments.length && (segments[endIndex]?.block.level || 7) > block.level) endIndex++;
    // A heading that spans almost the whole document is a title that contains a version.
    if (endIndex - index > segments.length * 0.8) continue;
    while (index < endIndex && excerpt.addSegments(index, index, maxChars * NUMBERED_SECTION_FRACTION)) index++;
    if (index < endIndex) return maxChars;
    addedChars += (segments[--index]?.end ?? 0) - block.start;
  }
  return addedChars ? Math.min(maxChars, addedChars + OTHER_PASSAGE_CHARS) : maxChars;
}

/** Returns the passages that best answer the query, or null if no term matches. */
export function selectPassages(
  markdown: string,
  queryText: string,
  limit: TextLimit,
  { pages, stopsEarly }: SelectionOptions = {},
): SelectedPassages | null {
  const segments = splitSegments(markdown);
  const query = parsePassageQuery(queryText);
  const input = buildRankingInput(markdown, segments, query);
  if (!input) return null;
  // Selection counts characters only. If the result exceeds the byte or line limit, it is repeated with fewer.
  for (let maxChars = limit.chars; ;) {
    const excerpt = new Excerpt(markdown, segments, pages);
    const { bestIndex, hasMore } = fillExcerpt(
      excerpt,
      input,
      weights,
      addNumberedSections(excerpt, query, maxChars),
      stopsEarly,
    );
    const text = excerpt.hasSegment(bestIndex)
      ? excerpt.toString()
      : truncateAroundMatch(markdown, segments[bestIndex] as Segment, query, maxChars);
    const limitOffset = findLimitOffset(text, 0, limit);
    if (limitOffset === text.length)
      return {
        markdown: text,
        missing: input.missingWords,
        hasMore: hasMore && text.length < limit.chars * FULL_FRACTION,
      };
    maxChars = Math.floor(Math.min(limitOffset, maxChars * 0.95));
  }
}

/** Returns the passages that answer `query`: verbatim, in document order, under their headings, with `[…]` for gaps. */
export function focus(markdown: string, query: string, options: FocusOptions = {}): string {
  if (typeof markdown !== 'string' || typeof query !== 'string')
    throw new UsageError('The markdown and query arguments of focus must be strings.');
  if (!isRecord(options)) throw new UsageError('The options argument of focus must be an object.');
  const { maxChars } = parseFields({ maxChars: MAX_CHARS_FIELD }, options);
  const passages = selectPassages(markdown, query, { chars: maxChars });
  return passages?.markdown ?? (maxChars >= NO_MATCH.length ? NO_MATCH : '');
}
