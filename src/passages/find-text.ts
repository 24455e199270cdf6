import { findSpanIndex } from '../text/markdown-blocks.ts';
import type { Span } from '../text/sentences.ts';
import { Excerpt } from './excerpt.ts';
import { introducesNextSegment, splitSegments } from './segments.ts';

interface TextMatches {
  markdown: string;
  count: number;
  /** False if the text matches only when case and inline markup are ignored. */
  exact: boolean;
}

/** Ignored by an exact match: whitespace other than a single space, and backslash escapes. */
const WHITESPACE_AND_ESCAPES = /(\s{2,}|[^\S ])|\\(?=[!-/:-@[-`{-~])/g;
const INLINE_MARKUP = /(\s[\s*_`[]*)|[*_`[\\\u00ad]+|\](?:\([^\s()[]{0,2000}\))?/g;
/** The minimum context on each side of a match. */
const CONTEXT_CHARS = 60;

/** Normalizes quotes, dashes and optionally case. Preserves the length, so offsets stay valid. */
function normalizeCharacters(text: string, shouldIgnoreCase: boolean): string {
  const normalized = text
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐‑–−]/g, '-');
  return shouldIgnoreCase ? normalized.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ') : normalized;
}

/** Removes each match of `ignored`, or replaces it with a space if group 1 matched. Records the source offsets. */
function stripMatches(text: string, ignored: RegExp): { text: string; sourceOffsets: Uint32Array } {
  const sourceOffsets = new Uint32Array(text.length);
  const output = Buffer.alloc(2 * text.length);
  let [offset, length] = [0, 0];
  const appendCodeUnit = (code: number): void => {
    output.writeUInt16LE(code, 2 * length);
    sourceOffsets[length++] = offset;
  };
  for (const { 0: match, 1: whitespace, index } of text.matchAll(ignored)) {
    for (; offset < index; offset++) appendCodeUnit(text.charCodeAt(offset));
    if (whitespace) appendCodeUnit(32);
    offset += match.length;
  }
  for (; offset < text.length; offset++) appendCodeUnit(text.charCodeAt(offset));
  return { text: output.toString('utf16le', 0, 2 * length), sourceOffsets };
}

function* findOccurrences(markdown: string, searchText: string, isExact: boolean): Generator<Span> {
  const ignored = isExact ? WHITESPACE_AND_ESCAPES : INLINE_MARKUP;
  const shouldIgnoreCase = !isExact || searchText === searchText.toLowerCase();
  const needle = stripMatches(normalizeCharacters(searchText, shouldIgnoreCase), ignored).text.trim();
  if (!needle) return;
  const { text, sourceOffsets } = stripMatches(normalizeCharacters(markdown, shouldIgnoreCase), ignored);
  for (let offset = text.indexOf(needle); offset >= 0; offset = text.indexOf(needle, offset + needle.length))
    yield { start: sourceOffsets[offset] ?? 0, end: (sourceOffsets[offset + needle.length - 1] ?? 0) + 1 };
}

/** Returns every occurrence in context, or null. Case-sensitive only if `searchText` has an uppercase letter. */
export function findText(markdown: string, searchText: string, pages?: Span[]): TextMatches | null {
  const segments = splitSegments(markdown);
  const excerpt = new Excerpt(markdown, segments, pages);
  const findSegmentIndex = (offset: number): number => Math.max(0, findSpanIndex(segments, offset));
  for (const exact of [true, false]) {
    let count = 0;
    let lastAdded = -1;
    for (const { start, end } of findOccurrences(markdown, searchText, exact)) {
      count++;
      const block = segments[findSegmentIndex(start)]?.block;
      if (!block) continue;
      const first = findSegmentIndex(Math.max(start - CONTEXT_CHARS, block.start));
      let last = findSegmentIndex(Math.max(end - 1, Math.min(end + CONTEXT_CHARS, block.end - 1)));
      if (introducesNextSegment(markdown, segments, last)) last++;
      if (last > lastAdded) excerpt.addSegments(Math.max(first, lastAdded + 1), last);
      lastAdded = Math.max(lastAdded, last);
    }
    if (count > 0) return { markdown: excerpt.toString(), count, exact };
  }
  return null;
}
