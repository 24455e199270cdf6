// Badges such as "deprecated" or a version, which a stylesheet sets apart from the name that they describe.

import { HINT_BADGE } from '../parse/class-hints.ts';
import {
  CONTAINS_CODE,
  CONTAINS_HEADING,
  createElement,
  DomNode,
  findNonBlankSibling,
  getNextNode,
  getTextContent,
  TEXT_NODE,
} from '../parse/dom.ts';
import { TAG_HEADING } from '../parse/tags.ts';

const BADGE_CLASS = /badge|label|since|version|status|stab|deprecat|(?:^|[\s_-])(?:tag|flag|m[lsx]-\d)/i;
const BADGE_TEXT =
  /^(?:deprecated|obsolete|experimental|unstable|stable|beta|alpha|preview|legacy|required|optional|read-?only|(?:since|added|new)\b.*|v?\d+\.\d+\S*(?: .*)?)$/i;
const MAX_BADGE_CHARS = 60;

/** Surrounds `badge` with spaces. They are text nodes, so that they also apply inside a code span. */
export function separateBadge(badge: DomNode): void {
  badge.insertChild(new DomNode(TEXT_NODE, ' '), badge.firstChild);
  badge.insertChild(new DomNode(TEXT_NODE, ' '));
}

/** Separates the badges in a heading or term from the adjacent words. */
export function separateHeadingBadges(heading: DomNode): void {
  let remainingNodes = 40;
  for (
    let node = heading.firstChild;
    node && remainingNodes-- > 0;
    node = getNextNode(node, heading, node.name !== 'code')
  ) {
    const { name, className, firstChild } = node;
    if (!firstChild || name === 'code' || !(node.previous || node.next)) continue;
    const isBadge =
      name === 'small' ||
      name.includes('-') ||
      BADGE_CLASS.test(className) ||
      /margin|padding/.test(node.getAttribute('style') ?? '') ||
      (/\w$/.test(node.previous?.text ?? '') && BADGE_TEXT.test(firstChild.text));
    if (isBadge) separateBadge(node);
  }
}

function isLeadingBadge(node: DomNode): boolean {
  if (node.tagFlags & TAG_HEADING || node.flags & (CONTAINS_HEADING | CONTAINS_CODE) || node.name === '#code')
    return false;
  const text = getTextContent(node, MAX_BADGE_CHARS);
  if (text.length > MAX_BADGE_CHARS || /\w[.!?]$/.test(text)) return false;
  return (
    !/\w/.test(text) || BADGE_TEXT.test(text) || (node.hints & HINT_BADGE) !== 0 || /since|version/.test(node.className)
  );
}

/** Moves the badges before `heading` to after it. Above the heading, they would read as part of the previous section. */
export function moveBadgesBelowHeading(heading: DomNode): void {
  const badges: DomNode[] = [];
  let node = findNonBlankSibling(heading.previous, 'previous');
  for (; node && badges.length < 4 && isLeadingBadge(node); node = findNonBlankSibling(node.previous, 'previous'))
    badges.unshift(node);
  // Without a wrapper, only a floating badge certainly belongs to the heading after it.
  const isFloating = (badge: DomNode): boolean =>
    /right|float/.test(`${badge.className} ${badge.getAttribute('style')}`);
  const ownBadges = node ? badges.filter(isFloating) : badges;
  const text = ownBadges
    .map((badge) => getTextContent(badge))
    .filter((label) => /\w/.test(label))
    .join(' ');
  if (!text) return;
  for (const badge of ownBadges) badge.remove();
  heading.parent?.insertChild(createElement('p', text), heading.next);
}
