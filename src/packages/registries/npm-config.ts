import { dirname, join } from 'node:path';
import { parse as parseIni } from 'ini';
import { getHomeDirectory } from '../../config/directories.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { parseToml } from '../project/toml.ts';
import { getEntries, getString, getValue } from '../structured-text.ts';
import { PUBLIC_REGISTRY_URLS } from './public-urls.ts';
import {
  formatBasicAuthorization,
  getLockedRegistryUrl,
  type RegistryAccess,
  readConfigFile,
  type SelectRegistries,
} from './registry-access.ts';

/** The settings of npm, pnpm, Yarn or Bun, with the keys of `.npmrc`. */
type NpmSettings = Map<string, string>;

const REGISTRY_KEY = /^(?:@[^:]+:)?registry$/;
const toCredentialKey = (url: string, name: string): string => `${url.replace(/^https?:/, '')}:${name}`;

function createSettings(entries: [string, unknown][]): NpmSettings {
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string' && entry[1] !== ''));
}

const findSetting = (layers: NpmSettings[], key: string): string | undefined =>
  layers.find((layer) => layer.has(key))?.get(key);

const parseNpmrc = (text: string): NpmSettings => createSettings(Object.entries(parseIni(text)));

/** Yarn 1 writes `key "value"`. */
const parseClassicYarnrc = (text: string): NpmSettings =>
  createSettings([...text.matchAll(/^"?([^\s"#]+)"? +"?([^\s"]+)/gm)].map(([, key = '', value]) => [key, value]));

function convertYarnSettings(root: unknown): NpmSettings {
  const defaultUrl = getString(root, 'npmRegistryServer');
  const listCredentials = (url: string, block: unknown): [string, unknown][] => {
    const identity = getString(block, 'npmAuthIdent');
    return [
      [toCredentialKey(url, '_authToken'), getString(block, 'npmAuthToken')],
      [toCredentialKey(url, '_auth'), identity],
    ];
  };
  return createSettings([
    ['registry', defaultUrl],
    ...listCredentials(defaultUrl ?? PUBLIC_REGISTRY_URLS.npm, root),
    ...getEntries(root, 'npmRegistries').flatMap(([url, block]) => listCredentials(url, block)),
    ...getEntries(root, 'npmScopes').flatMap(([scope, block]): [string, unknown][] => {
      const url = getString(block, 'npmRegistryServer');
      return [[`@${scope}:registry`, url], ...listCredentials(url ?? defaultUrl ?? PUBLIC_REGISTRY_URLS.npm, block)];
    }),
  ]);
}

function convertBunSettings(root: unknown): NpmSettings {
  const registries = getEntries(root, 'install', 'scopes').map(([scope, value]): [string, unknown] => [
    `@${scope.replace(/^@/, '')}:registry`,
    value,
  ]);
  registries.push(['registry', getValue(root, 'install', 'registry')]);
  return createSettings(
    registries.flatMap(([key, value]): [string, unknown][] => {
      const url = getString(value) ?? getString(value, 'url') ?? '';
      const password = getString(value, 'password');
      return [
        [key, url],
        [toCredentialKey(url, '_authToken'), getString(value, 'token')],
        [toCredentialKey(url, '_auth'), password && `${getString(value, 'username')}:${password}`],
      ];
    }),
  );
}

function convertPnpmSettings(root: unknown): NpmSettings {
  const registries = getEntries(root, 'registries').map(([key, url]): [string, unknown] => [
    key === 'default' ? 'registry' : `${key}:registry`,
    url,
  ]);
  return createSettings([...getEntries(root), ...registries]);
}

/** The YAML parser is loaded only for a file that mentions a registry. */
async function readYamlSettings(
  path: string,
  convert: (root: unknown) => NpmSettings,
): Promise<NpmSettings | undefined> {
  if (!readConfigFile(path, (text) => /registr|npmAuth/i.test(text))) return undefined;
  const { parseYaml } = await import('../project/npm/yaml.ts');
  return convert(readConfigFile(path, parseYaml));
}

async function readDirectorySettings(directory: string, npmrcPath = join(directory, '.npmrc')): Promise<NpmSettings[]> {
  const layers = [
    await readYamlSettings(join(directory, 'pnpm-workspace.yaml'), convertPnpmSettings),
    readConfigFile(npmrcPath, parseNpmrc),
    readConfigFile(join(directory, '.yarnrc'), parseClassicYarnrc),
    await readYamlSettings(join(directory, '.yarnrc.yml'), convertYarnSettings),
    ...['bunfig.toml', '.bunfig.toml'].map((name) =>
      convertBunSettings(readConfigFile(join(directory, name), parseToml)),
    ),
  ];
  return layers.filter((layer) => layer !== undefined);
}

/** Reads the user's files: those in the home directory, then pnpm's, then npm's global one. */
async function readUserSettings(home: string, environment: NpmSettings): Promise<NpmSettings[]> {
  const { XDG_CONFIG_HOME, LOCALAPPDATA = '', APPDATA = '' } = process.env;
  const isWindows = process.platform === 'win32';
  const configDirectory =
    XDG_CONFIG_HOME || join(home, process.platform === 'darwin' ? 'Library/Preferences' : '.config');
  const pnpmDirectory =
    isWindows && !XDG_CONFIG_HOME ? join(LOCALAPPDATA, 'pnpm/config') : join(configDirectory, 'pnpm');
  const homeLayers = await readDirectorySettings(home, environment.get('userconfig'));
  const prefix =
    findSetting([environment, ...homeLayers], 'prefix')?.replace(/^~/, home) ??
    (isWindows ? join(APPDATA, 'npm') : dirname(dirname(process.execPath)));
  const npmrcPaths = [
    join(pnpmDirectory, 'auth.ini'),
    join(pnpmDirectory, 'rc'),
    environment.get('globalconfig') ?? join(prefix, 'etc/npmrc'),
  ];
  const layers = [
    ...homeLayers,
    await readYamlSettings(join(pnpmDirectory, 'config.yaml'), convertPnpmSettings),
    ...npmrcPaths.map((path) => readConfigFile(path, parseNpmrc)),
  ];
  return layers.filter((layer) => layer !== undefined);
}

function readEnvironmentSettings(): NpmSettings {
  const entries = Object.entries(process.env).flatMap(([name, value]): [string, unknown][] => {
    if (/^(?:YARN_NPM_REGISTRY_SERVER|YARN_REGISTRY|BUN_CONFIG_REGISTRY)$/.test(name)) return [['registry', value]];
    const key = name.match(/^p?npm_config_(.+)/i)?.[1];
    return key ? [[key.startsWith('//') ? key : key.toLowerCase(), value]] : [];
  });
  return createSettings(entries);
}

function expandVariables(settings: NpmSettings): NpmSettings {
  const expandText = (text: string): string =>
    text.replace(/\$\{(\w+)(?:\?|:?-([^}]*))?\}|^\$(\w+)$/g, (_, name, fallback = '', bareName) => {
      return process.env[name ?? bareName] ?? fallback;
    });
  return createSettings([...settings].map(([key, value]) => [expandText(key), expandText(value)]));
}

function recordUserAccess(settings: NpmSettings, access: RegistryAccess): void {
  for (const [key, value] of settings) {
    if (REGISTRY_KEY.test(key)) access.trustUrl(value);
    const [, prefix = '', name] = key.match(/^(\/\/.+):(\w+)$/) ?? [];
    if (name === '_authToken') access.addAuthorization(prefix, `Bearer ${value}`);
    // Yarn and Bun have `username:password` where npm has its Base64 encoding.
    if (name === '_auth')
      access.addAuthorization(prefix, `Basic ${value.includes(':') ? Buffer.from(value).toString('base64') : value}`);
    if (name === '_password') {
      const password = Buffer.from(value, 'base64').toString();
      access.addAuthorization(prefix, formatBasicAuthorization(settings.get(`${prefix}:username`) ?? '', password));
    }
  }
}

export const selectNpmRegistries: SelectRegistries = async ({ name, config, projectDirectory, dependency }, access) => {
  const home = getHomeDirectory();
  const environment = readEnvironmentSettings();
  const setting = config['npm.registry'];
  if (setting && setting !== 'npmrc') environment.set('registry', setting);
  const userLayers = projectDirectory ? await readUserSettings(home, environment) : [];
  const projectDirectories = projectDirectory ? listAncestorDirectories(dependency?.directory ?? projectDirectory) : [];
  const projectLayers = await Promise.all(
    projectDirectories.filter((directory) => directory !== home).map((directory) => readDirectorySettings(directory)),
  );
  const trustedLayers = [environment, ...userLayers.map(expandVariables)];
  for (const layer of trustedLayers) recordUserAccess(layer, access);

  const layers = [environment, ...projectLayers.flat(), ...trustedLayers];
  const scopeUrl = name.startsWith('@') && findSetting(layers, `${name.split('/')[0]}:registry`);
  if (scopeUrl) return [{ url: scopeUrl, isPrivate: true }];
  const defaultUrl = findSetting(layers, 'registry') ?? PUBLIC_REGISTRY_URLS.npm;
  const lockedUrl = getLockedRegistryUrl(dependency);
  const isLockedElsewhere = lockedUrl && URL.parse(lockedUrl)?.host !== URL.parse(defaultUrl)?.host;
  return [isLockedElsewhere ? { url: lockedUrl, isPrivate: true } : { url: defaultUrl }];
};
