import * as fs from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { openStore } from '../../../src/store/open-store.ts';
import { probeStore } from '../../../src/store/probe-store.ts';
import { SqliteStore } from '../../../src/store/sqlite/sqlite-store.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { defineSizeLimitTests, defineStoreTests, HOUR_MS } from '../../support/store-suite.ts';

function createStore(directory, ...options) {
  const store = new SqliteStore(directory, ...options);
  onTestFinished(() => store.close());
  return store;
}

defineStoreTests(() => createStore(createTempDirectory()));
defineSizeLimitTests((maxBytes) => {
  // Each operation uses a new store, as a sequence of commands would.
  const directory = createTempDirectory();
  const bindMethod =
    (_target, method) =>
    (...args) =>
      createStore(directory, maxBytes)[method](...args);
  return new Proxy({}, { get: bindMethod });
});

function openDatabase(directory) {
  const database = new DatabaseSync(join(directory, 'store.sqlite'));
  onTestFinished(() => database.close());
  return database;
}

const countRows = (database, namespace) =>
  database.prepare('SELECT count(*) AS rowCount FROM entries WHERE namespace = ?').get(namespace).rowCount;

const readStoreFiles = (directory) =>
  fs
    .readdirSync(directory)
    .map((name) => fs.readFileSync(join(directory, name), 'latin1'))
    .join();

function advanceClock(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
  onTestFinished(() => vi.useRealTimers());
}

test('reading, deleting and clearing create no file', async () => {
  const directory = createTempDirectory();
  const store = createStore(directory);
  await store.get('cache', 'key');
  await store.getUsage();
  await store.set('state', 'key', '', 0);
  await store.clear('cache');
  expect(fs.readdirSync(directory)).toEqual([]);
});

test.skipIf(process.platform === 'win32')('the directory, database and journals are private to the user', async () => {
  const directory = join(createTempDirectory(), 'new');
  const store = createStore(directory);
  await store.set('cache', 'key', 'value', HOUR_MS);
  const getMode = (name) => [name, fs.statSync(join(directory, name)).mode & 0o777];
  expect(Object.fromEntries(['.', ...fs.readdirSync(directory)].map(getMode))).toEqual({
    '.': 0o700,
    'store.sqlite': 0o600,
    'store.sqlite-shm': 0o600,
    'store.sqlite-wal': 0o600,
  });
});

test.each([
  ['an emptied value', "value = x''"],
  ['a truncated value', 'value = substr(value, 1, length(value) - 1)'],
  ['a zeroed value', 'value = zeroblob(length(value))'],
  ['a changed value', "value = CAST('Keys last eighty days.' AS BLOB)"],
  ['a changed expiry', 'expiresAt = expiresAt + 1'],
  ['an extended value', "value = CAST(value || '.' AS BLOB)"],
])('an entry with %s is never returned, and can be overwritten', async (_name, assignment) => {
  const directory = createTempDirectory();
  const store = createStore(directory);
  for (const namespace of ['cache', 'sources']) {
    await store.set(namespace, 'key', 'Keys last ninety days.', HOUR_MS);
    openDatabase(directory).exec(`UPDATE entries SET ${assignment}`);
    expect(await store.get(namespace, 'key')).toBe(namespace === 'sources' ? '' : undefined);
    await store.set(namespace, 'key', 'again', HOUR_MS);
    expect(await store.get(namespace, 'key')).toBe('again');
  }
});

test.each([
  ['an overwritten header', (bytes) => bytes.fill('x', 0, 100)],
  ['overwritten pages', (bytes) => bytes.fill('x', 4096)],
  ['a truncated file', (bytes) => bytes.subarray(0, 5000)],
])(
  'a database with %s is quarantined and reported, and its ids are not called unknown',
  async (_name, corruptBytes) => {
    const directory = createTempDirectory();
    const store = createStore(directory);
    await store.set('sources', 'lost', 'value', HOUR_MS);
    await store.close();
    const path = join(directory, 'store.sqlite');
    const bytes = corruptBytes(fs.readFileSync(path));
    fs.writeFileSync(path, bytes);
    const emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => emitWarning.mockRestore());

    expect(await store.get('sources', 'lost')).toBe('');
    await store.set('sources', 'new', 'value', HOUR_MS);
    expect(await store.get('sources', 'new')).toBe('value');
    await store.clear('cache');
    const quarantinePath = join(
      directory,
      fs.readdirSync(directory).find((name) => /^corrupt-\d+\.sqlite$/.test(name)),
    );
    expect(fs.readFileSync(quarantinePath).equals(bytes)).toBe(true);
    expect(emitWarning.mock.calls).toEqual([[expect.stringContaining(quarantinePath)]]);

    await store.clear('sources');
    expect(fs.readdirSync(directory).join()).not.toContain('corrupt');
    expect(await store.get('sources', 'lost')).toBeUndefined();
  },
);

test('a database in a later format is refused and not modified', async () => {
  const directory = createTempDirectory();
  openDatabase(directory).exec('PRAGMA user_version = 2');
  const filesBefore = readStoreFiles(directory);
  expect((await probeStore(createStore(directory))).message).toContain('a later release wrote it');
  expect(readStoreFiles(directory)).toBe(filesBefore);
});

test('clear leaves no deleted text in any file, while another connection is open', async () => {
  const directory = createTempDirectory();
  const [writer, clearer] = [createStore(directory), createStore(directory)];
  for (let index = 0; index < 400; index++) {
    await writer.set('cache', `${index % 150}`, 'deleted '.repeat(1 + ((index * 37) % 900)), HOUR_MS);
    await writer.set('texts', `${index % 170}`, 'retained '.repeat(1 + (index % 50)), HOUR_MS);
  }
  await clearer.clear('cache');
  expect(await writer.get('texts', '0')).toContain('retained');
  expect(readStoreFiles(directory)).not.toContain('deleted');
});

