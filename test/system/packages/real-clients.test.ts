// Each ecosystem's own client installs from the mock registry, and lookglass then reads what it installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createCleanEnv, createTempDirectory, runCli } from '../../support/cli.ts';
import { startRegistry } from '../../support/package-project.ts';
import { runProcess } from '../../support/processes.ts';
import { configureMirrors, SAMPLE_PACKAGES, writeFiles } from '../../support/registries.ts';

const [npm, pypi, cargo, golang, maven] = SAMPLE_PACKAGES;
const TOOLS = '/opt/lookglass-ci/package-managers';
const MAVEN_PLUGINS = '/opt/lookglass-ci/lockfiles/maven-repository';
const NPM_PROJECT = { 'package.json': { name: 'app', dependencies: { '@acme/pool': '1.1.0' } } };
const QUERY = ['--query', 'default idle timeout'];

async function runShell(command, cwd, home, env) {
  const { JAVA_HOME, RUSTUP_HOME = join(userInfo().homedir, '.rustup') } = process.env;
  const result = await runProcess('bash', ['-ec', command], {
    cwd,
    env: createCleanEnv(home, { JAVA_HOME, RUSTUP_HOME, ...env }),
  });
  expect(result.code, result.stdout + result.stderr).toBe(0);
}

const getMavenCommand = () => {
  const [pluginDirectory] = globSync(`${MAVEN_PLUGINS}/org/apache/maven/plugins/maven-dependency-plugin/[0-9]*`);
  const options = `-B -q -s ~/.m2/settings.xml -Dmaven.repo.local=$HOME/.m2/repository -Dmaven.repo.local.tail=${MAVEN_PLUGINS}`;
  return `mvn ${options} --strict-checksums org.apache.maven.plugins:maven-dependency-plugin:${basename(pluginDirectory)}:get -Dartifact=org.acme:pool:1.1.0:jar:sources`;
};

test.each([
  ['npm', npm, NPM_PROJECT, () => 'npm install --no-audit', ['node_modules']],
  [
    'pnpm',
    npm,
    NPM_PROJECT,
    () => `${TOOLS}/node_modules/.bin/pnpm install --registry $npm_config_registry`,
    ['node_modules'],
  ],
  [
    "Yarn Plug'n'Play",
    npm,
    {
      ...NPM_PROJECT,
      'yarn.lock': '',
      '.yarnrc.yml': 'unsafeHttpWhitelist: ["127.0.0.1"]\nenableTelemetry: false\nnpmMinimalAgeGate: 0',
    },
    () =>
      `YARN_NPM_REGISTRY_SERVER=$npm_config_registry node ${TOOLS}/node_modules/@yarnpkg/cli-dist/bin/yarn.js install --no-immutable`,
    ['.yarn'],
  ],
  [
    'pip',
    pypi,
    { 'requirements.txt': 'acme-pool==1.1.0' },
    () => 'python3 -m pip install --disable-pip-version-check --ignore-installed --prefix .venv -r requirements.txt',
    ['.venv'],
  ],
  [
    'Cargo',
    cargo,
    {
      'Cargo.toml': '[package]\nname = "app"\nedition = "2024"\n[dependencies]\nacme-pool = "=1.1.0"',
      'src/lib.rs': '',
    },
    () => 'cargo fetch',
    ['.cargo/registry'],
  ],
  [
    'Go',
    golang,
    { 'go.mod': 'module app\n\ngo 1.21\n' },
    () => 'GOSUMDB=off GOFLAGS=-modcacherw go get example.com/Acme/pool@v1.1.0',
    ['go'],
  ],
  [
    'Maven',
    maven,
    {
      'pom.xml':
        '<project><modelVersion>4.0.0</modelVersion><groupId>app</groupId><artifactId>app</artifactId><version>1</version><dependencies><dependency><groupId>org.acme</groupId><artifactId>pool</artifactId><version>1.1.0</version></dependency></dependencies></project>',
    },
    getMavenCommand,
    ['.m2/repository'],
  ],
])(
  '%s accepts the mock, and its installed copy and checksums are read',
  async (_name, sample, files, getCommand, installPaths) => {
    const [home, cwd] = [createTempDirectory(), createTempDirectory()];
    const registry = await startRegistry(sample.releases);
    const env = configureMirrors(home, registry.url);
    writeFiles(cwd, files);
    await runShell(getCommand(), cwd, home, env);

    registry.requests.length = 0;
    const fetchText = async () => (await runCli(['fetch', sample.url, ...QUERY], { home, cwd, env })).stdout;
    expect(await fetchText()).toMatch(/1\.1\.0, .*Text from the installed copy\..*10 seconds/s);
    expect(registry.requests).toEqual([]);

    for (const path of installPaths)
      for (const root of [home, cwd]) rmSync(join(root, path), { recursive: true, force: true });
    expect(await fetchText()).toMatch(/1\.1\.0, the project's version.*\(checksum verified\).*10 seconds/s);
  },
);

test("a private package on Verdaccio is read with the user's token, and is not stored on disk", async () => {
  const [home, cwd, server] = [createTempDirectory(), createTempDirectory(), createTempDirectory()];
  const url = 'http://127.0.0.1:4873/';
  const access = '{ access: $authenticated, publish: $authenticated }';
  writeFiles(server, {
    'config.yaml': `storage: ./storage\nauth: { htpasswd: { file: ./htpasswd } }\npackages: { "**": ${access} }\nlisten: 127.0.0.1:4873\n`,
    'pool/package.json': { name: '@acme/pool', version: '1.1.0' },
    'pool/index.d.ts': npm.releases[0].files['index.d.ts'],
  });
  const verdaccio = spawn(
    '/opt/lookglass-ci/verdaccio/node_modules/.bin/verdaccio',
    ['--config', join(server, 'config.yaml')],
    {
      env: createCleanEnv(server),
      stdio: 'ignore',
    },
  );
  onTestFinished(async () => void (verdaccio.kill() && (await once(verdaccio, 'exit'))));
  await vi.waitFor(() => fetch(`${url}-/ping`), { timeout: 90_000, interval: 500 });
  const registration = await fetch(`${url}-/user/org.couchdb.user:tester`, {
    method: 'PUT',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'tester', password: 'test-password' }),
  });
  const { token } = await registration.json();

  writeFiles(home, { '.npmrc': `@acme:registry=${url}\n` });
  const fetchPackage = (packageUrl) => runCli(['fetch', packageUrl, ...QUERY], { home, cwd });
  expect((await fetchPackage(npm.url)).stdout).toContain('Could not look (auth)');

  writeFiles(home, { '.npmrc': `@acme:registry=${url}\n//127.0.0.1:4873/:_authToken=${token}\n` });
  await runShell('npm publish && npm deprecate @acme/pool@1.1.0 "Use a queue."', join(server, 'pool'), home);
  expect((await fetchPackage(npm.url)).stdout).toMatch(/checksum verified.*is deprecated.*Use a queue\..*10 seconds/s);
  expect((await fetchPackage(`${npm.url}@1.0.0`)).stdout).toContain('Nearest versions: 1.1.0.');
  expect((await runProcess('grep', ['-rl', 'idle timeout', join(home, '.cache')])).stdout).toBe('');
});
