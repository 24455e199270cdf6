import { type ChildProcess, spawn } from 'node:child_process';
import { addAbortListener } from 'node:events';
import * as v from 'valibot';
import type { Config } from '../../config/settings.ts';
import type { CallContext } from '../../core/call-context.ts';
import { exitOnSignals } from '../../core/process-signals.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { parseJsonBody } from '../../net/json.ts';
import { getErrorCode } from '../../net/network-error.ts';
import { parseDate } from '../../text/parse-date.ts';
import type { LocalProvider } from '../types.ts';

const NullableStringSchema = v.nullish(v.string(), '');
const OutputSchema = v.array(
  v.object({ title: v.string(), url: v.string(), snippet: NullableStringSchema, published: NullableStringSchema }),
);
const DEBUG_ADVICE = 'Ask the user to run custom.command manually, with {"query":"test","maxResults":3} on its stdin.';
/** The command runs in its own process group, so that its child processes can be killed with it. */
const USES_PROCESS_GROUP = process.platform !== 'win32';

function killCommand(child: ChildProcess): void {
  child.stdout?.destroy();
  try {
    if (USES_PROCESS_GROUP && child.pid) process.kill(-child.pid, 'SIGKILL');
    else child.kill('SIGKILL');
  } catch {
    // The process group has already exited.
  }
}

/** Module-level like the `exit` event that it serves, so that one listener covers any number of concurrent searches. */
const runningCommands = new Set<ChildProcess>();
const killAllCommands = (): void => runningCommands.forEach(killCommand);

/** A separate process group does not receive the terminal's Ctrl-C, so `child` is killed when this process exits. */
function killOnExit(child: ChildProcess): void {
  const restoreSignals = exitOnSignals();
  if (runningCommands.add(child).size === 1) process.on('exit', killAllCommands);
  child.once('close', () => {
    restoreSignals();
    if (runningCommands.delete(child) && runningCommands.size === 0) process.off('exit', killAllCommands);
  });
}

/** Resolves to the command's stdout. Rejects if the command cannot be started. */
async function runCustomCommand(stdin: string, config: Config, call: CallContext): Promise<Result<Buffer>> {
  const [executable = '', ...args] = config['custom.command'] ?? [];
  // stderr is discarded, because it may contain credentials.
  const child = spawn(executable, args, {
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: USES_PROCESS_GROUP,
    windowsHide: true,
  });
  killOnExit(child);
  const { promise, resolve, reject } = Promise.withResolvers<Result<Buffer>>();
  const abortCommand = (failure: Result<Buffer>): void => {
    killCommand(child);
    resolve(failure);
  };
  using _listener = addAbortListener(call.signal, () => abortCommand(call.getAbortFailure()));
  const chunks: Buffer[] = [];
  let byteCount = 0;
  child.on('error', reject).on('close', (exitCode, signal) => {
    if (exitCode === 0) return resolve(createSuccess(Buffer.concat(chunks)));
    const outcome = signal ? `was killed by ${signal}` : `exited with code ${exitCode}`;
    resolve(createFailure('server_error', `The custom command ${outcome}.`, DEBUG_ADVICE));
  });
  child.stdout.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount > config['limits.body'])
      abortCommand(createFailure('too_large', 'The custom command wrote more than limits.body.', DEBUG_ADVICE));
  });
  // The command may exit without reading stdin.
  child.stdin.on('error', () => {}).end(stdin);
  return await promise;
}

export const customCommandProvider: LocalProvider = {
  async runSearch({ query, hitCount }, config, call) {
    const stdout = await runCustomCommand(`${JSON.stringify({ query, maxResults: hitCount })}\n`, config, call).catch(
      (error) =>
        createFailure(
          'server_error',
          `The custom command could not be started (${getErrorCode(error)}).`,
          DEBUG_ADVICE,
        ),
    );
    if (!stdout.ok) return stdout;
    const json = parseJsonBody(v.array(v.unknown()), stdout.value);
    if (!json)
      return createFailure('bad_reply', "The custom command's output is not a single JSON array.", DEBUG_ADVICE);
    const items = v.safeParse(OutputSchema, json);
    if (!items.success) {
      const message = `Each item of the custom command's output must be {title, url, snippet?} with string values: see item ${v.getDotPath(items.issues[0])}.`;
      return createFailure('bad_reply', message, DEBUG_ADVICE);
    }
    return createSuccess({ hits: items.output.map((item) => ({ ...item, published: parseDate(item.published) })) });
  },
};
