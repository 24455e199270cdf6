// Reads a post's author and date from the markup around its body, which its author cannot write.

import { normalizeMetadataText, parseUnambiguousDate } from '../../metadata.ts';
import { HINT_BYLINE, HINT_DATE, HINT_SIGNATURE } from '../../parse/class-hints.ts';
import {
  type DomNode,
  findClosest,
  findDescendant,
  getNextNode,
  getTextContent,
  HAS_ITEMPROP,
} from '../../parse/dom.ts';
import { TAG_BLOCK } from '../../parse/tags.ts';

export interface BylineField {
  text: string;
  node: DomNode;
}

const PROFILE_URL =
  /(?:^|\/)(?:u|~\w+|users?|members?|profiles?|people|author)(?:\/|\.php\?|\?id=|$)|\/@\w|mode=viewprofile|action=profile/i;
const NAME_CLASS = /user-?_?name|author-?_?name|display-?_?name|nick|\b(?:user|hnuser|fn)\b/i;
const MONTH = String.raw`(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?`;
const DATE_TEXT = new RegExp(
  String.raw`\b(?:\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{2,4}\b|\d\d?(?:st|nd|rd|th|\.)? ${MONTH}(?:,? \d{4})?\b|${MONTH} \d\d?(?:st|nd|rd|th)?\b(?:,? (?:\d{4}|'\d\d))?|${MONTH} \d{4}|(?:\d+|an?) ?[a-z]{1,7}\.? ago|yesterday|today)(?:,? (?:at )?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?)?`,
  'i',
);
/** Precedes or marks a date or a name that is not that of the post's creation. */
const OTHER_EVENT =
  /join|regist|since|edit|modif|updat|last (?:seen|visit|activ|post|repl)|reply to|reaction|liked?\b/i;
const MAX_NAME_CHARS = 40;
const MAX_VISITED_NODES = 400;

/** The nodes in and below `roots`, apart from `body`, quotations, signatures and lists of comments. */
export function listBylineNodes(roots: DomNode[], body: DomNode | null): DomNode[] {
  const nodes: DomNode[] = [];
  for (const root of roots) {
    for (let node: DomNode | null = root; node && nodes.length < MAX_VISITED_NODES;) {
      const isCommentList =
        node !== root && node.blockStart >= (body?.blockEnd ?? root.blockStart + 1) && /comments/.test(node.className);
      const isSkipped: unknown =
        node === body ||
        node.name === 'blockquote' ||
        node.name === 'h1' ||
        isCommentList ||
        (node.hints & HINT_SIGNATURE && /^(?!.*post-signature)/.test(node.className));
      if (!isSkipped) nodes.push(node);
      node = getNextNode(node, root, !isSkipped);
    }
  }
  return nodes;
}

/** The first text in `node` that is not an avatar's initial, a status or a label. */
function readName(node: DomNode): string {
  const isName = ({ text }: DomNode): boolean =>
    /[\p{L}\p{N}].*\S/su.test(text) && !/^\s*(?:(?:posted |written )?by|from|author|o(?:ff|n)line):?\s*$/i.test(text);
  const link = findDescendant(node, (inner) => inner.name === 'a' && findDescendant(inner, isName, 12), 30);
  const text = findDescendant(link ?? node, isName, 30)?.text;
  const name = normalizeMetadataText(text).replace(/^(?:(?:posted )?by |@)| (?:wrote|says|said):?$/gi, '');
  return name.length > MAX_NAME_CHARS || DATE_TEXT.exec(name)?.index === 0 ? '' : name;
}

const getItemProperty = (node: DomNode): string => (node.flags & HAS_ITEMPROP && node.getAttribute('itemprop')) || '';

/** In order of reliability. */
const AUTHOR_PREDICATES: ((node: DomNode) => unknown)[] = [
  (node) => getItemProperty(node) === 'author',
  (node) =>
    node.blockEnd - node.blockStart === 1 &&
    NAME_CLASS.test(node.className) &&
    !/avatar|title|info|rank/i.test(node.className),
  (node) => node.name === 'a' && PROFILE_URL.test(node.getAttribute('href') ?? ''),
  (node) => node.hints & HINT_BYLINE && node.blockEnd - node.blockStart < 8,
];

