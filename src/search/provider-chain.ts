import type { CallContext } from '../core/call-context.ts';
import { getMonotonicMs } from '../core/clock.ts';
import { type Attempt, createFailure, type Result } from '../core/result.ts';
import { type Cooldown, createCooldownFailure } from '../net/rate-limiter.ts';
import type { Runtime } from '../runtime.ts';
import { RATE_LIMIT_POLL_MS, updateProviderCooldown } from './provider-cooldown.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import { queryProvider } from './query-provider.ts';
import type { HitFilter, ProviderHit, ProviderQuery, ProviderResponse } from './types.ts';

/** Delay before the next provider is queried in parallel. Exceeds SearXNG's 3 s engine timeout. */
const HEDGE_DELAY_MS = 4000;
/** An attempt that is aborted sooner than this starts no cooldown. */
const MIN_STALL_MS = 1000;
/** A search waits for a cooldown up to this length, and skips a provider with a longer one. */
const MAX_COOLDOWN_WAIT_MS = 2000;
/** The number of providers that must report no results before the remaining ones are skipped. */
const MAX_EMPTY_RESPONSES = 2;

export interface ProviderAttempt {
  provider: ConfiguredProvider;
  /** Undefined if the chain ended before this provider was needed. */
  result?: Result<ProviderResponse> | undefined;
  /** A `getMonotonicMs()` value. Undefined if no request was sent. */
  startTimeMs?: number;
  durationMs?: number;
  isRetry?: boolean;
}

export const getAttemptHits = ({ result }: ProviderAttempt): ProviderHit[] | undefined =>
  result?.ok ? result.value.hits : undefined;

/** Queries providers in order, with hedging: a slow provider keeps running while the next one is queried. */
class ProviderChain {
  private readonly attempts: ProviderAttempt[];
  private readonly query: ProviderQuery;
  private readonly isHitAllowed: HitFilter;
  private readonly runtime: Runtime;
  private readonly call: CallContext;
  private readonly queuedAttempts: Set<ProviderAttempt>;
  private readonly runningAttempts = new Set<Promise<void>>();
  /** After this time `minIntervalMs` is ignored, so that it never fails a search. Jittered, to avoid a burst. */
  private readonly intervalDeadlineMs: number;

  constructor(
    attempts: ProviderAttempt[],
    query: ProviderQuery,
    isHitAllowed: HitFilter,
    runtime: Runtime,
    call: CallContext,
  ) {
    this.attempts = attempts;
    this.query = query;
    this.isHitAllowed = isHitAllowed;
    this.runtime = runtime;
    this.call = call;
    this.queuedAttempts = new Set(attempts.filter((attempt) => !attempt.result));
    this.intervalDeadlineMs = Date.now() + call.getRemainingMs() * (0.3 + Math.random() * 0.4);
  }

  async runAttempts(): Promise<void> {
    while (!this.isFinished()) {
      const attempt = await this.dequeueReadyAttempt();
      if (attempt) {
        const promise: Promise<void> = this.runAttempt(attempt).then(() => void this.runningAttempts.delete(promise));
        // An exception propagates through `waitForAnyAttempt` while the chain runs, and is ignored afterwards.
        promise.catch(() => {});
        this.runningAttempts.add(promise);
        await this.waitForAnyAttempt(
          Math.min(HEDGE_DELAY_MS, this.call.getRemainingMs() / (this.queuedAttempts.size + 1)),
        );
      } else if (this.hasPendingAttempts()) await this.waitForAnyAttempt(RATE_LIMIT_POLL_MS);
    }
  }

  private hasPendingAttempts(): boolean {
    return this.queuedAttempts.size + this.runningAttempts.size > 0;
  }

  private isFinished(): boolean {
    if (this.call.signal.aborted || !this.hasPendingAttempts()) return true;
    const hitLists = this.attempts.map(getAttemptHits);
    const emptyCount = hitLists.filter((hits) => hits?.length === 0).length;
    const maxEmptyCount = this.queuedAttempts.size > 0 ? MAX_EMPTY_RESPONSES : 1;
    return emptyCount >= maxEmptyCount || hitLists.some((hits) => hits?.some(this.isHitAllowed));
  }

  private isShortCooldown({ endTimeMs }: Cooldown): boolean {
    return endTimeMs - Date.now() <= Math.min(MAX_COOLDOWN_WAIT_MS, this.call.getRemainingMs() / 2);
  }

