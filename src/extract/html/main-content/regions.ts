import { ClassHints, HINT_BYLINE, hashIgnoringCase, mixHash, NAME_HASH_SEED } from '../parse/class-hints.ts';
import {
  type DomNode,
  HAS_ITEMPROP,
  HAS_LABEL_ATTRIBUTE,
  IS_ARIA_HIDDEN,
  IS_CALLOUT,
  IS_COLLAPSED,
  IS_SCREEN_READER_ONLY,
} from '../parse/dom.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';
import { type DomBlock, LONG_WORD_BIT, type SegmentedPage } from './blocks.ts';
import { type BlockRange, PrefixSums } from './prefix-sums.ts';

// Landmark flags. Each bit is also a feature of the classifier, so their order is fixed by the weights.
export const IN_MAIN = 1;
export const IN_ARTICLE = 1 << 1;
export const IN_NAV = 1 << 2;
export const IN_FOOTER = 1 << 3;
export const IN_HEADER = 1 << 4;
export const IN_ASIDE = 1 << 5;
export const IN_FORM = 1 << 6;
export const IN_LIST = 1 << 7;
export const IN_TABLE = 1 << 8;
export const IN_FIGURE = 1 << 9;
export const IN_QUOTE = 1 << 10;
const IN_COLLAPSED = 1 << 11;
const IN_ARIA_HIDDEN = 1 << 12;
export const IN_DIALOG = 1 << 13;
const IN_ARTICLE_BODY = 1 << 14;
const IN_SECTION = 1 << 15;
const IN_SCREEN_READER_LABEL = 1 << 16;
export const IN_CALLOUT = 1 << 17;
export const LANDMARK_COUNT = 18;

const LANDMARKS_BY_TAG_OR_ROLE = new Map(
  Object.entries({
    main: IN_MAIN,
    article: IN_ARTICLE,
    'nav navigation menu menubar search': IN_NAV,
    'footer contentinfo': IN_FOOTER,
    'header banner': IN_HEADER,
    'aside complementary': IN_ASIDE,
    form: IN_FORM,
    'li dl': IN_LIST,
    table: IN_TABLE,
    figure: IN_FIGURE,
    blockquote: IN_QUOTE,
    details: IN_COLLAPSED,
    'dialog alertdialog': IN_DIALOG,
    section: IN_SECTION,
  }).flatMap(([names, landmark]) => names.split(' ').map((name) => [name, landmark] as const)),
);

/** An element that contains one or more whole blocks. */
export class DomRegion implements BlockRange {
  readonly node: DomNode;
  readonly parent: DomRegion | null;
  readonly blockStart: number;
  readonly blockEnd: number;
  readonly blockCount: number;
  /** The nearest ancestor that contains more blocks. For the root, the root itself. */
  readonly enclosing: DomRegion;
  /** The nearest `article` element, itself included. */
  readonly article: DomRegion | null;
  /** Hashes of its tag, class words, id words and role, each combined with its size class. */
  readonly featureHashes: number[] = [];
  /** A hash of its tag and classes, equal for elements that are styled alike. */
  readonly signatureHash: number;
  /** A hash of its signature and those of its parent and grandparent. */
  readonly pathHash: number;
  /** The `IN_*` flags of the region and its ancestors. */
  landmarks = 0;
  /** The class hints of the region and its ancestors, except for wrappers of nearly the whole page. */
  hints = 0;
  /** The number of `enclosing` steps to the root. */
  depth = 0;
  /** The number of siblings with the same signature, itself included. */
  similarCount = 1;
  /** The nearest region, itself included, that has several blocks and a similar sibling: a card or a post. */
  repeatedItem: DomRegion | null = null;
  /** The sum of the feature weights of the region and its ancestors. */
  markupScore = 0;
  /** The lowest sum of feature weights of any single one of those elements, and at most 0. */
  minMarkupScore = 0;
  /** Prose words in its children, plus half of those in its grandchildren. */
  nearbyProseWords = 0;

