import type { PassageQuery } from '../../../passages/parse-query.ts';
import { docfx } from './docfx.ts';
import { docusaurus } from './docusaurus.ts';
import { doxygen } from './doxygen.ts';
import { loadIndexPages } from './index-pages.ts';
import { hasWordIndex, type IndexEntry, type IndexReader, type IndexSource, type SiteIndex } from './index-reader.ts';
import { javadoc } from './javadoc.ts';
import { loadLlmsIndex } from './llms-txt.ts';
import { mdbook } from './mdbook.ts';
import { mintlify } from './mintlify.ts';
import { mkdocs } from './mkdocs.ts';
import { rustdoc } from './rustdoc.ts';
import { loadSitemap } from './sitemap.ts';
import { sphinx } from './sphinx.ts';
import { starlight } from './starlight.ts';
import { vitepress } from './vitepress.ts';

export const GENERATOR_READERS: readonly IndexReader[] = [
  sphinx,
  mkdocs,
  mdbook,
  docusaurus,
  vitepress,
  starlight,
  mintlify,
  rustdoc,
  javadoc,
  doxygen,
  docfx,
];

interface IndexedSite extends IndexSource {
  location: IndexSource['location'] & { generator?: string | undefined };
  scope: URL;
  loadPage(path: string): Promise<{ links: IndexEntry[] } | undefined>;
}

/** Loads the generator's index if there is one, and otherwise `llms.txt`, or the sitemap and the site's index pages. */
export async function loadSiteIndex(site: IndexedSite, query: PassageQuery): Promise<SiteIndex> {
  const { root, location } = site;
  const reader = GENERATOR_READERS.find(({ name }) => name === location.generator);
  // It comes first, so that the index files cannot use up the requests.
  await site.loadRobotsRules();
  const generated = await reader?.loadIndex(site, query);
  const index = reader && generated && { name: reader.name, ...generated };
  if (index && hasWordIndex(index)) return index;

  const loadFrontLinks = async (): Promise<IndexEntry[]> => {
    const pages = await Promise.all(
      [location.entryUrl.slice(root.origin.length), site.scope.pathname].map((path) => site.loadPage(path)),
    );
    return pages.flatMap((page) => page?.links ?? []);
  };
  // The generators of API references declare a root, and write no llms.txt.
  if (index && location.basePath === undefined)
    return { ...index, entries: [...index.entries, ...(await loadFrontLinks())] };
  const llmsIndex = await loadLlmsIndex(site);
  if (llmsIndex) return { ...llmsIndex, entries: [...llmsIndex.entries, ...(index?.entries ?? [])] };
  if (index) return index;
  const links = reader ? [] : await loadIndexPages(site, await loadFrontLinks());
  const sitemap = links.length > 100 ? undefined : await loadSitemap(site);
  return { name: sitemap?.name ?? 'links', entries: [...links, ...(sitemap?.entries ?? [])] };
}
