import { decodeHTMLStrict } from 'entities/decode';
import { LINK_LABEL_PATTERN, LINK_TARGET_PATTERN } from '../../text/links.ts';
import { findSpanIndex } from '../../text/markdown-blocks.ts';
import { type Span, splitSentences } from '../../text/sentences.ts';
import { alignToCodePoint, findBreakOffset, toSingleLine } from '../../text/truncate.ts';

/** Rendered text, with the spans that were inline code. */
export interface InlineText {
  text: string;
  codeSpans: Span[];
}

// Every quantifier is bounded, so that unclosed delimiters cannot cause quadratic scans.
export const INLINE_CODE_SPAN = /(?<!`)(?<ticks>`{1,3})(?!`)(?<code>[^\n]{1,400}?)(?<!`)\k<ticks>(?!`)/;
export const INLINE_LINK = new RegExp(
  String.raw`(?<image>!?)\[(?<label>${LINK_LABEL_PATTERN})\]\(\s?(?<target>${LINK_TARGET_PATTERN})(?:\s+(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'))?\s?\)`,
);
const INLINE_MARKUP = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~\n])/,
    INLINE_CODE_SPAN,
    INLINE_LINK,
    /(?<gap><br ?\/?>)|(?<power>(?<=\d)<sup>)|<\/?(?:su[bp]|kbd|[biu]|em|strong|mark)>/,
    /(?<entity>&#?\w{2,8};)/,
    /(?<![\w*])[*_]{1,3}(?![\s*_])|(?<![\s*_])[*_]{1,3}(?![\w*])|(?<=[a-z])\*\*(?=[a-z])|~~|[\u00ad\u200b\ufeff]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Removes inline markup from `markdown` and decodes its escapes and entities. */
export function stripMarkdown(markdown: string): InlineText {
  const inlineText: InlineText = { text: '', codeSpans: [] };
  const appendText = (part: string): void => {
    let offset = 0;
    for (const { 0: matchText, index, groups = {} } of /[\\`[<&*_~\u00ad\u200b\ufeff]/.test(part)
      ? part.matchAll(INLINE_MARKUP)
      : []) {
      inlineText.text += part.slice(offset, index);
      offset = index + matchText.length;
      const { escaped, code, label, image, gap, power, entity } = groups;
      if (code)
        inlineText.codeSpans.push({ start: inlineText.text.length, end: inlineText.text.length + code.trim().length });
      if (label && !image) appendText(label);
      else
        inlineText.text +=
          escaped ?? code?.trim() ?? (gap ? '\n' : power ? '^' : entity ? decodeHTMLStrict(entity) : '');
    }
    inlineText.text += part.slice(offset);
  };
  appendText(markdown);
  return inlineText;
}

/** Removes the `>` from the continuation lines of a block quote. */
export const stripBlockquoteMarkers = (markdown: string): string => markdown.replace(/\n[ \t]{0,40}>[ \t>]*/g, '\n');

export function findLineSpans(text: string, { start, end }: Span): Span[] {
  const lines = [...text.slice(start, end).matchAll(/[^\r\n]+/g)];
  return lines.map(({ 0: line, index }) => ({ start: start + index, end: start + index + line.length }));
}

/** Returns the span of each cell in a table `row`. */
export function findCellSpans(row: string): Span[] {
  return [...row.matchAll(/(?:\\.|[^|\\])+/g)].map(({ 0: cell, index }) => ({
    start: index,
    end: index + cell.length,
  }));
}

export const findEnclosingSpan = (spans: Span[], offset: number): Span | undefined =>
  spans.find(({ start, end }) => start <= offset && offset < end);

export const isInsideSpan = (spans: Span[], offset: number): boolean => findEnclosingSpan(spans, offset) !== undefined;

/** Collapses `text` to one line of at most `maxChars`. A truncated line ends in an ellipsis. */
export function truncateChars(text: string, maxChars: number): string {
  const line = toSingleLine(text);
  return line.length <= maxChars ? line : `${line.slice(0, alignToCodePoint(line, maxChars - 1))}…`;
}

/** Limits the cost of text that has no sentence boundaries. */
const MAX_SENTENCE_CHARS = 2400;

/** A period before a lowercase name such as npm, which `splitSentences` treats as the end of an abbreviation. */
const LOWERCASE_SENTENCE_START =
  /(?<=(?:\w\w|[\d`)\]"”])(?<!\b(?:etc|vs|cf|al|approx|incl|resp|viz|esp|[a-z]\.[a-z]))\.)\s+(?=[a-z])/g;

export const findSentenceSpans = (text: string): Span[] =>
  splitSentences(text).flatMap(({ start, end }) => {
    const gaps = [...text.slice(start, end).matchAll(LOWERCASE_SENTENCE_START)];
    const starts = [start, ...gaps.map(({ 0: gap, index }) => start + index + gap.length)];
    return starts.map((offset, index) => ({ start: offset, end: gaps[index] ? start + gaps[index].index : end }));
  });

/** Splits inline text at `spans`, by default its sentences, and rebases the code spans of each part. */
export function splitInlineText({ text, codeSpans }: InlineText, spans = findSentenceSpans(text)): InlineText[] {
  const sentences: InlineText[] = [];
  for (const span of spans) {
    for (let start = span.start; start < span.end;) {
      const end =
        span.end - start > MAX_SENTENCE_CHARS ? findBreakOffset(text, start, start + MAX_SENTENCE_CHARS) : span.end;
      const sentenceCodeSpans = codeSpans
        .slice(Math.max(0, findSpanIndex(codeSpans, start)), findSpanIndex(codeSpans, end - 1) + 1)
        .map((codeSpan) => ({ start: Math.max(0, codeSpan.start - start), end: Math.min(codeSpan.end, end) - start }))
        .filter((codeSpan) => codeSpan.end > codeSpan.start);
      sentences.push({ text: text.slice(start, end), codeSpans: sentenceCodeSpans });
      start = end;
    }
  }
  return sentences;
}
