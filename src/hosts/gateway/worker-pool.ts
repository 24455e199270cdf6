import { availableParallelism } from 'node:os';
import type { CallContext } from '../../core/call-context.ts';
import type { Result } from '../../core/result.ts';
import { getDocumentPoolOptions, WorkerPool, type WorkerTask } from '../../core/worker-pool.ts';

/** With fewer calls in flight, the main thread has time to spare, and no thread is worth its memory. */
const MIN_ACTIVE_CALLS = 8;
/** A new thread is slow until its code is optimized, so it outlives a pause between bursts. */
const IDLE_TIMEOUT_MS = 60_000;

/** Under load, also offloads the tasks that would run on the main thread, so that the gateway uses several cores. */
export class GatewayWorkerPool extends WorkerPool {
  /**
   * Separate threads, so that a short task never waits for a large document.
   * Even on two cores, one is left for the main thread, as each thread optimizes its own code.
   */
  readonly #overflowPool = new WorkerPool({
    ...getDocumentPoolOptions({ minWorkers: 1 }),
    idleTimeoutMs: IDLE_TIMEOUT_MS,
  });
  readonly #hasSeveralCores = availableParallelism() > 1;
  readonly #getActiveCallCount: () => number;

  constructor(getActiveCallCount: () => number) {
    super(getDocumentPoolOptions());
    this.#getActiveCallCount = getActiveCallCount;
  }

  override runTask<I, O>(task: WorkerTask<I, O>, input: I, call: CallContext): Promise<Result<O>> {
    const isUnderLoad = this.#hasSeveralCores && this.#getActiveCallCount() >= MIN_ACTIVE_CALLS;
    return isUnderLoad && !task.shouldOffload(input) && task.shouldOffloadUnderLoad?.(input)
      ? this.#overflowPool.runTask({ ...task, shouldOffload: () => true }, input, call)
      : super.runTask(task, input, call);
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.#overflowPool.close()]);
  }
}
