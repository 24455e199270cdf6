// Finds the toolbars and line numbers inside a code block by their position, where no class identifies them.

import {
  type DomNode,
  findDescendant,
  findDescendants,
  findFirstText,
  getChildElements,
  getTextContent,
  isBlankText,
} from '../../parse/dom.ts';
import { TAG_BLOCK } from '../../parse/tags.ts';
import type { Stylesheet } from '../css/stylesheet.ts';
import { isKnownLanguage } from './code-language.ts';
import { CodeTextReader, isCodeLine } from './code-text-reader.ts';

const TOOLBAR_CLASS =
  /toolbar|playground|file-?name|lang(?:uage)?[-_]*(?:id|label|name|badge|tag)|code[\w-]*(?:header|title|label|actions)/i;
const LITERAL_CLASS = /token|hljs|(?:^|\s)(?:m[a-z]?|dv|lit|number|pl-c1|constant)(?:\s|$)/;
const GUTTER_STYLE = /width|\bw-\d|text-(?:right|end|align)|opacity|select|muted/;
const MAX_TOOLBAR_CHARS = 80;

const isCodeElement = ({ name }: DomNode): boolean => name === 'code';

/** The elements beside the `code` element of `pre` and beside its wrappers; [] if plain text is among them. */
function listCodeSiblings(pre: DomNode): DomNode[] {
  const [code, otherCode] = findDescendants(pre, isCodeElement, 60);
  const siblings: DomNode[] = [];
  if (!code || otherCode) return [];
  for (let node = code; node !== pre && node.parent; node = node.parent) {
    if (isCodeLine(node) && node !== code) return [];
    for (let sibling = node.parent.firstChild; sibling; sibling = sibling.next) {
      if (!isBlankText(sibling.text) || (sibling !== node && isCodeLine(sibling))) return [];
      if (sibling !== node && sibling.firstChild) siblings.push(sibling);
    }
  }
  return siblings;
}

/** Removes the labels and controls that `pre` has beside its code. Returns the first label, or ''. */
export function removeToolbars(pre: DomNode, stylesheet: Stylesheet): string {
  if (pre.firstChild === pre.lastChild && pre.firstChild?.name !== 'div') return '';
  const isControl = ({ name, tagFlags }: DomNode): unknown => tagFlags & TAG_BLOCK || name === 'a' || name === 'label';
  const candidates = new Set([
    ...listCodeSiblings(pre).filter(
      (node) =>
        isControl(node) ||
        /\b(?:absolute|lang|label|title|badge)\b/.test(node.className) ||
        isKnownLanguage(getTextContent(node, 12)) ||
        TOOLBAR_CLASS.test(node.className),
    ),
    ...getChildElements(pre).filter((node) => isControl(node) && TOOLBAR_CLASS.test(node.className)),
  ]);
  let label = '';
  for (const toolbar of candidates) {
    const text = new CodeTextReader(stylesheet, true).readChildren(toolbar).text.trim();
    if (text.length > MAX_TOOLBAR_CHARS || /^[$>#%]$/.test(text) || findDescendant(toolbar, isCodeLine, 4)) continue;
    if (toolbar.name !== 'a' && /^(?!(?:try|run|edit|copy)\b).*[a-z]/i.test(text)) label ||= text.replace(/\n.*/s, '');
    toolbar.remove();
  }
  return label;
}

/** The similar elements, starting with the first text of `block`, that contain consecutive integers. */
function findCountingElements(block: DomNode): DomNode[] {
  const firstText = findFirstText(block, 12);
  const first = firstText?.parent;
  if (!first || first === block || firstText.next || !/^\s*\d{1,5}\s*$/.test(firstText.text)) return [];
  let expectedNumber = Number(firstText.text);
  return findDescendants(block, ({ name, className, firstChild, lastChild }) => {
    const isSimilar = name === first.name && className === first.className && firstChild === lastChild;
    return isSimilar && firstChild?.text.trim() === `${expectedNumber}` && ++expectedNumber;
  });
}

/** Returns the code in `block`. If each line has an element that counts the lines, those elements are skipped. */
export function readCodeWithoutLineNumbers(block: DomNode, stylesheet: Stylesheet, isPreformatted: boolean): string {
  const numbers = findCountingElements(block);
  const [first] = numbers;
  if (first && !LITERAL_CLASS.test(first.className)) {
    const { text } = new CodeTextReader(stylesheet, isPreformatted, new Set(numbers)).readChildren(block);
    const lines = text.trimEnd().split('\n');
    // In numbered data, such as `1) "a"` or `1,Ada`, the same separator follows every number.
    const isData = lines.every((line) => /^\W/.test(line) && line[0] === text[0]);
    const hasGutterStyle = GUTTER_STYLE.test(`${first.className} ${first.getAttribute('style')}`);
    const isGutter = hasGutterStyle || (lines.length > 1 && !isData);
    if (isGutter && numbers.length >= lines.length && !isBlankText(text)) return text;
  }
  return new CodeTextReader(stylesheet, isPreformatted).readChildren(block).text;
}
