import type { PageSizeName } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import { hasMissingContent, type Notice } from '../core/notice.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import type { WorkerTask } from '../core/worker-pool.ts';
import type { Runtime } from '../runtime.ts';
import { formatLinkList } from '../text/links.ts';
import { parseBlocks } from '../text/markdown-blocks.ts';
import { paginateMarkdown, type TextPage } from '../text/pagination.ts';
import { formatOutline, formatShortOutline } from '../text/sections.ts';
import type { TextLimit } from '../text/truncate.ts';

export const MAX_CHARS_BY_SIZE: Record<PageSizeName, number> = { s: 5_000, m: 10_000, l: 25_000, full: Infinity };

/** Paginating or searching a longer text on the main thread would block a server's other calls. */
const MAX_INLINE_CHARS = 1_000_000;

/** A shorter text costs about as much as a list of headings and a second call. */
const MIN_CHARS_FOR_HEADING_SUGGESTION = 2_000;

type ViewName = 'main' | 'outline' | 'whole' | 'links';

export interface HostLimit extends TextLimit {
  /** The maximum length of an image as base64, if the host passes images to its model. */
  imageChars?: number;
}

/** Selects the part of a document to return. */
export interface ViewRequest {
  query?: string | undefined;
  find?: string | undefined;
  view?: ViewName | undefined;
  size: PageSizeName;
  /** For `query`: `size` is only an upper limit, and the length follows the ranker's confidence. */
  stopsEarly?: boolean | undefined;
  /** The URL's fragment, if it selected no section. */
  unmatchedFragment?: string | undefined;
  page?: number | undefined;
  /** The character offset at which page 1 starts. */
  offset?: number | undefined;
  /** The host's maximum size of a tool result. It caps `size`. */
  hostLimit?: HostLimit | undefined;
}

export interface RenderedView {
  markdown: string;
  view: ViewName;
  page: number;
  pages: number;
  /** The length of the text that is paginated or searched. */
  totalChars: number;
  /** The request's `offset`, if it is greater than 0. */
  offset?: number;
  /** The `offset` at which the next page starts. */
  nextOffset?: number;
  /** On page 1 of a multi-page document: the headings of the other pages. */
  outline?: string;
  /** `markdown` lists the headings nearest to a fragment that selected no section. */
  isHeadingSuggestion?: boolean;
  /**
   * For `query`: the query terms that do not occur, whether `markdown` is the entire text, the text's page count, and
   * whether a request with a `size` has more passages.
   */
  passages?: { missing: string[]; complete: boolean; documentPages: number; hasMore?: boolean };
  /** For `find`. `exact` is false if the text occurs only in a different case or with markup inside it. */
  matches?: { count: number; exact: boolean };
}

/** Applies the `size` setting. Like a `size` in the request, a setting above the default asks for that much text. */
export function resolveViewSize(
  requestedSize: PageSizeName | undefined,
  configuredSize: PageSizeName,
): Pick<ViewRequest, 'size' | 'stopsEarly'> {
  const size = requestedSize ?? configuredSize;
  return { size, stopsEarly: !requestedSize && MAX_CHARS_BY_SIZE[size] <= MAX_CHARS_BY_SIZE.m };
}

/** Whether `view` has all the text of the requested page or section. Nothing else decides that a result is complete. */
export function isCompleteView({ view, pages, offset, passages, matches }: RenderedView, notices: Notice[]): boolean {
  if (hasMissingContent(notices) || view === 'outline' || view === 'links' || offset || matches) return false;
  return passages ? passages.complete : pages === 1;
}

function selectPage(pages: TextPage[], page: number): Result<Pick<RenderedView, 'markdown' | 'page' | 'pages'>> {
  const markdown = pages[page - 1]?.markdown;
  if (markdown !== undefined) return createSuccess({ markdown, page, pages: pages.length });
  const next = pages.length > 1 ? `Request a page from 1 to ${pages.length}.` : 'Page 1 contains the entire text.';
  return createFailure('not_found', `There is no page ${page}.`, next);
}

/**
 * Returns the page, passages, matches, outline or link list that `request` selects. The function is pure, and is
 * async only to import the search code lazily. Both failure reasons, `no_match` and `not_found`, map to the status
 * `nothing`.
 * @param document The markdown of the whole page for the views `whole` and `links`, otherwise of its main content.
 * @param baseUrl The base for relative links.
 */
