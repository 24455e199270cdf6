import { HINT_ICON } from '../parse/class-hints.ts';
import {
  DomNode,
  findDescendant,
  findDescendants,
  getNextNode,
  getTextContent,
  HAS_HIDDEN_ATTRIBUTE,
  HAS_LABEL_ATTRIBUTE,
  isBlankText,
  NEEDS_SPACING,
  TEXT_NODE,
} from '../parse/dom.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';

const MAX_ICON_NODES = 16;

/** Whether `node` uses an icon font that renders a word, such as `check`, as a glyph. */
export const isLigatureIcon = (node: DomNode): boolean =>
  (node.hints & HINT_ICON) !== 0 && /material-(?:icons|symbols)/.test(node.className);

/** Whether `root` contains no text, link or large image. */
function containsOnlyIcons(root: DomNode): boolean {
  let remainingNodes = MAX_ICON_NODES;
  for (let node = root.firstChild; node; node = getNextNode(node, root, node.name !== 'svg' && !isLigatureIcon(node))) {
    const { parent, text } = node;
    const hasLabel = parent && parent.flags & HAS_LABEL_ATTRIBUTE && parent.getAttribute('aria-label');
    const isLabeledGlyph = hasLabel && /^\W{1,3}$/.test(text.trim());
    if (!remainingNodes-- || !(isLabeledGlyph || isBlankText(text)) || node.name === 'a') return false;
    if (node.name === 'img' && Number(node.getAttribute('width')) > 64) return false;
  }
  return true;
}

function getAccessibleName(node: DomNode): string | undefined {
  const name = node.getAttribute('aria-label') || node.getAttribute('alt') || node.getAttribute('title');
  if (name || node.name === 'svg' || isLigatureIcon(node)) return name || getTextContent(node);
  if (node.name !== 'input' || node.getAttribute('type') !== 'checkbox') return undefined;
  return node.getAttribute('checked') === undefined ? '☐' : '☑';
}

function isIcon(node: DomNode): unknown {
  const { name } = node;
  if (name === 'a') return containsOnlyIcons(node) && getAccessibleName(node);
  if (name !== 'img') return name === 'svg' || (!node.firstChild && (name === 'i' || name === 'span'));
  const isSmall = Number(node.getAttribute('width')) <= 48;
  return node.hints & HINT_ICON || isSmall || /^(?:yes|no)$/i.test(node.getAttribute('alt') ?? '');
}

/** `✓` or `✗` if the class or SVG sprite name of the icon in `cell` denotes one; otherwise ''. */
function inferIconSymbol(cell: DomNode): string {
  const icon = findDescendant(cell, (node) => node.hints & HINT_ICON || node.name === 'svg');
  const sprite = findDescendant(cell, (node) => node.name === 'use');
  const spriteName = (sprite?.getAttribute('href') ?? sprite?.getAttribute('xlink:href'))?.split('#')[1] ?? '';
  const names = icon ? `${icon.className} ${spriteName}` : (/^(?:yes|no)$/.exec(cell.className)?.[0] ?? '');
  return /\b(?:check|tick|yes)/.test(names) ? '✓' : /\b(?:times|xmark|cross|close|x|no)\b/.test(names) ? '✗' : '';
}

function setIconText(node: DomNode, text: string): void {
  node.removeChildren();
  node.insertChild(new DomNode(TEXT_NODE, text.slice(0, 120)));
}

/** Replaces the icons in a table cell with their accessible names, or else with an inferred `✓` or `✗`. */
export function replaceIconsWithText(cell: DomNode, { elementsById }: HtmlDocument): void {
  const { firstChild } = cell;
  if (firstChild === cell.lastChild && firstChild?.name === '#text' && !isBlankText(firstChild.text)) return;
  const getIconName = (node: DomNode): string | undefined => {
    const label = elementsById.get(node.getAttribute('aria-labelledby') ?? '');
    return getAccessibleName(node) || (label && getTextContent(label, 120));
  };
  if (containsOnlyIcons(cell)) {
    const names = new Set(findDescendants(cell, getIconName).map(getIconName));
    const text = [...names].join(', ') || getIconName(cell) || inferIconSymbol(cell);
    if (text) setIconText(cell, text);
    return;
  }
  for (const icon of findDescendants(cell, (node) => isIcon(node) || node.name === 'button', MAX_ICON_NODES)) {
    const name = icon.name === 'button' || icon.flags & HAS_HIDDEN_ATTRIBUTE ? '' : getIconName(icon);
    if (!name || name.length > 24) continue;
    icon.removeChildren();
    if (getTextContent(cell, 200).toLowerCase().includes(name.toLowerCase())) continue;
    if (icon.name !== 'a') icon.setTagName('span');
    icon.flags |= NEEDS_SPACING;
    setIconText(icon, name);
  }
}
