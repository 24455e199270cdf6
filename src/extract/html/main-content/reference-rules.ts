// Structural rules for API references and contents pages. Their content is mostly links, which a classifier drops.

import { HINT_OVERLAY, HINT_PROMOTION, HINT_SIGNATURE } from '../parse/class-hints.ts';
import { type DomNode, findClosest, findDescendant, getTextContent } from '../parse/dom.ts';
import type { BlockSelection } from './block-selection.ts';
import { type DomBlock, isAnchoredHeading, LABEL_LEVEL } from './blocks.ts';
import { isPagerLink } from './documentation-rules.ts';
import { type DomRegion, IN_ASIDE, IN_CALLOUT, IN_DIALOG, IN_FOOTER, IN_HEADER, IN_MAIN, IN_NAV } from './regions.ts';
import { LIMITS } from './thresholds.ts';

const PERIPHERAL_LANDMARKS = IN_NAV | IN_ASIDE | IN_FOOTER | IN_DIALOG;
/** A call, a qualified name, a return type, a generic type or a typed property. */
const SIGNATURE_TEXT =
  /\w(?:<.*>)?\((?!s\)).*\)|\w ?:: ?[\w([]|\) ?(?:->|=>|→)|\w<[A-Z].*>|^(?:(?:va[lr]|let|const|readonly|static) )*[a-z_]\w*\??: [A-Z]\w+\S*$|^(?:public|protected|pub|def|fun|func|fn) \w/;
const CONTENTS_MARKUP =
  /\btoc|toc\b|contents|chapters|subpages|child(?:ren|[-_]?(?:pages|links))|section-index|doccard/i;
const CONTENTS_LABEL =
  /^(?:(?:table of )?contents|in this (?:chapter|section|part|guide)|(?:sub)?(?:topics|sections|chapters|pages))\W*$/i;

/** The smallest region that contains the page's title and its content. Null if the page has no title. */
function findTitledRegion(selection: BlockSelection): DomRegion | null {
  const { titleIndex, words } = selection.stats;
  if (titleIndex < 0 || selection.isDiscussion) return null;
  let region = selection.findContentRoot();
  while (region.parent && (!region.containsBlock(titleIndex) || region.blockEnd <= titleIndex + 2))
    region = region.parent;
  const isSectionHeading = ({ headingLevel, element }: DomBlock, index: number): boolean =>
    headingLevel > 0 && !selection.isBoilerplate(index, selection.root) && isAnchoredHeading(element);
  const lastSectionIndex = selection.isDocumentation ? selection.blocks.findLastIndex(isSectionHeading) : -1;
  while (region.parent && region.blockEnd <= lastSectionIndex) region = region.parent;
  // The classifier may have kept only the introduction, which shares a wrapper with the title.
  let main = region;
  while (main.parent && main.parent.landmarks & IN_MAIN) main = main.parent;
  const keptWords = selection.sumKeptWords().total;
  const isIntroduction = keptWords < LIMITS.maxIndexPageWords || keptWords * 2 < words.sumRange(main);
  return isIntroduction ? main : region;
}

function isSignature(selection: BlockSelection, index: number): boolean {
  const { codeChars, charCount, symbolCount, wordCount, element, hints, headingLevel } = selection.getBlock(index);
  if (!charCount || element.name === '#code') return false;
  if (
    selection.isDocumentation &&
    ((hints | element.hints) & HINT_SIGNATURE || (headingLevel && codeChars === charCount))
  )
    return true;
  const mayBeSignature =
    selection.isMostlyLinks(index) || codeChars * 2 > charCount || /mono|sig|decl/.test(element.className);
  return mayBeSignature && symbolCount > 0 && wordCount < 60 && SIGNATURE_TEXT.test(getTextContent(element, 300));
}

/** Keeps the signatures below the title, the blocks that have the same markup, and the rest of each one's entry. */
export function keepSignatures(selection: BlockSelection): void {
  const body = findTitledRegion(selection);
  if (!body) return;
  const { keepMask, stats } = selection;
  const candidates: number[] = [];
  for (let index = stats.titleIndex + 1; index < body.blockEnd; index++) {
    const isPeripheral = selection.getRegion(index).landmarks & ~body.landmarks & PERIPHERAL_LANDMARKS;
    if (!isPeripheral && !selection.isTocEntry(index)) candidates.push(index);
  }
  for (const indexes of Map.groupBy(candidates, (index) => selection.getRegion(index).pathHash).values()) {
    if (indexes.every((index) => keepMask[index])) continue;
    const signatures = indexes.filter(
      (index) =>
        isSignature(selection, index) && !(selection.isMostlyLinks(index) && selection.isBoilerplate(index, body)),
    );
    const isSignatureList = signatures.length > 1 && signatures.length * 2 >= indexes.length;
    if (!isSignatureList && !selection.isDocumentation) continue;
    for (const index of isSignatureList ? indexes : signatures) {
      const entry = selection.getRegion(index).repeatedItem;
      if (entry && entry.blockCount <= 4) keepMask.fill(1, entry.blockStart, entry.blockEnd);
      keepMask[index] = 1;
    }
  }
}

/** Whether the class, the label or the numbering of `list` identifies it as a table of contents. */
function isMarkedAsContents(selection: BlockSelection, { node, blockStart }: DomRegion, body: DomRegion): boolean {
  const hasContentsMarkup = (ancestor: DomNode): boolean =>
    ancestor.blockStart > selection.stats.titleIndex &&
    ancestor !== body.node &&
    CONTENTS_MARKUP.test(`${ancestor.className} ${ancestor.id} ${ancestor.getAttribute('aria-label')}`);
  const getBlockText = (index: number): string => getTextContent(selection.getBlock(index).textContainer, 40);
  return (
    findClosest(node, hasContentsMarkup, 3) !== null ||
    CONTENTS_LABEL.test(getBlockText(blockStart - 1)) ||
    /^[\dA-Z]+\.\d+\.? \w/.test(getBlockText(blockStart))
  );
}

/** Whether `list`, which has links to other pages, is a chapter's contents or most of the page. */
function isContentsList(selection: BlockSelection, list: DomRegion, body: DomRegion, otherWords: number): boolean {
  const { stats, isDocumentation } = selection;
  const { node, blockStart, blockEnd, blockCount } = list;
  const landmarks = list.landmarks & ~body.landmarks & (PERIPHERAL_LANDMARKS | IN_HEADER);
  const isInBody = blockEnd <= body.blockEnd && body.parent !== null;
  const isMostOfPage = otherWords < LIMITS.maxIndexPageWords && stats.words.sumRange(list) * 2 > otherWords;
  if (list.hints & ~body.hints & (HINT_PROMOTION | HINT_OVERLAY) || findDescendant(node, isPagerLink, 20)) return false;
  const href = findDescendant(node, ({ name }) => name === 'a', 20)?.getAttribute('href');
  if (href?.includes('#') && URL.parse(href, stats.input.pageUrl)?.pathname === stats.input.pageUrl?.pathname)
    return false;
  if (landmarks && !(landmarks === IN_NAV && isInBody)) return false;
  if (isMarkedAsContents(selection, list, body)) {
    const isSidebar = ({ className, id, blockStart: start }: DomNode): boolean =>
      start > stats.titleIndex && /sidebar|footer/i.test(className + id);
    return !findClosest(node, isSidebar, 8) && (isInBody || isDocumentation || isMostOfPage);
  }
  const isBesideTitle = isInBody && node.parent === selection.getBlock(stats.titleIndex).element.parent;
  if (landmarks || !isMostOfPage || (selection.isBoilerplate(blockStart, body) && !isBesideTitle)) return false;
  return isDocumentation || (isInBody && blockCount > 3 && !stats.images.sumRange(list));
}

/** Keeps the contents lists between the title and the end of the kept text, or directly after that. */
export function keepContentsLists(selection: BlockSelection): void {
  const body = findTitledRegion(selection);
  if (!body) return;
  const { keepMask, stats } = selection;
  const keptWords = selection.sumKeptWords();
  const lastKeptIndex = Math.max(stats.titleIndex, keepMask.lastIndexOf(1));
  const pageLinks = stats.sumBlocks(
    (block) => +(block.linkCount > 0 && !block.samePageLinkCount && !block.externalLinkCount),
  );
  const itemParents = new Set(stats.regions.filter(({ similarCount }) => similarCount > 2).map(({ parent }) => parent));
  let minStart = stats.titleIndex + 1;
  for (const list of stats.regions) {
    const { node, blockStart, blockEnd, blockCount } = list;
    if (blockStart < minStart || blockStart > Math.max(lastKeptIndex, minStart) + LIMITS.maxGapBlocks) continue;
    const isList = /^(?:[uod]l|table)$/.test(node.name) || (itemParents.has(list) && !stats.proseWords.sumRange(list));
    if (!isList || pageLinks.sumRange(list) * 2 < blockCount) continue;
    if (!isContentsList(selection, list, body, keptWords.total - keptWords.sumRange(list))) continue;
    keepMask.fill(1, blockStart, blockEnd);
    minStart = blockEnd;
  }
}

/** In documentation, leaves no gaps between the title and the last code block, notice or kept text. */
export function fillDocumentationGaps(selection: BlockSelection): void {
  const body = selection.isDocumentation && findTitledRegion(selection);
  if (!body) return;
  const { keepMask, stats } = selection;
  // A generator's wrapper has nothing but the content.
  let isBeforeContent = selection.isGenerated && body.parent !== null;
  const firstKeptIndex = keepMask.indexOf(1, stats.titleIndex + 1);
  for (let index = body.blockEnd - 1; index > stats.titleIndex; index--) {
    const { element, headingLevel, wordCount, controlChars } = selection.getBlock(index);
    const landmarks = selection.getRegion(index).landmarks & ~body.landmarks;
    if (landmarks & (PERIPHERAL_LANDMARKS & ~(landmarks & IN_CALLOUT ? IN_ASIDE : 0))) continue;
    const isBoilerplate = selection.isBoilerplate(index, body) && !selection.isSideNote(index, body);
    const isTechnical =
      element.name === '#code' ||
      (headingLevel > 0 && !isBoilerplate && isAnchoredHeading(element)) ||
      (landmarks & IN_CALLOUT && !isBoilerplate);
    if (keepMask[index] || (isTechnical && (isBeforeContent || !selection.isReaderComment(index, body)))) {
      keepMask[index] = 1;
      isBeforeContent = true;
    } else if (isBeforeContent && !isBoilerplate && !controlChars && !selection.isTocEntry(index)) {
      const isHeading = headingLevel > 0 && headingLevel < LABEL_LEVEL;
      // Directly below the title are toolbars, language switchers and the like.
      const isToolbar =
        !isHeading &&
        !selection.isGenerated &&
        wordCount < 12 &&
        index < firstKeptIndex &&
        selection.getProbability(index) < 0.05;
      keepMask[index] = +!isToolbar;
    }
  }
}
