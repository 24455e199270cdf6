import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildZip } from '../../support/archives.ts';
import { createProject } from '../../support/package-project.ts';
import { SAMPLE_PACKAGES, writeFiles } from '../../support/registries.ts';

const QUERY = { query: 'default idle timeout' };
const [npm, pypi, cargo, golang, maven] = SAMPLE_PACKAGES;
const addPrefix = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [prefix + path, text]));
const npmFiles = { 'package.json': '{"name":"@acme/pool","version":"1.1.0"}', ...npm.releases[0].files };
const buildNpmLockfile = (fields) => ({
  'package.json': { dependencies: { '@acme/pool': '^1.0.0' } },
  'package-lock.json': {
    lockfileVersion: 3,
    packages: { '': {}, 'node_modules/@acme/pool': { version: '1.1.0', ...fields } },
  },
});
const CARGO_PROJECT = {
  'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\nacme-pool = "1"\n',
  'Cargo.lock': `version = 4\n[[package]]\nname = "app"\nversion = "0.1.0"\ndependencies = ["acme-pool"]\n[[package]]\nname = "acme-pool"\nversion = "1.1.0"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\n`,
};
const GO_PROJECT = { 'go.mod': 'module app\n\ngo 1.21\n\nrequire example.com/Acme/pool v1.1.0\n' };
const MAVEN_PROJECT = {
  'pom.xml':
    '<project><dependencies><dependency><groupId>org.acme</groupId><artifactId>pool</artifactId><version>1.1.0</version></dependency></dependencies></project>',
};

test.each([
  ['node_modules', npm, addPrefix('node_modules/@acme/pool/', npmFiles), {}],
  [
    "Yarn's cache",
    npm,
    {
      'package.json': { dependencies: { '@acme/pool': '^1.0.0' } },
      'yarn.lock':
        '__metadata:\n  version: 8\n\n"@acme/pool@npm:^1.0.0":\n  version: 1.1.0\n  resolution: "@acme/pool@npm:1.1.0"\n',
      '.yarn/cache/@acme-pool-npm-1.1.0-0123456789-10c0.zip': buildZip(npmFiles, 'node_modules/@acme/pool/'),
    },
    {},
  ],
  [
    'a virtual environment',
    pypi,
    addPrefix('.venv/lib/python3.15/site-packages/', {
      ...pypi.releases[0].files,
      'acme_pool-1.1.0.dist-info/METADATA': 'Name: acme-pool\n',
      'acme_pool-1.1.0.dist-info/RECORD': 'acme_pool/core.py,sha256=x,1\n',
    }),
    {},
  ],
  [
    "Cargo's cache",
    cargo,
    CARGO_PROJECT,
    addPrefix('.cargo/registry/src/mirror-0/acme-pool-1.1.0/', {
      'Cargo.toml': '[package]\nname = "acme-pool"\nversion = "1.1.0"',
      ...cargo.releases[0].files,
    }),
  ],
  [
    "Go's module cache",
    golang,
    GO_PROJECT,
    addPrefix('go/pkg/mod/example.com/!acme/pool@v1.1.0/', golang.releases[0].files),
  ],
  [
    "Maven's repository",
    maven,
    MAVEN_PROJECT,
    { '.m2/repository/org/acme/pool/1.1.0/pool-1.1.0-sources.jar': buildZip(maven.releases[0].files) },
  ],
  [
    "Gradle's cache",
    maven,
    MAVEN_PROJECT,
    {
      '.gradle/caches/modules-2/files-2.1/org.acme/pool/1.1.0/ab12/pool-1.1.0-sources.jar': buildZip(
        maven.releases[0].files,
      ),
    },
  ],
])('reads the copy in %s with no request', async (_name, { url, releases, toVersion }, files, homeFiles) => {
  const { fetchText, registry, outsideHosts } = await createProject({ releases, files, homeFiles });
  expect(await fetchText(url, QUERY)).toMatch(/1\.1\.0, the .*project.*Text from the installed copy\..*10 seconds/s);
  expect([...registry.requests, ...outsideHosts]).toEqual([]);
  expect(await fetchText(`${url}@${toVersion(2)}`, QUERY)).toMatch(/release archive.*20 seconds/s);
});

test.each([
  ['package-lock.json', npm, buildNpmLockfile()],
  ['requirements.txt', pypi, { 'requirements.txt': 'Acme_Pool==1.1.0\n' }],
  ['Cargo.lock', cargo, CARGO_PROJECT],
  ['go.mod', golang, GO_PROJECT],
  ['pom.xml', maven, MAVEN_PROJECT],
])('downloads the version in %s if it is not installed', async (fileName, { url, releases }, files) => {
  const { fetchText } = await createProject({ releases, files });
  const text = await fetchText(url, QUERY);
  expect(text).toContain(`1.1.0, the project's version, from ${fileName}.`);
  expect(text).toContain('10 seconds');
});

