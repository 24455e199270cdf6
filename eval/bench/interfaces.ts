import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export interface ToolCall {
  command: 'search' | 'fetch' | 'verify' | 'extract' | 'hook';
  /** Tool parameters. The first is the CLI's operand. */
  args: Record<string, string | number>;
}

export interface ProcessOptions {
  cwd: string;
  env: Record<string, string>;
}

export interface Session {
  /** Resolves to the call's milliseconds, and throws unless it succeeded. */
  timeCall(call: ToolCall): Promise<number>;
  measurePeakMB(call: ToolCall): Promise<number>;
  close(): unknown;
}

export const CLI_PATH = join(import.meta.dirname, '../../dist/cli.js');

const readPeakMB = async (pid: number | null | undefined): Promise<number> =>
  Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)?.[1]) / 1024;

/** Times a whole Node process, from start to exit. */
export async function runNode(
  args: string[],
  options: ProcessOptions,
  stdin = '',
  wrapper: string[] = [],
): Promise<{ durationMs: number; stdout: string }> {
  const startMs = performance.now();
  const [executable = '', ...rest] = [...wrapper, process.execPath, ...args];
  const child = spawn(executable, rest, options);
  child.stdin.on('error', () => {}).end(stdin);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}: ${stdout.slice(0, 500)}${stderr}`);
  return { durationMs: performance.now() - startMs, stdout };
}

async function startCli(options: ProcessOptions): Promise<Session> {
  async function timeCall({ command, args }: ToolCall, wrapper?: string[]): Promise<number> {
    const [first, ...rest] = Object.entries(args);
    const operand = String(first?.[1]);
    const flags = rest.map(([name, value]) => `--${name.replaceAll('_', '-')}=${value}`);
    if (command === 'hook')
      return (await runNode([CLI_PATH, 'verify', '--hook'], options, JSON.stringify(args), wrapper)).durationMs;
    const [argument, stdin] = command === 'verify' ? ['-', operand] : [operand, ''];
    return (await runNode([CLI_PATH, command, argument, ...flags], options, stdin, wrapper)).durationMs;
  }
  async function measurePeakMB(call: ToolCall): Promise<number> {
    const outputPath = join(options.cwd, 'peak');
    await timeCall(call, ['/usr/bin/time', '-f', '%M', '-o', outputPath]);
    return Number(readFileSync(outputPath, 'utf8')) / 1024;
  }
  return { timeCall, measurePeakMB, close() {} };
}

async function startInProcess(host: 'library' | 'pi', options: ProcessOptions): Promise<Session> {
  const child = fork(join(import.meta.dirname, 'in-process.ts'), [host], options);
  await once(child, 'message');
  async function timeCall(call: ToolCall): Promise<number> {
    child.send(call);
    const [{ isSuccess, durationMs }] = await once(child, 'message');
    if (!isSuccess) throw new Error(`${call.command} failed in ${host}.`);
    return durationMs;
  }
  return { timeCall, measurePeakMB: () => readPeakMB(child.pid), close: () => child.kill() };
}

async function connectMcp(transport: Transport, server: { pid?: number | null; kill?(): unknown }): Promise<Session> {
  const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(transport);
  async function timeCall({ command, args }: ToolCall): Promise<number> {
    const startMs = performance.now();
    const { isError, content } = await client.callTool({ name: `web_${command}`, arguments: args });
    if (isError) throw new Error(JSON.stringify(content));
    return performance.now() - startMs;
  }
  return {
    timeCall,
    measurePeakMB: () => readPeakMB(server.pid),
    close: () => client.close().then(() => server.kill?.()),
  };
}

function startMcp(options: ProcessOptions): Promise<Session> {
  const transport = new StdioClientTransport({ command: process.execPath, args: [CLI_PATH, 'mcp'], ...options });
  return connectMcp(transport, transport);
}

async function startGateway(options: ProcessOptions): Promise<Session> {
  const child = spawn(process.execPath, [CLI_PATH, 'serve', '--port', '0'], options);
  const url = `${await once(child.stderr, 'data')}`.match(/MCP at (\S+)/)?.[1] ?? '';
  return connectMcp(new StreamableHTTPClientTransport(new URL(url)), child);
}

export const INTERFACES = {
  library: (options) => startInProcess('library', options),
  cli: startCli,
  mcp: startMcp,
  gateway: startGateway,
  pi: (options) => startInProcess('pi', options),
} satisfies Record<string, (options: ProcessOptions) => Promise<Session>>;
