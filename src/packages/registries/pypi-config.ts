import { join } from 'node:path';
import { parse as parseIni } from 'ini';
import { getHomeDirectory } from '../../config/directories.ts';
import { listDirectory } from '../local-files.ts';
import { normalizePackageName } from '../package-url.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { parseToml } from '../project/toml.ts';
import { getEntries, getItems, getString, getValue } from '../structured-text.ts';
import { PUBLIC_REGISTRY_URLS } from './public-urls.ts';
import {
  formatBasicAuthorization,
  getLockedRegistryUrl,
  type RegistryAccess,
  RegistryConfigError,
  readConfigFile,
  type SelectRegistries,
} from './registry-access.ts';
import { isPublicRegistry } from './registry-client.ts';

interface PackageIndex {
  url: string;
  /** `explicit` serves only the packages that are assigned to it. `disabled` stands for the `no-index` option. */
  role: 'default' | 'extra' | 'explicit' | 'disabled';
  name?: string | undefined;
}

/** Parses a list of URLs, each optionally written `name=URL`. */
const parseIndexes = (text: string | undefined, role: PackageIndex['role']): PackageIndex[] =>
  [...(text ?? '').matchAll(/(?:([\w-]+)=)?(\S+)/g)].map(([, name, url = '']) => ({ url, role, name }));

const parseNoIndex = (value: unknown): PackageIndex[] =>
  /^(?:1|true|yes|on)$/i.test(String(value)) ? [{ url: '', role: 'disabled' }] : [];

function parsePipConfig(text: string): PackageIndex[] {
  // The INI parser knows neither continuation lines nor `key: value`.
  const root = parseIni(text.replace(/\n[ \t]+(?=https?:)/g, ' ').replace(/^([\w-]+) *:/gm, '$1='));
  return ['install', 'global'].flatMap((section) =>
    getEntries(root, section).flatMap(([key, value]) => {
      if (/^no[-_]index$/.test(key)) return parseNoIndex(value);
      const [match, extra] = key.match(/^(extra[-_])?index[-_]url$/) ?? [];
      return match ? parseIndexes(getString(value), extra ? 'extra' : 'default') : [];
    }),
  );
}

const parseRequirements = (text: string): PackageIndex[] => [
  ...[...text.matchAll(/^\s*(?:-i|--(extra-)?index-url)[ =]\s*(\S+)/gm)].flatMap(([, extra, url]) =>
    parseIndexes(url, extra ? 'extra' : 'default'),
  ),
  ...parseNoIndex(/^[ \t]*--no-index\b/m.test(text)),
];

function listUvIndexes(settings: unknown): PackageIndex[] {
  return [
    ...getItems(settings, 'index').map((index): PackageIndex => {
      const role = getValue(index, 'explicit') ? 'explicit' : getValue(index, 'default') ? 'default' : 'extra';
      return { url: getString(index, 'url') ?? '', name: getString(index, 'name'), role };
    }),
    ...parseNoIndex(getValue(settings, 'no-index')),
    ...parseIndexes(getString(settings, 'index-url'), 'default'),
    ...parseIndexes(getItems(settings, 'extra-index-url').join(' '), 'extra'),
  ];
}

function listPoetryIndexes(pyproject: unknown): PackageIndex[] {
  return getItems(pyproject, 'tool', 'poetry', 'source').map((source) => {
    const priority = getString(source, 'priority') ?? 'primary';
    const role = priority === 'explicit' ? 'explicit' : priority === 'supplemental' ? 'extra' : 'default';
    return { url: getString(source, 'url') ?? PUBLIC_REGISTRY_URLS.pypi, name: getString(source, 'name'), role };
  });
}

function listEnvironmentIndexes(): PackageIndex[] {
  const { env } = process;
  return [
    ...parseNoIndex(env.PIP_NO_INDEX),
    ...parseIndexes(env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || env.PIP_INDEX_URL, 'default'),
    ...[env.UV_INDEX, env.UV_EXTRA_INDEX_URL, env.PIP_EXTRA_INDEX_URL].flatMap((text) => parseIndexes(text, 'extra')),
  ];
}

function listUserIndexes(): PackageIndex[] {
  const { env } = process;
  const home = getHomeDirectory();
  const configDirectory = env.XDG_CONFIG_HOME || env.APPDATA || join(home, '.config');
  const pipPaths = [
    ...(env.PIP_CONFIG_FILE ? [env.PIP_CONFIG_FILE] : []),
    join(configDirectory, 'pip', process.platform === 'win32' ? 'pip.ini' : 'pip.conf'),
    join(home, 'Library/Application Support/pip/pip.conf'),
    join(home, '.pip/pip.conf'),
    '/etc/pip.conf',
    '/etc/xdg/pip/pip.conf',
  ];
  return [
    ...listUvIndexes(readConfigFile(join(configDirectory, 'uv/uv.toml'), parseToml)),
    ...pipPaths.flatMap((path) => readConfigFile(path, parsePipConfig) ?? []),
  ];
}

