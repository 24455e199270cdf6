import { enableCompileCache, getCompileCacheDir } from 'node:module';
import { join } from 'node:path';
import { getUserDirectory } from '../config/directories.ts';

/** The launcher puts the compile cache inside the package, which is read-only after a system-wide install. */
export function enableUserCompileCache(): void {
  try {
    if (!getCompileCacheDir()) enableCompileCache(join(getUserDirectory('cache'), 'compile-cache'));
  } catch {
    // The user has no home directory. The cache is optional.
  }
}
