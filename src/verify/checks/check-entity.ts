import { getLexiconEntry } from '../../text/lexicon.ts';
import { toSingleLine } from '../../text/truncate.ts';
import { type AlignedClause, getTermProximity, PROXIMITY, SUBJECT_TOKENS } from '../evidence/alignment.ts';
import { type Entity, extractEntities, type TokenRange } from '../evidence/entities.ts';
import { isYear } from '../evidence/numeric-values.ts';
import { createEntityFinder, hasEntity, isFlagCombination } from '../evidence/occurrences.ts';
import { hasQuotation } from '../evidence/quotations.ts';
import { hasTerm, type IndexedSentence } from '../evidence/sentence-index.ts';
import type { TokenizedText } from '../evidence/tokens.ts';
import type { ClaimProblem } from '../types.ts';
import { isArgumentExplanation, isCommentary } from './author-commentary.ts';
import { type Comparison, compareWithRivals, getValueType } from './find-rival.ts';
import { hasOpposite, hasOtherQualifiers } from './polarity.ts';

type ProblemKind = ClaimProblem['kind'];

export interface ClaimFinding extends ClaimProblem {
  /** The best verdict that a claim with this finding can have. */
  verdict: 'mismatch' | 'unrelated' | 'weak' | 'unconfirmed';
  /** The source sentence that contradicts the claim. Undefined if the source only lacks the claimed text. */
  conflictingSentence?: IndexedSentence | undefined;
  /** Another sentence that a reader needs: the entry of the claim's subject, or that of a possible rival. */
  relatedSentence?: IndexedSentence | undefined;
  /** Whether the contradicted entity is the subject of the claim. */
  isSubject?: boolean;
  isDefinite?: boolean;
}

/** The least coverage and margin at which a rival contradicts an entity. Chosen on the tuning sets of eval/claims. */
const CONTRADICTION_THRESHOLDS: Record<Entity['family'], [coverage: number, margin: number]> = {
  numeric: [0.55, 0.2],
  unit: [0.6, 0.25],
  identifier: [0.6, 0.25],
  quote: [0.6, 0.25],
  name: [0.8, 0.25],
  word: [0.65, 0.25],
};
const [MIN_DEFINITE_MARGIN, MIN_WORD_SCORE] = [0.3, 0.75];
/** Comparing costs the product of the lengths of the two sentences. Longer claims are checked for absent entities. */
const MAX_COMPARED_TOKENS = 200;
const PROBLEM_NOUNS: Record<string, string> = { negation: 'wording', quote: 'quotation', unit: 'unit of' };

/** A word includes its negator. A number includes its sign or currency and, for a `unit` problem, its counted noun. */
function formatEntity(sentence: TokenizedText, { from, to }: TokenRange, kind: ProblemKind): string {
  const { text, tokens } = sentence;
  const literal = extractEntities(sentence).find((entity) => entity.family === kind && entity.from === from);
  if (literal) return toSingleLine(literal.text);
  const { start = 0, numeric, phrase, isNegated } = tokens[from] ?? {};
  const end = tokens[to - 1]?.end ?? start;
  const negators = tokens.flatMap((token) => (token.phrase === phrase && token.negation) || []);
  const negation = (kind === 'negation' && isNegated && negators[0]) || { start, end };
  const sign = numeric && /(?:(?<!\w)[-−]|[$€£¥₹])$/.exec(text.slice(Math.max(0, start - 2), start))?.[0];
  const words = text.slice(Math.min(start, negation.start), Math.max(end, negation.end));
  return toSingleLine(`${sign ?? ''}${words} ${(kind === 'unit' && numeric?.countedNoun) || ''}`);
}

function getProblemKind(entity: Entity, claim: TokenizedText, rival: Comparison['rival']): ProblemKind {
  const { family, from, text, start, end } = entity;
  if (family !== 'numeric') return family === 'word' ? 'negation' : family;
  const [token, rivalToken] = [claim.tokens[from], rival?.sentence.tokens[rival.from]];
  if (token?.key === rivalToken?.key) return 'unit';
  // "2000 sockets" is a count, unlike "the 2000 elections".
  const hasDatePrefix = /\b(?:in|the|an?|since|by|from|and|its|his|her) $/i.test(claim.text.slice(0, start));
  if (isYear(text) && (hasDatePrefix || !/^(?: [a-z]{3,}s\b| ?[个個件人名条次])/.test(claim.text.slice(end))))
    return 'date';
  return rivalToken?.numeric?.kind === 'version' ? 'version' : (token?.numeric?.kind ?? 'number');
}

