import { posix } from 'node:path';
import type { ArchiveEntry } from '../../extract/archive/read-archive.ts';
import type { PackageType } from '../types.ts';

const LANGUAGES_BY_EXTENSION = new Map(
  Object.entries({
    js: ['.js', '.mjs', '.cjs', '.jsx'],
    ts: ['.ts', '.mts', '.cts', '.tsx'],
    python: ['.py', '.pyi'],
    rust: ['.rs'],
    go: ['.go'],
    java: ['.java'],
    kotlin: ['.kt'],
    scala: ['.scala'],
  }).flatMap(([language, extensions]) => extensions.map((extension) => [extension, language])),
);
const LANGUAGES_BY_TYPE: Record<PackageType, string[]> = {
  npm: ['ts', 'js'],
  pypi: ['python'],
  cargo: ['rust'],
  golang: ['go'],
  maven: ['java', 'kotlin', 'scala'],
};

const PROSE_PATH = /\.(?:md|mdx|markdown|rst|adoc)$|(?:^|\/)(?:readme|llms)(?:\.txt)?$|(?:^|\/)docs?\/.*\.txt$/i;
const CHANGELOG_PATH =
  /(?:^|\/)(?:change[-_]?log|changes|history|news|releases?|release[-_]?notes)(?:[-_.]?v?\d[\d.x]*)?(?:\.(?:md|mdx|markdown|rst|adoc|txt))?$/i;
const PYTHON_METADATA_PATH = /^(?:[^/]+\.(?:dist|egg)-info\/)?(?:METADATA|PKG-INFO)$/;
const MANIFEST_PATH = /^(?:package\.json|Cargo\.toml|\.cargo_vcs_info\.json|go\.mod|pom\.xml)$/;
const TYPE_DECLARATION_PATH = /\.d\.[cm]?ts$/;
/** Tests, bundled dependencies, declarations for old compilers, and documents about the project instead of its use. */
const EXCLUDED_PATH =
  /(?:^|\/)(?:\.[^/]*|node_modules|_?vendor|compiled|__tests__|tests|testdata|fixtures|bench(?:es|marks?)|licenses|ts\d\.\d)\/|^test\/|^(?:agents|claude|security)\.md$|(?:^|\/)(?:licen[cs]e|copying|notice|contribut(?:ing|ors)|code[-_]of[-_]conduct|authors|third[-_]?party)[\w-]*\.(?:md|rst|txt)$|\.(?:min|test|spec|production)\.\w+$|(?:^|\/)(?!example)[^/]*_test\.go$/i;

const MB = 1024 * 1024;
const MAX_INDEXED_BYTES = 16 * MB;
const MAX_INDEXED_FILE_BYTES = 4 * MB;
/** JavaScript is mostly build output, so only this much is searched. */
const MAX_JAVASCRIPT_BYTES = 2 * MB;
/** With type declarations it adds little, and a large file is a bundle of the others. */
const MAX_TYPED_JAVASCRIPT_BYTES = 250_000;
const MAX_UNBUNDLED_BYTES = 50_000;

export const detectLanguage = (path: string): string | undefined => LANGUAGES_BY_EXTENSION.get(posix.extname(path));
export const isChangelogPath = (path: string): boolean => CHANGELOG_PATH.test(path);
export const isPythonMetadataPath = (path: string): boolean => PYTHON_METADATA_PATH.test(path);
export const isTypeDeclarationPath = (path: string): boolean => TYPE_DECLARATION_PATH.test(path);
export const isProsePath = (path: string): boolean =>
  PROSE_PATH.test(path) || isChangelogPath(path) || isPythonMetadataPath(path);
export const isDocumentPath = (path: string): boolean => isProsePath(path) && !EXCLUDED_PATH.test(path);

export const findReadmePath = (paths: string[]): string | undefined =>
  paths.find((path) => /^readme(?:\.(?:md|mdx|markdown|rst|adoc|txt))?$/i.test(path)) ??
  paths.find(isPythonMetadataPath);

export const compareByDepth = (a: string, b: string): number =>
  a.split('/').length - b.split('/').length || (a < b ? -1 : 1);

/** Returns the entries that fit `maxBytes`, preferring earlier ones. */
function takeWithinBytes(entries: ArchiveEntry[], maxBytes: number): ArchiveEntry[] {
  let byteCount = 0;
  return entries.filter(({ size }) => {
    const fits = size <= MAX_INDEXED_FILE_BYTES && byteCount + size <= maxBytes;
    if (fits) byteCount += size;
    return fits;
  });
}

/** Returns the files to search. `omittedCount` counts the documents and declaration files that exceed the size limit. */
export function selectIndexedFiles(
  type: PackageType,
  allEntries: ArchiveEntry[],
): { entries: ArchiveEntry[]; omittedCount: number } {
  const paths = new Set(allEntries.map(({ path }) => path));
  const isModuleFormatCopy = (path: string): boolean =>
    /\.[cm][jt]s$/.test(path) && paths.has(path.replace(/\.[cm]([jt]s)$/, '.$1'));
  const classifyEntry = ({ path }: ArchiveEntry): 'documents' | 'declarations' | 'javascript' | 'other' => {
    if (MANIFEST_PATH.test(path) || isDocumentPath(path)) return 'documents';
    const isSource = LANGUAGES_BY_TYPE[type].includes(detectLanguage(path) ?? '');
    if (!isSource || EXCLUDED_PATH.test(path) || isModuleFormatCopy(path)) return 'other';
    return type !== 'npm' || isTypeDeclarationPath(path) ? 'declarations' : 'javascript';
  };
  const groups = Map.groupBy(allEntries, classifyEntry);
  const getGroup = (name: ReturnType<typeof classifyEntry>): ArchiveEntry[] =>
    groups.get(name)?.sort((a, b) => compareByDepth(a.path, b.path)) ?? [];
  const documentation = [...getGroup('documents'), ...getGroup('declarations')];
  const selected = takeWithinBytes(documentation, MAX_INDEXED_BYTES);
  const javascript = groups.has('declarations')
    ? takeWithinBytes(
        getGroup('javascript').filter(({ size }) => size <= MAX_UNBUNDLED_BYTES),
        MAX_TYPED_JAVASCRIPT_BYTES,
      )
    : takeWithinBytes(getGroup('javascript'), MAX_JAVASCRIPT_BYTES);
  return { entries: [...selected, ...javascript], omittedCount: documentation.length - selected.length };
}
