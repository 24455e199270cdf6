import type { Span } from '../../text/sentences.ts';
import { tokenizeText } from '../evidence/tokens.ts';

export const SOURCE_LABEL =
  '[*_]{0,2}(?:sources?|references?|quellen?|fuentes?|fontes?|источники?|来源|出典|출처)[*_]{0,2} ?[:：]';
/** Applied to text in which each citation is replaced by `\0` characters. */
const SOURCE_CREDIT = new RegExp(
  [
    String.raw`[(（]${SOURCE_LABEL}(?:[^()（）\n\0]{0,80}\0+(?!\0))+[^()（）\n\0]{0,60}[)）]`,
    String.raw`(?<=^[> \t]{0,8}|[.!?] |。)${SOURCE_LABEL}(?:[^\n\0]{0,80}\0+(?!\0))+[^\n\0]{0,60}$`,
  ].join('|'),
  'gim',
);
const STATEMENT_WORDING = /\b(?:is|are|was|were|has|have|says?|said|that)\b|\0\)?[.!?]?\s+[A-Z]\w* [a-z]/;

/** Whether `text` has a number with a unit or a thousands separator, which is rare in titles and dates. */
export const hasQuantity = (text: string): boolean =>
  tokenizeText({ text, codeSpans: [] }).tokens.some(
    ({ numeric, start, end }) => numeric?.unit || /^\d+,\d{3}/.test(text.slice(start, end)),
  );

/**
 * Finds text that only credits a source, such as "Source: Acme blog, 2024 (URL)". Its titles and dates are not checked
 * as claims.
 */
export function findSourceCredits(answer: string, span: Span, citations: Span[]): Span[] {
  if (!/[:：]/.test(answer.slice(span.start, span.end))) return [];
  let maskedText = '';
  for (const { start, end } of citations)
    maskedText += answer.slice(span.start + maskedText.length, start) + '\0'.repeat(end - start);
  maskedText += answer.slice(span.start + maskedText.length, span.end);
  return [...maskedText.matchAll(SOURCE_CREDIT)]
    .filter(([credit]) => !STATEMENT_WORDING.test(credit) && !hasQuantity(credit))
    .map(({ 0: credit, index }) => ({ start: span.start + index, end: span.start + index + credit.length }));
}
