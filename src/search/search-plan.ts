import { hash } from 'node:crypto';
import { isAllowedByDomainLists, isAllowedHost } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import type { HitFilter, ProviderQuery, SearchRequest } from './types.ts';

export interface SearchPlan {
  providers: ConfiguredProvider[];
  query: ProviderQuery;
  isHitAllowed: HitFilter;
  /** The number of hits needed after `isHitAllowed` is applied. */
  candidateCount: number;
  /** Independent of `candidateCount`, so that a cached result also serves a search for fewer hits. */
  cacheKey: string;
}

/** Returns the number of hits to request when the domain filters or the reranker select `resultCount` of them. */
export const getCandidateCount = (resultCount: number): number => Math.min(50, Math.max(20, 2 * resultCount));

/** Combines the domain filters of `request` and `config`. Fails if together they exclude every allowed domain. */
export function buildSearchPlan(
  providers: ConfiguredProvider[],
  request: SearchRequest,
  candidateCount: number,
  config: Config,
): Result<SearchPlan> {
  const domainLists = [request, config];
  const listedDomains = [...new Set(domainLists.flatMap((lists) => lists.allowedDomains ?? []))];
  const allowedDomains = listedDomains.filter((domain) => domainLists.every((lists) => isAllowedHost(domain, lists)));
  if (listedDomains.length > 0 && allowedDomains.length === 0) {
    const message =
      'blocked_domains, or the allowedDomains or blockedDomains setting, excludes every requested domain.';
    return createFailure('denied', message, 'Omit the domain filters.');
  }
  // The blockedDomains setting is enforced locally and never sent: in every query, it would fingerprint the user.
  const { query, freshness, blockedDomains = [] } = request;
  const isFiltered = [allowedDomains, blockedDomains, config.blockedDomains].some((domains) => domains?.length);
  const parameters = { query, freshness, allowedDomains, blockedDomains };
  const identity = [
    providers.map(({ rateLimit }) => rateLimit.key),
    parameters,
    config.language,
    config.blockedDomains,
  ];
  return createSuccess({
    providers,
    query: { ...parameters, hitCount: isFiltered ? getCandidateCount(candidateCount) : candidateCount },
    isHitAllowed: ({ url }) => domainLists.every((lists) => isAllowedByDomainLists(new URL(url), lists)),
    candidateCount,
    cacheKey: `hits ${hash('sha256', JSON.stringify(identity))}`,
  });
}
