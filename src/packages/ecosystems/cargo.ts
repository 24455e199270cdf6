import { join } from 'node:path';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { listDirectory, readOptionalFile } from '../local-files.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { parseToml } from '../project/toml.ts';
import { getCargoHome, selectCargoRegistries } from '../registries/cargo-config.ts';
import { PUBLIC_REGISTRY_URLS } from '../registries/public-urls.ts';
import type { RegistryClient } from '../registries/registry-client.ts';
import { getEntries, getString, getValue, parseOptional } from '../structured-text.ts';
import { type Ecosystem, type InstalledQuery, type RelatedPackage, ROOT_DIRECTORY_PREFIX } from './ecosystem.ts';

/** The directory of a crate's file in the index. */
function getIndexPrefix(name: string): string {
  if (name.length > 3) return `${name.slice(0, 2)}/${name.slice(2, 4)}`;
  return name.length === 3 ? `3/${name[0]}` : `${name.length}`;
}

/** Build metadata, as in `1.0.0+zstd.1.5`, does not distinguish versions. */
const stripBuildMetadata = (version = ''): string => version.replace(/\+.*/, '');

async function fetchIndexRows(name: string, client: RegistryClient): Promise<Result<unknown[]>> {
  const fetchFile = (spelling: string) => client.getText(`${getIndexPrefix(spelling)}/${spelling}`.toLowerCase());
  let text = await fetchFile(name);
  // Source code writes every crate name with underscores.
  if (!text.ok && text.reason === 'not_found') text = await fetchFile(name.replaceAll('_', '-'));
  if (!text.ok) return text;
  const rows = text.value.split('\n').map((line) => parseOptional(line));
  const validRows = rows.filter((row) => getString(row, 'vers'));
  return validRows.length > 0 ? createSuccess(validRows) : client.createBadReplyFailure();
}

function* listInstallDirectories({ name, version, directory, dependency }: InstalledQuery): Generator<string> {
  const origin = dependency?.origin;
  if (origin?.kind === 'local' && origin.path) yield origin.path;
  for (const ancestor of listAncestorDirectories(directory))
    yield* [join(ancestor, 'vendor', `${name}-${version}`), join(ancestor, 'vendor', name)];
  if (origin && origin.kind !== 'default' && origin.kind !== 'registry') return;
  // Each registry has a directory that starts with its hostname. Another registry may have a crate of the same name.
  const root = join(getCargoHome(), 'registry/src');
  const getHostname = (url: string): string | undefined => URL.parse(url.replace(/^\w+\+/, ''))?.hostname;
  const isFromRegistry = (entry: string, url: string): boolean => entry.startsWith(`${getHostname(url)}-`);
  const entries = listDirectory(root).filter(
    (entry) => origin?.kind !== 'registry' || isFromRegistry(entry, origin.url ?? ''),
  );
  const isPublic = (entry: string): number => Number(isFromRegistry(entry, PUBLIC_REGISTRY_URLS.cargo));
  for (const entry of entries.sort((a, b) => isPublic(b) - isPublic(a))) yield join(root, entry, `${name}-${version}`);
}

/** Returns the dependencies whose items the crate root re-exports, if with `*` or from a crate of the same family. */
function listReexportedCrates(name: string, manifest: unknown, files: Map<string, string>): RelatedPackage[] {
  const root = files.get(getString(manifest, 'lib', 'path') ?? 'src/lib.rs') ?? '';
  const [family] = name.split(/[-_]/);
  return getEntries(manifest, 'dependencies').flatMap(([key, specification]) => {
    const identifier = RegExp.escape(key.replaceAll('-', '_'));
    const crateName = getString(specification, 'package') ?? key;
    const items = crateName.split(/[-_]/)[0] === family ? '\\b' : '::\\*';
    const requirement = getString(specification) ?? getString(specification, 'version');
    if (!requirement || !new RegExp(`^\\s*pub (?:use (?:::)?|extern crate )${identifier}${items}`, 'm').test(root))
      return [];
    return { name: crateName, range: requirement };
  });
}

export const cargo: Ecosystem = {
  selectRegistries: selectCargoRegistries,

  findInstalledCopy(query) {
    const { name, version, dependency } = query;
    if (!version) return undefined;
    for (const path of listInstallDirectories(query)) {
      const manifest = parseOptional(readOptionalFile(join(path, 'Cargo.toml')), parseToml);
      // A workspace member may inherit its version.
      const installedVersion = getString(manifest, 'package', 'version') ?? dependency?.version;
      const isLocal = dependency?.origin.kind === 'local';
      if (getString(manifest, 'package', 'name') === name && installedVersion === version)
        return { version, path, isLocal };
    }
    return undefined;
  },

  async listVersions(name, client) {
    const rows = await fetchIndexRows(name, client);
    if (!rows.ok) return rows;
    const getVersion = (row: unknown): string => getString(row, 'vers') ?? '';
    const withdrawnVersions = rows.value.filter((row) => getValue(row, 'yanked')).map(getVersion);
    return createSuccess({ versions: rows.value.map(getVersion), withdrawnVersions });
  },

  async fetchRelease(name, requestedVersion, client) {
    const [rows, config] = await Promise.all([fetchIndexRows(name, client), client.getText('config.json')]);
    if (!rows.ok) return rows;
    const row = rows.value.find(
      (each) => stripBuildMetadata(getString(each, 'vers')) === stripBuildMetadata(requestedVersion),
    );
    if (!row) return createFailure('not_found', 'The index does not list the version.');
    if (!config.ok && config.reason !== 'not_found') return config;
    const template = config.ok && getString(parseOptional(config.value), 'dl');
    if (!template) return client.createBadReplyFailure();
    const [crate = name, version = '', digest = ''] = ['name', 'vers', 'cksum'].map((key) => getString(row, key));
    const prefix = getIndexPrefix(crate);
    const markers = new Map(
      Object.entries({ crate, version, prefix, lowerprefix: prefix.toLowerCase(), 'sha256-checksum': digest }),
    );
    const url = (
      template.includes('{') ? template : `${template.replace(/\/$/, '')}/{crate}/{version}/download`
    ).replace(/\{([\w-]+)\}/g, (marker, key) => markers.get(key) ?? marker);
    return createSuccess({
      version,
      archives: [{ url, checksum: digest ? `sha256:${digest}` : undefined, prefix: ROOT_DIRECTORY_PREFIX }],
      withdrawal: getValue(row, 'yanked') ? { kind: 'yanked', message: '' } : undefined,
    });
  },

  parseManifest(name, _version, files) {
    const manifest = parseOptional(files.get('Cargo.toml'), parseToml);
    const vcsInfo = parseOptional(files.get('.cargo_vcs_info.json'));
    return {
      description: getString(manifest, 'package', 'description'),
      repositoryUrl: getString(manifest, 'package', 'repository'),
      repositoryDirectory: getString(vcsInfo, 'path_in_vcs'),
      revision: getString(vcsInfo, 'git', 'sha1'),
      isPrivate: getValue(manifest, 'package', 'publish') === false,
      relatedPackages: listReexportedCrates(name, manifest, files),
    };
  },
};
