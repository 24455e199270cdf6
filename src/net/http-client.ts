import type { Config } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import { CookieJar } from './cookie-jar.ts';
import { buildBasicAuthorization } from './endpoint.ts';
import { getRedirectTarget, parseRetryAfterMs, THROTTLING_STATUSES } from './http-status.ts';
import { isTransientErrorCode, STALE_CONNECTION_CODE, toNetworkFailure } from './network-error.ts';
import { buildHostRateLimit, type RateLimiter } from './rate-limiter.ts';
import type { Transport } from './transport.ts';
import type { Destination, HttpRequest, HttpResponse, RateLimit } from './types.ts';
import { UrlPolicy } from './url-policy.ts';
import { buildUserAgent } from './user-agent.ts';

const DEFAULT_RETRY_STATUSES = [408, 429, 500, 502, 503, 504];
const INITIAL_BACKOFF_MS = 250;

function buildRedirectRequest(request: HttpRequest, status: number, url: URL): HttpRequest {
  const { body, method, socketPath, callerHeaders, headers = {}, ...options } = request;
  const isSameOrigin = url.origin === request.url.origin;
  const keepsBody = isSameOrigin && (status === 307 || status === 308);
  const forwardedHeaders = Object.entries(headers).filter(([name]) =>
    isSameOrigin ? keepsBody || !name.startsWith('content-') : /^(accept(-language)?|user-agent)$/.test(name),
  );
  return {
    ...options,
    url,
    headers: Object.fromEntries(forwardedHeaders),
    kind: request.kind === 'configured' && !isSameOrigin ? 'service' : request.kind,
    ...(keepsBody && { body, method }),
    ...(isSameOrigin && { socketPath, callerHeaders }),
  };
}

/** Returns the delay before the next attempt, or undefined if `result` is not a transient error. */
function getRetryDelayMs(request: HttpRequest, result: Result<HttpResponse>, retryCount: number): number | undefined {
  const backoffMs = INITIAL_BACKOFF_MS * 2 ** retryCount * (0.75 + Math.random() / 2);
  if (!result.ok) return isTransientErrorCode(result.code) ? backoffMs : undefined;
  if (!(request.retryStatuses ?? DEFAULT_RETRY_STATUSES).includes(result.value.status)) return undefined;
  return Math.max(backoffMs, parseRetryAfterMs(result.value) ?? 0);
}

/** Sends HTTP requests, with redirects and retries. The URL policy and the rate limit apply at every redirect. */
export class HttpClient {
  private readonly config: Config;
  private readonly urlPolicy: UrlPolicy;
  private readonly rateLimiter: RateLimiter | undefined;
  /** The transport is loaded by the first request, and shared with the clients from `withUrlPolicy`. */
  private connections: { transport?: Promise<Transport> } = {};

  /** @param rateLimiter Without it, `HttpRequest.rateLimit` has no effect. */
  constructor(config: Config, urlPolicy: UrlPolicy = new UrlPolicy(config), rateLimiter?: RateLimiter) {
    this.config = config;
    this.urlPolicy = urlPolicy;
    this.rateLimiter = rateLimiter;
  }

  /** Returns a client that enforces `urlPolicy` and shares this client's connection pool. */
  withUrlPolicy(urlPolicy: UrlPolicy): HttpClient {
    const client = new HttpClient(this.config, urlPolicy, this.rateLimiter);
    client.connections = this.connections;
    return client;
  }

