// Times a question about each installed package: from a cold CLI, and as a repeated MCP call. Run install-packages first.
//   test/support/isolate-network node eval/packages/speed.ts QUESTIONS.jsonl DIRECTORY
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const RUN_COUNT = 5;
const cliPath = resolve(import.meta.dirname, '../../dist/cli.js');
const [questionFile = '', directory = ''] = process.argv.slice(2);
const cwd = resolve(directory);
const env = { PATH: process.env.PATH ?? '', HOME: cwd };

/** The minimum is the least affected by other load. */
async function measureMinimumMs(run: () => unknown): Promise<number> {
  let minimumMs = Infinity;
  for (let index = 0; index < RUN_COUNT; index++) {
    const startMs = performance.now();
    await run();
    minimumMs = Math.min(minimumMs, performance.now() - startMs);
  }
  return minimumMs;
}

const questions = readFileSync(questionFile, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as { purl: string; question: string });
const runNode = (...args: string[]): unknown => execFileSync(process.execPath, args, { cwd, env });
const client = new Client({ name: 'speed', version: '1' });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [cliPath, 'mcp'], cwd, env }));
const rows = [];
for (const [url, query] of new Map(questions.map(({ purl, question }) => [purl, question]))) {
  const emptyMs = await measureMinimumMs(() => runNode('-e', ''));
  const coldMs = await measureMinimumMs(() => runNode(cliPath, 'fetch', url, '--query', query));
  const warmMs = await measureMinimumMs(() => client.callTool({ name: 'web_fetch', arguments: { url, query } }));
  rows.push({
    url,
    coldMs: Math.round(coldMs),
    coldRatio: Number((coldMs / emptyMs).toFixed(1)),
    warmMs: Math.round(warmMs),
  });
}
await client.close();
console.table(rows);
