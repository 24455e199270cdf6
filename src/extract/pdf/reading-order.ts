import {
  createLine,
  findMainRotation,
  getHorizontalExtent,
  getHorizontalGap,
  joinRuns,
  type TextLine,
  type TextRun,
} from './lines.ts';

/** A page with more regions is a map or a chart, which has no reading order. */
const MAX_REGIONS = 80;
const MIN_COLUMN_ROWS = 4;

/** Consecutively drawn lines, each below the previous one. */
interface TextRegion {
  lines: TextLine[];
  x: number;
  right: number;
  top: number;
  bottom: number;
}

const isProseCell = (cell: TextRun[]): boolean => !cell[0]?.isMonospace && joinRuns(cell).length >= 25;

/** Unlike the cells of a table column, the lines of a prose column are long and often start mid-sentence. */
export function isProseColumn(column: TextLine[]): boolean {
  const longLines = column.filter(
    ({ text, monospaceRatio }) => text.length >= 25 && monospaceRatio < 0.5 && text.split(' ').length >= 4,
  );
  const midSentenceLines = longLines.filter(({ text }) => /^\p{Ll}/u.test(text));
  return longLines.length > 0.7 * column.length && midSentenceLines.length > 0.3 * column.length;
}

/** Separates columns that were drawn row by row across the page, as OCR software and some producers do. */
export function splitInterleavedColumns(lines: TextLine[]): TextLine[] {
  const result: TextLine[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const { cells, fontSize, rotation } = lines[start] as TextLine;
    const gutterX = cells.length > 1 && cells.every(isProseCell) ? (cells[1]?.[0]?.x ?? 0) - fontSize : 0;
    const isGutterClear = (line: TextLine): boolean =>
      !line.table && line.rotation === rotation && line.runs.every((run) => run.x >= gutterX || run.right <= gutterX);
    while (gutterX && end < lines.length && isGutterClear(lines[end] as TextLine)) end++;
    const rows = lines.slice(start, end);
    const buildColumn = (isLeft: boolean): TextLine[] =>
      rows
        .map(({ runs }) => runs.filter((run) => run.x < gutterX === isLeft))
        .filter((runs) => runs.length)
        .map(createLine);
    const hasEnoughRows = rows.filter((row) => row.cells.length > 1).length >= MIN_COLUMN_ROWS;
    const columns = hasEnoughRows ? [buildColumn(true), buildColumn(false)] : undefined;
    for (const line of columns?.every(isProseColumn) ? columns.flatMap(splitInterleavedColumns) : rows)
      result.push(line);
  }
  return result;
}

function groupIntoRegions(lines: TextLine[]): TextRegion[] {
  const regions: TextRegion[] = [];
  for (const line of lines) {
    const region = regions.at(-1);
    const top = line.table?.rows[0]?.flat()[0]?.y ?? line.y;
    const spacing = top - (region?.lines.at(-1)?.y ?? 0);
    if (region && Math.abs(spacing) < 3 * line.fontSize && (spacing > 0 || getHorizontalGap(region, line) < 0)) {
      region.lines.push(line);
      Object.assign(region, getHorizontalExtent([region, line]));
      region.top = Math.min(region.top, top);
      region.bottom = Math.max(region.bottom, line.y);
    } else regions.push({ lines: [line], x: line.x, right: line.right, top, bottom: line.y });
  }
  return regions;
}

function isReadBefore(a: TextRegion, b: TextRegion): boolean {
  if (getHorizontalGap(a, b) < 0) return a.bottom < b.top;
  const hasVerticalOverlap = a.top < b.bottom && b.top < a.bottom;
  return hasVerticalOverlap && a.x < b.x !== Boolean(a.lines[0]?.isRtl);
}

/** A topological sort by `isReadBefore` that otherwise keeps the drawing order, which is usually the reading order. */
function sortRegions(regions: TextRegion[]): TextRegion[] {
  if (regions.length > MAX_REGIONS) return regions;
  const visited = new Set<TextRegion>();
  const sorted: TextRegion[] = [];
  const visitRegion = (region: TextRegion): void => {
    if (visited.has(region)) return;
    visited.add(region);
    for (const other of regions) if (isReadBefore(other, region)) visitRegion(other);
    sorted.push(region);
  };
  for (const region of regions) visitRegion(region);
  return sorted;
}

/** Sorts the lines of one page. Text with a different rotation, such as a stamp in the margin, goes last. */
export function sortIntoReadingOrder(lines: TextLine[]): TextLine[] {
  const mainRotation = findMainRotation(lines);
  const regions = groupIntoRegions(lines.filter(({ rotation }) => rotation === mainRotation));
  const rotatedLines = lines.filter(({ rotation }) => rotation !== mainRotation);
  return [...sortRegions(regions).flatMap((region) => region.lines), ...rotatedLines];
}
