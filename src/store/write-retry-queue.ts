import type { Store } from './store.ts';

const MAX_QUEUED_CHARS = 16_000_000;
/** Counted for each write in addition to its text, which also bounds the number of writes. */
const WRITE_OVERHEAD_CHARS = 2000;
const RETRY_INTERVAL_MS = 250;
const MAX_AGE_MS = 3600 * 1000;

interface PendingWrite {
  store: Store;
  urlsById: Map<string, string>;
  textLength: number;
  writeSource(): Promise<void>;
}

/** Retries source writes that a store rejected, so that a page read during an outage can be cited after it. */
export class WriteRetryQueue {
  /** Maps each write to the time when it was enqueued, oldest first. */
  readonly #enqueueTimes = new Map<PendingWrite, number>();
  #queuedChars = 0;
  #isRetrying = false;

  enqueueWrite(write: PendingWrite): void {
    this.#enqueueTimes.set(write, Date.now());
    this.#queuedChars += write.textLength + WRITE_OVERHEAD_CHARS;
    for (const oldest of this.#enqueueTimes.keys()) {
      if (this.#queuedChars <= MAX_QUEUED_CHARS) break;
      this.#removeWrite(oldest);
    }
    if (!this.#isRetrying) void this.#retryUntilEmpty();
  }

  /** Returns the URL of source `id` if its write to `store` is still queued. */
  findPendingUrl(store: Store, id: string): string | undefined {
    return this.#enqueueTimes
      .keys()
      .find((write) => write.store === store && write.urlsById.has(id))
      ?.urlsById.get(id);
  }

  discardWrites(): void {
    for (const write of this.#enqueueTimes.keys()) this.#removeWrite(write);
  }

  #removeWrite(write: PendingWrite): void {
    if (this.#enqueueTimes.delete(write)) this.#queuedChars -= write.textLength + WRITE_OVERHEAD_CHARS;
  }

  async #retryUntilEmpty(): Promise<void> {
    this.#isRetrying = true;
    while (this.#enqueueTimes.size > 0) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_INTERVAL_MS).unref());
      const failedStores = new Set<Store>();
      for (const [write, enqueueTime] of this.#enqueueTimes) {
        if (Date.now() - enqueueTime > MAX_AGE_MS) this.#removeWrite(write);
        else if (!failedStores.has(write.store)) {
          await write.writeSource().then(
            () => this.#removeWrite(write),
            () => failedStores.add(write.store),
          );
        }
      }
    }
    this.#isRetrying = false;
  }
}
