import {
  type BlockDelimiters,
  findSpanIndex,
  getBlockDelimiters,
  isCodeOrTable,
  type MarkdownBlock,
  NO_DELIMITERS,
} from '../text/markdown-blocks.ts';
import type { Span } from '../text/sentences.ts';
import type { Segment } from './segments.ts';

const GAP_MARKER = '[…]';
/** Longer table headers are not repeated. */
const MAX_DELIMITER_CHARS = 600;

/** A selection of a document's segments, rendered in document order under their headings, with gap markers. */
export class Excerpt {
  readonly markdown: string;
  readonly segments: Segment[];
  readonly #pages: Span[];
  /** The `[PDF page N]` segments. A citation needs the page number, so they are selected with the page's text. */
  readonly #pdfPageMarkers: Segment[];
  readonly #selected: Uint8Array;
  /** The partially selected blocks, whose delimiters are already counted in `#charCount`. */
  readonly #delimitedBlocks = new Set<MarkdownBlock>();
  readonly #gapChars: number;
  /** An upper bound on the length of `toString()`. */
  #charCount: number;

  /** @param pages With more than one page, a gap marker gives the page on which the text resumes. */
  constructor(markdown: string, segments: Segment[], pages: Span[] = []) {
    this.markdown = markdown;
    this.segments = segments;
    this.#pages = pages.length > 1 ? pages : [];
    this.#pdfPageMarkers = segments.filter(({ start }) => markdown.startsWith('[PDF page ', start));
    this.#selected = new Uint8Array(segments.length);
    this.#gapChars = `\n\n${pages.length > 1 ? `[… page ${pages.length}]` : GAP_MARKER}\n\n`.length;
    // The first and last gap markers have a blank line on one side only.
    this.#charCount = this.#gapChars - 4;
  }

  hasSegment(index: number): boolean {
    return this.#selected[index] === 1;
  }

  /** Selects an inclusive range and its ancestor headings. If that exceeds `maxChars`, returns false and selects nothing. */
  addSegments(firstIndex: number, lastIndex: number, maxChars = Infinity): boolean {
    const addedIndexes: number[] = [];
    let charCount = this.#charCount;
    const selectSegment = (index: number): void => {
      if (this.hasSegment(index)) return;
      charCount += this.#computeAddedChars(index);
      this.#selected[index] = 1;
      addedIndexes.push(index);
    };
    for (let index = firstIndex; index <= lastIndex; index++) {
      selectSegment(index);
      const { start, parent } = this.#getSegment(index);
      const marker = this.#pdfPageMarkers[findSpanIndex(this.#pdfPageMarkers, start)];
      if (marker) selectSegment(findSpanIndex(this.segments, marker.start));
      for (
        let ancestor = parent;
        ancestor >= 0 && !this.hasSegment(ancestor);
        ancestor = this.#getSegment(ancestor).parent
      )
        selectSegment(ancestor);
    }
    const [first, last] = [this.#getSegment(firstIndex), this.#getSegment(lastIndex)];
    const partialBlocks = [...new Set([first.block, last.block])].filter(
      (block) => !this.#delimitedBlocks.has(block) && (first.start > block.start || last.end <= block.bodyEnd),
    );
    for (const block of partialBlocks) charCount += Object.values(this.#getDelimiters(block)).join('').length;
    if (charCount > maxChars) {
      for (const index of addedIndexes) this.#selected[index] = 0;
      return false;
    }
    for (const block of partialBlocks) this.#delimitedBlocks.add(block);
    this.#charCount = charCount;
    return true;
  }

  toString(): string {
    let text = '';
    let previousIndex = -1;
    let previousPage = 1;
    for (let index = this.#selected.indexOf(1); index >= 0; index = this.#selected.indexOf(1, index + 1)) {
      const segment = this.#getSegment(index);
      const previous = this.segments[previousIndex];
      if (previous && previousIndex === index - 1) text += this.markdown.slice(previous.end, segment.start);
      else if (index > 0) {
        const page = findSpanIndex(this.#pages, segment.start) + 1;
        text += this.#formatGap(previous, segment, page > previousPage ? `[… page ${page}]` : GAP_MARKER);
        previousPage = page;
      }
      text += this.markdown.slice(segment.start, segment.end);
      previousIndex = index;
    }
    const last = this.segments[previousIndex];
    const finalGap = previousIndex < this.segments.length - 1 ? `\n\n${GAP_MARKER}` : '';
    return last ? text + this.#formatClosingFence(last) + finalGap : '';
  }

  #getSegment(index: number): Segment {
    return this.segments[index] as Segment;
  }

  /** An isolated segment adds a gap marker. A segment between two selected ones removes a marker. */
  #computeAddedChars(index: number): number {
    const { start, end } = this.#getSegment(index);
    const left = this.hasSegment(index - 1) ? start - this.#getSegment(index - 1).end - this.#gapChars : 0;
    const right = this.hasSegment(index + 1) ? this.#getSegment(index + 1).start - end - this.#gapChars : 0;
    return end - start + this.#gapChars + left + right;
  }

  #getDelimiters(block: MarkdownBlock): BlockDelimiters {
    return block.bodyStart - block.start > MAX_DELIMITER_CHARS
      ? NO_DELIMITERS
      : getBlockDelimiters(this.markdown, block);
  }

  #formatClosingFence({ block, end }: Segment): string {
    const close = end <= block.bodyEnd ? this.#getDelimiters(block).close : '';
    return close && `\n${close.trimEnd()}`;
  }

  #formatGap(previous: Segment | undefined, { block, start }: Segment, marker: string): string {
    if (previous?.block === block) {
      if (block.kind === 'table') return `\n|${marker}|\n`;
      return block.kind === 'code' ? `\n${marker}\n` : ` ${marker} `;
    }
    const closing = previous ? `${this.#formatClosingFence(previous)}\n\n` : '';
    if (start === block.start) return `${closing}${marker}\n\n`;
    return `${closing}${marker}${isCodeOrTable(block) ? `\n\n${this.#getDelimiters(block).open}` : ' '}`;
  }
}
