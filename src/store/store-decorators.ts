import { MemoryStore } from './memory-store.ts';
import { hasEntry, type Store, type StoreNamespace, type StoreUsage } from './store.ts';

const FALLBACK_MAX_BYTES = 1024 * 1024;

/** Delegates every operation to the store that `getInnerStore` returns, which allows that store to load lazily. */
class StoreDecorator implements Store {
  readonly #getInnerStore: () => Store | Promise<Store>;
  readonly #keyPrefix: string;

  constructor(getInnerStore: () => Store | Promise<Store>, keyPrefix = '') {
    this.#getInnerStore = getInnerStore;
    this.#keyPrefix = keyPrefix;
  }

  async get(namespace: StoreNamespace, key: string): Promise<string | undefined> {
    return (await this.#getInnerStore()).get(namespace, this.#keyPrefix + key);
  }

  async has(namespace: StoreNamespace, key: string): Promise<boolean> {
    return hasEntry(await this.#getInnerStore(), namespace, this.#keyPrefix + key);
  }

  async set(namespace: StoreNamespace, key: string, value: string, ttlMs: number): Promise<void> {
    return (await this.#getInnerStore()).set(namespace, this.#keyPrefix + key, value, ttlMs);
  }

  async tryLock(key: string, ttlMs: number): Promise<boolean> {
    return (await this.#getInnerStore()).tryLock(this.#keyPrefix + key, ttlMs);
  }

  async getUsage(): Promise<StoreUsage> {
    return (await this.#getInnerStore()).getUsage();
  }

  async clear(...namespaces: StoreNamespace[]): Promise<void> {
    return (await this.#getInnerStore()).clear(...namespaces);
  }

  async close(): Promise<void> {
    return (await this.#getInnerStore()).close();
  }
}

/** Isolates one tenant's keys. `getUsage`, `clear` and `close` still apply to the whole store. */
export const withTenantPrefix = (store: Store, tenantId: string): Store =>
  new StoreDecorator(() => store, `client ${tenantId} `);

/** Holds `state` entries in memory when the inner store rejects them, so that rate limits still apply in this process. */
export class MemoryFallbackStore extends StoreDecorator {
  readonly #fallback = new MemoryStore(FALLBACK_MAX_BYTES);

  override async get(namespace: StoreNamespace, key: string): Promise<string | undefined> {
    if (namespace !== 'state') return super.get(namespace, key);
    return (await this.#fallback.get(namespace, key)) ?? super.get(namespace, key).catch(() => undefined);
  }

  override async has(namespace: StoreNamespace, key: string): Promise<boolean> {
    return namespace === 'state' ? Boolean(await this.get(namespace, key)) : super.has(namespace, key);
  }

  override async set(namespace: StoreNamespace, key: string, value: string, ttlMs: number): Promise<void> {
    if (namespace !== 'state') return super.set(namespace, key, value, ttlMs);
    try {
      await super.set(namespace, key, value, ttlMs);
      await this.#fallback.set(namespace, key, '', 0);
    } catch (error) {
      await this.#fallback.set(namespace, key, value, ttlMs);
      // Other processes cannot see the entry, and the caller may need to know that.
      throw error;
    }
  }

  override async tryLock(key: string, ttlMs: number): Promise<boolean> {
    if ((await this.#fallback.get('state', key)) !== undefined) return false;
    return super.tryLock(key, ttlMs).catch(() => this.#fallback.tryLock(key, ttlMs));
  }

  override async clear(...namespaces: StoreNamespace[]): Promise<void> {
    await this.#fallback.clear(...namespaces);
    await super.clear(...namespaces);
  }
}
