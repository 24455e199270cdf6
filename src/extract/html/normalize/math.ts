import { stripInvisibleCharacters } from '../../invisible-characters.ts';
import { HINT_MATH } from '../parse/class-hints.ts';
import {
  collapseWhitespace,
  createElement,
  DISPLAY_FORMULA_NODE,
  type DomNode,
  findClosest,
  findDescendant,
  findNonBlankSibling,
  getChildElements,
  getOnlyChild,
  getTextContent,
  INLINE_FORMULA_NODE,
} from '../parse/dom.ts';
import { TAG_BLOCK } from '../parse/tags.ts';
import { convertKatexHtml } from './katex-html.ts';

/** Each entry is a symbol followed by the name of its LaTeX command. */
const SYMBOL_ENTRIES =
  'αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ∑sum ∏prod ∫int ∞infty ∂partial ∇nabla ±pm ×times ÷div ⋅cdot ·cdot ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap →to ⇒Rightarrow ∀forall ∃exists …ldots ⋯cdots ′prime';
const SYMBOL_COMMANDS = new Map(SYMBOL_ENTRIES.split(' ').map((entry) => [entry[0], `\\${entry.slice(1)} `]));
const ACCENT_COMMANDS: Record<string, string> = {
  '^': 'hat',
  ˆ: 'hat',
  '¯': 'bar',
  '‾': 'bar',
  '~': 'tilde',
  '˜': 'tilde',
  '→': 'vec',
  '\u20d7': 'vec',
  '˙': 'dot',
};
const FONT_COMMANDS = new Map(
  Object.entries({ 'double-struck': 'mathbb', bold: 'mathbf', script: 'mathcal', fraktur: 'mathfrak' }),
);
/** Formulas are written on one line, where a TeX comment would extend to the end of the formula. */
const TEX_COMMENT = /(?<!\\)%[^\n]{0,500}\n/g;
const TEX_ATTRIBUTE = /^data-(?:[\w-]+-)?(?:latex|tex|katex|math|formula|equation|expr|expression)(?:-source|-src)?$/;
/** A script in braces, or a command with an argument or of a common name. A Windows path has neither. */
const TEX_SYNTAX = new RegExp(
  String.raw`[_^]\{|\\[a-zA-Z]+\{|\\(?:${SYMBOL_ENTRIES.replace(/(^| )./g, '$1').replaceAll(' ', '|')}|[lg]eq|neq|min|max|log|ln|exp|sin|cos|lim|left|mid|rightarrow)(?![a-zA-Z\\])`,
);
const RENDERER_CLASS = /(?:^|\s)(?:katex|katex-display|mwe-math-element|MathJax\w*)(?:\s|$)/;
const RAW_TEX_CLASS = /(?:^|\s)(?:math|arithmatex|math-container|js-(?:inline|display)-math)(?:\s|$)/;

