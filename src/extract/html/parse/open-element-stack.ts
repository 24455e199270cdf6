import { DomNode, HAS_HIDDEN_ATTRIBUTE, HAS_STYLE, MAX_DOM_DEPTH } from './dom.ts';
import {
  getTagByName,
  TAG_BLOCK,
  TAG_CLOSES_PARAGRAPH,
  TAG_HEADING,
  TAG_PREFORMATTED,
  TAG_SCOPE,
  TAG_TABLE_PART,
  type Tag,
} from './tags.ts';

const PARAGRAPH_TAG = getTagByName('p');
const ANCHOR_TAG = getTagByName('a');
/** Inline elements whose end tag also closes the blocks inside them. */
const BLOCK_WRAPPER_NAMES = new Set(['button', 'noscript', 'object', 'svg', 'math', 'slot']);

/** The stack of open elements, with the error recovery that browsers apply to malformed markup. */
export class OpenElementStack {
  public current: DomNode;
  private readonly openTags: Tag[] = [];
  private readonly openCounts = new Int32Array(256);
  /** The number of open elements beyond the depth limit. Their end tags must not close anything. */
  private flattenedCount = 0;
  /** Elements whose end tag occurred while a block was open inside them. They close when that block does. */
  private readonly deferredCloses = new Set<DomNode>();
  preformattedDepth = 0;
  svgDepth = 0;
  mathDepth = 0;

  constructor(current: DomNode) {
    this.current = current;
  }

  pushElement(node: DomNode, tag: Tag): void {
    const { name, tagFlags } = tag;
    // An element that may hide its text gets a higher limit, because flattening it would expose that text.
    const maxDepth =
      node.flags & (HAS_HIDDEN_ATTRIBUTE | HAS_STYLE) || tagFlags & TAG_PREFORMATTED
        ? MAX_DOM_DEPTH + 16
        : MAX_DOM_DEPTH;
    if (this.openTags.length >= maxDepth) {
      this.flattenedCount++;
      return;
    }
    this.openTags.push(tag);
    (this.openCounts[tag.index] as number)++;
    this.current = node;
    if (tagFlags & TAG_PREFORMATTED) this.preformattedDepth++;
    else if (name === 'svg') this.svgDepth ||= this.openTags.length;
    else if (name === 'math') this.mathDepth ||= this.openTags.length;
  }

  /** Whether a start tag inside an SVG needs a node. Also closes the SVG at a block that is not embedded in it. */
  acceptSvgTag({ name, tagFlags }: Tag): boolean {
    const isEmbedded = this.current.name === 'foreignobject' || this.openTags.length > this.svgDepth + 2;
    if (tagFlags & TAG_BLOCK && !isEmbedded) this.popToDepth(this.svgDepth - 1);
    // MathJax stores a formula's source on the outer groups of its SVG.
    if (name === 'g')
      return this.current.parent?.name === 'mjx-container' || this.current.parent?.parent?.name === 'mjx-container';
    // In a table cell, the symbol's name may be all that distinguishes a check mark from a cross.
    if (name === 'use') return this.current.parent?.name === 'td' || this.current.parent?.parent?.name === 'td';
    return (tagFlags & TAG_BLOCK) !== 0 || name === 'title' || name === 'foreignobject' || name === 'svg';
  }

  get isFull(): boolean {
    return this.openTags.length >= MAX_DOM_DEPTH;
  }

