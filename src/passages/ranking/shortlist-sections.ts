import type { PassageQuery } from '../parse-query.ts';
import { isFillerStem } from './everyday-words.ts';
import { getSynonyms } from './programming-synonyms.ts';

/** A part of a document that is ranked as a whole: text under one heading, or one declaration. */
export interface Section {
  /** The headings above the text, or the name of the declaration. A match here counts more. */
  title: string;
  /** Markdown. */
  text: string;
  /** A prior that multiplies the score. Defaults to 1. */
  weight?: number;
}

export interface ShortlistedSection<S extends Section> {
  section: S;
  /** BM25, multiplied by the section's weight. */
  score: number;
  /** The fraction of the query, by term weight, that occurs in the section. */
  coverage: number;
}

export interface Shortlist<S extends Section> {
  sections: ShortlistedSection<S>[];
  /** The indexes of the query terms that occur in no section. */
  missingTerms: Set<number>;
}

/** The best values depend on the size of the document set, and on how much its headings say. */
export interface ScoringParameters {
  /** A match in the title counts as this many in the text. */
  titleFrequency: number;
  /** Below 1 if a question's rarest word is often the asker's own and not the documentation's. */
  idfExponent: number;
  relatedWordStrength: number;
  minRelatedSimilarity: number;
}

type PrefixMatch = [termIndex: number, strength: number];

// The constants were chosen on eval/packages and the development set, where nearby values score the same.
const BM25_K1 = 1.2;
const BM25_B = 0.5;
/** The section length at which BM25 applies no length correction. A constant, because most declarations are tiny. */
const REFERENCE_CHARS = 700;
const DEFAULT_PARAMETERS: ScoringParameters = {
  titleFrequency: 1.3,
  idfExponent: 0.8,
  relatedWordStrength: 0.3,
  minRelatedSimilarity: 0,
};
const SYNONYM_STRENGTH = 0.5;
const MINOR_TERM_WEIGHT = 0.25;
/** The rest of a word after a matched prefix, which makes it an inflection instead of another word. */
const SUFFIX =
  /(?:[a-z]?(?:ing|ed|ers?|ors?|able|ations?)|[eiy]?(?:s|es|d|ed|ly)?|i?(?:ons?|ve|ty|[sz](?:e[sdr]?|ers|ing|ation))|a(?:te[sd]?|ting|tors?|l|lly|nce)|e?nc[ey]|ments?|ur(?:e[sd]?|ations?|ing))(?![a-z])/y;

const isLowercase = (code: number): boolean => code >= 97 && code <= 122;
const isUppercase = (code: number): boolean => code >= 65 && code <= 90;

/** Whether a word, or a part of a camelCase identifier, starts at `offset`. */
function isWordStart(text: string, offset: number): boolean {
  const [previous, current] = [text.charCodeAt(offset - 1), text.charCodeAt(offset)];
  if (isUppercase(current)) return !isUppercase(previous) || isLowercase(text.charCodeAt(offset + 1));
  return !isLowercase(current) || !(isLowercase(previous) || isUppercase(previous));
}

/** A stem is a prefix of its inflections except for its last letter: "retri" of "retry", "cache" of "caching". */
const toPrefix = (stem: string): string => (stem.length > 3 ? stem.replace(/[ie]$/, '') : stem);

function buildPrefixTable(
  { terms, stems }: PassageQuery,
  { relatedWordStrength, minRelatedSimilarity }: ScoringParameters,
): Map<string, PrefixMatch[]> {
  const table = new Map<string, PrefixMatch[]>();
  const addPrefix = (prefix: string, termIndex: number, strength: number): void => {
    const matches = table.getOrInsert(prefix.toLowerCase(), []);
    if (!matches.some(([index]) => index === termIndex)) matches.push([termIndex, strength]);
  };
  for (const [index, { stem, text, isLiteral, isMinor, related }] of terms.entries()) {
    addPrefix(isLiteral ? stem : toPrefix(stem), index, 1);
    if (isLiteral || isMinor) continue;
    addPrefix(text, index, 1);
    for (const synonym of getSynonyms(stem))
      if (!stems.includes(synonym)) addPrefix(toPrefix(synonym), index, SYNONYM_STRENGTH);
    for (const [other, similarity] of related)
      if (similarity >= minRelatedSimilarity && other.length > 3 && !stems.includes(other))
        addPrefix(toPrefix(other), index, relatedWordStrength);
  }
  // "rolled back" also matches "rollback", and "auto increment" matches "autoincrement".
  for (const [position, stem] of stems.slice(0, -1).entries()) {
    const termIndex = terms.findIndex((term) => term.stem === stem);
    const nextStem = stems[position + 1] ?? '';
    if (termIndex < 0 || nextStem.length < 2) continue;
    addPrefix(stem + toPrefix(nextStem), termIndex, 1);
    const nextIndex = terms.findIndex((term) => term.stem === nextStem);
    if (nextIndex >= 0) addPrefix(stem + toPrefix(nextStem), nextIndex, 1);
  }
  return table;
}

