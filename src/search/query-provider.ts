import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import { isUntrustedIssuerCode } from '../net/network-error.ts';
import type { Runtime } from '../runtime.ts';
import { normalizeHits } from './normalize-results.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import type { HttpProvider, ProviderHit, ProviderQuery, ProviderRequest, ProviderResponse } from './types.ts';

const SERVER_ERROR_STATUSES = [500, 502, 503, 504];

/** Returns the first hit of each list, then the second of each, and so on. */
function interleaveHits(hitLists: ProviderHit[][]): ProviderHit[] {
  const rankedHits = hitLists.flatMap((hits) => hits.map((hit, rank) => ({ hit, rank })));
  return rankedHits.sort((a, b) => a.rank - b.rank).map(({ hit }) => hit);
}

async function normalizeResponse(result: Result<ProviderResponse>, label: string): Promise<Result<ProviderResponse>> {
  if (!result.ok || result.value.hits.length === 0) return result;
  const hits = await normalizeHits(result.value.hits);
  return hits.length > 0
    ? createSuccess({ ...result.value, hits })
    : createFailure('bad_reply', `${label} returned no valid URL.`);
}

function buildShortenedQueryNote(query: string, sentQuery: string | undefined, label: string): string | undefined {
  const words = query.toLowerCase().match(/\w+|[^\0-\xa0\s]+/g) ?? [];
  if (sentQuery === undefined || words.every((word) => sentQuery.toLowerCase().includes(word))) return undefined;
  return `For ${label} the query was shortened to ${JSON.stringify(sentQuery)}.`;
}

/** Sends one request to `provider`, which must be an `HttpProvider`, and parses the response. */
export async function sendProviderRequest(
  provider: ConfiguredProvider,
  request: ProviderRequest,
  { http, config }: Runtime,
  call: CallContext,
): Promise<Result<ProviderResponse>> {
  const { name, label, isSelfHosted } = provider;
  // A redirect could disclose the query to a third party.
  const result = await http.send(
    { retryStatuses: [], ...request, route: 'search', shouldFollowRedirect: () => false },
    call,
  );
  if (result.ok) {
    const implementation = (await provider.loadImplementation()) as HttpProvider;
    return normalizeResponse(implementation.parseResponse(result.value, request, config), label);
  }
  if (result.reason === 'network' && isSelfHosted && !isUntrustedIssuerCode(result.code)) {
    return { ...result, next: `Ask the user to check that ${label} is running at ${name}.url.` };
  }
  if (result.reason === 'unsafe_address' && name === 'npm') {
    return {
      ...result,
      next: 'If the user trusts that registry, ask them to set it as npm.registry (LOOKGLASS_NPM_REGISTRY).',
    };
  }
  return result;
}

/**
 * Requests the first page of hits from `provider`, without checking the cache or the rate limit.
 * @param isLastProvider No other provider remains, so a server error is retried.
 */
export async function queryProvider(
  provider: ConfiguredProvider,
  query: ProviderQuery,
  runtime: Runtime,
  call: CallContext,
  isLastProvider = false,
): Promise<Result<ProviderResponse>> {
  const { label } = provider;
  const implementation = await provider.loadImplementation();
  if ('runSearch' in implementation)
    return normalizeResponse(await implementation.runSearch(query, runtime.config, call), label);
  const requests = implementation
    .buildRequests(query, runtime.config)
    .map((request) => (isLastProvider ? { retryStatuses: SERVER_ERROR_STATUSES, ...request } : request));
  if (requests.length === 0)
    return createFailure('unsupported', `The query is too short for ${label}.`, 'Use a longer query.');
  const results = await Promise.all(requests.map((request) => sendProviderRequest(provider, request, runtime, call)));
  const failure = results.find((result) => !result.ok);
  const responses = results.flatMap((result) => (result.ok ? [result.value] : []));
  const interleavedHits = interleaveHits(responses.map((response) => response.hits));
  const hits = responses.length > 1 ? await normalizeHits(interleavedHits) : interleavedHits;
  if (failure && hits.length === 0) return failure;
  return createSuccess({
    ...responses[0],
    hits,
    incompleteNote: failure
      ? `Part of the search failed: ${failure.message}`
      : responses.find((response) => response.incompleteNote)?.incompleteNote,
    shortenedQueryNote: buildShortenedQueryNote(query.query, requests[0]?.sentQuery, label),
    cooldownMs: Math.max(failure?.retryAfterMs ?? 0, ...responses.map((response) => response.cooldownMs ?? 0)),
  });
}
