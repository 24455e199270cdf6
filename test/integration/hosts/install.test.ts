import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { readFileTree } from '../../../src/hosts/install/files.ts';
import { jsonFormat } from '../../../src/hosts/install/json.ts';
import { tomlFormat } from '../../../src/hosts/install/toml.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { writeFixture } from '../../support/processes.ts';
import { startPublicSiteProxy } from '../../support/server.ts';

const VSCODE = { win32: 'AppData/Roaming', darwin: 'Library/Application Support' }[process.platform] ?? '.config';
const CLIENTS = {
  codex: ['.codex/config.toml', 'mcp_servers', '.agents/skills'],
  cursor: ['.cursor/mcp.json', 'mcpServers', '.cursor/skills'],
  vscode: [`${VSCODE}/Code/User/mcp.json`, 'servers', '.copilot/skills'],
  opencode: ['.config/opencode/opencode.json', 'mcp', '.config/opencode/skills'],
  antigravity: ['.gemini/config/mcp_config.json', 'mcpServers', '.gemini/config/skills'],
  gemini: ['.gemini/settings.json', 'mcpServers', '.gemini/skills'],
};
const testOnUnix = test.skipIf(process.platform === 'win32');

/** PATH is an empty directory, so that no real host can run. */
function createClientUser(host) {
  const [home, PATH] = [createTempDirectory(), createTempDirectory()];
  const [path = '', section, skills = ''] = CLIENTS[host] ?? [];
  const file = join(home, path);
  const readText = () => readFileSync(file, 'utf8');
  return {
    home,
    file,
    readText,
    skills: join(home, skills),
    readEntry: () =>
      (host === 'codex' ? tomlFormat : jsonFormat).parseText(readText().replace('\ufeff', ''))[section].lookglass,
    install: (flags = [], env = {}) => runCli(['install', host, ...flags], { home, env: { ...env, PATH } }),
  };
}

/** Starts the server from its settings entry, without the shell's variables, and fetches `url`. */
async function fetchViaServerEntry(user, url) {
  const [command, ...args] = [user.readEntry().command, user.readEntry().args ?? []].flat();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command, args, cwd: user.home, env: { HOME: user.home, USERPROFILE: user.home } }),
  );
  onTestFinished(() => client.close());
  return (await client.callTool({ name: 'web_fetch', arguments: { url } })).content[0].text;
}

test.each(Object.keys(CLIENTS))(
  "install %s saves the shell's proxy, is idempotent, and is undone by --remove",
  async (host) => {
    const proxy = await startPublicSiteProxy((_url, _request, response) =>
      response.writeHead(200, { 'content-type': 'text/plain' }).end('Read through the proxy.'),
    );
    const user = createClientUser(host);
    const before =
      host === 'codex' ? '\ufeff# mine\r\nmodel = "x"\r\n' : '\ufeff{\r\n  // mine\r\n  "theme": "$X",\r\n}';
    writeFixture(user.file, before);
    writeFixture(join(user.home, '.lookglass.json'), { proxy: 'direct' });
    const env = { HTTP_PROXY: proxy.url.replace('//', "//me:it's-secret@") };

    const initialTree = readFileTree(user.home);
    expect((await user.install(['--dry-run'], env)).stdout).toContain(
      `Would set up the server "lookglass" in ${user.file}`,
    );
    expect(readFileTree(user.home)).toEqual(initialTree);

    const first = await user.install([], env);
    expect([first.code, first.stdout]).toEqual([0, expect.stringContaining('HTTP_PROXY')]);
    expect(first.stdout + user.readText()).not.toContain('secret');
    expect(readdirSync(user.skills)).toEqual(['deep-research', 'web-guide']);
    expect((await user.install()).stdout).toContain('already installed');
    await runCli(['trust', '--ignore', '--yes'], { home: user.home });
    expect(await fetchViaServerEntry(user, 'http://site.test/')).toContain('Read through the proxy.');

    expect((await user.install(['--remove'])).code).toBe(0);
    expect([user.readText(), readdirSync(user.skills)]).toEqual([before, []]);
    expect([...readFileTree(user.home).keys()].filter((path) => path.includes('/hosts/'))).toEqual([]);
  },
);

