import { createFailure, type Failure, toProblem } from '../core/result.ts';
import { findSpanIndex } from '../text/markdown-blocks.ts';
import type { Claim } from './answer/parse-claims.ts';
import type { ClaimResult } from './check-answer.ts';
import type { CheckedClaim, Verdict, VerifyReport, VerifyRequest, VerifyStatus } from './types.ts';

const FAILING_VERDICTS: Verdict[] = ['mismatch', 'unrelated', 'unknown_id', 'unread_url'];
const STRICT_FAILING_VERDICTS: Verdict[] = [
  ...FAILING_VERDICTS,
  'unconfirmed',
  'weak',
  'snippet',
  'outdated',
  'uncited',
];

/** @param results One element per element of `claims`. */
export function buildCheckedClaims(
  { answer, strict }: VerifyRequest,
  claims: Claim[],
  results: (ClaimResult | undefined)[],
): CheckedClaim[] {
  const lineStarts = [{ start: 0 }, ...answer.matchAll(/\n|\r(?!\n)/g).map(({ index }) => ({ start: index + 1 }))];
  const reportedMessages = new Set<string>();
  return claims.flatMap(({ text, start, role }, claimIndex) => {
    const result = results[claimIndex];
    if (!result) return [];
    const { ids, passage, link, definite, supportedVerdict = 'supported', notices = [] } = result;
    const verdict = result.verdict === 'supported' ? supportedVerdict : result.verdict;
    const problems = [...result.problems, ...notices];
    // A reference list repeats the citations of the preceding claims.
    if (role === 'mention' && problems.every(({ message }) => reportedMessages.has(message))) return [];
    for (const { message } of problems) reportedMessages.add(message);
    const line = findSpanIndex(lineStarts, start) + 1;
    const failed = (strict ? STRICT_FAILING_VERDICTS : FAILING_VERDICTS).includes(verdict);
    return {
      text,
      line,
      ids,
      verdict,
      failed,
      ...(definite && { definite }),
      problems,
      ...(passage !== undefined && { passage }),
      ...(link && { link }),
    };
  });
}

/** A failed claim takes precedence over `blockingFailure`, because it fails the answer regardless of the unchecked claims. */
export function computeVerifyStatus(
  { claims, sources }: VerifyReport,
  blockingFailure: Failure | undefined,
): VerifyStatus {
  const failedCount = claims.filter(({ failed }) => failed).length;
  const hasCitedClaim = claims.some(({ verdict }) => verdict !== 'uncited');
  if (failedCount > 0 && hasCitedClaim) {
    const message = `${failedCount} of ${claims.length} claims failed.`;
    return { status: 'nothing', ok: false, ...toProblem(createFailure('claim_failed', message)) };
  }
  if (blockingFailure) return { status: 'could_not_look', ok: false, ...toProblem(blockingFailure) };
  if (hasCitedClaim) return { status: 'found', ok: true };
  const cause = sources.length > 0 ? 'No sentence of the answer cites a source' : 'The answer has no citations';
  return {
    status: 'nothing',
    ok: false,
    ...toProblem(createFailure('no_citations', `${cause}, so nothing was checked.`)),
  };
}
