import type { IndexReader } from './index-reader.ts';
import { loadLlmsIndex } from './llms-txt.ts';

/** Mintlify searches on its server, and publishes `llms.txt` and `llms-full.txt` for every site. */
export const mintlify: IndexReader = {
  name: 'Mintlify',
  locateIndex: (page) => (page.hasGenerator(/^Mintlify/) ? { basePath: '/' } : undefined),
  loadIndex: async (source) => (await loadLlmsIndex(source)) ?? loadLlmsIndex(source, ['.well-known/llms.txt']),
};
