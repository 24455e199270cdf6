import { hash } from 'node:crypto';
import type { CallContext } from '../core/call-context.ts';

/** In eviction order: `cache` first, then the `texts` of sources, then their small `sources` records. */
export const STORE_NAMESPACES = ['cache', 'texts', 'sources', 'state'] as const;
export type StoreNamespace = (typeof STORE_NAMESPACES)[number];

export type StoreUsage = Record<StoreNamespace, { entries: number; bytes: number }>;

/** A full store evicts down to this fraction of its limit, so that the cache has space however many sources exist. */
export const LOW_WATERMARK_RATIO = 0.8;
export const SOURCE_TTL_MS = 30 * 24 * 3600 * 1000;

/** A key-value store of text with expiry. Every method rejects when the store is unavailable. */
export interface Store {
  /**
   * Resolves to undefined for a missing, expired or corrupt entry. A corrupt entry in `sources` resolves to '',
   * so that a lost record is not reported as an invented id.
   */
  get(namespace: StoreNamespace, key: string): Promise<string | undefined>;
  /** For `hasEntry`. A store implements it if that is cheaper than reading the value. */
  has?(namespace: StoreNamespace, key: string): Promise<boolean>;
  /** A `ttlMs` of 0 deletes the entry. */
  set(namespace: StoreNamespace, key: string, value: string, ttlMs: number): Promise<void>;
  /** Creates `key` in `state` unless it exists. Exactly one concurrent caller, across all processes, gets true. */
  tryLock(key: string, ttlMs: number): Promise<boolean>;
  getUsage(): Promise<StoreUsage>;
  clear(...namespaces: StoreNamespace[]): Promise<void>;
  close(): Promise<void>;
}

/** An error whose message is safe to display: it never contains a password. */
export class StoreError extends Error {}

export function createEmptyUsage(): StoreUsage {
  return Object.fromEntries(STORE_NAMESPACES.map((namespace) => [namespace, { entries: 0, bytes: 0 }])) as StoreUsage;
}

/** Persistent stores hash their keys, so that a key listing reveals no query or URL. */
export const hashStoreKey = (key: string): string => hash('sha256', key).slice(0, 32);

/**
 * Settles like `operation`, but rejects when the call is aborted or `timeRatio` of its remaining time has passed.
 * The operation continues in the background. The default leaves most of the time to a call that uses the store
 * several times and can succeed without it.
 */
export async function waitForStore<T>(operation: Promise<T>, call?: CallContext, timeRatio = 0.1): Promise<T> {
  if (!call) return operation;
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const rejectAsLate = (): void => reject(new StoreError("it did not respond within the call's timeout"));
  const delayMs = call.signal.aborted ? 0 : call.getRemainingMs() * timeRatio;
  // With all of the time, only the call's own abort ends the wait, so that the caller sees it as aborted.
  const timer = timeRatio < 1 || call.signal.aborted ? setTimeout(rejectAsLate, delayMs) : undefined;
  call.signal.addEventListener('abort', rejectAsLate);
  operation.then(resolve, reject);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    call.signal.removeEventListener('abort', rejectAsLate);
  }
}

/** Whether `get` would return a value that is not empty. */
export async function hasEntry(store: Store, namespace: StoreNamespace, key: string): Promise<boolean> {
  return store.has ? store.has(namespace, key) : Boolean(await store.get(namespace, key));
}

/** Reads optional data. An unavailable store or an invalid entry counts as a cache miss. */
export async function tryGetJson<T>(
  store: Store,
  namespace: StoreNamespace,
  key: string,
  call?: CallContext,
): Promise<T | undefined> {
  try {
    const json = await waitForStore(store.get(namespace, key), call);
    return json === undefined ? undefined : (JSON.parse(json) as T);
  } catch {
    return undefined;
  }
}

/** Writes optional data, and ignores an unavailable store. */
export async function trySetJson(
  store: Store,
  namespace: StoreNamespace,
  key: string,
  value: unknown,
  ttlMs: number,
  call?: CallContext,
): Promise<void> {
  await waitForStore(store.set(namespace, key, JSON.stringify(value), ttlMs), call).catch(() => {});
}

/** A lock that expires implausibly late was taken before the clock was set back, and counts as released. */
export function isLockHeld(expiresAt: number | undefined, ttlMs: number): boolean {
  const remainingMs = (expiresAt ?? 0) - Date.now();
  return remainingMs > 0 && remainingMs <= ttlMs + 60_000;
}
