import { type AnyNode, type Element, isText, type Text } from 'domhandler';
import { filter, findAll } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { normalizeHitText } from '../hit-text.ts';

export const hasAnyClass = ({ attribs: { class: classAttribute = '' } }: Element, ...classNames: string[]): boolean =>
  classNames.some((name) => classAttribute.includes(name) && classAttribute.split(/\s/).includes(name));

/** Iterative, because deeply nested markup would overflow the stack. */
export function getSingleLineText(node: AnyNode | undefined): string {
  const textNodes = filter(isText, node ?? []) as Text[];
  return normalizeHitText(textNodes.map(({ data }) => data).join(''));
}

/** Returns the elements in document order. */
export const listDescendantElements = ({ children }: { children: AnyNode[] }): Element[] =>
  findAll(() => true, children);

/** Indentation is a third of a result page, and a regular expression removes it much faster than the cold parser. */
export const parseResultPageElements = (html: string): Element[] =>
  listDescendantElements(parseDocument(html.replace(/\s{2,}/g, ' ')));

/** Parses only the start of `html`, which is more than any snippet or title shows. */
export const convertSnippetHtmlToText = (html: string): string => getSingleLineText(parseDocument(html.slice(0, 5000)));
