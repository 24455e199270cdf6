// A long page contains most names and small numbers somewhere. So an entity is compared with its rivals, the other
// entities that could take its position, by how well the rest of the claim matches the source around each of them.
import { basename } from 'node:path/posix';
import {
  type AlignedClause,
  computeCoverage,
  countMatchingNeighbors,
  getTermProximity,
  PROXIMITY,
  SUBJECT_TOKENS,
} from '../evidence/alignment.ts';
import { type Entity, extractEntities, type TokenRange } from '../evidence/entities.ts';
import { isYear } from '../evidence/numeric-values.ts';
import { createEntityFinder, type Occurrence } from '../evidence/occurrences.ts';
import { isInsideSpan } from '../evidence/plain-text.ts';
import type { IndexedSentence } from '../evidence/sentence-index.ts';
import { listSourceTerms, type SentenceToken, type TokenizedText } from '../evidence/tokens.ts';
import { comparePolarity } from './polarity.ts';

/** An occurrence in `focus` or in one of its labels, with how well the rest of the claim matches there. */
interface ScoredOccurrence extends Occurrence {
  focus: IndexedSentence;
  /** The weighted proximity of the claim's other terms, from 0 to 1. */
  coverage: number;
  /** The number of adjacent tokens that are the same as in the claim. */
  neighborCount: number;
  /** Whether the claim and the sentence have the same tokens, apart from this occurrence. */
  isOnlyDifference: boolean;
  score: number;
}

export interface Comparison {
  /** The occurrences of the entity itself, best first. */
  occurrences: ScoredOccurrence[];
  rival: ScoredOccurrence | undefined;
  /** How much better the claim matches around `rival` than around the entity. */
  margin: number;
}

const MAX_NEIGHBORS = 4;
const MAX_ENTRY_SENTENCES = 60;
const MAX_RIVALS_PER_SENTENCE = 60;
/** What `score` adds to `coverage` if all neighbors match, and if both values are called the default. */
const [WORD_ORDER_BONUS, DEFAULT_BONUS] = [0.35, 0.45];
/** How far an entity elsewhere in the rival's unit is assumed to apply to the rival's sentence. */
const CARRYOVER = { identifier: 0.9, other: 0.7 };

