import { HINT_DATE, hashIgnoringCase, mixHash, WORD_HASH_SEED } from '../parse/class-hints.ts';
import { charCodeAt, createElement, type DomNode, findDescendant, IS_LABEL, isBlankText } from '../parse/dom.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';
import { PrefixSums } from './prefix-sums.ts';

/** The `headingLevel` of a label or a definition term, which ranks below `h6`. */
export const LABEL_LEVEL = 7;

/** The unit of classification: a paragraph, heading, list item, table row or code block. */
export class DomBlock {
  /** Character counts exclude whitespace. */
  charCount = 0;
  linkChars = 0;
  boldChars = 0;
  italicChars = 0;
  codeChars = 0;
  controlChars = 0;
  wordCount = 0;
  linkCount = 0;
  samePageLinkCount = 0;
  externalLinkCount = 0;
  imageCount = 0;
  lineBreakCount = 0;
  commaCount = 0;
  sentenceEndCount = 0;
  digitCount = 0;
  uppercaseCount = 0;
  symbolCount = 0;
  currencySignCount = 0;
  lastCharCode = 0;
  /** The union of the class hints on its inline elements. */
  hints = 0;
  /** A hash of the host or first path segment, such as `/tag/`, of its first link. */
  linkTargetHash = 0;
  /** A hash of its first words, in which all digits are equal. */
  prefixHash = 0;
  textHash = 0;
  /** Its range in `SegmentedPage.wordHashes`. */
  wordStart = 0;
  wordEnd = 0;
  /** The innermost element that contains all of its text. */
  textContainer: DomNode;
  /** The nearest block-level element. */
  readonly element: DomNode;
  /** 1 to 6 for a heading, `LABEL_LEVEL` for a label or term, and otherwise 0. */
  readonly headingLevel: number;

  constructor(element: DomNode) {
    this.element = this.textContainer = element;
    const heading = element.tagFlags & TAG_HEADING ? element : element.parent;
    if (heading && heading.tagFlags & TAG_HEADING) this.headingLevel = heading.name.charCodeAt(1) - 48;
    else this.headingLevel = element.flags & IS_LABEL || element.name === 'dt' ? LABEL_LEVEL : 0;
  }
}

