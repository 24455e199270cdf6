import { distance } from 'fastest-levenshtein';
import { findSpanIndex } from '../../text/markdown-blocks.ts';
import { foldText, hasUnspacedScript, isStopWord, scanWords, splitIdentifier, stemWord } from '../../text/terms.ts';
import type { PassageQuery } from '../parse-query.ts';
import type { Segment } from '../segments.ts';

/** The occurrences of one query term in document order, as parallel arrays. */
export interface TermOccurrences {
  segmentIndexes: number[];
  /** 1 for the term itself, less for a variant of it, and the negated similarity for a related word. */
  strengths: number[];
}

/**
 * Statistics per segment. `words`, `numbers`, `years` and `names` are token counts. `phrase`: the longest sequence of
 * query bigrams. `close`: matches within three words of another term. `lead`: 1 if the segment starts with a term.
 * `linked`: characters in link URLs.
 */
const STATISTICS = ['words', 'numbers', 'years', 'names', 'phrase', 'close', 'lead', 'linked'] as const;

export interface TermMatches {
  /** In the order of the query's `terms`. */
  occurrences: TermOccurrences[];
  statistics: Record<(typeof STATISTICS)[number], Float32Array>;
}

type WordMatch = [termIndex: number, strength: number];

interface WordAnalysis {
  matches: WordMatch[];
  /** The index of the word's stem in the query's `stems`, or -1. */
  stemIndex: number;
  category: 'numbers' | 'years' | 'names' | undefined;
}

/** Fuzzy matching compares a word with every term, so it is limited to this many distinct words per document. */
const MAX_FUZZY_WORDS = 30_000;
/** Without this limit, a query of near-duplicate terms would multiply every occurrence. */
const MAX_MATCHES_PER_WORD = 5;
const NOT_IN_LINK_URL = String.raw`(?<!\]\([^\s)]{0,200})`;
const ARABIC_PREFIX = /^(?:[وف]?(?:[بك]?ال|لل))(?=...)/;

/** Scores two different stems as forms of one word: a suffix unknown to the stemmer, a compound or a typo. */
function computeStemSimilarity(term: string, stem: string): number {
  const minLength = Math.min(term.length, stem.length);
  if (minLength < 4 || term.charCodeAt(0) < 65) return 0;
  let prefixLength = 0;
  while (prefixLength < minLength && term.charCodeAt(prefixLength) === stem.charCodeAt(prefixLength)) prefixLength++;
  if (prefixLength >= 4 && prefixLength >= 0.7 * minLength && prefixLength >= 0.5 * Math.max(term.length, stem.length))
    return prefixLength >= 5 ? 0.7 : 0.4;
  if (minLength < 5) return 0;
  if (stem.length > term.length ? stem.includes(term) : term.endsWith(stem)) return 0.5;
  const canBeTypo = prefixLength > 0 && minLength > 5 && Math.abs(term.length - stem.length) < 2;
  return canBeTypo && distance(term, stem) === 1 ? 0.5 : 0;
}

/** Maps each term's stem, its related stems, and the query's compounds and acronyms to the terms that they match. */
function buildStemIndex({ terms, text }: PassageQuery): Map<string, WordMatch[]> {
  const matchesByStem = new Map<string, WordMatch[]>();
  const addMatch = (stem: string, termIndex: number, strength: number): void => {
    if (termIndex >= 0) matchesByStem.getOrInsert(stem, []).push([termIndex, strength]);
  };
  const findTermIndex = (stem: string): number => terms.findIndex((term) => term.stem === stem);
  for (const [termIndex, { stem, related }] of terms.entries()) {
    addMatch(stem, termIndex, 1);
    for (const [other, similarity] of related) if (findTermIndex(other) < 0) addMatch(other, termIndex, -similarity);
  }
  // "data set" also matches "dataset", and "natural language processing" matches "NLP".
  const words = (foldText(text).match(/[a-z]+/g) ?? []).slice(0, 40);
  for (let first = 0; first < words.length; first++) {
    for (let count = 2; count <= 4 && first + count <= words.length; count++) {
      const phrase = words.slice(first, first + count);
      if (phrase.some(isStopWord)) break;
      const joined = count === 2 ? stemWord(phrase.join('')) : phrase.map((word) => word[0]?.toUpperCase()).join('');
      for (const word of phrase) addMatch(joined, findTermIndex(stemWord(word)), 0.8);
    }
  }
  return matchesByStem;
}

