import { replaceBareCarriageReturns } from './strip-controls.ts';

/** `item` is the text of one list item. Code and tables nested in an item or a quote are separate blocks. */
type MarkdownBlockKind = 'heading' | 'code' | 'table' | 'item' | 'quote' | 'paragraph' | 'rule';

/** A range of whole lines, excluding the last line break. Only whitespace lies between blocks. */
export interface MarkdownBlock {
  kind: MarkdownBlockKind;
  start: number;
  end: number;
  /** The body excludes markers, fences and a table's header rows. */
  bodyStart: number;
  bodyEnd: number;
  /** 1 to 6 for a heading, otherwise 0. */
  level: number;
}

/** The lines that make part of a code block or table valid on its own: the fences, or the header rows. */
export interface BlockDelimiters {
  open: string;
  close: string;
}

export const NO_DELIMITERS: BlockDelimiters = { open: '', close: '' };

// Every quantifier is bounded or unambiguous, so matching is linear in the line length.
const FENCE = /^((?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,80})(`{3,200}(?=[^`]*$)|~{3,200})/;
const HEADING = /^ {0,3}(#{1,6})(?:[ \t]+|$)/;
const UNDERLINE = /^ {0,3}(?:={2,}|-{2,})$/;
const RULE = /^ {0,3}([-*_])(?: {0,2}\1){2,200}$/;
const ITEM = /^[ \t]*(?:[-*+]|\d{1,9}[.)]|\[\^[^\]\s]{1,40}\]:)(?:[ \t]+|$)/;
const QUOTE = /^[ \t]*>[ \t>]*/;
const INDENTED = /^(?: {4}|\t)/;
const FRONT_MATTER = /^\uFEFF?---\r?\n[\w-]+:[\s\S]{0,5000}?\n---(?=\r?\n|$)/;

/** Above this block count, short blocks are merged. Otherwise megabytes of one-letter lines would exhaust memory. */
const MERGE_THRESHOLD_BLOCKS = 200_000;
const MAX_MERGED_CHARS = 60;

const isDelimiterRow = (text: string): boolean => /^[ \t>|:-]+$/.test(text) && text.includes('|') && text.includes('-');

/** Iterates over the lines of a document. `text` and `end` exclude trailing whitespace. */
class LineCursor {
  start = 0;
  end = 0;
  nextStart = 0;
  text = '';
  readonly #source: string;

  constructor(source: string, start: number) {
    this.#source = source;
    this.nextStart = start;
    this.advanceLine();
  }

  get hasLine(): boolean {
    return this.start < this.#source.length;
  }

  advanceLine(): void {
    this.start = this.nextStart;
    this.nextStart = this.#source.indexOf('\n', this.start) + 1 || this.#source.length;
    this.text = this.#source.slice(this.start, this.nextStart).trimEnd();
    this.end = this.start + this.text.length;
  }
}

function createBlock(kind: MarkdownBlockKind, { start, end }: LineCursor, markerChars = 0, level = 0): MarkdownBlock {
  return { kind, start, end, bodyStart: start + markerChars, bodyEnd: end, level };
}

function extendBlock(block: MarkdownBlock, line: LineCursor): void {
  block.end = line.end;
  block.bodyEnd = line.end;
}

/** Parses from an opening fence, and leaves the cursor after the closing fence. */
function parseFencedCode(line: LineCursor, prefix: string, fence: string): MarkdownBlock {
  const block = createBlock('code', line, line.text.length);
  const isQuoted = prefix.includes('>');
  const closingFence = isQuoted ? /^[ \t>]*(?:`+|~+)$/ : /^[ \t]*(?:`+|~+)$/;
  for (line.advanceLine(); line.hasLine; line.advanceLine()) {
    if (isQuoted && !QUOTE.test(line.text)) break;
    if (block.end === block.bodyStart) block.bodyStart = block.bodyEnd = line.start;
    const fenceOffset = line.text.indexOf(fence);
    if (fenceOffset >= 0 && fenceOffset <= prefix.length + 3 && closingFence.test(line.text)) {
      block.end = line.end;
      line.advanceLine();
      break;
    }
    if (line.text) extendBlock(block, line);
  }
  block.end = Math.max(block.end, block.bodyEnd);
  return block;
}

/** Parses from a table's header row, and leaves the cursor after its last row. */
function parseTable(line: LineCursor): MarkdownBlock {
  const block = createBlock('table', line);
  line.advanceLine();
  extendBlock(block, line);
  const bodyStart = line.nextStart;
  for (line.advanceLine(); line.text.includes('|') && !HEADING.test(line.text); line.advanceLine())
    extendBlock(block, line);
  block.bodyStart = Math.min(bodyStart, block.end);
  return block;
}

