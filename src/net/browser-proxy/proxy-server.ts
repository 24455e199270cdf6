import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { readMessageBody } from '../message-body.ts';
import type { ProxyCertificate } from './certificate.ts';
import type { PageSession } from './page-session.ts';

const MAX_REQUEST_BODY_BYTES = 1024 * 1024;
const MAX_CONNECTIONS = 256;
const TLS_HANDSHAKE_RECORD = 0x16;
const AUTH_CHALLENGE = 'Basic realm="lookglass"';

/**
 * A loopback HTTP proxy that is the browser's only network access while it renders one page. It terminates TLS and
 * passes each request to the `PageSession`, so the URL policy, proxy, limits and trusted CAs of `HttpClient` apply.
 */
export class BrowserProxy {
  /** Required because other users of this machine can connect to the port. */
  readonly credentials = { username: 'lookglass', password: randomUUID() };
  private readonly session: PageSession;
  private readonly certificate: ProxyCertificate;
  private readonly server = process.getBuiltinModule('node:http').createServer({ maxHeaderSize: 128 * 1024 });
  private readonly sockets = new Set<Socket>();
  /** The origin that each authenticated CONNECT tunnel was opened for. */
  private readonly originsByTunnel = new WeakMap<Socket, string>();

  constructor(session: PageSession, certificate: ProxyCertificate) {
    this.session = session;
    this.certificate = certificate;
    this.server.maxConnections = MAX_CONNECTIONS;
    const closeOnError = (handler: Promise<void>, { socket }: IncomingMessage): void =>
      void handler.catch(() => socket.destroy());
    this.server
      .on('connection', (socket) => this.trackSocket(socket))
      .on('request', (request, response) => closeOnError(this.handleRequest(request, response), request))
      .on('connect', (request) => closeOnError(this.handleConnect(request), request))
      .on('upgrade', (request) => closeOnError(this.handleUpgrade(request), request));
  }

  /** Resolves to the port number. */
  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private trackSocket(socket: Socket): void {
    if (this.sockets.has(socket)) return;
    this.sockets.add(socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket)));
  }

  private isAuthenticated({ socket, headers }: IncomingMessage): boolean {
    const expected = `Basic ${btoa(`${this.credentials.username}:${this.credentials.password}`)}`;
    return this.originsByTunnel.has(socket) || headers['proxy-authorization'] === expected;
  }

  private getRequestUrl({ socket, url }: IncomingMessage): URL {
    return new URL((this.originsByTunnel.get(socket) ?? '') + url);
  }

  private async handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.isAuthenticated(request))
      return void response.writeHead(407, { 'proxy-authenticate': AUTH_CHALLENGE }).end();
    const body = await readMessageBody(request, MAX_REQUEST_BODY_BYTES);
    const upstream = await this.session.forwardRequest(this.getRequestUrl(request), request, body);
    if (upstream) response.writeHead(upstream.status, upstream.headers).end(upstream.body);
    // The page must not be able to distinguish a denied request from a network error.
    else response.writeHead(502, { 'cache-control': 'no-store' }).end();
  }

  /** Opens no upstream connection. Each request inside the tunnel is validated and forwarded separately. */
  private async handleConnect(request: IncomingMessage): Promise<void> {
    const { socket } = request;
    if (!this.isAuthenticated(request)) {
      return void socket.end(
        `HTTP/1.1 407 Proxy Authentication Required\r\nproxy-authenticate: ${AUTH_CHALLENGE}\r\n\r\n`,
      );
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    await once(socket, 'readable');
    const firstChunk = socket.read() as Buffer;
    socket.unshift(firstChunk);
    // The browser also tunnels ws:// connections, which have no TLS.
    const isTls = firstChunk[0] === TLS_HANDSHAKE_RECORD;
    const tunnel = isTls
      ? new TLSSocket(socket, { isServer: true, secureContext: this.certificate.secureContext })
      : socket;
    this.originsByTunnel.set(tunnel, new URL(`${isTls ? 'https' : 'http'}://${request.url}`).origin);
    this.server.emit('connection', tunnel);
  }

  private async handleUpgrade(request: IncomingMessage): Promise<void> {
    const { socket } = request;
    const upstream =
      this.isAuthenticated(request) && (await this.session.openWebSocket(this.getRequestUrl(request), request));
    if (!upstream) return void socket.destroy();
    pipeline(socket, upstream, socket, () => upstream.destroy());
  }
}
