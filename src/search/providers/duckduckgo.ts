import type { Element } from 'domhandler';
import type { Config } from '../../config/settings.ts';
import { createFailure, createSuccess } from '../../core/result.ts';
import {
  createThrottleFailure,
  createUnexpectedResponseFailure,
  getRedirectTarget,
  MINUTE_MS,
  parseRetryAfterMs,
} from '../../net/http-status.ts';
import { parseDate } from '../../text/parse-date.ts';
import { buildEngineQuery } from '../query.ts';
import type { HttpProvider, ProviderHit, ProviderRequest } from '../types.ts';
import { getSingleLineText, hasAnyClass, listDescendantElements, parseResultPageElements } from './html-parsing.ts';
import { parseLocaleSetting } from './request-parameters.ts';

const ORIGIN = 'https://duckduckgo.com';
/** A block lasts from tens of minutes to an hour, and requests during it prolong it. */
const BLOCK_COOLDOWN_MS = 30 * MINUTE_MS;
/** The options of DuckDuckGo's region menu. */
const REGION_CODES =
  `ar-es au-en at-de be-fr be-nl br-pt bg-bg ca-en ca-fr cl-es cn-zh co-es hr-hr cz-cs dk-da ee-et fi-fi
fr-fr de-de gr-el hk-tzh hu-hu is-is in-en id-en ie-en il-en it-it jp-jp kr-kr lv-lv lt-lt my-en mx-es nl-nl nz-en no-no
pk-en pe-es ph-en pl-pl pt-pt ro-ro ru-ru xa-ar sg-en sk-sk sl-sl za-en es-es es-ca se-sv ch-de ch-fr tw-tzh th-en tr-tr
us-en us-es ua-uk uk-en vn-en`.split(/\s/);
const WORLDWIDE_REGION_CODE = 'wt-wt';
const NONSTANDARD_COUNTRY_CODES: Record<string, string> = { gb: 'uk', si: 'sl' };

function selectRegionCode(config: Config): string {
  const locale = parseLocaleSetting(config);
  // English without a region implies no particular country.
  if (!locale || (locale.language === 'en' && !locale.hasExplicitRegion)) return WORLDWIDE_REGION_CODE;
  const country = locale.language === 'ar' ? 'xa' : (NONSTANDARD_COUNTRY_CODES[locale.region] ?? locale.region);
  const countryCodes = REGION_CODES.filter((code) => code.startsWith(`${country}-`));
  return countryCodes.find((code) => code.endsWith(`-${locale.language}`)) ?? countryCodes[0] ?? WORLDWIDE_REGION_CODE;
}

const buildFormRequest = (fields: Record<string, string>, config: Config): ProviderRequest => ({
  url: new URL('https://html.duckduckgo.com/html/'),
  kind: 'service',
  headers: { 'content-type': 'application/x-www-form-urlencoded', 'accept-language': config.language ?? 'en' },
  body: `${new URLSearchParams(fields)}`,
  sentQuery: fields.q,
});

function isInsideAd(link: Element): boolean {
  for (let element: Element | null = link; element?.attribs; element = element.parent as Element | null) {
    if (hasAnyClass(element, 'result--ad', 'result-sponsored')) return true;
  }
  return false;
}

function unwrapRedirectUrl(href: string): string {
  const url = URL.parse(href, ORIGIN);
  return (url?.origin === ORIGIN && url.searchParams.get('uddg')) || url?.href || '';
}

/** In both the html and the lite layout, a link precedes its snippet and date, so one pass in document order parses either. */
function parseHits(elements: Element[]): ProviderHit[] {
  const hits: ProviderHit[] = [];
  let currentHit: ProviderHit | undefined;
  for (const element of elements) {
    if (hasAnyClass(element, 'result__a', 'result-link')) {
      const url = element.attribs.href ? unwrapRedirectUrl(element.attribs.href) : '';
      const isAd = isInsideAd(element) || url.startsWith(`${ORIGIN}/y.js`);
      currentHit = isAd ? undefined : { title: getSingleLineText(element), url, snippet: '', published: null };
      if (currentHit) hits.push(currentHit);
    } else if (currentHit && hasAnyClass(element, 'result__snippet', 'result-snippet')) {
      currentHit.snippet = getSingleLineText(element);
    } else if (currentHit && element.name === 'span' && /^\d{4}-\d\d-\d\dT/.test(getSingleLineText(element))) {
      currentHit.published ??= parseDate(getSingleLineText(element));
    }
  }
  return hits;
}

/** Submits the hidden fields of the "Next" form unchanged. A request without its `vqd` token triggers a block. */
function buildNextPageRequest(elements: Element[], config: Config): ProviderRequest | undefined {
  const forms = elements.filter(({ name }) => name === 'form').map(listDescendantElements);
  const nextForm = forms.find((form) =>
    form.some(({ attribs }) => /^Next\b/.test(attribs.value ?? '') && attribs.type === 'submit'),
  );
  const hiddenInputs = nextForm?.filter(({ attribs }) => attribs.type === 'hidden' && attribs.name) ?? [];
  const fields = Object.fromEntries(hiddenInputs.map(({ attribs }) => [attribs.name, attribs.value ?? '']));
  return fields.vqd ? buildFormRequest(fields, config) : undefined;
}

export const duckDuckGoProvider: HttpProvider = {
  buildRequests(query, config) {
    const fields = { q: buildEngineQuery(query, { maxChars: 499 }), b: '', kl: selectRegionCode(config) };
    return [buildFormRequest(query.freshness ? { ...fields, df: query.freshness.charAt(0) } : fields, config)];
  },

  // Classifies by elements, not by status or text: an empty page can have status 202, and a hit can quote the captcha.
  parseResponse(response, _request, config) {
    const { status, body } = response;
    if (getRedirectTarget(response))
      return createFailure('bad_reply', 'DuckDuckGo redirected instead of returning results.');
    // The region menu is a quarter of the page's elements, so it is removed before parsing.
    const elements = parseResultPageElements(`${body}`.replace(/<option value="[\w-]*" ?>[^<]*<\/option>/g, ''));
    const hits = parseHits(elements);
    if (hits.length > 0) return createSuccess({ hits, nextPageRequest: buildNextPageRequest(elements, config) });
    const cooldownMs = Math.max(BLOCK_COOLDOWN_MS, parseRetryAfterMs(response) ?? 0);
    if (elements.some(({ attribs }) => attribs.id === 'challenge-form' || attribs.class?.includes('anomaly-modal__'))) {
      return createThrottleFailure('blocked', 'DuckDuckGo responded with a captcha.', cooldownMs);
    }
    if ([403, 429].includes(status))
      return createThrottleFailure('blocked', `DuckDuckGo rejected the search with HTTP ${status}.`, cooldownMs);
    const isEmpty = status < 300 && elements.some((element) => hasAnyClass(element, 'no-results'));
    return isEmpty ? createSuccess({ hits }) : createUnexpectedResponseFailure(response, 'DuckDuckGo');
  },
};
