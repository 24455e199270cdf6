import type { Span } from '../../text/sentences.ts';
import { foldText, hasUnspacedScript, isStopWord, scanWords, splitIdentifier, stemWord } from '../../text/terms.ts';
import { parseMonthName } from './months.ts';
import { type NumericValue, parseNumberWord, parseNumericValue } from './numeric-values.ts';
import { type InlineText, isInsideSpan } from './plain-text.ts';
import { type MeasurementUnit, parseUnit } from './units.ts';

/** A word or numeric value. Articles and negators are not tokens, so sentences that differ only in them align. */
export interface SentenceToken extends Span {
  /** The normalized form by which tokens are compared. */
  key: string;
  /** The index term: `key`, or a character bigram in scripts without spaces. Empty for a stop word. */
  term: string;
  /** Equal for the tokens between two commas, semicolons or table cell borders. */
  segment: number;
  /** Equal for the tokens that one negation applies to. Every conjunction also starts a phrase. */
  phrase: number;
  /** The span of the negator or negative prefix that directly precedes this token. */
  negation?: Span | undefined;
  /** Whether either its prefix or its phrase is negated, but not both. */
  isNegated: boolean;
  numeric?: NumericValue | undefined;
  /** Set if the word names a unit without a preceding number. */
  unit?: MeasurementUnit | undefined;
}

export interface TokenizedText extends InlineText {
  tokens: SentenceToken[];
}

interface WordInfo extends Pick<SentenceToken, 'key' | 'term' | 'unit'> {
  folded: string;
  role: 'plain' | 'filler' | 'negator' | 'negated' | 'numeric' | 'unspaced' | 'conjunction';
}

const FILLER = /^(?:an?|the|do|does|did|any|be|been|being|yet|ever|currently|also|still|s|don|doesn|didn)$/;
const NEGATOR =
  /^(?:not?|t|cannot|never|non|neither|nor|without|lacks?|nicht|nie|kein(?:e[mnrs]?)?|pas|jamais|nunca|nao|niet|не|нет)$/;
const CONJUNCTION =
  /^(?:and|but|while|whereas|because|so|if|when|unless|until|which|that|who|where|(?:al)?though|instead|rather|except)$/;
const NEGATIVE_PREFIX =
  /^(?:un(?=support|avail|able$|safe|limit|necess|chang|stable|likely|known|author|encrypt|success|affect|document|used$|signed|set$|bound|hash|order|specif|defin)|in(?=valid$|compatib|efficient|secure|correct|active|sensitive)|im(?=possib|mutab)|dis(?=allow))/;
const AUXILIARY_VERBS = /^(?:(is|are|was|were)|(has|have|had)|(should|could|would|must))n?$/;
/** Words that pass a negation on to the next one: "is not possible to run" is equivalent to "cannot run". */
const NEGATION_CARRIER = /^ ?(?:longer|possible to|able to|(?:true|the case) that)\b/;
const UNSPACED_NEGATOR = /ません|ない|[不没沒未无無]|ไม่/y;
const COMPOUND_NAME =
  /(?<![\p{L}\p{N}_-])--?[A-Za-z][\w-]{0,80}|[A-Za-z][A-Za-z\d]{0,80}(?:_+[A-Za-z\d]{1,80}){1,20}/uy;
const COMPARISON = /(?:^|[^=<>-])([<>]=?|[≤≥]) ?[$€£]?$/;
const LIMIT_KEYS = new Map(Object.entries({ most: 'maximum', least: 'minimum' }));
const MAX_CACHED_WORDS = 50_000;
const wordCache = new Map<string, WordInfo>();

function analyzeWord(spelling: string): WordInfo {
  const folded = foldText(spelling);
  const unit = parseUnit(spelling, false);
  if (hasUnspacedScript(folded)) return { folded, key: folded, term: folded, role: 'unspaced', unit };
  const positive = folded.replace(NEGATIVE_PREFIX, '').replace(/^dis(?=abl(?:e[ds]?|ing)$)/, 'en');
  const auxiliary = AUXILIARY_VERBS.exec(folded);
  const key = unit?.key ?? (auxiliary ? (auxiliary[3] ?? (auxiliary[1] ? 'is' : 'have')) : stemWord(positive));
  let role: WordInfo['role'] = positive === folded ? 'plain' : 'negated';
  if (FILLER.test(folded)) role = 'filler';
  else if (NEGATOR.test(folded)) role = 'negator';
  else if (CONJUNCTION.test(folded)) role = 'conjunction';
  else if (/^v?\d|⁄/.test(folded) || parseNumberWord(folded) >= 0 || parseMonthName(spelling) > 0) role = 'numeric';
  return { folded, key, term: auxiliary || isStopWord(positive) ? '' : key, role, unit };
}

