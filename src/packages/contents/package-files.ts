import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { ArchiveEntry } from '../../extract/archive/read-archive.ts';
import { isDocumentPath, selectIndexedFiles } from '../documents/select-files.ts';
import { decodePackageFile } from '../local-files.ts';
import type { PackageType } from '../types.ts';
import { computeModuleChecksum, isModuleChecksum, matchesAnyChecksum } from './checksum.ts';

export interface PackageFiles {
  /** Every file, including those that were not read. */
  paths: string[];
  /** The text of the selected files, by path. */
  files: Map<string, string>;
  /** The number of documents and declaration files that exceed the size limit. */
  omittedCount: number;
}

/** `indexed` selects the files that queries search, and `documents` the prose among them. */
export type FileSelection = 'indexed' | 'documents' | { path: string };

export interface UnpackRequest {
  type: PackageType;
  bytes: Uint8Array;
  prefix: string | undefined;
  selection: FileSelection;
  /** The archive must have one checksum of each list: the registry's and the lockfile's. */
  checksumLists: string[][];
}

const MB = 1024 * 1024;
export const MAX_ARCHIVE_BYTES = 150 * MB;
const ARCHIVE_LIMITS = { maxBytes: 400 * MB, maxEntries: 100_000 };
const MAX_REQUESTED_FILE_BYTES = 10 * MB;
const CHECKSUM_FAILURE = createFailure(
  'bad_reply',
  'The archive does not match the checksum in the registry or the lockfile, so it was not read.',
  'Ask the user to check the registry and the lockfile: the download was damaged or altered.',
);

/** A line break in a path would forge a heading in a result. */
const hasPrintablePath = ({ path }: ArchiveEntry): boolean => !/\p{Cc}/u.test(path);

function selectEntries(type: PackageType, entries: ArchiveEntry[], selection: FileSelection) {
  if (selection === 'indexed') return selectIndexedFiles(type, entries);
  if (selection === 'documents')
    return selectIndexedFiles(
      type,
      entries.filter(({ path }) => isDocumentPath(path)),
    );
  const isRequested = ({ path, size }: ArchiveEntry): boolean =>
    path === selection.path && size <= MAX_REQUESTED_FILE_BYTES;
  return { entries: entries.filter(isRequested), omittedCount: 0 };
}

export function readDirectoryFiles(
  type: PackageType,
  directory: string,
  allEntries: ArchiveEntry[],
  selection: FileSelection,
): PackageFiles {
  const listedEntries = allEntries.filter(hasPrintablePath);
  const { entries, omittedCount } = selectEntries(type, listedEntries, selection);
  const files = new Map(entries.map(({ path }) => [path, decodePackageFile(readFileSync(join(directory, path)))]));
  return { paths: listedEntries.map(({ path }) => path), files, omittedCount };
}

/** Verifies and reads an archive. `isVerified` is false if no list has a checksum in a known format. */
export async function unpackArchive(request: UnpackRequest): Promise<Result<PackageFiles & { isVerified: boolean }>> {
  const { type, bytes, selection, checksumLists } = request;
  const prefix = new RegExp(request.prefix ?? '');
  const verdicts = checksumLists.map((checksums) => matchesAnyChecksum(bytes, checksums));
  if (verdicts.includes(false)) return CHECKSUM_FAILURE;
  const moduleChecksums = checksumLists.flat().filter(isModuleChecksum);

  let listing: Omit<PackageFiles, 'files'> = { paths: [], omittedCount: 0 };
  let selectedEntries: (ArchiveEntry & { original?: ArchiveEntry })[] = [];
  const { readArchive } = await import('../../extract/archive/read-archive.ts');
  const archive = await readArchive(bytes, ARCHIVE_LIMITS, (originals) => {
    const entries = originals
      .filter((entry) => prefix.test(entry.path) && hasPrintablePath(entry))
      .map((original) => ({ path: original.path.replace(prefix, ''), size: original.size, original }));
    const selected = selectEntries(type, entries, selection);
    listing = { paths: entries.map(({ path }) => path), omittedCount: selected.omittedCount };
    selectedEntries = selected.entries;
    return moduleChecksums.length > 0 ? originals : selectedEntries.flatMap(({ original }) => original ?? []);
  });
  if (!archive.ok) return archive;
  if (moduleChecksums.length > 0) {
    const actualChecksum = computeModuleChecksum(archive.value.files);
    if (moduleChecksums.some((checksum) => checksum !== actualChecksum)) return CHECKSUM_FAILURE;
  }
  const readEntry = (entry?: ArchiveEntry): string =>
    decodePackageFile(archive.value.files.get(entry?.path ?? '') ?? new Uint8Array());
  const files = new Map(selectedEntries.map(({ path, original }) => [path, readEntry(original)]));
  return createSuccess({ ...listing, files, isVerified: verdicts.includes(true) || moduleChecksums.length > 0 });
}
