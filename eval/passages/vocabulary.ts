// Prints "stem most-frequent-spelling document-frequency" for each stem of the page corpus, by descending frequency.
//   node eval/passages/vocabulary.ts | python3 eval/passages/lexicon.py
import { foldText, isStopWord, stemWord } from '../../src/text/terms.ts';
import { readCorpusPages } from './data.ts';

const stemCounts = new Map<string, number>();
const spellingCounts = new Map<string, Map<string, number>>();
for (const { text, type } of readCorpusPages()) {
  // The corpus is mostly shops and blogs, while agents mostly read documentation.
  const pageWeight = type === 'documentation' ? 4 : 1;
  const words = [...new Set(foldText(text ?? '').match(/\b[a-z]{2,20}\b/g))].filter((word) => !isStopWord(word));
  for (const [stem, spellings] of Map.groupBy(words, stemWord)) {
    stemCounts.set(stem, (stemCounts.get(stem) ?? 0) + pageWeight);
    const counts = spellingCounts.getOrInsert(stem, new Map());
    for (const spelling of spellings) counts.set(spelling, (counts.get(spelling) ?? 0) + 1);
  }
}
const sortByCount = (counts: Iterable<[string, number]> = []): [string, number][] =>
  [...counts].sort((a, b) => b[1] - a[1]);
for (const [stem, count] of sortByCount(stemCounts))
  console.log(stem, sortByCount(spellingCounts.get(stem))[0]?.[0], count);
