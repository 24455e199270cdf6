// Decides whether a source has the same value or name as a claim.
import { findSpanIndex } from '../../text/markdown-blocks.ts';
import { type Entity, getTokenRange, type TokenRange } from './entities.ts';
import { isYear, type NumericValue } from './numeric-values.ts';
import { isInsideSpan } from './plain-text.ts';
import { hasTerm, type IndexedSentence, type SentenceIndex } from './sentence-index.ts';
import type { SentenceToken, TokenizedText } from './tokens.ts';
import { convertUnit, type MeasurementUnit } from './units.ts';

export interface Occurrence extends TokenRange {
  sentence: IndexedSentence;
  /** The source's text, if it is more precise than the claim: 45.3 for 45, or 4.2.1 for 4.2. */
  preciseText?: string;
}

type Agreement = 'same' | 'rounded' | undefined;

/** Limits the cost of a very frequent term. */
const MAX_SEARCHED_SENTENCES = 200;
const HEDGE_PREFIX =
  /(?:~|≈|[<>≤≥]|\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|circa|estimated|close to|over|under|above|below|than|at least|up to)\s)\s?[$€£]?$/i;
const DECREASE_WORD = /\b(?:fell|fall|drop|declin|decreas|los[st]|down|below|minus|negative)/i;

const findHedge = ({ text }: TokenizedText, { start }: SentenceToken): string | undefined =>
  HEDGE_PREFIX.exec(text.slice(Math.max(0, start - 16), start))?.[0];

function isWithinHedge(hedge: string, claimed: number, found: number): boolean {
  const isWrongSide = found < claimed ? /over|above|least|[>≥]/i.test(hedge) : /under|below|up to|[<≤]/i.test(hedge);
  return !isWrongSide && Math.abs(found - claimed) <= Math.abs(claimed) * 0.12;
}

/** A number without a unit takes those of its context, as in "In milliseconds. Default: 5000". */
function getPossibleUnits({ unit }: NumericValue, sentence: IndexedSentence, dimension: string): MeasurementUnit[] {
  if (unit) return [unit];
  const tokens = [...sentence.unit.labels, ...sentence.unit.sentences].flatMap((context) => context.tokens);
  return tokens.flatMap((token) => (token.unit?.dimension === dimension ? token.unit : []));
}

/** "Rows" and "records" are interchangeable, but characters, words, lines and tokens are not. */
function hasOtherNoun(claimed: NumericValue, found: NumericValue): boolean {
  const [a, b] = [claimed, found].map(({ countedNoun = '' }) => /^(?:char|word|line|token)/.exec(countedNoun)?.[0]);
  return Boolean((claimed.unit && found.countedNoun) || (claimed.countedNoun && found.unit) || (a && b && a !== b));
}

function compareValues(
  claim: TokenizedText,
  token: SentenceToken,
  sentence: IndexedSentence,
  other: SentenceToken,
): Agreement {
  const [claimed, found] = [token.numeric, other.numeric] as [NumericValue, NumericValue];
  const { key, value, unit, precision = 1 } = claimed;
  if (hasOtherNoun(claimed, found) || (unit && found.kind === 'date')) return undefined;
  const units = unit ? getPossibleUnits(found, sentence, unit.dimension) : [];
  // `5m` is five minutes or five meters.
  const hasSameUnit =
    !unit ||
    units.length === 0 ||
    units.includes(unit) ||
    ([claim.text[token.end - 1], sentence.text[other.end - 1]].includes('m') &&
      /time 60/.test(unit.key + found.unit?.key));
  const sourceKeys = [found.key, ...found.alternativeKeys, ...found.impliedKeys];
  if (hasSameUnit && [key, ...claimed.alternativeKeys].some((form) => sourceKeys.includes(form))) return 'same';
  if (claimed.kind === 'date') {
    // A page may say "on March 31" and give the year elsewhere.
    const [[year = '', month, day], [foundYear, foundMonth, foundDay]] = [key.split('/'), found.key.split('/')];
    const isSameDay = !day || day === foundDay || sentence.terms.has(day);
    if (found.kind !== 'date' || foundMonth !== month || (foundYear && year && foundYear !== year) || !isSameDay)
      return undefined;
    return !year || hasTerm([sentence.source], year) ? 'same' : 'rounded';
  }
  if (!unit && found.kind === 'version' && found.key.startsWith(`${key}.`))
    return !key.includes('.') || claim.text[token.end - 1] === 'x' ? 'same' : 'rounded';
  if (value === undefined || found.value === undefined) return undefined;
  if (value === -found.value && value > 0 && DECREASE_WORD.test(claim.text)) return 'same';
  // "About 100" in the source does not support "about 105".
  const hedge = findHedge(sentence, other) ? undefined : findHedge(claim, token);
  // A year, port or RFC number is an identifier, so a close value is not an approximation.
  if (!unit && /^\d{4,}$/.test(sentence.text.slice(other.start, other.end)) && (!hedge || isYear(found.key)))
    return undefined;
  const foundValue = found.value;
  // A setting without a stated unit is usually in the base unit, such as seconds or bytes, or in milliseconds.
  const assumedValues = (unit?.factors ?? []).flatMap((factor) => [foundValue / factor, foundValue / factor / 1000]);
  if (unit?.dimension === 'share' && !found.unit && foundValue < 1) assumedValues.push(foundValue * 100);
  if (units.length === 0 && (foundValue >= 60 || foundValue < 1) && assumedValues.includes(value)) return 'same';
  for (const converted of unit && units.length > 0
    ? units.flatMap((from) => convertUnit(foundValue, from, unit))
    : [foundValue]) {
    const difference = Math.abs(converted - value);
    if (converted !== foundValue && difference <= Math.abs(value) * 0.025) return 'same';
    if (hedge && isWithinHedge(hedge, value, converted)) return 'same';
    if (precision > (found.precision ?? 1) && difference <= Math.min(precision / 2, Math.abs(value) * 0.05))
      return findHedge(claim, token) ? 'same' : 'rounded';
  }
  return undefined;
}

