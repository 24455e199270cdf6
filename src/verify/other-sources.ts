import type { Claim } from './answer/parse-claims.ts';
import type { AnswerCheck, ClaimResult } from './check-answer.ts';
import { evaluateClaim } from './checks/check-claim.ts';
import { alignClause } from './evidence/alignment.ts';
import { stripMarkdown } from './evidence/plain-text.ts';
import { hasTerm } from './evidence/sentence-index.ts';
import { tokenizeText } from './evidence/tokens.ts';
import type { LoadedSource } from './loaded-source.ts';
import type { SourceIndexer } from './source-indexer.ts';

export interface SourceSearchInput {
  claims: Claim[];
  check: AnswerCheck;
  /** Each with the text of its latest version. */
  candidates: LoadedSource[];
}

const [MAX_MATCHES, MAX_SEARCHES_PER_ANSWER] = [3, 200];
/** A source with less of a claim may have its number or name by chance, and offering it invites a false citation. */
const MIN_COVERAGE = 0.7;

/** Sets `foundIn` to the other sources that state a claim. If one has it nearly verbatim, the claim is `unrelated`. */
function searchClaim(claim: Claim, result: ClaimResult, input: SourceSearchInput, indexer: SourceIndexer): ClaimResult {
  const { excludedHashes = [], coverage = 0 } = result.sourceSearch ?? {};
  const text = tokenizeText(stripMarkdown(claim.text));
  const terms = [...new Set(text.tokens.flatMap(({ term, numeric }) => (term && !numeric ? term : [])))].slice(0, 40);
  const matches = input.candidates.flatMap((source) => {
    const [version] = source.versions;
    if (!version?.text || terms.length < 2 || excludedHashes.includes(version.hash)) return [];
    // Scanning a text is slower than querying its index, but much faster than building the index.
    const index = input.check.citedIds.has(source.id) && indexer.getIndex(source, version);
    const isMissing = (term: string): boolean =>
      index ? !hasTerm([index], term) : !new RegExp(RegExp.escape(term.slice(0, 4)), 'i').test(version.text ?? '');
    if (terms.filter(isMissing).length > terms.length * (1 - MIN_COVERAGE)) return [];
    const indexes = [indexer.getIndex(source, version) ?? []].flat();
    if (alignClause(text, indexes).coverage < Math.max(MIN_COVERAGE, coverage)) return [];
    const match = evaluateClaim(claim, indexes);
    const isParaphrase = match.verdict === 'unconfirmed' && match.findings.every(({ claimed }) => !claimed);
    return match.verdict === 'supported' || isParaphrase ? { ...match, id: source.id } : [];
  });
  const [best] = matches.sort((a, b) => b.coverage - a.coverage);
  if (!best) return result;
  const foundIn = matches.slice(0, MAX_MATCHES).map(({ id }) => id);
  const isCopy =
    best.verdict === 'supported' && best.coverage >= Math.max(0.85, coverage + 0.3) && claim.form !== 'code';
  if (!isCopy || (result.verdict !== 'weak' && result.verdict !== 'unconfirmed'))
    return { ...result, problems: result.problems.map((problem) => ({ ...problem, foundIn })) };
  const message = 'Another source says this, and the cited one does not.';
  return { ids: result.ids, verdict: 'unrelated', problems: [{ kind: 'source', message, foundIn }] };
}

/** Searches `candidates` for each claim whose result has a `sourceSearch`. Does no I/O. */
export function searchOtherSources(
  { claims, check, candidates }: SourceSearchInput,
  indexer: SourceIndexer,
): AnswerCheck {
  const distinctSources = [
    ...new Map(candidates.toReversed().map((source) => [source.versions[0]?.hash, source])).values(),
  ];
  let searchCount = 0;
  const results = claims.map((claim, claimIndex) => {
    const result = check.results[claimIndex];
    const shouldSearch = result?.sourceSearch && searchCount++ < MAX_SEARCHES_PER_ANSWER;
    return shouldSearch ? searchClaim(claim, result, { claims, check, candidates: distinctSources }, indexer) : result;
  });
  return { ...check, results };
}
