import { type ChildNode, type Element, isTag, isText } from 'domhandler';
import { isLowContrast, parseColor, UNKNOWN_COLOR, WHITE } from '../html/normalize/css/css-color.ts';
import { findChild, getAttribute, getLocalName, listAncestors, listChildren, listDescendants } from '../xml.ts';
import { isCodeStyleName, markCodeBlocks, type Paragraph } from './code-paragraphs.ts';
import {
  encodeMarker,
  getScriptTag,
  isMonospaceFont,
  MARKERS,
  MAX_UNREADABLE_POINTS,
  type PartEditor,
} from './part-editor.ts';

const MAX_STYLE_DEPTH = 20;
const MAX_REPEAT_COUNT = 16_384;
const STYLE_FAMILIES: Record<string, string> = {
  p: 'paragraph',
  h: 'paragraph',
  span: 'text',
  a: 'text',
  page: 'drawing-page',
};
const SPECIAL_CHARACTERS: Record<string, string> = { s: ' ', tab: '\t', 'line-break': '\n' };

class OpenDocumentStyles {
  readonly #stylesByKey: Map<string, Element>;
  readonly #propertiesByElement = new Map<Element, Record<string, string | undefined>>();

  constructor(roots: (Element | undefined)[]) {
    const styles = roots.flatMap((root) => listChildren(root)).flatMap((section) => listChildren(section, 'style'));
    this.#stylesByKey = new Map(
      styles.map((style) => [`${getAttribute(style, 'family')} ${getAttribute(style, 'name')}`, style]),
    );
  }

  /** The element's style, followed by its ancestors. */
  listStyles(element: Element): Element[] {
    const family = STYLE_FAMILIES[getLocalName(element)] ?? getLocalName(element);
    const chain: Element[] = [];
    let style = this.#stylesByKey.get(`${family} ${getAttribute(element, 'style-name')}`);
    for (
      ;
      style && chain.length < MAX_STYLE_DEPTH;
      style = this.#stylesByKey.get(`${family} ${getAttribute(style, 'parent-style-name')}`)
    )
      chain.push(style);
    return chain;
  }

  /** Returns the properties of `element` by local name, with those that it inherits. */
  getProperties(element: Element): Record<string, string | undefined> {
    return this.#propertiesByElement.getOrInsertComputed(element, () => {
      const properties = element.parent && isTag(element.parent) ? { ...this.getProperties(element.parent) } : {};
      // A shape's fill and the shapes behind it are not resolved.
      if (/^(?:frame|custom-shape|page)$/.test(getLocalName(element))) properties['background-color'] = 'unknown';
      for (const { attribs } of this.listStyles(element)
        .toReversed()
        .flatMap((style) => listChildren(style)))
        for (const [name, value] of Object.entries(attribs))
          if (value !== 'transparent') properties[getLocalName({ name })] = value;
      return properties;
    });
  }
}

function isHiddenText(properties: Record<string, string | undefined>, pageColor: number): boolean {
  const { display, color = '', 'font-size': fontSize = '', 'background-color': background } = properties;
  if (display === 'none' || (fontSize.endsWith('pt') && Number.parseFloat(fontSize) <= MAX_UNREADABLE_POINTS))
    return true;
  if (properties['use-window-font-color'] === 'true') return false;
  return isLowContrast(parseColor(color.toLowerCase()), background ? parseColor(background.toLowerCase()) : pageColor);
}

