import { expect, test } from 'vitest';
import { decodeLink, encodeLinks } from '../../../src/fetch/links/link-codes.ts';

const PAGE = 'https://example.com/guide';

test.each([
  ['[a](https://example.com/a_(b) "Title")', '[a](CODE "Title")'],
  ['[![a](https://example.com/a.png)](https://example.com/a)', '[![a](CODE)](CODE)'],
  ['[`a[0]`](https://example.com/a) and [`b`](https://example.com/b)', '[`a[0]`](CODE) and [`b`](CODE)'],
])('encodes %s reversibly', (markdown, expected) => {
  const encoded = encodeLinks(markdown, PAGE);
  expect(encoded.replace(/#~\w{4}/g, 'CODE')).toBe(expected);
  expect(encoded.replace(/#~\w{4}/g, (code) => decodeLink(markdown, PAGE, code).join())).toBe(markdown);
});

test.each([
  '`[a](https://example.com/a)`',
  '```md\n[a](https://example.com/a)\n```',
  '[a](https://example.com.test/a) [b](http://example.com/b) [c](../c) https://example.com/d',
])('leaves %j unchanged', (markdown) => {
  expect(encodeLinks(markdown, PAGE)).toBe(markdown);
});
