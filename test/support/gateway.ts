import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { CLI_PATH, createCleanEnv, createTempDirectory } from './cli.ts';

export const ALICE = 'alice-0123456789abcdef';
export const BOB = 'bob-0123456789abcdef';

export const buildAuthHeaders = (token) => (token ? { authorization: `Bearer ${token}` } : {});
export const buildToolCall = (name, args, id = 1) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});

/** Starts the built `lookglass serve` on a free port, for one test. */
export async function startGateway({ env, args = [], home = createTempDirectory() } = {}) {
  const child = spawn(process.execPath, [CLI_PATH, 'serve', '--port', '0', ...args], {
    cwd: home,
    env: createCleanEnv(home, env),
  });
  const exited = once(child, 'close').then(([code]) => code);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  let log = '';
  const url = await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      log += chunk;
      const origin = log.match(/MCP at (\S+)\/mcp/)?.[1];
      if (origin) resolve(origin);
    });
    exited.then(() => reject(new Error(log)));
  });

  /** Sends an HTTP request. Unlike `fetch`, it can set the `Host` header. */
  const sendRequest = (path, { body, headers, method = body === undefined ? 'GET' : 'POST' } = {}) =>
    new Promise((resolve, reject) => {
      const defaultHeaders = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
      request(url + path, { method, headers: { ...defaultHeaders, ...headers } }, (response) =>
        text(response).then(
          (body) => resolve({ status: response.statusCode, headers: response.headers, body }),
          reject,
        ),
      )
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });

  /** Connects the official MCP client. `era` selects the protocol revision: `new` or `old`. */
  async function connectClient({ era = 'new', token } = {}) {
    const info = { name: 'test', version: '1' };
    const client =
      era === 'old' ? new OldClient(info) : new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    const Transport = era === 'old' ? OldTransport : StreamableHTTPClientTransport;
    await client.connect(new Transport(new URL(`${url}/mcp`), { requestInit: { headers: buildAuthHeaders(token) } }));
    onTestFinished(() => client.close());
    const callTool = async (name, args, options) => {
      const rest = era === 'old' ? [undefined, options] : [options];
      const { content, isError } = await client.callTool({ name, arguments: args }, ...rest);
      return { text: content[0].text, isError };
    };
    return { client, callTool };
  }

  const getHealth = async (token) =>
    JSON.parse((await sendRequest('/health', { headers: buildAuthHeaders(token) })).body);
  const getCallsInFlight = async () =>
    Number((await sendRequest('/metrics')).body.match(/^lookglass_calls_in_flight (\d+)/m)[1]);
  return { url, getCallsInFlight, child, exited, sendRequest, connectClient, getHealth, getLog: () => log };
}
