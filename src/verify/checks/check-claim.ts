import { UsageError } from '../../core/result.ts';
import { getBlockBody, parseBlocks } from '../../text/markdown-blocks.ts';
import { toSingleLine } from '../../text/truncate.ts';
import { findAbsenceText, isAttributedToSource, stripAttribution } from '../answer/attribution.ts';
import type { Statement } from '../answer/parse-claims.ts';
import { type AlignedClause, alignClause, splitClauses } from '../evidence/alignment.ts';
import { extractEntities } from '../evidence/entities.ts';
import { hasLanguageMismatch } from '../evidence/language.ts';
import { formatPassage } from '../evidence/passage.ts';
import { splitInlineText, stripMarkdown, truncateChars } from '../evidence/plain-text.ts';
import { findQuotations, findStatementSpans, hasQuotation } from '../evidence/quotations.ts';
import { hasTerm, type IndexedSentence, SentenceIndex, sumValues } from '../evidence/sentence-index.ts';
import { tokenizeText } from '../evidence/tokens.ts';
import type { ClaimCheck, ClaimMatchVerdict, ClaimProblem } from '../types.ts';
import { type ClaimFinding, checkEntities } from './check-entity.ts';
import { checkPaths } from './check-paths.ts';
import { checkCodeBlock } from './code-block.ts';
import { computeSupportFeatures, computeSupportScore } from './support-score.ts';
import { checkTableCell } from './table-cell.ts';
import { stripVersionScope } from './version-scope.ts';
import { findWordingDifference } from './wording-difference.ts';

export interface ClaimEvaluation {
  verdict: ClaimMatchVerdict;
  /** The weighted fraction of the claim's terms at its best sentence. */
  coverage: number;
  /** The sentence that decides the claim, then those that decide its other clauses. */
  sentences: IndexedSentence[];
  findings: ClaimFinding[];
  /** Set if the meaning of the claim can be compared with `sentences`. */
  support?: { score: number; features: Record<string, number> };
}

/** Worst first. */
export const MATCH_VERDICTS: ClaimMatchVerdict[] = ['mismatch', 'unrelated', 'weak', 'unconfirmed', 'supported'];
/** Chosen on the tuning sets of eval/claims, with a margin below the limit on false claims that are `supported`. */
const MIN_SCORES = { supported: 0.605, unconfirmed: 0.18, related: 0.1 };
const MESSAGES = {
  absence: 'The claim states that the source lacks something, which word matching cannot confirm.',
  language: 'The source is in another language, so only numbers, dates and identifiers were compared.',
  quotation: 'The quotation is not in the source word for word.',
  unconfirmed: 'The wording is similar, but the meaning was not checked.',
  unrelated: 'The source has nothing on this subject.',
  weak: "Too little of the claim's wording is in the source.",
};

/** Returns why a claim with a low `score` is not confirmed. */
function describeOverlap({ claim, weights, sources, candidates }: AlignedClause, score: number): ClaimFinding {
  if (score >= MIN_SCORES.unconfirmed)
    return { verdict: 'unconfirmed', kind: 'overlap', message: MESSAGES.unconfirmed };
  if (hasLanguageMismatch(claim.text, sources)) return { verdict: 'weak', kind: 'overlap', message: MESSAGES.language };
  // A free paraphrase can share very few words with a short text, so `unrelated` requires almost no overlap.
  const terms = [...weights.keys()];
  const sharedCounts = candidates.map((sentence) => terms.filter((term) => sentence.terms.has(term)).length);
  const isScattered = terms.length >= 4 && Math.max(...sharedCounts) <= Math.max(1, terms.length / 6);
  const isAbsent = terms.length >= 2 && !terms.some((term) => hasTerm(sources, term));
  if (isAbsent || (isScattered && score < MIN_SCORES.related))
    return { verdict: 'unrelated', kind: 'source', message: MESSAGES.unrelated };
  return { verdict: 'weak', kind: 'overlap', message: MESSAGES.weak };
}

