// Chooses a package's version and source: the installed copy, else the release archive from its registry.
import { statSync } from 'node:fs';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../core/result.ts';
import type { Runtime } from '../runtime.ts';
import type { FileSelection, PackageFiles } from './contents/package-files.ts';
import { readInstalledFiles } from './contents/read-installed.ts';
import { countChars, indexFilesTask } from './contents/worker-tasks.ts';
import type { PackageIndex } from './documents/index-files.ts';
import type { Ecosystem, InstalledCopy, Manifest } from './ecosystems/ecosystem.ts';
import { loadEcosystem } from './ecosystems/load-ecosystem.ts';
import { buildPackageCacheKey, MINUTE_MS, RELEASE_TTL_MS } from './package-cache.ts';
import { isValidVersion } from './package-url.ts';
import { type DependencyMatch, findProjectDependency } from './project/dependencies.ts';
import { ProjectFileError } from './project/project-files.ts';
import type { ProjectDependency } from './project/types.ts';
import { buildRequestKey, fetchReleaseFiles, locateRelease, type RegistryRequest } from './registries/fetch-package.ts';
import { type Registry, resolveRegistries } from './registries/registry-client.ts';
import type { PackageDetails, PackageType, PackageUrl, Privacy, Withdrawal } from './types.ts';

export interface LoadOptions {
  noCache?: boolean | undefined;
  /** Without a version in the URL or the project, selects the latest one that satisfies this requirement. */
  range?: string | undefined;
  ignoresProjectVersion?: boolean;
  /** Where to search for an installed copy, instead of the project directory. */
  directory?: string | undefined;
  /** Returns false to forbid a request to `registry`. */
  canUseRegistry?: (registry: Registry) => boolean;
}

interface PackageContents extends PackageFiles, PackageIndex {
  manifest: Manifest;
  isVerified?: boolean;
  supplementError?: string;
  isFromCache?: boolean;
}

export interface LoadedPackage extends PackageContents {
  type: PackageType;
  name: string;
  version: string;
  versionSource: PackageDetails['versionSource'];
  projectMatch: DependencyMatch | undefined;
  /** Undefined if the files come from a registry. */
  installedCopy?: InstalledCopy;
  registry?: Registry;
  privacy: Privacy;
  withdrawal?: Withdrawal | undefined;
  commit?: string | undefined;
  fetchedAt: string;
  readFiles(selection: FileSelection, call: CallContext): Promise<Result<PackageFiles>>;
}

type PackageSource = Omit<LoadedPackage, keyof PackageContents> & {
  /** Identifies the files. */
  cacheKey: string;
  extraFiles: Record<string, string> | undefined;
};

/** An installed copy can be patched in place, and a local one is being edited. */
const INSTALLED_TTL_MS = 10 * MINUTE_MS;

