// Compares time and accuracy with other extractors on every STRIDE-th page, and plots both.
// Usage, after train.ts: node eval/pages/bench.ts [STRIDE]

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Parser } from 'htmlparser2';
import { extract } from '../../src/extract/extract.ts';
import { type LabeledPage, readPages } from './corpus.ts';
import { extractHeldOut } from './held-out.ts';
import { scorePage, summarizeScores } from './metrics.ts';
import { loadPeers, type PageConverter } from './peers.ts';
import { type PlotPoint, renderPlot } from './plot.ts';

/** CPU time includes garbage collection, and other processes affect it less than wall-clock time. */
async function measureCpuTime<T>(task: () => T | Promise<T>): Promise<{ result: T; cpuMs: number }> {
  const start = process.cpuUsage();
  const result = await task();
  const { user, system } = process.cpuUsage(start);
  return { result, cpuMs: (user + system) / 1000 };
}

async function convertPages(convertPage: PageConverter, pages: LabeledPage[]): Promise<string[]> {
  const outputs: string[] = [];
  for (const page of pages) {
    try {
      outputs.push(await convertPage(page));
    } catch {
      // A page on which an extractor throws is scored as empty output.
      outputs.push('');
    }
  }
  return outputs;
}

function tokenizePage({ html }: LabeledPage): string {
  const ignoreEvent = (): void => {};
  new Parser({ onopentag: ignoreEvent, ontext: ignoreEvent, onclosetag: ignoreEvent }).end(html);
  return '';
}

const tableRows = Array.from(
  { length: 62_000 },
  (_, index) => `<tr><td>row ${index}</td><td>value</td><td><b>${index * 7}</b></td><td>some text</td></tr>`,
);
const largeInputs = {
  'A 5 MB table': `<table>${tableRows.join('')}</table>`,
  '20,000 nested elements': `${'<div>'.repeat(20_000)}Text.`,
};
for (const [name, html] of Object.entries(largeInputs)) {
  const { cpuMs } = await measureCpuTime(() => extract(html));
  console.log(`${name}: ${cpuMs.toFixed(0)} ms, peak RSS ${process.resourceUsage().maxRSS >> 10} MB`);
}

const stride = Number(process.argv[2] ?? 5);
const pages = [...readPages('wcxb').filter((_, index) => index % stride === 0)];
const converters: Record<string, PageConverter> = {
  lookglass: ({ html, url }) => extract(html, { url }).markdown,
  'htmlparser2 events only': tokenizePage,
  ...(await loadPeers()),
};
const points: PlotPoint[] = [];
for (const [name, convertPage] of Object.entries(converters)) {
  // Defuddle is slow enough to warm up in a few pages and to give a stable time in one pass.
  const isSlow = name === 'Defuddle';
  await convertPages(convertPage, isSlow ? pages.slice(0, 20) : pages);
  const passes = [];
  while (passes.length < (isSlow ? 1 : 3)) passes.push(await measureCpuTime(() => convertPages(convertPage, pages)));
  const msPerPage = Math.min(...passes.map(({ cpuMs }) => cpuMs)) / pages.length;
  const outputs = name === 'lookglass' ? pages.map(extractHeldOut) : passes[0]?.result;
  const { f1 = 0 } = summarizeScores(pages.map((page, index) => scorePage(page, outputs?.[index] ?? '')));
  const isExtractor = convertPage !== tokenizePage;
  if (isExtractor) points.push({ name, msPerPage, f1 });
  const ratio = msPerPage / (points[0] as PlotPoint).msPerPage;
  const accuracy = isExtractor ? `, F1 ${f1.toFixed(3)}` : '';
  console.log(`${name}: ${msPerPage.toFixed(2)} ms per page, ${ratio.toFixed(2)} times lookglass${accuracy}`);
}
console.log(`${pages.length} pages`);
writeFileSync(join(import.meta.dirname, '../../docs/extraction.svg'), renderPlot(points));
