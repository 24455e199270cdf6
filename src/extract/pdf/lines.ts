import type { FontStyle } from './fonts.ts';

/** Coordinates are in points, relative to the text direction: `x` runs along the text, `y` down to its baseline. */
interface PositionedText {
  text: string;
  x: number;
  right: number;
  y: number;
  fontSize: number;
  /** In quarter turns, from 0 to 3. */
  rotation: number;
  isRtl: boolean;
}

/** Contiguous text in one font. */
export interface TextRun extends PositionedText, FontStyle {
  hasLeadingSpace: boolean;
  color: string | undefined;
  /** For each space in `text`, the right edge of the word before it and the left edge of the word after it. */
  wordEdges?: number[];
  /** The target of the link that it is part of. */
  url?: string | undefined;
}

/** The runs on one baseline. `fontSize` and `y` are those of the majority of its characters. */
export interface TextLine extends PositionedText {
  runs: TextRun[];
  /** The runs, grouped at gaps that are too wide for a space. */
  cells: TextRun[][];
  isBold: boolean;
  /** The fraction of its characters that are monospaced. */
  monospaceRatio: number;
  /** Set on a line without text that stands for a whole table. Its `y` is the last baseline. */
  table: PdfTable | undefined;
}

/** The text of a table, assigned to cells. */
export interface PdfTable {
  /** The lines of each cell, by row and column. A cell that spans several has its text in the first. */
  rows: TextLine[][][];
  /** The `x` of each boundary between two columns. */
  columnEdges: number[];
  /** Some value cannot be assigned to one cell. */
  isUncertain: boolean;
}

type HorizontalExtent = Pick<PositionedText, 'x' | 'right'>;

/** Justified text widens a space to about 1 em, and more after punctuation. */
const CELL_GAP_EM = 1.3;
const SPACE_GAP_EM = 0.14;

/** Returns the value with the highest total weight. By default every item has the weight 1. */
export function findWeightedMode<T, V>(
  items: T[],
  getValue: (item: T) => V,
  getWeight = (_item: T): number => 1,
): V | undefined {
  const totals = new Map<V, number>();
  let mode: V | undefined;
  let maxTotal = 0;
  for (const item of items) {
    const value = getValue(item);
    const total = (totals.get(value) ?? 0) + getWeight(item);
    totals.set(value, total);
    if (total <= maxTotal) continue;
    mode = value;
    maxTotal = total;
  }
  return mode;
}

const getTextLength = ({ text }: PositionedText): number => text.length;

/** Returns the rotation of most of the text. */
export function findMainRotation(lines: TextLine[]): number {
  const weights = [0, 0, 0, 0];
  for (const { rotation, text, table } of lines)
    weights[rotation] = (weights[rotation] ?? 0) + (table ? table.rows.flat(2).length : text.length);
  return weights.indexOf(Math.max(...weights));
}

/** Negative if the extents overlap. */
export const getHorizontalGap = (a: HorizontalExtent, b: HorizontalExtent): number =>
  Math.max(a.x, b.x) - Math.min(a.right, b.right);

export const getHorizontalExtent = (extents: HorizontalExtent[]): HorizontalExtent => ({
  x: extents.reduce((min, { x }) => Math.min(min, x), Infinity),
  right: extents.reduce((max, { right }) => Math.max(max, right), -Infinity),
});

/** Returns a space if the runs are separate words, and otherwise an empty string. */
export function getRunSeparator(run: TextRun, previous: TextRun | undefined): string {
  if (!previous) return '';
  const hasGap = getHorizontalGap(previous, run) > SPACE_GAP_EM * Math.max(run.fontSize, previous.fontSize);
  return hasGap || (run.hasLeadingSpace && !run.isRtl) ? ' ' : '';
}

export const joinRuns = (runs: TextRun[]): string =>
  runs.map((run, index) => getRunSeparator(run, runs[index - 1]) + run.text).join('');

