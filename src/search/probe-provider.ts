import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Result } from '../core/result.ts';
import { createCooldownFailure } from '../net/rate-limiter.ts';
import type { Runtime } from '../runtime.ts';
import type { ConfiguredProvider } from './provider-registry.ts';
import { queryProvider } from './query-provider.ts';
import type { ProviderHit } from './types.ts';

/** Sends one diagnostic query to `provider`, ignoring the cache and the rate limit. Success clears its cooldown. */
export async function probeProvider(
  provider: ConfiguredProvider,
  query: string,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ProviderHit[]>> {
  const cooldown = await runtime.rateLimiter.getCooldown(provider.rateLimit, call);
  // A request during a block prolongs the block.
  if (cooldown?.kind === 'rejected' && cooldown.problem?.reason === 'blocked') {
    return createCooldownFailure(cooldown, provider.rateLimit);
  }
  const result = await queryProvider(
    provider,
    { query, hitCount: 3, allowedDomains: [], blockedDomains: [] },
    runtime,
    call,
  );
  if (!result.ok) return result;
  if (cooldown) await runtime.rateLimiter.clearCooldown(provider.rateLimit, call);
  return createSuccess(result.value.hits);
}
