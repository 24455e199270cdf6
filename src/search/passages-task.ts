import { createFailure, createSuccess } from '../core/result.ts';
import type { WorkerTask } from '../core/worker-pool.ts';
import type { TextLimit } from '../text/truncate.ts';

/** One search ranks up to five pages in a row, so this is a fifth of the length that fetch ranks on the main thread. */
const MAX_INLINE_CHARS = 200_000;

/** Returns the passages of `markdown` that match `query`, or fails with `no_match`. */
export const selectPassagesTask: WorkerTask<{ markdown: string; query: string; limit: TextLimit }, string> = {
  name: 'selectPassages',
  shouldOffload: ({ markdown }) => markdown.length > MAX_INLINE_CHARS,
  async load() {
    const { selectPassages } = await import('../passages/select-passages.ts');
    return ({ markdown, query, limit }) => {
      const content = selectPassages(markdown, query, limit)?.markdown;
      return content
        ? createSuccess(content)
        : createFailure('no_match', 'The page was read, and no passage matches the query.');
    };
  },
};
