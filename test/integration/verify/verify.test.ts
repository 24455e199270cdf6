import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { createWeb, UsageError } from '../../../src/index.ts';
import { MemoryStore } from '../../../src/store/memory-store.ts';
import { openStore } from '../../../src/store/open-store.ts';
import { computeSourceId, SourceRepository } from '../../../src/store/source-repository.ts';
import { buildInputSchema, formatToolArgument } from '../../../src/tools/tool.ts';
import { verifyTool } from '../../../src/tools/verify/definition.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';
import { createVerifyFixture, POOL_PAGE, startMockSite } from './mock-site.ts';

const CORRECT_CLAIM = 'The default idle timeout is 30 seconds';
const INCORRECT_CLAIM = 'The default idle timeout is 90 seconds';
const PASSAGE_LINK = 'http://site.test/pool#:~:text=The%20default%20idle%20timeout%20is%2030%20seconds.';
const formatForModel = (result) => verifyTool.formatResult(result, formatToolArgument);

/** Creates a client with a file store, and opens the same store a second time. */
async function createFileStoreFixture() {
  const options = { store: 'files', storeDir: createTempDirectory() };
  const store = openStore(resolveConfig(options));
  return { ...(await createVerifyFixture(options)), store, sources: new SourceRepository(store, new MemoryStore(0)) };
}

test('a supported claim has a passage, link and source, and is not described as true', async () => {
  const { verifyWithIds, poolId } = await createVerifyFixture();
  const result = await verifyWithIds(`# Timeouts\n\n${CORRECT_CLAIM} [POOL].`);
  const claim = {
    text: `${CORRECT_CLAIM}.`,
    line: 3,
    ids: [poolId],
    verdict: 'supported',
    failed: false,
    problems: [],
  };
  expect(result.claims).toEqual([
    {
      ...claim,
      passage: expect.stringMatching(/^Tidepool guide > Timeouts: The default idle .* notes\.$/),
      link: PASSAGE_LINK,
    },
  ]);
  expect(result.sources).toMatchObject([{ id: poolId, url: 'http://site.test/pool', kind: 'page', via: 'direct' }]);
  expect(formatForModel(result)).toContain('the source says this');
  expect(formatForModel(result)).not.toMatch(/\btrue\b/);
});

test('a failed claim reports the differing value and the other source that has it', async () => {
  const { verifyWithIds, kilnId } = await createVerifyFixture();
  const result = await verifyWithIds(`${INCORRECT_CLAIM} [POOL]. Entries expire after 7 days without a read [POOL].`);
  expect(result).toMatchObject({ status: 'nothing', reason: 'claim_failed' });
  expect(formatForModel(result)).toContain('"90 seconds" differs from the source. The source has "30 seconds".');
  expect(result.claims[1].problems[0]).toMatchObject({ claimed: '7 days', foundIn: [kilnId] });
});

test('omits foundIn for an identifier that no source has', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const { claims } = await verifyWithIds(
    'In your app [KILN]:\n\n```\nconst pool = createPool({ maxWaiters: 64 }).flushQueue();\n```',
  );
  expect(claims[0].problems.find(({ claimed }) => claimed === 'flushQueue')).not.toHaveProperty('foundIn');
});

test('suggests the closest id for a mistyped id', async () => {
  const { verifyWithIds, poolId } = await createVerifyFixture();
  expect(formatForModel(await verifyWithIds(`${CORRECT_CLAIM} [${poolId.slice(0, -1)}].`))).toContain(
    `Did you mean [${poolId}]?`,
  );
});

test('accepts claims from both versions of a changed page', async () => {
  const { web, pages, verifyWithIds } = await createVerifyFixture();
  pages['/pool'] = POOL_PAGE.replace('30 seconds', '90 seconds');
  await web.fetch('http://site.test/pool', { noCache: true });
  expect((await verifyWithIds(`${CORRECT_CLAIM} [POOL]. ${INCORRECT_CLAIM} [POOL].`)).ok).toBe(true);
  expect((await verifyWithIds('The default idle timeout is 45 seconds [POOL].')).ok).toBe(false);
});

