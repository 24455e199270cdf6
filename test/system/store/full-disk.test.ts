import { execFileSync } from 'node:child_process';
import { readdirSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';

const network = await startIsolatedNetwork();

function mountSmallDisk() {
  const mountPoint = createTempDirectory();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', mountPoint]);
  onTestFinished(() => void execFileSync('umount', [mountPoint]));
  return mountPoint;
}

test('a page too large for the free space is unchecked, not an unknown id', async () => {
  const env = { LOOKGLASS_STORE_DIR: mountSmallDisk() };
  network.handle = (_url, _request, response) =>
    response.writeHead(200, { 'content-type': 'text/plain' }).end('Keys rotate every 90 days.\n'.repeat(50_000));
  const { id } = (await runCli(['fetch', 'https://site.test/long', '--json'], { env })).json;
  const { json } = await runCli(['verify', '-', '--json'], { stdin: `Keys rotate every 90 days [${id}].`, env });
  expect(json).toMatchObject({ status: 'could_not_look', claims: [{ verdict: 'unchecked' }] });
  expect(statfsSync(env.LOOKGLASS_STORE_DIR).bavail).toBeGreaterThan(200);
});

test.each([
  ['full', (disk) => writeFileSync(join(disk, 'filler'), Buffer.alloc(statfsSync(disk).bavail * 4096))],
  ['read-only', (disk) => execFileSync('mount', ['-o', 'remount,ro', disk])],
])('on a %s disk, cached pages are still served and new pages are still fetched', async (_name, makeUnwritable) => {
  const disk = mountSmallDisk();
  const env = { LOOKGLASS_STORE_DIR: disk };
  network.handle = (url, _request, response) =>
    response.writeHead(200, { 'content-type': 'text/plain' }).end(`This is ${url.pathname}.\n`.repeat(3000));
  const fetchPath = async (path) => (await runCli(['fetch', `https://site.test${path}`, '--json'], { env })).json;

  await fetchPath('/old');
  makeUnwritable(disk);
  expect(await fetchPath('/old')).toMatchObject({ cached: true, markdown: expect.stringContaining('/old') });
  for (let round = 0; round < 2; round++) {
    expect(await fetchPath('/new')).toMatchObject({ cached: false, markdown: expect.stringContaining('/new') });
  }
  const verification = await runCli(['verify', '-', '--json'], {
    stdin: '[This is /new.](https://site.test/new)',
    env,
  });
  expect(verification.json).toMatchObject({ status: 'could_not_look', reason: 'store' });
  expect(readdirSync(disk).filter((name) => !/^(store\.sqlite|filler)/.test(name))).toEqual([]);
});
