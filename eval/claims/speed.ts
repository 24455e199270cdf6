// Times thirty claims over the ten longest documentation pages: node eval/claims/speed.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createWeb } from '../../src/index.ts';
import { readDocumentationPages } from './data.ts';
import { createRandom, generateClaims } from './generate.ts';

const pages = (await readDocumentationPages()).sort((a, b) => b.text.length - a.text.length).slice(0, 10);
const storeDir = mkdtempSync(join(tmpdir(), 'lookglass-'));
const web = createWeb({ store: 'files', storeDir });
const random = createRandom(1);
const ids = await Promise.all(pages.map(({ url, text }) => web.addSource({ url, text })));

/** Returns a new answer with two true claims and one false claim per page. */
const generateAnswer = (): string =>
  pages
    .flatMap(({ text }, index) => {
      const claims = generateClaims(text, text, random, 1);
      const falseClaims = claims.filter(({ isTrue }) => !isTrue);
      return [...claims.slice(0, 2), falseClaims[Math.floor(random() * falseClaims.length)]].map(
        (claim) => `${claim?.text} [${ids[index]}]`,
      );
    })
    .join('\n\n');

const runs = [];
for (const answer of Array.from({ length: 22 }, generateAnswer)) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await web.verify(answer);
  const { user, system } = process.cpuUsage(cpu);
  runs.push({ ms: Math.round(performance.now() - start), cpuMs: Math.round((user + system) / 1000) });
}
await web.close();
rmSync(storeDir, { recursive: true });
const [firstRun, ...warmRuns] = runs;
warmRuns.sort((a, b) => a.ms - b.ms);
console.log(`${pages.reduce((sum, { text }) => sum + text.length, 0)} characters in 10 pages`);
console.table({ 'first call': firstRun, 'warm, median': warmRuns[10], 'warm, slowest': warmRuns[20] });
