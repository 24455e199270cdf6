import { deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallContext } from '../../../src/core/call-context.ts';
import { createDocumentWorkerPool } from '../../../src/core/worker-pool.ts';
import { convertDocument } from '../../../src/extract/convert-document.ts';
import { renderPdfPages } from '../../../src/extract/pdf/markdown.ts';
import { buildPdf, drawLines, drawText, FULL_PAGE_IMAGE } from '../../support/pdf.ts';

const workers = createDocumentWorkerPool();
const convertPdf = (pdf) =>
  CallContext.run(50_000, {}, (call) => convertDocument({ format: 'pdf', body: pdf }, {}, workers, call));
const buildAndConvert = (...args) => convertPdf(buildPdf(...args));
const getMarkdown = async (...args) => (await buildAndConvert(...args)).value.markdown.replace('[PDF page 1]\n\n', '');

const renderRuns = (runs) => renderPdfPages([{ runs, graphics: { rules: [], figures: [] } }], []);

const MONO = { font: 'mono' };
const BODY = [
  'The body of this page goes on for long enough to show',
  'which type is the usual one, and how far apart the lines',
  'of a paragraph are set.',
];
const LEFT = [
  'The left column starts a sentence that',
  'runs down the page for several lines,',
  'each of them about as long as the last,',
  'until it comes to the foot of the column',
];
const RIGHT = [
  'and goes on at the head of the second',
  'column, which is just as wide and has',
  'just as many lines as the first one has,',
  'until the sentence finally ends here.',
];
const JOINED_COLUMNS = [...LEFT, ...RIGHT].join(' ');
const drawRow = (y, cells) => cells.map((cell, column) => drawText(72 + 120 * column, y, cell)).join('');

test.each([
  [
    'separate paragraphs',
    drawLines(72, 700, BODY) + drawLines(72, 650, BODY),
    `${BODY.join(' ')}\n\n${BODY.join(' ')}`,
  ],
  [
    'an indented paragraph',
    drawLines(72, 700, BODY) + drawText(87, 664, BODY[0]) + drawLines(72, 652, BODY.slice(1)),
    `${BODY.join(' ')}\n\n${BODY.join(' ')}`,
  ],
  [
    'line-end hyphens and compound words',
    drawLines(72, 700, [
      'An exception to a well-known rule is itself an excep-',
      'tion, as all who read have learnt from the same well-',
      'known book, which was printed in a rather small typo-',
      'graphy.',
    ]),
    'An exception to a well-known rule is itself an exception, as all who read have learnt from the same well-known book, which was printed in a rather small typography.',
  ],
  [
    'ligatures and separate accents',
    drawText(72, 700, 'The \xaerst \xafight of G\xc8odel'),
    'The first flight of Gödel',
  ],
  ['columns drawn in order', drawLines(72, 700, LEFT) + drawLines(320, 700, RIGHT), JOINED_COLUMNS],
  ['columns drawn right first', drawLines(320, 700, RIGHT) + drawLines(72, 700, LEFT), JOINED_COLUMNS],
  [
    'columns drawn row by row',
    LEFT.map((text, n) => drawText(72, 700 - 12 * n, text) + drawText(320, 700 - 12 * n, RIGHT[n])).join(''),
    JOINED_COLUMNS,
  ],
  [
    'code, with its indentation and blank lines',
    drawLines(72, 700, BODY) +
      drawText(72, 650, 'if (a  < b) {', MONO) +
      drawText(84, 638, '# go(a-', MONO) +
      drawText(72, 614, '}', MONO),
    `${BODY.join(' ')}\n\n\`\`\`\nif (a  < b) {\n  # go(a-\n\n}\n\`\`\``,
  ],
  [
    'code in a sentence',
    drawText(72, 700, 'Call') + drawText(92, 700, 'run()', MONO) + drawText(125, 700, 'to start the work.'),
    'Call `run()` to start the work.',
  ],
  [
    'an exponent',
    drawText(72, 700, 'About 10') + drawText(110, 704, '3', { size: 7 }) + drawText(117, 700, 'of them'),
    'About 10^3 of them',
  ],
  ['a list', drawLines(72, 700, ['\xb7 One thing', '\xb7 Another']), '- One thing\n- Another'],
  [
    'a table',
    drawRow(700, ['Name', 'Size', 'Kind']) +
      drawRow(688, ['a|b', '12', 'file']) +
      drawText(72, 676, 'c') +
      drawText(312, 676, 'link'),
    '| Name | Size | Kind |\n| --- | --- | --- |\n| a\\|b | 12 | file |\n| c |  | link |',
  ],
  ['prose that looks like markup', drawText(72, 700, '# is a comment sign'), '\\# is a comment sign'],
  ['overprinted bold text', drawText(72, 700, 'Once') + drawText(72.3, 700, 'Once'), 'Once'],
  [
    'a stamp in the margin',
    `BT /body 20 Tf 0 1 -1 0 30 300 Tm (Stamp) Tj ET\n${drawLines(72, 700, BODY)}`,
    `${BODY.join(' ')}\n\nStamp`,
  ],
])('converts %s', async (_name, page, expected) => {
  expect(await getMarkdown([page])).toBe(expected);
});

