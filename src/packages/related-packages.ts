import { realpathSync } from 'node:fs';
import type { CallContext } from '../core/call-context.ts';
import type { Failure, Result } from '../core/result.ts';
import type { Runtime } from '../runtime.ts';
import type { RelatedPackage } from './ecosystems/ecosystem.ts';
import { loadEcosystem } from './ecosystems/load-ecosystem.ts';
import { findProjectMatch, findRegistries, type LoadedPackage, type LoadOptions, loadPackage } from './load-package.ts';
import { isValidPackageName, isValidVersion } from './package-url.ts';
import type { Registry } from './registries/registry-client.ts';
import { compileRange } from './select-version.ts';

const MAX_RELATED_PACKAGES = 8;
const MAX_DEPTH = 3;

export interface RelatedPackages {
  packages: LoadedPackage[];
  /** The packages that exist or may exist, but could not be loaded. */
  failures: { name: string; failure: Failure }[];
}

/** Returns the registry that the package came from or, for an installed copy, would come from. */
export async function findHomeRegistry(loaded: LoadedPackage, runtime: Runtime): Promise<Registry | undefined> {
  if (loaded.registry) return { ...loaded.registry, privacy: loaded.privacy };
  if (loaded.installedCopy?.isLocal || loaded.manifest.isPrivate) return undefined;
  const match = await findProjectMatch(loaded, runtime);
  // A package that no manifest or lockfile lists may have been installed from anywhere.
  if (match.ok && !match.value && (await loadEcosystem(loaded.type)).installsIntoProject) return undefined;
  const registries = match.ok ? await findRegistries(loaded, match.value?.dependency, runtime) : match;
  const [registry] = registries.ok ? registries.value : [];
  // A public registry also hosts private packages, under a scope and behind the user's token.
  const mayNeedToken = loaded.name.startsWith('@') && registry?.access.getAuthorization(registry.url) !== undefined;
  return registry && mayNeedToken ? { ...registry, privacy: 'private' } : registry;
}

/** Prefers the project's version of the package, if the range allows it. */
async function loadRelatedPackage(
  { name, range }: RelatedPackage,
  parent: LoadedPackage,
  options: LoadOptions,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LoadedPackage>> {
  const { type, installedCopy } = parent;
  // Node resolves a dependency from the real location of the importing package.
  const directory = type === 'npm' && installedCopy ? realpathSync.native(installedCopy.path) : undefined;
  const loadOptions = { ...options, range, directory };
  const pinnedVersion = type === 'maven' ? range : range.match(/^==? ?(\d+\.\d+\.[\w.+-]+)$/)?.[1];
  if (pinnedVersion) return loadPackage({ type, name, version: pinnedVersion }, runtime, call, loadOptions);
  const projectCopy = await loadPackage({ type, name }, runtime, call, loadOptions);
  // The installed type declarations are those that the project compiles against, whatever their version.
  if (!projectCopy.ok || (installedCopy && projectCopy.value.versionSource === 'installed')) return projectCopy;
  if ((await compileRange(type, range))(projectCopy.value.version)) return projectCopy;
  return loadPackage({ type, name }, runtime, call, { ...loadOptions, ignoresProjectVersion: true });
}

/**
 * Loads the packages that document the API of `root`: its type declarations, and the packages that it re-exports.
 * @param canDownload False loads only installed copies.
 */
export async function loadRelatedPackages(
  root: LoadedPackage,
  canDownload: boolean,
  runtime: Runtime,
  call: CallContext,
): Promise<RelatedPackages> {
  const result: RelatedPackages = { packages: [], failures: [] };
  if (root.manifest.relatedPackages.length === 0) return result;
  const home = canDownload ? await findHomeRegistry(root, runtime) : undefined;
  // These names derive from the root's, so they go only where its own name may go.
  const canUseRegistry = ({ url, privacy }: Registry): boolean =>
    home?.privacy === 'public' || (home?.url.href === url.href && privacy !== 'public');
  const seenNames = new Set([root.name]);
  const isNewPackage = ({ name, range }: RelatedPackage): boolean =>
    isValidPackageName(root.type, name) &&
    (root.type !== 'maven' || isValidVersion(range)) &&
    seenNames.size <= MAX_RELATED_PACKAGES &&
    seenNames.size < seenNames.add(name).size;

  const loadChildren = async (parent: LoadedPackage, depth: number): Promise<void> => {
    const children = parent.manifest.relatedPackages.filter(isNewPackage).map(async (related) => {
      const loaded = await loadRelatedPackage(related, parent, { canUseRegistry }, runtime, call);
      if (!loaded.ok) {
        const isAbsent = ['not_found', 'denied', 'unsupported', 'no_text'].includes(loaded.reason);
        if (!isAbsent) result.failures.push({ name: related.name, failure: loaded });
        return;
      }
      result.packages.push(loaded.value);
      if (depth < MAX_DEPTH) await loadChildren(loaded.value, depth + 1);
    });
    await Promise.all(children);
  };
  await loadChildren(root, 1);
  result.packages.sort((a, b) => (a.name < b.name ? -1 : 1));
  return result;
}
