const MAX_WORD_COUNT = 3;
/** A commit hash, which is no word, or else a word. A longer run of letters counts as several. */
const HASH_OR_WORD = /\b(?=[a-f]*\d)[\da-f]{7,40}\b|([A-Za-z][a-z]{1,11}|[A-Z]{2,12})/g;

/**
 * Shortens a version, tag or name that a publisher chose, if it has enough words to be a sentence. Such labels are
 * printed outside the untrusted boundary.
 * @param knownText Its words do not count.
 */
export function abbreviateLabel(label: string, knownText = ''): string {
  const words = [...label.matchAll(HASH_OR_WORD)].filter(([, word]) => word && !knownText.includes(word));
  return words.length > MAX_WORD_COUNT ? `${label.slice(0, words[0]?.index)}…` : label;
}
