import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../../support/cli.ts';
import { buildPdf, drawText, FULL_PAGE_IMAGE } from '../../../support/pdf.ts';

const PDF = buildPdf([drawText(72, 700, 'On paper.')]);

function runExtract(name, content, ...flags) {
  const home = createTempDirectory();
  writeFileSync(join(home, name), content);
  return runCli(['extract', name, ...flags], { home });
}

test.each([
  ['download', PDF, '[PDF page 1]\n\nOn paper.'],
  ['error.pdf', '<html><p>Not a PDF after all.', 'Not a PDF after all.'],
  ['fragment.HTML', 'Words, then <b>markup</b>.', 'Words, then **markup**.'],
  ['readme.md', '<p align="center">Logo</p>', '<p align="center">Logo</p>'],
  ['windows.htm', Buffer.from('\ufeff<p>Größe</p>\r\n', 'utf16le'), 'Größe'],
])('detects the format of %s from its content and extension', async (name, content, expected) => {
  expect(await runExtract(name, content)).toMatchObject({ code: 0, stdout: `${expected}\n`, stderr: '' });
});

test.each([
  ['empty.html', '', 1, /is empty/],
  ['scan.pdf', buildPdf([FULL_PAGE_IMAGE]), 3, /a scan/],
  ['a.wasm', Buffer.from('\0asm\x01\0\0\0'), 3, /binary file \(8 bytes\)/],
  ['page.html.gz', gzipSync('<p>Packed.').subarray(0, 20), 3, /damaged or truncated/],
])('%s fails with its cause on stderr and nothing on stdout', async (name, content, code, message) => {
  expect(await runExtract(name, content)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
});

test('--json prints a failure as an object', async () => {
  expect((await runExtract('scan.pdf', buildPdf([FULL_PAGE_IMAGE]), '--json')).json).toMatchObject({
    status: 'could_not_look',
    reason: 'no_text',
  });
});

test('converts a PDF from stdin without loading NODE_OPTIONS modules in the worker', async () => {
  const home = createTempDirectory();
  writeFileSync(join(home, 'hook.cjs'), 'if (!require("worker_threads").isMainThread) throw new Error("In a worker")');
  const { json } = await runCli(['extract', '-', '--json'], {
    home,
    stdin: PDF,
    env: { NODE_OPTIONS: '--require ./hook.cjs' },
  });
  expect(json.markdown).toContain('On paper.');
});

test('text output starts with the title, without duplicating it', async () => {
  expect((await runExtract('a.html', '<title>Tides</title><p>Twice a day.')).stdout).toBe('# Tides\n\nTwice a day.\n');
  expect((await runExtract('b.html', '<h1>Tides</h1><p>Twice a day.')).stdout).toBe('# Tides\n\nTwice a day.\n');
});
