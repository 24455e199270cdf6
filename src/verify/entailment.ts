import type { CallContext } from '../core/call-context.ts';
import type { WorkerPool } from '../core/worker-pool.ts';
import { isModelInstalled, isMostlyLatin, type TextPair } from '../models/model-registry.ts';
import { runModel } from '../models/model-task.ts';
import type { ClaimResult, EntailmentInput } from './check-answer.ts';

// Log-odds thresholds, chosen on docs-dev and the tuning set of eval/claims. Doubt from the rules raises the threshold.
const MIN_ENTAILMENT = { default: 0, absentName: 0.5, doubtful: 3 };
/** To fail an open claim, and to make one that the rules confirmed `unconfirmed`, or to fail it. */
const MIN_CONTRADICTION = { failOpen: 1.5, demoteSupported: 2, failSupported: 4 };
/** Beyond these, the model often confirms a claim of which the passage supports only a part. */
const MAX_SIMPLE_CLAIM_CHARS = 160;
const MIN_SUPPORT_SCORE = 0.4;
/** The rest of the call's time is for the pair in progress and the report. */
const DEADLINE_RATIO = 0.7;
const TIMEOUT_RATIO = 0.9;

/** The log-odds of the label at `index` against the other two. */
function computeLogOdds(logits: number[], index: number): number {
  const othersSum = logits.toSpliced(index, 1).reduce((sum, logit) => sum + Math.exp(logit), 0);
  return (logits[index] ?? 0) - Math.log(othersSum);
}

/** The model is weak at telling similar names and values apart, so the rules' findings about them raise the threshold. */
function selectMinEntailment({ problems }: ClaimResult, { claim, passage, supportScore }: EntailmentInput): number {
  const isInPassage = (text: string): boolean =>
    new RegExp(`(?<![\\w-])${RegExp.escape(text)}(?!-?\\w)`, 'i').test(passage);
  const absences = problems.filter(
    ({ kind, claimed }) => kind !== 'overlap' && kind !== 'negation' && claimed && !isInPassage(claimed),
  );
  const replacements = absences.filter(({ found }) => found);
  // A value may be the same in another notation, but an identifier cannot.
  if (replacements.some(({ kind }) => kind === 'identifier')) return Infinity;
  if (problems.some(({ kind, claimed }) => kind === 'identifier' && claimed?.includes('/'))) return Infinity;
  if (replacements.length > 0 || claim.length > MAX_SIMPLE_CLAIM_CHARS || supportScore < MIN_SUPPORT_SCORE)
    return MIN_ENTAILMENT.doubtful;
  return absences.length > 0 ? MIN_ENTAILMENT.absentName : MIN_ENTAILMENT.default;
}

function applyLogits(result: ClaimResult, input: EntailmentInput, logits: number[]): ClaimResult {
  const [entailment, contradiction] = [computeLogOdds(logits, 0), computeLogOdds(logits, 2)];
  const isSupported = result.verdict === 'supported';
  if (contradiction > (isSupported ? MIN_CONTRADICTION.failSupported : MIN_CONTRADICTION.failOpen)) {
    const message = 'The entailment model finds that the passage contradicts the claim.';
    const specificProblems = result.problems.filter(({ kind }) => kind !== 'overlap');
    return { ...result, verdict: 'mismatch', problems: [{ kind: 'meaning', message }, ...specificProblems] };
  }
  if (isSupported && contradiction > MIN_CONTRADICTION.demoteSupported) {
    const message = 'The wording matches, but the entailment model finds another meaning.';
    return { ...result, verdict: 'unconfirmed', problems: [{ kind: 'meaning', message }] };
  }
  return entailment > selectMinEntailment(result, input) ? { ...result, verdict: 'supported', problems: [] } : result;
}

/**
 * Has the entailment model, if it is installed, confirm or contradict the claims that the rules did not fail.
 * A claim that it does not score keeps its verdict, and gets a notice with the cause unless it is `supported`.
 */
export async function applyEntailment(
  results: (ClaimResult | undefined)[],
  workers: WorkerPool,
  call: CallContext,
): Promise<(ClaimResult | undefined)[]> {
  const candidates = results
    .flatMap((result, index) => (result?.entailmentInput ? { result, input: result.entailmentInput, index } : []))
    .filter(({ input }) => isMostlyLatin(input.claim) && isMostlyLatin(input.passage))
    // If time runs out, the claims that the rules confirmed need the model least.
    .sort((a, b) => Number(a.result.verdict === 'supported') - Number(b.result.verdict === 'supported'));
  if (candidates.length === 0 || !isModelInstalled('entailment')) return results;

  call.reportProgress(`Comparing ${candidates.length} claims with their passages`);
  const pairs = candidates.map(({ input }): TextPair => [input.passage, input.claim]);
  const deadlineMs = Date.now() + call.getRemainingMs() * DEADLINE_RATIO;
  const output = await call.withTimeout(call.getRemainingMs() * TIMEOUT_RATIO, (modelCall) =>
    runModel({ name: 'entailment', pairs, deadlineMs }, workers, modelCall),
  );
  const message = output.ok ? 'The entailment model had no time left for this claim.' : output.message;
  const revisedResults = [...results];
  for (const [pairIndex, { result, input, index }] of candidates.entries()) {
    const logits = output.ok ? output.value.logits[pairIndex] : undefined;
    if (logits?.length) revisedResults[index] = applyLogits(result, input, logits);
    else if (!logits && result.verdict !== 'supported')
      revisedResults[index] = { ...result, notices: [...(result.notices ?? []), { kind: 'meaning', message }] };
  }
  return revisedResults;
}
