import type { IncomingHttpHeaders } from 'node:http';
import type { Config } from '../../config/settings.ts';
import type { CallContext } from '../../core/call-context.ts';
import { VERSION } from '../../core/package-info.ts';
import type { Extracted } from '../../extract/types.ts';
import { getEgressId } from '../../net/proxy-selection.ts';
import { type Store, tryGetJson, trySetJson, waitForStore } from '../../store/store.ts';
import type { CacheValidators, RawPage } from '../readers/reader.ts';
import type { PageRequest } from '../types.ts';

/** How long after an entry has become stale its later pages can still be read. */
export const CONTINUATION_TTL_MS = 3600 * 1000;
/** How long an entry with an `ETag` or `Last-Modified` is retained for conditional requests. */
const REVALIDATION_TTL_MS = 7 * 24 * 3600 * 1000;

/** One converted download of a page, in the form that is cached. All views and fragments derive from it. */
export interface PageEntry extends CacheValidators, Pick<RawPage, 'isContentOnly'> {
  /** The requested URL and every redirect target, so that a cache hit can be checked against the URL policy. */
  visitedUrls: string[];
  via: string;
  fetchedAt: string;
  archivedAt: string | null;
  /** When the server last sent or confirmed the page, in milliseconds since the epoch. */
  validatedAtMs: number;
  /** For how long after `validatedAtMs` the entry answers a new fetch. */
  freshnessMs: number;
  cacheHeaders: IncomingHttpHeaders;
  mainContent: Extracted;
  format: string;
  contentType: string | undefined;
  /** The cache key of the page's source, which is stored separately because most calls do not need it. */
  sourceKey: string | undefined;
  /** Set if the text differs from that of an earlier download, whose later pages a caller may still request. */
  hasChanged?: boolean;
}

export interface LoadedPage {
  entry: PageEntry;
  /** Set only directly after a download. Otherwise the source is in the cache, under `entry.sourceKey`. */
  source?: string | undefined;
  isFromCache: boolean;
  /** A private page answers no new fetch, and is not written to disk or disclosed to a third party. */
  isPrivate: boolean;
}

/** The key includes the package version, because another release may convert the same page differently. */
export function buildCacheKey({ url, via, headers }: PageRequest, proxy: string | undefined, config: Config): string {
  const egressId = getEgressId({ ...config, fetchProxy: proxy ?? 'direct' }, 'fetch');
  return `page-entry ${VERSION} ${egressId} ${via} ${url.href} ${JSON.stringify(headers)}`;
}

/** Returns the entry, whether fresh or stale. A malformed entry counts as a miss. */
export async function getCachedPage(store: Store, key: string, call: CallContext): Promise<PageEntry | undefined> {
  const entry = await tryGetJson<PageEntry>(store, 'cache', key, call);
  const isValid =
    typeof entry?.mainContent?.markdown === 'string' &&
    typeof entry.format === 'string' &&
    Array.isArray(entry.visitedUrls) &&
    entry.visitedUrls.every((url) => URL.canParse(url));
  return isValid ? entry : undefined;
}

/** An entry from the future is stale: the clock was set back, so its age is unknown. */
export function isFreshEntry({ validatedAtMs, freshnessMs }: PageEntry): boolean {
  const ageMs = Date.now() - validatedAtMs;
  return ageMs >= 0 && ageMs < freshnessMs;
}

export const canContinueEntry = ({ validatedAtMs, freshnessMs }: PageEntry): boolean =>
  Math.abs(Date.now() - validatedAtMs) < freshnessMs + CONTINUATION_TTL_MS;

/** Writes the entry and its source. Store errors are ignored, because the fetch itself has succeeded. */
export async function storePage(
  store: Store,
  key: string,
  entry: PageEntry,
  source: string | undefined,
  call: CallContext,
): Promise<void> {
  const ttlMs =
    entry.etag || entry.lastModified ? REVALIDATION_TTL_MS : Math.ceil(entry.freshnessMs) + CONTINUATION_TTL_MS;
  if (entry.sourceKey && source)
    await waitForStore(store.set('cache', entry.sourceKey, source, ttlMs), call).catch(() => {});
  await trySetJson(store, 'cache', key, entry, ttlMs, call);
}

export const evictPage = (store: Store, key: string, call: CallContext): Promise<void> =>
  trySetJson(store, 'cache', key, null, 0, call);
