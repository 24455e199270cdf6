// Prints "ready", waits for stdin, then opens the store, which migrates it, and prints its number of texts.
import { once } from 'node:events';
import { SqliteStore } from '../../../../src/store/sqlite/sqlite-store.ts';

console.log('ready');
await once(process.stdin, 'data');
console.log((await new SqliteStore(process.argv[2]).getUsage()).texts.entries);
