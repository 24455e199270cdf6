import type { SqliteConnection, SqliteSession } from './connection.ts';

/** A larger write takes so long that a commit of its own adds little, and a group of them would block the event loop. */
const MAX_GROUPED_BYTES = 16 * 1024;

interface PendingWrite extends PromiseWithResolvers<unknown> {
  operation: (session: SqliteSession) => unknown;
}

/** Commits concurrent small writes in one transaction, such as those for the hits of a search. */
export class WriteGroup {
  readonly #connection: SqliteConnection;
  readonly #pendingWrites: PendingWrite[] = [];

  constructor(connection: SqliteConnection) {
    this.#connection = connection;
  }

  /** Like `SqliteConnection.runWrite`: it resolves after the commit, and `operation` must be repeatable. */
  runWrite<T>(valueBytes: number, operation: (session: SqliteSession) => T): Promise<T> {
    if (valueBytes > MAX_GROUPED_BYTES) {
      // The earlier writes start first, as they may have the same key.
      void this.commitPendingWrites();
      return this.#connection.runWrite(operation);
    }
    const write = { ...Promise.withResolvers<unknown>(), operation };
    // This callback runs after every pending promise callback, and so after the concurrent callers have arrived.
    if (this.#pendingWrites.push(write) === 1) process.nextTick(() => void this.commitPendingWrites());
    return write.promise as Promise<T>;
  }

  /** Never rejects: each write reports its own error. */
  async commitPendingWrites(): Promise<void> {
    const writes = this.#pendingWrites.splice(0);
    if (writes.length === 0) return;
    try {
      const results = await this.#connection.runWrite((session) =>
        session.runTransaction(() => writes.map(({ operation }) => operation(session))),
      );
      for (const [index, { resolve }] of writes.entries()) resolve(results[index]);
    } catch (error) {
      if (writes.length === 1) return writes[0]?.reject(error);
      // On a nearly full disk, some of them may succeed alone.
      for (const { operation, resolve, reject } of writes) this.#connection.runWrite(operation).then(resolve, reject);
    }
  }
}
