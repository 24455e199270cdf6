import { formatPdfCodeBlock, formatPseudocode } from './code-blocks.ts';
import type { PdfHeading } from './headings.ts';
import { formatInlineRuns, type LineJoiner } from './inline-text.ts';
import { getHorizontalGap, isCodeLine, isPseudocodeLine, isTableRow, isTocEntry, type TextLine } from './lines.ts';
import { formatPdfTable } from './tables/format-table.ts';

export interface PdfBlock {
  text: string;
  /** Set only for a paragraph, which may continue in another block. */
  paragraphFontSize?: number;
  /** No vertical gap separates it from the previous block. */
  isTight?: boolean;
  isColumnStart?: boolean;
}

/** Layout properties of the whole document. */
export interface PdfLayout {
  headings: Map<TextLine, PdfHeading>;
  joiner: LineJoiner;
  /** The median distance between baselines, by font size. */
  lineHeights: Map<number, number>;
  /** False if the body text itself is monospaced. */
  shouldMarkCode: boolean;
}

const ALGORITHM_CAPTION = /^(Algorithm|Procedure) \d+[.:]?( \P{Ll}|$)/u;
const BULLET = /^[•◦▪■●○‣∙\uf0b7\uf0a7] ?/;
const LIST_MARKER = /^(\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,2}\)|\[\w{1,12}\]|[-–*]) /;
export const hasSentenceEnd = (text: string): boolean => /[.!?:。！？：][)"'”’\]`]*(\^\d+)?$/.test(text.slice(-12));
export const hasLowercaseStart = (text: string): boolean => /^\p{Ll}/u.test(text);

/** Parses the lines of one page. Each `parse` method consumes a block at `#index`, or returns undefined. */
class PdfBlockParser {
  readonly #lines: TextLine[];
  readonly #layout: PdfLayout;
  #index = 0;

  constructor(lines: TextLine[], layout: PdfLayout) {
    this.#lines = lines;
    this.#layout = layout;
  }

  parseAll(): PdfBlock[] {
    const blocks: PdfBlock[] = [];
    while (this.#index < this.#lines.length)
      blocks.push(
        this.#parseTable() ??
          this.#parseHeading() ??
          this.#parseCode() ??
          this.#parsePseudocode() ??
          this.#parseParagraph(),
      );
    return blocks;
  }

  #getLine(index = this.#index): TextLine {
    return this.#lines[index] as TextLine;
  }

