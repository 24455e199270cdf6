import { getHorizontalExtent, type PdfTable } from '../lines.ts';
import { findColumnIndex, findSeparators, isCrossing, type Separator } from './columns.ts';
import { type Baseline, type Fragment, getCenterX, getCenterY, isNumeric } from './fragments.ts';
import { attachFloatingLabels, type GridLine, groupRuledRows, groupUnruledRows, hasSeveralRecords } from './rows.ts';
import { isHorizontal, type Rule } from './rules.ts';

export interface TableGrid extends PdfTable {
  separators: Separator[];
}

interface GridRow {
  cells: Fragment[][];
  /** Its first and last baselines. */
  top: number;
  bottom: number;
  /** The rules between it and the row above. */
  rulesAbove: Rule[];
}

/** Returns the extent of the cell that holds `fragment`, as far as rules show that it is wider than its text. */
function findCellExtent(fragment: Fragment, neighbors: Fragment[], rules: Rule[]): Pick<Rule, 'x' | 'right'> {
  const [centerX, centerY] = [getCenterX(fragment), getCenterY(fragment)];
  if (rules.length === 0) return fragment;
  const borderXs = rules.filter(({ top, bottom }) => top < centerY && bottom > centerY).map(({ x }) => x);
  const betweenBorders = {
    x: Math.max(...borderXs.filter((x) => x < centerX)),
    right: Math.min(...borderXs.filter((x) => x > centerX)),
  };
  // A header that spans columns often has a rule under just those columns.
  const underlines = rules.filter(({ top, bottom }) => top > centerY && bottom < centerY + 1.5 * fragment.fontSize);
  const isCell = (extent: Pick<Rule, 'x' | 'right'>): boolean =>
    Math.abs(centerX - getCenterX(extent)) < 0.7 * fragment.fontSize &&
    extent.right - extent.x > fragment.right - fragment.x &&
    neighbors.every((other) => other === fragment || other.right < extent.x + 1 || other.x > extent.right - 1);
  return (
    [betweenBorders, ...(isNumeric(fragment) && neighbors.length === 1 ? [] : underlines)].find(isCell) ?? fragment
  );
}

function buildGridLine(
  { y, fontSize, fragments }: Baseline,
  separators: Separator[],
  rules: Rule[],
  columnCenters: number[],
): GridLine {
  const line: GridLine = { y, fontSize, cells: columnCenters.map(() => []), spans: [] };
  for (const fragment of fragments) {
    const { x, right } = findCellExtent(fragment, fragments, rules);
    const covered = columnCenters.flatMap((center, column) => (center > x && center < right ? [column] : []));
    const own = [fragment.x + 1.5, Math.max(fragment.x + 1.5, fragment.right - 1.5)].map((edge) =>
      findColumnIndex(separators, edge),
    );
    const [first, last] = [Math.min(...covered, ...own), Math.max(...covered, ...own)];
    line.cells[first]?.push(fragment);
    if (last > first) line.spans.push([first, last]);
  }
  return line;
}

const findRulesBetween = (rules: Rule[], above: GridLine | undefined, below: GridLine): Rule[] =>
  above ? rules.filter(({ top }) => top > getCenterY(above) && top < getCenterY(below)) : [];

function buildRows(lines: GridLine[], horizontalRules: Rule[], isGrid: boolean): GridRow[] {
  const bands: GridLine[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index === 0 || findRulesBetween(horizontalRules, lines[index - 1], line).length > 0) bands.push([line]);
    else bands.at(-1)?.push(line);
  }
  const labelWidth = lines.reduce((max, { cells, spans }) => {
    const label = spans[0]?.[0] === 0 ? undefined : cells[0]?.[0];
    return Math.max(max, label ? label.right - label.x : 0);
  }, 0);
  // With few rules, they set off the header, totals and groups. With many, they separate the rows.
  const groups = bands.flatMap((band, index) => {
    const isHeader =
      index === 0 && bands.length > 1 && (band.length <= 3 || (isGrid && band.length <= lines.length / 3));
    if (isHeader) return groupRuledRows(band);
    const isDominant = bands.length <= 3 && band.length > lines.length / 2;
    const isUnruled =
      bands.length === 1 ? !isGrid || hasSeveralRecords(band) : (isDominant || !isGrid) && hasSeveralRecords(band);
    return isUnruled ? groupUnruledRows(band) : groupRuledRows(band, labelWidth);
  });
  return groups.map((group, index) => {
    const [first, last] = [group[0] as GridLine, group.at(-1) as GridLine];
    return {
      cells: first.cells.map((_, column) => group.flatMap(({ cells }) => cells[column] ?? [])),
      top: first.y,
      bottom: last.y,
      rulesAbove: findRulesBetween(horizontalRules, groups[index - 1]?.at(-1), first),
    };
  });
}

