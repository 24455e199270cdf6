import { suggestName } from '../../config/fields.ts';
import { VERSION } from '../../core/package-info.ts';
import { UsageError } from '../../core/result.ts';
import { enableUserCompileCache } from '../compile-cache.ts';
import { parseCommandLine } from './arguments.ts';
import { EXIT_CODES } from './command.ts';
import { COMMANDS } from './command-registry.ts';
import { formatCommandHelp, formatMainHelp } from './help.ts';
import { writeStderr, writeStdout } from './terminal.ts';

const FORCED_EXIT_DELAY_MS = 20;

const isHelpFlag = (arg: string): boolean => arg === '--help' || arg === '-h';

async function runCommandLine([name, ...args]: string[]): Promise<number> {
  if (name === 'help' && args[0]) return runCommandLine([args[0], '--help']);
  if (name === undefined || name === 'help' || isHelpFlag(name)) {
    await (name ? writeStdout : writeStderr)(formatMainHelp());
    return name ? 0 : EXIT_CODES.usage;
  }
  if (name === '--version' || name === '-V') return writeStdout(VERSION).then(() => 0);
  if (name === '--llms') return writeStdout(await (await import('./agent-manual.ts')).buildAgentManual()).then(() => 0);
  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!entry) {
    const hint = suggestName(name, Object.keys(COMMANDS)) || ' The command comes first; see lookglass --help.';
    throw new UsageError(`Unknown command ${JSON.stringify(name)}.${hint}`);
  }
  const command = await entry.loadCommand();
  const flagsEnd = args.includes('--') ? args.indexOf('--') : args.length;
  if (args.slice(0, flagsEnd).some(isHelpFlag)) return writeStdout(formatCommandHelp(name, command)).then(() => 0);
  const { operands, flags } = parseCommandLine(args, command.flags);
  return command.run(operands, flags);
}

async function reportError(error: unknown): Promise<number> {
  const isUsageError = error instanceof UsageError;
  await writeStderr(
    `lookglass: ${isUsageError ? error.message : `internal error: ${(error as Error).stack ?? error}`}`,
  );
  // Node exits with 1 on an uncaught error, which here would mean "nothing found".
  return isUsageError ? EXIT_CODES.usage : EXIT_CODES.could_not_look;
}

/** On POSIX, `process.exit` waits for every pending DNS lookup. Replacing the process image ends their threads. */
function forceExit(code: number): void {
  if (process.platform !== 'win32' && process.getActiveResourcesInfo().includes('GetAddrInfoReqWrap'))
    process.on('exit', () =>
      process.execve?.(process.execPath, [process.execPath, '-e', `process.exitCode=${code}`], {
        ...process.env,
        NODE_OPTIONS: '',
      }),
    );
  process.exit(code);
}

/**
 * Lets the event loop drain, and forces the exit only if a handle stays open: an immediate `process.exit` can deadlock
 * with a V8 compiler thread that has just requested a garbage collection.
 */
function exitProcess(code: number): void {
  process.exitCode = code;
  setTimeout(forceExit, FORCED_EXIT_DELAY_MS, code).unref();
}

enableUserCompileCache();
runCommandLine(process.argv.slice(2)).catch(reportError).then(exitProcess);
