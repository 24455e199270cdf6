import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import which from 'which';
import { runProcess, writeFixture } from '../../support/processes.ts';
import { runClaudeSession, runPiSession } from './sessions.ts';
import { createTestUser, FACT, getClaudePath, PI, ROOT, startMockWeb } from './support.ts';

await startMockWeb();

const GUIDE = 'https://docs.site.test/guide';
const createNpmUser = (programs) => createTestUser({ npm: realpathSync(which.sync('npm')), ...programs });
const runNpmInstall = (user, source) =>
  user.run('npm', ['install', '--offline', '--no-audit', '--prefix', user.project, source]);

async function expectWorkingInstall(user, prefix) {
  const modules = join(prefix, 'node_modules');
  const cli = join(modules, '.bin/lookglass');
  expect((await user.run(cli, ['search', 'signing keys', '--no-cache'])).stdout).toContain(GUIDE);
  expect((await user.run(cli, ['fetch', GUIDE, '--no-cache'])).stdout).toContain(FACT);
  expect((await user.run(cli, ['install', 'cursor'])).stdout).toContain('Installed');
  expect(existsSync(join(user.getCopyDirectory('cursor'), '.claude-plugin/plugin.json'))).toBe(true);

  const { packages } = JSON.parse(readFileSync(join(modules, '.package-lock.json'), 'utf8'));
  expect(Object.entries(packages).map(([path, metadata]) => [path, metadata.hasInstallScript])).toEqual([
    ['node_modules/lookglass', undefined],
  ]);
  // The compile cache is written by the runs above, not by the install.
  const files = readdirSync(modules, { recursive: true }).filter(
    (path) => !path.includes('.compile-cache') && statSync(join(modules, path)).isFile(),
  );
  expect(
    files.filter((path) => !/(\.(c?js|d\.ts|json|md|bcmap|wasm\.zst)|LICENSE\w*|^\.bin\/lookglass)$/.test(path)),
  ).toEqual([]);
  const megabytes =
    files.reduce((sum, path) => sum + Math.ceil(statSync(join(modules, path)).size / 4096) * 4096, 0) / 1e6;
  console.log(`${megabytes.toFixed(1)} MB of disk in ${files.length} files`);
  expect(megabytes).toBeLessThanOrEqual(12);
}

test('a tarball installs offline, small and with no native code or model, and runs', async () => {
  const user = createNpmUser();
  const { stdout } = await user.run('npm', ['pack', ROOT, '--pack-destination', user.home]);
  await runNpmInstall(user, join(user.home, stdout.trim().split('\n').at(-1)));
  await expectWorkingInstall(user, user.project);

  const program = `import { createWeb } from 'lookglass';
// @ts-expect-error
createWeb().search('keys', { depth: 'deep' });
`;
  const flags = [
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--types',
    'node',
    '--typeRoots',
    join(ROOT, 'node_modules/@types'),
  ];
  await user.run('node', [
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    ...flags,
    writeFixture(join(user.project, 'use.mts'), program),
  ]);
});

test('the package that .ci/install/51-from-git installed from a git URL runs', async () => {
  await expectWorkingInstall(createTestUser(), '/opt/lookglass-ci/from-git');
});

test('the sources also install globally from a git URL', async () => {
  const { stdout } = await createTestUser().run('/opt/lookglass-ci/from-git-global/bin/lookglass', ['fetch', GUIDE]);
  expect(stdout).toContain(FACT);
});

test('the release tree installs from git into npm, pi and Claude Code, with nothing to build', async () => {
  const user = createNpmUser({ pi: PI, claude: getClaudePath('claude') });
  const tree = join(user.home, 'release');
  const git = (...args) =>
    user.run('git', ['-C', tree, '-c', 'user.name=ci', '-c', 'user.email=ci@localhost', ...args]);
  await user.run('node', [join(ROOT, 'scripts/release.ts'), tree]);
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Release']]) await git(...args);
  expect(JSON.parse(readFileSync(join(tree, 'package.json'), 'utf8')).scripts).toBeUndefined();

  await runNpmInstall(user, `git+${pathToFileURL(tree)}`);
  await expectWorkingInstall(user, user.project);

  // Both hosts require a remote URL, which git's `insteadOf` maps to the local directory.
  const remote = 'https://git.site.test/team/lookglass.git';
  writeFixture(join(user.home, '.gitconfig'), `[url "${pathToFileURL(tree)}"]\n\tinsteadOf = ${remote}\n`);
  await user.run('pi', ['install', remote], { PI_OFFLINE: '', npm_config_offline: 'true' });
  expect((await runPiSession(user, [['web_fetch', { url: GUIDE }]])).results[0].text).toContain(FACT);
  await user.run('claude', ['plugin', 'marketplace', 'add', remote]);
  await user.run('claude', ['plugin', 'install', 'lookglass@lookglass']);
  const { results } = await runClaudeSession(
    user,
    [['WebFetch', { url: GUIDE, prompt: 'keys' }]],
    ['--allowedTools', 'WebFetch'],
  );
  expect(results[0].text).toContain(FACT);
});

test('the release script overwrites only an earlier release', async () => {
  const { project } = createTestUser();
  cpSync(join(ROOT, 'package.json'), join(project, 'package.json'));
  const { code, stderr } = await runProcess(process.execPath, [join(ROOT, 'scripts/release.ts'), project]);
  expect([code, stderr, readdirSync(project)]).toEqual([2, expect.stringContaining('neither empty'), ['package.json']]);
});
