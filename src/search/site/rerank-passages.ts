import type { CallContext } from '../../core/call-context.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import { createReranker } from '../../models/reranker.ts';
import { excerptSection } from '../../passages/rank-sections.ts';
import type { ShortlistedSection } from '../../passages/ranking/shortlist-sections.ts';
import type { Runtime } from '../../runtime.ts';
import type { SitePassage } from './passage-list.ts';

type RankedPassage = ShortlistedSection<SitePassage>;

const RERANKED_COUNT = 24;
const RERANKED_CHARS = 700;
/** A passage that has this much of the query was found by its words, and the model would only add time. */
const SUFFICIENT_COVERAGE = 0.9;
/** The constant of reciprocal rank fusion. A small one keeps the scores of the first ranks apart. */
const FUSION_OFFSET = 6;

/** Combines the order of `passages` with the cross-encoder's. Undefined if the model is not installed or not needed. */
export async function rerankPassages(
  passages: RankedPassage[],
  query: string,
  { config, modelWorkers }: Runtime,
  call: CallContext,
): Promise<Result<RankedPassage[]> | undefined> {
  if (passages.length < 2 || (passages[0]?.coverage ?? 0) >= SUFFICIENT_COVERAGE) return undefined;
  const reranker = createReranker(query, config.language, modelWorkers, call);
  if (!reranker.ok) return undefined;
  const texts = passages.slice(0, RERANKED_COUNT).map((passage, rank) => {
    const { title, text } = passage.section;
    return { title, snippet: excerptSection(text, query, RERANKED_CHARS), passage, rank };
  });
  const reranked = await reranker.value(texts, call);
  if (!reranked.ok) return reranked;
  const fused = reranked.value.map(({ passage, rank }, modelRank) => ({
    ...passage,
    score: 1 / (FUSION_OFFSET + rank) + 1 / (FUSION_OFFSET + modelRank),
  }));
  return createSuccess(fused.sort((a, b) => b.score - a.score));
}
