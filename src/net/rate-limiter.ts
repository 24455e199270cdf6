import { hash } from 'node:crypto';
import { getBareHostname } from '../config/normalize.ts';
import type { Config, SettingKey } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, type Failure, type Problem, type Result, toProblem } from '../core/result.ts';
import { Semaphore } from '../core/semaphore.ts';
import { MemoryStore } from '../store/memory-store.ts';
import { type Store, tryGetJson, trySetJson, waitForStore } from '../store/store.ts';
import { getStatusFailure, MINUTE_MS, THROTTLING_STATUSES } from './http-status.ts';
import { getEgressId } from './proxy-selection.ts';
import type { EgressRoute, HttpResponse, RateLimit } from './types.ts';

export const MAX_COOLDOWN_MS = 24 * 60 * MINUTE_MS;
const MAX_HOST_COOLDOWN_MS = 60 * MINUTE_MS;
const REPORTED_INTERVAL_TTL_MS = 24 * 60 * MINUTE_MS;
const REJECTION_COUNT_TTL_MS = 15 * MINUTE_MS;
const POLL_INTERVAL_MS = 20;
const FALLBACK_STORE_BYTES = 2 ** 24;

export interface Cooldown {
  /** `rejected`: the server throttled or blocked us, so no request is sent. `degraded`: it failed, so search tries it last. */
  kind: 'rejected' | 'degraded';
  /** Epoch milliseconds. */
  endTimeMs: number;
  /** The cause. Omitted for a host, so that no private hostname is stored. */
  problem?: Problem;
}

type StoredCooldown = Cooldown & { durationMs?: number };

/** An API whose rate limit applies to search and fetch together. */
export interface ApiQuota {
  name: string;
  /** The settings by which the API identifies a client. A cooldown without a key must not block a client with one. */
  identitySettings: readonly SettingKey[];
  maxConcurrency?: number;
}

const hashIdentity = (...identity: unknown[]): string => hash('sha256', JSON.stringify(identity)).slice(0, 32);

export function getQuotaKey({ name, identitySettings }: ApiQuota, route: EgressRoute, config: Config): string {
  return `quota ${hashIdentity(name, getEgressId(config, route), ...identitySettings.map((key) => config[key]))}`;
}

/** Builds the limit for a fetch from `url`. With `apiQuota`, it is that API's limit and `hostDelay` does not apply. */
export function buildHostRateLimit(url: URL, config: Config, apiQuota?: ApiQuota): RateLimit {
  const quotaKey = apiQuota && getQuotaKey(apiQuota, 'fetch', config);
  return {
    key: `fetch ${quotaKey ?? hashIdentity(getEgressId(config, 'fetch'), getBareHostname(url).replace(/^www\./, ''))}`,
    quotaKey,
    label: apiQuota?.name ?? url.host,
    minIntervalMs: apiQuota ? 0 : config.hostDelay,
    maxConcurrency: Math.min(config['limits.perHost'], apiQuota?.maxConcurrency ?? Infinity),
  };
}

/** Creates the failure for a request that is not sent because of `cooldown`. */
export function createCooldownFailure({ problem, endTimeMs }: Cooldown, { label }: RateLimit): Failure {
  const { reason, message, next } = problem ?? createFailure('rate_limited', `${label} is rate limited.`);
  const seconds = Math.max(1, Math.ceil((endTimeMs - Date.now()) / 1000));
  const remainingTime = seconds < 120 ? `${seconds} s` : `${Math.ceil(seconds / 60)} min`;
  return createFailure(reason, `${message} The cooldown ends in ${remainingTime}.`, next);
}

/**
 * Enforces cooldowns, minimum intervals and concurrency limits. Cooldowns and intervals are kept in the store, so they
 * apply to every process that shares it. Fetch waits for a limit (`runLimited`); search polls it (`getCooldown`,
 * `tryAcquire`), because it can query another provider instead.
 */
export class RateLimiter {
  private readonly store: Store;
  private readonly config: Config;
  /** Holds the interval locks while `store` is unavailable. */
  private readonly fallbackStore = new MemoryStore(FALLBACK_STORE_BYTES);
  private readonly semaphores = new Map<string, Semaphore>();

  constructor(store: Store, config: Config) {
    this.store = store;
    this.config = config;
  }

