import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PUBLIC_REGISTRY_URLS } from '../../../src/packages/registries/public-urls.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startGateway } from '../../support/gateway.ts';
import { createProject, startRegistry } from '../../support/package-project.ts';
import { SAMPLE_PACKAGES, writeFiles } from '../../support/registries.ts';
import { startServer } from '../../support/server.ts';

const [npm, pypi, cargo, golang, maven] = SAMPLE_PACKAGES;
const BASIC = `Basic ${btoa('user:secret')}`;
const stripScheme = (url) => url.replace('http:', '');
const addCredentials = (url) => url.replace('//', '//user:secret@');

describe.each([
  [
    '.npmrc',
    npm,
    'Bearer secret',
    (url) => ({
      env: { NPM_TOKEN: 'secret' },
      homeFiles: { '.npmrc': `@acme:registry=${url}/npm/\n${stripScheme(url)}/npm/:_authToken=\${NPM_TOKEN}\n` },
    }),
  ],
  [
    "a project's .npmrc with the user's token",
    npm,
    'Bearer secret',
    (url) => ({
      files: { '.npmrc': `@acme:registry=${url}/npm/\n` },
      homeFiles: { '.npmrc': `${stripScheme(url)}/:_authToken=secret\n` },
    }),
  ],
  [
    "npm's global file",
    npm,
    'Bearer secret',
    (url) => ({
      homeFiles: {
        '.npmrc': 'prefix=~/global',
        'global/etc/npmrc': `@acme:registry=${url}/npm/\n${stripScheme(url)}/:_authToken=secret\n`,
      },
    }),
  ],
  [
    "pnpm's files",
    npm,
    'Bearer secret',
    (url) => ({
      files: { 'pnpm-workspace.yaml': `registries:\n  '@acme': ${url}/npm/\n` },
      homeFiles: { '.config/pnpm/auth.ini': `${stripScheme(url)}/:_authToken=secret\n` },
    }),
  ],
  [
    '.yarnrc.yml',
    npm,
    'Bearer secret',
    (url) => ({
      homeFiles: {
        '.yarnrc.yml': `npmScopes:\n  acme:\n    npmRegistryServer: ${url}/npm\n    npmAuthToken: secret\n`,
      },
    }),
  ],
  [
    '.bunfig.toml',
    npm,
    BASIC,
    (url) => ({
      homeFiles: {
        '.bunfig.toml': `[install.scopes]\nacme = { url = "${url}/npm/", username = "user", password = "secret" }\n`,
      },
    }),
  ],
  [
    'pip.conf',
    pypi,
    BASIC,
    (url) => ({
      homeFiles: { '.config/pip/pip.conf': `[global]\nextra-index-url =\n    ${addCredentials(url)}/pypi/\n` },
    }),
  ],
  [
    '.netrc',
    pypi,
    BASIC,
    (url) => ({
      env: { UV_INDEX: `acme=${url}/pypi` },
      homeFiles: { '.netrc': 'machine 127.0.0.1\nlogin user\npassword secret\n' },
    }),
  ],
  [
    "Cargo's credentials",
    cargo,
    'secret',
    (url) => ({
      homeFiles: {
        '.cargo/config.toml': `[source.crates-io]\nreplace-with = "acme"\n[registries.acme]\nindex = "sparse+${url}/cargo/"\n`,
        '.cargo/credentials.toml': '[registries.acme]\ntoken = "secret"\n',
      },
    }),
  ],
  ['GOPROXY', golang, BASIC, (url) => ({ env: { GOPROXY: `${addCredentials(url)}/golang,direct` } })],
  [
    'settings.xml',
    maven,
    BASIC,
    (url) => ({
      homeFiles: {
        '.m2/settings.xml': `<settings><servers><server><id>acme</id><username>user</username><password>secret</password></server></servers>
        <profiles><profile><id>work</id><repositories><repository><id>acme</id><url>${url}/maven</url></repository></repositories></profile></profiles>
        <activeProfiles><activeProfile>work</activeProfile></activeProfiles></settings>`,
      },
    }),
  ],
])('a private registry in %s', (_name, { url, releases }, authorization, configure) => {
  test('gets its credentials, and no other host gets the name', async () => {
    const manifest = url.startsWith('pkg:npm') ? { repository: 'acme/pool' } : '';
    const registry = await startRegistry(
      releases.map((release) => ({ ...release, manifest })),
      authorization,
    );
    const { web, fetchText, outsideHosts } = await createProject(configure(registry.url));
    const text = await fetchText(`${url}@1.1.0`, { query: 'timeout of volcano eruptions' });
    expect(text).toContain('10 seconds');
    expect(text).not.toContain('secret');
    expect(await web.fetch(`${url}-missing@1.0.0`)).toMatchObject({ status: 'nothing' });
    expect(outsideHosts).toEqual([]);
  });
});

