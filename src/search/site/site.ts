import { gunzipSync } from 'node:zlib';
import type { Failure, Reason } from '../../core/result.ts';
import { decodeText } from '../../extract/charset.ts';
import { isReusableResponse } from '../../fetch/cache/freshness.ts';
import { getStatusFailure } from '../../net/http-status.ts';
import type { IndexEntry, IndexFile, IndexLocation, IndexSource } from './indexes/index-reader.ts';
import { downloadPage, type PageDownload, type SitePage } from './load-page.ts';
import { readPageStructureTask } from './page-structure.ts';
import { loadRobotsRules, type RobotsRules } from './robots.ts';
import { isPermanentFailure, type SiteClient } from './site-client.ts';
import { getPageKey, toSiteUrl } from './site-paths.ts';
import { getLanguageDirectory, isBelowRoot, isOtherVariant } from './site-root.ts';

/** What the page that the caller named says about its site. */
export interface SiteLocation extends IndexLocation {
  root: string;
  /** The URL of that page, after redirects. */
  entryUrl: string;
  /** The name of the generator's index reader. */
  generator?: string | undefined;
  /** Whether the generator declared the root, so that it holds exactly one version and language. */
  isRootDeclared: boolean;
  /** The primary subtags of the page's translations. A declared root may hold them all, in directories. */
  languages?: string[];
  /** The root that the caller named, if a link led from there to `root`. */
  namedRoot?: string;
  llmsUrl?: string | undefined;
  sitemapUrl?: string | undefined;
  /** Why the page has no content. The site may still have an index. */
  entryFailure?: Failure | undefined;
}

export interface LocatedSite {
  location: SiteLocation;
  /** Absent if the location is from the cache. */
  download?: PageDownload | undefined;
}

/** Index files leave this many requests for pages. One that is skipped for that is loaded by a later question. */
const MIN_PAGE_REQUESTS = 4;
/** The pages of earlier questions are ranked too, most recent first, up to this total length. */
const MAX_EARLIER_PAGE_CHARS = 1_500_000;
const CHARS_PER_LINK = 150;
/** Any other error status means that a file is missing: object stores answer with 403. */
const TRANSIENT_STATUS_REASONS: readonly Reason[] = ['rate_limited', 'timeout', 'server_error'];

/** A cached page, or a cached record of why there is none. */
type PageRecord = SitePage | Failure;

/** One version of a documentation site: its index files and pages, from the cache or within the request limit. */
export class Site implements IndexSource {
  readonly root: URL;
  /** The directory that is searched: `root`, or the directory in it of the entry page's language. */
  readonly scope: URL;
  readonly location: SiteLocation;
  readonly client: SiteClient;
  /** The pages that were chosen, but that robots.txt disallows. */
  readonly disallowedPaths = new Set<string>();
  /** By `getPageKey` of the requested path. */
  readonly #records = new Map<string, PageRecord>();
  #earlierKeys: string[] = [];
  #robots: Promise<RobotsRules> | undefined;
  /** RFC 9309: after a server error for robots.txt, no page may be picked. */
  #hasRobotsServerError = false;

  constructor(location: SiteLocation, client: SiteClient) {
    this.root = new URL(location.root);
    this.location = location;
    this.scope = new URL(`./${this.#getLanguageDirectory(new URL(location.entryUrl).pathname)}`, this.root);
    this.client = client;
  }

