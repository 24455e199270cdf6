import { findSpanIndex } from '../../text/markdown-blocks.ts';
import type { Span } from '../../text/sentences.ts';
import { isStopWord } from '../../text/terms.ts';
import { findSentenceSpans, type InlineText, isInsideSpan } from './plain-text.ts';
import type { SentenceIndex } from './sentence-index.ts';
import { normalizeWording } from './tokens.ts';

const QUOTATION =
  /(?<![\w"])"([^"]{1,2000})"(?!\w)|[“„]([^“”„]{1,2000})[”“]|«([^«»]{1,2000})»|»(?=\S)([^«»]{1,2000})«|「([^「」]{1,2000})」|(?<![\w'’])['‘](?=\w)((?:[^'‘’]|(?<=\w)['’](?=\w)){1,400})['’](?!\w)/g;
/** An ellipsis, or bracketed words that the author substituted for the source's. */
const OMISSION = /\[?(?:[…⋯]|\.\s?\.\s?\.)\]?|\[[^[\]]{2,60}\]|\((?:emphasis (?:added|mine)|my emphasis|sic)\)/;
/** The maximum length of the source text that one omission can replace. */
const MAX_OMITTED_CHARS = 2000;

export function findQuotations({ text, codeSpans }: InlineText): Span[] {
  return [...text.matchAll(QUOTATION)]
    .filter(
      ({ 0: matchText, index }) =>
        !isInsideSpan(codeSpans, index) && !isInsideSpan(codeSpans, index + matchText.length - 1),
    )
    .map(({ 0: matchText, index }) => ({ start: index + 1, end: index + matchText.length - 1 }));
}

/** Returns the sentence spans of a claim. A quotation of several sentences stays in one span. */
export function findStatementSpans(inlineText: InlineText): Span[] {
  const quotations = findQuotations(inlineText);
  const spans: Span[] = [];
  for (const span of findSentenceSpans(inlineText.text)) {
    const last = spans.at(-1);
    if (last && (quotations[findSpanIndex(quotations, span.start)]?.end ?? 0) > span.start) last.end = span.end;
    else spans.push(span);
  }
  return spans;
}

/** Whether `quotation` looks like the title of a work, which authors often shorten or expand. */
export function isTitleCase(quotation: string): boolean {
  const words = quotation
    .split(' ')
    .filter((word) => /^\p{Lu}/u.test(word) || (/^\p{L}{2}/u.test(word) && !isStopWord(word.toLowerCase())));
  const capitalizedCount = words.filter((word) => /^\p{Lu}/u.test(word)).length;
  return words.length > 1 && words.length <= 12 && capitalizedCount === words.length && /\p{Ll}/u.test(quotation);
}

function hasPartsInOrder(normalizedText: string, parts: string[]): boolean {
  const [first = '', ...rest] = parts;
  for (
    let offset = normalizedText.indexOf(first), attemptCount = 0;
    offset >= 0 && attemptCount < 200;
    offset = normalizedText.indexOf(first, offset + 1), attemptCount++
  ) {
    let end = offset + first.length - 1;
    const consumePart = (part: string): boolean => {
      const gapChars = normalizedText.slice(end, end + MAX_OMITTED_CHARS + part.length).indexOf(part);
      end += gapChars + part.length - 1;
      return gapChars >= 0;
    };
    if (rest.every(consumePart)) return true;
  }
  return false;
}

/** Whether a source has the words of `quotation` in order, ignoring case, punctuation and quotation mark style. */
export function hasQuotation(quotation: string, sources: SentenceIndex[]): boolean {
  const variants = [[quotation], quotation.replace(/\[(\p{L})\]/gu, '$1').split(OMISSION)].map((parts) =>
    parts.map(normalizeWording).filter((part) => part.trim()),
  );
  return variants.some((parts) => sources.some(({ normalizedText }) => hasPartsInOrder(normalizedText, parts)));
}
