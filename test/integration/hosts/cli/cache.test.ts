import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../../support/cli.ts';
import { createFixedHandler, startPublicSiteProxy, startServer } from '../../../support/server.ts';

async function fetchOnePage(env = {}) {
  const site = await startPublicSiteProxy((_url, ...exchange) =>
    createFixedHandler('<p>Keys rotate every ninety days.</p>')(...exchange),
  );
  const home = createTempDirectory();
  const run = (...args) => runCli(args, { home, env: { LOOKGLASS_PROXY: site.url, ...env } });
  const fetch = async () => (await run('fetch', 'http://site.test/', '--json')).json;
  expect(await fetch()).toMatchObject({ status: 'found', cached: false });
  return { run, fetch, home };
}

test('shows the store, and clears sources only with --sources', async () => {
  const { run, fetch, home } = await fetchOnePage();
  expect((await run('cache')).stdout).toMatch(/^ {2}sources +1 +0\.0 MB/m);
  expect((await run('cache', '--json')).json.store).toContain(home);
  expect((await run('cache', '--sources')).code).toBe(2);
  expect((await fetch()).cached).toBe(true);

  const noEntries = { entries: 0 };
  const oneEntry = { entries: 1 };
  expect((await run('cache', 'clear', '--json')).json.namespaces).toMatchObject({
    cache: noEntries,
    texts: oneEntry,
    sources: oneEntry,
  });
  expect((await fetch()).cached).toBe(false);
  const { namespaces } = (await run('cache', 'clear', '--sources', '--cooldowns', '--json')).json;
  expect(namespaces).toMatchObject({ cache: noEntries, texts: noEntries, sources: noEntries, state: noEntries });
});

test('a corrupt database is reported by the call that finds it and by cache', async () => {
  const storeDir = createTempDirectory();
  const { run } = await fetchOnePage({ LOOKGLASS_STORE_DIR: storeDir });
  writeFileSync(join(storeDir, 'store.sqlite'), 'not a database'.repeat(100));
  expect(await run('fetch', 'http://site.test/')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('is corrupt'),
  });
  const [quarantinePath] = (await run('cache', '--json')).json.corruptDatabases;
  expect((await run('cache', 'clear')).stdout).toContain(quarantinePath);
  expect((await run('cache', 'clear', '--sources', '--json')).json.corruptDatabases).toEqual([]);
});

test('the memory store leaves nothing on disk', async () => {
  const { run, home } = await fetchOnePage({ LOOKGLASS_STORE: 'memory' });
  expect((await run('cache', 'clear')).stdout).toContain('nothing is on disk');
  expect(readdirSync(home)).toEqual([]);
});

test('an unusable directory disables the cache but does not fail the call', async () => {
  const file = join(createTempDirectory(), 'a-file');
  writeFileSync(file, '');
  const { fetch } = await fetchOnePage({ LOOKGLASS_STORE_DIR: file });
  expect(await fetch()).toMatchObject({ status: 'found', cached: false });
});

test.each([
  (port) => `valkey://admin:hunter2@127.0.0.1:${port}/1`,
  (port) => `redis://127.0.0.1:${port}?password=hunter2`,
])('with no Valkey at its URL, calls succeed and no output contains the password (%#)', async (buildStoreUrl) => {
  const { port } = await startServer(createFixedHandler(''));
  const { run } = await fetchOnePage({ LOOKGLASS_STORE: buildStoreUrl(port) });
  const outputs = [await run('cache'), await run('cache', '--json'), await run('config')];
  expect(outputs.map(({ code }) => code)).toEqual([3, 3, 0]);
  expect(outputs[1].json).toMatchObject({ status: 'could_not_look', reason: 'store' });
  expect(outputs.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain('hunter2');
});
