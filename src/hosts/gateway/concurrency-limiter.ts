import type { Config } from '../../config/settings.ts';
import { HttpError } from './http-errors.ts';
import type { Tenant } from './tenants.ts';

/** Limits the calls in flight, in total and per tenant. An excess call is rejected immediately, never queued. */
export class ConcurrencyLimiter {
  activeCallCount = 0;
  private readonly maxCalls: number;
  private readonly maxCallsPerTenant: number;

  constructor(config: Config, tenantCount: number) {
    this.maxCalls = config['gateway.maxCalls'];
    this.maxCallsPerTenant =
      config['gateway.maxCallsPerToken'] ?? (tenantCount > 1 ? Math.ceil(this.maxCalls / 2) : Number.POSITIVE_INFINITY);
  }

  /** Reserves `callCount` slots or throws an `HttpError`. Returns an idempotent function that releases them. */
  acquireSlots(tenant: Tenant, callCount: number): () => void {
    const maxBatchSize = Math.min(this.maxCalls, this.maxCallsPerTenant);
    if (callCount > maxBatchSize) {
      throw new HttpError(
        'long_batch',
        `A batch may have at most ${maxBatchSize} calls, and this has ${callCount}. Split it.`,
      );
    }
    if (tenant.activeCallCount + callCount > this.maxCallsPerTenant) {
      throw new HttpError(
        'token_busy',
        `One token may have ${this.maxCallsPerTenant} calls in flight. Try again in a second.`,
      );
    }
    if (this.activeCallCount + callCount > this.maxCalls)
      throw new HttpError('busy', 'The gateway is busy. Try again in a second.');
    let heldCount = callCount;
    tenant.activeCallCount += heldCount;
    this.activeCallCount += heldCount;
    return () => {
      tenant.activeCallCount -= heldCount;
      this.activeCallCount -= heldCount;
      heldCount = 0;
    };
  }
}
