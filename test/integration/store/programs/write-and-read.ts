// Writes and reads a few keys until it is killed. Prints a line for each read: intact, missing or torn.
import { writeSync } from 'node:fs';
import { SqliteStore } from '../../../../src/store/sqlite/sqlite-store.ts';

const store = new SqliteStore(process.argv[2], Number(process.argv[3]));
const pickInteger = (limit) => Math.floor(Math.random() * limit);
const buildValue = (key, word, wordCount) => `${key} ${word} ${wordCount} ${`${word}é`.repeat(wordCount)}`;

for (;;) {
  const writtenKey = `${pickInteger(12)}`;
  const writtenValue = buildValue(writtenKey, pickInteger(1e6), [1, 2000, 60_000][pickInteger(3)]);
  await store.set('sources', writtenKey, writtenValue, 60_000);
  await store.tryLock(`${pickInteger(4)}`, 1);
  // In this namespace a corrupt entry reads as '', so the checksum cannot hide it.
  const key = `${pickInteger(12)}`;
  const value = await store.get('sources', key);
  const [, word, wordCount] = value?.split(' ') ?? [];
  if (value === undefined) writeSync(1, 'missing\n');
  else writeSync(1, value === buildValue(key, word, Number(wordCount)) ? 'intact\n' : 'torn\n');
}
