import { expect, test } from 'vitest';
import { findText } from '../../../src/passages/find-text.ts';
import { buildFiller, generateLines } from '../text/markdown-fixtures.ts';

test.each([
  ['lower case matches any case', 'Pool pool POOL', 'pool', 3, true],
  ['uppercase is case-sensitive', 'Pool pool POOL', 'Pool', 1, true],
  ['another case is the fallback', 'pool', 'POOL', 1, false],
  ['regex syntax is literal', 'a.*(b) axxb', 'a.*(b', 1, true],
  ['a wrapped line', 'the idle\n  timeout', 'idle timeout', 1, true],
  ['an escape', 'MAX\\_SIZE and MAX_SIZE', 'MAX_SIZE', 2, true],
  ['curly quotes', 'it’s “so”', 'it\'s "so"', 1, true],
  ['markup inside', 'call **the** [`open`](https://a.test/) method', 'call the open method', 1, false],
  ['no spaces', '设置连接池大小', '连接池', 1, true],
])('find: %s', (_name, markdown, searchText, count, exact) => {
  expect(findText(markdown, searchText)).toEqual({ markdown, count, exact });
});

test('returns null if the text does not occur', () => {
  expect([findText(buildFiller(3), 'gardener'), findText(buildFiller(3), '**')]).toEqual([null, null]);
});

test('matches appear under their headings, with a table header or a fence around them', () => {
  const table = `| n |\n|---|\n${generateLines(200, (n) => `| row ${n} |`)}`;
  const code = `\`\`\`js\n${generateLines(200, (n) => `use("row ${n} ");`)}\n\`\`\``;
  const { markdown, count } = findText(
    `${buildFiller(5)}\n\n## Table\n\n${table}\n\n## Code\n\n${code}\n\n${buildFiller(5)}`,
    'row 150',
  );
  expect(count).toBe(2);
  expect(markdown).toMatch(/## Table\n\n\[…\]\n\n\| n \|\n\|---\|\n[^#]*\| row 150 \|/);
  expect(markdown).toMatch(/## Code\n\n\[…\]\n\n```js\n[^`]*row 150[^`]*\n```\n\n\[…\]$/);
  expect(markdown.length).toBeLessThan(800);
});

test('a match in a heading includes the text under it, and a gap marker gives the page number', () => {
  const markdown = `${buildFiller(1)}\n\n## --force\n\nSkips checks.`;
  const pages = [{ start: 0 }, { start: markdown.indexOf('## --') }];
  expect(findText(markdown, '--force', pages).markdown).toBe('[… page 2]\n\n## --force\n\nSkips checks.');
});
