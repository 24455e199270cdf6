// Starts the servers of the load benchmark: a mock origin, a real store and the built gateway. Linux only.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { Agent, createServer, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const TOKEN = 'benchmark-0123456789';

export const REVISIONS = ['2026-07-28', '2025-11-25'] as const;
export type McpRevision = (typeof REVISIONS)[number];

const home = mkdtempSync(join(tmpdir(), 'lookglass-load-'));
const children: ChildProcess[] = [];
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

/** Resolves once the output of the process matches `readyPattern`. */
async function startProcess(executable: string, args: string[], env: NodeJS.ProcessEnv, readyPattern: RegExp) {
  const child = spawn(executable, args, { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } });
  children.push(child);
  let log = '';
  const { promise, resolve, reject } = Promise.withResolvers<RegExpMatchArray>();
  const appendToLog = (chunk: Buffer): void => {
    log += chunk;
    const match = log.match(readyPattern);
    if (match) resolve(match);
  };
  child.stdout.on('data', appendToLog);
  child.stderr.on('data', appendToLog);
  child.on('error', reject).on('close', () => reject(new Error(log)));
  return { child, match: await promise };
}

async function listenOnFreePort(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Serves every site as an HTTP proxy, because pages from a loopback URL would be private and never cached. */
export async function startOrigin(buildBody: (url: URL) => Buffer) {
  let downloadCount = 0;
  const server = createServer(({ url = '' }, response) => {
    downloadCount++;
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(buildBody(new URL(url)));
  });
  server.keepAliveTimeout = 0;
  return {
    url: `http://127.0.0.1:${await listenOnFreePort(server)}`,
    getDownloadCount: () => downloadCount,
    getConnectionCount: promisify(server.getConnections.bind(server)),
  };
}

/** Returns the `store` setting. `kind` is `files`, `memory`, or a Valkey or Redis executable, which is started. */
export async function startStore(kind: string): Promise<string> {
  if (kind === 'files' || kind === 'memory') return kind;
  const portFinder = createServer();
  const port = await listenOnFreePort(portFinder);
  await once(portFinder.close(), 'close');
  const settings = ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', '--maxmemory', '1gb'];
  await startProcess(kind, [...settings, '--maxmemory-policy', 'volatile-ttl'], {}, /Ready to accept/);
  return `valkey://127.0.0.1:${port}`;
}

export async function spawnGateway(settings: NodeJS.ProcessEnv, nodeFlags: string[], cliPath = CLI) {
  const env = { LOOKGLASS_GATEWAY_TOKENS: TOKEN, ...settings };
  const args = [...nodeFlags, cliPath, 'serve', '--port', '0'];
  const { child, match } = await startProcess(process.execPath, args, env, /MCP at (\S+) /);
  const agent = new Agent({ keepAlive: true });
  const getProcPath = (name: string): string => `/proc/${child.pid}/${name}`;

  /** Resolves to the response body, or to the message of a connection error. */
  function callTool(name: string, toolArguments: object, revision: McpRevision = '2026-07-28'): Promise<string> {
    const headers = {
      authorization: `Bearer ${TOKEN}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': revision,
    };
    const params: Record<string, unknown> = { name, arguments: toolArguments };
    if (revision === '2026-07-28') {
      Object.assign(headers, {
        'mcp-method': 'tools/call',
        'mcp-name': name,
      });
      params._meta = {
        'io.modelcontextprotocol/protocolVersion': revision,
        'io.modelcontextprotocol/clientInfo': { name: 'load', version: '1' },
        'io.modelcontextprotocol/clientCapabilities': {},
      };
    }
    return new Promise((resolve) => {
      request(match[1] as string, { method: 'POST', agent, headers }, (response) => {
        const chunks: Buffer[] = [];
        response
          .on('data', (chunk: Buffer) => chunks.push(chunk))
          .on('close', () => resolve(Buffer.concat(chunks).toString()));
      })
        .on('error', (error) => resolve(error.message))
        .end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
    });
  }

  function getResourceUsage() {
    const files = readdirSync(getProcPath('fd')).flatMap((name) => {
      try {
        return readlinkSync(getProcPath(`fd/${name}`));
      } catch {
        // The descriptor was closed after the directory was listed.
        return [];
      }
    });
    const status = readFileSync(getProcPath('status'), 'utf8');
    const readMegabytes = (name: string): number => Math.round(Number(status.match(`${name}:\\s+(\\d+)`)?.[1]) / 1024);
    const sockets = files.filter((file) => file.startsWith('socket:')).length;
    return { rssMB: readMegabytes('VmRSS'), peakMB: readMegabytes('VmHWM'), descriptors: files.length, sockets };
  }

  function getCpuMs(): number {
    const statFields = readFileSync(getProcPath('stat'), 'utf8').split(') ')[1]?.split(' ') ?? [];
    const [userTicks, systemTicks] = statFields.slice(11, 13);
    return (Number(userTicks) + Number(systemTicks)) * 10;
  }

  function stopGateway() {
    agent.destroy();
    child.kill();
    return once(child, 'close');
  }
  return { callTool, getResourceUsage, getCpuMs, stopGateway };
}
