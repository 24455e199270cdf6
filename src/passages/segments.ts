import { findLinkSpans, findSplitLink } from '../text/links.ts';
import { isCodeOrTable, type MarkdownBlock, parseBlocks } from '../text/markdown-blocks.ts';
import { type Span, splitSentences, trimSpan } from '../text/sentences.ts';
import { findBreakOffset } from '../text/truncate.ts';

/** The smallest unit of an excerpt: a sentence, a heading, a table row or a few lines of code. */
export interface Segment extends Span {
  block: MarkdownBlock;
  /** The index of the enclosing heading or definition term, or -1. */
  parent: number;
}

const MAX_SEGMENT_CHARS = 420;
/** The target length of a code segment when no blank line is within `MAX_SEGMENT_CHARS`. */
const CODE_SEGMENT_CHARS = 160;
const MIN_SEGMENT_CHARS = 60;
/** A longer document is split by length instead of by sentence or row, which bounds the segment count. */
const LARGE_DOCUMENT_CHARS = 2_000_000;
/** A first line of a paragraph that is inline code or bold text. */
const DEFINITION_TERM = /^(?:`|\*\*)[^\n]{1,200}(?:`|\*\*)(?=\r?\n)/;

/** Splits a span into parts of similar length, so that the last part is not a short remainder. */
function* splitEvenly(markdown: string, { start, end }: Span, maxChars: number, links: Span[]): Generator<Span> {
  for (let from = start; from < end;) {
    const partChars = Math.ceil((end - from) / Math.ceil((end - from) / maxChars));
    const breakOffset =
      from + partChars < end ? findBreakOffset(markdown, from, from + Math.min(maxChars, partChars + 60)) : end;
    const to = findSplitLink(links, breakOffset)?.end ?? breakOffset;
    yield from === start && to === end ? { start, end } : trimSpan(markdown, from, Math.min(to, end));
    from = to;
  }
}

/** Splits a table into rows, or code into groups of lines that preferably end at a blank line. */
function splitByLines(markdown: string, { kind, bodyStart, bodyEnd }: MarkdownBlock): Span[] {
  const body = markdown.slice(bodyStart, bodyEnd);
  const spans: Span[] = [];
  for (let from = 0; from < body.length;) {
    let minChars = kind === 'code' || markdown.length > LARGE_DOCUMENT_CHARS ? MIN_SEGMENT_CHARS : 1;
    if (kind === 'code') minChars += body.slice(from + minChars, from + MAX_SEGMENT_CHARS).search(/\r?\n\r?\n|$/);
    const lineBreak = body.indexOf('\n', from + (minChars < MAX_SEGMENT_CHARS ? minChars : CODE_SEGMENT_CHARS));
    const to = lineBreak < 0 ? body.length : lineBreak;
    spans.push({ start: bodyStart + from, end: bodyStart + to });
    for (from = to; body[from] === '\n' || body[from] === '\r';) from++;
  }
  return spans;
}

/** Joins the sentences between which a link's label continues. */
function joinAcrossLinks(sentences: Span[], links: Span[]): Span[] {
  const joined: Span[] = [];
  for (const sentence of sentences) {
    const previous = joined.at(-1);
    if (previous && findSplitLink(links, previous.end)) previous.end = sentence.end;
    else joined.push(sentence);
  }
  return joined;
}

function splitBlock(markdown: string, block: MarkdownBlock): Span[] {
  const links = block.kind === 'code' ? [] : findLinkSpans(markdown, block.bodyStart, block.bodyEnd);
  let parts = [{ start: block.bodyStart, end: block.bodyEnd }];
  if (isCodeOrTable(block)) parts = splitByLines(markdown, block);
  else if (block.kind !== 'heading' && markdown.length <= LARGE_DOCUMENT_CHARS)
    parts = joinAcrossLinks(splitSentences(markdown, block.bodyStart, block.bodyEnd), links);
  const maxChars = isCodeOrTable(block) ? 2 * MAX_SEGMENT_CHARS : MAX_SEGMENT_CHARS;
  const spans = parts
    .flatMap((span) => (span.end - span.start > maxChars ? [...splitEvenly(markdown, span, maxChars, links)] : span))
    .filter(({ start, end }) => end > start);
  const [first = { start: 0, end: 0 }] = spans;
  if (spans.length === 0) spans.push(first);
  // Markers, fences and header rows belong to the adjacent span.
  first.start = block.start;
  (spans.at(-1) ?? first).end = block.end;
  return spans;
}

export function splitSegments(markdown: string): Segment[] {
  const segments: Segment[] = [];
  let headingIndex = -1;
  for (const block of parseBlocks(markdown)) {
    // Horizontal rules and blank quote lines have no content. They appear only between two selected segments.
    if (block.bodyStart === block.bodyEnd && !isCodeOrTable(block)) continue;
    while (block.level > 0 && (segments[headingIndex]?.block.level ?? 0) >= block.level)
      headingIndex = segments[headingIndex]?.parent ?? -1;
    const firstIndex = segments.length;
    const term = block.kind === 'paragraph' && DEFINITION_TERM.exec(markdown.slice(block.start, block.end))?.[0];
    if (term) segments.push({ start: block.start, end: block.start + term.length, block, parent: headingIndex });
    const { start } = term ? trimSpan(markdown, block.start + term.length, block.end) : block;
    for (const span of splitBlock(markdown, term ? { ...block, start, bodyStart: start } : block))
      segments.push({ start: span.start, end: span.end, block, parent: term ? firstIndex : headingIndex });
    if (block.level > 0) headingIndex = firstIndex;
  }
  return segments;
}

export const isHeadingSegment = (segment: Segment | undefined): boolean => segment?.block.kind === 'heading';

/** Whether a segment only introduces the next one: a heading, a definition term, a label or text ending in a colon. */
export function introducesNextSegment(markdown: string, segments: Segment[], index: number): boolean {
  const [{ end, block }, next] = [segments[index] as Segment, segments[index + 1]];
  if (!next || isHeadingSegment(next) || isCodeOrTable(block)) return false;
  const isLabel = block.kind !== 'item' && block.end - block.start < 80 && !'.。!?'.includes(markdown[end - 1] ?? '');
  return next.parent === index || isLabel || ':：'.includes(markdown[end - 1] ?? '');
}