/** Whether `heading` has a link to itself, as headings in manuals do. */
export const isAnchoredHeading = (heading: DomNode): boolean =>
  findDescendant(heading, (node) => node.name === 'a' && /^#./.test(node.getAttribute('href') ?? ''), 12) !== null;

export interface SegmentedPage {
  blocks: DomBlock[];
  /** Hashes of the lowercased first words of each block. */
  wordHashes: number[];
}

/** Set in the hash of a word that is long enough to indicate the topic. */
export const LONG_WORD_BIT = 1;

/** A hash of the word at `index` and the word before it. */
export const hashBigram = (wordHashes: number[], index: number): number =>
  mixHash((wordHashes[index - 1] as number) * 3, wordHashes[index] as number);

const IN_LINK = 1;
const IN_BOLD = 2;
const IN_ITALIC = 4;
const IN_CODE = 8;
const IN_CONTROL = 16;
const IN_ROW = 32;
const MAX_HASHED_WORDS_PER_BLOCK = 48;
/** A table is kept or dropped as a whole, so rows beyond this count share one block. */
const MAX_ROW_BLOCKS = 500;

/** In these methods, `context` is the union of the `IN_*` flags of the enclosing elements. */
class BlockSegmenter implements SegmentedPage {
  readonly blocks: DomBlock[] = [];
  readonly wordHashes: number[] = [];
  private readonly hostname: string;
  private readonly maxHashedWords: number;
  private openBlock: DomBlock | null = null;

  constructor(hostname: string, maxHashedWords: number) {
    this.hostname = hostname;
    this.maxHashedWords = maxHashedWords;
  }

  visitChildren(parent: DomNode, blockElement: DomNode, context: number): this {
    let rowCount = 0;
    for (let node = parent.firstChild; node; node = node.next) {
      const { name } = node;
      if (name === '#text') {
        if (!isBlankText(node.text)) this.addLeaf(node, blockElement, context);
        continue;
      }
      const isBoundary =
        node.tagFlags & TAG_BLOCK && !(context & IN_ROW) && !(name === 'tr' && ++rowCount > MAX_ROW_BLOCKS);
      if (isBoundary) this.openBlock = null;
      const blockStart = this.blocks.length - (this.openBlock ? 1 : 0);
      const element = isBoundary ? node : blockElement;
      if (node.text || name === 'img') this.addLeaf(node, element, name === '#code' ? context | IN_CODE : context);
      else if (name === 'br') this.addLineBreak(node, context);
      else this.visitChildren(node, element, context | getContextFlag(node));
      node.blockStart = blockStart;
      node.blockEnd = this.blocks.length;
      if (this.openBlock && !isBoundary) this.openBlock.hints |= name === 'time' ? HINT_DATE : node.hints;
      if (name === 'a' && node.blockEnd > blockStart) this.addLink(node, this.blocks[node.blockEnd - 1] as DomBlock);
      if (isBoundary) this.openBlock = null;
    }
    return this;
  }

  /** Two consecutive `br` elements start a new block. */
  private addLineBreak({ previous }: DomNode, context: number): void {
    const sibling = previous?.name === '#text' && isBlankText(previous.text) ? previous.previous : previous;
    if (sibling?.name === 'br' && !(context & IN_ROW)) this.openBlock = null;
    else if (this.openBlock) this.openBlock.lineBreakCount++;
  }

  private addLink(link: DomNode, block: DomBlock): void {
    const href = link.getAttribute('href');
    if (href === undefined) return;
    const hostOffset = href.indexOf(this.hostname);
    if (href[0] === '#') block.samePageLinkCount++;
    else if (href[0] === 'h' && hostOffset < 0) block.externalLinkCount++;
    if (block.linkCount++) return;
    const start = href[0] === 'h' ? href.indexOf('/', hostOffset < 0 ? 7 : hostOffset) + 1 : 1;
    const end = href.indexOf('/', start);
    block.linkTargetHash = hashIgnoringCase(
      href,
      WORD_HASH_SEED,
      start,
      Math.min(end < 0 ? href.length : end, start + 12),
    );
  }

  private addLeaf(node: DomNode, blockElement: DomNode, context: number): void {
    let block = this.openBlock;
    if (!block) {
      block = this.openBlock = new DomBlock(blockElement);
      block.wordStart = block.wordEnd = this.wordHashes.length;
      this.blocks.push(block);
    }
    node.blockStart = this.blocks.length - 1;
    node.blockEnd = this.blocks.length;
    if (node.name === 'img') {
      block.imageCount++;
      return;
    }
    const container = node.parent && !(node.tagFlags & TAG_BLOCK) ? node.parent : blockElement;
    block.textContainer = block.charCount && container !== block.textContainer ? blockElement : container;
    const charCount = this.measureText(node.text, block);
    block.charCount += charCount;
    if (context & IN_LINK) block.linkChars += charCount;
    if (context & IN_BOLD) block.boldChars += charCount;
    if (context & IN_ITALIC) block.italicChars += charCount;
    if (context & IN_CODE) block.codeChars += charCount;
    if (context & IN_CONTROL) block.controlChars += charCount;
  }

  /** Adds the words and punctuation of `text` to `block`. Returns the number of non-whitespace characters. */
  private measureText(text: string, block: DomBlock): number {
    const { wordHashes, maxHashedWords } = this;
    let { textHash, prefixHash, lastCharCode, wordCount } = block;
    const { length } = text;
    let wordHash = WORD_HASH_SEED;
    let wordOffset = 0;
    let spaceCount = 0;
    // One virtual space after the text ends its last word.
    for (let offset = 0; offset <= length; offset++) {
      const code = offset < length ? charCodeAt.call(text, offset) : 32;
      if ((code >= 97 && code <= 122) || (code >= 0xc0 && code < 0x2000)) wordHash = mixHash(wordHash, code);
      else if (code >= 65 && code <= 90) {
        block.uppercaseCount++;
        wordHash = mixHash(wordHash, code | 32);
      } else if (code >= 48 && code <= 57) {
        block.digitCount++;
        wordHash = mixHash(wordHash, 48);
        textHash = mixHash(textHash, code);
      } else {
        // Chinese and Japanese have no spaces, so two characters count as a word.
        const isIdeograph = code > 0x3040 && code < 0xd800;
        if (isIdeograph) wordHash = mixHash(wordHash, code);
        if (wordHash !== WORD_HASH_SEED && !(isIdeograph && offset & 1)) {
          textHash = mixHash(textHash, wordHash);
          if (wordCount++ < maxHashedWords) {
            wordHashes.push(
              offset - wordOffset > 4 || isIdeograph ? wordHash | LONG_WORD_BIT : wordHash & ~LONG_WORD_BIT,
            );
            prefixHash = mixHash(prefixHash, wordHash);
          }
          wordHash = WORD_HASH_SEED;
        }
        wordOffset = offset + 1;
        if (code <= 32 || code === 0xa0) {
          spaceCount++;
          continue;
        }
        textHash = mixHash(textHash, code);
        if (code === 44 || code === 0x3001 || code === 0xff0c) block.commaCount++;
        else if (code === 46 || code === 33 || code === 63 || code === 0x3002) block.sentenceEndCount++;
        else if (code === 36 || code === 0xa3 || code === 0x20ac || code === 0xa5 || code === 0x20b9)
          block.currencySignCount++;
        else if (!isIdeograph) block.symbolCount++;
      }
      lastCharCode = code;
    }
    block.textHash = textHash;
    block.prefixHash = prefixHash;
    block.lastCharCode = lastCharCode;
    block.wordCount = wordCount;
    block.wordEnd = wordHashes.length;
    return length + 1 - spaceCount;
  }
}

function getContextFlag(node: DomNode): number {
  const { name } = node;
  if (name === 'div' || name === 'span') return node.role === 'button' ? IN_CONTROL : 0;
  if (name === 'a') return node.getAttribute('href') === undefined ? 0 : IN_LINK;
  if (name === 'b' || name === 'strong') return IN_BOLD;
  if (name === 'em' || name === 'i') return IN_ITALIC;
  if (name === 'button' || name === 'label') return IN_CONTROL;
  return name === 'code' ? IN_CODE : name === 'tr' ? IN_ROW : 0;
}

/** Splits `body` into blocks, and sets `blockStart` and `blockEnd` on each node. */
export function segmentPage(body: DomNode, hostname: string): SegmentedPage {
  const segments = new BlockSegmenter(hostname, MAX_HASHED_WORDS_PER_BLOCK).visitChildren(body, body, 0);
  body.blockStart = 0;
  body.blockEnd = segments.blocks.length;
  return segments;
}

/** Hashes every word of `text` in the same way as the words of a block. */
export function hashWords(text: string): number[] {
  const paragraph = createElement('p', text);
  return new BlockSegmenter('', Infinity).visitChildren(paragraph, paragraph, 0).wordHashes;
}

/** Removes from the tree every block whose entry in `keepMask` is 0. */
export function pruneBlocks(body: DomNode, keepMask: Uint8Array): void {
  const keptBlocks = new PrefixSums(keepMask.length, (index) => keepMask[index] as number);
  const pruneChildren = (parent: DomNode): void => {
    for (let node = parent.firstChild; node; node = node.next) {
      if (node.blockEnd <= node.blockStart) continue;
      const keptCount = keptBlocks.sumRange(node);
      if (keptCount === node.blockEnd - node.blockStart) continue;
      if (keptCount) pruneChildren(node);
      // An emptied block element still separates the text around it, and an emptied list item keeps its number.
      else if (node.tagFlags & TAG_BLOCK && !node.text) node.firstChild = node.lastChild = null;
      else node.remove();
    }
  };
  pruneChildren(body);
}
