import type { CallContext } from '../core/call-context.ts';
import { createFailure, type Reason, type Result, toProblem } from '../core/result.ts';
import { type Cooldown, MAX_COOLDOWN_MS, type RateLimiter } from '../net/rate-limiter.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import type { ProviderResponse } from './types.ts';

/** How often a search checks a provider's rate limit while it waits. */
export const RATE_LIMIT_POLL_MS = 100;

interface CooldownRule {
  kind: Cooldown['kind'];
  durationMs: number;
}

/** Used when the provider specifies no delay. Other reasons are not caused by the provider, or affect only one query. */
const DEFAULT_RULES: Partial<Record<Reason, CooldownRule>> = {
  blocked: { kind: 'rejected', durationMs: 300_000 },
  auth: { kind: 'rejected', durationMs: 300_000 },
  rate_limited: { kind: 'rejected', durationMs: 60_000 },
  timeout: { kind: 'degraded', durationMs: 120_000 },
  server_error: { kind: 'degraded', durationMs: 30_000 },
  network: { kind: 'degraded', durationMs: 30_000 },
  bad_reply: { kind: 'degraded', durationMs: 30_000 },
};
/** A user who has just repaired a self-hosted server must not have to wait for a cooldown. */
const SELF_HOSTED_RULE: CooldownRule = { kind: 'degraded', durationMs: 10_000 };

/** The first cooldown is short enough for the provider chain to retry. Later ones double from 30 s to 8 min. */
const selectBackoffRule = (previousRejectionCount: number): CooldownRule => ({
  kind: 'rejected',
  durationMs: previousRejectionCount === 0 ? 1000 : 15_000 * 2 ** Math.min(previousRejectionCount, 5),
});

function selectCooldownRule(result: Result<ProviderResponse>, isSelfHosted = false): CooldownRule | undefined {
  const defaultRule = result.ok ? undefined : DEFAULT_RULES[result.reason];
  const requestedMs = (result.ok ? result.value.cooldownMs : defaultRule && result.retryAfterMs) ?? 0;
  if (requestedMs > 0) return { kind: 'rejected', durationMs: Math.ceil(Math.min(requestedMs, MAX_COOLDOWN_MS)) };
  return defaultRule && isSelfHosted ? SELF_HOSTED_RULE : defaultRule;
}

/** Stores the rate-limit information in a provider's `result`. Returns the cooldown that it causes, if any. */
export async function updateProviderCooldown(
  result: Result<ProviderResponse>,
  { name, label, rateLimit, isSelfHosted }: ConfiguredProvider,
  rateLimiter: RateLimiter,
  call: CallContext,
): Promise<Cooldown | undefined> {
  if (result.ok && result.value.minIntervalMs)
    await rateLimiter.setReportedInterval(rateLimit, result.value.minIntervalMs, call);
  if (result.ok) await rateLimiter.resetRejections(rateLimit, call);
  const activeCooldown = await rateLimiter.getCooldown(rateLimit, call);
  const isTransient = !result.ok && result.isTransient;
  // Concurrent rejections count once.
  if (isTransient && activeCooldown?.kind === 'rejected') return activeCooldown;
  const rule = isTransient
    ? selectBackoffRule(await rateLimiter.recordRejection(rateLimit, call))
    : selectCooldownRule(result, isSelfHosted);
  if (!rule) {
    if (result.ok && activeCooldown?.kind === 'degraded') await rateLimiter.clearCooldown(rateLimit, call);
    return undefined;
  }
  if (!result.ok) await rateLimiter.extendQuotaCooldown(rateLimit, result, call);
  const problem = toProblem(result.ok ? createFailure('rate_limited', `${label} requested a backoff.`) : result);
  const cooldown: Cooldown = { kind: rule.kind, endTimeMs: Date.now() + rule.durationMs, problem };
  // A concurrent search may have started a stricter cooldown.
  if (
    activeCooldown?.kind === 'rejected' &&
    (rule.kind === 'degraded' || activeCooldown.endTimeMs > cooldown.endTimeMs)
  ) {
    return activeCooldown;
  }
  await rateLimiter.setCooldown(rateLimit, cooldown, call);
  call.emitTrace({ event: 'cooldown', via: name, ms: rule.durationMs });
  return cooldown;
}