  /** Opens the site with its entry page and the cached pages of earlier questions. */
  static async open({ location, download }: LocatedSite, client: SiteClient): Promise<Site> {
    const site = new Site(location, client);
    const entryKey = getPageKey(location.entryUrl.slice(site.root.origin.length));
    if (download) await site.#storeRecord(entryKey, download.page.ok ? download.page.value : download.page);
    if (location.entryFailure) site.#records.set(entryKey, location.entryFailure);
    site.#earlierKeys = (await client.getCached<string[]>(`pages ${site.scope.href}`)) ?? [];
    await Promise.all(site.#earlierKeys.map((key) => site.#loadCachedRecord(key)));
    await site.loadPage(location.entryUrl.slice(site.root.origin.length));
    return site;
  }

  /** The pages that are loaded, each once. */
  get pages(): SitePage[] {
    const pages = this.#records.values().filter((record): record is SitePage => 'sections' in record);
    return [...new Map(pages.map((page) => [page.url, page])).values()];
  }

  /** The reasons why requested pages could not be read. */
  get pageFailures(): Failure[] {
    return [...this.#records.values()].filter((record) => 'reason' in record);
  }

  /** Whether `path` belongs to this version and language of the site. */
  containsPath(path: string): boolean {
    const { pathname } = this.root;
    if (!isBelowRoot(path, pathname) || pathname + this.#getLanguageDirectory(path) !== this.scope.pathname)
      return false;
    return this.location.isRootDeclared || !isOtherVariant(path, pathname);
  }

  hasRequestedPage(path: string): boolean {
    return this.#records.has(getPageKey(path));
  }

  hasLoadedPage(path: string): boolean {
    return 'sections' in (this.#records.get(getPageKey(path)) ?? {});
  }

  loadRobotsRules(): Promise<RobotsRules> {
    this.#robots ??= loadRobotsRules(this, this.location.namedRoot ?? this.scope.href);
    return this.#robots;
  }

  /** Whether the URL policy and robots.txt allow a request for a page that the caller did not name. */
  async canRequestPage(path: string): Promise<boolean> {
    const url = toSiteUrl(path, this.root);
    if (this.client.checkUrl(url)) return false;
    const robots = await this.loadRobotsRules();
    if (this.#hasRobotsServerError) return false;
    const isAllowed = robots.isAllowed(url);
    if (!isAllowed) this.disallowedPaths.add(path);
    return isAllowed;
  }

  async loadPage(path: string): Promise<SitePage | undefined> {
    const key = getPageKey(path);
    const record = this.#records.get(key) ?? (await this.#loadCachedRecord(key)) ?? (await this.#downloadRecord(path));
    return record && 'sections' in record ? record : undefined;
  }

  async loadFile<T>(
    href: string,
    parseFile: (file: IndexFile) => T | undefined | Promise<T | undefined>,
  ): Promise<T | undefined> {
    const { client, root } = this;
    const url = URL.parse(href, root.href);
    if (url?.origin !== root.origin || client.checkUrl(url)) return undefined;
    const isRobotsFile = url.pathname === '/robots.txt';
    const cacheKey = `file ${isRobotsFile ? '' : this.scope.href} ${url.href}`;
    const cached = await client.getCached<{ value?: T }>(cacheKey);
    if (cached) return cached.value;
    if (client.remainingRequestCount <= MIN_PAGE_REQUESTS && !isRobotsFile) return undefined;

    // A redirect to another version would lead to that version's index.
    const isAllowedTarget = (target: URL): boolean =>
      target.origin === root.origin &&
      (!isBelowRoot(url.pathname, root.pathname) || this.containsPath(target.pathname));
    const response = await client.sendRequest(url, '*/*', isAllowedTarget);
    if (!response.ok && !isPermanentFailure(response)) return undefined;
    const failure = response.ok ? getStatusFailure(response.value) : undefined;
    this.#hasRobotsServerError ||= isRobotsFile && response.ok && response.value.status >= 500;
    if (failure && TRANSIENT_STATUS_REASONS.includes(failure.reason)) return void client.recordFailure(failure);
    const file = response.ok && !failure && this.#decodeFile(response.value.url, response.value.body);
    const value = file ? await parseFile(file) : undefined;
    if (!file || client.isPrivate || isReusableResponse(response.value)) await client.setCached(cacheKey, { value });
    return value;
  }

  async loadLinks(href: string): Promise<IndexEntry[] | undefined> {
    const { runtime, call } = this.client;
    if (!(await this.canRequestPage(new URL(href, this.root).pathname))) return undefined;
    return this.loadFile(href, async ({ text, url }) => {
      const structure = await runtime.workers.runTask(readPageStructureTask, { html: text, url: url.href }, call);
      return structure.ok && structure.value.links.length > 0 ? structure.value.links : undefined;
    });
  }

  /** Records which pages later questions should rank: `usedPages` first, then the others by recency. */
  savePageList(usedPages: SitePage[]): Promise<void> {
    const earlierKeys = new Set(this.#earlierKeys);
    const pages = [...this.#records].filter((entry): entry is [string, SitePage] => 'sections' in entry[1]);
    const getPriority = ([key, page]: [string, SitePage]): number =>
      usedPages.includes(page) ? 0 : earlierKeys.has(key) ? 2 : 1;
    const keys: string[] = [];
    let totalChars = 0;
    for (const [key, { markdown, links }] of pages.sort((a, b) => getPriority(a) - getPriority(b))) {
      totalChars += markdown.length + CHARS_PER_LINK * links.length;
      if (totalChars <= MAX_EARLIER_PAGE_CHARS) keys.push(key);
    }
    return this.client.setCached(`pages ${this.scope.href}`, keys);
  }

  #getLanguageDirectory(path: string): string {
    return getLanguageDirectory(path, this.root.pathname, this.location.languages);
  }

  #decodeFile(url: URL, body: Buffer): IndexFile | undefined {
    const isGzip = body[0] === 0x1f && body[1] === 0x8b;
    const maxBytes = this.client.runtime.config['limits.body'];
    try {
      const bytes = isGzip ? gunzipSync(body, { maxOutputLength: maxBytes }) : body;
      return { url, bytes, maxBytes, text: decodeText(bytes, 'text/plain; charset=utf-8') };
    } catch {
      // A corrupt or oversized archive counts as a missing index.
      return undefined;
    }
  }

  async #loadCachedRecord(key: string): Promise<PageRecord | undefined> {
    const record = await this.client.getCached<PageRecord>(`page ${this.root.href} ${key}`);
    if (!record || ('url' in record && this.client.checkUrl(new URL(record.url)))) return undefined;
    return this.#records.getOrInsert(key, record);
  }

  async #downloadRecord(path: string): Promise<PageRecord | undefined> {
    const url = toSiteUrl(path, this.root);
    const robots = url.href === this.location.entryUrl ? undefined : await this.loadRobotsRules();
    if (robots && !(await this.canRequestPage(path))) return undefined;
    const isAllowedTarget = (target: URL): boolean =>
      target.origin === url.origin && this.containsPath(target.pathname) && robots?.isAllowed(target) !== false;
    const download = await downloadPage(url, isAllowedTarget, this.client);
    const page = download.ok ? download.value.page : download;
    const record = page.ok ? page.value : page;
    await this.#storeRecord(getPageKey(path), record);
    return record;
  }

  async #storeRecord(key: string, record: PageRecord): Promise<void> {
    this.#records.set(key, record);
    const cacheKey = `page ${this.root.href} ${key}`;
    if ('sections' in record) await this.client.setCached(cacheKey, record, record.freshUntilMs - Date.now());
    else if (isPermanentFailure(record)) await this.client.setCached(cacheKey, record);
  }
}
