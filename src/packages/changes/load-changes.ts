// Implements `pkg:TYPE/NAME@A..B`.
import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import { abbreviateLabel } from '../abbreviate-label.ts';
import { isProsePath } from '../documents/select-files.ts';
import { type LoadedPackage, type LoadOptions, loadPackage } from '../load-package.ts';
import { formatPackageUrl, isValidVersion } from '../package-url.ts';
import { loadRelatedPackages } from '../related-packages.ts';
import type { PackageUrl } from '../types.ts';
import { formatDeclarationChanges } from './declaration-changes.ts';
import { loadReleaseNotes } from './release-notes.ts';
import { describeCoverage, formatRangeTitle, formatReleases, selectReleases } from './release-range.ts';
import { describeAddedDependencies, formatRequirementChanges } from './requirement-changes.ts';
import { compareVersions } from './version-order.ts';

const MAX_LISTED_GUIDES = 5;
const MIGRATION_GUIDE = /(?:^|[/_-])(?:migrat|upgrad)[^/]*$/i;

export interface PackageChanges {
  /** The newer release. */
  loaded: LoadedPackage;
  /** Every release whose text is in `markdown`. */
  packages: LoadedPackage[];
  /** `A..B` with exact versions. */
  range: string;
  markdown: string;
  notices: Notice[];
}

/** Loads the releases at both ends of the range in `packageUrl.version`. */
async function loadBounds(
  { type, name, version = '' }: PackageUrl,
  options: LoadOptions,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<[oldRelease: LoadedPackage, newRelease: LoadedPackage]>> {
  const [from, to, ...extraParts] = version.split(/\.{2,3}/);
  const example = formatPackageUrl({ type, name, version: 'A..B' });
  if (extraParts.length > 0 || [from, to].some((bound) => bound && !isValidVersion(bound)))
    return createFailure('invalid_url', 'That is not a range of two versions.', `Write ${example}.`);
  const [oldRelease, newRelease] = await Promise.all([
    loadPackage({ type, name, version: from || undefined }, runtime, call, options),
    loadPackage({ type, name, version: to || 'latest' }, runtime, call, options),
  ]);
  if (!oldRelease.ok) return oldRelease;
  if (!from && !['installed', 'locked'].includes(oldRelease.value.versionSource)) {
    const message = `The range has no first version, and the project has no installed or locked version of ${name}.`;
    return createFailure('invalid_url', message, `Write ${example}.`);
  }
  if (!newRelease.ok) return newRelease;
  const [oldVersion, newVersion] = [oldRelease.value.version, newRelease.value.version];
  const order = compareVersions(type, oldVersion, newVersion);
  if (order < 0) return createSuccess([oldRelease.value, newRelease.value]);
  if (order === 0)
    return createFailure(
      'not_found',
      `Both ends of the range are ${name} ${newVersion}.`,
      'Start at an older version.',
    );
  const reversedUrl = formatPackageUrl({ type, name, version: `${newVersion}..${oldVersion}` });
  return createFailure(
    'invalid_url',
    `${name} ${abbreviateLabel(oldVersion)} is newer than ${abbreviateLabel(newVersion)}.`,
    `Fetch ${reversedUrl}.`,
  );
}

export async function loadChanges(
  packageUrl: PackageUrl,
  options: LoadOptions,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<PackageChanges>> {
  const bounds = await loadBounds(packageUrl, options, runtime, call);
  if (!bounds.ok) return bounds;
  const [oldRelease, loaded] = bounds.value;
  const { type, name, version } = loaded;
  const range = { type, from: oldRelease.version, to: version };
  const [notes, oldRelated, newRelated] = await Promise.all([
    loadReleaseNotes(loaded, range.from, runtime, call),
    loadRelatedPackages(oldRelease, true, runtime, call),
    loadRelatedPackages(loaded, true, runtime, call),
  ]);
  const [oldPackages, newPackages] = [
    [oldRelease, ...oldRelated.packages],
    [loaded, ...newRelated.packages],
  ];
  // With a related package missing on one side, all its declarations would appear to be added or removed.
  const [relatedFailure] = [...oldRelated.failures, ...newRelated.failures];
  const isComparable =
    !relatedFailure && [...oldPackages, ...newPackages].every(({ omittedCount }) => omittedCount === 0);
  const declarations = isComparable
    ? formatDeclarationChanges(
        oldPackages.flatMap((each) => each.declarations),
        newPackages.flatMap((each) => each.declarations),
      )
    : undefined;

  const releases = selectReleases(notes.releases, range);
  const [notesFailure] = notes.failures;
  if (releases.length === 0 && !declarations) {
    const message = `${name} has no release notes from ${abbreviateLabel(range.from)} to ${abbreviateLabel(version)} that could be found, and its declarations cannot be compared.`;
    return (
      notesFailure ??
      relatedFailure?.failure ??
      createFailure('not_found', message, 'Search for its changelog, and fetch that URL with #A..B.')
    );
  }
  const { breaking, other } = formatReleases(releases);
  const guides = [...loaded.files.keys()].filter((path) => isProsePath(path) && MIGRATION_GUIDE.test(path));
  const guideUrls = guides
    .slice(0, MAX_LISTED_GUIDES)
    .map((subpath) => formatPackageUrl({ type, name, version, subpath }));
  const { removed = '', changed = '', added = '' } = declarations ?? {};
  const markdown = [
    `# ${formatRangeTitle(range)}`,
    releases.length > 0
      ? `From ${notes.sources.join(', ')}: ${describeCoverage(notes.releases, range)}`
      : `No release notes were found. ${notes.unavailableReason ?? ''}`.trim(),
    declarations && !(removed || changed || added) && 'No public declaration was added, removed or changed.',
    guideUrls.length > 0 && `Migration guides: ${guideUrls.join(', ')}`,
    formatRequirementChanges(type, oldRelease.files, loaded.files),
    ...[breaking, removed, removed && describeAddedDependencies(oldRelease.files, loaded.files), other, added, changed],
  ];
  const firstVersionNote = oldRelease.versionSource === 'requested' ? '' : " (the project's version)";
  const notices: (Notice | false | undefined)[] = [
    {
      kind: 'info',
      message: `What changed in ${name} after ${abbreviateLabel(range.from)}${firstVersionNote}, up to ${abbreviateLabel(version)}.`,
    },
    loaded.withdrawal && { kind: 'info', message: `${abbreviateLabel(version)} is ${loaded.withdrawal.kind}.` },
    notesFailure && {
      kind: 'failed',
      message: `Release notes in its repository were not read: ${notesFailure.message}`,
    },
    releases.length === 0 &&
      !notesFailure && {
        kind: 'omitted',
        message:
          'No release notes were found, so changes of behavior are missing. If it has a changelog page, fetch that URL with #A..B.',
      },
    !isComparable && {
      kind: relatedFailure ? 'failed' : 'omitted',
      message: `Declarations were not compared: ${relatedFailure?.failure.message ?? 'the package exceeds the size limit.'}`,
    },
  ];
  return createSuccess({
    loaded,
    packages: [...oldPackages, ...newPackages],
    range: `${range.from}..${version}`,
    markdown: markdown.filter(Boolean).join('\n\n'),
    notices: notices.filter((notice) => !!notice),
  });
}
