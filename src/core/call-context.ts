import { addAbortListener, setMaxListeners } from 'node:events';
import { getMonotonicMs } from './clock.ts';
import { type Attempt, createFailure, type Failure, type Result } from './result.ts';

export interface CallOptions {
  /** Aborts the call, which then fails with the reason `cancelled`. */
  signal?: AbortSignal;
  /** Receives a short description of each step before it starts. */
  onProgress?: (message: string) => void;
}

/** No event contains a query, URL, header or key, so a trace is safe to share. */
export type TraceEvent =
  | ({ event: 'attempt' } & Attempt)
  | { event: 'cooldown'; via: string; ms: number }
  | { event: 'cache_hit'; via: string };

/** The largest delay that `setTimeout` accepts. Use it for work that is ended only by its signal. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

interface CallContextOptions extends CallOptions {
  trace?: (event: TraceEvent) => void;
  attempts?: Attempt[];
  /** Caps `getRemainingMs`, for work that is shared by several calls and ends with the last of them. */
  getParentRemainingMs?: () => number;
}

/** The deadline, abort signal and attempt log of one tool call. */
export class CallContext {
  readonly attempts: Attempt[];
  readonly signal: AbortSignal;
  readonly #timeoutMs: number;
  readonly #deadlineMs: number;
  readonly #options: CallContextOptions;

  private constructor(timeoutMs: number, options: CallContextOptions, signal: AbortSignal) {
    this.attempts = options.attempts ?? [];
    this.signal = signal;
    this.#timeoutMs = timeoutMs;
    this.#deadlineMs = getMonotonicMs() + timeoutMs;
    this.#options = options;
  }

  /** Runs `operation` in a new context. Work that is still pending when it returns is aborted. */
  static async run<T>(
    timeoutMs: number,
    options: CallContextOptions,
    operation: (call: CallContext) => Promise<T>,
  ): Promise<T> {
    const { signal: parentSignal } = options;
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const propagateAbort = (): void => controller.abort(parentSignal?.reason === 'timeout' ? 'timeout' : 'cancelled');
    const timer = setTimeout(() => controller.abort('timeout'), timeoutMs);
    if (parentSignal?.aborted) propagateAbort();
    parentSignal?.addEventListener('abort', propagateAbort);
    try {
      return await operation(new CallContext(timeoutMs, options, controller.signal));
    } finally {
      clearTimeout(timer);
      parentSignal?.removeEventListener('abort', propagateAbort);
      controller.abort('cancelled');
    }
  }

  /** Runs `operation` in a child context, whose timeout is at most this call's remaining time. */
  withTimeout<T>(timeoutMs: number, operation: (call: CallContext) => Promise<T>): Promise<T> {
    const options = { ...this.#options, signal: this.signal, attempts: this.attempts };
    return CallContext.run(Math.min(timeoutMs, this.getRemainingMs()), options, operation);
  }

  getRemainingMs(): number {
    const parentRemainingMs = this.#options.getParentRemainingMs?.() ?? Number.POSITIVE_INFINITY;
    return Math.max(0, Math.min(this.#deadlineMs - getMonotonicMs(), parentRemainingMs));
  }

  /** The failure to return after `signal` is aborted. */
  getAbortFailure(): Failure {
    if (this.signal.reason === 'cancelled') return createFailure('cancelled', 'The call was cancelled.');
    return createFailure('timeout', `The call exceeded its timeout of ${Math.round(this.#timeoutMs)} ms.`);
  }

  /** Resolves after `durationMs`, or as soon as the call is aborted. */
  async sleep(durationMs: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    using _timer = setTimeout(resolve, this.signal.aborted ? 0 : durationMs);
    // Once aborted, it still yields to the event loop, so that a polling loop cannot starve timers.
    using _abortListener = this.signal.aborted ? undefined : addAbortListener(this.signal, () => resolve());
    await promise;
  }

  reportProgress(message: string): void {
    this.#options.onProgress?.(message);
  }

  emitTrace(event: TraceEvent): void {
    this.#options.trace?.(event);
  }

  addAttempt(attempt: Attempt): void {
    this.attempts.push(attempt);
    this.emitTrace({ event: 'attempt', ...attempt });
  }

  /** Runs `operation`, and logs its outcome and duration as an attempt. An empty array has the outcome `nothing`. */
  async recordAttempt<T>(via: string, operation: () => Promise<Result<T>>): Promise<Result<T>> {
    const startMs = getMonotonicMs();
    const result = await operation();
    const isEmpty = result.ok && Array.isArray(result.value) && result.value.length === 0;
    const outcome = result.ok ? (isEmpty ? 'nothing' : 'found') : result.reason;
    this.addAttempt({ via, outcome, ms: Math.round(getMonotonicMs() - startMs) });
    return result;
  }
}
