import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createMcpHandler, type McpHttpHandler } from '@modelcontextprotocol/server';
import type { Runtime } from '../../runtime.ts';
import type { handleToolCall } from '../../tools/run-tool.ts';
import { createMcpServer } from '../mcp/server.ts';
import { CancellationRegistry } from './cancellation.ts';

/** Serves MCP over streamable HTTP, without session state, for revision 2026-07-28 and the earlier ones. */
export class McpEndpoint {
  private readonly handler: McpHttpHandler;
  private readonly cancellations = new CancellationRegistry();

  constructor(handleCall: typeof handleToolCall) {
    this.handler = createMcpHandler(({ authInfo }) =>
      createMcpServer(() => authInfo?.extra?.runtime as Runtime, handleCall),
    );
  }

  /** Replaces the SDK's Node adapter, which serializes the parsed body again into a stream that is never read. */
  async serveRequest(
    request: IncomingMessage,
    response: ServerResponse,
    parsedBody: unknown,
    runtime: Runtime,
  ): Promise<void> {
    const abortController = new AbortController();
    const { socket } = request;
    // Listens on the socket, because a pipelined response gets no event when its connection closes.
    const abortCall = (): void => abortController.abort();
    socket.setMaxListeners(0).once('close', abortCall);
    response.once('finish', () => socket.off('close', abortCall));
    const headers = request.headers as Record<string, string>;
    const sessionId = headers['mcp-session-id'];
    using _tracking = sessionId
      ? this.cancellations.trackMessage(runtime.tenantId, sessionId, parsedBody, abortController)
      : undefined;
    const authInfo = { token: '', clientId: '', scopes: [], extra: { runtime } };
    const webRequest = new Request('http://localhost/mcp', { method: 'POST', headers, signal: abortController.signal });
    const webResponse = await this.handler.fetch(webRequest, { authInfo, parsedBody });
    // The session id is never stored or validated. It only distinguishes the clients of one tenant when they cancel.
    const isInitialize = (parsedBody as { method?: unknown } | null)?.method === 'initialize';
    const sessionHeader = isInitialize ? ['mcp-session-id', randomUUID()] : [];
    response.writeHead(webResponse.status, [...webResponse.headers, sessionHeader].flat());
    // The body is one result and a few progress events, so backpressure is unnecessary.
    for await (const chunk of webResponse.body ?? []) response.write(chunk);
    response.end();
  }

  /** Ends the streams that clients keep open. */
  close(): Promise<void> {
    return this.handler.close();
  }
}
