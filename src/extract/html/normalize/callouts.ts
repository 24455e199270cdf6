import { HINT_TITLE } from '../parse/class-hints.ts';
import {
  createElement,
  DomNode,
  findClosest,
  findDescendant,
  getTextContent,
  IS_CALLOUT,
  IS_LABEL,
  RAW_MARKDOWN_NODE,
} from '../parse/dom.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';

/** Class patterns, and the GitHub alert type for each. */
const ALERT_TYPES: [RegExp, string][] = [
  [/danger|caution|error/i, 'CAUTION'],
  [/warn|attention|deprecat/i, 'WARNING'],
  [/important/i, 'IMPORTANT'],
  [/\btip|hint/i, 'TIP'],
  [/note\b|info/i, 'NOTE'],
];
const LEADING_LABEL = /^\W{0,4}(?:note|warning|tip|hint|caution|important|danger|info|deprecated|attention)/i;
const MAX_CALLOUT_CHARS = 2500;

/** Converts a warning or note box to a `blockquote` that starts with its label. */
export function convertCallout(box: DomNode): void {
  const { className } = box;
  if (!/^(?:div|aside|section|blockquote|p|details)$/.test(box.name)) return;
  if (/title|heading|content|body|icon|text|inner|container|wrapper/i.test(className.split(' ')[0] ?? '')) return;
  const text = getTextContent(box, MAX_CALLOUT_CHARS);
  if (!text || text.length > MAX_CALLOUT_CHARS) return;
  if (findDescendant(box, (node) => node.flags & IS_CALLOUT || node.name === 'h1' || node.name === 'h2', 50)) return;
  const firstText = findDescendant(box, (node) => node.name === '#text' && node.text.trim(), 50);
  const isTitle = ({ name, tagFlags, hints }: DomNode): unknown =>
    tagFlags & TAG_BLOCK && (hints & HINT_TITLE || tagFlags & TAG_HEADING || name === 'summary');
  const title = findClosest(firstText, (node) => node === box || isTitle(node), 6);
  const hasTitle = title !== null && title !== box && getTextContent(title, 100).length <= 100;
  const typeNames = `${className} ${box.getAttribute('data-type') ?? ''}`;
  const alertType = ALERT_TYPES.find(([pattern]) => pattern.test(typeNames))?.[1];
  if (!hasTitle && !alertType && box.role !== 'note' && !/admonition/.test(className)) return;
  box.setTagName('blockquote');
  box.flags |= IS_CALLOUT;
  // Asciidoctor puts the label in a table cell of class `icon`.
  const label = hasTitle ? title : firstText?.parent?.className === 'icon' ? firstText.parent : null;
  if (label) {
    label.setTagName('p');
    label.flags |= IS_LABEL;
  } else if (alertType && !LEADING_LABEL.test(text))
    box.insertChild(createElement('dt'), box.firstChild).insertChild(new DomNode(RAW_MARKDOWN_NODE, `[!${alertType}]`));
}
