import {
  CAPTION,
  getHorizontalExtent,
  getHorizontalGap,
  isCodeLine,
  isTableRow,
  isTocEntry,
  type TextLine,
} from '../lines.ts';
import { isNumeric, splitIntoFragments } from './fragments.ts';

/** The narrowest gap between cells. */
export const UNRULED_GAP_EM = 0.8;
/** The widest distance between the baselines of two rows. */
const MAX_ROW_GAP_EM = 2.8;
/** The widest distance between the baselines of one cell. */
const MAX_LEADING_EM = 1.45;
const MAX_CELL_LINES = 8;

type Extent = ReturnType<typeof getHorizontalExtent>;

/** Whether `next` starts the cell to the right of a cell that ends with `line`. */
const isNextCell = (line: TextLine, next: TextLine | undefined): boolean =>
  next !== undefined &&
  next.x > line.right + 0.8 * line.fontSize &&
  next.y < line.y &&
  line.y - next.y < MAX_CELL_LINES * line.fontSize;

const isSpanning = (line: TextLine, cells: Extent[]): boolean =>
  cells.filter((cell) => getHorizontalGap(cell, line) < 0).length > 1;

/** Whether a line has cells. Narrow gaps count if they lie between numbers, or agree with the `cells` of another row. */
function hasCells(line: TextLine, cells: Extent[]): boolean {
  if (isTableRow(line)) return true;
  if (line.runs.length < 2 || (cells.length === 0 && !/\d \S*\d\S* \S*\d/.test(line.text))) return false;
  const fragments = splitIntoFragments(line, [], UNRULED_GAP_EM);
  if (fragments.filter(isNumeric).length >= 3) return true;
  return (
    fragments.length > Math.max(1, cells.length / 2) &&
    cells.length > 0 &&
    !fragments.some((fragment) => isSpanning(fragment, cells))
  );
}

const getCells = (line: TextLine): Extent[] =>
  isTableRow(line) ? line.cells.map(getHorizontalExtent) : splitIntoFragments(line, [], UNRULED_GAP_EM);

/**
 * Returns the range of `lines`, which are in drawing order, that may be a table around `seedIndex`.
 * @param minIndex Lines before it belong to something else.
 */
export function findUnruledRange(lines: TextLine[], seedIndex: number, minIndex: number): [number, number] | undefined {
  const [previous, seed, next] = [lines[seedIndex - 1], lines[seedIndex] as TextLine, lines[seedIndex + 1]];
  const isInCode =
    isCodeLine(seed) || (previous && isCodeLine(previous) && seed.runs[0]?.isMonospace && seed.monospaceRatio > 0.4);
  if (isInCode || !(hasCells(seed, []) || isNextCell(seed, next)) || CAPTION.test(seed.text)) return undefined;
  const em = seed.fontSize;
  let cells = hasCells(seed, []) ? getCells(seed) : [seed, next as TextLine];
  const isCandidate = (line: TextLine | undefined): line is TextLine =>
    line?.rotation === seed.rotation &&
    !line.table &&
    line.fontSize < 1.2 * em &&
    !isTocEntry(line) &&
    !CAPTION.test(line.text) &&
    (!isSpanning(line, cells) || hasCells(line, cells));

  let [end, bottom] = [seedIndex + 1, seed.y];
  for (let index = end; isCandidate(lines[index]); index++) {
    const [above, line] = [lines[index - 1] as TextLine, lines[index] as TextLine];
    // A label beside several rows is drawn before the first of them.
    const rowY = isNextCell(line, lines[index + 1]) ? (lines[index + 1]?.y ?? 0) : line.y;
    if (rowY - bottom > MAX_ROW_GAP_EM * em || (line.y < above.y - em && !isNextCell(above, line))) break;
    const isWrapped =
      index === end &&
      line.y - above.y < MAX_LEADING_EM * em &&
      (line.x > (cells[0]?.right ?? 0) || /^[\p{Ll}(]/u.test(line.text));
    if (hasCells(line, cells) || isNextCell(above, line) || isWrapped) end = index + 1;
    else if (isCodeLine(line) && !isNextCell(line, lines[index + 1])) break;
    else if (index - end >= MAX_CELL_LINES || (index > end && line.y - above.y > MAX_LEADING_EM * em)) break;
    if (isTableRow(line) && line.cells.length >= cells.length) cells = line.cells.map(getHorizontalExtent);
    bottom = Math.max(bottom, line.y);
  }

  // The first lines of the first cell are drawn before the seed, and the cells beside them after it.
  const top = lines.slice(seedIndex, end).reduce((min, { y }) => Math.min(min, y), Infinity);
  let start = seedIndex;
  for (let line = lines[start - 1]; start > minIndex && isCandidate(line); line = lines[start - 1]) {
    const isSeparated = line.y - (lines[start - 2]?.y ?? -Infinity) > MAX_LEADING_EM * em;
    const isHeaderLine =
      isSeparated &&
      line.x > (cells[0]?.right ?? 0) &&
      top - line.y < MAX_LEADING_EM * em &&
      !/^\p{Ll}|\.$/u.test(line.text);
    const isRow = hasCells(line, cells) && !isTableRow(line) && (lines[start]?.y ?? 0) - line.y < 2 * em;
    if (isCodeLine(line) || line.y > seed.y + em || (line.y < top - 0.8 * em && !isHeaderLine && !isRow)) break;
    start--;
  }
  return [start, end];
}
