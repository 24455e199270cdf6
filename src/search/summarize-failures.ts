import type { CallContext } from '../core/call-context.ts';
import { createFailure, type Failure, type Reason } from '../core/result.ts';
import { isUntrustedIssuerCode } from '../net/network-error.ts';
import { getAttemptHits, type ProviderAttempt } from './provider-chain.ts';

const NOT_RUN_WARNING = 'The search did not run, so conclude nothing from it.';
const RETRY_ADVICE =
  'Try again later, fetch a likely URL, or search one source (wikipedia, stackoverflow, github, npm). The user can set up SearXNG or an API key for more reliable results.';
/** These require action by the user, so they take precedence over other failures. */
const PRIORITY_REASONS: Reason[] = ['proxy', 'unsafe_address'];

const joinLabels = (attempts: ProviderAttempt[]): string =>
  attempts.map(({ provider }) => provider.label).join(' and ');
const joinMessages = (failures: Failure[]): string => [...new Set(failures.map(({ message }) => message))].join(' ');
const listFailures = (attempts: ProviderAttempt[]): Failure[] =>
  attempts.flatMap(({ result }) => (result?.ok === false ? [result] : []));

export const describeFilteredResults = (attempts: ProviderAttempt[]): string =>
  `${joinLabels(attempts)} returned only results that the domain filters exclude.`;

/** Describes the failures that only the user can fix. They would go unnoticed when another provider succeeds. */
export function listConfigurationWarnings(attempts: ProviderAttempt[]): string[] {
  const userConfiguredAttempts = attempts.filter(
    ({ provider, result }) => provider.isSelfHosted || (result?.ok === false && result.reason === 'auth'),
  );
  return listFailures(userConfiguredAttempts).flatMap(({ reason, message, next }) =>
    reason === 'unsupported' ? [] : `${message} ${next}`,
  );
}

/** Returns undefined unless `attempts` are evidence that no result exists. */
function buildNoResultsFailure(attempts: ProviderAttempt[], failures: Failure[]): Failure | undefined {
  const emptyAttempts = attempts.filter((attempt) => getAttemptHits(attempt)?.length === 0);
  const filteredAttempts = attempts.filter((attempt) => getAttemptHits(attempt)?.length);
  // Hits from other domains are weak evidence if the provider did not receive the domain filters.
  const isFilteringConclusive = filteredAttempts.some(
    ({ provider }) => provider.supportsDomainFilter || failures.length === 0,
  );
  if (emptyAttempts.length === 0 && !isFilteringConclusive) return undefined;
  const sentences = [
    emptyAttempts.length > 0 && `${joinLabels(emptyAttempts)} had no results for this search.`,
    emptyAttempts.map(({ result }) => result?.ok && result.value.shortenedQueryNote).find(Boolean),
    filteredAttempts.length > 0 && describeFilteredResults(filteredAttempts),
    failures.length > 0 && `Some providers were unavailable: ${joinMessages(failures)}`,
  ];
  return createFailure('no_results', sentences.filter(Boolean).join(' '));
}

/** Explains why `attempts` produced no hits: `no_results` if a provider confirmed it, otherwise the primary failure. */
export function summarizeFailures(attempts: ProviderAttempt[], call: CallContext): Failure {
  if (call.signal.reason === 'cancelled') return call.getAbortFailure();
  const failures = listFailures(attempts);
  const conclusiveFailure =
    buildNoResultsFailure(attempts, failures) ?? failures.find(({ reason }) => PRIORITY_REASONS.includes(reason));
  if (conclusiveFailure) return conclusiveFailure;
  const errors = failures.filter(({ reason }) => reason !== 'unsupported');
  const primaryFailure =
    errors[0] ?? failures[0] ?? createFailure('timeout', 'The call timed out before any provider was queried.');
  if (failures.length < 2) return primaryFailure;

  const { reason } = primaryFailure;
  const message = `All providers failed. ${joinMessages(failures)}`;
  const hasSpecificAdvice =
    reason === 'auth' ||
    errors.length === 0 ||
    errors.every(({ code }) => isUntrustedIssuerCode(code)) ||
    attempts.some(({ provider, result }) => result === primaryFailure && provider.isSelfHosted);
  if (hasSpecificAdvice) return createFailure(reason, message, primaryFailure.next);
  const isOffline = errors.length > 1 && errors.every((error) => error.reason === 'network');
  const advice = isOffline ? 'Ask the user to check the network.' : RETRY_ADVICE;
  const freshnessHint = errors.length < failures.length ? ' Without freshness, more providers are available.' : '';
  return createFailure(reason, message, `${NOT_RUN_WARNING} ${advice}${freshnessHint}`);
}
