import { stem as stemEnglish } from 'porter2';
import type { Span } from './sentences.ts';

interface WordToken extends Span {
  /** The result of `foldText`. */
  word: string;
  stem: string;
  /** Whether it is a stop word, such as "the". Negations are stop words too. */
  isStopWord: boolean;
}

/** Scripts that are written without spaces between words, and Korean, which attaches particles to words. */
const UNSPACED_SCRIPT =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{3ffff}]/u;

const [SEPARATOR, ALPHANUMERIC, COMBINING_MARK, UNSPACED_LETTER] = [1, 2, 3, 4];
/** Memoizes `classifyCharacter` for the Basic Multilingual Plane. 0 means not yet computed. */
const CHARACTER_CLASSES = new Uint8Array(0x10000);

function classifyCharacter(character: string): number {
  // ASCII and general punctuation are handled first, because patterns with Unicode properties are slow to compile.
  if (character < '\x80') return /[A-Za-z\d]/.test(character) ? ALPHANUMERIC : SEPARATOR;
  if (character >= '\u2000' && character <= '\u206f') return SEPARATOR;
  if (/\p{Nd}/u.test(character)) return ALPHANUMERIC;
  if (!/[\p{L}\p{M}]/u.test(character)) return SEPARATOR;
  if (UNSPACED_SCRIPT.test(character)) return UNSPACED_LETTER;
  return /\p{M}/u.test(character) ? COMBINING_MARK : ALPHANUMERIC;
}

function getCharacterClass(codePoint: number): number {
  if (codePoint > 0xffff) return classifyCharacter(String.fromCodePoint(codePoint));
  CHARACTER_CLASSES[codePoint] ||= classifyCharacter(String.fromCharCode(codePoint));
  return CHARACTER_CLASSES[codePoint] as number;
}

export const hasUnspacedScript = (text: string): boolean => UNSPACED_SCRIPT.test(text);

/**
 * Calls `onWord` for each run of letters and digits between two offsets. A script without spaces yields overlapping
 * character bigrams instead, which needs no dictionary.
 */
export function scanWords(
  text: string,
  start: number,
  end: number,
  onWord: (start: number, end: number) => void,
): void {
  let wordStart = -1;
  /** The offset of the previous character if it belongs to an unspaced script, otherwise -1. */
  let bigramStart = -1;
  let hasBigram = false;
  for (let offset = start; offset <= end;) {
    const codePoint = offset < end ? (text.codePointAt(offset) ?? 32) : 32;
    const nextOffset = offset + (codePoint > 0xffff ? 2 : 1);
    const characterClass = getCharacterClass(codePoint);
    if (characterClass === SEPARATOR || characterClass === UNSPACED_LETTER) {
      if (wordStart >= 0) onWord(wordStart, offset);
      wordStart = -1;
    } else if (wordStart < 0 && characterClass !== COMBINING_MARK) wordStart = offset;
    if (characterClass === UNSPACED_LETTER) {
      hasBigram = bigramStart >= 0;
      if (hasBigram) onWord(bigramStart, nextOffset);
      bigramStart = offset;
    } else if (bigramStart >= 0) {
      if (!hasBigram) onWord(bigramStart, offset);
      bigramStart = -1;
    }
    offset = nextOffset;
  }
}

/** Splits at case and digit boundaries: `idleTimeoutMs` and `XMLHttpRequest` have three parts, `utf8` has two. */
export function splitIdentifier(identifier: string): string[] {
  return identifier.split(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2}|\d)|(?<=\d)(?=[A-Za-z]{2})/);
}

/** Normalizes text for comparison: lowercase, without accents, vowel points or full-width forms. */
export function foldText(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]/g, '')
    .replaceAll('ß', 'ss')
    .replaceAll('ı', 'i')
    .replaceAll('ς', 'σ')
    .normalize('NFC');
}

/** Returns the Porter2 stem of an ASCII word, and any other word unchanged. */
export const stemWord = (foldedWord: string): string =>
  /^[a-z]{3,40}$/.test(foldedWord) ? stemEnglish(foldedWord) : foldedWord;

const STOP_WORDS = new Set(
  `a about above after again against all also am an and any are as at be because been before being
below between both but by can could did do does doing done down during each few for from further had has have having he
her here hers herself him himself his how i if in into is it its itself just many may me might more most much must my
myself no nor not of off on once only or other our ours out over own s same shall she should so some such t than that
the their theirs them themselves then there these they this those through to too under until up upon us very was we
were what when where whether which while who whom whose why will with within would you your yours`.split(/\s/),
);

/** English only. In other languages, inverse document frequency gives common words a low weight. */
export const isStopWord = (foldedWord: string): boolean => STOP_WORDS.has(foldedWord);

export function tokenizeWords(text: string, start = 0, end = text.length): WordToken[] {
  const tokens: WordToken[] = [];
  const stems = new Map<string, string>();
  scanWords(text, start, end, (start, end) => {
    const word = foldText(text.slice(start, end));
    tokens.push({ start, end, word, stem: stems.getOrInsertComputed(word, stemWord), isStopWord: isStopWord(word) });
  });
  return tokens;
}

const IDENTIFIER = /(?<![\w$@.-])(?:--?|[$@.])?[A-Za-z_]\w{0,99}(?:(?:[./-]|::|->)\w{1,100}){0,12}(?:\+\+|#(?!\w))?/g;
const CODE_SYNTAX = /^[-$@.]|_|[a-z][A-Z]|\w\w\.\w|\.\w\w|::|->|[+#]$/;

/** Finds code identifiers, whose exact spelling matters: `idleTimeoutMs`, `--no-cache`, `fs.readFile`, `C++`. */
export function findIdentifiers(text: string): (Span & { name: string })[] {
  return [...text.matchAll(IDENTIFIER)]
    .filter(([name]) => CODE_SYNTAX.test(name))
    .map(({ 0: name, index }) => ({ name, start: index, end: index + name.length }));
}
