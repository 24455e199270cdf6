import { formatPlainLine } from '../text/links.ts';
import { getBlockBody, parseBlocks } from '../text/markdown-blocks.ts';
import type { Span } from '../text/sentences.ts';

/** A span of a markdown document without its heading. */
export interface MarkdownSection extends Span {
  /** The enclosing headings as plain text, outermost first. */
  headings: string[];
  /** The offset of each of those headings, which tells apart two with the same text. */
  headingOffsets: number[];
  /** The name that the section defines, if it is an entry in a list of options or methods. */
  entryName?: string;
}

/** A longer section continues in another at the next block, so that one long section cannot match every query. */
const MAX_SECTION_CHARS = 1_800;
/** The length at which a section is split even before a code block, which otherwise stays with its introduction. */
const MAX_SECTION_WITH_CODE_CHARS = 3_500;
/** A badge in a heading. */
const IMAGE = /!\[[^[\]]*\]\([^()]*\)/g;
const MAX_HEADING_CHARS = 120;
/** A top-level list item that starts with a name in code. */
const LIST_ENTRY_NAME = /^[-*+] +[*_[]{0,3}`\.?([^`\n(]{1,60})/;
const MIN_LIST_ENTRY_CHARS = 80;

const TERM_LEVEL = 7;
/** The first line of a definition, as the HTML converter writes it. */
const TERM_LINE = /^(?:`|\*\*).*/;

/**
 * Splits a document at its headings, for `rankSections`.
 * @param isTerm Selects the definition terms that also start a section, as its innermost heading and its first line.
 */
export function splitSections(markdown: string, isTerm?: (label: string) => boolean): MarkdownSection[] {
  const sections: MarkdownSection[] = [];
  const ancestors: { level: number; title: string; offset: number }[] = [];
  let current: MarkdownSection | undefined;
  for (const block of parseBlocks(markdown)) {
    const body = getBlockBody(markdown, block);
    const label = block.level > 0 ? body : isTerm && block.kind === 'paragraph' && TERM_LINE.exec(body)?.[0];
    const title = label ? formatPlainLine(label.replace(IMAGE, ''), MAX_HEADING_CHARS) : '';
    const level = block.level || (title && isTerm?.(title) ? TERM_LEVEL : 0);
    if (level > 0) {
      while ((ancestors.at(-1)?.level ?? 0) >= level) ancestors.pop();
      ancestors.push({ level, title, offset: block.start });
      current = undefined;
      if (level < TERM_LEVEL) continue;
    }
    // Each entry in a list of options or methods is a section, with its indented blocks. A list of short ones is not split.
    const isEntryLength = current?.entryName || block.end - block.start > MIN_LIST_ENTRY_CHARS;
    const entryName =
      block.kind === 'item' && isEntryLength && LIST_ENTRY_NAME.exec(markdown.slice(block.start, block.end))?.[1];
    const maxChars = block.kind === 'code' ? MAX_SECTION_WITH_CODE_CHARS : MAX_SECTION_CHARS;
    const isAfterEntry = current?.entryName && block.kind !== 'code' && markdown[block.start]?.trim();
    const isContinuation = !entryName && !isAfterEntry;
    if (current && isContinuation && block.end - current.start <= maxChars) current.end = block.end;
    else if (block.kind !== 'rule') {
      current = {
        start: block.start,
        end: block.end,
        headings: ancestors.map(({ title }) => title),
        headingOffsets: ancestors.map(({ offset }) => offset),
        ...(entryName && { entryName }),
      };
      sections.push(current);
    }
  }
  return sections;
}
