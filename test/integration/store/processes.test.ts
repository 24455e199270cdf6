import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { SqliteStore } from '../../../src/store/sqlite/sqlite-store.ts';
import { createTempDirectory } from '../../support/cli.ts';

function startProgram(name, ...args) {
  const path = join(import.meta.dirname, 'programs', name);
  const child = spawn(process.execPath, [path, ...args], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const kill = () => {
    child.kill('SIGKILL');
    return closed;
  };
  onTestFinished(kill);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return { child, kill, lines, readLine: async () => (await lines.next()).value };
}

function createStore(directory) {
  const store = new SqliteStore(directory);
  onTestFinished(() => store.close());
  return store;
}

test('eight processes that are killed at random never read a torn entry', async () => {
  const directory = createTempDirectory();
  const readCounts = { intact: 0, missing: 0, torn: 0 };
  async function startAndKillRepeatedly() {
    for (let round = 0; round < Number(process.env.KILL_ROUNDS ?? 5); round++) {
      const { kill, lines, readLine } = startProgram('write-and-read.ts', directory, '2500000');
      readCounts[await readLine()]++;
      await sleep(Math.random() * 300);
      // A process that had failed would have exited with its own code.
      expect(await kill()).toEqual([null, 'SIGKILL']);
      for await (const line of lines) readCounts[line]++;
    }
  }
  await Promise.all(Array.from({ length: 8 }, startAndKillRepeatedly));
  expect(readCounts.torn).toBe(0);
  expect(readCounts.intact).toBeGreaterThan(20);
  expect(readdirSync(directory).join()).not.toContain('corrupt');
}, 300_000);

test('exactly one of eight processes acquires a lock, whether it is new or expired', async () => {
  const directory = createTempDirectory();
  const store = createStore(directory);
  const programs = Array.from({ length: 8 }, () => startProgram('acquire-locks.ts', directory));
  for (let round = 0; round < 60; round++) {
    if (round % 3 > 0) await store.tryLock(`${round}`, 1);
    await sleep(3);
    for (const { child } of programs) child.stdin.write(`${round}\n`);
    const results = await Promise.all(programs.map(({ readLine }) => readLine()));
    expect(results.sort()).toEqual([...Array(7).fill('false'), 'true']);
  }
});

test('a database that four processes create concurrently uses WAL and incremental vacuum', async () => {
  const directory = createTempDirectory();
  const programs = Array.from({ length: 4 }, () => startProgram('create-stores.ts'));
  for (let round = 0; round < 60; round++) {
    const storeDirectory = join(directory, `${round}`);
    for (const { child } of programs) child.stdin.write(`${storeDirectory}\n`);
    await Promise.all(programs.map(({ readLine }) => readLine()));
    using database = new DatabaseSync(join(storeDirectory, 'store.sqlite'));
    expect(database.prepare('SELECT * FROM pragma_journal_mode, pragma_auto_vacuum').get()).toEqual({
      journal_mode: 'wal',
      auto_vacuum: 2,
    });
  }
}, 60_000);

test('a v1 store migrates completely after a kill, with four processes starting concurrently', async () => {
  const directory = createTempDirectory();
  const textsDirectory = join(directory, 'v1/texts');
  mkdirSync(textsDirectory, { recursive: true });
  const texts = Array.from({ length: 2000 }, (_, index) => `text ${index} `.repeat(500));
  const expiry = String(Date.now() + 3600_000).padStart(15, '0');
  for (const [index, text] of texts.entries()) {
    const header = `${expiry} ${hash('sha256', expiry + text).slice(0, 16)}\n`;
    writeFileSync(join(textsDirectory, hash('sha256', `${index}`).slice(0, 32)), header + text);
  }
  const [killed, ...others] = Array.from({ length: 5 }, () => startProgram('count-texts.ts', directory));
  for (const { readLine } of [killed, ...others]) await readLine();

  killed.child.stdin.end('\n');
  while (readdirSync(textsDirectory).length === texts.length) await sleep(1);
  await killed.kill();
  expect(existsSync(textsDirectory)).toBe(true);
  for (const { child } of others) child.stdin.end('\n');
  expect(await Promise.all(others.map(({ readLine }) => readLine()))).toEqual(Array(4).fill('2000'));

  expect(existsSync(join(directory, 'v1'))).toBe(false);
  const store = createStore(directory);
  for (const [index, text] of texts.entries()) expect(await store.get('texts', `${index}`)).toBe(text);
});
