import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../config/settings.ts';
import { getMonotonicMs } from '../../core/clock.ts';
import { UsageError } from '../../core/result.ts';
import { classifyAddress } from '../../net/ip-address.ts';
import type { Runtime } from '../../runtime.ts';
import { openStore } from '../../store/open-store.ts';
import { closeRuntime, createRuntime } from '../../tools/create-runtime.ts';
import { ConcurrencyLimiter } from './concurrency-limiter.ts';
import { HealthMonitor } from './health.ts';
import { HttpError, sendHttpError, sendResponse } from './http-errors.ts';
import { McpEndpoint } from './mcp.ts';
import { Metrics } from './metrics.ts';
import { readJsonBody, removeCanceledRequests, validateHostAndOrigin } from './request-validation.ts';
import { type Tenant, TenantRegistry } from './tenants.ts';
import { GatewayWorkerPool } from './worker-pool.ts';

const SERVER_TIMEOUTS_MS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 2000,
  // Exceeds the 60 s idle timeout of most load balancers, so that they never reuse a closing connection.
  keepAliveTimeout: 65_000,
};
/** Connections allowed in addition to `gateway.maxCalls`. */
const MAX_IDLE_CONNECTIONS = 4096;
/** Time for sending a response after its call's deadline, during shutdown. */
const FINAL_WRITE_TIMEOUT_MS = 2000;

const LISTEN_ERROR_MESSAGES: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Choose another with --port',
  EACCES: 'permission denied. Choose a port above 1023 with --port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'there is no such host',
};

export class Gateway {
  private readonly config: Config;
  private readonly onInternalError: (error: unknown) => void;
  private readonly server = createServer(
    SERVER_TIMEOUTS_MS,
    (request, response) => void this.handleRequest(request, response),
  );
  private readonly metrics = new Metrics();
  private readonly mcp = new McpEndpoint(this.metrics.handleToolCall);
  readonly runtime: Runtime;
  private readonly tenants: TenantRegistry;
  private readonly limiter: ConcurrencyLimiter;
  private readonly health: HealthMonitor;
  private isStopping = false;

  constructor(config: Config, onBug: (error: unknown) => void) {
    this.config = config;
    this.onInternalError = onBug;
    const workers = new GatewayWorkerPool(() => this.limiter.activeCallCount);
    this.runtime = createRuntime(config, { store: openStore(config, true), workers });
    this.tenants = new TenantRegistry(this.runtime);
    this.limiter = new ConcurrencyLimiter(config, this.tenants.tenantCount);
    this.health = new HealthMonitor(this.runtime);
    this.server.maxConnections = config['gateway.maxCalls'] + MAX_IDLE_CONNECTIONS;
  }

  /** Resolves to the gateway's origin. */
  async startListening(): Promise<string> {
    const { 'gateway.listen': host, 'gateway.port': port, 'gateway.tokens': tokens } = this.config;
    try {
      const { address } = await lookup(host);
      if (classifyAddress(address) !== 'loopback' && !tokens?.length) {
        throw new UsageError(
          `Others can reach ${host}, so the gateway needs a token to listen there. Set gateway.tokens (LOOKGLASS_GATEWAY_TOKENS) to one secret for each client, such as the output of \`openssl rand -hex 24\`.`,
        );
      }
      await once(this.server.listen(port, address), 'listening');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code
        ? new UsageError(`Cannot listen on ${host} port ${port}: ${LISTEN_ERROR_MESSAGES[code] ?? code}.`)
        : error;
    }
    // For example, `accept` fails when the process has no file descriptors left.
    this.server.on('error', this.onInternalError);
    const bound = this.server.address() as AddressInfo;
    return `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
  }

  private async handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      await this.routeRequest(request, response);
    } catch (error) {
      if (!(error instanceof HttpError)) this.onInternalError(error);
      const httpError = error instanceof HttpError ? error : new HttpError('internal', 'Internal error.');
      this.metrics.incrementCounter('refusals_total', { reason: httpError.kind });
      if (response.headersSent) response.destroy();
      else sendHttpError(response, httpError);
    }
  }

  private async routeRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    validateHostAndOrigin(request, this.config);
    if (this.isStopping) throw new HttpError('stopping', 'The gateway is stopping. Try again in a second.');
    const path = request.url?.replace(/\/?(\?.*)?$/, '');
    if (path !== '/mcp' && path !== '/health' && path !== '/metrics') {
      throw new HttpError('path', 'No such path. MCP is at /mcp.');
    }
    if (path !== '/mcp' && request.method !== 'GET' && request.method !== 'HEAD')
      throw new HttpError('not_get', 'Use GET.');
    const tenant = this.tenants.authenticateTenant(request.headers.authorization);
    if (path === '/health') {
      const report = await this.health.getReport();
      // A degraded gateway still serves calls, so the status code must keep it in the load balancer's pool.
      return sendResponse(response, 200, JSON.stringify(tenant ? report : { status: report.status }));
    }
    if (!tenant) throw new HttpError('token', 'Send a valid token as "Authorization: Bearer TOKEN".');
    if (path === '/metrics') return this.sendMetrics(response);
    if (request.method !== 'POST') throw new HttpError('not_post', 'Use POST: this server keeps no sessions.');
    return this.serveMcp(request, response, tenant);
  }

  private async sendMetrics(response: ServerResponse): Promise<void> {
    this.metrics.setGauge('store_up', Number((await this.health.getReport()).store.status === 'ok'));
    this.metrics.setGauge('calls_in_flight', this.limiter.activeCallCount);
    this.metrics.setGauge('resident_memory_bytes', process.memoryUsage.rss());
    sendResponse(response, 200, this.metrics.formatPrometheusText(), {
      'content-type': 'text/plain; version=0.0.4; charset=utf-8',
    });
  }

  private async serveMcp(request: IncomingMessage, response: ServerResponse, tenant: Tenant): Promise<void> {
    // Acquired before the body is read, so that the limit also bounds the memory used by request bodies.
    let releaseSlots = this.limiter.acquireSlots(tenant, 1);
    try {
      const body = await readJsonBody(request);
      if (request.socket.destroyed) return;
      // A subscription is an idle stream, which the SDK limits. A batch takes one slot for each message.
      if ((body as { method?: unknown } | null)?.method === 'subscriptions/listen') releaseSlots();
      if (Array.isArray(body)) {
        releaseSlots();
        releaseSlots = this.limiter.acquireSlots(tenant, body.length);
      }
      await this.mcp.serveRequest(
        request,
        response,
        Array.isArray(body) ? removeCanceledRequests(body) : body,
        tenant.runtime,
      );
    } finally {
      releaseSlots();
    }
  }

  /** Rejects new calls, waits for those in flight, and releases all resources. */
  async drainAndStop(): Promise<void> {
    this.isStopping = true;
    this.server.close();
    const deadlineMs = getMonotonicMs() + this.config.timeout + FINAL_WRITE_TIMEOUT_MS;
    while (this.limiter.activeCallCount > 0 && getMonotonicMs() < deadlineMs) await sleep(20);
    await this.mcp.close();
    this.server.closeAllConnections();
    await closeRuntime(this.runtime);
  }
}
