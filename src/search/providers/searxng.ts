import * as v from 'valibot';
import { createFailure, createSuccess, type Failure } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import { buildEndpoint } from '../../net/endpoint.ts';
import {
  createThrottleFailure,
  createUnexpectedResponseFailure,
  getRedirectTarget,
  parseRetryAfterMs,
} from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import type { HttpResponse } from '../../net/types.ts';
import { parseDate } from '../../text/parse-date.ts';
import { buildEngineQuery } from '../query.ts';
import type { HttpProvider } from '../types.ts';
import { parseLocaleSetting } from './request-parameters.ts';

const HitSchema = v.object({
  url: v.string(),
  title: OptionalStringSchema,
  content: OptionalStringSchema,
  publishedDate: OptionalStringSchema,
});
const ResponseSchema = v.object({
  results: createLenientArraySchema(HitSchema),
  unresponsive_engines: v.optional(v.array(v.unknown()), []),
});

/** Words that SearXNG would interpret as an engine, a redirect, a language or a timeout. */
const COMMAND_PATTERN = /^([!:].|<\d+$)/;
/** An engine returns about ten hits, and SearXNG may merge some. A page with fewer than this is the last. */
const MIN_FULL_PAGE_HITS = 8;
const URL_ADVICE = 'Ask the user to check that searxng.url is the URL of a SearXNG, with no login page in front of it.';
export const SEARXNG_LIMITER_ADVICE =
  "Ask the user to set server.limiter and server.public_instance to false in SearXNG's settings.yml, or to add this address to pass_ip in its limiter.toml.";
/** The allowlist of engine errors that may be quoted in a failure message. */
const ENGINE_ERROR_PATTERN =
  /timeout|CAPTCHA|too many requests|access denied|(HTTP( connection| protocol)?|network|proxy|parsing) error/g;

function parseErrorResponse(response: HttpResponse): Failure {
  const { url, status } = response;
  const target = getRedirectTarget(response);
  const redirectsToHomePage = target?.host === url.host && target.pathname === new URL('.', url).pathname;
  if (status === 429 || redirectsToHomePage) {
    const message = "SearXNG's limiter rejected the search.";
    return createThrottleFailure('rate_limited', message, parseRetryAfterMs(response), SEARXNG_LIMITER_ADVICE);
  }
  if (status === 403) {
    const next = "Ask the user to add json to search.formats in SearXNG's settings.yml, and to restart it.";
    return createFailure(
      'blocked',
      'SearXNG responded with HTTP 403, as it does when its JSON format is disabled.',
      next,
    );
  }
  if (status === 401) {
    const next = 'Ask the user to put the credentials into searxng.url, as https://name:password@host.';
    return createFailure('auth', 'SearXNG requires credentials.', next);
  }
  return createUnexpectedResponseFailure(response, 'SearXNG', URL_ADVICE);
}

/** SearXNG also returns an empty list if its engines failed or none ran. Returns undefined for a true empty result. */
function diagnoseEmptyResponse(failedEngines: unknown[], { url, headers }: HttpResponse): Failure | undefined {
  if (failedEngines.length > 0) {
    const causes =
      [...new Set(JSON.stringify(failedEngines).match(ENGINE_ERROR_PATTERN))].join(', ') || 'no known cause';
    const next =
      "Try again in a few minutes. If it persists, ask the user to check SearXNG's /stats page and its network.";
    return createFailure(
      'server_error',
      `SearXNG had no results while ${failedEngines.length} of its engines failed (${causes}).`,
      next,
    );
  }
  const serverTiming = headers['server-timing'];
  // Engines without pagination do not run for a later page, so an empty later page is the end of the results.
  if (/\btotal_\d+_/.test(`${serverTiming}`) || url.searchParams.has('pageno')) return undefined;
  if (serverTiming && url.searchParams.has('time_range')) {
    const next = 'Omit freshness, or ask the user to enable an engine with time-range support in SearXNG.';
    return createFailure('unsupported', "None of SearXNG's engines can filter results by date.", next);
  }
  const next =
    'Ask the user to check that SearXNG has an engine enabled, and that no proxy in front of it drops the Server-Timing header.';
  return createFailure('bad_reply', 'SearXNG had no results, and its Server-Timing header lists no engine.', next);
}

export const searxngProvider: HttpProvider = {
  buildRequests(query, config) {
    const endpoint = buildEndpoint(config['searxng.url'] ?? '', 'search');
    const locale = parseLocaleSetting(config);
    const sentQuery = buildEngineQuery(query, { maxChars: 499 }, COMMAND_PATTERN);
    const url = setQueryParameters(endpoint.url, {
      q: sentQuery,
      format: 'json',
      time_range: query.freshness,
      language: locale?.hasExplicitRegion ? `${locale.language}-${locale.region.toUpperCase()}` : locale?.language,
    });
    // SearXNG translates engine errors according to Accept-Language, and its limiter requires the header.
    return [{ ...endpoint, url, sentQuery, kind: 'configured', headers: { 'accept-language': 'en' } }];
  },

  parseResponse(response, request) {
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (!body) return parseErrorResponse(response);
    const hits = body.results.map(({ url, title, content, publishedDate }) => ({
      title,
      url,
      snippet: content,
      published: parseDate(publishedDate),
    }));
    if (hits.length === 0) return diagnoseEmptyResponse(body.unresponsive_engines, response) ?? createSuccess({ hits });
    const url = setQueryParameters(request.url, { pageno: Number(request.url.searchParams.get('pageno') ?? 1) + 1 });
    return createSuccess({ hits, nextPageRequest: hits.length < MIN_FULL_PAGE_HITS ? undefined : { ...request, url } });
  },
};
