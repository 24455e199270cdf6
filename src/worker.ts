// The entry point of every worker thread and worker process.
import { parentPort } from 'node:worker_threads';
import {
  ABORT_MESSAGE,
  MODEL_PROCESS_FLAG,
  TaskWorker,
  type WorkerRequest,
  type WorkerResponse,
} from './core/task-worker.ts';
import type { TaskHandler } from './core/worker-pool.ts';
import { convertDocumentTask } from './extract/convert-document.ts';
import { selectFragmentTask } from './fetch/page-variant.ts';
import { selectReleaseRangeTask } from './fetch/release-range-task.ts';
import { renderViewTask } from './fetch/view.ts';
import { runModelTask } from './models/model-task.ts';
import { indexFilesTask, unpackArchiveTask } from './packages/contents/worker-tasks.ts';
import { selectPassagesTask } from './search/passages-task.ts';
import { readPageStructureTask } from './search/site/page-structure.ts';
import { checkAnswerTask } from './verify/check-task.ts';

const TASKS = [
  selectReleaseRangeTask,
  indexFilesTask,
  unpackArchiveTask,
  readPageStructureTask,
  convertDocumentTask,
  checkAnswerTask,
  renderViewTask,
  runModelTask,
  selectFragmentTask,
  selectPassagesTask,
];

const handlers = new Map<string, Promise<unknown>>();

async function handleRequest(
  { taskName, input }: WorkerRequest,
  isAborted = (): boolean => false,
): Promise<WorkerResponse> {
  try {
    const task = TASKS.find(({ name }) => name === taskName);
    if (!task) throw new Error(`The worker task ${taskName} is not listed in src/worker.ts.`);
    const handler = (await handlers.getOrInsertComputed(taskName, () => task.load())) as TaskHandler<unknown, unknown>;
    return { result: await handler(input, isAborted) };
  } catch (error) {
    return { error };
  }
}

/** A worker process forwards each request to a thread, so that its main thread is free to enforce the memory limit. */
function forwardRequestsToThread(): void {
  let thread: TaskWorker | undefined;
  process.on('message', async (request: WorkerRequest) => {
    if (!thread || thread.isTerminated) thread = TaskWorker.startThread();
    process.send?.(await thread.sendRequest(request));
  });
}

function handleModelRequests(): void {
  let isAborted = false;
  process.on('message', async (message: WorkerRequest | typeof ABORT_MESSAGE) => {
    isAborted = message === ABORT_MESSAGE;
    if (message !== ABORT_MESSAGE) process.send?.(await handleRequest(message, () => isAborted));
  });
}

if (parentPort) {
  // For a damaged file, PDF.js leaves promise rejections unhandled in addition to the one that it reports.
  process.on('unhandledRejection', () => {});
  parentPort.on('message', async (request: WorkerRequest) => parentPort?.postMessage(await handleRequest(request)));
} else {
  process.once('disconnect', () => process.exit());
  if (process.argv.includes(MODEL_PROCESS_FLAG)) handleModelRequests();
  else forwardRequestsToThread();
}
