import { joinBlocks } from '../create-extracted.ts';
import { escapeLineStart } from '../html/markdown/escape.ts';

const MAX_TITLE_ROWS = 30;

/**
 * Returns the index of a sheet's header row. Rows above it, such as a title, have at most one value.
 * @param valueCounts The number of non-empty cells in each row.
 */
export function findHeaderIndex(valueCounts: number[]): number {
  return Math.max(
    0,
    valueCounts.slice(0, MAX_TITLE_ROWS).findIndex((count) => count > 1),
  );
}

function trimRow(row: string[]): string[] {
  const cells = row.map((cell) => cell.trim());
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

const escapeCell = (cell: string): string => cell.replaceAll('|', '\\|').replace(/\r\n?|\n/g, '<br>');

function formatTable([header = [], ...rows]: string[][]): string {
  const width = rows.reduce((max, row) => Math.max(max, row.length), header.length);
  // The padding is bounded, because one very wide row would multiply the size of all others.
  const formatRow = (cells: string[], minWidth = Math.min(width, 40)): string =>
    `|${cells.map((cell) => (cell ? ` ${escapeCell(cell)} |` : ' |')).join('')}${' |'.repeat(Math.max(0, minWidth - cells.length))}`;
  return [formatRow(header, width), `|${' --- |'.repeat(width)}`, ...rows.map((row) => formatRow(row))].join('\n');
}

/** Formats rows as a markdown table, below any title rows. Empty rows are omitted. */
export function formatSheet(records: string[][]): string {
  const rows = records.map(trimRow).filter((row) => row.length > 0);
  const headerIndex = findHeaderIndex(rows.map((row) => row.filter(Boolean).length));
  const titles = rows.slice(0, headerIndex).map((row) => escapeLineStart(row.join(' ').trim()));
  return joinBlocks([...titles, rows.length > 0 && formatTable(rows.slice(headerIndex))]);
}