/** Whether `found`, a case-insensitive match of `name` at `index`, is a complete occurrence of that identifier. */
function isSameName(name: string, found: string, index: number, { text, codeSpans }: IndexedSentence): boolean {
  const end = index + found.length;
  const [before, after] = [text.slice(Math.max(0, index - 40), index), text.slice(end, end + 2)];
  if (/[A-Za-z\d]_?$/.test(before) || /^_?[A-Za-z\d]/.test(after)) return false;
  // In prose, a hyphen only joins words, as in "a timeout-based retry".
  const isFlag = name.includes('-') || /(?:^|\s)--[\w-]*$/.test(before);
  const isCode = (offset: number): boolean => isFlag || isInsideSpan(codeSpans, offset);
  if ((/\w-$/.test(before) && isCode(index - 1)) || (/^-\w/.test(after) && isCode(end))) return false;
  if (/^-[A-Za-z]{1,3}$/.test(name)) return found === name && !before.endsWith('-');
  const isCaseSensitive = /^[a-z].*[A-Z]|^[a-z].* [a-z].*[A-Z]/.test(`${name} ${found}`) && /^[a-z]/.test(found);
  return !isCaseSensitive || name.includes(found);
}

/** `utf8` is also written UTF-8, and markdown may have consumed the underscores of `__init__`. */
function buildNamePattern(name: string): RegExp {
  const bareName = name.replace(/^_{1,4}|_{1,4}$/g, '') || name;
  return new RegExp(/^[A-Za-z]{1,6}\d+$/.test(name) ? name.replace(/\d/, '[- ]?$&') : RegExp.escape(bareName), 'gi');
}

/** Finds `name` as a complete identifier: `timeout` does not match `timeoutMs`, `timeout_ms` or `--timeout-ms`. */
function findNameOccurrences(name: string, pattern: RegExp, sentence: IndexedSentence): Occurrence[] {
  return [...sentence.text.matchAll(pattern)]
    .filter(({ 0: found, index }) => isSameName(name, found, index, sentence))
    .map(({ 0: found, index }) => ({
      sentence,
      ...getTokenRange(sentence.tokens, { start: index, end: index + found.length }),
    }));
}

/** Returns a sentence that has the identifier `name`. */
export function findIdentifier(name: string, sources: SentenceIndex[]): IndexedSentence | undefined {
  const pattern = buildNamePattern(name);
  for (const { text, sentences } of sources) {
    for (const { 0: found, index } of text.matchAll(pattern)) {
      const sentence = sentences[findSpanIndex(sentences, index)] as IndexedSentence;
      if (isSameName(name, found, index - sentence.start, sentence)) return sentence;
    }
  }
  return undefined;
}

/** Whether `name` is not in `sources`, but combines flags that are, as `-am` does `-a` and `-m`. */
export const isFlagCombination = (name: string, sources: SentenceIndex[]): boolean =>
  /^-[A-Za-z]{2,4}$/.test(name) &&
  !findIdentifier(name, sources) &&
  [...name.slice(1)].every((letter) => findIdentifier(`-${letter}`, sources));

/** Returns a function that finds the occurrences of `entity`, a part of `claim`, in one sentence. */
export function createEntityFinder(entity: Entity, claim: TokenizedText): (sentence: IndexedSentence) => Occurrence[] {
  const pattern = entity.family === 'identifier' && buildNamePattern(entity.text);
  if (pattern) return (sentence) => findNameOccurrences(entity.text, pattern, sentence);
  // The two tokens of UTF-8 are also written as one.
  const pairIndex = entity.from - Number(entity.family === 'numeric');
  const joinedKey = `${claim.tokens[pairIndex]?.key}${claim.tokens[pairIndex + 1]?.key}`;
  const expected = claim.tokens.slice(entity.from, entity.to);
  const [token] = expected;
  return (sentence) =>
    sentence.tokens.flatMap((other, from): Occurrence | [] => {
      const occurrence = { sentence, from, to: from + expected.length };
      if (other.key === joinedKey) return occurrence;
      if (entity.family === 'numeric') {
        const agreement = token && other.numeric && compareValues(claim, token, sentence, other);
        if (agreement === 'rounded') return { ...occurrence, preciseText: sentence.text.slice(other.start, other.end) };
        return agreement ? occurrence : [];
      }
      const isSameUnit = entity.family === 'unit' && other.numeric?.unit === token?.unit;
      const isSame = token && expected.every(({ key }, offset) => sentence.tokens[from + offset]?.key === key);
      return isSame || isSameUnit ? occurrence : [];
    });
}

/** Whether `entity` is anywhere in `sources`, in the form that the claim has. */
export function hasEntity(entity: Entity, claim: TokenizedText, sources: SentenceIndex[]): boolean {
  const { family, text, from } = entity;
  if (family === 'identifier') return findIdentifier(text, sources) !== undefined;
  const { term = '', numeric } = claim.tokens[from] ?? {};
  const terms = [
    term,
    ...(numeric?.alternativeKeys ?? []),
    ...(numeric?.kind === 'date' ? [`/${term.split('/')[1]}/`] : []),
  ];
  const sentences = terms.flatMap((key) =>
    sources.flatMap((source) => source.getPostings(key).slice(0, MAX_SEARCHED_SENTENCES)),
  );
  const findOccurrences = createEntityFinder(entity, claim);
  return sentences.some((sentence) => findOccurrences(sentence).length > 0);
}