test('removes running headers and page numbers, and joins a sentence across pages', async () => {
  const drawHeaderAndFooter = (n) => drawText(72, 760, 'Annual Report') + drawText(280, 40, `Page ${n} of 3`);
  const pages = [
    drawLines(72, 700, LEFT),
    drawLines(72, 700, [...RIGHT, 'Another follows.']),
    drawText(72, 700, 'The end.'),
  ];
  expect(await getMarkdown(pages.map((page, n) => drawHeaderAndFooter(n + 1) + page))).toBe(
    `Annual Report\n\n${JOINED_COLUMNS}\n\n[PDF page 2]\n\nAnother follows.\n\n[PDF page 3]\n\nThe end.`,
  );
});

test('keeps numeric table rows at the edges of pages', async () => {
  const cells = [1, 2, 3].map((page) => [0, 1, 2, 3, 4].map((n) => [`${page * 50 + n}`, 'item', `${page + n}`]));
  const text = await getMarkdown(cells.map((rows) => rows.map((row, n) => drawRow(700 - 24 * n, row)).join('')));
  expect(text.match(/item/g)).toHaveLength(15);
});

test('keeps numbered titles at the top of pages', async () => {
  const text = await getMarkdown([1, 2, 3].map((n) => drawText(72, 760, `Question ${n}`) + drawLines(72, 700, BODY)));
  expect(text.match(/Question \d/g)).toHaveLength(3);
});

test('keeps a header that is the only text', async () => {
  expect(await getMarkdown([1, 2].map((n) => drawText(72, 700, `This is page ${n}`)))).toBe(
    'This is page 1\n\n[PDF page 2]\n\nThis is page 2',
  );
});

