import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { getLocalName, listAncestors } from '../xml.ts';
import { encodeMarker, MARKERS, type PartEditor } from './part-editor.ts';

/** Indentation, or punctuation that prose in a typewriter font does not have. */
const CODE_SYNTAX = /^[ \t]+\S|[{}=<>$\\|_]|\w\(|;$| --?[a-z]/m;

export interface Paragraph {
  element: Element;
  /** The visible text, with its tabs and line breaks. */
  text: string;
  /** All of its text is monospaced, and it has nothing that a code block would lose, such as a link. */
  isMonospace: boolean;
  hasCodeStyle?: boolean;
}

export const isCodeStyleName = (name: string): boolean =>
  /\bcode\b|codeblock|sourcecode|verbatim|preformatted/i.test(name) && !/caption|head|title/i.test(name);

/** Groups adjacent monospaced paragraphs, with the blank ones between them. */
function groupMonospaceParagraphs(paragraphs: Paragraph[]): Paragraph[][] {
  const groups: Paragraph[][] = [];
  for (const paragraph of paragraphs) {
    if (!paragraph.isMonospace) continue;
    const group = groups.at(-1);
    if (group && group.at(-1)?.element === prevElementSibling(paragraph.element)) group.push(paragraph);
    else if (paragraph.text.trim()) groups.push([paragraph]);
  }
  return groups;
}

/**
 * Replaces each group of code paragraphs with one marker paragraph.
 * @param formatParagraph Returns the XML of a paragraph like `element` that has only `text`.
 */
export function markCodeBlocks(
  paragraphs: Paragraph[],
  editor: PartEditor,
  formatParagraph: (element: Element, text: string) => string,
): void {
  for (const group of groupMonospaceParagraphs(paragraphs)) {
    const code = group
      .map(({ text }) => text)
      .join('\n')
      .replaceAll('\xa0', ' ')
      .trimEnd();
    const ancestorNames = listAncestors(group[0]?.element ?? { parent: null }).map(getLocalName);
    const isCellValue = !code.includes('\n') && ancestorNames.some((name) => name === 'tc' || name === 'table-cell');
    if (isCellValue || !(group.some(({ hasCodeStyle }) => hasCodeStyle) || CODE_SYNTAX.test(code))) continue;
    for (const [index, { element }] of group.entries())
      editor.replaceNode(element, index === 0 ? formatParagraph(element, encodeMarker(MARKERS.codeBlock, code)) : '');
  }
}
