// The fetch orchestrator. Each function calls the one below it: fetchPage → loadDocument → loadPage.

import type { CallContext } from '../core/call-context.ts';
import type { Notice } from '../core/notice.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../core/result.ts';
import { parseUrlInput, stripSectionFragment, stripTrailingPunctuation } from '../core/url.ts';
import { hasUrlCredentials, stripUrlCredentials } from '../core/url-credentials.ts';
import { suggestPackageUrl } from '../packages/suggest-package-url.ts';
import type { Runtime } from '../runtime.ts';
import { computeSourceId, isSourceId } from '../store/source-repository.ts';
import type { LoadedPage } from './cache/page-cache.ts';
import { buildFailedResult } from './classify/failed-result.ts';
import { applyImageLimit } from './image-limit.ts';
import { LINK_CODE_REFERENCE } from './links/link-codes.ts';
import { loadPage } from './load-page.ts';
import { getPageVariant } from './page-variant.ts';
import { isPolicyFailure } from './redirect-tracker.ts';
import { expandReleaseListUrl } from './release-range-task.ts';
import { appendSiteSearchHint, findEmptySearchPageFailure, referToSiteSearch } from './suggest-site-search.ts';
import type { FetchRequest, FetchResult, PageMetadata } from './types.ts';
import { isCompleteView, renderPageView, renderViewTask, resolveViewSize, type ViewRequest } from './view.ts';

