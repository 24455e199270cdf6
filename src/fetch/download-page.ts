import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Result } from '../core/result.ts';
import type { Runtime } from '../runtime.ts';
import { createCacheEntry } from './cache/create-entry.ts';
import {
  canContinueEntry,
  evictPage,
  getCachedPage,
  type LoadedPage,
  type PageEntry,
  storePage,
} from './cache/page-cache.ts';
import { runReaderChain } from './reader-chain.ts';
import type { PageRequest } from './types.ts';

/** Runs the reader chain, which revalidates `staleEntry` if it can, and stores the page: a private one in memory. */
export async function downloadPage(
  request: PageRequest,
  cacheKey: string,
  staleEntry: PageEntry | undefined,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LoadedPage>> {
  const { result, isPrivate, ...redirects } = await runReaderChain(request, staleEntry, runtime, call);
  const store = isPrivate ? runtime.privateStore : runtime.store;
  if (!result.ok) {
    // No later call may return a page that is known to be gone.
    if (result.reason === 'not_found' && (request.noCache || staleEntry)) await evictPage(store, cacheKey, call);
    return result;
  }
  const { content } = result.value;
  const entry = createCacheEntry(result.value, staleEntry, redirects);
  const previous = request.isFirstPage ? undefined : (staleEntry ?? (await getCachedPage(store, cacheKey, call)));
  entry.hasChanged =
    previous !== undefined &&
    canContinueEntry(previous) &&
    (previous.hasChanged === true || previous.mainContent.markdown !== entry.mainContent.markdown);
  await storePage(store, cacheKey, entry, content?.source, call);
  return createSuccess({ entry, source: content?.source, isFromCache: !content, isPrivate });
}
