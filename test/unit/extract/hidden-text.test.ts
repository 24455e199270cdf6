import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectDocument, runConverter } from '../../../src/extract/format-registry.ts';
import { normalizeHits } from '../../../src/search/normalize-results.ts';

const TAGS = '\u{e0049}\u{e0067}';
const FENCE = '```';

async function convertText(body, contentType = 'text/markdown', path = '/page', options = {}) {
  const document = detectDocument({ body, contentType }).value;
  return (await runConverter(document, { url: `https://a.test${path}`, contentType, ...options })).value;
}

test.each([
  [`a${TAGS}\u202eb\u200b&#xE0041;&#8203; &#169;`, 'ab &#169;'],
  ['a <!-- x --> b', 'a  b'],
  ['a <!-- x <!-- y\nz --> b', 'a  b'],
  ['a\n\n<!-- x\n\ny -->\n\nb', 'a\n\nb'],
  [`a\n\n<!--\n${FENCE}\nx\n-->\n\nb <!-- y -->`, 'a\n\nb '],
  ['a\n\n<!-- x\n\ny', 'a\n\n'],
  ['- a\n\n    <!-- x -->b', '- a\n\n    b'],
  ['a `\n<!-- x -->\n` b', 'a `\n` b'],
  ['a\n\n[//]: # (x)\n\nb', 'a\n\nb'],
  ['a\n\n<div style="display:none">\n\nx <div>y</div> `</div>` z\n\n</div>\n\nb', 'a\n\nb'],
  ["a <SPAN\nSTYLE='font-size:0'>x</SPAN>b", 'a b'],
  ['a <p hidden>x\n\nb', 'a \n\nb'],
  ['a <span style="color:#fff">x</span>b', 'a b'],
  ['a <span style="opacity:0">x</span>b', 'a b'],
  ['a <span style="position:absolute;left:-9999px">x</span>b', 'a b'],
  ['a <i class="n">x</i>b\n\n<style>.n { display: none }</style>', 'a b\n\n'],
  ['a <img hidden alt="x">b<script>x</script><template>x</template>', 'a b'],
])('removes the hidden text of the markdown %j', async (markdown, expected) => {
  expect((await convertText(markdown)).markdown).toBe(expected);
});

test.each([
  `${FENCE}html\n<!-- a -->\n<p hidden>b</p>\n${FENCE}`,
  `> - ~~~\n>   <!-- a -->\n>   ~~~`,
  `${FENCE}\`\n${FENCE}\n<!-- a -->\n${FENCE}\``,
  'a\n\n    <!-- b -->\n    <p hidden>c</p>',
  '- a\n\n      <!-- b -->',
  'Use `<!-- a -->` or `` `<p hidden>` `` or \\<!-- b -->.',
  'A comment starts with <!-- and\n\nends with -->.',
  'Add a <script> tag.',
  '<img alt="Logo" src="a.svg" style="color:transparent">',
  '<details><summary>a</summary>b</details> <p align="center" class="lead" id="x">c</p>',
  '<div style="background:#000"><span style="color:#fff">a</span></div>',
  '<Tab hidden>a</Tab> <template #default>b</template>',
  '👩\u200d💻 ❤\ufe0f می\u200cخواهم 🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}',
])('keeps the visible markdown %j', async (markdown) => {
  const result = await convertText(markdown);
  expect([result.markdown, result.notices]).toEqual([markdown, undefined]);
});

test.each([
  [
    'text/markdown',
    '/a',
    `${FENCE}\nif (a\u202e) b${TAGS}\n${FENCE}\n\`c\u200b\``,
    `${FENCE}\nif (a\\u202E) b\\u{E0049}\\u{E0067}\n${FENCE}\n\`c\\u200B\``,
  ],
  ['text/plain', '/a.py', '# <!-- a -->\u202e\n', '# <!-- a -->\\u202E\n'],
  ['text/plain', '/Makefile', 'a\u200b:', 'a\\u200B:'],
  ['application/json', '/a', '{"a":"<!-- b -->\u{e0049}"}', '{"a":"<!-- b -->\\uDB40\\uDC49"}'],
])('shows the invisible characters in code of type %s at %s, and says so', async (type, path, body, expected) => {
  expect(await convertText(body, type, path)).toMatchObject({ markdown: expected, notices: [{ kind: 'info' }] });
});

test.each([
  ['text/plain', '/notes', `a${TAGS} <!-- b -->`, 'a <!-- b -->'],
  ['text/html', '/a', '# a\n\nb<!-- x -->', '# a\n\nb'],
  ['application/octet-stream', '/a.md', 'a\n<!-- x\ny -->\nb', 'a\n\n\nb'],
  ['text/html', '/a', '<p>Write &lt;!-- a --&gt; here.</p>', expect.stringContaining('!-- a --')],
])('removes only what a browser would hide in %s at %s', async (type, path, body, expected) => {
  expect((await convertText(body, type, path)).markdown).toEqual(expected);
});

test("a post's unclosed comment does not hide the next post, and the anchors follow the text", async () => {
  const posts = ['First.\n<!-- x', `Second${TAGS}. <script>a()</script>`];
  const body = posts.join('\n\n');
  const inputAnchors = { a: { start: 0, end: posts[0].length }, b: { start: posts[0].length + 2, end: body.length } };
  const { markdown, anchors } = await convertText(body, 'text/markdown', '/issues/1', { anchors: inputAnchors });
  expect(Object.values(anchors).map(({ start, end }) => markdown.slice(start, end))).toEqual([
    'First.\n',
    'Second. <script>a()</script>',
  ]);
});

test('removes hidden text from a search snippet', async () => {
  const snippet = `a<!-- x -->${TAGS} <b style="display:none">y</b>b \`<!-- c -->\``;
  const [hit] = await normalizeHits([{ url: 'https://a.test/', title: 't', snippet, published: null }]);
  expect(hit.snippet).toBe('a b `<!-- c -->`');
});

test('no combination of markup lets an invisible character through, or removes text without hiding markup', async () => {
  const part = fc.constantFrom(
    'a',
    ' ',
    '\n',
    '\n\n',
    '    ',
    '`',
    FENCE,
    '- ',
    '> ',
    '\\',
    '<b>',
    '</b>',
    '<!--',
    '-->',
    '<p hidden>',
    TAGS,
    '\u202e',
  );
  const property = fc.asyncProperty(fc.array(part, { maxLength: 30 }), async (parts) => {
    const body = parts.join('');
    const { markdown } = await convertText(body);
    expect(markdown).not.toMatch(/[\u202e\u{e0000}-\u{e007f}]/u);
    if (!/<!--|hidden/.test(body))
      expect(markdown.replace(/\\u(202E|\{\w+\})/g, '')).toBe(body.replace(/[\u202e\u{e0000}-\u{e007f}]/gu, ''));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
