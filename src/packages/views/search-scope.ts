import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import { rankSections } from '../../passages/rank-sections.ts';
import type { Runtime } from '../../runtime.ts';
import { abbreviateLabel } from '../abbreviate-label.ts';
import { indexFiles, type PackageSection } from '../documents/index-files.ts';
import { isChangelogPath } from '../documents/select-files.ts';
import type { LoadedPackage } from '../load-package.ts';
import { formatPackageUrl } from '../package-url.ts';
import { loadRelatedPackages } from '../related-packages.ts';

/** The text that a query or `find` covers, beyond the package's own. */
export interface SearchScope {
  sections: PackageSection[];
  related: LoadedPackage[];
  /** The tag or commit, if documents from the repository are included. */
  revision?: string;
  notices: Notice[];
}

const MAX_REPOSITORY_FILES = 30;
const MANUAL_PATH = /^(?:[^/]+$|(?:(?:packages|apps)\/)?(?:docs?|documentation|guides?|manual|site|website|book)\/)/i;
const TRANSLATION_PATH =
  /(?:^|\/)(?:i18n|translations?|versioned_docs|blog|(?:de|es|fa|fr|he|id|it|ja|ko|nl|pl|pt|ru|tr|uk|vi|zh)(?:[-_]\w+)?)\/|[._-](?:ja|ko|zh|ru|es|pt|fr|de)(?:[-_]\w+)?\.\w+$/i;

/** Adds the sections of the packages that document the API of `loaded`, each under its package URL. */
export async function buildSearchScope(
  loaded: LoadedPackage,
  canDownload: boolean,
  runtime: Runtime,
  call: CallContext,
): Promise<SearchScope> {
  const { packages, failures } = await loadRelatedPackages(loaded, canDownload, runtime, call);
  const relatedSections = packages.flatMap(({ type, name, version, sections }) => {
    const prefix = formatPackageUrl({ type, name, version });
    // Their READMEs and changelogs describe those packages, not this one.
    return sections
      .filter(({ kind, path }) => kind !== 'prose' || path.startsWith('src/'))
      .map((section) => ({ ...section, path: `${prefix}#${section.path}` }));
  });
  const notices = failures.map(
    ({ name, failure }): Notice => ({
      kind: 'failed',
      message: `${abbreviateLabel(name, loaded.name)}, which documents it, was not read: ${failure.message}`,
    }),
  );
  return { sections: [...loaded.sections, ...relatedSections], related: packages, notices };
}

/** Selects the manual's pages that the archive lacks: all of a short manual, else those whose paths match `query`. */
function selectManualPaths(repositoryPaths: string[], loaded: LoadedPackage, query: string): string[] {
  const prefix = loaded.manifest.repositoryDirectory?.replace(/^\.\/|\/?$/g, '').concat('/') ?? '';
  const paths = repositoryPaths.filter((path) => {
    const ownPath = path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
    return MANUAL_PATH.test(ownPath ?? path) && !TRANSLATION_PATH.test(path) && !loaded.files.has(ownPath ?? '');
  });
  const ranking = rankSections(
    paths.map((path) => ({ title: path, text: '' })),
    query,
    { topic: loaded.name },
  );
  const matchingPaths = ranking?.sections.map(({ section }) => section.title) ?? [];
  return [...new Set([...paths.filter(isChangelogPath).slice(0, 1), ...matchingPaths, ...paths])].slice(
    0,
    MAX_REPOSITORY_FILES,
  );
}

/** Like `buildSearchScope`, with downloads and with the manual from the repository. */
export async function buildExtendedScope(
  loaded: LoadedPackage,
  query: string,
  runtime: Runtime,
  call: CallContext,
): Promise<SearchScope> {
  const { loadRepositoryFiles } = await import('../repository.ts');
  const [scope, repository] = await Promise.all([
    buildSearchScope(loaded, true, runtime, call),
    loadRepositoryFiles(loaded, (paths) => selectManualPaths(paths, loaded, query), runtime, call),
  ]);
  if (!repository.ok) {
    if (repository.reason === 'not_found') scope.notices.push({ kind: 'info', message: repository.message });
    else if (repository.reason !== 'unsupported')
      scope.notices.push({
        kind: 'failed',
        message: `Its repository, which may have a manual, was not read: ${repository.message}`,
      });
    return scope;
  }
  const { revision, files, failedCount } = repository.value;
  if (failedCount > 0)
    scope.notices.push({ kind: 'failed', message: `${failedCount} of its repository's documents could not be read.` });
  const sections = indexFiles(files).sections.map((section) => ({ ...section, isFromRepository: true }));
  return { ...scope, sections: [...scope.sections, ...sections], ...(files.size > 0 && { revision }) };
}
