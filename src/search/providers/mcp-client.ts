import * as v from 'valibot';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { createThrottleFailure, createUnexpectedResponseFailure, MINUTE_MS } from '../../net/http-status.ts';
import { OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { ProviderRequest } from '../types.ts';

const ToolResultSchema = v.object({
  content: v.optional(v.array(v.object({ text: OptionalStringSchema })), []),
  structuredContent: v.optional(v.unknown()),
  isError: v.nullish(v.boolean()),
  _meta: v.nullish(v.record(v.string(), v.unknown())),
});
const MessageSchema = v.union([
  v.object({ error: v.object({ message: OptionalStringSchema }) }),
  v.object({ result: ToolResultSchema }),
]);

/** Exa and Parallel have daily free quotas, and do not report when they reset. */
const QUOTA_COOLDOWN_MS = 10 * MINUTE_MS;
/** The revision whose message format is sent. A server on SDK 1.x rejects 2026-07-28, which needs a `_meta` envelope. */
const PROTOCOL_VERSION = '2025-06-18';
const RATE_LIMIT_PATTERN = /rate.?limit|too many requests/i;

/** The servers of Exa and Parallel accept a tool call without a prior `initialize` request. */
export const buildMcpToolRequest = (url: string, toolName: string, args: object): ProviderRequest => ({
  url: new URL(url),
  kind: 'service',
  headers: {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': PROTOCOL_VERSION,
  },
  body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: toolName, arguments: args } }),
});

/** `body` is one JSON-RPC message, or an event stream in which notifications may precede the response. */
function parseJsonRpcResponse(body: string): v.InferOutput<typeof MessageSchema> | undefined {
  // `.` would also stop at U+2028 and U+2029, which page text can contain.
  const getEventData = (event: string): string => (event.match(/(?<=(?:^|\n)data:)[^\r\n]*/g) ?? []).join('\n');
  const eventPayloads = body.split(/\r?\n\r?\n/).map(getEventData);
  return [body, ...eventPayloads].map((json) => parseJsonBody(MessageSchema, json)).find(Boolean);
}

/** Error text only selects the failure reason. It is never quoted, because it instructs the agent to sign up or pay. */
export function parseMcpToolResponse(
  response: HttpResponse,
  serviceName: string,
): Result<{ texts: string[]; structuredContent: unknown }> {
  const message = response.status < 300 ? parseJsonRpcResponse(response.body.toString()) : undefined;
  if (!message) return createUnexpectedResponseFailure(response, serviceName);
  const toolResult = 'result' in message ? message.result : undefined;
  const texts = 'error' in message ? [message.error.message] : message.result.content.map(({ text }) => text);
  const isError = !toolResult || toolResult.isError;
  // This flag concerns the pool that all keyless clients share. An exhausted quota is HTTP 429.
  if (toolResult?._meta?.['ai.exa/rateLimited'])
    return { ...createFailure('rate_limited', `${serviceName} is temporarily rate limited.`), isTransient: true };
  if (isError && RATE_LIMIT_PATTERN.test(texts.join())) {
    return createThrottleFailure('rate_limited', `${serviceName}'s free quota is exhausted.`, QUOTA_COOLDOWN_MS);
  }
  if (isError) return createFailure('server_error', `${serviceName} reported an error.`);
  return createSuccess({ texts, structuredContent: toolResult.structuredContent });
}