/** Enough for the `").` that ends a quoted URL in parentheses. */
const MAX_STRIPPED_PUNCTUATION = 3;
/** Captures a fragment that names a section. It excludes routes, parameters, lines and names for the whole content. */
const SECTION_FRAGMENT = /^[^#]*#(?![/!]|L\d|_*(?:top|readme|main|content|main-content)$)((?:(?!:~:)[^=])+)(?::~:.*)?$/;

const CHANGED_PAGE_NOTICE: Notice = {
  kind: 'info',
  message:
    'The page changed between downloads, so this may not continue what you read earlier. If not, fetch page 1 again.',
};

/** The complete text of a page or section, before pagination or passage selection. */
export interface LoadedDocument {
  metadata: PageMetadata;
  markdown: string;
  page: LoadedPage;
}

/** Implements `web_fetch`. A link code in `request.url` is resolved first. */
export async function fetchPage(request: FetchRequest, runtime: Runtime, call: CallContext): Promise<FetchResult> {
  const [, pageReference, code] = LINK_CODE_REFERENCE.exec(request.url.trim()) ?? [];
  if (!pageReference || !code) return fetchView(request, runtime, call);
  const pageUrl = await resolveUrl(pageReference, runtime, call);
  if (!pageUrl.ok) return buildFailedResult(pageUrl, request.url, call);
  const linkRequest = await (await import('./links/follow-link.ts')).resolveLinkCode(
    { pageUrl: pageUrl.value, code },
    request,
    (pageRequest) => loadDocument(pageRequest, runtime, call),
    runtime,
    call,
  );
  return linkRequest.ok
    ? fetchView(linkRequest.value, runtime, call)
    : buildFailedResult(linkRequest, request.url, call);
}

/** Loads the document and renders the requested view of it. */
async function fetchView(request: FetchRequest, runtime: Runtime, call: CallContext): Promise<FetchResult> {
  const target = await resolveUrl(request.url, runtime, call);
  if (target.ok && target.value.protocol === 'pkg:')
    return (await import('./fetch-package.ts')).fetchPackage(target.value.href, request, runtime, call);
  const document = await loadWithoutSentencePunctuation(request, runtime, call);
  if (!document.ok) {
    const failure = target.ok ? referToSiteSearch(document, target.value) : document;
    return buildFailedResult(await referToSignedRedirect(failure, runtime, call), request.url, call);
  }
  const { metadata, markdown, page } = document.value;
  const searchPageFailure = findEmptySearchPageFailure(markdown, new URL(metadata.finalUrl));
  if (searchPageFailure) return buildFailedResult(searchPageFailure, request.url, call);
  const { id, url, finalUrl, archivedAt, notices, cacheAgeSeconds } = metadata;
  const cached = page.isFromCache;

  const unmatchedFragment =
    metadata.section || request.offset !== undefined || !url.includes('#')
      ? undefined
      : SECTION_FRAGMENT.exec(url)?.[1];
  const viewRequest = { ...request, ...resolveViewSize(request.size, runtime.config.size), unmatchedFragment };
  const view = await renderPageView({ markdown, request: viewRequest, baseUrl: finalUrl }, page, runtime, call);
  if (view.ok) {
    const imageFields = metadata.image && applyImageLimit(metadata.image, notices, request.hostLimit);
    const complete = isCompleteView(view.value, imageFields?.notices ?? notices);
    return { status: 'found', ...metadata, ...imageFields, ...view.value, complete, attempts: call.attempts, cached };
  }
  const suggestion =
    view.reason === 'no_match' && (await suggestMatchingView(document.value, viewRequest, runtime, call));
  const isUnansweredQuery = view.reason === 'no_match' && request.query !== undefined;
  const failure = {
    ...view,
    next: suggestion || (isUnansweredQuery ? appendSiteSearchHint(view.next, page) : view.next),
  };
  return { ...buildFailedResult(failure, url, call), id, url, finalUrl, archivedAt, notices, cacheAgeSeconds, cached };
}

/** Loads `request.url` as given. If that is not found, tries it again without the punctuation at its end. */
async function loadWithoutSentencePunctuation(
  request: FetchRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LoadedDocument>> {
  const document = await loadDocument(request, runtime, call);
  if (document.ok || document.reason !== 'not_found') return document;
  const parsedUrl = parseUrlInput(request.url);
  let url = parsedUrl.ok ? stripTrailingPunctuation(parsedUrl.value) : undefined;
  for (let count = 0; url && count < MAX_STRIPPED_PUNCTUATION; count++, url = stripTrailingPunctuation(url)) {
    const retried = await loadDocument({ ...request, url: url.href }, runtime, call);
    if (retried.ok || retried.reason !== 'not_found') return retried;
  }
  return document;
}

/** `#/paths` is a client-side route in a page, but a JSON Pointer in a data file, which one download then serves. */
const getDownloadUrl = (url: URL): URL =>
  /\.(?:json|ya?ml|ipynb)$/i.test(url.pathname) ? new URL(url.href.replace(/#.*/s, '')) : stripSectionFragment(url);

/** Loads the text that `request.url` and its fragment select, and saves it as a source that can be cited. */
export async function loadDocument(
  request: FetchRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LoadedDocument>> {
  const { via = 'auto', header: headers = {}, sameHost = false, noCache = false, view } = request;
  const resolvedUrl = await resolveUrl(request.url, runtime, call);
  if (!resolvedUrl.ok) return resolvedUrl;
  const url = resolvedUrl.value;
  const pageUrl = expandReleaseListUrl(getDownloadUrl(url), url.hash.slice(1));

  const isLaterPage = (request.page ?? 1) > 1 || (request.offset ?? 0) > 0;
  const isContinuation = request.isContinuation || isLaterPage;
  const isFirstPage = !isLaterPage && !url.hash && (view ?? 'main') === 'main' && !(request.query ?? request.find);
  const page = await loadPage(
    { url: pageUrl, via, headers, sameHost, noCache, isContinuation, isFirstPage },
    runtime,
    call,
  );
  if (!page.ok) {
    if (page.reason === 'not_found' && via !== 'archive') await runtime.sources.markSourceGone(pageUrl, call);
    return page;
  }

  // A text fragment (`#:~:text=`) highlights words and selects no section.
  const { format } = page.value.entry;
  const fragment = pageUrl.hash && format === 'html' ? '' : url.hash.slice(1).replace(/:~:.*/s, '');
  const isWholePage = view === 'whole' || (view === 'links' && format === 'html');
  const variant = await getPageVariant(page.value, { isWholePage, fragment }, runtime, call);
  // The page's source was evicted from the cache.
  if (!variant) return loadDocument({ ...request, noCache: true }, runtime, call);
  if (!variant.ok) return variant;

  const { markdown, section, omittedChars, image } = variant.value;
  const { finalUrl, via: readerName, fetchedAt, archivedAt, validatedAtMs, mainContent } = page.value.entry;
  const { title, author, published } = mainContent;
  // A member of an archive has notices of its own.
  const notices = [
    ...(mainContent.notices ?? []),
    ...((format === 'archive' && section && variant.value.notices) || []),
    ...(isLaterPage && page.value.entry.hasChanged ? [CHANGED_PAGE_NOTICE] : []),
  ];
  const source = { url: url.href, title, author, published, via: readerName };
  const part = `${isWholePage ? 'whole' : ''}${section ? `#${fragment}` : ''}` || undefined;
  await runtime.sources.saveSource(
    { ...source, kind: 'page', aliases: [finalUrl], text: markdown, part, archivedAt: archivedAt ?? undefined },
    page.value.isPrivate ? 'private' : 'public',
    call,
  );
  const metadata = {
    id: computeSourceId(url),
    ...source,
    url: stripUrlCredentials(url.href),
    finalUrl,
    fetchedAt,
    ...(page.value.isFromCache && { cacheAgeSeconds: Math.max(0, Math.floor((Date.now() - validatedAtMs) / 1000)) }),
    archivedAt,
    section,
    ...(page.value.entry.format === 'html' && { isFromHtml: true }),
    omittedChars,
    notices,
    ...(image && { image }),
  };
  return createSuccess({ metadata, markdown, page: page.value });
}

/** Parses a page's URL or a package URL. */
function parseTarget(input: string): Result<URL> {
  const text = input.trim().replace(/^[<"'`](.*)[>"'`]$/s, '$1');
  const packageUrl = /^pkg:/i.test(text) && URL.parse(text.replace(/^pkg:\/*/i, 'pkg:'));
  if (packageUrl) return createSuccess(packageUrl);
  const suggestion = suggestPackageUrl(text);
  if (!suggestion) return parseUrlInput(input);
  const next = `Fetch ${suggestion}. The types are npm, pypi, cargo, golang and maven.`;
  return createFailure('invalid_url', 'That names a package, which needs a package URL.', next);
}

/** Parses `input` as a URL, or looks it up as a source id. A fragment after the id replaces the stored one. */
export async function resolveUrl(input: string, runtime: Runtime, call?: CallContext): Promise<Result<URL>> {
  const [, id = '', fragment] = input.match(/^\[?(\w+)\]?(#.*)?$/s) ?? [];
  if (!isSourceId(id)) return parseTarget(input);
  const url = await runtime.sources.getSourceUrl(id, call);
  if (!url.ok)
    return createFailure('store', `The store could not look up the source id ${id}.`, 'Fetch it by its URL.');
  if (!url.value) {
    const message = `No source has the id ${id}. Ids expire after 30 days, and those of private pages when the process exits.`;
    return createFailure('invalid_url', message);
  }
  return parseTarget(fragment ? url.value.replace(/#.*/s, '') + fragment : url.value);
}

/** If `query` or `find` matches outside the section or the main content, returns the `next` hint that says so. */
async function suggestMatchingView(
  { metadata: { section }, markdown, page }: LoadedDocument,
  { query, find, view = 'main', size, offset }: ViewRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<string | undefined> {
  const isNarrowed = view === 'main' || (view === 'whole' && section);
  if (!isNarrowed || offset) return undefined;
  const hasMatch = async (text: string): Promise<boolean> =>
    (
      await runtime.workers.runTask(
        renderViewTask,
        { markdown: text, request: { query, find, size }, baseUrl: '' },
        call,
      )
    ).ok;
  const fragmentHint = 'It matches outside the section: omit the #fragment';
  if (section && (await hasMatch(page.entry.mainContent.markdown))) return `${fragmentHint}.`;
  const wholePage = await getPageVariant(page, { isWholePage: true, fragment: '' }, runtime, call);
  if (!wholePage?.ok || wholePage.value.markdown === markdown) return undefined;
  if (!(await hasMatch(wholePage.value.markdown))) return undefined;
  return `${section ? `${fragmentHint}, and` : 'It matches in the omitted boilerplate:'} fetch with view: "whole".`;
}

/** A rejected redirect target may have a signature, which is never shown. A source id in memory stands for it. */
async function referToSignedRedirect(failure: Failure, runtime: Runtime, call: CallContext): Promise<Failure> {
  if (failure.reason !== 'redirected' || !isPolicyFailure(failure) || !hasUrlCredentials(failure.rejectedUrl))
    return failure;
  const url = failure.rejectedUrl;
  await runtime.sources.saveSource(
    { url, title: null, published: null, via: 'direct', kind: 'page', text: undefined },
    'private',
    call,
  );
  const next = `The new URL needs a signature, which is not shown. Fetch the id ${computeSourceId(new URL(url))} instead, which this process resolves, or allow redirects to other hosts.`;
  return { ...failure, next };
}
