/** Characters that render as nothing, and so can carry text that only a model would read. */
const INVISIBLE_RANGES =
  '\\0-\\x08\\x0b\\x0e-\\x1f\\x7f-\\x9f\\xad\\u034f\\u061c\\u115f\\u1160\\u180e\\u200b-\\u200f\\u202a-\\u202e\\u2060-\\u206f\\u3164\\ufe00-\\ufe0f\\ufeff\\uffa0\\ufff9-\\ufffb';
/** `\udb40` is the high surrogate of the tag characters and the supplementary variation selectors. */
const INVISIBLE_CHARACTER = new RegExp(`[${INVISIBLE_RANGES}\\udb40]`);
const INVISIBLE_SEQUENCE = new RegExp(`(?:[${INVISIBLE_RANGES}]|\\udb40[\\udc00-\\uddff])+`, 'g');
/** The tag sequences of England, Scotland and Wales. Any other five tag characters would be a hidden word. */
const FLAG_TAGS =
  /^\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}$/u;

export const hasInvisibleCharacters = (text: string): boolean => INVISIBLE_CHARACTER.test(text);

/** Keeps what emoji and some scripts need: a flag's tag sequence, and one joiner or selector after non-ASCII text. */
function replaceInvisibleCharacters(text: string, getReplacement: (sequence: string) => string): string {
  if (!hasInvisibleCharacters(text)) return text;
  return text.replace(INVISIBLE_SEQUENCE, (match: string, offset: number) => {
    if (text.startsWith('\u{1f3f4}', offset - 2) && FLAG_TAGS.test(match)) return match;
    const mayBeNeeded = text.charCodeAt(offset - 1) > 0xa0 || text[offset + match.length] === '\u20e3';
    return mayBeNeeded && /^(?:\ufe0f\u200d|\u200c|\u200d|\ufe0e|\ufe0f)$/.test(match) ? match : getReplacement(match);
  });
}

function formatEscape(character: string): string {
  const digits = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return digits.length > 4 ? `\\u{${digits}}` : `\\u${digits}`;
}

export const stripInvisibleCharacters = (text: string): string => replaceInvisibleCharacters(text, () => '');

/**
 * For code, where removing a character changes the meaning: writes each invisible character as `\u202E` or `\u{E0041}`.
 * @param isJson Writes surrogate pairs, so that the text parses to the same value.
 */
export const escapeInvisibleCharacters = (text: string, isJson = false): string =>
  replaceInvisibleCharacters(text, (sequence) =>
    (isJson ? sequence.split('') : [...sequence]).map(formatEscape).join(''),
  );

/** False if `markdown` has no invisible character, tag, character reference or comment. */
export const mayHaveHiddenText = (markdown: string): boolean =>
  hasInvisibleCharacters(markdown) || /<|&#|\]: *#/.test(markdown);
