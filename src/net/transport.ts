import type { ClientRequest, ClientRequestArgs, IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Config } from '../config/settings.ts';
import { openSocket } from './connect.ts';
import { getRedirectTarget } from './http-status.ts';
import { createLenientConnection, MAX_HEADER_BYTES } from './lenient-response.ts';
import { readMessageBody } from './message-body.ts';
import { createSystemError, getErrorCode, isTransientErrorCode, STALE_CONNECTION_CODE } from './network-error.ts';
import { type ScopedSocket, startTls, waitForConnection } from './socket.ts';
import type { Destination, HttpRequest, HttpResponse } from './types.ts';

// An ESM import of node:http evaluates its lazy exports, which loads Node's WebSocket client and costs about 60 ms.
const http = process.getBuiltinModule('node:http');

const MAX_IDLE_SOCKETS = 64;

interface ConnectionOptions extends ClientRequestArgs {
  /** Only requests with the same key share sockets, so a validated request never reuses an unvalidated connection. */
  poolKey: string;
  openConnection(): Promise<Socket>;
}

/** A keep-alive pool for direct, proxied, TLS and Unix socket connections. Each request supplies `openConnection`. */
class ConnectionPool extends http.Agent {
  override getName(options: ClientRequestArgs = {}): string {
    return (options as ConnectionOptions).poolKey;
  }

  override createConnection(
    options: ClientRequestArgs,
    callback?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    (options as ConnectionOptions).openConnection().then(
      (socket) => callback?.(null, socket),
      (error: Error) => callback?.(error, undefined as never),
    );
  }
}

/** Resolves when the headers have arrived. A later socket or parser error fails the response's body stream. */
function waitForResponse(request: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    request
      .on('response', (response) => {
        // Node reports the error only here, and then ends a body that has no declared length as if it were complete.
        request.on('error', (error) => response.complete || response.destroy(error));
        resolve(response);
      })
      .on('error', (error) => {
        const isStale = request.reusedSocket && isTransientErrorCode(getErrorCode(error));
        reject(isStale ? createSystemError(STALE_CONNECTION_CODE) : error);
      })
      .on('upgrade', (_response, socket) => socket.destroy(new Error('upgraded')))
      .on('close', () => reject(createSystemError('ECONNRESET')));
  });
}

/** Sends single requests. `HttpClient` is responsible for redirects, retries and the URL policy. */
export class Transport {
  private readonly config: Config;
  private readonly pool = new ConnectionPool({ keepAlive: true, maxFreeSockets: 16, timeout: 15_000 });

  constructor(config: Config) {
    this.config = config;
  }

  /** Rejects with a `NetworkError` or a system error unless a complete response arrives. */
  async sendRequest(request: HttpRequest, destination: Destination, signal: AbortSignal): Promise<HttpResponse> {
    try {
      return await this.exchangeMessages(request, destination, 'strict', signal);
    } catch (error) {
      const isRepeatable = request.body === undefined && (request.method ?? 'GET') === 'GET';
      if (!isRepeatable || !getErrorCode(error).startsWith('HPE_')) throw error;
      return this.exchangeMessages(request, destination, 'lenient', signal);
    }
  }

  close(): void {
    this.pool.destroy();
  }

  /** @param parsing `lenient` uses a new connection and closes it, so that its bytes cannot answer another request. */
  private async exchangeMessages(
    request: HttpRequest,
    destination: Destination,
    parsing: 'strict' | 'lenient',
    signal: AbortSignal,
  ): Promise<HttpResponse> {
    const { url, proxy, shouldValidateAddresses } = destination;
    const { socketPath, body } = request;
    // Many HTTP proxies allow CONNECT only to port 443, so a plain http request is sent to the proxy in absolute form.
    const forwardProxy = proxy?.startsWith('http') && url.protocol === 'http:' ? new URL(proxy) : undefined;
    const proxyModule = forwardProxy && (await import('./proxy-tunnel.ts'));
    const openConnection = async (): Promise<ScopedSocket> => {
      if (socketPath) return waitForConnection(connect(socketPath), 'connect', signal);
      if (proxyModule) return proxyModule.connectToProxy(forwardProxy, signal);
      const socket = await openSocket(destination, this.config, signal);
      return url.protocol === 'https:' ? startTls(socket, url, signal) : socket;
    };
    const unpooledSocket = parsing === 'lenient' ? await openConnection() : undefined;
    const options: ConnectionOptions = {
      ...(unpooledSocket ? { createConnection: () => createLenientConnection(unpooledSocket) } : { agent: this.pool }),
      insecureHTTPParser: parsing === 'lenient',
      poolKey: [socketPath, proxy, shouldValidateAddresses, url.origin].join(' '),
      openConnection,
      signal,
      method: request.method ?? (body === undefined ? 'GET' : 'POST'),
      path: (forwardProxy ? url.origin : '') + url.pathname + url.search,
      headers: {
        host: url.host,
        ...request.headers,
        ...(proxyModule && { ...proxyModule.buildProxyAuthorization(forwardProxy) }),
      },
      maxHeaderSize: MAX_HEADER_BYTES,
    };
    const response = await waitForResponse(http.request(options).end(body));
    const { statusCode: status = 0, headers } = response;
    if (proxyModule && (status === 407 || (status === 501 && response.statusMessage?.startsWith('Tor ')))) {
      response.destroy();
      throw proxyModule.createProxyStatusError(forwardProxy, url, status);
    }
    const { isPrivate = false }: ScopedSocket = unpooledSocket ?? response.socket;
    try {
      const maxBytes = request.getMaxBytes?.(headers) ?? this.config['limits.body'];
      return { url, status, headers, body: await readMessageBody(response, maxBytes), isPrivate };
    } catch (error) {
      // The body of a redirect is never used, so a defect in it does not matter.
      const emptyResponse = { url, status, headers, body: Buffer.alloc(0), isPrivate };
      if (signal.aborted || !getRedirectTarget(emptyResponse)) throw error;
      return emptyResponse;
    } finally {
      unpooledSocket?.destroy();
      this.closeExcessIdleSockets();
    }
  }

  /** Node limits idle sockets only per host, and a long-running process contacts many hosts. */
  private closeExcessIdleSockets(): void {
    const idleSockets = Object.values(this.pool.freeSockets).flat();
    for (const socket of idleSockets.slice(0, -MAX_IDLE_SOCKETS)) socket?.destroy();
  }
}
