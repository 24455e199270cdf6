import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MemoryStore } from '../../../src/store/memory-store.ts';
import { defineSizeLimitTests, defineStoreTests } from '../../support/store-suite.ts';

defineStoreTests(() => new MemoryStore(2 ** 30));
defineSizeLimitTests((maxBytes) => new MemoryStore(maxBytes));

test.each([40, 3000])('estimates the memory of slices of %d two-byte characters', (valueLength) => {
  const args = ['--expose-gc', join(import.meta.dirname, 'programs/measure-memory.ts'), 4e6, valueLength];
  const { measuredBytes, estimatedBytes } = JSON.parse(execFileSync(process.execPath, args));
  expect(measuredBytes / estimatedBytes).toBeGreaterThan(0.5);
  expect(measuredBytes / estimatedBytes).toBeLessThan(1.3);
});

test('close releases the entries', async () => {
  const store = new MemoryStore(1e6);
  await store.set('texts', 'key', 'value', 60_000);
  await store.close();
  expect(await store.get('texts', 'key')).toBeUndefined();
});
