import { randomUUID } from 'node:crypto';
import { getMonotonicMs } from '../core/clock.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../core/result.ts';
import { type Store, StoreError } from './store.ts';

const CAUSES_BY_ERROR_CODE: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is exceeded',
  EROFS: 'its directory is read-only',
  EACCES: 'permission to its directory is denied',
  EPERM: 'permission to its directory is denied',
  ENOTDIR: 'its path is not a directory',
};

/** Converts a store's rejection to a failure whose message is safe to display. */
export function createStoreFailure(error: unknown): Failure {
  const { code = 'unknown error' } = error as NodeJS.ErrnoException;
  const cause = error instanceof StoreError ? error.message : (CAUSES_BY_ERROR_CODE[code] ?? code);
  return createFailure('store', `The store cannot be used: ${cause}.`, 'Check the store and storeDir settings.');
}

/** Writes a short-lived entry and reads it back. Resolves to the elapsed milliseconds. */
export async function probeStore(store: Store): Promise<Result<number>> {
  const start = getMonotonicMs();
  const key = `probe ${randomUUID()}`;
  try {
    await store.set('cache', key, key, 5000);
    if ((await store.get('cache', key)) !== key) throw new StoreError('it did not return an entry just written');
    await store.set('cache', key, '', 0);
    return createSuccess(Math.round(getMonotonicMs() - start));
  } catch (error) {
    return createStoreFailure(error);
  }
}
