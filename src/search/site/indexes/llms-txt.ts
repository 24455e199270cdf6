import { listMarkdownLinks } from '../page-links.ts';
import { getPageKey, isMarkdownPath } from '../site-paths.ts';
import type { IndexEntry, IndexFile, IndexSource, SiteIndex } from './index-reader.ts';
import { parseLlmsFull } from './llms-full.ts';

/** The share of the listed pages that `llms-full.txt` must hold to count as the site's full text. */
const MIN_FULL_TEXT_FRACTION = 0.8;
const MAX_NESTED_FILES = 2;

/** Single-page applications answer a missing file with their HTML. */
const isHtml = (text: string): boolean => /^\s*<(?:!doctype|html|head|meta)/i.test(text);

function parseLlmsTxt({ text, url }: IndexFile): IndexEntry[] | undefined {
  const baseUrl = URL.parse(/^Base URL: *(\S+)/im.exec(text)?.[1] ?? '', url.href);
  return isHtml(text) || baseUrl?.host !== url.host ? undefined : listMarkdownLinks(text, baseUrl);
}

/** Loads the first of `hrefs` that lists pages of the site, and the `llms-full.txt` beside it. */
export async function loadLlmsIndex(
  source: IndexSource,
  hrefs = [source.location.llmsUrl ?? 'llms.txt', `${source.location.basePath ?? '/'}llms.txt`],
): Promise<SiteIndex | undefined> {
  for (const href of new Set(hrefs.map((candidate) => URL.parse(candidate, source.root.href)?.href ?? ''))) {
    const links = ((await source.loadFile(href, parseLlmsTxt)) ?? []).filter(({ path }) => source.containsPath(path));
    const nestedFiles = links
      .filter(({ path }) => path.endsWith('/llms.txt') && !href.endsWith(path))
      .slice(0, MAX_NESTED_FILES);
    const nestedLinks = await Promise.all(nestedFiles.map(({ path }) => source.loadFile(path, parseLlmsTxt)));
    const entries = [...links, ...nestedLinks.flatMap((list) => list ?? [])].filter(
      ({ path }) => !/\/llms[\w-]*\.txt$/.test(path),
    );
    if (links.length === 0) continue;
    const parseFullText = (file: IndexFile): IndexEntry[] | undefined =>
      isHtml(file.text) ? undefined : parseLlmsFull(file, entries);
    const texts = (await source.loadFile(new URL('llms-full.txt', href).href, parseFullText)) ?? [];
    if (entries.length + texts.length === 0) continue;
    const countPages = (list: IndexEntry[]): number => new Set(list.map(({ path }) => getPageKey(path))).size;
    return {
      name: texts.length > 0 ? 'llms-full.txt' : 'llms.txt',
      entries: [...entries, ...texts],
      hasFullText: texts.length > 0 && countPages(texts) >= MIN_FULL_TEXT_FRACTION * countPages(entries),
      hasMarkdownTwins: entries.some(({ path }) => isMarkdownPath(path)),
    };
  }
  return undefined;
}
