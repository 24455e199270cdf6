import { describe, expect, test } from 'vitest';
import { readArchive } from '../../../src/extract/archive/read-archive.ts';
import { buildTarball, buildZip } from '../../support/archives.ts';

const LIMITS = { maxBytes: 100_000, maxEntries: 10 };
const selectAll = (entries) => entries;

describe.each([
  ['tar', buildTarball],
  ['zip', buildZip],
])('readArchive with a %s file', (_format, buildArchive) => {
  test('lists every file and returns the selected ones', async () => {
    const longPath = `${'directory/'.repeat(30)}é.md`;
    const archive = await buildArchive({ 'a.txt': 'first', [longPath]: 'second', empty: '' });
    const { value } = await readArchive(archive, LIMITS, (entries) => entries.slice(1));
    expect(value.entries).toEqual([
      { path: 'a.txt', size: 5 },
      { path: longPath, size: 6 },
      { path: 'empty', size: 0 },
    ]);
    expect([...value.files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()])).toEqual([
      [longPath, 'second'],
      ['empty', ''],
    ]);
  });

  test('skips links, absolute paths and parent references', async () => {
    const archive = await buildArchive({ link: { link: 'a' }, '/a': 'x', 'b/../../a': 'x', 'C:\\a': 'x', './ok': 'x' });
    const { value } = await readArchive(archive, LIMITS, selectAll);
    expect([...value.files.keys()]).toEqual(['ok']);
  });

  test.each([
    ['bytes', { large: 'x'.repeat(100_001) }],
    ['entries', Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`file${index}`, 'x']))],
  ])('refuses more %s than the limit', async (unit, files) => {
    const result = await readArchive(await buildArchive(files), LIMITS, selectAll);
    expect(result).toMatchObject({ reason: 'too_large', message: expect.stringContaining(unit) });
  });

  test('reports a truncated archive', async () => {
    const archive = await buildArchive({ a: 'text'.repeat(100) });
    expect(await readArchive(archive.subarray(0, -12), LIMITS, selectAll)).toMatchObject({ reason: 'bad_reply' });
  });
});

test('readArchive refuses a zip entry that is larger than it declares', async () => {
  const archive = buildZip({ a: 'x'.repeat(200_000) });
  archive.writeUInt32LE(10, archive.indexOf('PK\x01\x02') + 24);
  expect(await readArchive(archive, LIMITS, selectAll)).toMatchObject({ reason: 'bad_reply' });
});
