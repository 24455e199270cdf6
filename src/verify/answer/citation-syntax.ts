import { computeSourceId } from '../../store/source-repository.ts';
import { getLexiconEntry } from '../../text/lexicon.ts';
import { stemWord } from '../../text/terms.ts';
import { hasHttpScheme } from './bare-urls.ts';

/** The source id or URL that a citation refers to. */
export interface CitationTarget {
  kind: 'id' | 'url';
  /** The id or URL as written in the answer. */
  target: string;
  /** True for a URL that may be the sentence's subject, such as a development server. It need not be a source. */
  isOptional?: boolean;
}

/** The text immediately before and after a citation. */
export interface CitationContext {
  before: string;
  after: string;
}

export const USER_SOURCE_ID = /^[\p{L}\p{N}][\p{L}\p{N}_.:/-]{0,63}$/u;
/** Requires a digit as the second character, so that a word such as "settings" does not match. */
export const GENERATED_SOURCE_ID = /^s\d[\da-z]{6}$/i;
export const BRACKET_CITATION =
  /\\?[[【［〔]\[?(?<inside>[^[\]【】［］〔〕\n]{1,300}?)\\?[\]】］〕](?:(?<=\[\[[^[\]]{1,300}\])\])?/;
/** Matches `(1)` in citation position, but not in `grep(1)`, "step (1)" or "(1) stop it, and (2) start it". */
export const PARENTHESIZED_CITATION = new RegExp(
  [
    /(?<!\w(?=\()|\(|\b(?:[Oo]ption|[Ss]tep|[Ii]tem|[Cc]ase|[Ee]quation|recommend|prefer|with|for|and|or|is|to|of|in) |^|[:\n] ?)/,
    /[(（](?<round>[1-9]\d?(?:(?:, ?|[-–])\d\d?){0,9})[)）]/,
    /(?= ?(?:$|[.,;:!?|(\r\n。，；、（])| (?:and|but|while|whereas)\b|(?<=[.。][(（][\d, –-]{1,40}.))/,
  ]
    .map(({ source }) => source)
    .join(''),
);
const NUMBER_RANGE = /^(\d{1,3})(?:[-–](\d{1,3}))?$/;
const ARRAY_NAME = /(?:_\w*|\b(?:arr|array|arg[sv]|items|list|match|parts|rows?|xs?))$/;
const VALUE_PREFIX =
  /\b(?:is|are|be|to|of|as|under|the|returns?|gives?|prints?|yields?|array|list|range|interval|shape|index|e\.g\.,?)\s$|[=:]\s?$/i;

export const createIdTarget = (target: string): CitationTarget => ({ kind: 'id', target });
export const resolveTargetId = ({ kind, target }: CitationTarget): string =>
  kind === 'url' ? computeSourceId(new URL(target)) : GENERATED_SOURCE_ID.test(target) ? target.toLowerCase() : target;
export const normalizeReferenceLabel = (label: string): string => label.trim().toLowerCase();
const getIdPattern = (id: string): string => id.replace(/\d+/g, '0');

export function parseUrlTarget(target: string): CitationTarget[] {
  const url = target.replace(/^<|>$|\\(?=[!-/:-@[-`{-~])/g, '').replaceAll('&amp;', '&');
  return hasHttpScheme(url) && URL.canParse(url) ? [{ kind: 'url', target: url }] : [];
}

export const splitCitationWords = (content: string): string[] =>
  content
    .split(/[\s,;，、；]+|†.*|#\S*/)
    .map((word) => word.replace(/^\^|^(?:id|source|src|ref|cite)[:=]|^[`*]+|[`*]+$|[:.]$/gi, ''))
    .filter(Boolean);

/** Returns all possible source ids. Only a store lookup can distinguish `[row-7]` from `[optional]`. */
export function findIdCandidates(answer: string): string[] {
  const bracketedWords = [...answer.matchAll(new RegExp(BRACKET_CITATION, 'g'))].map(({ groups }) =>
    splitCitationWords(groups?.inside ?? ''),
  );
  const generatedIds = answer.match(/\bs\d[\da-z]{6}\b/g) ?? [];
  const words = new Set([...generatedIds, ...bracketedWords.filter((content) => content.length <= 12).flat()]);
  return [...words].filter((word) => USER_SOURCE_ID.test(word));
}

/** The id and URL candidates of an answer that exist in the store. */
export interface KnownSources {
  ids: Set<string>;
  /** Maps each schemeless URL to the full URL of its source. */
  urls: Map<string, string>;
}

/** Resolves bracketed text in an answer to citation targets. */
export class CitationResolver {
  readonly labels: Map<string, CitationTarget[]>;
  private readonly usesParentheses: boolean;
  readonly ids: Set<string>;
  readonly #urls: Map<string, string>;
  readonly #idPatterns: Set<string>;

  /**
   * @param labels Targets by footnote label, link definition label or reference list number.
   * @param usesParentheses Whether the answer cites with `(1)`.
   */
  constructor({ ids, urls }: KnownSources, labels = new Map<string, CitationTarget[]>(), usesParentheses = false) {
    this.labels = labels;
    this.usesParentheses = usesParentheses;
    this.ids = ids;
    this.#urls = urls;
    this.#idPatterns = new Set([...ids].filter((id) => /\D/.test(id)).map(getIdPattern));
  }

  /** Resolves an absolute URL, or the schemeless URL of a known source. */
  resolveUrl(target: string): CitationTarget[] {
    return parseUrlTarget(this.#urls.get(target) ?? target);
  }

  /** Whether `word` is a source id in any context. Numeric ids are excluded, because they depend on context. */
  isSourceId(word: string): boolean {
    return GENERATED_SOURCE_ID.test(word) || (this.ids.has(word) && /\D/.test(word));
  }

  /** A mistyped or invented id must fail the answer instead of passing as plain text. */
  #resemblesSourceId(word: string): boolean {
    const isAlphanumeric = /^(?=.*\d)[a-z][\w:-]{1,40}$|^(?=.*[a-z])\d[\da-z]{5,15}$/i.test(word);
    const isUnknownWord = /^[a-z]{8}$/.test(word) && getLexiconEntry(stemWord(word)).rarity === 1;
    return isAlphanumeric || isUnknownWord || this.#idPatterns.has(getIdPattern(word));
  }

  /** Resolves a label or a number range. Returns undefined if none of its labels is defined. */
  #resolveLabel(word: string): CitationTarget[] | undefined {
    const [, from, to] = NUMBER_RANGE.exec(word) ?? [];
    const names = to
      ? Array.from({ length: Number(to) - Number(from) + 1 }, (_, offset) => `${Number(from) + offset}`)
      : [word];
    const resolvedTargets = names.map((name) => {
      const label = normalizeReferenceLabel(name);
      return (
        this.labels.get(label) ??
        this.labels.get(`^${label}`) ??
        (this.ids.has(name) ? [createIdTarget(name)] : undefined)
      );
    });
    return resolvedTargets.some(Boolean)
      ? resolvedTargets.flatMap((targets, index) => targets ?? createIdTarget(names[index] ?? ''))
      : undefined;
  }

  /** Resolves `(1, 2)`. A number one past the end of the list is a broken citation; a larger one is a value. */
  resolveParentheses(content: string): CitationTarget[] | undefined {
    const words = splitCitationWords(content);
    if (
      !this.usesParentheses ||
      words.some((word) => !this.#resolveLabel(word) && !this.labels.has(`${Number(word) - 1}`))
    )
      return undefined;
    return words.flatMap((word) => this.#resolveLabel(word) ?? createIdTarget(word));
  }

  /** Resolves the `content` of square brackets. Returns undefined for `arr[0]`, `[x]`, `[sic]` and similar. */
  resolveBrackets(content: string, { before, after }: CitationContext): CitationTarget[] | undefined {
    const words = splitCitationWords(content).filter((word) => !/^(?:sources?|refs?|see|and)$/i.test(word));
    // In a list such as [socket.io, zod], a hostname is a package name.
    const isUrl = (word: string): boolean =>
      this.resolveUrl(word).length > 0 && (words.length === 1 || word.includes('/'));
    if (words.some((word) => this.isSourceId(word) || isUrl(word))) {
      return words.flatMap((word) =>
        this.isSourceId(word) || this.#resemblesSourceId(word) ? createIdTarget(word) : this.resolveUrl(word),
      );
    }
    const labelTargets = this.labels.get(normalizeReferenceLabel(content));
    if (content.startsWith('^'))
      return labelTargets ?? words.flatMap((word) => this.#resolveLabel(word) ?? createIdTarget(`^${word}`));
    if (words.length === 0 || words.includes('0') || ARRAY_NAME.test(before)) return undefined;
    if (labelTargets) return labelTargets;
    const isNumberList = words.every((word) => NUMBER_RANGE.test(word));
    const resolvedTargets = words.map((word) => this.#resolveLabel(word));
    if (isNumberList ? resolvedTargets.some(Boolean) : resolvedTargets.every(Boolean)) {
      return resolvedTargets.flatMap((targets, index) => targets ?? createIdTarget(words[index] ?? ''));
    }
    // The remaining words are undefined labels, which count only in citation position.
    const isMistypedId = words.every((word) => /^s\d[\da-z]{4,8}$/i.test(word));
    const isClauseEnd = /^\s*(?:$|[.,;:!?|)[【。，；\n])/.test(after) || /[.!?。]["”')]?\s?$/.test(before);
    const isArrayIndex = /[\w)](?:\[[^[\]]*\])*$/.test(before);
    const isIdList = isNumberList || words.every((word) => this.#resemblesSourceId(word));
    return isMistypedId || (isIdList && isClauseEnd && !isArrayIndex && !VALUE_PREFIX.test(before))
      ? words.map(createIdTarget)
      : undefined;
  }
}