/** Moves the text of each cell that spans rows to its first row. A rule that stops short of a column marks such a cell. */
function mergeRuledSpans(rows: GridRow[], column: number, isGrid: boolean): void {
  let target: Fragment[] = [];
  for (const [index, { cells, rulesAbove }] of rows.entries()) {
    const cell = cells[column] as Fragment[];
    const sample = cell[0] ?? target[0] ?? rows.find((row) => row.cells[column]?.length)?.cells[column]?.[0];
    const centerX = sample ? getCenterX(sample) : 0;
    const isOpen = rulesAbove.length > 0 && !rulesAbove.some(({ x, right }) => x < centerX && right > centerX);
    const hasSiblingRow = rows[index + 1]?.rulesAbove.length === 0 && Boolean(rows[index + 1]?.cells[column]?.length);
    const isSeparateValue =
      target.length > 0 &&
      cell.length > 0 &&
      (!isGrid || isNumeric(cell[0] as Fragment) || rulesAbove.every((rule) => rule.isShading));
    // Outside a grid, a short rule lies under a group header or above a sum, and only the header has spans.
    if (isOpen && !hasSiblingRow && !isSeparateValue && (isGrid || target === rows[0]?.cells[column]))
      target.push(...cell.splice(0));
    else target = cell;
  }
}

/** Moves each label that is centered beside a group of rows to the first row, if all labels in the column are centered. */
function raiseCenteredLabels(rows: GridRow[], column: number): void {
  const getRowCenter = ({ cells, top }: GridRow): number => cells.findLast((cell) => cell.length)?.[0]?.y ?? top;
  const moves: [source: Fragment[], target: Fragment[]][] = [];
  for (let start = 0; start < rows.length;) {
    const labelIndex = rows.findIndex((row, index) => index >= start && row.cells[column]?.length);
    const label = rows[labelIndex]?.cells[column];
    if (!label?.[0]) return;
    const { y, fontSize } = label[0];
    const center = (y + (label.at(-1)?.y ?? y)) / 2;
    const startY = getRowCenter(rows[start] as GridRow);
    const end = rows.findIndex(
      (row, index) => index >= labelIndex && Math.abs((startY + getRowCenter(row)) / 2 - center) < 0.3 * fontSize,
    );
    if (end < 0 || rows.slice(labelIndex + 1, end + 1).some(({ cells }) => cells[column]?.length)) return;
    if (labelIndex > start) moves.push([label, rows[start]?.cells[column] as Fragment[]]);
    start = end + 1;
  }
  for (const [source, target] of moves) target.push(...source.splice(0));
}

/** Whether a number lies across a column boundary, or shares its line of a cell with a distant one. */
function hasAmbiguousValue(lines: GridLine[], separators: Separator[]): boolean {
  const isAmbiguous = (fragment: Fragment, index: number, cell: Fragment[]): boolean => {
    const previous = cell[index - 1];
    if (!isNumeric(fragment)) return false;
    if (previous && isNumeric(previous) && fragment.x - previous.right > fragment.fontSize) return true;
    return (
      /\d \d/.test(fragment.text) && separators.some(({ x, rules }) => rules.length === 0 && isCrossing(fragment, x))
    );
  };
  return lines.some(({ cells }) => cells.some((cell) => cell.some(isAmbiguous)));
}

/** Assigns text to rows and columns. */
export function buildTableGrid(baselines: Baseline[], rules: Rule[]): TableGrid {
  const separators = findSeparators(
    baselines,
    rules.filter((rule) => !isHorizontal(rule)),
  );
  const { x: left, right } = getHorizontalExtent(baselines.flatMap(({ fragments }) => fragments));
  const columnCenters = [...separators, { x: right }].map(
    ({ x }, index) => ((separators[index - 1]?.x ?? left) + x) / 2,
  );
  const lines = attachFloatingLabels(
    baselines.map((baseline) => buildGridLine(baseline, separators, rules, columnCenters)),
  );
  const isGrid =
    separators.length > 0 &&
    separators.filter((separator) => separator.rules.length > 0).length > 0.7 * separators.length;
  // A fraction bar or the frame of a key is narrower than its column.
  const dividers = rules.filter((rule) => {
    const column = findColumnIndex(separators, getCenterX(rule));
    const columnWidth = (separators[column]?.x ?? right) - (separators[column - 1]?.x ?? left);
    return isHorizontal(rule) && rule.right - rule.x > 0.5 * columnWidth;
  });
  const rows = buildRows(lines, dividers, isGrid);
  for (let column = 0; column <= separators.length; column++) mergeRuledSpans(rows, column, isGrid);
  const groups: GridRow[][] = [];
  const bodyStart = Math.max(
    1,
    rows.findIndex(({ cells }) => cells.flat().some(isNumeric)),
  );
  for (const row of rows.slice(bodyStart <= 3 ? bodyStart : 1)) {
    if (groups.length === 0 || row.rulesAbove.some(({ x }) => x < (columnCenters[0] ?? 0))) groups.push([row]);
    else groups.at(-1)?.push(row);
  }
  for (const group of groups) raiseCenteredLabels(group, 0);
  return {
    rows: rows.map(({ cells }) => cells).filter((cells) => cells.some((cell) => cell.length > 0)),
    separators,
    columnEdges: separators.map(({ x }) => x),
    isUncertain: hasAmbiguousValue(lines, separators),
  };
}
