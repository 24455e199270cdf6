import { splitSections } from '../../../passages/split-sections.ts';
import { formatPlainLine } from '../../../text/links.ts';
import { getBlockBody, parseBlocks } from '../../../text/markdown-blocks.ts';
import { type IndexEntry, type IndexFile, resolveEntries } from './index-reader.ts';

/** The line with a page's URL, which follows its title or is in its front matter. */
const SOURCE_LINE = /^(?:source|url): *["'<]?((?:https?:\/)?\/[^\s"'>]*)/gim;

/** Returns where each page starts: at its source line, or in a file without any, at a title that `llms.txt` lists. */
function findPageStarts(text: string, listedPages: IndexEntry[]): { offset: number; href: string | undefined }[] {
  const sourceLines = [...text.matchAll(SOURCE_LINE)].map(({ 1: href, index }) => {
    const titleLine = /(?<=^|\n)# .*\s*$/.exec(text.slice(Math.max(0, index - 200), index))?.[0] ?? '';
    return { offset: index - titleLine.length, href };
  });
  const titles = parseBlocks(text).filter(({ level }) => level === 1);
  // A few such lines may be code samples.
  if (sourceLines.length > titles.length / 3) return sourceLines;
  const pathsByTitle = new Map(listedPages.map(({ title, path }) => [title, path]));
  return titles.map((title) => ({
    offset: title.start,
    href: pathsByTitle.get(formatPlainLine(getBlockBody(text, title), 150)),
  }));
}

/** Splits `llms-full.txt`, which has no fixed format, into the sections of the pages that it concatenates. */
export function parseLlmsFull({ text, url }: IndexFile, listedPages: IndexEntry[]): IndexEntry[] | undefined {
  const rows = findPageStarts(text, listedPages).flatMap(({ offset, href }, index, starts) => {
    if (!href) return [];
    const page = text.slice(offset, starts[index + 1]?.offset);
    return splitSections(page).map(({ start, end, headings }) => ({
      href,
      title: headings.join(' '),
      text: page.slice(start, end),
    }));
  });
  return resolveEntries(rows, url);
}
