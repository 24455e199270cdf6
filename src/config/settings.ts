import { UsageError } from '../core/result.ts';
import {
  defineBoolean,
  defineEnum,
  defineFormattedString,
  defineInteger,
  defineList,
  defineString,
  type Field,
  type FieldValues,
  isRecord,
  type JsonSchema,
  parseField,
  suggestName,
  toSnakeCase,
} from './fields.ts';
import { defineOriginHeadersField } from './headers-field.ts';
import {
  normalizeAllowedHost,
  normalizeDomain,
  normalizeEndpoint,
  normalizeHostname,
  normalizeProxy,
  normalizeStoreSetting,
  normalizeSystemProxy,
} from './normalize.ts';

export const PROVIDER_NAMES = ['searxng', 'duckduckgo', 'brave', 'exa', 'parallel', 'tavily', 'custom'] as const;
const READER_NAMES = ['direct', 'browser', 'crawl4ai', 'tavily', 'jina', 'archive'] as const;
export const PAGE_SIZE_NAMES = ['s', 'm', 'l', 'full'] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];
export type ReaderName = (typeof READER_NAMES)[number];
export type PageSizeName = (typeof PAGE_SIZE_NAMES)[number];

const MB = 1024 * 1024;
const PROXY_FORMAT = 'an http://, https:// or socks5:// URL';

const defineEndpoint = (description: string): Field<string> =>
  defineFormattedString(description, 'an http(s) URL', normalizeEndpoint);
const defineProxy = (description: string): Field<string> =>
  defineFormattedString(description, `${PROXY_FORMAT}, or "direct"`, normalizeProxy);
const defineHeaderValue = (description: string): Field<string> =>
  defineFormattedString(description, 'printable ASCII on one line', (text) =>
    /^[ -~]+$/.test(text) ? text : undefined,
  );
const defineSecret = (description: string): Field<string> => ({ ...defineHeaderValue(description), isSecret: true });
const defineProxiedFlag = (serviceName: string): ReturnType<typeof defineBoolean> =>
  defineBoolean(
    `Declares that ${serviceName} sends its own traffic through a proxy, so it may be used when a proxy is set.`,
  );

export const defineDomainList = (description: string): Field<string[]> =>
  defineList(description, defineFormattedString('', 'a domain name', normalizeDomain));
export const defineDurationMs = (description: string): Field<number> => defineInteger(description, 1, 3_600_000);

