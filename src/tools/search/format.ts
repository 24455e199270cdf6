import { formatHitDetails, truncateAtWord } from '../../search/hit-text.ts';
import type { Hit, SearchResult, SiteSummary } from '../../search/types.ts';
import { findLimitOffset, type TextLimit } from '../../text/truncate.ts';
import { formatCacheAge, formatOptionalDate, formatProblem, wrapUntrustedText } from '../untrusted-text.ts';

/** Snippets are truncated to each of these lengths in turn before any hit is dropped. */
const SNIPPET_LENGTHS_CHARS = [400, 240, 160, 100, 60];

const formatCacheSuffix = (ageSeconds: number | undefined): string =>
  ageSeconds === undefined ? '' : `, cached ${formatCacheAge(ageSeconds)}`;

function formatHit(hit: Hit): string {
  const { id, title, url, snippet, published, content, archivedAt, unread } = hit;
  const details = [`date: ${formatOptionalDate(published)}`, ...formatHitDetails(hit)].join(', ');
  const contentOrigin = archivedAt
    ? `a copy archived on ${archivedAt.slice(0, 10)}`
    : `the page${formatCacheSuffix(hit.cacheAgeSeconds)}`;
  const body = content ? `Passages from ${contentOrigin}:\n${content}` : snippet;
  const unreadNotice = unread && `Snippet only (${unread.reason}): ${unread.message}`;
  return [`[${id}] ${title}`, `${url} (${details})`, body, unreadNotice].filter(Boolean).join('\n');
}

const formatPassageHit = ({ id, title, section, url, snippet }: Hit): string =>
  `[${id}] ${title}${section ? ` › ${section}` : ''}\n${url}\n${snippet}`;

/** The root is inside the boundary, because a redirect may have chosen it. */
function formatSiteResult(result: SearchResult, { root, index, pagesRead, pagesKnown }: SiteSummary): string {
  const { results: hits, notes, reranked } = result;
  const method = index === 'links' ? 'links' : `its ${index} index`;
  const statusLine =
    result.status === 'found'
      ? `Found ${hits.length} in ${pagesRead} of the site's ${pagesKnown} known pages, chosen by ${method}${reranked ? ', reranked' : ''}. Cite a passage as [id]; fetch its URL for the section.`
      : formatProblem(result);
  const rootLine = `Searched ${root}${result.status === 'found' ? '' : ` by ${method}`}`;
  return [statusLine, ...notes, wrapUntrustedText([rootLine, ...hits.map(formatPassageHit)].join('\n\n'))].join('\n');
}

export function formatSearchResult(result: SearchResult): string {
  if (result.site) return formatSiteResult(result, result.site);
  if (result.status !== 'found') return formatProblem(result);
  const { results: hits, notes, reranked } = result;
  const statusLine = `Found ${hits.length} via ${hits[0]?.provider}${reranked ? ', reranked' : ''}${formatCacheSuffix(result.cacheAgeSeconds)}. Cite a result as [id]; fetch its id to read the page.`;
  return [statusLine, ...notes, wrapUntrustedText(hits.map(formatHit).join('\n\n'))].join('\n');
}

/** Keeps the first `hitCount` hits, truncates their snippets, and adds a note that says so. */
function truncateHits(result: SearchResult, snippetChars: number, hitCount: number): SearchResult {
  const { results: hits, notes } = result;
  const droppedCount = hits.length - hitCount;
  const droppedSuffix =
    droppedCount > 0
      ? `, and the last ${droppedCount} of ${hits.length} results left out; narrow the search to see them`
      : '';
  return {
    ...result,
    results: hits.slice(0, hitCount).map((hit) => ({ ...hit, snippet: truncateAtWord(hit.snippet, snippetChars) })),
    notes: [...notes, `To fit in one reply, snippets were cut to ${snippetChars} characters${droppedSuffix}.`],
  };
}

/** Shortens snippets, and then drops hits from the end, until the formatted result is within `limit`. */
export function truncateSearchResult(result: SearchResult, limit: TextLimit): SearchResult {
  const isWithinLimit = (candidate: SearchResult): boolean => {
    const text = formatSearchResult(candidate);
    return findLimitOffset(text, 0, limit) === text.length;
  };
  let truncatedResult = result;
  for (const snippetChars of SNIPPET_LENGTHS_CHARS) {
    if (isWithinLimit(truncatedResult)) return truncatedResult;
    truncatedResult = truncateHits(result, snippetChars, result.results.length);
  }
  for (let hitCount = result.results.length - 1; hitCount > 0 && !isWithinLimit(truncatedResult); hitCount--)
    truncatedResult = truncateHits(result, Math.min(...SNIPPET_LENGTHS_CHARS), hitCount);
  return truncatedResult;
}
