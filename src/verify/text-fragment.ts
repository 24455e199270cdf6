import { hasUnspacedScript } from '../text/terms.ts';
import { toSingleLine } from '../text/truncate.ts';
import type { IndexedSentence } from './evidence/sentence-index.ts';

/** A longer sentence is encoded as a range, by its first and last words. */
const MAX_EXACT_CHARS = 90;
const RANGE_END_WORDS = 5;
/** The indexed text of a row repeats each column header, which the page does not. */
const CELL_SEPARATOR = /(?:^| \| )(?:[^|:]*: )?|\n/;

/** `-` and `,` are delimiters in a text directive, and a parenthesis would end a markdown link. */
const encodeFragmentText = (text: string): string =>
  encodeURIComponent(text.replace(/\p{Cs}/gu, '\ufffd')).replace(
    /[-()'*!~]/g,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** Browsers match whole words only. In scripts without spaces, only punctuation is a certain word boundary. */
const splitFragmentWords = (text: string): string[] =>
  text.split(hasUnspacedScript(text) ? /(?<=[\s。，、；：])/ : /(?<=\s)/);

/** Returns the longest text that a browser can match: within one cell or line, without footnote markers or formulas. */
function findLongestTextRun({ text, unit: { kind } }: IndexedSentence): string {
  const separator = kind === 'row' ? CELL_SEPARATOR : /\[\^?\w{1,4}\]|\$[^$\n]{1,200}\$|\n(?![a-z])/;
  return text.split(kind === 'code' ? '\n' : separator).reduce((a, b) => (b.length > a.length ? b : a), '');
}

/** Returns `url` with a text fragment that scrolls to `sentence`. */
export function buildTextFragmentUrl(url: string, sentence: IndexedSentence): string {
  const textRun = findLongestTextRun(sentence);
  const text = toSingleLine(textRun);
  if (!text || sentence.unit.kind === 'metadata') return url;
  const start = sentence.start + sentence.text.indexOf(textRun);
  const pageText = sentence.source.text;
  // Browsers scroll to the first case-insensitive match.
  const isFirstMatch = (phrase: string): boolean =>
    pageText.search(new RegExp(phrase.split(' ').map(RegExp.escape).join('\\s+'), 'i')) >= start;
  const words = splitFragmentWords(text);
  const joinWords = (from: number, to?: number): string => words.slice(from, to).join('').trim();
  let startWordCount = RANGE_END_WORDS;
  while (startWordCount < words.length && !isFirstMatch(joinWords(0, startWordCount))) startWordCount *= 2;
  const isRange = text.length > MAX_EXACT_CHARS && words.length >= startWordCount + RANGE_END_WORDS;
  const directive = (isRange ? [joinWords(0, startWordCount), joinWords(-RANGE_END_WORDS)] : [text])
    .map(encodeFragmentText)
    .join(',');
  const textBefore = pageText.slice(Math.max(0, start - 200), start);
  const cellsBefore = sentence.text
    .slice(0, start - sentence.start)
    .split(CELL_SEPARATOR)
    .filter(Boolean);
  const runBefore = (sentence.unit.kind === 'row' ? cellsBefore : textBefore.trimEnd().split('\n')).at(-1) ?? '';
  const prefixWords = isRange || isFirstMatch(text) ? [] : splitFragmentWords(toSingleLine(runBefore));
  const prefix = prefixWords.slice(-RANGE_END_WORDS).join('');
  return `${url}${url.includes('#') ? '' : '#'}:~:text=${prefix && `${encodeFragmentText(prefix)}-,`}${directive}`;
}
