// Compares an extractor's markdown with a page's labels.

import { countOccurrences, type LabeledPage, normalizeText, splitWords } from './corpus.ts';

type PrecisionRecall = [precision: number, recall: number];

export interface PageScore {
  /** Per snippet: whether the markdown contains it. */
  expectedSnippets: boolean[];
  unexpectedSnippets: boolean[];
  /** The remaining fields are set only for pages with labeled text. */
  pageType?: string;
  wordF1?: number;
  fourGrams?: PrecisionRecall;
  codeBlocksKept?: boolean[];
}

const FENCE = /^[\s>]*(?:[-*+]\s+|\d+\.\s+)?(`{3,}|~{3,})/;
const LINK_TARGET = /\((?:[^()\s]|\([^()\s]*\))*(?:\s+"[^"]*")?\)/.source;
export const MARKDOWN_SYNTAX = new RegExp(
  `^\\s*(?:\`\`\`|~~~).*$|!\\[[^\\]]*\\]${LINK_TARGET}|\\]${LINK_TARGET}|\\\\(?=[^\\w\\s]|_)`,
  'gm',
);

const computeMean = (values: (number | boolean)[]): number =>
  values.reduce<number>((sum, value) => sum + Number(value), 0) / values.length;
const computeF1 = (precision: number, recall: number): number => (2 * precision * recall) / (precision + recall) || 0;
const buildFourGrams = (words: string[]): string[] =>
  words.slice(0, Math.max(1, words.length - 3)).map((_, index) => words.slice(index, index + 4).join(' '));

function compareMultisets(actual: string[], expected: string[]): PrecisionRecall {
  if (!actual.length || !expected.length) return actual.length === expected.length ? [1, 1] : [0, 0];
  const expectedCounts = countOccurrences(expected);
  let sharedCount = 0;
  for (const [item, count] of countOccurrences(actual)) sharedCount += Math.min(count, expectedCounts.get(item) ?? 0);
  return [sharedCount / actual.length, sharedCount / expected.length];
}

export function listFencedLines(markdown: string): string[] {
  let openFence = '';
  return markdown.split('\n').filter((line) => {
    const fence = FENCE.exec(line)?.[1];
    if (!fence?.startsWith(openFence)) return openFence !== '';
    openFence = openFence ? '' : fence;
    return false;
  });
}

/** For each multi-line `pre` that is part of `labelText`: whether all its lines are lines inside a fence. */
function checkCodeBlocks(html: string, labelText: string, markdown: string): boolean[] {
  const fencedLines = new Set(listFencedLines(markdown).map(normalizeText));
  const label = normalizeText(labelText);
  return [...html.matchAll(/<pre\b[^>]*>(.*?)<\/pre>/gis)].flatMap(([, source = '']) => {
    const lines = source
      .split(/\n|<br\b[^>]*>/i)
      .map((line) => normalizeText(line.replace(/<[^>]*>|&#?\w+;/g, '')))
      .filter(Boolean);
    return lines.length > 1 && label.includes(lines.join('')) ? [lines.every((line) => fencedLines.has(line))] : [];
  });
}

export function scorePage(page: LabeledPage, markdown: string): PageScore {
  const words = splitWords(markdown.replace(MARKDOWN_SYNTAX, '').replaceAll('<br>', ' '));
  const text = words.join('');
  const checkSnippets = (snippets: string[] = []): boolean[] =>
    snippets.map((snippet) => text.includes(normalizeText(snippet)));
  const snippetScore = { expectedSnippets: checkSnippets(page.with), unexpectedSnippets: checkSnippets(page.without) };
  if (page.text === undefined) return snippetScore;
  const labelWords = splitWords(page.text);
  return {
    ...snippetScore,
    pageType: page.type,
    wordF1: computeF1(...compareMultisets(words, labelWords)),
    fourGrams: compareMultisets(buildFourGrams(words), buildFourGrams(labelWords)),
    codeBlocksKept: checkCodeBlocks(page.html, page.text, markdown),
  };
}

/** Aggregate metrics by name, without those for which the pages have no labels. */
export function summarizeScores(scores: PageScore[]): Record<string, number> {
  const computeWordF1 = (subset: PageScore[]): number => computeMean(subset.flatMap((score) => score.wordF1 ?? []));
  const computeGramMean = (side: 0 | 1): number =>
    computeMean(scores.flatMap((score) => score.fourGrams?.[side] ?? []));
  const expectedSnippets = scores.flatMap((score) => score.expectedSnippets);
  const truePositives = expectedSnippets.filter(Boolean).length;
  const falsePositives = scores.flatMap((score) => score.unexpectedSnippets).filter(Boolean).length;
  const metrics: Record<string, number> = { f1: computeWordF1(scores) };
  for (const pageType of new Set(scores.flatMap((score) => score.pageType ?? []).sort()))
    metrics[pageType] = computeWordF1(scores.filter((score) => score.pageType === pageType));
  metrics.gramF1 = computeF1(computeGramMean(0), computeGramMean(1));
  metrics.codeKept = computeMean(scores.flatMap((score) => score.codeBlocksKept ?? []));
  metrics.snippetF1 = computeF1(truePositives / (truePositives + falsePositives), computeMean(expectedSnippets));
  return Object.fromEntries(Object.entries(metrics).filter(([, value]) => value));
}
