import type { CallContext } from '../core/call-context.ts';
import type { Runtime } from '../runtime.ts';
import { tryGetJson, trySetJson } from '../store/store.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import type { SearchPlan } from './search-plan.ts';
import type { ProviderHit } from './types.ts';

const CACHE_TTL_MS = 30 * 60 * 1000;

/** The hits of one provider that passed the domain filters, in the provider's order. */
export interface CandidateSet {
  provider: ConfiguredProvider;
  hits: ProviderHit[];
  notes: string[];
  cacheAgeSeconds?: number;
}

interface CacheEntry extends Omit<CandidateSet, 'provider'> {
  providerName: string;
  /** Milliseconds since the epoch. */
  createdAtMs: number;
  /** The `candidateCount` of the search that created the entry. `hits` is shorter if the provider had no more. */
  candidateCount: number;
}

/** Returns the cached hits for `plan`, unless they are from a search for fewer than `plan.candidateCount`. */
export async function getCachedCandidates(
  plan: SearchPlan,
  runtime: Runtime,
  call: CallContext,
): Promise<CandidateSet | undefined> {
  for (const store of [runtime.privateStore, runtime.store]) {
    const entry = await tryGetJson<CacheEntry>(store, 'cache', plan.cacheKey, call);
    const provider = plan.providers.find(({ name }) => name === entry?.providerName);
    if (!entry || !provider || Math.max(entry.candidateCount, entry.hits.length) < plan.candidateCount) continue;
    const cacheAgeSeconds = Math.floor((Date.now() - entry.createdAtMs) / 1000);
    // The age is negative if the clock was set back.
    if (!(cacheAgeSeconds >= 0)) continue;
    call.emitTrace({ event: 'cache_hit', via: provider.name });
    return { provider, hits: entry.hits, notes: entry.notes, cacheAgeSeconds };
  }
  return undefined;
}

/** Hits of a provider that forbids storage are cached only in memory. */
export function cacheCandidates(
  { provider, hits, notes }: CandidateSet,
  plan: SearchPlan,
  runtime: Runtime,
  call: CallContext,
): Promise<void> {
  const entry: CacheEntry = {
    providerName: provider.name,
    createdAtMs: Date.now(),
    hits,
    notes,
    candidateCount: plan.candidateCount,
  };
  const store = provider.forbidsStorage ? runtime.privateStore : runtime.store;
  return trySetJson(store, 'cache', plan.cacheKey, entry, CACHE_TTL_MS, call);
}
