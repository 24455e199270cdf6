import { expect, test } from 'vitest';
import { SourceIndexer } from '../../../src/verify/source-indexer.ts';

const SOURCE = { id: 'guide', url: null, versions: [] };

function getIndex(cache, tenantId, hash, text = 'The pool holds 12 connections.') {
  const indexer = new SourceIndexer(cache, tenantId);
  const index = indexer.getIndex(SOURCE, { hash, text, title: null, published: null });
  indexer.trimCache();
  return index;
}

test('reuses a cached index for the same tenant only', () => {
  const cache = new Map();
  const firstIndex = getIndex(cache, 'alice', 'a');
  expect(getIndex(cache, 'alice', 'a')).toBe(firstIndex);
  expect(getIndex(cache, 'bob', 'a')).not.toBe(firstIndex);
});

test('evicts the least recently used index above 8 million characters', () => {
  const cache = new Map();
  const longText = '\n'.repeat(3_000_000);
  const [firstIndex, secondIndex] = ['a', 'b', 'a', 'c'].map((hash) => getIndex(cache, '', hash, longText));
  expect([...cache.values()].map((index) => [index === firstIndex, index === secondIndex])).toEqual([
    [true, false],
    [false, false],
  ]);
});
