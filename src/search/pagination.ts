import type { CallContext } from '../core/call-context.ts';
import type { Failure } from '../core/result.ts';
import { createCooldownFailure } from '../net/rate-limiter.ts';
import type { Runtime } from '../runtime.ts';
import { normalizeHits } from './normalize-results.ts';
import { RATE_LIMIT_POLL_MS, updateProviderCooldown } from './provider-cooldown.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import { sendProviderRequest } from './query-provider.ts';
import type { ProviderHit, ProviderResponse } from './types.ts';

const MAX_PAGES = 6;

interface PaginatedHits {
  hits: ProviderHit[];
  /** The failure of the last page requested. `hits` still contains the earlier pages. */
  failure?: Failure;
  /** Set if pagination stopped at `MAX_PAGES`. */
  pageLimitNote?: string;
}

/** Appends the pages after `firstPage` until `hasEnoughHits` returns true. Uses at most half of the remaining time. */
export function fetchNextPages(
  provider: ConfiguredProvider,
  firstPage: ProviderResponse,
  hasEnoughHits: (hits: ProviderHit[]) => boolean,
  runtime: Runtime,
  parentCall: CallContext,
): Promise<PaginatedHits> {
  const { rateLimiter } = runtime;
  const { rateLimit, label } = provider;
  return parentCall.withTimeout(parentCall.getRemainingMs() / 2, async (call) => {
    let { hits, nextPageRequest } = firstPage;
    for (let pageNumber = 2; nextPageRequest && !hasEnoughHits(hits); pageNumber++) {
      if (pageNumber > MAX_PAGES) {
        return {
          hits,
          pageLimitNote: `Only the first ${MAX_PAGES} pages of results were read; narrow the search for more.`,
        };
      }
      while (!call.signal.aborted && !(await rateLimiter.tryAcquire(rateLimit, call)))
        await call.sleep(RATE_LIMIT_POLL_MS);
      const cooldown = await rateLimiter.getCooldown(rateLimit, call);
      call.reportProgress(`Querying ${label} for page ${pageNumber}`);
      const result = cooldown
        ? createCooldownFailure(cooldown, rateLimit)
        : await sendProviderRequest(provider, nextPageRequest, runtime, call);
      if (!result.ok) {
        // Some providers send an empty last page that looks like an error, so only a rejection starts a cooldown.
        const isRejection = !cooldown && ['blocked', 'rate_limited'].includes(result.reason);
        if (isRejection) await updateProviderCooldown(result, provider, rateLimiter, call);
        const message = `There may be more results, but the request for page ${pageNumber} failed. ${result.message}`;
        return { hits, failure: { ...result, message } };
      }
      const mergedHits = await normalizeHits([...hits, ...result.value.hits]);
      nextPageRequest = mergedHits.length > hits.length ? result.value.nextPageRequest : undefined;
      hits = mergedHits;
    }
    return { hits };
  });
}
