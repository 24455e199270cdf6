import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { getMonotonicMs, yieldToEventLoop } from '../../core/clock.ts';
import {
  createEmptyUsage,
  hashStoreKey,
  isLockHeld,
  LOW_WATERMARK_RATIO,
  SOURCE_TTL_MS,
  type Store,
  StoreError,
  type StoreNamespace,
  type StoreUsage,
} from '../store.ts';
import { CHUNK_SIZE, decodeUtf8InChunks, encodeUtf8InChunks } from '../utf8-chunks.ts';
import { createDiskFullError, SqliteConnection, type SqliteSession } from './connection.ts';
import { deleteDatabase, listQuarantinedDatabases } from './database-file.ts';
import { createStoredEntry, deleteEntry, hasValidChecksum, selectEntry, upsertEntry } from './entries.ts';
import { evictEntries, isEvictionDue, releaseFreePages } from './eviction.ts';
import { deleteV1Files, migrateV1Store, readV1Entry } from './v1-migration.ts';
import { WriteGroup } from './write-group.ts';

const SPACE_CHECK_MIN_BYTES = 64 * 1024;
const CHECKPOINT_TIMEOUT_MS = 2000;
/** The size check costs as much as a small write, so it runs after this fraction of the limit has been written. */
const EVICTION_CHECK_RATIO = 1 / 256;
/** Other processes write too, and entries expire, so it also runs after this long. */
const EVICTION_CHECK_INTERVAL_MS = 1000;
/** A row's key, checksum and index entries. */
const ROW_OVERHEAD_BYTES = 256;

/** The default store: one SQLite database in `directory`, shared by any number of processes. */
export class SqliteStore implements Store {
  readonly #directory: string;
  readonly #v1Directory: string;
  readonly #maxBytes: number;
  readonly #evictsInBackground: boolean;
  readonly #connection: SqliteConnection;
  readonly #writeGroup: WriteGroup;
  /** Resolves to whether every v1 entry is in the database. */
  #migration: Promise<boolean> | undefined;
  #eviction: Promise<void> | undefined;
  #bytesUntilEvictionCheck = 0;
  #lastEvictionCheckAt = 0;

  constructor(directory: string, maxBytes = Number.POSITIVE_INFINITY, evictsInBackground = false) {
    this.#directory = directory;
    this.#v1Directory = join(directory, 'v1');
    this.#maxBytes = maxBytes;
    this.#evictsInBackground = evictsInBackground;
    this.#connection = new SqliteConnection(directory);
    this.#writeGroup = new WriteGroup(this.#connection);
  }

