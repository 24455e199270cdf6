import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI_PATH, createCleanEnv, createTempDirectory } from '../support/cli.ts';
import { startIsolatedNetwork } from '../support/isolated-network.ts';
import { buildPdf, drawText } from '../support/pdf.ts';
import { runProcess, writeFixture } from '../support/processes.ts';

const network = await startIsolatedNetwork();
const ONE_LINE_MESSAGE = /^lookglass requires Node 26 or later.* is (Node|Bun) \d[\d.]+\n$/;

function runWithRuntime(runtime, args, { home = createTempDirectory(), env } = {}) {
  const executable = `/opt/lookglass-ci/${runtime}/bin/${runtime.split('-')[0]}`;
  return runProcess(executable, args, { cwd: home, env: createCleanEnv(home, { NO_COLOR: '1', ...env }) });
}

describe.each(['node-16', 'node-20', 'node-24', 'bun-1.3'])('on %s', (runtime) => {
  const stderr = expect.stringMatching(ONE_LINE_MESSAGE);

  test.each([
    ['fetch https://site.test/', 2],
    ['mcp', 2],
    ['verify --hook', 0],
  ])('`lookglass %s` prints one line and exits with %i', async (args, code) => {
    expect(await runWithRuntime(runtime, [CLI_PATH, ...args.split(' ')])).toEqual({ code, stdout: '', stderr });
  });

  test('the library can be imported, and its functions throw', async () => {
    const script = writeFixture(
      join(createTempDirectory(), 'host.mjs'),
      `import { createWeb } from '${resolve('dist/index.js')}';
      try { createWeb(); } catch (error) { console.log(error.message); }`,
    );
    expect(await runWithRuntime(runtime, [script])).toEqual({ code: 0, stdout: stderr, stderr });
  });

  test('the Claude Code hook leaves the decision to the user', async () => {
    const result = await runWithRuntime(runtime, [resolve('dist/claude-hook.js')]);
    expect(result).toMatchObject({ code: 0, stderr });
    expect(JSON.parse(result.stdout).hookSpecificOutput.permissionDecision).toBe('ask');
  });

  test('the pi extension shows a notice and registers no tool', async () => {
    const directory = createTempDirectory();
    cpSync('dist/pi/lookglass.js', join(directory, 'extension.mjs'));
    writeFixture(join(directory, 'node_modules/@earendil-works/pi-tui/index.js'), '');
    const script = writeFixture(
      join(directory, 'host.mjs'),
      `import launch from './extension.mjs';
      await launch({ on: (event, handler) => handler({}, { ui: { notify: (message) => console.log(message) } }) });`,
    );
    expect(await runWithRuntime(runtime, [script])).toMatchObject({ code: 0, stdout: stderr });
  });
});

test('the npm scripts refuse an old Node with one line', async () => {
  expect(await runWithRuntime('node-20', [resolve('scripts/check-node.cjs')])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(ONE_LINE_MESSAGE),
  });
});

test('Bun 1.5 fetches HTML and PDF through a proxy, and caches them', async () => {
  const sentence = 'The pool holds sixteen sockets.';
  network.handle = ({ pathname }, _request, response) =>
    pathname === '/pdf'
      ? response.writeHead(200, { 'content-type': 'application/pdf' }).end(buildPdf([drawText(72, 700, sentence)]))
      : response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Pool</h1><p>${sentence}</p>`);
  const options = { home: createTempDirectory(), env: { LOOKGLASS_PROXY: network.socksUrl } };
  for (const path of ['html', 'pdf', 'html']) {
    const { stdout } = await runWithRuntime('bun-1.5', [CLI_PATH, 'fetch', `https://site.test/${path}`], options);
    expect(stdout).toContain(sentence);
  }
  expect(network.requests.map(({ viaSocks }) => viaSocks)).toEqual([true, true]);
  expect(network.lookups).toEqual([]);
});
