// .ci/install/45-lockfiles has the real package managers write these projects and report their versions.
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { findProjectDependency, listDirectDependencies } from '../../../src/packages/project/dependencies.ts';

const PROJECTS = '/opt/lookglass-ci/lockfiles';
vi.stubEnv('MAVEN_OPTS', `-Dmaven.repo.local=${PROJECTS}/maven-repository`);
afterAll(() => vi.unstubAllEnvs());

test.each([
  ['npm', 2, /^sha512-/],
  ['npm_v1', 1, /^sha512-/],
  ['pnpm', 2, /^sha512-/],
  ['yarn_classic', 2, /^sha512-/],
  ['yarn_berry', 2, undefined],
  ['bun', 2, /^sha512-/],
  ['uv', 2, /^sha256:/],
  ['pylock', 2, /^sha256:/],
  ['requirements', 1, /^sha256:/],
  ['poetry', 1, /^sha256:/],
  ['cargo', 2, /^sha256:/],
  ['go', 1, undefined],
  ['gradle', 1, undefined],
  ['maven', 2, undefined],
])(
  '%s: each member resolves to the versions that the program reports',
  async (manager, memberCount, checksumPattern) => {
    const reports = globSync(join(PROJECTS, manager, '**/reported.txt'));
    expect(reports).toHaveLength(memberCount);
    for (const report of reports) {
      const member = dirname(report);
      const expected = readFileSync(report, 'utf8').trim().split('\n').sort();
      // The result for a member is the same from its own directory and from the root of the workspace.
      for (const directory of [member, join(PROJECTS, manager)]) {
        const { dependencies, errors } = await listDirectDependencies(directory);
        const own = dependencies.filter((dependency) => dependency.directory === member);
        expect(errors).toEqual([]);
        expect(own.map(({ name, version }) => `${name}@${version}`).sort()).toEqual(expected);
        for (const { origin, checksums } of own) {
          expect(origin).toEqual({ kind: 'default' });
          if (checksumPattern) expect(checksums[0]).toMatch(checksumPattern);
        }
      }
    }
  },
);

test.each([
  ...['npm', 'pnpm', 'yarn_classic', 'yarn_berry', 'bun'].flatMap((manager) => [
    [`${manager}/packages/member`, 'npm', 'ms', { name: 'ms', version: '1.0.0' }, 3],
    [manager, 'npm', 'ms', { name: 'ms', version: '2.1.3' }, 3],
    [manager, 'npm', 'old-ms', { name: 'ms', version: '0.7.3' }, 3],
    [manager, 'npm', 'js-tokens', { version: '4.0.0', isDirect: false }, 0],
  ]),
  ['uv', 'pypi', 'IDNA', { version: '3.7' }, 1],
  ['uv', 'pypi', 'PySocks', { version: '1.7.1', isDirect: false }, 0],
  ['cargo/member', 'cargo', 'itoa', { version: '0.4.8' }, 1],
  ['cargo', 'cargo', 'cfg_if', { name: 'cfg-if', isDevelopment: true }, 0],
  ['go/app', 'golang', 'github.com/burntsushi/toml', { name: 'github.com/BurntSushi/toml' }, 0],
  ['gradle', 'maven', 'org.hamcrest:hamcrest-core', { version: '1.3', isDirect: false }, 0],
  ['maven/app', 'maven', 'com.fasterxml.jackson.core:jackson-core', { version: '2.17.2', isDirect: false }, 0],
])('%s: finds %s %s', async (directory, type, name, expected, otherVersionCount) => {
  const { value } = await findProjectDependency(join(PROJECTS, directory), type, name);
  expect(value.dependency).toMatchObject(expected);
  expect(value.otherVersions).toHaveLength(otherVersionCount);
});
