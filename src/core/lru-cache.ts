interface CacheEntry {
  value: unknown;
  size: number;
  expiresAtMs: number;
}

/** Holds parsed objects up to a total size, and evicts the least recently used. */
export class LruCache {
  readonly #maxSize: number;
  /** Least recently used first. */
  readonly #entries = new Map<string, CacheEntry>();
  #totalSize = 0;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  /** The caller's key determines the type of the value. */
  get<T>(key: string): T | undefined {
    const entry = this.#deleteEntry(key);
    if (!entry || entry.expiresAtMs <= Date.now()) return undefined;
    this.#addEntry(key, entry);
    return entry.value as T;
  }

  set(key: string, value: unknown, size: number, ttlMs: number): void {
    this.#deleteEntry(key);
    this.#addEntry(key, { value, size, expiresAtMs: Date.now() + ttlMs });
    for (const oldestKey of this.#entries.keys()) {
      if (this.#totalSize <= this.#maxSize) break;
      this.#deleteEntry(oldestKey);
    }
  }

  close(): void {
    this.#entries.clear();
    this.#totalSize = 0;
  }

  #addEntry(key: string, entry: CacheEntry): void {
    this.#entries.set(key, entry);
    this.#totalSize += entry.size;
  }

  #deleteEntry(key: string): CacheEntry | undefined {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    this.#totalSize -= entry?.size ?? 0;
    return entry;
  }
}
