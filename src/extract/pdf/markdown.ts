import { buildPdfBlocks, hasLowercaseStart, hasSentenceEnd, type PdfBlock } from './blocks.ts';
import { removeHeadersAndFooters } from './headers-footers.ts';
import { type Bookmark, findPdfHeadings } from './headings.ts';
import { LineJoiner } from './inline-text.ts';
import { CAPTION, findWeightedMode, groupRunsIntoLines, type TextLine, type TextRun } from './lines.ts';
import { sortIntoReadingOrder, splitInterleavedColumns } from './reading-order.ts';
import { extractRuledTables, extractUnruledTables } from './tables/find-tables.ts';
import { inheritHeader } from './tables/format-table.ts';
import type { PageGraphics } from './tables/rules.ts';

/** The longest end of a sentence that is moved back to the previous page. */
const MAX_MOVED_CHARS = 600;
/** The most footnotes and captions that may separate the two halves of a sentence. */
const MAX_FLOAT_BLOCKS = 20;
/** The end of a paragraph that must continue, even with a capital letter or a number. */
const UNFINISHED_CLAUSE = / (the|an?|of|in|by|to|from|with|and|that|than)$/;
const FOOTNOTE_START = /^(\d{1,3} ?[\p{L}`“[]|[*†‡])/u;

/** Maps each font size to the median distance between its baselines. */
function computeLineHeights(lines: TextLine[]): Map<number, number> {
  const spacingsBySize = new Map<number, number[]>();
  for (const [index, { y, fontSize, text }] of lines.entries()) {
    const above = lines[index - 1];
    if (above?.fontSize !== fontSize || above.text.length < 30) continue;
    // Only the spacing within a sentence is certain to exclude the gap between paragraphs.
    if (hasSentenceEnd(above.text) || /^[\p{Lu}\d•]/u.test(text)) continue;
    const spacing = y - above.y;
    if (spacing >= 0.9 * fontSize && spacing <= 2.6 * fontSize) spacingsBySize.getOrInsert(fontSize, []).push(spacing);
  }
  const getMedian = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] as number;
  return new Map([...spacingsBySize].map(([fontSize, spacings]) => [fontSize, getMedian(spacings)]));
}

/** Whether a block is a footnote, table or caption, which can interrupt a sentence in `fontSize`. */
const isFloat = ({ paragraphFontSize = Infinity, text }: PdfBlock, fontSize: number): boolean =>
  paragraphFontSize < 0.95 * fontSize || text.startsWith('|') || CAPTION.test(text);

/** Returns the paragraph in `earlier` whose last sentence continues in `next`. */
function findInterruptedParagraph(earlier: PdfBlock[], next: PdfBlock): PdfBlock | undefined {
  const { paragraphFontSize: fontSize } = next;
  if (!fontSize || next.isTight || isFloat(next, fontSize) || next.text.startsWith('- ')) return undefined;
  const block = earlier.slice(-MAX_FLOAT_BLOCKS).findLast((candidate) => !isFloat(candidate, fontSize));
  if (block?.paragraphFontSize !== fontSize || block.text.length <= 40 || hasSentenceEnd(block.text)) return undefined;
  return hasLowercaseStart(next.text) || UNFINISHED_CLAUSE.test(block.text.slice(-8)) ? block : undefined;
}

/** Moves the footnotes at the foot of a column after the text of the next column, where that column's footnotes are. */
function moveFootnotesToEnd(blocks: PdfBlock[], bodySize: number): PdfBlock[] {
  const isSmall = ({ paragraphFontSize = Infinity }: PdfBlock): boolean => paragraphFontSize < 0.95 * bodySize;
  const columnStart = blocks.findLastIndex((block, index) => block.isColumnStart && !isSmall(block) && index > 0);
  const bodyEnd = blocks.findLastIndex((block, index) => index < columnStart && !isSmall(block)) + 1;
  const start = blocks.findIndex(
    ({ text }, index) => index >= bodyEnd && index < columnStart && FOOTNOTE_START.test(text),
  );
  if (start <= 0) return blocks;
  const lastStart = blocks.findLastIndex((block) => !isSmall(block)) + 1;
  const nextNote = blocks.findIndex(({ text }, index) => index >= lastStart && FOOTNOTE_START.test(text));
  const end = nextNote < 0 ? blocks.length : nextNote;
  return [
    blocks.slice(0, start),
    blocks.slice(columnStart, end),
    blocks.slice(start, columnStart),
    blocks.slice(end),
  ].flat();
}

/** Joins sentences across columns and pages. A sentence that crosses a page break goes to the page where it starts. */
function joinSplitSentences(pages: PdfBlock[][], joiner: LineJoiner): PdfBlock[][] {
  let previousPage: PdfBlock[] = [];
  return pages.map((blocks) => {
    const page: PdfBlock[] = [];
    for (const [index, block] of blocks.entries()) {
      const isPageStart =
        index < MAX_FLOAT_BLOCKS &&
        blocks.slice(0, index).every((above) => isFloat(above, block.paragraphFontSize ?? 0));
      const above = page.at(-1);
      const isAfterBreak = block.isColumnStart || (above && isFloat(above, block.paragraphFontSize ?? 0));
      const paragraph = findInterruptedParagraph(isPageStart ? previousPage : isAfterBreak ? page : [], block);
      const sentenceEnd = paragraph && isPageStart ? block.text.search(/(?<=[.!?]) (?=\p{Lu})/u) : -1;
      const movedText = sentenceEnd < 0 ? block.text : block.text.slice(0, sentenceEnd);
      if (!paragraph || (isPageStart && movedText.length > MAX_MOVED_CHARS)) page.push(block);
      else {
        paragraph.text = joiner.joinLines([paragraph.text, movedText]);
        if (sentenceEnd >= 0) page.push({ ...block, text: block.text.slice(sentenceEnd + 1) });
      }
    }
    previousPage = page;
    return page;
  });
}

function joinBlocks(blocks: PdfBlock[]): string {
  const getSeparator = (block: PdfBlock, above?: PdfBlock): string =>
    !above ? '' : block.isTight && !/^[#|]|```$/.test(above.text) ? '\n' : '\n\n';
  return blocks.map((block, index) => getSeparator(block, blocks[index - 1]) + block.text).join('');
}

/** Returns the lines of a page in reading order, with each table as one line. */
const arrangePage = (lines: TextLine[], graphics: PageGraphics): TextLine[] =>
  sortIntoReadingOrder(extractUnruledTables(splitInterleavedColumns(extractRuledTables(lines, graphics)), graphics));

/** Repeats the header of a table on each page that it continues on. Only small print may come between its parts. */
function continueTables(pages: TextLine[][], bodySize: number): void {
  const isContent = ({ table, fontSize, text }: TextLine): boolean =>
    Boolean(table) || fontSize > 0.95 * bodySize || CAPTION.test(text);
  for (const [index, lines] of pages.entries()) {
    const [previous, table] = [pages[index - 1]?.findLast(isContent)?.table, lines.find(isContent)?.table];
    if (previous && table) inheritHeader(table, previous);
  }
}

/** Converts positioned text to markdown, one string per page. `title` is the largest heading of the first page. Pure. */
export function renderPdfPages(
  contents: { runs: TextRun[]; graphics: PageGraphics }[],
  bookmarks: Bookmark[],
): { pages: string[]; title: string | null } {
  const rawPages = contents.map(({ runs }) => groupRunsIntoLines(runs));
  const countProseChars = (line: TextLine): number => line.text.length * (1.01 - line.monospaceRatio);
  const bodySize = findWeightedMode(rawPages.flat(), (line) => line.fontSize, countProseChars) ?? 10;
  const bodyPages = removeHeadersAndFooters(rawPages, bodySize);
  const pages = contents.map(({ graphics }, index) => arrangePage(bodyPages[index] ?? [], graphics));
  continueTables(pages, bodySize);
  const lines = pages.flat().flatMap((line) => line.table?.rows.flat(2) ?? line);
  const joiner = new LineJoiner(lines);
  const color = findWeightedMode(lines, (line) => line.runs[0]?.color, countProseChars);
  const headings = findPdfHeadings(pages, bookmarks, { fontSize: bodySize, color });
  // The body counts as monospaced only if monospaced text outweighs other text 20 to 1.
  const isProportional = (line: TextLine): boolean => line.monospaceRatio <= 0.85;
  const shouldMarkCode =
    findWeightedMode(lines, isProportional, (line) => line.text.length * (isProportional(line) ? 20 : 1)) ?? false;
  const layout = { headings, joiner, lineHeights: computeLineHeights(pages.flat()), shouldMarkCode };
  const blocksByPage = pages.map((page) => moveFootnotesToEnd(buildPdfBlocks(page, layout), bodySize));

  const [firstPage = []] = pages;
  const [largest] = firstPage
    .filter((line) => headings.has(line) && line.fontSize > 1.15 * bodySize)
    .sort((a, b) => b.fontSize - a.fontSize);
  const titleLines = largest
    ? firstPage.slice(firstPage.indexOf(largest)).slice(0, headings.get(largest)?.lineCount)
    : [];
  const title = joiner.joinLines(titleLines.map(({ text }) => text)) || null;
  return { pages: joinSplitSentences(blocksByPage, joiner).map(joinBlocks), title };
}
