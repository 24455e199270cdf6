// The entries of a reference page share most of their words, so one small difference can decide a claim.
import { type AlignedClause, countMatchingNeighbors, getTermProximity } from '../evidence/alignment.ts';
import { extractEntities } from '../evidence/entities.ts';
import { findEnclosingSpan, isInsideSpan } from '../evidence/plain-text.ts';
import type { IndexedSentence } from '../evidence/sentence-index.ts';
import { listSourceTerms, type SentenceToken } from '../evidence/tokens.ts';
import type { ClaimFinding } from './check-entity.ts';
import { comparePolarity, hasOpposite } from './polarity.ts';

const UNIVERSAL_WORD = /\b(?:every\w*|any|only|regardless|whatever|guarantee[sd]?)\b/gi;
/** Stems that reverse or restrict the words after them. */
const RESTRICTING_STEM = /^(?:stop|except|unless|prevent|exclus|avoid|instead|rather|forbid|ignor|skip|some|most)$/;
/** In a longer claim a different word is usually a synonym, and the overlap decides. */
const MAX_TERM_COUNTS = { technical: 16, prose: 8 };
/** The words within this many tokens of a value say what it is the value of. */
const VALUE_CONTEXT_TOKENS = 3;

/** Whether the source has another term between the same neighbors, as "shallow" for the "deep" of "a deep copy". */
function isSubstituted(index: number, { claim, weights }: AlignedClause, { tokens }: IndexedSentence): boolean {
  const range = { from: index, to: index + 1 };
  return tokens.some(({ term }, from) => {
    if (!term || weights.has(term)) return false;
    // A longer replacement needs more matching neighbors.
    return [1, 2, 3, 4].some((length) => {
      const { left, right } = countMatchingNeighbors(claim.tokens, range, tokens, { from, to: from + length });
      return (
        left + right >= (length > 1 ? 4 : 2) &&
        (left > 0 || index === 0) &&
        (right > 0 || index === claim.tokens.length - 1)
      );
    });
  });
}

/** Whether one of `tokens` that `others` lacks restricts the wording that they share. */
const hasOwnRestriction = (tokens: SentenceToken[], others: SentenceToken[]): boolean =>
  tokens.some(
    ({ key }, index) =>
      RESTRICTING_STEM.test(key) &&
      !others.some((other) => other.key === key) &&
      tokens.slice(index + 1, index + 3).some(({ term }) => term && others.some((other) => other.term === term)),
  );

/**
 * Finds a term that `sentence` does not connect with the rest of `clause`. A sentence often states several facts, one
 * for each segment, so a value or name must be in the segment that matches best. A claim without a value or name has
 * nothing that can be compared, so each of its terms must be in that segment, or elsewhere in the unit.
 */
function findDetachedToken({ claim, from, to }: AlignedClause, sentence: IndexedSentence): SentenceToken | undefined {
  const entities = extractEntities(claim).filter(({ isRequired }) => isRequired);
  const isInLabel = (term: string): boolean =>
    sentence.unit.subject === term || sentence.unit.labels.some((label) => label.hasLabelTerm(term));
  const terms = claim.tokens.slice(from, to).filter(({ term }) => term);
  const findToken = (segment: SentenceToken[], { term }: SentenceToken): number =>
    segment.findIndex((other) => listSourceTerms(other, sentence.text).includes(term));
  const countMatches = (segment: SentenceToken[]): number =>
    terms.filter((item) => findToken(segment, item) >= 0).length;
  const segments = [...Map.groupBy(sentence.tokens, ({ segment }) => sentence.unit.kind === 'row' || segment).values()];
  const [best = [], ...others] = segments.sort((a, b) => countMatches(b) - countMatches(a));
  if (entities.length > 0 && !['heading', 'term'].includes(sentence.unit.kind)) {
    // A segment without words of its own is a member of a list.
    const isStatement = (segment: SentenceToken[]): boolean =>
      countMatches(segment) < countMatches(best) &&
      segment.some(({ term, start }) => term && !isInsideSpan(extractEntities(sentence), start));
    return terms.find(
      (token) =>
        !isInLabel(token.term) &&
        isInsideSpan(entities, token.start) &&
        findToken(best, token) < 0 &&
        others.some((segment) => findToken(segment, token) >= 0 && isStatement(segment)),
    );
  }
  const indexes = terms.map((token) => findToken(best, token));
  return terms.find(({ term }, offset) => {
    const index = indexes[offset] ?? -1;
    if (index < 0) return !isInLabel(term) && (sentence.terms.has(term) || getTermProximity(term, sentence) === 0);
    // A phrase may move, but the terms on both sides of another one may not be exchanged: "A calls B", "B calls A".
    const hasLaterTerm = indexes.slice(0, offset).some((other) => other > index);
    return hasLaterTerm && indexes.slice(offset).some((other) => other >= 0 && other < index);
  });
}