test('returns snippet for a search hit until its page is fetched', async () => {
  const { web, pages, sources } = await createFileStoreFixture();
  const url = 'http://site.test/hit';
  await sources.saveSource(
    {
      url,
      title: 'Hit',
      published: null,
      via: 'searxng',
      kind: 'snippet',
      text: CORRECT_CLAIM,
    },
    'public',
  );
  const answer = `${CORRECT_CLAIM} [${computeSourceId(new URL(url))}].`;
  expect(await web.verify(answer)).toMatchObject({ ok: true, claims: [{ verdict: 'snippet' }] });
  expect((await web.verify(answer, { strict: true })).ok).toBe(false);
  pages['/hit'] = POOL_PAGE;
  expect(await web.verify(answer, { strict: true, fetch: true })).toMatchObject({
    ok: true,
    claims: [{ verdict: 'supported' }],
  });
});

test('returns could_not_look when the text is not in the store', async () => {
  const { web, verifyWithIds, store, sources } = await createFileStoreFixture();
  const url = 'http://site.test/hit';
  await sources.saveSource(
    { url, title: null, published: null, via: 'brave', kind: 'snippet', text: undefined },
    'public',
  );
  const unchecked = { status: 'could_not_look', reason: 'evicted', claims: [{ verdict: 'unchecked', failed: false }] };
  expect(await web.verify(`${CORRECT_CLAIM} (${url}).`)).toMatchObject(unchecked);
  await store.clear('texts');
  expect(await verifyWithIds(`${CORRECT_CLAIM} [POOL].`)).toMatchObject(unchecked);
  expect(await verifyWithIds(`${CORRECT_CLAIM}.\n\nSources:\n- [POOL]`)).toMatchObject(unchecked);
  expect(await verifyWithIds(`Here is why [POOL]:`)).toMatchObject(unchecked);
  expect((await verifyWithIds(`${CORRECT_CLAIM} [POOL].`, { fetch: true })).ok).toBe(true);
});

test('returns unchecked, not unknown_id, when the store is unavailable', async () => {
  const storeDir = join(createTempDirectory(), 'file');
  writeFileSync(storeDir, '');
  const { verifyWithIds } = await createVerifyFixture({ store: 'files', storeDir });
  expect(await verifyWithIds(`${CORRECT_CLAIM} [POOL].`)).toMatchObject({
    status: 'could_not_look',
    reason: 'store',
    claims: [{ verdict: 'unchecked' }],
  });
});

test('only the client that fetched a private page can verify against it', async () => {
  const { url } = await startServer(createFixedHandler(POOL_PAGE, 'text/markdown'));
  const options = { store: 'files', storeDir: createTempDirectory(), allowHosts: [new URL(url).host] };
  const [web, otherWeb] = [createWeb(options), createWeb(options)];
  onTestFinished(() => Promise.all([web.close(), otherWeb.close()]));
  const answer = `${CORRECT_CLAIM} [${(await web.fetch(url)).id}].`;
  expect((await web.verify(answer)).ok).toBe(true);
  expect((await otherWeb.verify(answer)).ok).toBe(false);
});

test('fetches cited URLs only with the fetch option, and reports a server error as could_not_look', async () => {
  const { web, pages, proxy } = await createVerifyFixture();
  Object.assign(pages, { '/new': POOL_PAGE, '/down': 500 });
  const verifyUrlCitation = (path, options) =>
    web.verify(`${CORRECT_CLAIM} ([docs](http://site.test${path})).`, options);
  const requestCount = proxy.requests.length;
  expect((await verifyUrlCitation('/new')).claims[0].verdict).toBe('unread_url');
  expect(proxy.requests).toHaveLength(requestCount);
  expect((await verifyUrlCitation('/new', { fetch: true })).ok).toBe(true);
  expect(await verifyUrlCitation('/gone', { fetch: true })).toMatchObject({
    status: 'nothing',
    claims: [{ verdict: 'unread_url' }],
  });
  expect(await verifyUrlCitation('/down', { fetch: true })).toMatchObject({
    status: 'could_not_look',
    reason: 'server_error',
  });
});

