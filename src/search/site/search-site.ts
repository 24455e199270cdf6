// The site search orchestrator: locate the site → load its index → read the best pages → rank their passages.

import { isAllowedByDomainLists } from '../../config/normalize.ts';
import type { CallContext } from '../../core/call-context.ts';
import { getMonotonicMs } from '../../core/clock.ts';
import { createFailure, createSuccess, type Failure, type Result, toProblem } from '../../core/result.ts';
import { resolveUrl } from '../../fetch/fetch-page.ts';
import { MAX_CHARS_BY_SIZE } from '../../fetch/view.ts';
import { parsePassageQuery } from '../../passages/parse-query.ts';
import { rankSections } from '../../passages/rank-sections.ts';
import { expandPhrases } from '../../passages/ranking/everyday-words.ts';
import { type ScoringParameters, SectionScorer } from '../../passages/ranking/shortlist-sections.ts';
import type { Runtime } from '../../runtime.ts';
import type { Hit, SearchRequest, SearchResult, SiteSummary } from '../types.ts';
import { hasWordIndex } from './indexes/index-reader.ts';
import { loadSiteIndex } from './indexes/registry.ts';
import type { SitePage } from './load-page.ts';
import { locateSite } from './locate-site.ts';
import { readBestPages } from './read-pages.ts';
import { rerankPassages } from './rerank-passages.ts';
import { selectHits } from './select-hits.ts';
import { Site } from './site.ts';
import { SiteClient } from './site-client.ts';
import { getPageKey, isMarkdownPath } from './site-paths.ts';

interface SiteAnswer {
  site: SiteSummary;
  hits: Hit[];
  notes: string[];
  reranked?: boolean | undefined;
  /** Until when the pages that the answer is from may be reused, in epoch milliseconds. */
  freshUntilMs: number;
  /** Why there are no hits. */
  failure?: Failure | undefined;
}

/** With the status line and the boundary, the default reply stays under 4,000 characters. */
const DEFAULT_HITS_CHARS = 3_680;
const CHARS_PER_RESULT = DEFAULT_HITS_CHARS / 8;
/** Chosen with eval/sites/score.ts. */
const SCORING_PARAMETERS: ScoringParameters = {
  titleFrequency: 2,
  idfExponent: 1,
  relatedWordStrength: 0.2,
  minRelatedSimilarity: 0.75,
};
const DOMAIN_FAILURE = createFailure('denied', 'The domain filters exclude the site.', 'Omit the domain filters.');
const AUTH_NEXT_STEP = "Ask the user to put the site's credential in the headers setting. Do not ask for its value.";
const RANKED_PASSAGE_COUNT = 40;
/** Pages that are still loading after this fraction of the remaining time are left out of the answer. */
const READ_TIME_FRACTION = 0.85;

function computeHitsBudget({ depth, maxResults, hostLimit }: SearchRequest): number {
  const depthChars = { links: DEFAULT_HITS_CHARS, snippets: 2 * DEFAULT_HITS_CHARS, full: MAX_CHARS_BY_SIZE.m };
  const hostChars = Math.min(hostLimit?.chars ?? Infinity, (hostLimit?.bytes ?? Infinity) / 3);
  return Math.min(Math.max(depthChars[depth], maxResults * CHARS_PER_RESULT), 0.8 * hostChars);
}

const getEarliestExpiry = (pages: SitePage[]): number =>
  pages.length > 0 ? Math.min(...pages.map(({ freshUntilMs }) => freshUntilMs)) : 0;

function describeMissingAnswer(site: Site, { pagesRead, pagesKnown }: SiteSummary, isIndexComplete: boolean): Failure {
  const [pageFailure] = site.pageFailures;
  const failure = site.client.transientFailure ?? (pagesRead === 0 ? pageFailure : undefined);
  if (failure) return failure;
  const next = 'Try the words that the documentation would use, or search without site.';
  if (pagesRead >= pagesKnown)
    return createFailure(
      'no_results',
      `No passage matches in the pages that were found (${pagesRead}). The site may have others that they do not link to.`,
      next,
    );
  const coverage = `Only part of the site was read (${pagesRead} of ${pagesKnown} known pages), and no passage there matches.`;
  const conclusion = isIndexComplete
    ? "The site's index points to no other page."
    : 'The answer may be on another page.';
  return createFailure('no_results', `${coverage} ${conclusion}`, next);
}

