import { getBareHostname } from '../config/normalize.ts';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../core/result.ts';
import { findUrlCredentials, hasUrlCredentials, stripUrlCredentials } from '../core/url-credentials.ts';
import { isIpAddress } from '../net/ip-address.ts';
import { validateAddresses } from '../net/url-policy.ts';
import type { Runtime } from '../runtime.ts';
import type { ResponseHead } from './cache/freshness.ts';
import type { PageRequest } from './types.ts';

/** A URL of the page itself was rejected. This stops the reader chain, because another reader would bypass the rule. */
interface PolicyFailure extends Failure {
  rejectedUrl: string;
}

export interface RedirectFailure extends Failure {
  /** The redirect target that `message` refers to. */
  finalUrl?: string;
}

export interface RedirectChain {
  /** The requested URL and the redirect targets, without credentials. */
  visitedUrls: string[];
  /** Their caching headers limit the freshness of the page. */
  redirectResponses: ResponseHead[];
}

const toPolicyFailure = (failure: Failure, url: URL): PolicyFailure => ({ ...failure, rejectedUrl: url.href });

export const isPolicyFailure = (failure: Failure): failure is PolicyFailure => 'rejectedUrl' in failure;

/** Whether the response may depend on who the caller is. Any header counts, because its meaning is unknown. */
export const hasCallerCredentials = ({ url, headers }: PageRequest): boolean =>
  Object.keys(headers).length > 0 || hasUrlCredentials(url.href);

const getSiteName = (url: URL): string => url.hostname.replace(/^www\./, '');

/** Records the URLs through which one page is reached, checks each, and derives from them whether the page is private. */
export class RedirectTracker {
  /** The requested URL and the redirect targets, each with its DNS check once that has started. */
  readonly #dnsChecksByUrl = new Map<string, Promise<Failure | undefined> | undefined>();
  readonly redirectResponses: ResponseHead[] = [];
  /** The credentials that redirects have added. They do not make the page private, because every client gets them. */
  readonly redirectSecrets: string[] = [];
  /** The last URL on each host that a server chose, whether or not it was rejected. */
  readonly #redirectUrlsByHostname = new Map<string, string>();
  readonly #request: PageRequest;
  readonly #runtime: Pick<Runtime, 'config' | 'urlPolicy'>;
  #isPrivate: boolean;

  constructor(request: PageRequest, runtime: Pick<Runtime, 'config' | 'urlPolicy'>) {
    this.#request = request;
    this.#runtime = runtime;
    this.#isPrivate = hasCallerCredentials(request);
  }

  get visitedUrls(): string[] {
    return [...this.#dnsChecksByUrl.keys()];
  }

  /** Whether the page must not be reused, written to disk or disclosed to a third party. */
  get isPrivate(): boolean {
    return this.#isPrivate;
  }

  markPrivate(): void {
    this.#isPrivate = true;
  }

  /** Records `url` and applies the checks that need no network access. Returns a failure if it must not be requested. */
  trackUrl(url: URL, redirectResponse?: ResponseHead): PolicyFailure | undefined {
    const { url: requestedUrl, sameHost } = this.#request;
    const strippedUrl = stripUrlCredentials(url.href);
    if (redirectResponse) this.redirectResponses.push(redirectResponse);
    this.redirectSecrets.push(...findUrlCredentials(url.href).filter((secret) => !requestedUrl.href.includes(secret)));
    if (!/^https?:$/.test(url.protocol)) {
      const message = `${requestedUrl.host} redirected to a URL that is not http(s).`;
      return toPolicyFailure(createFailure('bad_reply', message), url);
    }
    if (getSiteName(url) !== getSiteName(requestedUrl) && !isIpAddress(getBareHostname(url)))
      this.#redirectUrlsByHostname.set(url.hostname, strippedUrl);
    if (sameHost && getBareHostname(url) !== getBareHostname(requestedUrl)) {
      return toPolicyFailure(createFailure('redirected', `${requestedUrl.host} redirects to another host.`), url);
    }
    const destination = this.#runtime.urlPolicy.checkUrl(url, 'page');
    if (!destination.ok) return toPolicyFailure(destination, url);
    if (destination.value.scope === 'private') this.markPrivate();
    this.#dnsChecksByUrl.getOrInsert(strippedUrl, undefined);
    return undefined;
  }

  /** A server can put words in the hostname that it redirects to, so a message refers to `finalUrl` instead. */
  hideRedirectHosts(failure: Failure): RedirectFailure {
    let result: RedirectFailure = failure;
    for (const [hostname, finalUrl] of this.#redirectUrlsByHostname) {
      const pattern = new RegExp(`"?(?<![\\w.-])${RegExp.escape(hostname)}(?::\\d+)?(?![\\w-]|\\.\\w)"?`, 'g');
      const replaceHost = (text: string): string =>
        text.replace(pattern, (_, offset: number) => `${offset === 0 ? 'The' : 'the'} redirect target`);
      const [message, next] = [replaceHost(result.message), replaceHost(result.next)];
      if (message !== result.message || next !== result.next) result = { ...result, message, next, finalUrl };
    }
    return result;
  }

  /** Whether the URL may be sent to a third party. Uses DNS, because a public-looking name can have a private address. */
  async canDiscloseUrl(call: CallContext): Promise<Result<boolean>> {
    if (this.#isPrivate) return createSuccess(false);
    for (const [href, dnsCheck] of this.#dnsChecksByUrl) {
      this.#dnsChecksByUrl.set(href, dnsCheck ?? this.#checkResolvedAddresses(new URL(href), call));
    }
    const failure = (await Promise.all(this.#dnsChecksByUrl.values())).find(Boolean);
    return failure ?? createSuccess(!this.#isPrivate && !call.signal.aborted);
  }

  async #checkResolvedAddresses(url: URL, call: CallContext): Promise<PolicyFailure | undefined> {
    const { config, urlPolicy } = this.#runtime;
    const destination = urlPolicy.checkUrl(url, 'page');
    // A local DNS query would leak a hostname that the proxy is meant to resolve.
    if (destination.ok && destination.value.proxy) return undefined;
    const hostname = getBareHostname(url);
    const addresses = await (await import('../net/dns-lookup.ts')).lookupAddresses(hostname, call.signal);
    const scope = validateAddresses(url, addresses, config);
    if (!scope.ok) return toPolicyFailure(scope, url);
    // An unresolvable name may be a dead site that the archive has. If it is in `allowHosts`, its network may be offline.
    const isOfflineHost =
      addresses.length === 0 && config.allowHosts?.some((entry) => entry.split(':')[0] === hostname);
    if (isOfflineHost || scope.value === 'private') this.markPrivate();
    return undefined;
  }
}
