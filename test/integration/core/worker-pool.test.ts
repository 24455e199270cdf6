import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { deflateSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { createWeb, extract } from '../../../src/index.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { connectMcp } from '../../support/mcp.ts';
import { buildPdf, drawText } from '../../support/pdf.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const buildTextPdf = (text, style) => buildPdf([drawText(72, 700, text, style)]);
const SLOW_PDF = buildPdf(Array(400).fill({ stream: deflateSync('q Q '.repeat(2_000_000)), filter: '/FlateDecode' }));
const OVERSIZED_HTML = '<p><b>a</b> b'.repeat(6_000_000);

const servePdf = async (pdf) => (await startServer(createFixedHandler(pdf, 'application/pdf'))).url;

function createLoopbackWeb() {
  const web = createWeb({ allowHosts: ['127.0.0.1'], readers: ['direct'], timeout: 50_000 });
  onTestFinished(() => web.close());
  return web;
}

/** Runs `body` in a new process that has a flag of its own. `web` and `url` are in scope. */
function runLibraryScript(body, url, nodeFlags = []) {
  const script = `import { createWeb } from '${new URL('../../../dist/index.js', import.meta.url)}';
    const [web, url] = [createWeb({ allowHosts: ['127.0.0.1'], timeout: 50_000 }), process.argv[1]];
    ${body}`;
  return promisify(execFile)(process.execPath, [...nodeFlags, '--input-type=module', '-e', script, url]);
}

test('a long page gives the same result in a worker as inline', async () => {
  const html = `<title>Long</title>${'<p>A sentence that is long enough to count as the content of a page.</p>'.repeat(10_000)}`;
  const url = 'https://site.test/';
  const { json } = await runCli(['extract', '-', '--json', '--url', url], { stdin: html });
  expect(json).toEqual(extract(html, { url }));
});

test('each task gets its own result when there are more tasks than workers', async () => {
  const web = createLoopbackWeb();
  const texts = Array.from({ length: 9 }, (_, index) => `Document number ${index}.`);
  const pages = await Promise.all(texts.map(async (text) => web.fetch(await servePdf(buildTextPdf(text)))));
  expect(pages.map(({ markdown }) => markdown.split('\n').at(-1))).toEqual(texts);
});

test('timeout and cancellation abort running and queued tasks, and the pool remains usable', async () => {
  const [web, url] = [createLoopbackWeb(), await servePdf(SLOW_PDF)];
  const results = await Promise.all([
    ...Array.from({ length: 6 }, (_, index) => web.fetch(`${url}/${index}`, { timeout: 800 })),
    web.fetch(url, { signal: AbortSignal.timeout(400) }),
  ]);
  expect(results.map(({ reason }) => reason)).toEqual([...Array(6).fill('timeout'), 'cancelled']);
  expect((await web.fetch(await servePdf(buildTextPdf('Still here.')))).markdown).toContain('Still here.');
});

test('a worker prints nothing, ignores the flags of its host and does not keep it alive', async () => {
  // PDF.js logs a warning for the missing font.
  const url = await servePdf(buildTextPdf('Quiet.', { font: 'missing' }));
  const body = `console.log((await web.fetch(url)).markdown, process.getActiveResourcesInfo().includes('MessagePort'));`;
  expect(await runLibraryScript(body, url)).toEqual({ stdout: '[PDF page 1]\n\nQuiet. false\n', stderr: '' });
});

test('close() terminates an idle worker', async () => {
  const body = `const threads = [];
    process.on('worker', (thread) => threads.push(thread));
    const countRunningThreads = () => threads.filter(({ threadId }) => threadId !== -1).length;
    await web.fetch(url);
    const countBeforeClose = countRunningThreads();
    await web.close();
    console.log(JSON.stringify([countBeforeClose, countRunningThreads()]));`;
  expect((await runLibraryScript(body, await servePdf(buildTextPdf('Idle.')))).stdout).toBe('[1,0]\n');
});

test('close() cancels a running task', async () => {
  const body = `process.once('worker', () => web.close());
    console.log((await web.fetch(url)).reason);`;
  expect((await runLibraryScript(body, await servePdf(SLOW_PDF))).stdout).toBe('cancelled\n');
});

test.skipIf(process.platform === 'win32')('MCP converts PDFs after its working directory is deleted', async () => {
  const cwd = createTempDirectory();
  const { callTool } = await connectMcp({ cwd, env: { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' } });
  const { url } = await startServer(createFixedHandler('<p>A page.</p>'));
  expect((await callTool('web_fetch', { url })).isError).toBe(false);
  rmSync(cwd, { recursive: true });
  for (const text of ['First document.', 'Second document.']) {
    const { content } = await callTool('web_fetch', { url: await servePdf(buildTextPdf(text)) });
    expect(content[0].text).toContain(text);
  }
});

test('a task that exceeds the memory limit fails with too_large, and the host survives', async () => {
  const { json } = await runCli(['extract', '-', '--json'], { stdin: OVERSIZED_HTML });
  expect(json.reason).toBe('too_large');
});

test.each([
  ['a PDF is converted', buildTextPdf('Small enough.'), [], { markdown: expect.stringContaining('Small enough.') }],
  ['the timeout applies', SLOW_PDF, ['--timeout', '400'], { reason: 'timeout' }],
  ['a page that exhausts the heap does not crash the host', OVERSIZED_HTML, [], { reason: 'too_large' }],
])('with a small --max-old-space-size, %s', async (_name, stdin, flags, expected) => {
  const env = { NODE_OPTIONS: '--max-old-space-size=160' };
  expect((await runCli(['extract', '-', '--json', ...flags], { stdin, env })).json).toMatchObject(expected);
});

test('verify fails with too_large if indexing a source exhausts the memory of its worker', async () => {
  const text = Array.from({ length: 800_000 }, (_, index) => `Key ${index}.`).join(' ');
  const { url } = await startServer(createFixedHandler(text, 'text/plain'));
  const body = `const { id } = await web.fetch(url);
    const { status, reason } = await web.verify('Key 7 is in the list [' + id + '].');
    console.log(status, reason);`;
  expect((await runLibraryScript(body, url, ['--max-old-space-size=96'])).stdout).toBe('could_not_look too_large\n');
});
