import { expect, test } from 'vitest';
import { excerptSection, rankSections } from '../../../src/passages/rank-sections.ts';
import { splitSections } from '../../../src/passages/split-sections.ts';

const SECTIONS = [
  { title: 'Install', text: 'Add acme to your project. Acme has no dependencies.' },
  { title: 'Options › maxRetryDelay', text: 'The longest pause between two attempts.' },
  { title: 'Caching', text: 'Responses are cached for one minute.\n\n```js\nunclosed(' },
  { title: 'Paths', text: 'A path can be a glob. A category is not supported.' },
];
const findBestTitle = (query, sections = SECTIONS) =>
  rankSections(sections, query, { topic: 'acme' })?.sections[0].section.title;

test.each([
  ['a part of an identifier', 'retries', 'Options › maxRetryDelay'],
  ['an inflection', 'how long does acme cache', 'Caching'],
  ['a synonym', 'is a wildcard supported', 'Paths'],
  ['the topic alone', 'acme', 'Install'],
  ['no longer word', 'cat', undefined],
  ['no unrelated word', 'acme volcano', undefined],
])('rankSections matches %s', (_name, query, expected) => {
  expect(findBestTitle(query)).toBe(expected);
});

test('rankSections applies weights and reports missing words', () => {
  const sections = [
    { title: 'Old', text: 'The timeout is ten seconds.', weight: 0.5 },
    { title: 'New', text: 'The timeout is ten seconds.' },
  ];
  expect(findBestTitle('timeout', sections)).toBe('New');
  expect(rankSections(sections, 'timeout volcano').missing).toEqual(['volcano']);
});

test('excerptSection keeps the first sentence and the match within the limit', () => {
  const text = `Opens a file. ${'Nothing of interest is here. '.repeat(40)}The mode defaults to read-only.`;
  const excerpt = excerptSection(text, 'default mode', 150);
  expect(excerpt).toMatch(/^Opens a file\..*\[…\].*read-only\.$/s);
  expect(excerpt.length).toBeLessThanOrEqual(150);
});

test('splitSections gives each span its headings, and splits long sections', () => {
  const markdown = `intro\n\n# A\n\n## B\n\nb\n\n## C\n\n${`${'c'.repeat(1000)}\n\n`.repeat(2)}`;
  expect(splitSections(markdown).map(({ headings, start, end }) => [headings.join('/'), end - start])).toEqual([
    ['', 5],
    ['A/B', 1],
    ['A/C', 1000],
    ['A/C', 1000],
  ]);
});
