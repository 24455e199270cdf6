// Structural rules for technical text, where a missing line costs more than an extra one.

import { type DomNode, findClosest, findDescendant, getTextContent } from '../parse/dom.ts';
import type { BlockSelection } from './block-selection.ts';
import type { PrefixSums } from './prefix-sums.ts';
import { type DomRegion, IN_CALLOUT } from './regions.ts';
import { LIMITS, MIN_PROBABILITY } from './thresholds.ts';

const FOOTER_TEXT =
  /^(?:was this (?:\w+ )?(?:helpful|useful)\W*$|(?:copyright )?©|(?:generated (?:on|by)|last updated) .*\d)/i;
const FOOTER_LINK = /^(?:edit (?:this page|on git\w+)|\W*(?:previous|next)(?: page)?\W*$)/i;
const MAX_FOOTER_BLOCKS = 8;

/** The content root. In documentation that can be one long section, so it is extended over plausible text around it. */
function findDocumentationBody(selection: BlockSelection): DomRegion {
  let body = selection.findContentRoot();
  if (!selection.isDocumentation) return body;
  const { stats } = selection;
  const contentWords = stats.sumBlocks(
    ({ wordCount, element }, index) => wordCount * (element.name === '#code' ? 1 : selection.getProbability(index)),
  );
  for (let ancestor = body.enclosing; ancestor.parent; ancestor = ancestor.enclosing) {
    const sumAdded = (sums: PrefixSums): number => sums.sumRange(ancestor) - sums.sumRange(body);
    const addedWords = sumAdded(stats.words);
    const isPlausible = sumAdded(contentWords) > MIN_PROBABILITY.documentationBody * addedWords;
    if (isPlausible && sumAdded(stats.linkWords) < 0.5 * addedWords) body = ancestor;
  }
  return body;
}

/** Keeps code, formulas and callouts inside the content, and in documentation also its other text and references. */
export function keepTechnicalText(selection: BlockSelection): void {
  const { keepMask, isDocumentation } = selection;
  const body = findDocumentationBody(selection);
  const first = keepMask.indexOf(1, body.blockStart);
  const last = isDocumentation ? body.blockEnd : keepMask.lastIndexOf(1);
  for (let index = body.blockStart; index < body.blockEnd; index++) {
    if (keepMask[index] || selection.isReaderComment(index, body)) continue;
    if (selection.isBoilerplate(index, body) && !(index < last && selection.isSideNote(index, body))) continue;
    const { element, samePageLinkCount } = selection.getBlock(index);
    const probability = selection.getProbability(index);
    const isCallout = selection.getRegion(index).landmarks & IN_CALLOUT && (isDocumentation || probability > 0.1);
    const isText = !selection.isMostlyLinks(index) || (index > first && !samePageLinkCount && body !== selection.root);
    const isDocumentationText = isDocumentation && isText && probability > MIN_PROBABILITY.documentationText;
    if (element.name === '#code' || element.name === '#display' || isCallout || isDocumentationText)
      keepMask[index] = 1;
  }
}

/** In documentation, keeps table rows between kept text, and the content of a section whose heading alone is kept. */
export function keepSectionContent(selection: BlockSelection): void {
  if (!selection.isDocumentation) return;
  const { keepMask, stats } = selection;
  const keptWords = selection.sumKeptWords();
  const body = findDocumentationBody(selection);
  for (let start = body.blockStart, end = start + 1; start < body.blockEnd; start = end++) {
    while (end < body.blockEnd && !selection.getBlock(end).headingLevel) end++;
    const hasKeptHeading = keepMask[start] && selection.getBlock(start).headingLevel && start !== stats.titleIndex;
    const isEmptySection = hasKeptHeading && !keptWords.sumSlice(start + 1, end);
    for (let index = start + 1; index < end; index++) {
      const isBetweenKeptText = keptWords.sumSlice(body.blockStart, index) && keptWords.sumSlice(index, body.blockEnd);
      const isInnerRow = isBetweenKeptText && selection.getRegion(index).node.name === 'tr';
      if (!isInnerRow && (!isEmptySection || selection.isTocEntry(index))) continue;
      if (selection.isBoilerplate(index, body) || selection.isReaderComment(index, body)) continue;
      if (selection.getProbability(index) > MIN_PROBABILITY.documentationSection) keepMask[index] = 1;
    }
  }
}

/** Keeps the short summary between a documentation page's title and its body. */
export function keepPageSummary(selection: BlockSelection): void {
  const { titleIndex } = selection.stats;
  if (!selection.isDocumentation || titleIndex < 0) return;
  const bodyStart = selection.findContentRoot().blockStart;
  if (bodyStart - titleIndex > 1 + LIMITS.maxGapBlocks) return;
  for (let index = titleIndex + 1; index < bodyStart; index++) {
    const isText = !selection.isMostlyLinks(index) && !selection.isBoilerplate(index, selection.root);
    if (isText && selection.getProbability(index) > MIN_PROBABILITY.gap) selection.keepMask[index] = 1;
  }
}

/** Drops the feedback prompt, the imprint and the "edit", "previous" and "next" links at the end of a documentation page. */
export function dropDocumentationFooter(selection: BlockSelection): void {
  if (!selection.isDocumentation) return;
  const { keepMask } = selection;
  const last = keepMask.lastIndexOf(1);
  for (let index = Math.max(keepMask.indexOf(1) + 1, last - MAX_FOOTER_BLOCKS); index <= last; index++) {
    const { textContainer, wordCount, linkChars } = selection.getBlock(index);
    if (!keepMask[index] || wordCount > 20) continue;
    const text = getTextContent(textContainer, 60);
    if (!FOOTER_TEXT.test(text) && !(linkChars && FOOTER_LINK.test(text))) continue;
    keepMask.fill(0, index, findClosest(textContainer, (node) => node.name === 'a', 4)?.blockEnd ?? index + 1);
  }
}

export const isPagerLink = (node: DomNode): boolean =>
  node.name === 'a' &&
  /^(?:[npu]|next|prev|up)$/.test(node.getAttribute('accesskey') ?? node.getAttribute('rel') ?? '');

/** Drops a manual's "previous", "up" and "next" links, and lists of links above the title, such as a version switcher. */
export function dropManualNavigation(selection: BlockSelection): void {
  if (!selection.isDocumentation) return;
  const { keepMask, stats } = selection;
  const { titleIndex } = stats;
  const isTitleFirst = !keepMask.some(
    (isKept, index) => isKept && index < titleIndex && stats.proseWords.getValue(index) > 0,
  );
  selection.blocks.forEach(({ linkChars, linkCount, wordCount, element, headingLevel }, index) => {
    const isLine = linkChars && wordCount < 40 && !headingLevel && element.blockEnd - element.blockStart === 1;
    if (!keepMask[index] || !linkChars) return;
    const isSwitcher = isTitleFirst && index < titleIndex && !headingLevel && linkCount * 4 > wordCount;
    if (isSwitcher && !(selection.getRegion(index).landmarks & IN_CALLOUT)) keepMask[index] = 0;
    if (!isLine || !findDescendant(element, isPagerLink, 12)) return;
    const table = element.name === 'tr' ? findClosest(element, ({ name }) => name === 'table', 3) : null;
    const pager = table && table.blockEnd - table.blockStart < 4 ? table : element;
    keepMask.fill(0, pager.blockStart, pager.blockEnd);
  });
}
