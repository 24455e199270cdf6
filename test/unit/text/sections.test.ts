import { expect, test } from 'vitest';
import { formatLinkList } from '../../../src/text/links.ts';
import { paginateMarkdown } from '../../../src/text/pagination.ts';
import { findMarkdownSection, formatOutline, formatShortOutline } from '../../../src/text/sections.ts';
import { buildFiller } from './markdown-fixtures.ts';

const GUIDE = `# Guide

## Install & run

One.

\`\`\`sh
# Usage
\`\`\`

### On \`fs.open()\`

Two.

## Usage

Three.

## Usage

Four.

<a name="old"></a>
## [Größe](https://a.test/) ändern

Five.

## Last {#end}

Six.`;

test.each([
  ['install--run', ['One', 'Two']],
  ['Install_run', ['One', 'Two']],
  ['on-fsopen', ['Two']],
  ['usage', ['Three']],
  ['user-content-usage', ['Three']],
  ['usage-1', ['Four']],
  ['gr%C3%B6%C3%9Fe-%C3%A4ndern', ['Five']],
  ['old', ['Five']],
  ['end', ['Six']],
  ['usage-7', undefined],
  ['%', undefined],
])('finds the section for #%s', (fragment, expectedWords) => {
  expect(findMarkdownSection(GUIDE, fragment)?.match(/^\w+(?=\.$)/gm)).toEqual(expectedWords);
});

test('the outline nests headings, without markup, with their pages', () => {
  expect(formatOutline(GUIDE, paginateMarkdown(GUIDE, { chars: 100 })).split('\n')).toEqual([
    '- Guide (page 1)',
    '  - Install & run (page 1)',
    '    - On fs.open() (page 1)',
    '  - Usage (page 1)',
    '  - Usage (page 2)',
    '  - Größe ändern (page 2)',
    '  - Last (page 2)',
  ]);
});

test('a text without headings is outlined by the first words of its pages', () => {
  const text = 'First part.\n\nSecond part.';
  const pages = paginateMarkdown(text, { chars: 15 });
  expect(formatOutline(text, pages)).toBe('- First part. (page 1)\n- Second part. (page 2)');
  expect(formatShortOutline(text, pages)).toBe('page 2: Second part.');
});

test('the short outline stays within 1,000 bytes and keeps the highest-level headings', () => {
  const book = `${buildFiller(700)}\n\n# Appendix\n\n${buildFiller(700)}`;
  const pages = paginateMarkdown(book, { chars: 5000 });
  const outline = formatShortOutline(book, pages);
  expect(outline.length).toBeLessThanOrEqual(1000);
  expect(pages[Number(/page (\d+): .*Appendix/.exec(outline)[1]) - 1].markdown).toContain('# Appendix');
});

test('links are deduplicated and resolved, without images, code or anchors', () => {
  const markdown = `[![Build](b.svg)](/ci) [top](#top) ![logo](l.png) [*Go*](https://w.test/Go_(game) "Title")
See https://b.test/x. Or <https://c.test/>, [again](/ci), \`[no](code)\`, [run](javascript:go()).

\`\`\`
https://code.test/
\`\`\`

[ref]: ../up`;
  expect(formatLinkList(markdown, 'https://a.test/docs/v1/page#top').split('\n')).toEqual([
    '- [Build](https://a.test/ci)',
    '- [*Go*](https://w.test/Go_(game))',
    '- https://b.test/x',
    '- https://c.test/',
    '- [ref](https://a.test/docs/up)',
  ]);
});