function getWordInfo(spelling: string): WordInfo {
  if (wordCache.size >= MAX_CACHED_WORDS) wordCache.clear();
  // Copy the string: a slice would retain its whole page for as long as it is cached.
  return wordCache.get(spelling) ?? wordCache.getOrInsertComputed(` ${spelling}`.slice(1), analyzeWord);
}

/** Whether a negator such as "no" negates in this context. It does not in "No, it is", "no-cache" or "not only". */
function isNegationInContext(word: string, text: string, start: number, end: number): boolean {
  const [before, after] = [text.slice(Math.max(0, start - 3), start), text.slice(end, end + 8)];
  if (word === 't') return /n['’]$/i.test(before);
  if (word === 'non') return after[0] === '-';
  if (/[-_]$|\w\.$/.test(before) || /^[-_]|^ (?:matter|only|just)\b/.test(after)) return false;
  return word === 'no' ? /^\s/.test(after) || before.endsWith(': ') : !(word === 'not' && before === 'or ');
}

class Tokenizer {
  readonly tokens: SentenceToken[] = [];
  readonly #text: string;
  readonly #codeSpans: Span[];
  readonly #negatedPhrases = new Set<number>();
  #segment = 0;
  #phrase = 0;
  #negation: Span | undefined;
  /** The end of the last word that was read. */
  #offset = 0;

  constructor({ text, codeSpans }: InlineText) {
    // Converts full-width digits and separators to ASCII, which preserves offsets.
    this.#text = text.replace(/[０-９]|(?<=[０-９])[．，](?=[０-９])/g, (char) => char.normalize('NFKC'));
    this.#codeSpans = codeSpans;
    scanWords(this.#text.replace(/[¼-¾⅐-⅞]/g, '0'), 0, text.length, (start, end) => this.#readWord(start, end));
    for (const token of this.tokens) token.isNegated = token.isNegated !== this.#negatedPhrases.has(token.phrase);
  }

  #addToken(start: number, end: number, key: string, term = key): SentenceToken {
    const token = {
      start,
      end,
      key,
      term,
      segment: this.#segment,
      phrase: this.#phrase,
      negation: this.#negation,
      isNegated: false,
    };
    this.tokens.push(token);
    if (term || key === 'all') this.#negation = undefined;
    else token.negation = undefined;
    this.#offset = end;
    return token;
  }

  #startPhrase(): void {
    this.#phrase++;
    this.#negation = undefined;
  }

  #negatePhrase(start: number, end: number): void {
    if (!this.#negatedPhrases.delete(this.#phrase)) this.#negatedPhrases.add(this.#phrase);
    this.#negation = { start, end };
    this.#offset = end + (NEGATION_CARRIER.exec(this.#text.slice(end, end + 16))?.[0].length ?? 0);
    // Japanese negates the preceding word, and so does the cell "Required: no".
    const last = this.tokens.at(-1);
    if (last && /^(?:ません|ない|no\b(?! \w))/i.test(this.#text.slice(start, start + 4)))
      last.negation = { start, end };
  }

  #readUnspacedPair(pairStart: number, pair: string): void {
    let start = pairStart;
    for (const character of pair) {
      UNSPACED_NEGATOR.lastIndex = start;
      const negator = UNSPACED_NEGATOR.exec(this.#text)?.[0];
      if (start >= this.#offset && negator) this.#negatePhrase(start, start + negator.length);
      else if (start >= this.#offset) this.#addToken(start, start + character.length, foldText(character));
      const last = this.tokens.at(-1);
      if (last?.start === start) last.term = start === pairStart ? foldText(pair) : '';
      start += character.length;
    }
  }

  /** Reads a flag or a name with underscores as one token. */
  #readCompoundName(start: number): SentenceToken | undefined {
    const dashes = /(?:^|\W)(--?)$/.exec(this.#text.slice(Math.max(0, start - 3), start))?.[1] ?? '';
    COMPOUND_NAME.lastIndex = start - dashes.length;
    const [index, name] = [COMPOUND_NAME.lastIndex, COMPOUND_NAME.exec(this.#text)?.[0]];
    return name ? this.#addToken(index, index + name.length, name.length === 2 ? name : name.toLowerCase()) : undefined;
  }

  /** Reads a value, a comparison sign before it, or the unit of "per second" and "mg/dL". */
  #readQuantity(start: number, spelling: string, { role, folded }: WordInfo, gap: string): SentenceToken | undefined {
    const isRate = this.#text.startsWith('per ', start - 4) || (gap === '/' && this.tokens.at(-1)?.numeric?.unit);
    const unit = isRate ? parseUnit(spelling, true) : undefined;
    if (unit) return Object.assign(this.#addToken(start, start + spelling.length, unit.key), { unit });
    const numeric = role === 'numeric' ? parseNumericValue(this.#text, start, folded) : undefined;
    const sign = gap !== ' ' && (numeric || /^ .* $/.test(gap)) && COMPARISON.exec(gap)?.[1];
    const signStart = sign ? start - gap.length + gap.lastIndexOf(sign) : 0;
    if (sign) this.#addToken(signStart, signStart + sign.length, sign.replace('≤', '<=').replace('≥', '>='));
    return numeric && Object.assign(this.#addToken(start, numeric.end, numeric.key), { numeric });
  }

  #readPlainWord(start: number, end: number, { role, folded, key, term, unit }: WordInfo): void {
    const text = this.#text;
    const isCode = isInsideSpan(this.#codeSpans, start);
    this.#offset = end;
    if (role === 'filler' && !isCode) return;
    if ((role === 'conjunction' || folded === 'without') && !isCode) this.#startPhrase();
    if (role === 'negator' && !isCode && isNegationInContext(folded, text, start, end)) {
      const last = this.tokens.at(-1);
      if (folded === 't' && last?.key === 'won') Object.assign(last, { key: 'will', term: '' });
      if (folded === 'cannot') this.#addToken(start, end, 'can', '');
      if (folded !== 'non') this.#negatePhrase(folded === 't' ? text.lastIndexOf(' ', start) + 1 : start, end);
      return;
    }
    const limit = text.startsWith('at ', start - 3) && LIMIT_KEYS.get(folded);
    const isSwitch = /^o(?:n|ff)$/.test(folded) && /^(?: by default|\.?$| \|)/.test(text.slice(end, end + 11));
    const token = this.#addToken(
      start,
      end,
      isSwitch ? 'enabl' : limit || key,
      isSwitch ? 'enabl' : isCode ? key : term,
    );
    const hasNonPrefix = text.startsWith('non-', start - 4);
    token.unit = unit;
    token.isNegated = role === 'negated' || (isSwitch && folded === 'off') || hasNonPrefix;
    if (token.isNegated) token.negation ??= { start: hasNonPrefix ? start - 4 : start, end };
  }

  #readWord(wordStart: number, end: number): void {
    const text = this.#text;
    if (end <= this.#offset) return;
    // A date can end inside a word, as in 07T22.
    const start = text.charCodeAt(wordStart) < 0x80 ? Math.max(wordStart, this.#offset) : wordStart;
    const [gap, spelling] = [text.slice(this.#offset, start), text.slice(start, end)];
    const word = getWordInfo(spelling);
    if (gap !== ' ' && /[,;|—，；、]|\. /.test(gap) && !/^by default$/i.test(text.slice(0, this.#offset))) {
      this.#segment++;
      this.#startPhrase();
    }
    if ((gap.endsWith('-') || text[end] === '_') && this.#readCompoundName(start)) return;
    if (word.role === 'unspaced') this.#readUnspacedPair(start, spelling);
    else if (!this.#readQuantity(start, spelling, word, gap)) this.#readPlainWord(start, end, word);
  }
}

export const tokenizeText = (inlineText: InlineText): TokenizedText => ({
  text: inlineText.text,
  codeSpans: inlineText.codeSpans,
  tokens: new Tokenizer(inlineText).tokens,
});

/** Returns the terms that `token` matches in a source: also the parts of an identifier, and other forms of a value. */
export function listSourceTerms({ term, numeric, start, end }: SentenceToken, text: string): string[] {
  if (numeric) return [term, ...numeric.alternativeKeys, ...numeric.impliedKeys, numeric.unit?.key ?? term];
  const spelling = text.slice(start, end);
  if (!/[a-z][A-Z]|[_-]\w\w/.test(spelling)) return term ? [term] : [];
  const parts = spelling.split(/[_-]+/).flatMap(splitIdentifier);
  return [term, ...parts.map((part) => getWordInfo(part).term)].filter(Boolean);
}

/** Returns the case-folded words of `text`, separated and surrounded by single spaces, for verbatim comparison. */
export function normalizeWording(text: string): string {
  const spaced = foldText(text)
    .replace(/(?<=\w)['’]ve\b/g, ' have')
    .replace(/(?<=\d),(?=\d{3})/g, '')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ');
  const segmented = hasUnspacedScript(spaced)
    ? spaced.replace(/[^\0-\u0dff]/gu, (char) => (hasUnspacedScript(char) ? ` ${char} ` : char))
    : spaced;
  return ` ${segmented.replace(/ {2,}/g, ' ').trim()} `;
}
