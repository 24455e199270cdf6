import type { IncomingHttpHeaders } from 'node:http';
import type { Failure } from '../core/result.ts';
import type { CookieJar } from './cookie-jar.ts';

/** The two classes of outgoing traffic. Each has its own proxy setting: `searchProxy` and `fetchProxy`. */
export type EgressRoute = 'search' | 'fetch';

/**
 * Who chose a URL, which determines the checks that apply to it.
 * - `page`: a caller or a web page. Subject to SSRF protection and to the user's domain lists.
 * - `service`: this code. Subject to SSRF protection.
 * - `configured`: trusted settings. Exempt, but its cross-origin redirects are treated as `service`.
 */
export type RequestKind = 'page' | 'service' | 'configured';

/** `private` means that the host is permitted only because of `allowHosts`, or gets the `headers` setting. */
export type AddressScope = 'public' | 'private';

/** A URL that `UrlPolicy.checkUrl` accepted, and how to connect to it. */
export interface Destination {
  url: URL;
  proxy: string | undefined;
  /** Whether the resolved addresses must pass `validateAddresses` when the socket connects. */
  shouldValidateAddresses: boolean;
  /** Derived from the URL alone. DNS resolution can still reveal a private address. */
  scope: AddressScope;
  /** From the `headers` setting, for the origin of `url`. */
  originHeaders?: Record<string, string> | undefined;
}

/** The limits on requests to one host, search provider or API credential. */
export interface RateLimit {
  /** Identifies the cooldown, interval lock and semaphore. Contains no hostname or credential, because it is stored. */
  key: string;
  /** Identifies the cooldown of an API that both search and fetch call. */
  quotaKey?: string | undefined;
  /** The name to use in failure messages. */
  label: string;
  minIntervalMs: number;
  /** Per process. Unlimited by default. */
  maxConcurrency?: number;
}

export interface HttpRequest {
  url: URL;
  route: EgressRoute;
  kind: RequestKind;
  /** Defaults to GET, or to POST when there is a `body`. */
  method?: string;
  /** Lowercase names. A cross-origin redirect keeps only `accept`, `accept-language` and `user-agent`. */
  headers?: Record<string, string>;
  /** User-supplied headers with lowercase names. They override `headers`; a cross-origin redirect drops them all. */
  callerHeaders?: Record<string, string>;
  body?: string | Buffer;
  /** Shares cookies with the other requests for one page. By default they last for this request's redirect chain. */
  cookieJar?: CookieJar | undefined;
  /** Sends the request to this Unix socket. */
  socketPath?: string | undefined;
  /** `host` applies the limit of each host in the redirect chain. A `RateLimit` applies to the whole chain. */
  rateLimit?: 'host' | RateLimit;
  /** The statuses to retry. Defaults to 408, 429, 500, 502, 503 and 504. */
  retryStatuses?: readonly number[];
  /** Returns false to prevent the retry of a response whose status is in `retryStatuses`. */
  isRetryable?: (response: HttpResponse) => Promise<boolean>;
  /** Called directly before each retry. Returns false to prevent it, for a caller that limits its requests. */
  reserveRetry?: () => boolean;
  /** Converts a service-specific error response to a failure, whose `retryAfterMs` starts a cooldown. */
  parseError?: (response: HttpResponse) => Failure | undefined;
  /** Returns false to get the redirect response itself. */
  shouldFollowRedirect?: (target: URL, response: HttpResponse) => boolean;
  /** Returns the size limit of the decompressed body. Defaults to `limits.body`. */
  getMaxBytes?: (headers: IncomingHttpHeaders) => number;
}

export interface HttpResponse {
  /** The final URL, after redirects. */
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Whether any host in the redirect chain is permitted only because of `allowHosts`. */
  isPrivate: boolean;
}
