import { expect, test } from 'vitest';
import { createProject } from '../../support/package-project.ts';
import { SAMPLE_PACKAGES } from '../../support/registries.ts';

const CHANGELOG = '## 2.0.0\n- Add close.\n- **Breaking:** remove stop.\n## 1.1.0\n- Fix open.\n## 1.0.0\n- First.\n';
const OLD_TYPES = `export interface Options {\n  size: number;\n}\nexport function open(size: number): void;\nexport function stop(): void;\n`;
const NEW_TYPES = `export interface Base {\n  size: number;\n}\nexport interface Options extends Base {\n}\nexport declare function open(\n  options: Options,\n): void;\nexport function close(): void;\n`;
const releases = [
  { version: '1.0.0', files: { 'index.d.ts': OLD_TYPES } },
  { version: '1.1.0', files: { 'index.d.ts': OLD_TYPES } },
  {
    version: '2.0.0',
    files: { 'index.d.ts': NEW_TYPES, 'CHANGELOG.md': CHANGELOG, 'docs/migration.md': '# Migration\n\nCall close.\n' },
  },
].map((release) => ({ type: 'npm', name: 'pool', ...release }));

test('lists breaking changes, removed declarations, release notes, and added and changed declarations', async () => {
  const { web, outsideHosts } = await createProject({ releases });
  const { markdown, id, complete } = await web.fetch('pkg:npm/pool@1.0.0..2.0.0');
  expect(markdown).toBe(`# Changes after 1.0.0, up to 2.0.0

From CHANGELOG.md: 2 releases.

Migration guides: pkg:npm/pool@2.0.0#docs/migration.md

## Breaking changes

### 2.0.0

- **Breaking:** remove stop.

## Removed declarations (1)

- stop: \`function stop(): void\`

## 2.0.0

(Its breaking changes are listed above.)

- Add close.

## 1.1.0

- Fix open.

## Added declarations (2)

- Base: \`interface Base\`
- close: \`function close(): void\`

## Changed signatures (2)

- Options: \`interface Options\` is now \`interface Options extends Base\`
- open: \`function open(size: number): void\` is now \`function open(options: Options): void\``);
  expect([complete, outsideHosts]).toEqual([true, []]);
  expect((await web.fetch(id, { find: 'Fix open' })).matches.count).toBe(1);
});

test("an omitted first version is the project's", async () => {
  const { fetchText } = await createProject({
    releases,
    files: { 'package.json': { dependencies: { pool: '1.1.0' } } },
  });
  const text = await fetchText('pkg:npm/pool@..latest');
  expect(text).toContain("after 1.1.0 (the project's version), up to 2.0.0");
  expect(text).not.toContain('Fix open');
});

test.each([
  ['..2.0.0', { reason: 'invalid_url', message: expect.stringContaining('no installed or locked version') }],
  ['2.0.0..1.0.0', { reason: 'invalid_url', next: 'Fetch pkg:npm/pool@1.0.0..2.0.0.' }],
  ['1.0.0..1.1.0..2.0.0', { reason: 'invalid_url' }],
  ['2.0.0..latest', { status: 'nothing' }],
  ['1.0.5..2.0.0', { status: 'nothing', message: expect.stringContaining('Nearest versions') }],
])('the range %s fails with the cause', async (range, expected) => {
  const { web } = await createProject({ releases });
  expect(await web.fetch(`pkg:npm/pool@${range}`)).toMatchObject(expected);
});

test.each(SAMPLE_PACKAGES)(
  'compares the declarations of two $type releases',
  async ({ releases: [first, second], url }) => {
    const files = Object.fromEntries(
      Object.entries(second.files).map(([path, text]) => [path, text.replace(/open/i, '$&All')]),
    );
    const { web } = await createProject({ releases: [first, { ...second, files }] });
    expect((await web.fetch(`${url}@1.1.0..1.2.0`)).markdown).toMatch(
      /No release notes.*Removed declarations \(1\).*Added declarations \(1\)\n\n- \S*openAll/is,
    );
  },
);

test('a comparison without release notes is incomplete, and lists every new overload', async () => {
  const overloads = 'export function open(size: number): void;\nexport function open(path: string): void;\n';
  const { web } = await createProject({
    releases: [
      { ...releases[0], files: { 'index.d.ts': 'export function open(target: number | string): void;\n' } },
      { ...releases[2], files: { 'index.d.ts': overloads } },
    ],
  });
  const { markdown, complete } = await web.fetch('pkg:npm/pool@1.0.0..2.0.0');
  expect(markdown).toContain('is now `function open(size: number): void` or `function open(path: string): void`');
  expect(complete).toBe(false);
});