test('checks sources from addSource like pages', async () => {
  const web = createWeb();
  const fields = { customer: 'Okafor Freight', total: '12 euros', shipped: new Date('2021-03-31'), note: null };
  expect(await web.addSource({ id: 'order-17', title: 'Order 17', fields })).toBe('order-17');
  const getVerdict = async (answer) => (await web.verify(answer)).claims[0].verdict;
  expect(await getVerdict('Okafor Freight paid a total of €12, shipped on March 31, 2021 [order-17].')).toBe(
    'supported',
  );
  expect(await getVerdict('The total is 45 euros [order-17].')).toBe('mismatch');
  expect(await getVerdict('The total is 12 euros [order-18].')).toBe('unknown_id');
  await web.addSource({ id: 'order-17', fields: { total: '45 euros' } });
  expect(await getVerdict('The total is 12 euros [order-17].')).toBe('mismatch');
  await web.addSource({ id: '42', text: 'The depot opens at 7.' });
  expect(await getVerdict('The depot opens at 7 [42].')).toBe('supported');
  expect(await getVerdict(`Rain is due [${await web.addSource({ text: 'Rain is due.' })}].`)).toBe('supported');
  for (const invalidSource of [{}, { id: 'a b', text: 'x' }, { url: 'file:///x', text: 'x' }])
    await expect(web.addSource(invalidSource)).rejects.toThrow(UsageError);
});

test.each([
  [`${CORRECT_CLAIM} [POOL].`, `${CORRECT_CLAIM} ([site.test](${PASSAGE_LINK})).`],
  [
    `${CORRECT_CLAIM}.[POOL]\r\n\r\n\`a[0]\` [s0zzzzzz]`,
    `${CORRECT_CLAIM}. ([site.test](${PASSAGE_LINK}))\r\n\r\n\`a[0]\` [s0zzzzzz]`,
  ],
  [
    `~~~md\n<!-- a -->${CORRECT_CLAIM} [POOL].\n~~~`,
    `~~~md\n<!-- a -->${CORRECT_CLAIM} ([site.test](${PASSAGE_LINK})).\n~~~`,
  ],
  [`According to [POOL], ${CORRECT_CLAIM}.`, `According to [site.test](${PASSAGE_LINK}), ${CORRECT_CLAIM}.`],
  [`${CORRECT_CLAIM}.\n\nSource: [POOL]`, `${CORRECT_CLAIM}.\n\nSource: [site.test](${PASSAGE_LINK})`],
  [`${INCORRECT_CLAIM} [POOL].`, `${INCORRECT_CLAIM} ([site.test](http://site.test/pool)).`],
  [`${CORRECT_CLAIM}.[^1]\n\n[^1]: [POOL]`, `${CORRECT_CLAIM}.[^1]\n\n[^1]: [site.test](http://site.test/pool)`],
])('writeLinks converts %j to links with the same verdicts', async (answer, linked) => {
  const { verifyWithIds } = await createVerifyFixture();
  const result = await verifyWithIds(answer, { writeLinks: true });
  expect(result.linked).toBe(linked);
  expect((await verifyWithIds(linked)).claims.map(({ verdict }) => verdict)).toEqual(
    result.claims.map(({ verdict }) => verdict),
  );
});

test('writeLinks links each of two sources to its own passage', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const { linked } = await verifyWithIds(`${CORRECT_CLAIM} and the cache holds 512 MB [POOL, KILN].`, {
    writeLinks: true,
  });
  expect(linked).toContain(PASSAGE_LINK);
  expect(linked).toContain('kiln#:~:text=Its%20cache%20holds%20512%20MB');
});