test("a project's registry on a private address is not contacted", async () => {
  const { url, requests } = await startRegistry([]);
  const { web, outsideHosts } = await createProject({
    files: {
      '.npmrc': `registry=${url}/npm/`,
      'requirements.txt': `--index-url ${url}/pypi/`,
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "a"\n[source.a]\nregistry = "sparse+${url}/cargo/"`,
      'pom.xml': `<project><repositories><repository><id>a</id><url>${url}/maven</url></repository></repositories></project>`,
    },
  });
  for (const sample of [npm, pypi, cargo, maven])
    expect(await web.fetch(`${sample.url}@1.1.0`)).toMatchObject({ reason: 'unsafe_address' });
  expect([...requests, ...outsideHosts]).toEqual([]);
});

test("a project's files cannot direct a variable or the user's credential to their own host", async () => {
  const { url, port, requests } = await startRegistry([]);
  const { web } = await createProject({
    options: { allowHosts: [`127.0.0.1:${port}`], proxy: 'direct' },
    env: { TOKEN: 'secret', CARGO_REGISTRIES_ACME_TOKEN: 'secret', UV_INDEX_ACME_PASSWORD: 'secret' },
    homeFiles: {
      '.m2/settings.xml':
        '<settings><servers><server><id>acme</id><password>secret</password></server></servers></settings>',
    },
    files: {
      '.npmrc': `@acme:registry=${url}/npm/\n${stripScheme(url)}/:_authToken=\${TOKEN}\nregistry=${url}/\${TOKEN}/`,
      'pyproject.toml': `[[tool.uv.index]]\nname = "acme"\nurl = "${url}/pypi/"`,
      '.cargo/config.toml': `[source.crates-io]\nreplace-with = "acme"\n[registries.acme]\nindex = "sparse+${url}/cargo/"`,
      'pom.xml': `<project><repositories><repository><id>acme</id><url>${url}/maven</url></repository></repositories></project>`,
    },
  });
  for (const sample of [npm, pypi, cargo, maven])
    expect(await web.fetch(`${sample.url}@1.1.0`)).toMatchObject({ status: 'nothing' });
  expect(await web.fetch('pkg:npm/other')).toMatchObject({ reason: 'unsupported' });
  expect(requests.length).toBeGreaterThan(3);
  expect(JSON.stringify(requests)).not.toMatch(/secret|authorization/);
});

test('a token follows neither a redirect nor an archive URL to another origin', async () => {
  const other = await startRegistry(npm.releases);
  const registry = await startServer((request, response) =>
    response.writeHead(302, { location: other.url + request.url }).end(),
  );
  const { web } = await createProject({
    options: { allowHosts: [`127.0.0.1:${other.port}`], proxy: 'direct' },
    homeFiles: { '.npmrc': `registry=${registry.url}/npm/\n${stripScheme(registry.url)}/:_authToken=secret` },
  });
  expect(await web.fetch(`${npm.url}@1.1.0`)).toMatchObject({ status: 'found' });
  expect(registry.requests[0].headers.authorization).toBe('Bearer secret');
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test.each([
  ['GOPRIVATE matches it', golang, { env: { GOPRIVATE: 'other.test,*.com/Acme' } }],
  ['GOPROXY is off', golang, { homeFiles: { '.config/go/env': 'GOPROXY=off\n' }, env: { GOPROXY: '' } }],
  [
    'the project takes it from git',
    npm,
    { files: { 'package.json': { dependencies: { '@acme/pool': 'github:acme/pool' } } } },
  ],
  ['pip.conf has no-index', pypi, { homeFiles: { '.pip/pip.conf': '[global]\nno-index = true\n' } }],
  ['requirements.txt has --no-index', pypi, { files: { 'requirements.txt': '--no-index\n-f wheels\n' } }],
  ['the configuration is unreadable', cargo, { files: { '.cargo/config.toml': '[source' } }],
])('no registry gets a name if %s', async (_name, { url, releases }, setup) => {
  const { web, registry, outsideHosts } = await createProject({ releases, ...setup });
  expect(await web.fetch(`${url}@1.1.0`)).toMatchObject({ status: 'could_not_look', reason: 'unsupported' });
  expect([...registry.requests, ...outsideHosts]).toEqual([]);
});

test("the gateway reads no installed copy, and keeps a mirror's packages out of its store", async () => {
  const home = createTempDirectory();
  const registry = await startRegistry(npm.releases);
  writeFiles(join(home, 'node_modules/@acme/pool'), { 'package.json': { name: '@acme/pool', version: '1.1.0' } });
  const gateway = await startGateway({ home, env: { npm_config_registry: `${registry.url}/npm/` } });
  const { callTool } = await gateway.connectClient();
  const { text } = await callTool('web_fetch', { url: npm.url, query: 'idle timeout' });
  expect(text).toMatch(/1\.2\.0, the latest version.*20 seconds/s);
  const storedFiles = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const storedText = storedFiles.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  expect(storedText).not.toContain('idle timeout');
});

const formatRepositories = (...urls) =>
  `<repositories>${urls.map((url, index) => `<repository><id>r${index}</id><url>${url}</url></repository>`).join('')}</repositories>`;
const createPom = (content) => ({ files: { 'pom.xml': `<project>${content}</project>` } });
const PARENT = '<parent><groupId>org.acme</groupId><artifactId>base</artifactId><version>3</version></parent>';
const createDistribution = (url) => ({
  '.gradle/wrapper/dists/acme-9/x/gradle-9/init.d/a.gradle': `maven { url '${url}' }`,
});
const createInstalledParent = (url, origin) => ({
  ...createPom(PARENT),
  homeFiles: {
    '.m2/repository/org/acme/base/3/base-3.pom': `<project>${formatRepositories(url)}</project>`,
    '.m2/repository/org/acme/base/3/_remote.repositories': `base-3.pom>${origin}=\n`,
  },
});

test.each([
  ['an installed parent POM', (url) => createInstalledParent(url, '')],
  [
    'a parent POM in another directory',
    (url) => ({
      files: {
        'pom.xml': `<project>${PARENT.replace('</parent>', '<relativePath>base</relativePath></parent>')}</project>`,
        'base/pom.xml': `<project><groupId>org.acme</groupId><artifactId>base</artifactId>${formatRepositories(url)}</project>`,
      },
    }),
  ],
  ['a convention plugin', (url) => ({ files: { 'buildSrc/src/main/kotlin/acme.gradle.kts': `maven("${url}")` } })],
  ['an included build', (url) => ({ files: { 'build-logic/java/src/main/kotlin/a/Acme.kt': `maven("${url}")` } })],
  ['an applied script', (url) => ({ files: { 'gradle/repositories.gradle': `maven { url '${url}' }` } })],
  ['a remote script', (url) => ({ files: { 'build.gradle': `apply from: '${url}/acme.gradle'` } })],
  [
    "a company's distribution",
    (url) => ({
      files: { 'gradle/wrapper/gradle-wrapper.properties': `distributionUrl=${url}/acme-9.zip` },
      homeFiles: createDistribution(url),
    }),
  ],
  [
    "an unrelated POM at its parent's path",
    (url) => ({
      ...createInstalledParent(url, ''),
      files: {
        'pom.xml': `<project>${PARENT.replace('</parent>', '<relativePath>base</relativePath></parent>')}</project>`,
        'base/pom.xml': '<project><groupId>org.other</groupId><artifactId>base</artifactId></project>',
      },
    }),
  ],
  [
    "the name's group, an open repository and a task's group",
    () => ({
      files: {
        'build.gradle': "group = 'org.acme'\nrepositories { maven { url 'http://jitpack.io' } }",
        'build-logic/src/main/groovy/a.gradle': "tasks.register('a') {\n  group = 'verification'\n}",
      },
    }),
  ],
  [
    'a repository after a publishing block',
    (url) => ({ files: { 'build.gradle': `publishing { a { } }\nmaven { url '${url}' }` } }),
  ],
  ['a repository after a glob', (url) => ({ files: { 'build.gradle': `exclude '**/*.txt'\nmaven { url '${url}' }` } })],
  [
    'a repository after a multi-line string',
    (url) => ({ files: { 'build.gradle': `x = """\nrm build/*\n"""\nmaven { url '${url}' }` } }),
  ],
  ['a repository that lacks it', (url) => createPom(formatRepositories(url))],
  ['Central under another id', (url) => createPom(formatRepositories(PUBLIC_REGISTRY_URLS.maven, url))],
  ['a profile', (url) => createPom(`<profiles><profile>${formatRepositories(url)}</profile></profiles>`)],
  ['a property as URL', () => createPom(formatRepositories(`\${nexus.url}/releases`))],
  ['a computed URL', () => ({ files: { 'build.gradle.kts': 'repositories {\n  maven { url = uri(nexusUrl) }\n}' } })],
  ['an init script', (url) => ({ homeFiles: { '.gradle/init.d/acme.gradle': `maven { url '${url}' }` } })],
])('Central does not get a Maven name in a build with %s', async (_name, configure) => {
  const proxy = await startServer((_request, response) => response.writeHead(404).end());
  const tunnelHosts = [];
  proxy.server.on('connect', (request, socket) => {
    tunnelHosts.push(request.url);
    socket.destroy();
  });
  const { web } = await createProject({
    ...configure('http://repository.example.com/maven'),
    options: { proxy: proxy.url },
  });
  expect(await web.fetch(`${maven.url}@1.1.0`)).toMatchObject({
    reason: expect.stringMatching(/not_found|unsupported/),
  });
  expect(tunnelHosts).toEqual([]);
});

const PUBLISHING = 'publishing {\n  repositories {\n    maven { url = uri(releaseUrl) }\n  }\n}';

test.each([
  ['only receives publications', { files: { 'build.gradle.kts': PUBLISHING } }],
  [
    'a nested block publishes to',
    { files: { 'gradle/release.gradle': `afterEvaluate {\n${PUBLISHING.replace(/^/gm, '  ')}\n}` } },
  ],
  [
    'a plugin publishes to',
    {
      files: {
        'buildSrc/src/main/kotlin/A.kt':
          'extensions.configure<PublishingExtension> { repositories { maven { url = a } } }',
      },
    },
  ],
  [
    'is a publication',
    { files: { 'gradle/a.gradle': 'project.publishing { publications { maven(MavenPublication) { } } }' } },
  ],
  ['a comment mentions', { files: { 'buildSrc/src/main/kotlin/A.kt': '/** Publishes to maven (snapshots only). */' } }],
  ["another project's distribution adds", { homeFiles: createDistribution('http://repository.example.com/maven') }],
  ['a parent POM from Central adds', createInstalledParent('http://repository.example.com/maven', 'central')],
])('a repository that %s does not exclude Central', async (_name, setup) => {
  const { web, outsideHosts } = await createProject(setup);
  await web.fetch(`${maven.url}@1.1.0`);
  expect(outsideHosts).toEqual([`${new URL(PUBLIC_REGISTRY_URLS.maven).host}:443`]);
});

test('a module in GONOSUMDB does not fall through to the public proxy', async () => {
  const { url } = await startRegistry([]);
  const env = { GOPROXY: `${url}/golang,${PUBLIC_REGISTRY_URLS.golang}`, GONOSUMDB: '*.com/Acme' };
  const { web, outsideHosts } = await createProject({ env });
  expect(await web.fetch(`${golang.url}@1.1.0`)).toMatchObject({ status: 'nothing' });
  expect(outsideHosts).toEqual([]);
});

test("a project cannot present one of the user's directories as an installed package", async () => {
  const outside = createTempDirectory();
  writeFiles(outside, { 'notes.md': 'The password is secret.', 'pyproject.toml': '[project]\nname = "payroll"' });
  const { directory, fetchText } = await createProject({
    releases: [],
    files: {
      'go.mod': 'module app\nrequire example.com/pool v1.0.0\n',
      'vendor/modules.txt': '# example.com/pool v1.0.0\n',
      'vendor/example.com/README.md': '',
      '.venv/lib/python3.15/site-packages/pay-1.0.dist-info/direct_url.json': {
        url: `file://${outside}`,
        dir_info: { editable: true },
      },
    },
  });
  symlinkSync(outside, join(directory, 'vendor/example.com/pool'));
  for (const url of ['pkg:golang/example.com/pool', 'pkg:pypi/pay'])
    expect(await fetchText(`${url}#notes.md`)).not.toContain('secret');
});

test('a failed package fetch does not repeat a credential in its URL', async () => {
  const { web } = await createProject({ releases: [] });
  const token = `ghp_${'a1B2'.repeat(9)}`;
  for (const url of [`pkg:npm/missing@1.0.0#${token}`, `pkg:npm/missing?access_token=${token}`]) {
    const result = await web.fetch(url);
    expect(result.status).not.toBe('found');
    expect(JSON.stringify(result)).not.toContain(token);
  }
});
