import { getLexiconEntry, type LexiconEntry } from '../text/lexicon.ts';
import { findIdentifiers, foldText, isStopWord, splitIdentifier, stemWord, tokenizeWords } from '../text/terms.ts';

interface QueryTerm extends LexiconEntry {
  /** The spelling in the query. */
  text: string;
  stem: string;
  /** It contains punctuation, as `--no-cache` does, and is matched verbatim instead of by stem. */
  isLiteral?: boolean;
  /** It affects ranking but is not a match by itself, such as "before". */
  isMinor?: boolean;
  /** For an identifier: the indexes of the terms for its component words. */
  partIndexes?: number[];
}

export interface PassageQuery {
  text: string;
  terms: QueryTerm[];
  /** The stem of every word in order, including stop words. */
  stems: string[];
  /** Dotted numbers, which may identify a release or a section. */
  sectionNumbers: string[];
}

const MAX_QUERY_CHARS = 2_000;
const MAX_TERMS = 100;
/** Stop words that still distinguish sentences. */
const MINOR_WORD =
  /^(?:itself|before|after|between|both|only|same|not|no|most|all|each|own|once|off|out|up|down|under|over|above|below|until|again|during|against|few|more)$/;
/** Stems that describe the kind of answer instead of the topic. They get half the weight of the most frequent word. */
const INTENT_STEM =
  /^(?:exampl|sampl|snippet|explain|describ|summar|summari|pleas|tell|show|detail|inform|page|articl|paper|mention|happen|kind)$/;

export function parsePassageQuery(queryText: string): PassageQuery {
  const text = queryText.slice(0, MAX_QUERY_CHARS);
  const tokens = tokenizeWords(text);
  const terms: QueryTerm[] = [];
  /** Returns the index of the new or existing term, or -1 if `MAX_TERMS` is reached. */
  const addTerm = (spelling: string, stem: string, flags: Pick<QueryTerm, 'isLiteral' | 'isMinor'> = {}): number => {
    const existingIndex = terms.findIndex((term) => term.stem === stem);
    if (existingIndex >= 0 || terms.length >= MAX_TERMS) return existingIndex;
    return terms.push({ text: spelling, stem, ...flags, ...getLexiconEntry(stem) }) - 1;
  };

  for (const { name } of findIdentifiers(text)) {
    if (/^v\d+\.\d/i.test(name)) continue;
    const words = name.match(/[A-Za-z\d]+/g) ?? [];
    const isLiteral = words[0] !== name;
    const term = terms[addTerm(name, isLiteral ? name : stemWord(foldText(name)), { isLiteral })];
    if (!term) continue;
    term.partIndexes = [...new Set([...words, ...words.flatMap(splitIdentifier)])]
      .filter((word) => word !== name && !isStopWord(foldText(word)))
      .map((word) => addTerm(word, stemWord(foldText(word))))
      .filter((index) => index >= 0);
  }
  const numbers = [...text.matchAll(/(?<![\w.])v?(\d+(?:\.\d+)+)/gi)];
  // A version is one literal term, because its individual components also occur in other versions.
  const versions = numbers.filter(([match, number = '']) => match !== number || number.split('.').length > 2);
  for (const [, number = ''] of versions) addTerm(number, number, { isLiteral: true });
  const isAllUppercase = text === text.toUpperCase();
  const hasOnlyStopWords = terms.length === 0 && tokens.every((token) => token.isStopWord);
  for (const { start, end, word, stem } of tokens) {
    if (versions.some(({ 0: match, index }) => start >= index && start < index + match.length)) continue;
    const spelling = text.slice(start, end);
    // Acronyms and keywords, such as WHO, HAVING and `this`, are not stop words.
    const isName = (!isAllUppercase && /^[A-Z]{2,}$/.test(spelling)) || text[start - 1] === '`';
    if (!isStopWord(word) || hasOnlyStopWords || isName) addTerm(spelling, stem);
    else if (MINOR_WORD.test(word)) addTerm(spelling, stem, { isMinor: true });
  }
  const intentTerms = terms.filter(({ stem }) => INTENT_STEM.test(stem));
  if (terms.some((term) => !term.isMinor && !intentTerms.includes(term)))
    for (const term of intentTerms) Object.assign(term, { isMinor: true, rarity: -0.25, related: [] });
  // An operator, such as `??=`, has no letters and therefore no token.
  for (const [operator] of text.matchAll(/(?<=^|[\s`])[!#$%&*+./:<=>?@^|~-]{2,4}(?=$|[\s`])/g))
    addTerm(operator, operator, { isLiteral: true });
  const sectionNumbers = numbers.map(([, number = '']) => number);
  return { text, terms, stems: tokens.map(({ stem }) => stem), sectionNumbers };
}
