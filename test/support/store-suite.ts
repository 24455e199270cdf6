import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { probeStore } from '../../src/store/probe-store.ts';
import { hasEntry, STORE_NAMESPACES } from '../../src/store/store.ts';
import { withTenantPrefix } from '../../src/store/store-decorators.ts';
import { CHUNK_SIZE } from '../../src/store/utf8-chunks.ts';

export const HOUR_MS = 3600_000;

/** Defines the tests that every store must pass. `createStore` returns an empty one. */
export function defineStoreTests(createStore) {
  test.each([
    ['an empty value', ''],
    ['newlines and control characters', '\n12345 abc\r\n\0\ufeff'],
    ['a leading byte-order mark', '\ufeffText'],
    ['a surrogate pair across two chunks', `${'a'.repeat(CHUNK_SIZE - 1)}😀${'é語'.repeat(CHUNK_SIZE)}`],
  ])('round-trips %s', async (_name, value) => {
    const store = await createStore();
    await store.set('texts', 'key', value, HOUR_MS);
    expect((await store.get('texts', 'key')) === value).toBe(true);
  });

  test('reports an entry only for its own namespace and tenant', async () => {
    const store = await createStore();
    const tenantStore = withTenantPrefix(store, 'one');
    await tenantStore.set('texts', 'key', 'value', HOUR_MS);
    expect(await hasEntry(tenantStore, 'texts', 'key')).toBe(true);
    expect(await hasEntry(tenantStore, 'cache', 'key')).toBe(false);
    expect(await hasEntry(store, 'texts', 'key')).toBe(false);
  });

  test('isolates keys, namespaces and tenants', async () => {
    const store = await createStore();
    const keys = ['', 'a', 'A', '../a', 'a*', 'CON', '語'.repeat(2000)];
    const locations = [store, withTenantPrefix(store, 'one'), withTenantPrefix(store, 'two')].flatMap((tenantStore) =>
      STORE_NAMESPACES.flatMap((namespace) => keys.map((key) => [tenantStore, namespace, key])),
    );
    for (const [index, [tenantStore, namespace, key]] of locations.entries()) {
      expect(await tenantStore.get(namespace, key)).toBeUndefined();
      await tenantStore.set(namespace, key, `${index}`, HOUR_MS);
    }
    for (const [index, [tenantStore, namespace, key]] of locations.entries()) {
      expect(await tenantStore.get(namespace, key)).toBe(`${index}`);
    }
  });

  test('replaces, deletes and expires entries', async () => {
    const store = await createStore();
    const keys = ['replaced', 'deleted', 'expired'];
    for (const key of keys) await store.set('cache', key, 'old', HOUR_MS);
    await store.set('cache', 'replaced', 'new', Number.POSITIVE_INFINITY);
    await store.set('cache', 'deleted', 'new', 0);
    await store.set('cache', 'expired', 'new', 10.5);
    await sleep(30);
    expect(await Promise.all(keys.map((key) => store.get('cache', key)))).toEqual(['new', undefined, undefined]);
    expect((await store.getUsage()).cache.entries).toBe(1);
  });

  test('grants a lock to one concurrent caller, and again after it expires or is deleted', async () => {
    const store = await createStore();
    const countGrantedLocks = async () =>
      (await Promise.all(Array.from({ length: 20 }, () => store.tryLock('lock', HOUR_MS)))).filter(Boolean).length;
    expect(await store.tryLock('lock', 10)).toBe(true);
    await sleep(30);
    expect(await countGrantedLocks()).toBe(1);
    expect(await countGrantedLocks()).toBe(0);
    expect(await store.get('state', 'lock')).toBeDefined();
    await store.set('state', 'lock', '', 0);
    expect(await countGrantedLocks()).toBe(1);
    await store.set('state', 'cooldown', 'value', HOUR_MS);
    expect(await store.tryLock('cooldown', HOUR_MS)).toBe(false);
  });

  test('counts and clears each namespace separately', async () => {
    const store = await createStore();
    await store.clear('cache');
    for (const namespace of STORE_NAMESPACES) await store.set(namespace, 'key', 'x'.repeat(10_000), HOUR_MS);
    await store.clear('cache');
    const { cache, sources } = await store.getUsage();
    expect(cache).toEqual({ entries: 0, bytes: 0 });
    expect(sources.entries).toBe(1);
    expect(sources.bytes).toBeGreaterThanOrEqual(10_000);
    expect(await store.get('cache', 'key')).toBeUndefined();
    expect(await store.get('texts', 'key')).toHaveLength(10_000);
  });

  test('passes the probe, which leaves no entry', async () => {
    const store = await createStore();
    expect(await probeStore(store)).toMatchObject({ ok: true });
    expect((await store.getUsage()).cache.entries).toBe(0);
  });
}

