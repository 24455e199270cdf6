// Negation, antonyms, quantifiers and comparison signs are one mechanism: a word has a concept and one of two signs.
import type { SentenceToken, TokenizedText } from '../evidence/tokens.ts';

/** Each line has the stems of two opposite meanings. */
const OPPOSITES = `true enabl|fals
> >= more greater abov higher larger longer minimum min|< <= less fewer below lower smaller shorter maximum max
> >= later newer|< <= earlier older
most|least
all everi alway|some most sometim usual
requir mandatori|option
befor|after
first|last
increas rose|decreas reduc fell
highest largest|lowest smallest
upper|lower
left|right
lead|trail
faster|slower
synchron|asynchron
includ|exclud
allow permit accept|forbid forbidden prohibit deni reject
ad add|remov
won|lost
ascend|descend
public|privat
succeed|fail
lowercas|uppercas
absolut|relat
shallow|deep
perman|temporari
open|close`;

const CONCEPTS = new Map<string, { concept: string; isOpposite: boolean }[]>();
for (const line of OPPOSITES.split('\n')) {
  for (const [side, stems] of line.split('|').entries())
    for (const stem of stems.split(' ')) CONCEPTS.getOrInsert(stem, []).push({ concept: line, isOpposite: side > 0 });
}

/** Words that can replace a negation in a paraphrase, or that limit it to some cases. */
const QUALIFIER =
  /\b(?:avoid|prevent|refus|ignor|skip|omit|exclu|forbid|prohibit|stop|drop|block|miss|absen|instead|rather|unless|except|only|none|nothing|rarely|deprecat|until|against|fail|reject|remov|previous|(?<!even )if\b|when\b|un(?!d|i)\w{3}|\w{3}less\b)/gi;

export const hasOpposite = ({ key }: SentenceToken): boolean => CONCEPTS.has(key);

/** Returns undefined if the tokens do not have the same concept. "Not required" and "optional" have the same sign. */
export function comparePolarity(a: SentenceToken, b: SentenceToken): 'same' | 'opposite' | undefined {
  const isSameSign = a.isNegated === b.isNegated;
  if (a.key === b.key) return isSameSign ? 'same' : 'opposite';
  for (const { concept, isOpposite } of CONCEPTS.get(a.key) ?? []) {
    const other = CONCEPTS.get(b.key)?.find((candidate) => candidate.concept === concept);
    if (other) return (isOpposite === other.isOpposite) === isSameSign ? 'same' : 'opposite';
  }
  return undefined;
}

/** Returns the qualifiers in the phrase of token `index` and the adjacent phrases. */
function listQualifiers({ text, tokens }: TokenizedText, index: number): string[] {
  const nearTokens = tokens.filter(({ phrase }) => Math.abs(phrase - (tokens[index]?.phrase ?? 0)) <= 1);
  const nearText = text.slice(nearTokens[0]?.start, nearTokens.at(-1)?.end).toLowerCase();
  return (nearText.match(QUALIFIER) ?? []).map((word) => (word === 'when' ? 'if' : word));
}

/**
 * Whether two statements of opposite polarity can both be true: "It retries only if asked" and "It does not retry",
 * or "Set a timeout" and "If you do not set a timeout, …".
 */
export function hasOtherQualifiers(
  claim: TokenizedText,
  claimIndex: number,
  source: TokenizedText,
  sourceIndex: number,
): boolean {
  const [claimed, found] = [listQualifiers(claim, claimIndex), listQualifiers(source, sourceIndex)];
  const [affirmative, negative] = claim.tokens[claimIndex]?.isNegated ? [found, claimed] : [claimed, found];
  const isCondition = (word: string): boolean => /^(?:if|unless|until|except)$/.test(word);
  return (
    affirmative.some((word) => !negative.includes(word)) ||
    negative.some((word) => isCondition(word) && !affirmative.includes(word))
  );
}
