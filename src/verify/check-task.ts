import { createSuccess } from '../core/result.ts';
import type { WorkerTask } from '../core/worker-pool.ts';
import type { AnswerCheck, AnswerCheckInput } from './check-answer.ts';
import { isLoadedSource } from './loaded-source.ts';
import type { SourceSearchInput } from './other-sources.ts';
import type { SentenceIndexCache } from './source-indexer.ts';

/** Indexing more text, or checking more claim text, would block the event loop for over 100 ms. */
const MAX_INLINE_SOURCE_CHARS = 600_000;
const MAX_INLINE_CLAIM_CHARS = 10_000;

type CheckTaskInput = { tenantId: string } & (AnswerCheckInput | SourceSearchInput);

const countChars = (items: { text?: string | undefined }[]): number =>
  items.reduce((total, { text = '' }) => total + text.length, 0);

function shouldOffload(input: CheckTaskInput): boolean {
  if (countChars(input.claims) > MAX_INLINE_CLAIM_CHARS) return true;
  // Every cited source is indexed, but most candidates are only scanned, so their lengths are not summed.
  const indexedGroups =
    'candidates' in input
      ? [
          input.candidates.filter(({ id }) => input.check.citedIds.has(id)),
          ...input.candidates.map((source) => [source]),
        ]
      : [[...input.lookups.values()].filter(isLoadedSource)];
  return indexedGroups.some(
    (sources) => countChars(sources.flatMap(({ versions }) => versions)) > MAX_INLINE_SOURCE_CHARS,
  );
}

/** Runs either CPU-bound stage of `verifyAnswer`. They share one index cache, which lives as long as the pool or worker. */
export const checkAnswerTask: WorkerTask<CheckTaskInput, AnswerCheck> = {
  name: 'checkAnswer',
  shouldOffload,
  async load() {
    const { checkAnswer } = await import('./check-answer.ts');
    const { searchOtherSources } = await import('./other-sources.ts');
    const { SourceIndexer } = await import('./source-indexer.ts');
    const cache: SentenceIndexCache = new Map();
    return (input) => {
      const indexer = new SourceIndexer(cache, input.tenantId);
      const check = 'candidates' in input ? searchOtherSources(input, indexer) : checkAnswer(input, indexer);
      indexer.trimCache();
      return createSuccess(check);
    };
  },
};
