// Format 1 stored each entry in the file v1/NAMESPACE/KEY_HASH: the line "EXPIRY CHECKSUM", then the value.
import { readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { mergeSourceRecords } from '../source-record.ts';
import { SOURCE_TTL_MS, STORE_NAMESPACES, type StoreNamespace } from '../store.ts';
import type { SqliteConnection, SqliteSession } from './connection.ts';
import { ignoreErrorCode, listFileNames } from './database-file.ts';
import { createStoredEntry, hasValidChecksum, type StoredEntry, selectEntry, upsertEntry } from './entries.ts';

const HEADER_BYTES = 33;
const KEY_HASH = /^[\da-f]{32}$/;
/** Also matches temporary and lock files, which have a suffix. */
const STORE_FILE_NAME = /^[\da-f]{32}(\.|$)/;

export function readV1Entry(v1Directory: string, namespace: StoreNamespace, keyHash: string): StoredEntry | undefined {
  const bytes = ignoreErrorCode('ENOENT', () => readFileSync(join(v1Directory, namespace, keyHash)));
  if (!bytes) return undefined;
  const [timestamp, checksum = ''] = bytes.toString('latin1', 0, HEADER_BYTES - 1).split(' ');
  const entry = { expiresAt: Number(timestamp), checksum, value: bytes.subarray(HEADER_BYTES) };
  if (hasValidChecksum(entry)) return entry;
  // A corrupt record still proves that its id was not invented.
  return namespace === 'sources' ? { expiresAt: Date.now() + SOURCE_TTL_MS, checksum: '', value: bytes } : undefined;
}

/** Deletes only files that the v1 store would have created. */
export function deleteV1Files(v1Directory: string, namespace: StoreNamespace): void {
  for (const name of listFileNames(join(v1Directory, namespace))) {
    if (STORE_FILE_NAME.test(name)) rmSync(join(v1Directory, namespace, name), { force: true });
  }
}

/** Both formats hold the same key if an older release used the directory after a migration. */
function mergeEntries(namespace: StoreNamespace, first: StoredEntry, second: StoredEntry): StoredEntry {
  if (!hasValidChecksum(first)) return second;
  if (!hasValidChecksum(second)) return first;
  const [newer, older] = first.expiresAt > second.expiresAt ? [first, second] : [second, first];
  if (namespace !== 'sources') return newer;
  const json = mergeSourceRecords(Buffer.from(newer.value).toString(), Buffer.from(older.value).toString());
  return createStoredEntry(Buffer.from(json), newer.expiresAt);
}

async function importNamespace(
  connection: SqliteConnection,
  v1Directory: string,
  namespace: StoreNamespace,
): Promise<void> {
  const directory = join(v1Directory, namespace);
  // A file's modification time is its expiry, so this order preserves which entries are evicted first.
  const files = listFileNames(directory)
    .filter((name) => KEY_HASH.test(name))
    .map((keyHash) => ({
      keyHash,
      mtimeMs: statSync(join(directory, keyHash), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .sort((a, b) => a.mtimeMs - b.mtimeMs);
  const importFile = (session: SqliteSession, { keyHash }: { keyHash: string }): void => {
    // The file is missing if another process has imported it.
    const entry = readV1Entry(v1Directory, namespace, keyHash);
    if (!entry || entry.expiresAt <= Date.now()) return;
    const existing = selectEntry(session, namespace, keyHash);
    upsertEntry(session, namespace, keyHash, existing ? mergeEntries(namespace, existing, entry) : entry);
  };
  for await (const batch of connection.writeInBatches(files, importFile)) {
    for (const { keyHash } of batch) rmSync(join(directory, keyHash), { force: true });
  }
  for (const name of listFileNames(directory)) {
    if (STORE_FILE_NAME.test(name) && !KEY_HASH.test(name)) rmSync(join(directory, name), { force: true });
  }
}

/**
 * Moves the entries under `v1Directory` into the database, except cached pages, whose keys name an older release.
 * A file is deleted only after its row is durable, and importing it twice changes nothing. The migration can
 * therefore be interrupted at any point, and run by several processes concurrently.
 */
export async function migrateV1Store(connection: SqliteConnection, v1Directory: string): Promise<void> {
  deleteV1Files(v1Directory, 'cache');
  await connection.runWrite(({ database }) => database.exec('PRAGMA synchronous = FULL'));
  try {
    for (const namespace of ['sources', 'state', 'texts'] as const) {
      await importNamespace(connection, v1Directory, namespace);
    }
  } finally {
    await connection.runWrite(({ database }) => database.exec('PRAGMA synchronous = NORMAL'));
  }
  rmSync(join(v1Directory, 'ledger'), { force: true });
  for (const name of [...STORE_NAMESPACES, '']) {
    ignoreErrorCode('ENOTEMPTY', () => ignoreErrorCode('ENOENT', () => rmdirSync(join(v1Directory, name))));
  }
}
