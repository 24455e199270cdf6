import { unescape as percentDecode } from 'node:querystring';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import { PACKAGE_TYPES, type PackageType, type PackageUrl } from './types.ts';

const MAX_PACKAGE_URL_LENGTH = 1_000;
const USAGE_HINT = `Write pkg:TYPE/NAME or pkg:TYPE/NAME@VERSION, where TYPE is one of ${PACKAGE_TYPES.join(', ')}.`;

/** Names become parts of file paths and URLs, so no segment may be empty or consist of dots. */
const NAME_PATTERNS: Record<PackageType, RegExp> = {
  npm: /^(?:@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/,
  pypi: /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/,
  cargo: /^\w[\w-]*$/,
  golang: /^[a-z\d][a-z\d.-]*(?:\/[\w~-][\w.~+-]*)*$/,
  maven: /^[\w-]+(?:\.[\w-]+)*:\w[\w.+-]*$/,
};
const VERSION_PATTERN = /^(?:\.\.)?\w[\w.+!-]{0,127}$/;

/** What people and models call the ecosystems. */
const TYPE_ALIASES = new Map<string, PackageType>([
  ...PACKAGE_TYPES.map((type) => [type, type] as const),
  ['pip', 'pypi'],
  ['crates', 'cargo'],
  ['go', 'golang'],
]);

export const isValidPackageName = (type: PackageType, name: string): boolean => NAME_PATTERNS[type].test(name);

/** Whether `version` is safe as a segment of a file path or URL. */
export const isValidVersion = (version: string): boolean => VERSION_PATTERN.test(version) && !version.includes('..');

export function normalizePackageName(type: PackageType, name: string): string {
  if (type === 'pypi')
    return name
      .replace(/\[[\w ,.-]*\]$/, '')
      .toLowerCase()
      .replace(/[-_.]+/g, '-');
  return type === 'maven' ? name.replace('/', ':') : name;
}

/** Qualifiers are ignored, except that `repository_url` is refused: the registry comes from the user's configuration. */
export function parsePackageUrl(text: string): Result<PackageUrl> {
  const createUrlFailure = (message: string, next = USAGE_HINT) => createFailure('invalid_url', message, next);
  if (text.length > MAX_PACKAGE_URL_LENGTH)
    return createUrlFailure(`The package URL is longer than ${MAX_PACKAGE_URL_LENGTH} characters.`);
  const [, typeName = '', coordinates = '', qualifiers = '', fragment = ''] =
    text.trim().match(/^pkg:\/*([^/]*)\/([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is) ?? [];
  const type = TYPE_ALIASES.get(typeName.toLowerCase());
  if (!type) return createUrlFailure('The package URL has no supported type.');
  if (/(?:^|&)repository_url=/i.test(qualifiers)) {
    const next = "Omit it. To use another registry, ask the user to set it in the package manager's configuration.";
    return createUrlFailure('The repository_url qualifier is not supported.', next);
  }
  const [, rawName = '', version] = percentDecode(coordinates).match(/^(.[^@]*?)\/?(?:@(.*))?$/s) ?? [];
  const name = normalizePackageName(type, rawName);
  if (!isValidPackageName(type, name)) {
    const next = type === 'maven' ? 'Write pkg:maven/GROUP/ARTIFACT@VERSION.' : `${USAGE_HINT} A file goes after #.`;
    return createUrlFailure(`${JSON.stringify(rawName.slice(0, 80))} is not a valid ${type} package name.`, next);
  }
  if (version !== undefined && !VERSION_PATTERN.test(version)) {
    const next = "Give an exact version, or omit it for the project's version.";
    return createUrlFailure(`${JSON.stringify(version.slice(0, 80))} is not an exact version.`, next);
  }
  const subpath = percentDecode(fragment).replace(/^(?:\.?\/)+|\/$/g, '');
  if (subpath.split(/[\\/]/).includes('..'))
    return createUrlFailure('The path after # contains "..".', 'Give a path relative to the root of the package.');
  return createSuccess({ type, name, ...(version && { version }), ...(subpath && { subpath }) });
}

/** Returns the canonical form, in which an npm scope keeps its readable `@`. */
export function formatPackageUrl({ type, name, version, subpath }: PackageUrl): string {
  return `pkg:${type}/${name.replace(':', '/')}${version ? `@${version}` : ''}${subpath ? `#${subpath}` : ''}`;
}
