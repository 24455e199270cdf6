import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import { UsageError } from '../core/result.ts';
import { type Environment, getHomeDirectory, getUserDirectory, getWorkingDirectory } from './directories.ts';
import { type Field, isRecord, parseField } from './fields.ts';
import {
  type Config,
  getVariableName,
  type Options,
  parseSettings,
  SETTING_KEYS,
  SETTINGS,
  type SettingKey,
} from './settings.ts';
import { parseSettingsFile, readSettingsFile } from './settings-file.ts';
import { findProjectConfigFile, getTrustDecision } from './trust.ts';

export interface LoadOptions {
  /** The directory at which the upward search for `.lookglass.json` starts. */
  cwd?: string;
  env?: Environment;
  /** Settings with the highest precedence. The CLI passes its flags here. */
  overrides?: Options;
}

interface LoadedSetting {
  value: unknown;
  /** A file path, a variable name, `flag` or `default`. */
  origin: string;
}
type SettingsLayer = Partial<Record<SettingKey, LoadedSetting>>;

/** In order of precedence. Each scheme falls back to the other's variable, because a direct connection is less safe. */
export const SYSTEM_PROXY_VARIABLES = {
  'system.httpsProxy': ['https_proxy', 'all_proxy', 'http_proxy'],
  'system.httpProxy': ['http_proxy', 'all_proxy', 'https_proxy'],
  'system.noProxy': ['no_proxy'],
} as const;

export const getUserConfigPath = (env: Environment = process.env): string =>
  join(getUserDirectory('config', env), 'config.json');

function createLayer(values: Partial<Config>, origin: string): SettingsLayer {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value, origin }]));
}

/** Resolves the paths in a settings file against that file's directory, so that the working directory has no effect. */
function parseFileLayer(filePath: string, bytes: Buffer): SettingsLayer {
  const values = parseSettingsFile(bytes, filePath);
  const expandTilde = (path: string): string => path.replace(/^~(?=[\\/]|$)/, () => getHomeDirectory());
  const resolvePath = (path: string): string => resolve(dirname(filePath), expandTilde(path));
  const resolveExecutable = (name: string): string => (/[\\/]/.test(name) ? resolvePath(name) : name);
  // An argument may be an interpreter's script. In the working directory, a cloned repository could supply it.
  const resolveArgument = (argument: string): string =>
    /[\\/.]\w/.test(argument) && existsSync(resolvePath(argument)) ? resolvePath(argument) : argument;

  if (values.storeDir) values.storeDir = resolvePath(values.storeDir);
  if (values.projectDirectory) values.projectDirectory = resolvePath(values.projectDirectory);
  if (values.trace && values.trace !== 'stderr') values.trace = resolvePath(values.trace);
  if (values['browser.path']) values['browser.path'] = resolveExecutable(values['browser.path']);
  const [executable, ...args] = values['custom.command'] ?? [];
  if (executable) values['custom.command'] = [resolveExecutable(executable), ...args.map(resolveArgument)];
  return createLayer(values, filePath);
}

/** Loads the nearest `.lookglass.json` that is not ignored. Throws if the user has not trusted it. */
function loadProjectLayer(directory: string, env: Environment): SettingsLayer {
  const file = findProjectConfigFile(directory);
  if (!file) return {};
  const { path, bytes } = file;
  const decision = getTrustDecision(file, env);
  if (decision === 'trusted') return parseFileLayer(path, bytes);
  // The search continues past an ignored file, because a file in an ancestor directory may set a proxy.
  const parentDirectory = dirname(dirname(path));
  if (decision === 'ignored') return parentDirectory === dirname(path) ? {} : loadProjectLayer(parentDirectory, env);
  const state = decision === 'changed' ? 'has changed since the user last reviewed it' : 'is not trusted yet';
  throw new UsageError(
    `${path} ${state}, so nothing was run or sent. Ask the user to review it with \`lookglass trust\` in that directory, or to ignore it with \`lookglass trust --ignore\`. An agent must not decide this for them.`,
  );
}