/**
 * Scores sections for one query by BM25. One regular expression scans the text for prefixes of the query's words,
 * which takes less time than building an index would for the few queries that a document set gets.
 */
export class SectionScorer {
  readonly query: PassageQuery;
  readonly #parameters: ScoringParameters;
  readonly #prefixTable: Map<string, PrefixMatch[]>;
  readonly #pattern: RegExp;
  /** A section is scanned once, however often a growing set is ranked. */
  readonly #rows = new Map<Section, Float32Array | undefined>();

  constructor(query: PassageQuery, parameters: ScoringParameters = DEFAULT_PARAMETERS) {
    this.query = query;
    this.#parameters = parameters;
    this.#prefixTable = buildPrefixTable(query, parameters);
    const prefixes = [...this.#prefixTable.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(prefixes.map(RegExp.escape).join('|') || '(?!)', 'gi');
  }

  /** Returns the `count` best of `sections`. */
  shortlistSections<S extends Section>(sections: readonly S[], count: number): Shortlist<S> {
    const { terms } = this.query;
    const { idfExponent } = this.#parameters;
    const matchingRows: { section: S; values: Float32Array }[] = [];
    const sectionFrequencies = new Float32Array(terms.length);
    const missingTerms = new Set(terms.keys());
    for (const section of sections) {
      const values = this.#rows.getOrInsertComputed(section, () => this.#scanSection(section));
      if (!values) continue;
      for (let term = 0; term < terms.length; term++) {
        const strength = values[terms.length + term] ?? 0;
        sectionFrequencies[term] = (sectionFrequencies[term] ?? 0) + strength;
        if (strength > SYNONYM_STRENGTH) missingTerms.delete(term);
      }
      matchingRows.push({ section, values });
    }

    const termWeights = terms.map(({ stem, rarity, isMinor }, term) => {
      // The floor keeps a word that occurs once by chance from outweighing the rest of the query.
      const frequency = Math.max(sectionFrequencies[term] ?? 0, Math.min(3, sections.length / 20));
      const idf = Math.log(1 + (sections.length - frequency + 0.5) / (frequency + 0.5));
      return idf ** idfExponent * (isMinor || isFillerStem(stem, terms.length) ? MINOR_TERM_WEIGHT : 0.5 + rarity);
    });
    const totalWeight = termWeights.reduce((sum, weight) => sum + weight, 0);
    const scored = matchingRows.map(({ section, values }) => {
      const saturation = BM25_K1 * (1 - BM25_B + (BM25_B * section.text.length) / REFERENCE_CHARS);
      let [score, coverage] = [0, 0];
      for (let term = 0; term < terms.length; term++) {
        const frequency = values[term] ?? 0;
        const weight = (termWeights[term] ?? 0) * Math.sqrt(values[terms.length + term] ?? 0);
        score += (weight * frequency) / (frequency + saturation);
        coverage += weight / totalWeight;
      }
      return { section, score: score * (section.weight ?? 1), coverage };
    });
    return { sections: scored.sort((a, b) => b.score - a.score).slice(0, count), missingTerms };
  }

  /** Returns, per term, the occurrences weighted by strength and then the highest strength. Undefined without a match. */
  #scanSection({ title, text }: Section): Float32Array | undefined {
    const pattern = this.#pattern;
    const termCount = this.query.terms.length;
    let row: Float32Array | undefined;
    const countMatches = (field: string, frequency: number): void => {
      pattern.lastIndex = 0;
      for (let match = pattern.exec(field); match; match = pattern.exec(field)) {
        if (!isWordStart(field, match.index)) continue;
        SUFFIX.lastIndex = pattern.lastIndex;
        const isInflection = !isLowercase(field.charCodeAt(pattern.lastIndex)) || SUFFIX.test(field);
        const fit = isInflection ? 1 : match[0].length > 4 ? 0.6 : 0;
        for (const [term, strength] of (fit && this.#prefixTable.get(match[0].toLowerCase())) || []) {
          row ??= new Float32Array(2 * termCount);
          row[term] = (row[term] ?? 0) + frequency * strength * fit;
          row[termCount + term] = Math.max(row[termCount + term] ?? 0, strength * fit);
        }
      }
    };
    countMatches(title, this.#parameters.titleFrequency);
    countMatches(text, 1);
    return row;
  }
}
