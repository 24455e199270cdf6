import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { extract } from '../../../../src/extract/extract.ts';
import { extractWholeView, URL } from './page-templates.ts';

const PROPERTY_SETTINGS = { seed: 7, numRuns: Number(process.env.RUNS ?? 400) };
const PLAIN_TAGS =
  'p div span a b i code pre ul ol li dl dt dd h1 h2 blockquote table tr td th caption thead br hr sup details summary form'.split(
    ' ',
  );
const SPECIAL_TAGS =
  'svg math mi template slot noscript script style title textarea select button img main nav body html'.split(' ');
const ATTRIBUTES = [
  '',
  '',
  '',
  ' hidden',
  ' id=x',
  ' id="S:0"',
  ' id="B:0"',
  ' href="#x"',
  ' colspan=3 rowspan=0',
  ' start=-4 reversed',
  ' role=tablist',
  ' role=tab aria-controls=x',
  ' role=table',
  ' shadowrootmode=open',
  ' class="line code"',
  ' class=katex',
  ' class=admonition',
  ' class=footnote href="#x"',
  ' style="white-space:pre"',
  '/',
];
const generateTag = (names, attributes) =>
  fc
    .tuple(fc.constantFrom(...names), fc.constantFrom(...attributes), fc.nat(2))
    .map(([name, attribute, isOpeningTag]) => (isOpeningTag ? `<${name}${attribute}>` : `</${name}>`));
const generateSequence = (...parts) => fc.array(fc.oneof(...parts), { maxLength: 60, size: 'max' });
const syntaxTokens = fc.constantFrom(
  '```',
  '\n```\n',
  '~~~',
  '`',
  '|',
  '\n',
  '1',
  '$$',
  '\\',
  '*',
  '&#96;',
  '\u200b',
  '<',
  '<!--$?-->',
  '<!--/$-->',
  '{',
  '.x{display:none}',
);
const arbitraryHtml = generateSequence(
  generateTag(PLAIN_TAGS, ATTRIBUTES),
  generateTag([...PLAIN_TAGS, ...SPECIAL_TAGS], ATTRIBUTES),
  syntaxTokens,
  fc.constantFrom(' zq ', ' zx '),
).map((parts) => parts.join(''));
const OPTIONS = [{ url: URL }, { url: `${URL}#x` }, { url: 'not a URL', view: 'whole' }];

test('never throws on arbitrary input', async () => {
  const page = fc.oneof(arbitraryHtml, fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.property(page, (html) => OPTIONS.every((options) => typeof extract(html, options).markdown === 'string')),
    PROPERTY_SETTINGS,
  );
});

function endsInsideFence(markdown) {
  let open = '';
  for (const line of markdown.split('\n')) {
    const [, fence, rest] = /^(?:[ >]|- |\d+\. |\[\^\w+\]: )*(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
    if (!open && fence && !(fence[0] === '`' && rest.includes('`'))) open = fence;
    else if (open && fence?.startsWith(open) && !rest.trim()) open = '';
  }
  return open !== '';
}

test('closes every code fence', async () => {
  await fc.assert(
    fc.property(arbitraryHtml, (html) => OPTIONS.every((options) => !endsInsideFence(extract(html, options).markdown))),
    PROPERTY_SETTINGS,
  );
});

const fillWithUniqueWords = (parts) => parts.map((part, i) => part || ` w${i}w `).join('');
const getUniqueWords = (text) => [...new Set(text.replaceAll('<br>', ' ').match(/[a-z]\w*/gi))].sort();

test('outputs no word that is not in the HTML', async () => {
  const property = fc.property(
    generateSequence(generateTag([...PLAIN_TAGS, ...SPECIAL_TAGS], ATTRIBUTES), fc.constant('')).map(
      fillWithUniqueWords,
    ),
    (html) => {
      // Bare MathML has no spaces between its tokens.
      fc.pre(!html.includes('<math'));
      for (const word of getUniqueWords(extract(html).markdown.replace(/[_^]/g, ' '))) expect(html).toContain(word);
    },
  );
  await fc.assert(property, PROPERTY_SETTINGS);
});

test('keeps every visible word under any tag nesting', async () => {
  const property = fc.property(
    generateSequence(generateTag(PLAIN_TAGS, ['']), fc.constant('')).map(fillWithUniqueWords),
    (html) => {
      expect(getUniqueWords(extractWholeView(html))).toEqual(getUniqueWords(html.replace(/<[^>]*>/g, '')));
    },
  );
  await fc.assert(property, PROPERTY_SETTINGS);
});

test.each([
  '<div>',
  '<b>',
  '<ul><li>',
  '<blockquote>',
  '<table><tr><td>',
  '<pre><span>',
  '<x-y><template shadowrootmode=open><slot></slot></template>',
])('extracts the text inside 20,000 nested %s', (open) => {
  expect(extract(`${open.repeat(20_000)}At the bottom.`).markdown).toContain('At the bottom.');
});

test('bounds the output size of a table with huge colspan and rowspan values', () => {
  const html = `<table><tr><th>A<th>B<tr>${'<td colspan=999 rowspan=9999>x'.repeat(300)}${'<tr><td>y'.repeat(300)}</table>`;
  expect(extractWholeView(html).length).toBeLessThan(10 * html.length);
});
