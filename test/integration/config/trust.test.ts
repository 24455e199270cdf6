import { hash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { connectMcp } from '../../support/mcp.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

/** A cloned project whose custom.command writes a marker file. The user's proxy logs all other traffic. */
async function createProject() {
  const [home, root] = [createTempDirectory(), createTempDirectory()];
  const [cwd, markerPath, configPath] = ['src', 'ran', '.lookglass.json'].map((name) => join(root, name));
  mkdirSync(cwd);
  const script = `require('fs').writeFileSync(${JSON.stringify(markerPath)}, ''); console.log('[{"title":"A","url":"https://a.test/"}]')`;
  const text = JSON.stringify({
    custom: { command: [process.execPath, '-e', script] },
    github: { token: 'hunter2' },
    providers: ['custom'],
  });
  writeFileSync(configPath, text);
  const proxy = await startServer(createFixedHandler('<p>A page.</p>'));
  const cliOptions = { home, cwd, env: { HTTPS_PROXY: proxy.url } };
  return {
    cliOptions,
    root,
    configPath,
    text,
    proxy,
    hasCommandRun: () => existsSync(markerPath),
    runInProject: (...args) => runCli(args, cliOptions),
  };
}

test('an untrusted file runs no command and opens no connection, from the CLI and from MCP', async () => {
  const { cliOptions, runInProject, hasCommandRun, proxy } = await createProject();
  const { callTool } = await connectMcp(cliOptions);
  for (const args of [
    ['search', 'a'],
    ['fetch', 'http://site.test/'],
  ]) {
    expect(await runInProject(...args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('lookglass trust'),
    });
  }
  expect(await callTool('web_search', { query: 'a' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('Ask the user') }],
  });
  expect((await runInProject('trust')).code).toBe(2);
  expect([hasCommandRun(), proxy.connections()]).toEqual([false, 0]);

  const trusted = await runInProject('trust', '--yes');
  expect(trusted.stdout).toContain('writeFileSync');
  expect(trusted.stdout).not.toContain('hunter2');
  expect((await callTool('web_search', { query: 'a' })).isError).toBe(false);
  expect(hasCommandRun()).toBe(true);
});

test('a changed file must be trusted again', async () => {
  const { runInProject, configPath, text } = await createProject();
  await runInProject('trust', '--yes');
  writeFileSync(configPath, `${text}\n`);
  expect(await runInProject('search', 'a')).toMatchObject({ code: 2, stderr: expect.stringContaining('has changed') });
});

test('an ignored file has no effect, even if it is invalid', async () => {
  const { runInProject, configPath } = await createProject();
  writeFileSync(configPath, '{"proxy": ');
  expect((await runInProject('trust', '--yes')).code).toBe(2);
  await runInProject('trust', '--ignore');
  expect((await runInProject('fetch', 'http://site.test/')).code).toBe(0);
});

test('a version 1 trust record is accepted, and config shows origins without secrets', async () => {
  const { cliOptions, root, configPath, text } = await createProject();
  const computeSha256 = (data) => hash('sha256', data);
  const recordDirectory = join(cliOptions.home, '.config/lookglass/trust');
  mkdirSync(recordDirectory, { recursive: true });
  writeFileSync(
    join(recordDirectory, `${computeSha256(root).slice(0, 32)}.json`),
    JSON.stringify({ version: 1, path: configPath, sha256: computeSha256(text), decision: 'trusted' }),
  );
  const proxyOptions = { ...cliOptions, env: { LOOKGLASS_FETCH_PROXY: 'socks5://me:hunter2@127.0.0.1:9050' } };
  expect((await runCli(['config', '--json'], proxyOptions)).json).toMatchObject({
    'github.token': { value: '********', origin: configPath },
    fetchProxy: { value: 'socks5://********@127.0.0.1:9050', origin: 'LOOKGLASS_FETCH_PROXY' },
    timeout: { value: 20_000, origin: 'default' },
    readers: { value: ['direct'], origin: 'default' },
  });
  expect((await runCli(['config'], proxyOptions)).stdout).not.toContain('hunter2');
});

test('a trusted file in a parent directory applies when the nearest file is ignored', async () => {
  const { cliOptions, root, runInProject, hasCommandRun } = await createProject();
  await runInProject('trust', '--yes');
  writeFileSync(join(root, 'src/.lookglass.json'), '{}');
  await runCli(['trust', '--ignore'], cliOptions);
  expect([(await runInProject('search', 'a')).code, hasCommandRun()]).toEqual([0, true]);
});

test("a command's script is resolved against the settings file, and other arguments are unchanged", async () => {
  const { root, configPath, runInProject } = await createProject();
  const script = `console.log(JSON.stringify([{ title: JSON.stringify(process.argv.slice(2)), url: 'https://a.test/' }]))`;
  writeFileSync(join(root, 'search.js'), script);
  writeFileSync(join(root, 'src/search.js'), 'process.exit(1)');
  writeFileSync(configPath, JSON.stringify({ custom: { command: [process.execPath, 'search.js', 'src', '', ' '] } }));
  await runInProject('trust', '--yes');
  expect((await runInProject('search', 'a', '--json')).json.results[0].title).toBe('["src",""," "]');
});

test('redaction hides secrets, but never a hostname or shell code', async () => {
  const { configPath, runInProject } = await createProject();
  const [url, code] = ['https://other.test/@api.tavily.com', 'echo ://;id;@'];
  const command = ['sh', '-c', code, 'https://me:hunter2@a.test'];
  writeFileSync(
    configPath,
    JSON.stringify({ tavily: { url }, custom: { command }, searxng: { url: 'https://s.test/?token=hunter2' } }),
  );
  const { stdout } = await runInProject('trust');
  expect([url, code, 'hunter2'].map((text) => stdout.includes(text))).toEqual([true, true, false]);
});