/** Also returns the name of the index to which the project assigns `packageName`. */
function readProjectIndexes(
  directory: string,
  packageName: string,
): { indexes: PackageIndex[]; assignedName?: string } {
  const pyproject = readConfigFile(join(directory, 'pyproject.toml'), parseToml);
  const requirementsFiles = listDirectory(directory).filter((name) => /^requirements.*\.txt$/.test(name));
  const indexes = [
    ...listUvIndexes(readConfigFile(join(directory, 'uv.toml'), parseToml)),
    ...listUvIndexes(getValue(pyproject, 'tool', 'uv')),
    ...listPoetryIndexes(pyproject),
    ...requirementsFiles.flatMap((name) => readConfigFile(join(directory, name), parseRequirements) ?? []),
    ...(readConfigFile(join(directory, '.venv/pip.conf'), parsePipConfig) ?? []),
  ];
  const [, source] =
    [
      ...getEntries(pyproject, 'tool', 'uv', 'sources'),
      ...getEntries(pyproject, 'tool', 'poetry', 'dependencies'),
    ].find(([name]) => normalizePackageName('pypi', name) === packageName) ?? [];
  const assignedName = [source].flat().map((each) => getString(each, 'index') ?? getString(each, 'source'))[0];
  return { indexes, ...(assignedName && { assignedName }) };
}

/** Credentials that uv looks up by an index's name apply only if the user, not the project, gave that name its URL. */
function recordUserAccess({ url, name }: PackageIndex, access: RegistryAccess): void {
  const prefix = `UV_INDEX_${name?.toUpperCase().replace(/\W/g, '_')}`;
  const password = name && process.env[`${prefix}_PASSWORD`];
  access.trustUrl(
    url,
    password ? formatBasicAuthorization(process.env[`${prefix}_USERNAME`] ?? '', password) : undefined,
  );
}

function recordNetrcCredentials(urls: string[], access: RegistryAccess): void {
  const text = readConfigFile(process.env.NETRC || join(getHomeDirectory(), '.netrc'), String) ?? '';
  for (const [, hostname, entry = ''] of text.matchAll(/\bmachine\s+(\S+)(.*?)(?=\b(?:machine|default)\s|$)/gs)) {
    const [login = '', password = ''] = ['login', 'password'].map((key) => entry.match(`\\b${key}\\s+(\\S+)`)?.[1]);
    // An entry names no port, so a project may not choose one.
    for (const url of urls.map((text) => URL.parse(text)))
      if (url && url.hostname === hostname && (!url.port || access.isTrusted(url)))
        access.addAuthorization(`//${url.host}/`, formatBasicAuthorization(login, password));
  }
}

export const selectPypiRegistries: SelectRegistries = async ({ name, projectDirectory, dependency }, access) => {
  const environmentIndexes = listEnvironmentIndexes();
  const userIndexes = projectDirectory ? listUserIndexes() : [];
  for (const index of [...environmentIndexes, ...userIndexes]) recordUserAccess(index, access);
  const directories = projectDirectory ? listAncestorDirectories(dependency?.directory ?? projectDirectory) : [];
  const projects = directories.map((directory) => readProjectIndexes(directory, name));
  const indexes = [...environmentIndexes, ...projects.flatMap((project) => project.indexes), ...userIndexes];
  if (indexes.some(({ role }) => role === 'disabled'))
    throw new RegistryConfigError('The no-index option disables package indexes.');
  const lockedUrl = getLockedRegistryUrl(dependency);
  if (projectDirectory) recordNetrcCredentials([lockedUrl ?? '', ...indexes.map(({ url }) => url)], access);

  const defaultUrl = indexes.find(({ role }) => role === 'default')?.url ?? PUBLIC_REGISTRY_URLS.pypi;
  const assignedName = projects.find((project) => project.assignedName)?.assignedName;
  const assignedUrl = lockedUrl ?? indexes.find((index) => assignedName && index.name === assignedName)?.url;
  if (assignedUrl)
    return [{ url: assignedUrl, isPrivate: URL.parse(assignedUrl)?.host !== URL.parse(defaultUrl)?.host }];
  const extraUrls = indexes.flatMap(({ url, role }) => (role === 'extra' && !isPublicRegistry('pypi', url) ? url : []));
  // A lockfile records each package's index. Without one, the name may be private to an extra index.
  if (extraUrls.length === 0 || /(?:\.lock|pylock[\w.]*\.toml)$/.test(dependency?.file ?? ''))
    return [{ url: defaultUrl }];
  const extraChoices = extraUrls.map((url) => ({ url, isPrivate: true }));
  return isPublicRegistry('pypi', defaultUrl) ? extraChoices : [...extraChoices, { url: defaultUrl }];
};
