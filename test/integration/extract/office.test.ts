import { expect, test } from 'vitest';
import { buildZip } from '../../support/archives.ts';
import {
  buildDocx,
  buildEpub,
  buildOpenDocument,
  buildParagraph,
  buildPptx,
  buildRun,
  buildShape,
  buildXlsx,
  convertFile,
} from '../../support/documents.ts';

const getMarkdown = async (bytes) => (await convertFile(bytes)).value.markdown.trim();
const MONOSPACE = '<w:rFonts w:ascii="Consolas"/>';
const WHITE = '<w:color w:val="FFFFFF"/>';
const HIDDEN_STYLES =
  '<w:style w:type="character" w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:type="character" w:styleId="Derived"><w:basedOn w:val="Base"/></w:style>';

test.each([
  ['a hidden run', buildRun('secret', '<w:vanish/>'), ''],
  ['a run with an inherited hidden style', buildRun('secret', '<w:rStyle w:val="Derived"/>'), ''],
  [
    'a run that overrides its hidden style',
    buildRun('shown', '<w:rStyle w:val="Base"/><w:vanish w:val="0"/>'),
    'shown',
  ],
  ['white text', buildRun('secret', WHITE), ''],
  ['white text on a dark shading', buildRun('shown', `${WHITE}<w:shd w:val="clear" w:fill="000080"/>`), 'shown'],
  ['a 1-point font', buildRun('secret', '<w:sz w:val="2"/>'), ''],
  ['revisions', `<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins>${buildRun('new')}</w:ins>`, 'new'],
  ['a hidden footnote reference', '<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="2"/></w:r>', ''],
  [
    'a link with an anchor',
    `<w:hyperlink r:id="r0" w:anchor="setup">${buildRun('Guide')}</w:hyperlink>`,
    '[Guide](https://example.com/guide#setup)',
  ],
  ['monospaced runs', buildRun('max_', MONOSPACE) + buildRun('size', MONOSPACE), '`max_size`'],
  ['a superscript', buildRun('10') + buildRun('6', '<w:vertAlign w:val="superscript"/>'), '10^6'],
  ['markup as text', buildRun('&lt;T&gt; &amp; é'), '<T> & é'],
])('docx: %s', async (_name, runs, expected) => {
  const footnotes = `<w:footnote w:id="2">${buildParagraph(buildRun('secret'))}</w:footnote>`;
  const body = buildParagraph(`${buildRun('Before(')}${runs}${buildRun(')after')}`);
  expect(await getMarkdown(buildDocx(body, { styles: HIDDEN_STYLES, footnotes }))).toBe(`Before(${expected})after`);
});

test('docx: monospaced paragraphs become one code block with their indentation', async () => {
  const body = [
    buildParagraph(buildRun('if a &lt; b:', MONOSPACE)),
    buildParagraph(`<w:r><w:tab/></w:r>${buildRun('run()', MONOSPACE)}`),
    '<w:p/>',
    buildParagraph(buildRun('stop()', MONOSPACE), '<w:ind w:left="720"/>'),
    buildParagraph(buildRun('Done.')),
  ];
  expect(await getMarkdown(buildDocx(body.join('')))).toBe('```\nif a < b:\n\trun()\n\n    stop()\n```\n\nDone.');
});

test("docx: Word's list styles are nested by their number", async () => {
  const styles = ['List Bullet', 'List Bullet 2'].map(
    (name, index) =>
      `<w:style w:type="paragraph" w:styleId="L${index}"><w:name w:val="${name}"/><w:pPr><w:numPr><w:numId w:val="${index + 1}"/></w:numPr></w:pPr></w:style>`,
  );
  const numbering = [1, 2].map(
    (id) =>
      `<w:abstractNum w:abstractNumId="${id}"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum><w:num w:numId="${id}"><w:abstractNumId w:val="${id}"/></w:num>`,
  );
  const body = [0, 1, 1].map((level, index) =>
    buildParagraph(buildRun(`Item ${index}`), `<w:pStyle w:val="L${level}"/>`),
  );
  const docx = buildDocx(body.join(''), { styles: styles.join(''), numbering: numbering.join('') });
  expect(await getMarkdown(docx)).toBe('- Item 0\n  - Item 1\n  - Item 2');
});

