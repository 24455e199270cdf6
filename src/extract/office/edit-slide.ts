import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { isLowContrast, parseColor, TRANSPARENT, UNKNOWN_COLOR, WHITE } from '../html/normalize/css/css-color.ts';
import { findChild, getAttribute, getLocalName, listAncestors, listChildren, listDescendants } from '../xml.ts';
import { markCodeBlocks, type Paragraph } from './code-paragraphs.ts';
import {
  encodeMarker,
  getPrefix,
  getScriptTag,
  isMonospaceFont,
  MARKERS,
  MAX_UNREADABLE_POINTS,
  type PartEditor,
} from './part-editor.ts';
import type { PackageParts } from './read-parts.ts';

const DRAWING_NAMESPACE = 'http://schemas.openxmlformats.org/drawingml/2006/main';
const SHAPES = ['sp', 'grpSp', 'pic', 'graphicFrame', 'cxnSp'];

/** What a presentation's other parts determine about each slide. */
interface SlideContext {
  /** The background of a slide that has no decoration of its own. */
  color: number;
  width: number;
  height: number;
}

/** Markup by which a slide, a layout or a master can put a color other than the theme's background behind a text. */
const DECORATION_PATTERNS = [
  /<\w+:(?:pic|blipFill|tbl|style|bgPr)[\s>]/,
  /Geom>\s*<\w+:(?:solid|grad|patt)Fill/,
  /bg1="(?!lt1)/,
  /<\w+:bgRef(?: idx="(?!1001)|[^>]*>\s*<\w+:\w+ val="(?!bg1))/,
];
const hasDecoration = (xml: string): boolean => DECORATION_PATTERNS.some((pattern) => pattern.test(xml));

export function readSlideContext(parts: PackageParts): SlideContext {
  const size = findChild(parts.parseFirst('presentation'), 'sldSz');
  const readTexts = (...rootNames: string[]): string[] =>
    parts.listPaths(...rootNames).map((path) => parts.readText(path));
  const isWhite =
    size !== undefined &&
    !readTexts('sldMaster', 'sldLayout').some(hasDecoration) &&
    readTexts('theme').every((xml) => /:lt1>\s*<[^<>]*"FFFFFF"/i.test(xml));
  return {
    color: isWhite ? WHITE : UNKNOWN_COLOR,
    width: Number(getAttribute(size, 'cx')),
    height: Number(getAttribute(size, 'cy')),
  };
}

/** Resolves an explicit color, and the theme's background color. */
function getFillColor(properties: Element | undefined, slideColor: number): number {
  const [color] = listChildren(findChild(properties, 'solidFill'));
  if (Number(getAttribute(findChild(color, 'alpha'), 'val')) < 5000) return TRANSPARENT;
  if (listChildren(color).length > 0) return UNKNOWN_COLOR;
  const value = getAttribute(color, 'val');
  return value === 'bg1' ? slideColor : parseColor(`#${value?.toLowerCase()}`);
}

/** The coordinates of a shape in a group are relative to the group, so only a top-level shape is tested. */
function isOffSlide(shape: Element, { width, height }: SlideContext): boolean {
  const transform = findChild(shape, 'spPr', 'xfrm') ?? findChild(shape, 'grpSpPr', 'xfrm') ?? findChild(shape, 'xfrm');
  const isOutside = (axis: string, size: number): boolean => {
    const start = Number(getAttribute(findChild(transform, 'off'), axis));
    return start > size || start + Number(getAttribute(findChild(transform, 'ext'), `c${axis}`)) < 0;
  };
  return (
    getLocalName(listAncestors(shape)[0] ?? shape) === 'spTree' && (isOutside('x', width) || isOutside('y', height))
  );
}

function isHiddenRun(run: Element, slideColor: number): boolean {
  const properties = findChild(run, 'rPr');
  if (Number(getAttribute(properties, 'sz')) / 100 <= MAX_UNREADABLE_POINTS) return true;
  if (findChild(properties, 'highlight') || findChild(properties, 'ln', 'solidFill')) return false;
  const shapeColor = listAncestors(run)
    .map((ancestor) => findChild(ancestor, 'spPr'))
    .find((each) => findChild(each, 'solidFill'));
  return (
    Boolean(findChild(properties, 'noFill')) ||
    isLowContrast(getFillColor(properties, slideColor), shapeColor ? getFillColor(shapeColor, slideColor) : slideColor)
  );
}

function editParagraph(element: Element, editor: PartEditor, slideColor: number): Paragraph {
  let [text, isMonospace] = ['', listDescendants(element, 'hlinkClick').length === 0];
  for (const child of listChildren(element)) {
    const name = getLocalName(child);
    if (name === 'br') text += '\n';
    else if (name !== 'r' && name !== 'fld') continue;
    else if (isHiddenRun(child, slideColor)) editor.replaceNode(child, '');
    else {
      const runText = textContent(listChildren(child, 't'));
      text += runText;
      const tag = getScriptTag(Number(getAttribute(findChild(child, 'rPr'), 'baseline')));
      if (tag) for (const textElement of listChildren(child, 't')) editor.wrapContent(textElement, tag);
      isMonospace &&= !runText.trim() || isMonospaceFont(getAttribute(findChild(child, 'rPr', 'latin'), 'typeface'));
    }
  }
  return { element, text, isMonospace };
}

/** Edits a slide or its notes. A slide starts with a marker, which says whether it is hidden. */
export function editSlidePart(root: Element, editor: PartEditor, context: SlideContext): void {
  const isSlide = getLocalName(root) === 'sld';
  const isHiddenSlide = /^(?:0|false)$/.test(getAttribute(root, 'show') ?? '');
  const slideColor = hasDecoration(editor.xml) ? UNKNOWN_COLOR : context.color;
  const formatParagraph = (text: string): string =>
    `<p xmlns="${DRAWING_NAMESPACE}"><pPr><buNone/></pPr><r><t>${text}</t></r></p>`;
  const hasMotion = editor.xml.includes('animMotion');
  for (const shape of listDescendants(root, ...SHAPES)) {
    const properties = findChild(listChildren(shape)[0], 'cNvPr');
    const isHidden = /^(?:1|true)$/.test(getAttribute(properties, 'hidden') ?? '');
    // An animation can move a shape onto the slide.
    if (isHidden || (isSlide && !hasMotion && isOffSlide(shape, context))) editor.replaceNode(shape, '');
  }
  const paragraphs = listDescendants(root, 'p').map((element) => editParagraph(element, editor, slideColor));
  markCodeBlocks(paragraphs, editor, (_element, text) => formatParagraph(text));
  const shapeTree = findChild(root, 'cSld', 'spTree');
  if (!isSlide || !shapeTree) return;
  const prefix = getPrefix(root);
  const marker = formatParagraph(encodeMarker(MARKERS.slide, isHiddenSlide ? 'hidden' : ''));
  const markerShape = `<${prefix}sp><${prefix}txBody>${marker}</${prefix}txBody></${prefix}sp>`;
  if (shapeTree.firstChild) editor.insertBefore(shapeTree.firstChild, markerShape);
  else editor.replaceNode(shapeTree, `<${shapeTree.name}>${markerShape}</${shapeTree.name}>`);
}