export async function renderView(
  document: string,
  request: ViewRequest,
  baseUrl: string,
): Promise<Result<RenderedView>> {
  const { query, find, view = 'main', page = 1, offset = 0, hostLimit, stopsEarly, unmatchedFragment } = request;
  const limit = { ...hostLimit, chars: Math.min(MAX_CHARS_BY_SIZE[request.size], hostLimit?.chars ?? Infinity) };
  const isListView = view === 'links' || view === 'outline';
  let text = document;
  if (view === 'outline') text = formatOutline(document, paginateMarkdown(document, limit));
  if (view === 'links') text = formatLinkList(document, baseUrl);
  if (view === 'links' && !text) return createFailure('no_match', 'The page has no links.', 'Read the page itself.');
  if (offset > 0 && offset >= text.length) {
    return createFailure('not_found', `The text ends at character ${text.length}.`, 'There is nothing more to read.');
  }

  const blocks = text.length > limit.chars ? parseBlocks(text) : undefined;
  const pages = paginateMarkdown(text, limit, offset, blocks);
  const commonFields = { view, totalChars: text.length, ...(offset > 0 && { offset }) };
  const viewHint = `or the view ${isListView ? '"main"' : '"outline"'}.`;
  const searchedText = text.slice(pages[0]?.start);
  const pageSpans = isListView || offset > 0 ? [] : pages;

  if (find !== undefined) {
    const found = (await import('../passages/find-text.ts')).findText(searchedText, find, pageSpans);
    if (!found) {
      const next = `Try a shorter text, the same words as a query, ${viewHint}`;
      return createFailure('no_match', 'The page was read, and that text has 0 matches in it.', next);
    }
    const selected = selectPage(paginateMarkdown(found.markdown, limit), page);
    const matches = { count: found.count, exact: found.exact };
    return selected.ok ? createSuccess({ ...selected.value, ...commonFields, matches }) : selected;
  }
  if (query !== undefined) {
    if (page > 1) {
      return createFailure('not_found', 'A query result has only one page.', `To read page ${page}, omit the query.`);
    }
    const found = (await import('../passages/select-passages.ts')).selectPassages(searchedText, query, limit, {
      pages: pageSpans,
      stopsEarly,
    });
    if (!found) {
      const next = `Try other words, ${viewHint}`;
      return createFailure('no_match', 'The page was read, and no passage matches the query.', next);
    }
    const { markdown, missing, hasMore } = found;
    const passages = {
      missing,
      complete: markdown.trim() === text.trim(),
      documentPages: pages.length,
      ...(hasMore && { hasMore }),
    };
    return createSuccess({ markdown, page, pages: 1, ...commonFields, passages });
  }
  if (unmatchedFragment && !isListView && page === 1 && text.length >= MIN_CHARS_FOR_HEADING_SUGGESTION) {
    const { formatNearestHeadings } = await import('../passages/nearest-headings.ts');
    const [headings] = paginateMarkdown(formatNearestHeadings(text, unmatchedFragment, pages), limit);
    if (headings?.markdown)
      return createSuccess({
        ...commonFields,
        markdown: headings.markdown,
        view: 'outline',
        page,
        pages: 1,
        isHeadingSuggestion: true,
      });
  }
  const selected = selectPage(pages, page);
  if (!selected.ok) return selected;
  const nextOffset = pages[page]?.start;
  const outline = page === 1 && pages.length > 1 && !isListView ? formatShortOutline(text, pages, blocks) : '';
  return createSuccess({
    ...selected.value,
    ...commonFields,
    ...(nextOffset && { nextOffset }),
    ...(outline && { outline }),
  });
}

export const renderViewTask: WorkerTask<{ markdown: string; request: ViewRequest; baseUrl: string }, RenderedView> = {
  name: 'render-view',
  shouldOffload: ({ markdown }) => markdown.length > MAX_INLINE_CHARS,
  load:
    async () =>
    ({ markdown, request, baseUrl }) =>
      renderView(markdown, request, baseUrl),
};

const VIEW_TTL_MS = 3600 * 1000;
/** An entry's memory use besides its texts, in characters. */
const ENTRY_OVERHEAD_CHARS = 1000;
/** A longer text would displace many others. */
const MAX_CACHED_CHARS = 1_000_000;

interface CachedView {
  markdown: string;
  view: Result<RenderedView>;
}

/**
 * Renders a view, or reuses the one that an equal request got for the same text of a cached public page.
 * @internal The published types must not refer to the `Runtime`.
 */
export async function renderPageView(
  input: { markdown: string; request: ViewRequest; baseUrl: string },
  { isFromCache, isPrivate }: { isFromCache: boolean; isPrivate: boolean },
  { workers, viewCache, tenantId }: Runtime,
  call: CallContext,
): Promise<Result<RenderedView>> {
  const { markdown, request, baseUrl } = input;
  // A search is rarely repeated, and its result has nested objects that a caller could mutate.
  const isSearch = request.query !== undefined || request.find !== undefined;
  if (!isFromCache || isPrivate || isSearch || markdown.length > MAX_CACHED_CHARS)
    return workers.runTask(renderViewTask, input, call);
  const key = JSON.stringify([tenantId, baseUrl, request]);
  const cached = viewCache.get<CachedView>(key);
  if (cached?.markdown === markdown) return cached.view;
  const view = await workers.runTask(renderViewTask, input, call);
  if (view.ok) {
    const size = ENTRY_OVERHEAD_CHARS + key.length + markdown.length + view.value.markdown.length;
    viewCache.set(key, { markdown, view }, size, VIEW_TTL_MS);
  }
  return view;
}
