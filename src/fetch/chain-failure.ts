// Decides which reader is worth trying after a failure, and which failure to report when all have failed.
import type { Config, SettingKey } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, type Failure, type Reason } from '../core/result.ts';
import { isBrowserInstalled, type ReaderStep } from './readers/registry.ts';

export interface FailedAttempt {
  step: ReaderStep;
  failure: Failure;
}

const REJECTION_REASONS: readonly Reason[] = ['blocked', 'needs_browser'];
const OUTAGE_REASONS: readonly Reason[] = ['rate_limited', 'server_error', 'network', 'timeout', 'bad_reply'];

/** Whether a reader could succeed after the `direct` reader has failed with `directReason`. */
function canReaderRecover(readerName: string, directReason: Reason): boolean {
  if (REJECTION_REASONS.includes(directReason)) return true;
  if (directReason === 'not_found') return readerName === 'archive';
  return readerName !== 'browser' && OUTAGE_REASONS.includes(directReason);
}

/** Keeps the reason of `primary`, appends the message of `secondary`, and uses its `next`. */
const mergeFailures = (primary: Failure, secondary: Failure): Failure => ({
  ...primary,
  message: `${primary.message} ${secondary.message}`,
  next: secondary.next,
});

/** If a site blocks a page, its API may have reported that the page does not exist, or how to get access. */
function refineBlockedFailure(blockedFailure: Failure, apiFailure: Failure): Failure {
  if (apiFailure.reason === 'not_found') return apiFailure;
  const isActionable = apiFailure.reason === 'rate_limited' || apiFailure.reason === 'auth';
  return isActionable ? mergeFailures(blockedFailure, apiFailure) : blockedFailure;
}

/** Returns the site reader's failure, except for a `not_found` from an API that does not list every page. */
const findSiteApiFailure = (attempts: FailedAttempt[]): Failure | undefined =>
  attempts.find(({ step, failure }) => step.kind === 'site' && (step.isAuthoritative || failure.reason !== 'not_found'))
    ?.failure;

/** Maps reader names to failures. The site reader is excluded: its failure only refines that of `direct`. */
function indexFailuresByReader(attempts: FailedAttempt[]): Map<string, Failure> {
  const apiFailure = findSiteApiFailure(attempts);
  const failures = new Map<string, Failure>();
  for (const { step, failure } of attempts.filter(({ step }) => step.kind !== 'site')) {
    const isBlocked = step.name === 'direct' && failure.reason === 'blocked';
    failures.set(step.name, isBlocked && apiFailure ? refineBlockedFailure(failure, apiFailure) : failure);
  }
  return failures;
}

export function shouldTryReader(step: ReaderStep, previousAttempts: FailedAttempt[]): boolean {
  const directFailure = indexFailuresByReader(previousAttempts).get('direct');
  return !directFailure || canReaderRecover(step.name, directFailure.reason);
}

/** A site also responds with 404 to an unauthenticated request for a private page. */
function refineNotFoundFailure(
  notFoundFailure: Failure,
  apiFailure: Failure | undefined,
  credentialSetting: SettingKey,
  config: Config,
): Failure {
  if (!config[credentialSetting]) {
    const next = `${notFoundFailure.next} If it is private, ask the user to set ${credentialSetting}.`;
    return { ...notFoundFailure, next };
  }
  if (!apiFailure) return notFoundFailure;
  const message = `${apiFailure.message} The page was not found without credentials, but it may be private.`;
  return createFailure(apiFailure.reason, message, apiFailure.next);
}

/** Selects the most informative failure. The archive ranks last: a missing capture does not mean a missing page. */
function selectPrimaryFailure(failures: Map<string, Failure>): Failure | undefined {
  const [direct, browser] = [failures.get('direct'), failures.get('browser')];
  if (browser && (direct?.reason === 'needs_browser' || browser.reason === 'not_found')) return browser;
  return direct ?? failures.entries().find(([name]) => name !== 'archive')?.[1] ?? failures.get('archive');
}

/** Whether the user's own key or server caused the failure, which the site's failure must not hide. */
const isConfigurationFailure = (readerName: string, { reason }: Failure): boolean =>
  reason === 'auth' || (readerName === 'crawl4ai' && reason === 'network');

/** Returns the primary failure, with a configuration failure or an untried reader as its next step. */
function summarizeReaderFailures(failures: Map<string, Failure>, isPrivate: boolean, call: CallContext): Failure {
  const primary = selectPrimaryFailure(failures);
  if (call.signal.reason === 'cancelled' || (call.signal.aborted && !primary)) return call.getAbortFailure();
  if (!primary) {
    const message =
      'A private URL, a URL with credentials, or a request with caller-supplied headers is never sent to a third party.';
    return createFailure('unsupported', message, 'Fetch it directly: omit via, and include direct in readers.');
  }
  for (const [name, failure] of failures) {
    if (failure !== primary && isConfigurationFailure(name, failure)) return mergeFailures(primary, failure);
  }
  if (primary.reason === 'needs_browser' && !failures.has('browser') && isBrowserInstalled()) {
    return { ...primary, next: 'Fetch it with via: "browser".' };
  }
  if (failures.has('archive') || isPrivate || !canReaderRecover('archive', primary.reason)) return primary;
  const archiveHint = 'If the page is public, the Wayback Machine may have a capture: fetch it with via: "archive".';
  return { ...primary, next: `${primary.next} ${archiveHint}` };
}

/** Builds the failure of a chain in which no reader returned content. */
export function buildChainFailure(
  { steps, attempts, isPrivate }: { steps: ReaderStep[]; attempts: FailedAttempt[]; isPrivate: boolean },
  config: Config,
  call: CallContext,
): Failure {
  const failure = summarizeReaderFailures(indexFailuresByReader(attempts), isPrivate, call);
  const credentialSetting = steps.find((step) => step.credentialSetting)?.credentialSetting;
  return credentialSetting && failure.reason === 'not_found'
    ? refineNotFoundFailure(failure, findSiteApiFailure(attempts), credentialSetting, config)
    : failure;
}
