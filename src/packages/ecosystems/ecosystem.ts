import type { Result } from '../../core/result.ts';
import type { ProjectDependency } from '../project/types.ts';
import type { SelectRegistries } from '../registries/registry-access.ts';
import type { RegistryClient } from '../registries/registry-client.ts';
import type { Withdrawal } from '../types.ts';

export interface InstalledQuery {
  name: string;
  /** Undefined accepts the version that the project would import, if the ecosystem installs into projects. */
  version: string | undefined;
  /** Where the search upward starts. */
  directory: string;
  dependency: ProjectDependency | undefined;
}

export interface InstalledCopy {
  /** The published name, if the package is installed under an alias. */
  name?: string | undefined;
  version: string;
  /** A directory, or an archive if `archivePrefix` is set. */
  path: string;
  /** Matches the part of each entry's path that precedes the package's root. */
  archivePrefix?: string;
  /** The package's files, if it shares its directory with others. */
  filePaths?: string[];
  /** A workspace member, or a linked or editable package. Its files can change at any time. */
  isLocal?: boolean;
  /** Files that are installed beside the archive, by the path under which to list them. */
  extraFiles?: Record<string, string>;
}

export interface ReleaseArchive {
  url: string;
  /** As `ALGORITHM-BASE64`, `ALGORITHM:HEX` or Go's `h1:BASE64`. */
  checksum: string | undefined;
  /** Matches the part of each entry's path that precedes the package's root. A string, because it is stored. */
  prefix?: string;
  /** It only supplies the manual and the changelog that the first archive lacks. */
  isSupplement?: boolean;
}

export interface Release {
  version: string;
  archives: ReleaseArchive[];
  withdrawal?: Withdrawal | undefined;
  /** The commit from which the release was built. */
  commit?: string | undefined;
  extraFiles?: Record<string, string>;
}

export interface VersionList {
  versions: string[];
  /** Versions that exist, but that "latest" and a range must not select. */
  withdrawnVersions?: string[];
}

/** A package that documents part of another one's API. */
export interface RelatedPackage {
  name: string;
  /** A requirement in the ecosystem's syntax. */
  range: string;
}

/** What a package's own files say about it. */
export interface Manifest {
  description?: string | undefined;
  /** The publisher's unchecked claim. */
  repositoryUrl?: string | undefined;
  /** The package's directory in the repository. */
  repositoryDirectory?: string | undefined;
  /** A commit or tag. */
  revision?: string | undefined;
  isPrivate?: boolean;
  relatedPackages: RelatedPackage[];
}

export interface Ecosystem {
  /** Whether an installed copy shows which version a project uses. A cache that all projects share does not. */
  installsIntoProject?: boolean;
  findInstalledCopy(query: InstalledQuery): InstalledCopy | undefined;
  selectRegistries: SelectRegistries;
  /** Fails with `not_found` if the registry does not have the package. */
  listVersions(name: string, client: RegistryClient): Promise<Result<VersionList>>;
  /** Whether `fetchRelease` accepts `latest`. Otherwise the latest version is taken from `listVersions`. */
  hasLatestTag?: boolean;
  /**
   * Fails with `not_found` if the registry does not have the version.
   * @param lockedChecksums If a release has several files, those with one of these checksums are preferred.
   */
  fetchRelease(
    name: string,
    version: string,
    client: RegistryClient,
    lockedChecksums: string[],
  ): Promise<Result<Release>>;
  parseManifest(name: string, version: string, files: Map<string, string>): Manifest;
}

/** The single directory that contains the files of a tarball. */
export const ROOT_DIRECTORY_PREFIX = '^[^/]+/';