/** Returns a memoized function that matches a word of the document against the query. */
function createWordAnalyzer(query: PassageQuery): (word: string) => WordAnalysis {
  const matchesByStem = buildStemIndex(query);
  const termRoots = query.terms.map(({ stem, isLiteral }) => (isLiteral ? '' : stem.replace(ARABIC_PREFIX, '')));
  const isUnigram = termRoots.map((root) => root.length === 1 && hasUnspacedScript(root));
  const cache = new Map<string, WordAnalysis>();

  return (word) => {
    const cached = cache.get(word);
    if (cached) return cached;
    const folded = foldText(word);
    const stem = stemWord(folded);
    const matches = [...(matchesByStem.get(stem) ?? [])];
    if (word !== folded && word !== stem) matches.push(...(matchesByStem.get(word) ?? []));
    const parts = word.length < 100 && /.[A-Z\d]/.test(word) ? splitIdentifier(word) : [];
    for (const part of parts.length > 1 ? parts : [])
      for (const [term, strength] of matchesByStem.get(stemWord(foldText(part))) ?? [])
        matches.push([term, strength * 0.8]);
    const isUnderLimit = cache.size < MAX_FUZZY_WORDS;
    const root = stem.charCodeAt(0) > 0x600 ? stem.replace(ARABIC_PREFIX, '') : stem;
    for (let term = 0; isUnderLimit && term < termRoots.length; term++) {
      const termRoot = termRoots[term] ?? '';
      const isSameRoot = termRoot === root || (isUnigram[term] && root.includes(termRoot));
      const strength = isSameRoot ? 0.9 : computeStemSimilarity(termRoot, root);
      if (strength && !matches.some((match) => match[0] === term && match[1] > 0)) matches.push([term, strength]);
    }
    const isNumber = /^\d/.test(word) || /^(?:two|three|four|five|six|seven|eight|nine|ten)$/.test(folded);
    const isName = word[0] !== folded[0] && matches.length === 0 && !isStopWord(folded);
    const analysis: WordAnalysis = {
      matches: matches.sort((a, b) => b[1] - a[1]).slice(0, MAX_MATCHES_PER_WORD),
      stemIndex: query.stems.indexOf(stem),
      category: isNumber ? (/^(?:1\d|20)\d\d$/.test(word) ? 'years' : 'numbers') : isName ? 'names' : undefined,
    };
    if (isUnderLimit) cache.set(word, analysis);
    return analysis;
  };
}

/** Matches a literal term as a whole token outside link URLs. An underscore may be backslash-escaped. */
function buildLiteralPattern(literal: string): RegExp {
  const escaped = literal.split('_').map(RegExp.escape).join('\\\\?_');
  let boundaries = /\w/.test(literal) ? [literal.startsWith('.') ? '' : '(?<![\\w-])', '(?!\\w|-\\w)'] : ['', ''];
  if (/^\d[\d.]+$/.test(literal)) boundaries = ['(?<![\\d.])', '(?!\\d)'];
  // Short literals are case-sensitive: `-n` and `-N` are different flags.
  return new RegExp(boundaries.join(escaped) + NOT_IN_LINK_URL, literal.length > 3 ? 'gi' : 'g');
}

/** Collects term occurrences and word statistics in one pass over the segments. */
export function findTermMatches(markdown: string, segments: Segment[], query: PassageQuery): TermMatches {
  const analyzeWord = createWordAnalyzer(query);
  const columns = STATISTICS.map((name) => [name, new Float32Array(segments.length)]);
  const statistics = Object.fromEntries(columns) as TermMatches['statistics'];
  const occurrences = query.terms.map((): TermOccurrences => ({ segmentIndexes: [], strengths: [] }));
  const addOccurrence = (term: number, segmentIndex: number, strength: number): void => {
    occurrences[term]?.segmentIndexes.push(segmentIndex);
    occurrences[term]?.strengths.push(strength);
  };
  const stemIds = query.stems.map((stem) => query.stems.indexOf(stem));
  const queryBigrams = new Set(stemIds.map((id, index) => id * stemIds.length + (stemIds[index + 1] ?? Number.NaN)));
  let linkOffset = -1;
  segments.forEach(({ start, end }, segmentIndex) => {
    const counts = { words: 0, numbers: 0, years: 0, names: 0, phrase: 0, close: 0, lead: 0, linked: 0 };
    let [previousStem, phraseLength, lastMatchPosition, lastTerm] = [-1, 0, -9, -1];
    const countWord = (wordStart: number, wordEnd: number): void => {
      const { matches, stemIndex, category } = analyzeWord(markdown.slice(wordStart, wordEnd));
      if (category && (counts.words > 0 || category !== 'names')) counts[category]++;
      const isBigram =
        previousStem >= 0 && stemIndex >= 0 && queryBigrams.has(previousStem * stemIds.length + stemIndex);
      phraseLength = isBigram ? phraseLength + 1 : 0;
      previousStem = stemIndex;
      counts.phrase = Math.max(counts.phrase, phraseLength);
      for (const [term, strength] of matches) {
        addOccurrence(term, segmentIndex, strength);
        if (strength < 0) continue;
        if (term !== lastTerm && counts.words - lastMatchPosition <= 3) counts.close++;
        if (counts.words < 2) counts.lead = 1;
        lastMatchPosition = counts.words;
        lastTerm = term;
      }
      counts.words++;
    };
    // Link URLs are skipped, because they are not visible text.
    for (let offset = start; offset < end;) {
      if (linkOffset < offset) linkOffset = markdown.indexOf('](', offset) >>> 0;
      const textEnd = Math.min(linkOffset, end);
      scanWords(markdown, offset, textEnd, countWord);
      offset = textEnd + 2 + Math.max(0, markdown.slice(textEnd + 2, end).search(/[)\s]/));
      if (textEnd < end) counts.linked += offset - textEnd;
    }
    for (const name of STATISTICS) statistics[name][segmentIndex] = counts[name];
  });
  for (const [term, { text, isLiteral }] of query.terms.entries()) {
    for (const { index: offset } of isLiteral ? markdown.matchAll(buildLiteralPattern(text)) : []) {
      const segmentIndex = findSpanIndex(segments, offset);
      const { start = 0, end = 0 } = segments[segmentIndex] ?? {};
      if (offset >= end) continue;
      addOccurrence(term, segmentIndex, 1);
      if (offset - start < 12) statistics.lead[segmentIndex] = 1;
    }
  }
  return { occurrences, statistics };
}
