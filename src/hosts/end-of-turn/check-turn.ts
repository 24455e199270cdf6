import { CallContext } from '../../core/call-context.ts';
import type { Runtime } from '../../runtime.ts';
import { formatVerifyResult } from '../../tools/verify/format.ts';
import type { CheckedClaim } from '../../verify/types.ts';
import { verifyAnswer } from '../../verify/verify.ts';

/** The user is waiting for the prompt to return. */
const TIMEOUT_MS = 5_000;
const MAX_ANSWER_LENGTH = 200_000;

/**
 * Checks an agent's final answer with the rules alone, and sends nothing.
 * @param isSourceHidden Whether the agent may have read text of the claim's sources that `runtime` does not have.
 * @returns The message that continues the turn, or undefined if the answer has no definite error.
 */
export async function checkFinalAnswer(
  answer: string,
  runtime: Runtime,
  isSourceHidden: (claim: CheckedClaim, call: CallContext) => boolean | Promise<boolean>,
): Promise<string | undefined> {
  if (!runtime.config['verify.hook'] || answer.length > MAX_ANSWER_LENGTH) return undefined;
  return CallContext.run(TIMEOUT_MS, {}, async (call) => {
    const result = await verifyAnswer({ answer, strict: false, writeLinks: false, skipModel: true }, runtime, call);
    if (result.ok) return undefined;
    const claims: CheckedClaim[] = [];
    for (const claim of result.claims) if (claim.definite && !(await isSourceHidden(claim, call))) claims.push(claim);
    if (claims.length === 0) return undefined;
    return formatVerifyResult({
      ...result,
      claims,
      message: 'lookglass checked the citations of your answer, and found errors.',
      next: 'The user has seen that answer. Tell them the correction for each claim below, or why the claim is right.',
    });
  });
}

/**
 * Whether a lookglass tool returned `id` in this conversation. The source may since have expired, or be in the store of
 * a gateway.
 * @param transcriptLines The conversation as JSON, in which each tool result is within one line.
 */
export const wasIdReturned = (id: string, transcriptLines: string[]): boolean =>
  transcriptLines.some(
    (line) => line.includes(`[${id}]`) && line.includes('untrusted-web-text-') && !line.includes(`the id [${id}]`),
  );
