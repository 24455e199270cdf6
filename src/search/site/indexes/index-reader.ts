import type { PassageQuery } from '../../../passages/parse-query.ts';
import { toSitePath } from '../site-paths.ts';

/** What an index or a link says about a page. Its text only selects pages: passages come from the page itself. */
export interface IndexEntry {
  /** A site path. */
  path: string;
  title: string;
  text: string;
}

export interface SiteIndex {
  /** Shown in the result, such as `Sphinx` or `llms.txt`. */
  name: string;
  entries: IndexEntry[];
  /** The entries hold the text of every page, so a page without a matching entry is not worth a request. */
  hasFullText?: boolean;
  /** Its `.md` paths are twins of HTML pages. */
  hasMarkdownTwins?: boolean;
  /** For an inverted index: the score of each page, by `getPageKey`, for the query's words in it. */
  pageScores?: Map<string, number>;
}

/** Whether `index` knows the words of every page, and not only their titles. */
export const hasWordIndex = (index: SiteIndex): boolean => Boolean(index.hasFullText || index.pageScores);

/** What a generator's page says about its site. It is cached as JSON. */
export interface IndexLocation {
  /** The directory that holds exactly one version and language. It may be relative to the page. */
  root?: string | undefined;
  /** Instead of `root`: the path of the whole site, which may hold several versions and languages. */
  basePath?: string;
  /** May be relative to the root. */
  indexUrl?: string | undefined;
  /** What to append to a page's name to get its URL. */
  pageSuffix?: string;
  /** An index that is part of the page. */
  entries?: IndexEntry[];
}

export interface IndexFile {
  url: URL;
  /** Decompressed, if the file is gzip. */
  bytes: Buffer;
  text: string;
  /** The limit for anything else that is decompressed from the file. */
  maxBytes: number;
}

export interface IndexSource {
  root: URL;
  location: IndexLocation & { entryUrl: string; llmsUrl?: string | undefined; sitemapUrl?: string | undefined };
  /**
   * Downloads a file of the site's origin, and caches what `parseFile` returns, which must be JSON.
   * Resolves to undefined if the file is missing, unreadable or over the request limit.
   */
  loadFile<T>(href: string, parseFile: (file: IndexFile) => T | undefined): Promise<T | undefined>;
  /** Like `loadFile`, for the links of an HTML page. */
  loadLinks(href: string): Promise<IndexEntry[] | undefined>;
  loadRobotsRules(): Promise<{ sitemapUrls: string[] }>;
  containsPath(path: string): boolean;
}

/** The page that the caller named. */
export interface GeneratorPage {
  url: URL;
  html: string;
  linkPaths: string[];
  /** Returns the attributes of each `html`, `meta`, `link` or `script` tag with that name. */
  listTags(tagName: string): Record<string, string>[];
  findMetaContent(name: string): string | undefined;
  hasGenerator(pattern: RegExp): boolean;
}

/** Reads the index of one site generator. An index is parsed as data, and never evaluated. */
export interface IndexReader {
  name: string;
  /** Returns undefined unless this generator built `page`. */
  locateIndex(page: GeneratorPage): IndexLocation | undefined;
  /** Resolves to undefined if the site does not publish the index. `query` selects the parts of a sharded index. */
  loadIndex(source: IndexSource, query: PassageQuery): Promise<Omit<SiteIndex, 'name'> | undefined>;
}

/** Resolves the untrusted URLs of an index, and drops those that are not pages of the origin. Undefined if none is. */
export function resolveEntries(
  rows: Iterable<{ href: string; title: string; text?: string }>,
  baseUrl: URL,
): IndexEntry[] | undefined {
  const pathsByHref = new Map<string, string | undefined>();
  const entries = [...rows].flatMap(({ href, title, text = '' }) => {
    const target = href.split('#')[0] ?? '';
    const path = pathsByHref.getOrInsertComputed(target, () => toSitePath(target, baseUrl));
    return path ? { path, title, text } : [];
  });
  return entries.length > 0 ? entries : undefined;
}

/** The length of one entry of a full-text index, which is that of a long passage. */
const MAX_ENTRY_CHARS = 1_500;

/** Splits long texts, so that an entry matches only if the query's words are near each other. */
export const splitLongEntries = (entries: IndexEntry[] | undefined): IndexEntry[] | undefined =>
  entries?.flatMap((entry) =>
    (entry.text.match(new RegExp(`[^]{1,${MAX_ENTRY_CHARS}}\\S{0,50}`, 'g')) ?? ['']).map((text) => ({
      ...entry,
      text,
    })),
  );
