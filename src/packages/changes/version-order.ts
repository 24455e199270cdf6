import { compare as comparePep440, explain as explainPep440, valid as isValidPep440 } from '@renovatebot/pep440';
import parseSemver from 'semver/functions/parse.js';
import type { PackageType } from '../types.ts';

/** Maven's well-known qualifiers and the usual ones elsewhere, in ascending order. A release has the rank 0. */
const QUALIFIER_RANKS = new Map(
  Object.entries({
    ...{ dev: -7, nightly: -7, canary: -7, next: -7, alpha: -6, a: -6, beta: -5, b: -5, milestone: -4, m: -4 },
    ...{ pre: -3, preview: -3, rc: -2, cr: -2, snapshot: -1, ga: 0, final: 0, release: 0, stable: 0, sp: 1, post: 1 },
  }),
);
/** Any other qualifier, such as `jre` or the letter of `1.1.1w`, follows the release and precedes a further number. */
const OTHER_QUALIFIER_RANK = 2;
const NUMBER_RANK = 3;

type VersionItem = [rank: number, value: bigint | string];

/** Splits a version as Maven does, without the zeros before a qualifier: `1.0-rc1` equals `1-rc1`. */
function splitVersion(version: string): VersionItem[] {
  const tokens: string[] =
    version
      .toLowerCase()
      .replace(/^v/, '')
      .match(/\d+|[a-z]+/g) ?? [];
  const items: VersionItem[] = [];
  const dropTrailingZeros = (): void => {
    while (items.at(-1)?.[1] === 0n) items.pop();
  };
  for (const [index, token] of tokens.entries()) {
    if (/\d/.test(token)) {
      items.push([NUMBER_RANK, BigInt(token)]);
      continue;
    }
    dropTrailingZeros();
    // A single letter abbreviates a qualifier only before a number.
    const rank = token.length > 1 || tokens[index + 1] ? QUALIFIER_RANKS.get(token) : undefined;
    if (rank !== 0) items.push(rank ? [rank, ''] : [OTHER_QUALIFIER_RANK, token]);
  }
  dropTrailingZeros();
  return items;
}

function compareItems(a: VersionItem[], b: VersionItem[]): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const [[rankA, valueA], [rankB, valueB]] = [a[index] ?? [0, ''], b[index] ?? [0, '']];
    if (rankA !== rankB) return Math.sign(rankA - rankB);
    if (valueA !== valueB) return valueA < valueB ? -1 : 1;
  }
  return 0;
}

/**
 * Returns -1, 0 or 1, by Semantic Versioning for npm, crates and Go, by PEP 440 for PyPI, and by Maven's rules for
 * Maven. Those also serve if `type` is undefined, or a version does not follow its ecosystem's scheme.
 */
export function compareVersions(type: PackageType | undefined, a: string, b: string): number {
  if (type === 'pypi' && isValidPep440(a) && isValidPep440(b)) return Math.sign(comparePep440(a, b));
  if (type && type !== 'pypi' && type !== 'maven') {
    const [semverA, semverB] = [parseSemver(a), parseSemver(b)];
    if (semverA && semverB) return semverA.compare(semverB);
  }
  return compareItems(splitVersion(a), splitVersion(b));
}

export function isPrerelease(type: PackageType, version: string): boolean {
  if (type === 'maven') return splitVersion(version).some(([rank]) => rank < 0);
  if (type === 'pypi') return explainPep440(version)?.is_prerelease ?? false;
  return /^[^+]*-/.test(version);
}