  /** Picks the first provider whose rate limit allows a request now, which spreads a burst of searches over the chain. */
  private async dequeueReadyAttempt(): Promise<ProviderAttempt | undefined> {
    const { rateLimiter } = this.runtime;
    const tryDequeue = async (attempt: ProviderAttempt): Promise<boolean> =>
      (Date.now() > this.intervalDeadlineMs || (await rateLimiter.tryAcquire(attempt.provider.rateLimit, this.call))) &&
      this.queuedAttempts.delete(attempt);
    const degradedAttempts: ProviderAttempt[] = [];
    for (const attempt of [...this.queuedAttempts]) {
      const cooldown = await rateLimiter.getCooldown(attempt.provider.rateLimit, this.call);
      if (!cooldown && (await tryDequeue(attempt))) return attempt;
      if (cooldown?.kind === 'degraded') degradedAttempts.push(attempt);
      else if (cooldown && !this.isShortCooldown(cooldown)) {
        this.queuedAttempts.delete(attempt);
        attempt.result = createCooldownFailure(cooldown, attempt.provider.rateLimit);
      }
    }
    // A degraded provider is queried only when no healthy one remains.
    if (degradedAttempts.length < this.queuedAttempts.size) return undefined;
    for (const attempt of degradedAttempts) if (await tryDequeue(attempt)) return attempt;
    return undefined;
  }

  private async runAttempt(attempt: ProviderAttempt): Promise<void> {
    const { runtime, call } = this;
    const { provider } = attempt;
    call.reportProgress(`Querying ${provider.label}`);
    attempt.result = undefined;
    attempt.startTimeMs = getMonotonicMs();
    const result = await queryProvider(provider, this.query, runtime, call, this.queuedAttempts.size === 0);
    // `runProviderChain` sets the result of an aborted attempt.
    if (call.signal.aborted) return;
    attempt.durationMs = getMonotonicMs() - attempt.startTimeMs;
    attempt.result = result;
    const cooldown = await updateProviderCooldown(result, provider, runtime.rateLimiter, call);
    const isBrieflyLimited =
      !result.ok && result.reason === 'rate_limited' && cooldown && this.isShortCooldown(cooldown);
    if (isBrieflyLimited && !attempt.isRetry && runtime.config.retries > 0) {
      attempt.isRetry = true;
      this.queuedAttempts.add(attempt);
    }
  }

  private waitForAnyAttempt(timeoutMs: number): Promise<void> {
    return Promise.race([...this.runningAttempts, this.call.sleep(timeoutMs)]);
  }
}

function getAttemptOutcome({ result, startTimeMs }: ProviderAttempt, isHitAllowed: HitFilter): Attempt['outcome'] {
  if (!result || startTimeMs === undefined) return 'skipped';
  if (!result.ok) return result.reason;
  return result.value.hits.some(isHitAllowed) ? 'found' : 'nothing';
}

/** Queries `providers` until one returns an allowed hit or two report no results. Adds the attempts to `call`. */
export async function runProviderChain(
  providers: ConfiguredProvider[],
  query: ProviderQuery,
  isHitAllowed: HitFilter,
  runtime: Runtime,
  call: CallContext,
): Promise<ProviderAttempt[]> {
  const attempts = providers.map((provider): ProviderAttempt => {
    if (!query.freshness || provider.supportsFreshness) return { provider };
    return {
      provider,
      result: createFailure('unsupported', `${provider.label} cannot filter results by date.`, 'Omit freshness.'),
    };
  });
  // The child context aborts the attempts that are still running when the chain finishes.
  await call.withTimeout(call.getRemainingMs(), (chainCall) =>
    new ProviderChain(attempts, query, isHitAllowed, runtime, chainCall).runAttempts(),
  );

  const isCancelled = call.signal.reason === 'cancelled';
  for (const attempt of attempts) {
    if (attempt.startTimeMs === undefined || attempt.result) continue;
    attempt.durationMs = getMonotonicMs() - attempt.startTimeMs;
    const message = `${attempt.provider.label} did not respond within ${+(attempt.durationMs / 1000).toFixed(1)} s.`;
    attempt.result = isCancelled ? call.getAbortFailure() : createFailure('timeout', message);
    if (attempt.durationMs >= MIN_STALL_MS)
      await updateProviderCooldown(attempt.result, attempt.provider, runtime.rateLimiter, call);
  }
  const lastStartedIndex = attempts.findLastIndex(({ startTimeMs }) => startTimeMs !== undefined);
  for (const attempt of lastStartedIndex < 0 ? attempts : attempts.slice(0, lastStartedIndex + 1)) {
    const outcome = getAttemptOutcome(attempt, isHitAllowed);
    call.addAttempt({ via: attempt.provider.name, outcome, ms: Math.round(attempt.durationMs ?? 0) });
  }
  return attempts;
}