function parseHeading(line: LineCursor, marker: string, level: number): MarkdownBlock {
  const block = createBlock('heading', line, marker.length, level);
  const closingMarker = line.text.endsWith('#') ? / #{1,20}$/.exec(line.text) : null;
  if (closingMarker) block.bodyEnd = Math.max(block.bodyStart, line.start + closingMarker.index);
  return block;
}

/** Returns the blocks of a markdown document in order. Plain text parses as paragraphs. */
export function parseBlocks(source: string): MarkdownBlock[] {
  const markdown = replaceBareCarriageReturns(source);
  const blocks: MarkdownBlock[] = [];
  const frontMatterEnd = FRONT_MATTER.exec(markdown)?.[0].length ?? 0;
  if (frontMatterEnd)
    blocks.push({ kind: 'paragraph', start: 0, end: frontMatterEnd, bodyStart: 0, bodyEnd: frontMatterEnd, level: 0 });
  const line = new LineCursor(markdown, frontMatterEnd || Number(markdown.startsWith('\uFEFF')));
  /** The block that the next line may continue. */
  let open: MarkdownBlock | undefined;
  let isInList = false;
  const addBlock = (block: MarkdownBlock, canContinue = false): void => {
    const last = blocks.length > MERGE_THRESHOLD_BLOCKS ? blocks.at(-1) : undefined;
    if (last && block.end - last.start < MAX_MERGED_CHARS)
      Object.assign(last, { kind: 'paragraph', level: 0, bodyStart: last.start, bodyEnd: block.end, end: block.end });
    else blocks.push(block);
    open = canContinue ? blocks.at(-1) : undefined;
  };
  while (line.hasLine) {
    const { text } = line;
    if (!text) {
      if (open?.kind !== 'code') open = undefined;
      line.advanceLine();
      continue;
    }
    if (open?.kind === 'code' && !INDENTED.test(text)) open = undefined;
    const mayHaveMarker = !/^[A-Za-z]/.test(text);
    const fence = mayHaveMarker && FENCE.exec(text);
    if (fence) {
      isInList ||= ITEM.test(text);
      addBlock(parseFencedCode(line, fence[1] ?? '', fence[2] ?? ''));
      continue;
    }
    if (text.includes('|') && isDelimiterRow(new LineCursor(markdown, line.nextStart).text)) {
      addBlock(parseTable(line));
      continue;
    }
    const heading = mayHaveMarker && HEADING.exec(text);
    const item = mayHaveMarker && ITEM.exec(text);
    const quote = mayHaveMarker && QUOTE.exec(text);
    if (!open && text[0] !== ' ' && text[0] !== '\t') isInList = false;
    if (heading) addBlock(parseHeading(line, heading[0], heading[1]?.length ?? 1));
    else if (open?.kind === 'paragraph' && UNDERLINE.test(text) && markdown.indexOf('\n', open.start) >= open.end) {
      Object.assign(open, { kind: 'heading', level: text.endsWith('=') ? 1 : 2, end: line.end });
      open = undefined;
    } else if (open?.kind === 'code') extendBlock(open, line);
    else if (mayHaveMarker && RULE.test(text)) addBlock(createBlock('rule', line, text.length));
    else if (item) {
      isInList = true;
      addBlock(createBlock('item', line, item[0].length), true);
    } else if (quote && (open?.kind !== 'quote' || quote[0] === text))
      addBlock(createBlock('quote', line, quote[0].length), quote[0] !== text);
    else if (open) extendBlock(open, line);
    else addBlock(createBlock(INDENTED.test(text) && !isInList ? 'code' : 'paragraph', line), true);
    line.advanceLine();
  }
  return blocks;
}

export const getBlockBody = (markdown: string, block: MarkdownBlock): string =>
  markdown.slice(block.bodyStart, block.bodyEnd);

export const isCodeOrTable = ({ kind }: MarkdownBlock): boolean => kind === 'code' || kind === 'table';

/** Both delimiters are whole lines. They are empty for a block that is not fenced code or a table. */
export function getBlockDelimiters(markdown: string, block: MarkdownBlock): BlockDelimiters {
  const head = markdown.slice(block.start, block.bodyStart);
  if (block.kind === 'table') return { open: head, close: '' };
  const fence = block.kind === 'code' ? FENCE.exec(head) : null;
  if (!fence) return NO_DELIMITERS;
  const close = `${fence[1]?.replace(/[^>\t]/g, ' ')}${fence[2]}`;
  return { open: `${close}${head.slice(fence[0].length).trimEnd()}\n`, close: `${close}\n` };
}

/** Binary search over sorted spans. Returns the index of the last span that starts at or before `offset`, or -1. */
export function findSpanIndex(spans: readonly { start: number }[], offset: number): number {
  let low = 0;
  let high = spans.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((spans[middle]?.start ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
