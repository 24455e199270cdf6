import { spawn } from 'node:child_process';
import { cpSync, existsSync, globSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CLI_PATH, createCleanEnv, createTempDirectory, runCli } from '../../../support/cli.ts';
import { runProcess } from '../../../support/processes.ts';

test('a package that cannot hold the compile cache uses the cache directory of the user', async () => {
  const [root, home] = [createTempDirectory(), createTempDirectory()];
  cpSync(dirname(CLI_PATH), join(root, 'dist'), { recursive: true });
  writeFileSync(join(root, 'package.json'), '{"type":"module"}');
  // Unlike permissions, a file in the place of the directory also stops root.
  writeFileSync(join(root, '.compile-cache'), '');
  const args = [join(root, 'dist/cli.js'), 'fetch', '--help'];
  const { code } = await runProcess(process.execPath, args, { cwd: home, env: createCleanEnv(home) });
  expect(code).toBe(0);
  expect(globSync('**/compile-cache/*/*', { cwd: join(home, '.cache') }).length).toBeGreaterThan(0);
});

test('a writable package leaves no compile cache in the home directory', async () => {
  const home = createTempDirectory();
  await runCli(['fetch', '--help'], { home });
  expect(existsSync(join(home, '.cache'))).toBe(false);
});

test('a long result arrives whole through a non-blocking pipe with a slow reader', async () => {
  const home = createTempDirectory();
  const content = Array.from({ length: 100_000 }, (_, index) => `Line ${index} é`).join('\n');
  writeFileSync(join(home, 'notes.txt'), content);
  // Opening the descriptor as a socket makes it non-blocking.
  writeFileSync(join(home, 'preload.cjs'), "new (require('node:net').Socket)({ fd: 1, readable: false }).unref();");
  const args = ['--require', './preload.cjs', CLI_PATH, 'extract', 'notes.txt'];
  const child = spawn(process.execPath, args, { cwd: home, env: createCleanEnv(home) });
  await new Promise((resolve) => child.stdout.once('readable', resolve));
  await sleep(100);
  expect((await text(child.stdout)).trim()).toBe(content);
});
