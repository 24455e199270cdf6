import {
  createEmptyUsage,
  isLockHeld,
  LOW_WATERMARK_RATIO,
  STORE_NAMESPACES,
  type Store,
  type StoreNamespace,
  type StoreUsage,
} from './store.ts';
import { decodeUtf8InChunks, encodeUtf8InChunks } from './utf8-chunks.ts';

interface MemoryEntry {
  /** UTF-8, because a string may use two bytes per character, or be a slice that retains a whole page. */
  bytes: Buffer;
  expiresAt: number;
}

/** V8's memory use per entry, excluding its key and value. */
const ENTRY_OVERHEAD_BYTES = 400;

const estimateEntryBytes = (key: string, { bytes }: MemoryEntry): number =>
  ENTRY_OVERHEAD_BYTES + 2 * key.length + bytes.length;

/** A small Buffer is a view of a shared pool, and would retain the whole pool. */
function detachFromPool(bytes: Buffer): Buffer {
  return bytes.length === bytes.buffer.byteLength ? bytes : Buffer.from(new Uint8Array(bytes).buffer);
}

export class MemoryStore implements Store {
  readonly #entries: Record<StoreNamespace, Map<string, MemoryEntry>> = {
    cache: new Map(),
    texts: new Map(),
    sources: new Map(),
    state: new Map(),
  };
  readonly #maxBytes: number;
  #usedBytes = 0;
  #writesUntilPurge = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  async get(namespace: StoreNamespace, key: string): Promise<string | undefined> {
    const entry = this.#getUnexpiredEntry(namespace, key);
    return entry && decodeUtf8InChunks(entry.bytes);
  }

  async set(namespace: StoreNamespace, key: string, value: string, ttlMs: number): Promise<void> {
    this.#putEntry(namespace, key, await encodeUtf8InChunks(value), ttlMs);
  }

  async tryLock(key: string, ttlMs: number): Promise<boolean> {
    if (isLockHeld(this.#entries.state.get(key)?.expiresAt, ttlMs)) return false;
    this.#putEntry('state', key, Buffer.from('1'), ttlMs);
    return true;
  }

  async getUsage(): Promise<StoreUsage> {
    this.#purgeExpiredEntries();
    const usage = createEmptyUsage();
    for (const namespace of STORE_NAMESPACES) {
      usage[namespace].entries = this.#entries[namespace].size;
      for (const [key, entry] of this.#entries[namespace]) usage[namespace].bytes += estimateEntryBytes(key, entry);
    }
    return usage;
  }

  async clear(...namespaces: StoreNamespace[]): Promise<void> {
    for (const namespace of namespaces) {
      for (const key of this.#entries[namespace].keys()) this.#deleteEntry(namespace, key);
    }
  }

  close(): Promise<void> {
    return this.clear(...STORE_NAMESPACES);
  }

  #getUnexpiredEntry(namespace: StoreNamespace, key: string): MemoryEntry | undefined {
    const entry = this.#entries[namespace].get(key);
    return entry && entry.expiresAt > Date.now() ? entry : undefined;
  }

  #deleteEntry(namespace: StoreNamespace, key: string): void {
    const entry = this.#entries[namespace].get(key);
    if (entry && this.#entries[namespace].delete(key)) this.#usedBytes -= estimateEntryBytes(key, entry);
  }

  #putEntry(namespace: StoreNamespace, key: string, bytes: Buffer, ttlMs: number): void {
    const entry = { bytes: detachFromPool(bytes), expiresAt: Date.now() + ttlMs };
    this.#deleteEntry(namespace, key);
    if (namespace !== 'state' && estimateEntryBytes(key, entry) > this.#maxBytes * LOW_WATERMARK_RATIO) return;
    // The key is copied because it may also be a slice of a page.
    this.#entries[namespace].set(Buffer.from(key, 'utf16le').toString('utf16le'), entry);
    this.#usedBytes += estimateEntryBytes(key, entry);
    const isFull = this.#usedBytes > this.#maxBytes;
    if (isFull || --this.#writesUntilPurge < 0) this.#purgeExpiredEntries();
    if (isFull) this.#evictOldestEntries();
  }

  /** The next purge comes after as many writes as there are entries left, so a write costs amortized O(1). */
  #purgeExpiredEntries(): void {
    const now = Date.now();
    this.#writesUntilPurge = 0;
    for (const namespace of STORE_NAMESPACES) {
      for (const [key, { expiresAt }] of this.#entries[namespace]) {
        if (expiresAt <= now) this.#deleteEntry(namespace, key);
        else this.#writesUntilPurge++;
      }
    }
  }

  #evictOldestEntries(): void {
    for (const namespace of STORE_NAMESPACES.filter((name) => name !== 'state')) {
      for (const oldestKey of this.#entries[namespace].keys()) {
        if (this.#usedBytes <= this.#maxBytes * LOW_WATERMARK_RATIO) return;
        this.#deleteEntry(namespace, oldestKey);
      }
    }
  }
}