function isContradicted(entity: Entity, { claim, sources }: AlignedClause, comparison: Comparison): boolean {
  const { occurrences, rival, margin } = comparison;
  const { family, from } = entity;
  const [minCoverage, minMargin] = CONTRADICTION_THRESHOLDS[family];
  if (!rival || rival.coverage < minCoverage) return false;
  const { coverage, neighborCount, focus } = rival;
  if (rival.isOnlyDifference) return !occurrences[0]?.isOnlyDifference;
  // In a copied sentence, word order alone shows that two entities were exchanged.
  const isCopy = neighborCount >= Math.min(4, claim.tokens.length - 1) && coverage >= 0.85;
  if (margin < (isCopy && occurrences[0]?.focus === focus ? minMargin / 2 : minMargin)) return false;
  // The operand of a command, or a variable, is the author's choice.
  if (family === 'identifier' && !entity.isRequired) return isCopy;
  // A report has many dates around one event.
  if (getValueType(claim.tokens[from]) === 'date' && neighborCount < 2) return false;
  // Words with an opposite are so common that shared terms alone do not make them a rival.
  if (family === 'word' && rival.score < MIN_WORD_SCORE) return false;
  // Prose has no entries that tie a value to its subject, so it takes a closer match.
  if (!focus.source.isTechnical && coverage < (family === 'word' ? 0.8 : 0.7) && neighborCount < 3) return false;
  if (family !== 'word' || claim.tokens[from]?.isNegated === rival.sentence.tokens[rival.from]?.isNegated) return true;
  // A lead-in can negate its items, but it does not affirm each of its words about them.
  if (rival.sentence !== focus && claim.tokens[from]?.isNegated) return false;
  // Opposite statements about "the free plan" and "the paid plan" do not conflict.
  const subject = claim.tokens.find(({ term }) => term)?.term ?? '';
  if (hasTerm(sources, subject) && getTermProximity(subject, focus) < PROXIMITY.label) return false;
  // A remark in parentheses, such as "(const: unstable)", negates only a detail.
  const isRemark = /\([^)]*$/.test(rival.sentence.text.slice(0, rival.sentence.tokens[rival.from]?.start));
  return (
    (isCopy || !isRemark || /\bdefault/.test(claim.text)) &&
    !hasOtherQualifiers(claim, from, rival.sentence, rival.from)
  );
}

/** Whether a source that lacks `entity`, and has nothing in its position, is still consistent with the claim. */
function canBeAbsent(entity: Entity, { claim, candidates, sources }: AlignedClause, kind: ProblemKind): boolean {
  const { isNegated = false, numeric } = claim.tokens[entity.from] ?? {};
  if (isNegated && kind !== 'quote') return true;
  // A page may say "on Friday" for any date, and prose often leaves a count to the reader.
  if (kind === 'date') return !candidates.slice(0, 3).some(({ tokens }) => tokens.map(getValueType).includes('date'));
  const isSmallCount = Number.isInteger(numeric?.value) && Math.abs(numeric?.value ?? 0) <= 12;
  return isSmallCount && !sources.some(({ isTechnical }) => isTechnical);
}

