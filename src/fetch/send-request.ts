import type { Config } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import type { Failure, Result } from '../core/result.ts';
import { getDownloadLimit, isUnsupportedMediaType } from '../extract/format-registry.ts';
import { createBinaryFailure } from '../extract/media-type.ts';
import { THROTTLING_STATUSES } from '../net/http-status.ts';
import { type ApiQuota, buildHostRateLimit } from '../net/rate-limiter.ts';
import type { HttpRequest, HttpResponse } from '../net/types.ts';
import type { Runtime } from '../runtime.ts';

interface FetchHttpRequest extends Omit<HttpRequest, 'route' | 'rateLimit' | 'isRetryable' | 'parseError'> {
  /** The API whose rate limit applies instead of the host's. */
  apiQuota?: ApiQuota;
  /** Converts a service-specific error response to a failure, whose `retryAfterMs` starts a cooldown. */
  parseError?: (response: HttpResponse, config: Config) => Failure | undefined;
}

/** Retrying a bot challenge only prolongs the block. */
async function isRetryable(response: HttpResponse): Promise<boolean> {
  if (!THROTTLING_STATUSES.includes(response.status)) return true;
  return !(await import('./classify/classify-response.ts')).isChallengeResponse(response);
}

/** Sends `request` through the fetch proxy, under the rate limit of its API or of each host that it contacts. */
export function sendFetchRequest(
  { apiQuota, parseError, ...request }: FetchHttpRequest,
  { http, config }: Runtime,
  call: CallContext,
): Promise<Result<HttpResponse>> {
  return http.send(
    {
      ...request,
      route: 'fetch',
      rateLimit: apiQuota ? buildHostRateLimit(request.url, config, apiQuota) : 'host',
      isRetryable: request.retryStatuses ? undefined : isRetryable,
      parseError: (response) => parseError?.(response, config),
    },
    call,
  );
}

/** Like `sendFetchRequest`, with the size limit of the response's format. An oversized unsupported file is `unsupported_type`. */
export async function requestDocument(
  request: FetchHttpRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<HttpResponse>> {
  let lastHeaders: HttpResponse['headers'] = {};
  const getMaxBytes = (headers: HttpResponse['headers']): number => {
    lastHeaders = headers;
    return getDownloadLimit(headers['content-type'], runtime.config);
  };
  const response = await sendFetchRequest({ ...request, getMaxBytes }, runtime, call);
  const contentType = lastHeaders['content-type'];
  if (response.ok || response.reason !== 'too_large' || !isUnsupportedMediaType(contentType)) return response;
  return createBinaryFailure(contentType, Number(lastHeaders['content-length']) || `over ${getMaxBytes(lastHeaders)}`);
}
