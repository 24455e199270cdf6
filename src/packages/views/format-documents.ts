// Formats the parts of a package that are read instead of searched.
import { posix } from 'node:path';
import { formatCodeBlock } from '../../text/fenced-code.ts';
import { cleanSource, convertProse, type PackageSection } from '../documents/index-files.ts';
import { formatSectionHeading } from '../documents/select-answer.ts';
import { compareByDepth, detectLanguage, findReadmePath, isProsePath } from '../documents/select-files.ts';
import type { LoadedPackage } from '../load-package.ts';
import { formatPackageUrl } from '../package-url.ts';

const MAX_LISTED_DOCUMENTS = 25;
const MAX_LISTED_DIRECTORIES = 15;

export function formatFile(path: string, text: string): string {
  return isProsePath(path)
    ? convertProse(path, text)
    : formatCodeBlock(cleanSource(text).replace(/\n$/, ''), detectLanguage(path));
}

export const formatSections = (sections: PackageSection[]): string =>
  sections.map((section) => `${formatSectionHeading(section)}\n\n${section.text}`).join('\n\n');

export const formatPathList = (paths: string[]): string => paths.map((path) => `- ${path}`).join('\n');

function formatShortList(label: string, items: string[], maxCount: number): string {
  const remainder = items.length > maxCount ? `, and ${items.length - maxCount} more` : '';
  return items.length > 0 ? `- ${label}: ${items.slice(0, maxCount).join(', ')}${remainder}` : '';
}

/** The documentation of the module that a directory contains, as in `lib.rs`, `doc.go` or `package-info.java`. */
function formatModuleDocumentation({ sections }: LoadedPackage, directory: string): string {
  const isModuleComment = ({ kind, path, signatureChars }: PackageSection): boolean =>
    kind === 'declaration' &&
    signatureChars === 0 &&
    posix.dirname(path) === directory &&
    /(?:\.go|(?:lib|mod)\.rs|__init__\.py|package-info\.java)$/.test(path);
  return formatSections(sections.filter(isModuleComment));
}

/** The description, the list of documents and the README. */
export function formatOverview(loaded: LoadedPackage, related: LoadedPackage[]): string {
  const paths = [...loaded.files.keys()].sort(compareByDepth);
  const readmePath = findReadmePath(paths);
  const sourceDirectories = new Set(paths.filter(detectLanguage).map((path) => posix.dirname(path)));
  const lists = [
    formatShortList('Documents', paths.filter(isProsePath), MAX_LISTED_DOCUMENTS),
    formatShortList(
      'Source directories',
      [...sourceDirectories].map((path) => `${path}/`),
      MAX_LISTED_DIRECTORIES,
    ),
    formatShortList('Also searched', related.map(formatPackageUrl), MAX_LISTED_DOCUMENTS),
  ];
  const readme = readmePath && formatFile(readmePath, loaded.files.get(readmePath) ?? '').trim();
  const introduction = readme || formatModuleDocumentation(loaded, 'src') || formatModuleDocumentation(loaded, '.');
  return [
    convertProse('description.md', loaded.manifest.description ?? ''),
    lists.filter(Boolean).join('\n'),
    introduction,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function formatDirectory(loaded: LoadedPackage, directory: string, paths: string[]): string {
  return [formatModuleDocumentation(loaded, directory), '## Files', formatPathList(paths.toSorted(compareByDepth))]
    .filter(Boolean)
    .join('\n\n');
}

/** The outline of source files: one line for each public declaration. */
export function formatDeclarationList(declarations: LoadedPackage['declarations']): string {
  const publicDeclarations = declarations.filter(({ isPublic }) => isPublic);
  return (publicDeclarations[0] ? publicDeclarations : declarations)
    .map(({ name, path, line }) => `- ${name} (${path}:${line})`)
    .join('\n');
}
