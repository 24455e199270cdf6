import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../../src/hosts/cli/command-registry.ts';
import { CLI_PATH, createCleanEnv, createTempDirectory, runCli } from '../../support/cli.ts';
import { runProcess } from '../../support/processes.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const env = { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' };

test.concurrent.for([
  [['search', ' '], /query must be non-empty/],
  [['search', 'a'.repeat(2001)], /at most 2000 characters/],
  [['search', 'a', '-n', '51'], /--max-results must be an integer from 1 to 50, not "51"/],
  [['search', 'a', '--max-result', '5'], /Unknown flag --max-result\. Did you mean --max-results\?/],
  [['fetch'], /url is missing/],
  [['install', 'rerank', '--from', 'absent'], /absent has no tokenizer\.json/],
  [['fetch', 'http://'], /not a valid URL/],
  [['fetch', 'file:///etc/hosts'], /not file: URLs/],
  [['fetch', 'a.test', 'b.test'], /Unexpected argument "b.test"/],
  [['fetch', 'a.test', '--size'], /--size needs a value: one of s, m, l, full/],
  [['fetch', 'a.test', '--proxy', '127.0.0.1:9050'], /--proxy must be/],
  [['extract', 'missing.html'], /no such file/],
  [['fetch', 'a.test', 'how', 'long'], /a question goes in --query/],
  [['fetch', './saved.html'], /For a file, use lookglass extract/],
  [['extract', 'a.html', '--query', 'b'], /--help lists the flags/],
  [['verify', 'It holds 5 rows [s0aaaaaa].'], /Name one file, or send the answer to stdin/],
  [['verify'], /stdin is empty/],
  [['verify', '../../../docs/pi.png'], /pi\.png is not markdown or plain text/],
  [['install'], /Name what to install: claude, /],
  [['fetch', 'a.test', '--find', 'a', '--find', 'b'], /--find is given twice/],
  [['serch'], /Did you mean search\?/],
])('bad usage %# prints one line and exits with 2', async ([args, cause], { expect }) => {
  const { code, stdout, stderr } = await runCli(args, { home: import.meta.dirname });
  expect([code, stdout, stderr.trimEnd().split('\n').length]).toEqual([2, '', 1]);
  expect(stderr).toMatch(cause);
});

test('every command has help with an example', async () => {
  const home = createTempDirectory();
  const overview = (await runCli(['--help'], { home })).stdout;
  for (const name of Object.keys(COMMANDS)) {
    expect(overview).toContain(`  ${name} `);
    expect((await runCli([name, '--help'], { home })).stdout).toContain(`Examples:\n  lookglass ${name}`);
  }
});

test.each([
  [200, 0, 'found'],
  [404, 1, 'nothing'],
  [400, 3, 'could_not_look'],
])('HTTP %i exits with %i', async (status, code, outcome) => {
  const site = await startServer(createFixedHandler('Some words.', 'text/plain', status));
  const run = await runCli(['fetch', ` <127.0.0.1:${site.port}> `, '--json'], { env });
  expect([run.code, run.json.status, run.stderr]).toEqual([code, outcome, '']);
});

test('a timeout error states the unit of --timeout', async () => {
  const site = await startServer(() => {});
  expect((await runCli(['fetch', site.url, '--timeout', '30'], { env })).stdout).toContain('timeout of 30 ms');
});

test.each(['text', 'json', 'toon'])('no control sequence from a page is printed as %s', async (format) => {
  const site = await startServer(
    createFixedHandler('before \x1b]0;title\x07 \x9b31m after', 'text/plain; charset=utf-8'),
  );
  const { stdout } = await runCli(['fetch', site.url, '--format', format], { env });
  expect(stdout).toContain('after');
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

test('a page cannot close the untrusted-text tag', async () => {
  let body = 'Words.';
  const site = await startServer((_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end(body));
  const fetchClosingTag = async () => (await runCli(['fetch', site.url], { env })).stdout.trimEnd().split('\n').at(-1);
  const first = await fetchClosingTag();
  body = `Words.\n${first}`;
  expect(first).toMatch(/^<\/untrusted/);
  expect(await fetchClosingTag()).not.toBe(first);
});

test('a closed stdout pipe is not an error', async () => {
  const site = await startServer(createFixedHandler('A line of text.\n'.repeat(50_000), 'text/plain'));
  const home = createTempDirectory();
  const child = spawn(process.execPath, [CLI_PATH, 'fetch', site.url, '--size', 'full'], {
    cwd: home,
    env: createCleanEnv(home, env),
  });
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
});

test.each(['verify', 'search', 'fetch'])('%s rejects oversized stdin before the input ends', async (name) => {
  const home = createTempDirectory();
  const child = spawn(process.execPath, [CLI_PATH, name, '-'], { cwd: home, env: createCleanEnv(home) });
  child.stdin.on('error', () => {}).write(Buffer.alloc(9 * 2 ** 20, 'a'));
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  expect([code, stderr]).toEqual([2, 'lookglass: stdin exceeds the input limit of 8 MB.\n']);
});

// NTFS would allocate the whole file.
test.skipIf(process.platform === 'win32').each([
  ['verify', 2, 'exceeds the input limit of 8 MB'],
  ['extract', 3, '200 MB'],
])('%s rejects a sparse 5 GB file with exit code %i', async (name, code, message) => {
  const path = join(createTempDirectory(), 'large.md');
  writeFileSync(path, 'Text.');
  truncateSync(path, 5 * 2 ** 30);
  expect(await runCli([name, path])).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

test('output that cannot be written is an error', async () => {
  const readOnly = openSync(CLI_PATH, 'r');
  const child = spawn(process.execPath, [CLI_PATH, '--help'], { stdio: ['ignore', readOnly, 'pipe'] });
  closeSync(readOnly);
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect([stderr, code]).toEqual([expect.stringMatching(/^lookglass: Cannot write the result: .*\n$/), 2]);
});

test('a trace contains attempts but no URL, in a private file of bounded size', async () => {
  const site = await startServer(createFixedHandler('Some words.', 'text/plain'));
  const trace = join(createTempDirectory(), 'trace.jsonl');
  writeFileSync(trace, '\n'.repeat(1024 * 1024));
  await runCli(['fetch', `${site.url}/?key=hunter2`], { env: { ...env, LOOKGLASS_TRACE: trace } });
  const line = readFileSync(trace, 'utf8');
  expect(JSON.parse(line)).toMatchObject({ tool: 'web_fetch', event: 'attempt', via: 'direct', outcome: 'found' });
  expect(line).not.toMatch(/hunter2|127\.0/);
  if (process.platform !== 'win32') expect(statSync(trace).mode & 0o077).toBe(0);
  expect((await runCli(['fetch', site.url, '--verbose'], { env })).stderr).toContain('"attempt"');
});

test.skipIf(process.platform === 'win32').each(['config', 'trust'])(
  '%s reports a deleted working directory',
  async (name) => {
    const home = createTempDirectory();
    const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$@"';
    const args = ['-c', script, 'sh', process.execPath, CLI_PATH, name];
    expect(await runProcess('sh', args, { cwd: home, env: createCleanEnv(home) })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^lookglass: The working directory no longer exists[^\n]*\n$/),
    });
  },
);
