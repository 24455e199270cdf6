// Infers where one version of a manual starts and ends, for sites whose generator does not say.

const VERSION_SEGMENT =
  /^(?:(?:v|r|version-|release-)?\d+(?:[._](?:\d+|x))+(?:[-+.]?(?!html?$|md$)[a-z]\w*(?:\.\d+)?)?|v\d+|\d{1,3}|latest|stable|current|next|nightly|canary|devel|master|main)$/i;
/** Codes that are also common directory names, such as `id`, `no` and `cs`, count only with a region. */
const LANGUAGE_SEGMENT =
  /^(?:ar|bn|da|de|el|en|es|fa|fi|fr|he|hi|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh|(?:ar|cs|da|de|en|es|fr|he|hi|id|it|ja|ko|nb|nl|pl|pt|ru|sv|tr|uk|vi|zh)[-_](?:[a-z]{2}|han[st]))$/i;
const DOCUMENTATION_SEGMENT = /^(?:docs?|documentation|manual|handbook)$/i;
/** A version or language is near the top of a site. A deeper `v1` is the name of a topic. */
const MAX_VARIANT_DEPTH = 5;

const isVariantSegment = (segment: string): boolean => VERSION_SEGMENT.test(segment) || LANGUAGE_SEGMENT.test(segment);
const splitDirectories = (path: string): string[] => (path.split('?')[0] ?? '').split('/').slice(1, -1);
const joinDirectories = (segments: string[]): string => ['', ...segments, ''].join('/');

/** Returns the directory of `path`. A final segment such as `/docs` or `/3.2` counts as one, even without a slash. */
export function getDirectoryPath(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return isVariantSegment(name) || DOCUMENTATION_SEGMENT.test(name)
    ? `${path}/`
    : joinDirectories(splitDirectories(path));
}

/** Returns the part of `path` up to its last version, language or documentation directory. No root is above that. */
export function findVariantRoot(path: string): string {
  const segments = splitDirectories(getDirectoryPath(path)).slice(0, MAX_VARIANT_DEPTH);
  const lastIndex = Math.max(
    segments.findLastIndex(isVariantSegment),
    segments.findIndex((segment) => DOCUMENTATION_SEGMENT.test(segment)),
  );
  return joinDirectories(segments.slice(0, lastIndex + 1));
}

/** Returns the deepest directory above the page at `path` that holds the pages to which it links. */
export function inferRootPath(path: string, linkPaths: string[]): string {
  const variantRoot = findVariantRoot(path);
  const directory = getDirectoryPath(path);
  // Nearly every page links to the host's front page, whichever manual it belongs to.
  const paths = [...new Set(linkPaths)].filter(
    (linkPath) => linkPath.startsWith(variantRoot) && !/^\/(?:index\.html)?$/.test(linkPath),
  );
  const isFrontPage = variantRoot === '/' && /\/(?:index\.html?)?$/.test(path);
  const segments = splitDirectories(directory);
  for (let depth = segments.length; depth > splitDirectories(variantRoot).length; depth--) {
    const root = joinDirectories(segments.slice(0, depth));
    const insideCount = paths.filter((linkPath) => `${linkPath}/`.startsWith(root)).length;
    // The front page of one project on a shared host may also link to the other projects.
    const minCount = isFrontPage && root === directory ? paths.length / 2 : paths.length;
    if (insideCount >= minCount && (insideCount > 0 || variantRoot === '/')) return root;
  }
  return variantRoot;
}

export const isBelowRoot = (path: string, rootPath: string): boolean => `${path}/`.startsWith(rootPath);

/** Whether `path`, which is below `rootPath`, is in a nested version or translation: `/docs/1.0/` in `/docs/`. */
export function isOtherVariant(path: string, rootPath: string): boolean {
  const segments = splitDirectories(getDirectoryPath(path).slice(rootPath.length - 1));
  const segment = (DOCUMENTATION_SEGMENT.test(segments[0] ?? '') ? segments[1] : segments[0]) ?? '';
  return [VERSION_SEGMENT, LANGUAGE_SEGMENT].some(
    (pattern) => pattern.test(segment) && !splitDirectories(rootPath).some((other) => pattern.test(other)),
  );
}

/** Returns the directory in `rootPath` that holds `path`, such as `fr/`, if it is named after one of `languages`. */
export function getLanguageDirectory(path: string, rootPath: string, languages: string[] = []): string {
  const match = /^([a-z]{2,3})(?:[-_](?:[a-z]{2}|han[st]))?(?=\/|$)/i.exec(path.slice(rootPath.length));
  return match?.[1] && languages.includes(match[1].toLowerCase()) ? `${match[0]}/` : '';
}

/** For a landing page or a list of versions: returns the link that leads into the default version of the manual. */
export function findManualPath(path: string, linkPaths: string[]): string | undefined {
  const directory = getDirectoryPath(path);
  const paths = [...new Set(linkPaths)].filter(
    (linkPath) => isBelowRoot(linkPath, directory) && getDirectoryPath(linkPath) + linkPath !== directory + path,
  );
  const variantPaths = paths.filter((linkPath) => isOtherVariant(linkPath, directory));
  const documentationPaths = paths.filter(
    (linkPath) =>
      findVariantRoot(linkPath).length > Math.max(1, findVariantRoot(path).length) && !variantPaths.includes(linkPath),
  );
  if (directory === '/' && documentationPaths.length > 0) return documentationPaths[0];
  // A manual with a version menu has pages of its own.
  if (paths.length - variantPaths.length > Math.min(1, variantPaths.length / 4)) return undefined;
  const versionOrder = new Intl.Collator('en', { numeric: true });
  return (
    variantPaths.find((linkPath) => /\/(?:stable|current|latest)\b/.test(linkPath)) ??
    variantPaths.find((linkPath) => /\/en\b/.test(linkPath.slice(directory.length - 1))) ??
    variantPaths
      .filter((linkPath) => /\d/.test(linkPath))
      .sort(versionOrder.compare)
      .at(-1) ??
    variantPaths[0]
  );
}