  /** Closes the elements whose optional end tags this start tag implies. */
  closeImpliedElements({ name, tagFlags }: Tag): void {
    if (name === 'a') this.closeElement(ANCHOR_TAG);
    if (!(tagFlags & TAG_BLOCK)) return;
    if (tagFlags & TAG_CLOSES_PARAGRAPH && this.openCounts[PARAGRAPH_TAG.index]) this.closeElement(PARAGRAPH_TAG);
    if (tagFlags & TAG_HEADING && this.current.tagFlags & TAG_HEADING) this.popToDepth(this.openTags.length - 1);
    const isListItem = name === 'li';
    const isDefinitionPart = name === 'dt' || name === 'dd';
    if (!isListItem && !isDefinitionPart && (!(tagFlags & TAG_TABLE_PART) || name === 'table')) return;
    const isCell = name === 'td' || name === 'th';
    for (let i = this.openTags.length - 1; i >= 0; i--) {
      const ancestor = this.openTags[i] as Tag;
      if (isListItem || isDefinitionPart) {
        if (isListItem ? ancestor.name === 'li' : ancestor.name === 'dt' || ancestor.name === 'dd') this.popToDepth(i);
        else if (!(ancestor.tagFlags & TAG_BLOCK) || ancestor.name === 'div' || ancestor.name === 'p') continue;
        return;
      }
      const isRowGroup = ancestor.name === 'tbody' || ancestor.name === 'thead' || ancestor.name === 'tfoot';
      if (
        ancestor.name === 'table' ||
        (isCell && ancestor.name === 'tr') ||
        (isRowGroup && (isCell || name === 'tr'))
      ) {
        this.popToDepth(i + 1);
        return;
      }
    }
  }

  handleEndTag(tag: Tag): void {
    if (this.flattenedCount && (this.openTags.length <= MAX_DOM_DEPTH || tag.name !== this.current.name)) {
      this.flattenedCount--;
      if (tag.tagFlags & TAG_BLOCK) this.current.insertChild(new DomNode(PARAGRAPH_TAG));
    } else if (tag.name === 'br' || (tag === PARAGRAPH_TAG && !this.openCounts[PARAGRAPH_TAG.index]))
      this.current.insertChild(new DomNode(tag));
    else
      this.closeElement(
        tag.tagFlags & TAG_HEADING
          ? (this.openTags.findLast((ancestor) => ancestor.tagFlags & TAG_HEADING) ?? tag)
          : tag,
      );
  }

  private closeElement(tag: Tag): void {
    if (!this.openCounts[tag.index]) return;
    let node = this.current;
    let crossedFlags = 0;
    for (let i = this.openTags.length - 1; i >= 0; i--, node = node.parent as DomNode) {
      const ancestor = this.openTags[i] as Tag;
      if (ancestor.name === tag.name) {
        const isFormatting = tag.index && !(tag.tagFlags & ~TAG_PREFORMATTED) && !BLOCK_WRAPPER_NAMES.has(tag.name);
        if (isFormatting && crossedFlags & TAG_BLOCK) this.deferredCloses.add(node);
        else this.popToDepth(i);
        return;
      }
      if (
        ancestor.tagFlags & TAG_SCOPE &&
        tag.name !== 'template' &&
        (!(tag.tagFlags & TAG_TABLE_PART) || ancestor.name === 'table')
      )
        return;
      if (tag.name === 'li' && (ancestor.name === 'ul' || ancestor.name === 'ol')) return;
      // A form's end tag closes only the form, and the elements inside it stay open.
      if (tag.name === 'form' && ancestor.tagFlags & TAG_BLOCK && ancestor !== PARAGRAPH_TAG) {
        const formIndex = this.openTags.lastIndexOf(tag);
        for (let depth = i; depth > formIndex; depth--) node = node.parent as DomNode;
        this.deferredCloses.add(node);
        return;
      }
      crossedFlags |= ancestor.tagFlags;
    }
  }

  private popToDepth(depth: number): void {
    const { openTags, deferredCloses } = this;
    while (openTags.length > depth || (deferredCloses.size && deferredCloses.delete(this.current))) {
      const tag = openTags.pop() as Tag;
      (this.openCounts[tag.index] as number)--;
      if (tag.tagFlags & TAG_PREFORMATTED) this.preformattedDepth--;
      this.current = this.current.parent as DomNode;
    }
    if (openTags.length < this.svgDepth) this.svgDepth = 0;
    if (openTags.length < this.mathDepth) this.mathDepth = 0;
    if (openTags.length < MAX_DOM_DEPTH) this.flattenedCount = 0;
  }
}
