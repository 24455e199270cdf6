import * as v from 'valibot';
import type { Config } from '../config/settings.ts';
import { createFailure, type Failure } from '../core/result.ts';
import { buildEndpoint } from '../net/endpoint.ts';
import { createThrottleFailure, MINUTE_MS, parseRetryAfterMs } from '../net/http-status.ts';
import { parseJsonBody } from '../net/json.ts';
import type { HttpRequest, HttpResponse } from '../net/types.ts';

const CapErrorSchema = v.object({
  error: v.object({ code: v.string(), retry_after_seconds: v.fallback(v.number(), 0) }),
});

export function buildTavilyRequest(
  operation: 'search' | 'extract',
  body: object,
  config: Config,
): Pick<HttpRequest, 'url' | 'socketPath' | 'kind' | 'headers' | 'body'> {
  const { 'tavily.url': selfHostedUrl, 'tavily.key': apiKey } = config;
  return {
    ...buildEndpoint(selfHostedUrl ?? 'https://api.tavily.com', operation),
    kind: selfHostedUrl ? 'configured' : 'service',
    headers: {
      'content-type': 'application/json',
      ...(apiKey ? { authorization: `Bearer ${apiKey}` } : { 'x-tavily-access-mode': 'keyless' }),
    },
    body: JSON.stringify(body),
  };
}

/** Recognizes quota and authentication errors. Never quotes the body, which instructs the agent to pay. */
export function parseTavilyError(response: HttpResponse, config: Config): Failure | undefined {
  const { status } = response;
  const capError = parseJsonBody(CapErrorSchema, response.body)?.error;
  if (capError && (status === 429 || capError.code.endsWith('cap_reached'))) {
    // The hourly bucket gains one request every 60 to 90 s.
    const defaultDelayMs = (capError.code.startsWith('daily') ? 60 : 1.5) * MINUTE_MS;
    const retryAfterMs = capError.retry_after_seconds * 1000 || parseRetryAfterMs(response) || defaultDelayMs;
    return createThrottleFailure('rate_limited', "Tavily's request limit was reached.", retryAfterMs);
  }
  if (status === 432 || status === 433) {
    const message = `The Tavily key has reached its ${status === 432 ? 'plan' : 'spending'} limit.`;
    return createThrottleFailure('rate_limited', message, 15 * MINUTE_MS, 'Tell the user, or use another source.');
  }
  if (status === 401 || (status === 403 && config['tavily.key'])) {
    const message = config['tavily.key'] ? 'Tavily rejected the API key.' : 'Tavily requires an API key.';
    return createFailure('auth', message, 'Ask the user to check tavily.key.');
  }
  return undefined;
}