function editParagraph(element: Element, editor: PartEditor, styles: OpenDocumentStyles, pageColor: number): Paragraph {
  const hasCodeStyle = styles
    .listStyles(element)
    .some((style) => isCodeStyleName(getAttribute(style, 'name')?.replaceAll('_20_', ' ') ?? ''));
  let [text, isMonospace] = [
    '',
    getLocalName(element) === 'p' && getLocalName(listAncestors(element)[0] ?? element) !== 'list-item',
  ];
  const visitNode = (node: ChildNode, parent: Element): void => {
    const properties = styles.getProperties(parent);
    if (isText(node) && isHiddenText(properties, pageColor)) editor.replaceNode(node, '');
    else if (isText(node)) {
      text += node.data.replace(/[ \t\r\n]+/g, ' ');
      isMonospace &&=
        hasCodeStyle || !node.data.trim() || isMonospaceFont(properties['font-name'] ?? properties['font-family']);
    }
    if (!isTag(node)) return;
    const name = getLocalName(node);
    const character = SPECIAL_CHARACTERS[name];
    if (character) text += character.repeat(Math.max(1, Math.min(200, Number(getAttribute(node, 'c')) || 1)));
    else if (name === 'hidden-text' && getAttribute(node, 'is-hidden') !== 'false') editor.replaceNode(node, '');
    else if (name === 'hidden-paragraph' && getAttribute(node, 'is-hidden') !== 'false')
      editor.replaceNode(element, '');
    else {
      const { 'text-position': position = '', 'font-name': font } = styles.getProperties(node);
      const isInlineCode = isMonospaceFont(font) && !isMonospaceFont(properties['font-name']);
      const tag = isInlineCode
        ? 'code'
        : getScriptTag(Number.parseFloat(position.replace('super', '1').replace('sub', '-1')));
      if (name === 'span' && tag && (isInlineCode || position !== properties['text-position']))
        editor.wrapContent(node, tag);
      isMonospace &&= !/^(?:a|note|frame|annotation)$/.test(name);
      // A note and a frame have their own paragraphs.
      if (name !== 'p' && name !== 'h') for (const child of node.children) visitNode(child, node);
    }
  };
  for (const child of element.children) visitNode(child, element);
  return { element, text, isMonospace, hasCodeStyle };
}

const isCollapsed = (element: Element): boolean => (getAttribute(element, 'visibility') ?? 'visible') !== 'visible';
const getRepeatCount = (element: Element): number =>
  Math.max(1, Math.min(MAX_REPEAT_COUNT, Number(getAttribute(element, 'number-columns-repeated')) || 1));

/** Empties the cells of hidden columns. */
function editHiddenColumns(table: Element, editor: PartEditor): void {
  const hiddenColumns = new Set<number>();
  let columnCount = 0;
  for (const column of listDescendants(table, 'table-column')) {
    const end = Math.min(MAX_REPEAT_COUNT, columnCount + getRepeatCount(column));
    for (; columnCount < end; columnCount++) if (isCollapsed(column)) hiddenColumns.add(columnCount);
  }
  for (const row of hiddenColumns.size > 0 ? listDescendants(table, 'table-row') : []) {
    let index = 0;
    for (const cell of listChildren(row)) {
      if (hiddenColumns.has(index) && getRepeatCount(cell) === 1) editor.replaceNode(cell, `<${cell.name}/>`);
      index += getRepeatCount(cell);
    }
  }
}

/** Edits the `content.xml` of a text, a spreadsheet or a presentation. */
export function editOpenDocumentPart(root: Element, editor: PartEditor, stylesRoot: Element | undefined): void {
  const styles = new OpenDocumentStyles([stylesRoot, root]);
  const body = findChild(root, 'body');
  const hasPageFill = listDescendants(stylesRoot, 'page-layout-properties').some(
    (layout) =>
      /^(?!transparent|#ffffff)./.test(getAttribute(layout, 'background-color') ?? '') ||
      /^(?!none)./.test(getAttribute(layout, 'fill') ?? ''),
  );
  // A spreadsheet's cell can inherit its background from its column.
  const pageColor =
    hasPageFill || !findChild(body, 'text') || editor.xml.includes('run-through="background"') ? UNKNOWN_COLOR : WHITE;
  const paragraphs = listDescendants(body, 'p', 'h').map((element) =>
    editParagraph(element, editor, styles, pageColor),
  );
  if (!findChild(body, 'spreadsheet'))
    markCodeBlocks(paragraphs, editor, ({ name }, text) => `<${name}>${text}</${name}>`);
  for (const element of listDescendants(body, 'section', 'table', 'table-row')) {
    const isHiddenSection =
      getAttribute(element, 'display') === 'none' || getAttribute(element, 'is-hidden') === 'true';
    if (isHiddenSection || isCollapsed(element) || styles.getProperties(element).display === 'false')
      editor.replaceNode(element, '');
    else if (getLocalName(element) === 'table') editHiddenColumns(element, editor);
  }
  for (const page of listChildren(findChild(body, 'presentation'), 'page')) {
    const marker = encodeMarker(MARKERS.slide, styles.getProperties(page).visibility === 'hidden' ? 'hidden' : '');
    // anydoc puts the titles of a page first.
    const frame = `<draw:frame presentation:class="title"><draw:text-box><text:p>${marker}</text:p></draw:text-box></draw:frame>`;
    if (page.firstChild) editor.insertBefore(page.firstChild, frame);
  }
}