async function answerQuestion(
  request: SearchRequest,
  siteUrl: URL,
  client: SiteClient,
  call: CallContext,
): Promise<Result<SiteAnswer>> {
  const { maxResults } = request;
  const query = expandPhrases(request.query);
  const scorer = new SectionScorer(parsePassageQuery(query), SCORING_PARAMETERS);
  const { runtime } = client;
  const reading = await call.withTimeout(call.getRemainingMs() * READ_TIME_FRACTION, async (readCall) => {
    client.call = readCall;
    const located = await locateSite(siteUrl, client);
    if (!located.ok) return located;
    if (!isAllowedByDomainLists(new URL(located.value.location.root), request)) return DOMAIN_FAILURE;
    const site = await Site.open(located.value, client);
    const index = await loadSiteIndex(site, scorer.query);
    return createSuccess({ site, index, ...(await readBestPages(site, index, scorer)) });
  });
  client.call = call;
  if (!reading.ok) return reading;
  const { site, index, candidates, passages } = reading.value;
  const { pages, scope, location } = site;

  const knownPaths = [...candidates.map(({ path }) => path), ...pages.map(({ url }) => new URL(url).pathname)];
  const unreadCount = new Set(knownPaths.filter((path) => !site.hasRequestedPage(path)).map(getPageKey)).size;
  const pagesKnown = pages.length + unreadCount + site.pageFailures.length;
  const summary = { root: scope.href, index: index.name, pagesRead: pages.length, pagesKnown };
  const disallowedCount = candidates.filter(({ path, score }) => score > 0 && site.disallowedPaths.has(path)).length;
  const robotsNotes = disallowedCount > 0 ? [`robots.txt disallows pages that may match (${disallowedCount}).`] : [];
  const ranking = rankSections(passages, scorer, { count: RANKED_PASSAGE_COUNT });
  if (!ranking) {
    await site.savePageList([]);
    const hasUnreadMatch = candidates.some(({ path, score }) => score > 0 && !site.hasLoadedPage(path));
    const failure = describeMissingAnswer(site, summary, hasWordIndex(index) && !hasUnreadMatch);
    return createSuccess({
      site: summary,
      hits: [],
      notes: robotsNotes,
      failure,
      freshUntilMs: getEarliestExpiry(pages),
    });
  }

  const reranking = await rerankPassages(ranking.sections, request.query, runtime, call);
  const selected = selectHits(reranking?.ok ? reranking.value : ranking.sections, {
    query,
    maxResults,
    maxChars: computeHitsBudget(request),
    hasMarkdownTwins: !isMarkdownPath(location.entryUrl) && Boolean(index.hasMarkdownTwins),
  });
  const hitsByPage = new Map(selected.map(({ page, hit }) => [page, hit]));
  await site.savePageList([...hitsByPage.keys()]);
  for (const [{ title, published, markdown: text }, { url }] of hitsByPage) {
    const source = { url, title, published, via: 'direct', kind: 'page', text } as const;
    await runtime.sources.saveSource(source, client.isPrivate ? 'private' : 'public', call);
  }
  // A qualified name is rarely spelled out where it is defined.
  const hasDefinition = ranking.sections.some(({ section }) => section.isDefinition);
  const missingWords = ranking.missing.filter(
    (word) => request.query.includes(word) && !(hasDefinition && /[.:]/.test(word)),
  );
  const notes = [
    ...robotsNotes,
    missingWords.length > 0 && `Not in the pages read: ${missingWords.slice(0, 5).join(', ')}.`,
    client.transientFailure && `Some pages could not be read. ${client.transientFailure.message}`,
    reranking?.ok === false && `The passages are not reranked. ${reranking.message}`,
  ].filter((note) => typeof note === 'string');
  return createSuccess({
    site: summary,
    hits: selected.map(({ hit }) => hit),
    notes,
    reranked: reranking?.ok,
    freshUntilMs: getEarliestExpiry([...hitsByPage.keys()]),
  });
}

/** Returns the cached answer to the same question, so that a repeat sends no request, or computes a new one. */
async function loadAnswer(request: SearchRequest, siteText: string, client: SiteClient): Promise<Result<SiteAnswer>> {
  const { call, runtime } = client;
  const siteUrl = await resolveUrl(siteText, runtime, call);
  if (!siteUrl.ok) return siteUrl;
  if (siteUrl.value.protocol === 'pkg:')
    return createFailure(
      'unsupported',
      'site takes the URL of a website.',
      'Call web_fetch with this package URL and a query.',
    );
  const policyFailure = isAllowedByDomainLists(siteUrl.value, request)
    ? client.checkUrl(siteUrl.value)
    : DOMAIN_FAILURE;
  if (policyFailure) return policyFailure;
  const { query, maxResults } = request;
  const identity = [siteUrl.value.href, query, maxResults, computeHitsBudget(request)];
  const cacheKey = `answer ${JSON.stringify(identity)}`;
  const cached = await client.getCached<SiteAnswer>(cacheKey);
  const isAllowed = (url: URL): boolean => isAllowedByDomainLists(url, request) && !client.checkUrl(url);
  if (cached && [cached.site.root, ...cached.hits.map(({ url }) => url)].every((url) => isAllowed(new URL(url)))) {
    call.emitTrace({ event: 'cache_hit', via: 'site' });
    return createSuccess(cached);
  }
  const startMs = getMonotonicMs();
  const answer = await answerQuestion(request, siteUrl.value, client, call);
  const outcome = (answer.ok ? answer.value.failure : answer)?.reason ?? 'found';
  call.addAttempt({ via: 'site', outcome, ms: Math.round(getMonotonicMs() - startMs) });
  if (answer.ok && !client.transientFailure && answer.value.reranked !== false)
    await client.setCached(cacheKey, answer.value, answer.value.freshUntilMs - Date.now());
  return answer;
}

/** Searches the documentation site that `siteText` is a URL or source id in. Only that site gets requests. */
export async function searchSite(
  request: SearchRequest,
  siteText: string,
  runtime: Runtime,
  call: CallContext,
): Promise<SearchResult> {
  const client = new SiteClient(runtime, call, request.noCache);
  const answer = await loadAnswer(request, siteText, client);
  const {
    site,
    hits = [],
    notes = [],
    reranked,
    failure,
  }: Partial<SiteAnswer> = answer.ok ? answer.value : { failure: answer };
  const hasEngineOptions = request.source !== 'web' || request.freshness;
  const result = {
    query: request.query,
    ...(site && { site }),
    results: hits,
    notes: hasEngineOptions ? [...notes, 'source and freshness do not apply to a site.'] : notes,
    ...(reranked !== undefined && { reranked }),
    attempts: call.attempts,
    cached: answer.ok && client.requestCount === 0,
  };
  if (!failure) return { status: 'found', ...result };
  const next = failure.reason === 'auth' ? AUTH_NEXT_STEP : failure.next;
  return {
    status: failure.reason === 'no_results' ? 'nothing' : 'could_not_look',
    ...toProblem({ ...failure, next }),
    ...result,
  };
}
