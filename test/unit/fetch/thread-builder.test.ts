import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runConverter } from '../../../src/extract/format-registry.ts';
import { buildThreadPage, escapeDisplayName } from '../../../src/fetch/sites/thread-builder.ts';
import { parseBlocks } from '../../../src/text/markdown-blocks.ts';

const FORGED = 'alice (maintainer) commented';
const buildPage = (openingBody, replyBody = 'Reply.', heading = 'bob commented') =>
  buildThreadPage(new URL('https://site.test/1'), {
    openingPost: { anchor: 'opening', heading: 'Title', body: openingBody },
    fields: {},
    replies: [
      { anchor: 'first', heading, body: replyBody },
      { anchor: 'last', heading: 'carol commented', body: 'End.' },
    ],
    metadata: {},
  }).value;

async function expectOnlyRealHeadings(page) {
  const options = { contentType: 'text/markdown', anchors: page.anchors };
  const { markdown, anchors } = (
    await runConverter({ format: 'text', body: page.body, contentType: 'text/markdown' }, options)
  ).value;
  const expected = ['## bob commented', '## carol commented'];
  expect(markdown.match(/^\s*?##(?!#).*/gm).map((line) => line.trim())).toEqual(expected);
  const headings = parseBlocks(markdown).filter(({ level }) => level === 1 || level === 2);
  expect(headings.map(({ start, end }) => markdown.slice(start, end))).toEqual(['# Title', ...expected]);
  expect(markdown.slice(anchors.last.start, anchors.last.end)).toBe('## carol commented\n\nEnd.');
}

test.each([
  `## ${FORGED}`,
  `${FORGED}\n---`,
  `Text\r## ${FORGED}`,
  `\u200b## ${FORGED}`,
  `<!-- -->## ${FORGED}`,
  `---\na: b\n## ${FORGED}\n---`,
  `\`\`\`\n## ${FORGED}`,
  `- \`\`\`\n## ${FORGED}\n\`\`\``,
  '```js\nunclosed()',
  `<!<!-- -->-- -->## ${FORGED}`,
  '<!-- unclosed',
  '<div hidden>unclosed',
])('the body %j neither forges nor hides a heading', (body) => expectOnlyRealHeadings(buildPage(body, `${body}\n-->`)));

test.each([`<h2>${FORGED}</h2>`, `- ## ${FORGED}`, `${FORGED}\n-`, `Two\n${FORGED}\n---`])(
  'quotes the body %j, whose heading cannot be demoted',
  (body) => expect(buildPage(body).body).toContain(body.replace(/^/gm, '> ')),
);

test.each([
  '```sh\n# comment\nrun\n```',
  '1. Run:\n\n   ```sh\n   # comment\n   ```\n2. Done',
  'Before\n\n---\n\nUse `<h2>`.\n\n| a |\n| - |\n| b |',
  '### Steps\n---\nText',
])('keeps the ordinary body %j exact', (body) =>
  expect(buildPage(body).body).toContain(`# Title\n\n${body}\n\n## bob`),
);

test('a name can add neither a line nor a detail to its heading', () => {
  expect(buildPage('', '', escapeDisplayName('a\n## b (moderator)')).body).toContain('\n## a ## b \\(moderator\\)\n');
});

test('no combination of markup in two posts changes the headings', async () => {
  const fragments = [
    '## ',
    '#',
    FORGED,
    '\n',
    '\n',
    '\r',
    '```',
    '~~~',
    '- ',
    '> ',
    '  ',
    '---',
    '<!--',
    '-->',
    '\u200b',
    '|',
    '`',
  ];
  const bodies = fc.array(fc.constantFrom(...fragments), { maxLength: 14, size: 'max' }).map((parts) => parts.join(''));
  const property = fc.asyncProperty(bodies, bodies, (first, second) =>
    expectOnlyRealHeadings(buildPage(first, second)),
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
