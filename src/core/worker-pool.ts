import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import type { CallContext } from './call-context.ts';
import { createFailure, type Result } from './result.ts';
import { Semaphore } from './semaphore.ts';
import { TaskWorker } from './task-worker.ts';

/** @param isAborted Whether the call has ended, so that a long loop can stop early. */
export type TaskHandler<I, O> = (input: I, isAborted: () => boolean) => Result<O> | Promise<Result<O>>;

/** CPU-bound work. Add each task to src/worker.ts. Its input and output must be structured-cloneable. */
export interface WorkerTask<I, O> {
  name: string;
  /** False runs the task on the calling thread, for input that takes less time than starting a worker. */
  shouldOffload(input: I): boolean;
  /** Replaces `shouldOffload` in a process that makes one call, where a short block of the event loop delays nothing. */
  shouldOffloadInCommand?(input: I): boolean;
  /** For a busy server: true if the task takes much longer than sending `input` to a running worker. */
  shouldOffloadUnderLoad?(input: I): boolean;
  /** Called once per pool and once per worker. The handler may hold a cache, which is released with its owner. */
  load(): Promise<TaskHandler<I, O>>;
}

interface WorkerPoolOptions {
  maxWorkers: number;
  idleTimeoutMs: number;
  /**
   * A `document` worker is terminated when its call is aborted, which is the only way to stop a parser.
   * A `model` worker is kept, with the model that it has loaded: its handler must yield and poll `isAborted`.
   */
  kind: 'document' | 'model';
  /** The process makes one call and exits. */
  isCommand?: boolean;
}

const POOL_CLOSED = { result: createFailure('cancelled', 'The call was cancelled by close().') };

/** Runs tasks off the event loop, under the call's timeout and a memory limit. Workers start on first use. */
export class WorkerPool {
  readonly #options: WorkerPoolOptions;
  readonly #semaphore: Semaphore;
  readonly #inlineHandlers = new Map<string, Promise<unknown>>();
  readonly #busyWorkers = new Set<TaskWorker>();
  /** Each with its idle timer, least recently used first. */
  readonly #idleWorkers = new Map<TaskWorker, NodeJS.Timeout>();
  #closeCount = 0;

  constructor(options: WorkerPoolOptions) {
    this.#options = options;
    this.#semaphore = new Semaphore(options.maxWorkers);
  }

  /** Fails with `timeout`, `cancelled` or `too_large` (out of memory). Rejects if the handler throws. */
  async runTask<I, O>(task: WorkerTask<I, O>, input: I, call: CallContext): Promise<Result<O>> {
    const shouldOffload = (this.#options.isCommand && task.shouldOffloadInCommand) || task.shouldOffload;
    if (!shouldOffload(input)) {
      const handler = await this.#inlineHandlers.getOrInsertComputed(task.name, () => task.load());
      return (handler as TaskHandler<I, O>)(input, () => call.signal.aborted);
    }
    const closeCount = this.#closeCount;
    const { promise, resolve, reject } = Promise.withResolvers<Result<unknown>>();
    using _abortListener = addAbortListener(call.signal, () => resolve(call.getAbortFailure()));
    // A task that was queued before close() must not start a new worker after it.
    const runUnlessClosed = async (): Promise<Result<unknown>> =>
      closeCount === this.#closeCount ? this.#runInWorker(task.name, input, call) : POOL_CLOSED.result;
    this.#semaphore.withPermit(call, runUnlessClosed).then(resolve, reject);
    return (await promise) as Result<O>;
  }

  /** Terminates every worker, cancels unfinished tasks and drops the handlers' caches. */
  async close(): Promise<void> {
    this.#closeCount++;
    this.#inlineHandlers.clear();
    const workers = [...this.#busyWorkers, ...this.#idleWorkers.keys()];
    await Promise.all(workers.map((worker) => this.#terminateWorker(worker)));
  }

  async #runInWorker(taskName: string, input: unknown, call: CallContext): Promise<Result<unknown>> {
    if (call.signal.aborted) return call.getAbortFailure();
    const worker = this.#acquireWorker();
    using _abortListener = addAbortListener(call.signal, () => {
      if (this.#options.kind === 'model') worker.abortTask();
      else void worker.terminate({ result: call.getAbortFailure() });
    });
    try {
      const response = await worker.sendRequest({ taskName, input });
      if ('error' in response) throw response.error;
      return response.result;
    } finally {
      this.#releaseWorker(worker);
    }
  }

  /** Prefers the most recently used worker, so that the others reach their idle timeout. */
  #acquireWorker(): TaskWorker {
    const worker =
      [...this.#idleWorkers.keys()].findLast((each) => !each.isTerminated) ??
      (this.#options.kind === 'model' ? TaskWorker.startModelProcess() : TaskWorker.startWorker());
    this.#removeIdleWorker(worker);
    this.#busyWorkers.add(worker);
    return worker;
  }

  #releaseWorker(worker: TaskWorker): void {
    this.#busyWorkers.delete(worker);
    if (worker.isTerminated) return;
    const idleTimer = setTimeout(() => this.#terminateWorker(worker), this.#options.idleTimeoutMs);
    this.#idleWorkers.set(worker, idleTimer.unref());
  }

  #removeIdleWorker(worker: TaskWorker): void {
    clearTimeout(this.#idleWorkers.get(worker));
    this.#idleWorkers.delete(worker);
  }

  #terminateWorker(worker: TaskWorker): Promise<void> {
    this.#removeIdleWorker(worker);
    return worker.terminate(POOL_CLOSED);
  }
}

/** For parsing and indexing. By default it has at least two workers, so that one slow document does not block the next. */
export function getDocumentPoolOptions({ minWorkers = 2 } = {}): WorkerPoolOptions {
  const maxWorkers = Math.min(4, Math.max(minWorkers, availableParallelism() - 1));
  return { maxWorkers, idleTimeoutMs: 5_000, kind: 'document' };
}

export const createDocumentWorkerPool = ({ isCommand = false } = {}): WorkerPool =>
  new WorkerPool({ ...getDocumentPoolOptions(), isCommand });

/** For model inference. A model is slow to load and occupies a few hundred megabytes, so one worker keeps it for minutes. */
export function createModelWorkerPool(): WorkerPool {
  return new WorkerPool({ maxWorkers: 1, idleTimeoutMs: 300_000, kind: 'model' });
}
