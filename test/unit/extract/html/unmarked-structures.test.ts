import { expect, test } from 'vitest';
import { extract } from '../../../../src/extract/extract.ts';

const convertHtml = (html) => extract(html, { view: 'whole' }).markdown.trim();
const renderTable = (lines) =>
  `<table>${lines.map((line, index) => `<tr><td>${index + 7}</td><td><code>${line}</code></td></tr>`).join('')}</table>`;

test('a table of consecutive numbers and indented code is a code block', () => {
  expect(convertHtml(renderTable(['if ready:', '    start()', '', 'stop()']))).toBe(
    '```\nif ready:\n    start()\n\nstop()\n```',
  );
});

test('a table of constants keeps its numbers', () => {
  expect(convertHtml(renderTable(['SIGBUS', 'SIGFPE']))).toContain('| 8 | `SIGFPE` |');
});

test('an ordered list of code is a code block only if a line is indented', () => {
  const renderList = (lines) => `<ol>${lines.map((line) => `<li><code>${line}</code></li>`).join('\n')}</ol>`;
  expect(convertHtml(renderList(['if ready:', '    start()']))).toBe('```\nif ready:\n    start()\n```');
  expect(convertHtml(renderList(['make', 'make install']))).toBe('1. `make`\n2. `make install`');
});

test.each([
  '<span role="button">Copy</span>',
  '<a href="#" onclick="copyCode()">Copy code</a>',
  '<a href="javascript:void(0)">Copy</a>',
])('the copy control %s is removed', (control) => {
  const toolbar = `<div class="bar"><span>start.sh</span>${control}</div>`;
  expect(convertHtml(`<div>${toolbar}<pre>quill init</pre></div>`)).toBe('start.sh\n\n```\nquill init\n```');
});

test('the digits around a fraction slash are not an exponent and an index', () => {
  expect(convertHtml('<p>Use <sup>1</sup>&frasl;<sub>2</sub> of 2<sup>8</sup>.</p>')).toBe('Use 1⁄2 of 2^8.');
});

test('a mixed number keeps its integer part separate', () => {
  expect(convertHtml('<p>3<sup>1</sup>&frasl;<sub>2</sub> inches</p>')).toBe('3 1⁄2 inches');
});

test.each([
  '<h3 role="button">Copy</h3>',
  '<h3><a onclick="toggle()">Copy</a></h3>',
  '<div role="button"><h3>Copy</h3></div>',
  '<p>See <a href="#Copy" onclick="toggle()">Copy</a>.</p>',
])('a method name in %s is kept', (html) => {
  expect(convertHtml(`${html}<p>Duplicates the buffer.</p>`)).toContain('Copy');
});
