import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBlocks } from '../../../src/text/markdown-blocks.ts';
import { paginateMarkdown } from '../../../src/text/pagination.ts';
import { anyMarkdown, generateLines, PROPERTY_TEST_OPTIONS } from './markdown-fixtures.ts';

const getPageTexts = (markdown, chars, offset) =>
  paginateMarkdown(markdown, { chars }, offset).map((page) => page.markdown);
const buildProse = (chars) => 'word '.repeat(chars / 5).trim();

test('pages break between blocks, and a heading stays with its text', () => {
  const [first, second] = [`${buildProse(60)}\n\n`, `## Next\n\n${buildProse(60)}`];
  expect(getPageTexts(first + second, 100)).toEqual([first, second]);
});

test('code that fits on a page is not split', () => {
  const code = `\`\`\`\n${generateLines(8, (n) => `line ${n}\n`)}\n\`\`\``;
  expect(getPageTexts(`${buildProse(30)}\n\n${code}`, 90)).toEqual([`${buildProse(30)}\n\n`, code]);
});

test.each([
  ['code', '````js\n', (n) => `  call(${n});`, '````\n'],
  ['code in a list', '  ```\n', (n) => `  call(${n});`, '  ```\n'],
  ['code in a quote', '> ~~~\n', (n) => `> call(${n});`, '> ~~~\n'],
  ['a table', '| n |\n|---|\n', (n) => `| ${n} |`, ''],
])('%s that must be split is closed and reopened', (_name, open, buildLine, close) => {
  const pages = getPageTexts(`${open}${generateLines(100, buildLine)}\n${close}`, 100);
  expect(pages.length).toBeGreaterThan(5);
  for (const page of pages) expect([page.startsWith(open), page.endsWith(`\n${close}`)]).toEqual([true, true]);
  expect(pages.map((page) => page.slice(open.length, page.length - close.length)).join('')).toBe(
    `${generateLines(100, buildLine)}\n`,
  );
});

test('a long paragraph breaks after a sentence', () => {
  for (const page of getPageTexts('This is one sentence. '.repeat(30), 100)) expect(page).toMatch(/^This.*\. $/);
});

test('an offset inside code reopens the fence, and one inside a surrogate pair is aligned', () => {
  expect(getPageTexts('```js\na\nb\n```', 100, 8)).toEqual(['```js\nb\n```']);
  expect(getPageTexts('a😀b', 100, 2)).toEqual(['😀b']);
});

const anyLimit = fc.record(
  {
    chars: fc.integer({ min: 8, max: 300 }),
    bytes: fc.integer({ min: 16, max: 300 }),
    lines: fc.integer({ min: 3, max: 30 }),
  },
  { requiredKeys: ['chars'] },
);

test('pages are contiguous, stay within the limit and split no surrogate pair', async () => {
  await fc.assert(
    fc.property(anyMarkdown, anyLimit, (markdown, limit) => {
      const pages = paginateMarkdown(markdown, limit);
      expect(pages.map(({ start, end }) => markdown.slice(start, end)).join('')).toBe(markdown);
      for (const page of pages) {
        expect(page.markdown).toContain(markdown.slice(page.start, page.end));
        expect(page.markdown.isWellFormed()).toBe(true);
        expect(page.markdown.length).toBeLessThanOrEqual(limit.chars);
        expect(Buffer.byteLength(page.markdown)).toBeLessThanOrEqual(limit.bytes ?? Infinity);
        expect(page.markdown.split('\n').length).toBeLessThanOrEqual(limit.lines ?? Infinity);
      }
    }),
    PROPERTY_TEST_OPTIONS,
  );
});

test('no page leaves a fence open, and paginating from a page offset gives the same pages', async () => {
  const code = fc.array(fc.constantFrom('x = 1', '', '# y', 'z'.repeat(150)), { maxLength: 30 });
  const block = fc.oneof(
    code.map((body) => `\`\`\`py\n${body.join('\n')}\n\`\`\``),
    fc.constantFrom('## Title', buildProse(40), buildProse(300)),
  );
  await fc.assert(
    fc.property(fc.array(block, { minLength: 1 }), fc.integer({ min: 40, max: 200 }), (blocks, chars) => {
      const markdown = blocks.join('\n\n');
      for (const page of paginateMarkdown(markdown, { chars })) {
        expect(parseBlocks(`${page.markdown}\n\n# End`).at(-1).kind).toBe('heading');
        expect(paginateMarkdown(markdown, { chars }, page.start)[0]).toEqual(page);
      }
    }),
    { ...PROPERTY_TEST_OPTIONS, numRuns: 100 },
  );
});
