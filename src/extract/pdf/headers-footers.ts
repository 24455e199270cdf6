import { findMainRotation, joinRuns, type TextLine } from './lines.ts';

const ROMAN_DIGITS: Record<string, number> = { i: 1, v: 5, x: 10, l: 50 };
const NUMBER = String.raw`(\d{1,5}|[ivxl]{1,7})(?: ?(?:/|of|von|de) ?\d+)?`;
/** A number that is alone in its cell, or follows "page" or a separator. "Question 3" does not match. */
const PAGE_NUMBER = new RegExp(
  String.raw`^\W{0,2}${NUMBER}(?:\W{0,2}$| [|·•–—] )|(?:\b(?:page|p\.|seite|p[aá]gina)| [|·•–—]) ?${NUMBER}$`,
  'i',
);
const MAX_HEADER_CHARS = 200;

/** A line at the top or bottom of a page, with keys that are equal across pages for a running header or footer. */
interface EdgeLine {
  line: TextLine;
  /** Its `y`, rounded to 3 points. */
  band: number;
  textKey: string;
  /** The band and the difference from the page index, for each number that may be a page number. */
  numberKeys: string[];
}

function parsePageNumber(numeral: string): number {
  if (/^\d/.test(numeral)) return Number(numeral);
  const digits = [...numeral.toLowerCase()].map((letter) => ROMAN_DIGITS[letter] ?? 0);
  return digits.reduce((sum, digit, index) => sum + (digit < (digits[index + 1] ?? 0) ? -digit : digit), 0);
}

/** Returns up to three leading lines, if a vertical gap separates them from the rest. */
function takeLinesBeforeGap(lines: TextLine[]): TextLine[] {
  const getGapAfter = (index: number): number => Math.abs((lines[index + 1]?.y ?? Infinity) - (lines[index]?.y ?? 0));
  const last = lines.slice(0, 3).findIndex(({ fontSize }, index) => getGapAfter(index) > 1.7 * fontSize);
  // Table rows can also be far apart, but their gaps are equal.
  return Math.abs(getGapAfter(last) - getGapAfter(last + 1)) < 0.5 ? [] : lines.slice(0, last + 1);
}

function findEdgeLines(page: TextLine[], pageIndex: number, bodySize: number): EdgeLine[] {
  const mainRotation = findMainRotation(page);
  const topDown = page.filter((line) => line.rotation === mainRotation).sort((a, b) => a.y - b.y);
  return [...new Set([...takeLinesBeforeGap(topDown), ...takeLinesBeforeGap(topDown.toReversed())])]
    .filter(({ fontSize, text }) => fontSize < 1.15 * bodySize && text.length < MAX_HEADER_CHARS)
    .map((line) => {
      const band = Math.round(line.y / 3);
      const numberKeys = [...new Set([line.cells[0], line.cells.at(-1)])].flatMap((cell) => {
        const [, leadingNumeral, trailingNumeral] = joinRuns(cell ?? []).match(PAGE_NUMBER) ?? [];
        const numeral = leadingNumeral ?? trailingNumeral;
        return numeral ? [`${band} ${parsePageNumber(numeral) - pageIndex}`] : [];
      });
      return { line, band, textKey: `${band} "${line.text}`, numberKeys };
    });
}

const stripSectionNumber = ({ text }: TextLine): string => text.replace(/^[\d. ]+/, '');

/**
 * Removes running headers, footers and page numbers. Text that occurs nowhere else, such as "Draft", is kept once.
 * Text in a large font is always kept, because slide titles repeat.
 */
export function removeHeadersAndFooters(pages: TextLine[][], bodySize: number): TextLine[][] {
  const edgeLines = pages.flatMap((lines, pageIndex) => findEdgeLines(lines, pageIndex, bodySize));
  const keyCounts = new Map<string, number>();
  for (const { textKey, numberKeys } of edgeLines)
    for (const key of new Set([textKey, ...numberKeys])) keyCounts.set(key, (keyCounts.get(key) ?? 0) + 1);
  const isRecurring = (key: string): boolean => (keyCounts.get(key) ?? 0) >= (pages.length > 8 ? 3 : 2);
  // A band in which most lines are unique belongs to the body, and a repetition there is a coincidence.
  const bandVotes = new Map<number, number>();
  for (const { band, textKey, numberKeys } of edgeLines)
    bandVotes.set(band, (bandVotes.get(band) ?? 0) + ([textKey, ...numberKeys].some(isRecurring) ? 1 : -1));

  const bodyLines = new Set(pages.flat()).difference(new Set(edgeLines.map(({ line }) => line)));
  const seenTexts = new Set(bodyLines.values().map(stripSectionNumber));
  const removed = new Set<TextLine>();
  for (const { line, band, textKey, numberKeys } of edgeLines) {
    const isRepeated = seenTexts.has(stripSectionNumber(line)) && isRecurring(textKey) && line.monospaceRatio < 0.9;
    if ((bandVotes.get(band) ?? 0) > 0 && (isRepeated || numberKeys.some(isRecurring))) removed.add(line);
    seenTexts.add(stripSectionNumber(line));
  }
  const remaining = pages.map((lines) => lines.filter((line) => !removed.has(line)));
  // If no text would remain, the edge lines are the content.
  const isContent =
    remaining.every((lines) => lines.length === 0) && edgeLines.some(({ line }) => /\p{L}/u.test(line.text));
  return isContent ? pages : remaining;
}