/** Whether `element` has a link of several words that is neither a name nor a date, as the entry of a listing does. */
export function hasHeadlineLink(element: DomNode): boolean {
  const isHeadline = (node: DomNode): boolean => {
    const href = node.name === 'a' ? (node.getAttribute('href') ?? '#') : '#';
    const text = href.includes('#') || PROFILE_URL.test(href) ? '' : getTextContent(node, 80);
    return text.split(' ').length > 3 && !DATE_TEXT.test(text);
  };
  return findDescendant(element, isHeadline, 20) !== null;
}

export function findAuthor(roots: DomNode[], body: DomNode | null): BylineField | null {
  const nodes = listBylineNodes(roots, body).filter((node) => node.firstChild && !(body && containsNode(node, body)));
  for (const isAuthor of AUTHOR_PREDICATES) {
    for (const node of nodes) {
      const text = isAuthor(node) && !isAboutOtherEvent(node) ? readName(node) : '';
      if (text) return { text, node };
    }
  }
  return null;
}

const containsNode = (ancestor: DomNode, node: DomNode): boolean =>
  ancestor.blockStart <= node.blockStart &&
  ancestor.blockEnd >= node.blockEnd &&
  ancestor.blockEnd > ancestor.blockStart;

/** Whether the class of `node` or the text directly before it refers to an edit, a registration or the like. */
function isAboutOtherEvent(node: DomNode): boolean {
  const isLabeled = (inner: DomNode): boolean => {
    const label =
      inner.previous && (inner.previous.name === 'dt' || !(inner.tagFlags & TAG_BLOCK))
        ? getTextContent(inner.previous, 40)
        : '';
    return (
      inner.blockEnd - inner.blockStart <= 1 &&
      ((label.length < 30 && OTHER_EVENT.test(label)) ||
        /join|regist|edited|modified|last-?edit/i.test(inner.className + getItemProperty(inner)))
    );
  };
  return findClosest(node, isLabeled, 3) !== null;
}

/** Returns the date as the page shows it. One without a year, such as "2 days ago", yields to a machine-readable one. */
export function findPostDate(roots: DomNode[], body: DomNode | null): BylineField | null {
  let fallback: BylineField | null = null;
  let machineDate: BylineField | null = null;
  for (const node of listBylineNodes(roots, body)) {
    const isLabel =
      node.blockEnd - node.blockStart <= 1 &&
      (node.name.endsWith('time') || node.hints & HINT_DATE || /time|\bage\b/.test(node.className));
    if (!isLabel && !(node.text.length < 120 && /\d|ago|day/.test(node.text))) continue;
    const match = DATE_TEXT.exec(getTextContent(node, 120));
    const isoDate = isLabel && parseUnambiguousDate(node.getAttribute('datetime') ?? node.getAttribute('title'));
    if (!(match || isoDate) || OTHER_EVENT.test(match?.input.slice(0, match.index) ?? '') || isAboutOtherEvent(node))
      continue;
    const field = { text: match && (!isoDate || /\d{4}/.test(match[0])) ? match[0] : isoDate || '', node };
    if (isoDate && field.text !== isoDate) return field;
    if (isoDate) machineDate ??= field;
    else fallback ??= field;
  }
  return /\d{4}/.test(fallback?.text ?? '') && !machineDate?.node.firstChild ? fallback : (machineDate ?? fallback);
}

/** Where no markup identifies the author: the first short text above `body` that is not a date or a number. */
export function guessAuthor(roots: DomNode[], body: DomNode): BylineField | null {
  for (const node of listBylineNodes(roots, body)) {
    if (node.name !== '#text' || node.blockStart >= body.blockStart || !/\p{L}{2}/u.test(node.text)) continue;
    const text = normalizeMetadataText(node.text).replace(/ [·•|–-]$/, '');
    if (
      text.length <= MAX_NAME_CHARS &&
      !DATE_TEXT.test(text) &&
      !/:|^original poster|^posted by|^level \d/i.test(text)
    )
      return { text, node };
  }
  return null;
}
