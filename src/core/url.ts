import { createFailure, createSuccess, type Result } from './result.ts';

const MAX_URL_LENGTH = 8192;
const TRACKING_PARAMETER_PATTERN =
  /^(utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|srsltid|mc_[ce]id|_hs(enc|mi)|mkt_tok|_ga|_gl|gad_(source|campaignid)|ttclid|li_fat_id|igsh|ref_src|__hs(tc|sc|fp)|hsCtaTracking|(mtm|pk)_(campaign|source|medium)|oly_(anon|enc)_id|vero_(id|conv))$/i;

/** Each pattern captures the text inside one layer of markup, and allows sentence punctuation after it. */
const URL_WRAPPER_PATTERNS = [
  // A markdown link or image, or parentheses, with an optional title.
  /^(?:!?\[(?:[^[\]]|\[[^\]]*\])*\])?\((.*?)(?:\s["'][^"']*["'])?\)[.,;:!?]*$/s,
  // A link reference definition.
  /^\[[^\]]*\]:\s+(\S+)(?:\s+["'(].*)?$/s,
  /^[<"'`“‘«](.*)[>"'`”’»][.,;:!?]*$/s,
  /^\*(.*)\*[.,;:!?]*$/s,
  /^_(.*)_[.,;:!?]*$/s,
  // Brackets that do not enclose an IPv6 address.
  /^\[(?![\da-f:.]*\])(.*)\][.,;:!?]*$/is,
  // A list or quote marker.
  /^(?:[-*+>]|\d{1,3}[.)])\s+(.*)$/s,
  // Punctuation directly after the host, where it cannot be part of the URL. A final dot is valid there.
  /^((?:https?:\/\/)?[\w.-]+(?::\d+)?)[,;:!)][.,;:!?)]*$/i,
];
const MAX_WRAPPER_DEPTH = 8;
/** Zero-width spaces and direction marks, which copying adds at the ends of a URL. */
const INVISIBLE_PADDING = /^[\s\p{Cf}]+|(?<![\s\p{Cf}])[\s\p{Cf}]+$/gu;

/** The usual input, to which none of those patterns applies. Compiling them takes longer than parsing the URL. */
const BARE_URL = /^https?:\/\/[!-.0-~]+\/[!-~]*$/;

function unwrapUrlText(input: string, depth = 0): string {
  if (BARE_URL.test(input)) return input;
  const text = input.replace(INVISIBLE_PADDING, '');
  const pattern = depth < MAX_WRAPPER_DEPTH && URL_WRAPPER_PATTERNS.find((candidate) => candidate.test(text));
  return pattern ? unwrapUrlText(text.replace(pattern, '$1'), depth + 1) : text;
}

/**
 * Returns `url` without its last character if that may belong to the surrounding sentence. A URL can really end in
 * punctuation, so this is only for one that was not found.
 */
export function stripTrailingPunctuation({ href }: URL): URL | undefined {
  const hasBalancedParentheses = href.split('(').length >= href.split(')').length;
  // The percent-encoded characters are `"`, `>`, the backtick, `”`, `’`, `…`, `。`, `、` and `，`.
  const strippedHref = href.replace(
    /(?:\.{3}|\*\*|[.,;:!?*'\])]|%22|%3E|%60|%E2%80%(?:9D|99|A6)|%E3%80%8[12]|%EF%BC%8C)$/,
    '',
  );
  const isStrippable = strippedHref !== href && !href.includes('#') && !(href.endsWith(')') && hasBalancedParentheses);
  return isStrippable ? new URL(strippedHref) : undefined;
}

/** Parses a URL from a user or a model. It may lack a scheme, or be wrapped in quotes, brackets or markdown. */
export function parseUrlInput(input: string): Result<URL> {
  if (input.length > MAX_URL_LENGTH)
    return createFailure('invalid_url', `The URL is longer than ${MAX_URL_LENGTH} characters.`);
  const text = unwrapUrlText(input);
  const scheme = text.match(/^([a-z][a-z\d+.-]*):(?!\d+(?:[/?#]|$))/i)?.[1];
  if (scheme && !/^https?$/i.test(scheme)) {
    return createFailure('invalid_url', `Only http and https URLs are supported, not ${scheme.slice(0, 30)}: URLs.`);
  }
  const hostAndPath = text.replace(/^\/\//, '');
  // localhost or an explicit port indicates a development server, which usually has no TLS.
  const defaultScheme = /^(localhost\b|[^/?#]*:(?!443\b)\d+([/?#]|$))/i.test(hostAndPath) ? 'http' : 'https';
  const hasHost = scheme || /^(localhost|\[|[^\s/\\.?#][^\s/\\?#]*[.:][^\s/?#])/i.test(hostAndPath);
  const url = hasHost && URL.parse(scheme ? text : `${defaultScheme}://${hostAndPath}`);
  if (url) return createSuccess(url);
  const redactedText = text.replace(/\/\/.*@/s, '//').slice(0, 80);
  return createFailure('invalid_url', `${JSON.stringify(redactedText)} is not a valid URL.`);
}

/** Returns the explicit port of an http(s) URL, or the default port of its scheme. */
export const getUrlPort = (url: URL): number => Number(url.port) || (url.protocol === 'https:' ? 443 : 80);

/** Returns a copy of `url` without tracking parameters. The other parameters keep their exact encoding. */
export function stripTrackingParameters(url: URL): URL {
  const strippedUrl = new URL(url);
  if (!url.search) return strippedUrl;
  const parameters = url.search.slice(1).split('&');
  const remaining = parameters.filter((parameter) => !TRACKING_PARAMETER_PATTERN.test(parameter.split('=')[0] ?? ''));
  if (remaining.length < parameters.length) strippedUrl.search = remaining.length ? `?${remaining.join('&')}` : '';
  return strippedUrl;
}

/** Removes the fragment, unless it is a client-side route (`#/guide`), which identifies a separate page. */
export function stripSectionFragment(url: URL): URL {
  return /^#[!/]./.test(url.hash) ? url : new URL(url.href.replace(/#.*/s, ''));
}

/** Returns the same key for equivalent URLs of a page, so that a search hit and the fetched page share a source id. */
export function getCanonicalPageKey(url: URL): string {
  const { host, pathname, search, hash } = stripTrackingParameters(stripSectionFragment(url));
  return `${host.replace(/^www\./, '')}${pathname.replace(/\/$/, '')}${search}${hash}`;
}

/** Returns a copy of `baseUrl` with the `parameters` that are not undefined. */
export function setQueryParameters(
  baseUrl: string | URL,
  parameters: Record<string, string | number | undefined>,
): URL {
  const url = new URL(baseUrl);
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined) url.searchParams.set(name, `${value}`);
  }
  return url;
}
