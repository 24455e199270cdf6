// Recognizes elements that are hidden when the page loads, but that a user can still get to see.

import { HINT_COLLAPSIBLE, HINT_FOOTNOTE } from '../parse/class-hints.ts';
import {
  CONTAINS_CODE,
  CONTAINS_MAIN,
  CONTAINS_TOGGLE,
  type DomNode,
  findClosest,
  findDescendant,
  findDescendants,
  findNonBlankSibling,
  getNextNode,
  getTextContent,
  HAS_HIDDEN_ATTRIBUTE,
  IS_COLLAPSED,
  IS_OVERFLOW_ITEM,
  isBlankText,
} from '../parse/dom.ts';
import { TAG_BLOCK } from '../parse/tags.ts';
import type { Stylesheet } from './css/stylesheet.ts';
import { isAccordionBody, isTabPanel } from './tabs.ts';

const isPre = (node: DomNode): boolean => node.name === 'pre';
const containsCode = (node: DomNode): unknown =>
  isPre(node) || node.name === '#code' || node.flags & CONTAINS_CODE || findDescendant(node, isPre, 12);

/** Whether a hidden `node` is the body of its collapsible parent, such as an accordion item. */
function isBodyOfCollapsibleParent(node: DomNode): boolean {
  const { parent } = node;
  if (!parent || !(parent.hints & HINT_COLLAPSIBLE) || parent.flags & IS_COLLAPSED || isTabPanel(parent)) return false;
  // An FAQ entry whose answer is already visible has nothing left to expand.
  const previous = findNonBlankSibling(node.previous, 'previous');
  if (/faq/i.test(parent.className) && previous?.name === 'p' && !getTextContent(previous, 300).endsWith('?'))
    return false;
  return (node.tagFlags & TAG_BLOCK) !== 0 && node.name !== 'p';
}

/** Whether the hidden `node` is a row or a subtree of a tree, below an entry that has an expand control. */
function isCollapsedTreeNode(node: DomNode): boolean {
  if (!/^(?:tr|tbody|ul|ol)$/.test(node.name) && !/^(?:row|rowgroup|group|treeitem)$/.test(node.role)) return false;
  if (node.listAttributes().some(([name]) => /^data-.*parent|^aria-level$/.test(name))) return true;
  const isExpander = ({ name, className }: DomNode): boolean =>
    name === 'button' || /arrow|caret|chevron|expand|toggle|twist/i.test(className);
  let entry = node.previousElement;
  for (let distance = 0; entry && distance < 3; entry = entry.previousElement, distance++) {
    const isSameKind = entry.sourceName === node.sourceName;
    if (entry.flags & CONTAINS_TOGGLE || (isSameKind && entry.flags & IS_COLLAPSED))
      return isSameKind ? !/^[uo]l$/.test(node.name) : node.parent?.name === 'li';
    if (isSameKind || node.parent?.name !== 'li')
      return isSameKind && node.name === 'tr' && (isExpander(entry) || findDescendant(entry, isExpander, 20) !== null);
    if (isExpander(entry)) return true;
  }
  return false;
}

const SHOW_MORE_LABEL =
  /^\W{0,3}(?:(?:show|view|see|load|read|display|expand)\b.{0,20}\b(?:more|all|\d+|hidden|older|earlier|previous|remaining|rest|full|replies|comments)\b|\d+ (?:more|hidden|other)\b|more\W*$|expand\W*$)/i;

