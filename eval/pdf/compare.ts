// Converts every PDF in a directory with the built CLI and with Poppler's pdftotext, and compares words and time.
//   node eval/pdf/compare.ts [DIRECTORY]
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { computeWordRecall } from './word-recall.ts';

const CLI_PATH = join(import.meta.dirname, '../../dist/cli.js');
const directory = process.argv[2] ?? '/opt/lookglass-ci/pdfs';

function timeCommand(executable: string, args: string[]): { text: string; ms: number } {
  const startMs = performance.now();
  const text = execFileSync(executable, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return { text, ms: Math.round(performance.now() - startMs) };
}

const rows: Record<string, object> = {};
for (const fileName of readdirSync(directory).filter((name) => name.endsWith('.pdf'))) {
  const lookglass = timeCommand(process.execPath, [CLI_PATH, 'extract', join(directory, fileName)]);
  const poppler = timeCommand('pdftotext', [join(directory, fileName), '-']);
  rows[fileName] = {
    pages: lookglass.text.match(/^\[PDF page /gm)?.length,
    'word recall': Number(computeWordRecall(poppler.text, lookglass.text).toFixed(3)),
    ms: lookglass.ms,
    'pdftotext ms': poppler.ms,
  };
}
console.table(rows);
