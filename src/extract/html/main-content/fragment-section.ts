import { type DomNode, findClosest, findNonBlankSibling } from '../parse/dom.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';
import { TAG_BLOCK } from '../parse/tags.ts';
import { type DomBlock, LABEL_LEVEL } from './blocks.ts';

/** The blocks from index `start` up to, but excluding, `end`. */
interface SectionRange {
  start: number;
  end: number;
  /** Where the section's container element ends. Blocks from here to `end` may be the page's footer. */
  containerEnd: number;
}

export interface FragmentSection extends SectionRange {
  /** The decoded fragment. */
  name: string;
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

const isSubheadingLevel = (level = 0, parentLevel = 1): boolean => level > parentLevel && level < LABEL_LEVEL;

/** The range of the heading at `start` with its subsections, or of the term at `start` with its descriptions. */
function getHeadingRange(blocks: DomBlock[], start: number): SectionRange {
  const { headingLevel, element } = blocks[start] as DomBlock;
  if (element.name === 'dt') {
    let last = element;
    for (let node = findNonBlankSibling(element.next); node; node = findNonBlankSibling(node.next)) {
      if (node.name === 'dt' && last.name === 'dd') break;
      last = node;
    }
    return { start, end: last.blockEnd, containerEnd: last.blockEnd };
  }
  let end = Math.max(element.blockEnd, start + 1);
  while (end < blocks.length && (blocks[end]?.headingLevel || Infinity) > headingLevel) end++;
  const container = findClosest(element.parent, (node) => node.blockEnd > start + 2 || node.blockEnd >= end);
  const isSectionElement = container?.blockStart === start && /^(?:section|details|article)$/.test(container.name);
  const containerEnd = Math.min(end, container?.blockEnd ?? end);
  if (isSectionElement) return { start, end: containerEnd, containerEnd };
  return { start, end, containerEnd: container?.name === 'body' ? start + 1 : containerEnd };
}

/** The range that a link to `target` refers to, or null if that is the whole page. */
function findTargetRange(target: DomNode, blocks: DomBlock[]): SectionRange | null {
  const { blockStart: start, blockEnd: end } = target;
  const { element, headingLevel } = blocks[start] as DomBlock;
  const isContainer = target.tagFlags & TAG_BLOCK && end > start;
  const getElementRange = ({ blockStart, blockEnd }: DomNode): SectionRange | null =>
    blockEnd - blockStart < blocks.length ? { start: blockStart, end: blockEnd, containerEnd: blockEnd } : null;
  const details = findClosest(element, (node) => node.name === 'summary', 4)?.parent;
  if (details && details.blockEnd >= end && details.blockStart >= start - 1 && !/^h[12]$/.test(element.name))
    return getElementRange(details);
  if (headingLevel === 1 && !blocks.some((block, index) => block.headingLevel === 1 && index > start)) return null;
  // A wrapper may contain only a heading and its introduction, with the subsections after it.
  const hasSubsectionsOutside = headingLevel > 1 && isSubheadingLevel(blocks[end]?.headingLevel, headingLevel);
  if (isContainer && hasSubsectionsOutside && target.name === 'div') return getHeadingRange(blocks, start);
  if (isContainer && end - start > 1 && !/^(?:header|hgroup|summary)$/.test(target.name))
    return getElementRange(target);
  if (headingLevel && (headingLevel < LABEL_LEVEL || element.name === 'dt')) return getHeadingRange(blocks, start);
  // Document converters leave a heading's anchor at the end of the preceding paragraph.
  const next = findNonBlankSibling(target.next);
  const endsParagraph = !target.firstChild && !next && target.parent?.blockEnd === start + 1;
  if (endsParagraph && isSubheadingLevel(blocks[start + 1]?.headingLevel)) return getHeadingRange(blocks, start + 1);
  // An empty anchor refers to the element after it.
  if (end === start && next && next.blockEnd - next.blockStart > 1) return getElementRange(next);
  if (isContainer && target.name !== 'p' && target.name !== 'tr') return getElementRange(target);
  // An anchor inside running text selects the section that contains it.
  const headingIndex = blocks.findLastIndex((block, index) => index < start && isSubheadingLevel(block.headingLevel));
  const range = headingIndex < 0 ? null : getHeadingRange(blocks, headingIndex);
  return range && range.end > start ? range : null;
}

/** The blocks that a URL fragment selects: a heading with its subsections, a definition, or a container element. */
export function findFragmentSection(fragment: string, page: HtmlDocument, blocks: DomBlock[]): FragmentSection | null {
  const { elementsById, body } = page;
  const rawName = fragment.split(':~:')[0] as string;
  const name = decodeFragment(rawName);
  const target =
    name && (elementsById.get(name) ?? elementsById.get(rawName) ?? elementsById.get(`user-content-${name}`));
  if (!target || !blocks[target.blockStart] || !findClosest(target, (node) => node === body, Infinity)) return null;
  const range = findTargetRange(target, blocks);
  return range && { name, ...range };
}
