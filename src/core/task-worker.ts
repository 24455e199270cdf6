import type { ChildProcess } from 'node:child_process';
import type { Worker } from 'node:worker_threads';
import { resolvePackagePath } from './package-info.ts';
import { createFailure, type Result } from './result.ts';

const MEMORY_LIMIT_MB = 1024;
/** Above the memory limit, so that the RSS check fires first: a thread that reaches its heap limit can crash the process. */
const HEAP_LIMIT_MB = 2 * MEMORY_LIMIT_MB;
const MEMORY_CHECK_INTERVAL_MS = 50;
const OUT_OF_MEMORY = createFailure('too_large', 'Processing this document takes too much memory.');

/** The argument with which src/worker.ts runs tasks on its main thread, and the message that then aborts one. */
export const MODEL_PROCESS_FLAG = '--model';
export const ABORT_MESSAGE = 'abort';
/** ONNX Runtime sends telemetry unless this is set before it loads. */
export const NO_TELEMETRY_ENV = { ORT_DISABLE_TELEMETRY: '1' };

export interface WorkerRequest {
  taskName: string;
  input: unknown;
}

/** `error` is an exception, which is a bug. Expected failures are in `result`. */
export type WorkerResponse = { result: Result<unknown> } | { error: unknown };

/** The host's `--max-old-space-size` flag, if it is below HEAP_LIMIT_MB. The flag overrides a thread's own limit. */
function findSmallHeapFlag(): string | undefined {
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`;
  const [flag, megabytes] = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1) ?? [];
  return Number(megabytes) > 0 && Number(megabytes) < HEAP_LIMIT_MB ? flag : undefined;
}

/** Node cannot start a thread after the working directory is deleted. `process.cwd()` is cached, so it cannot detect that. */
function canStartThread(): boolean {
  try {
    process.getBuiltinModule('node:fs').realpathSync.native('.');
    return true;
  } catch {
    return 'bun' in process.versions;
  }
}

/** One thread or child process that runs src/worker.ts, one task at a time. It never keeps this process alive. */
export class TaskWorker {
  isTerminated = false;
  readonly #target: Worker | ChildProcess;
  #resolveResponse: ((response: WorkerResponse) => void) | undefined;

  /** Starts a thread if that is safe, and otherwise a child process. */
  static startWorker(): TaskWorker {
    const heapFlag = findSmallHeapFlag();
    if (!heapFlag && canStartThread()) return TaskWorker.startThread();
    return TaskWorker.#startProcess([], heapFlag ? [heapFlag] : []);
  }

  /**
   * Native code needs a process: it cannot see a thread's environment variables, and terminating a thread that is
   * running it crashes the host.
   */
  static startModelProcess(): TaskWorker {
    return TaskWorker.#startProcess([MODEL_PROCESS_FLAG], []);
  }

  static #startProcess(args: string[], execArgv: string[]): TaskWorker {
    const child = process.getBuiltinModule('node:child_process').fork(resolvePackagePath('dist/worker.cjs'), args, {
      cwd: resolvePackagePath(''),
      execArgv,
      // Without BUN_BE_BUN, a host that Bun compiled to one executable would start another copy of itself.
      env: { ...process.env, ...NO_TELEMETRY_ENV, NODE_OPTIONS: '', BUN_BE_BUN: '1' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    const worker = new TaskWorker(child);
    // Bun's channel has no `unref`.
    child.channel?.unref?.();
    return worker;
  }

  static startThread(): TaskWorker {
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const cacheDirectory = process.getBuiltinModule('node:module').getCompileCacheDir?.();
    const thread = new Worker(resolvePackagePath('dist/worker.cjs'), {
      // The host's flags and NODE_OPTIONS (loaders, --input-type, --inspect) do not apply to this thread.
      execArgv: [],
      // A thread does not inherit the compile cache, which saves a fifth of the time of a short PDF.
      env: { ...process.env, NODE_OPTIONS: '', ...(cacheDirectory && { NODE_COMPILE_CACHE: cacheDirectory }) },
      // Captured and never read, because stdout may carry a protocol such as MCP.
      stdout: true,
      stderr: true,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB },
    });
    return new TaskWorker(thread);
  }

  private constructor(target: Worker | ChildProcess) {
    this.#target = target;
    const emitter: NodeJS.EventEmitter = target;
    emitter.on('message', (response: WorkerResponse) => {
      if ('error' in response) void this.terminate(response);
      else this.#resolveResponse?.(response);
    });
    emitter.on('error', (error: NodeJS.ErrnoException) =>
      this.terminate(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? { result: OUT_OF_MEMORY } : { error }),
    );
    emitter.on('exit', () => this.terminate({ result: OUT_OF_MEMORY }));
    target.unref();
  }

  async sendRequest(request: WorkerRequest): Promise<WorkerResponse> {
    const { promise, resolve } = Promise.withResolvers<WorkerResponse>();
    this.#resolveResponse = resolve;
    if ('send' in this.#target) {
      // A failed send is reported by the exit event.
      this.#target.send(request, () => {});
      return promise;
    }
    // The heap limit does not cover buffers, and a small PDF can decompress to gigabytes.
    const maxRssBytes = process.memoryUsage.rss() + MEMORY_LIMIT_MB * 2 ** 20;
    this.#target.postMessage(request);
    const checkMemory = (): void => {
      if (process.memoryUsage.rss() > maxRssBytes) void this.terminate({ result: OUT_OF_MEMORY });
    };
    const timer = setInterval(checkMemory, MEMORY_CHECK_INTERVAL_MS).unref();
    return promise.finally(() => clearInterval(timer));
  }

  /** Makes `isAborted` true for the task that a model process is running. */
  abortTask(): void {
    if ('send' in this.#target) this.#target.send(ABORT_MESSAGE, () => {});
  }

  /** @param response Returned by the pending `sendRequest`, if there is one. */
  async terminate(response: WorkerResponse): Promise<void> {
    this.isTerminated = true;
    this.#resolveResponse?.(response);
    if ('send' in this.#target) this.#target.kill('SIGKILL');
    else await this.#target.terminate();
  }
}
