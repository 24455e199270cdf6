// Only getaddrinfo honors the hosts file and a VPN's split DNS on every platform. It cannot be cancelled, and libuv runs
// at most two calls at a time, so two unanswered lookups would block all others. This process therefore runs one lookup
// at a time, and a child process runs those that would have to wait for it.

import { type LookupAddress, type LookupOptions, lookup } from 'node:dns';
import { addAbortListener } from 'node:events';
import { getMonotonicMs } from '../core/clock.ts';
import { createSystemError } from './network-error.ts';

/** Longer than a normal lookup, so that the child process is rarely started. */
const MAX_QUEUE_WAIT_MS = 100;

/** Module state, because the thread pool belongs to the process. */
let activeLookup: { key: string; records: Promise<LookupAddress[]>; overdueTimeMs: number } | undefined;

function lookupInProcess(hostname: string, options: LookupOptions): Promise<LookupAddress[]> {
  return new Promise((resolve, reject) =>
    lookup(hostname, { ...options, all: true }, (error, records) => (error ? reject(error) : resolve(records))),
  );
}

async function scheduleLookup(hostname: string, options: LookupOptions, signal: AbortSignal): Promise<LookupAddress[]> {
  const key = JSON.stringify([hostname, options.family, options.hints]);
  const queueDeadlineMs = getMonotonicMs() + MAX_QUEUE_WAIT_MS;
  while (activeLookup) {
    const waitMs = Math.min(queueDeadlineMs, activeLookup.overdueTimeMs) - getMonotonicMs();
    if (waitMs <= 0) {
      const { lookupInChildProcess } = await import('./dns-process.ts');
      return (await lookupInChildProcess(hostname, options, signal)) ?? lookupInProcess(hostname, options);
    }
    const { promise: timeout, resolve } = Promise.withResolvers<void>();
    using _timer = setTimeout(resolve, waitMs);
    const isSameQuery = activeLookup.key === key;
    const records = await Promise.race([activeLookup.records.catch(() => undefined), timeout]);
    if (records && isSameQuery) return records;
    signal.throwIfAborted();
  }
  const records = lookupInProcess(hostname, options).finally(() => {
    activeLookup = undefined;
  });
  activeLookup = { key, records, overdueTimeMs: getMonotonicMs() + MAX_QUEUE_WAIT_MS };
  return records;
}

/** Like `dns.lookup` with `all: true`, but an unanswered lookup delays no other. Rejects as soon as `signal` aborts. */
export async function resolveHostname(
  hostname: string,
  options: LookupOptions,
  signal: AbortSignal,
): Promise<LookupAddress[]> {
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  using _listener = addAbortListener(signal, () => reject(createSystemError('ECANCELED')));
  return await Promise.race([scheduleLookup(hostname, options, signal), aborted]);
}

/** Returns no addresses if the lookup fails or `signal` aborts. Must not be called for a proxied host: that leaks its name. */
export async function lookupAddresses(hostname: string, signal: AbortSignal): Promise<string[]> {
  const records = await resolveHostname(hostname, {}, signal).catch(() => []);
  return records.map(({ address }) => address);
}