  async get(namespace: StoreNamespace, key: string): Promise<string | undefined> {
    const keyHash = hashStoreKey(key);
    // After a failed migration the v1 files stay readable. They are read first, as another process may be moving them.
    const v1Entry = (await this.#migrateOnce()) ? undefined : readV1Entry(this.#v1Directory, namespace, keyHash);
    const entry = (await this.#connection.runRead((session) => selectEntry(session, namespace, keyHash))) ?? v1Entry;
    if (!entry) return namespace === 'sources' && this.#mayHaveLostSources() ? '' : undefined;
    if (!hasValidChecksum(entry)) return namespace === 'sources' ? '' : undefined;
    return entry.expiresAt > Date.now() ? decodeUtf8InChunks(entry.value) : undefined;
  }

  async set(namespace: StoreNamespace, key: string, value: string, ttlMs: number): Promise<void> {
    const keyHash = hashStoreKey(key);
    const bytes = await encodeUtf8InChunks(value);
    if (ttlMs <= 0 || (namespace !== 'state' && bytes.length > this.#maxBytes * LOW_WATERMARK_RATIO)) {
      await this.#migrateOnce();
      if (this.#connection.hasDatabase())
        await this.#writeGroup.runWrite(0, (session) => deleteEntry(session, namespace, keyHash));
      return;
    }
    const entry = createStoredEntry(bytes, Date.now() + ttlMs);
    // A long write is one synchronous step, so the work before and after it must not add to that step.
    const isLong = bytes.length > CHUNK_SIZE;
    if (isLong) await yieldToEventLoop();
    try {
      await this.#writeThenEvict(bytes.length, (session) => {
        if (!this.#hasDiskSpace(bytes.length)) throw createDiskFullError();
        upsertEntry(session, namespace, keyHash, entry);
      });
    } catch (error) {
      // A text that does not fit counts as evicted. Its small record may still fit, and proves that the id is real.
      if (namespace !== 'texts' || (error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
    if (isLong) await yieldToEventLoop();
  }

  tryLock(key: string, ttlMs: number): Promise<boolean> {
    const keyHash = hashStoreKey(key);
    return this.#writeThenEvict(0, (session) =>
      session.runTransaction(() => {
        const isFree = !isLockHeld(selectEntry(session, 'state', keyHash)?.expiresAt, ttlMs);
        if (isFree) upsertEntry(session, 'state', keyHash, createStoredEntry(Buffer.from('1'), Date.now() + ttlMs));
        return isFree;
      }),
    );
  }

  async getUsage(): Promise<StoreUsage> {
    await this.#migrateOnce();
    const sql = `SELECT namespace, count(*) AS entries, sum(length(value)) AS bytes FROM entries
      WHERE expiresAt > ? GROUP BY namespace`;
    const rows = await this.#connection.runRead((session) => session.prepareStatement(sql).all(Date.now()));
    const usage = createEmptyUsage();
    for (const { namespace, entries, bytes } of rows ?? []) {
      usage[namespace as StoreNamespace] = { entries: Number(entries), bytes: Number(bytes) };
    }
    return usage;
  }

  /** Leaves none of the deleted text in any file of the store. */
  async clear(...namespaces: StoreNamespace[]): Promise<void> {
    for (const namespace of namespaces) deleteV1Files(this.#v1Directory, namespace);
    await this.#migrateOnce();
    await this.#writeGroup.commitPendingWrites();
    if (this.#connection.hasDatabase()) await this.#eraseNamespaces(namespaces);
    if (!namespaces.includes('sources')) return;
    for (const { path } of listQuarantinedDatabases(this.#directory)) deleteDatabase(path);
  }

  async close(): Promise<void> {
    await Promise.all([this.#migration, this.#eviction]);
    await this.#writeGroup.commitPendingWrites();
    this.#connection.close();
  }

  #migrateOnce(): Promise<boolean> {
    this.#migration ??= existsSync(this.#v1Directory)
      ? migrateV1Store(this.#connection, this.#v1Directory).then(
          () => true,
          () => false,
        )
      : Promise.resolve(true);
    return this.#migration;
  }

  /** A missing id may be in a corrupt database that was quarantined, until its sources would have expired. */
  #mayHaveLostSources(): boolean {
    const cutoff = Date.now() - SOURCE_TTL_MS;
    return listQuarantinedDatabases(this.#directory).some(({ quarantinedAt }) => quarantinedAt > cutoff);
  }

  /** A value is written to the WAL and then to the database. If either fails, the WAL occupies all the free space. */
  #hasDiskSpace(valueBytes: number): boolean {
    if (valueBytes < SPACE_CHECK_MIN_BYTES) return true;
    const { bavail, bsize, blocks } = statfsSync(this.#directory);
    // Some network file systems report no size.
    return blocks === 0 || bavail * bsize > 2 * valueBytes + SPACE_CHECK_MIN_BYTES;
  }

  async #writeThenEvict<T>(valueBytes: number, operation: (session: SqliteSession) => T): Promise<T> {
    await this.#migrateOnce();
    const result = await this.#writeGroup.runWrite(valueBytes, operation);
    this.#bytesUntilEvictionCheck -= valueBytes + ROW_OVERHEAD_BYTES;
    const isCheckRecent = Math.abs(Date.now() - this.#lastEvictionCheckAt) < EVICTION_CHECK_INTERVAL_MS;
    if (this.#eviction || (isCheckRecent && this.#bytesUntilEvictionCheck > 0)) return result;
    this.#bytesUntilEvictionCheck = this.#maxBytes * EVICTION_CHECK_RATIO;
    this.#lastEvictionCheckAt = Date.now();
    // The write has been committed, so a failed eviction must not reject it.
    const isDue = await this.#connection
      .runRead((session) => isEvictionDue(session, this.#maxBytes))
      .catch(() => false);
    if (!isDue) return result;
    this.#eviction ??= evictEntries(this.#connection, this.#maxBytes)
      .catch(() => {})
      .finally(() => {
        this.#eviction = undefined;
      });
    if (!this.#evictsInBackground) await this.#eviction;
    return result;
  }

  async #eraseNamespaces(namespaces: StoreNamespace[]): Promise<void> {
    await this.#connection.runWrite((session) => {
      for (const name of namespaces) session.prepareStatement('DELETE FROM entries WHERE namespace = ?').run(name);
    });
    await releaseFreePages(this.#connection);
    // Only VACUUM also erases the copies of rows that page splits leave in the unused parts of pages.
    await this.#connection.runWrite(({ database }) => database.exec('VACUUM'));
    const deadline = getMonotonicMs() + CHECKPOINT_TIMEOUT_MS;
    // The first column is 1 while another process prevents truncating the WAL.
    while (await this.#connection.runWrite((session) => session.queryNumber('PRAGMA wal_checkpoint(TRUNCATE)'))) {
      if (getMonotonicMs() > deadline) throw new StoreError('another process prevents erasing the deleted entries');
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
}
