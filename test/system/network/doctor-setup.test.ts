import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';

const web = await startIsolatedNetwork();

async function runDoctor(home, env) {
  const { json, stdout } = await runCli(['doctor', '--json'], {
    home,
    env: { LOOKGLASS_SEARXNG_URL: 'http://127.0.0.1:8888', LOOKGLASS_RETRIES: '0', ...env },
  });
  return { stdout, ...Object.groupBy(json.findings, ({ check }) => check) };
}

test('doctor reports the project, its registry and the headers, without a request or a secret', async () => {
  const home = createTempDirectory();
  writeFileSync(join(home, 'package.json'), '{"dependencies":{"@team/pool":"1.0.0"}}');
  writeFileSync(join(home, '.npmrc'), '@team:registry=https://me:hunter2@registry.test/\n');
  const headers = { Authorization: 'Bearer hunter2' };
  const report = await runDoctor(home, {
    LOOKGLASS_HEADERS: JSON.stringify({ 'https://site.test': headers, 'http://docs.example.com': headers }),
  });
  expect(report).toMatchObject({
    project: [{ status: 'ok', message: expect.stringContaining(': 1.') }],
    'registry npm': [{ status: 'ok', message: expect.stringContaining('registry.test (private)') }],
    headers: [{ status: 'ok' }, { status: 'warning', message: expect.stringContaining('unencrypted') }],
    hook: [{ status: 'off' }],
  });
  expect(report.stdout).not.toContain('hunter2');
  expect(web.requests).toEqual([]);
  writeFileSync(join(home, 'package.json'), '{');
  expect((await runDoctor(home)).project).toMatchObject([
    { status: 'warning', message: expect.stringContaining('package.json') },
  ]);
});

test('doctor warns if an installed hook cannot read the store, or was removed', async () => {
  const home = createTempDirectory();
  await runCli(['install', 'gemini'], { home });
  expect((await runDoctor(home)).hook).toMatchObject([{ status: 'ok', message: expect.stringContaining('gemini') }]);
  expect((await runDoctor(home, { LOOKGLASS_STORE: 'memory' })).hook).toMatchObject([{ fix: 'Set store to files.' }]);
  writeFileSync(join(home, '.gemini', 'settings.json'), '{}');
  expect((await runDoctor(home)).hook).toMatchObject([{ fix: 'Run `lookglass install gemini` again.' }]);
});
