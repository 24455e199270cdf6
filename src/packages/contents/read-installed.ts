import { readFileSync } from 'node:fs';
import type { CallContext } from '../../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import type { InstalledCopy } from '../ecosystems/ecosystem.ts';
import { filterPackageFiles, getFileSize, listPackageFiles } from '../local-files.ts';
import type { PackageType } from '../types.ts';
import { type FileSelection, MAX_ARCHIVE_BYTES, type PackageFiles, readDirectoryFiles } from './package-files.ts';
import { unpackArchiveTask } from './worker-tasks.ts';

export async function readInstalledFiles(
  type: PackageType,
  { path, archivePrefix: prefix, filePaths }: InstalledCopy,
  selection: FileSelection,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<PackageFiles>> {
  try {
    if (!prefix) {
      const entries = filePaths ? filterPackageFiles(path, filePaths) : listPackageFiles(path);
      return createSuccess(readDirectoryFiles(type, path, entries, selection));
    }
    if ((getFileSize(path) ?? Infinity) > MAX_ARCHIVE_BYTES)
      return createFailure('too_large', `The installed archive is not a file of at most ${MAX_ARCHIVE_BYTES} bytes.`);
    const request = { type, bytes: readFileSync(path), prefix, selection, checksumLists: [] };
    return await runtime.workers.runTask(unpackArchiveTask, request, call);
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    return createFailure('bad_reply', `The installed copy cannot be read (${code}).`, 'Ask the user to reinstall it.');
  }
}
