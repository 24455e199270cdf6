import { escapeLineStart } from './escape.ts';

/** An inline span, such as emphasis or a link, with its delimiters. */
interface InlineSpan {
  open: string;
  close: string;
  isOpenWritten: boolean;
  /** The span's delimiters are written on its first line only, as for a link around several blocks. */
  isFirstLineOnly: boolean;
}

/** Deeper lists and block quotes are not indented further, so that the output stays linear in the input. */
const MAX_INDENT_CHARS = 40;

/** Accumulates Markdown. List markers, span delimiters and spaces are deferred until text follows them. */
export class MarkdownBuffer {
  text = '';
  /** The last character written on the current line, or 0 at its start. */
  lastCharCode = 0;
  /** The prefix of each line at this nesting level, and that of the next line, which may include a list marker. */
  private indent = '';
  private nextLineIndent = '';
  /** The indent common to the previous block and the next, which the blank line between them repeats. */
  private blankLineIndent = '';
  /** The number of newlines to write before the next text. */
  private pendingNewlines = 0;
  private isTight = false;
  private isSpacePending = false;
  private isThematicBreakPending = false;
  private readonly openSpans: InlineSpan[] = [];
  private unopenedSpanCount = 0;
  /** The closing delimiter of a span that just ended. It is dropped if an identical span follows. */
  private pendingCloseDelimiter = '';
  private linePrefix = '';

  requestSpace(): void {
    this.isSpacePending = this.lastCharCode !== 0;
  }

  /** Appends `markdown`, which must have no leading or trailing whitespace. */
  writeInline(markdown: string, isPlainText = false): void {
    let content = markdown;
    let lineStart = '';
    if (this.lastCharCode === 0) {
      lineStart = this.startLine() + this.linePrefix;
      if (isPlainText && !this.linePrefix && !this.openSpans.some((span) => span.open))
        content = escapeLineStart(content);
      this.linePrefix = '';
    }
    if (this.unopenedSpanCount) {
      let openDelimiters = '';
      for (const span of this.openSpans) {
        if (span.isOpenWritten) continue;
        span.isOpenWritten = true;
        if (!openDelimiters && span.open === this.pendingCloseDelimiter) this.pendingCloseDelimiter = '';
        else openDelimiters += span.open;
      }
      if (
        openDelimiters[0] === '[' &&
        (this.pendingCloseDelimiter ? this.pendingCloseDelimiter[0] === ']' : this.lastCharCode === 33)
      )
        this.isSpacePending = true;
      content = openDelimiters + (openDelimiters.endsWith('~') && content[0] === '~' ? '\\' : '') + content;
      this.unopenedSpanCount = 0;
    }
    this.text += lineStart + this.pendingCloseDelimiter + (this.isSpacePending ? ' ' : '') + content;
    this.pendingCloseDelimiter = '';
    this.isSpacePending = false;
    this.lastCharCode = markdown.charCodeAt(markdown.length - 1);
  }

  /** The break is written only if text precedes and follows it. */
  requestThematicBreak(): void {
    this.isThematicBreakPending = this.text !== '' && this.indent === '';
  }

  private startLine(): string {
    if (this.isThematicBreakPending) this.text += '\n\n---';
    this.isThematicBreakPending = false;
    const blankLine = this.pendingNewlines > 1 && !this.isTight ? `${this.blankLineIndent.trimEnd()}\n` : '';
    const lineStart = this.text ? `\n${blankLine}${this.nextLineIndent}` : this.nextLineIndent;
    this.nextLineIndent = this.blankLineIndent = this.indent;
    this.pendingNewlines = 0;
    this.isTight = false;
    return lineStart;
  }

  /** Ends the current line. A `newlineCount` of 2 also ends the paragraph. */
  endLine(newlineCount: number): void {
    if (this.lastCharCode !== 0) {
      this.text += this.pendingCloseDelimiter;
      for (let i = this.openSpans.length - 1; i >= 0; i--) {
        const span = this.openSpans[i] as InlineSpan;
        if (!span.isOpenWritten) continue;
        this.text += span.close;
        if (span.isFirstLineOnly) span.open = span.close = '';
        span.isOpenWritten = false;
      }
      this.unopenedSpanCount = this.openSpans.length;
      this.lastCharCode = 0;
      this.pendingCloseDelimiter = '';
      this.isSpacePending = false;
    }
    this.pendingNewlines = Math.max(this.pendingNewlines, newlineCount);
  }

  /** Two consecutive line breaks end the paragraph. */
  writeLineBreak(): void {
    this.endLine(this.lastCharCode === 0 ? 2 : 1);
  }

  /** Omits the blank line before the next block, as in a tight list. */
  setTightSpacing(isTight = true): void {
    this.isTight = isTight;
  }

  /** Sets a prefix for the next line, which is written only if that line gets text. */
  setLinePrefix(linePrefix: string): void {
    this.linePrefix = linePrefix;
  }

  /** Appends preformatted lines at the current indent. */
  writeBlock(block: string): void {
    this.endLine(2);
    const { indent } = this;
    const blankLine = indent.trimEnd();
    this.text +=
      this.startLine() +
      (indent ? block.replace(/\n(?=(\n?))/g, (_, isNextBlank) => `\n${isNextBlank ? blankLine : indent}`) : block);
    this.pendingNewlines = 2;
  }

  /** Runs `writeContent`, with `marker` before its first line and `indent` before the others. */
  withIndent(marker: string, indent: string, writeContent: () => void): void {
    const { indent: outerIndent, nextLineIndent } = this;
    const lengthBefore = this.text.length;
    if (outerIndent.length < MAX_INDENT_CHARS) {
      this.nextLineIndent += marker;
      this.indent += indent;
    }
    writeContent();
    this.endLine(1);
    const hasWritten = this.text.length > lengthBefore;
    this.indent = outerIndent;
    this.nextLineIndent = hasWritten ? outerIndent : nextLineIndent;
    if (hasWritten) this.blankLineIndent = outerIndent;
  }

  hasOpenSpan(open: string): boolean {
    return this.openSpans.some((span) => span.open === open);
  }

  openSpan(open: string, close = open): void {
    this.openSpans.push({ open, close, isOpenWritten: false, isFirstLineOnly: open !== close });
    this.unopenedSpanCount++;
  }

  closeSpan(): void {
    const span = this.openSpans.pop() as InlineSpan;
    if (!span.isOpenWritten) this.unopenedSpanCount--;
    else {
      this.text += this.pendingCloseDelimiter;
      this.pendingCloseDelimiter = span.close;
    }
  }
}
