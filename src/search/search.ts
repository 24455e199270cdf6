import type { CallContext } from '../core/call-context.ts';
import { getMonotonicMs } from '../core/clock.ts';
import { createSuccess, type Failure, type Result, toProblem } from '../core/result.ts';
import { stripCredentialsFromText } from '../core/url-credentials.ts';
import type { Runtime } from '../runtime.ts';
import { markUrlAsPublic } from '../store/public-urls.ts';
import { computeSourceId } from '../store/source-repository.ts';
import { formatHitDetails, truncateAtWord } from './hit-text.ts';
import { MAX_SNIPPET_CHARS } from './normalize-results.ts';
import { fetchNextPages } from './pagination.ts';
import { getAttemptHits, runProviderChain } from './provider-chain.ts';
import { type ConfiguredProvider, isDefaultProviderChain, selectProviders } from './provider-registry.ts';
import { type CandidateSet, cacheCandidates, getCachedCandidates } from './result-cache.ts';
import { buildSearchPlan, getCandidateCount, type SearchPlan } from './search-plan.ts';
import { describeFilteredResults, listConfigurationWarnings, summarizeFailures } from './summarize-failures.ts';
import { type Hit, MAX_PAGES_READ, type ProviderHit, type SearchRequest, type SearchResult } from './types.ts';

const SHORT_SNIPPET_CHARS = 400;

/** Runs a search: selects providers, gets candidates from the cache or the providers, reranks, and adds passages. */
export async function searchWeb(input: SearchRequest, runtime: Runtime, call: CallContext): Promise<SearchResult> {
  // A pasted error message or URL often contains a token, which no provider may receive.
  const request = { ...input, query: stripCredentialsFromText(input.query) };
  const { query, site, source, depth, maxResults } = request;
  if (site) return (await import('./site/search-site.ts')).searchSite(request, site, runtime, call);
  const { config } = runtime;
  const providers = await selectProviders(source, config);
  // Created first, so that the model loads while the providers are queried.
  const reranker =
    depth === 'links'
      ? undefined
      : (await import('../models/reranker.ts')).createReranker(query, config.language, runtime.modelWorkers, call);
  const candidateCount = reranker?.ok ? getCandidateCount(maxResults) : maxResults;
  const plan = buildSearchPlan(providers, request, candidateCount, config);
  if (!plan.ok) return buildFailedResult(plan, query, call);

  const cachedCandidates = request.noCache ? undefined : await getCachedCandidates(plan.value, runtime, call);
  const candidates = cachedCandidates
    ? createSuccess(cachedCandidates)
    : await fetchCandidates(plan.value, runtime, call);
  if (!candidates.ok) return buildFailedResult(candidates, query, call);
  const { provider, hits, notes } = candidates.value;

  const reranking = reranker?.ok ? await reranker.value(hits.slice(0, candidateCount), call) : reranker;
  if (reranking?.ok === false) notes.push(`The results are in the provider's order. ${reranking.message}`);
  let results = (reranking?.ok ? reranking.value : hits)
    .slice(0, maxResults)
    .map((hit) => buildHit(hit, provider, request));

  const isPublicSearch = source === 'web' && isDefaultProviderChain(config);
  await Promise.all(
    results.flatMap((hit) => [
      saveSnippetSource(hit, provider, runtime, call),
      isPublicSearch && markUrlAsPublic(runtime.store, new URL(hit.url), call),
    ]),
  );

  if (depth === 'full') {
    if (results.length > MAX_PAGES_READ) notes.push(`Only the first ${MAX_PAGES_READ} pages were read.`);
    results = await (await import('./page-passages.ts')).addPagePassages(results, request, runtime, call);
  }
  const metadata = {
    attempts: call.attempts,
    cached: cachedCandidates !== undefined,
    ...(cachedCandidates && { cacheAgeSeconds: cachedCandidates.cacheAgeSeconds }),
  };
  return { status: 'found', query, results, notes, ...(reranking && { reranked: reranking.ok }), ...metadata };
}

/** Gets up to `plan.candidateCount` hits from the first provider that has any. Caches them unless they are incomplete. */
async function fetchCandidates(plan: SearchPlan, runtime: Runtime, call: CallContext): Promise<Result<CandidateSet>> {
  const { isHitAllowed, candidateCount } = plan;
  await runtime.http.loadTransport();
  const attempts = await runProviderChain(plan.providers, plan.query, isHitAllowed, runtime, call);
  const attemptWithHits = attempts.find((attempt) => getAttemptHits(attempt)?.some(isHitAllowed));
  // If the domain filters exclude every first page, a later page may still have allowed hits.
  const attempt = attemptWithHits ?? attempts.find(({ result }) => result?.ok && result.value.nextPageRequest);
  if (!attempt?.result?.ok) return summarizeFailures(attempts, call);

  const { provider } = attempt;
  const firstPage = attempt.result.value;
  const startTimeMs = getMonotonicMs();
  const hasEnoughHits = (allHits: ProviderHit[]): boolean => allHits.filter(isHitAllowed).length >= candidateCount;
  const { failure, ...pages } = await fetchNextPages(provider, firstPage, hasEnoughHits, runtime, call);
  const hits = pages.hits.filter(isHitAllowed);
  if (hits.length === 0) {
    if (failure) attempt.result = { ...failure, message: `${describeFilteredResults([attempt])} ${failure.message}` };
    return summarizeFailures(attempts, call);
  }
  if (!attemptWithHits)
    call.addAttempt({ via: provider.name, outcome: 'found', ms: Math.round(getMonotonicMs() - startTimeMs) });

  const notes = [firstPage.shortenedQueryNote, pages.pageLimitNote].filter((note) => note !== undefined);
  const incompleteNote = failure?.message ?? firstPage.incompleteNote;
  if (!incompleteNote) await cacheCandidates({ provider, hits, notes }, plan, runtime, call);
  return createSuccess({
    provider,
    hits,
    notes: notes.concat(incompleteNote ?? [], listConfigurationWarnings(attempts)),
  });
}

function buildHit(hit: ProviderHit, provider: ConfiguredProvider, { depth }: SearchRequest): Hit {
  const snippet = truncateAtWord(hit.snippet, depth === 'snippets' ? MAX_SNIPPET_CHARS : SHORT_SNIPPET_CHARS);
  return { id: computeSourceId(new URL(hit.url)), ...hit, snippet, provider: provider.name };
}

/** Saves `hit` as a citable source. If the provider forbids storage, only the URL is persisted. */
async function saveSnippetSource(
  hit: Hit,
  { forbidsStorage }: ConfiguredProvider,
  { sources }: Runtime,
  call: CallContext,
): Promise<void> {
  const { url, title, published, provider: via } = hit;
  const text = [hit.snippet, formatHitDetails(hit).join(', ')].filter(Boolean).join('\n\n');
  const source = { url, title, published, via, kind: 'snippet', text } as const;
  await sources.saveSource(source, forbidsStorage ? 'private' : 'public', call);
  if (forbidsStorage)
    await sources.saveSource({ ...source, title: null, published: null, text: undefined }, 'public', call);
}

function buildFailedResult(failure: Failure, query: string, { attempts }: CallContext): SearchResult {
  const status = failure.reason === 'no_results' ? 'nothing' : 'could_not_look';
  return { status, ...toProblem(failure), query, results: [], notes: [], attempts, cached: false };
}
