import { SentenceIndex } from './evidence/sentence-index.ts';
import type { LoadedSource, LoadedSourceVersion } from './loaded-source.ts';

const MAX_CACHED_CHARS = 8_000_000;

/** Sentence indexes by cache key, least recently used first. */
export type SentenceIndexCache = Map<string, SentenceIndex>;

/** Provides the sentence indexes for one task, from a cache that outlives the task. */
export class SourceIndexer {
  readonly #cache: SentenceIndexCache;
  readonly #tenantId: string;
  /** Retains every index that the task uses, so that eviction from the cache never makes it build one twice. */
  readonly #indexes = new Map<LoadedSourceVersion, SentenceIndex>();

  /** @param tenantId Tenants share no index, because a cache hit's speed would reveal what another tenant cited. */
  constructor(cache: SentenceIndexCache, tenantId: string) {
    this.#cache = cache;
    this.#tenantId = tenantId;
  }

  /** Returns undefined if `version` has no text. */
  getIndex(source: LoadedSource, version: LoadedSourceVersion): SentenceIndex | undefined {
    const { text, hash, title, author, published } = version;
    if (text === undefined) return undefined;
    return this.#indexes.getOrInsertComputed(version, () => {
      const url = source.url && new URL(source.url);
      const urlWords = url && `${url.hostname} ${url.pathname.replace(/[/_-]/g, ' ')}`;
      const metadata = [title, author, published, urlWords].flatMap((value) => value || []);
      const key = JSON.stringify([this.#tenantId, hash, metadata]);
      const index = this.#cache.get(key) ?? new SentenceIndex(text, metadata);
      this.#cache.delete(key);
      this.#cache.set(key, index);
      return index;
    });
  }

  /** Evicts the least recently used indexes until their texts total at most `MAX_CACHED_CHARS`. */
  trimCache(): void {
    let cachedChars = 0;
    for (const [key, { markdown }] of [...this.#cache].reverse()) {
      cachedChars += markdown.length;
      if (cachedChars > MAX_CACHED_CHARS) this.#cache.delete(key);
    }
  }
}
