// Prints the memory use of a full store in which every key and value is a slice of a large two-byte string.
import { MemoryStore } from '../../../../src/store/memory-store.ts';

async function measureUsedBytes() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const [maxBytes, valueLength] = process.argv.slice(2).map(Number);
const store = new MemoryStore(maxBytes);
const initialBytes = await measureUsedBytes();
for (let index = 0; index < 8000; index++) {
  const page = `${index} ${'語'.repeat(10_000)}`.toLowerCase();
  await store.set('cache', page.slice(0, 30), page.slice(0, valueLength), 60_000);
}
const measuredBytes = (await measureUsedBytes()) - initialBytes;
console.log(JSON.stringify({ measuredBytes, estimatedBytes: (await store.getUsage()).cache.bytes }));
