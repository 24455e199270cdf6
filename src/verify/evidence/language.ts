import { getLexiconEntry } from '../../text/lexicon.ts';
import { foldText, isStopWord, stemWord } from '../../text/terms.ts';
import type { SentenceIndex } from './sentence-index.ts';

/** Hiragana precedes Han, because Japanese uses both. */
const SCRIPTS = ['Hiragana', 'Hangul', 'Han', 'Cyrillic', 'Arabic', 'Hebrew', 'Greek', 'Devanagari', 'Thai'];
const SAMPLE_SENTENCES = 12;
const SAMPLE_WORDS = 120;

/** Returns the script of `text`, or "English". Other Latin-script languages would each need a dictionary. */
function detectLanguage(text: string): string | undefined {
  const words = text.match(/(?<![\p{L}\p{N}_.-])\p{sc=Latin}\p{Ll}*(?![\p{L}\p{N}_])/gu) ?? [];
  const countLetters = (script: string): number => text.match(new RegExp(`\\p{sc=${script}}`, 'gu'))?.length ?? 0;
  const script = SCRIPTS.find((name) => countLetters(name) > words.length);
  if (script || words.length < 3) return script;
  const sample = words.slice(0, SAMPLE_WORDS).map(foldText);
  const englishWords = sample.filter((word) => isStopWord(word) || getLexiconEntry(stemWord(word)).rarity < 1);
  const hasStopWords = sample.filter((word) => word.length > 2 && isStopWord(word)).length >= sample.length / 8;
  return englishWords.length >= sample.length * (hasStopWords ? 0.4 : 0.7) ? 'English' : 'Latin';
}

const languageBySource = new WeakMap<SentenceIndex, string | undefined>();

function detectSourceLanguage(source: SentenceIndex): string | undefined {
  return languageBySource.getOrInsertComputed(source, () => {
    const prose = source.sentences.filter(({ unit }) => unit.kind === 'paragraph' || unit.kind === 'item');
    const sampleInterval = Math.ceil(prose.length / SAMPLE_SENTENCES);
    const sample = prose.filter((_, index) => index % sampleInterval === 0).map(({ text }) => text);
    return detectLanguage(sample.join(' '));
  });
}

/** Whether any source is in another language than `claim`, in which case word overlap is meaningless. */
export function hasLanguageMismatch(claim: string, sources: SentenceIndex[]): boolean {
  const claimLanguage = detectLanguage(claim);
  return (
    claimLanguage !== undefined &&
    sources.some((source) => (detectSourceLanguage(source) ?? claimLanguage) !== claimLanguage)
  );
}
