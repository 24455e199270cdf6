import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { PackageType } from '../types.ts';
import { separateBreakingChanges } from './breaking-changes.ts';
import { formatChangelogLines } from './changelog-lines.ts';
import { parseReleases, type ReleaseSection } from './parse-releases.ts';
import { compareVersions } from './version-order.ts';

/** The releases after `from`, up to and including `to`. An undefined bound is open. */
export interface VersionRange {
  type?: PackageType | undefined;
  from: string | undefined;
  to: string | undefined;
}

/** Returns the releases in `range`, newest first. */
export function selectReleases(releases: ReleaseSection[], { type, from, to }: VersionRange): ReleaseSection[] {
  return releases
    .filter(({ version }) => !from || compareVersions(type, version, from) > 0)
    .filter(({ version }) => !to || compareVersions(type, version, to) <= 0)
    .sort((a, b) => compareVersions(type, b.version, a.version));
}

/** Returns the Markdown of the releases' breaking changes, and that of their other changes. Either can be empty. */
export function formatReleases(releases: ReleaseSection[]): { breaking: string; other: string } {
  const sections = releases.map(({ version, title, lines }) => ({ version, title, ...separateBreakingChanges(lines) }));
  const breakingParts = sections
    .filter(({ breaking }) => breaking.length > 0)
    .map(({ version, breaking }) => `### ${version}\n\n${formatChangelogLines(breaking, 3)}`);
  const otherParts = sections.map(({ title, breaking, other }) =>
    [`## ${title}`, breaking.length > 0 && '(Its breaking changes are listed above.)', formatChangelogLines(other, 2)]
      .filter(Boolean)
      .join('\n\n'),
  );
  return {
    breaking: breakingParts.length > 0 ? ['## Breaking changes', ...breakingParts].join('\n\n') : '',
    other: otherParts.join('\n\n'),
  };
}

export const formatRangeTitle = ({ from, to }: VersionRange): string =>
  `Changes ${[from && `after ${from}`, to && `up to ${to}`].filter(Boolean).join(', ') || 'in all releases'}`;

/** Guava publishes each release as `-jre` and `-android`, which release notes do not distinguish. */
export function hasRelease(
  releases: Pick<ReleaseSection, 'version'>[],
  type: PackageType | undefined,
  version: string,
): boolean {
  const baseVersion = version.replace(/-(?:jre|android)$/, '');
  return releases.some((release) => compareVersions(type, release.version, baseVersion) === 0);
}

/** Says how many releases were found, and which part of `range` the changelog does not reach. */
export function describeCoverage(allReleases: ReleaseSection[], range: VersionRange): string {
  const { type, from, to } = range;
  const versions = allReleases.map(({ version }) => version).sort((a, b) => compareVersions(type, a, b));
  const [oldest = '', newest = ''] = [versions[0], versions.at(-1)];
  const count = new Set(selectReleases(allReleases, range).map(({ version }) => version)).size;
  return [
    `${count} ${count === 1 ? 'release' : 'releases'}.`,
    from && compareVersions(type, oldest, from) > 0 && `There are no notes before ${oldest}.`,
    to &&
      !hasRelease(allReleases, type, to) &&
      `There are no notes for ${to}${compareVersions(type, newest, to) < 0 ? `: the newest are for ${newest}` : ''}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Implements `URL#A..B`. Returns null if `markdown` is not a changelog. The bounds may be in either order. */
export function selectChangelogRange(markdown: string, bounds: VersionRange): Result<string | null> {
  const isReversed = bounds.from && bounds.to && compareVersions(undefined, bounds.from, bounds.to) > 0;
  const range = isReversed ? { from: bounds.to, to: bounds.from } : bounds;
  const hasIntegerVersions = !`${range.from}${range.to}`.includes('.');
  const allReleases = parseReleases(markdown, { hasIntegerVersions });
  if (allReleases.length === 0) return createSuccess(null);
  const releases = selectReleases(allReleases, range);
  if (releases.length === 0) {
    const numbers = selectReleases(allReleases, { from: undefined, to: undefined }).map(
      ({ version }) => version.match(/^[\d.]*\d/)?.[0],
    );
    const message = `The page has no release in that range. Its releases go from ${numbers.at(-1)} to ${numbers[0]}.`;
    return createFailure(
      'not_found',
      message,
      'The range excludes its first version. Older releases may be on another page.',
    );
  }
  const { breaking, other } = formatReleases(releases);
  const parts = [`# ${formatRangeTitle(range)}`, describeCoverage(allReleases, range), breaking, other];
  return createSuccess(parts.filter(Boolean).join('\n\n'));
}