test('the Codex entry forwards every proxy variable and setting, and preserves user additions', async () => {
  const user = createClientUser('codex');
  writeFixture(
    user.file,
    '[mcp_servers.lookglass]\ncommand = "lookglass"\nargs = ["mcp", "--proxy", "socks5://127.0.0.1:9"]\nenv_vars = ["MINE"]\n',
  );
  await user.install();
  const names = ['MINE', 'HTTPS_PROXY', 'all_proxy', 'NO_PROXY', 'LOOKGLASS_PROXY', 'NODE_EXTRA_CA_CERTS'];
  expect(user.readEntry().env_vars).toEqual(expect.arrayContaining(names));
  expect(user.readEntry().args.slice(-3)).toEqual(['mcp', '--proxy', 'socks5://127.0.0.1:9']);
});

test.each([
  ['cursor', 'env'],
  ['vscode', 'env'],
  ['gemini', 'env'],
  ['opencode', 'environment'],
])('the %s entry sets NODE_EXTRA_CA_CERTS, which Node ignores in --env-file', async (host, key) => {
  const user = createClientUser(host);
  writeFixture(user.file, { [CLIENTS[host][1]]: { lookglass: { command: 'node', [key]: { MINE: '1' } } } });
  await user.install([], { NODE_EXTRA_CA_CERTS: 'company.pem' });
  expect((await user.install()).stdout).toContain('already installed');
  expect(user.readEntry()[key]).toEqual({ MINE: '1', NODE_EXTRA_CA_CERTS: join(user.home, 'company.pem') });
});

test.each([[undefined], [''], ['\n'], ['// only a comment']])(
  'an entry is added to the settings file %j',
  async (text) => {
    const user = createClientUser('cursor');
    if (text !== undefined) writeFixture(user.file, text);
    await user.install();
    expect([user.readEntry().command, user.readText().startsWith(text ?? '')]).toEqual([
      expect.stringContaining('node'),
      true,
    ]);
  },
);

test.each([
  ['{"mcpServers": {', 'is not valid JSON (line 1)'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'is not UTF-8'],
  [Buffer.from('{"name": "café"}', 'latin1'), 'is not UTF-8'],
  ['{"mcpServers": {"lookglass": {"url": "http://127.0.0.1:8090/mcp"}}}', 'already has a server "lookglass"'],
])('file %# is rejected, and nothing is written', async (content, cause) => {
  const user = createClientUser('gemini');
  writeFixture(user.file, content);
  const before = readFileTree(user.home);
  expect(await user.install()).toMatchObject({ code: 2, stderr: expect.stringContaining(`${user.file} ${cause}`) });
  expect(readFileTree(user.home)).toEqual(before);
});

