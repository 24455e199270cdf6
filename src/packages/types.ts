export const PACKAGE_TYPES = ['npm', 'pypi', 'cargo', 'golang', 'maven'] as const;
export type PackageType = (typeof PACKAGE_TYPES)[number];

/** A parsed package URL (ECMA-427). */
export interface PackageUrl {
  type: PackageType;
  /** As the ecosystem writes it: `@scope/name`, a Go module path, `GROUP:ARTIFACT`. PyPI names follow PEP 503. */
  name: string;
  /** An exact version, a tag such as `latest`, or a range of releases as `A..B`. */
  version?: string | undefined;
  /** A file, directory, heading or declaration in the package. */
  subpath?: string | undefined;
}

/**
 * Who may know about a package.
 * - `public`: it is on the ecosystem's public registry.
 * - `mirror`: it is installed, or on a registry that replaces the public one, so it may be either.
 * - `private`: it needs credentials, is local, or is assigned to another registry.
 */
export type Privacy = 'public' | 'mirror' | 'private';

export interface Withdrawal {
  kind: 'deprecated' | 'yanked' | 'retracted' | 'relocated';
  /** The publisher's text. May be empty. */
  message: string;
}

/** The release that a fetch result comes from. */
export interface PackageDetails {
  type: PackageType;
  name: string;
  version: string;
  /** Why this version was chosen. `range` is the latest that the project's manifest allows. */
  versionSource: 'requested' | 'installed' | 'locked' | 'range' | 'latest';
  textSource: 'installed' | 'archive';
  /** Known only if the registry was asked, which it is not for an installed copy. */
  withdrawal: Withdrawal | null;
}
