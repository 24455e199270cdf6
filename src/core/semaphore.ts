import type { CallContext } from './call-context.ts';
import type { Result } from './result.ts';

/** Limits concurrency. Callers wait in FIFO order until they get a permit or their call is aborted. */
export class Semaphore {
  readonly #maxConcurrency: number;
  readonly #waiters = new Set<() => void>();
  #activeCount = 0;

  constructor(maxConcurrency: number) {
    this.#maxConcurrency = maxConcurrency;
  }

  get isIdle(): boolean {
    return this.#activeCount === 0;
  }

  async withPermit<T>(call: CallContext, operation: () => Promise<Result<T>>): Promise<Result<T>> {
    if (call.signal.aborted) return call.getAbortFailure();
    if (this.#activeCount < this.#maxConcurrency) this.#activeCount++;
    else if (!(await this.#waitForPermit(call.signal))) return call.getAbortFailure();
    try {
      return await operation();
    } finally {
      // The permit passes directly to the first waiter, so a new caller cannot overtake it.
      const [grantPermit] = this.#waiters;
      if (grantPermit && this.#waiters.delete(grantPermit)) grantPermit();
      else this.#activeCount--;
    }
  }

  /** Resolves to false if `signal` is aborted first. */
  #waitForPermit(signal: AbortSignal): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const grantPermit = (): void => resolve(true);
    this.#waiters.add(grantPermit);
    signal.addEventListener('abort', () => this.#waiters.delete(grantPermit) && resolve(false), { once: true });
    return promise;
  }
}
