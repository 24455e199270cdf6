import { getBareHostname, isHostInDomains } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import { UsageError } from '../core/result.ts';
import { getUrlPort } from '../core/url.ts';
import { isInIpRange, isIpAddress, isLocalHost } from './ip-address.ts';
import type { EgressRoute } from './types.ts';

/** Returns the proxy that the settings specify for `route`. Ignores the system's proxy variables. */
export function getConfiguredProxy(config: Config, route: EgressRoute): string | undefined {
  const proxy = config[`${route}Proxy`] ?? config.proxy;
  return proxy === 'direct' ? undefined : proxy;
}

function matchesNoProxy(url: URL, noProxyEntries: readonly string[]): boolean {
  const hostname = getBareHostname(url);
  return noProxyEntries.some((entry) => {
    if (entry === '*' || (isIpAddress(hostname) && isInIpRange(hostname, entry))) return true;
    const [, entryHost = '', entryPort] = entry.toLowerCase().match(/^(?:\*?\.)?\[?(.*?)\]?(?::(\d+))?$/) ?? [];
    if (entryPort && Number(entryPort) !== getUrlPort(url)) return false;
    return isIpAddress(hostname) ? hostname === entryHost : isHostInDomains(hostname, [entryHost]);
  });
}

/**
 * Returns the proxy for `url`, or undefined for a direct connection.
 * @param isConfiguredEndpoint `url` is from trusted settings. If it is local, it is direct: no proxy could reach it.
 */
export function selectProxy(
  url: URL,
  route: EgressRoute,
  config: Config,
  isConfiguredEndpoint = false,
): string | undefined {
  if (isConfiguredEndpoint && isLocalHost(getBareHostname(url))) return undefined;
  if (config[`${route}Proxy`] ?? config.proxy) return getConfiguredProxy(config, route);
  if (matchesNoProxy(url, config['system.noProxy'] ?? [])) return undefined;
  return url.protocol === 'https:' ? config['system.httpsProxy'] : config['system.httpProxy'];
}

/** Identifies the proxy of `route`, without its password, so that each proxy has its own cache and cooldown keys. */
export function getEgressId(config: Config, route: EgressRoute): string {
  const proxy = config[`${route}Proxy`] ?? config.proxy ?? config['system.httpsProxy'] ?? 'direct';
  if (proxy === 'direct') return proxy;
  const { protocol, username, host } = new URL(proxy);
  return `${protocol.replace(/5h?/, '')}//${username}@${host}`;
}

/** A service that the user can self-host, and that sends its own requests to the web. */
export type LocalService = 'searxng' | 'tavily' | 'custom' | 'crawl4ai';

/** Whether `service` runs on this machine or its network, and therefore reaches the web from the user's IP address. */
export function isServiceLocal(config: Config, service: LocalService): boolean {
  if (service === 'custom') return true;
  const url = config[`${service}.url`];
  return url !== undefined && (url.startsWith('unix:') || isLocalHost(getBareHostname(new URL(url))));
}

const PROXY_ADVICE: Record<LocalService, string> = {
  searxng: 'Give the SearXNG its own proxy (outgoing.proxies in its settings.yml)',
  tavily: 'Give that server its own proxy',
  custom: 'Make the command use the proxy itself',
  crawl4ai: 'Give the Crawl4AI server its own proxy',
};

/** Throws if `route` has a proxy that `service` would bypass. Such a configuration only appears to be anonymous. */
export function assertServiceIsProxied(config: Config, route: EgressRoute, service: LocalService): void {
  if (!getConfiguredProxy(config, route) || !isServiceLocal(config, service) || config[`${service}.proxied`]) return;
  const alternative = route === 'search' ? 'set only fetchProxy here' : `remove ${service} from readers`;
  throw new UsageError(
    `A proxy is set for ${route}, but ${service} runs locally and would reach the web from your own address, so nothing was sent. ${PROXY_ADVICE[service]}, then declare that with ${service}.proxied: true, or ${alternative}.`,
  );
}
