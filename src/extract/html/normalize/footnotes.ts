import { HINT_FOOTNOTE } from '../parse/class-hints.ts';
import {
  CONTAINS_HEADING,
  type DomNode,
  FOOTNOTE_NODE,
  FOOTNOTE_REFERENCE_NODE,
  findClosest,
  findDescendants,
  findNonBlankSibling,
  getOnlyChild,
  getTextContent,
  isBlankText,
} from '../parse/dom.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';

const getLinkFragment = (link: DomNode): string | undefined => link.getAttribute('href')?.match(/#(.+)/)?.[1];

const FOOTNOTE_LABEL = /^[[(]?((?:note |nb )?[\w*†‡]{1,4})[\])]?$/;

/** A possible footnote reference, and the element that it names. */
export interface FootnoteReference {
  marker: DomNode;
  label: string;
  target: DomNode;
}

/** Returns null unless `marker` has the markup of a footnote reference, and an attribute that names an element. */
export function parseFootnoteReference(marker: DomNode, { elementsById }: HtmlDocument): FootnoteReference | null {
  const { name, hints, parent } = marker;
  const isLink = name === 'a';
  if (marker.tagFlags & TAG_BLOCK || !marker.firstChild) return null;
  const isSuperscript = name === 'sup' || parent?.name === 'sup' || marker.firstChild?.name === 'sup';
  const isMarked =
    hints & HINT_FOOTNOTE ||
    marker.role === 'doc-noteref' ||
    (isLink && marker.getAttribute('data-footnote-ref') !== undefined);
  if (!(isSuperscript || isMarked || name === 'button')) return null;
  // A button is a marker only inside running text.
  if (!isSuperscript && !isMarked && (marker.previous?.name !== '#text' || isBlankText(marker.previous.text)))
    return null;
  const label = FOOTNOTE_LABEL.exec(getTextContent(marker, 12))?.[1];
  if (!label || (!isSuperscript && !isMarked && /[a-z]{2}/i.test(label))) return null;
  const ids = marker
    .listAttributes()
    .flatMap(([key, value]) =>
      /^(?:data-|aria-(?:d|controls)|popovertarget)/.test(key) ? value.replace(/^#/, '') : [],
    );
  for (const id of [getLinkFragment(marker), ...ids]) {
    const target = id && (elementsById.get(id) ?? elementsById.get(`user-content-${id}`));
    if (target && target !== marker) return { marker, label, target };
  }
  return null;
}

/** Removes from `footnote` the links back to its references, and its own copy of `label`. */
function removeBacklinks(footnote: DomNode, label: string): void {
  const isBacklink = (node: DomNode): boolean => {
    if (node.name !== 'a') return /backlink|backref|\blabel\b|definition-label/.test(node.className);
    if (getLinkFragment(node) === undefined) return false;
    const text = getTextContent(node, 40);
    return /^[↩↑^⤴]/.test(text) || text.replace(/[[\].]/g, '') === label || /back/.test(node.className + node.role);
  };
  for (const node of findDescendants(footnote, isBacklink)) node.remove();
  const firstChild = findNonBlankSibling(footnote.firstChild);
  if (firstChild?.name === 'sup' && getTextContent(firstChild, 9) === label) firstChild.remove();
}

/** Texinfo puts a footnote's label in a heading above its text. Moves `target` into that text, which is returned. */
function mergeLabelHeading(heading: DomNode, target: DomNode, label: string): DomNode | null {
  const paragraph = findNonBlankSibling(heading.next);
  if (paragraph?.name !== 'p' || getTextContent(heading, 12) !== `(${label})` || target === heading) return null;
  target.removeChildren();
  paragraph.insertChild(target, paragraph.firstChild);
  heading.remove();
  return paragraph;
}

/** Converts `references` and their targets to `[^1]` and `[^1]: ...`. Returns a map from each marker to its footnote. */
export function linkFootnotes(references: FootnoteReference[], { root }: HtmlDocument): Map<DomNode, DomNode> {
  const footnotes = new Map<DomNode, DomNode>();
  const usedLabels = new Set<string>();
  const isAttached = (node: DomNode): boolean => findClosest(node, (ancestor) => ancestor === root, Infinity) !== null;
  for (const { marker, label, target } of references) {
    if (!isAttached(marker) || !isAttached(target)) continue;
    const block = findClosest(target, (node) => node.tagFlags & TAG_BLOCK, 3);
    const footnote = block && block.tagFlags & TAG_HEADING ? mergeLabelHeading(block, target, label) : block;
    if (!footnote || findClosest(marker, (node) => node === footnote)) continue;
    if (footnote.name !== FOOTNOTE_NODE.name) {
      // A backlink targets the middle of a paragraph, which must not become a footnote itself.
      const isAtStart = footnote === target || getTextContent(footnote, 12).startsWith(getTextContent(target, 12));
      if (!isAtStart || !/^(?:li|p|div|aside)$/.test(footnote.name) || footnote.flags & CONTAINS_HEADING) continue;
      removeBacklinks(footnote, label);
      const slug = /\w/.test(label) ? label.replace(' ', '-') : `note-${usedLabels.size + 1}`;
      footnote.info = usedLabels.has(slug) ? `${slug}-${usedLabels.size}` : slug;
      usedLabels.add(footnote.info);
      footnote.name = FOOTNOTE_NODE.name;
    }
    const reference = marker.parent?.name === 'sup' && getOnlyChild(marker.parent) ? marker.parent : marker;
    reference.convertToLeaf(FOOTNOTE_REFERENCE_NODE, `[^${footnote.info}]`);
    footnotes.set(reference, footnote);
  }
  return footnotes;
}
