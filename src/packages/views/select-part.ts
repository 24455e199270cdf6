import { posix } from 'node:path';
import type { CallContext } from '../../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import { findMarkdownSection } from '../../text/sections.ts';
import { abbreviateLabel } from '../abbreviate-label.ts';
import { indexFiles, type PackageSection } from '../documents/index-files.ts';
import { detectLanguage, findReadmePath, isProsePath } from '../documents/select-files.ts';
import type { LoadedPackage } from '../load-package.ts';
import {
  formatDeclarationList,
  formatDirectory,
  formatFile,
  formatPathList,
  formatSections,
} from './format-documents.ts';
import { buildSearchScope, type SearchScope } from './search-scope.ts';

/** What the text after `#` in a package URL selects. */
export interface PackagePart {
  markdown: string;
  /** What a query searches. Undefined searches `markdown`. */
  sections?: PackageSection[] | undefined;
  /** Whether `markdown` only lists the files of `sections`. */
  isListing?: boolean;
  /** Replaces the headings in the outline view. */
  outline?: string | undefined;
  /** A heading or line range in `markdown`, in the syntax of a page's fragment. */
  fragment?: string | undefined;
  scope?: SearchScope;
}

/** A path, then a line as in a passage's heading (`:12`, `:12-40`) or a second fragment. */
const PART_SYNTAX = /^(.*?)(?::(\d+)(?:-(\d+))?|#(.*))?$/s;

const FOLLOWING_LINE_COUNT = 60;

const isInDirectory = (path: string, directory: string): boolean =>
  directory === '.' || path.startsWith(`${directory}/`);

function selectFile(path: string, text: string): Result<PackagePart> {
  if (text.includes('\0')) return createFailure('unsupported_type', 'That file is not text.', 'Read another file.');
  if (!detectLanguage(path)) return createSuccess({ markdown: formatFile(path, text) });
  const { sections, declarations } = indexFiles(new Map([[path, text]]));
  return createSuccess({ markdown: formatFile(path, text), sections, outline: formatDeclarationList(declarations) });
}

async function selectOwnPath(
  loaded: LoadedPackage,
  path: string,
  call: CallContext,
): Promise<Result<PackagePart> | undefined> {
  const filePath =
    loaded.paths.find((each) => each === path) ??
    loaded.paths.find((each) => each.toLowerCase() === path.toLowerCase());
  if (filePath) {
    const read = loaded.files.has(filePath) ? createSuccess(loaded) : await loaded.readFiles({ path: filePath }, call);
    if (!read.ok) return read;
    const text = read.value.files.get(filePath);
    return text === undefined
      ? createFailure('too_large', 'That file is larger than 10 MB.')
      : selectFile(filePath, text);
  }
  const paths = loaded.paths.filter((each) => isInDirectory(each, path));
  if (paths.length === 0) return undefined;
  return createSuccess({
    markdown: formatDirectory(loaded, path, paths),
    isListing: true,
    sections: loaded.sections.filter((section) => isInDirectory(section.path, path)),
    outline: formatDeclarationList(
      loaded.declarations.filter((declaration) => posix.dirname(declaration.path) === path),
    ),
  });
}

/** Selects a declaration by its name, else a section of the README by its heading. */
async function selectNamedPart(
  loaded: LoadedPackage,
  text: string,
  runtime: Runtime,
  call: CallContext,
): Promise<PackagePart | undefined> {
  const name = text.replaceAll('::', '.').replace(/\(\)$/, '');
  const scope = await buildSearchScope(loaded, !loaded.installedCopy, runtime, call);
  const sections = scope.sections.filter(
    ({ kind, label }) => kind !== 'prose' && `.${label.split(' › ')[0]}`.endsWith(`.${name}`),
  );
  const documented = sections.filter(({ kind }) => kind === 'declaration');
  const readmePath = findReadmePath(loaded.paths) ?? '';
  const readmeSection = findMarkdownSection(formatFile(readmePath, loaded.files.get(readmePath) ?? ''), text);
  const markdown = [formatSections(documented[0] ? documented : sections), readmeSection].filter(Boolean).join('\n\n');
  return markdown ? { markdown, scope } : undefined;
}

async function selectRepositoryPath(
  loaded: LoadedPackage,
  path: string,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<PackagePart>> {
  const { loadRepositoryFiles } = await import('../repository.ts');
  const candidates = [posix.join(loaded.manifest.repositoryDirectory ?? '', path), path].map((each) =>
    each.toLowerCase(),
  );
  let directoryPaths: string[] = [];
  const selectPaths = (paths: string[]): string[] => {
    directoryPaths = paths.filter((each) =>
      candidates.some((candidate) => isInDirectory(each.toLowerCase(), candidate)),
    );
    return candidates.flatMap((candidate) => paths.find((each) => each.toLowerCase() === candidate) ?? []).slice(0, 1);
  };
  const repository = await loadRepositoryFiles(loaded, selectPaths, runtime, call);
  if (!repository.ok) return repository;
  const { revision, files, failedCount } = repository.value;
  if (failedCount > 0)
    return createFailure('server_error', 'The repository has that file, but it could not be downloaded.');
  const markdown =
    [...files].map(([filePath, text]) => formatFile(filePath, text))[0] ?? formatPathList(directoryPaths);
  const scope = { sections: [], related: [], notices: [], revision };
  return markdown ? createSuccess({ markdown, scope }) : createFailure('not_found', 'Neither has its repository.');
}

/** A single line selects the whole declaration on it, or else the text that starts there. */
function selectLines(part: PackagePart, line: number, lastLine: string | undefined): PackagePart {
  const declarationSections = lastLine ? [] : (part.sections?.filter((section) => section.line === line) ?? []);
  if (declarationSections.length > 0) return { markdown: formatSections(declarationSections) };
  return { ...part, fragment: `L${line}-${lastLine ?? line + FOLLOWING_LINE_COUNT}` };
}

/** Only paths that the package lists are read, so `subpath` cannot leave it. */
export async function selectPart(
  loaded: LoadedPackage,
  subpath: string,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<PackagePart>> {
  const [, path = '', line, lastLine, fragment] = subpath.match(PART_SYNTAX) ?? [];
  let part = await selectOwnPath(loaded, path, call);
  const namedPart = !part && !/\/|\.(?:md|rst)$/.test(path) && (await selectNamedPart(loaded, subpath, runtime, call));
  if (namedPart) return createSuccess(namedPart);
  let cause = '';
  if (!part && (isProsePath(path) || /^(?:docs?|guides?|site|website)\b/.test(path))) {
    part = await selectRepositoryPath(loaded, path, runtime, call);
    if (!part.ok && ['not_found', 'unsupported'].includes(part.reason)) [cause, part] = [` ${part.message}`, undefined];
  }
  if (part)
    return part.ok
      ? createSuccess(line ? selectLines(part.value, Number(line), lastLine) : { ...part.value, fragment })
      : part;
  const message = `${loaded.name} ${abbreviateLabel(loaded.version)} has no such file, directory, declaration or README heading.${cause}`;
  return createFailure('not_found', message, 'Add #. instead to list its files, or ask with a query.');
}