function checkEntity(entity: Entity, clause: AlignedClause, canHaveCommentary: boolean): ClaimFinding | undefined {
  const { claim, sources, candidates } = clause;
  const { family, isRequired, from, to } = entity;
  const isQuoted = family === 'quote' && hasQuotation(entity.text, sources);
  if (isQuoted && to - from > 3) return undefined;
  if (isFlagCombination(entity.text, sources) || isArgumentExplanation(entity, claim)) return undefined;
  const comparedClause = claim.tokens.length > MAX_COMPARED_TOKENS ? { ...clause, candidates: [] } : clause;
  const comparison = compareWithRivals(entity, comparedClause);
  const { occurrences, rival, margin } = comparison;
  const [best] = occurrences;
  const kind = getProblemKind(entity, claim, rival);
  const claimed = formatEntity(claim, entity, kind);
  const found = rival && formatEntity(rival.sentence, rival, kind);
  const name = `The ${PROBLEM_NOUNS[kind] ?? kind} ${kind === 'identifier' ? `\`${claimed}\`` : `"${claimed}"`}`;
  const createFinding = (verdict: ClaimFinding['verdict'], predicate: string, details = {}): ClaimFinding => {
    return { verdict, kind, claimed, message: `${name} ${predicate}.`, ...details };
  };
  const isAbsent = family === 'quote' ? !isQuoted : family !== 'word' && !best && !hasEntity(entity, claim, sources);
  // The source's silence agrees with "It has no `--watch` flag", whatever other flags it has.
  const isDenied = isAbsent && family === 'identifier' && claim.tokens[from]?.negation;
  const isConflict = rival && !isDenied && isContradicted(entity, clause, comparison);
  const isCopy = Boolean(
    isConflict && (rival.neighborCount >= 3 || (family === 'identifier' && found?.startsWith(claimed))),
  );
  const isDisputed = family !== 'word' && (isConflict || (isAbsent && isRequired));
  if (isDisputed && canHaveCommentary && isCommentary(entity, clause, isCopy))
    return createFinding('weak', 'is not from the source. Keep it only as your own example, wording or calculation');
  if (isConflict) {
    const isSubject = family === 'identifier' && from < SUBJECT_TOKENS;
    const isDefinite = family !== 'word' && margin >= MIN_DEFINITE_MARGIN;
    const sentences = { conflictingSentence: rival.focus, relatedSentence: isSubject ? best?.focus : undefined };
    const details = { found, isSubject, isDefinite, ...sentences };
    return createFinding(family === 'name' ? 'weak' : 'mismatch', 'differs from the source', details);
  }
  const hasCloseRival = rival && rival.coverage >= 0.4;
  if (isAbsent && isRequired) {
    const verdict = canBeAbsent(entity, clause, kind) ? 'weak' : 'mismatch';
    return createFinding(verdict, 'is not in the source', hasCloseRival ? { found } : {});
  }
  if (best && occurrences.every(({ preciseText }) => preciseText))
    return createFinding('weak', "only approximates the source's value", { found: best.preciseText });
  const isTechnical = candidates[0]?.source.isTechnical;
  // If one sentence has both, a small lead does not show which of the two the claim's words belong to.
  const isSameSentence = rival?.sentence === best?.sentence;
  const isTie = isTechnical && family !== 'word' && isSameSentence && best?.focus.unit.kind !== 'row' && margin > -0.08;
  const isAhead = margin > 0.03 && (isSameSentence || (best?.coverage ?? 0) < 0.85);
  if (hasCloseRival && (isAhead || isTie) && family !== 'name' && (isTechnical || rival.neighborCount > 0))
    return createFinding('unconfirmed', 'may differ from the source', { found, relatedSentence: rival.focus });
  const isRareName = family === 'name' && getLexiconEntry(claim.tokens[from]?.term ?? '').rarity === 1;
  if (isAbsent && (family === 'identifier' || isRareName)) return createFinding('unconfirmed', 'is not in the source');
  const { labels = [], sentences = [] } = candidates[0]?.unit ?? {};
  const isValue =
    family === 'numeric' && isTechnical && (isRequired || (from > 0 && !/^(?:one|first|second)$/i.test(claimed)));
  const isSubjectName = isTechnical && (family === 'quote' || (family === 'name' && from === 0));
  const mustBeInUnit = isValue || isSubjectName || (isRequired && family === 'identifier');
  if (!mustBeInUnit || [...labels, ...sentences].flatMap(createEntityFinder(entity, claim)).length > 0)
    return undefined;
  return createFinding('unconfirmed', 'is not in the matching passage', { relatedSentence: best?.focus });
}

/** Compares each value, name, quotation and polarity of `clause` with the source. */
export function checkEntities(clause: AlignedClause, canHaveCommentary: boolean): ClaimFinding[] {
  const { claim, from, to, candidates } = clause;
  const sentences = [claim, ...candidates.flatMap((sentence) => [sentence, ...sentence.unit.labels])];
  const negatedKeys = new Set(
    sentences.flatMap(({ tokens }) => tokens.flatMap((item) => (item.negation ? item.key : []))),
  );
  const words = claim.tokens.flatMap((token, index): Entity | [] => {
    const { start, end, key } = token;
    const word = { start, end, from: index, to: index + 1, text: claim.text.slice(start, end), isRequired: false };
    const isName = extractEntities(claim).some((entity) => entity.family === 'identifier' && entity.from === index);
    return (hasOpposite(token) && !isName) || negatedKeys.has(key) ? { ...word, family: 'word' } : [];
  });
  return [...extractEntities(claim), ...words]
    .filter((entity) => from <= entity.from && (entity.from < to || to === claim.tokens.length))
    .flatMap((entity) => checkEntity(entity, clause, canHaveCommentary) ?? []);
}
