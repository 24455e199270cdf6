import {
  CONTAINS_TEXT,
  createElement,
  type DomNode,
  findDescendants,
  getTextContent,
  IS_ARIA_HIDDEN,
} from '../parse/dom.ts';
import { parseHtml } from '../parse/parse-html.ts';
import { Stylesheet } from './css/stylesheet.ts';

/** A drawing with fewer labels is a logo or an icon. */
const MIN_LABEL_COUNT = 3;
const MIN_SIZE_PX = 40;
const HIDING_ATTRIBUTE =
  /^(?:display=none|visibility=hidden|(?:fill-)?opacity=0?\.?0*$|font-size=[012](?:px)?$|fill=transparent|[xy]=-\d{3})/;

/** The markup inside `svg`, up to the next `svg` tag. The parser skips it, because most drawings are icons. */
function getSvgSource({ attributeTable, attributesStart, attributesEnd }: DomNode): string {
  if (!attributeTable || attributesEnd === attributesStart) return '';
  const { html, offsets } = attributeTable;
  const svgTag = /<\/?svg/gi;
  svgTag.lastIndex = html.indexOf('>', offsets[attributesEnd - 1] || offsets[attributesEnd - 3]) + 1;
  return html.slice(svgTag.lastIndex, svgTag.exec(html)?.index);
}

/** Returns the visible text labels of a diagram in source order, or [] if `svg` is not a diagram. */
function readDiagramLabels(svg: DomNode): string[] {
  const isSmall = (name: string): boolean =>
    /^[\d.]+(?:px)?$/.test(svg.getAttribute(name) ?? '') &&
    Number.parseFloat(svg.getAttribute(name) ?? '') < MIN_SIZE_PX;
  if (svg.flags & IS_ARIA_HIDDEN || isSmall('width') || isSmall('height')) return [];
  const source = getSvgSource(svg);
  if (!/<text|<foreignObject/.test(source)) return [];
  // The XML declaration makes the parser honor self-closing tags.
  const drawing = parseHtml(`<?xml?>${source}`);
  const stylesheet = new Stylesheet(drawing);
  const isHidden = (node: DomNode): unknown => {
    if (/^(?:defs|symbol|clippath|mask|pattern|desc|metadata)$/.test(node.name)) return true;
    const style = node.name === '#text' ? undefined : stylesheet.getStyle(node);
    if (style && (style.box !== 'visible' || style.isInvisible || style.hasTinyFont)) return true;
    return node.listAttributes().some((attribute) => HIDING_ATTRIBUTE.test(attribute.join('=')));
  };
  for (const node of findDescendants(drawing.body, isHidden)) node.remove();
  const labels = findDescendants(drawing.body, ({ name }) => name === 'text' || name === 'foreignobject')
    .map((label) => getTextContent(label))
    .filter(Boolean);
  return labels.length < MIN_LABEL_COUNT ? [] : labels;
}

/** Converts a diagram to a paragraph of its labels, and an accepted answer's icon to an empty marker. Returns whether it did. */
export function convertSvg(svg: DomNode): boolean {
  const name = svg.getAttribute('aria-label') ?? getTextContent(svg, 40);
  if (/accepted|answer|solution/i.test(name)) {
    svg.setTagName('span');
    svg.removeChildren();
    svg.info = name;
    return true;
  }
  const labels = readDiagramLabels(svg);
  if (!labels.length) return false;
  svg.setTagName('p');
  svg.removeChildren();
  svg.adoptChildren(createElement('p', `Diagram labels: ${labels.join(' · ')}`));
  svg.flags |= CONTAINS_TEXT;
  return true;
}
