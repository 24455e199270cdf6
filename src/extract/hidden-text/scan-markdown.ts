// Finds the code, comments and HTML tags of a markdown document in one pass. They must be found together, because
// whichever starts first contains the others: a fence in a comment is hidden, and a comment in a fence is code.
import type { Span } from '../../text/sentences.ts';

export interface MarkdownToken extends Span {
  kind: 'code' | 'comment' | 'start-tag' | 'end-tag';
  /** The name of a tag, as written. */
  tagName?: string;
}

const FENCE = /^(?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,80}(`{3,200}(?=[^`]*$)|~{3,200})/;
const LIST_MARKER = /^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+/;
/** A link definition that nothing refers to, the conventional comment in markdown. */
const DEFINITION_COMMENT = /^ {0,3}\[(?:\/\/|comment|_\w*)\]: *(?:#|<>) +["'(]/;
const INLINE_START = /\\.|`+|<[!/a-zA-Z]/g;
const TAG = /<(\/?)([a-zA-Z][\w-]*)(?:\s(?:[^"'<>]|"[^"]{0,2000}"|'[^']{0,2000}'){0,2000})?\/?>/y;
const BLANK_LINE = /\n[ \t>]*\r?\n/g;
/** Bounds the search for the end of a code span, which keeps the scan linear. */
const MAX_CODE_SPAN_CHARS = 2000;

/** Returns the offset of the first blank line after `offset`, or the length of `text`. */
export function findParagraphEnd(text: string, offset: number): number {
  BLANK_LINE.lastIndex = offset;
  return BLANK_LINE.exec(text)?.index ?? text.length;
}

export function isAtLineStart(text: string, offset: number): boolean {
  const precedingText = text.slice(Math.max(0, offset - 80), offset);
  return /\n[ \t>]*$/.test(offset > 80 ? precedingText : `\n${precedingText}`);
}

class MarkdownScanner {
  readonly tokens: MarkdownToken[] = [];
  readonly #text: string;
  readonly #lastCommentEnd: number;
  /** The indentation at which a line that follows a blank line is code. */
  #codeIndent = 4;
  /** No inline comment before this offset is closed, so the search is not repeated. */
  #unclosedParagraphEnd = 0;

  constructor(text: string) {
    this.#text = text;
    this.#lastCommentEnd = text.lastIndexOf('-->');
  }

  scanLines(): void {
    let canStartCode = true;
    for (let start = 0; start < this.#text.length;) {
      let end = this.#findLineEnd(start);
      const line = this.#text.slice(start, end);
      const indent = (/^[ \t]*/.exec(line)?.[0] ?? '').replaceAll('\t', '    ').length;
      const fence = FENCE.exec(line)?.[1];
      const isBlank = line.trim() === '';
      const isIndentedCode: boolean = !isBlank && !fence && canStartCode && indent >= this.#codeIndent;
      if (fence) end = this.#findFenceEnd(end, fence);
      if (fence || isIndentedCode) this.tokens.push({ kind: 'code', start, end });
      else if (DEFINITION_COMMENT.test(line)) this.tokens.push({ kind: 'comment', start, end });
      else if (!isBlank) {
        this.#updateCodeIndent(line, indent);
        end = this.#scanInline(start, end);
      }
      canStartCode = isBlank || isIndentedCode;
      start = end + 1;
    }
  }

  #updateCodeIndent(line: string, indent: number): void {
    const listIndent = LIST_MARKER.exec(line)?.[0].length;
    if (listIndent) this.#codeIndent = listIndent + 4;
    else if (indent === 0) this.#codeIndent = 4;
  }

  #findLineEnd(offset: number): number {
    const end = this.#text.indexOf('\n', offset);
    return end < 0 ? this.#text.length : end;
  }

  #findFenceEnd(offset: number, fence: string): number {
    const closingFence = new RegExp(`\\n[ \\t>]*${fence}${fence[0]}*[ \\t\\r]*(?=\\n|$)`, 'g');
    closingFence.lastIndex = offset;
    return closingFence.test(this.#text) ? closingFence.lastIndex : this.#text.length;
  }

  /** Returns the end of the last line that it scanned: a token may span several. */
  #scanInline(lineStart: number, lineEnd: number): number {
    let [start, end] = [lineStart, lineEnd];
    let line = this.#text.slice(start, end);
    INLINE_START.lastIndex = 0;
    for (let match = INLINE_START.exec(line); match; match = INLINE_START.exec(line)) {
      const token = this.#readToken(match[0], start + match.index);
      if (!token) continue;
      this.tokens.push(token);
      if (token.end > end) {
        [start, end] = [token.end, this.#findLineEnd(token.end)];
        line = this.#text.slice(start, end);
      }
      INLINE_START.lastIndex = token.end - start;
    }
    return end;
  }

  #readToken(opening: string, start: number): MarkdownToken | undefined {
    if (opening[0] === '`') return this.#readCodeSpan(opening, start);
    if (opening === '<!') return this.#readComment(start);
    TAG.lastIndex = start;
    const [, slash, tagName] = TAG.exec(this.#text) ?? [];
    return tagName ? { kind: slash ? 'end-tag' : 'start-tag', start, end: TAG.lastIndex, tagName } : undefined;
  }

  #readCodeSpan(delimiter: string, start: number): MarkdownToken | undefined {
    const bodyStart = start + delimiter.length;
    // A code span ends with its paragraph, which a blank line, a fence or an HTML block interrupts.
    const candidates = this.#text
      .slice(bodyStart, bodyStart + MAX_CODE_SPAN_CHARS)
      .matchAll(/`+|\n[ \t>]*(?:\r?\n|```|<)/g);
    const match = candidates.find(([text]) => text === delimiter || text[0] === '\n');
    return match?.[0] === delimiter
      ? { kind: 'code', start, end: bodyStart + match.index + delimiter.length }
      : undefined;
  }

  /** A comment at the start of a line extends to `-->` or to the end. Elsewhere it must close within its paragraph. */
  #readComment(start: number): MarkdownToken | undefined {
    const text = this.#text;
    if (!text.startsWith('<!--', start)) return undefined;
    const isBlock = isAtLineStart(text, start);
    if (start + 2 > this.#lastCommentEnd) return isBlock ? { kind: 'comment', start, end: text.length } : undefined;
    if (!isBlock && start < this.#unclosedParagraphEnd) return undefined;
    const terminator = isBlock ? /-->/g : /-->|\n[ \t>]*\r?\n/g;
    terminator.lastIndex = start + 2;
    const match = terminator.exec(text);
    if (match?.[0] === '-->') return { kind: 'comment', start, end: terminator.lastIndex };
    this.#unclosedParagraphEnd = match?.index ?? text.length;
    return undefined;
  }
}

/** Returns the tokens of `markdown` in order. They do not overlap. */
export function scanMarkdown(markdown: string): MarkdownToken[] {
  const scanner = new MarkdownScanner(markdown);
  scanner.scanLines();
  return scanner.tokens;
}
