import type { CallContext } from '../core/call-context.ts';
import type { Failure } from '../core/result.ts';
import type { Runtime } from '../runtime.ts';
import { resolveTargetId } from './answer/citation-syntax.ts';
import { type Claim, parseClaims } from './answer/parse-claims.ts';
import { maskNonContent } from './answer/visible-text.ts';
import type { AnswerCheck } from './check-answer.ts';
import { checkAnswerTask } from './check-task.ts';
import { applyEntailment } from './entailment.ts';
import { replaceIdsWithLinks } from './link-writer.ts';
import { describeCitedSource, isLoadedSource } from './loaded-source.ts';
import { buildCheckedClaims, computeVerifyStatus } from './report.ts';
import { SourceLoader } from './source-loader.ts';
import type { VerifyReport, VerifyRequest, VerifyResult } from './types.ts';

async function parseAnswer(answer: string, loader: SourceLoader): Promise<Claim[]> {
  return parseClaims(maskNonContent(answer), await loader.loadKnownSources(answer));
}

/** Returns the cited URLs whose page is not in the store, by source id. */
export async function findUnreadUrls(
  answer: string,
  runtime: Runtime,
  call: CallContext,
): Promise<Map<string, string>> {
  const loader = new SourceLoader(runtime.sources, call);
  const urlsById = new Map<string, string>();
  for (const target of (await parseAnswer(answer, loader)).flatMap(({ targets }) => targets)) {
    const url = await loader.findUnreadUrl(target);
    if (url) urlsById.set(resolveTargetId(target), url);
  }
  return urlsById;
}

/**
 * Checks each claim of `request.answer` against the sources that it cites. Each stage after parsing processes all
 * claims in one batch, and returns a revised `AnswerCheck`.
 * @param fetchFailures Why the `fetch` option could not read a cited URL, by source id.
 */
export async function verifyAnswer(
  request: VerifyRequest,
  { sources, workers, modelWorkers, tenantId }: Runtime,
  call: CallContext,
  fetchFailures = new Map<string, Failure>(),
): Promise<VerifyResult> {
  const { answer, writeLinks } = request;
  const loader = new SourceLoader(sources, call);
  const claims = await parseAnswer(answer, loader);
  const citedSources = await loader.loadCitedSources(claims.flatMap(({ targets }) => targets));

  const input = { tenantId, claims, ...citedSources, fetchFailures, writeLinks };
  // A text that was still loading at the deadline is missing, but not evicted.
  const checked = call.signal.aborted ? call.getAbortFailure() : await workers.runTask(checkAnswerTask, input, call);
  let check: AnswerCheck = checked.ok
    ? checked.value
    : { results: [], citedIds: new Set(citedSources.lookups.keys()), blockingFailure: checked };

  const searches = check.results.flatMap((result) => result?.sourceSearch ?? []);
  if (searches.length > 0) {
    const candidates = await loader.loadSearchCandidates((hash) =>
      searches.some(({ excludedHashes }) => !excludedHashes.includes(hash)),
    );
    const searched = await workers.runTask(checkAnswerTask, { tenantId, claims, check, candidates }, call);
    check = searched.ok ? searched.value : { ...check, blockingFailure: searched };
  }

  if (!request.skipModel) check = { ...check, results: await applyEntailment(check.results, modelWorkers, call) };

  const report: VerifyReport = {
    claims: buildCheckedClaims(request, claims, check.results),
    sources: [...check.citedIds]
      .map((id) => citedSources.lookups.get(id))
      .filter(isLoadedSource)
      .map(describeCitedSource),
    ...(writeLinks && { linked: replaceIdsWithLinks(answer, claims, check.results, citedSources.lookups) }),
  };
  return { ...computeVerifyStatus(report, check.blockingFailure), ...report, attempts: call.attempts, cached: false };
}