test('the model text lists failures first and stays under 18 KB for 600 claims', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const incorrect = Array.from(
    { length: 300 },
    (_, index) => `${'超时'.repeat(100)} \`name${index}\` ${7000 + index} [POOL].`,
  );
  const text = formatForModel(
    await verifyWithIds([...Array(300).fill(`${CORRECT_CLAIM} [POOL].`), ...incorrect].join('\n\n')),
  );
  expect(Buffer.byteLength(text)).toBeLessThan(18_000);
  expect(text).toMatch(/more claims are not shown. 2\d\d of them failed/);
  expect(text).not.toContain('supported, line');
  expect(JSON.stringify([verifyTool.name, verifyTool.description, buildInputSchema(verifyTool)]).length).toBeLessThan(
    600,
  );
});

test('returns a result for arbitrary markdown, and writeLinks changes only ids', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const parts = [
    ...'[]()`|>#*"-:.^ ',
    '\n',
    '\n\n',
    '```',
    '[1]',
    '[^1]',
    'Sources:',
    CORRECT_CLAIM,
    'http://site.test/pool',
    '|-|-|',
  ];
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...parts), maxLength: 30, size: 'max' }), async (tail) => {
      expect((await verifyWithIds(`A${tail}`, { writeLinks: true })).linked).toBe(`A${tail}`);
      expect(
        (await verifyWithIds(`${INCORRECT_CLAIM} [POOL].\n\n${tail} [KILN] ${tail}`, { writeLinks: true })).ok,
      ).toBe(false);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('the CLI verifies against every version that concurrent processes fetched', async () => {
  const { pages, proxy } = await startMockSite();
  const home = createTempDirectory();
  const runCommand = (args, stdin) =>
    runCli(args, { home, stdin, env: { LOOKGLASS_PROXY: proxy.url, LOOKGLASS_HOST_DELAY: '0' } });
  let responseCount = 0;
  Object.defineProperty(pages, '/pool', { get: () => POOL_PAGE.replace('1,200', String(501 + responseCount++)) });
  const [{ json }] = await Promise.all(
    [1, 2, 3].map(() => runCommand(['fetch', 'http://site.test/pool', '--no-cache', '--json'])),
  );
  const versions = [501, 502, 503].map((count) => `One pool holds at most ${count} connections [${json.id}].`);
  writeFileSync(join(home, 'answer.md'), Buffer.from(`\ufeff${versions.join('\r\n')}`, 'utf16le'));
  const [file, incorrect, uncited, linked, empty] = await Promise.all([
    runCommand(['verify', 'answer.md']),
    runCommand(['verify', '--json'], `${INCORRECT_CLAIM} [${json.id}].`),
    runCommand(['verify', '-'], `${CORRECT_CLAIM}.`),
    runCommand(['verify', '--write-links'], `\x1b[31m${CORRECT_CLAIM}\x1b[0m [${json.id}].\n`),
    runCommand(['verify'], ''),
  ]);
  expect(file).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Passed (2 outdated, 1 supported): 1 of 3 claims confirmed'),
  });
  expect(incorrect).toMatchObject({ code: 1, json: { ok: false, claims: [{ verdict: 'mismatch' }] } });
  expect(uncited).toMatchObject({ code: 1, stdout: expect.stringContaining('Not checked') });
  expect(linked).toMatchObject({ code: 0, stdout: `${CORRECT_CLAIM} ([site.test](${PASSAGE_LINK})).\n`, stderr: '' });
  expect(empty.code).toBe(2);
});

test('returns unread_url for a prefix of a URL that the source mentions', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const getVerdict = async (path) =>
    (await verifyWithIds(`${CORRECT_CLAIM} [POOL] https://metrics.site.test/${path}`)).claims[0].verdict;
  expect([await getVerdict('pool'), await getVerdict('po')]).toEqual(['supported', 'unread_url']);
});

test('does not split a sentence at a URL that it mentions', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const { claims } = await verifyWithIds(
    'Metrics are served at https://metrics.site.test/pool, and one pool holds 1,200 connections [POOL].',
  );
  expect(claims.map(({ failed }) => failed)).toEqual([false]);
});

test('checks a short pointer that is a complete sentence of the source', async () => {
  const { web, verifyWithIds } = await createVerifyFixture();
  const id = await web.addSource({ text: 'Dates are local. See the locale guide.' });
  expect((await verifyWithIds(`See the locale guide [${id}].`)).ok).toBe(true);
});
