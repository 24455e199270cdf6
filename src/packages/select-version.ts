import { compareVersions, isPrerelease } from './changes/version-order.ts';
import type { PackageType } from './types.ts';

/** Returns the highest version, which is a prerelease only if all are. */
export function findLatestVersion(type: PackageType, versions: string[]): string | undefined {
  const releases = versions.filter((version) => !isPrerelease(type, version));
  return (releases[0] ? releases : versions).toSorted((a, b) => compareVersions(type, a, b)).at(-1);
}

/** Returns a test for the versions that satisfy a manifest's requirement. One that it cannot parse matches only itself. */
export async function compileRange(type: PackageType, range: string): Promise<(version: string) => boolean> {
  if (type === 'pypi') {
    const { satisfies, validRange } = await import('@renovatebot/pep440');
    if (validRange(range)) return (version) => satisfies(version, range);
  }
  const { default: satisfies } = await import('semver/functions/satisfies.js');
  // Cargo and Poetry separate conditions with commas, and to Cargo a bare version means `^`.
  const npmRange = (type === 'cargo' ? range.replace(/^(?=\d[^*]*$)/, '^') : range).replaceAll(',', ' ');
  return (version) => version === range || satisfies(version, npmRange);
}
