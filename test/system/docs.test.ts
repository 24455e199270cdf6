// Runs the commands and examples of the docs and of --help against mock servers, and follows their links.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parseSettingsFile } from '../../src/config/settings-file.ts';
import { COMMANDS } from '../../src/hosts/cli/command-registry.ts';
import { buildTarball, buildZip } from '../support/archives.ts';
import { CLI_PATH, createCleanEnv, createTempDirectory } from '../support/cli.ts';
import { startIsolatedNetwork } from '../support/isolated-network.ts';
import { startRegistry } from '../support/package-project.ts';
import { buildPdf, drawText } from '../support/pdf.ts';
import { runProcess, writeFixture } from '../support/processes.ts';

const network = await startIsolatedNetwork();
const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const readText = (path) => readFileSync(path, 'utf8');
const CODE_BLOCK = /^(`{3,})(\w*)\n(.*?)^\1$/gms;
const findCodeBlocks = (language) =>
  PAGES.flatMap((page) =>
    [...readText(page).matchAll(CODE_BLOCK)]
      .filter(([, , tag]) => language.test(tag))
      .map(([, , , code]) => [page, code]),
  );

const SENTENCE = 'Backpressure starts when write returns false, at the highWaterMark. The idle timeout is 90 seconds.';
const HTML = `<title>Guide</title><h1>Guide</h1>${`<p>${SENTENCE}</p>`.repeat(600)}`;
const PDF = buildPdf(
  Array.from({ length: 12 }, (_, page) => drawText(72, 400, `The training data has ${'many '.repeat(page)}rows.`)),
);
const GITHUB_ISSUE = {
  html_url: 'https://github.com/example/pool/issues/1',
  title: 'Idle timeout',
  body: SENTENCE,
  number: 1,
  state: 'open',
  comments: 0,
  created_at: '2026-01-01T00:00:00Z',
  updated_at: '2026-01-01T00:00:00Z',
};
const ARCHIVES = {
  'docs.zip': buildZip({ 'guide/install.md': SENTENCE }),
  'release.tar.gz': await buildTarball({ 'docs/install.md': SENTENCE }, ''),
};
const OPENAPI = {
  openapi: '3.1.0',
  info: { title: 'Pets', version: '1' },
  paths: {
    '/pets': { get: { summary: 'List pets' } },
    '/subscription': { delete: { summary: 'Cancel a subscription' } },
  },
};
const KY_CHANGELOG = '## 1.14.0\n\n- Add hooks.\n\n## 0.33.3\n\n- Fix retries.\n';
const KY_RELEASES = ['0.33.3', '1.14.0'].map((version) => ({
  type: 'npm',
  name: 'ky',
  version,
  files: { 'changelog.md': KY_CHANGELOG },
}));

function handleMockRequest({ hostname, pathname }, _request, response) {
  const respondWith = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
  if (pathname === '/openapi.json') return respondWith('application/json', JSON.stringify(OPENAPI));
  if (hostname === 'api.github.com')
    return respondWith(
      'application/json',
      JSON.stringify({ total_count: 1, incomplete_results: false, items: [GITHUB_ISSUE] }),
    );
  if (!hostname.endsWith('duckduckgo.com'))
    return pathname.endsWith('.pdf') ? respondWith('application/pdf', PDF) : respondWith('text/html', HTML);
  respondWith(
    'text/html',
    ['nodejs.org', 'react.dev', 'github.com']
      .map((host) => `<a class="result__a" href="https://${host}/guide">Guide</a>`)
      .join(''),
  );
}

/** A home with the files that examples name, the package, and a PATH with none of this machine's own agent hosts. */
function createExampleEnvironment() {
  const home = createTempDirectory();
  const answer = 'The idle timeout is 90 seconds ([guide](https://example.com/guide)).\n';
  const files = { 'saved.html': HTML, 'paper.pdf': PDF, 'answer.md': answer, 'draft.md': answer, 'README.md': answer };
  for (const [name, content] of Object.entries({ ...files, ...ARCHIVES })) writeFixture(join(home, name), content);
  for (const project of ['.', 'services/api'])
    writeFixture(join(home, project, 'package.json'), { dependencies: { ky: '1.14.0' } });
  writeFixture(join(home, 'node_modules/ky/package.json'), { name: 'ky', version: '1.14.0' });
  writeFixture(
    join(home, 'node_modules/ky/readme.md'),
    `# ky\n\nA request has a default timeout of 10 seconds and a retry limit of 2.\n`,
  );
  writeFixture(join(home, 'node_modules/ky/changelog.md'), KY_CHANGELOG);
  mkdirSync(join(home, 'bin'));
  symlinkSync(process.execPath, join(home, 'bin/node'));
  symlinkSync(CLI_PATH, join(home, 'bin/lookglass'));
  symlinkSync(resolve('.'), join(home, 'node_modules/lookglass'));
  network.handle = handleMockRequest;
  return {
    cwd: home,
    env: createCleanEnv(home, { PATH: join(home, 'bin'), LOOKGLASS_BROWSER_PATH: '/usr/lib/chromium/chromium' }),
  };
}

