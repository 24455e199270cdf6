import {
  createEmptyUsage,
  hashStoreKey,
  STORE_NAMESPACES,
  type Store,
  type StoreNamespace,
  type StoreUsage,
} from '../store.ts';
import { decodeUtf8InChunks, encodeUtf8InChunks } from '../utf8-chunks.ts';
import { ValkeyConnection } from './connection.ts';

/** Includes the format version, so that releases with different formats never read each other's keys. */
const KEY_PREFIX = 'lookglass:v1';

const buildValkeyKey = (namespace: StoreNamespace, key: string): string =>
  `${KEY_PREFIX}:${namespace}:${hashStoreKey(key)}`;

/** Valkey accepts only a positive integer. */
const clampTtlMs = (ttlMs: number): number => Math.max(1, Math.min(Math.ceil(ttlMs), Number.MAX_SAFE_INTEGER));

/** A store on Valkey or Redis. The server's `maxmemory` limits its size. */
export class ValkeyStore implements Store {
  readonly #connection: ValkeyConnection;

  constructor(url: URL) {
    this.#connection = new ValkeyConnection(url);
  }

  async get(namespace: StoreNamespace, key: string): Promise<string | undefined> {
    const bytes = await this.#connection.runCommand((client) => client.getBuffer(buildValkeyKey(namespace, key)));
    return bytes ? decodeUtf8InChunks(bytes) : undefined;
  }

  /** Unlike EXISTS, STRLEN counts as an access for LRU eviction, as GET does. */
  async has(namespace: StoreNamespace, key: string): Promise<boolean> {
    return (await this.#connection.runCommand((client) => client.strlen(buildValkeyKey(namespace, key)))) > 0;
  }

  async set(namespace: StoreNamespace, key: string, value: string, ttlMs: number): Promise<void> {
    const valkeyKey = buildValkeyKey(namespace, key);
    const bytes = await encodeUtf8InChunks(value);
    await this.#connection.runCommand<unknown>((client) =>
      ttlMs > 0 ? client.set(valkeyKey, bytes, 'PX', clampTtlMs(ttlMs)) : client.unlink(valkeyKey),
    );
  }

  async tryLock(key: string, ttlMs: number): Promise<boolean> {
    const response = await this.#connection.runCommand((client) =>
      client.set(buildValkeyKey('state', key), '1', 'PX', clampTtlMs(ttlMs), 'NX'),
    );
    return response === 'OK';
  }

  async getUsage(): Promise<StoreUsage> {
    const usage = createEmptyUsage();
    for (const namespace of STORE_NAMESPACES) {
      const bytesByKey = new Map<string, number>();
      for await (const keys of this.#scanKeys(namespace)) {
        await this.#connection.runCommand((client) =>
          Promise.all(keys.map(async (key) => bytesByKey.set(key, await client.strlen(key)))),
        );
      }
      usage[namespace] = { entries: bytesByKey.size, bytes: bytesByKey.values().reduce((sum, size) => sum + size, 0) };
    }
    return usage;
  }

  async clear(...namespaces: StoreNamespace[]): Promise<void> {
    for (const namespace of namespaces) {
      for await (const keys of this.#scanKeys(namespace)) {
        await this.#connection.runCommand((client) => client.unlink(keys));
      }
    }
  }

  async close(): Promise<void> {
    this.#connection.close();
  }

  /** Yields batches of keys. SCAN may return a key more than once. */
  async *#scanKeys(namespace: StoreNamespace): AsyncGenerator<string[]> {
    let cursor = '0';
    do {
      const [nextCursor, keys] = await this.#connection.runCommand((client) =>
        client.scan(cursor, 'MATCH', `${KEY_PREFIX}:${namespace}:*`, 'COUNT', 1000),
      );
      if (keys.length > 0) yield keys;
      cursor = nextCursor;
    } while (cursor !== '0');
  }
}
