import { constants } from 'node:os';

const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Module state, because signal listeners belong to the process and not to a Runtime. */
let registrationCount = 0;

function exitIfUnhandled(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 0) process.exit(128 + constants.signals[signal]);
}

/**
 * Turns a termination signal that has no other listener into `process.exit`. Call it while a child process runs:
 * a signal's default action skips the exit handlers that kill the child.
 * @returns A function that undoes this registration. Call it once.
 */
export function exitOnSignals(): () => void {
  registrationCount++;
  for (const signal of TERMINATION_SIGNALS)
    process.off(signal, exitIfUnhandled).prependOnceListener(signal, exitIfUnhandled);
  return () => {
    if (--registrationCount === 0) for (const signal of TERMINATION_SIGNALS) process.off(signal, exitIfUnhandled);
  };
}
