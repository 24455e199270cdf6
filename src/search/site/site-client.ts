import { listHeaderSecrets } from '../../config/headers-field.ts';
import type { CallContext } from '../../core/call-context.ts';
import { VERSION } from '../../core/package-info.ts';
import { createFailure, type Failure, type Reason, type Result } from '../../core/result.ts';
import { hasUrlCredentials, redactSecrets } from '../../core/url-credentials.ts';
import { requestDocument } from '../../fetch/send-request.ts';
import { getRedirectTarget } from '../../net/http-status.ts';
import { getEgressId } from '../../net/proxy-selection.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { tryGetJson, trySetJson } from '../../store/store.ts';

/** Every request counts: redirects, robots.txt and those that end in an error. */
const MAX_REQUESTS = 12;
/** For what only selects pages. A page itself is cached for as long as its server allows. */
const INDEX_TTL_MS = 3600 * 1000;
/** After one of these, further requests would fail too, or would add to the load of a server that asked for less. */
const STOP_REASONS: readonly Reason[] = ['rate_limited', 'proxy', 'timeout', 'cancelled', 'network'];
/** These say something about the URL. Any other failure may be gone at the next call, so it is not cached. */
const PERMANENT_REASONS: readonly Reason[] = [
  'not_found',
  'auth',
  'too_large',
  'unsupported_type',
  'no_text',
  'needs_browser',
  'redirected',
];

export const isPermanentFailure = ({ reason }: Failure): boolean => PERMANENT_REASONS.includes(reason);

/** The requests and the cache of one site search. */
export class SiteClient {
  readonly runtime: Runtime;
  /** Replaced by a child context for the stage that sends requests, so that time remains for the ranking. */
  call: CallContext;
  /** Whether anything came from a private host or needed credentials. Nothing is written to disk after that. */
  isPrivate = false;
  /** The first failure that may have hidden a result, and that a later call may not have. */
  transientFailure: Failure | undefined;
  readonly #noCache: boolean;
  #requestCount = 0;
  #blockedCount = 0;
  #stopFailure: Failure | undefined;

  constructor(runtime: Runtime, call: CallContext, noCache: boolean) {
    this.runtime = runtime;
    this.call = call;
    this.#noCache = noCache;
  }

  get requestCount(): number {
    return this.#requestCount;
  }

  get remainingRequestCount(): number {
    return this.#stopFailure ? 0 : MAX_REQUESTS - this.#requestCount;
  }

  /** Applies the URL policy, which may differ from that of the call that filled the cache. */
  checkUrl(url: URL): Failure | undefined {
    const destination = this.runtime.urlPolicy.checkUrl(url, 'page');
    if (!destination.ok) return destination;
    this.isPrivate ||= destination.value.scope === 'private' || hasUrlCredentials(url.href);
    return undefined;
  }

  /** Removes the values of the `headers` setting for `origin` from what it sent, because URLs in `text` become results. */
  redactHeaderSecrets(text: string, origin: string): string {
    return redactSecrets(text, listHeaderSecrets(this.runtime.config.headers?.[origin]));
  }

  recordFailure(failure: Failure): Failure {
    if (!isPermanentFailure(failure) && failure.reason !== 'denied') this.transientFailure ??= failure;
    // One forbidden page may be a broken link. A second means that the site blocks this client.
    const isBlocked = failure.reason === 'blocked' && ++this.#blockedCount > 1;
    if (isBlocked || STOP_REASONS.includes(failure.reason)) this.#stopFailure ??= failure;
    return failure;
  }

  /** Succeeds for any status. Fails with `redirected` if `isAllowedTarget` rejects a redirect, which is not followed. */
  async sendRequest(
    url: URL,
    accept: string,
    isAllowedTarget: (target: URL) => boolean,
  ): Promise<Result<HttpResponse>> {
    const budgetFailure = createFailure('unsupported', `The search reached its limit of ${MAX_REQUESTS} requests.`);
    const policyFailure = this.checkUrl(url);
    if (policyFailure) return policyFailure;
    if (!this.#reserveRequest()) return this.#stopFailure ?? budgetFailure;
    const shouldFollowRedirect = (target: URL): boolean => isAllowedTarget(target) && this.#reserveRequest();
    const response = await requestDocument(
      { url, kind: 'page', headers: { accept }, shouldFollowRedirect, reserveRetry: () => this.#reserveRequest() },
      this.runtime,
      this.call,
    );
    if (!response.ok) return this.recordFailure(response);
    this.isPrivate ||= response.value.isPrivate;
    const target = getRedirectTarget(response.value);
    if (!target) return response;
    return isAllowedTarget(target) ? budgetFailure : createFailure('redirected', `${url.host} redirects off the site.`);
  }

  async getCached<T>(key: string): Promise<T | undefined> {
    if (this.#noCache) return undefined;
    const { privateStore, store } = this.runtime;
    const privateValue = await tryGetJson<T>(privateStore, 'cache', this.#buildKey(key), this.call);
    this.isPrivate ||= privateValue !== undefined;
    return this.isPrivate ? privateValue : tryGetJson<T>(store, 'cache', this.#buildKey(key), this.call);
  }

  /** Without a positive `ttlMs`, this deletes any older value. */
  setCached(key: string, value: unknown, ttlMs = INDEX_TTL_MS): Promise<void> {
    const store = this.isPrivate ? this.runtime.privateStore : this.runtime.store;
    return trySetJson(store, 'cache', this.#buildKey(key), value, Math.max(0, Math.floor(ttlMs)), this.call);
  }

  #buildKey(key: string): string {
    return `site ${VERSION} ${getEgressId(this.runtime.config, 'fetch')} ${key}`;
  }

  #reserveRequest(): boolean {
    if (this.remainingRequestCount === 0) return false;
    this.#requestCount++;
    return true;
  }
}
