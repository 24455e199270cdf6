import { isJSONRPCNotification, isJSONRPCRequest } from '@modelcontextprotocol/server';

/** Returns the ids that the `notifications/cancelled` among `messages` refer to. */
export function listCanceledIds(messages: unknown[]): unknown[] {
  return messages
    .filter(isJSONRPCNotification)
    .flatMap(({ method, params }) => (method === 'notifications/cancelled' ? [params?.requestId] : []));
}

/**
 * Implements cancellation for MCP revisions before 2026-07-28, whose clients send `notifications/cancelled` in a
 * separate POST. Request ids are unique only within one client, so requests are keyed by tenant and session id too.
 */
export class CancellationRegistry {
  private readonly abortControllers = new Map<string, AbortController>();

  /**
   * Aborts the requests in flight that `body` cancels. If `body` is a single request, a later notification aborts
   * `abortController`, until the result is disposed.
   */
  trackMessage(tenantId: string, sessionId: string, body: unknown, abortController: AbortController): Disposable {
    const buildKey = (requestId: unknown): string => JSON.stringify([tenantId, sessionId, requestId]);
    for (const requestId of listCanceledIds([body].flat())) this.abortControllers.get(buildKey(requestId))?.abort();
    const key = isJSONRPCRequest(body) ? buildKey(body.id) : undefined;
    if (key) this.abortControllers.set(key, abortController);
    return { [Symbol.dispose]: () => void (key && this.abortControllers.delete(key)) };
  }
}
