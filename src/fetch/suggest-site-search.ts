// The `next` hints that lead from a dead end in a documentation site to `web_search` with `site`.
import { createFailure, type Failure } from '../core/result.ts';
import type { LoadedPage } from './cache/page-cache.ts';

const SEARCH_PAGE_PATH = /\/search(?:\.html|\/)$/;
const DOCUMENTATION_URL =
  /\b(?:docs?|documentation|manual|guides?|reference|api|apidocs|javadoc|readthedocs|latest|stable)\b|\/v?\d+\.[\dx]+[./]/i;
const GENERATOR_MARKER = /_static\/|mkdocs|mdbook|docusaurus|vitepress|starlight|mintlify|rustdoc|javadoc|doxygen/i;
/** A search page that has results is longer than its form and its request to enable scripts. */
const MAX_EMPTY_SEARCH_PAGE_CHARS = 1_000;
const SITE_SEARCH_HINT = 'To search this documentation site, call web_search with this URL as site.';

const isSearchPage = (url: URL): boolean => SEARCH_PAGE_PATH.test(url.pathname) && url.searchParams.has('q');

/** Replaces the `next` of a failure to read a site's search page or Sphinx inventory. */
export function referToSiteSearch(failure: Failure, url: URL): Failure {
  const isUnreadable = ['needs_browser', 'no_text', 'unsupported_type'].includes(failure.reason);
  const isSearchFile = isSearchPage(url) || url.pathname.endsWith('/objects.inv');
  return isUnreadable && isSearchFile ? { ...failure, next: SITE_SEARCH_HINT } : failure;
}

/** Fails for a search page whose results only a script would add, because its text would read as "no results". */
export function findEmptySearchPageFailure(markdown: string, url: URL): Failure | undefined {
  if (!isSearchPage(url) || markdown.length > MAX_EMPTY_SEARCH_PAGE_CHARS) return undefined;
  const isStaticPage = url.pathname.endsWith('.html') || /javascript/i.test(markdown);
  if (!isStaticPage || markdown.toLowerCase().includes(url.searchParams.get('q')?.toLowerCase() ?? ''))
    return undefined;
  return createFailure(
    'needs_browser',
    `The search page of ${url.host} gets its results from a script.`,
    SITE_SEARCH_HINT,
  );
}

/** Extends the `next` of a query without a match, if the page looks like part of a manual. */
export function appendSiteSearchHint(next: string, { entry, source = '' }: LoadedPage): string {
  const { finalUrl, via, mainContent } = entry;
  const isDocumentation =
    DOCUMENTATION_URL.test(finalUrl) ||
    mainContent.markdown.includes('```') ||
    GENERATOR_MARKER.test(source.slice(0, 20_000));
  return isDocumentation && (via === 'direct' || via === 'browser') ? `${next} ${SITE_SEARCH_HINT}` : next;
}
