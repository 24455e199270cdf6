// Writes anydoc's document model as HTML, so that tables, lists and escaping are the same as for a web page.
import type { Block, Document, Inline, List, Table } from '@firecrawl/anydoc-wasm';
import { escapeUTF8 as escapeHtml } from 'entities';
import { findHeaderIndex } from '../data/format-sheet.ts';
import { decodeMarker, MARKERS } from './part-editor.ts';

const ANY_MARKER = new RegExp(`[${Object.values(MARKERS).join('')}][\\da-f]*;`, 'gu');
const STYLE_TAGS = { code: 'code', strike: 'del', italic: 'em', bold: 'strong' } as const;
/** A longer table can span pages, each of which repeats the header row, so its first row is taken as that. */
const MAX_HEADERLESS_ROWS = 10;

const getPlainText = (inlines: Inline[] = []): string =>
  inlines.map(({ kind, text, content }) => (kind === 'link' ? getPlainText(content) : (text ?? ''))).join('');

function stripCommonIndent(code: string): string {
  const width = (code.match(/^ *(?=[^ \n])/gm) ?? []).reduce((min, indent) => Math.min(min, indent.length), 200);
  return code.replace(new RegExp(`^ {${width}}`, 'gm'), '');
}

const formatCode = (code: string): string => `<pre><code>${escapeHtml(code)}</code></pre>`;

/** Moves each list with a depth marker into the last item of the shallower list that precedes it. */
function nestLists(blocks: Block[]): Block[] {
  const openLists: { list: List; depth: number }[] = [];
  return blocks.filter((block) => {
    const { list } = block;
    const depth = list
      ? Number(decodeMarker(MARKERS.listDepth, getPlainText(list.items[0]?.blocks[0]?.content)) ?? 1)
      : 0;
    while ((openLists.at(-1)?.depth ?? -1) >= depth) openLists.pop();
    const parentItem = openLists.at(-1)?.list.items.at(-1);
    parentItem?.blocks.push(block);
    if (list) openLists.push({ list, depth });
    return !parentItem;
  });
}

class HtmlWriter {
  hiddenSlideCount = 0;
  /** In the order of their first reference. A note whose reference was hidden is omitted. */
  readonly noteNumbers = new Map<string | undefined, number>();
  readonly #isSpreadsheet: boolean;

  constructor(isSpreadsheet: boolean) {
    this.#isSpreadsheet = isSpreadsheet;
  }

  #formatInline(inline: Inline): string {
    const { kind, text = '', style, target, content } = inline;
    if (kind === 'text') {
      const html = escapeHtml(text).replaceAll('\n', '<br>');
      return Object.entries(STYLE_TAGS).reduce(
        (inner, [name, tag]) => (style?.[name as keyof typeof style] ? `<${tag}>${inner}</${tag}>` : inner),
        html,
      );
    }
    if (kind === 'link') {
      const label = this.formatInlines(content);
      const anchor = decodeMarker(MARKERS.anchor, label);
      const href = escapeHtml(`${target?.value}${anchor && !target?.value.includes('#') ? `#${anchor}` : ''}`);
      return target?.kind === 'anchor' ? label : `<a href="${href}">${label || href}</a>`;
    }
    if (kind === 'noteRef') return `[^${this.noteNumbers.getOrInsert(inline.noteId, this.noteNumbers.size + 1)}]`;
    if (kind === 'image') return inline.alt ? `[Image: ${escapeHtml(inline.alt)}]` : '';
    if (kind === 'checkbox') return inline.checked ? '[x] ' : '[ ] ';
    if (kind === 'math') return `$${escapeHtml(text)}$`;
    return kind === 'lineBreak' ? '<br>' : '';
  }

