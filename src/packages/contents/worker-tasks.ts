import { createSuccess } from '../../core/result.ts';
import type { WorkerTask } from '../../core/worker-pool.ts';
import type { PackageIndex } from '../documents/index-files.ts';
import type { PackageFiles, UnpackRequest } from './package-files.ts';

/** Smaller input takes less time than starting a worker and copying the result. */
const MAX_INLINE_ARCHIVE_BYTES = 2_000_000;
const MAX_INLINE_TEXT_CHARS = 3_000_000;
/** About half a second. Copying the index out of a worker takes a third as long as building it. */
const MAX_COMMAND_INLINE_TEXT_CHARS = 10_000_000;

export const countChars = (files: Map<string, string>): number =>
  files.values().reduce((sum, text) => sum + text.length, 0);

export const unpackArchiveTask: WorkerTask<UnpackRequest, PackageFiles & { isVerified: boolean }> = {
  name: 'unpack-package',
  shouldOffload: ({ bytes }) => bytes.length > MAX_INLINE_ARCHIVE_BYTES,
  load: async () => (await import('./package-files.ts')).unpackArchive,
};

export const indexFilesTask: WorkerTask<Map<string, string>, PackageIndex> = {
  name: 'index-package',
  shouldOffload: (files) => countChars(files) > MAX_INLINE_TEXT_CHARS,
  shouldOffloadInCommand: (files) => countChars(files) > MAX_COMMAND_INLINE_TEXT_CHARS,
  async load() {
    const { indexFiles } = await import('../documents/index-files.ts');
    return (files) => createSuccess(indexFiles(files));
  },
};
