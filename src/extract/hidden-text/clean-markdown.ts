import {
  escapeInvisibleCharacters,
  hasInvisibleCharacters,
  mayHaveHiddenText,
  stripInvisibleCharacters,
} from '../invisible-characters.ts';
import { findHiddenElements } from './hidden-elements.ts';
import { scanMarkdown } from './scan-markdown.ts';

export interface CleanOptions {
  /** False if comments and HTML tags are literal text, as in a text file or a PDF. */
  isRendered: boolean;
  /** The site escapes `script` and `style` tags, so their content is visible. */
  showsScripts?: boolean;
  /** Keeps the line breaks of removed text, so that `#L10` selects the same line as in the file. */
  keepsLineNumbers?: boolean;
}

const CHARACTER_REFERENCE = /&#(?:x([\da-f]{1,6})|(\d{1,7}));/gi;

function isInvisibleReference(hexDigits: string | undefined, decimalDigits: string | undefined): boolean {
  const codePoint = hexDigits ? Number.parseInt(hexDigits, 16) : Number(decimalDigits);
  return codePoint <= 0x10ffff && hasInvisibleCharacters(String.fromCodePoint(codePoint));
}

function cleanProse(text: string, isRendered: boolean): string {
  const prose = stripInvisibleCharacters(text);
  if (!isRendered) return prose;
  return prose.replace(CHARACTER_REFERENCE, (reference: string, hexDigits?: string, decimalDigits?: string) =>
    isInvisibleReference(hexDigits, decimalDigits) ? '' : reference,
  );
}

/** Removes what a reader of `markdown` would not see. Code stays exact, with its invisible characters as escapes. */
export function cleanMarkdown(
  markdown: string,
  { isRendered, showsScripts = false, keepsLineNumbers }: CleanOptions,
): string {
  if (!(isRendered ? mayHaveHiddenText(markdown) : hasInvisibleCharacters(markdown))) return markdown;
  const tokens = scanMarkdown(markdown);
  const hiddenElements = isRendered ? findHiddenElements(markdown, tokens, showsScripts) : [];
  const spans = [
    ...tokens.filter(({ kind }) => kind === 'code' || (kind === 'comment' && isRendered)),
    ...hiddenElements.map((span) => ({ ...span, kind: 'element' })),
  ].sort((left, right) => left.start - right.start);

  const parts: string[] = [];
  let offset = 0;
  for (const { kind, start, end } of spans) {
    if (start < offset) continue;
    const text = markdown.slice(start, end);
    parts.push(cleanProse(markdown.slice(offset, start), isRendered));
    offset = end;
    if (kind === 'code') parts.push(escapeInvisibleCharacters(text));
    else if (keepsLineNumbers) parts.push(text.replace(/[^\n]+/g, ''));
    else if (start === 0 || markdown[start - 1] === '\n') {
      // Removes the line, and the blank line after it if there is one before it.
      const followsBlankLine = start === 0 || /\n\r?\n$/.test(markdown.slice(Math.max(0, start - 3), start));
      const lineBreaks = followsBlankLine ? /^(?:[ \t]*\r?\n){1,2}/ : /^[ \t]*\r?\n/;
      offset += lineBreaks.exec(markdown.slice(end, end + 80))?.[0].length ?? 0;
    }
  }
  return parts.join('') + cleanProse(markdown.slice(offset), isRendered);
}