function checkProse(statement: Statement, sources: SentenceIndex[]): Omit<ClaimEvaluation, 'verdict'> {
  const { text, form, defaultColumn, sourceNames = [] } = statement;
  const cells = stripAttribution(form === 'prose' ? stripVersionScope(text, sources) : text).split(' | ');
  const labeledCells = cells.map((cell, index) => (index === defaultColumn ? `Default: ${cell}` : cell));
  const claim = tokenizeText(stripMarkdown(labeledCells.join(' | ')));
  const whole = alignClause(claim, sources);
  const normalizeSentence = (sentence: string): string => toSingleLine(sentence).replace(/[.。]$/, '');
  const copy = (whole.weights.size > 0 ? whole.candidates : sources.flatMap(({ sentences }) => sentences)).find(
    (sentence) => normalizeSentence(sentence.text) === normalizeSentence(claim.text),
  );
  if (copy) return { coverage: 1, sentences: [copy], findings: [] };

  const parts = splitInlineText(claim, findStatementSpans(claim)).map(tokenizeText);
  const ranges = parts.flatMap((part) => splitClauses(part).map((range) => ({ part, range })));
  const clauses = ranges.length === 1 ? [whole] : ranges.map(({ part, range }) => alignClause(part, sources, range));
  const { coverage } = whole;
  const sentences = [whole, ...clauses].flatMap(({ candidates }) => candidates.slice(0, 1));
  const absenceText =
    form === 'prose' && !hasQuotation(claim.text, sources) ? findAbsenceText(stripMarkdown(text).text) : '';
  // A link text such as "ISO 8601" names the source, which need not repeat it unless it has a similar name there.
  const isExempt = ({ claimed = '', found, conflictingSentence }: ClaimFinding): boolean =>
    absenceText.includes(claimed) ||
    (sourceNames.some((name) => name.includes(claimed)) && !(conflictingSentence && found?.[0] === claimed[0]));
  const canHaveCommentary = form === 'prose' && !isAttributedToSource(text);
  const findings = clauses
    .flatMap((clause) => checkEntities(clause, canHaveCommentary))
    .filter((item) => !isExempt(item));
  const cellFinding = absenceText ? undefined : checkTableCell(whole);
  if (cellFinding)
    return {
      coverage,
      sentences,
      findings: [cellFinding, ...findings.filter(({ claimed }) => !claimed?.includes(cellFinding.claimed ?? ''))],
    };
  if (absenceText) findings.push({ verdict: 'weak', kind: 'overlap', message: MESSAGES.absence });
  const quotedChars = sumValues(findQuotations(claim).map(({ start, end }) => end - start));
  if (form === 'quote' && !findings.some(({ kind }) => kind === 'quote') && !hasQuotation(claim.text, sources))
    findings.push({
      verdict: 'mismatch',
      kind: 'quote',
      claimed: truncateChars(claim.text, 200),
      message: MESSAGES.quotation,
    });
  if (absenceText || form === 'quote' || quotedChars > 0.7 * claim.text.length)
    return { coverage, sentences, findings };

  const features = computeSupportFeatures(clauses);
  const score = computeSupportScore(
    features,
    sources.some(({ isTechnical }) => isTechnical),
  );
  findings.push(...clauses.flatMap(findWordingDifference).filter((finding) => !finding.claimed || !isExempt(finding)));
  if (score < (findings.length > 0 ? MIN_SCORES.unconfirmed : MIN_SCORES.supported))
    findings.push(describeOverlap(whole, score));
  return { coverage, sentences, findings: checkPaths(claim, sentences, findings), support: { score, features } };
}

/** Computes the verdict of `statement` against all of `sources` combined. Only the findings of that verdict are kept. */
export function evaluateClaim(statement: Statement, sources: SentenceIndex[]): ClaimEvaluation {
  const evaluation = statement.form === 'code' ? checkCodeBlock(statement, sources) : checkProse(statement, sources);
  const findingsByVerdict = Map.groupBy(evaluation.findings, ({ verdict }): ClaimMatchVerdict => verdict);
  const verdict = MATCH_VERDICTS.find((name) => findingsByVerdict.has(name)) ?? 'supported';
  const unique = [...new Map(findingsByVerdict.get(verdict)?.map((finding) => [finding.message, finding])).values()];
  // "`a` is 5" conflicts both with the entry of `a` and with the entry that has 5. The first is what the claim is about.
  const hasValueConflict = unique.some(({ conflictingSentence, isSubject }) => conflictingSentence && !isSubject);
  const findings = unique.filter(({ isSubject }) => !(isSubject && hasValueConflict));
  const conflicts = findings.flatMap(({ conflictingSentence }) => conflictingSentence ?? []).slice(0, 1);
  const sentences = conflicts.length > 0 || verdict === 'unrelated' ? conflicts : evaluation.sentences;
  return { ...evaluation, verdict, findings, sentences };
}

/** Returns the fields that the library reports. */
export function reportEvaluation({ verdict, sentences, findings }: ClaimEvaluation): Omit<ClaimCheck, 'supported'> {
  const passage = formatPassage(sentences.toSpliced(1, 0, ...findings.flatMap((item) => item.relatedSentence ?? [])));
  const toProblem = ({ kind, message, claimed, found }: ClaimFinding): ClaimProblem => ({
    kind,
    ...(claimed && { claimed }),
    ...(found && { found }),
    message,
  });
  return { verdict, ...(passage && { passage }), problems: findings.map(toProblem) };
}

/** Whether the passage contradicts a value, quotation or identifier with a margin that leaves little doubt. */
export const isDefiniteMismatch = ({ verdict, findings }: ClaimEvaluation): boolean =>
  verdict === 'mismatch' && findings.some(({ isDefinite }) => isDefinite);

export const isFailingVerdict = (verdict: string): boolean => verdict === 'mismatch' || verdict === 'unrelated';

/** Whether the statement is a quotation, or has an entity that only a source can justify. */
export function needsCitation({ text, form }: Statement): boolean {
  if (form !== 'prose') return form === 'quote';
  return extractEntities(tokenizeText(stripMarkdown(text))).some(({ isRequired }) => isRequired);
}

/**
 * Checks `claim` against `evidence` by comparing words. Both may be markdown or plain text.
 * @param evidence One text, or several texts that may each support a part of the claim.
 */
export function checkClaim(claim: string, evidence: string | string[]): ClaimCheck {
  const texts = [evidence].flat();
  if (![claim, ...texts].every((argument) => typeof argument === 'string'))
    throw new UsageError('checkClaim takes a string as claim, and a string or an array of strings as evidence.');
  const [block, ...otherBlocks] = parseBlocks(claim);
  const isCode = block?.kind === 'code' && block.bodyStart > block.start;
  const form = otherBlocks.length > 0 ? 'prose' : isCode ? 'code' : block?.kind === 'quote' ? 'quote' : 'prose';
  const text = block && form !== 'prose' ? getBlockBody(claim, block) : claim;
  const sources = texts.map((markdown) => new SentenceIndex(markdown));
  const report = reportEvaluation(evaluateClaim({ text, form }, sources));
  return { supported: report.verdict === 'supported', ...report };
}
