import { escapeInvisibleCharacters } from '../../../invisible-characters.ts';
import { HINT_CODE, HINT_GUTTER, HINT_LINE } from '../../parse/class-hints.ts';
import {
  CODE_BLOCK_NODE,
  CONTAINS_BLOCK,
  CONTAINS_CODE,
  CONTAINS_TEXT,
  createElement,
  type DomNode,
  findDescendant,
  findDescendants,
  findNonBlankSibling,
  getChildElements,
  getOnlyChild,
  getTextContent,
  IS_LABEL,
} from '../../parse/dom.ts';
import type { Stylesheet } from '../css/stylesheet.ts';
import { readCodeWithoutLineNumbers, removeToolbars } from './code-decorations.ts';
import { findCodeLanguage, isKnownLanguage } from './code-language.ts';
import { CodeTextReader, getDiffSign, hasOnlyNumbers } from './code-text-reader.ts';

/** Line-break hints that generators insert, and the C1 controls of misdecoded text. Other invisible characters are shown. */
const MARKUP_ARTIFACTS = /[\u200b\xad\u2060\ufeff\x80-\x9f]/g;

const isPre = (node: DomNode): boolean => node.name === 'pre';

/** The `div` or `span` directly before `block`, or before its parent if `block` is the first child. */
function findPrecedingWrapper({ previous, parent }: DomNode): DomNode | null {
  const node = findNonBlankSibling(previous, 'previous') ?? findNonBlankSibling(parent?.previous ?? null, 'previous');
  return node?.name === 'div' || node?.name === 'span' ? node : null;
}

/** Removes a badge before `block` whose text is only `language`, because the fence names the language. */
function removeLanguageBadge(block: DomNode, language: string): void {
  const badge = findPrecedingWrapper(block);
  if (!badge?.classHints || badge.flags & IS_LABEL || getTextContent(badge, 24).toLowerCase() !== language) return;
  const isTab = (node: DomNode): boolean => node.name === 'button' || node.name === 'label' || node.role === 'tab';
  if (!findDescendant(badge, isTab, 9)) badge.remove();
}

/** Whether `node` is a column of line numbers beside a code block, outside it. */
export function isLineNumberGutter(node: DomNode): boolean {
  if (!(node.hints & HINT_GUTTER)) return false;
  const next = findNonBlankSibling(node.next);
  const hasGutterClass = node.name !== 'pre' && /line-?numbers|cm-gutters|linenodiv/.test(node.className);
  const precedesCode = next && (isPre(next) || next.hints & HINT_CODE || findDescendant(next, isPre, 3));
  const isCandidate = hasGutterClass || (precedesCode && node.name !== 'td' && /gutter|line/i.test(node.className));
  return Boolean(isCandidate) && /^[\d\s]+$/.test(getTextContent(node, 60));
}

/** Removes a gutter that has no identifying class: a first child before `block` whose text counts its lines. */
function removeUnmarkedGutter(block: DomNode): void {
  const gutter = findPrecedingWrapper(block);
  if (!gutter || gutter.flags & CONTAINS_CODE || findNonBlankSibling(gutter.previous, 'previous')) return;
  const digits = getTextContent(gutter, 40).replace(/\s/g, '');
  const lineNumbers = block.text.split('\n', 40).map((_, index) => index + 1);
  if (lineNumbers.length > 1 && digits.slice(0, 12) === lineNumbers.join('').slice(0, 12)) gutter.remove();
}

function replaceWithCodeLeaf(node: DomNode, code: string, language: string): void {
  if (language) removeLanguageBadge(node, language);
  const text = escapeInvisibleCharacters(code.replace(MARKUP_ARTIFACTS, ''))
    .replace(/\r\n?/g, '\n')
    .replaceAll('\xa0', ' ')
    .trimEnd();
  node.convertToLeaf(CODE_BLOCK_NODE, text.slice(text.lastIndexOf('\n', text.search(/\S/)) + 1));
  node.info = language;
  removeUnmarkedGutter(node);
}

export function convertToCodeBlock(node: DomNode, stylesheet: Stylesheet, isPreformatted = true): void {
  const label = node.name === 'pre' ? removeToolbars(node, stylesheet) : '';
  const language = findCodeLanguage(node) || (isKnownLanguage(label) ? label.toLowerCase() : '');
  replaceWithCodeLeaf(node, readCodeWithoutLineNumbers(node, stylesheet, isPreformatted), language);
  // Any other label is a file name or a caption.
  if (label && label.toLowerCase() !== language && !isKnownLanguage(label))
    node.parent?.insertChild(createElement('p', label), node);
}