// One at a time: unbundled, a library may `require` an ES module that a concurrent import is still loading.
const helpExamples = await Array.fromAsync(Object.entries(COMMANDS), async ([name, { loadCommand }]) =>
  (await loadCommand()).examples.map((args) => `lookglass ${name} ${args}`),
);
const documented = findCodeBlocks(/^sh$/).flatMap(([, code]) => code.split('\n'));
const lines = [...documented, ...helpExamples.flat()].filter((line) => /(^|[|=]\S* )lookglass [a-z-]/.test(line));

/** Commands that change the machine, wait for a person or never end have their own tests; here their flags must be real. */
const INTERACTIVE_COMMAND = /lookglass (install|serve|mcp|trust)\b([^#]*)/;

test.each([...new Set(lines)])('%s', async (line) => {
  const [, name, rest] = line.match(INTERACTIVE_COMMAND) ?? [];
  const processOptions = createExampleEnvironment();
  const runShell = (script) => runProcess('/bin/bash', ['-c', script], processOptions);
  if (name) {
    const help = (await runShell(`lookglass ${name} --help`)).stdout;
    const words = rest.split(' ').filter((word, index) => word.startsWith('--') || (name === 'install' && index === 1));
    return expect(words.filter((word) => !help.includes(word))).toEqual([]);
  }
  processOptions.env.npm_config_registry = `${(await startRegistry(KY_RELEASES)).url}/npm/`;
  const id = JSON.parse((await runShell('lookglass fetch example.com/guide --json')).stdout).id;
  const { code, stdout, stderr } = await runShell(line.replace(/\bs\d\w{6}\b/, id));
  expect({ code, stdout, stderr }).toMatchObject({ code: line.includes('doctor') ? expect.toBeOneOf([0, 3]) : 0 });
});

test('the commands of the README transcript print the output that it shows', async () => {
  const [[, transcript]] = findCodeBlocks(/^console$/);
  const processOptions = createExampleEnvironment();
  cpSync('node_modules/smol-toml', join(processOptions.cwd, 'node_modules/smol-toml'), { recursive: true });
  writeFixture(join(processOptions.cwd, 'package.json'), { dependencies: { 'smol-toml': '*' } });
  symlinkSync('/bin/grep', join(processOptions.cwd, 'bin/grep'));
  let actual = '';
  for (const [line, command] of transcript.matchAll(/^\$ (.*)\n/gm))
    actual += line + (await runProcess('/bin/bash', ['-c', command], processOptions)).stdout;
  expect(actual).toBe(transcript);
});

test.each(findCodeBlocks(/^(js|ts)$/))('the program in %s runs', async (_page, code) => {
  const processOptions = createExampleEnvironment();
  // The variables that a short example assumes.
  const preamble = `import * as all from 'lookglass'; Object.assign(globalThis, all, { web: all.createWeb(), markdown: '${SENTENCE}', html: '<p>Text</p>' });`;
  writeFileSync(join(processOptions.cwd, 'example.mjs'), `${preamble}\n${code}`);
  expect(await runProcess(process.execPath, ['example.mjs'], processOptions)).toMatchObject({ code: 0, stderr: '' });
});

test.each(findCodeBlocks(/^jsonc?$/).filter(([, code]) => !/mcpServers|"permissions"/.test(code)))(
  'the settings in %s are valid',
  (page, code) => {
    expect(parseSettingsFile(Buffer.from(code), page)).not.toEqual({});
  },
);

test.each(PAGES)('the links in %s resolve', (page) => {
  const listAnchors = (path) =>
    (readText(path).match(/^#+ .*/gm) ?? []).map((line) =>
      line
        .toLowerCase()
        .replace(/^#+ |[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const prose = readText(page)
    .replace(CODE_BLOCK, '')
    .replace(/`[^`\n]*`/g, '');
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !listAnchors(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the generated tables are up to date', async () => {
  expect(await runProcess(process.execPath, ['scripts/docs.ts', '--check'])).toMatchObject({ code: 0 });
});
