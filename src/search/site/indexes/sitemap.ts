import { decodeXML } from 'entities/decode';
import { type IndexEntry, type IndexFile, type IndexSource, resolveEntries, type SiteIndex } from './index-reader.ts';

interface Sitemap {
  entries: IndexEntry[];
  /** For a sitemap index. */
  childPaths: string[];
}

const MAX_CHILD_SITEMAPS = 2;
const LOCATION = /<loc>\s*(?:<!\[CDATA\[)?([^<>\s\]]+)/g;

/** The host in a sitemap is fixed at build time and often differs from the one that serves it, so only paths count. */
const toPath = (href: string): string => URL.parse(href)?.pathname.replace(/^\/+/, '/') ?? '';

function parseSitemap({ text }: IndexFile, source: IndexSource): Sitemap | undefined {
  const paths = [...text.matchAll(LOCATION)].map(([, href = '']) => toPath(decodeXML(href)));
  if (text.includes('<sitemapindex')) return { entries: [], childPaths: paths };
  const rows = paths.filter((path) => source.containsPath(path)).map((href) => ({ href, title: '' }));
  const entries = resolveEntries(rows, source.root);
  return entries && { entries, childPaths: [] };
}

/** A sitemap has no titles, so its pages rank by the words of their paths. */
export async function loadSitemap(source: IndexSource): Promise<SiteIndex | undefined> {
  const { sitemapUrl, basePath } = source.location;
  const selectPaths = (paths: string[]): string[] => {
    const ownPaths = paths.filter((path) => path.startsWith(source.root.pathname));
    return (ownPaths.length > 0 ? ownPaths : paths).slice(0, MAX_CHILD_SITEMAPS);
  };
  const loadFile = (href: string): Promise<Sitemap | undefined> =>
    source.loadFile(href, (file) => parseSitemap(file, source));
  const declaredUrls = sitemapUrl ? [sitemapUrl] : (await source.loadRobotsRules()).sitemapUrls;
  const defaultPaths = basePath ? [`${basePath}sitemap.xml`] : [`${source.root.pathname}sitemap.xml`, '/sitemap.xml'];
  for (const path of new Set(declaredUrls.length > 0 ? selectPaths(declaredUrls.map(toPath)) : defaultPaths)) {
    const sitemap = await loadFile(path);
    const children = await Promise.all(selectPaths(sitemap?.childPaths ?? []).map(loadFile));
    const entries = [sitemap, ...children].flatMap((file) => file?.entries ?? []);
    if (entries.length > 0) return { name: 'sitemap', entries };
  }
  return undefined;
}
