import { decodeHTMLAttribute } from 'entities/decode';
import type { ClassHints } from './class-hints.ts';
import { getTagByName, matchesNameAt, TAG_BLOCK, type Tag } from './tags.ts';

/** Deeper markup is flattened, which also bounds every recursion over the tree. */
export const MAX_DOM_DEPTH = 512;

// Bits of `DomNode.flags`.
export const HAS_HIDDEN_ATTRIBUTE = 1;
export const HAS_STYLE = 1 << 1;
export const IS_ARIA_HIDDEN = 1 << 2;
export const HAS_ITEMPROP = 1 << 3;
/** The element expands or collapses another one. */
export const IS_TOGGLE = 1 << 4;
/** The element is hidden until the user expands it. */
export const IS_COLLAPSED = 1 << 5;
export const CONTAINS_BLOCK = 1 << 6;
export const CONTAINS_CODE = 1 << 7;
export const CONTAINS_TABLE = 1 << 8;
export const CONTAINS_HEADING = 1 << 9;
export const CONTAINS_TEXT = 1 << 10;
export const CONTAINS_MASK = CONTAINS_BLOCK | CONTAINS_CODE | CONTAINS_TABLE | CONTAINS_HEADING | CONTAINS_TEXT;
/** The element's text must be separated from adjacent text by spaces. */
export const NEEDS_SPACING = 1 << 11;
/** The element labels the content after it, as a tab label, a summary or a callout title does. */
export const IS_LABEL = 1 << 12;
export const IS_CALLOUT = 1 << 13;
/** The element is or contains the `main` landmark. */
export const CONTAINS_MAIN = 1 << 14;
export const IS_SCREEN_READER_ONLY = 1 << 15;
/** The element has `aria-label` or `data-testid`, often more informative than a generated class name. */
export const HAS_LABEL_ATTRIBUTE = 1 << 16;
/** The element is, or closely contains, a control that reacts to a click. */
export const CONTAINS_TOGGLE = 1 << 17;
export const HAS_CLICK_HANDLER = 1 << 18;
/** The element is hidden until a "show more" control is pressed. */
export const IS_OVERFLOW_ITEM = 1 << 19;

const createSyntheticTag = (name: string, tagFlags = 0): Tag => ({ name, tagFlags, index: 0 });
export const TEXT_NODE = createSyntheticTag('#text');
// Normalization replaces recognized structures with these leaves, whose `text` is final.
export const CODE_BLOCK_NODE = createSyntheticTag('#code', TAG_BLOCK);
export const INLINE_FORMULA_NODE = createSyntheticTag('#formula');
export const DISPLAY_FORMULA_NODE = createSyntheticTag('#display', TAG_BLOCK);
/** Markdown that is emitted without escaping. */
export const RAW_MARKDOWN_NODE = createSyntheticTag('#markup');
export const FOOTNOTE_REFERENCE_NODE = createSyntheticTag('#mark');
export const FOOTNOTE_NODE = createSyntheticTag('#note', TAG_BLOCK);

/** The HTML source and four offsets per attribute (start and end of name and value). Most values are never read. */
export interface AttributeTable {
  html: string;
  offsets: Int32Array;
}

export class DomNode {
  text: string;
  name: string;
  tagFlags: number;
  flags = 0;
  /** The `HINT_*` flags of the class attribute. */
  hints = 0;
  parent: DomNode | null = null;
  firstChild: DomNode | null = null;
  lastChild: DomNode | null = null;
  previous: DomNode | null = null;
  next: DomNode | null = null;
  // CSS selectors match the tree as it was parsed, so normalization does not update these four fields.
  readonly sourceName: string;
  previousElement: DomNode | null = null;
  lastElementChild: DomNode | null = null;
  /** The element's one-based position among its sibling elements. */
  elementIndex = 0;
  classHints: ClassHints | null = null;
  id = '';
  role = '';
  /** A code block's language, a footnote's label, an icon's name or an image's fallback URL. */
  info = '';
  attributeTable: AttributeTable | null = null;
  attributesStart = 0;
  attributesEnd = 0;
  /** The range of text blocks that the node overlaps, set by block segmentation. The end is exclusive. */
  blockStart = -1;
  blockEnd = -1;

  constructor(tag: Tag, text = '') {
    this.text = text;
    this.name = this.sourceName = tag.name;
    this.tagFlags = tag.tagFlags;
  }

  get className(): string {
    return this.classHints?.text ?? '';
  }

  getAttribute(name: string): string | undefined {
    if (!this.attributeTable) return undefined;
    const { html, offsets } = this.attributeTable;
    for (let i = this.attributesStart; i < this.attributesEnd; i += 4) {
      const start = offsets[i] as number;
      if ((offsets[i + 1] as number) - start !== name.length || !matchesNameAt(html, start, name)) continue;
      const value = html.slice(offsets[i + 2], offsets[i + 3]);
      return value.includes('&') ? decodeHTMLAttribute(value) : value;
    }
    return undefined;
  }

  /** Returns the name and value of each attribute. */
  listAttributes(): [name: string, value: string][] {
    const attributes: [string, string][] = [];
    for (
      let i = this.attributesStart;
      this.attributeTable && i < this.attributesEnd && attributes.length < 32;
      i += 4
    ) {
      const { html, offsets } = this.attributeTable;
      const name = html.slice(offsets[i], offsets[i + 1]).toLowerCase();
      attributes.push([name, decodeHTMLAttribute(html.slice(offsets[i + 2], offsets[i + 3]))]);
    }
    return attributes;
  }

