import { addAbortListener } from 'node:events';
import { CallContext, MAX_TIMEOUT_MS, type TraceEvent } from './call-context.ts';
import type { Result } from './result.ts';

type Task<T> = (call: CallContext) => Promise<Result<T>>;

function forwardTraceEvent(call: CallContext, event: TraceEvent): void {
  if (event.event === 'attempt') call.addAttempt({ via: event.via, outcome: event.outcome, ms: event.ms });
  else call.emitTrace(event);
}

/** One run of a task. It has its own call context, which is aborted only when the last waiter aborts. */
class SharedTask<T> {
  /** Wrapped, because one call can wait for the same task twice. */
  readonly #waiters = new Set<{ call: CallContext }>();
  readonly #controller = new AbortController();
  /** Replayed to waiters that join late. */
  readonly #traceEvents: TraceEvent[] = [];
  readonly #task: Task<T>;
  readonly #onEnd: () => void;
  #result: Promise<Result<T>> | undefined;

  constructor(task: Task<T>, onEnd: () => void) {
    this.#task = task;
    this.#onEnd = onEnd;
  }

  #startTask(): Promise<Result<T>> {
    const options = {
      signal: this.#controller.signal,
      getParentRemainingMs: () => Math.max(0, ...this.#waiters.values().map(({ call }) => call.getRemainingMs())),
      onProgress: (message: string): void => {
        for (const { call } of this.#waiters) call.reportProgress(message);
      },
      trace: (event: TraceEvent): void => {
        this.#traceEvents.push(event);
        for (const { call } of this.#waiters) forwardTraceEvent(call, event);
      },
    };
    return CallContext.run(MAX_TIMEOUT_MS, options, (sharedCall) => this.#task(sharedCall).finally(this.#onEnd));
  }

  async waitForResult(call: CallContext): Promise<Result<T>> {
    const waiter = { call };
    this.#waiters.add(waiter);
    for (const event of this.#traceEvents) forwardTraceEvent(call, event);
    this.#result ??= this.#startTask();
    const detached = Promise.withResolvers<Result<T>>();
    using _abortListener = addAbortListener(call.signal, () => {
      if (this.#waiters.size > 1) {
        this.#waiters.delete(waiter);
        return detached.resolve(call.getAbortFailure());
      }
      // The last waiter awaits the aborted task, which records its attempt and may return a more specific failure.
      this.#onEnd();
      this.#controller.abort(call.signal.reason);
    });
    const result = await Promise.race([this.#result, detached.promise]);
    return !result.ok && result.reason === call.signal.reason ? call.getAbortFailure() : result;
  }
}

/** Deduplicates concurrent tasks by key. Each caller keeps its own deadline and cancellation. */
export class SingleFlight {
  readonly #tasksByKey = new Map<string, SharedTask<unknown>>();

  /** Joins the running task for `key`, or starts `task` if there is none. Tasks with equal keys must be equivalent. */
  async runShared<T>(key: string, call: CallContext, task: Task<T>): Promise<Result<T>> {
    if (call.signal.aborted) return call.getAbortFailure();
    const wasRunning = this.#tasksByKey.has(key);
    const sharedTask: SharedTask<unknown> = this.#tasksByKey.getOrInsertComputed(
      key,
      () => new SharedTask(task, () => this.#tasksByKey.get(key) === sharedTask && this.#tasksByKey.delete(key)),
    );
    const result = (await sharedTask.waitForResult(call)) as Result<T>;
    // A step that started before this call joined took its timeout from an earlier caller, which may have had less time.
    return wasRunning && !result.ok && result.reason === 'timeout' ? this.runShared(key, call, task) : result;
  }
}
