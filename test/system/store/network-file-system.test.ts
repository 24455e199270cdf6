import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { SqliteStore } from '../../../src/store/sqlite/sqlite-store.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { HOUR_MS } from '../../support/store-suite.ts';

// A FUSE mount of a local directory stands in for a client of a file server: both have their own page cache.
test.skipIf(!existsSync('/dev/fuse'))(
  'a store on a FUSE mount uses no shared memory, and its server follows',
  async () => {
    const [serverDirectory, mountPoint] = [createTempDirectory(), createTempDirectory()];
    execFileSync('bindfs', [serverDirectory, mountPoint]);
    onTestFinished(() => void execFileSync('umount', ['--lazy', mountPoint]));
    const [server, client] = [new SqliteStore(serverDirectory), new SqliteStore(mountPoint)];
    onTestFinished(() => Promise.all([server.close(), client.close()]));
    await server.set('texts', 'first', 'from the server', HOUR_MS);
    await server.close();

    expect(await client.get('texts', 'first')).toBe('from the server');
    await client.set('texts', 'second', 'from the client', HOUR_MS);
    await client.clear('cache');
    expect(await server.get('texts', 'second')).toBe('from the client');
    expect(readdirSync(serverDirectory)).toEqual(['store.sqlite']);
  },
);