  /** Moves `child` to before `reference`, or to the end if that is null. */
  insertChild(child: DomNode, reference: DomNode | null = null): DomNode {
    if (child.parent) child.remove();
    const previous = reference ? reference.previous : this.lastChild;
    child.parent = this;
    child.previous = previous;
    child.next = reference;
    if (previous) previous.next = child;
    else this.firstChild = child;
    if (reference) reference.previous = child;
    else this.lastChild = child;
    return child;
  }

  /** Detaches the node. `next` is preserved, so that a loop over siblings can continue. */
  remove(): void {
    const { parent, previous, next } = this;
    if (!parent) return;
    if (previous) previous.next = next;
    else parent.firstChild = next;
    if (next) next.previous = previous;
    else parent.lastChild = previous;
    this.parent = null;
  }

  setTagName(name: string): void {
    const tag = getTagByName(name);
    this.name = tag.name;
    this.tagFlags = tag.tagFlags;
  }

  convertToLeaf(tag: Tag, text: string): void {
    this.name = tag.name;
    this.tagFlags = tag.tagFlags;
    this.text = text;
    this.removeChildren();
  }

  removeChildren(): void {
    while (this.firstChild) this.firstChild.remove();
  }

  adoptChildren(oldParent: DomNode): void {
    while (oldParent.firstChild) this.insertChild(oldParent.firstChild);
  }
}

export function createElement(name: string, text?: string): DomNode {
  const node = new DomNode(getTagByName(name));
  if (text) node.insertChild(new DomNode(TEXT_NODE, text));
  return node;
}

export function createLabel(text: string): DomNode {
  const node = createElement('p', text);
  node.flags = IS_LABEL;
  return node;
}

/** Returns the node after `node` in document order, within `root`. */
export function getNextNode(node: DomNode, root: DomNode | null, includeChildren = true): DomNode | null {
  if (includeChildren && node.firstChild) return node.firstChild;
  for (let ancestor: DomNode | null = node; ancestor && ancestor !== root; ancestor = ancestor.parent)
    if (ancestor.next) return ancestor.next;
  return null;
}

/** Returns the first descendant that matches `predicate`, visiting at most `limit` nodes. */
export function findDescendant(root: DomNode, predicate: (node: DomNode) => unknown, limit = Infinity): DomNode | null {
  let remainingNodes = limit;
  for (let node = root.firstChild; node && remainingNodes-- > 0; node = getNextNode(node, root))
    if (predicate(node)) return node;
  return null;
}

/** Returns the outermost descendants that match `predicate`, visiting at most `limit` nodes. */
export function findDescendants(root: DomNode, predicate: (node: DomNode) => unknown, limit = Infinity): DomNode[] {
  const matches: DomNode[] = [];
  let remainingNodes = limit;
  for (let node = root.firstChild; node && remainingNodes-- > 0;) {
    const isMatch = Boolean(predicate(node));
    if (isMatch) matches.push(node);
    node = getNextNode(node, root, !isMatch);
  }
  return matches;
}

export function findClosest(
  start: DomNode | null,
  predicate: (node: DomNode) => unknown,
  limit = MAX_DOM_DEPTH,
): DomNode | null {
  let remainingNodes = limit;
  for (let node = start; node && remainingNodes-- > 0; node = node.parent) if (predicate(node)) return node;
  return null;
}

export const findFirstText = (root: DomNode, limit: number): DomNode | null =>
  findDescendant(root, ({ text }) => !isBlankText(text), limit);

export function getChildElements(parent: DomNode): DomNode[] {
  const elements: DomNode[] = [];
  for (let node = parent.firstChild; node; node = node.next) if (node.name !== '#text') elements.push(node);
  return elements;
}

/**
 * A page's texts have many internal representations (sliced, concatenated, one or two bytes per character). In a loop,
 * `text.charCodeAt` and `text.length` would each be a slow megamorphic lookup for every character.
 */
export const { charCodeAt } = String.prototype;

export function isBlankText(text: string): boolean {
  for (let i = 0, { length } = text; i < length; i++) {
    const code = charCodeAt.call(text, i);
    if (code > 32 && code !== 0xa0 && code !== 0x200b && code !== 0xfeff) return false;
  }
  return true;
}

/** Returns `start` or its nearest sibling in `direction`, skipping whitespace-only text nodes. */
export function findNonBlankSibling(start: DomNode | null, direction: 'next' | 'previous' = 'next'): DomNode | null {
  let node = start;
  while (node && node.name === '#text' && isBlankText(node.text)) node = node[direction];
  return node;
}

export function getOnlyChild(parent: DomNode): DomNode | null {
  const child = findNonBlankSibling(parent.firstChild);
  return child && !findNonBlankSibling(child.next) ? child : null;
}

export const collapseWhitespace = (text: string): string => text.trim().replace(/\s{2,}|[^\S ]/g, ' ');

/** Returns the text of `root` on one line. The traversal stops soon after `limit` characters. */
export function getTextContent(root: DomNode, limit = Infinity): string {
  if (
    root.firstChild === root.lastChild &&
    !root.firstChild?.firstChild &&
    (root.firstChild?.text.length ?? 0) <= limit
  )
    return collapseWhitespace(root.firstChild?.text ?? root.text);
  let text = root.text;
  let remainingNodes = limit * 4 + 100;
  for (
    let node = root.firstChild;
    node && text.length <= limit && remainingNodes-- > 0;
    node = getNextNode(node, root)
  ) {
    if (node.tagFlags & TAG_BLOCK || node.name === 'br' || (node.text && isBlankText(node.text))) text &&= `${text} `;
    if (!isBlankText(node.text)) text += node.text.length > 40 ? node.text.replace(/\s{2,}/g, ' ') : node.text;
  }
  return collapseWhitespace(text);
}