/** Every setting. Validation, variable names, the JSON Schema and the reference docs derive from this table. */
export const SETTINGS = {
  providers: defineList(
    'The search providers, in the order tried. Unset: those that you configured or, if there are none, the keyless ones.',
    defineEnum('', PROVIDER_NAMES),
  ),
  'searxng.url': defineFormattedString(
    'The URL of your SearXNG instance.',
    'an http(s) URL or unix:SOCKET[:PATH]',
    (value) => (/^unix:./.test(value) ? value : normalizeEndpoint(value)),
  ),
  'searxng.proxied': defineProxiedFlag('a local SearXNG'),
  'brave.key': defineSecret('A Brave Search API key.'),
  'tavily.key': defineSecret('A Tavily API key.'),
  'tavily.url': defineEndpoint('Another server that implements the Tavily API.'),
  'tavily.proxied': defineProxiedFlag('a local Tavily-compatible server'),
  'custom.command': defineList(
    'A search executable and its arguments, run without a shell: `{query, maxResults}` on stdin, `[{title, url, snippet?}]` on stdout.',
    {
      ...defineString(''),
      expectedFormat: 'text',
      parseValue: (value) => (typeof value === 'string' ? value : undefined),
    },
    /\s+/,
  ),
  'custom.proxied': defineProxiedFlag('the custom command'),
  'github.token': defineSecret('A GitHub token, for higher rate limits.'),
  'stackoverflow.key': defineSecret('A Stack Exchange app key, for a higher quota.'),
  'npm.registry': defineFormattedString(
    'The npm registry. "npmrc", the default, follows your npm configuration; without `loadConfig()`, the library uses the public registry.',
    'an http(s) URL, or "npmrc"',
    (value) => (value === 'npmrc' ? value : normalizeEndpoint(value)),
  ),
  language: defineFormattedString('Search language and region.', 'a language tag such as en or de-CH', (value) =>
    /^[a-z]{2,3}([-_][a-z\d]{2,8})*$/i.test(value) ? value.replaceAll('_', '-') : undefined,
  ),
  contact: defineHeaderValue('A URL or email address sent to Wikipedia, whose policy requests one.'),

  readers: defineList(
    'The page readers, in the order tried. Unset: direct, then browser once installed.',
    defineEnum('', READER_NAMES),
  ),
  'browser.path': defineString('The path of the Chromium, Chrome or Edge executable. Unset: the first that is found.'),
  'crawl4ai.url': defineEndpoint('The URL of your Crawl4AI server.'),
  'crawl4ai.token': defineSecret('The API token of that server.'),
  'crawl4ai.proxied': defineProxiedFlag('a local Crawl4AI'),
  size: { ...defineEnum('How much of a page one call returns.', PAGE_SIZE_NAMES), default: 'm' as PageSizeName },
  hostDelay: {
    ...defineInteger('Minimum interval between page requests to one host, in milliseconds.', 0, 3_600_000),
    default: 0,
  },

  proxy: defineProxy('The proxy for both searches and page requests. It also resolves hostnames.'),
  searchProxy: defineProxy('The proxy for searches only.'),
  fetchProxy: defineProxy('The proxy for page requests only.'),
  isolateSites: defineBoolean('Gives each site its own Tor circuit, using separate SOCKS credentials.'),
  'system.httpsProxy': defineFormattedString(
    'The proxy for https URLs when none of the three proxy settings applies.',
    PROXY_FORMAT,
    normalizeSystemProxy,
  ),
  'system.httpProxy': defineFormattedString('The same for http URLs.', PROXY_FORMAT, normalizeSystemProxy),
  'system.noProxy': defineList('Hosts that bypass the two system proxies.', defineString('')),
  allowHosts: defineList(
    'Hosts that fetch may reach although they are private or use a non-default port.',
    defineFormattedString('', 'a host, host:port or CIDR range', normalizeAllowedHost),
  ),
  allowedDomains: defineDomainList('If set, only these domains and their subdomains are listed or read.'),
  blockedDomains: defineDomainList('These domains and their subdomains are never listed or read.'),
  headers: defineOriginHeadersField(
    'Request headers for each origin, for private documentation. They go to that origin only, and its pages are private.',
  ),
  userAgent: defineHeaderValue('The User-Agent header. Unset: lookglass/VERSION.'),

  timeout: {
    ...defineDurationMs('Timeout of a whole call in milliseconds, including retries and fallbacks.'),
    default: 20_000,
  },
  retries: { ...defineInteger('Maximum retries after a transient error.', 0, 10), default: 2 },
  'limits.body': {
    ...defineInteger('Maximum bytes of a response body, after decompression.', 1, 500 * MB),
    default: 10 * MB,
  },
  'limits.pdf': {
    ...defineInteger('Maximum bytes of a PDF, an Office document, an EPUB or an archive.', 1, 500 * MB),
    default: 50 * MB,
  },
  'limits.redirects': { ...defineInteger('Maximum redirects for one request.', 0, 50), default: 10 },
  'limits.perHost': {
    ...defineInteger('Maximum concurrent page requests from one process to one hostname.', 1, 256),
    default: 4,
  },
  'limits.store': { ...defineInteger('Maximum bytes in the files or memory store.', 1), default: 200 * MB },

  store: {
    ...defineFormattedString(
      'Where the cache and sources are stored. Without `loadConfig()`, the library uses memory.',
      'files, memory, or a redis:// or valkey:// URL',
      normalizeStoreSetting,
    ),
    default: 'files',
  },
  storeDir: defineString("The directory of the files store. Unset: lookglass in the user's cache directory."),

  'gateway.tokens': {
    ...defineList(
      'Bearer tokens for `lookglass serve`, one for each tenant. Each has its own cache and sources.',
      defineFormattedString('', 'at least 16 letters, digits or -._~+/=', (value) =>
        /^[\w.~+/=-]{16,}$/.test(value) ? value : undefined,
      ),
    ),
    isSecret: true,
  },
  'gateway.listen': {
    ...defineFormattedString(
      'The address to listen on. A non-loopback address requires gateway.tokens.',
      'an IP address or hostname',
      normalizeHostname,
    ),
    default: '127.0.0.1',
  },
  'gateway.port': { ...defineInteger('The port to listen on; 0 selects a free port.', 0, 65_535), default: 8090 },
  'gateway.hosts': defineList(
    'Hostnames of the gateway, in addition to localhost. Any other Host or Origin gets 403.',
    defineFormattedString('', 'a hostname', normalizeHostname),
  ),
  'gateway.maxCalls': { ...defineInteger('Maximum concurrent calls; further calls get 503.', 1, 10_000), default: 128 },
  'gateway.maxCallsPerToken': defineInteger(
    'Maximum concurrent calls for one token; further calls get 429. Unset: half of maxCalls when there are several tokens.',
    1,
    10_000,
  ),
  'gateway.shareHeaders': defineBoolean('Lets every tenant use the headers setting, and so read those private sites.'),
  'gateway.shareGithubToken': defineBoolean('Lets every tenant use github.token, and so read what that token can.'),

  projectNote: defineBoolean(
    "In Claude Code and pi, starts a session with a note on the project's main dependencies.",
    true,
  ),
  projectDirectory: defineString(
    'The project whose dependency versions apply. Unset: the directory of the host; for createWeb, none. The gateway ignores it.',
  ),
  'verify.hook': defineBoolean(
    'In an agent host, checks the citations of each final answer, and continues the turn once for a definite error.',
    true,
  ),
  'pi.lazy': defineBoolean('In pi, disables the tools until /web-tools or the web_tools loader enables them.'),
  'pi.deepResearch': defineBoolean('In pi, adds a deep_research tool that returns the text of that skill.'),
  trace: defineString('Where to write one JSON line for each attempt, cooldown and cache hit: a file, or "stderr".'),
} satisfies Record<string, Field>;

