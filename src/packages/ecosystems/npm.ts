import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { isTypeDeclarationPath } from '../documents/select-files.ts';
import { listDirectory, readOptionalFile } from '../local-files.ts';
import { isValidPackageName } from '../package-url.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { selectNpmRegistries } from '../registries/npm-config.ts';
import type { RegistryClient } from '../registries/registry-client.ts';
import { getEntries, getString, getValue, parseOptional } from '../structured-text.ts';
import {
  type Ecosystem,
  type InstalledCopy,
  type InstalledQuery,
  type RelatedPackage,
  ROOT_DIRECTORY_PREFIX,
} from './ecosystem.ts';

const ABBREVIATED_METADATA = 'application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8';
const REEXPORT = /^export (?:type )?(?:\*|\{[^{}]*\}) from ['"]((?:@[\w.-]+\/)?\w[\w.-]*)/gm;

function readInstalledDirectory(path: string, { name, version }: InstalledQuery): InstalledCopy | undefined {
  const manifest = parseOptional(readOptionalFile(join(path, 'package.json')));
  if (!manifest) return undefined;
  const installedVersion = getString(manifest, 'version') ?? '0.0.0';
  const isLocal = !/[\\/](?:node_modules|\.yarn)[\\/]/.test(realpathSync.native(path));
  // Under an alias the manifest has another name. A link that leads to another project's package is refused.
  const publishedName = getString(manifest, 'name') ?? name;
  const isExpectedPackage = isLocal ? publishedName === name : isValidPackageName('npm', publishedName);
  return isExpectedPackage && (version ?? installedVersion) === installedVersion
    ? { name: publishedName, version: installedVersion, path, isLocal }
    : undefined;
}

/** Yields the directories in which npm, Yarn, Bun and pnpm may have installed the package. */
function* listInstallDirectories({ name, version, directory, dependency }: InstalledQuery): Generator<string> {
  for (const ancestor of listAncestorDirectories(directory)) {
    const modules = join(ancestor, 'node_modules');
    yield join(modules, dependency?.alias ?? name);
    for (const store of version ? ['.pnpm', '.bun'] : [])
      for (const entry of listDirectory(join(modules, store)))
        if (entry.startsWith(`${name.replace('/', '+')}@${version}`))
          yield join(modules, store, entry, 'node_modules', name);
  }
  if (dependency?.origin.kind === 'local' && dependency.origin.path) yield dependency.origin.path;
}

/** Yarn's Plug'n'Play keeps zip files. The shared cache may hold another registry's package, so a lockfile must name it. */
function findYarnArchive({ name, version, directory, dependency }: InstalledQuery): InstalledCopy | undefined {
  if (!version || !dependency?.file.endsWith('yarn.lock')) return undefined;
  const caches = listAncestorDirectories(directory).map((ancestor) => join(ancestor, '.yarn/cache'));
  const pattern = new RegExp(`^${RegExp.escape(`${name.replace('/', '-')}-npm-${version}`)}-[\\da-f]{10}-\\w+\\.zip$`);
  for (const cache of [...caches, join(getHomeDirectory(), '.yarn/berry/cache')]) {
    const fileName = listDirectory(cache).find((entry) => pattern.test(entry));
    if (fileName) return { version, path: join(cache, fileName), archivePrefix: '^node_modules/(?:@[^/]+/)?[^/]+/' };
  }
  return undefined;
}

async function fetchJson(path: string, client: RegistryClient, accept: string): Promise<Result<unknown>> {
  const text = await client.getText(path, accept);
  return text.ok ? createSuccess(parseOptional(text.value)) : text;
}

const encodeName = (name: string): string => name.replace('/', '%2F');

/** The document of one version is small, but some registries serve only the list of all versions. */
async function fetchVersionDocument(name: string, version: string, client: RegistryClient): Promise<Result<unknown>> {
  const document = await fetchJson(`${encodeName(name)}/${encodeURIComponent(version)}`, client, 'application/json');
  if (document.ok ? getValue(document.value, 'dist') : !['not_found', 'bad_reply'].includes(document.reason))
    return document;
  const list = await fetchJson(encodeName(name), client, ABBREVIATED_METADATA);
  if (!list.ok) return list;
  if (!getValue(list.value, 'versions') && !getValue(list.value, 'time')) return client.createBadReplyFailure();
  const entry = getValue(list.value, 'versions', getString(list.value, 'dist-tags', version) ?? version);
  return entry ? createSuccess(entry) : createFailure('not_found', 'The registry does not list the version.');
}

function listRelatedPackages(
  name: string,
  version: string,
  manifest: unknown,
  files: Map<string, string>,
): RelatedPackage[] {
  const declarations = [...files].filter(([path]) => isTypeDeclarationPath(path));
  if (declarations.length === 0 && !files.keys().some((path) => path.endsWith('.ts'))) {
    // DefinitelyTyped matches the major and minor version, and has its own patch number.
    const [major, minor] = version.split('.');
    const range = major === '0' ? `0.${minor}.x` : `${major}.x <=${major}.${minor}`;
    return [{ name: `@types/${name.replace(/^@([^/]+)\//, '$1__')}`, range }];
  }
  const entryPoints = declarations.filter(([path]) => path.split('/').length <= 3);
  const names = new Set(entryPoints.flatMap(([, text]) => [...text.matchAll(REEXPORT)].map((match) => match[1] ?? '')));
  return [...names].flatMap((dependencyName) => {
    const range = getString(manifest, 'dependencies', dependencyName);
    return range ? { name: dependencyName, range } : [];
  });
}

export const npm: Ecosystem = {
  findInstalledCopy: (query) =>
    listInstallDirectories(query)
      .map((path) => readInstalledDirectory(path, query))
      .find(Boolean) ?? findYarnArchive(query),
  selectRegistries: selectNpmRegistries,
  hasLatestTag: true,
  installsIntoProject: true,

  async listVersions(name, client) {
    const list = await fetchJson(encodeName(name), client, ABBREVIATED_METADATA);
    return list.ok ? createSuccess({ versions: getEntries(list.value, 'versions').map(([version]) => version) }) : list;
  },

  async fetchRelease(name, requestedVersion, client) {
    const document = await fetchVersionDocument(name, requestedVersion, client);
    if (!document.ok) return document;
    const getField = (...keys: string[]): string | undefined => getString(document.value, ...keys);
    const [version, url, shasum, message] = [
      getField('version'),
      getField('dist', 'tarball'),
      getField('dist', 'shasum'),
      getField('deprecated'),
    ];
    if (!version || !url) return client.createBadReplyFailure();
    const checksum = getField('dist', 'integrity') ?? (shasum && `sha1:${shasum}`);
    return createSuccess({
      version,
      archives: [{ url, checksum, prefix: ROOT_DIRECTORY_PREFIX }],
      withdrawal: message ? { kind: 'deprecated', message } : undefined,
      commit: getField('gitHead'),
    });
  },

  parseManifest(name, version, files) {
    const manifest = parseOptional(files.get('package.json'));
    const repository = getString(manifest, 'repository', 'url') ?? getString(manifest, 'repository');
    return {
      description: getString(manifest, 'description'),
      repositoryUrl: repository?.replace(/^(?:github:)?(?=[\w-]+\/[\w.-]+$)/, 'https://github.com/'),
      repositoryDirectory: getString(manifest, 'repository', 'directory'),
      isPrivate:
        getValue(manifest, 'private') === true || getString(manifest, 'publishConfig', 'access') === 'restricted',
      relatedPackages: listRelatedPackages(name, version, manifest, files),
    };
  },
};
