import { unescape as percentDecode } from 'node:querystring';
import { formatPlainLine } from './links.ts';
import { findSpanIndex, getBlockBody, type MarkdownBlock, parseBlocks } from './markdown-blocks.ts';
import type { TextPage } from './pagination.ts';
import { truncateBytes } from './truncate.ts';

interface OutlineEntry {
  title: string;
  /** The number of ancestor headings. */
  depth: number;
  level: number;
  page: number;
}

const SHORT_OUTLINE_BYTES = 1_000;
const SHORT_OUTLINE_LINES = 20;

const parseHeadings = (markdown: string, blocks = parseBlocks(markdown)): MarkdownBlock[] =>
  blocks.filter(({ level }) => level > 0);

export function buildOutlineEntries(markdown: string, pages: TextPage[], blocks?: MarkdownBlock[]): OutlineEntry[] {
  const ancestorLevels: number[] = [];
  const entries = parseHeadings(markdown, blocks)
    .map((heading) => {
      const { level, start } = heading;
      while ((ancestorLevels.at(-1) ?? 0) >= level) ancestorLevels.pop();
      const title = formatPlainLine(getBlockBody(markdown, heading), 200);
      return { title, depth: ancestorLevels.push(level) - 1, level, page: findSpanIndex(pages, start) + 1 };
    })
    .filter(({ title, page }) => title && page > 0);
  if (entries.length > 1 || (entries.length > 0 && pages.length === 1)) return entries;
  // The document has no heading besides its title, so each page is listed by its first words.
  return pages.map((page, index) => ({
    title: formatPlainLine(page.markdown, 70),
    depth: 0,
    level: 1,
    page: index + 1,
  }));
}

/** Formats every heading with its page number, as a nested list. */
export function formatOutline(markdown: string, pages: TextPage[]): string {
  return buildOutlineEntries(markdown, pages)
    .map(({ title, depth, page }) => `${'  '.repeat(depth)}- ${title} (page ${page})`)
    .join('\n');
}

const sortByLevel = (entries: OutlineEntry[]): OutlineEntry[] => entries.toSorted((a, b) => a.level - b.level);

/** Lists the headings of one page. If they exceed `maxBytes`, the deepest are omitted. */
function formatPageHeadings(entries: OutlineEntry[], maxBytes: number): string {
  const label = `page ${entries[0]?.page}: `;
  const included = new Set<OutlineEntry>();
  let byteCount = label.length;
  for (const entry of sortByLevel(entries)) {
    byteCount += Buffer.byteLength(entry.title) + 2;
    if (included.size > 0 && byteCount > maxBytes - 3) break;
    included.add(entry);
  }
  const titles = entries.filter((entry) => included.has(entry)).map(({ title }) => title);
  return truncateBytes(label + titles.join('; ') + (included.size < entries.length ? ' …' : ''), maxBytes);
}

/** Summarizes the pages after the first, one line per page, within `SHORT_OUTLINE_BYTES`. */
export function formatShortOutline(markdown: string, pages: TextPage[], blocks?: MarkdownBlock[]): string {
  const laterEntries = buildOutlineEntries(markdown, pages, blocks).filter(({ page }) => page > 1);
  const entriesByPage = Map.groupBy(laterEntries, ({ page }) => page);
  const groups = [...entriesByPage.values()];
  // With more pages than lines, each line covers `stride` pages and shows the one with the highest-level heading.
  const stride = Math.ceil(groups.length / SHORT_OUTLINE_LINES);
  const lineCount = Math.ceil(groups.length / stride) || 0;
  return Array.from({ length: lineCount }, (_, index) => {
    const [topEntry] = sortByLevel(groups.slice(index * stride, (index + 1) * stride).flat());
    return formatPageHeadings(
      entriesByPage.get(topEntry?.page ?? 0) ?? [],
      Math.floor(SHORT_OUTLINE_BYTES / lineCount) - 1,
    );
  }).join('\n');
}

/** Site generators differ in how they slugify punctuation, so only letters and digits are compared. */
export const toAlphanumericKey = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
export const toGitHubSlug = (title: string): string =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

/** Whether `number` is the heading's version or section number: `2.1` matches "v2.1 (May)" but not "2.1.3". */
export function hasSectionNumber(heading: string, number: string): boolean {
  return formatPlainLine(heading, 200).match(/\d+(?:\.\d+)+(?:-[a-z][\w.]*)?/i)?.[0] === number;
}

function findHeadingByName(markdown: string, headings: MarkdownBlock[], name: string): MarkdownBlock | undefined {
  const anchorOffset = [`{#${name}}`, `<a id="${name}"`, `<a name="${name}"`]
    .map((anchor) => markdown.indexOf(anchor))
    .find((offset) => offset >= 0);
  if (anchorOffset !== undefined) {
    // An anchor identifies the heading that contains it or directly follows it.
    const heading = headings.find(({ end }) => end > anchorOffset);
    if (heading && !/\n\s*\S/.test(markdown.slice(anchorOffset, heading.start))) return heading;
  }
  const titles = headings.map((heading) =>
    formatPlainLine(getBlockBody(markdown, heading).replace(/<\/?a\b[^<>]*>/g, ''), 500),
  );
  const slug = name.toLowerCase();
  const [, baseSlug, duplicateIndex] = /^(.+)-(\d{1,4})$/.exec(slug) ?? [];
  const slugs = titles.map(toGitHubSlug);
  const key = toAlphanumericKey(name);
  return (
    headings[slugs.indexOf(slug)] ??
    headings.filter((_, index) => slugs[index] === baseSlug)[Number(duplicateIndex)] ??
    headings[titles.findIndex((title) => hasSectionNumber(title, slug.replace(/^v/, '')))] ??
    headings[titles.findIndex((title) => key && !/^v?[\d.]+$/.test(slug) && toAlphanumericKey(title) === key)]
  );
}

/**
 * Returns the section that a URL fragment identifies, including subsections, or null if no heading matches.
 * @param fragment Without `#`. May be percent-encoded.
 */
export function findMarkdownSection(markdown: string, fragment: string): string | null {
  const name = percentDecode(fragment).replace(/^user-content-/, '');
  const headings = parseHeadings(markdown);
  const heading = name ? findHeadingByName(markdown, headings, name) : undefined;
  if (!heading) return null;
  const nextHeading = headings.find(({ start, level }) => start > heading.start && level <= heading.level);
  return markdown.slice(heading.start, nextHeading?.start).trimEnd();
}

/** Increases all heading levels by the smallest amount that nests them under a heading of `parentLevel`. */
export function demoteHeadings(parentLevel: number, markdown: string): string {
  const headings = parseHeadings(markdown);
  const shift = headings.reduce((max, { level }) => Math.max(max, parentLevel + 1 - level), 0);
  if (shift === 0) return markdown;
  const parts = headings.map((heading, index) => {
    const precedingText = markdown.slice(headings[index - 1]?.end ?? 0, heading.start);
    return `${precedingText}${'#'.repeat(Math.min(6, heading.level + shift))} ${getBlockBody(markdown, heading)}`;
  });
  return parts.join('') + markdown.slice(headings.at(-1)?.end);
}
