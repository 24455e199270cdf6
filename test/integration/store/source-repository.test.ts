import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { MemoryStore } from '../../../src/store/memory-store.ts';
import { openStore } from '../../../src/store/open-store.ts';
import { computeSourceId, SourceRepository } from '../../../src/store/source-repository.ts';
import { createTempDirectory } from '../../support/cli.ts';

const url = 'https://site.test/guide';
const id = computeSourceId(new URL(url));

function createRepository(storeSetting, storeDir = createTempDirectory()) {
  const store = openStore(resolveConfig({ store: storeSetting, storeDir }));
  const sources = new SourceRepository(store, new MemoryStore(1e6));
  onTestFinished(() => Promise.all([sources.close(), store.close()]));
  const page = { url, title: 'Guide', published: null, via: 'direct', kind: 'page' };
  const savePage = (text, overrides, visibility = 'public') =>
    sources.saveSource({ ...page, text, ...overrides }, visibility);
  const readTexts = async (sourceId = id) =>
    Promise.all((await sources.getSource(sourceId)).value.versions.map(({ hash }) => sources.getText(hash)));
  return { store, sources, savePage, readTexts };
}

afterEach(() => vi.useRealTimers());

describe.each(['memory', 'files'])('with store: %s', (storeSetting) => {
  test('stores each version once, newest first', async () => {
    const { sources, savePage, readTexts } = createRepository(storeSetting);
    for (const text of ['one', 'two', 'two']) await savePage(text);
    expect(await readTexts()).toEqual(['two', 'one']);
    expect((await sources.getSource(id)).value).toMatchObject({ format: 1, url, versions: [{ via: 'direct' }, {}] });
  });

  test('stores the text under the id of an alias, and strips the fragment from the URL', async () => {
    const { sources, savePage, readTexts } = createRepository(storeSetting);
    await savePage('one', { url: `${url}#part`, aliases: ['https://old.test/'] });
    expect(await readTexts(computeSourceId(new URL('https://old.test/')))).toEqual(['one']);
    expect((await sources.getSourceUrl(id)).value).toBe(url);
  });

  test('stores only the URL of a hit without text', async () => {
    const { store, savePage } = createRepository(storeSetting);
    await savePage(undefined, { kind: 'snippet', via: 'brave' });
    expect(JSON.parse(await store.get('sources', id))).toEqual({ format: 1, url, versions: [] });
    expect((await store.getUsage()).texts.entries).toBe(0);
  });

  test('loses no version under concurrent writers', async () => {
    const { savePage, readTexts } = createRepository(storeSetting);
    const texts = Array.from({ length: 12 }, (_, index) => `text ${index}`);
    await Promise.all(texts.map((text) => savePage(text)));
    expect((await readTexts()).sort()).toEqual(texts.sort());
  });

  test('does not let snippets displace a page', async () => {
    const { savePage, readTexts } = createRepository(storeSetting);
    await savePage('the page');
    for (let index = 0; index < 60; index++) await savePage(`snippet ${index}`, { kind: 'snippet' });
    expect(await readTexts()).toHaveLength(51);
    expect(await readTexts()).toContain('the page');
  });

  test('writes nothing for a repeated text, unless it was evicted', async () => {
    const { store, savePage, readTexts } = createRepository(storeSetting);
    await savePage('one');
    const setSpy = vi.spyOn(store, 'set');
    await savePage('one');
    expect(setSpy).not.toHaveBeenCalled();
    await store.clear('texts');
    await savePage('one');
    expect(await readTexts()).toEqual(['one']);
  });

  test('expires a source 30 days after it was last saved', async () => {
    const { sources, savePage, readTexts } = createRepository(storeSetting);
    const advanceDays = (days) => vi.setSystemTime(Date.now() + days * 86_400_000);
    await savePage('one');
    advanceDays(20);
    await savePage('one');
    advanceDays(20);
    expect(await readTexts()).toEqual(['one']);
    advanceDays(11);
    expect(await sources.getSource(id)).toEqual({ ok: true, value: undefined });
  });

  test('replaces a corrupt record, but not a record in a later format', async () => {
    const { store, sources, savePage, readTexts } = createRepository(storeSetting);
    await store.set('sources', id, '{"form', 60_000);
    expect(await sources.getSource(id)).toMatchObject({ ok: false, reason: 'store' });
    await savePage('one');
    expect(await readTexts()).toEqual(['one']);
    await store.set('sources', id, '{"format":2}', 60_000);
    await savePage('two');
    expect(await store.get('sources', id)).toBe('{"format":2}');
  });

  test('returns private versions without storing them, and hides all versions from other tenants', async () => {
    const { store, sources, savePage, readTexts } = createRepository(storeSetting);
    await savePage('private', {}, 'private');
    await savePage('public');
    expect(await readTexts()).toEqual(['private', 'public']);
    expect((await store.getUsage()).texts.entries).toBe(1);
    expect(await sources.forTenant('other').getSource(id)).toEqual({ ok: true, value: undefined });
  });
});

test('retries a write after an outage, until the repository is closed', async () => {
  const storeDir = join(createTempDirectory(), 'a-file');
  writeFileSync(storeDir, '');
  const [open, closed] = [createRepository('files', storeDir), createRepository('files', storeDir)];
  await closed.savePage('discarded');
  await open.savePage('retried');
  closed.sources.close();
  rmSync(storeDir);
  expect(await open.sources.getSource(id)).toMatchObject({ ok: false, reason: 'store' });
  expect((await open.sources.getSourceUrl(id)).value).toBe(url);
  await expect.poll(() => open.readTexts(), { timeout: 10_000 }).toEqual(['retried']);
});
