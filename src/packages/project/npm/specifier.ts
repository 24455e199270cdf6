// What all npm lockfiles share: the syntax of a dependency specifier and of a tarball URL.
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { DEFAULT_ORIGIN, type DependencyOrigin, type Resolution } from '../types.ts';

export interface NpmLockfile {
  /** Every release in the lockfile. */
  resolutions: Resolution[];
  /**
   * Returns the release that `alias` resolves to in a workspace member.
   * @param memberPath Relative to the lockfile. Empty for the root.
   */
  resolveDependency(memberPath: string, alias: string, specifier: string): Resolution | undefined;
}

/** Also bounds the recursion into nested specifiers. */
const MAX_SPECIFIER_LENGTH = 2_000;
const EXACT_VERSION = /^[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/;
const LOCAL_SPECIFIER = /^(?:(?:file|link|portal|workspace|exec|root):|(?=\.{1,2}[\\/]|[\\/]|~\/))(.*)/;
const GIT_SPECIFIER =
  /^(?:git(?:\+\w+)?:|git@|ssh:|github:|gitlab:|bitbucket:|gist:|[\w.-]+\/[\w.-]+(?:#|$))|\.git(?:#|$)/;

/** Splits `NAME@SPECIFIER`, where the name may have a scope. */
export function splitDescriptor(descriptor: string): [name: string, specifier: string] {
  const index = descriptor.indexOf('@', 1);
  return index < 0 ? [descriptor, ''] : [descriptor.slice(0, index), descriptor.slice(index + 1)];
}

/** A registry serves its tarballs at `REGISTRY/NAME/-/FILE`. Any other URL is a dependency on that URL. */
function getTarballOrigin(name: string, url: string): DependencyOrigin {
  const index = url.replace(/%2f/gi, '/').lastIndexOf(`/${name}/-/`);
  if (index >= 0) return { kind: 'registry', url: url.slice(0, index + 1) };
  // The layout of GitHub Packages.
  const [, registryUrl] = /^(https:\/\/[^/]+\/)download\/@/.exec(url) ?? [];
  return registryUrl ? { kind: 'registry', url: registryUrl } : { kind: 'url', url };
}

/**
 * Interprets a specifier of a manifest, or the resolved form that a lockfile stores.
 * @param directory The base of relative paths.
 */
export function parseSpecifier(name: string, specifier: string, directory: string): Omit<Resolution, 'file'> {
  if (specifier.length > MAX_SPECIFIER_LENGTH) return { name, origin: { kind: 'registry' } };
  // Yarn's forms: `patch:DESCRIPTOR#FILE`, and `SPECIFIER::PARAMETERS`.
  const [, patchedDescriptor] = /^patch:([^#]*)/.exec(specifier) ?? [];
  if (patchedDescriptor) return parseSpecifier(...splitDescriptor(percentDecode(patchedDescriptor)), directory);
  const [, reference, parameters] = /^(.+?)::([a-z_].*)/.exec(specifier) ?? [];
  if (reference)
    return parseSpecifier(name, new URLSearchParams(parameters).get('__archiveUrl') ?? reference, directory);
  if (specifier.startsWith('npm:')) {
    const target = specifier.slice('npm:'.length);
    // Yarn writes `npm:RANGE` for a dependency that is not an alias.
    const isAlias = target.includes('@', 1) || /^(?:@|(?!latest$|next$|x$|v\d)[a-z])/i.test(target);
    return isAlias ? parseSpecifier(...splitDescriptor(target), directory) : parseSpecifier(name, target, directory);
  }
  const localPath = LOCAL_SPECIFIER.exec(specifier)?.[1];
  if (localPath !== undefined) {
    const isRange = specifier.startsWith('workspace:') && /^[*^~\d<>=]/.test(localPath);
    return { name, origin: { kind: 'local', path: isRange ? undefined : resolve(directory, localPath) } };
  }
  if (GIT_SPECIFIER.test(specifier)) return { name, origin: { kind: 'git', url: specifier } };
  if (/^https?:/.test(specifier)) {
    const origin = getTarballOrigin(name, specifier);
    return { name, origin, archiveUrl: specifier.replace(/#.*/, '') };
  }
  // Another protocol, such as `jsr:`, does not refer to the npm package of that name.
  if (/^(?!catalog:)[a-z]+:/.test(specifier)) return { name, origin: { kind: 'registry' } };
  return { name, version: EXACT_VERSION.exec(specifier.trim())?.[1], origin: DEFAULT_ORIGIN };
}

export const splitIntegrity = (integrity: unknown): string[] | undefined =>
  typeof integrity === 'string' && integrity ? integrity.split(' ') : undefined;
