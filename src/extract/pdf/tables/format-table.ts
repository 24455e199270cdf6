import { formatCodeBlock } from '../../../text/fenced-code.ts';
import { formatInlineRuns, type LineJoiner } from '../inline-text.ts';
import { getHorizontalExtent, type PdfTable } from '../lines.ts';
import { groupIntoBaselines, isNumeric } from './fragments.ts';

const MAX_ALIGNED_COLUMNS = 400;

/** Keeps each baseline as one line of text, with its fragments at their horizontal positions. */
function formatAlignedText(table: PdfTable): string {
  const fragments = table.rows.flat(2);
  const { x: left, right } = getHorizontalExtent(fragments);
  // With the narrowest characters as the unit, no fragment pushes the next out of its position.
  const narrowest = fragments.reduce(
    (min, fragment) =>
      fragment.text.length > 3 ? Math.min(min, (fragment.right - fragment.x) / fragment.text.length) : min,
    0.5 * (fragments[0]?.fontSize ?? 0),
  );
  const charWidth = Math.max(narrowest, (right - left) / MAX_ALIGNED_COLUMNS);
  const rows = groupIntoBaselines(fragments).map((baseline) =>
    baseline.fragments.reduce(
      (row, fragment) =>
        (row && `${row}  `).padEnd(Math.round((fragment.x - left) / charWidth)) +
        formatInlineRuns(fragment.runs, fragment, false),
      '',
    ),
  );
  return formatCodeBlock(rows.join('\n'));
}

export function formatPdfTable(table: PdfTable, joiner: LineJoiner, shouldMarkCode: boolean): string {
  if (table.isUncertain) return formatAlignedText(table);
  const [header, ...body] = table.rows.map((row) => {
    const cells = row.map((cell) =>
      joiner.joinLines(cell.map((fragment) => formatInlineRuns(fragment.runs, fragment, shouldMarkCode))),
    );
    return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  });
  return [header, `|${' --- |'.repeat(table.columnEdges.length + 1)}`, ...body].join('\n');
}

/** Gives `table` the header of `previous`, the table that ends the page before, if it continues that table without one. */
export function inheritHeader(table: PdfTable, previous: PdfTable): void {
  const [[header = []], [firstRow = []]] = [previous.rows, table.rows];
  const isAligned =
    table.columnEdges.length === previous.columnEdges.length &&
    table.rows.every((row) =>
      row.every((cell, column) => {
        const [left, right] = [previous.columnEdges[column - 1] ?? -Infinity, previous.columnEdges[column] ?? Infinity];
        return cell.every((fragment) => fragment.right > left && fragment.x < right);
      }),
    );
  const getRowText = (row: typeof header): string => row.flatMap((cell) => cell.map(({ text }) => text)).join(' ');
  const isBoldRow = (row: typeof header = []): boolean => row.flat().every(({ isBold }) => isBold);
  const hasOwnHeader =
    getRowText(firstRow) === getRowText(header) ||
    (isBoldRow(firstRow) && !isBoldRow(table.rows[1]) && !firstRow.flat().some(isNumeric));
  if (isAligned && !hasOwnHeader) table.rows.unshift(header);
}
