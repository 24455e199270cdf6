// Turns a package URL and a view into the markdown that fetch paginates or searches.
import type { CallContext } from '../../core/call-context.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import type { TextLimit } from '../../text/truncate.ts';
import type { PackageSection } from '../documents/index-files.ts';
import { type Answer, selectAnswer } from '../documents/select-answer.ts';
import { detectLanguage } from '../documents/select-files.ts';
import type { LoadedPackage } from '../load-package.ts';
import { formatFile, formatOverview, formatSections } from './format-documents.ts';
import { buildExtendedScope, buildSearchScope, type SearchScope } from './search-scope.ts';
import { type PackagePart, selectPart } from './select-part.ts';

export interface PackageRequest {
  subpath: string | undefined;
  query: string | undefined;
  find: string | undefined;
  answerLimit: TextLimit;
}

export interface PackageDocument extends PackagePart {
  /** For a query: `markdown` is this answer, and needs no further selection. */
  answer?: Answer & { totalChars: number };
}

/**
 * If no passage contains this fraction of the query, the repository is searched too. An installed copy has the lower
 * threshold, because it otherwise needs no network.
 */
const MIN_COVERAGE = { installed: 0.3, downloaded: 0.55 };
const EXTENSION_TIMEOUT_MS = 8_000;

function answerQuery(
  loaded: LoadedPackage,
  sections: PackageSection[],
  query: string,
  limit: TextLimit,
): PackageDocument {
  const answer = selectAnswer(sections, query, loaded.name, limit);
  const totalChars = sections.reduce((sum, { text }) => sum + text.length, 0);
  return answer ? { markdown: answer.markdown, answer: { ...answer, totalChars } } : { markdown: '' };
}

/** Returns the documentation that contains `text` or, if there is none, the source files that do. */
async function collectMatches(sections: PackageSection[], files: [string, string][], text: string): Promise<string> {
  const { findText } = await import('../../passages/find-text.ts');
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [text];
  const hasAllWords = (candidate: string): boolean => {
    const lowercaseText = candidate.toLowerCase();
    return words.every((word) => lowercaseText.includes(word));
  };
  const matchingSections = sections.filter((section) => hasAllWords(`${section.label} ${section.text}`));
  const toLocation = ({ path, line }: PackageSection): string => `${path}:${line}`;
  // A function's source repeats its signature, which would count twice.
  const documented = new Set(matchingSections.filter(({ kind }) => kind !== 'source').map(toLocation));
  const markdown = formatSections(
    matchingSections.filter((each) => each.kind !== 'source' || !documented.has(toLocation(each))),
  );
  if (findText(markdown, text)) return markdown;
  return files
    .filter(([path, source]) => detectLanguage(path) && hasAllWords(source))
    .map(([path, source]) => `## ${path}\n\n${formatFile(path, source)}`)
    .join('\n\n');
}

export async function readPackageDocument(
  loaded: LoadedPackage,
  { subpath, query, find, answerLimit }: PackageRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<PackageDocument>> {
  if (subpath) {
    const part = await selectPart(loaded, subpath, runtime, call);
    if (!part.ok || !part.value.sections || part.value.fragment) return part;
    const { sections, isListing } = part.value;
    if (find !== undefined && isListing) {
      const files = [...loaded.files].filter(([path]) => path.startsWith(`${subpath}/`) || subpath === '.');
      return createSuccess({ markdown: await collectMatches(sections, files, find) });
    }
    const document = query === undefined ? undefined : answerQuery(loaded, sections, query, answerLimit);
    return document?.answer ? createSuccess(document) : part;
  }

  const scope = await buildSearchScope(loaded, !loaded.installedCopy, runtime, call);
  if (find !== undefined)
    return createSuccess({ markdown: await collectMatches(scope.sections, [...loaded.files], find), scope });
  if (query === undefined) {
    scope.notices.push({
      kind: 'info',
      message: 'A query searches all files; #PATH or #NAME reads a file or declaration.',
    });
    return createSuccess({ markdown: formatOverview(loaded, scope.related), scope });
  }
  const document = answerQuery(loaded, scope.sections, query, answerLimit);
  if ((document.answer?.coverage ?? 0) >= MIN_COVERAGE[loaded.installedCopy ? 'installed' : 'downloaded'])
    return createSuccess({ ...document, scope });
  const extendedScope: SearchScope = await call.withTimeout(
    Math.min(EXTENSION_TIMEOUT_MS, call.getRemainingMs() * 0.8),
    (childCall) => buildExtendedScope(loaded, query, runtime, childCall),
  );
  const hasNewSections = extendedScope.sections.length > scope.sections.length;
  const extendedDocument = hasNewSections ? answerQuery(loaded, extendedScope.sections, query, answerLimit) : document;
  return createSuccess({ ...extendedDocument, scope: extendedScope });
}
