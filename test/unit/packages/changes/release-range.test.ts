import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { separateBreakingChanges } from '../../../../src/packages/changes/breaking-changes.ts';
import { parseChangelogLines } from '../../../../src/packages/changes/changelog-lines.ts';
import { parseReleases } from '../../../../src/packages/changes/parse-releases.ts';
import { selectChangelogRange } from '../../../../src/packages/changes/release-range.ts';

const TITLE_STYLES = {
  'Keep a Changelog': (version) => `## [${version}] - 2024-03-01`,
  'linked heading': (version) =>
    `${version.endsWith('0') ? '#' : '###'} [${version}](https://example.com/v0.0.1...v9.9.9) (2024-03-01)`,
  'no space after the marker': (version) => `##${version}`,
  underlined: (version) => `${version} / 2024-03-01\n==================`,
  reStructuredText: (version) => `.. _v${version}:\n\nVersion ${version}\n~~~~~~~~~~~~~~~`,
  overlined: (version) => `-----------\nv${version}\n-----------`,
  'reStructuredText link': (version) => `\`v${version} <https://example.com/1.0...2.0>\`__\n-----------`,
  'date first': (version) => `### 2024-03-01 (${version})`,
  'dotted date': (version) => `01.03.2024 Release V${version}`,
  'dotted year first': (version) => `2024.03.01, Version ${version} (Stable)`,
  'month name': (version) => `## March 1st, 2024: Widget ${version}`,
  GNU: (version) => `* Noteworthy changes in release ${version} (2024-03-01) [stable]`,
  'two versions': (version) => `### Changes between 0.0.1 and ${version} [1 Mar 2024]`,
  Debian: (version) => `gtk+3.0 (1:${version}) unstable; urgency=medium`,
  bold: (version) => `**${version}**`,
  plain: (version) => `${version}`,
  monorepo: (version) => `## @scope/widget@${version}`,
  AsciiDoc: (version) => `== Release ${version}`,
};
const createBody = (index) =>
  `- Change number ${index}.\n- Bump parser to 7.${index}.0\n\n\`\`\`sh\n# 9.9.9 is a comment\n\`\`\``;

