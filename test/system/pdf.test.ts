import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { computeWordRecall } from '../../eval/pdf/word-recall.ts';
import { createTempDirectory, runCli } from '../support/cli.ts';
import { buildPdf } from '../support/pdf.ts';

const getPdfPath = (name) => `/opt/lookglass-ci/pdfs/${name}.pdf`;
const runCommand = (executable, ...args) => execFileSync(executable, args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
const runExtract = async (path, stdin) => (await runCli(['extract', path, '--json'], { stdin })).json;

test.each([
  [
    'R-intro',
    'An Introduction to R',
    [
      '## 5.6 Generalized transpose of an array\n\nThe function `aperm(a, perm)` may be used',
      '```\n> B <- aperm(A, c(2,1))\n```',
      '| Cauchy | `cauchy` | `location, scale` |',
    ],
  ],
  [
    'Rcpp-introduction',
    'Extending R with C++: A Brief Introduction to Rcpp',
    [
      '# First Steps with Rcpp\n\nRcpp is a CRAN package',
      '(Eddelbuettel and François, 2011;',
      'Chambers (2016, p. 4) builds and expands on this theme.',
    ],
  ],
  ['bash', null, ['# INVOCATION\n\nA login shell is one', 'one started with the --login option.']],
  ['developers-reference', "Debian Developer's Reference", ['## 5.5 Picking a distribution\n\nEach upload needs']],
  ['maint-guide.ru', 'Руководство начинающего разработчика Debian', []],
  [
    'debian-reference.ja',
    'Debian リファレンス',
    ['### 1.2.7 リンク', '$ ln foo bar     # hard link\n$ ln -s foo baz  # symlink'],
  ],
])('converts %s', async (name, title, passages) => {
  const page = await runExtract(getPdfPath(name));
  expect(page.title).toBe(title);
  expect(passages.filter((passage) => !page.markdown.includes(passage))).toEqual([]);
  // The missing words are running headers and the halves of hyphenated words.
  expect(computeWordRecall(runCommand('pdftotext', getPdfPath(name), '-'), page.markdown)).toBeGreaterThan(0.975);
});

test.each([
  ['AES-256', ['256']],
  ['AES-128', ['128', '--use-aes=y']],
  ['RC4', ['40']],
])('with %s, returns auth for a user password and converts a file without one', async (_name, cipher) => {
  const extractEncrypted = (password) => {
    const file = join(createTempDirectory(), 'locked.pdf');
    runCommand(
      'qpdf',
      '--allow-weak-crypto',
      '--encrypt',
      password,
      'owner',
      ...cipher,
      '--',
      getPdfPath('Rcpp-package'),
      file,
    );
    return runExtract(file);
  };
  expect((await extractEncrypted('secret')).reason).toBe('auth');
  expect(await extractEncrypted('')).toEqual(await runExtract(getPdfPath('Rcpp-package')));
});

test('converts a rotated page like an upright one', async () => {
  const file = join(createTempDirectory(), 'rotated.pdf');
  runCommand('qpdf', '--rotate=90', getPdfPath('Rcpp-package'), file);
  const getWords = ({ markdown }) => markdown.match(/\p{L}+/gu);
  expect(getWords(await runExtract(file))).toEqual(getWords(await runExtract(getPdfPath('Rcpp-package'))));
});

test('reports a truncated or partly overwritten file as damaged', async () => {
  const original = readFileSync(getPdfPath('R-data'));
  for (const corrupted of [
    original.subarray(0, original.length / 2),
    Buffer.from(original).fill(0x55, 20_000, 24_000),
  ]) {
    const { message, markdown } = await runExtract('-', corrupted);
    expect(message ?? markdown.split('\n')[0]).toContain('damaged');
  }
});

test('returns too_large for a file that decompresses to gigabytes', async () => {
  const stream = deflateSync(deflateSync(Buffer.alloc(1.5e9, ' '), { level: 1 }));
  const bomb = buildPdf([{ stream, filter: '[/FlateDecode/FlateDecode]' }]);
  expect((await runExtract('-', bomb)).reason).toBe('too_large');
});
