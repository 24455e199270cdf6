import { isAllowedByDomainLists } from '../config/normalize.ts';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, type Result, toProblem } from '../core/result.ts';
import { stripSectionFragment } from '../core/url.ts';
import { type LoadedDocument, loadDocument } from '../fetch/fetch-page.ts';
import { MAX_CHARS_BY_SIZE } from '../fetch/view.ts';
import type { Runtime } from '../runtime.ts';
import { subtractFromLimit, type TextLimit } from '../text/truncate.ts';
import { selectPassagesTask } from './passages-task.ts';
import { type Hit, MAX_PAGES_READ, type SearchRequest } from './types.ts';

/** The pages get this long to load, or half of the remaining time if that is more, but never more than 90% of it. */
const PAGE_TIMEOUT_MS = 8000;
/** The fraction of `hostLimit` for passages. The remainder is for titles, URLs and the snippets of the other hits. */
const PASSAGE_FRACTION = 0.6;

const scaleLimit = ({ chars, bytes = Infinity, lines = Infinity }: TextLimit, factor: number): Required<TextLimit> => ({
  chars: Math.floor(chars * factor),
  bytes: Math.floor(bytes * factor),
  lines: Math.floor(lines * factor),
});

/** The domain filters of `request` also apply to the final URL after redirects. */
async function loadHitDocument(
  { url }: Hit,
  request: SearchRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LoadedDocument>> {
  const pageUrl = stripSectionFragment(new URL(url)).href;
  const document = await loadDocument({ url: pageUrl, noCache: request.noCache }, runtime, call);
  if (!document.ok || isAllowedByDomainLists(new URL(document.value.metadata.finalUrl), request)) return document;
  return createFailure(
    'denied',
    'The page redirects to a site that the domain filters exclude.',
    'Use another result.',
  );
}

/** Loads the pages of the top `hits` in parallel, and sets `content` or `unread` on each. They share one size budget. */
export async function addPagePassages(
  hits: Hit[],
  request: SearchRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Hit[]> {
  const { query, hostLimit } = request;
  const remainingMs = call.getRemainingMs();
  const results = hits.map((hit) => ({ ...hit }));
  const pages = await call.withTimeout(
    Math.min(remainingMs * 0.9, Math.max(PAGE_TIMEOUT_MS, remainingMs / 2)),
    (loadCall) =>
      Promise.all(
        results.slice(0, MAX_PAGES_READ).map(async (hit) => {
          const document = await loadHitDocument(hit, request, runtime, loadCall);
          if (!document.ok) hit.unread = toProblem(document);
          return document.ok ? [{ hit, document: document.value }] : [];
        }),
      ),
  );

  const hostBudget = scaleLimit(hostLimit ?? { chars: Infinity }, PASSAGE_FRACTION);
  const maxChars = Math.min(hostBudget.chars, MAX_CHARS_BY_SIZE[runtime.config.size], MAX_CHARS_BY_SIZE.l);
  let budget: TextLimit = { ...hostBudget, chars: maxChars };
  // Shortest first, so that the budget that a short page does not use is available to the longer ones.
  const loadedPages = pages.flat().sort((a, b) => a.document.markdown.length - b.document.markdown.length);
  for (const [index, { hit, document }] of loadedPages.entries()) {
    const limit = scaleLimit(budget, 1 / (loadedPages.length - index));
    const passages = await runtime.workers.runTask(
      selectPassagesTask,
      { markdown: document.markdown, query, limit },
      call,
    );
    const { published, archivedAt, cacheAgeSeconds } = document.metadata;
    hit.published ??= published;
    if (!passages.ok) {
      hit.unread = toProblem(passages);
      continue;
    }
    Object.assign(
      hit,
      { content: passages.value },
      archivedAt && { archivedAt },
      cacheAgeSeconds !== undefined && { cacheAgeSeconds },
    );
    budget = subtractFromLimit(budget, passages.value);
  }
  return results;
}
