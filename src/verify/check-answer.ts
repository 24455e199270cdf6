import { closest, distance } from 'fastest-levenshtein';
import { createFailure, type Failure } from '../core/result.ts';
import { stripAttribution } from './answer/attribution.ts';
import { type CitationTarget, GENERATED_SOURCE_ID, resolveTargetId } from './answer/citation-syntax.ts';
import type { Claim } from './answer/parse-claims.ts';
import { isDefiniteMismatch, isFailingVerdict, needsCitation, reportEvaluation } from './checks/check-claim.ts';
import { describeOutdatedVersion, evaluateVersions, type VersionedEvaluation } from './evaluate-versions.ts';
import { alignClause } from './evidence/alignment.ts';
import { formatPassage } from './evidence/passage.ts';
import { stripMarkdown } from './evidence/plain-text.ts';
import type { IndexedSentence } from './evidence/sentence-index.ts';
import { normalizeWording, tokenizeText } from './evidence/tokens.ts';
import { getVersionUrl, hasFullText, isLoadedSource, type LoadedSource, type SourceLookup } from './loaded-source.ts';
import type { SourceIndexer } from './source-indexer.ts';
import { buildTextFragmentUrl } from './text-fragment.ts';
import type { CheckedClaim, ClaimProblem, Verdict } from './types.ts';

/** Everything that `checkAnswer` needs from the store. */
export interface CitedSources {
  /** The source of every citation target, by id, with the texts of all its versions. */
  lookups: Map<string, SourceLookup>;
  /** The ids to suggest for an unknown id. */
  knownIds: string[];
  /** If false, the store has not recorded recent reads, so an unknown id may be valid. */
  isStoreWritable: boolean;
}

export interface AnswerCheckInput extends CitedSources {
  claims: Claim[];
  /** Why the `fetch` option could not read a cited URL, by source id. */
  fetchFailures: Map<string, Failure>;
  writeLinks: boolean;
}

/** A claim that the rules did not fail, as plain text. */
export interface EntailmentInput {
  claim: string;
  passage: string;
  /** How well the wording matches, from 0 to 1. */
  supportScore: number;
}

export interface ClaimResult extends Omit<CheckedClaim, 'text' | 'line' | 'failed'> {
  entailmentInput?: EntailmentInput;
  /** Replaces `supported` in the report, if the passage is not from the live page. */
  supportedVerdict?: 'snippet' | 'outdated';
  /** Remarks on the cited sources, reported after `problems`. */
  notices?: ClaimProblem[];
  /** With `writeLinks`, for a supported or unconfirmed claim: the URL of its passage in each source, by source id. */
  passageUrls?: Map<string, string>;
  /** Set if another source may support the claim. `coverage` is the claim's coverage in the cited sources. */
  sourceSearch?: { excludedHashes: string[]; coverage: number };
}

export interface AnswerCheck {
  /** One element per claim. Undefined for a claim that needs no verdict. */
  results: (ClaimResult | undefined)[];
  /** The ids of the cited sources that exist, in order of first use. */
  citedIds: Set<string>;
  /** Why a source could not be checked. */
  blockingFailure: Failure | undefined;
}

interface BrokenCitation {
  citationTarget: CitationTarget;
  verdict: Verdict;
  message: string;
}

/** The entailment model is more accurate on less context than a reader needs. */
const MAX_PREMISE_CHARS = 420;

function isVerbatimCopy({ text }: Claim, passage: IndexedSentence | undefined): boolean {
  const claimText = normalizeWording(stripMarkdown(text).text);
  const passageText = normalizeWording(passage?.text ?? '');
  return claimText === passageText || (text.split(' ').length > 4 && passageText.includes(claimText));
}

/** Whether a URL or footnote marker occurs in one of `sources`, in which case the answer only repeats it. */
function isMentionedInSources({ kind, target }: CitationTarget, sources: LoadedSource[]): boolean {
  const literal = RegExp.escape(target);
  // The lookahead requires the complete URL: /about does not match /about-us.
  const mention = new RegExp(kind === 'url' ? `${literal}/?(?![.?]?[\\w/%~=&-])` : `\\[${literal}\\\\?\\]`);
  return sources.some(({ versions }) => versions.some(({ text = '' }) => mention.test(text)));
}

/** Links to each source's own part of `claim`, because several sources may each support a different part. */
function buildPassageUrls(
  claim: Claim,
  { sentences: [passage], indexedVersions }: VersionedEvaluation,
): Map<string, string> {
  const passageUrls = new Map<string, string>();
  for (const [source, versions] of Map.groupBy(indexedVersions, ({ source }) => source)) {
    const indexes = versions.map(({ index }) => index);
    const hasPassage = passage && indexes.includes(passage.source);
    const sentence = hasPassage ? passage : alignClause(tokenizeText(stripMarkdown(claim.text)), indexes).candidates[0];
    const url = getVersionUrl(source, versions.find(({ index }) => index === sentence?.source)?.version);
    if (url && sentence) passageUrls.set(source.id, buildTextFragmentUrl(url, sentence));
  }
  return passageUrls;
}

