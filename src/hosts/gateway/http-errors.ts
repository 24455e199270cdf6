import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';

const RETRY_HEADERS = { 'retry-after': '1' };

const HTTP_ERRORS = {
  bad_json: { status: 400, code: -32700 },
  bad_batch: { status: 400, code: -32600 },
  token: { status: 401, headers: { 'www-authenticate': 'Bearer realm="lookglass"' } },
  host: { status: 403 },
  origin: { status: 403 },
  path: { status: 404 },
  not_get: { status: 405, headers: { allow: 'GET, HEAD' } },
  not_post: { status: 405, headers: { allow: 'POST' } },
  too_large: { status: 413 },
  long_batch: { status: 413, code: -32600 },
  token_busy: { status: 429, headers: RETRY_HEADERS },
  internal: { status: 500, code: -32603 },
  busy: { status: 503, headers: RETRY_HEADERS },
  stopping: { status: 503, headers: { ...RETRY_HEADERS, connection: 'close' } },
} satisfies Record<string, HttpErrorDefinition>;

interface HttpErrorDefinition {
  status: number;
  /** The JSON-RPC error code. Defaults to `status`: MCP recommends custom codes outside -32768 to -32000. */
  code?: number;
  headers?: OutgoingHttpHeaders;
}

/** Rejects a request before any tool runs. `kind` is the `reason` label of `refusals_total`. */
export class HttpError extends Error {
  readonly kind: keyof typeof HTTP_ERRORS;

  constructor(kind: keyof typeof HTTP_ERRORS, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function sendResponse(
  response: ServerResponse,
  status: number,
  body: string,
  headers?: OutgoingHttpHeaders,
): void {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers }).end(body);
}

/** Sends the error as a JSON-RPC response, which an MCP client can display. */
export function sendHttpError(response: ServerResponse, { kind, message }: HttpError): void {
  const { status, code = status, headers }: HttpErrorDefinition = HTTP_ERRORS[kind];
  sendResponse(response, status, JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }), headers);
}