const getTotalBytes = async (store) => Object.values(await store.getUsage()).reduce((sum, { bytes }) => sum + bytes, 0);

/** Defines the tests for stores that enforce their own size limit. `createStore(maxBytes)` returns an empty one. */
export function defineSizeLimitTests(createStore) {
  const MAX_BYTES = 400_000;
  const PAGE = '語'.repeat(10_000);
  const writePages = async (store, namespace, pageCount) => {
    for (let index = 0; index < pageCount; index++) {
      await store.set(namespace, `${index}`, PAGE, HOUR_MS);
      expect(await getTotalBytes(store)).toBeLessThanOrEqual(MAX_BYTES);
    }
  };

  test('evicts the cache first, oldest entry first', async () => {
    const store = createStore(MAX_BYTES);
    for (const namespace of ['texts', 'sources']) await store.set(namespace, 'cited', PAGE, HOUR_MS);
    await writePages(store, 'cache', 25);
    expect(await store.get('cache', '0')).toBeUndefined();
    expect(await store.get('cache', '24')).toBe(PAGE);
    expect(await store.get('texts', 'cited')).toBe(PAGE);
  });

  test('evicts texts before sources and state, and leaves space for the cache', async () => {
    const store = createStore(MAX_BYTES);
    for (const namespace of ['cache', 'sources', 'state']) await store.set(namespace, 'old', 'value', HOUR_MS);
    await writePages(store, 'texts', 25);
    expect(await store.get('cache', 'old')).toBeUndefined();
    expect(await store.get('texts', '0')).toBeUndefined();
    for (const namespace of ['sources', 'state']) expect(await store.get(namespace, 'old')).toBe('value');
    let storedCount = 0;
    for (let index = 0; index < 20; index++) {
      await store.set('cache', `${index}`, PAGE.slice(0, 2000), HOUR_MS);
      if (await store.get('cache', `${index}`)) storedCount++;
    }
    expect(storedCount).toBeGreaterThan(15);
  });

  test('deletes expired entries before unexpired ones', async () => {
    const store = createStore(MAX_BYTES);
    await store.set('cache', 'unexpired', PAGE, HOUR_MS);
    for (let index = 0; index < 30; index++) {
      await store.set('state', `${index}`, PAGE, 1);
      await sleep(3);
    }
    expect(await store.get('cache', 'unexpired')).toBe(PAGE);
  });

  test('an entry larger than the store evicts nothing and deletes its previous value', async () => {
    const store = createStore(MAX_BYTES);
    for (const key of ['small', 'huge']) await store.set('texts', key, 'old', HOUR_MS);
    await store.set('texts', 'huge', 'x'.repeat(MAX_BYTES), HOUR_MS);
    expect([await store.get('texts', 'small'), await store.get('texts', 'huge')]).toEqual(['old', undefined]);
  });

  test('never evicts a lock', async () => {
    const store = createStore(1);
    expect([await store.tryLock('lock', HOUR_MS), await store.tryLock('lock', HOUR_MS)]).toEqual([true, false]);
  });
}
