// Splits a markdown page into evidence units, each with the labels that say what it is about.
import { getBlockBody, type MarkdownBlock, parseBlocks } from '../../text/markdown-blocks.ts';
import {
  findCellSpans,
  type InlineText,
  splitInlineText,
  stripBlockquoteMarkers,
  stripMarkdown,
} from './plain-text.ts';

/** `metadata` is text that the page does not assert: its title and date, image alt text, and struck-out text. */
type UnitKind = 'heading' | 'term' | 'paragraph' | 'item' | 'row' | 'code' | 'metadata';

export interface ParsedUnit {
  kind: UnitKind;
  /** The sentences of prose, the lines of code, or the one line of a heading, term or table row. */
  lines: InlineText[];
  /** The innermost heading, definition term, lead-in or list item that the unit belongs to. */
  parent: ParsedUnit | undefined;
}

/** The nesting levels below those of the six headings. A list item adds its indentation. */
const [TERM_LEVEL, LEAD_IN_LEVEL, ITEM_LEVEL] = [7, 8, 9];
/** A line that is all code or bold, as the term of a definition list is. A signature may have plain arguments. */
const TERM_LINE =
  /^(?!\W*(?:note|tip|warning|caution|important|see also)\W*$)(?:\*\*(?:(?!\*\* ).)*[^:]\*\*|`(?:[^`]|` ?`)+`)$/i;
/** Rustdoc prints the version of an item above its heading. */
const VERSION_BADGE = /^\d+\.\d+\.\d+\b[^.]{0,40}(?:\.\d+){0,2}\)? ?·/;

const toCode = (text: string): InlineText => ({ text, codeSpans: [{ start: 0, end: text.length }] });
const splitLine = (line: InlineText): InlineText[] => splitInlineText(line, [{ start: 0, end: line.text.length }]);
const splitCells = (row: string): string[] =>
  findCellSpans(row.trim()).map(({ start, end }) => row.trim().slice(start, end).trim().replaceAll('\\|', '|'));

/** Whether preformatted `text` is prose: it ends like a sentence, is mostly words, and has no comment or statement. */
function isWrappedProse(text: string): boolean {
  if (!/[.:]\)?$/.test(text) || /^(?:#|\/[/*]|>>>|\$ )|[{}]$| = /m.test(text)) return false;
  const words = text.split(/\s+/);
  return words.length >= 4 && words.filter((word) => /^[A-Z]?[a-z]+[,.]?$/.test(word)).length > words.length * 0.5;
}

class StructureParser {
  readonly units: ParsedUnit[] = [];
  readonly #ancestors: { level: number; unit: ParsedUnit }[] = [];

  /** Adds a unit inside every open unit of a lower level. Later units of a higher level are inside it. */
  #addUnit(kind: UnitKind, lines: InlineText[], level: number, isLabel = false): void {
    while ((this.#ancestors.at(-1)?.level ?? 0) >= level) this.#ancestors.pop();
    if (lines.length === 0) return;
    const unit = { kind, lines, parent: this.#ancestors.at(-1)?.unit };
    this.units.push(unit);
    if (isLabel) this.#ancestors.push({ level, unit });
  }

  #addProse(markdown: string, kind: UnitKind, level: number): void {
    const lines = markdown
      .replace(/^\[!\w+\]\s*/, '')
      .split(/\\?\r?\n/)
      .map((line) => line.trim());
    const termCount = kind === 'item' ? 0 : lines.findIndex((line) => !TERM_LINE.test(line));
    const terms = lines.splice(0, termCount < 0 ? lines.length : termCount).join(', ');
    if (terms) this.#addUnit('term', splitLine(stripMarkdown(terms)), level > ITEM_LEVEL ? level : TERM_LEVEL, true);
    const struckTexts: string[] = [];
    const text = lines.join('\n').replace(/~~([^~]{1,1000})~~ ?|<del>([^<]{1,1000})<\/del> ?/g, (_, a, b) => {
      struckTexts.push(a ?? b);
      return '';
    });
    const isLabel = kind === 'item' || /[:：]\**$/.test(text);
    this.#addUnit(
      kind,
      splitInlineText(stripMarkdown(text)),
      level + Number(terms !== '' && level > ITEM_LEVEL),
      isLabel,
    );
    const altTexts = text.includes('![') ? [...text.matchAll(/!\[([^[\]]{12,1000})\]\(/g)].map(([, alt]) => alt) : [];
    for (const hidden of [...struckTexts, ...altTexts]) this.addMetadata(hidden ?? '');
  }

  /** Man pages and RFCs are preformatted too: their sentences span lines, and an option precedes its indented text. */
  #addPreformatted(part: string, level: number): void {
    const lines = part.split('\n').filter((line) => line.trim());
    const getIndent = (line = ''): number => line.search(/\S/);
    const termCount = lines.findIndex((line) => getIndent(line) >= getIndent(lines.at(-1)));
    const [terms, text] = [lines.slice(0, termCount), lines.slice(termCount)].map((group) =>
      group.map((line) => line.trim()).join('\n'),
    ) as [string, string];
    const codeLines = lines.flatMap((line) => splitLine(toCode(line.trim())));
    const isProse = isWrappedProse(text);
    if (isProse && terms) this.#addUnit('term', splitLine({ text: terms, codeSpans: [] }), TERM_LEVEL, true);
    this.#addUnit(
      isProse ? 'paragraph' : 'code',
      isProse ? splitInlineText({ text, codeSpans: [] }) : codeLines,
      level,
    );
  }

  #addTable(table: string, level: number): void {
    const [headers = [], , ...rows] = table.split('\n').map(splitCells);
    for (const cells of rows.length > 0 ? rows : [headers.splice(0)]) {
      const labeledCells = cells.map((cell, index) => (cell && headers[index] ? `${headers[index]}: ${cell}` : cell));
      const row = labeledCells.filter(Boolean).join(' | ');
      this.#addUnit('row', splitLine(stripMarkdown(row.replace(/~~[^~]{1,1000}~~ (?=[^|])/g, ''))), level);
    }
  }

  addMetadata(markdown: string): void {
    this.units.push({ kind: 'metadata', lines: splitLine(stripMarkdown(markdown)), parent: undefined });
  }

  addBlock(markdown: string, block: MarkdownBlock): void {
    const body = getBlockBody(markdown, block);
    const indent = markdown.slice(block.start, block.start + 40).search(/\S/);
    const isQuoted = markdown[block.start + indent] === '>';
    const level = ITEM_LEVEL + Math.max(0, indent);
    if (block.kind === 'heading') this.#addUnit('heading', splitLine(stripMarkdown(body)), block.level, true);
    else if (block.kind === 'table') this.#addTable(markdown.slice(block.start, block.end), level);
    else if (block.kind === 'item') this.#addProse(body, 'item', level);
    else if (block.kind !== 'code')
      this.#addProse(stripBlockquoteMarkers(body), 'paragraph', indent > 0 || isQuoted ? level : LEAD_IN_LEVEL);
    else
      for (const part of (isQuoted ? stripBlockquoteMarkers(`\n${body}`) : body).split(/\n[ \t\r]*\n/))
        this.#addPreformatted(part, level);
  }
}

/** @param metadata Additional searchable strings, such as the title and publication date. */
export function parseUnits(markdown: string, metadata: string[]): ParsedUnit[] {
  const parser = new StructureParser();
  const blocks = parseBlocks(markdown);
  const headingOffsets = new Map(
    blocks.flatMap((block, index) => {
      const next = blocks[index + 1];
      return next?.kind === 'heading' && VERSION_BADGE.test(getBlockBody(markdown, block)) ? [[block, next.end]] : [];
    }),
  );
  const getOffset = (block: MarkdownBlock): number => headingOffsets.get(block) ?? block.start;
  for (const block of blocks.toSorted((a, b) => getOffset(a) - getOffset(b))) parser.addBlock(markdown, block);
  for (const text of metadata) parser.addMetadata(text);
  return parser.units;
}
