import { getPageKey } from '../site-paths.ts';
import type { IndexEntry, IndexSource } from './index-reader.ts';

/** The labels of links to pages that list other pages, most useful first. */
const INDEX_LABELS = [
  /^(?:[\w-]+ ){0,3}index$|^index of \w+$|^a ?[-–] ?z$/i,
  /^site ?map$|^(?:(?:full|complete|detailed) )?(?:table of )?contents$|^all (?:pages|documents|topics)$|^alphabetical list/i,
  /^(?:documentation|docs|manual|(?:[\w-]+ )?quick[- ]?reference)$/i,
  /^(?:(?:api )?reference|api|modules|guides?|directives|commands|functions)$/i,
];
const MAX_INDEX_PAGES = 4;

/** Loads the links of the site's own index, site map and contents pages, which `links` or one of those pages lead to. */
export async function loadIndexPages(source: IndexSource, links: IndexEntry[]): Promise<IndexEntry[]> {
  const visitedKeys = new Set([source.root.pathname, new URL(source.location.entryUrl).pathname].map(getPageKey));
  let entries: IndexEntry[] = [];
  // One at a time, because a contents page may link to a better index than any that is known so far.
  for (let count = 0; count < MAX_INDEX_PAGES; count++) {
    const knownLinks = [...links, ...entries].filter(({ title }) => title.length < 50);
    const isNewPage = (path: string): boolean => source.containsPath(path) && !visitedKeys.has(getPageKey(path));
    const next = INDEX_LABELS.values()
      // In an index, such a label is as likely to be a topic: "partial index".
      .map((label) =>
        (entries.length > 1_000 ? links : knownLinks).find(({ title, path }) => label.test(title) && isNewPage(path)),
      )
      .find(Boolean);
    if (!next) break;
    visitedKeys.add(getPageKey(next.path));
    entries = entries.concat((await source.loadLinks(source.root.origin + next.path)) ?? []);
  }
  return entries;
}
