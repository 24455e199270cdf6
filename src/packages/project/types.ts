import type { PackageType } from '../types.ts';

/** Where a project's files say that a package comes from. Every URL and path is untrusted. */
export type DependencyOrigin =
  /** The public registry, or whichever registry the package manager is configured to use. */
  | { kind: 'default' }
  /** Another registry. `url` is absent if the files only name it. */
  | { kind: 'registry'; url?: string | undefined }
  | { kind: 'local'; path?: string | undefined }
  | { kind: 'git' | 'url'; url: string };

export const DEFAULT_ORIGIN: DependencyOrigin = { kind: 'default' };

/** What a lockfile or manifest records about one release. */
export interface Resolution {
  /** The published name. */
  name: string;
  /** Absent if the project only declares a range. */
  version?: string | undefined;
  origin: DependencyOrigin;
  /** The absolute path of the file that gave the version. */
  file: string;
  archiveUrl?: string | undefined;
  /** Subresource Integrity strings for npm, `sha256:HEX` for PyPI and crates, `h1:BASE64` for Go. */
  checksums?: string[] | undefined;
}

/** A dependency as an ecosystem's reader returns it, before validation. */
export interface Dependency extends Resolution {
  /** The name that the project's code uses, if it is not `name`. */
  alias?: string | undefined;
  /** The requirement as the manifest states it. */
  range?: string | undefined;
  /** The directory of the manifest that declares it, or of the lockfile for an indirect dependency. */
  directory: string;
  isDirect: boolean;
  isDevelopment: boolean;
}

export interface ProjectDependency extends Dependency {
  type: PackageType;
}

export interface ReadOptions {
  /** Downloads a parent POM or BOM that is in no local repository. Without it, the versions in that POM are unknown. */
  fetchPom?: ((name: string, version: string) => Promise<string | undefined>) | undefined;
}

/**
 * Returns the dependencies of the manifest in `directory`, in order of precedence: its own, those of the other members
 * of its workspace, then the indirect ones. Throws a `ProjectFileError` for an invalid file.
 */
export type ReadDependencies = (directory: string, options: ReadOptions) => Dependency[] | Promise<Dependency[]>;

export const toIndirectDependency = (resolution: Resolution, directory: string): Dependency => ({
  ...resolution,
  directory,
  isDirect: false,
  isDevelopment: false,
});