  /** Succeeds for a complete response with any status, unless `parseError` converts it to a failure. */
  async send(initialRequest: HttpRequest, call: CallContext): Promise<Result<HttpResponse>> {
    const { cookieJar = new CookieJar() } = initialRequest;
    const visitedLimitKeys = new Set<string | undefined>();
    const maxRedirects = this.config['limits.redirects'];
    let request = initialRequest;
    let isPrivate = false;
    for (let redirectCount = 0; redirectCount <= maxRedirects; redirectCount++) {
      const { url, kind, route, rateLimit } = request;
      const destination = this.urlPolicy.checkUrl(url, kind, route);
      if (!destination.ok) return destination;
      const headers = await cookieJar.addCookieHeader(url, this.buildHeaders(request, destination.value));
      const limit = rateLimit === 'host' ? buildHostRateLimit(url, this.config) : rateLimit;
      // A redirect within a host leads to the same page, for which the interval has already elapsed.
      const isNewHost = !visitedLimitKeys.has(limit?.key);
      visitedLimitKeys.add(limit?.key);
      const result = await this.sendWithRetries({ ...request, headers }, destination.value, limit, isNewHost, call);
      if (!result.ok) return result;

      const response = result.value;
      cookieJar.storeCookies(response);
      isPrivate ||= response.isPrivate || destination.value.scope === 'private';
      const target = getRedirectTarget(response);
      if (!target || request.shouldFollowRedirect?.(target, response) === false)
        return createSuccess({ ...response, isPrivate });
      if (!/^https?:$/.test(target.protocol)) {
        return createFailure('bad_reply', `${url.host} redirected to a URL that is not http(s).`);
      }
      request = buildRedirectRequest(request, response.status, target);
    }
    return createFailure('bad_reply', `${initialRequest.url.host} redirected more than ${maxRedirects} times.`);
  }

  /** Call it as soon as a request is certain: Node then parses its root certificates while other code loads. */
  loadTransport(): Promise<Transport> {
    this.connections.transport ??= import('./transport.ts').then(({ Transport }) => new Transport(this.config));
    return this.connections.transport;
  }

  async close(): Promise<void> {
    (await this.connections.transport)?.close();
  }

  private buildHeaders(
    { url, kind, headers, callerHeaders }: HttpRequest,
    { originHeaders }: Destination,
  ): Record<string, string> {
    const authorization = kind === 'configured' && buildBasicAuthorization(url);
    return {
      'user-agent': buildUserAgent(url, this.config),
      accept: '*/*',
      'accept-encoding': 'gzip, deflate, br',
      ...(authorization && { authorization }),
      ...headers,
      ...originHeaders,
      ...callerHeaders,
    };
  }

  /** `limit.minIntervalMs` applies only to pages: before the first request to a host, and after a throttling status. */
  private async sendWithRetries(
    request: HttpRequest,
    destination: Destination,
    limit: RateLimit | undefined,
    isNewHost: boolean,
    call: CallContext,
  ): Promise<Result<HttpResponse>> {
    const sendAttempt = (): Promise<Result<HttpResponse>> => this.sendOnce(request, destination, call);
    let needsInterval = isNewHost;
    let retryCount = 0;
    while (!call.signal.aborted) {
      const attemptLimit: RateLimit | undefined =
        limit && !(needsInterval && request.kind === 'page') ? { ...limit, minIntervalMs: 0 } : limit;
      const result = await ((attemptLimit && this.rateLimiter?.runLimited(attemptLimit, call, sendAttempt)) ??
        sendAttempt());
      needsInterval = result.ok && THROTTLING_STATUSES.includes(result.value.status);
      // The server had closed an idle connection. That is unrelated to this request, so it does not count as a retry.
      if (!result.ok && result.code === STALE_CONNECTION_CODE) continue;
      const delayMs = getRetryDelayMs(request, result, retryCount);
      // A delay that reaches the deadline would report a timeout instead of the real cause.
      if (delayMs === undefined || retryCount >= this.config.retries || delayMs > call.getRemainingMs() / 2)
        return result;
      if (result.ok && (await request.isRetryable?.(result.value)) === false) return result;
      if (request.reserveRetry?.() === false) return result;
      retryCount++;
      await call.sleep(delayMs);
    }
    return call.getAbortFailure();
  }

  private async sendOnce(
    request: HttpRequest,
    destination: Destination,
    call: CallContext,
  ): Promise<Result<HttpResponse>> {
    const transport = await this.loadTransport();
    if (call.signal.aborted) return call.getAbortFailure();
    let response: HttpResponse;
    try {
      response = await transport.sendRequest(request, destination, call.signal);
    } catch (error) {
      return call.signal.aborted ? call.getAbortFailure() : toNetworkFailure(error, request);
    }
    return (response.status >= 400 && request.parseError?.(response)) || createSuccess(response);
  }
}
