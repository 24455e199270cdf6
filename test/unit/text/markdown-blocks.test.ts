import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getBlockBody, getBlockDelimiters, parseBlocks } from '../../../src/text/markdown-blocks.ts';
import { anyMarkdown, PROPERTY_TEST_OPTIONS } from './markdown-fixtures.ts';

const describeBlocks = (markdown) =>
  parseBlocks(markdown).map((block) => `${block.kind}:${getBlockBody(markdown, block)}`);

test.each([
  ['headings', '# A #\nText\n\nB\n--\n## C#', ['heading:A', 'paragraph:Text', 'heading:B', 'heading:C#']],
  ['a comment in code', '```sh\n# not a heading\n\nls\n```\nAfter', ['code:# not a heading\n\nls', 'paragraph:After']],
  ['a fence in a fence', '````md\n```js\nx\n```\n````', ['code:```js\nx\n```']],
  ['an unclosed fence', '~~~\nx\n\ny\n', ['code:x\n\ny']],
  ['inline code', '```a``` b', ['paragraph:```a``` b']],
  ['code in an item', '1. Run\n   ```\n   - x\n   ```\n2. Done', ['item:Run', 'code:   - x', 'item:Done']],
  ['code in a quote', '> Note\n> ```\n> x\n\nAfter', ['quote:Note', 'code:> x', 'paragraph:After']],
  ['indented code', 'Run:\n\n    a\n\n    - b\nEnd', ['paragraph:Run:', 'code:    a\n\n    - b', 'paragraph:End']],
  ["an item's second paragraph", '- a\n\n    b', ['item:a', 'paragraph:    b']],
  ['a table', 'Text\n| a |\n|---|\n| 1 |\n| 2 |\n\n---', ['paragraph:Text', 'table:| 1 |\n| 2 |', 'rule:']],
  ['front matter', '---\ntitle: A\n---\n# B', ['paragraph:---\ntitle: A\n---', 'heading:B']],
  ['lone carriage returns', '# A\r\rb\r', ['heading:A', 'paragraph:b']],
  ['a BOM and CRLF', '\uFEFF# A\r\n\r\n```\r\nx\r\n```\r\n- b\r\n', ['heading:A', 'code:x', 'item:b']],
])('parses %s', (_name, markdown, expected) => {
  expect(describeBlocks(markdown)).toEqual(expected);
});

test('delimiters repeat the indentation of a fence without its list marker', () => {
  const markdown = '- ```js\n  x\n  ```';
  expect(getBlockDelimiters(markdown, parseBlocks(markdown)[0])).toEqual({ open: '  ```js\n', close: '  ```\n' });
});

test('blocks are ordered and cover everything except whitespace', async () => {
  await fc.assert(
    fc.property(anyMarkdown, (markdown) => {
      let previousEnd = 0;
      for (const { start, bodyStart, bodyEnd, end } of parseBlocks(markdown)) {
        const offsets = [previousEnd, start, bodyStart, bodyEnd, end];
        expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
        expect(markdown.slice(previousEnd, start).trim()).toBe('');
        previousEnd = end;
      }
      expect(markdown.slice(previousEnd).trim()).toBe('');
    }),
    PROPERTY_TEST_OPTIONS,
  );
});