/** Returns what the report says about the origin of the passage. */
function describeProvenance({ verdict, passageVersion }: VersionedEvaluation): Partial<ClaimResult> {
  if (!passageVersion) return {};
  const isSnippet = !hasFullText(passageVersion.source);
  const snippetMessage = isFailingVerdict(verdict)
    ? 'Only a search snippet of this source was read.'
    : 'Only a search snippet says this.';
  const message = isSnippet ? snippetMessage : describeOutdatedVersion(passageVersion);
  return message
    ? { supportedVerdict: isSnippet ? 'snippet' : 'outdated', notices: [{ kind: 'source', message }] }
    : {};
}

class AnswerChecker {
  readonly citedIds = new Set<string>();
  blockingFailure: Failure | undefined;
  readonly #input: AnswerCheckInput;
  readonly #indexer: SourceIndexer;

  constructor(input: AnswerCheckInput, indexer: SourceIndexer) {
    this.#input = input;
    this.#indexer = indexer;
  }

  #diagnoseBrokenCitation(citationTarget: CitationTarget, id: string): Omit<BrokenCitation, 'citationTarget'> {
    const { kind, target } = citationTarget;
    const { lookups, isStoreWritable, fetchFailures, knownIds } = this.#input;
    if (lookups.get(id) === 'unavailable' || !isStoreWritable) {
      this.blockingFailure = createFailure(
        'store',
        'The source store is unavailable, so some citations were not checked.',
      );
      return { verdict: 'unchecked', message: 'The source store is unavailable.' };
    }
    const failure = fetchFailures.get(id);
    if (failure) {
      const message = `${target} could not be read (${failure.reason}): ${failure.message}`;
      if (failure.reason === 'not_found') return { verdict: 'unread_url', message };
      this.blockingFailure ??= failure;
      return { verdict: 'unchecked', message };
    }
    if (kind === 'url') return { verdict: 'unread_url', message: `${target} was never read.` };
    const closestId = knownIds.length > 0 ? closest(target, knownIds) : '';
    const isTypo = closestId !== '' && distance(target, closestId) <= Math.min(2, target.length / 3);
    const hint = isTypo ? ` Did you mean [${closestId}]?` : '';
    return { verdict: 'unknown_id', message: `No source has the id [${target}].${hint}` };
  }

  #resolveTargets(targets: CitationTarget[]): { sources: LoadedSource[]; brokenCitations: BrokenCitation[] } {
    const { lookups, fetchFailures } = this.#input;
    const targetsById = new Map(targets.map((target) => [resolveTargetId(target), target]));
    const sources = [...targetsById.keys()].map((id) => lookups.get(id)).filter(isLoadedSource);
    const brokenCitations: BrokenCitation[] = [];
    for (const [id, citationTarget] of targetsById) {
      if (isLoadedSource(lookups.get(id)) && fetchFailures.get(id)?.reason !== 'not_found') this.citedIds.add(id);
      else if (
        !citationTarget.isOptional &&
        !isMentionedInSources(
          citationTarget,
          sources.filter((source) => source.id !== id),
        )
      )
        brokenCitations.push({ citationTarget, ...this.#diagnoseBrokenCitation(citationTarget, id) });
    }
    return { sources, brokenCitations };
  }

  #buildResult(claim: Claim, sources: LoadedSource[], evaluation: VersionedEvaluation, ids: string[]): ClaimResult {
    const { verdict, coverage, sentences, passageVersion, incompleteSources, support } = evaluation;
    const result: ClaimResult = { ids, ...reportEvaluation(evaluation), ...describeProvenance(evaluation) };
    const [passage] = sentences;
    const url = passageVersion && getVersionUrl(passageVersion.source, passageVersion.version);
    if (passage && url) result.link = buildTextFragmentUrl(url, passage);
    if (incompleteSources[0]) {
      const citations = incompleteSources.map(({ id }) => `[${id}]`).join(' ');
      const message = `The text of ${citations} is not in the store.`;
      this.blockingFailure ??=
        this.#input.fetchFailures.get(incompleteSources[0].id) ?? createFailure('evicted', message);
      return {
        ...result,
        verdict: 'unchecked',
        problems: [{ kind: 'source', message }, ...(passage ? result.problems : [])],
      };
    }
    if (this.#input.writeLinks && (verdict === 'supported' || verdict === 'unconfirmed'))
      result.passageUrls = buildPassageUrls(claim, evaluation);
    if (isDefiniteMismatch(evaluation)) result.definite = true;
    if (passage && support && !isFailingVerdict(verdict)) {
      const { text } = stripMarkdown(stripAttribution(claim.text));
      const premise = formatPassage(sentences, MAX_PREMISE_CHARS);
      result.entailmentInput = { claim: text, passage: premise, supportScore: support.score };
    }
    if (verdict === 'supported') return result;
    const excludedHashes = sources.flatMap(({ versions }) => versions.map(({ hash }) => hash));
    return { ...result, sourceSearch: { excludedHashes, coverage } };
  }

  /** A sentence without a citation may be the author's own, so it fails only if a nearby source contradicts it. */
  #checkUncitedClaim(claim: Claim): ClaimResult | undefined {
    const problems: ClaimProblem[] = [
      { kind: 'citation', message: 'It has a value, identifier or quotation, but no citation.' },
    ];
    const { sources } = this.#resolveTargets([...claim.fallbackTargets, ...claim.precedingTargets]);
    if (sources.length > 0) {
      const evaluation = evaluateVersions({ ...claim, origin: 'author' }, sources, this.#indexer);
      if (claim.fallbackTargets.length > 0 && evaluation.indexedVersions.length === 0)
        return this.#buildResult(claim, sources, evaluation, []);
      const id = evaluation.passageVersion?.source.id;
      const hardFindings = evaluation.findings.filter(({ verdict }) => isFailingVerdict(verdict));
      const isBinding = claim.form === 'code' || claim.fallbackTargets.some((target) => resolveTargetId(target) === id);
      const isContradicted = isBinding && hardFindings.some(({ conflictingSentence }) => conflictingSentence);
      const isMatch =
        evaluation.verdict === 'supported' ||
        (isBinding && evaluation.verdict === 'unconfirmed' && evaluation.coverage >= 0.7);
      if (id && (isMatch || isContradicted)) return this.#buildResult(claim, sources, evaluation, [id]);
      problems.push(
        ...reportEvaluation({ ...evaluation, findings: hardFindings.filter(({ claimed }) => claimed) }).problems,
      );
    }
    return needsCitation(claim) ? { ids: [], verdict: 'uncited', problems } : undefined;
  }

  computeResult(claim: Claim): ClaimResult | undefined {
    const { sources, brokenCitations } = this.#resolveTargets(claim.targets);
    const brokenIds = brokenCitations.flatMap(({ citationTarget: { kind, target } }) => (kind === 'id' ? target : []));
    const ids = [...new Set([...sources.map(({ id }) => id), ...brokenIds])];
    if (brokenCitations.length > 0) {
      const verdict = brokenCitations.find(({ verdict }) => verdict !== 'unchecked')?.verdict ?? 'unchecked';
      const problems = brokenCitations.map(
        ({ citationTarget, message }): ClaimProblem => ({ kind: 'citation', claimed: citationTarget.target, message }),
      );
      const shouldSearch = claim.role === 'claim' && verdict !== 'unchecked';
      // A page that no longer exists must not be offered as its own replacement.
      const excludedHashes = brokenCitations
        .map(({ citationTarget }) => this.#input.lookups.get(resolveTargetId(citationTarget)))
        .filter(isLoadedSource)
        .flatMap(({ versions }) => versions.map(({ hash }) => hash));
      // `[1]` or `[F9]` may refer to something other than a source.
      const isDefinite = brokenCitations.some(
        ({ citationTarget, verdict }) => verdict === 'unknown_id' && GENERATED_SOURCE_ID.test(citationTarget.target),
      );
      return {
        ids,
        verdict,
        problems,
        ...(isDefinite && { definite: true }),
        ...(shouldSearch && { sourceSearch: { excludedHashes, coverage: 0 } }),
      };
    }
    if (claim.role === 'mention' || (claim.role === 'pointer' && sources.length === 0)) return undefined;
    if (sources.length === 0) return this.#checkUncitedClaim(claim);
    const evaluation = evaluateVersions(claim, sources, this.#indexer);
    if (claim.role !== 'claim') {
      // A lead-in such as "The guide lists these:" describes the source, so it needs no verdict unless it is copied or wrong.
      const isCopied = evaluation.verdict === 'supported' && isVerbatimCopy(claim, evaluation.sentences[0]);
      const isWrong = evaluation.findings.some(
        ({ verdict, conflictingSentence, kind }) =>
          isFailingVerdict(verdict) &&
          (conflictingSentence ||
            (claim.role === 'lead' ? kind !== 'source' : kind === 'quote' || kind === 'identifier')),
      );
      if (!isCopied && !isWrong && evaluation.incompleteSources.length === 0) return undefined;
    }
    return this.#buildResult(claim, sources, evaluation, ids);
  }
}

/** Checks each claim against its cited sources. Does no I/O, and its input and result can be sent between threads. */
export function checkAnswer(input: AnswerCheckInput, indexer: SourceIndexer): AnswerCheck {
  const checker = new AnswerChecker(input, indexer);
  const results = input.claims.map((claim) => checker.computeResult(claim));
  return { results, citedIds: checker.citedIds, blockingFailure: checker.blockingFailure };
}
