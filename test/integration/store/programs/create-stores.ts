// For each directory on stdin, writes one entry to a store there and prints a line.
import { createInterface } from 'node:readline';
import { SqliteStore } from '../../../../src/store/sqlite/sqlite-store.ts';

for await (const directory of createInterface({ input: process.stdin })) {
  const store = new SqliteStore(directory);
  await store.set('cache', 'key', 'value', 60_000);
  await store.close();
  console.log('closed');
}