test('without a lockfile, uses the latest version that the manifest allows', async () => {
  const { fetchText } = await createProject({
    releases: npm.releases,
    files: { 'package.json': { dependencies: { '@acme/pool': '~1.1' } } },
  });
  expect(await fetchText(npm.url, QUERY)).toContain('1.1.0, the latest version that package.json allows');
});

test.each([
  ['package-lock.json', npm, buildNpmLockfile({ integrity: `sha512-${'A'.repeat(86)}==` })],
  ['go.sum', golang, { ...GO_PROJECT, 'go.sum': `example.com/Acme/pool v1.1.0 h1:${'A'.repeat(43)}=\n` }],
])('refuses an archive that does not match %s', async (_name, { url, releases }, files) => {
  const { web } = await createProject({ releases, files });
  expect(await web.fetch(url)).toMatchObject({
    status: 'could_not_look',
    message: expect.stringContaining('checksum'),
  });
});

test('a link in an installed package is neither searched nor read', async () => {
  const { web, directory } = await createProject({
    files: { ...addPrefix('node_modules/@acme/pool/', npmFiles), 'notes/secret.md': 'volcano' },
  });
  symlinkSync(join(directory, 'notes/secret.md'), join(directory, 'node_modules/@acme/pool/README.md'));
  symlinkSync(join(directory, 'notes'), join(directory, 'node_modules/@acme/pool/docs'));
  for (const path of ['README.md', 'docs/secret.md', join(directory, 'notes/secret.md')])
    expect(await web.fetch(`${npm.url}#${path}`)).toMatchObject({ status: 'nothing' });
  expect(await web.fetch(npm.url, { find: 'volcano' })).toMatchObject({ status: 'nothing' });
});

test("a wheel's RECORD cannot name a file outside the environment", async () => {
  const sitePackages = '.venv/lib/python3.15/site-packages/';
  const files = {
    'secret.md': 'volcano',
    ...addPrefix(`${sitePackages}acme-1.0.dist-info/`, {
      METADATA: '',
      RECORD: '../../../../secret.md,,\nlink.md,,\n',
    }),
  };
  const { web, directory } = await createProject({ files });
  symlinkSync(join(directory, 'secret.md'), join(directory, sitePackages, 'link.md'));
  expect((await web.fetch('pkg:pypi/acme#.')).markdown).not.toContain('.md');
});

test('a workspace package is read as it changes, without hidden files, and its name is sent nowhere', async () => {
  const files = addPrefix('packages/pool/', { ...npmFiles, '.env': 'TOKEN=1' });
  const { web, directory, registry } = await createProject({ releases: npm.releases, files });
  mkdirSync(join(directory, 'node_modules/@acme'), { recursive: true });
  symlinkSync(join(directory, 'packages/pool'), join(directory, 'node_modules/@acme/pool'));
  expect((await web.fetch(npm.url, QUERY)).markdown).toContain('10 seconds');
  writeFiles(join(directory, 'packages/pool'), npm.releases[1].files);
  expect((await web.fetch(npm.url, QUERY)).markdown).toContain('20 seconds');
  expect(await web.fetch(`${npm.url}#.env`)).toMatchObject({ status: 'nothing' });
  expect(await web.fetch(`${npm.url}@1.2.0`)).toMatchObject({ status: 'could_not_look', reason: 'unsupported' });
  expect(registry.requests).toEqual([]);
});

test('without a project directory, the library reads no installed copy', async () => {
  const homeFiles = addPrefix('go/pkg/mod/example.com/!acme/pool@v1.2.0/', golang.releases[0].files);
  const { fetchText } = await createProject({
    releases: golang.releases,
    homeFiles,
    options: { projectDirectory: undefined },
  });
  expect(await fetchText(`${golang.url}@v1.2.0`, QUERY)).toMatch(/release archive.*20 seconds/s);
});

test('an installed package of unknown origin causes no request, even without an answer', async () => {
  const manifest = '{"name":"acme","version":"1.0.0","repository":"acme/tools"}';
  const { web, outsideHosts } = await createProject({ files: { 'node_modules/acme/package.json': manifest } });
  expect(await web.fetch('pkg:npm/acme', QUERY)).toMatchObject({ status: 'nothing' });
  expect(outsideHosts).toEqual([]);
});
