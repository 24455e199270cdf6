// The files in cases/format-v1 were written by commit 4fdee47. Do not regenerate them with a later build.
import { hash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createWeb, loadConfig } from '../../../src/index.ts';
import { MemoryStore } from '../../../src/store/memory-store.ts';
import { SourceRepository } from '../../../src/store/source-repository.ts';
import { SqliteStore } from '../../../src/store/sqlite/sqlite-store.ts';
import { createTempDirectory } from '../../support/cli.ts';

const FIXTURES = join(import.meta.dirname, '../../cases/format-v1');
const PAGE_ID = 's5tpx4mw';
const PAGE_TEXTS = [30, 90].map(
  (days) => `# Key rotation\n\nSigning keys rotate every ${days} days. The café’s key is named 語😀.`,
);

// Hours after the fixtures were written, so that they never expire.
beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2027-01-09T00:00:00Z') }));
afterEach(() => vi.useRealTimers());

function copyFixture(name, directory = createTempDirectory()) {
  cpSync(join(FIXTURES, name), directory, { recursive: true });
  return directory;
}

function openRepository(directory) {
  const store = new SqliteStore(directory);
  onTestFinished(() => store.close());
  return { store, sources: new SourceRepository(store, new MemoryStore(1e6)) };
}

async function readSourceTexts(sources, id) {
  return Promise.all((await sources.getSource(id)).value.versions.map((version) => sources.getText(version.hash)));
}

test('citations of v1 sources can be verified', async () => {
  const web = createWeb({ store: 'files', storeDir: copyFixture('store') });
  onTestFinished(() => web.close());
  const answer = `Signing keys rotate every 30 days [${PAGE_ID}]. The invoice total is 420 euros [invoice-7].`;
  expect((await web.verify(answer)).claims).toMatchObject([{ verdict: 'supported' }, { verdict: 'supported' }]);
});

test('every source, version and text is migrated, and only foreign files remain', async () => {
  const directory = copyFixture('store');
  writeFileSync(join(directory, 'v1/texts', `${'a'.repeat(32)}.x.tmp`), 'an interrupted write');
  writeFileSync(join(directory, 'v1/cache/notes.txt'), 'not ours');
  const { store, sources } = openRepository(directory);
  expect(await readSourceTexts(sources, PAGE_ID)).toEqual(PAGE_TEXTS);
  expect(await readSourceTexts(sources, 'invoice-7')).toEqual(['The invoice total is 420 euros.']);
  expect(await sources.listRecentIds()).toEqual(['invoice-7', PAGE_ID]);
  expect(await store.getUsage()).toMatchObject({ sources: { entries: 2 }, texts: { entries: 3 } });
  expect(readdirSync(join(directory, 'v1'), { recursive: true })).toEqual(['cache', join('cache', 'notes.txt')]);
});

test('a corrupt v1 record stays unreadable rather than unknown', async () => {
  const directory = copyFixture('store');
  writeFileSync(join(directory, 'v1/sources', hash('sha256', PAGE_ID).slice(0, 32)), '');
  const { sources } = openRepository(directory);
  expect(await sources.getSource(PAGE_ID)).toMatchObject({ ok: false, reason: 'store' });
  expect(await readSourceTexts(sources, 'invoice-7')).toHaveLength(1);
});

test('a record that exists in both formats retains the versions of both', async () => {
  const directory = createTempDirectory();
  const source = { url: 'http://site.test/keys', title: null, published: null, via: 'direct', kind: 'page' };
  await openRepository(directory).sources.saveSource({ ...source, text: 'newest' }, 'public');
  for (let round = 0; round < 2; round++) {
    const { sources } = openRepository(copyFixture('store', directory));
    expect(await readSourceTexts(sources, PAGE_ID)).toEqual(['newest', ...PAGE_TEXTS]);
  }
});

test('a failed migration deletes no source, and the v1 files are read in place', async () => {
  const directory = copyFixture('store');
  mkdirSync(join(directory, 'v1/sources', 'f'.repeat(32)));
  const { store, sources } = openRepository(directory);
  expect(await readSourceTexts(sources, PAGE_ID)).toEqual(PAGE_TEXTS);
  expect(readdirSync(join(directory, 'v1/texts'))).toHaveLength(3);
  await store.clear('texts');
  expect(readdirSync(join(directory, 'v1/texts'))).toEqual([]);
});

test('a v1 settings file and trust record take effect', () => {
  const [configHome, cwd] = [copyFixture('config'), createTempDirectory()];
  cpSync(join(FIXTURES, 'project/lookglass.json'), join(cwd, '.lookglass.json'));
  // A trust record is named after its project's directory, which differs in this test.
  const trustDirectory = join(configHome, 'lookglass/trust');
  const getRecordPath = (project) => join(trustDirectory, `${hash('sha256', project).slice(0, 32)}.json`);
  const record = JSON.parse(readFileSync(join(trustDirectory, readdirSync(trustDirectory)[0]), 'utf8'));
  renameSync(getRecordPath(dirname(record.path)), getRecordPath(cwd));
  expect(loadConfig({ cwd, env: { HOME: configHome, XDG_CONFIG_HOME: configHome } })).toMatchObject({
    searxng: { url: expect.stringContaining('http://127.0.0.1:8888') },
    limits: { store: 50_000_000 },
    blockedDomains: ['example.org'],
    timeout: 9000,
  });
});
