import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Config } from '../../config/settings.ts';
import type { CallContext } from '../../core/call-context.ts';
import { getMonotonicMs } from '../../core/clock.ts';
import { createFailure, type Failure, type Reason, type Result } from '../../core/result.ts';
import { openSocket } from '../connect.ts';
import { HttpClient } from '../http-client.ts';
import { getRedirectTarget, getStatusFailure } from '../http-status.ts';
import { FAKE_IP_RANGE } from '../ip-address.ts';
import { startTls } from '../socket.ts';
import type { Destination, HttpRequest, HttpResponse } from '../types.ts';
import type { UrlPolicy } from '../url-policy.ts';

interface PageSessionOptions extends Pick<HttpRequest, 'url' | 'getMaxBytes'> {
  /** User-supplied headers, sent only to the origin of `url`. */
  headers: Record<string, string>;
  /** Receives the result of each document request, including those of frames, before the browser does. */
  onDocument(url: URL, result: Result<HttpResponse>): void;
}

/** A development server serves an application as hundreds of modules. */
const MAX_REQUESTS = 2000;
/** The limit on the total size of all responses, as a multiple of `limits.body`. */
const TOTAL_SIZE_FACTOR = 10;
/** `HttpClient` sets these itself, or they identify the browser and the operating system. */
const DROPPED_REQUEST_HEADERS = /^(host|connection|proxy-.*|content-length|accept-encoding|sec-ch-.*|x-client-data)$/;
/** The body is already decoded, and the browser would send the proxy's credentials after a site's auth challenge. */
const DROPPED_RESPONSE_HEADERS =
  /^(connection|keep-alive|transfer-encoding|content-(length|encoding)|(www|proxy)-authenticate|alt-svc|report(ing)?-.*|nel|trailer)$/;
/** Matched against `Sec-Fetch-Dest`, or against `Accept` over plain http. */
const NON_TEXT_RESOURCE_PATTERN = /^(font|video|audio)$|^image/;
const TRANSIENT_REASONS: Reason[] = ['proxy', 'network', 'timeout', 'server_error', 'rate_limited'];

function omitHeaders(headers: IncomingHttpHeaders, namePattern: RegExp): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !namePattern.test(name)));
}

/** Forwards the requests of one browser page, and enforces the limits and isolation rules beyond `UrlPolicy`. */
export class PageSession {
  pendingRequestCount = 0;
  /** The `getMonotonicMs()` of the last request start, response or WebSocket data. */
  lastActivityTimeMs = 0;
  /** Whether any data came from a host that is permitted only because of `allowHosts`. */
  isPrivate = false;
  /** Whether the page exceeded the request or size limit. Its further requests are rejected. */
  isOverLimit = false;
  /** The first transient failure of any request. A proxy failure takes precedence. */
  transientFailure: Failure | undefined;
  /** The requests to the page's own host that are pending, or that failed transiently. */
  unansweredOwnRequestCount = 0;
  private requestCount = 0;
  private byteCount = 0;
  /** The scripts of a public document must not reach the hosts in `allowHosts`. */
  private hasPublicDocument = false;
  /** The scripts of a cross-origin document must not send requests with the user-supplied headers. */
  private hasCrossOriginDocument = false;
  private readonly urlPolicy: UrlPolicy;
  private readonly config: Config;
  private readonly call: CallContext;
  private readonly options: PageSessionOptions;
  private readonly publicOnlyConfig: Config;
  private readonly client: HttpClient;
  private readonly publicOnlyClient: HttpClient;

  constructor(urlPolicy: UrlPolicy, config: Config, call: CallContext, options: PageSessionOptions) {
    this.urlPolicy = urlPolicy;
    this.config = config;
    this.call = call;
    this.options = options;
    this.publicOnlyConfig = { ...config, allowHosts: config.allowHosts?.filter((entry) => entry === FAKE_IP_RANGE) };
    this.client = new HttpClient(config);
    this.publicOnlyClient = new HttpClient(this.publicOnlyConfig);
  }

