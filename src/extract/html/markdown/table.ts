import { getRowCells, getTableRows } from '../normalize/tables.ts';
import { type DomNode, getOnlyChild } from '../parse/dom.ts';

/** A spanning cell of at most this length is repeated in each position, so that every row is self-contained. */
const MAX_REPEATED_CHARS = 120;
const MAX_PADDED_COLUMNS = 40;

const getCellSpan = (cell: DomNode, name: string): number =>
  cell.attributesEnd > cell.attributesStart
    ? Number.parseInt(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`) ?? '1', 10)
    : 1;

function isHeaderRow(row: DomNode, cells: DomNode[], isFirstRow: boolean): boolean {
  if (row.parent?.name === 'thead') return true;
  const nonEmptyCells = cells.filter((cell) => cell.firstChild);
  const isBoldCell = (cell: DomNode): boolean =>
    /^(?:b|strong)$/.test(
      (getOnlyChild(getOnlyChild(cell) ?? cell)?.name === '#text'
        ? getOnlyChild(cell)
        : getOnlyChild(getOnlyChild(cell) ?? cell)
      )?.name ?? '',
    );
  return (
    nonEmptyCells.length > 0 && nonEmptyCells.every((cell) => cell.name === 'th' || (isFirstRow && isBoldCell(cell)))
  );
}

/** Returns `table` as a GitHub Flavored Markdown table, or '' if every cell is empty. */
export function formatHtmlTable(table: DomNode, formatCell: (cell: DomNode, isHeader: boolean) => string): string {
  const headerRows: string[][] = [];
  const bodyRows: string[][] = [];
  const rowSpans: ({ text: string; remainingRows: number } | undefined)[] = [];
  let columnCount = 0;
  /** Bounds the cells that spans add, which could otherwise be billions for a small table. */
  let spanCellBudget = 2000;
  let rowGroup: DomNode | null = null;
  for (const row of getTableRows(table)) {
    const cells = getRowCells(row);
    // A single cell below the column headers is the title of the first row group.
    const isGroupTitle = cells.length === 1 && (headerRows.at(-1)?.length ?? 0) > 1;
    const isHeader =
      !bodyRows.length && headerRows.length < 4 && !isGroupTitle && isHeaderRow(row, cells, !headerRows.length);
    const rowTexts: string[] = [];
    if (row.parent !== rowGroup) rowSpans.length = 0;
    rowGroup = row.parent;
    spanCellBudget += 8 * cells.length;
    const appendRowSpanCells = (): void => {
      for (
        let span = rowSpans[rowTexts.length];
        span?.remainingRows && spanCellBudget > 0;
        span = rowSpans[rowTexts.length], spanCellBudget--
      ) {
        span.remainingRows--;
        rowTexts.push(span.text);
      }
    };
    for (const cell of cells) {
      appendRowSpanCells();
      const text = formatCell(cell, isHeader);
      const repeatedText = text.length <= MAX_REPEATED_CHARS ? text : '';
      const rowSpan = getCellSpan(cell, 'rowspan');
      const columnSpan = Math.max(1, Math.min(getCellSpan(cell, 'colspan') || 1, MAX_PADDED_COLUMNS, spanCellBudget));
      spanCellBudget -= columnSpan - 1;
      for (let i = 0; i < columnSpan; i++) {
        const spanText = i && cells.length === 1 ? '' : repeatedText;
        if (rowSpan > 1 || rowSpan === 0)
          rowSpans[rowTexts.length] = { text: spanText, remainingRows: (rowSpan || Infinity) - 1 };
        rowTexts.push(i ? spanText : text);
      }
    }
    for (
      appendRowSpanCells();
      rowTexts.length < rowSpans.length && spanCellBudget > 0;
      appendRowSpanCells(), spanCellBudget--
    )
      rowTexts.push('');
    while (rowTexts.at(-1) === '') rowTexts.pop();
    if (!rowTexts.length) continue;
    columnCount = Math.max(columnCount, rowTexts.length);
    (isHeader ? headerRows : bodyRows).push(rowTexts);
  }
  if (!columnCount) return '';
  // Markdown has one header row, so stacked headers are joined column by column.
  const columnTitles = Array.from({ length: columnCount }, (_, i) =>
    [...new Set(headerRows.map((rowTexts) => rowTexts[i]))].filter(Boolean).join(' / '),
  );
  const formatRow = (rowTexts: string[]): string =>
    `|${rowTexts.map((text) => (text ? ` ${text} |` : ' |')).join('')}${columnCount <= MAX_PADDED_COLUMNS ? ' |'.repeat(columnCount - rowTexts.length) : ''}`;
  return [formatRow(columnTitles), `|${' --- |'.repeat(columnCount)}`, ...bodyRows.map(formatRow)].join('\n');
}