/** Finds a word that keeps `clause` from being confirmed by its best sentence, however many others match. */
export function findWordingDifference(clause: AlignedClause): ClaimFinding[] {
  const { claim, from, to, weights, candidates } = clause;
  const [sentence] = candidates;
  const isTechnical = sentence?.source.isTechnical;
  if (!sentence || weights.size > MAX_TERM_COUNTS[isTechnical ? 'technical' : 'prose']) return [];
  const tokens = claim.tokens.slice(from, to);
  const sourceTokens = [sentence, ...sentence.unit.labels].flatMap((context) => context.tokens);
  // In prose, the other words rarely decide a claim that is not a copy.
  const isStrict = isTechnical || [...weights.keys()].filter((term) => !sentence.terms.has(term)).length <= 1;
  const isNegatedInBoth = tokens.some(
    (token) => token.negation && sourceTokens.some((other) => comparePolarity(token, other) === 'same'),
  );
  const values = extractEntities(claim).filter(({ family, isRequired }) => family === 'numeric' && isRequired);
  // The `reload` of `systemctl reload`, if the source has only `systemctl daemon-reload` here.
  const isOtherMember = (index: number): boolean => {
    const [owner, member] = [claim.tokens[index - 1], claim.tokens[index]];
    const span = member && findEnclosingSpan(claim.codeSpans, member.start);
    if (!span || !owner || owner.start < span.start || !/^(?: |\.|::)[a-z]/i.test(claim.text.slice(owner.end)))
      return false;
    const members = [sentence, ...sentence.unit.labels.slice(-1)].flatMap(({ tokens: others, codeSpans }) =>
      others.filter(({ start }, from) => others[from - 1]?.key === owner.key && findEnclosingSpan(codeSpans, start)),
    );
    return members.length > 0 && members.every(({ key }) => key !== member.key);
  };
  const isDifferent = (token: SentenceToken, offset: number): boolean => {
    const polarities = sourceTokens.map((other) => comparePolarity(token, other));
    if (isOtherMember(from + offset)) return true;
    // The verb of "Call `open()`" has no counterpart in a line of code.
    if (sentence.unit.kind === 'code' && from + offset === 0 && claim.tokens[1]?.start === claim.codeSpans[0]?.start)
      return false;
    // `>` and `>=` have the same polarity, but differ at the limit.
    if (/^[<>]=?$/.test(token.key) && /[<>≤≥]/.test(sentence.text)) return !sentence.terms.has(token.key);
    if (polarities.includes('same') || !(token.term || hasOpposite(token))) return false;
    if (token.negation || sourceTokens.some((other) => other.negation && other.key === token.key)) return true;
    if (!isStrict) return false;
    if (polarities.includes('opposite')) return !isNegatedInBoth || hasOpposite(token);
    const isNearValue = values.some((value) => Math.abs(value.from - from - offset) <= VALUE_CONTEXT_TOKENS);
    if (isTechnical && values.length > 0 && !isNearValue) return false;
    // `checkEntities` compares values, which may be in another unit. "Python 3.8" is "version 3.8".
    const isValue =
      (token.numeric && /\d/.test(claim.text.slice(token.start, token.end))) ||
      tokens[offset + 1]?.numeric?.kind === 'version' ||
      tokens[offset - 1]?.numeric?.countedNoun;
    return hasOpposite(token) || (!isValue && isSubstituted(from + offset, clause, sentence));
  };
  const token = tokens.find(isDifferent) ?? (isTechnical ? findDetachedToken(clause, sentence) : undefined);
  if (!token && !isStrict) return [];
  const universalWords = claim.text.slice(tokens[0]?.start, tokens.at(-1)?.end).match(UNIVERSAL_WORD);
  const claimed = token
    ? claim.text.slice(token.start, token.end)
    : universalWords?.find((word) => !sentence.text.toLowerCase().includes(word.toLowerCase()));
  const finding = { verdict: 'unconfirmed', kind: 'overlap' } as const;
  if (claimed) return [{ ...finding, claimed, message: `The passage does not confirm the word "${claimed}".` }];
  if (hasOwnRestriction(sentence.tokens, claim.tokens) || hasOwnRestriction(tokens, sourceTokens))
    return [{ ...finding, message: 'The claim and the passage have different restrictions.' }];
  const isExample =
    sentence.unit.kind === 'code' && /^\W{1,2} ?\w+ \w+ \w+/.test(sentence.text) && claim.codeSpans.length === 0;
  return isExample ? [{ ...finding, message: 'Only a comment in example code has this wording.' }] : [];
}
