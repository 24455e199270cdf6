import { spawn } from 'node:child_process';
import type { LookupAddress, LookupOptions } from 'node:dns';
import { addAbortListener } from 'node:events';
import { createSystemError } from './network-error.ts';

const MAX_CONCURRENT_LOOKUPS = 32;
const IDLE_TIMEOUT_MS = 30_000;

/** It kills itself when the parent exits, because a normal exit waits for every pending getaddrinfo call. */
const CHILD_SCRIPT = `
const killSelf = () => process.kill(process.pid, 'SIGKILL');
process.on('disconnect', killSelf).on('error', killSelf).on('message', ({ id, hostname, options }) =>
  require('node:dns').lookup(hostname, { ...options, all: true }, (error, records) =>
    process.send({ id, records, errorCode: error?.code })));`;

interface LookupResponse {
  id: number;
  records?: LookupAddress[];
  errorCode?: string;
}

/** A child process that calls getaddrinfo with its own, larger thread pool. It never keeps this process alive. */
class LookupProcess {
  readonly #child = spawn(process.execPath, ['-e', CHILD_SCRIPT], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    windowsHide: true,
    env: {
      ...process.env,
      NODE_OPTIONS: '',
      // libuv uses half of its threads for lookups.
      UV_THREADPOOL_SIZE: `${2 * MAX_CONCURRENT_LOOKUPS}`,
      // In Electron and in a Bun executable, `execPath` would otherwise start the application.
      ELECTRON_RUN_AS_NODE: '1',
      BUN_BE_BUN: '1',
    },
  });
  /** Includes the lookups whose callers have aborted, because each still occupies a thread. */
  readonly #resolversById = new Map<number, (response?: LookupResponse) => void>();
  readonly #idleTimer = setTimeout(() => this.#resolversById.size === 0 && this.#stop(), IDLE_TIMEOUT_MS).unref();
  #nextId = 0;
  #isStopped = false;

  constructor() {
    this.#child.on('error', () => this.#stop()).on('exit', () => this.#stop());
    this.#child.on('message', (response: LookupResponse) => {
      this.#resolversById.get(response.id)?.(response);
      this.#resolversById.delete(response.id);
      this.#idleTimer.refresh();
    });
    this.#child.unref();
    this.#child.channel?.unref();
  }

  get hasCapacity(): boolean {
    return !this.#isStopped && this.#resolversById.size < MAX_CONCURRENT_LOOKUPS;
  }

  /** Resolves to undefined if the child process has failed. */
  sendLookup(hostname: string, options: LookupOptions): Promise<LookupResponse | undefined> {
    const id = this.#nextId++;
    return new Promise((resolve) => {
      this.#resolversById.set(id, resolve);
      if (this.#child.connected) this.#child.send({ id, hostname, options });
    });
  }

  #stop(): void {
    this.#isStopped = true;
    lookupProcesses.delete(this);
    if (this.#child.pid) this.#child.kill('SIGKILL');
    for (const resolve of this.#resolversById.values()) resolve();
  }
}

const lookupProcesses = new Set<LookupProcess>();

/** Resolves to undefined if no child process can run, as under Node's permission model. */
export async function lookupInChildProcess(
  hostname: string,
  options: LookupOptions,
  signal: AbortSignal,
): Promise<LookupAddress[] | undefined> {
  signal.throwIfAborted();
  let lookupProcess = lookupProcesses.values().find(({ hasCapacity }) => hasCapacity);
  try {
    lookupProcess ??= new LookupProcess();
  } catch {
    return undefined;
  }
  lookupProcesses.add(lookupProcess);
  // Keeps the event loop alive only while a caller waits.
  using keepAliveTimer = setInterval(() => {}, IDLE_TIMEOUT_MS);
  using _listener = addAbortListener(signal, () => keepAliveTimer.unref());
  const response = await lookupProcess.sendLookup(hostname, options);
  if (response?.errorCode) throw createSystemError(response.errorCode);
  return response?.records;
}
