// Collects a package's release notes from its archive, then its repository at the release tag, then GitHub's releases.
import { posix } from 'node:path';
import type { CallContext } from '../../core/call-context.ts';
import type { Failure } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import { convertProse } from '../documents/index-files.ts';
import { compareByDepth, findReadmePath, isChangelogPath } from '../documents/select-files.ts';
import type { LoadedPackage } from '../load-package.ts';
import { loadRepositoryFiles } from '../repository.ts';
import { parseChangelogLines } from './changelog-lines.ts';
import { loadGitHubReleases } from './github-releases.ts';
import { parseReleases, type ReleaseSection } from './parse-releases.ts';
import { hasRelease, selectReleases } from './release-range.ts';
import { compareVersions } from './version-order.ts';

const MAX_REPOSITORY_FILES = 6;
/** One file for each release, as in `docs/releases/4.2.1.txt`. */
const RELEASE_FILE =
  /(?:^|\/)(?:releases?|change(?:s|logs?)|whats-?new|release[-_]?notes)\/(?:[a-z]+[-_])?v?(\d+(?:\.\d+)+\w*)\.[a-z]+$/i;
/** A changelog in any other directory belongs to another package, or to bundled code. */
const DOCUMENTATION_DIRECTORY =
  /^(?:(?:docs?|documentation|website|site|content|source|en|about|meta|changelogs?|release[-_]?notes)\/)*[^/]+$/i;

export interface ReleaseNotes {
  /** Also those outside the range, which show how far the notes reach. */
  releases: ReleaseSection[];
  /** Where the releases in the range come from. */
  sources: string[];
  /** The sources that may have more, but could not be read. */
  failures: Failure[];
  /** Why the repository has no notes to offer. */
  unavailableReason?: string;
}

/** Returns the changelogs among `paths`: those in the package's `directory` if it has any, else those at the root. */
function selectChangelogPaths(paths: string[], directory = ''): string[] {
  const selectInside = (prefix: string): string[] =>
    paths.filter(
      (path) =>
        path.startsWith(prefix) && isChangelogPath(path) && DOCUMENTATION_DIRECTORY.test(path.slice(prefix.length)),
    );
  const ownPaths = directory ? selectInside(posix.join(directory, '/')) : [];
  return (ownPaths.length > 0 ? ownPaths : selectInside('')).sort(compareByDepth);
}

export async function loadReleaseNotes(
  loaded: LoadedPackage,
  from: string,
  runtime: Runtime,
  call: CallContext,
): Promise<ReleaseNotes> {
  const { type, name, version, files, manifest } = loaded;
  const range = { type, from, to: version };
  const notes: ReleaseNotes = { releases: [], sources: [], failures: [] };
  /** The first source that has a version supplies it. */
  function addReleases(source: string, releases: ReleaseSection[]): void {
    const knownVersions = new Set(notes.releases.map((release) => release.version.replace(/(?:\.0)+$/, '')));
    const newReleases = releases.filter((release) => !knownVersions.has(release.version.replace(/(?:\.0)+$/, '')));
    notes.releases = notes.releases.concat(newReleases);
    if (selectReleases(newReleases, range).length > 0) notes.sources.push(source);
  }
  const addChangelog = (source: string, text = ''): void =>
    addReleases(source, parseReleases(text, { packageName: name }));
  const isComplete = (): boolean =>
    hasRelease(notes.releases, type, version) &&
    notes.releases.some((release) => compareVersions(type, release.version, from) <= 0);
  const addFailure = (failure: Failure): void => {
    if (['unsupported', 'not_found'].includes(failure.reason)) notes.unavailableReason ??= failure.message;
    else notes.failures.push(failure);
  };

  const paths = [...files.keys()];
  for (const path of selectChangelogPaths(paths)) addChangelog(path, files.get(path));
  const releaseFiles = [...files].flatMap(([path, text]) => {
    const fileVersion = RELEASE_FILE.exec(path)?.[1];
    return fileVersion ? [{ path, text, version: fileVersion }] : [];
  });
  addReleases(
    posix.dirname(releaseFiles[0]?.path ?? ''),
    releaseFiles.map((file) => ({ version: file.version, title: file.version, lines: parseChangelogLines(file.text) })),
  );
  const readmePath = findReadmePath(paths);
  if (readmePath && !isComplete()) {
    // A README mentions versions for many reasons, so it counts only if it has sections for this one and others.
    const releases = parseReleases(convertProse(readmePath, files.get(readmePath) ?? ''), { packageName: name });
    if (releases.length > 1 && hasRelease(releases, type, version)) addReleases(readmePath, releases);
  }
  if (isComplete()) return notes;

  const selectPaths = (repositoryPaths: string[]): string[] =>
    selectChangelogPaths(repositoryPaths, manifest.repositoryDirectory).slice(0, MAX_REPOSITORY_FILES);
  const repositoryFiles = await loadRepositoryFiles(loaded, selectPaths, runtime, call);
  if (!repositoryFiles.ok) addFailure(repositoryFiles);
  else
    for (const [path, text] of repositoryFiles.value.files)
      addChangelog(`${path} in the repository at ${repositoryFiles.value.revision}`, text);
  // After a network failure or a rate limit, a second request to GitHub would fail too.
  if (isComplete() || notes.failures.length > 0) return notes;

  const gitHubReleases = await loadGitHubReleases(loaded, from, runtime, call);
  if (gitHubReleases.ok) addReleases("the repository's GitHub releases", gitHubReleases.value);
  else addFailure(gitHubReleases);
  return notes;
}
