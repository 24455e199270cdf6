// Rewrites of single elements, by their role or class.

import {
  HINT_BADGE,
  HINT_CALLOUT,
  HINT_COPY_BUTTON,
  HINT_DISPLAY_BLOCK,
  HINT_FOOTNOTE,
  HINT_PERMALINK,
  HINT_SCREEN_READER,
  HINT_SIGNATURE,
} from '../parse/class-hints.ts';
import {
  CONTAINS_BLOCK,
  CONTAINS_CODE,
  createElement,
  DomNode,
  findClosest,
  findDescendant,
  findDescendants,
  findNonBlankSibling,
  getTextContent,
  HAS_CLICK_HANDLER,
  IS_ARIA_HIDDEN,
  IS_COLLAPSED,
  IS_LABEL,
  IS_SCREEN_READER_ONLY,
  NEEDS_SPACING,
  TEXT_NODE,
} from '../parse/dom.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';
import { separateBadge, separateHeadingBadges } from './badges.ts';
import { convertCallout } from './callouts.ts';
import { isCopyButton } from './code/code-text-reader.ts';
import type { ComputedStyle } from './css/computed-style.ts';
import { isLigatureIcon } from './icons.ts';
import { isTableCell, normalizeTable } from './tables.ts';

const TAGS_BY_ROLE: Record<string, string> = {
  table: 'table',
  grid: 'table',
  row: 'tr',
  cell: 'td',
  gridcell: 'td',
  columnheader: 'th',
  rowheader: 'th',
};
/** Longer screen-reader text is not treated as a label. */
const MAX_LABEL_CHARS = 48;
const NAVIGATION_LABEL =
  /^\(?(?:skip to|jump to|opens? (?:in|a)|section titled|permalink|(?:direct )?link to|external link|link is external|toggle)/i;
const EXPAND_LABEL =
  /^(?:(?:view|show|read|see|load) (?:more|less|all|\d+ more(?: \w+)?)|expand(?: description| all)?|collapse)\W*$/i;
const PERMALINK_LABEL = /^(?:[#¶§◆🔗]*|\[? ?(?:edit|source|src)(?: source)? ?\]?|permalink|link)$/iu;

const isImage = (node: DomNode): boolean => node.name === 'img';

/** Flags visually hidden text as a screen-reader label if it is short and informative. Returns whether it did. */
export function markScreenReaderLabel(node: DomNode): boolean {
  const text = getTextContent(node, MAX_LABEL_CHARS);
  if (text.length > MAX_LABEL_CHARS || NAVIGATION_LABEL.test(text) || /(?: \S+){3}[.!]$/.test(text)) return false;
  // Real labels normally use a shared class, so text moved off-screen by an inline style has a lower limit.
  const hasInlineOffset = !(node.hints & HINT_SCREEN_READER) && /-\d{3}/.test(node.getAttribute('style') ?? '');
  if (hasInlineOffset && (text.length > MAX_LABEL_CHARS / 2 || text.split(' ').length > 3)) return false;
  node.flags |= IS_SCREEN_READER_ONLY | NEEDS_SPACING;
  return true;
}

/** Gives an element with a heading, paragraph or table role the equivalent HTML tag. */
export function applyAriaRole(node: DomNode): void {
  const { role } = node;
  if (role === 'heading' && !(node.tagFlags & TAG_HEADING) && !findDescendant(node, ({ name }) => name === 'p', 3))
    node.setTagName(`h${/^[1-6]$/.exec(node.getAttribute('aria-level') ?? '')?.[0] ?? 2}`);
  else if (Object.hasOwn(TAGS_BY_ROLE, role) && (node.name === 'div' || node.name === 'span')) {
    const tagName = TAGS_BY_ROLE[role] as string;
    if (tagName === 'table' || findClosest(node, ({ name }) => name === 'table', 6)) node.setTagName(tagName);
  } else if (role === 'tab') node.flags |= NEEDS_SPACING;
  else if (role === 'paragraph') node.setTagName('p');
}

/** Excludes a heading or a link that names a method `copy` or `Copy`. */
const isCopyControl = (node: DomNode): boolean =>
  /^(?:a|span|div)$/.test(node.name) &&
  /^(?:#?$|javascript:)/.test(node.getAttribute('href') ?? '') &&
  !(node.parent && node.parent.tagFlags & TAG_HEADING) &&
  !findDescendant(node, (inner) => inner.tagFlags & TAG_HEADING || inner.name === 'code', 6) &&
  getTextContent(node, 4).startsWith('Cop');

/** Whether `node` is a "show more" button, a copy button, an expand arrow or an icon. */
export function isUiControl(node: DomNode): boolean {
  const { name, firstChild } = node;
  if (isLigatureIcon(node)) return true;
  if (!firstChild) return false;
  if (firstChild.text === 'ⓘ') return true;
  const isScripted =
    node.flags & HAS_CLICK_HANDLER || (name === 'a' && node.getAttribute('href')?.startsWith('javascript:'));
  if (isScripted && /^\[?[►▶▸▼▾+−]\]?$/.test(getTextContent(node, 4))) return true;
  if ((name === 'button' || name === 'summary') && EXPAND_LABEL.test(getTextContent(node, 32))) return true;
  const isButton =
    name === 'button' ||
    ((node.role === 'button' || isScripted) && isCopyControl(node)) ||
    (node.hints & HINT_COPY_BUTTON && name !== 'code' && !isTableCell(node));
  if (!isButton || node.parent?.name === 'th' || !isCopyButton(node)) return false;
  return !findDescendant(node, (inner) => isImage(inner) || inner.name === 'pre', 30);
}

/** Whether `node` is a heading's permalink, edit link or source link. */
export function isPermalink(node: DomNode): boolean {
  const { firstChild } = node;
  if (node.name === 'a' && firstChild && firstChild === node.lastChild && /^[#¶§]$/.test(firstChild.text)) return true;
  if (!(node.hints & HINT_PERMALINK) || node.tagFlags & TAG_BLOCK) return false;
  return PERMALINK_LABEL.test(getTextContent(node, 20)) && !findDescendant(node, isImage, 4);
}

/** Empties `permalink`, which may still be a fragment's target, and removes the separators around it. */
export function clearPermalink(permalink: DomNode): void {
  permalink.removeChildren();
  for (const sibling of [permalink.previous, permalink.next])
    if (sibling?.name === '#text' && sibling.text.trim() === '·') sibling.text = ' ';
}

/** Whether `node` is `aria-hidden` inline text that an adjacent screen-reader label already contains. */
export function duplicatesScreenReaderLabel(node: DomNode): boolean {
  if (!(node.flags & IS_ARIA_HIDDEN) || node.tagFlags & TAG_BLOCK) return false;
  const siblings = [findNonBlankSibling(node.previous, 'previous'), findNonBlankSibling(node.next)];
  const label = siblings.find((sibling) => sibling && sibling.hints & HINT_SCREEN_READER);
  if (!label) return false;
  const labelText = getTextContent(label, MAX_LABEL_CHARS);
  const wordChars = getTextContent(node, MAX_LABEL_CHARS).replace(/\W/g, '');
  return labelText.length <= MAX_LABEL_CHARS && wordChars !== '' && labelText.replace(/\W/g, '').includes(wordChars);
}

/** Copies the URL in a `source` or `noscript` to the adjacent `img`, which may lack one if it is lazy-loaded. */
export function copyLazyImageUrl(node: DomNode): void {
  const isSource = node.name === 'source';
  const image = isSource
    ? node.parent && findDescendant(node.parent, isImage, 24)
    : findNonBlankSibling(node.previous, 'previous');
  const url = isSource
    ? (node.getAttribute('srcset') ?? node.getAttribute('data-srcset'))
    : findDescendant(node, isImage, 4)?.getAttribute('src');
  if (image?.name === 'img') image.info ||= url ?? '';
}

/** Splits `textNode` at each newline and inserts `br` elements. Returns the last text node. */
export function convertNewlinesToBreaks(textNode: DomNode): DomNode {
  const [firstLine = '', ...otherLines] = textNode.text.split('\n');
  const { parent, next } = textNode;
  let lastNode = textNode;
  textNode.text = firstLine;
  for (const line of otherLines) {
    parent?.insertChild(createElement('br'), next);
    lastNode = parent?.insertChild(new DomNode(TEXT_NODE, line), next) ?? lastNode;
  }
  return lastNode;
}

/** Wraps `textNode` in a `del` element, which is returned. */
export function strikeText(textNode: DomNode): DomNode {
  const wrapper = createElement('del');
  textNode.parent?.insertChild(wrapper, textNode);
  wrapper.insertChild(textNode);
  return wrapper;
}

/** Converts `span` to a paragraph if it contains whole sentences and is displayed as a block. */
function convertParagraphSpan(span: DomNode, isDisplayedAsBlock: boolean): void {
  const { previous, parent } = span;
  const endsInSentence = (node: DomNode): boolean => / \S+ \S+[.!?:]$/.test(node.lastChild?.text.slice(-80) ?? '');
  // Sentences that no whitespace separates are only readable if a linked stylesheet makes them blocks.
  const isJoined =
    previous?.sourceName === 'span' &&
    previous.className === span.className &&
    endsInSentence(previous) &&
    /^\p{Lu}/u.test(getTextContent(span, 2));
  if (!(isJoined || (isDisplayedAsBlock && endsInSentence(span)))) return;
  if (!parent || !(parent.tagFlags & TAG_BLOCK) || parent.tagFlags & TAG_HEADING) return;
  span.setTagName('p');
  if (isJoined) previous.setTagName('p');
}

/** A `nav` that is all that follows the page's `h1` (and one optional paragraph) is the page's content. */
function isIndexPageContent(nav: DomNode): boolean {
  const previous = findNonBlankSibling(nav.previous, 'previous');
  const title = previous?.name === 'p' ? findNonBlankSibling(previous.previous, 'previous') : previous;
  if (title?.name !== 'h1' || findNonBlankSibling(nav.next)) return false;
  const itemCount = findDescendants(nav, (node) => node.name === 'li', 200).length;
  return /^(?:main|article)$/.test(nav.parent?.name ?? '') && itemCount > (previous === title ? 2 : 5);
}

/** Applies the rewrites that depend on the element's children, after those have been normalized. */
export function finalizeElement(node: DomNode, style: ComputedStyle | undefined): void {
  const { name, hints, className } = node;
  const mayBeSignature = hints & HINT_SIGNATURE && node.tagFlags & TAG_BLOCK && !(node.flags & CONTAINS_CODE);
  // Doxygen and Haddock have no heading element for the page's title.
  if (
    (className === 'title' && node.parent?.className === 'headertitle') ||
    (className === 'caption' && node.parent?.id === 'module-header')
  )
    node.setTagName('h1');
  if (node.tagFlags & TAG_HEADING || name === 'dt' || name === 'summary') separateHeadingBadges(node);
  else if (hints & HINT_BADGE && node.firstChild && !(node.tagFlags & TAG_BLOCK)) separateBadge(node);
  if (name === 'table') normalizeTable(node);
  else if (mayBeSignature && /^(?:dt|h\d)$|member-sig/.test(name === 'div' ? className : name)) {
    const code = createElement('code');
    code.adoptChildren(node);
    node.insertChild(code);
  } else if (hints & HINT_CALLOUT || node.role === 'note') convertCallout(node);
  else if (name === 'summary' && !(node.flags & CONTAINS_BLOCK)) node.flags |= IS_LABEL;
  else if ((name === 'nav' && isIndexPageContent(node)) || name.endsWith('-panel')) node.setTagName('div');
  // Some forums put the text of every post in a `blockquote`, although it is not a quotation.
  else if (name === 'blockquote' && /\b(?:messageText|postcontent)\b/.test(className)) node.setTagName('div');
  else if (name === 'footer' && node.parent?.name === 'blockquote') node.setTagName('p');
  const hasBlockClass = hints & HINT_DISPLAY_BLOCK;
  const isFlexOrGrid =
    (style && /flex|grid/.test(style.display ?? '')) || (hasBlockClass && /flex|grid/.test(className));
  if (isFlexOrGrid && node.firstChild !== node.lastChild) {
    // Flex and grid items are visually separate, unless they are the single letters of one word.
    for (let item = node.firstChild; item; item = item.next)
      if (item.firstChild && item.firstChild.text.length !== 1) item.flags |= NEEDS_SPACING;
  }
  if (node.tagFlags & TAG_BLOCK) return;
  if (hasBlockClass || name === 'button' || name === 'label' || name.endsWith('-tab') || style?.display === 'block')
    node.flags |= NEEDS_SPACING;
  if (name === 'span' && (hasBlockClass || style || node.previous?.sourceName === 'span'))
    convertParagraphSpan(node, hasBlockClass !== 0 || style?.display === 'block');
  if (className === 'sidenote' || className === 'marginnote' || (node.flags & IS_COLLAPSED && hints & HINT_FOOTNOTE)) {
    node.insertChild(new DomNode(TEXT_NODE, ' ('), node.firstChild);
    node.insertChild(new DomNode(TEXT_NODE, ')'));
  }
  if (className.startsWith('since') && /^\d+\.\d/.test(node.firstChild?.text ?? ''))
    node.insertChild(new DomNode(TEXT_NODE, 'Since '), node.firstChild);
  // Sphinx wraps a heading's text in a link back to the table of contents, which does not make it navigation.
  if (className === 'toc-backref') node.hints = 0;
  if (className === 'sep' && !node.firstChild) node.insertChild(new DomNode(TEXT_NODE, ' '));
  if (className === 'classifier') node.insertChild(new DomNode(TEXT_NODE, ': '), node.firstChild);
}
