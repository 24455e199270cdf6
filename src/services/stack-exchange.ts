import * as v from 'valibot';
import type { Config } from '../config/settings.ts';
import { createFailure, type Failure } from '../core/result.ts';
import { createThrottleFailure, MINUTE_MS } from '../net/http-status.ts';
import { OptionalStringSchema, parseJsonBody } from '../net/json.ts';
import type { HttpResponse } from '../net/types.ts';

const ErrorSchema = v.object({ error_id: v.number(), error_message: OptionalStringSchema });
const AUTH_ERROR_IDS = [401, 402, 403, 405, 406];
const THROTTLE_ERROR_ID = 502;

/** Reads `error_id`, because every error has HTTP status 400. Never quotes `error_message`, which is untrusted text. */
export function parseStackExchangeError(response: HttpResponse, config: Config): Failure | undefined {
  const error = parseJsonBody(ErrorSchema, response.body);
  if (!error) return undefined;
  const { error_id: errorId, error_message: errorMessage } = error;
  const apiKey = config['stackoverflow.key'];
  if (AUTH_ERROR_IDS.includes(errorId) || (errorId === 400 && apiKey && /\bkey\b/.test(errorMessage))) {
    return createFailure('auth', 'Stack Exchange denied access.', 'Ask the user to check stackoverflow.key.');
  }
  if (errorId !== THROTTLE_ERROR_ID) {
    return createFailure(errorId >= 500 ? 'server_error' : 'bad_reply', `Stack Exchange reported error ${errorId}.`);
  }
  const retryAfterMs = Number(errorMessage.match(/available in (\d+) seconds/)?.[1]) * 1000 || 5 * MINUTE_MS;
  const next = apiKey
    ? undefined
    : 'Search the web instead. The user can raise the daily quota with stackoverflow.key.';
  return createThrottleFailure('rate_limited', 'Stack Exchange throttled this IP address.', retryAfterMs, next);
}