/** Whether `node` is or closely contains a control, other than a link to another page, that shows more content. */
function isShowMoreControl(node: DomNode | null): boolean {
  const isControl = (inner: DomNode): unknown =>
    inner.name === 'button' ||
    inner.name === 'label' ||
    inner.role === 'button' ||
    (inner.flags & CONTAINS_TOGGLE && inner.name !== 'div') ||
    (inner.name === 'a' && /^(?:#|javascript:|$)/.test(inner.getAttribute('href') ?? ''));
  if (!node || node.name === '#text') return false;
  return findDescendants(node, isControl, 12)
    .concat(isControl(node) ? node : [])
    .some((control) => SHOW_MORE_LABEL.test(getTextContent(control, 48)));
}

/** Whether a "show more" control reveals the hidden `node`: a further item of a list, or the control's neighbor. */
function isRevealedByShowMore(node: DomNode): boolean {
  const { previousElement: previous, parent } = node;
  const isNextItem =
    previous?.sourceName === node.sourceName &&
    previous.parent !== null &&
    (/^(?:li|tr)$/.test(node.name) ||
      previous.classHints?.nameHashes.some((hash) => node.classHints?.nameHashes.includes(hash)));
  if (isNextItem && previous.flags & IS_OVERFLOW_ITEM) return true;
  const neighbors = [findNonBlankSibling(node.next), previous];
  // The control is at either end of the list, or beside the list or its wrapper.
  for (let list = parent, level = 0; isNextItem && list && level < 2; list = list.parent, level++)
    neighbors.push(list.lastElementChild, findNonBlankSibling(list.next), list.previousElement);
  const isRevealed = neighbors.some(isShowMoreControl);
  if (isRevealed) node.flags |= IS_OVERFLOW_ITEM;
  return isRevealed;
}

/** Whether the hidden `node` is the text of a footnote, directly after its marker. */
function isInlineFootnote(node: DomNode): boolean {
  const marker = node.hints & HINT_FOOTNOTE && !node.id && findNonBlankSibling(node.previous, 'previous');
  return Boolean(marker && !(node.tagFlags & TAG_BLOCK) && marker.firstChild && getTextContent(marker, 9).length < 6);
}

/** Whether a click or a different screen size would show the hidden `node`. */
export function isCollapsed(node: DomNode, stylesheet: Stylesheet): boolean {
  if (node.flags & (IS_COLLAPSED | CONTAINS_MAIN) || node.hints & HINT_COLLAPSIBLE) return true;
  if (node.role === 'tabpanel' || node.getAttribute('hidden') === 'until-found') return true;
  if (isBodyOfCollapsibleParent(node) || isAccordionBody(node)) return true;
  if (isCollapsedTreeNode(node) || isRevealedByShowMore(node) || isInlineFootnote(node)) return true;
  if (/^(?:closed|inactive)$/.test(node.getAttribute('data-state') ?? '') || node.getAttribute('x-show')) return true;
  if (/accordion|collaps|tab-?panel/i.test(node.getAttribute('data-testid') ?? '')) return true;
  // Sibling code blocks with the same first class are alternatives, of which a switcher shows one at a time.
  const isAlternative = (sibling: DomNode | null): unknown =>
    sibling && sibling.classHints?.nameHashes[0] === node.classHints?.nameHashes[0] && containsCode(sibling);
  const siblings = [findNonBlankSibling(node.previous, 'previous'), findNonBlankSibling(node.next)];
  if (containsCode(node) && siblings.some(isAlternative)) return true;
  if (node.flags & HAS_HIDDEN_ATTRIBUTE || /none|hidden|opacity/.test(node.getAttribute('style') ?? '')) return false;
  return stylesheet.hasRevealingRule(node);
}

/** Unlike `display: none`, `visibility: hidden` can be overridden by a descendant. */
export function hasVisibleDescendant(node: DomNode, stylesheet: Stylesheet): boolean {
  const isVisible = (inner: DomNode): boolean =>
    inner.name !== '#text' && stylesheet.getStyle(inner, true)?.isInvisible === false;
  return findDescendant(node, isVisible, 12) !== null;
}

/** Whether `noscript` has real content rather than a request to enable JavaScript. `placeholder` marks its position. */
export function isFallbackContent(noscript: DomNode, placeholder: DomNode, visibleChars: number): boolean {
  const text = getTextContent(noscript, visibleChars + 400);
  if (text.length < 400 && /javascript|\bjs\b|browser|enable/i.test(text) && !findDescendant(noscript, isPre))
    return false;
  if (text.length > visibleChars / 2) return true;
  if (text.length > 30 && findClosest(placeholder, ({ name }) => name === 'main' || name === 'article')) return true;
  return findDescendant(noscript, (node) => isPre(node) || node.name === 'table') !== null;
}

/** Some pages hide all content until a script has run. The hidden `node` then has the only `h1`, or most of the text. */
export function isScriptRevealedContent(node: DomNode, visibleChars: number, hasVisibleH1: boolean): boolean {
  const hasOnlyH1 = !hasVisibleH1 && findDescendant(node, ({ name }) => name === 'h1') !== null;
  const minChars = hasOnlyH1 ? 400 : Math.max(1000, 2 * visibleChars);
  let [charCount, blockCount] = [0, 0];
  for (let inner = node.firstChild; inner; inner = getNextNode(inner, node)) {
    if (!isBlankText(inner.text)) charCount += inner.text.length;
    if (inner.tagFlags & TAG_BLOCK) blockCount++;
    if (charCount > minChars && (hasOnlyH1 || blockCount > 8)) return true;
  }
  return false;
}

/** Whether the hidden `node` has substantial text and the `main` element around `placeholder` has almost none. */
export function isContentOfEmptyMain(node: DomNode, placeholder: DomNode): boolean {
  const main = findClosest(placeholder, ({ name, role }) => name === 'main' || role === 'main', 4);
  return main !== null && getTextContent(main, 100).length < 100 && getTextContent(node, 200).length > 200;
}
