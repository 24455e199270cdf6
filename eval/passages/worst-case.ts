// Prints the CPU seconds of each view on 1 MB and 10 MB of pathological text.
//   node eval/passages/worst-case.ts [JSON string to repeat]...
import { renderView } from '../../src/fetch/view.ts';
import { findMarkdownSection } from '../../src/text/sections.ts';

type UnitGenerator = (index: number) => string;

const REPEATED_UNITS = [
  ...['a', ' ', '\n', 'word ', 'Word. ', '字', '😀', 'aB', '[', '[a](', '[a](b) ', '![[', '`', '`a', '*', '\\'],
  ...['.', '1. ', '> ', 'a\n', 'a\n\n', '#\n', 'a! ', '’', '# word\n', '- word\n', '```\n', '|a|\n|-|\n'],
  ...['| word |\n', '**a**\nb\n\n', 'http://', '<a ', ', a'],
];
const UNIQUE_UNITS: UnitGenerator[] = [(index) => `w${index.toString(36)} `, (index) => `[a](/${index}) `];
const REQUESTS = {
  page: { page: 1 },
  outline: { view: 'outline' },
  links: { view: 'links' },
  find: { find: 'word' },
  absent: { find: `${'a'.repeat(300)}b${'a'.repeat(300)}` },
  query: { query: 'what are the word a 字 types' },
} as const;

async function measureCpuSeconds(operation: () => unknown): Promise<string> {
  const startUsage = process.cpuUsage();
  await operation();
  return (process.cpuUsage(startUsage).user / 1e6).toFixed(2);
}

const customUnits = process.argv.slice(2).map((argument): string => JSON.parse(argument));
for (const unit of customUnits.length > 0 ? customUnits : [...REPEATED_UNITS, ...UNIQUE_UNITS]) {
  const generateUnit = typeof unit === 'string' ? () => unit : unit;
  const cells: string[] = [];
  for (const byteCount of [1e6, 1e7]) {
    const length = Math.floor(byteCount / Buffer.byteLength(generateUnit(1e6)));
    const text = `${Array.from({ length }, (_, index) => generateUnit(index)).join('')}x`;
    for (const [name, request] of Object.entries(REQUESTS))
      cells.push(
        name,
        await measureCpuSeconds(() => renderView(text, { size: 'm', ...request }, 'https://site.test/')),
      );
    cells.push('fragment', await measureCpuSeconds(() => findMarkdownSection(text, 'absent')), '|');
  }
  console.log(JSON.stringify(generateUnit(0)).padEnd(16), cells.join(' '));
}