/** Converts a `pre` with one `code` per variant, such as ESM and CommonJS, to one block each. Returns whether it did. */
export function convertCodeVariants(pre: DomNode, stylesheet: Stylesheet): boolean {
  const variants = getChildElements(pre).filter(({ name }) => name === 'code');
  const classNames = new Set(variants.map(({ className }) => className));
  if (classNames.size < 2 || !variants.every(({ className }) => className.includes('language-'))) return false;
  for (const variant of variants) convertToCodeBlock(variant, stylesheet);
  pre.removeChildren();
  for (const variant of variants) if (variant.text) pre.insertChild(variant);
  pre.setTagName('div');
  pre.flags |= CONTAINS_BLOCK | CONTAINS_CODE | CONTAINS_TEXT;
  return true;
}

/** Converts a text field that only displays a value to copy, such as a command, to code. Returns whether it did. */
export function convertReadOnlyField(field: DomNode): boolean {
  const value = (field.name === 'input' ? field.getAttribute('value') : field.firstChild?.text)?.trim() ?? '';
  if (!/\p{L}/u.test(value) || !/^(?:text|url)$/i.test(field.getAttribute('type') ?? 'text')) return false;
  const isReadOnly = field
    .listAttributes()
    .some(([name, text]) =>
      /^(?:aria-)?readonly$|^disabled$/.test(name) ? text !== 'false' : /^on.*\.select\(/s.test(name + text),
    );
  // A search box is disabled until its script has loaded, and embed code belongs to a share widget.
  if (!isReadOnly || /^search\W*$|^<iframe/i.test(value)) return false;
  const siblings = [findNonBlankSibling(field.previous, 'previous'), findNonBlankSibling(field.next)];
  if (siblings.some((sibling) => sibling?.name === '#text')) {
    field.setTagName('code');
    field.removeChildren();
    field.adoptChildren(createElement('span', value));
  } else replaceWithCodeLeaf(field, value, '');
  return true;
}

/** Whether each of `lines` is blank or only code. Some must be indented, or they may as well be a list of constants. */
export const isIndentedListing = (lines: DomNode[]): boolean =>
  lines.every((line) => /^(?:code|pre)$/.test(getOnlyChild(line)?.name ?? '') || !getTextContent(line, 1)) &&
  lines.some((line) => /^(?:[ \xa0]{2}|\t)/.test(getOnlyChild(line)?.firstChild?.text ?? ''));

/** Whether each row is a consecutive number and a line of code. */
function isNumberedListing(rows: DomNode[]): boolean {
  const cells = rows.map(getChildElements);
  const numbers = cells.map(([gutter]) => Number(gutter && getTextContent(gutter, 8)));
  return (
    cells.every(({ length }, index) => length === 2 && numbers[index] === Number(numbers[0]) + index) &&
    isIndentedListing(cells.map(([, cell]) => cell as DomNode))
  );
}

/** Converts a table of line numbers and code (one row, or one row per line) to a code block. Returns whether it did. */
export function convertLineNumberTable(table: DomNode, stylesheet: Stylesheet): boolean {
  const isRow = (node: DomNode): boolean => node.name === 'tr';
  const firstRow = findDescendant(table, isRow, 8);
  const caption = firstRow && getOnlyChild(firstRow);
  const codeRow = caption?.name === 'th' ? findNonBlankSibling(firstRow?.next ?? null) : firstRow;
  const cells = codeRow ? getChildElements(codeRow) : [];
  const [gutter, codeCell] = [cells[0], cells.at(-1)];
  if (!gutter || !codeCell || cells.length < 2 || cells.length > 3 || !hasOnlyNumbers(gutter)) return false;
  const pre = findDescendant(codeCell, isPre, 8);
  const isGutter = gutter.hints & (HINT_GUTTER | HINT_LINE) || gutter.getAttribute('data-line-number');
  const isMarked = (isGutter || findDescendant(gutter, isPre, 8)) && (pre || codeCell.hints & (HINT_CODE | HINT_LINE));
  if (!isMarked && !(cells.length === 2 && isNumberedListing(findDescendants(table, isRow)))) return false;
  if (caption && firstRow !== codeRow) {
    table.parent?.insertChild(createElement('p', getTextContent(caption)), table);
    firstRow.remove();
  }
  const rowTexts = findDescendants(table, isRow).map((row) => {
    const cell = getChildElements(row).at(-1) ?? row;
    const { text } = new CodeTextReader(stylesheet, true).readChildren(cell);
    const sign = getDiffSign(cell) || getDiffSign(row);
    return (text.startsWith(sign) ? '' : sign) + text.replace(/\n$/, '');
  });
  replaceWithCodeLeaf(table, rowTexts.join('\n'), (pre && findCodeLanguage(pre)) || findCodeLanguage(table));
  return true;
}
