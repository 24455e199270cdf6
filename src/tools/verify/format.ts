import { truncateBytes } from '../../text/truncate.ts';
import type { CheckedClaim, ClaimProblem, Verdict, VerifyResult } from '../../verify/types.ts';
import { formatProblem, wrapUntrustedText } from '../untrusted-text.ts';

/** Limits the claim list, so that the whole output stays under the 18 KB that hosts accept. */
const MAX_CLAIM_LIST_BYTES = 15_000;
/** Supported claims need no action, so they are listed only while the list is shorter than this. */
const MAX_SUPPORTED_LIST_BYTES = 6_000;
const MAX_PROBLEMS_PER_CLAIM = 5;
const MAX_IDS_PER_CITATION = 6;

/** The advice for each verdict. The key order is the display order. */
const VERDICT_ADVICE: Record<Verdict, string> = {
  mismatch:
    'use what the source says, cite a source that has it, or remove it. A name or value of your own goes in a sentence with no citation.',
  unrelated: 'cite the source that says this, or remove the claim.',
  unknown_id:
    'cite an id exactly as a search or fetch gave it. Ids are kept for 30 days, those of private pages only by the process that read them.',
  unread_url:
    'fetch the URL and check the claim against it, cite a source that you read, or drop the link. A private page is known only to the process that read it.',
  unchecked: 'this says nothing about the claim. Fetch the source again, then verify again.',
  unconfirmed: 'compare the claim with the passage below it, and correct it unless the passage means the same.',
  weak: 'compare it with the source, and keep it only if it is a fair paraphrase.',
  snippet: 'fetch the page to confirm it.',
  outdated: 'give the date with the claim, or use what the page says now.',
  uncited: 'add a citation, unless it is your own reasoning.',
  supported: '',
};
const VERDICT_ORDER = Object.keys(VERDICT_ADVICE) as Verdict[];

const formatCitation = (ids: string[]): string =>
  ids
    .slice(0, MAX_IDS_PER_CITATION)
    .map((id) => `[${truncateBytes(id, 70)}]`)
    .join('');

function formatClaimProblem({ message, found, foundIn }: ClaimProblem): string {
  const sourceValue = found ? ` The source has "${truncateBytes(found, 120)}".` : '';
  return `  - ${truncateBytes(message, 300)}${sourceValue}${foundIn ? ` It is in ${formatCitation(foundIn)}.` : ''}`;
}

function formatClaim({ text, line, ids, verdict, failed, passage, link, problems }: CheckedClaim): string {
  const isSupported = verdict === 'supported';
  const citation = ids.length > 0 ? ` ${formatCitation(ids)}` : '';
  const omittedProblemCount = problems.length - MAX_PROBLEMS_PER_CLAIM;
  const passageLabel = isSupported ? 'The source says' : 'Passage';
  return [
    `${failed ? 'FAILED ' : ''}${verdict}, line ${line}${citation}: ${truncateBytes(text, isSupported ? 100 : 240)}`,
    ...problems.slice(0, MAX_PROBLEMS_PER_CLAIM).map(formatClaimProblem),
    omittedProblemCount > 0 && `  - And ${omittedProblemCount} more.`,
    passage && `  ${passageLabel}: ${truncateBytes(passage, isSupported ? 300 : 1400)}`,
    isSupported && link && link.length < 600 && `  ${link}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function formatSummary(result: VerifyResult): string {
  const claimsByVerdict = Map.groupBy(result.claims, ({ verdict }) => verdict);
  const verdictCounts = VERDICT_ORDER.filter((verdict) => claimsByVerdict.has(verdict))
    .map((verdict) => `${claimsByVerdict.get(verdict)?.length} ${verdict}`)
    .join(', ');
  const confirmed = `${claimsByVerdict.get('supported')?.length ?? 0} of ${result.claims.length} claims confirmed`;
  if (result.ok) {
    const conclusion = result.claims.every(({ verdict }) => verdict === 'supported')
      ? 'the source says this'
      : 'no contradiction was found in the others, so check them yourself';
    return `Passed (${verdictCounts}): ${confirmed}; ${conclusion}. The source itself may be wrong.`;
  }
  if (result.status === 'could_not_look') return formatProblem(result);
  if (result.reason === 'no_citations')
    return `Not checked (${result.reason}): ${result.message}\nNext: ${result.next}`;
  return `Failed: ${result.message} (${verdictCounts}) ${confirmed}.\nNext: ${result.next}`;
}

const getDisplayRank = ({ failed, verdict }: CheckedClaim): number =>
  (failed ? 0 : VERDICT_ORDER.length) + VERDICT_ORDER.indexOf(verdict);

/** Lists failed claims, then warnings, then supported claims, up to the size limit. */
export function formatVerifyResult(result: VerifyResult): string {
  const claims = result.claims.toSorted((left, right) => getDisplayRank(left) - getDisplayRank(right));
  const claimTexts: string[] = [];
  let listBytes = 0;
  for (const claim of claims) {
    const claimText = formatClaim(claim);
    listBytes += Buffer.byteLength(claimText) + 1;
    if (listBytes > (claim.verdict === 'supported' ? MAX_SUPPORTED_LIST_BYTES : MAX_CLAIM_LIST_BYTES)) break;
    claimTexts.push(claimText);
  }
  const omittedClaims = claims.slice(claimTexts.length);
  const omittedFailureCount = omittedClaims.filter((claim) => claim.failed).length;
  const omittedFailureNotice =
    omittedFailureCount > 0
      ? `${omittedFailureCount} of them failed: repair these, then verify again to see them.`
      : 'None of them failed.';
  const advisedVerdicts = VERDICT_ORDER.filter(
    (verdict) => VERDICT_ADVICE[verdict] && claims.some((claim) => claim.verdict === verdict),
  );
  return [
    formatSummary(result),
    ...advisedVerdicts.map((verdict) => `For ${verdict}: ${VERDICT_ADVICE[verdict]}`),
    omittedClaims.length > 0 && `${omittedClaims.length} more claims are not shown. ${omittedFailureNotice}`,
    claimTexts.length > 0 && wrapUntrustedText(claimTexts.join('\n')),
  ]
    .filter(Boolean)
    .join('\n');
}
