import { type Fragment, isNumeric } from './fragments.ts';

/** The text of a table on one baseline. */
export interface GridLine {
  y: number;
  fontSize: number;
  /** The fragments that start in each column. */
  cells: Fragment[][];
  /** The first and last column of each fragment that spans several. */
  spans: [first: number, last: number][];
}

/** Baselines that are closer than this overlap, as when a cell is centered beside a taller one. */
const OVERLAP_EM = 0.85;
/** The widest line spacing within a cell. */
const MAX_LEADING_EM = 1.7;
const CONTINUATION_START = /^[\p{Ll}(&]/u;
const UNFINISHED_END = /(\p{L}[,/-]| &| (and|or|of|the|for|to|in|with|an?|by))$/u;

const listFilledColumns = ({ cells }: GridLine): number[] =>
  cells.flatMap((cell, index) => (cell.length ? [index] : []));
const getGapEm = (above: GridLine, below: GridLine): number => (below.y - above.y) / below.fontSize;
const findLastFragment = (row: GridLine[], column: number): Fragment | undefined =>
  row.findLast(({ cells }) => cells[column]?.length)?.cells[column]?.at(-1);

/** Returns each fragment that starts a cell of `line`, with the fragment above it in `row`. */
const listStackedPairs = (row: GridLine[], line: GridLine): [above: Fragment, below: Fragment][] =>
  line.cells.flatMap(([below], column) => {
    const above = below && findLastFragment(row, column);
    return above ? [[above, below] as [Fragment, Fragment]] : [];
  });

/** A number below a number is another value. In parentheses, it qualifies the one above. */
const countStackedNumbers = (row: GridLine[], line: GridLine): number =>
  listStackedPairs(row, line).filter(
    ([above, below]) =>
      isNumeric(above) &&
      isNumeric(below) &&
      !UNFINISHED_END.test(above.text) &&
      (below.text[0] !== '(' || above.text[0] === '('),
  ).length;

/** Whether `line` has several cells below one cell of `row`. */
const isBelowSpan = (row: GridLine[], line: GridLine): boolean =>
  row.some(({ spans }) =>
    spans.some(([first, last]) => line.cells.slice(first, last + 1).filter((cell) => cell.length > 0).length > 1),
  );

const isIdentifier = ({ text, monospaceRatio }: Fragment): boolean =>
  monospaceRatio > 0.85 ? !/[-,|/.=]$/.test(text) || text.length < 4 : /^\w+\(\S*\)$/.test(text);

/** Whether `line` has its own name beside its own text, or repeats a value of `row`. Wrapped cells do neither. */
function hasOwnEntry(row: GridLine[], line: GridLine): boolean {
  const pairs = listStackedPairs(row, line);
  if (pairs.length < 2 || !line.cells[0]?.length || !findLastFragment(row, 0)) return false;
  return Boolean(pairs[0]?.every(isIdentifier)) || pairs.some(([above, below]) => above.text === below.text);
}

/** Whether the lines are separate entries: each has a label that would have fit beside the one above it. */
function hasUnwrappedLabels(lines: GridLine[], labelWidth: number): boolean {
  const labels = lines.flatMap((line) => (line.cells[0]?.[0] ? [{ line, label: line.cells[0][0] }] : []));
  const entryCount = labels.filter(({ line, label }, index) => {
    const above = labels[index - 1]?.label;
    if (!above || listFilledColumns(line).length < 2 || /^[(•-]/.test(label.text)) return false;
    const firstWordWidth = ((label.right - label.x) * (label.text.search(/ |$/) + 1)) / label.text.length;
    return above.right - above.x + firstWordWidth < labelWidth;
  }).length;
  return entryCount >= Math.max(2, 0.7 * (labels.length - 1));
}

/** Whether `line` is another record, even if no rule separates it from `row`. */
function isCertainRowStart(row: GridLine[], line: GridLine): boolean {
  const stackedCount = countStackedNumbers(row, line);
  const [label] = line.cells[0] ?? [];
  const hasOwnLabel = label && findLastFragment(row, 0) && !CONTINUATION_START.test(label.text);
  return (
    isBelowSpan(row, line) ||
    hasOwnEntry(row, line) ||
    stackedCount >= 2 ||
    (stackedCount === 1 && Boolean(hasOwnLabel) && listFilledColumns(line).length > 1)
  );
}

/** Whether `line` has a label that cannot continue the label of `row`, as when a long term stands above its description. */
function isNewTerm(row: GridLine[], line: GridLine): boolean {
  const [above, label] = [findLastFragment(row, 0), line.cells[0]?.[0]];
  if (!above || !label) return false;
  return label.y - above.y > MAX_LEADING_EM * label.fontSize || (isIdentifier(above) && isIdentifier(label));
}

function isWrappedText(row: GridLine[], line: GridLine): boolean {
  const pairs = listStackedPairs(row, line);
  const isContinued = ([above, below]: [Fragment, Fragment]): boolean =>
    UNFINISHED_END.test(above.text) ||
    (CONTINUATION_START.test(below.text) &&
      below.monospaceRatio < 0.5 &&
      (below.text[0] === '(' || above.text.includes(' ') || !CONTINUATION_START.test(above.text)));
  const isPartial = listFilledColumns(line).length < new Set(row.flatMap(listFilledColumns)).size;
  if (!line.cells[0]?.length) return isPartial || pairs.length === 0 || pairs.some(isContinued);
  const [labelPair] = findLastFragment(row, 0) ? pairs : [];
  return labelPair ? isContinued(labelPair) && (isPartial || pairs.every(isContinued)) : pairs.length === 0;
}

/** Returns the spacing above which a gap separates rows, if the lines within cells are set closer than the rows. */
function findRowGapThreshold(lines: GridLine[]): number | undefined {
  const gaps = lines.slice(1).map((line, index) => getGapEm(lines[index] as GridLine, line));
  const leading = gaps.reduce((min, gap) => (gap >= OVERLAP_EM ? Math.min(min, gap) : min), Infinity);
  const threshold = leading + 0.2;
  const wideCount = gaps.filter((gap) => gap > threshold).length;
  // Without a label on every line, fewer wide gaps than labels would mean that they separate groups of rows.
  const recordCount = lines.filter(
    (line) =>
      line.cells[0]?.[0] && !CONTINUATION_START.test(line.cells[0][0].text) && listFilledColumns(line).length > 1,
  ).length;
  return leading < MAX_LEADING_EM && wideCount > 0 && wideCount + 1 >= 0.6 * recordCount ? threshold : undefined;
}

/** Joins each label that is centered between two rows of numbers to the upper row. */
export function attachFloatingLabels(lines: GridLine[]): GridLine[] {
  return lines.filter((line, index) => {
    const [above, below] = [lines[index - 1], lines[index + 1]];
    if (!above || !below || countStackedNumbers([above], below) === 0) return true;
    const columns = listFilledColumns(line);
    const isCentered = Math.abs(getGapEm(above, line) - getGapEm(line, below)) < 0.3 && getGapEm(above, below) < 3;
    if (!isCentered || columns.some((column) => above.cells[column]?.length || below.cells[column]?.length))
      return true;
    // A label with a row of its own, above rows that never have one, titles those rows.
    const hasOwnRow = lines.some((other, next) => {
      const previous = lines[next - 1];
      return (
        previous &&
        countStackedNumbers([previous], other) > 0 &&
        getGapEm(previous, other) < 0.7 * getGapEm(above, below)
      );
    });
    if (!hasOwnRow) for (const column of columns) above.cells[column] = line.cells[column] ?? [];
    return hasOwnRow;
  });
}

/** Groups lines that no rule separates into rows, by their spacing and their text. */
export function groupUnruledRows(lines: GridLine[]): GridLine[][] {
  const threshold = findRowGapThreshold(lines);
  const isRowStart = (row: GridLine[], line: GridLine, next: GridLine | undefined): boolean => {
    const previous = row.at(-1) as GridLine;
    const gap = getGapEm(previous, line);
    if (countStackedNumbers(row, line) > 0 || isBelowSpan(row, line) || hasOwnEntry(row, line)) return true;
    if (isNewTerm(row, line)) return true;
    if (gap < OVERLAP_EM) {
      // A label that is centered between two rows overlaps both.
      const isAfterLabel = `${listFilledColumns(previous)}` === '0' && !line.cells[0]?.length;
      return (
        isAfterLabel &&
        listStackedPairs(row, line).length > 1 &&
        !listStackedPairs(row, line).some(([, below]) => CONTINUATION_START.test(below.text))
      );
    }
    if (gap > (threshold ?? MAX_LEADING_EM)) return true;
    // The first line of a tall cell precedes the values that are centered beside it.
    const isAboveValues = next && getGapEm(line, next) < OVERLAP_EM && listStackedPairs([line], next).length === 0;
    if (isAboveValues && listStackedPairs(row, next).length > 0) return true;
    const isFull = line.cells.every((cell) => cell.length > 0) && previous.cells.every((cell) => cell.length > 0);
    const isHeader = row[0] === lines[0];
    return (threshold === undefined || (isFull && !isHeader)) && !isWrappedText(row, line);
  };
  return groupLines(lines, isRowStart);
}

/** Groups the lines between two rules of a table whose rows are ruled. They are one row, unless they hold several records. */
export function groupRuledRows(lines: GridLine[], labelWidth = 0): GridLine[][] {
  if (hasUnwrappedLabels(lines, labelWidth)) return groupLines(lines, (_row, line) => Boolean(line.cells[0]?.length));
  return groupLines(lines, isCertainRowStart).length > 1 ? groupUnruledRows(lines) : [lines];
}

function groupLines(
  lines: GridLine[],
  isRowStart: (row: GridLine[], line: GridLine, next: GridLine | undefined) => boolean,
): GridLine[][] {
  const rows: GridLine[][] = [];
  for (const [index, line] of lines.entries()) {
    const row = rows.at(-1);
    if (row && !isRowStart(row, line, lines[index + 1])) row.push(line);
    else rows.push([line]);
  }
  return rows;
}

/** Whether most lines are complete records, which the lines of one wrapped row seldom are. */
export function hasSeveralRecords(lines: GridLine[]): boolean {
  const rows = groupUnruledRows(lines);
  const isRecord = (row: GridLine[]): boolean => {
    const columns = new Set(row.flatMap(listFilledColumns));
    return columns.size > 1 && (columns.has(0) || columns.size > 2);
  };
  return rows.filter(isRecord).length >= Math.max(2, 0.7 * rows.length);
}