/** The dots between a title and its page number in a table of contents. */
export const DOT_LEADER = /(?:[.·…] ?){5,}/;
export const CAPTION =
  /^(fig(ure|\.)?|table|tab\.|chart|diagram|exhibit|listing|algorithm) ?(:|[A-Z]?[\dIVX][\d.-]*([.:]| [-–—|]| \p{Lu}|$))/iu;

export const isTocEntry = ({ text }: TextLine): boolean => DOT_LEADER.test(text);
export const isTableRow = (line: TextLine): boolean =>
  line.cells.length > 1 &&
  !isTocEntry(line) &&
  !(line.cells.length === 2 && /^\W$|^\W?\w{1,3}[.)\]]$/.test(joinRuns(line.cells[0] ?? [])));
export const isPseudocodeLine = ({ text }: TextLine): boolean =>
  /^\d{1,2}: |←|^(\d{1,2} )?((for|foreach|while|if|else if) .* (do|then)$|(end( ?(for|if|while|function|procedure))?|else|repeat)$|return |(Input|Output|Require|Ensure|Data|Result): )/.test(
    text,
  );
export const isCodeLine = (line: TextLine): boolean =>
  (line.monospaceRatio > 0.85 && !isTocEntry(line)) ||
  // Some manuals set the comments of code examples in the body font.
  (Boolean(line.runs[0]?.isMonospace) && /(^| )(#+|\/\/|\/\*|;;) /.test(line.text));

/** Splits a run at the spaces for which `isBoundary` holds. */
export function splitRun(run: TextRun, isBoundary: (left: number, right: number) => boolean): TextRun[] {
  const { wordEdges = [], text } = run;
  const parts: TextRun[] = [];
  let [start, x, edgeStart] = [0, run.x, 0];
  const addPart = (end: number, right: number, edgeEnd: number): void => {
    const hasLeadingSpace = start > 0 || run.hasLeadingSpace;
    const partEdges = wordEdges.slice(edgeStart, edgeEnd);
    parts.push({ ...run, text: text.slice(start, end), x, right, wordEdges: partEdges, hasLeadingSpace });
  };
  for (let edge = 0, offset = text.indexOf(' '); offset >= 0; edge += 2, offset = text.indexOf(' ', offset + 1)) {
    const left = wordEdges[edge];
    const right = wordEdges[edge + 1];
    // A glyph can stand for several words, whose positions are unknown.
    if (left === undefined || right === undefined) return [run];
    if (!isBoundary(left, right)) continue;
    addPart(offset, left, edge);
    [start, x, edgeStart] = [offset + 1, right, edge + 2];
  }
  if (start === 0) return [run];
  addPart(text.length, run.right, wordEdges.length);
  return parts;
}

function groupIntoCells(runs: TextRun[], fontSize: number): TextRun[][] {
  const cells: TextRun[][] = [];
  let previous: TextRun | undefined;
  for (const run of runs) {
    const gapEm = previous ? getHorizontalGap(previous, run) / fontSize : Infinity;
    const isSpace = gapEm < CELL_GAP_EM || (gapEm < 1.6 * CELL_GAP_EM && /[a-z][.,:;?]$/.test(previous?.text ?? ''));
    if (isSpace) cells.at(-1)?.push(run);
    else cells.push([run]);
    previous = run;
  }
  return cells;
}

export function createLine(leftToRightRuns: TextRun[]): TextLine {
  const counts = { total: 0, rtl: 0, monospace: 0, boldOrMonospace: 0 };
  for (const { text, isRtl, isMonospace, isBold } of leftToRightRuns) {
    counts.total += text.length;
    if (isRtl) counts.rtl += text.length;
    if (isMonospace) counts.monospace += text.length;
    if (isBold || isMonospace) counts.boldOrMonospace += text.length;
  }
  const isRtl = counts.rtl > counts.total / 2;
  const runs = isRtl ? leftToRightRuns.toSorted((a, b) => b.x - a.x) : leftToRightRuns;
  const firstSize = runs[0]?.fontSize;
  const hasOneSize = runs.every((run) => run.fontSize === firstSize);
  const fontSize = (hasOneSize ? firstSize : findWeightedMode(runs, (run) => run.fontSize, getTextLength)) ?? 0;
  const { y, rotation } = runs.find((run) => run.fontSize === fontSize) as TextRun;
  const { x, right } = getHorizontalExtent(runs);
  const isBold = counts.boldOrMonospace > 0.9 * counts.total && runs.some((run) => run.isBold);
  const monospaceRatio = counts.monospace / counts.total;
  const cells = groupIntoCells(runs, fontSize);
  return {
    table: undefined,
    runs,
    cells,
    text: joinRuns(runs),
    x,
    right,
    y,
    fontSize,
    rotation,
    isRtl,
    isBold,
    monospaceRatio,
  };
}

function isSameLine(run: TextRun, previous: TextRun, tallest: TextRun): boolean {
  const lineSize = Math.max(run.fontSize, tallest.fontSize);
  // The smaller font bounds the tolerance. Otherwise a drop cap would merge all the lines next to it.
  const tolerance = 0.6 * Math.min(lineSize, 1.6 * Math.min(run.fontSize, previous.fontSize));
  // Two lines of a cell are each within the tolerance of a label that is centered beside them.
  const isNextLine =
    Math.min(run.fontSize, previous.fontSize) > 0.9 * lineSize &&
    run.y - previous.y > 0.8 * lineSize &&
    run.x < previous.right;
  return !isNextLine && run.rotation === previous.rotation && Math.abs(run.y - tallest.y) < tolerance;
}

/** Some producers simulate bold by drawing the same text twice, with a small offset. */
const isOverprint = (run: TextRun, previous: TextRun): boolean =>
  run.text === previous.text &&
  Math.abs(run.x - previous.x) < 0.1 * run.fontSize &&
  Math.abs(run.y - previous.y) < 0.1 * run.fontSize;

/** Sorts by `x` only if a run was drawn far out of order. Accents and subscripts move back slightly and keep their order. */
function sortLeftToRight(runs: TextRun[]): TextRun[] {
  const isOutOfOrder = runs.some((run, index) => run.right < (runs[index - 1]?.x ?? run.right) - 2 * run.fontSize);
  return isOutOfOrder ? runs.toSorted((a, b) => a.x - b.x) : runs;
}

const isDropCap = (run: TextRun | undefined, next: TextRun | undefined): boolean =>
  run !== undefined &&
  next !== undefined &&
  run.fontSize > 2 * next.fontSize &&
  run.y - next.y > 0.8 * next.fontSize &&
  run.y - next.y < run.fontSize &&
  Math.abs(next.x - run.right) < next.fontSize &&
  /^\p{Lu}$/u.test(run.text);

/** Puts each drop cap at the start of the first line beside it. */
const joinDropCaps = (runs: TextRun[]): TextRun[] =>
  runs.flatMap((run, index) => {
    const previous = runs[index - 1];
    if (isDropCap(run, runs[index + 1])) return [];
    return isDropCap(previous, run)
      ? { ...run, text: previous?.text + (run.hasLeadingSpace ? ' ' : '') + run.text }
      : run;
  });

/** Returns the lines in drawing order. */
export function groupRunsIntoLines(drawnRuns: TextRun[]): TextLine[] {
  const runs = drawnRuns.some((run, index) => isDropCap(run, drawnRuns[index + 1]))
    ? joinDropCaps(drawnRuns)
    : drawnRuns;
  const groups: TextRun[][] = [];
  let tallest: TextRun | undefined;
  for (const [index, run] of runs.entries()) {
    const previous = runs[index - 1];
    if (previous && isOverprint(run, previous)) continue;
    if (previous && tallest && isSameLine(run, previous, tallest)) {
      groups.at(-1)?.push(run);
      if (run.fontSize > tallest.fontSize) tallest = run;
    } else {
      groups.push([run]);
      tallest = run;
    }
  }
  return groups.map((group) => createLine(sortLeftToRight(group)));
}
