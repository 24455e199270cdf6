import { getBareHostname } from '../../config/normalize.ts';
import { redactUrlCredentials } from '../../config/redact.ts';
import type { Config } from '../../config/settings.ts';
import { selectReaderNames } from '../../fetch/readers/registry.ts';
import { isLocalHost } from '../../net/ip-address.ts';
import { isServiceLocal, type LocalService, selectProxy } from '../../net/proxy-selection.ts';
import type { EgressRoute } from '../../net/types.ts';
import { isDefaultProviderChain, listWebProviders } from '../../search/provider-registry.ts';
import { PROBE_URL } from './diagnostic.ts';

/** Whether one party sees the query, the URL and the user's IP address. Each value is `yes`, `no` or a condition. */
export interface Exposure {
  party: string;
  query: string;
  url: string;
  address: string;
}

const LOCAL_SERVICES: readonly string[] = ['searxng', 'tavily', 'custom', 'crawl4ai'] satisfies LocalService[];

export function listExposures(config: Config): Exposure[] {
  const getRouteProxy = (route: EgressRoute): string | undefined => selectProxy(PROBE_URL, route, config);
  const createExposure = (
    party: string,
    route: EgressRoute,
    visibility = 'yes',
    address = getRouteProxy(route) ? 'no' : 'yes',
  ): Exposure => ({
    party,
    query: route === 'search' ? visibility : 'no',
    url: route === 'fetch' ? visibility : 'no',
    address,
  });
  const listServiceExposures = (name: string, route: EgressRoute): Exposure[] => {
    if (!LOCAL_SERVICES.includes(name)) return [createExposure(name, route)];
    const localService = name as LocalService;
    if (isServiceLocal(config, localService)) {
      const upstreamAddress = config[`${localService}.proxied`]
        ? 'no, as declared in the settings'
        : 'yes, unless it has its own proxy';
      return [
        createExposure(`${name} (local)`, route, 'yes', 'yes'),
        createExposure(`servers that ${name} contacts`, route, 'yes', upstreamAddress),
      ];
    }
    const endpoint = localService === 'custom' ? undefined : config[`${localService}.url`];
    return [
      createExposure(
        name,
        route,
        'yes',
        selectProxy(new URL(endpoint ?? PROBE_URL), route, config, true) ? 'no' : 'yes',
      ),
    ];
  };
  const readers = selectReaderNames('auto', config);
  const archiveCondition =
    !config.readers?.length && isDefaultProviderChain(config)
      ? 'on request, or for a listed page that fails'
      : 'on request';
  const proxies = [...new Set([getRouteProxy('search'), getRouteProxy('fetch')])].filter(
    (proxy) => proxy !== undefined,
  );
  const rows = [
    ...listWebProviders(config).flatMap((name) => listServiceExposures(name, 'search')),
    createExposure('wikipedia, stackoverflow, github, npm', 'search', 'as its source'),
    ...(readers.includes('direct') || readers.includes('browser') ? [createExposure("the page's site", 'fetch')] : []),
    ...readers
      .filter((name) => name !== 'direct' && name !== 'browser')
      .flatMap((name) => listServiceExposures(name, 'fetch')),
    ...(readers.includes('archive') ? [] : [createExposure('archive', 'fetch', archiveCondition)]),
    createExposure("a package's registry and repository", 'fetch', 'its name and version'),
    ...proxies.map((proxy) =>
      createExposure(
        `proxy ${redactUrlCredentials(proxy)}`,
        'fetch',
        proxy === getRouteProxy('fetch') ? 'its host; the full URL for http' : 'no',
        'yes',
      ),
    ),
    ...(getRouteProxy('search') && getRouteProxy('fetch')
      ? []
      : [createExposure('your DNS resolver', 'fetch', getRouteProxy('fetch') ? 'no' : 'its host', 'yes')]),
  ];
  const isRemoteStore =
    config.store.includes('://') && URL.canParse(config.store) && !isLocalHost(getBareHostname(new URL(config.store)));
  return isRemoteStore ? [...rows, { party: 'the store', query: 'yes', url: 'yes', address: 'yes' }] : rows;
}