  /** Returns the active cooldown under `key` or `quotaKey`, whichever is stricter. */
  async getCooldown({ key, quotaKey }: RateLimit, call: CallContext): Promise<Cooldown | undefined> {
    const cooldown = await this.readCooldown(key, call);
    const quotaCooldown = quotaKey ? await this.readCooldown(quotaKey, call) : undefined;
    if (!quotaCooldown) return cooldown;
    return cooldown?.kind === 'rejected' && cooldown.endTimeMs > quotaCooldown.endTimeMs ? cooldown : quotaCooldown;
  }

  setCooldown({ key }: RateLimit, cooldown: Cooldown, call: CallContext): Promise<void> {
    return this.writeCooldown(key, cooldown, call);
  }

  /** Starts a cooldown of `durationMs`, at most an hour, unless a longer one is active. */
  async extendCooldown({ key }: RateLimit, durationMs: number, call: CallContext): Promise<void> {
    if (durationMs > 0)
      await this.extendStoredCooldown(key, Math.min(durationMs, MAX_HOST_COOLDOWN_MS), undefined, call);
  }

  /** Starts a cooldown for both search and fetch if `failure` reports a rate limit on the whole API. */
  async extendQuotaCooldown({ quotaKey }: RateLimit, failure: Failure, call: CallContext): Promise<void> {
    if (!quotaKey || failure.reason !== 'rate_limited' || !failure.retryAfterMs || failure.isEndpointScoped) return;
    await this.extendStoredCooldown(
      quotaKey,
      Math.min(failure.retryAfterMs, MAX_COOLDOWN_MS),
      toProblem(failure),
      call,
    );
  }

  async clearCooldown({ key, quotaKey }: RateLimit, call: CallContext): Promise<void> {
    for (const cooldownKey of quotaKey ? [key, quotaKey] : [key]) {
      await trySetJson(this.store, 'state', `cooldown ${cooldownKey}`, null, 0, call);
    }
  }

  /** Counts a transient rejection. Returns the number of consecutive ones before it. */
  async recordRejection({ key }: RateLimit, call: CallContext): Promise<number> {
    const previousCount = (await tryGetJson<number>(this.store, 'state', `rejections ${key}`, call)) ?? 0;
    await trySetJson(this.store, 'state', `rejections ${key}`, previousCount + 1, REJECTION_COUNT_TTL_MS, call);
    return previousCount;
  }

  async resetRejections({ key }: RateLimit, call: CallContext): Promise<void> {
    if (await tryGetJson<number>(this.store, 'state', `rejections ${key}`, call))
      await trySetJson(this.store, 'state', `rejections ${key}`, 0, REJECTION_COUNT_TTL_MS, call);
  }

  /** Stores an interval that the server reported. `tryAcquire` uses it instead of `minIntervalMs`. */
  setReportedInterval({ key }: RateLimit, intervalMs: number, call: CallContext): Promise<void> {
    return trySetJson(this.store, 'state', `interval ${key}`, intervalMs, REPORTED_INTERVAL_TTL_MS, call);
  }

  /** Returns true for one caller per interval, across all processes. Does not check the cooldown. */
  async tryAcquire({ key, minIntervalMs }: RateLimit, call: CallContext): Promise<boolean> {
    if (minIntervalMs === 0) return true;
    return this.tryLockInterval(
      key,
      (await tryGetJson<number>(this.store, 'state', `interval ${key}`, call)) ?? minIntervalMs,
      call,
    );
  }

  /** Waits until `minIntervalMs` has elapsed since the last request by any process. Fails near the call's deadline. */
  async waitForInterval({ key, label, minIntervalMs }: RateLimit, call: CallContext): Promise<Failure | undefined> {
    while (minIntervalMs > 0 && !(await this.tryLockInterval(key, minIntervalMs, call))) {
      if (call.signal.aborted) return call.getAbortFailure();
      if (call.getRemainingMs() < 5 * POLL_INTERVAL_MS) {
        const message = `hostDelay (${minIntervalMs} ms) allowed no request to ${label} before the call's deadline.`;
        return createFailure('rate_limited', message);
      }
      await call.sleep(POLL_INTERVAL_MS);
    }
    return undefined;
  }

