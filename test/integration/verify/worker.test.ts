import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { CallContext } from '../../../src/core/call-context.ts';
import { MemoryStore } from '../../../src/store/memory-store.ts';
import { closeRuntime, createRuntime } from '../../../src/tools/create-runtime.ts';
import { verifyAnswer } from '../../../src/verify/verify.ts';

const MANUAL_URL = 'https://site.test/manual';
const ANSWER = `[Signing keys rotate every 90 days.](${MANUAL_URL})\n\n[Signing keys rotate every 30 days.](${MANUAL_URL})`;
const FILLER = 'Nothing of note is in this paragraph of the manual.\n\n';

const createPage = (url, text) => ({ url, title: 'Manual', published: null, via: 'direct', kind: 'page', text });
const getVerdicts = ({ claims }) => claims.map(({ verdict }) => verdict);
const runVerify = (runtime, answer = ANSWER, signal = undefined, timeoutMs = 50_000) =>
  CallContext.run(timeoutMs, { signal }, (call) => verifyAnswer({ answer }, runtime, call));

/** The default `fillerCount` makes the manual long enough to be checked in a worker. */
async function createRuntimeWithManual({ visibility = 'public', fillerCount = 12_000, store = undefined } = {}) {
  const runtime = createRuntime(resolveConfig({}), { store });
  onTestFinished(() => closeRuntime(runtime));
  const text = `${FILLER.repeat(fillerCount)}Signing keys rotate every 90 days.`;
  await runtime.sources.saveSource(createPage(MANUAL_URL, text), visibility);
  return runtime;
}

test.each(['public', 'private'])('a long %s source gets the same claims as a short one', async (visibility) => {
  const result = await runVerify(await createRuntimeWithManual({ visibility }));
  expect(getVerdicts(result)).toEqual(['supported', 'mismatch']);
  expect(result.claims).toEqual((await runVerify(await createRuntimeWithManual({ fillerCount: 100 }))).claims);
});

test("finds an unknown id's claim in a long source that the answer does not cite", async () => {
  const runtime = await createRuntimeWithManual();
  const { claims } = await runVerify(runtime, 'Signing keys rotate every 90 days [s0zzzzzz].');
  const foundIn = await runtime.sources.listRecentIds();
  expect(claims).toMatchObject([{ verdict: 'unknown_id', problems: [{ foundIn }] }]);
});

test.each([
  ['timeout', () => undefined, 100],
  ['cancelled', () => AbortSignal.timeout(100), 50_000],
])('returns %s while a long source is being indexed', async (reason, createSignal, timeoutMs) => {
  const runtime = await createRuntimeWithManual({ fillerCount: 100_000 });
  const result = await runVerify(runtime, ANSWER, createSignal(), timeoutMs);
  expect(result).toMatchObject({ status: 'could_not_look', reason });
});

test('returns could_not_look if the store fails after a long source was saved', async () => {
  class FailingStore extends MemoryStore {
    get(...args) {
      return this.isFailing ? Promise.reject(new Error('unavailable')) : super.get(...args);
    }
  }
  const store = new FailingStore(10_000_000);
  const runtime = await createRuntimeWithManual({ store });
  store.isFailing = true;
  expect(await runVerify(runtime)).toMatchObject({ status: 'could_not_look', reason: 'store' });
});

test.each([
  ['alone', ''],
  ['with a long source', ANSWER],
])('a source whose write is still queued is unchecked, not unknown, when cited %s', async (_name, otherClaims) => {
  class FullStore extends MemoryStore {
    set(namespace, ...entry) {
      return this.isFull && namespace !== 'state' ? Promise.reject(new Error('full')) : super.set(namespace, ...entry);
    }
  }
  const store = new FullStore(10_000_000);
  const runtime = await createRuntimeWithManual({ store });
  store.isFull = true;
  const [url, text] = ['https://site.test/queued', 'A pool holds 16 sockets.'];
  await runtime.sources.saveSource(createPage(url, text), 'public');
  const getVerdict = async () => getVerdicts(await runVerify(runtime, `[${text}](${url})\n\n${otherClaims}`))[0];
  expect(await getVerdict()).toBe('unchecked');
  store.isFull = false;
  await expect.poll(getVerdict, { timeout: 50_000 }).toBe('supported');
});