/** Reads and indexes a package once for all concurrent and later calls. */
async function loadContents(
  source: PackageSource,
  ecosystem: Ecosystem,
  noCache: boolean,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LoadedPackage>> {
  const { cacheKey, name, version, installedCopy, extraFiles = {} } = source;
  const cached = noCache ? undefined : runtime.packageCache.get<PackageContents>(cacheKey);
  if (cached) return createSuccess({ ...source, ...cached, isFromCache: true });
  const contents = await runtime.pendingFetches.runShared(`${cacheKey} ${noCache}`, call, async (sharedCall) => {
    const read = await source.readFiles('indexed', sharedCall);
    if (!read.ok) return read;
    const files = new Map([...read.value.files, ...Object.entries(extraFiles)]);
    const index = await runtime.workers.runTask(indexFilesTask, files, sharedCall);
    if (!index.ok) return index;
    const paths = [...new Set([...read.value.paths, ...files.keys()])];
    const manifest = ecosystem.parseManifest(name, version, files);
    const value: PackageContents = { ...read.value, ...index.value, paths, files, manifest };
    if (!installedCopy?.isLocal && !value.supplementError)
      runtime.packageCache.set(cacheKey, value, countChars(files), installedCopy ? INSTALLED_TTL_MS : RELEASE_TTL_MS);
    return createSuccess(value);
  });
  return contents.ok ? createSuccess({ ...source, ...contents.value }) : contents;
}

function createUnpublishedFailure(name: string, source: string): Failure {
  const message = `The project takes ${name} from ${source}, and this version is not installed. No registry was asked, because a package of that name there may be someone else's.`;
  return createFailure('unsupported', message, 'Omit the version, or ask the user to install the dependencies.');
}

/** Returns the registries that may be asked about a package, or a failure if none may learn its name. */
export async function findRegistries(
  { type, name }: PackageUrl,
  dependency: ProjectDependency | undefined,
  { config, projectDirectory }: Runtime,
): Promise<Result<Registry[]>> {
  const origin = dependency?.origin ?? { kind: 'default' };
  if (origin.kind === 'registry' && !origin.url) return createUnpublishedFailure(name, 'a registry that it only names');
  if (origin.kind !== 'default' && origin.kind !== 'registry')
    return createUnpublishedFailure(name, `a ${origin.kind} source`);
  const { selectRegistries } = await loadEcosystem(type);
  return resolveRegistries(type, selectRegistries, { name, config, projectDirectory, dependency });
}

/** Looks up a package in the project's manifests and lockfiles. Sends no request, except for a missing parent POM. */
export async function findProjectMatch(
  { type, name }: PackageUrl,
  runtime: Runtime,
  call?: CallContext,
): Promise<Result<DependencyMatch | undefined>> {
  if (!runtime.projectDirectory) return createSuccess(undefined);
  const fetchPom = async (pomName: string, version: string): Promise<string | undefined> => {
    const registries = await findRegistries({ type, name: pomName }, undefined, runtime);
    if (!registries.ok || !call) return undefined;
    const ecosystem = await loadEcosystem(type);
    const query = { type, name: pomName, version, range: undefined, lockedChecksums: [] };
    const pom = await locateRelease(
      { ...query, ecosystem, registries: registries.value, noCache: false },
      runtime,
      call,
    );
    return pom.ok ? pom.value.release.extraFiles?.['pom.xml'] : undefined;
  };
  const match = await findProjectDependency(runtime.projectDirectory, type, name);
  const isUnresolved = type === 'maven' && call && match.ok && match.value && !match.value.dependency.version;
  return isUnresolved ? findProjectDependency(runtime.projectDirectory, type, name, { fetchPom }) : match;
}

function normalizeVersion({ type, version }: PackageUrl): string | undefined {
  if (type === 'golang') return version?.replace(/^(?=\d+(?:\.|$))/, 'v');
  return type === 'maven' ? version : version?.replace(/^v(?=\d+\.)/, '');
}

async function findSource(
  packageUrl: PackageUrl,
  ecosystem: Ecosystem,
  options: LoadOptions,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<PackageSource>> {
  const { type } = packageUrl;
  const requestedVersion = normalizeVersion(packageUrl);
  const { projectDirectory } = runtime;
  const findCopy = (name: string, version?: string, dependency?: ProjectDependency): InstalledCopy | undefined => {
    const directory = options.directory ?? dependency?.directory ?? projectDirectory;
    const copy = projectDirectory && directory && ecosystem.findInstalledCopy({ name, version, directory, dependency });
    return copy && isValidVersion(copy.version) ? copy : undefined;
  };
  const describeCopy = (copy: InstalledCopy, name: string, projectMatch?: DependencyMatch): Result<PackageSource> => {
    const isLocked = projectMatch && !ecosystem.installsIntoProject;
    return createSuccess({
      type,
      name: copy.name ?? name,
      version: copy.version,
      versionSource: requestedVersion ? 'requested' : isLocked ? 'locked' : 'installed',
      projectMatch,
      installedCopy: copy,
      privacy: copy.isLocal || (projectMatch?.dependency.origin.kind ?? 'default') !== 'default' ? 'private' : 'mirror',
      fetchedAt: new Date().toISOString(),
      cacheKey: buildPackageCacheKey(
        runtime,
        name,
        copy.version,
        copy.path,
        statSync(copy.path, { throwIfNoEntry: false })?.ctimeMs,
      ),
      extraFiles: copy.extraFiles,
      readFiles: (selection, readCall) => readInstalledFiles(type, copy, selection, runtime, readCall),
    });
  };

  // A large lockfile takes longer to parse than the rest of the call, and the installed copy takes precedence over it.
  const usesProjectVersion = !requestedVersion && !options.ignoresProjectVersion;
  const importedCopy = ecosystem.installsIntoProject ? findCopy(packageUrl.name) : undefined;
  if (importedCopy && (usesProjectVersion || requestedVersion === importedCopy.version))
    return describeCopy(importedCopy, packageUrl.name);

  const match = await findProjectMatch(packageUrl, runtime, requestedVersion ? undefined : call);
  if (!match.ok) return match;
  const dependency = match.value?.dependency;
  const name = dependency?.name ?? packageUrl.name;
  const version = usesProjectVersion ? dependency?.version : requestedVersion;
  const memberCopy =
    usesProjectVersion && ecosystem.installsIntoProject ? findCopy(name, undefined, dependency) : undefined;
  const copy = memberCopy ?? (version || usesProjectVersion ? findCopy(name, version, dependency) : undefined);
  if (copy) return describeCopy(copy, name, match.value);

  if (importedCopy?.isLocal) return createUnpublishedFailure(name, 'a local source');
  const registries = await findRegistries({ type, name }, dependency, runtime);
  if (!registries.ok) return registries;
  if (!registries.value.every(options.canUseRegistry ?? Boolean))
    return createFailure('denied', `${name} is not installed.`);
  const range = version ? undefined : (options.range ?? dependency?.range);
  const request: RegistryRequest = {
    type,
    name,
    version: version === 'latest' ? undefined : version,
    range,
    lockedChecksums: (version && version === dependency?.version && dependency.checksums) || [],
    ecosystem,
    registries: registries.value,
    noCache: options.noCache ?? false,
  };
  const located = await locateRelease(request, runtime, call);
  if (!located.ok) return located;
  const { release, registryIndex, privacy, fetchedAt } = located.value;
  const projectSource = version ? 'locked' : range ? 'range' : 'latest';
  return createSuccess({
    type,
    name,
    version: release.version,
    versionSource: requestedVersion ? (requestedVersion === 'latest' ? 'latest' : 'requested') : projectSource,
    projectMatch: match.value,
    registry: registries.value[registryIndex] as Registry,
    privacy,
    withdrawal: release.withdrawal,
    commit: release.commit,
    fetchedAt,
    cacheKey: buildRequestKey(request, runtime, 'contents', release.version),
    extraFiles: release.extraFiles,
    readFiles: (selection, readCall) => fetchReleaseFiles(request, located.value, selection, runtime, readCall),
  });
}

/** Loads the version in `packageUrl`. Without one, loads the project's version, else the latest. */
export async function loadPackage(
  packageUrl: PackageUrl,
  runtime: Runtime,
  call: CallContext,
  options: LoadOptions = {},
): Promise<Result<LoadedPackage>> {
  const ecosystem = await loadEcosystem(packageUrl.type);
  const source = await findSource(packageUrl, ecosystem, options, runtime, call).catch((error) => {
    // The user's configuration, which locates the ecosystem's cache, is unreadable.
    if (error instanceof ProjectFileError)
      return createFailure('unsupported', error.message, 'Ask the user to repair it.');
    throw error;
  });
  return source.ok ? loadContents(source.value, ecosystem, options.noCache ?? false, runtime, call) : source;
}
