import type { CallContext } from '../../core/call-context.ts';
import { toProblem } from '../../core/result.ts';
import { stripCredentialsFromText, stripUrlCredentials } from '../../core/url-credentials.ts';
import { isPolicyFailure, type RedirectFailure } from '../redirect-tracker.ts';
import type { FetchResult } from '../types.ts';

export function buildFailedResult(
  failure: RedirectFailure,
  url: string,
  call: CallContext,
): Exclude<FetchResult, { status: 'found' }> {
  const isStoppedRedirect = failure.reason === 'redirected' && isPolicyFailure(failure);
  return {
    status: failure.reason === 'not_found' || failure.reason === 'no_match' ? 'nothing' : 'could_not_look',
    url: stripCredentialsFromText(stripUrlCredentials(url)),
    ...toProblem({ ...failure, message: stripCredentialsFromText(failure.message) }),
    ...(isStoppedRedirect && { redirectUrl: stripUrlCredentials(failure.rejectedUrl) }),
    ...(failure.finalUrl && { finalUrl: failure.finalUrl }),
    attempts: call.attempts,
    cached: false,
  };
}
