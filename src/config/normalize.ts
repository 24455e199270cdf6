// Hosts, domains and URLs in settings. Each normalize function returns the canonical form, or undefined for invalid text.

const hasScheme = (text: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(text);

/** The hostname that is used to connect and to compare: without IPv6 brackets or a trailing dot. */
export function getBareHostname(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '').replace(/\.$/, '');
}

/** `https://www.Example.com/docs` and `*.example.com` both become `example.com`, which includes its subdomains. */
export function normalizeDomain(text: string): string | undefined {
  const url = URL.parse(`http://${text.replace(/^[a-z]+:\/\//i, '').replace(/^\*?\./, '')}`);
  const domain = url && getBareHostname(url).replace(/^www\.(?=.+\.)/, '');
  return domain && /^[\w.:-]+$/.test(domain) ? domain : undefined;
}

export function isHostInDomains(hostname: string, domains: readonly string[]): boolean {
  return domains.some((domain) => hostname === domain || hostname.endsWith(`.${domain}`));
}

export interface DomainLists {
  allowedDomains?: readonly string[] | undefined;
  blockedDomains?: readonly string[] | undefined;
}

/** `blockedDomains` takes precedence, and an empty `allowedDomains` allows every host. */
export function isAllowedHost(hostname: string, { allowedDomains = [], blockedDomains = [] }: DomainLists): boolean {
  if (isHostInDomains(hostname, blockedDomains)) return false;
  return allowedDomains.length === 0 || isHostInDomains(hostname, allowedDomains);
}

export const isAllowedByDomainLists = (url: URL, lists: DomainLists): boolean =>
  isAllowedHost(getBareHostname(url), lists);

/** Without a scheme, only `host:port` is accepted: a bare public hostname would silently use unencrypted HTTP. */
export function normalizeEndpoint(text: string): string | undefined {
  if (!hasScheme(text) && !/^[^/]+:\d+(\/|$)/.test(text)) return undefined;
  const url = URL.parse(hasScheme(text) ? text : `http://${text}`);
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

/** The scheme is required: assuming HTTP for a SOCKS port would fail with a misleading error. */
export function normalizeProxy(text: string): string | undefined {
  if (text.toLowerCase() === 'direct') return 'direct';
  const url = URL.parse(text);
  const isOriginOnly = url?.hostname && /^\/?$/.test(url.pathname + url.search + url.hash);
  return isOriginOnly && /^(https?|socks|socks5h?):$/.test(url.protocol) ? url.href.replace(/\/$/, '') : undefined;
}

/** By convention, a value of `https_proxy` or a similar variable that has no scheme is an HTTP proxy. */
export function normalizeSystemProxy(text: string): string | undefined {
  return normalizeProxy(hasScheme(text) ? text : `http://${text}`);
}

/** Accepts a hostname or IP address with an optional `:port`, or a CIDR range. */
export function normalizeAllowedHost(text: string): string | undefined {
  const [, address, prefixLength] = text.match(/^([\da-f:.]+)\/(\d{1,3})$/i) ?? [];
  if (address) {
    const isIpv6 = address.includes(':');
    const hostname = URL.parse(`http://${isIpv6 ? `[${address}]` : address}`)?.hostname;
    const isValidAddress = isIpv6 ? hostname : hostname === address && /^[\d.]+$/.test(address);
    return isValidAddress && Number(prefixLength) <= (isIpv6 ? 128 : 32) ? text.toLowerCase() : undefined;
  }
  const rawAuthority = text.replace(/^https?:\/\//i, '').replace(/\/$/, '');
  const authority = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(rawAuthority) ? `[${rawAuthority}]` : rawAuthority;
  const url = /[/@?#*]/.test(authority) ? null : URL.parse(`http://${authority}`);
  const port = authority.match(/:(\d+)$/)?.[1];
  return url ? `${url.hostname.replace(/\.$/, '')}${port ? `:${Number(port)}` : ''}` : undefined;
}

/** Returns a hostname, or an IP address without brackets. A scheme and a port are dropped. */
export function normalizeHostname(text: string): string | undefined {
  const host = normalizeAllowedHost(text);
  return host && !host.includes('/') ? getBareHostname(new URL(`http://${host}`)) : undefined;
}

export function normalizeStoreSetting(text: string): string | undefined {
  if (text === 'files' || text === 'memory') return text;
  const url = URL.parse(text);
  if (!url?.hostname || !/^(redis|valkey)s?:$/.test(url.protocol)) return undefined;
  // Some clients take the password as a query parameter. Moving it to the userinfo gets it redacted in all output.
  url.password ||= encodeURIComponent(url.searchParams.get('password') ?? '');
  url.search = '';
  return /^(\/\d*)?$/.test(url.pathname + url.hash) ? url.href : undefined;
}
