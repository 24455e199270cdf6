import { hash } from 'node:crypto';
import { getBareHostname } from '../config/normalize.ts';
import {
  type Config,
  getVariableName,
  PROVIDER_NAMES,
  type ProviderName,
  type SettingKey,
} from '../config/settings.ts';
import { UsageError } from '../core/result.ts';
import { isLocalHost } from '../net/ip-address.ts';
import { assertServiceIsProxied, getConfiguredProxy, getEgressId } from '../net/proxy-selection.ts';
import { type ApiQuota, getQuotaKey } from '../net/rate-limiter.ts';
import type { RateLimit } from '../net/types.ts';
import { GITHUB_QUOTA, STACK_EXCHANGE_QUOTA, TAVILY_QUOTA, WIKIPEDIA_QUOTA } from '../services/api-quotas.ts';
import type { HttpProvider, LocalProvider, SearchSource } from './types.ts';

export type ProviderId = ProviderName | Exclude<SearchSource, 'web'>;

/** The properties of a provider that are needed before its module is loaded. */
interface ProviderDescriptor {
  label: string;
  loadImplementation(): Promise<HttpProvider | LocalProvider>;
  minIntervalMs: number;
  supportsFreshness?: true;
  supportsDomainFilter?: true;
  /** The user operates it, so an early retry harms no third party. */
  isSelfHosted?: boolean;
  /** Its terms of service forbid storing results, or they may be private. */
  forbidsStorage?: true;
  /** Set if fetch calls the same API. */
  apiQuota?: ApiQuota;
  /** The settings that affect its responses. */
  settingKeys?: SettingKey[];
}

export interface ConfiguredProvider extends ProviderDescriptor {
  name: ProviderId;
  /** Its `key` hashes the proxy and `settingKeys`, so a new API key or URL does not inherit a cooldown or cached hits. */
  rateLimit: RateLimit;
}

const DESCRIPTORS: Record<ProviderId, (config: Config) => ProviderDescriptor> = {
  searxng: () => ({
    label: 'SearXNG',
    loadImplementation: async () => (await import('./providers/searxng.ts')).searxngProvider,
    minIntervalMs: 0,
    supportsFreshness: true,
    supportsDomainFilter: true,
    isSelfHosted: true,
    settingKeys: ['searxng.url'],
  }),
  duckduckgo: () => ({
    label: 'DuckDuckGo',
    loadImplementation: async () => (await import('./providers/duckduckgo.ts')).duckDuckGoProvider,
    minIntervalMs: 2000,
    supportsFreshness: true,
    supportsDomainFilter: true,
  }),
  brave: ({ 'brave.key': apiKey }) => ({
    label: 'Brave',
    loadImplementation: async () =>
      apiKey
        ? (await import('./providers/brave-api.ts')).braveApiProvider
        : (await import('./providers/brave-html.ts')).braveHtmlProvider,
    ...(apiKey ? { minIntervalMs: 1100, forbidsStorage: true } : { minIntervalMs: 2000 }),
    supportsFreshness: true,
    supportsDomainFilter: true,
    settingKeys: ['brave.key'],
  }),
  exa: () => ({
    label: 'Exa',
    loadImplementation: async () => (await import('./providers/exa.ts')).exaProvider,
    minIntervalMs: 600,
    supportsFreshness: true,
    supportsDomainFilter: true,
  }),
  parallel: () => ({
    label: 'Parallel',
    loadImplementation: async () => (await import('./providers/parallel.ts')).parallelProvider,
    minIntervalMs: 600,
  }),
  tavily: (config) => ({
    label: 'Tavily',
    loadImplementation: async () => (await import('./providers/tavily.ts')).tavilyProvider,
    minIntervalMs: config['tavily.url'] ? 0 : 600,
    supportsFreshness: true,
    supportsDomainFilter: true,
    isSelfHosted: Boolean(config['tavily.url']),
    apiQuota: TAVILY_QUOTA,
    settingKeys: ['tavily.url', 'tavily.key'],
  }),
  custom: () => ({
    label: 'The custom command',
    loadImplementation: async () => (await import('./providers/custom.ts')).customCommandProvider,
    minIntervalMs: 0,
    isSelfHosted: true,
    settingKeys: ['custom.command'],
  }),
  wikipedia: () => ({
    label: 'Wikipedia',
    loadImplementation: async () => (await import('./providers/wikipedia.ts')).wikipediaProvider,
    minIntervalMs: 300,
    apiQuota: WIKIPEDIA_QUOTA,
    settingKeys: ['contact', 'userAgent'],
  }),
  stackoverflow: () => ({
    label: 'Stack Overflow',
    loadImplementation: async () => (await import('./providers/stackoverflow.ts')).stackOverflowProvider,
    minIntervalMs: 100,
    supportsFreshness: true,
    apiQuota: STACK_EXCHANGE_QUOTA,
    settingKeys: ['stackoverflow.key'],
  }),
  github: (config) => ({
    label: 'GitHub',
    loadImplementation: async () => (await import('./providers/github.ts')).gitHubProvider,
    minIntervalMs: 300,
    supportsFreshness: true,
    apiQuota: GITHUB_QUOTA,
    settingKeys: ['github.token'],
    // With a token the hits include private repositories, and an issue does not say whether it is in one.
    ...(config['github.token'] && { forbidsStorage: true }),
  }),
  npm: () => ({
    label: 'npm',
    loadImplementation: async () => (await import('./providers/npm.ts')).npmProvider,
    minIntervalMs: 500,
    settingKeys: ['npm.registry'],
  }),
};

