import { once } from 'node:events';
import type { Config } from '../../config/settings.ts';
import type { CallContext } from '../../core/call-context.ts';
import type { Result } from '../../core/result.ts';
import { Semaphore } from '../../core/semaphore.ts';
import type { LaunchedBrowser } from './launch.ts';

const MAX_CONCURRENT_PAGES = 4;
const IDLE_TIMEOUT_MS = 60_000;

/** Shares one browser process among the reads of a runtime. It is launched on first use and closed when idle. */
export class BrowserPool {
  readonly #config: Config;
  readonly #semaphore = new Semaphore(MAX_CONCURRENT_PAGES);
  #launch: Promise<Result<LaunchedBrowser>> | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(config: Config) {
    this.#config = config;
  }

  /** Runs `task` once the browser has started and has fewer than `MAX_CONCURRENT_PAGES` pages open. */
  async withBrowser<T>(call: CallContext, task: (browser: LaunchedBrowser) => Promise<Result<T>>): Promise<Result<T>> {
    try {
      return await this.#semaphore.withPermit(call, async () => {
        const abortFailure = once(call.signal, 'abort').then(() => call.getAbortFailure());
        const browser = await Promise.race([this.#getOrLaunchBrowser(), abortFailure]);
        return browser.ok ? task(browser.value) : browser;
      });
    } finally {
      clearTimeout(this.#idleTimer);
      this.#idleTimer = setTimeout(() => this.#semaphore.isIdle && this.close(), IDLE_TIMEOUT_MS).unref();
    }
  }

  #getOrLaunchBrowser(): Promise<Result<LaunchedBrowser>> {
    if (this.#launch) return this.#launch;
    const launch = import('./launch.ts').then(({ launchBrowser }) => launchBrowser(this.#config));
    // After a failed launch or a crash, the next read launches a new browser.
    const discardLaunch = (): unknown => this.#launch === launch && this.close();
    launch.then(
      (result) => (result.ok ? result.value.browser.on('disconnected', discardLaunch) : discardLaunch()),
      discardLaunch,
    );
    this.#launch = launch;
    return launch;
  }

  async close(): Promise<void> {
    const launch = this.#launch;
    this.#launch = undefined;
    clearTimeout(this.#idleTimer);
    // Errors are ignored: the waiting read reports a failed launch, and a crashed browser is already closed.
    await launch?.then((result) => (result.ok ? result.value.close() : undefined)).catch(() => {});
  }
}
