import { HINT_CODE } from '../../parse/class-hints.ts';
import { type DomNode, findDescendant, findNonBlankSibling, getChildElements, getOnlyChild } from '../../parse/dom.ts';
import { TAG_BLOCK } from '../../parse/tags.ts';
import type { ComputedStyle } from '../css/computed-style.ts';
import type { Stylesheet } from '../css/stylesheet.ts';
import { convertToCodeBlock, isIndentedListing } from './code-blocks.ts';
import { isCodeLine } from './code-text-reader.ts';

const CODE_BLOCK_CLASS =
  /(?:^|\s)(?:(?:\w+-)?code(?:-?(?:block|box|sample|snippet))?|mermaid|programlisting|literal-block)(?:\s|$)/i;
const EDITOR_CLASS = /(?:^|\s)(?:CodeMirror-code|view-lines|ace_text-layer)(?:\s|$)/;

const isBlockElement = (node: DomNode): unknown => node.tagFlags & TAG_BLOCK;
const isBreakElement = (node: DomNode): boolean => node.name === 'br';
const isInlineCodeTag = ({ name }: DomNode): boolean => name === 'code' || name === 'samp' || name === 'tt';
const isCustomCodeElement = ({ name, role }: DomNode): boolean =>
  role === 'code' || name === 'code-block' || name === 'code-sample';
const isRichContent = (node: DomNode): boolean => /^(?:pre|table|h\d|ul|img|button)$/.test(node.name);
const hasLineBreak = (node: DomNode): boolean =>
  isBreakElement(node) ||
  (node.name === '#text' && (node.previous && node.next ? node.text : node.text.trim()).includes('\n')) ||
  isCodeLine(node);

/** Whether an element other than `pre` is displayed as a code block. */
function isDisplayedAsCodeBlock(node: DomNode, style: ComputedStyle | undefined): unknown {
  const { parent } = node;
  if (isInlineCodeTag(node)) {
    if (style?.display === 'block' || style?.preservesNewlines || node.classHints?.hasClass('block')) return true;
    const isOnlyChild = parent && isBlockElement(parent) && getOnlyChild(parent) === node;
    if (isOnlyChild && !/^(?:t[dh]|h\d|dt)$/.test(parent.name)) return true;
    const startsLine = findNonBlankSibling(node.previous, 'previous')?.name === 'br' && parent?.name !== 'td';
    return (startsLine && findDescendant(node, isBreakElement, 40)) || findDescendant(node, isCodeLine, 3);
  }
  if (isCustomCodeElement(node)) return true;
  const hasCodeHint = node.hints & HINT_CODE;
  if (style?.preservesNewlines && (style.isMonospace || hasCodeHint || (style.isPreformatted && node.name === 'div')))
    return true;
  if (!isBlockElement(node)) return false;
  if (style?.isMonospace) {
    const firstRow = findNonBlankSibling(node.firstChild);
    if (firstRow?.name === 'div' && !firstRow.firstChild?.firstChild?.firstChild) return true;
    if (findDescendant(node, isBreakElement, 20) && !findDescendant(node, isBlockElement, 400)) return true;
  }
  if (!hasCodeHint) return false;
  const isNestedCode = (inner: DomNode): boolean => inner.name === 'code' && inner.parent !== node;
  const hasCodeLines = findDescendant(node, isCodeLine, 3);
  return hasCodeLines || (CODE_BLOCK_CLASS.test(node.className) && !findDescendant(node, isNestedCode, 20));
}

/** Older highlighters number lines by making each one an item of an `ol`. */
const isCodeInOrderedList = (node: DomNode): boolean =>
  (CODE_BLOCK_CLASS.test(node.className) || node.className === 'dp-highlighter') &&
  getOnlyChild(node)?.name === 'ol' &&
  !findDescendant(node, (inner) => isRichContent(inner) || inner.name === 'p', 400);

/** Steps that are each a `pre` are separate commands, not the lines of one listing. */
const isUnmarkedCodeList = (node: DomNode): boolean =>
  node.name === 'ol' && isIndentedListing(getChildElements(node)) && !findDescendant(node, isRichContent, 400);

/** A cheap filter to apply before `convertStyledCode`. */
export const isCodeBlockCandidate = (node: DomNode, style: ComputedStyle | undefined): boolean =>
  isInlineCodeTag(node) ||
  Boolean(node.hints & HINT_CODE || style?.preservesNewlines || style?.isMonospace) ||
  isCustomCodeElement(node) ||
  isUnmarkedCodeList(node);

/** Converts code that has no `pre` (an editor, line wrappers, or a `white-space` style). Returns whether it did. */
export function convertStyledCode(node: DomNode, style: ComputedStyle | undefined, stylesheet: Stylesheet): boolean {
  if (!EDITOR_CLASS.test(node.className) && !isCodeInOrderedList(node) && !isUnmarkedCodeList(node)) {
    const isNonCode = (inner: DomNode): boolean => isRichContent(inner) || (inner.name === 'p' && !style?.isMonospace);
    if (!isDisplayedAsCodeBlock(node, style) || findDescendant(node, isNonCode, 400)) return false;
    const rows = getChildElements(node).filter((child) => !isBreakElement(child));
    const hasOneDivPerLine =
      rows.length > 1 &&
      rows[0]?.className === rows[1]?.className &&
      rows.every((row) => row.name === 'div' && !findDescendant(row, isBlockElement, 50));
    const hasNestedBlocks = !findDescendant(node, isCodeLine, 3) && findDescendant(node, isBlockElement, 400);
    const hasLines = !(hasNestedBlocks && !style?.preservesNewlines) && findDescendant(node, hasLineBreak, 400);
    if (!hasOneDivPerLine && !hasLines) return false;
  }
  convertToCodeBlock(node, stylesheet, style?.preservesNewlines || !findDescendant(node, isBreakElement, 400));
  return true;
}
