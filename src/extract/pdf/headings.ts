import {
  type BodyStyle,
  type Candidate,
  findStyledCandidates,
  isUppercase,
  MAX_HEADING_LINES,
  roundFontSize,
  SECTION_NUMBER,
} from './heading-candidates.ts';
import { findWeightedMode, type TextLine } from './lines.ts';

export interface Bookmark {
  title: string;
  /** 1 for the top level. */
  depth: number;
  /** -1 if the destination cannot be resolved. */
  pageIndex: number;
}

export interface PdfHeading {
  level: number;
  lineCount: number;
}

/** Matching is quadratic, so a page is skipped if its bookmark count times its line count exceeds this. */
const MAX_BOOKMARK_LINE_PAIRS = 100_000;
const AUTHOR_NAMES = /^(\p{Lu}[\p{L}.-]*[ ,*∗†‡\d]+(and )?){1,20}\p{Lu}[\p{L}-]+[*∗†‡\d]*$/u;

const toComparisonKey = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]|\p{Lm}/gu, '');
const getNumberDepth = ({ text }: TextLine): number => text.match(SECTION_NUMBER)?.[1]?.split('.').length ?? 0;
/** Orders heading styles: a larger value means a higher-level heading. */
const getStyleRank = (line: TextLine): number =>
  roundFontSize(line) + (line.isBold ? 0.2 : 0) + (isUppercase(line.text) ? 0.1 : 0);

/** Adds the line that matches each bookmark's title to `headings`. The line may have a number that the title lacks. */
function addBookmarkedHeadings(lines: TextLine[], bookmarks: Bookmark[], headings: Map<TextLine, PdfHeading>): void {
  if (bookmarks.length === 0 || bookmarks.length * lines.length > MAX_BOOKMARK_LINE_PAIRS) return;
  const lineKeys = lines.map(({ text }) => toComparisonKey(text));
  for (const { title, depth } of bookmarks) {
    const titleKey = toComparisonKey(title);
    const unnumberedKey = toComparisonKey(title.replace(/^(\d[\d.]*|[A-Z][\d.]*) /, ''));
    let best: { line: TextLine; lineCount: number; score: number } | undefined;
    for (const [index, line] of lines.entries()) {
      if (!unnumberedKey || headings.has(line)) continue;
      let key = '';
      for (let lineCount = 1; lineCount <= MAX_HEADING_LINES && lineKeys[index + lineCount - 1]; lineCount++) {
        key += lineKeys[index + lineCount - 1];
        if (!key.endsWith(unnumberedKey)) continue;
        const prefix = key.slice(0, -unnumberedKey.length);
        const isMatch = key === titleKey || /^(chapter|appendix|part|section)?([a-z]?\d*|[ivx]+)$/.test(prefix);
        const score = line.fontSize + (line.isBold ? 1 : 0) + (prefix ? 0.1 : 0);
        if (isMatch && prefix.length <= (lineKeys[index]?.length ?? 0) && score > (best?.score ?? 0))
          best = { line, lineCount, score };
        break;
      }
    }
    if (best) headings.set(best.line, { level: depth, lineCount: best.lineCount });
  }
}

/** Flattens the candidates of all pages. Omits names on the first page in a style that no later heading has. */
function removeBylines([firstPage = [], ...laterPages]: Candidate[][]): Candidate[] {
  const later = laterPages.flat();
  const laterRanks = new Set(later.map(([line]) => getStyleRank(line)));
  const titleSize = firstPage.reduce((max, [{ fontSize }]) => Math.max(max, fontSize), 0);
  const isByline = ([line]: Candidate): boolean =>
    later.length > 0 &&
    line.fontSize < titleSize &&
    !laterRanks.has(getStyleRank(line)) &&
    AUTHOR_NAMES.test(line.text);
  return [...firstPage.filter((candidate) => !isByline(candidate)), ...later];
}

/** Starts a heading at its number, if that is on a line of its own and at least as large. */
function joinChapterNumbers(lines: TextLine[], headings: Map<TextLine, PdfHeading>): void {
  for (const [index, line] of lines.entries()) {
    const [heading, above] = [headings.get(line), lines[index - 1]];
    if (!heading || !above || above.fontSize < line.fontSize || !/^(\d{1,2}|[IVX]+)\.?$/.test(above.text)) continue;
    if (line.y > above.y && line.y - above.y < 2.5 * above.fontSize)
      headings.set(above, { ...heading, lineCount: heading.lineCount + 1 });
  }
}

/** Maps the first line of each heading to its level. Bookmarks take precedence over font styles. */
export function findPdfHeadings(
  pages: TextLine[][],
  bookmarks: Bookmark[],
  body: BodyStyle,
): Map<TextLine, PdfHeading> {
  const headings = new Map<TextLine, PdfHeading>();
  const bookmarksByPage = Map.groupBy(bookmarks, ({ pageIndex }) => pageIndex);
  for (const [index, lines] of pages.entries())
    addBookmarkedHeadings(lines, bookmarksByPage.get(index) ?? [], headings);

  const bookmarked = [...headings];
  const candidates = removeBylines(pages.map((lines) => findStyledCandidates(lines, body))).filter(
    ([line]) => !headings.has(line),
  );
  const entriesByRank = Map.groupBy([...bookmarked, ...candidates], ([line]) => getStyleRank(line));
  const levelByRank = new Map<number, number>();
  let previousLevel = 0;
  for (const [rank, entries] of [...entriesByRank].sort(([a], [b]) => b - a).slice(0, 50)) {
    const bookmarkLevels = entries.flatMap(([line]) => headings.get(line)?.level ?? []);
    const level = findWeightedMode(bookmarkLevels, Number) ?? previousLevel + 1;
    levelByRank.set(rank, level);
    // A style that occurs once, as on a title page, does not demote the smaller styles.
    if (entries.length > 1) previousLevel = level;
  }
  // Numbers may omit outer levels: in a book with parts, section 1.1 has level 3.
  const numbered = bookmarked.filter(([line]) => getNumberDepth(line) > 1);
  const levelOffset = findWeightedMode(numbered, ([line, { level }]) => Math.max(0, level - getNumberDepth(line))) ?? 0;
  for (const [line, lineCount] of candidates) {
    const depth = getNumberDepth(line);
    const level = depth > 1 ? depth + levelOffset : (levelByRank.get(getStyleRank(line)) ?? previousLevel);
    headings.set(line, { level, lineCount });
  }
  for (const lines of pages) joinChapterNumbers(lines, headings);
  return headings;
}
