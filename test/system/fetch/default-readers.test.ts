import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildAppShell, createSiteHandler } from '../../support/browser.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { formatAttempts } from '../../support/fetch.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';

const web = await startIsolatedNetwork();

test('the browser is a default reader only after install, even if a clone can resolve its package', async () => {
  web.handle = createSiteHandler({ 'site.test/': buildAppShell() });
  const home = createTempDirectory();
  const fetchWithCli = async (env) =>
    (await runCli(['fetch', 'site.test', '--json', '--timeout', '90000'], { home, env })).json;
  const before = await fetchWithCli();
  expect([formatAttempts(before), before.next]).toEqual([
    ['direct needs_browser'],
    expect.stringContaining('install browser'),
  ]);

  const modules = join(home, '.local/share/lookglass/browser/node_modules');
  mkdirSync(modules, { recursive: true });
  symlinkSync(realpathSync('node_modules/playwright-core'), join(modules, 'playwright-core'));
  expect((await fetchWithCli({ LOOKGLASS_READERS: 'direct' })).next).toBe('Fetch it with via: "browser".');
  expect(formatAttempts(await fetchWithCli())).toEqual(['direct needs_browser', 'browser found']);
  expect(await fetchWithCli()).toMatchObject({ via: 'browser', cached: true });
});
