import { Parser } from 'htmlparser2';
import type { Span } from '../text/sentences.ts';

type ElementPredicate = (tagName: string, attributes: Record<string, string>) => boolean;
type ElementSpan = Span & { attributes: Record<string, string> };

/** Far deeper than real pages. Deeper nesting would slow the parser down. */
const MAX_NESTING_DEPTH = 512;

/** Returns the source offsets, tags included, of the outermost elements that match `isMatch`. */
export function findHtmlElements(html: string, isMatch: ElementPredicate): ElementSpan[] {
  const matches: ElementSpan[] = [];
  let depth = 0;
  let matchDepth: number | undefined;
  const parser: Parser = new Parser({
    onopentag(tagName, attributes) {
      if (++depth > MAX_NESTING_DEPTH) parser.pause();
      if (matchDepth !== undefined || !isMatch(tagName, attributes)) return;
      matchDepth = depth;
      matches.push({ start: parser.startIndex, end: html.length, attributes });
    },
    onclosetag(_, isImplied) {
      const match = matches.at(-1);
      if (depth-- !== matchDepth || !match) return;
      matchDepth = undefined;
      match.end = isImplied && parser.startIndex > match.start ? parser.startIndex : parser.endIndex + 1;
    },
  });
  parser.end(html);
  return matches;
}

export function removeHtmlElements(html: string, isMatch: ElementPredicate): string {
  const matches = findHtmlElements(html, isMatch);
  const precedingTexts = matches.map(({ start }, index) => html.slice(matches[index - 1]?.end ?? 0, start));
  return precedingTexts.join('') + html.slice(matches.at(-1)?.end ?? 0);
}

/** Returns the text content of a short HTML fragment, with entities decoded. */
export function stripHtmlTags(html: string): string {
  const textNodes: string[] = [];
  new Parser({ ontext: (text) => textNodes.push(text) }).end(html);
  return textNodes.join('').trim();
}

export const escapeHtml = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