test.each([
  ['cursor', '{"mcpServers": {"lookglass": {"url": "http://127.0.0.1:8090/mcp", "headers": {"Authorization": "x"}}}}'],
  ['codex', '[mcp_servers.lookglass]\nurl = "http://127.0.0.1:8090/mcp"\n'],
])("--remove keeps the user's own entry for a gateway in %s", async (host, content) => {
  const user = createClientUser(host);
  writeFixture(user.file, content);
  expect(await user.install(['--remove'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('was not changed'),
  });
  expect(user.readText()).toBe(content);
});

test("the shell's new proxy replaces a saved one, whatever the case of the variable name", async () => {
  const proxy = await startPublicSiteProxy((_url, _request, response) => response.end('Read through the new proxy.'));
  const user = createClientUser('cursor');
  await user.install([], { http_proxy: 'http://127.0.0.1:9' });
  await user.install([], { HTTP_PROXY: proxy.url });
  expect(await fetchViaServerEntry(user, 'http://site.test/')).toContain('Read through the new proxy.');
});

test("an upgrade removes unmodified skills from Codex's deprecated directory", async () => {
  const user = createClientUser('codex');
  const deprecatedDirectory = join(user.home, '.codex/skills');
  writeFixture(join(deprecatedDirectory, 'web-guide/SKILL.md'), 'Previous release.');
  writeFixture(join(deprecatedDirectory, 'deep-research/SKILL.md'), 'Edited by the user.');
  await user.install();
  const { args } = user.readEntry();
  writeFixture(join(args[1], '../../skills/web-guide/SKILL.md'), 'Previous release.');
  await user.install();
  expect([readdirSync(deprecatedDirectory), readdirSync(user.skills)]).toEqual([
    ['deep-research'],
    ['deep-research', 'web-guide'],
  ]);
});

test('a read-only file is rejected, for root too', async () => {
  const user = createClientUser('cursor');
  chmodSync(writeFixture(user.file, '{}'), 0o444);
  expect(await user.install()).toMatchObject({ code: 2, stderr: expect.stringContaining('is read-only') });
  expect(user.readText()).toBe('{}');
});

test("OpenCode's entry is found in opencode.json after an opencode.jsonc has appeared", async () => {
  const user = createClientUser('opencode');
  await user.install();
  writeFixture(`${user.file}c`, '{}');
  expect((await user.install()).stdout).toContain('already installed');
  await user.install(['--remove']);
  expect(jsonFormat.parseText(user.readText())).toEqual({});
});

test('replacing a custom command is reported', async () => {
  const user = createClientUser('cursor');
  writeFixture(user.file, { mcpServers: { lookglass: { command: 'torsocks', args: ['lookglass', 'mcp'] } } });
  expect((await user.install()).stdout).toContain('changes from `torsocks lookglass mcp`');
  expect((await user.install()).stdout).not.toContain('changes from');
});

testOnUnix('a symbolic link and the file mode are preserved, and the saved variables are private', async () => {
  const user = createClientUser('cursor');
  const targetPath = writeFixture(join(user.home, 'dotfiles/mcp.json'), '{}');
  chmodSync(targetPath, 0o640);
  mkdirSync(dirname(user.file));
  symlinkSync(targetPath, user.file);
  await user.install(['--proxy', 'socks5://127.0.0.1:9']);
  const variables = user.readEntry().args[0].replace('--env-file=', '');
  expect([lstatSync(user.file).isSymbolicLink(), statSync(targetPath).mode & 0o777]).toEqual([true, 0o640]);
  expect(statSync(variables).mode & 0o777).toBe(0o600);
  expect(await fetchViaServerEntry(user, 'http://site.test/')).toContain('Could not look (proxy)');
});

test("an excluded skill stays excluded, and a user's skill of the same name is preserved", async () => {
  const user = createClientUser('opencode');
  const userSkillPath = writeFixture(join(user.skills, 'deep-research/SKILL.md'), 'mine');
  const jsonc = writeFixture(`${user.file}c`, '{}');
  expect((await user.install()).stdout).toContain('was not changed');
  expect([readFileSync(jsonc, 'utf8').includes('lookglass'), existsSync(user.file)]).toEqual([true, false]);
  await user.install(['--skills', 'none']);
  await user.install();
  expect([readdirSync(user.skills), readFileSync(userSkillPath, 'utf8')]).toEqual([['deep-research'], 'mine']);
});

test.each(['claude', 'pi'])(
  'without %s on the PATH, a dry run shows its commands and an install stops',
  async (host) => {
    const user = createClientUser(host);
    const dryRun = await user.install(['--dry-run'], { HTTPS_PROXY: 'http://127.0.0.1:9' });
    expect(dryRun).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(`Would run ${host} [^]*This shell sets HTTPS_PROXY`),
    });
    expect(await user.install()).toMatchObject({ code: 2, stderr: expect.stringContaining(`no ${host} on the PATH`) });
    expect(readdirSync(user.home)).toEqual([]);
  },
);

testOnUnix("the error output of a host's CLI is reported", async () => {
  const PATH = createTempDirectory();
  chmodSync(writeFixture(join(PATH, 'pi'), '#!/bin/sh\necho "settings are locked" >&2\nexit 1\n'), 0o755);
  const { code, stderr } = await runCli(['install', 'pi'], { env: { PATH } });
  expect([code, stderr]).toEqual([3, expect.stringContaining('pi failed: settings are locked')]);
});

testOnUnix('an interrupted upgrade for Claude Code is completed by the next run', async () => {
  const [home, PATH] = [createTempDirectory(), createTempDirectory()];
  const script = `#!/bin/sh
[ "$2" = "$FAILS" ] && exit 1
echo '"lookglass@lookglass"'
echo "$2" >> "$HOME/log"
`;
  chmodSync(writeFixture(join(PATH, 'claude'), script), 0o755);
  const install = async (skills, FAILS) =>
    (await runCli(['install', 'claude', '--skills', skills], { home, env: { PATH, FAILS } })).code;
  expect([await install('web-guide'), await install('none', 'marketplace'), await install('none')]).toEqual([0, 3, 0]);
  expect(readFileSync(join(home, 'log'), 'utf8').match(/\w*install/g)).toEqual(['install', 'uninstall', 'install']);
});
