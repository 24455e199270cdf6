import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { CLI_PATH, createCleanEnv, createTempDirectory } from './cli.ts';

/** Connects the official MCP client to the built stdio server. `era` selects the protocol revision: `new` or `old`. */
export async function connectMcp({ era = 'new', roots, env, home = createTempDirectory(), cwd = home } = {}) {
  const server = { command: process.execPath, args: [CLI_PATH, 'mcp'], cwd, env: createCleanEnv(home, env) };
  const info = { name: 'test', version: '1' };
  const client =
    era === 'old'
      ? new OldClient(info, { capabilities: roots && { roots: {} } })
      : new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((path) => ({ uri: pathToFileURL(path).href })),
    }));
  await client.connect(era === 'old' ? new OldTransport(server) : new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const callTool = (name, args, options) =>
    era === 'old'
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options);
  return { client, callTool };
}
