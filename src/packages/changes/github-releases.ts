import type { CallContext } from '../../core/call-context.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import type { LoadedPackage } from '../load-package.ts';
import { openRepository } from '../repository.ts';
import { getItems, getString, getValue, parseOptional } from '../structured-text.ts';
import { parseChangelogLines } from './changelog-lines.ts';
import type { ReleaseSection } from './parse-releases.ts';
import { hasRelease } from './release-range.ts';
import { compareVersions } from './version-order.ts';

/** Without a token, GitHub allows 60 API requests an hour. */
const MAX_PAGES = 4;
const PAGE_SIZE = 100;

interface ReleaseNote {
  /** The package name before the version in the tag, as in `NAME@1.0.0`, `NAME-v1.0.0` or `NAME/v1.0.0`. May be empty. */
  prefix: string;
  version: string;
  date: string;
  body: string;
}

function parseReleaseNote(release: unknown): ReleaseNote[] {
  const [, prefix = '', version] =
    /^(?:(.+?)(?:[@/_-]|==))??v?(\d+\.\d[\w.+-]*)$/.exec(getString(release, 'tag_name') ?? '') ?? [];
  if (!version || getValue(release, 'draft')) return [];
  const date = getString(release, 'published_at')?.slice(0, 10) ?? '';
  return [
    {
      prefix: /^(?:release|rel|version)$/.test(prefix) ? '' : prefix,
      version,
      date,
      body: getString(release, 'body') ?? '',
    },
  ];
}

/** Returns the notes of the package's GitHub releases, back to the version `from`. */
export async function loadGitHubReleases(
  loaded: LoadedPackage,
  from: string,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ReleaseSection[]>> {
  const repository = await openRepository(loaded, runtime, call);
  if (!repository.ok) return repository;
  const { loadCached, requestApi } = repository.value;
  const { type, name, version } = loaded;
  const ownPrefixes = [name, name.split(/[/:]/).at(-1)];
  const selectOwnNotes = (notes: ReleaseNote[]): ReleaseNote[] => {
    const namedNotes = notes.filter(({ prefix }) => ownPrefixes.includes(prefix));
    // In a repository of several packages, bare tags are this package's only if one of them has its version.
    const bareNotes = notes.filter(({ prefix }) => !prefix);
    return namedNotes.length > 0 || (loaded.manifest.repositoryDirectory && !hasRelease(bareNotes, type, version))
      ? namedNotes
      : bareNotes;
  };
  const listNotes = async (): Promise<Result<ReleaseNote[]>> => {
    const notes: ReleaseNote[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      // The publisher chose the repository, and with the user's token the response could be that of a private one.
      const response = await requestApi(`releases?per_page=${PAGE_SIZE}&page=${page}`, { isAuthenticated: false });
      if (!response.ok) return response;
      const releases = getItems(parseOptional(response.value));
      notes.push(...releases.flatMap(parseReleaseNote));
      // The list is by date, so a backport that is older than `from` can precede releases in the range.
      const oldestNote = selectOwnNotes(notes).at(-1);
      if (releases.length < PAGE_SIZE || (oldestNote && compareVersions(type, oldestNote.version, from) <= 0)) break;
    }
    return createSuccess(selectOwnNotes(notes));
  };
  const notes = await loadCached(['releases', name, from, version], () => call.recordAttempt('releases', listNotes));
  if (!notes.ok) return notes;
  return createSuccess(
    notes.value.map((note) => ({
      version: note.version,
      title: note.date ? `${note.version} (${note.date})` : note.version,
      lines: parseChangelogLines(note.body.trim()),
    })),
  );
}
