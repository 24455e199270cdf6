import { findSpanIndex, parseBlocks } from '../text/markdown-blocks.ts';
import { hasUnspacedScript, tokenizeWords } from '../text/terms.ts';
import { Excerpt } from './excerpt.ts';
import { fillExcerpt } from './fill-excerpt.ts';
import { type PassageQuery, parsePassageQuery } from './parse-query.ts';
import weights from './ranking/passage-weights.json' with { type: 'json' };
import { buildRankingInput, computeRelativeScores } from './ranking/score-segments.ts';
import { type Section, SectionScorer, type ShortlistedSection } from './ranking/shortlist-sections.ts';
import { type Segment, splitSegments } from './segments.ts';

export interface SectionRanking<S extends Section> {
  /** Best first. `score` is relative to the best section, which has 1. */
  sections: ShortlistedSection<S>[];
  /** The query words that occur in no section. */
  missing: string[];
}

interface RankingOptions {
  /** The number of sections to rank with the passage model. */
  count?: number;
  /** What all sections are about, such as a package's name. Those words of the query do not affect the order. */
  topic?: string;
}

/** The exponent of the passage model's probability in a section's score, in which BM25 has the exponent 1. */
const MODEL_EXPONENT = 0.06;
const WHOLE_PARAGRAPH_COUNT = 2;
const MAX_WHOLE_PARAGRAPH_CHARS = 400;
const MAX_SUMMARY_CHARS = 200;
const MIN_MODEL_SCORE = 1e-4;
/** The passage model reads this much of a section, which bounds its time when one block is very long. */
const MAX_MODEL_CHARS = 3_000;

/** Returns each section's best segment score from the model that `focus` uses, relative to the best of all. */
function scoreWithPassageModel(sections: Section[], query: PassageQuery): number[] {
  let markdown = '';
  const spans = sections.map(({ title, text }) => {
    const start = markdown.length;
    markdown += `## ${title}\n\n${text.slice(0, MAX_MODEL_CHARS)}\n\n`;
    // An unclosed code fence would make code of the following sections.
    const lastBlock = parseBlocks(`${markdown.slice(start)}end`).at(-1);
    if (lastBlock?.kind === 'code') markdown += `${/`{3,}|~{3,}/.exec(markdown.slice(start + lastBlock.start))}\n\n`;
    return { start };
  });
  const segments = splitSegments(markdown);
  const input = buildRankingInput(markdown, segments, query);
  const bestScores = sections.map(() => MIN_MODEL_SCORE);
  if (!input) return bestScores;
  computeRelativeScores(input, weights).forEach((score, row) => {
    const index = findSpanIndex(spans, segments[input.segmentIndexes[row] ?? 0]?.start ?? 0);
    bestScores[index] = Math.max(bestScores[index] ?? 0, score);
  });
  return bestScores;
}

function parseTopicQuery(queryText: string, topic: string): PassageQuery {
  const query = parsePassageQuery(queryText);
  const topicStems = new Set(tokenizeWords(topic).map(({ stem }) => stem));
  const topicTerms = query.terms.filter(({ stem }) => topicStems.has(stem));
  if (query.terms.some((term) => !term.isMinor && !topicTerms.includes(term)))
    for (const term of topicTerms) term.isMinor = true;
  return query;
}

/**
 * Ranks the sections of any number of documents: all by BM25, then the best by the passage model. Null if none matches.
 * @param search The query, or a scorer that has its own parameters or has already scanned the sections.
 */
export function rankSections<S extends Section>(
  sections: readonly S[],
  search: string | SectionScorer,
  { count = 30, topic = '' }: RankingOptions = {},
): SectionRanking<S> | null {
  const scorer = typeof search === 'string' ? new SectionScorer(parseTopicQuery(search, topic)) : search;
  const { query } = scorer;
  const shortlist = scorer.shortlistSections(sections, count);
  const identifierParts = new Set(query.terms.flatMap(({ partIndexes = [] }) => partIndexes));
  const mainTerms = [...query.terms.entries()].filter(([index, term]) => !term.isMinor && !identifierParts.has(index));
  const isFound = (index: number): boolean => !shortlist.missingTerms.has(index);
  const hasMatch = mainTerms.some(
    ([index, { partIndexes = [] }]) => isFound(index) || (partIndexes.length > 0 && partIndexes.every(isFound)),
  );
  if (!hasMatch) return null;

  const modelScores = scoreWithPassageModel(
    shortlist.sections.map(({ section }) => section),
    query,
  );
  const ranked = shortlist.sections
    .map((entry, index) => ({ ...entry, score: entry.score * (modelScores[index] ?? 0) ** MODEL_EXPONENT }))
    .sort((a, b) => b.score - a.score);
  const bestScore = ranked[0]?.score || 1;
  return {
    sections: ranked.map((entry) => ({ ...entry, score: entry.score / bestScore })),
    missing: mainTerms.flatMap(([index, { text }]) => (isFound(index) || hasUnspacedScript(text) ? [] : text)),
  };
}

/** Returns a section's text if it fits `maxChars`. Otherwise returns its best passages, or its start if only its title matches. */
export function excerptSection(text: string, queryText: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const segments = splitSegments(text);
  const excerpt = new Excerpt(text, segments);
  const input = buildRankingInput(text, segments, parsePassageQuery(queryText));
  if (input) {
    // A sentence of documentation is often qualified by the next, so the best matches come with their paragraphs.
    const scores = computeRelativeScores(input, weights);
    const bestRows = [...scores.keys()]
      .sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0))
      .slice(0, WHOLE_PARAGRAPH_COUNT);
    for (const row of bestRows) {
      const { block } = segments[input.segmentIndexes[row] ?? 0] as Segment;
      if (block.end - block.start > MAX_WHOLE_PARAGRAPH_CHARS) continue;
      excerpt.addSegments(findSpanIndex(segments, block.start), findSpanIndex(segments, block.end - 1), maxChars);
    }
  }
  // A short first sentence says what the section is about.
  if ((segments[0]?.end ?? 0) <= Math.min(MAX_SUMMARY_CHARS, maxChars / 3)) excerpt.addSegments(0, 0, maxChars);
  if (input) fillExcerpt(excerpt, input, weights, maxChars);
  else for (let index = 0; index < segments.length && excerpt.addSegments(index, index, maxChars);) index++;
  return excerpt.toString();
}
