import { type Box, containsBox, hasOverlap, uniteBoxes } from '../geometry.ts';
import { findWeightedMode, isPseudocodeLine } from '../lines.ts';
import { isProseColumn } from '../reading-order.ts';
import { hasRuleBeside, isCrossing } from './columns.ts';
import { getTextBox, isNumeric } from './fragments.ts';
import type { TableGrid } from './grid.ts';
import { isHorizontal, type PageGraphics, type Rule } from './rules.ts';

const MAX_COLUMNS = 60;
const LIST_MARKER = /^\W$|^\W?\w{1,3}[.):\]]$/;
const MATH_SYMBOL = /[=∑∫√∂∈≤≥\ufffd\u239b-\u23ae\uf8e5-\uf8fe]/;

/** The last column of a table of contents has only page numbers, in ascending order. */
function isTableOfContents({ rows, separators }: TableGrid): boolean {
  const numbers = rows.flatMap((row) => row.at(-1)?.map(({ text }) => text) ?? []);
  return (
    separators.length <= 2 &&
    rows.length > 2 &&
    numbers.length > 0 &&
    rows.some((row) => row.flat().some(({ text }) => /\p{L}{3}/u.test(text))) &&
    numbers.every((text, index) => /^(\d+|[ivx]+)$/.test(text) && !(Number(text) < Number(numbers[index - 1])))
  );
}

/** Footnotes and numbered lines have consecutive numbers before their text, and no header. */
const isNumberedList = ({ rows, separators }: TableGrid): boolean =>
  separators.length === 1 &&
  rows.some(([, text]) => (text?.[0]?.text.length ?? 0) > 20) &&
  rows
    .flatMap(([label = []]) => label)
    .every(({ text }, index, labels) => Number(text) === Number(labels[0]?.text) + index);

/** The bars of a chart end at many different heights. The shading of a table ends at the boundaries of its rows. */
function hasBars(rules: Rule[], { x, right }: Box): boolean {
  const horizontal = rules.filter(isHorizontal);
  const getRowWidth = ({ top }: Rule): number =>
    horizontal.reduce((sum, rule) => sum + (Math.abs(rule.top - top) < 2 ? rule.right - rule.x : 0), 0);
  const strayCount = horizontal.filter((rule) => rule.isShading && getRowWidth(rule) < 0.35 * (right - x)).length;
  return strayCount >= 3 && strayCount > 0.4 * horizontal.length;
}

/** Whether text that was assigned to cells is a table, and not a chart, a list, a formula, code or columns of prose. */
export function isPlausibleTable(table: TableGrid, { figures, rules }: PageGraphics, hasRules: boolean): boolean {
  const { rows, separators } = table;
  const columnCount = separators.length + 1;
  const dividerCount = rules.filter((rule) => isHorizontal(rule) && !rule.isShading).length;
  // A blank form has only its header.
  if (columnCount > MAX_COLUMNS || rows.length < (dividerCount > 2 ? 1 : 2) || isTableOfContents(table)) return false;
  const fragments = rows.flat(2);
  const getShare = <T>(items: T[], predicate: (item: T) => unknown): number =>
    items.filter(predicate).length / items.length;
  const filledCounts = rows.map((row) => row.filter((cell) => cell.length > 0).length);
  const density = getShare(rows.flat(), (cell) => cell.length);
  const textBox = uniteBoxes(fragments.map(getTextBox));
  const em = findWeightedMode(fragments, ({ fontSize }) => fontSize) ?? 0;
  const figureCount = figures.filter(
    (figure) =>
      hasOverlap(figure, textBox, -1) &&
      !containsBox(figure, textBox, 2) &&
      Math.max(figure.right - figure.x, figure.bottom - figure.top) > 2 * em,
  ).length;
  if (columnCount === 1) {
    const hasFrame = rules.some((rule) => !isHorizontal(rule) && rule.bottom - rule.top > textBox.bottom - textBox.top);
    const isRuledList = rows.length > 3 && dividerCount > rows.length && fragments.length < 2 * rows.length;
    return hasRules && hasFrame && isRuledList && figureCount === 0;
  }
  // The values on a chart are scattered, and have no column of labels.
  const hasLabels =
    rows.filter((row) =>
      row
        .slice(0, 2)
        .flat()
        .some((fragment) => /\p{L}{2}/u.test(fragment.text)),
    ).length > 1;
  const hasNumericHeader = rows[0]?.flat().every(isNumeric);
  if (hasBars(rules, textBox) || (hasNumericHeader && !hasLabels && density < 0.9)) return false;
  const columns = Array.from({ length: columnCount }, (_, column) => rows.flatMap((row) => row[column] ?? []));
  if (hasRules && getShare(separators, (separator) => separator.rules.length) > 0.7) {
    const struckShare = getShare(fragments, (fragment) =>
      separators.some((separator) => isCrossing(fragment, separator.x) && hasRuleBeside(separator, fragment)),
    );
    // A form has empty cells, but a complete header.
    const hasHeader = filledCounts.slice(0, 2).some((count) => count >= Math.max(2, columnCount - 1));
    return (
      struckShare < 0.1 &&
      (density > (figureCount > 0 ? 0.6 : 0.4) || (hasHeader && (figureCount === 0 || density > 0.35)))
    );
  }
  const recordCount = filledCounts.filter((count) => count > 1).length;
  if (recordCount < (columnCount > 2 || hasRules ? 2 : 3) || recordCount < rows.length / 2) return false;
  // Narrow justified text has wide spaces, which align only by chance.
  const isFlush = getShare(rows, (row) => row.flat().some(({ right }) => right > textBox.right - 1)) > 0.6;
  const lowercaseShare = getShare(
    fragments,
    ({ text, monospaceRatio }) => monospaceRatio === 0 && /^\W?\p{Ll}/u.test(text),
  );
  if (!hasRules && isFlush && lowercaseShare > 0.8 && !fragments.some(isNumeric)) return false;
  // A title beside a paragraph.
  if (fragments.some(({ fontSize }) => fontSize > 1.6 * em)) return false;
  if (getShare(fragments, isPseudocodeLine) > 0.3 || isNumberedList(table)) return false;
  if (density < (rows.length > 2 ? 0.45 : 0.8) || (figureCount > 0 && (density < 0.85 || rows.length < 3)))
    return false;
  if (getShare(fragments, ({ monospaceRatio }) => monospaceRatio > 0.85) > 0.85) return false;
  if (
    getShare(fragments, ({ text }) => MATH_SYMBOL.test(text) && !/\p{L}{4} \p{L}{2}/u.test(text)) > 0.25 &&
    getShare(fragments, isNumeric) < 0.3
  )
    return false;
  if (columnCount === 2 && getShare(columns[0] ?? [], ({ text }) => LIST_MARKER.test(text)) > 0.7) return false;
  return !columns.every(isProseColumn);
}
