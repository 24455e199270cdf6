import {
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

export const DATABASE_FILE_NAME = 'store.sqlite';
const QUARANTINE_FILE_NAME = /^corrupt-(\d+)\.sqlite$/;
const JOURNAL_SUFFIXES = ['-wal', '-journal'];

/** Linux `statfs` types: NFS, SMB (three), FUSE, 9P, Ceph, AFS (two), Lustre, GPFS, BeeGFS, GFS2, OCFS2, VirtualBox. */
const NETWORK_FILE_SYSTEM_TYPES = new Set([
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x00c36400, 0x5346414f, 0x6b414653, 0x0bd00bd0,
  0x47504653, 0x19830326, 0x01161970, 0x7461636f, 0x786f4256,
]);

/** Returns undefined if `operation` throws an error with the errno `code`. */
export function ignoreErrorCode<T>(code: string, operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return undefined;
    throw error;
  }
}

export const listFileNames = (directory: string): string[] =>
  ignoreErrorCode('ENOENT', () => readdirSync(directory)) ?? [];

/** On macOS, SQLite itself detects network mounts. On Windows, a mapped drive resolves to a UNC path. */
export function isNetworkFileSystem(directory: string): boolean {
  if (process.platform === 'win32') return realpathSync.native(directory).startsWith('\\\\');
  return NETWORK_FILE_SYSTEM_TYPES.has(statfsSync(directory).type);
}

/** SQLite would create the database readable by all users. Its journal files inherit the mode set here. */
export function createPrivateFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  ignoreErrorCode('EEXIST', () => writeFileSync(path, '', { flag: 'wx', mode: 0o600 }));
}

/** Renames the corrupt database at `path` and its journals. Returns the new path, unless another process was first. */
export function quarantineDatabase(path: string): string | undefined {
  const newPath = join(dirname(path), `corrupt-${Date.now()}.sqlite`);
  // The journals move first, so that a new database never finds them.
  for (const suffix of JOURNAL_SUFFIXES) ignoreErrorCode('ENOENT', () => renameSync(path + suffix, newPath + suffix));
  rmSync(`${path}-shm`, { force: true });
  ignoreErrorCode('ENOENT', () => renameSync(path, newPath));
  return existsSync(newPath) ? newPath : undefined;
}

export function listQuarantinedDatabases(directory: string): { path: string; quarantinedAt: number }[] {
  return listFileNames(directory).flatMap((name) => {
    const timestamp = QUARANTINE_FILE_NAME.exec(name)?.[1];
    return timestamp ? [{ path: join(directory, name), quarantinedAt: Number(timestamp) }] : [];
  });
}

export function deleteDatabase(path: string): void {
  for (const suffix of [...JOURNAL_SUFFIXES, '-shm', '']) rmSync(path + suffix, { force: true });
}
