import { describe, expect, test } from 'vitest';
import { createProject } from '../../support/package-project.ts';
import { SAMPLE_PACKAGES } from '../../support/registries.ts';

const QUERY = { query: 'default idle timeout' };

describe.each(SAMPLE_PACKAGES)('a $type release', ({ type, name, url, releases, location, toVersion }) => {
  test('answers from the requested version, with the file, line and signature', async () => {
    const { fetchText, outsideHosts } = await createProject({ releases });
    const text = await fetchText(`${url}@${toVersion(1)}`, QUERY);
    expect(text).toContain(`${name} ${toVersion(1)}, as requested. Text from the release archive`);
    expect(text).toContain(type === 'golang' ? '(no checksum available)' : '(checksum verified)');
    expect(text).toMatch(new RegExp(`## ${RegExp.escape(location)}\n\`\`\`\\w+\n.*size.*\n\`\`\`\n.* 10 seconds`));
    expect(outsideHosts).toEqual([]);
  });

  test('uses the latest version outside a project that has it, and says so', async () => {
    const { fetchText } = await createProject({ releases });
    expect(await fetchText(url, QUERY)).toMatch(/1\.2\.0, the latest version.*20 seconds/s);
  });

  test('reports a missing version with the nearest ones, and a missing package', async () => {
    const { web } = await createProject({ releases });
    expect(await web.fetch(`${url}@1.1.5`, QUERY)).toMatchObject({
      status: 'nothing',
      message: expect.stringContaining(`Nearest versions: ${toVersion(1)}, ${toVersion(2)}.`),
    });
    expect(await web.fetch(`${url}x@1.1.0`)).toMatchObject({
      status: 'nothing',
      message: expect.stringContaining('has no package'),
    });
  });

  test('does not report an outage as a missing package', async () => {
    const { web, registry } = await createProject({ releases });
    registry.server.close();
    expect(await web.fetch(`${url}@1.1.0`)).toMatchObject({ status: 'could_not_look', reason: 'network' });
  });

  test.skipIf(type === 'golang')('refuses an archive that does not match its checksum', async () => {
    const { web } = await createProject({ releases: [{ ...releases[0], isCorrupt: true }] });
    expect(await web.fetch(url, QUERY)).toMatchObject({
      status: 'could_not_look',
      message: expect.stringContaining('checksum'),
    });
  });

  test('sends no request for a second question', async () => {
    const { web, registry } = await createProject({ releases });
    await web.fetch(url, QUERY);
    registry.requests.length = 0;
    expect(await web.fetch(url, { query: 'idle' })).toMatchObject({ status: 'found', cached: true });
    expect(registry.requests).toEqual([]);
  });
});

test.each([
  ['npm', { withdrawal: 'Use 1.2.0.' }, {}, 'deprecated', '1.2.0'],
  ['pypi', { withdrawal: 'Use 1.2.0.' }, {}, 'yanked', '1.2.0'],
  ['cargo', { withdrawal: '' }, {}, 'yanked', '1.2.0'],
  ['golang', {}, { manifest: 'retract [v1.0.0, v1.1.0] // Use 1.2.0.\n' }, 'retracted', 'v1.2.0'],
])('the status line names a withdrawn %s release', async (type, firstFields, secondFields, kind) => {
  const { url, releases } = SAMPLE_PACKAGES.find((sample) => sample.type === type);
  const { fetchText } = await createProject({
    releases: [
      { ...releases[0], ...firstFields },
      { ...releases[1], ...secondFields },
    ],
  });
  const [statusLine, ...body] = (await fetchText(`${url}@1.1.0`)).split('\n');
  expect(statusLine).toContain(`This version is ${kind}.`);
  expect(statusLine).not.toContain('Use 1.2.0.');
  expect(body.includes("Publisher's notice: Use 1.2.0.")).toBe(type !== 'cargo');
  expect(await fetchText(`${url}@1.2.0`)).not.toContain(kind);
});

