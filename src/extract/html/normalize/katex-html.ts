// Converts KaTeX's visual markup to LaTeX, for pages that ship neither MathML nor the source.

import { type DomNode, findDescendant, getChildElements, getTextContent } from '../parse/dom.ts';

const hasClass = (node: DomNode, name: string): boolean => node.classHints?.hasClass(name) ?? false;

/** @param convertToken Converts the text of one glyph to LaTeX. */
export function convertKatexHtml(node: DomNode, convertToken: (text: string) => string, depth = 0): string {
  const convertChild = (child: DomNode): string => convertKatexHtml(child, convertToken, depth + 1).trim();
  if (node.name === '#text' || depth > 100) return convertToken(getTextContent(node).replaceAll('\u200b', ''));
  const layout = ['mfrac', 'msupsub', 'sqrt', 'op-limits'].find((name) => hasClass(node, name));
  const stack = layout && findDescendant(node, (inner) => hasClass(inner, 'vlist'), 4);
  if (!stack) {
    let latex = '';
    for (let child = node.firstChild; child; child = child.next)
      latex += convertKatexHtml(child, convertToken, depth + 1);
    return latex;
  }
  // A `vlist` stacks its children from bottom to top. It has the class `vlist-t2` if it extends below the baseline.
  const rows = getChildElements(stack).map(convertChild).filter(Boolean);
  const [bottom = '', middle = '', top] = rows;
  const isBelowBaseline = findDescendant(node, (inner) => hasClass(inner, 'vlist-t2'), 1) !== null;
  if (layout === 'sqrt') return `\\sqrt{${bottom}}`;
  if (layout === 'mfrac') return `\\frac{${middle}}{${bottom}}`;
  if (layout === 'op-limits') return `${middle}_{${bottom}}${top ? `^{${top}}` : ''}`;
  return rows.length > 1 ? `_{${bottom}}^{${middle}}` : `${isBelowBaseline ? '_' : '^'}{${bottom}}`;
}
