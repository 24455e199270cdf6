import {
  type DomNode,
  findClosest,
  findDescendant,
  findDescendants,
  findNonBlankSibling,
  getTextContent,
} from '../../extract/html/parse/dom.ts';
import { TAG_HEADING } from '../../extract/html/parse/tags.ts';

/** The text of a heading or definition term, and the fragment that links to it, which may be empty. */
export type PageAnchor = [label: string, fragment: string];

/** DocBook wraps a heading in four elements inside the section that has the id. */
const MAX_WRAPPER_DEPTH = 5;
const MAX_VISITED_NODES = 60;

const isLabelElement = (node: DomNode): boolean => Boolean(node.tagFlags & TAG_HEADING) || node.name === 'dt';
const getAnchorName = (node: DomNode | null): string | undefined =>
  node?.id || (node?.name === 'a' ? node.getAttribute('name') : undefined);

function findFragment(label: DomNode): string | undefined {
  if (label.id) return label.id;
  const permalink = findDescendant(label, (node) => /^#./.test(node.getAttribute('href') ?? ''), MAX_VISITED_NODES);
  if (permalink && getTextContent(permalink, 10).length <= 1) return permalink.getAttribute('href')?.slice(1);
  const section = findClosest(label.parent, getAnchorName, MAX_WRAPPER_DEPTH);
  const startsSection = section && findDescendant(section, isLabelElement, MAX_VISITED_NODES) === label;
  const previous = findNonBlankSibling(label.previous, 'previous');
  const ownName =
    getAnchorName(findDescendant(label, getAnchorName, MAX_VISITED_NODES)) ??
    (previous?.firstChild ? undefined : getAnchorName(previous));
  // A wrapper's id that starts a long list of terms, or the whole content, does not identify this label.
  return ownName ?? (startsSection && label.name !== 'dt' && label.name !== 'h1' ? getAnchorName(section) : undefined);
}

/** Lists the headings and definition terms of a page in document order. */
export const listPageAnchors = (body: DomNode): PageAnchor[] =>
  findDescendants(body, isLabelElement).map((label) => [getTextContent(label, 200), findFragment(label) ?? '']);
