import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { isLowContrast, parseColor, UNKNOWN_COLOR, WHITE } from '../html/normalize/css/css-color.ts';
import { findChild, getAttribute, getLocalName, listAncestors, listChildren, listDescendants } from '../xml.ts';
import { isCodeStyleName, markCodeBlocks, type Paragraph } from './code-paragraphs.ts';
import {
  encodeMarker,
  getPrefix,
  isMonospaceFont,
  MARKERS,
  MAX_UNREADABLE_POINTS,
  type PartEditor,
} from './part-editor.ts';

const MAX_STYLE_DEPTH = 20;
/** Word's default indent of 720 twips becomes four spaces. */
const TWIPS_PER_SPACE = 180;
const RUN_CHARACTERS: Record<string, string> = { tab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const SCRIPT_TAGS = new Map<string | undefined, 'sup' | 'sub'>([
  ['superscript', 'sup'],
  ['subscript', 'sub'],
]);
const NON_CODE_ELEMENTS = [
  'hyperlink',
  'fldChar',
  'fldSimple',
  'drawing',
  'pict',
  'object',
  'footnoteReference',
  'endnoteReference',
  'oMath',
  'numPr',
];

const getValue = (element: Element | undefined): string | undefined => getAttribute(element, 'val');
const isEnabled = (toggle: Element | undefined): boolean =>
  toggle !== undefined && !/^(?:0|false|off)$/.test(getValue(toggle) ?? '');
const parseHexColor = (digits = ''): number => parseColor(`#${digits.toLowerCase()}`);
const findAncestor = (element: Element, localName: string): Element | undefined =>
  listAncestors(element).find((ancestor) => getLocalName(ancestor) === localName);

/** The styles of a document. A chain is a list of elements that hold properties, the most specific first. */
class WordStyles {
  readonly #stylesById: Map<string | undefined, Element>;
  readonly #defaultStyleId: string | undefined;
  readonly #documentDefaults: Element[];

  constructor(root: Element | undefined) {
    const styles = listChildren(root, 'style');
    this.#stylesById = new Map(styles.map((style) => [getAttribute(style, 'styleId') ?? '', style]));
    const isDefault = (style: Element): boolean =>
      getAttribute(style, 'type') === 'paragraph' && /^(?:1|true|on)$/.test(getAttribute(style, 'default') ?? '');
    this.#defaultStyleId = getAttribute(styles.find(isDefault), 'styleId');
    this.#documentDefaults = listChildren(findChild(root, 'docDefaults'));
  }

  listStyles(styleId: string | undefined): Element[] {
    const chain: Element[] = [];
    let style = this.#stylesById.get(styleId);
    for (; style && chain.length < MAX_STYLE_DEPTH; style = this.#stylesById.get(getValue(findChild(style, 'basedOn'))))
      chain.push(style);
    return chain;
  }

  getParagraphChain(paragraph: Element): Element[] {
    const styleId = getValue(findChild(paragraph, 'pPr', 'pStyle')) ?? this.#defaultStyleId;
    return [paragraph, ...this.listStyles(styleId), ...this.#documentDefaults];
  }
}

/** @param path The last item is the name of an attribute. */
function findProperty(chain: Element[], ...path: string[]): string | undefined {
  for (const holder of chain) {
    const value = getAttribute(findChild(holder, ...path.slice(0, -1)), path.at(-1) ?? '');
    if (value !== undefined) return value;
  }
  return undefined;
}

/** Returns the color behind a run, or `UNKNOWN_COLOR` if a table style, a shape or a picture may provide one. */
function getBackground(run: Element, chain: Element[], pageColor: number, styles: WordStyles): number {
  if ((findProperty(chain, 'rPr', 'highlight', 'val') ?? 'none') !== 'none') return UNKNOWN_COLOR;
  const ancestors = listAncestors(run);
  const shadings = [
    ...['rPr', 'pPr'].map((name) => chain.map((holder) => findChild(holder, name, 'shd')).find(Boolean)),
    ...ancestors.map((ancestor) => findChild(ancestor, 'tcPr', 'shd') ?? findChild(ancestor, 'tblPr', 'shd')),
  ];
  for (const shading of shadings) {
    if (!/^(?:clear|nil)$/.test(getValue(shading) ?? 'clear')) return UNKNOWN_COLOR;
    const fill = getAttribute(shading, 'fill') ?? 'auto';
    if (fill !== 'auto') return parseHexColor(fill);
  }
  const tableStyles = ancestors.flatMap((ancestor) =>
    styles.listStyles(getValue(findChild(ancestor, 'tblPr', 'tblStyle'))),
  );
  const isShaded = tableStyles.some((style) => listDescendants(style, 'shd').length > 0);
  return isShaded || findAncestor(run, 'txbxContent') ? UNKNOWN_COLOR : pageColor;
}

function isHiddenRun(run: Element, chain: Element[], pageColor: number, styles: WordStyles): boolean {
  if (isEnabled(chain.map((holder) => findChild(holder, 'rPr', 'vanish')).find(Boolean))) return true;
  // A picture or a footnote reference is visible in any font.
  if (!findChild(run, 't')) return false;
  if (Number(findProperty(chain, 'rPr', 'sz', 'val')) / 2 <= MAX_UNREADABLE_POINTS) return true;
  const color = parseHexColor(findProperty(chain, 'rPr', 'color', 'val'));
  return color !== UNKNOWN_COLOR && isLowContrast(color, getBackground(run, chain, pageColor, styles));
}

const getRunText = (run: Element): string =>
  listChildren(run)
    .map((child) => (getLocalName(child) === 't' ? textContent(child) : (RUN_CHARACTERS[getLocalName(child)] ?? '')))
    .join('');

/** Excludes deleted runs, and those of a text box, which has its own paragraphs. */
const listRuns = (parent: Element): Element[] =>
  listChildren(parent).flatMap((child) => {
    const name = getLocalName(child);
    return name === 'r'
      ? [child]
      : ['pPr', 'del', 'moveFrom', 'oMath', 'oMathPara'].includes(name)
        ? []
        : listRuns(child);
  });

function formatRun(element: Element, text: string): string {
  const prefix = getPrefix(element);
  return `<${prefix}r><${prefix}t>${text}</${prefix}t></${prefix}r>`;
}

function editParagraph(element: Element, editor: PartEditor, pageColor: number, styles: WordStyles): Paragraph {
  const paragraphChain = styles.getParagraphChain(element);
  const styleName = findProperty(paragraphChain, 'name', 'val') ?? '';
  const hasCodeStyle = isCodeStyleName(styleName);
  const hasMonospaceFont = (chain: Element[]): boolean =>
    isMonospaceFont(findProperty(chain, 'rPr', 'rFonts', 'ascii'));
  const hasMonospaceStyle = hasMonospaceFont(paragraphChain);
  let [text, hasProportionalText] = ['', false];
  for (const run of listRuns(element)) {
    const chain = [run, ...styles.listStyles(getValue(findChild(run, 'rPr', 'rStyle'))), ...paragraphChain];
    if (isHiddenRun(run, chain, pageColor, styles)) {
      editor.replaceNode(run, '');
      continue;
    }
    const runText = getRunText(run);
    text += runText;
    const isCode = hasMonospaceFont(chain);
    hasProportionalText ||= !isCode && runText.trim() !== '';
    const tag = isCode && !hasMonospaceStyle ? 'code' : SCRIPT_TAGS.get(findProperty(chain, 'rPr', 'vertAlign', 'val'));
    if (tag) for (const child of listChildren(run, 't')) editor.wrapContent(child, tag);
  }
  // Each of Word's styles "List Bullet 2" to "List Number 5" is the first level of a separate list.
  const listDepth = /^list (?:bullet|number) ([2-5])$/i.exec(styleName)?.[1];
  const properties = findChild(element, 'pPr');
  if (listDepth && properties && text && !findChild(properties, 'numPr'))
    editor.insertAfter(properties, formatRun(element, encodeMarker(MARKERS.listDepth, listDepth)));
  const isMonospace =
    (hasCodeStyle || !hasProportionalText) &&
    Number(findProperty(paragraphChain, 'pPr', 'outlineLvl', 'val') ?? 9) === 9 &&
    listDescendants(element, ...NON_CODE_ELEMENTS).length === 0;
  const getIndent = (name: string): number => Number(findProperty([element], 'pPr', 'ind', name)) || 0;
  const spaceCount = Math.round(
    (getIndent('left') + getIndent('start') + getIndent('firstLine') - getIndent('hanging')) / TWIPS_PER_SPACE,
  );
  return { element, text: ' '.repeat(Math.max(0, Math.min(80, spaceCount))) + text, isMonospace, hasCodeStyle };
}

/** Edits the body, the footnotes or the endnotes of a Word document. */
export function editWordPart(root: Element, editor: PartEditor, stylesRoot: Element | undefined): void {
  const styles = new WordStyles(stylesRoot);
  const hasBackdrop = /behindDoc=["'](?:1|true)|z-index:-/.test(editor.xml);
  const pageColor = hasBackdrop
    ? UNKNOWN_COLOR
    : parseHexColor(getAttribute(findChild(root, 'background'), 'color') ?? WHITE.toString(16));
  const paragraphs = listDescendants(root, 'p')
    .filter((element) => getPrefix(element) === getPrefix(root))
    .map((element) => editParagraph(element, editor, pageColor, styles));
  markCodeBlocks(
    paragraphs,
    editor,
    (element, text) => `<${element.name}>${formatRun(element, text)}</${element.name}>`,
  );
  for (const row of listDescendants(root, 'tr'))
    if (findChild(row, 'trPr', 'del') || isEnabled(findChild(row, 'trPr', 'hidden'))) editor.replaceNode(row, '');
  for (const link of listDescendants(root, 'hyperlink')) {
    const anchor = getAttribute(link, 'id') && getAttribute(link, 'anchor');
    if (anchor && link.firstChild)
      editor.insertBefore(link.firstChild, formatRun(link, encodeMarker(MARKERS.anchor, anchor)));
  }
}