function convertTokenToLatex(text: string): string {
  if (/^(?:sin|cos|tan|log|ln|exp|lim|min|max|det)$/.test(text)) return `\\${text} `;
  return text.replace(/[{}%#&]|[^\0-\x7f]/g, (char) =>
    char === '−' ? '-' : char < '\x7f' ? `\\${char}` : (SYMBOL_COMMANDS.get(char) ?? char),
  );
}

/** Concatenates `parts`, adding a space where a following letter would extend a command or a script. */
const joinLatex = (parts: string[]): string =>
  parts.map((part) => (/(?:\\[a-zA-Z]+|[_^].)$/.test(part.slice(-20)) ? `${part} ` : part)).join('');

const formatScript = (latex: string): string => (latex.length === 1 ? latex : `{${latex}}`);

function convertMathMlToLatex(node: DomNode, depth = 0): string {
  const name = node.name.replace(/^m(?:ml)?:/, '');
  if (name.startsWith('annotation') || name === 'mphantom') return '';
  if (name === 'mtext') return `\\text{${getTextContent(node)}}`;
  const children = depth < 100 ? getChildElements(node) : [];
  const parts = children.map((child) => convertMathMlToLatex(child, depth + 1).trim());
  if (!parts.length) {
    const latex = convertTokenToLatex(getTextContent(node));
    const isWord = name === 'mi' && /^[a-z]{2,}$/i.test(latex);
    const font = FONT_COMMANDS.get(node.getAttribute('mathvariant') ?? '') ?? (isWord && 'mathrm');
    return font ? `\\${font}{${latex}}` : latex;
  }
  const [first = '', second = '', third = ''] = parts;
  const base = /^(?:\\?[a-zA-Z]+|\d+|.|\(.*\))$/.test(first) ? first : `{${first}}`;
  switch (name) {
    case 'mfrac':
      // A zero line thickness stacks the operands without a bar, as in a binomial coefficient.
      if (/^0[a-z]*$/.test(node.getAttribute('linethickness') ?? '')) return `{${first} \\atop ${second}}`;
      return `\\frac{${first}}{${second}}`;
    case 'msqrt':
      return `\\sqrt{${joinLatex(parts)}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'mover':
    case 'msup': {
      const accent = name === 'mover' && ACCENT_COMMANDS[getTextContent(children[1] ?? node, 2).slice(0, 2)];
      return accent ? `\\${accent}{${first}}` : `${base}^${formatScript(second)}`;
    }
    case 'msub':
    case 'munder':
      return `${base}_${formatScript(second)}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_${formatScript(second)}^${formatScript(third)}`;
    case 'mfenced': {
      const [open, close] = [node.getAttribute('open') ?? '(', node.getAttribute('close') ?? ')'];
      return `${convertTokenToLatex(open)}${parts.join(', ')}${convertTokenToLatex(close)}`;
    }
    case 'mtable':
      return `\\begin{matrix} ${parts.join(' \\\\ ')} \\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    default:
      return joinLatex(parts);
  }
}

const isMathMlRoot = ({ name }: DomNode): boolean => name === 'math' || name === 'm:math' || name === 'mml:math';
const getTexAttribute = (node: DomNode): string | undefined =>
  node
    .listAttributes()
    .find(([name, value]) => TEX_ATTRIBUTE.test(name) && !/^(?:true|inline|block|display|\d*)$/.test(value))?.[1];

/** The TeX in any attribute of the rendered formula `node`, or of a wrapper that contains nothing else. */
function findWrapperTex(node: DomNode): string | undefined {
  let wrapper: DomNode | null = node;
  for (let level = 0; wrapper && level < 4; level++) {
    const tex = getTexAttribute(wrapper) ?? wrapper.listAttributes().find(([, value]) => TEX_SYNTAX.test(value))?.[1];
    if (tex) return tex;
    wrapper = wrapper.parent && getOnlyChild(wrapper.parent) ? wrapper.parent : null;
  }
  return undefined;
}

function getTexContent(node: DomNode): string {
  const text = node.firstChild === node.lastChild && node.firstChild?.text;
  return text ? collapseWhitespace(text.replace(TEX_COMMENT, '')) : getTextContent(node);
}

/** Prefers the author's TeX, from an annotation or `alttext`, to a conversion of the MathML. */
function getMathMlLatex(math: DomNode): string {
  const isTex = (node: DomNode): boolean =>
    node.name === 'annotation' && /tex/i.test(node.getAttribute('encoding') ?? '');
  const annotation = findDescendant(math, isTex);
  return annotation ? getTexContent(annotation) : (math.getAttribute('alttext') ?? convertMathMlToLatex(math));
}

function replaceWithFormulaLeaf(node: DomNode, source: string, isDisplay: boolean): true {
  const singleLine = collapseWhitespace(stripInvisibleCharacters(source).replace(TEX_COMMENT, ''));
  const latex = singleLine.replace(/^\{\\(?:display|text)style (.*)\}$/, '$1').trim();
  node.convertToLeaf(isDisplay ? DISPLAY_FORMULA_NODE : INLINE_FORMULA_NODE, latex);
  return true;
}

/** Converts an image whose alternative text is TeX to a formula. Returns whether it did. */
export function convertFormulaImage(image: DomNode): boolean {
  const altText = image.getAttribute('alt')?.trim() ?? '';
  const hasMathClass =
    image.hints & HINT_MATH &&
    /(?:^|\s)(?:math|latex|tex)(?:\s|$)|math-fallback|latex-|formula[DI]/.test(image.className);
  if (!altText || !(hasMathClass || /[\\^_$]/.test(altText))) return false;
  const [, delimitedTex] = /^(?:\$\$?|\\[([])(.+?)(?:\$\$?|\\[)\]])$/s.exec(altText) ?? [];
  const isRendered = /[\\^]|_\{/.test(altText) && /tex|math|equation|formula/i.test(image.getAttribute('src') ?? '');
  const isTex = hasMathClass || delimitedTex || isRendered || (TEX_SYNTAX.test(altText) && !/[A-Z]:\\/.test(altText));
  if (!isTex) return false;
  const paragraph = findClosest(image.parent, (node) => node.tagFlags & TAG_BLOCK || !getOnlyChild(node), 3);
  const isAlone = paragraph && /^(?:p|div|figure|center)$/.test(paragraph.name) && getOnlyChild(paragraph);
  return replaceWithFormulaLeaf(image, delimitedTex ?? altText, Boolean(isAlone));
}

/** Converts MathML, KaTeX, MathJax or raw TeX markup to one LaTeX leaf. Returns whether it did. */
export function convertFormula(node: DomNode): boolean {
  const { name, className } = node;
  const display = node.getAttribute('display');
  if (name === 'script')
    return replaceWithFormulaLeaf(node, node.text, /display/.test(node.getAttribute('type') ?? ''));
  if (isMathMlRoot(node)) return replaceWithFormulaLeaf(node, getMathMlLatex(node), display === 'block');
  if (!(node.hints & HINT_MATH) && name !== 'mjx-container') return false;
  if (className.startsWith('MathJax')) {
    // MathJax 2 emits a preview, the rendered glyphs, and then a script with the source. Only the script is used.
    const next = findNonBlankSibling(node.next);
    if (next?.name === 'script' || (next?.className.startsWith('MathJax') && /Preview/.test(className)))
      return replaceWithFormulaLeaf(node, '', false);
  }
  const isDisplay = /display|block/i.test(className) || display === 'true' || Boolean(node.tagFlags & TAG_BLOCK);
  const attributeTex = getTexAttribute(node);
  if (attributeTex) return replaceWithFormulaLeaf(node, attributeTex, isDisplay);
  if (name === 'mjx-container' || RENDERER_CLASS.test(className)) {
    const math = findDescendant(node, isMathMlRoot, 5000);
    if (math)
      return replaceWithFormulaLeaf(node, getMathMlLatex(math), isDisplay || math.getAttribute('display') === 'block');
    const source =
      getTexAttribute(findDescendant(node, getTexAttribute, 12) ?? node) ??
      findWrapperTex(node) ??
      findDescendant(node, (inner) => inner.name === 'img', 20)?.getAttribute('alt') ??
      node.getAttribute('aria-label') ??
      (findDescendant(node, (inner) => inner.className === 'katex-html', 4)
        ? convertKatexHtml(node, convertTokenToLatex)
        : undefined);
    return source !== undefined && replaceWithFormulaLeaf(node, source, isDisplay);
  }
  if (!RAW_TEX_CLASS.test(className) || name === 'pre' || name === 'code') return false;
  const [equationNumber, otherChild] = getChildElements(node);
  if (otherChild || (equationNumber && equationNumber.className !== 'eqno')) return false;
  if (equationNumber) node.parent?.insertChild(createElement('p', getTextContent(equationNumber)), node);
  equationNumber?.remove();
  const text = getTexContent(node);
  const [, delimiter, body = ''] = /^(\\\(|\\\[|\$\$?)(.*?)(?:\\\)|\\\]|\$\$?)$/.exec(text) ?? [];
  if (delimiter) return replaceWithFormulaLeaf(node, body, delimiter === '\\[' || delimiter === '$$');
  return /[\\^_]/.test(text) && replaceWithFormulaLeaf(node, text, isDisplay);
}
