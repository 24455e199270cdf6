/** Longer than the pauses in a client's handshake, which must not wait for a step. */
const IDLE_DELAY_MS = 20;
/** More conversions than this do not make later ones faster. */
const SAMPLE_COUNT = 10;

/** A real call would meet the same error, such as a deleted file of the package, and report it. */
const ignoreError = (): void => {};

/** Loads and optimizes the code of a fetch while no call is running, so that the first calls are not slow. */
export class IdleWarmUp {
  #activeCallCount = 0;
  #stepCount = 0;
  #timer: NodeJS.Timeout | undefined;

  scheduleStep(delayMs = IDLE_DELAY_MS): void {
    clearTimeout(this.#timer);
    if (this.#stepCount <= SAMPLE_COUNT)
      this.#timer = setTimeout(() => this.#runStep().catch(ignoreError), delayMs).unref();
  }

  /** Suspends the warm-up until `runCall` has settled. */
  async pauseDuring<T>(runCall: () => Promise<T>): Promise<T> {
    this.#activeCallCount++;
    try {
      return await runCall();
    } finally {
      this.#activeCallCount--;
      this.scheduleStep();
    }
  }

  async #runStep(): Promise<void> {
    if (this.#activeCallCount > 0) return;
    if (this.#stepCount++ === 0)
      await Promise.all([import('../../net/transport.ts'), import('../../fetch/fetch-page.ts')]);
    else await (await import('../../fetch/warm-up.ts')).convertSamplePage();
    this.scheduleStep(0);
  }
}
