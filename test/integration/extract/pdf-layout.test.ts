import { expect, test } from 'vitest';
import { CallContext } from '../../../src/core/call-context.ts';
import { createDocumentWorkerPool } from '../../../src/core/worker-pool.ts';
import { convertDocument } from '../../../src/extract/convert-document.ts';
import { buildPdf, drawLines, drawText } from '../../support/pdf.ts';

const workers = createDocumentWorkerPool();
async function getMarkdown(...args) {
  const source = { format: 'pdf', body: buildPdf(...args) };
  const { value } = await CallContext.run(50_000, {}, (call) => convertDocument(source, {}, workers, call));
  return value.markdown.replace('[PDF page 1]\n\n', '');
}

const BODY = [
  'The body of this page goes on for long enough to show',
  'which type is the usual one, and how far apart the lines',
  'of a paragraph are set.',
];
const BOLD = { font: 'bold' };
const drawCells = (xs, y, cells, style) =>
  cells.map((cell, n) => (cell ? drawText(xs[n], y, cell, style) : '')).join('');
const drawRules = (ys, left = 70, right = 370) => ys.map((y) => `${left} ${y} m ${right} ${y} l S\n`).join('');
const drawBorders = (xs, top, bottom) => xs.map((x) => `${x} ${top} m ${x} ${bottom} l S\n`).join('');
const formatTable = (header, ...rows) =>
  [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
const XS = [74, 174, 274];
const HEADER = ['Name', 'Size', 'Note'];

test.each([
  [
    'a grid with cells of several lines and empty cells',
    drawRules([712, 696, 668, 652]) +
      drawBorders([70, 170, 270, 370], 712, 652) +
      drawCells(XS, 700, HEADER, BOLD) +
      drawLines(74, 684, ['North', 'Region']) +
      drawLines(274, 684, ['Closed in', 'May']) +
      drawCells(XS, 656, ['South', '12']),
    formatTable(HEADER, ['North Region', '', 'Closed in May'], ['South', '12', '']),
  ],
  [
    'a grid with spans',
    drawRules([712, 696, 664]) +
      drawRules([680], 170) +
      drawBorders([70, 170, 370], 712, 664) +
      drawBorders([270], 696, 664) +
      drawCells([74, 258], 700, ['Name', 'Result']) +
      drawText(74, 676, 'Both') +
      drawCells(XS, 684, ['', 'up', 'left']) +
      drawCells(XS, 668, ['', 'down', 'right']),
    formatTable(['Name', 'Result', ''], ['Both', 'up', 'left'], ['', 'down', 'right']),
  ],
  [
    'cells that only a rule separates',
    drawRules([712, 696, 680], 70, 130) +
      drawBorders([70, 95.3, 130], 712, 680) +
      drawText(74, 700, '1000 2000') +
      drawText(74, 684, '3000 4000'),
    formatTable(['1000', '2000'], ['3000', '4000']),
  ],
  [
    'narrow gaps between horizontal rules',
    drawRules([712, 696, 666], 70, 155) +
      [
        ['Top1', 'Top2', 'Top3'],
        ['71.25', '80.15', '70.05'],
        ['73.45', '', '72.85'],
      ]
        .map((row, n) => drawCells([74, 102, 130], [700, 684, 672][n], row))
        .join(''),
    formatTable(['Top1', 'Top2', 'Top3'], ['71.25', '80.15', '70.05'], ['73.45', '', '72.85']),
  ],
  ...[12, 18].map((rowHeight) => [
    `labels that are centered between rows ${rowHeight} points apart`,
    drawCells(XS, 700, HEADER) +
      [1, 2, 3, 4, 5]
        .map(
          (n) =>
            drawCells(XS, 700 - rowHeight * n, [n === 4 && 'Beta', `${n}1`, `${n}2`]) +
            (n === 1 ? drawText(74, 700 - 1.5 * rowHeight, 'Alpha') : ''),
        )
        .join(''),
    formatTable(
      HEADER,
      ['Alpha', '11', '12'],
      ['', '21', '22'],
      ['Beta', '31', '32'],
      ['', '41', '42'],
      ['', '51', '52'],
    ),
  ]),
  [
    'shaded rows with a white header',
    `0 g 70 696 300 16 re f 0.9 g 70 664 300 16 re f 1 g ${drawCells(XS, 700, HEADER)}0 g ` +
      drawCells(XS, 684, ['a', '1', 'new']) +
      drawCells(XS, 668, ['b', '2', 'old']) +
      drawCells(XS, 652, ['c', '3', 'old']),
    formatTable(HEADER, ['a', '1', 'new'], ['b', '2', 'old'], ['c', '3', 'old']),
  ],
  [
    'entries that share the cells of a grid',
    drawRules([712, 696, 652]) +
      drawBorders([70, 170, 370], 712, 652) +
      drawCells(XS, 700, ['Name of the key', 'Action']) +
      drawLines(74, 684, ['Up', 'Down', 'Tab']) +
      drawLines(174, 684, ['go back', 'go forward', 'complete']),
    formatTable(['Name of the key', 'Action'], ['Up', 'go back'], ['Down', 'go forward'], ['Tab', 'complete']),
  ],
  [
    'a term above its description',
    [['Name', 'Meaning'], ['one', 'The first'], ['', 'of them'], ['two'], ['', 'The second'], ['three', 'The last']]
      .map((row, n) => drawCells(XS, 700 - 12 * n, row))
      .join(''),
    formatTable(['Name', 'Meaning'], ['one', 'The first of them'], ['two', 'The second'], ['three', 'The last']),
  ],
  [
    'a label above a sum rule',
    drawRules([712, 696, 660]) +
      drawRules([680], 170) +
      drawCells(XS, 700, HEADER) +
      drawCells(XS, 684, ['Rent', '10', '20']) +
      drawCells(XS, 668, ['Total', '10', '20']),
    formatTable(HEADER, ['Rent', '10', '20'], ['Total', '10', '20']),
  ],
])('converts %s to a table', async (_name, page, expected) => {
  expect(await getMarkdown([page])).toBe(expected);
});

test('keeps aligned text if values cannot be assigned to columns', async () => {
  const page =
    drawCells(XS, 700, HEADER) +
    drawCells([74, 174, 274], 688, ['a', 'A long remark', '5']) +
    drawCells([74, 174, 274], 676, ['b', 'Another remark', '6']) +
    drawCells([74, 174, 215, 274], 664, ['c', '10', '20', '7']);
  expect(await getMarkdown([page])).toMatch(/^```\nName +Size +Note\n.*\n.*\nc +10 +20 +7\n```$/);
});

test('repeats the header of a table that continues on the next page', async () => {
  const drawRows = (rows) => rows.map((row, n) => drawCells(XS, 700 - 12 * n, row)).join('');
  const rows = [1, 2, 3, 4, 5].map((n) => [`item${n}`, `${n}0`, 'new']);
  expect(await getMarkdown([drawRows([HEADER, ...rows.slice(0, 2)]), drawRows(rows.slice(2))])).toBe(
    `${formatTable(HEADER, ...rows.slice(0, 2))}\n\n[PDF page 2]\n\n${formatTable(HEADER, ...rows.slice(2))}`,
  );
});

test.each([
  ['a framed paragraph', `60 660 300 60 re S\n${drawLines(72, 700, BODY)}`],
  ['footnotes', [7, 8, 9].map((n) => drawCells([72, 100], 800 - 12 * n, [`${n}`, BODY[0]])).join('')],
  [
    'a bar chart',
    [30, 55, 80]
      .map(
        (height, n) =>
          `0.8 g ${80 + 60 * n} 600 30 ${height} re f 0 g ${drawText(90 + 60 * n, 588 + height, `${height}`)}`,
      )
      .join('') + drawRules([600, 630, 660, 690]),
  ],
])('does not convert %s to a table', async (_name, page) => {
  expect(await getMarkdown([page])).not.toContain('|');
});

test.each([
  ['a large title with a period', drawText(72, 640, 'Home Base.', { size: 15 }), ['Home Base.']],
  ['a bold title with a colon', drawText(72, 640, 'As a driver:', BOLD), ['As a driver:']],
  ['a colored title', `0 0.3 0.8 rg ${drawText(72, 640, 'Next steps')}0 g `, ['Next steps']],
  ['a letter-spaced title', `2 Tc ${drawText(72, 640, 'NEXT STEPS', BOLD)}0 Tc `, ['NEXT STEPS']],
  [
    'a number above a title',
    drawText(72, 658, '4', { size: 18 }) + drawText(72, 640, 'Fields', { size: 15 }),
    ['4 Fields'],
  ],
  ['a caption', drawText(72, 640, 'Table 2: Results', { size: 13, font: 'bold' }), []],
  ['an author line', drawText(72, 640, 'Ann Lee, Bo Chen, Cy Young', { size: 12, font: 'bold' }), []],
  ['a bold sentence', drawText(72, 640, 'Do not open the lid while it is running.', BOLD), []],
])('finds the headings of %s', async (_name, content, expected) => {
  const markdown = await getMarkdown([drawLines(72, 700, BODY) + content + drawLines(72, 620, BODY)]);
  expect(markdown.match(/(?<=^#+ ).*/gm) ?? []).toEqual(expected);
});

test.each([
  [
    'a subscript',
    drawText(72, 700, 'Some CO') + drawText(111.5, 698, '2', { size: 7 }) + drawText(118, 700, 'escapes'),
    'Some CO_2 escapes',
  ],
  ['a negated relation', 'BT /body 10 Tf 72 700 Td (a ) Tj /math 10 Tf (6) Tj /body 10 Tf (= b) Tj ET', 'a ≠ b'],
  [
    'a drop cap',
    drawText(52, 688, 'T', { size: 30 }) + drawLines(72, 700, ['he first line of a chapter']),
    'The first line of a chapter',
  ],
  [
    'pseudocode',
    ['1: for each item do', '2:     if item is new then', '3:         count it', '4: return the count']
      .map((line, n) => drawText(72, 700 - 12 * n, line))
      .join(''),
    '```\n1: for each item do\n2:   if item is new then\n3:     count it\n4: return the count\n```',
  ],
  [
    'a figure within a sentence',
    drawLines(72, 700, BODY.slice(0, 2)) + drawText(72, 600, 'Figure 1: A picture.') + drawText(72, 570, BODY[2]),
    `${BODY.join(' ')}\n\nFigure 1: A picture.`,
  ],
  [
    'a footnote within a sentence',
    drawLines(72, 700, BODY.slice(0, 2)) + drawText(72, 660, '1 A note.', { size: 8 }) + drawText(330, 700, BODY[2]),
    `${BODY.join(' ')}\n\n1 A note.`,
  ],
])('converts %s', async (_name, page, expected) => {
  const math =
    '<</Type/Font/Subtype/Type1/BaseFont/CMSY10/FirstChar 54/LastChar 54/Widths[0]/Encoding<</Differences[54/negationslash]>>>>';
  expect(await getMarkdown([page], { fonts: { math } })).toBe(expected);
});

test.each([
  ['a label', ['See the guide.'], 'https://example.com/a(1)', 'See [the guide](https://example.com/a%281%29).'],
  ['a URL that is spelled out', ['See example.com/a.'], 'https://example.com/a', 'See example.com/a.'],
  ['a script', ['See the guide.'], 'javascript:run()', 'See the guide.'],
])('converts a link with %s', async (_name, lines, url, expected) => {
  const page = { stream: Buffer.from(drawLines(72, 700, lines)), entries: '/Annots[5 0 R]' };
  const link = `<</Type/Annot/Subtype/Link/Rect[88 698 200 710]/A<</S/URI/URI(${url})>>>>`;
  expect(await getMarkdown([page], { objects: [link] })).toBe(expected);
});
