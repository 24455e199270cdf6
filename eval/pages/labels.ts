// Derives a training label and a sample weight for each block, from a page's labeled text or snippets.

import { countOccurrences, type LabeledPage, normalizeText, splitWords } from './corpus.ts';

export interface BlockLabel {
  /** From 0 (boilerplate) to 1 (content). */
  label: number;
  weight: number;
}

interface CommonSequence {
  pageStart: number;
  labelStart: number;
  length: number;
}

const MIN_MATCH_WORDS = 3;

/** Every maximal sequence of at least `MIN_MATCH_WORDS` words that is in both lists, longest first. */
function findCommonSequences(pageWords: string[], labelWords: string[]): CommonSequence[] {
  const getTrigram = (words: string[], index: number): string =>
    `${words[index]} ${words[index + 1]} ${words[index + 2]}`;
  const labelIndexes = new Map<string, number[]>();
  for (let index = 0; index + MIN_MATCH_WORDS <= labelWords.length; index++) {
    const indexes = labelIndexes.getOrInsert(getTrigram(labelWords, index), []);
    if (indexes.length < 40) indexes.push(index);
  }
  const sequences: CommonSequence[] = [];
  for (let pageStart = 0; pageStart + MIN_MATCH_WORDS <= pageWords.length; pageStart++) {
    for (const labelStart of labelIndexes.get(getTrigram(pageWords, pageStart)) ?? []) {
      if (pageStart && labelStart && pageWords[pageStart - 1] === labelWords[labelStart - 1]) continue;
      let length = MIN_MATCH_WORDS;
      while (pageStart + length < pageWords.length && pageWords[pageStart + length] === labelWords[labelStart + length])
        length++;
      sequences.push({ pageStart, labelStart, length });
    }
  }
  return sequences.sort((a, b) => b.length - a.length);
}

/** Per block: the fraction of its words that are in the label. Each label word is aligned to at most one page word. */
function computeLabeledShares(blocks: string[][], labelWords: string[]): number[] {
  const pageWords = blocks.flat();
  const [isPageWordUsed, isLabelWordUsed] = [new Uint8Array(pageWords.length), new Uint8Array(labelWords.length)];
  for (const { pageStart, labelStart, length } of findCommonSequences(pageWords, labelWords)) {
    const isUnused = (offset: number): boolean =>
      !isPageWordUsed[pageStart + offset] && !isLabelWordUsed[labelStart + offset];
    const offsets = Array.from({ length }, (_, offset) => offset).filter(isUnused);
    if (offsets.length < MIN_MATCH_WORDS) continue;
    for (const offset of offsets) isPageWordUsed[pageStart + offset] = isLabelWordUsed[labelStart + offset] = 1;
  }
  let blockEnd = 0;
  const shares = blocks.map(({ length }) => {
    blockEnd += length;
    return isPageWordUsed.subarray(blockEnd - length, blockEnd).filter(Boolean).length / (length || 1);
  });
  // Short blocks, and blocks that the label rewords, count if they are near content and their words are unaligned.
  const unusedCounts = countOccurrences(labelWords.filter((_, index) => !isLabelWordUsed[index]));
  for (const radius of [1, 2, 4]) {
    blocks.forEach((words, index) => {
      const isNearContent = shares.slice(Math.max(0, index - radius), index + radius + 1).some((share) => share > 0.5);
      if ((shares[index] as number) > 0.5 || !isNearContent) return;
      const matches = words.filter((word) => (unusedCounts.get(word) ?? 0) > 0);
      if (!matches.length || matches.length < 0.8 * words.length) return;
      for (const word of matches) unusedCounts.set(word, (unusedCounts.get(word) ?? 0) - 1);
      shares[index] = matches.length / words.length;
    });
  }
  return shares;
}

/**
 * Some labels are truncated partway through a long page or thread. Returns the inclusive range of later blocks whose
 * markup is like that of the labeled prose, and which therefore must not be trained on as boilerplate.
 */
function findUnlabeledRange(blocks: string[][], pathHashes: number[], shares: number[]): [number, number] {
  const proseIndexes = blocks.flatMap((words, index) => (words.length >= 12 ? index : []));
  const labeledIndexes = proseIndexes.filter((index) => (shares[index] as number) > 0.8);
  const labeledCounts = countOccurrences(labeledIndexes.map((index) => pathHashes[index]));
  const lastLabeled = labeledIndexes.at(-1) ?? -1;
  const similar = proseIndexes.filter(
    (index) => index > lastLabeled && (labeledCounts.get(pathHashes[index]) ?? 0) >= 3,
  );
  return [lastLabeled + 1, similar.length >= 6 ? (similar.at(-1) as number) : -1];
}

function labelFromText(blocks: string[][], pathHashes: number[], labelWords: string[]): BlockLabel[] {
  const shares = computeLabeledShares(blocks, labelWords);
  const [firstUnlabeled, lastUnlabeled] = findUnlabeledRange(blocks, pathHashes, shares);
  const alignedWords = blocks.reduce((sum, words, index) => sum + words.length * (shares[index] as number), 0);
  // A page gets little weight if most of its label is not found in it.
  const confidence = labelWords.length ? Math.min(1, alignedWords / labelWords.length / 0.7) ** 2 : 0;
  const scale = alignedWords + 0.15 * blocks.flat().length + 30;
  return blocks.map(({ length }, index) => {
    const isUsable = length && (index < firstUnlabeled || index > lastUnlabeled);
    const weight = isUsable ? (confidence * Math.min(length + 2, scale / 4)) / scale : 0;
    return { label: Math.min(1, (shares[index] as number) * 1.1), weight };
  });
}

function labelFromSnippets(blocks: string[][], page: LabeledPage): BlockLabel[] {
  const blockTexts = blocks.map((words) => words.join(''));
  const findContainingBlocks = (snippet: string): number[] => {
    const normalized = normalizeText(snippet);
    return blockTexts.flatMap((text, index) => (normalized && text.includes(normalized) ? index : []));
  };
  const contentIndexes = (page.with ?? [])
    .map(findContainingBlocks)
    .flatMap((indexes) => (indexes.length === 1 ? indexes : []));
  const [first, last] = [Math.min(...contentIndexes), Math.max(...contentIndexes)];
  // Long paragraphs between two content snippets are also content.
  const labels = blocks.map(({ length }, index) =>
    index >= first && index < last && length > 25
      ? { label: 1, weight: 0.1 / (last - first) }
      : { label: 0, weight: 0 },
  );
  for (const indexes of (page.without ?? []).map(findContainingBlocks))
    for (const index of indexes) labels[index] = { label: 0, weight: 0.07 / indexes.length };
  for (const index of contentIndexes) labels[index] = { label: 1, weight: 0.07 };
  return labels;
}

export function labelBlocks(blockTexts: string[], pathHashes: number[], page: LabeledPage): BlockLabel[] {
  const blocks = blockTexts.map(splitWords);
  return page.text === undefined
    ? labelFromSnippets(blocks, page)
    : labelFromText(blocks, pathHashes, splitWords(page.text));
}
