import type { Config } from '../config/settings.ts';
import { createFailure, type Failure } from '../core/result.ts';
import { createThrottleFailure, MINUTE_MS, parseRetryAfterMs } from '../net/http-status.ts';
import type { HttpResponse } from '../net/types.ts';

/** Returns the time until the primary rate limit resets, or undefined if it is not exhausted. */
export function getGitHubResetMs({ headers }: HttpResponse): number | undefined {
  if (headers['x-ratelimit-remaining'] !== '0') return undefined;
  const resetMs = Number(headers['x-ratelimit-reset']) * 1000 - Date.now();
  return Number.isNaN(resetMs) ? MINUTE_MS : Math.min(60 * MINUTE_MS, Math.max(resetMs + 1000, 3000));
}

/** Recognizes authentication and rate-limit errors. Never quotes the body, which can contain the client's IP address. */
export function parseGitHubError(response: HttpResponse, config: Config): Failure | undefined {
  const { status, body } = response;
  if (status === 401) return createFailure('auth', 'GitHub rejected the token.', 'Ask the user to check github.token.');
  const resetMs = getGitHubResetMs(response);
  const retryAfterMs = parseRetryAfterMs(response) ?? resetMs;
  // The secondary rate limit can be a 403 that only its message identifies.
  const isRateLimited =
    status === 429 || (status === 403 && (retryAfterMs !== undefined || /rate limit/i.test(`${body}`)));
  if (!isRateLimited) return undefined;
  const next = config['github.token'] ? undefined : 'Wait, or ask the user to raise the limit with github.token.';
  const failure = createThrottleFailure(
    'rate_limited',
    "GitHub's rate limit was exceeded.",
    retryAfterMs ?? MINUTE_MS,
    next,
  );
  // Search and the other endpoints have separate primary limits. Only the secondary limit applies to both.
  return { ...failure, isEndpointScoped: resetMs !== undefined };
}