test('detects headings from fonts and bookmarks, and uses the largest as the title', async () => {
  const page = [
    drawText(72, 740, 'The Title', { size: 24 }),
    drawText(72, 700, '1 Large', { size: 14, font: 'bold' }) + drawLines(72, 680, BODY),
    drawText(72, 630, '1.1 Bold', { font: 'bold' }) + drawLines(72, 615, BODY),
    drawText(72, 560, 'Only bookmarked') + drawLines(72, 540, BODY),
  ].join('');
  const objects = ['<</First 6 0 R>>', '<</Title(Only Bookmarked)/Dest[3 0 R/Fit]>>'];
  const { value } = await buildAndConvert([page], { catalog: '/Outlines 5 0 R', objects });
  expect(value.markdown.match(/^#.*/gm)).toEqual(['# The Title', '# 1 Large', '## 1.1 Bold', '# Only bookmarked']);
  expect(value.title).toBe('The Title');
});

test.each([
  ['/Title(On Things)/Author(A. Writer)/CreationDate(D:20240131120000Z)', ['On Things', 'A. Writer', '2024-01-31']],
  ['/Title(Microsoft Word - draft.docx)/Author(user)/CreationDate(D:19700101000000Z)', [null, null, null]],
])('parses the metadata %s', async (info, expected) => {
  const { value } = await buildAndConvert([drawLines(72, 700, BODY)], {
    trailer: '/Info 5 0 R',
    objects: [`<<${info}>>`],
  });
  expect([value.title, value.author, value.published]).toEqual(expected);
});

test('adds the page label to the marker if it differs from the page number', async () => {
  const { value } = await buildAndConvert([drawText(72, 700, 'Preface')], {
    catalog: '/PageLabels<</Nums[0<</S/r/St 4>>]>>',
  });
  expect(value.markdown).toBe('[PDF page 1, numbered iv]\n\nPreface');
});

test('includes filled form fields', async () => {
  const field = '<</Type/Annot/Subtype/Widget/FT/Tx/T(City)/V(Oslo)/Rect[0 0 9 9]>>';
  const page = { stream: Buffer.from(drawText(72, 700, 'Where?')), entries: '/Annots[5 0 R]' };
  expect(await getMarkdown([page], { catalog: '/AcroForm<</Fields[5 0 R]>>', objects: [field] })).toBe(
    'Where?\n\n- City: Oslo',
  );
});

const buildCompositeFont = (encoding, ordering) =>
  `<</Type/Font/Subtype/Type0/BaseFont/F/Encoding/${encoding}/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/F
  /CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 0>>/FontDescriptor<</FontName/F/Flags 4>>>>]>>`;
const fonts = {
  japanese: buildCompositeFont('90ms-RKSJ-H', 'Japan1'),
  unmapped: buildCompositeFont('Identity-H', 'Identity'),
  unknown: buildCompositeFont('No-Such-Map', 'Japan1'),
};
const drawGlyphs = (font, hex) => `BT /${font} 10 Tf 72 500 Td <${hex}> Tj ET\n`;

test('decodes Japanese in a predefined encoding', async () => {
  expect(await getMarkdown([drawGlyphs('japanese', '93fa967b8cea')], { fonts })).toBe('日本語');
});

const HELLO = drawText(72, 700, 'Hello.');
const truncatedStream = {
  stream: deflateSync(drawLines(72, 700, BODY).repeat(9)).subarray(0, 60),
  filter: '/FlateDecode',
};

test.each([
  ['scanned', FULL_PAGE_IMAGE, 'a scan or image'],
  ['in a font with no map', drawGlyphs('unmapped', '004100420043'), 'cannot be decoded'],
  ['in a font whose map is missing', drawGlyphs('unknown', '93fa967b'), 'cannot be decoded'],
  ['damaged', { stream: Buffer.from('not deflated'), filter: '/FlateDecode' }, 'damaged'],
  ['truncated', truncatedStream, 'damaged'],
])('reports a page that is %s in its marker and at the top', async (_name, page, description) => {
  const text = await getMarkdown([HELLO, page, ''], { fonts });
  expect(text).toMatch(
    new RegExp(`^\\[1 of 3 PDF pages \\(2\\): .*${description}.*\\]\n\nHello.\n\n\\[PDF page 2: .*${description}`),
  );
  expect(text).toMatch(/\[PDF page 3\]$/);
});

const XFA_PLACEHOLDER = drawLines(72, 700, ['Please wait...', 'Your viewer may be unable to display this document.']);
const buildXfaOptions = (fields) => ({
  catalog: `/AcroForm<</Fields[${fields}]/XFA 5 0 R>>`,
  objects: ['<</Length 6>>\nstream\n<xdp/>\nendstream', '<</Type/Annot/Subtype/Widget/FT/Tx/T(City)/Rect[0 0 9 9]>>'],
});

test('converts a static XFA form', async () => {
  expect(await getMarkdown([HELLO], buildXfaOptions('6 0 R'))).toBe('Hello.');
});

const SAMPLE = drawText(72, 600, 'Sample');
const fillBox = (color) => `${color} 60 590 200 30 re f\n`;
const VISIBILITY_OPTIONS = {
  catalog: '/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>',
  objects: ['<</Type/OCG/Name(Layer)>>'],
  resources: '/ExtGState<</clear<</ca 0>>/half<</ca 0.5>>/multiply<</BM/Multiply>>>>/Properties<</off 5 0 R>>',
};

test.each([
  ['white', `1 g ${SAMPLE}`, false],
  ['nearly white', `0.99 0.98 1 rg ${SAMPLE}`, false],
  ['white in CMYK', `0 0 0 0 k ${SAMPLE}`, false],
  ['white beside a dark fill', `0 g 300 590 99 30 re f 1 g ${SAMPLE}`, false],
  ['white on a white fill over a dark one', fillBox('0 g') + fillBox('1 g') + SAMPLE, false],
  ['black on black', fillBox('0 g') + SAMPLE, false],
  ['tiny', drawText(72, 600, 'Sample', { size: 0.5 }), false],
  ['scaled down', `0.05 0 0 0.05 70 500 cm ${SAMPLE}`, false],
  ['in the invisible rendering mode', `3 Tr ${SAMPLE}`, false],
  ['transparent', `/clear gs ${SAMPLE}`, false],
  ['outside the page', drawText(700, 600, 'Sample'), false],
  ['clipped', `0 0 9 9 re W n ${SAMPLE}`, false],
  ['covered', SAMPLE + fillBox('1 g'), false],
  ['in a hidden layer', `/OC /off BDC ${SAMPLE} EMC`, false],
  ['white on a dark fill', `${fillBox('0 0 0.5 rg')}1 g ${SAMPLE}`, true],
  ['white on a curved shape', `60 590 m 300 590 l 300 700 60 700 60 590 c f 1 g ${SAMPLE}`, true],
  ['white on a thick line', `30 w 60 603 m 300 603 l S 1 g ${SAMPLE}`, true],
  ['white on an image', `${FULL_PAGE_IMAGE}1 g ${SAMPLE}`, true],
  ['white with a black outline', `1 g 2 Tr ${SAMPLE}`, true],
  ['light gray', `0.8 g ${SAMPLE}`, true],
  ['small', drawText(72, 600, 'Sample', { size: 4 }), true],
  ['highlighted', `${SAMPLE}/multiply gs ${fillBox('1 1 0 rg')}`, true],
  ['under a translucent fill', `${SAMPLE}/half gs ${fillBox('1 1 0 rg')}`, true],
  ['an OCR layer over an image', `${FULL_PAGE_IMAGE}3 Tr ${SAMPLE}`, true],
  ['an OCR layer under an image', `3 Tr ${SAMPLE}${FULL_PAGE_IMAGE}`, true],
])('keeps text that is %s only if it can be seen', async (_name, content, isKept) => {
  const markdown = await getMarkdown([`q ${content} Q\n${drawLines(72, 700, BODY.concat(BODY))}`], VISIBILITY_OPTIONS);
  expect(markdown).toContain(BODY[0]);
  expect(markdown.includes('Sample')).toBe(isKept);
});

const ENCRYPTION_TRAILER = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${'ab'.repeat(32)}>/U<${'cd'.repeat(32)}>>>/ID[<01><01>]`;

test.each([
  ['a scan', buildPdf([FULL_PAGE_IMAGE, FULL_PAGE_IMAGE]), 'no_text', /2 pages.*scan/],
  [
    'a scan with page numbers',
    buildPdf([1, 2, 3].map((n) => FULL_PAGE_IMAGE + drawText(300, 40, `${n}`))),
    'no_text',
    /scan/,
  ],
  [
    'a stamped scan',
    buildPdf([1, 2, 3].map(() => FULL_PAGE_IMAGE + drawText(72, 40, 'Scanned with an app'))),
    'no_text',
    /scan/,
  ],
  ['a dynamic XFA form', buildPdf([XFA_PLACEHOLDER], buildXfaOptions('')), 'no_text', /XFA form/],
  ['a blank file', buildPdf(['']), 'no_text', /has no text\.$/],
  ['an undecodable file', buildPdf([drawGlyphs('unmapped', '00410042')], { fonts }), 'no_text', /cannot be decoded/],
  ['an encrypted file', buildPdf([HELLO], { trailer: ENCRYPTION_TRAILER }), 'auth', /password/],
  ['a truncated file', buildPdf([HELLO]).subarray(0, 200), 'bad_reply', /damaged/],
])('reports the cause of failure for %s', async (_name, pdf, reason, message) => {
  expect(await convertPdf(pdf)).toMatchObject({ reason, message: expect.stringMatching(message) });
});

test('orders the runs of a right-to-left line', () => {
  const runs = ['עולם', 'שלום'].map((text, n) => ({
    text,
    x: 30 * n,
    right: 30 * n + 25,
    y: 50,
    fontSize: 10,
    rotation: 0,
    isRtl: true,
  }));
  expect(renderRuns(runs).pages).toEqual(['שלום עולם']);
});

test('outputs every word exactly once, for any positions', async () => {
  const anyRun = fc.record({
    x: fc.integer({ min: 0, max: 12 }).map((n) => n * 40),
    y: fc.integer({ min: 0, max: 20 }).map((n) => n * 6),
    fontSize: fc.constantFrom(7, 10, 10, 16),
    rotation: fc.constantFrom(0, 0, 0, 1),
    prefix: fc.constantFrom(
      '',
      '1. ',
      '• ',
      'A Long Line of Words That Goes on ',
      'and so the line runs on for a while ',
    ),
    isMonospace: fc.boolean(),
    isBold: fc.boolean(),
  });
  const property = fc.property(fc.array(anyRun, { maxLength: 60, size: 'max' }), (generatedRuns) => {
    const runs = generatedRuns.map((run, n) => ({
      ...run,
      text: `${run.prefix}w${n}w`,
      right: run.x + 35,
      isRtl: false,
      hasLeadingSpace: false,
    }));
    const [page] = renderRuns(runs).pages;
    expect((page.match(/w\d+w/g) ?? []).sort()).toEqual(generatedRuns.map((_, n) => `w${n}w`).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
