import { createFailure, type Failure, type Reason } from '../core/result.ts';
import type { HttpResponse } from './types.ts';

export const MINUTE_MS = 60_000;

/** The statuses with which an overloaded server tells clients to slow down. */
export const THROTTLING_STATUSES: readonly number[] = [429, 503];

/** Returns the URL that `response` redirects to, or undefined if it is not a valid redirect. */
export function getRedirectTarget({ status, headers, url }: HttpResponse): URL | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || !headers.location) return undefined;
  // Node decodes header bytes as Latin-1. Percent-encoding them keeps the server's bytes, whatever their encoding.
  const location = headers.location.replace(
    /[\x80-\xff]/g,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return URL.parse(location, url.href) ?? undefined;
}

/** Parses the `Retry-After` header, which is a number of seconds or a date. */
export function parseRetryAfterMs({ headers }: Pick<HttpResponse, 'headers'>): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
  const delayMs = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}

function mapStatusToReason(status: number): Reason {
  if (status === 404 || status === 410) return 'not_found';
  if (status === 401 || status === 402) return 'auth';
  if (status === 403 || status === 451 || status === 999) return 'blocked';
  if (status === 429) return 'rate_limited';
  if (status === 408) return 'timeout';
  return status >= 500 ? 'server_error' : 'bad_reply';
}

/** Returns the failure for a status outside 2xx, according to its standard meaning. */
export function getStatusFailure(
  response: Pick<HttpResponse, 'url' | 'status' | 'headers'>,
  serverName: string = response.url.host,
): Failure | undefined {
  const { status } = response;
  if (status >= 200 && status < 300) return undefined;
  const retryAfterMs = parseRetryAfterMs(response);
  const suffix = retryAfterMs ? ` and a Retry-After of ${Math.ceil(retryAfterMs / 1000)} s` : '';
  const failure = createFailure(mapStatusToReason(status), `${serverName} responded with HTTP ${status}${suffix}.`);
  return retryAfterMs === undefined ? failure : { ...failure, retryAfterMs };
}

/** Like `getStatusFailure`, for an API. Its 404 means a wrong endpoint, not a missing page, so it is `bad_reply`. */
export function getServiceFailure(response: HttpResponse, serviceName: string, next?: string): Failure | undefined {
  const failure = getStatusFailure(response, serviceName);
  return failure && ['not_found', 'bad_reply'].includes(failure.reason)
    ? createFailure('bad_reply', failure.message, next)
    : failure;
}

/** Creates the failure for an API response that could not be parsed: from its status, or else `bad_reply`. */
export const createUnexpectedResponseFailure = (response: HttpResponse, serviceName: string, next?: string): Failure =>
  getServiceFailure(response, serviceName, next) ??
  createFailure('bad_reply', `${serviceName} sent a response in an unexpected format.`, next);

/** Creates a failure that starts a cooldown of `retryAfterMs`. */
export function createThrottleFailure(
  reason: 'blocked' | 'rate_limited',
  message: string,
  retryAfterMs?: number,
  next?: string,
): Failure {
  return { ...createFailure(reason, message, next), retryAfterMs };
}
