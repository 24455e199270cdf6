// Protection against server-side request forgery (SSRF). Nothing in this file performs I/O.
import { getBareHostname, isAllowedByDomainLists } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../core/result.ts';
import { getUrlPort } from '../core/url.ts';
import { classifyAddress, FAKE_IP_RANGE, isInIpRange, isIpAddress, isLocalHost } from './ip-address.ts';
import { selectProxy } from './proxy-selection.ts';
import type { AddressScope, Destination, EgressRoute, RequestKind } from './types.ts';

const WEB_PORTS = [80, 443];
const LOCAL_HOSTNAME_CAUSE = 'it is a local hostname';
const PORT_CAUSE = 'only ports 80 and 443 are allowed';

function createUnsafeAddressFailure(url: URL, cause: string, allowHostsEntry: string = url.host): Failure {
  return createFailure(
    'unsafe_address',
    `${url.host} was not contacted: ${cause}.`,
    `If access is intended, ask the user to add "${allowHostsEntry}" to allowHosts (LOOKGLASS_ALLOW_HOSTS).`,
  );
}

function isHostnameAllowed(url: URL, allowHosts: readonly string[]): boolean {
  const hostname = url.hostname.replace(/\.$/, '');
  return allowHosts.includes(hostname) || allowHosts.includes(`${hostname}:${getUrlPort(url)}`);
}

/** An `allowHosts` entry matches as a CIDR range, as the address, or as the address with `port`. */
function isAddressAllowed(address: string, port: number, allowHosts: readonly string[]): boolean {
  return allowHosts.some((entry) =>
    isInIpRange(address, entry.replace(new RegExp(`(?<=[\\]]|\\.\\d+):${port}$`), '').replace(/^\[|\]$/g, '')),
  );
}

/** Validates the `addresses` that the host of `url` resolved to. All must pass, because Node may connect to any of them. */
export function validateAddresses(url: URL, addresses: readonly string[], config: Config): Result<AddressScope> {
  const { allowHosts = [] } = config;
  const port = getUrlPort(url);
  const hostname = getBareHostname(url);
  const isRestrictedUrl = !WEB_PORTS.includes(port) || (isLocalHost(hostname) && !isIpAddress(hostname));
  let scope: AddressScope = 'public';
  for (const address of addresses) {
    const rangeName = classifyAddress(address);
    if (rangeName === 'public' && !isRestrictedUrl) continue;
    // A fake IP represents a public host, so allowing its range does not allow other ports or local hostnames.
    const isFakeIp = isInIpRange(address, FAKE_IP_RANGE) && !isIpAddress(hostname);
    if (
      isHostnameAllowed(url, allowHosts) ||
      (isAddressAllowed(address, port, allowHosts) && !(isFakeIp && isRestrictedUrl))
    ) {
      if (!isFakeIp || isRestrictedUrl) scope = 'private';
    } else if (isFakeIp && !isRestrictedUrl) {
      return createUnsafeAddressFailure(url, 'its address looks like fake-IP DNS from a local proxy', FAKE_IP_RANGE);
    } else if (rangeName === 'public') {
      return createUnsafeAddressFailure(url, WEB_PORTS.includes(port) ? LOCAL_HOSTNAME_CAUSE : PORT_CAUSE);
    } else return createUnsafeAddressFailure(url, `its address is not public (${rangeName})`);
  }
  return createSuccess(scope);
}

/**
 * Validates the scheme, credentials, host and port of an untrusted URL.
 * @param isProxied The proxy resolves the hostname, so its addresses cannot be validated later.
 */
export function validateUrl(url: URL, config: Config, isProxied: boolean): Result<AddressScope> {
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    return createFailure('invalid_url', `Only http and https URLs are supported, not ${url.protocol.slice(0, 30)}`);
  }
  if (url.username || url.password) {
    const next = 'Remove the credentials before the @. A private host also needs allowHosts.';
    return createFailure('unsafe_address', 'A URL with a user name or password is not allowed.', next);
  }
  const { allowHosts = [] } = config;
  const hostname = getBareHostname(url);
  if (isIpAddress(hostname)) return validateAddresses(url, [hostname], config);
  const isLocal = isLocalHost(hostname);
  const isAllowed = isHostnameAllowed(url, allowHosts);
  if (!isLocal && WEB_PORTS.includes(getUrlPort(url)))
    return createSuccess(isProxied && isAllowed ? 'private' : 'public');
  const hasAllowedRange = allowHosts.some((entry) => entry !== FAKE_IP_RANGE && /^[\d.]+(:\d+)?$|[/[]/.test(entry));
  // The hostname may resolve into an allowed range. `validateAddresses` checks that when the socket connects.
  if (isAllowed || (hasAllowedRange && !isProxied)) return createSuccess('private');
  return createUnsafeAddressFailure(url, isLocal ? LOCAL_HOSTNAME_CAUSE : PORT_CAUSE);
}

type DenyUrl = (url: URL) => Failure | undefined;

/** Decides whether a URL may be requested, and through which proxy. */
export class UrlPolicy {
  private readonly config: Config;
  private readonly denyUrl: DenyUrl | undefined;

  /** @param denyUrl An additional rule for `page` requests, such as an agent host's permission settings. */
  constructor(config: Config, denyUrl?: DenyUrl) {
    this.config = config;
    this.denyUrl = denyUrl;
  }

  /** Runs every check that needs no DNS lookup, so callers can run it before they read a cache. */
  checkUrl(url: URL, kind: RequestKind, route: EgressRoute = 'fetch'): Result<Destination> {
    const denial = kind === 'page' && this.denyUrl?.(url);
    if (denial) return denial;
    const proxy = selectProxy(url, route, this.config, kind === 'configured');
    if (!proxy && /\.onion\.*$/.test(url.hostname)) {
      const next = 'Ask the user to set the proxy setting to Tor, such as socks5://127.0.0.1:9050.';
      return createFailure('proxy', 'An .onion address can only be reached through a proxy.', next);
    }
    if (kind === 'configured') return createSuccess({ url, proxy, shouldValidateAddresses: false, scope: 'public' });
    const scope = validateUrl(url, this.config, proxy !== undefined);
    if (!scope.ok) return scope;
    if (kind === 'page' && !isAllowedByDomainLists(url, this.config)) {
      return createFailure('denied', `${url.host} is excluded by the allowedDomains or blockedDomains setting.`);
    }
    const originHeaders = kind === 'page' ? this.config.headers?.[url.origin] : undefined;
    const destination = { url, proxy, shouldValidateAddresses: true, scope: scope.value };
    return createSuccess(originHeaders ? { ...destination, scope: 'private', originHeaders } : destination);
  }
}
