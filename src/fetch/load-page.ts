import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Result } from '../core/result.ts';
import type { Runtime } from '../runtime.ts';
import { buildCacheKey, canContinueEntry, getCachedPage, isFreshEntry, type LoadedPage } from './cache/page-cache.ts';
import { hasCallerCredentials, RedirectTracker } from './redirect-tracker.ts';
import type { PageRequest } from './types.ts';

/** Returns the cached page if `request` may use it. Otherwise downloads it, once for all concurrent identical requests. */
export async function loadPage(request: PageRequest, runtime: Runtime, call: CallContext): Promise<Result<LoadedPage>> {
  const { url, noCache, isContinuation, sameHost } = request;
  const destination = runtime.urlPolicy.checkUrl(url, 'page');
  if (!destination.ok) return destination;
  const cacheKey = buildCacheKey(request, destination.value.proxy, runtime.config);
  const mayBePublic = destination.value.scope === 'public' && !hasCallerCredentials(request);

  const privateEntry =
    isContinuation && !noCache ? await getCachedPage(runtime.privateStore, cacheKey, call) : undefined;
  const publicEntry = mayBePublic && !noCache ? await getCachedPage(runtime.store, cacheKey, call) : undefined;
  const entry = privateEntry ?? publicEntry;
  if (entry && (isContinuation ? canContinueEntry(entry) : isFreshEntry(entry))) {
    // The URL policy and `sameHost` may differ from those of the call that stored the page.
    const tracker = new RedirectTracker(request, runtime);
    for (const visitedUrl of entry.visitedUrls) {
      const policyFailure = tracker.trackUrl(new URL(visitedUrl));
      if (policyFailure) return tracker.hideRedirectHosts(policyFailure);
    }
    if (privateEntry || !tracker.isPrivate) {
      call.emitTrace({ event: 'cache_hit', via: entry.via });
      return createSuccess({ entry, isFromCache: true, isPrivate: entry === privateEntry });
    }
  }
  return runtime.pendingFetches.runShared(
    JSON.stringify([runtime.tenantId, sameHost, noCache, cacheKey]),
    call,
    async (sharedCall) => {
      await runtime.http.loadTransport();
      return (await import('./download-page.ts')).downloadPage(request, cacheKey, publicEntry, runtime, sharedCall);
    },
  );
}
