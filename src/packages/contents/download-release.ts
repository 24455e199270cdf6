import type { CallContext } from '../../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import type { Release, ReleaseArchive } from '../ecosystems/ecosystem.ts';
import type { RegistryClient } from '../registries/registry-client.ts';
import type { PackageType } from '../types.ts';
import { type FileSelection, MAX_ARCHIVE_BYTES, type PackageFiles } from './package-files.ts';
import { unpackArchiveTask } from './worker-tasks.ts';

export interface DownloadRequest {
  type: PackageType;
  release: Release;
  lockedChecksums: string[];
  selection: FileSelection;
}

export interface ReleaseFiles extends PackageFiles {
  isVerified: boolean;
  /** Why the archive with the manual and the changelog could not be read. */
  supplementError?: string;
}

/** A larger source distribution is mostly test data or native code, and is not worth its download. */
const MAX_SUPPLEMENT_BYTES = 20 * 1024 * 1024;

/** Downloads, verifies and unpacks the archives of a release. */
export async function downloadRelease(
  { type, release, lockedChecksums, selection }: DownloadRequest,
  client: RegistryClient,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ReleaseFiles>> {
  const downloadArchive = async ({ url, checksum = '', prefix, isSupplement }: ReleaseArchive) => {
    const response = await client.get(url, '*/*', isSupplement ? MAX_SUPPLEMENT_BYTES : MAX_ARCHIVE_BYTES);
    if (!response.ok) return response;
    const request = {
      type,
      bytes: response.value.body,
      prefix,
      selection: isSupplement && selection === 'indexed' ? ('documents' as const) : selection,
      checksumLists: [checksum.split(/\s+/), lockedChecksums],
    };
    return runtime.workers.runTask(unpackArchiveTask, request, call);
  };
  const [primary = createSuccess({ paths: [], files: new Map(), omittedCount: 0, isVerified: false }), supplement] =
    await Promise.all(release.archives.map(downloadArchive));
  if (!primary.ok) {
    // The version exists, so this must not read as "nothing found".
    const message = 'The registry lists this version, but has no archive with its sources.';
    return primary.reason === 'not_found'
      ? createFailure('no_text', message, 'Search the web for its documentation.')
      : primary;
  }
  if (!supplement) return primary;
  if (!supplement.ok) {
    const isExpected = supplement.reason === 'too_large';
    return createSuccess({ ...primary.value, ...(!isExpected && { supplementError: supplement.message }) });
  }
  // The primary archive's README is the same text.
  const documents = [...supplement.value.files].filter(([path]) => !/^(?:readme(?:\.\w+)?|.*PKG-INFO)$/i.test(path));
  return createSuccess({
    ...primary.value,
    paths: [...new Set([...primary.value.paths, ...supplement.value.paths])],
    files: new Map([...(selection === 'indexed' ? documents : supplement.value.files), ...primary.value.files]),
  });
}
