import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { createCleanEnv, createTempDirectory } from '../../support/cli.ts';
import { runProcess, writeFixture } from '../../support/processes.ts';

const { command } = JSON.parse(readFileSync('hooks/hooks.json', 'utf8')).hooks.PreToolUse[0].hooks[0];
const EVENT = JSON.stringify({ tool_name: 'WebFetch', tool_use_id: 'call_1', tool_input: {} });
const POWERSHELL_FLAGS = ['-NoProfile', '-NonInteractive', '-Command'];

test('a WebFetch ask rule prompts for a search in that site', async () => {
  const home = createTempDirectory();
  writeFixture(
    join(home, '.claude/settings.json'),
    JSON.stringify({ permissions: { ask: ['WebFetch(domain:docs.test)'] } }),
  );
  const runSearchHook = async (site) => {
    const stdin = JSON.stringify({
      tool_name: 'mcp__plugin_lookglass_web__web_search',
      tool_input: { query: 'retries', site },
    });
    return (
      await runProcess(process.execPath, [resolve('dist/claude-hook.js')], {
        cwd: home,
        env: createCleanEnv(home),
        stdin,
      })
    ).stdout;
  };
  expect(await runSearchHook('docs.test/guide/')).toContain('"permissionDecision":"ask"');
  expect(await runSearchHook('other.test')).toBe('');
});

describe.each([
  ['sh', ['-c']],
  ['bash', ['-c']],
  ['zsh', ['-c']],
  ['pwsh', POWERSHELL_FLAGS],
  ['powershell', POWERSHELL_FLAGS],
])("the plugin's hook command in %s", (shell, flags) => {
  const shellPath = which.sync(shell, { nothrow: true });
  const testIfInstalled = test.skipIf(!shellPath);

  function runHook(pluginRoot, PATH = dirname(process.execPath)) {
    const home = createTempDirectory();
    const script = command.replace(/\$\{CLAUDE_PLUGIN_ROOT\}/, () => pluginRoot);
    return runProcess(shellPath, [...flags, script], { cwd: home, env: createCleanEnv(home, { PATH }), stdin: EVENT });
  }

  testIfInstalled('prints its decision and exits with 0', async () => {
    const { code, stdout } = await runHook(resolve('.'));
    expect([code, JSON.parse(stdout).hookSpecificOutput.permissionDecision]).toEqual([0, 'deny']);
  });

  testIfInstalled('exits with 2 if the script crashes or node is missing', async () => {
    const pluginRoot = createTempDirectory();
    writeFixture(join(pluginRoot, 'dist/claude-hook.js'), 'throw new Error("crash");');
    const results = [await runHook(pluginRoot), await runHook(resolve('.'), createTempDirectory())];
    expect(results.map(({ code }) => code)).toEqual([2, 2]);
  });
});
