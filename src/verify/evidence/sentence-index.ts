import type { Span } from '../../text/sentences.ts';
import { type ParsedUnit, parseUnits } from './structure.ts';
import { listSourceTerms, normalizeWording, type SentenceToken, type TokenizedText, tokenizeText } from './tokens.ts';

/** A table row, list item, definition, paragraph, code block or heading. */
export interface EvidenceUnit {
  kind: ParsedUnit['kind'];
  sentences: IndexedSentence[];
  /** The headings, definition term, lead-in and list items that enclose it, outermost first. */
  labels: IndexedSentence[];
  /** The term of the name that starts a list item, which all its sentences describe. */
  subject?: string | undefined;
}

/** A sentence, heading, table row or line of code. */
export class IndexedSentence implements TokenizedText {
  readonly source: SentenceIndex;
  readonly unit: EvidenceUnit;
  readonly text: string;
  readonly codeSpans: Span[];
  /** Index in `source.sentences`. */
  readonly position: number;
  /** Offset in `source.text`. */
  readonly start: number;
  /** The position of the last sentence that has this one as a label, or its own. */
  scopeEnd: number;
  #tokens: SentenceToken[] | undefined;
  #terms: Set<string> | undefined;

  constructor(source: SentenceIndex, unit: EvidenceUnit, { text, codeSpans }: ParsedUnit['lines'][number]) {
    const previous = source.sentences.at(-1);
    this.source = source;
    this.unit = unit;
    this.text = text;
    this.codeSpans = codeSpans;
    this.position = this.scopeEnd = source.sentences.length;
    this.start = previous ? previous.start + previous.text.length + 1 : 0;
  }

  /** Computed on demand, because only a few sentences are compared in detail. */
  get tokens(): SentenceToken[] {
    this.#tokens ??= tokenizeText(this).tokens;
    return this.#tokens;
  }

  get terms(): Set<string> {
    this.#terms ??= new Set(this.tokens.flatMap((token) => listSourceTerms(token, this.text)));
    return this.#terms;
  }

  /** Whether `term` names the subject of the sentences under this label. A signature's parameters do not. */
  hasLabelTerm(term: string): boolean {
    const parametersStart = this.unit.kind === 'term' ? this.text.search(/\w\(/) : -1;
    if (parametersStart < 0) return this.terms.has(term);
    return this.tokens.some(
      (token) => token.start <= parametersStart && listSourceTerms(token, this.text).includes(term),
    );
  }
}

/** Limits the work for each sentence in a huge paragraph or a deeply nested list. */
const [MAX_UNIT_SENTENCES, MAX_LABELS] = [24, 8];

/** The sentences of one source text, with an inverted index from terms to sentences. */
export class SentenceIndex {
  readonly markdown: string;
  readonly metadata: string[];
  readonly sentences: IndexedSentence[] = [];
  /** The plain text of all sentences, joined by newlines. */
  readonly text: string;
  /** Whether it has code, options or tables, as developer documentation does. */
  readonly isTechnical: boolean;
  readonly #postings = new Map<string, IndexedSentence[]>();
  #normalizedText: string | undefined;

  /** @param metadata Additional searchable strings, such as the title and publication date. */
  constructor(markdown: string, metadata: string[] = []) {
    this.markdown = markdown;
    this.metadata = metadata;
    this.isTechnical = /`[^`\n]+`|```|\s--[a-z]|\| ?:?---/.test(markdown);
    const childLabels = new Map<ParsedUnit | undefined, IndexedSentence[]>();
    for (const parsedUnit of parseUnits(markdown, metadata)) {
      const { kind, lines, parent } = parsedUnit;
      const labels = childLabels.get(parent) ?? [];
      let unit: EvidenceUnit = { kind, sentences: [], labels };
      for (const line of lines) {
        if (unit.sentences.length === MAX_UNIT_SENTENCES) unit = { kind, sentences: [], labels };
        this.#addSentence(new IndexedSentence(this, unit, line));
      }
      // The last sentence of a paragraph introduces a list, and the first of a list item says what the item is about.
      const label = unit.sentences.at(kind === 'paragraph' ? -1 : 0);
      if (label) childLabels.set(parsedUnit, [...labels, label].slice(-MAX_LABELS));
    }
    this.text = this.sentences.map(({ text }) => text).join('\n');
  }

  #addSentence(sentence: IndexedSentence): void {
    this.sentences.push(sentence);
    sentence.unit.sentences.push(sentence);
    for (const label of sentence.unit.labels) label.scopeEnd = sentence.position;
    const { tokens } = tokenizeText(sentence);
    if (sentence.unit.kind === 'item') sentence.unit.subject ??= tokens[0]?.term;
    for (const token of tokens) {
      for (const term of listSourceTerms(token, sentence.text)) {
        const postings = this.#postings.getOrInsertComputed(term, () => []);
        if (postings.at(-1) !== sentence) postings.push(sentence);
      }
    }
  }

  /** Returns the sentences that contain `term`, in order. */
  getPostings(term: string): IndexedSentence[] {
    return this.#postings.get(term) ?? [];
  }

  get normalizedText(): string {
    this.#normalizedText ??= normalizeWording(this.text);
    return this.#normalizedText;
  }
}

export const sumValues = (values: number[]): number => values.reduce((a, b) => a + b, 0);

export const countTermSentences = (sources: SentenceIndex[], term: string): number =>
  sumValues(sources.map((source) => source.getPostings(term).length));

export const hasTerm = (sources: SentenceIndex[], term: string): boolean => countTermSentences(sources, term) > 0;
