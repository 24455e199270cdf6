import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import type { WorkerPool } from '../core/worker-pool.ts';
import { isModelInstalled, isMostlyLatin, type TextPair } from './model-registry.ts';
import { runModel } from './model-task.ts';

/** Sorts search hits by descending relevance to the query. */
type Reranker = <Hit extends { title: string; snippet: string }>(
  hits: Hit[],
  call: CallContext,
) => Promise<Result<Hit[]>>;

/** The model is English-only. For other languages its order is worse than the search provider's. */
const isEnglishQuery = (query: string, language = 'en'): boolean => /^en\b/i.test(language) && isMostlyLatin(query);

/** Starts loading the model, so that it loads during the search. Fails with `unsupported` if it cannot rank `query`. */
export function createReranker(
  query: string,
  language: string | undefined,
  workers: WorkerPool,
  searchCall: CallContext,
): Result<Reranker> {
  if (!isModelInstalled('rerank'))
    return createFailure(
      'unsupported',
      'The reranker is not installed; the user can add it with `lookglass install rerank`.',
    );
  if (!isEnglishQuery(query, language)) return createFailure('unsupported', 'The reranker supports only English.');
  // A task without pairs only loads the model.
  void runModel({ name: 'rerank', pairs: [] }, workers, searchCall);
  return createSuccess(async (hits, call) => {
    const pairs = hits.map(({ title, snippet }): TextPair => [query, `${title} ${snippet}`]);
    // Half of the remaining time is reserved for the later stages of the search.
    const output = await call.withTimeout(call.getRemainingMs() / 2, (rerankCall) => {
      rerankCall.reportProgress(`Reranking ${pairs.length} results`);
      return runModel({ name: 'rerank', pairs }, workers, rerankCall);
    });
    if (!output.ok) return output;
    const scoredHits = hits.map((hit, index) => ({ hit, score: output.value.logits[index]?.[0] ?? 0 }));
    return createSuccess(scoredHits.sort((a, b) => b.score - a.score).map(({ hit }) => hit));
  });
}