test.skipIf(process.platform === 'win32')(
  'an open store follows a directory that was deleted and recreated',
  async () => {
    const directory = join(createTempDirectory(), 'store');
    const [first, second] = [createStore(directory), createStore(directory)];
    await first.set('cache', 'old', 'value', HOUR_MS);
    fs.rmSync(directory, { recursive: true });
    await second.set('cache', 'new', 'value', HOUR_MS);
    expect([await first.get('cache', 'old'), await first.get('cache', 'new')]).toEqual([undefined, 'value']);
  },
);

test('a write waits for a locked database without blocking the event loop', async () => {
  const directory = createTempDirectory();
  const store = createStore(directory);
  await store.set('cache', 'key', 'old', HOUR_MS);
  const database = openDatabase(directory);
  database.exec('BEGIN IMMEDIATE');
  const write = store.set('cache', 'key', 'new', HOUR_MS);
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(await store.get('cache', 'key')).toBe('old');
  database.exec('COMMIT');
  await write;
  expect(await store.get('cache', 'key')).toBe('new');
});

test('expired entries are deleted a day after they expire, and no sooner', async () => {
  const directory = createTempDirectory();
  const store = createStore(directory);
  await store.set('cache', 'old', 'value', 1000);
  await store.tryLock('lock', 1000);
  const database = openDatabase(directory);
  advanceClock(HOUR_MS);
  await store.set('sources', 'a', 'value', 100 * HOUR_MS);
  expect(countRows(database, 'cache')).toBe(1);
  advanceClock(24 * HOUR_MS);
  await store.set('sources', 'b', 'value', HOUR_MS);
  expect([countRows(database, 'cache'), countRows(database, 'state')]).toEqual([0, 0]);
  expect(await store.get('sources', 'a')).toBe('value');
});

async function createFilledDirectory() {
  const directory = createTempDirectory();
  const store = createStore(directory);
  for (let index = 0; index < 20; index++) await store.set('cache', `${index}`, 'x'.repeat(10_000), HOUR_MS);
  await store.close();
  return directory;
}

test('the database file shrinks to a lowered limit', async () => {
  const directory = await createFilledDirectory();
  const store = createStore(directory, 100_000);
  await store.set('cache', 'one more', 'value', HOUR_MS);
  await store.close();
  expect(readStoreFiles(directory).length).toBeLessThan(100_000);
});

test('with background eviction, the write that fills the store does not wait for it', async () => {
  const directory = await createFilledDirectory();
  const database = openDatabase(directory);
  await createStore(directory, 100_000, true).set('cache', 'one more', 'value', HOUR_MS);
  expect(countRows(database, 'cache')).toBe(21);
  await expect.poll(() => countRows(database, 'cache'), { timeout: 20_000 }).toBeLessThan(9);
});

test('cooldowns and locks apply within the process when the directory is unwritable', async () => {
  const storeDir = join(createTempDirectory(), 'a-file');
  fs.writeFileSync(storeDir, '');
  const store = openStore(resolveConfig({ store: 'files', storeDir }));
  onTestFinished(() => store.close());
  await expect(store.set('cache', 'page', 'value', HOUR_MS)).rejects.toThrow();
  expect(await probeStore(store)).toMatchObject({ ok: false, reason: 'store' });
  await expect(store.set('state', 'cooldown', 'in memory', HOUR_MS)).rejects.toThrow();
  expect(await store.get('state', 'cooldown')).toBe('in memory');
  const lockResults = await Promise.all([store.tryLock('lock', HOUR_MS), store.tryLock('lock', HOUR_MS)]);
  expect(lockResults.sort()).toEqual([false, true]);

  fs.rmSync(storeDir);
  expect(await store.tryLock('lock', HOUR_MS)).toBe(false);
  await store.set('state', 'cooldown', 'on disk', HOUR_MS);
  expect(await store.get('state', 'cooldown')).toBe('on disk');
});

test('concurrent writes all take effect, in order, and are committed when they resolve', async () => {
  const directory = createTempDirectory();
  const [writer, reader] = [new SqliteStore(directory), new SqliteStore(directory)];
  onTestFinished(() => Promise.all([writer.close(), reader.close()]));
  await writer.set('cache', 'deleted', 'value', HOUR_MS);
  const keys = Array.from({ length: 20 }, (_, index) => `key ${index}`);
  await Promise.all([
    ...keys.map((key) => writer.set('cache', key, 'first', HOUR_MS)),
    ...keys.map((key) => writer.set('cache', key, key, HOUR_MS)),
    writer.set('cache', 'deleted', '', 0),
  ]);
  expect(await Promise.all([...keys, 'deleted'].map((key) => reader.get('cache', key)))).toEqual([...keys, undefined]);
});

test('a large write and a clear do not overtake an earlier small write', async () => {
  const store = new SqliteStore(createTempDirectory());
  onTestFinished(() => store.close());
  const largeValue = 'x'.repeat(20_000);
  await Promise.all([store.set('cache', 'a', 'small', HOUR_MS), store.set('cache', 'a', largeValue, HOUR_MS)]);
  await Promise.all([store.set('cache', 'b', '', 0), store.set('cache', 'b', largeValue, HOUR_MS)]);
  expect([await store.get('cache', 'a'), await store.get('cache', 'b')]).toEqual([largeValue, largeValue]);
  const pendingWrite = store.set('cache', 'c', 'small', HOUR_MS);
  await store.get('cache', 'a');
  await Promise.all([store.clear('cache'), pendingWrite]);
  expect(await store.get('cache', 'c')).toBeUndefined();
});
