import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';

await startIsolatedNetwork();

test('doctor warns about a quarantined database', async () => {
  const storeDir = createTempDirectory();
  writeFileSync(join(storeDir, 'store.sqlite'), 'not a database'.repeat(100));
  const { stdout } = await runCli(['doctor'], { env: { LOOKGLASS_STORE_DIR: storeDir } });
  expect(stdout).toContain(`A corrupt database was moved to ${join(storeDir, 'corrupt-')}`);
});
