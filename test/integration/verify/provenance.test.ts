import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { CallContext } from '../../../src/core/call-context.ts';
import { closeRuntime, createRuntime } from '../../../src/tools/create-runtime.ts';
import { verifyAnswer } from '../../../src/verify/verify.ts';
import { createVerifyFixture, POOL_PAGE } from './mock-site.ts';

const POOL_URL = 'http://site.test/pool';
const buildClaim = (seconds) => `The default idle timeout is ${seconds} seconds`;
const DATE = String.raw`\d{4}-\d\d-\d\d`;

/** Saves `versions` of one source in order, and verifies a claim that cites it. */
async function verifyAgainstVersions(versions, seconds, options = {}) {
  const runtime = createRuntime(resolveConfig({}), {});
  onTestFinished(() => closeRuntime(runtime));
  const source = { url: POOL_URL, title: null, published: null, via: 'direct', kind: 'page' };
  for (const version of versions) await runtime.sources.saveSource({ ...source, ...version }, 'public');
  const [id] = await runtime.sources.listRecentIds();
  const answer = `${buildClaim(seconds)} [${id}].`;
  return CallContext.run(50_000, {}, (call) => verifyAnswer({ answer, ...options }, runtime, call));
}

test.each([false, true])('a fetched page outranks its snippet (snippet read last: %s)', async (isSnippetLast) => {
  const versions = [{ kind: 'snippet', text: `${buildClaim(90)}.` }, { text: POOL_PAGE }];
  const result = await verifyAgainstVersions(isSnippetLast ? versions.toReversed() : versions, 90);
  expect(result).toMatchObject({ ok: false, claims: [{ verdict: 'mismatch', problems: [{ found: '30 seconds' }] }] });
});

test('a claim from an archived copy has the date and a link to the capture', async () => {
  const versions = [{ via: 'archive', text: POOL_PAGE, archivedAt: '2018-05-04T03:02:01.000Z' }];
  const result = await verifyAgainstVersions(versions, 30, { strict: true, writeLinks: true });
  const link = expect.stringContaining(`https://web.archive.org/web/20180504030201/${POOL_URL}#:~:text=`);
  const problems = [{ message: expect.stringContaining('archived on 2018-05-04') }];
  expect(result).toMatchObject({ linked: link, claims: [{ verdict: 'outdated', failed: true, link, problems }] });
});

test('a claim that only an earlier version supports is outdated, until the page reverts', async () => {
  const { web, pages, verifyWithIds } = await createVerifyFixture();
  const fetchVersion = (page) => {
    pages['/pool'] = page;
    return web.fetch(POOL_URL, { noCache: true });
  };
  await fetchVersion(POOL_PAGE.replace('30 seconds', '90 seconds'));
  const answer = `${buildClaim(30)} [POOL]. ${buildClaim(90)} [POOL].`;
  const message = expect.stringMatching(new RegExp(`earlier version of the page, read on ${DATE}`));
  expect(await verifyWithIds(answer)).toMatchObject({
    ok: true,
    claims: [{ verdict: 'outdated', problems: [{ message }] }, { verdict: 'supported' }],
  });
  expect((await verifyWithIds(answer, { strict: true })).ok).toBe(false);
  await fetchVersion(POOL_PAGE);
  expect((await verifyWithIds(answer)).claims).toMatchObject([{ verdict: 'supported' }, { verdict: 'outdated' }]);
});

test('reading one section does not outdate the rest of the page', async () => {
  const { web, verifyWithIds } = await createVerifyFixture();
  expect((await web.fetch(`${POOL_URL}#limits`)).section).toBeTruthy();
  expect((await verifyWithIds(`${buildClaim(30)} [POOL].`)).claims).toMatchObject([{ verdict: 'supported' }]);
});

test('a page that a fetch found to be gone is outdated, and fails with the fetch option', async () => {
  const { web, pages, verifyWithIds } = await createVerifyFixture();
  const answer = `${buildClaim(30)} [POOL].`;
  pages['/pool'] = 410;
  await web.fetch(POOL_URL, { noCache: true });
  const problems = [{ message: expect.stringMatching(new RegExp(`no longer existed on ${DATE}`)) }];
  expect((await verifyWithIds(answer)).claims).toMatchObject([{ verdict: 'outdated', problems }]);
  expect(await verifyWithIds(answer, { fetch: true })).toMatchObject({
    ok: false,
    claims: [{ verdict: 'unread_url', problems: [expect.not.objectContaining({ foundIn: expect.anything() })] }],
  });
  pages['/pool'] = POOL_PAGE;
  expect((await verifyWithIds(answer, { fetch: true })).claims).toMatchObject([{ verdict: 'supported' }]);
});
