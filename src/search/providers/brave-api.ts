import * as v from 'valibot';
import type { Config } from '../../config/settings.ts';
import { createFailure, createSuccess, type Failure } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import {
  createThrottleFailure,
  createUnexpectedResponseFailure,
  MINUTE_MS,
  parseRetryAfterMs,
} from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import type { HttpResponse } from '../../net/types.ts';
import { parseDate } from '../../text/parse-date.ts';
import { buildEngineQuery } from '../query.ts';
import type { HttpProvider } from '../types.ts';
import { convertSnippetHtmlToText } from './html-parsing.ts';
import { parseLocaleSetting } from './request-parameters.ts';

const HitSchema = v.object({
  url: v.string(),
  title: OptionalStringSchema,
  description: OptionalStringSchema,
  page_age: OptionalStringSchema,
});
const ResponseSchema = v.object({
  type: v.literal('search'),
  query: v.nullish(v.object({ more_results_available: v.nullish(v.boolean()) })),
  web: v.nullish(v.object({ results: v.optional(createLenientArraySchema(HitSchema)) })),
});
const ErrorSchema = v.object({ error: v.object({ code: v.string() }) });

const MAX_PAGE_SIZE = 20;
// The API rejects any other country or language with HTTP 422.
const SUPPORTED_COUNTRY_PATTERN =
  /^(ar|au|at|be|br|ca|cl|dk|fi|fr|de|hk|in|id|it|jp|kr|my|mx|nl|nz|no|cn|pl|pt|ph|ru|sa|za|es|se|ch|tw|tr|gb|us)$/;
const SUPPORTED_LANGUAGE_PATTERN =
  /^(ar|eu|bn|bg|ca|hr|cs|da|nl|en|et|fi|fr|gl|de|gu|he|hi|hu|is|it|kn|ko|lv|lt|ms|ml|mr|nb|pl|pa|ro|ru|sr|sk|sl|es|sv|ta|te|th|tr|uk|vi)$/;

function buildLocaleParameters(config: Config): Record<string, string | undefined> {
  const { language = '', region = '' } = parseLocaleSetting(config) ?? {};
  const nonstandardLanguageCodes: Record<string, string> = {
    ja: 'jp',
    no: 'nb',
    pt: region === 'br' ? 'pt-br' : 'pt-pt',
    zh: /^(tw|hk|mo)$/.test(region) ? 'zh-hant' : 'zh-hans',
  };
  return {
    country: region.match(SUPPORTED_COUNTRY_PATTERN)?.[0].toUpperCase(),
    search_lang: nonstandardLanguageCodes[language] ?? language.match(SUPPORTED_LANGUAGE_PATTERN)?.[0],
  };
}

/** The only markup in Brave's text is entities and `<strong>`. Any other `<` is literal. */
const stripHighlighting = (text: string): string => convertSnippetHtmlToText(text.replace(/<(?!\/?strong>)/g, '&lt;'));

function parseRateLimitHeader({ headers }: HttpResponse, name: string): { perSecond?: number; perMonth?: number } {
  const [perSecond, perMonth] = `${headers[`x-ratelimit-${name}`]}`.split(',').map(Number);
  return { perSecond, perMonth };
}

function parseErrorResponse(response: HttpResponse): Failure {
  const { status } = response;
  const errorCode = parseJsonBody(ErrorSchema, response.body)?.error.code;
  const resetSeconds = parseRateLimitHeader(response, 'reset');
  // On a plan without a monthly quota, the limit and the remaining count are both 0.
  const isQuotaExhausted =
    parseRateLimitHeader(response, 'limit').perMonth && parseRateLimitHeader(response, 'remaining').perMonth === 0;
  if (errorCode === 'QUOTA_LIMITED' || status === 402 || (status === 429 && isQuotaExhausted)) {
    const cooldownMs = Math.min(60 * MINUTE_MS, (resetSeconds.perMonth || Infinity) * 1000);
    return createThrottleFailure(
      'rate_limited',
      "The Brave key's quota is exhausted.",
      cooldownMs,
      'Tell the user, or use another source.',
    );
  }
  if (errorCode === 'RATE_LIMITED' || status === 429) {
    const cooldownMs = parseRetryAfterMs(response) || (resetSeconds.perSecond || 1) * 1000;
    return createThrottleFailure('rate_limited', "The Brave key's rate limit was exceeded.", cooldownMs);
  }
  const next = 'Ask the user to check brave.key.';
  if (errorCode === 'OPTION_NOT_IN_PLAN')
    return createFailure('auth', "The Brave key's plan does not cover web search.", next);
  if (errorCode === 'SUBSCRIPTION_TOKEN_INVALID' || [401, 403].includes(status))
    return createFailure('auth', 'Brave rejected the API key.', next);
  return createUnexpectedResponseFailure(response, 'Brave');
}

export const braveApiProvider: HttpProvider = {
  buildRequests(query, config) {
    const sentQuery = buildEngineQuery(query, { maxChars: 400, maxWords: 50 });
    const url = setQueryParameters('https://api.search.brave.com/res/v1/web/search', {
      q: sentQuery,
      count: Math.min(MAX_PAGE_SIZE, query.hitCount),
      freshness: query.freshness && `p${query.freshness.charAt(0)}`,
      result_filter: 'web',
      text_decorations: 'false',
      ...buildLocaleParameters(config),
    });
    const headers = { accept: 'application/json', 'x-subscription-token': config['brave.key'] ?? '' };
    return [{ url, sentQuery, kind: 'service', headers }];
  },

  parseResponse(response, request) {
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (!body) return parseErrorResponse(response);
    const hits = (body.web?.results ?? []).map(({ url, title, description, page_age }) => ({
      title: stripHighlighting(title),
      url,
      snippet: stripHighlighting(description),
      published: parseDate(page_age),
    }));
    // `offset` counts pages, not hits.
    const offset = Number(request.url.searchParams.get('offset')) + 1;
    const pageSize = Number(request.url.searchParams.get('count'));
    const isFullPage = hits.length >= pageSize;
    // A short page need not be the last, but completing a small result set is not worth another paid request.
    const hasNextPage =
      (body.query?.more_results_available ?? isFullPage) && (isFullPage || pageSize === MAX_PAGE_SIZE);
    const requestsPerSecond = parseRateLimitHeader(response, 'limit').perSecond;
    return createSuccess({
      hits,
      nextPageRequest: hasNextPage ? { ...request, url: setQueryParameters(request.url, { offset }) } : undefined,
      minIntervalMs: requestsPerSecond ? Math.ceil(1100 / requestsPerSecond) : undefined,
    });
  },
};
