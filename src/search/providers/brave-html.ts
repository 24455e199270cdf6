import type { Element } from 'domhandler';
import { createSuccess } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import {
  createThrottleFailure,
  createUnexpectedResponseFailure,
  MINUTE_MS,
  parseRetryAfterMs,
} from '../../net/http-status.ts';
import { parseDate } from '../../text/parse-date.ts';
import { buildEngineQuery } from '../query.ts';
import type { HttpProvider, ProviderHit } from '../types.ts';
import { getSingleLineText, hasAnyClass, listDescendantElements, parseResultPageElements } from './html-parsing.ts';

const BLOCK_COOLDOWN_MS = 15 * MINUTE_MS;
/** A page with fewer hits is the last. */
const MIN_FULL_PAGE_HITS = 15;

function parseResultElement(resultElement: Element): ProviderHit {
  const elements = listDescendantElements(resultElement);
  const container = elements.find((element) => hasAnyClass(element, 'generic-snippet'));
  const text = getSingleLineText(
    container && listDescendantElements(container).find((element) => hasAnyClass(element, 'content')),
  );
  const [datePrefix = ''] = text.match(/^[A-Z][a-z]+ \d\d?, \d{4} - ?/) ?? [];
  const published = parseDate(datePrefix);
  return {
    title: getSingleLineText(elements.find((element) => hasAnyClass(element, 'title'))),
    url: elements.find(({ name, attribs }) => name === 'a' && attribs.href)?.attribs.href ?? '',
    snippet: published ? text.slice(datePrefix.length) : text,
    published,
  };
}

export const braveHtmlProvider: HttpProvider = {
  buildRequests(query, config) {
    const sentQuery = buildEngineQuery(query, { maxChars: 400, maxWords: 50 });
    const parameters = { q: sentQuery, source: 'web', tf: query.freshness && `p${query.freshness.charAt(0)}` };
    const url = setQueryParameters('https://search.brave.com/search', parameters);
    return [
      { url, sentQuery, kind: 'service', headers: { accept: 'text/html', 'accept-language': config.language ?? 'en' } },
    ];
  },

  // The markup of Brave's empty result page is unknown, so this never returns an empty list.
  parseResponse(response, request) {
    const elements = parseResultPageElements(`${response.body}`);
    const hits = elements.filter(({ attribs }) => attribs['data-type'] === 'web').map(parseResultElement);
    if (hits.length > 0) {
      const url = setQueryParameters(request.url, { offset: Number(request.url.searchParams.get('offset')) + 1 });
      return createSuccess({
        hits,
        nextPageRequest: hits.length < MIN_FULL_PAGE_HITS ? undefined : { ...request, url },
      });
    }
    const cooldownMs = parseRetryAfterMs(response) || BLOCK_COOLDOWN_MS;
    if (!elements.some(({ attribs }) => attribs.id === 'results') && response.body.includes('page:"/captcha"')) {
      return createThrottleFailure('blocked', 'Brave responded with a captcha.', cooldownMs);
    }
    if (response.status === 429)
      return createThrottleFailure('rate_limited', 'Brave responded with HTTP 429.', cooldownMs);
    return createUnexpectedResponseFailure(response, 'Brave');
  },
};