test('xlsx: a large sheet has its header row, and a link is listed with its cell', async () => {
  const rows = [['Name', 'Value'], ...Array.from({ length: 15_000 }, (_, index) => [`a|${index}`, index])];
  const markdown = await getMarkdown(buildXlsx([{ name: 'Data', rows, linkedCell: 'A2' }]));
  expect(markdown).toMatch(/^## Data\n\n\| Name \| Value \|\n\| --- \| --- \|\n\| a\\\|0 \| 0 \|\n/);
  expect(markdown).toContain('| 14999 |\n\n## Links and notes\n\n- Data!A2 (a|0): https://example.com/guide');
});

test('pptx: each slide is a section, without hidden slides, shapes and runs', async () => {
  const code = '<a:rPr><a:latin typeface="Consolas"/></a:rPr>';
  const white = '<a:rPr><a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill></a:rPr>';
  const { value } = await convertFile(
    buildPptx([
      [
        buildShape([['Body'], ['secret', '<a:rPr sz="100"/>'], ['secret', white]]) +
          buildShape([['Plan']], { isTitle: true }),
      ],
      [buildShape([['secret']]), 'show="0"'],
      [
        buildShape([
          ['f() {', code],
          ['  g();', code],
          ['}', code],
        ]) + buildShape([['secret']], { attributes: 'hidden="1"' }),
      ],
    ]),
  );
  expect(value.markdown.trim()).toBe('## Slide 1: Plan\n\nBody\n\n## Slide 3\n\n```\nf() {\n  g();\n}\n```');
  expect(value.notices).toEqual([{ kind: 'info', message: '1 hidden slide is not shown.' }]);
});

test('xlsx: a sheet is a section with its title, header row and formatted values', async () => {
  const rows = [['Report'], [['Name', 3], 'Share'], ['a|b', [0.125, 1]], ['c', ['secret', 2]]];
  const sheets = [
    { name: 'Q1', rows },
    { name: 'Private', state: 'hidden', rows: [['secret']] },
  ];
  expect(await getMarkdown(buildXlsx(sheets))).toBe(
    '## Q1\n\nReport\n\n| Name | Share |\n| --- | --- |\n| a\\|b | 12.50% |\n| c | |',
  );
});

test('odt: hidden text is dropped, and code keeps its indentation', async () => {
  const styles = [
    ['text', 'H', 'text:display="none"'],
    ['text', 'W', 'fo:color="#ffffff"'],
    ['paragraph', 'C', 'style:font-name="Liberation Mono"'],
  ].map(
    ([family, name, properties]) =>
      `<style:style style:family="${family}" style:name="${name}"><style:text-properties ${properties}/></style:style>`,
  );
  const body = `<text:p>A<text:span text:style-name="H">se&amp;cret</text:span><text:span text:style-name="W">secret</text:span>B</text:p>
    <text:section text:display="none"><text:p>secret</text:p></text:section>
    <text:p text:style-name="C">def f():</text:p><text:p text:style-name="C"><text:s text:c="4"/>pass</text:p>`;
  expect(await getMarkdown(buildOpenDocument('text', body, styles.join('')))).toBe(
    'AB\n\n```\ndef f():\n    pass\n```',
  );
});

test('odp: each slide is a section', async () => {
  const buildFrame = (name, text) =>
    `<draw:frame presentation:class="${name}"><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>`;
  const body = `<draw:page>${buildFrame('outline', 'Body')}${buildFrame('title', 'Plan')}</draw:page>`;
  expect(await getMarkdown(buildOpenDocument('presentation', body))).toBe('## Slide 1: Plan\n\nBody');
});

test('epub: each chapter is a section, and its style sheet decides what is hidden', async () => {
  const chapters = [
    '<h1>One</h1><a id="top"/><p>See <a href="c%201.xhtml">two</a>.</p><p class="note">secret</p>',
    '<pre>if (a) {\n  b();\n}</pre>',
  ];
  const { value } = await convertFile(buildEpub(chapters, { 'book/main.css': '.note { display: none }' }));
  expect(value).toMatchObject({
    title: 'Manual',
    markdown: '# One\n\nSee two.\n\n# Part 2\n\n```\nif (a) {\n  b();\n}\n```',
  });
});

const docx = buildDocx(buildParagraph(buildRun('Text')));
test.each([
  ['a truncated docx', () => docx.subarray(0, docx.length - 40), /damaged/],
  ['a docx that unpacks to 70 MB', () => buildDocx(' '.repeat(70 * 2 ** 20)), /unpacks to more than/],
  [
    'deeply nested XML',
    () => buildDocx(`${'<w:sdt>'.repeat(20_000)}${'</w:sdt>'.repeat(20_000)}`),
    /nests them too deeply/,
  ],
  [
    'an encrypted odt',
    () =>
      buildOpenDocument('text', '', '', {
        'META-INF/manifest.xml': '<manifest><file-entry><encryption-data/></file-entry></manifest>',
      }),
    /encrypted/,
  ],
  [
    'an EPUB with DRM',
    () =>
      buildEpub(['<p>x</p>'], {
        'META-INF/encryption.xml': '<encryption><CipherReference URI="book/c%200.xhtml"/></encryption>',
      }),
    /encrypted/,
  ],
])('%s fails with its cause', async (_name, buildFile, expectedMessage) => {
  expect((await convertFile(buildFile())).message).toMatch(expectedMessage);
});

test('a zip file that contains a document, or a NuGet package, is listed', async () => {
  expect(await getMarkdown(buildZip({ 'a.docx': docx }))).toContain('a.docx (');
  expect(await getMarkdown(buildZip({ '[Content_Types].xml': '<Types/>', 'a.nuspec': '' }))).toContain('a.nuspec (');
});
