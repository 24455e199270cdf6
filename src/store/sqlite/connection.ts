import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { getMonotonicMs, yieldToEventLoop } from '../../core/clock.ts';
import { StoreError } from '../store.ts';
import {
  createPrivateFile,
  DATABASE_FILE_NAME,
  ignoreErrorCode,
  isNetworkFileSystem,
  quarantineDatabase,
} from './database-file.ts';

const SCHEMA_VERSION = 1;
/** A replaced row gets a new `id`, so `id` orders the entries by write time. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY, namespace TEXT NOT NULL, keyHash TEXT NOT NULL, expiresAt INTEGER NOT NULL,
    checksum TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (namespace, keyHash)
  ) STRICT;
  CREATE INDEX IF NOT EXISTS entriesByExpiry ON entries (expiresAt);
  PRAGMA user_version = ${SCHEMA_VERSION};`;

const BUSY_TIMEOUT_MS = 5000;
const MAX_RETRY_DELAY_MS = 16;
/** The longest time that one batch blocks the event loop and other processes' writes, excluding its commit. */
const BATCH_DURATION_MS = 10;
const MAX_IDLE_JOURNAL_BYTES = 4 * 1024 * 1024;

/** SQLite's primary result codes: BUSY, LOCKED, PROTOCOL. */
const BUSY_CODES = [5, 6, 15];
/** CORRUPT, NOTADB. */
const CORRUPT_CODES = [11, 26];
/** READONLY, IOERR, FULL, CANTOPEN. */
const UNWRITABLE_CODES = [8, 10, 13, 14];
/** Extended result codes: FULL, IOERR_WRITE (a quota) and IOERR_SHMSIZE. */
const NO_SPACE_CODES = [13, 778, 4874];

type SqliteError = Error & { errcode?: number };

const hasResultCode = (error: unknown, codes: number[]): boolean =>
  codes.includes(((error as SqliteError).errcode ?? 0) & 0xff);

export const createDiskFullError = (): Error => Object.assign(new Error('The disk is full.'), { code: 'ENOSPC' });

function translateSqliteError(error: unknown): unknown {
  const { errcode, message } = error as SqliteError;
  if (errcode === undefined) return error;
  return NO_SPACE_CODES.includes(errcode) ? createDiskFullError() : new StoreError(`SQLite reports "${message}"`);
}

/** An open database with a cache of prepared statements. */
export class SqliteSession implements Disposable {
  readonly database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(location: string) {
    this.database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(location);
  }

  prepareStatement(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.database.prepare(sql));
  }

  /** Returns the first column of the first row of `sql`. */
  queryNumber(sql: string): number {
    return Number(Object.values(this.prepareStatement(sql).get() ?? {})[0]);
  }

  /** Inside another transaction, `operation` becomes part of that one. */
  runTransaction<T>(operation: () => T): T {
    if (this.database.isTransaction) return operation();
    this.database.exec('BEGIN IMMEDIATE');
    try {
      const result = operation();
      this.database.exec('COMMIT');
      return result;
    } finally {
      if (this.database.isTransaction) this.database.exec('ROLLBACK');
    }
  }

  [Symbol.dispose](): void {
    this.database.close();
  }
}

function configureDatabase(session: SqliteSession, directory: string): void {
  const { database } = session;
  const version = session.queryNumber('PRAGMA user_version');
  if (version > SCHEMA_VERSION) throw new StoreError(`a later release wrote it, in format ${version}`);
  // WAL needs shared memory, which machines cannot share. Only a new database is switched to WAL, so that a file
  // server does not undo the choice of its clients.
  const isRemote = isNetworkFileSystem(directory);
  if (isRemote) database.exec('PRAGMA journal_mode = DELETE');
  if (version === 0) {
    // An empty database has nothing to lose, so its creation skips fsync.
    database.exec('PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL');
    // The schema comes last: it sets the version, after which a retry would skip a switch to WAL that met a lock.
    if (!isRemote) database.exec('PRAGMA journal_mode = WAL');
    session.runTransaction(() => database.exec(SCHEMA));
  }
  // `temp_store` prevents VACUUM from copying page text to the system's temporary directory.
  database.exec(
    `PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = ${MAX_IDLE_JOURNAL_BYTES}`,
  );
}

/**
 * Opens the database in `directory` on demand, and again after it is deleted or found corrupt. `node:sqlite` is
 * synchronous, so a lock is awaited with timers rather than with SQLite's blocking busy handler.
 */
