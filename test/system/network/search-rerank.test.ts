import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { downloadModel } from '../../../src/models/install-model.ts';
import { CLI_PATH, createCleanEnv, createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import {
  getInstallDirectory,
  getPublishedDirectory,
  installModel,
  linkModelPackages,
  runInstall,
} from '../../support/models.ts';
import { runProcess, writeFixture } from '../../support/processes.ts';
import { PROVIDER_MOCKS, sendMockResponse } from '../../support/search-mocks.ts';

const web = await startIsolatedNetwork();
const getRerankerDirectory = (dataDirectory) => getInstallDirectory(dataDirectory, 'rerank');
const sharedDataDirectory = mkdtempSync(join(tmpdir(), 'lookglass-'));

beforeAll(async () => expect((await installModel('rerank', sharedDataDirectory)).code).toBe(0));
afterAll(() => rmSync(sharedDataDirectory, { recursive: true }));

const ANSWER = {
  title: 'Census',
  url: 'https://site.test/answer',
  text: 'Berlin has 3,520,031 registered inhabitants.',
};

/** The mock provider returns the answer as the last of 20 hits. */
async function runSearch(query, { dataDirectory = sharedDataDirectory, timeout = 60_000, home } = {}) {
  const text = 'Berlin is known for its museums. '.repeat(30);
  const others = Array.from({ length: 19 }, (_, n) => ({ title: 'Travel', url: `https://site.test/${n}`, text }));
  web.handle = (_url, _request, response) =>
    sendMockResponse(response, PROVIDER_MOCKS.searxng.hits([...others, ANSWER]));
  const env = { XDG_DATA_HOME: dataDirectory, LOOKGLASS_SEARXNG_URL: 'https://site.test' };
  const args = ['search', query, '--depth', 'snippets', '-n', '3', '--json', '--timeout', `${timeout}`];
  return (await runCli(args, { env, home })).json;
}

test('ranks the answer first, although its original rank exceeds maxResults', async () => {
  const { results, reranked, notes } = await runSearch('How many people live in Berlin?');
  expect([reranked, notes, results.length, results[0].url]).toEqual([true, [], 3, ANSWER.url]);
});

test("keeps the provider's order for a non-Latin query", async () => {
  expect(await runSearch('柏林有多少人口')).toMatchObject({
    reranked: false,
    notes: [expect.stringContaining('English')],
  });
});

test("keeps the provider's order if the timeout is too short for the model", async () => {
  const home = createTempDirectory();
  await runSearch('people in Berlin', { home });
  // The hits are cached, so only the model needs time.
  const result = await runSearch('people in Berlin', { home, timeout: 100 });
  expect(result).toMatchObject({ status: 'found', reranked: false, notes: [expect.stringContaining('no time left')] });
});

test('installs an ONNX file from a directory, and skips reranking if it is later corrupted', async () => {
  const dataDirectory = createTempDirectory();
  expect((await installModel('rerank', dataDirectory, getRerankerDirectory(sharedDataDirectory))).code).toBe(0);
  writeFileSync(join(getRerankerDirectory(dataDirectory), 'model.onnx'), 'damaged');
  const result = await runSearch('people in Berlin', { dataDirectory });
  expect(result).toMatchObject({ status: 'found', reranked: false, notes: [expect.stringContaining('repair')] });
});

test("runs in WebAssembly from the reranker's own directory, where version 0.1.0 installed it", async () => {
  const dataDirectory = createTempDirectory();
  cpSync(getRerankerDirectory(sharedDataDirectory), getRerankerDirectory(dataDirectory), { recursive: true });
  linkModelPackages(dataDirectory, 'wasm', 'rerank');
  const { results, reranked } = await runSearch('How many people live in Berlin?', { dataDirectory });
  expect([reranked, results[0].url]).toEqual([true, ANSWER.url]);
  const { stdout } = await runCli(['doctor'], {
    env: { XDG_DATA_HOME: dataDirectory, LOOKGLASS_SEARXNG_URL: 'https://site.test' },
  });
  expect(stdout).toMatch(/reranker.*WebAssembly.*install rerank/);
  expect(stdout).toMatch(/entailment.*Not installed/);
});

test('the native runtime writes no telemetry files and looks up no host', async () => {
  const home = createTempDirectory();
  expect((await runSearch('people in Berlin', { home })).reranked).toBe(true);
  expect(readdirSync(home, { recursive: true }).filter((path) => !/^\.cache($|\/lookglass)/.test(path))).toEqual([]);
  expect(web.lookups.filter((lookup) => !JSON.stringify(lookup).includes('site.test'))).toEqual([]);
});

test('the model runs under Bun, and its process does not keep the host alive', async () => {
  const script = `const web = (await import('${join(CLI_PATH, '../index.js')}')).createWeb({ searxng: { url: 'https://site.test' } });
    console.log((await web.search('people in Berlin', { depth: 'snippets' })).reranked);`;
  web.handle = (_url, _request, response) => sendMockResponse(response, PROVIDER_MOCKS.searxng.hits([ANSWER]));
  const env = createCleanEnv(createTempDirectory(), { XDG_DATA_HOME: sharedDataDirectory });
  expect(await runProcess('/opt/lookglass-ci/bun-1.5/bin/bun', ['-e', script], { env })).toMatchObject({
    code: 0,
    stdout: 'true\n',
  });
});

test('--remove deletes the shared runtime with the last model', async () => {
  const dataDirectory = createTempDirectory();
  linkModelPackages(dataDirectory);
  for (const name of ['rerank', 'entailment'])
    writeFixture(join(getInstallDirectory(dataDirectory, name), 'model.onnx'), '');
  const listDirectories = () => readdirSync(getInstallDirectory(dataDirectory, ''));
  await runInstall(dataDirectory, 'rerank', '--remove');
  expect(listDirectories()).toEqual(['entailment', 'model-runtime']);
  await runInstall(dataDirectory, 'entailment', '--remove');
  expect(listDirectories()).toEqual([]);
});

test('installs the WebAssembly runtime if the native one does not load', async () => {
  const dataDirectory = createTempDirectory();
  // This npm installs only onnxruntime-web, as if the native package had no binary for the platform.
  const script = `#!/bin/sh\n! grep -q onnxruntime-web package.json || ln -s ${getPublishedDirectory('wasm')}/node_modules .\n`;
  writeFileSync(join(dataDirectory, 'npm'), script, { mode: 0o755 });
  const env = { XDG_DATA_HOME: dataDirectory, PATH: `${dataDirectory}:/usr/bin:/bin` };
  const { code, stderr } = await runCli(['install', 'rerank', '--from', getRerankerDirectory(sharedDataDirectory)], {
    env,
  });
  expect([code, stderr]).toEqual([0, expect.stringContaining('Installing onnxruntime-web, which is slower')]);
});

test.each([
  ['model.onnx', 3, 'does not run'],
  ['model.safetensors', 2, 'Git LFS'],
])('rejects an invalid %s', async (name, expectedCode, expectedMessage) => {
  const [dataDirectory, modelDirectory] = [createTempDirectory(), createTempDirectory()];
  cpSync(join(getPublishedDirectory('rerank'), 'tokenizer.json'), join(modelDirectory, 'tokenizer.json'));
  writeFileSync(join(modelDirectory, name), 'version https://git-lfs.github.com/spec/v1');
  const { code, stderr } = await installModel('rerank', dataDirectory, modelDirectory);
  expect([code, stderr, existsSync(join(getRerankerDirectory(dataDirectory), 'model.onnx'))]).toEqual([
    expectedCode,
    expect.stringContaining(expectedMessage),
    false,
  ]);
});

test('downloads through the proxy, and rejects a file with the wrong checksum', async () => {
  let suffix = '';
  web.handle = (url, _request, response) => {
    const name = basename(url.pathname);
    if (url.host === 'huggingface.co') sendMockResponse(response, [302, '', { location: `https://cdn.hf.co/${name}` }]);
    else response.end(Buffer.concat([readFileSync(join(getPublishedDirectory('rerank'), name)), Buffer.from(suffix)]));
  };
  const config = resolveConfig({ searchProxy: web.socksUrl });
  expect(
    (await downloadModel('rerank', config)).value.onnx.equals(
      readFileSync(join(getRerankerDirectory(sharedDataDirectory), 'model.onnx')),
    ),
  ).toBe(true);
  expect([web.lookups, web.requests.map(({ viaSocks }) => viaSocks)]).toEqual([[], [true, true, true, true]]);
  suffix = ' ';
  expect(await downloadModel('rerank', config)).toMatchObject({ reason: 'bad_reply' });
});
