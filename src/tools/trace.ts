import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { TraceEvent } from '../core/call-context.ts';

const MAX_FILE_BYTES = 1024 * 1024;

/** Rotates the file to `path`.old when it would exceed MAX_FILE_BYTES. */
function appendTraceLine(path: string, line: string): void {
  try {
    const fileBytes = statSync(path, { throwIfNoEntry: false })?.size;
    if (fileBytes === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    else if (fileBytes + line.length > MAX_FILE_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, line, { mode: 0o600 });
  } catch {
    // An unwritable trace file must not fail the call. `lookglass doctor` reports it.
  }
}

/** @param destination A file path, or `stderr`. */
export function createTraceWriter(destination: string, toolName: string): (event: TraceEvent) => void {
  return (event) => {
    const line = `${JSON.stringify({ time: new Date().toISOString(), tool: toolName, ...event })}\n`;
    if (destination === 'stderr') process.stderr.write(line);
    else appendTraceLine(destination, line);
  };
}