test.each(Object.entries(TITLE_STYLES))(
  'finds the releases of any changelog in the style: %s',
  async (_name, formatTitle) => {
    const numbers = fc.uniqueArray(fc.integer({ min: 100, max: 999 }), { minLength: 3, maxLength: 8 });
    const property = fc.asyncProperty(
      numbers,
      fc.boolean(),
      fc.constantFrom('\n', '\r\n'),
      (values, isAscending, newline) => {
        const versions = values.sort((a, b) => (isAscending ? a - b : b - a)).map((value) => [...`${value}`].join('.'));
        const sections = versions.map((version, index) => `${formatTitle(version)}\n\n${createBody(index)}`);
        const text = `# Changelog\n\nIt follows Semantic Versioning 2.0.0.\n\n${sections.join('\n\n')}\n`;
        const releases = parseReleases(text.replaceAll('\n', newline));
        expect(releases.map(({ version }) => version)).toEqual(versions);
        expect(releases.map(({ lines }) => lines.map((line) => line.text).join('\n'))).toEqual(
          versions.map((_, index) => createBody(index)),
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 15 });
  },
);

test.each([
  [
    'a subheading with a version',
    '## 2.0.0\n### Upgrading to 2.0\na\n### Node 18.0 is required\nb\n## 1.0.0\nc',
    '2.0.0 1.0.0',
  ],
  ['a table of contents', '- [2.0](#20)\n- [1.1](#11)\n- [1.0](#10)\n\n2.0\n\na\n\n1.1\n\nb', '2.0 1.1'],
  ['a change of style', '## 3.0\na\n## 2.0\nb\n## Widget 1.5\nc\n\nVersion 1.0\n\nd', '3.0 2.0 1.5 1.0'],
  ['a backport', '## 1.9.1\na\n## 2.0.0\nb\n## 1.9.0\nc', '1.9.1 2.0.0 1.9.0'],
  ['a table', '| Version | Change |\n| - | - |\n| 1.2.0 | a |\n| 1.1.0 | b |', '1.2.0 1.1.0'],
  ['one code block', 'News\n\n```\nVersion 1.1\n  a\n\nVersion 1.0\n  b\n```', '1.1 1.0'],
  ['a stray fence', '## 1.2\n```\n## 1.1\n```js\na\n```\n## 1.0\nb', '1.2 1.1 1.0'],
  ['prereleases', '## 2.0 beta 2\na\n## 2.0.0a1\nb\n## 1.x\n## 1.0\nc', '2.0-beta-2 2.0.0a1 1.0'],
  ['prose', 'It needs Python 3.9.\n\nThe value of pi is 3.14.', ''],
])('parses %s', (_name, text, expected) => {
  expect(
    parseReleases(text)
      .map(({ version }) => version)
      .join(' '),
  ).toBe(expected);
});

test("selects one package's releases in a monorepo", () => {
  const text = ['other@3.0.0', 'widget@1.1.0', 'other@2.0.0', 'other@1.0.5', 'widget@1.0.0']
    .map((title) => `## ${title}\nOf ${title}.`)
    .join('\n');
  expect(parseReleases(text, { packageName: 'widget' })).toMatchObject([
    { version: '1.1.0', lines: [{ text: 'Of widget@1.1.0.' }] },
    { version: '1.0.0' },
  ]);
  expect(parseReleases(text, { packageName: 'get' })).toEqual([]);
});

test.each([
  ['### ⚠ BREAKING CHANGES\n- a\n### Fixes\n- b', '⚠ BREAKING CHANGES|- a'],
  ['### Major Changes\n- a\n### Patch Changes\n- b', 'Major Changes|- a'],
  ['**Removed**\n- a\n\n**Added**\n- b', '**Removed**|- a|'],
  ['- a\n- **Breaking:** b\n  more\n- c', '- **Breaking:** b|  more'],
  ['### Removed\n- a\n### Changed\n- It has dropped support for b', '- It has dropped support for b||Removed|- a'],
  ['* feat(api)!: a\n* fix: b', '* feat(api)!: a'],
  ['* deps: parser@2\n  - Fix a\n  - Drop support for Node 4', '* deps: parser@2|  - Drop support for Node 4'],
  ['* breaking:\n  * a\n* b', '* breaking:|  * a'],
  ['- This is a\n  backwards-incompatible change.', '- This is a|  backwards-incompatible change.'],
  [
    '### Non-breaking changes\n- Fix an accidental breaking change\n- No breaking changes\n- Line breaking is faster',
    '',
  ],
])('finds the breaking changes in %j', (text, expected) => {
  const lines = parseChangelogLines(text);
  const { breaking, other } = separateBreakingChanges(lines);
  expect(breaking.map((line) => line.text).join('|')).toBe(expected);
  expect(lines.filter((line) => !breaking.includes(line) && !other.includes(line))).toEqual([]);
});

const CHANGELOG = `# Changelog
## Unreleased
- Future.
## 2.1.0
- Add c.
## 2.0.0
### Breaking
- Rename a.
### Fixed
- Fix b.
## 1.0.0
- First.

[2.1.0]: https://example.com/
`;

test('a range excludes its first version and lists breaking changes first', () => {
  const expected = `# Changes after 1.0.0, up to 2.1.0

2 releases.

## Breaking changes

### 2.0.0

#### Breaking
- Rename a.

## 2.1.0

- Add c.

## 2.0.0

(Its breaking changes are listed above.)

### Fixed
- Fix b.`;
  expect(selectChangelogRange(CHANGELOG, { from: '1.0.0', to: '2.1.0' }).value).toBe(expected);
  expect(selectChangelogRange(CHANGELOG, { from: '2.1.0', to: '1.0.0' }).value).toBe(expected);
});

test('a range says which of its releases the changelog lacks', () => {
  expect(selectChangelogRange(CHANGELOG, { from: '0.5', to: '3.0' }).value).toContain(
    '3 releases. There are no notes before 1.0.0. There are no notes for 3.0: the newest are for 2.1.0.',
  );
  expect(selectChangelogRange(CHANGELOG, { from: '2.1', to: '3.0' })).toMatchObject({
    reason: 'not_found',
    message: expect.stringContaining('from 1.0.0 to 2.1.0'),
  });
});

test('integer bounds select integer versions', () => {
  const text = [252, 251, 250]
    .map((version) => `CHANGES WITH ${version}:\n\n  * Needs Linux 4.15 in ${version}.`)
    .join('\n\n');
  expect(selectChangelogRange(text, { from: '250', to: '251' }).value).toMatch(
    /1 release\.\n\n## CHANGES WITH 251:\n\n.*in 251\.$/,
  );
});
