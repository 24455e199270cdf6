import type { IncomingHttpHeaders } from 'node:http';
import CachePolicy from 'http-cache-semantics';

/** The longest time for which a page answers a new fetch, whatever its server allows. */
const MAX_FRESHNESS_MS = 3600 * 1000;
/** The heuristic lifetime (RFC 9111, 4.2.2) of a response with neither an expiry nor a modification date. */
const DEFAULT_FRESHNESS_MS = 600 * 1000;
/** The headers that remain in effect after a 304 response that does not repeat them. */
const STORED_HEADER_NAMES = ['cache-control', 'expires', 'pragma', 'vary', 'etag', 'last-modified'];

export interface ResponseHead {
  status: number;
  headers: IncomingHttpHeaders;
}

export const pickCacheHeaders = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(STORED_HEADER_NAMES.flatMap((name) => (headers[name] ? [[name, headers[name]]] : [])));

function createPolicy({ status, headers }: ResponseHead): CachePolicy {
  // Several users may share the store, so `private` applies. `s-maxage` does not: it assumes a CDN that gets purged.
  const cacheControl = headers['cache-control']?.toLowerCase().replace(/\bprivate\b(?!=)/, 'no-store');
  const response = { status, headers: { ...headers, 'cache-control': cacheControl } };
  return new CachePolicy({ headers: {} }, response, { shared: false });
}

/** Whether `response` may answer a later fetch at all, after revalidation if necessary. */
export const isReusableResponse = (response: ResponseHead): boolean => createPolicy(response).storable();

/** Returns for how long `response` may answer a new fetch without a request. */
export function computeFreshnessMs(response: ResponseHead): number {
  const { 'cache-control': cacheControl = '', expires, 'last-modified': lastModified } = response.headers;
  const hasLifetime = /(?<![\w-])(?:max-age=|immutable)/i.test(cacheControl) || expires !== undefined || lastModified;
  // The library has no default lifetime, and assumes one of 0. An earlier `Last-Modified` activates its own heuristic.
  const assumedLastModified = new Date(Date.now() - 10 * DEFAULT_FRESHNESS_MS).toUTCString();
  const headers = hasLifetime
    ? response.headers
    : { ...response.headers, date: undefined, 'last-modified': assumedLastModified };
  const policy = createPolicy({ status: response.status, headers });
  return Math.max(0, Math.min(MAX_FRESHNESS_MS, (policy.maxAge() - policy.age()) * 1000));
}