export type SettingKey = keyof typeof SETTINGS;
export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];

/** Every setting by its dotted key, with defaults applied. */
export type Config = FieldValues<typeof SETTINGS>;

type GroupName<K> = K extends `${infer G}.${string}` ? G : never;
type MemberName<K, G extends string> = K extends `${G}.${infer M}` ? M : never;

/** Settings as users write them, in a file or for `createWeb`: `{ searxng: { url } }`. */
export type Options = { [K in Exclude<SettingKey, `${string}.${string}`>]?: Config[K] } & {
  [G in GroupName<SettingKey>]?: { [M in MemberName<SettingKey, G>]?: Config[`${G}.${M}` & SettingKey] };
};

export function getVariableName(key: SettingKey): string {
  return `LOOKGLASS_${toSnakeCase(key).toUpperCase()}`;
}

function flattenOptions(options: Record<string, unknown>, prefix = ''): [string, unknown][] {
  return Object.entries(options).flatMap(([name, value]): [string, unknown][] =>
    !prefix && isRecord(value) && !Object.hasOwn(SETTINGS, name)
      ? flattenOptions(value, `${name}.`)
      : [[prefix + name, value]],
  );
}

/** Validates settings whose keys are nested or dotted. `origin` names their source in error messages. */
export function parseSettings(options: unknown, origin: string): Partial<Config> {
  if (!isRecord(options)) throw new UsageError(`The settings in ${origin} must be an object.`);
  const layer: Record<string, unknown> = {};
  for (const [key, value] of flattenOptions(options)) {
    if (key === '$schema' || value === undefined || value === null) continue;
    if (!Object.hasOwn(SETTINGS, key)) {
      throw new UsageError(`Unknown setting ${JSON.stringify(key)} in ${origin}.${suggestName(key, SETTING_KEYS)}`);
    }
    layer[key] = parseField(SETTINGS[key as SettingKey] as Field, value, `${key} in ${origin}`);
  }
  return layer;
}

/** Validates `options` and applies defaults. `store` defaults to memory here; `loadConfig` always sets it. */
export function resolveConfig(options: Options): Config {
  const defaults = SETTING_KEYS.map((key) => [key, (SETTINGS[key] as Field).default]);
  const config: Config = { ...Object.fromEntries(defaults), store: 'memory', ...parseSettings(options, 'the options') };
  const proxies = [config.proxy, config.searchProxy, config.fetchProxy, config['system.httpsProxy']];
  if (config.isolateSites && !proxies.some((proxy) => proxy?.startsWith('socks'))) {
    throw new UsageError(
      'isolateSites has no effect without Tor. Set proxy to its SOCKS port: socks5://127.0.0.1:9050.',
    );
  }
  return config;
}

/** Builds the JSON Schema of a settings file, for editors. */
export function buildSettingsJsonSchema(): JsonSchema {
  const createObjectSchema = (): JsonSchema & { properties: Record<string, JsonSchema> } => ({
    type: 'object',
    properties: {},
    additionalProperties: false,
  });
  const root = createObjectSchema();
  root.properties.$schema = { type: 'string' };
  for (const key of SETTING_KEYS) {
    const field: Field = SETTINGS[key];
    const schema = { ...field.schema, description: field.description, default: field.default };
    const [group = key, member] = key.split('.');
    root.properties[key] = schema;
    if (!member) continue;
    root.properties[group] ??= createObjectSchema();
    (root.properties[group] as typeof root).properties[member] = schema;
  }
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'lookglass settings', ...root };
}
