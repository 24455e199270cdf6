import { createReadStream, fstatSync, readFileSync, statSync, writeSync } from 'node:fs';
import { type Status, UsageError } from '../../core/result.ts';
import { stripControlCharacters } from '../../text/strip-controls.ts';

/** The reader closed the pipe, as `head` does. That is not an error. */
const CLOSED_PIPE_CODES = /^(?:EPIPE|EOF|ECONNRESET|ERR_STREAM_DESTROYED)$/;

const STREAM_NAMES = { 1: 'stdout', 2: 'stderr' } as const;
type OutputDescriptor = keyof typeof STREAM_NAMES;

/** Such output needs no stream. For a pipe, the first use of `process.stdout` would load node:net. */
const isPosixFileOrPipe = (descriptor: OutputDescriptor): boolean =>
  process.platform !== 'win32' && !fstatSync(descriptor).isCharacterDevice();

const isTerminal = (descriptor: OutputDescriptor): boolean =>
  !isPosixFileOrPipe(descriptor) && process[STREAM_NAMES[descriptor]].isTTY;

async function writeBytes(descriptor: OutputDescriptor, bytes: Buffer): Promise<void> {
  let offset = 0;
  try {
    if (isPosixFileOrPipe(descriptor)) while (offset < bytes.length) offset += writeSync(descriptor, bytes, offset);
  } catch (error) {
    // A non-blocking pipe is full. The stream can wait for it.
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
  }
  if (offset === bytes.length) return;
  const stream = process[STREAM_NAMES[descriptor]];
  if (stream.listenerCount('error') === 0) stream.on('error', () => {});
  await new Promise<void>((resolve, reject) =>
    stream.write(bytes.subarray(offset), (error) => (error ? reject(error) : resolve())),
  );
}

const writeText = (descriptor: OutputDescriptor, text: string): Promise<void> =>
  writeBytes(descriptor, Buffer.from(text)).catch((error: NodeJS.ErrnoException) => {
    if (descriptor === 1 && !CLOSED_PIPE_CODES.test(error.code ?? ''))
      throw new UsageError(`Cannot write the result: ${error.message}.`);
  });

/** Writes `text` without its control characters. */
export const writeStdout = (text: string, end = '\n'): Promise<void> =>
  writeText(1, stripControlCharacters(text) + end);
export const writeStderr = (text: string): Promise<void> => writeText(2, `${stripControlCharacters(text)}\n`);

const STATUS_COLORS = { found: 32, nothing: 33, could_not_look: 31 } as const;

/** Writes a tool's text. On a terminal, the status line is colored and the untrusted-text tags are dimmed. */
export function printToolText(text: string, status: Status): Promise<void> {
  const { NO_COLOR, TERM } = process.env;
  if (!isTerminal(1) || NO_COLOR || TERM === 'dumb') return writeStdout(text);
  const styledText = stripControlCharacters(text)
    .replace(/^.*/, `\x1b[${STATUS_COLORS[status]}m$&\x1b[0m`)
    .replace(/^<\/?untrusted-web-text-\w+>$/gm, '\x1b[2m$&\x1b[0m');
  return writeText(1, `${styledText}\n`);
}

/** Runs `task` and shows its progress messages on one line of stderr, if that is a terminal. */
export async function withProgress<T>(task: (onProgress?: (message: string) => void) => Promise<T>): Promise<T> {
  if (!isTerminal(2) || process.env.TERM === 'dumb') return task();
  const showProgress = (message: string): void => {
    // The carriage return lets the shell's prompt overwrite the line after Ctrl-C.
    process.stderr.write(`\x1b[K${stripControlCharacters(message).slice(0, (process.stderr.columns || 80) - 1)}\r`);
  };
  return task((message) => showProgress(`${message}…`)).finally(() => showProgress(''));
}

/**
 * Reads the file at `path`, or stdin if `path` is `-`. Stops once it has more than `maxBytes`, so the caller must
 * reject a result that is longer than that.
 */
export async function readInput(path: string, maxBytes: number): Promise<Buffer> {
  try {
    const stats = path === '-' ? undefined : statSync(path);
    if (stats?.isFile() && stats.size <= maxBytes) return readFileSync(path);
    const chunks: Buffer[] = [];
    let byteCount = 0;
    for await (const chunk of (stats ? createReadStream(path) : process.stdin) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      byteCount += chunk.length;
      if (byteCount > maxBytes) break;
    }
    return Buffer.concat(chunks);
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const cause = { ENOENT: 'no such file', EISDIR: 'it is a directory', EACCES: 'permission denied' }[code] ?? code;
    throw new UsageError(`Cannot read ${describeInput(path)}: ${cause}.`);
  }
}

export const describeInput = (path: string): string => (path === '-' ? 'stdin' : path);

/** Fits the longest valid argument of a tool in any encoding, with ANSI color codes or JSON escapes. */
const MAX_ARGUMENT_MB = 8;

/** Reads a tool's argument from a file or stdin. Throws a `UsageError` as soon as it exceeds the size limit. */
export async function readToolArgument(path: string): Promise<Buffer> {
  const bytes = await readInput(path, MAX_ARGUMENT_MB * 2 ** 20);
  if (bytes.length <= MAX_ARGUMENT_MB * 2 ** 20) return bytes;
  throw new UsageError(`${describeInput(path)} exceeds the input limit of ${MAX_ARGUMENT_MB} MB.`);
}
