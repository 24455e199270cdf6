import type { DomainLists } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import type { CallMetadata, Problem, Result } from '../core/result.ts';
import type { HttpRequest, HttpResponse } from '../net/types.ts';
import type { TextLimit } from '../text/truncate.ts';

export const SEARCH_SOURCES = ['web', 'wikipedia', 'stackoverflow', 'github', 'npm'] as const;
export const FRESHNESS_PERIODS = ['day', 'week', 'month', 'year'] as const;
export const SEARCH_DEPTHS = ['links', 'snippets', 'full'] as const;
/** The number of result pages that depth `full` fetches. */
export const MAX_PAGES_READ = 5;

export type SearchSource = (typeof SEARCH_SOURCES)[number];
export type Freshness = (typeof FRESHNESS_PERIODS)[number];
export type SearchDepth = (typeof SEARCH_DEPTHS)[number];

export interface SearchRequest extends DomainLists {
  query: string;
  /** A URL or source id in a documentation site, which is then searched instead of the providers. */
  site?: string | undefined;
  maxResults: number;
  source: SearchSource;
  freshness: Freshness | undefined;
  depth: SearchDepth;
  noCache: boolean;
  /** The agent host's size limit for one tool result. It caps the passages of depth `full`. */
  hostLimit?: TextLimit | undefined;
}

/** The part of a search that is sent to a provider. */
export interface ProviderQuery {
  query: string;
  /** The number of hits to request. */
  hitCount: number;
  freshness?: Freshness | undefined;
  allowedDomains: readonly string[];
  blockedDomains: readonly string[];
}

/** One search result, as parsed from a provider's response. */
export interface ProviderHit {
  title: string;
  url: string;
  snippet: string;
  published: string | null;
  /** Metadata specific to the `source`, such as score, stars, state or version. */
  details?: Record<string, string | number | boolean>;
}

/** Returns whether a hit passes the domain filters. */
export type HitFilter = (hit: ProviderHit) => boolean;

export interface Hit extends ProviderHit {
  id: string;
  provider: string;
  /** In a site search, where `snippet` is the passage: the heading above it, unless the title or the passage shows it. */
  section?: string;
  /** At depth `full`: the passages of the page that match the query. */
  content?: string;
  /** The capture time, if `content` is from an archived copy of the page. */
  archivedAt?: string;
  /** The age of the page, if `content` is from the cache. */
  cacheAgeSeconds?: number;
  /** At depth `full`: why fetching the page produced no `content`. */
  unread?: Problem;
}

export interface ProviderRequest extends Omit<HttpRequest, 'route'> {
  /** The query text in the request, after any shortening to the provider's length limit. */
  sentQuery?: string | undefined;
}

export interface ProviderResponse {
  /** Empty only if the provider explicitly reported that there are no results. */
  hits: ProviderHit[];
  nextPageRequest?: ProviderRequest | undefined;
  /** Explains why `hits` may be incomplete. */
  incompleteNote?: string | undefined;
  /** Set if words of the query were not sent. */
  shortenedQueryNote?: string | undefined;
  /** The provider requires a pause of this length before the next request. */
  cooldownMs?: number | undefined;
  /** The minimum interval between requests, if the provider reported one. */
  minIntervalMs?: number | undefined;
}

/** Builds requests and parses responses, without I/O. The caller handles sending, timeouts and cooldowns. */
export interface HttpProvider {
  /** Multiple requests are sent concurrently and their hits interleaved. No request means that the query is too short. */
  buildRequests(query: ProviderQuery, config: Config): ProviderRequest[];
  parseResponse(response: HttpResponse, request: ProviderRequest, config: Config): Result<ProviderResponse>;
}

/** A provider that performs the search itself. */
export interface LocalProvider {
  runSearch(query: ProviderQuery, config: Config, call: CallContext): Promise<Result<ProviderResponse>>;
}

/** What a site search covered. */
export interface SiteSummary {
  /** The URL of the directory that was searched. It identifies the version and the language. */
  root: string;
  /** How pages were selected: a generator such as `Sphinx`, `llms.txt`, `llms-full.txt`, `sitemap`, or `links`. */
  index: string;
  /** The pages whose text was ranked, including those cached by earlier searches. */
  pagesRead: number;
  /** The pages that the index and the links named. */
  pagesKnown: number;
}

export type SearchResult = CallMetadata & {
  query: string;
  site?: SiteSummary;
  results: Hit[];
  /** Caveats, such as a shortened query or incomplete or truncated results. They never contain a provider's text. */
  notes: string[];
  /** At depth `snippets` or `full`: whether the cross-encoder determined the order. */
  reranked?: boolean;
  /** The age of the hits, if they are from the cache. */
  cacheAgeSeconds?: number;
} & ({ status: 'found' } | ({ status: 'nothing' | 'could_not_look' } & Problem));
