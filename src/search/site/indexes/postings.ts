import { stemmer as stemWithPorter } from 'stemmer';
import type { PassageQuery } from '../../../passages/parse-query.ts';
import { isFillerStem } from '../../../passages/ranking/everyday-words.ts';
import { getSynonyms } from '../../../passages/ranking/programming-synonyms.ts';
import { getPageKey } from '../site-paths.ts';

/** An inverted index without counts or positions. Its lists are lines of `stem page,page`, which load faster than objects. */
export interface Postings {
  paths: string[];
  /** The number of distinct stems in each page. */
  stemCounts: number[];
  bodyLists: string;
  headingLists: string;
}

type PostingList = [stem: string, pageNumbers: number[]];

/** A page's chance to contain a word grows with this power of its length. */
const LENGTH_EXPONENT = 0.6;
const HEADING_STRENGTH = 1.5;
const SYNONYM_STRENGTH = 0.4;
/** What a word is worth even if every page has it. */
const BASE_SURPRISE = 0.3;

export function buildPostings(paths: string[], bodyLists: PostingList[], headingLists: PostingList[]): Postings {
  const stemCounts = paths.map(() => 1);
  for (const [, pageNumbers] of bodyLists)
    for (const page of pageNumbers) stemCounts[page] = (stemCounts[page] ?? 0) + 1;
  const formatLists = (lists: PostingList[]): string =>
    `\n${lists.map(([stem, pageNumbers]) => `${stem.toLowerCase().replace(/\s/g, '')} ${pageNumbers}\n`).join('')}`;
  return { paths, stemCounts, bodyLists: formatLists(bodyLists), headingLists: formatLists(headingLists) };
}

/** Scans `lists` once for `allStems`, and returns a function that gives the pages with any of some of them. */
function createPageLookup(lists: string, allStems: string[]): (stems: string[]) => Set<number> {
  const pattern = new RegExp(`\n(${allStems.map(RegExp.escape).join('|')}) ([\\d,]+)`, 'g');
  const matchesByStem = Map.groupBy(lists.matchAll(pattern), ([, stem]) => stem);
  return (stems) =>
    new Set(
      stems
        .flatMap((stem) => matchesByStem.get(stem) ?? [])
        .flatMap(([, , pages = '']) => pages.split(',').map(Number)),
    );
}

/** Scores pages by the query's words that they contain. A word counts less in a long page, which has most words. */
export function scorePostings(
  { paths, stemCounts, bodyLists, headingLists }: Postings,
  { terms }: PassageQuery,
): Map<string, number> {
  const scores = new Float64Array(paths.length);
  const meanStemCount = stemCounts.reduce((sum, count) => sum + count, 0) / paths.length;
  const words = terms
    .filter(({ stem, isMinor }) => !isMinor && !isFillerStem(stem, terms.length))
    .map(({ text, stem, rarity }) => {
      const word = text.toLowerCase().replace(/^\W+/, '');
      // Sphinx stems with Porter before version 9, and with Porter2 since. Other languages may match unstemmed.
      const synonymStems = getSynonyms(stem).flatMap((synonym) => [synonym, stemWithPorter(synonym)]);
      return { rarity, stems: [word, stem, stemWithPorter(word)], synonymStems };
    });
  const allStems = words.flatMap(({ stems, synonymStems }) => [...stems, ...synonymStems]);
  const findInBody = createPageLookup(bodyLists, allStems);
  const findInHeadings = createPageLookup(headingLists, allStems);
  for (const { rarity, stems, synonymStems } of words) {
    const inHeading = findInHeadings(stems);
    const inPage = findInBody(stems).union(inHeading);
    const withSynonym = findInBody(synonymStems).union(findInHeadings(synonymStems)).union(inPage);
    for (const page of withSynonym) {
      const pageCount = (inPage.has(page) ? inPage : withSynonym).size;
      const relativeLength = (stemCounts[page] ?? 0) / meanStemCount;
      // The surprise of finding the word in a page of this length.
      const chance = 1 - (1 - pageCount / (paths.length + 1)) ** (relativeLength ** LENGTH_EXPONENT);
      const strength = inHeading.has(page) ? HEADING_STRENGTH : inPage.has(page) ? 1 : SYNONYM_STRENGTH;
      scores[page] = (scores[page] ?? 0) + strength * (0.5 + rarity) * (BASE_SURPRISE - Math.log(chance));
    }
  }
  return new Map(paths.map((path, page) => [getPageKey(path), scores[page] ?? 0]));
}
