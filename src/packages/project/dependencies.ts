// Finds the manifests of a project, and validates what each ecosystem's reader returns from them.
import { resolve } from 'node:path';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { isValidPackageName, isValidVersion, normalizePackageName } from '../package-url.ts';
import { PACKAGE_TYPES, type PackageType } from '../types.ts';
import { isRepositoryRoot, listAncestorDirectories, listEntries, listProjectSubdirectories } from './directories.ts';
import { normalizeOrigin, stripUserInfoAndQuery } from './origin.ts';
import { ProjectFileError } from './project-files.ts';
import type { Dependency, ProjectDependency, ReadDependencies, ReadOptions } from './types.ts';

const MAX_NAME_LENGTH = 214;
const MAX_VERSION_LENGTH = 128;

interface ManifestFormat {
  type: PackageType;
  fileName: RegExp;
  loadReader(): Promise<ReadDependencies>;
}

const MANIFEST_FORMATS: ManifestFormat[] = [
  {
    type: 'npm',
    fileName: /^package\.json$/,
    loadReader: async () => (await import('./npm/npm-project.ts')).readNpmDependencies,
  },
  {
    type: 'pypi',
    fileName: /^(?:pyproject\.toml|pylock\.toml|(?:[\w-]+[-_])?requirements[\w.-]*\.txt)$/,
    loadReader: async () => (await import('./python/python-project.ts')).readPythonDependencies,
  },
  {
    type: 'cargo',
    fileName: /^Cargo\.toml$/,
    loadReader: async () => (await import('./cargo.ts')).readCargoDependencies,
  },
  {
    type: 'golang',
    fileName: /^go\.(?:mod|work)$/,
    loadReader: async () => (await import('./go.ts')).readGoDependencies,
  },
  {
    type: 'maven',
    fileName: /^pom\.xml$/,
    loadReader: async () => (await import('./maven/maven-project.ts')).readMavenDependencies,
  },
  {
    type: 'maven',
    fileName: /^(?:(?:build|settings)\.gradle(?:\.kts)?|gradle\.lockfile)$/,
    loadReader: async () => (await import('./maven/gradle-project.ts')).readGradleDependencies,
  },
];

/** Yields the nearest manifest of each format, then, in a repository's root, those in `frontend/` or `services/api/`. */
function* findManifests(
  projectDirectory: string,
  formats: ManifestFormat[],
): Generator<[ManifestFormat, directory: string]> {
  const fileNames = new Map<string, string[]>();
  const hasManifest = (directory: string, { fileName }: ManifestFormat): boolean =>
    fileNames.getOrInsertComputed(directory, () => listEntries(directory, 'file')).some((name) => fileName.test(name));
  const ancestors = listAncestorDirectories(projectDirectory);
  for (const format of formats) {
    const directory = ancestors.find((ancestor) => hasManifest(ancestor, format));
    if (directory) yield [format, directory];
  }
  if (!isRepositoryRoot(projectDirectory)) return;
  const children = listProjectSubdirectories(projectDirectory);
  for (const directory of [...children, ...children.flatMap(listProjectSubdirectories)])
    for (const format of formats) if (hasManifest(directory, format)) yield [format, directory];
}

/** Yields the dependencies of each workspace once. */
async function* readWorkspaces(
  projectDirectory: string,
  type: PackageType,
  options: ReadOptions,
): AsyncGenerator<Dependency[]> {
  const formats = MANIFEST_FORMATS.filter((format) => format.type === type);
  const readDirectories = new Set<string>();
  for (const [format, directory] of findManifests(resolve(projectDirectory), formats)) {
    if (readDirectories.has(directory)) continue;
    const dependencies = await (await format.loadReader())(directory, options);
    for (const dependency of dependencies) readDirectories.add(dependency.directory);
    yield dependencies;
    // A workspace at the top declares what belongs to the project. Other manifests below it are fixtures or tools.
    const isWorkspace = dependencies.some((dependency) => dependency.directory !== directory);
    if (isWorkspace && directory === resolve(projectDirectory)) return;
  }
}

/** Names and versions become parts of paths, URLs and prompts. Returns undefined if the name is invalid. */
function validateDependency(type: PackageType, dependency: Dependency): ProjectDependency | undefined {
  const { name, alias, version, origin, archiveUrl } = dependency;
  const isValidName = (text = ''): boolean => text.length <= MAX_NAME_LENGTH && isValidPackageName(type, text);
  if (!isValidName(name)) return undefined;
  return {
    ...dependency,
    type,
    alias: alias !== name && isValidName(alias) ? alias : undefined,
    version: version && version.length <= MAX_VERSION_LENGTH && isValidVersion(version) ? version : undefined,
    origin: normalizeOrigin(type, origin),
    archiveUrl: archiveUrl && stripUserInfoAndQuery(archiveUrl),
  };
}

async function catchFileError<T>(readFiles: () => Promise<T>): Promise<Result<T>> {
  try {
    return createSuccess(await readFiles());
  } catch (error) {
    if (!(error instanceof ProjectFileError)) throw error;
    return createFailure('bad_reply', error.message, "Repair that file, which determines the project's versions.");
  }
}

/** crates.io treats `-` and `_` as equal, and the package URL specification lowercases Go paths. */
function getNameKey(type: PackageType, name: string): string {
  if (type === 'cargo') return name.toLowerCase().replaceAll('_', '-');
  return type === 'golang' ? name.toLowerCase() : name;
}

export interface DependencyMatch {
  /** Its `name` differs from the requested one if that is an alias. */
  dependency: ProjectDependency;
  /** The other versions of the package in the same workspace. */
  otherVersions: string[];
}

/** Returns the release of `name` that code in `projectDirectory` uses, or undefined if the project has none. */
export function findProjectDependency(
  projectDirectory: string,
  type: PackageType,
  name: string,
  options: ReadOptions = {},
): Promise<Result<DependencyMatch | undefined>> {
  const key = getNameKey(type, normalizePackageName(type, name));
  const isMatch = (candidate?: string): boolean =>
    candidate?.length === key.length && getNameKey(type, candidate) === key;
  return catchFileError(async () => {
    for await (const dependencies of readWorkspaces(projectDirectory, type, options)) {
      const firstMatch =
        dependencies.find(({ name, alias, isDirect }) => isDirect && isMatch(alias ?? name)) ??
        dependencies.find(({ name, alias }) => isMatch(name) || isMatch(alias));
      const dependency = firstMatch && validateDependency(type, firstMatch);
      if (!dependency) continue;
      const versions = new Set(dependencies.map(({ name, version }) => (name === dependency.name && version) || ''));
      const otherVersions = [...versions].filter(
        (version) => version !== dependency.version && isValidVersion(version),
      );
      return { dependency, otherVersions };
    }
    return undefined;
  });
}

export interface DependencyList {
  /** One entry for each manifest that declares a dependency. */
  dependencies: ProjectDependency[];
  /** A message for each ecosystem whose files cannot be read. */
  errors: string[];
}

export async function listDirectDependencies(projectDirectory: string): Promise<DependencyList> {
  const list: DependencyList = { dependencies: [], errors: [] };
  for (const type of PACKAGE_TYPES) {
    const result = await catchFileError(async () => {
      for await (const dependencies of readWorkspaces(projectDirectory, type, {})) {
        for (const candidate of dependencies) {
          const dependency = candidate.isDirect && validateDependency(type, candidate);
          if (dependency) list.dependencies.push(dependency);
        }
      }
    });
    if (!result.ok) list.errors.push(result.message);
  }
  return list;
}
