import { HINT_CALLOUT, HINT_COMMENT, HINT_POST } from '../parse/class-hints.ts';
import {
  CONTAINS_BLOCK,
  CONTAINS_CODE,
  CONTAINS_HEADING,
  CONTAINS_TABLE,
  CONTAINS_TEXT,
  createElement,
  createLabel,
  type DomNode,
  findDescendant,
  findDescendants,
  getChildElements,
  getNextNode,
  getTextContent,
  isBlankText,
  NEEDS_SPACING,
} from '../parse/dom.ts';
import { TAG_BLOCK } from '../parse/tags.ts';

const isTableRow = (node: DomNode): boolean => node.name === 'tr';
const isHeaderCell = (node: DomNode): boolean => node.name === 'th';
export const isTableCell = (node: DomNode): boolean => node.name === 'td' || node.name === 'th';
/** The rows of `table`, excluding those of nested tables. */
export const getTableRows = (table: DomNode): DomNode[] =>
  findDescendants(table, (node) => isTableRow(node) || node.name === 'table').filter(isTableRow);
export const getRowCells = (row: DomNode): DomNode[] => findDescendants(row, isTableCell);

/** Converts Javadoc's CSS grid, a flat list of cells that starts with the header cells, to a `table`. */
export function convertJavadocGrid(grid: DomNode): void {
  const cells = getChildElements(grid);
  const columnCount = cells.findIndex((cell) => !cell.classHints?.hasClass('table-header'));
  if (columnCount < 2 || cells.length % columnCount) return;
  grid.setTagName('table');
  let row = grid;
  cells.forEach((cell, index) => {
    if (index % columnCount === 0) row = grid.insertChild(createElement('tr'));
    row.insertChild(cell).setTagName(index < columnCount ? 'th' : 'td');
  });
}

/** As browsers do, wraps cells that lack a row, and moves content that is outside any cell before `table`. */
function repairTableStructure(parent: DomNode, table: DomNode): void {
  const isCellOrRow = (node: DomNode): boolean => isTableCell(node) || isTableRow(node);
  let row: DomNode | null = null;
  for (let node = parent.firstChild, next = node; node; node = next) {
    next = node.next;
    if (isTableCell(node)) {
      if (parent.name === 'tr' || parent.parent?.name === 'tr') continue;
      row ??= parent.insertChild(createElement('tr'), node);
      row.insertChild(node);
    } else if (node.name === 'caption') {
      node.setTagName('p');
      table.parent?.insertChild(node, table);
    } else if (node.name !== 'table' && (isTableRow(node) || findDescendant(node, isCellOrRow, 4)))
      repairTableStructure(node, table);
    else if (node.flags & CONTAINS_TEXT || !isBlankText(node.text)) table.parent?.insertChild(node, table);
  }
}

/** DocBook lays out a callout as a table: an icon cell that spans the label row and the text row. */
function isDocBookCallout({ parent }: DomNode, rows: DomNode[][]): boolean {
  const [icon, label] = rows[0] ?? [];
  const hasIconAndLabel = rows.length === 2 && label?.name === 'th' && icon?.getAttribute('rowspan');
  return Boolean(parent && parent.hints & HINT_CALLOUT && hasIconAndLabel);
}

function isLayoutTable(table: DomNode, rows: DomNode[][]): boolean {
  if (table.role === 'presentation' || table.role === 'none' || table.flags & CONTAINS_TABLE) return true;
  const nonEmptyCells = rows.map((cells) => cells.filter((cell) => cell.firstChild));
  const hasHeader = rows.some((cells) => cells.some(isHeaderCell));
  const isSingleColumn = rows.every((cells) => cells.length === 1 && !((cells[0] as DomNode).flags & CONTAINS_BLOCK));
  if (isSingleColumn && rows.length > 2 && rows[0]?.[0]?.name === 'th') return false;
  if (rows.length < 2 || (hasHeader ? rows : nonEmptyCells).every((cells) => cells.length < 2)) return true;
  if (hasHeader) return false;
  if (table.flags & CONTAINS_HEADING || (table.hints & (HINT_POST | HINT_COMMENT) && rows.length < 4)) return true;
  const containsPageContent = (cell: DomNode): unknown =>
    (cell.flags & CONTAINS_BLOCK || cell.firstChild !== cell.lastChild) &&
    (getTextContent(cell, 600).length > 600 ||
      findDescendants(cell, (node) => node.tagFlags & TAG_BLOCK && node.name !== 'li', 60).length > 3 ||
      findDescendants(cell, (node) => node.name === 'a', 60).length > 4);
  return nonEmptyCells.slice(0, 50).some((cells) => cells.some(containsPageContent));
}

/** Sticky-header widgets put the header in its own table, above the data. Returns whether `headerRow` was moved. */
function moveHeaderToNextTable(table: DomNode, headerRow: DomNode): boolean {
  let next = getNextNode(table, null, false);
  for (let remainingSteps = 12; next && next.name !== 'table'; next = getNextNode(next, null))
    if (!remainingSteps-- || !isBlankText(next.text)) return false;
  const row = next && findDescendant(next, isTableRow, 200);
  const cells = row ? getRowCells(row) : [];
  if (!cells.length || cells.length !== getRowCells(headerRow).length || cells.at(-1)?.name === 'th') return false;
  row?.parent?.insertChild(headerRow, row);
  return true;
}

/** Repairs a data table. Converts a layout table, or one with multi-line code, to plain blocks. */
export function normalizeTable(table: DomNode): void {
  repairTableStructure(table, table);
  const footer = getChildElements(table).find((node) => node.name === 'tfoot');
  if (footer) table.insertChild(footer);
  const rowNodes = getTableRows(table);
  const onlyRow = rowNodes.length === 1 ? rowNodes[0] : undefined;
  if (onlyRow?.parent?.name === 'thead' && moveHeaderToNextTable(table, onlyRow)) rowNodes.pop();
  const rows = rowNodes.map(getRowCells);
  // A markdown table row is a single line, so it cannot contain multi-line code.
  const hasMultilineCode =
    table.flags & CONTAINS_CODE && findDescendant(table, (node) => node.name === '#code' && node.text.includes('\n'));
  const [firstCells = []] = rows;
  if (isDocBookCallout(table, rows)) firstCells[0]?.removeChildren();
  else if (!hasMultilineCode && !isLayoutTable(table, rows)) return;
  const hasHeaderRow = rows.length > 1 && firstCells.length > 1 && firstCells.every(isHeaderCell);
  const headers = hasHeaderRow ? firstCells.map((cell) => getTextContent(cell, 80)) : [];
  const shouldLabelCells =
    hasHeaderRow && headers.every((text) => text.length < 80) && rows.every((cells) => cells.length === headers.length);
  if (shouldLabelCells) rowNodes[0]?.remove();
  for (const node of [table, ...rowNodes]) node.setTagName('div');
  const isSingleLine = (cell: DomNode): boolean =>
    !(cell.flags & CONTAINS_BLOCK) && !getChildElements(cell).some((node) => node.name === 'br');
  for (const cells of rows) {
    const cellTag = !shouldLabelCells && cells.every(isSingleLine) ? 'span' : 'div';
    cells.forEach((cell, column) => {
      cell.setTagName(cellTag);
      cell.flags |= NEEDS_SPACING;
      const header = headers[column];
      if (!shouldLabelCells || !header || !cell.firstChild) return;
      const label = cell.flags & CONTAINS_BLOCK ? createLabel(header) : createElement('span', `${header}: `);
      cell.insertChild(label, cell.firstChild);
    });
  }
}