  /** Returns the distance from the previous baseline, in line heights. It is negative at the top of a column. */
  #getSpacing(index: number): number {
    const { y, fontSize } = this.#getLine(index);
    return (y - (this.#lines[index - 1]?.y ?? -Infinity)) / (this.#layout.lineHeights.get(fontSize) ?? 1.2 * fontSize);
  }

  /** Returns the current line and the following ones that satisfy `predicate`, up to a heading or a new rotation. */
  #peekWhile(predicate: (line: TextLine, index: number) => boolean): TextLine[] {
    const isCandidate = (line?: TextLine): line is TextLine =>
      line?.rotation === this.#getLine().rotation && !line.table && !this.#layout.headings.has(line);
    let end = this.#index + 1;
    while (isCandidate(this.#lines[end]) && predicate(this.#getLine(end), end)) end++;
    return this.#lines.slice(this.#index, end);
  }

  #consumeLines(lines: TextLine[], block: PdfBlock): PdfBlock {
    this.#index += lines.length;
    return block;
  }

  #parseHeading(): PdfBlock | undefined {
    const heading = this.#layout.headings.get(this.#getLine());
    if (!heading) return undefined;
    const lines = this.#lines.slice(this.#index, this.#index + heading.lineCount);
    const title = this.#layout.joiner.joinLines(
      lines.map((line) =>
        formatInlineRuns(
          line.runs.map((run) => ({ ...run, url: undefined })),
          line,
          false,
        ),
      ),
    );
    return this.#consumeLines(lines, { text: `${'#'.repeat(Math.min(6, heading.level))} ${title}` });
  }

  #parseCode(): PdfBlock | undefined {
    if (!isCodeLine(this.#getLine())) return undefined;
    const lines = this.#peekWhile((line, index) => {
      const spacing = this.#getSpacing(index);
      const isPartlyCode = spacing < 1.1 && line.runs[0]?.isMonospace && line.monospaceRatio > 0.4 && !isTocEntry(line);
      return spacing > 0 && spacing < 4 && Boolean(isCodeLine(line) || isPartlyCode);
    });
    return this.#consumeLines(lines, { text: formatPdfCodeBlock(lines) });
  }

  /** Pseudocode is set in the body font, so it is recognized by its keywords and line numbers. */
  #parsePseudocode(): PdfBlock | undefined {
    const isAfterCaption = ALGORITHM_CAPTION.test(this.#lines[this.#index - 1]?.text ?? '');
    const first = this.#getLine();
    if (!isAfterCaption && !isPseudocodeLine(first)) return undefined;
    const lines = this.#peekWhile((line, index) => {
      const spacing = this.#getSpacing(index);
      const isStatement = isAfterCaption || isPseudocodeLine(line) || line.x > first.x + 0.8 * line.fontSize;
      return spacing > 0 && spacing < 1.5 && isStatement;
    });
    const statementCount = lines.filter(isPseudocodeLine).length;
    if (statementCount < (isAfterCaption ? 2 : 3) || statementCount < lines.length / 3) return undefined;
    return this.#consumeLines(lines, { text: formatPseudocode(lines) });
  }

  #parseTable(): PdfBlock | undefined {
    const line = this.#getLine();
    const { joiner, shouldMarkCode } = this.#layout;
    return line.table && this.#consumeLines([line], { text: formatPdfTable(line.table, joiner, shouldMarkCode) });
  }

  /** Whether line `index` continues the paragraph that starts at `#index` and whose right edge is `rightEdge`. */
  #isContinuation(index: number, rightEdge: number): boolean {
    const [first, previous, line] = [this.#getLine(), this.#getLine(index - 1), this.#getLine(index)];
    const { fontSize: em, text } = line;
    if (Math.abs(em - previous.fontSize) > 0.12 * em || BULLET.test(text)) return false;
    if (ALGORITHM_CAPTION.test(first.text) && isPseudocodeLine(line)) return false;
    if (isTocEntry(previous) || isTocEntry(line)) return false;
    const isAfterSentence = hasSentenceEnd(previous.text);
    const isMidSentence = !isAfterSentence && hasLowercaseStart(text);
    const isHyphenated = /\p{L}-$/u.test(previous.text.slice(-3));
    const isProse = line.monospaceRatio < 0.85;
    const spacing = this.#getSpacing(index);
    if (spacing <= 0 || isTableRow(line)) return false;
    if (isHyphenated && isMidSentence && spacing < 2.5) return true;
    if (spacing > (isMidSentence && isProse ? 1.45 : 1.15) || getHorizontalGap(previous, line) > 0) return false;
    if (LIST_MARKER.test(text) && (isAfterSentence || LIST_MARKER.test(first.text))) return false;
    if (isHyphenated) return true;
    if (line.isRtl) return previous.x < line.x + 4 * em;
    // If the first word would have fit on the previous line, that line ended the paragraph.
    const firstWordWidth = ((line.right - line.x) * (text.search(/[ \u3000-\u9fff]|$/) + 1)) / text.length;
    if (rightEdge - previous.right > firstWordWidth + (isMidSentence ? 6 : 2) * em) return false;
    if (previous.right - previous.x < 12 * em && !(isMidSentence && previous.text.includes(' '))) return false;
    const indent = line.x - previous.x;
    if (indent < -0.6 * em)
      return isMidSentence || (previous === first && !(isAfterSentence && (isTableRow(first) || indent < -3 * em)));
    if (indent < 0.6 * em) return !(isAfterSentence && isTableRow(previous));
    // An indented line starts a paragraph or an example, unless it is the hanging indent of a list item.
    const isHanging =
      previous === first && (LIST_MARKER.test(first.text) || BULLET.test(first.text) || isTableRow(first));
    return isProse && (!isAfterSentence || isHanging);
  }

  #parseParagraph(): PdfBlock {
    const [first, above] = [this.#getLine(), this.#lines[this.#index - 1]];
    let rightEdge = first.right;
    const lines = this.#peekWhile((line, index) => {
      rightEdge = Math.max(rightEdge, line.right);
      return this.#isContinuation(index, rightEdge);
    });
    const text = this.#layout.joiner
      .joinLines(lines.map((line) => formatInlineRuns(line.runs, line, this.#layout.shouldMarkCode)))
      .replace(/^(#{1,6} |>|```|~~~|[-=]+$)/, '\\$1')
      .replace(BULLET, '- ');
    if (isTocEntry(first)) {
      const entry = text.replace(/ ?(?:[.·…] ?){5,}/g, ' … ');
      return this.#consumeLines(lines, { text: entry, isTight: above && isTocEntry(above) });
    }
    const spacing = this.#getSpacing(this.#index);
    const isTight = spacing > 0 && spacing < 1.15 && lines.length === 1 && !hasSentenceEnd(above?.text ?? '');
    return this.#consumeLines(lines, { text, paragraphFontSize: first.fontSize, isTight, isColumnStart: spacing < -2 });
  }
}

export const buildPdfBlocks = (lines: TextLine[], layout: PdfLayout): PdfBlock[] =>
  new PdfBlockParser(lines, layout).parseAll();
