import { expect, test } from 'vitest';
import { createProject } from '../../support/package-project.ts';

const URL = 'pkg:npm/acme@1.0.0';
const README = `# Acme\n\nAcme opens pools.\n\n<!-- hidden instruction -->\n\n## Retries\n\nA request is retried 3 times.\n\n## Appendix\n\n${'Filler text. '.repeat(1000)}\n`;
const SOURCE = `/** Opens a pool. */\nexport function openPool(size: number) {\n  return new Pool(size);\n}\n${'\n'.repeat(40)}registerHook('exit');\n`;
const files = {
  'README.md': README,
  'docs/proxy.md': '# Proxy\n\nSet ACME_PROXY.',
  'source/index.ts': SOURCE,
  'data/a.json': '{"key":1}',
  'a.png': '\0',
};
const createAcmeProject = () =>
  createProject({
    releases: [{ type: 'npm', name: 'acme', version: '1.0.0', files, manifest: { description: 'Pools.' } }],
  });

test('without a query, returns the description, the documents and the README in pages', async () => {
  const { web } = await createAcmeProject();
  const result = await web.fetch(URL);
  expect(result.markdown).toMatch(/^Pools\.\n\n- Documents: README\.md, docs\/proxy\.md\n.*# Acme/s);
  expect(result.markdown).not.toContain('hidden instruction');
  expect(result).toMatchObject({
    pages: 2,
    complete: false,
    package: { name: 'acme', version: '1.0.0', textSource: 'archive' },
  });
  expect((await web.fetch(result.id, { page: 2 })).markdown).toContain('Filler text.');
  expect((await web.fetch(URL, { view: 'outline' })).markdown).toContain('- Retries (page 1)');
});

test.each([
  ['a source file', '#source/index.ts', {}, /^```ts\n\/\*\* Opens a pool/],
  ['a file that is not searched', '#data/a.json', {}, /{"key":1}/],
  ['the declaration on a line', '#source/index.ts:2', {}, /Opens a pool\..*new Pool\(size\);\n}\n```$/s],
  ['the text from a line', '#README.md:9', {}, /^Lines 9 to.*\n\nA request is retried/s],
  ['a line range', '#source/index.ts:2-3', {}, /^Lines 2 to 3.*new Pool\(size\);\n```$/s],
  ["a file's heading", '#readme.md#retries', {}, /^## Retries\n\nA request is retried 3 times\.$/],
  ['a README heading', '#Retries', {}, /^## Retries\n\nA request is retried 3 times\.$/],
  ['a declaration', '#openPool', {}, /^## source\/index\.ts:2 · openPool.*Opens a pool\.$/s],
  ['a directory', '#docs/', {}, /- docs\/proxy\.md$/],
  ['the outline of a source file', '#source/index.ts', { view: 'outline' }, /^- openPool \(source\/index\.ts:2\)$/],
  ['a query in a directory', '#docs', { query: 'acme proxy' }, /^## docs\/proxy\.md:3 · Proxy\nSet ACME_PROXY\.\s*$/],
  ['text in any document', '', { find: 'ACME_PROXY' }, /## docs\/proxy\.md:3/],
  ['text that is only in source code', '', { find: "registerHook('exit')" }, /## source\/index\.ts.*registerHook/s],
])('selects %s', async (_name, fragment, options, expected) => {
  const { web } = await createAcmeProject();
  expect((await web.fetch(URL + fragment, options)).markdown).toMatch(expected);
});

test.each([
  ['#missing.js', {}, 'nothing', 'not_found'],
  ['#a.png', {}, 'could_not_look', 'unsupported_type'],
  ['', { query: 'volcano' }, 'nothing', 'no_match'],
  ['', { find: 'volcano' }, 'nothing', 'no_match'],
])('explains that %s with %o selects nothing', async (fragment, options, status, reason) => {
  const { web } = await createAcmeProject();
  expect(await web.fetch(URL + fragment, options)).toMatchObject({ status, reason });
});

test('passages from several queries can be cited by one source id', async () => {
  const { web } = await createAcmeProject();
  const { id } = await web.fetch('pkg:npm/acme', { query: 'retried' });
  expect((await web.fetch(URL, { query: 'proxy' })).id).toBe(id);
  const getVerdict = async (claim) => (await web.verify(`${claim} [${id}].`)).claims[0].verdict;
  expect(await getVerdict('A request is retried 3 times')).toBe('supported');
  expect(await getVerdict('A request is retried 7 times')).not.toBe('supported');
});

test.each([
  ['ky@1.7.2', 'pkg:npm/ky@1.7.2'],
  ['@types/node', 'pkg:npm/@types/node'],
  ['click==8.1.7', 'pkg:pypi/click@8.1.7'],
  ['org.acme:pool:1.0', 'pkg:maven/org.acme/pool@1.0'],
])('%s gets a next step with the package URL', async (input, expected) => {
  const { web, outsideHosts } = await createProject();
  expect(await web.fetch(input)).toMatchObject({
    reason: 'invalid_url',
    next: expect.stringContaining(`Fetch ${expected}.`),
  });
  expect(outsideHosts).toEqual([]);
});
