import { hash } from 'node:crypto';
import { VERSION } from '../../core/package-info.ts';
import { stripSectionFragment } from '../../core/url.ts';
import { stripUrlCredentials } from '../../core/url-credentials.ts';
import { stripInvisibleCharacters } from '../../extract/invisible-characters.ts';
import type { PageContent, RawPage, ReaderResult } from '../readers/reader.ts';
import type { RedirectChain } from '../redirect-tracker.ts';
import { computeFreshnessMs, isReusableResponse, pickCacheHeaders } from './freshness.ts';
import type { PageEntry } from './page-cache.ts';

function buildEntryFields(
  via: string,
  { url, headers, metadata = {}, archivedAt, isContentOnly, notices = [] }: RawPage,
  { mainContent, format, source }: PageContent,
): Omit<PageEntry, 'visitedUrls' | 'fetchedAt' | 'validatedAtMs' | 'freshnessMs' | 'cacheHeaders'> {
  const finalUrl = stripUrlCredentials(stripSectionFragment(url).href);
  return {
    finalUrl,
    via,
    archivedAt: archivedAt ?? null,
    mainContent: {
      ...mainContent,
      title: stripInvisibleCharacters(metadata.title ?? '') || mainContent.title,
      author: stripInvisibleCharacters(metadata.author ?? '') || mainContent.author,
      published: metadata.published || mainContent.published,
      notices: [...notices, ...(mainContent.notices ?? [])],
    },
    format,
    contentType: headers['content-type'],
    sourceKey: source && `source ${hash('sha256', `${VERSION} ${finalUrl} ${source}`)}`,
    isContentOnly,
  };
}

/** Creates an entry from a download, or from `staleEntry` if the server responded with 304 Not Modified. */
export function createCacheEntry(
  { via, page, content }: ReaderResult,
  staleEntry: PageEntry | undefined,
  { visitedUrls, redirectResponses }: RedirectChain,
): PageEntry {
  const fields = content ? buildEntryFields(via, page, content) : (staleEntry as PageEntry);
  const response = { status: 200, headers: { ...(!content && staleEntry?.cacheHeaders), ...page.headers } };
  const isReusable = isReusableResponse(response) && !fields.mainContent.notices?.some(({ kind }) => kind === 'failed');
  const canRevalidate = isReusable && via === 'direct';
  // A temporary redirect to an immutable page, such as `/latest`, expires before that page does.
  const freshnessMs = isReusable ? Math.min(...[response, ...redirectResponses].map(computeFreshnessMs)) : 0;
  return {
    ...fields,
    visitedUrls,
    fetchedAt: fields.archivedAt ?? new Date().toISOString(),
    validatedAtMs: Date.now(),
    freshnessMs,
    cacheHeaders: pickCacheHeaders(response.headers),
    etag: canRevalidate ? response.headers.etag : undefined,
    lastModified: canRevalidate ? response.headers['last-modified'] : undefined,
  };
}
