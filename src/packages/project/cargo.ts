import { join, resolve } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import { expandMembers, listAncestorDirectories } from './directories.ts';
import { asArray, asRecord, asString, asStrings, getTable, readProjectFile } from './project-files.ts';
import { parseToml, readToml } from './toml.ts';
import {
  DEFAULT_ORIGIN,
  type Dependency,
  type DependencyOrigin,
  type Resolution,
  toIndirectDependency,
} from './types.ts';

interface LockedCrate {
  resolution: Resolution;
  /** Each is `NAME`, or `NAME VERSION` and possibly `(SOURCE)` if the name alone is ambiguous. */
  references: string[];
}

const readManifest = (directory: string): Record<string, unknown> => readToml(join(directory, 'Cargo.toml'));

function parseSource(source: string | undefined): DependencyOrigin {
  if (!source) return { kind: 'local' };
  if (source.startsWith('git+')) return { kind: 'git', url: source.slice('git+'.length) };
  return { kind: 'registry', url: source.replace(/^registry\+/, '') };
}

function parseCargoLock(text: string, file: string): Map<string, LockedCrate[]> {
  const crates = asArray(parseToml(text).package).map((value): LockedCrate => {
    const { name, version, source, checksum, dependencies } = asRecord(value);
    const checksums = asString(checksum) ? [`sha256:${checksum}`] : undefined;
    const origin = parseSource(asString(source));
    const resolution = { name: asString(name) ?? '', version: asString(version), origin, file, checksums };
    return { resolution, references: asStrings(dependencies) };
  });
  return Map.groupBy(crates, ({ resolution }) => resolution.name);
}

/** Cargo takes the nearest `[workspace]` that does not exclude the package, since path dependencies are members too. */
function findWorkspaceRoot(directory: string): string {
  const explicitRoot = asString(getTable(readManifest(directory), 'package').workspace);
  if (explicitRoot) return resolve(directory, explicitRoot);
  const ancestors = listAncestorDirectories(directory);
  const isIncluded = (root: string): boolean =>
    !asStrings(getTable(readManifest(root), 'workspace').exclude).some((path) =>
      ancestors.includes(resolve(root, path)),
    );
  return ancestors.find((root) => readManifest(root).workspace && isIncluded(root)) ?? directory;
}

function getDeclaredOrigin(fields: Record<string, unknown>, directory: string): DependencyOrigin {
  if (typeof fields.path === 'string') return { kind: 'local', path: resolve(directory, fields.path) };
  if (typeof fields.git === 'string') return { kind: 'git', url: fields.git };
  return fields.registry && fields.registry !== 'crates-io' ? { kind: 'registry' } : DEFAULT_ORIGIN;
}

function listDeclaredDependencies(directory: string, root: string): Dependency[] {
  const manifest = readManifest(directory);
  const inheritable = getTable(readManifest(root), 'workspace', 'dependencies');
  const tables = [manifest, ...Object.values(getTable(manifest, 'target'))];
  return ['dependencies', 'dev-dependencies', 'build-dependencies'].flatMap((section) =>
    tables
      .flatMap((table) => Object.entries(getTable(table, section)))
      .map(([alias, ownValue]): Dependency => {
        const isInherited = asRecord(ownValue).workspace === true;
        const value = isInherited ? inheritable[alias] : ownValue;
        const fields = asRecord(value);
        const range = asString(value) ?? asString(fields.version);
        const declaringDirectory = isInherited ? root : directory;
        return {
          name: asString(fields.package) ?? alias,
          alias,
          range,
          version: range && /^=\s*(\d+\.\d+\.\d\S*)$/.exec(range)?.[1],
          origin: getDeclaredOrigin(fields, declaringDirectory),
          file: join(declaringDirectory, 'Cargo.toml'),
          directory,
          isDirect: true,
          isDevelopment: section !== 'dependencies',
        };
      }),
  );
}

/** In Cargo, a bare version is a caret requirement, and commas separate comparators. */
const toNpmRange = (requirement: string): string =>
  requirement
    .split(',')
    .map((comparator) => comparator.trim().replace(/^(?=\d[^*]*$)/, '^'))
    .join(' ');

export function readCargoDependencies(directory: string): Dependency[] {
  const root = findWorkspaceRoot(directory);
  const patterns = asStrings(getTable(readManifest(root), 'workspace').members);
  const members = new Set([directory, root, ...expandMembers(root, patterns, 'Cargo.toml')]);
  const cratesByName = readProjectFile(join(root, 'Cargo.lock'), parseCargoLock) ?? new Map<string, LockedCrate[]>();

  const directDependencies = [...members].flatMap((member) => {
    const memberName = asString(getTable(readManifest(member), 'package').name) ?? '';
    const lockedMember = cratesByName.get(memberName)?.find(({ resolution }) => resolution.origin.kind === 'local');
    return listDeclaredDependencies(member, root).map((declared) => {
      const releases = cratesByName.get(declared.name)?.map(({ resolution }) => resolution) ?? [];
      const referencedReleases = releases.filter(({ name, version }) =>
        lockedMember?.references.some((reference) => `${name} ${version} `.startsWith(`${reference.split(' (')[0]} `)),
      );
      const candidates = referencedReleases.length > 0 ? referencedReleases : releases;
      const range = toNpmRange(declared.range ?? '*');
      const locked =
        referencedReleases.length === 1
          ? referencedReleases[0]
          : candidates.findLast(({ version = '' }) => satisfies(version, range));
      // Only the manifest has the path of a local crate.
      return { ...declared, ...locked, ...(declared.origin.kind === 'local' && { origin: declared.origin }) };
    });
  });
  // Cargo sorts the versions of a crate in ascending order.
  const lockedCrates = [...cratesByName.values()].flatMap((crates) => crates.toReversed());
  return [...directDependencies, ...lockedCrates.map(({ resolution }) => toIndirectDependency(resolution, root))];
}