  /** Runs `sendRequest` when `limit` allows it, and starts the cooldown that its result specifies, if any. */
  async runLimited<T extends Pick<HttpResponse, 'url' | 'status' | 'headers'>>(
    limit: RateLimit,
    call: CallContext,
    sendRequest: () => Promise<Result<T>>,
  ): Promise<Result<T>> {
    const { key, quotaKey, label, maxConcurrency = Infinity } = limit;
    const semaphore = this.semaphores.getOrInsertComputed(key, () => new Semaphore(maxConcurrency));
    try {
      return await semaphore.withPermit(call, async () => {
        const limitFailure = await this.waitForRateLimit(limit, call);
        if (limitFailure) return limitFailure;
        const result = await sendRequest();
        const failure = result.ok
          ? THROTTLING_STATUSES.includes(result.value.status) && getStatusFailure(result.value, label)
          : result;
        if (!failure) return result;
        // The browser follows redirects itself, so its response can come from another host.
        const responderLimit = result.ok && !quotaKey ? buildHostRateLimit(result.value.url, this.config) : limit;
        await this.extendCooldown(responderLimit, failure.retryAfterMs ?? 0, call);
        await this.extendQuotaCooldown(limit, failure, call);
        return result;
      });
    } finally {
      if (semaphore.isIdle && this.semaphores.get(key) === semaphore) this.semaphores.delete(key);
    }
  }

  /** Waits for the cooldown and the interval. If a cooldown starts meanwhile, waits for both again, to avoid a burst. */
  private async waitForRateLimit(limit: RateLimit, call: CallContext): Promise<Failure | undefined> {
    for (;;) {
      const failure = (await this.waitForCooldown(limit, call)) ?? (await this.waitForInterval(limit, call));
      if (failure || limit.minIntervalMs === 0 || !(await this.getCooldown(limit, call))) return failure;
    }
  }

  /** Fails immediately if the cooldown would take more than half of the call's remaining time. */
  private async waitForCooldown(limit: RateLimit, call: CallContext): Promise<Failure | undefined> {
    while (!call.signal.aborted) {
      const cooldown = await this.getCooldown(limit, call);
      if (!cooldown) return undefined;
      const delayMs = cooldown.endTimeMs - Date.now();
      call.emitTrace({ event: 'cooldown', via: 'host', ms: delayMs });
      if (delayMs > call.getRemainingMs() / 2)
        return { ...createCooldownFailure(cooldown, limit), retryAfterMs: delayMs };
      await call.sleep(delayMs);
    }
    return call.getAbortFailure();
  }

  private tryLockInterval(key: string, intervalMs: number, call: CallContext): Promise<boolean> {
    const lockKey = `lock ${key}`;
    return waitForStore(this.store.tryLock(lockKey, intervalMs), call).catch(() =>
      this.fallbackStore.tryLock(lockKey, intervalMs),
    );
  }

  private async readCooldown(key: string, call: CallContext): Promise<Cooldown | undefined> {
    const cooldown = await tryGetJson<StoredCooldown>(this.store, 'state', `cooldown ${key}`, call);
    if (!cooldown || cooldown.endTimeMs <= Date.now()) return undefined;
    const { durationMs = MAX_HOST_COOLDOWN_MS, ...fields } = cooldown;
    if (cooldown.endTimeMs <= Date.now() + durationMs) return fields;
    // The clock was set back, so the cooldown restarts instead of lasting until the clock catches up.
    const restartedCooldown = { ...fields, endTimeMs: Date.now() + durationMs };
    await this.writeCooldown(key, restartedCooldown, call);
    return restartedCooldown;
  }

  private writeCooldown(key: string, cooldown: Cooldown, call: CallContext): Promise<void> {
    const ttlMs = Math.max(1, Math.ceil(cooldown.endTimeMs - Date.now()));
    return trySetJson(this.store, 'state', `cooldown ${key}`, { ...cooldown, durationMs: ttlMs }, ttlMs, call);
  }

  private async extendStoredCooldown(
    key: string,
    durationMs: number,
    problem: Problem | undefined,
    call: CallContext,
  ): Promise<void> {
    const currentEndTimeMs = (await this.readCooldown(key, call))?.endTimeMs ?? 0;
    const endTimeMs = Date.now() + Math.ceil(durationMs);
    if (endTimeMs > currentEndTimeMs) await this.writeCooldown(key, { kind: 'rejected', endTimeMs, problem }, call);
  }
}