  /** @param textShare The fraction of the page's text that is inside `node`. */
  constructor(node: DomNode, parent: DomRegion | null, segments: SegmentedPage, textShare = 1, isMenu = false) {
    const { classHints, flags, name, role } = node;
    this.node = node;
    this.parent = parent;
    this.blockStart = node.blockStart;
    this.blockEnd = node.blockEnd;
    this.blockCount = node.blockEnd - node.blockStart;
    this.enclosing = !parent ? this : parent.blockCount > this.blockCount ? parent : parent.enclosing;
    this.article = name === 'article' ? this : (parent?.article ?? null);
    const tagHash = hashIgnoringCase(name, NAME_HASH_SEED);
    this.signatureHash = mixHash(tagHash, classHints?.signatureHash ?? 0);
    const parentPathHash = mixHash(this.signatureHash, parent?.signatureHash ?? 0) + 1;
    this.pathHash = mixHash(parentPathHash, parent?.parent?.signatureHash ?? 0);
    if (!parent) return;
    const sizeClass = textShare > 0.6 ? 1 : textShare > 0.15 ? 2 : 3;
    const idHints = parseIdHints(node, segments);
    const itemprop = flags & HAS_ITEMPROP ? (node.getAttribute('itemprop') ?? '') : '';
    if (name !== 'div') this.addFeature(tagHash, sizeClass);
    if (classHints) this.addWordFeatures(classHints, sizeClass);
    if (idHints) this.addWordFeatures(idHints, sizeClass);
    if (flags & HAS_LABEL_ATTRIBUTE && node.tagFlags & TAG_BLOCK) {
      const label = node.getAttribute('data-testid') ?? node.getAttribute('aria-label') ?? '';
      this.addWordFeatures(new ClassHints(label.slice(0, 40)), sizeClass);
    }
    if (role) this.addFeature(hashIgnoringCase(role, NAME_HASH_SEED + 1), sizeClass);
    if (itemprop) this.addFeature(hashIgnoringCase(itemprop, NAME_HASH_SEED + 2), sizeClass);
    let landmarks = name === 'div' ? 0 : (LANDMARKS_BY_TAG_OR_ROLE.get(name) ?? 0);
    if (role) landmarks |= LANDMARKS_BY_TAG_OR_ROLE.get(role) ?? 0;
    // An unclosed tag can put the whole page inside a `header` or a `form`.
    if (textShare > 0.8 && !isMenu) landmarks &= IN_MAIN | IN_ARTICLE | IN_TABLE | IN_LIST;
    if (flags & IS_COLLAPSED) landmarks |= IN_COLLAPSED;
    if (flags & IS_ARIA_HIDDEN && sizeClass > 1) landmarks |= IN_ARIA_HIDDEN;
    if (flags & IS_SCREEN_READER_ONLY) landmarks |= IN_SCREEN_READER_LABEL;
    if (flags & IS_CALLOUT) landmarks |= IN_CALLOUT;
    if (itemprop === 'articleBody' || itemprop === 'text' || itemprop === 'description') landmarks |= IN_ARTICLE_BODY;
    this.landmarks = parent.landmarks | landmarks;
    this.hints = parent.hints | (textShare > 0.85 && !isMenu ? 0 : node.hints | (idHints?.hints ?? 0));
    if (itemprop === 'author') this.hints |= HINT_BYLINE;
    this.depth = parent.depth + (this.enclosing === parent ? 1 : 0);
  }

  containsBlock(index: number): boolean {
    return index >= this.blockStart && index < this.blockEnd;
  }

  /** Negative before the region, 0 inside it, and positive after it. */
  getBlockDistance(index: number): number {
    return index < this.blockStart ? index - this.blockStart : index >= this.blockEnd ? index + 1 - this.blockEnd : 0;
  }

  /** The region itself if it has several blocks, and otherwise `enclosing`. */
  getMultiBlockRegion(): DomRegion {
    return this.blockCount > 1 ? this : this.enclosing;
  }

  private addFeature(hash: number, sizeClass: number): void {
    this.featureHashes.push(mixHash(hash, sizeClass));
  }

  private addWordFeatures({ wordHashes }: ClassHints, sizeClass: number): void {
    for (let index = 0; index < wordHashes.length && index < 12; index++) {
      const hash = wordHashes[index] as number;
      if (wordHashes.indexOf(hash) === index) this.addFeature(hash, sizeClass);
    }
  }
}