/** Whether the value at token `index` is called the default, in its segment or by a signature's `name=value`. */
function isDefaultValue({ text, tokens }: TokenizedText, index: number): boolean {
  const { segment, start = 0, end = 0 } = tokens[index] ?? {};
  // In "`retries` defaults to 10", the name is the subject.
  if (/^ (?:\w+ )?defaults to /.test(text.slice(end, end + 30))) return false;
  const isParameter = /^\S+\(.*\w=$/.test(text.slice(0, start));
  return isParameter || tokens.some((token) => token.segment === segment && token.key === 'default');
}

/** Whether only the other members of a list or qualified name lie between two ranges, as in "18, 20 and 22". */
function areListed(sentence: IndexedSentence, a: TokenRange, b: TokenRange): boolean {
  const { text, tokens } = sentence;
  const [from, to] = [Math.min(a.to, b.to), Math.max(a.from, b.from)];
  const isMember = ({ key, start }: SentenceToken): boolean =>
    key === 'and' || key === 'or' || isInsideSpan(extractEntities(sentence), start);
  const hasSeparator = /[,/]|\w(?:\.|::)\w|\b(?:and|or)\b/.test(text.slice(tokens[from - 1]?.start, tokens[to]?.end));
  return hasSeparator && tokens.slice(from, to).every(isMember);
}

/** Returns equal strings for values that can replace each other: two durations, two versions, two years. */
export function getValueType(token: SentenceToken | undefined): string {
  const { numeric, key = '' } = token ?? {};
  if (numeric?.unit) return numeric.unit.dimension;
  if (numeric?.kind === 'date' || isYear(key)) return 'date';
  return numeric?.kind === 'version' || key.includes('.') ? 'version' : 'number';
}

const getCountedNoun = ({ tokens }: TokenizedText, { from, to }: TokenRange): string | undefined =>
  tokens[from]?.numeric?.countedNoun ?? tokens[to]?.term;

const getNameType = (name: string): string =>
  /^--?|(?:Error|Exception)$/.exec(name)?.[0].replace('--', '-') ?? (/^[A-Z\d_]{3,}$/.test(name) ? 'constant' : '');

const isSubject = ({ from, start }: Entity, { text }: TokenizedText): boolean =>
  from < SUBJECT_TOKENS && !text.slice(0, start).includes('(');

/** Whether `other`, which is at `rival`, says something instead of `entity`. */
function canReplace(entity: Entity, claim: TokenizedText, other: Entity, rival: ScoredOccurrence): boolean {
  const { sentence, focus, neighborCount } = rival;
  const [token, otherToken] = [claim.tokens[entity.from], sentence.tokens[other.from]];
  if (!token || !otherToken) return false;
  if (entity.family === 'unit') return token.unit?.dimension === otherToken.unit?.dimension;
  const areDefaults = isDefaultValue(claim, entity.from) && isDefaultValue(sentence, other.from);
  if (areDefaults && sentence === focus && entity.from >= SUBJECT_TOKENS) return true;
  if (entity.family === 'numeric') {
    const isVague = [entity, other].some(({ text }) => /^(?:one|first|second)$/i.test(text));
    const isSameType = getValueType(token) === getValueType(otherToken);
    if (sentence !== focus) return isSameType && getValueType(token) !== 'number';
    return (
      neighborCount >=
      (isVague ? 3 : isSameType || token.key === otherToken.key ? Number(!entity.isRequired || !other.isRequired) : 2)
    );
  }
  const [type, otherType] = [getNameType(entity.text), getNameType(other.text)];
  const hasSamePosition = sentence === focus && (neighborCount >= 2 || (type !== '' && type === otherType));
  if (entity.family !== 'identifier') return hasSamePosition;
  const isParameter = entity.isRequired && !other.isRequired && sentence.text.slice(0, other.start).includes('(');
  if (isParameter || ((type === '-') !== (otherType === '-') && neighborCount < 4)) return false;
  return hasSamePosition || (isSubject(entity, claim) && isSubject(other, sentence) && sentence.unit.kind !== 'code');
}

const countComparedNeighbors = ({ from, to }: TokenRange, { tokens }: TokenizedText): number =>
  Math.min(MAX_NEIGHBORS, from) + Math.min(MAX_NEIGHBORS, tokens.length - to);

/** Scores how well the rest of the claim matches around `occurrence`, which is in `focus` or one of its labels. */
function scoreOccurrence(entity: Entity, clause: AlignedClause, occurrence: Occurrence, focus: IndexedSentence) {
  const { claim, weights } = clause;
  const { sentence, from } = occurrence;
  const ownTerms = claim.tokens.slice(entity.from, entity.to).map(({ term }) => term);
  // The first cell of a row labels all its other cells.
  const firstCellEnd = focus.unit.kind === 'row' ? focus.text.indexOf(' | ') : 0;
  const { segment, end = 0 } = sentence.tokens[from] ?? {};
  const isNear = (term: string): boolean =>
    focus.tokens.some(
      (token) =>
        (token.segment === segment || token.end <= firstCellEnd) && listSourceTerms(token, focus.text).includes(term),
    );
  const hasSegments =
    sentence === focus && end > firstCellEnd && focus.tokens[0]?.segment !== focus.tokens.at(-1)?.segment;
  // The "add" of the rival `addHelpCommand` is a part of that name, not the verb of "It adds `helpCommand`".
  const isOnlyInName = (term: string): boolean =>
    entity.family === 'identifier' &&
    sentence === focus &&
    focus.terms.has(term) &&
    focus.tokens.every((token) => token.term !== term) &&
    focus.tokens.slice(from, occurrence.to).some((token) => listSourceTerms(token, focus.text).includes(term));
  const getLabelProximity = (term: string): number | undefined =>
    focus.unit.labels.some((label) => label.hasLabelTerm(term)) ? PROXIMITY.label : undefined;
  const coverage = computeCoverage(weights, (term) => {
    if (ownTerms.includes(term)) return undefined;
    if (isOnlyInName(term)) return getLabelProximity(term) ?? 0;
    if (!hasSegments || !focus.terms.has(term) || isNear(term)) return getTermProximity(term, focus);
    return getLabelProximity(term) ?? PROXIMITY.sentence;
  });
  const { left, right } = countMatchingNeighbors(claim.tokens, entity, sentence.tokens, occurrence);
  const neighborCount = Math.min(MAX_NEIGHBORS, left) + Math.min(MAX_NEIGHBORS, right);
  const labelOrder = sentence === focus ? 0 : 0.4 * coverage;
  const wordOrder = Math.max(neighborCount / (countComparedNeighbors(entity, claim) || 1), labelOrder);
  const isValue = entity.family !== 'word' || /^(?:true|fals|enabl)$/.test(ownTerms[0] ?? '');
  const areDefaults = isValue && isDefaultValue(claim, entity.from) && isDefaultValue(sentence, from);
  const otherCounts = [
    claim.tokens.length - entity.to + entity.from,
    sentence.tokens.length - occurrence.to + occurrence.from,
  ];
  const isOnlyDifference = left + right >= MAX_NEIGHBORS && otherCounts.every((count) => count === left + right);
  const score = coverage + WORD_ORDER_BONUS * wordOrder + (areDefaults ? DEFAULT_BONUS : 0) + Number(isOnlyDifference);
  return { ...occurrence, focus, coverage, neighborCount, isOnlyDifference, score };
}

/** Finds the occurrences of `entity` and its best rival in the sentences that match `clause`. */
export function compareWithRivals(entity: Entity, clause: AlignedClause): Comparison {
  const { claim, candidates } = clause;
  const { family } = entity;
  const token = claim.tokens[entity.from] as SentenceToken;
  const findEntity = createEntityFinder(entity, claim);
  const cache = new Map<IndexedSentence, Occurrence[]>();
  const findWords = (sentence: IndexedSentence, isMatch: (other: SentenceToken) => unknown): Occurrence[] =>
    sentence.tokens.flatMap((other, from) => (isMatch(other) ? { sentence, from, to: from + 1 } : []));
  const findOwn = (sentence: IndexedSentence): Occurrence[] => {
    if (family !== 'word') return cache.getOrInsertComputed(sentence, findEntity);
    return findWords(sentence, (other) => comparePolarity(token, other) === 'same');
  };
  const isOpposite = (other: SentenceToken): unknown =>
    comparePolarity(token, other) === 'opposite' && (other.key !== token.key || token.negation || other.negation);
  const claimedKeys = new Set(extractEntities(claim).map(({ from }) => claim.tokens[from]?.key));
  const countedNoun = family === 'numeric' && (getCountedNoun(claim, entity) || false);
  const findRivals = (sentence: IndexedSentence, focus: IndexedSentence): ScoredOccurrence[] => {
    if (family === 'word')
      return findWords(sentence, isOpposite).map((word) => scoreOccurrence(entity, clause, word, focus));
    const others = extractEntities(sentence).filter((other) => other.family === family);
    const owns = findOwn(sentence);
    return others.slice(0, MAX_RIVALS_PER_SENTENCE).flatMap((other) => {
      const { from, to } = other;
      if (owns.some((own) => own.from < to && from < own.to)) return [];
      const rival = scoreOccurrence(entity, clause, { sentence, from, to }, focus);
      if (rival.isOnlyDifference) return rival;
      // In "500 rows, 100 pages", the two values count different things.
      const hasSameNoun = (range: TokenRange): boolean => getCountedNoun(sentence, range) === countedNoun;
      if (owns.some((own) => areListed(sentence, own, other) || (hasSameNoun(own) && !hasSameNoun(other)))) return [];
      // A value that the claim also states is a rival only if the two are exchanged.
      const isClaimed =
        (sentence.tokens[from]?.key !== token?.key && claimedKeys.has(sentence.tokens[from]?.key)) ||
        (other.text.includes('/') &&
          claim.text.includes(basename(other.text)) &&
          !entity.text.endsWith(basename(other.text)));
      const isExchanged = owns.length > 0 && rival.neighborCount >= Math.min(3, countComparedNeighbors(entity, claim));
      return (!isClaimed || isExchanged) && canReplace(entity, claim, other, rival) ? rival : [];
    });
  };
  const [occurrences, rivals]: [ScoredOccurrence[], ScoredOccurrence[]] = [[], []];
  for (const focus of candidates) {
    for (const sentence of [focus, ...focus.unit.labels]) {
      // A heading or term names the subject or the version. Only a lead-in has a polarity.
      if (sentence !== focus && family === 'word' && ['heading', 'term'].includes(sentence.unit.kind)) continue;
      occurrences.push(...findOwn(sentence).map((own) => scoreOccurrence(entity, clause, own, focus)));
      // The name in a label of many entries, such as the page title, does not distinguish one entry from another.
      const isEntryLabel = family !== 'identifier' || sentence.scopeEnd - sentence.position < MAX_ENTRY_SENTENCES;
      // A number in a heading, such as its section number, does not replace a value that the paragraph states.
      const ownScope = family === 'numeric' ? [focus, ...focus.unit.sentences] : [focus];
      if (sentence === focus || (isEntryLabel && [sentence, ...ownScope].every((each) => findOwn(each).length === 0)))
        rivals.push(...findRivals(sentence, focus));
    }
  }
  for (const scored of [occurrences, rivals]) scored.sort((a, b) => b.score - a.score);
  const [rival] = rivals;
  if (!rival) return { occurrences, rival, margin: 0 };
  // The sentences of a unit share their subject, as in "Set `size`. It limits the length."
  const { kind, sentences } = rival.focus.unit;
  const isCarriedOver =
    kind !== 'code' && sentences.some((other) => other !== rival.focus && findOwn(other).length > 0);
  const carriedScore = isCarriedOver ? rival.coverage * CARRYOVER[family === 'identifier' ? family : 'other'] : 0;
  return { occurrences, rival, margin: rival.score - Math.max(occurrences[0]?.score ?? 0, carriedScore) };
}