const DEFAULT_PROVIDERS: ProviderName[] = ['duckduckgo', 'brave', 'exa', 'parallel', 'tavily'];
const REQUIRED_SETTINGS: Partial<Record<ProviderId, SettingKey>> = { searxng: 'searxng.url', custom: 'custom.command' };

const hasSetting = (config: Config, key: SettingKey): boolean => [config[key] ?? []].flat().length > 0;
const listProvidersWithSettings = (config: Config): ProviderName[] =>
  PROVIDER_NAMES.filter((name) => DESCRIPTORS[name](config).settingKeys?.some((key) => hasSetting(config, key)));

/** Whether the user configured no provider, in which case all hits come from public search engines. */
export const isDefaultProviderChain = (config: Config): boolean =>
  !config.providers && listProvidersWithSettings(config).length === 0;

/** Lists the providers of a web search, in order. Once the user configures any provider, the defaults are not used. */
export function listWebProviders(config: Config): ProviderName[] {
  if (config.providers?.length === 0)
    throw new UsageError('providers is empty. List a provider, or remove the setting.');
  if (isDefaultProviderChain(config)) return [...DEFAULT_PROVIDERS];
  return [...new Set(config.providers ?? listProvidersWithSettings(config))];
}

/** Throws a `UsageError` if the provider lacks a required setting or would bypass the proxy. */
export async function configureProvider(name: ProviderId, config: Config): Promise<ConfiguredProvider> {
  const requiredKey = REQUIRED_SETTINGS[name];
  if (requiredKey && !hasSetting(config, requiredKey)) {
    throw new UsageError(
      `providers includes ${name}, but ${requiredKey} (${getVariableName(requiredKey)}) is not set.`,
    );
  }
  if (name === 'searxng' || name === 'tavily' || name === 'custom') assertServiceIsProxied(config, 'search', name);
  // The setting "npmrc" resolves to a different registry in each directory, so the key includes the resolved URL.
  const registryUrl = name === 'npm' && (await import('../services/npm.ts')).resolveNpmRegistry(config).url;
  if (registryUrl && getConfiguredProxy(config, 'search') && isLocalHost(getBareHostname(registryUrl))) {
    throw new UsageError(
      'A proxy is set for search, but the npm registry is local and would forward the query from your own address, so nothing was sent. Set npm.registry to a public registry, or set only fetchProxy.',
    );
  }
  const descriptor = DESCRIPTORS[name](config);
  const { label, minIntervalMs, apiQuota, settingKeys } = descriptor;
  const identity = [getEgressId(config, 'search'), registryUrl, settingKeys?.map((key) => config[key])];
  const key = `${name} ${hash('sha256', JSON.stringify(identity)).slice(0, 16)}`;
  const quotaKey = apiQuota && getQuotaKey(apiQuota, 'search', config);
  return { ...descriptor, name, rateLimit: { key, quotaKey, label, minIntervalMs } };
}

/** Returns the provider chain for `source`. */
export function selectProviders(source: SearchSource, config: Config): Promise<ConfiguredProvider[]> {
  const names = source === 'web' ? listWebProviders(config) : [source];
  return Promise.all(names.map((name) => configureProvider(name, config)));
}
