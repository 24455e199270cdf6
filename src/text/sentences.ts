/** A range of character offsets in a text. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** Abbreviations whose period rarely ends a sentence. */
const ABBREVIATION =
  /(?:^|[^\w'’])(?:[A-Z]|(?:[A-Za-z]\.){1,4}[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Sr|Jr|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|vs?|cf|ca|approx|viz|bzw|ggf|vgl|inkl|evtl|bspw|Nr|Mio|Mrd|Ph\.D)$/;
/** Abbreviations whose period does not end a sentence when a number or a bracket follows. */
const ABBREVIATION_BEFORE_NUMBER =
  /\b(?:figs?|eqs?|nos?|vol|pp?|sec|ch|art|refs?|tab|al|c|inc|ltd|co|corp|etc|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$/i;
/** German ordinals end in a period: "am 3. Oktober", "im 19. Jahrhundert". */
const GERMAN_ORDINAL = /\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]um|[Dd]e[mnrs]|bis) \d\d?$/;
const GERMAN_MONTH = /^(?:Januar|Februar|März|Mai|Ju[ln]i|Oktober|Dezember)\b/;
/** Matches inline code in order to skip it. Closing punctuation and footnote references belong to the sentence. */
const TERMINATOR =
  /`[^`\n]{1,200}`|[.!?…؟।۔]["'”’»)\]*_]{0,4}(?:\[\^?\w{1,4}\]){0,8}(?=\s)|[。！？][”’」』）]{0,3}|\n[ \t\r]{0,80}\n/g;

/** Whether the `TERMINATOR` match from `start` to `end` ends a sentence. */
function isSentenceEnd(text: string, start: number, end: number): boolean {
  const terminator = text[start] ?? '';
  if (terminator === '`') return false;
  if (!'.!?…'.includes(terminator)) return true;
  const after = text.slice(end, end + 12).trimStart();
  const nextCharacter = after[0] ?? '';
  // A sentence can start with a lowercase identifier, such as `iOS`, `mRNA` or `fs.open`.
  if (nextCharacter !== nextCharacter.toUpperCase() && !/^[a-z]+(?:[A-Z_(\d]|\.[a-z]{2})/.test(after)) return false;
  if (terminator !== '.' || end > start + 1) return true;
  const before = text.slice(Math.max(0, start - 12), start);
  // The first half of "z. B." or "u. U.".
  if (/(?:^|[\s(])[a-z]$/.test(before) && /^\p{Lu}\./u.test(after)) return false;
  if (GERMAN_ORDINAL.test(before) || (/\b\d\d?$/.test(before) && GERMAN_MONTH.test(after))) return false;
  return !ABBREVIATION.test(before) && !(/[\d([]/.test(nextCharacter) && ABBREVIATION_BEFORE_NUMBER.test(before));
}

/** Narrows a range to exclude leading and trailing whitespace. */
export function trimSpan(text: string, start: number, end: number): Span {
  const slice = text.slice(start, end);
  const trimmedStart = end - slice.trimStart().length;
  return { start: trimmedStart, end: Math.max(trimmedStart, start + slice.trimEnd().length) };
}

/** Returns the sentences between two offsets. A blank line ends a sentence; a single line break does not. */
export function splitSentences(text: string, start = 0, end = text.length): Span[] {
  const slice = text.slice(start, end);
  const sentences: Span[] = [];
  let sentenceStart = 0;
  const addSentence = (sentenceEnd: number): void => {
    const span = trimSpan(text, start + sentenceStart, start + sentenceEnd);
    if (span.end > span.start) sentences.push(span);
    sentenceStart = sentenceEnd;
  };
  // `exec`, because `matchAll` copies the pattern on every call and this runs once per block.
  TERMINATOR.lastIndex = 0;
  for (let match = TERMINATOR.exec(slice); match; match = TERMINATOR.exec(slice)) {
    const isListNumber = match.index - sentenceStart < 5 && /^\s*\d+$/.test(slice.slice(sentenceStart, match.index));
    if (match[0][0] === '.' && isListNumber) continue;
    if (isSentenceEnd(slice, match.index, TERMINATOR.lastIndex)) addSentence(TERMINATOR.lastIndex);
  }
  addSentence(slice.length);
  return sentences;
}