test('the latest version is neither yanked nor a prerelease', async () => {
  const base = { type: 'pypi', name: 'acme' };
  const releases = [
    { ...base, version: '1.9' },
    { ...base, version: '1.10' },
    { ...base, version: '1.11', withdrawal: '' },
    { ...base, version: '2.0rc1' },
  ];
  const { web } = await createProject({ releases });
  expect((await web.fetch('pkg:pypi/acme')).package.version).toBe('1.10');
});

test("a wheel's missing manual comes from the source distribution", async () => {
  const sourceFiles = { 'docs/guide.rst': 'Guide\n=====\n\nProxies\n~~~~~~~\n\nSet ACME_PROXY to use a proxy.\n' };
  const { fetchText } = await createProject({
    releases: [{ type: 'pypi', name: 'acme', version: '1.0', sourceFiles }],
  });
  expect(await fetchText('pkg:pypi/acme@1.0.0', { query: 'proxy' })).toContain(
    '## docs/guide.rst:7 · Guide › Proxies\nSet ACME_PROXY',
  );
});

describe('indirections', () => {
  const buildDeclarations = (seconds) => ({
    'index.d.ts': `/** The idle timeout defaults to ${seconds} seconds. */\nexport function open(): void;`,
  });
  const createNpmRelease = (name, version, files = {}, manifest = {}) => ({
    type: 'npm',
    name,
    version,
    files,
    manifest,
  });
  const createMavenRelease = (artifact, fields) => ({
    type: 'maven',
    name: `org.acme:${artifact}`,
    version: '1.0',
    ...fields,
  });

  test.each([
    [
      '@types at the same major and minor version',
      'pkg:npm/acme@1.1.3',
      [
        createNpmRelease('acme', '1.1.3'),
        createNpmRelease('@types/acme', '1.1.9', buildDeclarations(10)),
        createNpmRelease('@types/acme', '1.2.0', buildDeclarations(20)),
      ],
      'pkg:npm/@types/acme@1.1.9#index.d.ts:2',
    ],
    [
      'a re-exported npm package',
      'pkg:npm/acme@1.0.0',
      [
        createNpmRelease(
          'acme',
          '1.0.0',
          { 'index.d.ts': "export * from 'acme-core';" },
          { dependencies: { 'acme-core': '~1.0.0' } },
        ),
        createNpmRelease('acme-core', '1.0.4', buildDeclarations(10)),
        createNpmRelease('acme-core', '1.1.0', buildDeclarations(20)),
      ],
      'pkg:npm/acme-core@1.0.4#index.d.ts:2',
    ],
    [
      'a re-exported crate',
      'pkg:cargo/acme@1.0.0',
      [
        {
          type: 'cargo',
          name: 'acme',
          version: '1.0.0',
          files: { 'src/lib.rs': 'pub use acme_pool::*;' },
          manifest: '[dependencies.acme-pool]\nversion = "=1.1.0"',
        },
        ...SAMPLE_PACKAGES[2].releases,
      ],
      'pkg:cargo/acme-pool@1.1.0#src/lib.rs:2',
    ],
    [
      'a Python distribution without modules',
      'pkg:pypi/acme@1.1.0',
      [
        { type: 'pypi', name: 'acme', version: '1.1.0', manifest: 'Requires-Dist: acme-pool[all]==1.1.0\n' },
        ...SAMPLE_PACKAGES[1].releases,
      ],
      'pkg:pypi/acme-pool@1.1.0#acme_pool/core.py:1',
    ],
    [
      'a relocated Maven artifact',
      'pkg:maven/org.acme/old@1.0',
      [
        createMavenRelease('old', {
          manifest:
            '<distributionManagement><relocation><artifactId>new</artifactId></relocation></distributionManagement>',
        }),
        createMavenRelease('new', { files: SAMPLE_PACKAGES[4].releases[0].files }),
      ],
      'pkg:maven/org.acme/new@1.0#org/acme/Pool.java:3',
    ],
  ])('follows %s', async (_name, url, releases, location) => {
    const { fetchText } = await createProject({ releases });
    const text = await fetchText(url, QUERY);
    expect(text).toContain(`## ${location}`);
    expect(text).toContain('10 seconds');
    expect(await fetchText(location)).toContain('10 seconds');
  });
});
