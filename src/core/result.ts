export type Status = 'found' | 'nothing' | 'could_not_look';

/** Every failure reason, with the `next` text that applies unless the failing code supplies a more specific one. */
const DEFAULT_NEXT_STEPS = {
  invalid_url: 'Give a full http(s) URL or a source id from an earlier result.',
  unsafe_address: 'If this host is meant to be read, ask the user to add it to allowHosts (LOOKGLASS_ALLOW_HOSTS).',
  denied: "The user's allowedDomains or blockedDomains setting excludes this site. Use another source.",
  not_found: 'Check the URL, or search for the page by its title.',
  no_results: 'Try fewer or different words, or loosen the filters.',
  no_match: 'Try other words, or read the outline.',
  no_text: 'Look for another version of the document that contains text.',
  redirected: 'Fetch the new URL if that is the page you need.',
  blocked: 'The site blocks automated clients. Use another source.',
  rate_limited: 'Wait before sending another request to this service.',
  auth: 'This requires credentials or a valid key. Use another source, or ask the user.',
  needs_browser: 'Ask the user to run `lookglass install browser`, or use another source.',
  timeout: 'Try again later, or use another source.',
  too_large: 'Look for a smaller version, such as a single chapter.',
  unsupported_type: 'Look for an HTML, text or PDF version.',
  unsupported: 'Omit that option, or ask the user to configure it.',
  bad_reply: 'The response could not be parsed. Try again later, or use another source.',
  server_error: 'The server reported an error. Try again later, or use another source.',
  network: 'Check the hostname, then try again later.',
  proxy: 'Nothing was sent without the proxy. Ask the user to check it with `lookglass doctor`.',
  store: 'Ask the user to check the store with `lookglass doctor`.',
  evicted: 'Fetch the source again, then verify again.',
  claim_failed: 'Repair each failed claim, then verify again.',
  no_citations: 'Put the id of its source after each claim, as [id], then verify again.',
  cancelled: 'Call again if the result is still needed.',
} as const;

export type Reason = keyof typeof DEFAULT_NEXT_STEPS;
export const REASONS = Object.keys(DEFAULT_NEXT_STEPS) as Reason[];

/** `message` and `next` never contain text from a service or a page, so a model may act on them. */
export interface Problem {
  reason: Reason;
  message: string;
  next: string;
}

export interface Failure extends Problem {
  ok: false;
  /** The delay that the server requested before the next request. */
  retryAfterMs?: number;
  /** The rate limit applies to one endpoint of the service, and its other endpoints are still available. */
  isEndpointScoped?: boolean;
  /** The rate limit usually ends within a second. */
  isTransient?: boolean;
  /** The system error code of a network error, such as ECONNRESET. */
  code?: string;
}

/** Expected failures are values. Only bugs and invalid options throw. */
export type Result<T> = { ok: true; value: T } | Failure;

export function createSuccess<T>(value: T): Result<T> {
  return { ok: true, value };
}

export function createFailure(reason: Reason, message: string, next: string = DEFAULT_NEXT_STEPS[reason]): Failure {
  return { ok: false, reason, message, next };
}

/** Drops the internal fields of a failure. */
export function toProblem({ reason, message, next }: Problem): Problem {
  return { reason, message, next };
}

export interface Attempt {
  via: string;
  outcome: 'found' | 'nothing' | 'skipped' | Reason;
  ms: number;
}

/** The fields that every tool result has. */
export interface CallMetadata {
  attempts: Attempt[];
  cached: boolean;
}

/** An invalid option or setting. The message is one line that names the cause. */
export class UsageError extends Error {
  override name = 'UsageError';
}