  formatInlines(inlines: Inline[] = []): string {
    return inlines.map((inline) => this.#formatInline(inline)).join('');
  }

  /** Markdown has only bullets and decimal numbers, so any other label becomes text. */
  #formatList({ marker, start, items }: List): string {
    const isDecimal =
      marker === 'decimal' && items.every(({ markerLabel }) => !markerLabel || /^\d+[.)]$/.test(markerLabel));
    const html = items.map(({ blocks, markerLabel }, index) => {
      const label =
        isDecimal || marker === 'bullet' ? '' : `${escapeHtml(markerLabel ?? formatOrdinal(marker, start + index))} `;
      return `<li>${this.formatBlocks(blocks).replace(/^(?:<p>(.*?)<\/p>(?!<p>)|(?=<))/s, (_, text = '') => label + text)}</li>`;
    });
    return isDecimal ? `<ol start="${start}">${html.join('')}</ol>` : `<ul>${html.join('')}</ul>`;
  }

  #formatTable({ grid, headerRows, kind }: Table): string {
    const rows = grid.map((slots) =>
      slots.flatMap(({ cell }) => (cell ? { ...cell, html: this.formatBlocks(cell.blocks) } : [])),
    );
    const joinCells = (cells: { html: string }[]): string => cells.map(({ html }) => html).join('');
    if (kind === 'layout') return joinCells(rows.flat());
    const headerIndex = this.#isSpreadsheet
      ? findHeaderIndex(rows.map((cells) => cells.filter(({ html }) => html).length))
      : 0;
    const needsHeader = this.#isSpreadsheet || rows.length > MAX_HEADERLESS_ROWS;
    const headerCount = Math.max(headerRows - headerIndex, Number(needsHeader));
    const html = rows.slice(headerIndex).map((cells, index) => {
      const tag = index < headerCount ? 'th' : 'td';
      const formatSpan = (name: string, span: number): string => (span > 1 ? ` ${name}="${span}"` : '');
      const formatCell = ({ html, colSpan, rowSpan }: (typeof cells)[number]): string =>
        `<${tag}${formatSpan('colspan', colSpan)}${formatSpan('rowspan', rowSpan)}>${html.replace(/^<p>([^<]*)<\/p>$/, '$1')}</${tag}>`;
      return `<tr>${cells.map(formatCell).join('')}</tr>`;
    });
    return `${joinCells(rows.slice(0, headerIndex).flat())}<table>${html.join('')}</table>`;
  }

  #formatBlock({ kind, level = 1, content, list, table, blocks, text = '' }: Block): string {
    if (list) return this.#formatList(list);
    if (table) return this.#formatTable(table);
    if (kind === 'blockQuote') return `<blockquote>${this.formatBlocks(blocks)}</blockquote>`;
    if (kind === 'codeBlock') return formatCode(text);
    if (kind === 'math') return `<p>$$${escapeHtml(text)}$$</p>`;
    if (kind === 'rule') return '<hr>';
    const html = this.formatInlines(content);
    const code = decodeMarker(MARKERS.codeBlock, html);
    if (code !== undefined) return formatCode(stripCommonIndent(code));
    const tag = kind === 'heading' ? `h${Math.min(6, level)}` : 'p';
    return html.trim() ? `<${tag}>${html}</${tag}>` : '';
  }

  formatBlocks(blocks: Block[] = []): string {
    return nestLists(blocks)
      .map((block) => this.#formatBlock(block))
      .join('');
  }

  /** Gives each slide a heading with its number and title. Other documents have no slide markers. */
  formatBody(blocks: Block[]): string {
    const readMarker = (block: Block): string | undefined =>
      decodeMarker(MARKERS.slide, getPlainText((block.list?.items[0]?.blocks[0] ?? block).content));
    const startIndexes = blocks.flatMap((block, index) => (readMarker(block) === undefined ? [] : index));
    if (startIndexes.length === 0) return this.formatBlocks(blocks);
    return startIndexes
      .map((startIndex, index) => {
        const [marker, ...content] = blocks.slice(startIndex, startIndexes[index + 1]);
        if (marker && readMarker(marker) === 'hidden') {
          this.hiddenSlideCount++;
          return '';
        }
        const title = content.find(({ kind }) => kind === 'heading');
        const heading = `<h2>Slide ${index + 1}${title ? `: ${this.formatInlines(title.content).replaceAll('<br>', ' ')}` : ''}</h2>`;
        const body = this.formatBlocks(content.filter((block) => block !== title));
        return heading + body.replace('<blockquote>', '<p>Speaker notes:</p><blockquote>');
      })
      .join('');
  }
}

const ROMAN_NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function formatRoman(number: number): string {
  const [numeral, value] = ROMAN_NUMERALS.find(([, each]) => each <= number) ?? [];
  return numeral && value ? numeral + formatRoman(number - value) : '';
}

function formatOrdinal(marker: List['marker'], number: number): string {
  if (marker === 'decimal' || number < 1 || number > 3999) return `${number}.`;
  const label = marker.endsWith('Roman')
    ? formatRoman(number)
    : String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  return `${marker.startsWith('upper') ? label.toUpperCase() : label}.`;
}

export function writeHtml(
  { blocks, notes }: Document,
  isSpreadsheet: boolean,
): { html: string; hiddenSlideCount: number } {
  const writer = new HtmlWriter(isSpreadsheet);
  let html = writer.formatBody(blocks);
  const notesById = new Map<string | undefined, Block[]>(notes.map((note) => [note.id, note.blocks]));
  for (const [id, number] of writer.noteNumbers)
    html += writer.formatBlocks(notesById.get(id)).replace(/^(?:<p>\s*)?/, `<p>[^${number}]: `);
  html = html.replace(
    ANY_MARKER,
    (marker) => /^<\/?(?:code|sup|sub)>$/.exec(decodeMarker(MARKERS.inlineTag, marker) ?? '')?.[0] ?? '',
  );
  // Word splits a word into runs at arbitrary points.
  html = html.replace(/<\/(code|sup|sub)><\1>/g, '');
  return { html, hiddenSlideCount: writer.hiddenSlideCount };
}