/** @param getNames Returns the variables that can set a key, in order of precedence. */
function parseEnvironmentLayer(env: Environment, getNames: (key: SettingKey) => readonly string[]): SettingsLayer {
  const layer: SettingsLayer = {};
  for (const key of SETTING_KEYS) {
    const name = getNames(key).find((candidate) => env[candidate]?.trim());
    if (name) layer[key] = { value: parseField(SETTINGS[key] as Field, env[name], `${key} in ${name}`), origin: name };
  }
  return layer;
}

/** Keywords in the names of the variables that control which servers receive a query or URL. */
const PRIVACY_KEYWORDS = /PROXY|SEARX|BRAVE|TAVILY|CUSTOM|PROVIDER|DOMAIN/;

function findIntendedVariable(upperCaseName: string, knownNames: string[]): string | undefined {
  const similarName = knownNames.find((knownName) => distance(knownName, upperCaseName) <= 2);
  const keyword = upperCaseName.match(PRIVACY_KEYWORDS)?.[0];
  if (similarName || !keyword) return similarName;
  const relatedNames = knownNames.filter((knownName) => knownName.includes(keyword));
  return keyword === 'PROXY' ? getVariableName('proxy') : closest(upperCaseName, relatedNames);
}

/** Ignoring a misspelled variable could bypass the proxy, or send a private query to a public search engine. */
function assertNoMisspelledVariables(env: Environment): void {
  const knownNames = SETTING_KEYS.map(getVariableName);
  for (const name of Object.keys(env)) {
    if (!/^lookglass_/i.test(name) || !env[name] || knownNames.includes(name)) continue;
    // Kubernetes sets these for a service with a name such as lookglass-searxng.
    if (/_SERVICE_|_PORT_\d|_PORT=tcp:/.test(`${name}=${env[name]}`)) continue;
    const intendedName = findIntendedVariable(name.toUpperCase(), knownNames);
    if (intendedName) throw new UsageError(`Unknown variable ${name}. Did you mean ${intendedName}?`);
  }
}

/** `proxy` in the upper layer also overrides `searchProxy` and `fetchProxy` in the lower layer. */
function mergeLayers(lowerLayer: SettingsLayer, upperLayer: SettingsLayer): SettingsLayer {
  const { searchProxy, fetchProxy, ...otherSettings } = lowerLayer;
  return { ...(upperLayer.proxy ? otherSettings : lowerLayer), ...upperLayer };
}

/** Returns each setting that a file, variable or override sets, with its origin. */
export function loadSettings(loadOptions: LoadOptions = {}): SettingsLayer {
  if (!isRecord(loadOptions as unknown) || typeof (loadOptions.cwd ?? '') !== 'string')
    throw new UsageError('loadConfig takes an object, such as { cwd: "/path/to/project" }.');
  const { cwd = getWorkingDirectory(), env = process.env, overrides = {} } = loadOptions;
  assertNoMisspelledVariables(env);
  const userConfigPath = getUserConfigPath(env);
  const userConfigBytes = readSettingsFile(userConfigPath);
  const settings = [
    createLayer({ store: 'files', storeDir: getUserDirectory('cache', env), 'npm.registry': 'npmrc' }, 'default'),
    userConfigBytes ? parseFileLayer(userConfigPath, userConfigBytes) : {},
    loadProjectLayer(cwd, env),
    parseEnvironmentLayer(env, (key) => [getVariableName(key)]),
    createLayer(parseSettings(overrides, 'the flags'), 'flag'),
  ].reduce(mergeLayers);
  if (settings.proxy || (settings.searchProxy && settings.fetchProxy)) return settings;
  const systemProxyLayer = parseEnvironmentLayer(env, (key) => {
    const names = SYSTEM_PROXY_VARIABLES[key as keyof typeof SYSTEM_PROXY_VARIABLES] ?? [];
    return names.flatMap((name) => [name, name.toUpperCase()]);
  });
  return { ...systemProxyLayer, ...settings };
}

/** Returns the settings that the CLI would use, as options for `createWeb`. Throws for an invalid or untrusted file. */
export function loadConfig(loadOptions: LoadOptions = {}): Options {
  const options: Record<string, unknown> = {};
  for (const [key, { value }] of Object.entries(loadSettings(loadOptions))) {
    const [group = key, member] = key.split('.');
    options[group] = member ? { ...(options[group] as object), [member]: value } : value;
  }
  return options;
}
