import { createFailure, type Failure, type Result } from '../../core/result.ts';
import { abbreviateLabel } from '../abbreviate-label.ts';
import { compareVersions } from '../changes/version-order.ts';
import type { Ecosystem, Release } from '../ecosystems/ecosystem.ts';
import { formatPackageUrl, isValidVersion } from '../package-url.ts';
import { compileRange, findLatestVersion } from '../select-version.ts';
import type { PackageType } from '../types.ts';
import type { RegistryClient } from './registry-client.ts';

export interface ReleaseQuery {
  type: PackageType;
  name: string;
  /** An exact version or a tag. Undefined selects the latest version within `range`. */
  version: string | undefined;
  range: string | undefined;
  lockedChecksums: string[];
}

/** `isNameUnknown` distinguishes a missing package from a missing version. */
export type ReleaseFailure = Failure & { isNameUnknown?: boolean };

const NEAREST_VERSIONS_PER_SIDE = 3;

function createUnknownNameFailure({ type, name }: ReleaseQuery, client: RegistryClient): ReleaseFailure {
  const nextSteps: Partial<Record<PackageType, string>> = {
    golang: 'Give the module path as go.mod has it, with its capitals and /vN suffix. A package in it goes after #.',
    pypi: 'Give the name that pip installs, which can differ from the name that is imported.',
  };
  const privateHint =
    'Check the name. It may be private, so the public registry was not asked; an installed copy needs none.';
  const next = client.privacy === 'private' ? privateHint : (nextSteps[type] ?? 'Check the name, or search for it.');
  return { ...createFailure('not_found', `${client.host} has no package ${name}.`, next), isNameUnknown: true };
}

function createUnknownVersionFailure({ type, name, version = '' }: ReleaseQuery, allVersions: string[]): Failure {
  const versions = allVersions
    .filter((each) => isValidVersion(each) && abbreviateLabel(each) === each)
    .sort((a, b) => compareVersions(type, a, b));
  // For a partial version such as `18`, the nearest are the last that start with it.
  const isBefore = (other: string): boolean =>
    compareVersions(type, other, version) < 0 || other.startsWith(`${version}.`);
  const index = version ? versions.findLastIndex(isBefore) + 1 : versions.length;
  const nearest = versions.slice(Math.max(0, index - NEAREST_VERSIONS_PER_SIDE), index + NEAREST_VERSIONS_PER_SIDE);
  const example = formatPackageUrl({ type, name, version: versions[Math.max(0, index - 1)] });
  return createFailure(
    'not_found',
    `${name} has no version ${version || 'in the required range'}. Nearest versions: ${nearest.join(', ') || 'none'}.`,
    `Fetch one of those, such as ${example}, or omit the version for the project's.`,
  );
}

/** Asks one registry for a release. A version that it lacks is never replaced by another. */
export async function findRelease(
  query: ReleaseQuery,
  ecosystem: Ecosystem,
  client: RegistryClient,
): Promise<Result<Release> | ReleaseFailure> {
  const { type, name, range, lockedChecksums } = query;
  const explainAbsence = async (): Promise<ReleaseFailure> => {
    const list = await ecosystem.listVersions(name, client);
    if (list.ok) return createUnknownVersionFailure(query, list.value.versions);
    return list.reason === 'not_found' ? createUnknownNameFailure(query, client) : list;
  };
  let version = query.version ?? (range || !ecosystem.hasLatestTag ? undefined : 'latest');
  if (!version) {
    const list = await ecosystem.listVersions(name, client);
    if (!list.ok) return explainAbsence();
    const { versions, withdrawnVersions = [] } = list.value;
    const candidates = range ? versions.filter(await compileRange(type, range)) : versions;
    const activeVersions = candidates.filter((each) => !withdrawnVersions.includes(each));
    version = findLatestVersion(type, activeVersions) ?? findLatestVersion(type, candidates);
    if (!version) return explainAbsence();
  }
  if (!isValidVersion(version)) return client.createBadReplyFailure();
  const release = await ecosystem.fetchRelease(name, version, client, lockedChecksums);
  if (!release.ok) return release.reason === 'not_found' ? explainAbsence() : release;
  if (!isValidVersion(release.value.version)) return client.createBadReplyFailure();
  // Some registries resolve a partial version, such as `1.2`, to the latest one that matches.
  const isSubstitute = /^v?\d+(?:\.|$)/.test(version) && compareVersions(type, release.value.version, version) !== 0;
  return isSubstitute ? explainAbsence() : release;
}
