// Tries to lock each key on stdin, and prints whether it succeeded.
import { createInterface } from 'node:readline';
import { SqliteStore } from '../../../../src/store/sqlite/sqlite-store.ts';

// With a limit of one byte, every write starts an eviction pass while other processes try to lock.
const store = new SqliteStore(process.argv[2], 1);
for await (const key of createInterface({ input: process.stdin })) console.log(await store.tryLock(key, 3600_000));
