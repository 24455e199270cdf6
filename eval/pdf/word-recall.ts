const splitWords = (text: string): string[] =>
  text.normalize('NFKC').match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{sc=Latin}\p{sc=Cyrillic}]{2,}/gu) ?? [];

/** Returns the fraction of the words of `reference` that are in `text`, with multiplicity. A CJK character is one word. */
export function computeWordRecall(reference: string, text: string): number {
  const actualWords = Map.groupBy(splitWords(text), (word) => word);
  const expectedWords = splitWords(reference);
  return expectedWords.filter((word) => actualWords.get(word)?.pop()).length / expectedWords.length;
}