/** Null if the id is derived from a heading: a section titled "Pagination" or "Comments" is not boilerplate. */
function parseIdHints(node: DomNode, { blocks, wordHashes }: SegmentedPage): ClassHints | null {
  if (!node.id || node.tagFlags & TAG_HEADING) return null;
  const idHints = new ClassHints(node.id);
  const { headingLevel, wordStart, wordEnd } = blocks[node.blockStart] as DomBlock;
  if (!headingLevel || idHints.wordHashes.length !== wordEnd - wordStart) return idHints;
  const matchesHeadingWord = (hash: number, index: number): boolean =>
    (hash | LONG_WORD_BIT) === ((wordHashes[wordStart + index] as number) | LONG_WORD_BIT);
  return idHints.wordHashes.every(matchesHeadingWord) ? null : idHints;
}

/** Returns all regions in document order, and for each block the innermost region that contains it. */
export function buildRegions(
  body: DomNode,
  segments: SegmentedPage,
  { words, linkWords }: { words: PrefixSums; linkWords: PrefixSums },
): { regions: DomRegion[]; blockRegions: DomRegion[] } {
  const { blocks } = segments;
  const textSizes = new PrefixSums(blocks.length, (index) => {
    const { charCount, linkChars } = blocks[index] as DomBlock;
    return charCount - linkChars * 0.8;
  });
  // A large site's menu can be nearly the whole page. Unlike a page wrapper, it is all links and has no `h1`.
  const isMenu = (node: DomNode): boolean =>
    linkWords.sumRange(node) > 0.85 * words.sumRange(node) &&
    blocks.slice(node.blockStart, node.blockEnd).every(({ headingLevel }) => headingLevel !== 1);
  const root = new DomRegion(body, null, segments);
  const regions = [root];
  const blockRegions: DomRegion[] = new Array(blocks.length).fill(root);
  const addChildRegions = (parent: DomRegion): void => {
    const siblings: DomRegion[] = [];
    for (let node = parent.node.firstChild; node; node = node.next) {
      const { blockStart, blockEnd } = node;
      if (blockEnd <= blockStart || node.name === '#text') continue;
      const isInline = blockEnd - blockStart === 1 && !(node.tagFlags & TAG_BLOCK);
      if (isInline && !containsAllBlockText(node, blocks[blockStart] as DomBlock)) continue;
      const textShare = textSizes.sumRange(node) / (textSizes.total + 1);
      const region = new DomRegion(node, parent, segments, textShare, textShare > 0.8 && isMenu(node));
      regions.push(region);
      siblings.push(region);
      for (let index = blockStart; index < blockEnd; index++) blockRegions[index] = region;
      if (node.name !== 'tr') addChildRegions(region);
    }
    if (siblings.length > 1) countSimilarSiblings(siblings);
  };
  addChildRegions(root);
  for (const region of regions)
    region.repeatedItem =
      region.similarCount > 1 && region.blockCount > 1 ? region : (region.parent?.repeatedItem ?? null);
  return { regions, blockRegions };
}

function containsAllBlockText(inline: DomNode, { textContainer, element }: DomBlock): boolean {
  for (let node: DomNode | null = textContainer; node && node !== element; node = node.parent)
    if (node === inline) return true;
  return element.parent === inline || element.parent?.parent === inline;
}

function countSimilarSiblings(siblings: DomRegion[]): void {
  // For few siblings, comparing all pairs is faster than allocating a map.
  if (siblings.length < 12) {
    for (const region of siblings)
      for (const other of siblings)
        if (region !== other && region.signatureHash === other.signatureHash) region.similarCount++;
    return;
  }
  for (const group of Map.groupBy(siblings, (region) => region.signatureHash).values())
    for (const region of group) region.similarCount = group.length;
}

/** For each block, the smallest region that contains both it and the block at `anchorIndex`. */
export function findCommonAncestors(blockRegions: DomRegion[], anchorIndex: number): DomRegion[] {
  let region = blockRegions[anchorIndex] as DomRegion;
  const ancestors: DomRegion[] = new Array(blockRegions.length).fill(region);
  for (; region.enclosing !== region; region = region.enclosing) {
    const { enclosing, blockStart, blockEnd } = region;
    ancestors.fill(enclosing, enclosing.blockStart, blockStart).fill(enclosing, blockEnd, enclosing.blockEnd);
  }
  return ancestors;
}
