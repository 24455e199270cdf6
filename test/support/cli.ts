import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { runProcess } from './processes.ts';

export const CLI_PATH = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Creates a temporary directory that is deleted when the test finishes. */
export function createTempDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'lookglass-')));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  return directory;
}

/** Returns environment variables that inherit no lookglass or proxy setting from this process. */
export function createCleanEnv(home, env = {}) {
  const { PATH, SystemRoot, NODE_EXTRA_CA_CERTS, MOCK_NETWORK_DIR } = process.env;
  const inherited = { PATH, SystemRoot, NODE_EXTRA_CA_CERTS: MOCK_NETWORK_DIR && NODE_EXTRA_CA_CERTS };
  const directories = { HOME: home, USERPROFILE: home, XDG_CONFIG_HOME: join(home, '.config') };
  return Object.fromEntries(
    Object.entries({ ...inherited, ...directories, ...env }).filter(([, value]) => value !== undefined),
  );
}

/** Runs the built CLI. Pass the same `home` to share a store and settings between runs. */
export async function runCli(args, { env, home = createTempDirectory(), cwd = home, stdin = '' } = {}) {
  const { code, stdout, stderr } = await runProcess(process.execPath, [CLI_PATH, ...args], {
    cwd,
    env: createCleanEnv(home, env),
    stdin,
  });
  return {
    code,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}
