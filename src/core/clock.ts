/** Milliseconds on a monotonic clock. The first use of `performance.now()` would load modules for over a millisecond. */
export const getMonotonicMs = (): number => process.uptime() * 1000;

export const yieldToEventLoop = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