  /** Returns undefined if the request is denied or fails. The browser follows redirects, each as a new request. */
  async forwardRequest(
    url: URL,
    { method, headers }: IncomingMessage,
    body: Buffer,
  ): Promise<HttpResponse | undefined> {
    if (NON_TEXT_RESOURCE_PATTERN.test(`${headers['sec-fetch-dest'] ?? headers.accept}`)) return undefined;
    // The browser sets this header on every navigation, also over plain http, and scripts cannot remove it.
    const isDocument = 'upgrade-insecure-requests' in headers;
    const isOwnRequest = url.hostname === this.options.url.hostname;
    if (isOwnRequest) this.unansweredOwnRequestCount++;
    const result = await this.sendRequest({
      url,
      route: 'fetch',
      kind: 'page',
      method,
      headers: this.buildHeaders(url, headers),
      body: body.length ? body : undefined,
      shouldFollowRedirect: () => false,
      retryStatuses: [],
      getMaxBytes: isDocument ? this.options.getMaxBytes : undefined,
    });
    const failure = result.ok ? getStatusFailure(result.value) : result;
    const isTransient = failure && TRANSIENT_REASONS.includes(failure.reason);
    if (isTransient && (!this.transientFailure || failure.reason === 'proxy')) this.transientFailure = failure;
    if (isOwnRequest && !isTransient) this.unansweredOwnRequestCount--;
    if (isDocument) this.options.onDocument(url, result);
    if (!result.ok) return undefined;
    const response = result.value;
    this.isPrivate ||= response.isPrivate;
    if (isDocument && !getRedirectTarget(response)) {
      this.hasPublicDocument ||= !response.isPrivate;
      this.hasCrossOriginDocument ||= url.origin !== this.options.url.origin;
    }
    return { ...response, headers: omitHeaders(response.headers, DROPPED_RESPONSE_HEADERS) };
  }

  /** Connects and sends the WebSocket upgrade request. Returns undefined if it is denied; rejects on a network error. */
  async openWebSocket(url: URL, { headers }: IncomingMessage): Promise<Socket | undefined> {
    const destination = this.authorizeRequest(url);
    if (!destination.ok) return undefined;
    const { signal } = this.call;
    const tcpSocket = await openSocket(
      destination.value,
      this.hasPublicDocument ? this.publicOnlyConfig : this.config,
      signal,
    );
    const socket = url.protocol === 'https:' ? await startTls(tcpSocket, url, signal) : tcpSocket;
    this.isPrivate ||= destination.value.scope === 'private' || socket.isPrivate === true;
    const fields = Object.entries({ host: url.host, ...this.buildHeaders(url, headers), connection: 'Upgrade' });
    const lines = [`GET ${url.pathname}${url.search} HTTP/1.1`, ...fields.map((field) => field.join(': '))];
    socket.write(`${lines.join('\r\n')}\r\n\r\n`, 'latin1');
    // Paused, so that no data is lost before `BrowserProxy` pipes the socket.
    return socket.pause().on('data', ({ length }: Buffer) => {
      this.recordTraffic(0, length);
      if (this.isOverLimit) socket.destroy();
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.client.close(), this.publicOnlyClient.close()]);
  }

  private recordTraffic(requestCount: number, byteCount: number): void {
    this.requestCount += requestCount;
    this.byteCount += byteCount;
    this.isOverLimit =
      this.requestCount > MAX_REQUESTS || this.byteCount > TOTAL_SIZE_FACTOR * this.config['limits.body'];
    this.lastActivityTimeMs = getMonotonicMs();
  }

  private buildHeaders(url: URL, browserHeaders: IncomingHttpHeaders): Record<string, string> {
    const { referer, ...headers } = omitHeaders(browserHeaders, DROPPED_REQUEST_HEADERS) as Record<string, string>;
    const callerHeaders =
      !this.hasCrossOriginDocument && url.origin === this.options.url.origin ? this.options.headers : {};
    const cookie = [callerHeaders.cookie, headers.cookie].filter(Boolean).join('; ');
    const isSameOriginReferer = referer?.startsWith(`${url.origin}/`);
    return { ...headers, ...(isSameOriginReferer && { referer }), ...callerHeaders, ...(cookie && { cookie }) };
  }

  /** Counts the request and runs the checks that need no DNS lookup. */
  private authorizeRequest(url: URL): Result<Destination> {
    this.recordTraffic(1, 0);
    if (this.isOverLimit)
      return createFailure('too_large', 'The page exceeded the limit on requests or total response size.');
    const destination = this.urlPolicy.checkUrl(url, 'page');
    if (!destination.ok || !this.hasPublicDocument || destination.value.scope === 'public') return destination;
    return createFailure(
      'unsafe_address',
      `${url.host} was not contacted: a public page may not direct the browser to a private host.`,
      'If access is intended, fetch that URL directly.',
    );
  }

  private async sendRequest(request: HttpRequest): Promise<Result<HttpResponse>> {
    const destination = this.authorizeRequest(request.url);
    if (!destination.ok) return destination;
    this.pendingRequestCount++;
    const client = this.hasPublicDocument ? this.publicOnlyClient : this.client;
    const result = await client.send(request, this.call).finally(() => this.pendingRequestCount--);
    this.recordTraffic(0, result.ok ? result.value.body.length : 0);
    return result;
  }
}