export class SqliteConnection {
  readonly #directory: string;
  readonly #path: string;
  #session: SqliteSession | undefined;
  #openInode: number | undefined;
  /** After a lock timeout, operations fail without waiting until this time, so that a call waits only once. */
  #failFastUntil = 0;

  constructor(directory: string) {
    this.#directory = directory;
    this.#path = join(directory, DATABASE_FILE_NAME);
  }

  hasDatabase(): boolean {
    return this.#getFileInode() !== undefined;
  }

  /** Creates the database if necessary. `operation` runs again after a lock conflict, so it must be repeatable. */
  runWrite<T>(operation: (session: SqliteSession) => T): Promise<T> {
    return this.#runWithRetry(operation).catch((error: unknown) => Promise.reject(translateSqliteError(error)));
  }

  /** Resolves to undefined if no database exists. */
  async runRead<T>(operation: (session: SqliteSession) => T): Promise<T | undefined> {
    if (!this.hasDatabase()) return undefined;
    return this.#runWithRetry(operation)
      .catch((error: unknown) => {
        if (!hasResultCode(error, UNWRITABLE_CODES)) throw error;
        // Even a reader creates WAL files, which a full or read-only disk prevents. An immutable database needs none.
        using session = new SqliteSession(`${pathToFileURL(this.#path).href}?immutable=1`);
        if (session.queryNumber('PRAGMA user_version') !== SCHEMA_VERSION) throw error;
        return operation(session);
      })
      .catch((error: unknown) => Promise.reject(translateSqliteError(error)));
  }

  /** Passes `items` to `processItem` in short transactions, and yields the items of each one after its commit. */
  async *writeInBatches<T>(items: T[], processItem: (session: SqliteSession, item: T) => void): AsyncGenerator<T[]> {
    for (let start = 0; start < items.length; await yieldToEventLoop()) {
      const batch = await this.runWrite((session) =>
        session.runTransaction(() => {
          const deadline = getMonotonicMs() + BATCH_DURATION_MS;
          let end = start;
          do processItem(session, items[end++] as T);
          while (end < items.length && getMonotonicMs() < deadline);
          return items.slice(start, end);
        }),
      );
      start += batch.length;
      yield batch;
    }
  }

  close(): void {
    this.#session?.[Symbol.dispose]();
    this.#session = undefined;
  }

  #getFileInode(): number | undefined {
    return ignoreErrorCode('ENOENT', () => statSync(this.#path).ino);
  }

  #openSession(): SqliteSession {
    const inode = this.#getFileInode();
    if (this.#session && inode === this.#openInode) return this.#session;
    this.close();
    if (inode === undefined) createPrivateFile(this.#path);
    this.#openInode = inode ?? this.#getFileInode();
    using cleanup = new DisposableStack();
    const session = cleanup.use(new SqliteSession(this.#path));
    configureDatabase(session, this.#directory);
    cleanup.move();
    this.#session = session;
    return session;
  }

  async #runWithRetry<T>(operation: (session: SqliteSession) => T): Promise<T> {
    const start = getMonotonicMs();
    const deadline = start < this.#failFastUntil ? start : start + BUSY_TIMEOUT_MS;
    let hasQuarantined = false;
    for (let delayMs = 1; ; delayMs = Math.min(2 * delayMs, MAX_RETRY_DELAY_MS)) {
      try {
        return operation(this.#openSession());
      } catch (error) {
        if (hasResultCode(error, CORRUPT_CODES) && !hasQuarantined) {
          this.#quarantineOpenDatabase();
          hasQuarantined = true;
        } else if (!hasResultCode(error, BUSY_CODES)) throw error;
        else if (getMonotonicMs() >= deadline) {
          if (deadline > start) this.#failFastUntil = getMonotonicMs() + BUSY_TIMEOUT_MS;
          throw error;
        }
      }
      await new Promise((resolve) => setTimeout(resolve, delayMs * Math.random()));
    }
  }

  #quarantineOpenDatabase(): void {
    this.close();
    // Another process may already have replaced the file with a valid database.
    const newPath = this.#getFileInode() === this.#openInode && quarantineDatabase(this.#path);
    if (newPath) process.emitWarning(`lookglass: ${this.#path} is corrupt. It was moved to ${newPath}.`);
  }
}
