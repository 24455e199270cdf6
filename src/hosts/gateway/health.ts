import type { Config } from '../../config/settings.ts';
import { CallContext } from '../../core/call-context.ts';
import { getMonotonicMs } from '../../core/clock.ts';
import { buildEndpoint } from '../../net/endpoint.ts';
import type { HttpRequest } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { probeStore } from '../../store/probe-store.ts';

/** The store and the services are probed at most once in this interval, whatever the request rate. */
const REPORT_TTL_MS = 1000;
const PROBE_TIMEOUT_MS = 2000;

type ComponentHealth = { status: 'ok' | 'unchecked' } | { status: 'down'; message: string };
type HealthEndpoint = Pick<HttpRequest, 'url' | 'route' | 'socketPath'>;

export interface HealthReport {
  status: 'ok' | 'degraded';
  store: ComponentHealth;
  services: Record<string, ComponentHealth>;
}

/** Lists the configured services, each with its health endpoint if it has one that runs no search. */
function listServices(config: Config): [string, HealthEndpoint | undefined][] {
  const { 'searxng.url': searxng, 'crawl4ai.url': crawl4ai } = config;
  const services = new Map<string, HealthEndpoint | undefined>();
  for (const name of config.providers ?? []) services.set(name, undefined);
  if (config['brave.key']) services.set('brave', undefined);
  if (config['tavily.key'] ?? config['tavily.url']) services.set('tavily', undefined);
  if (config['custom.command']) services.set('custom', undefined);
  if (searxng) services.set('searxng', { ...buildEndpoint(searxng, 'healthz'), route: 'search' });
  if (crawl4ai) services.set('crawl4ai', { ...buildEndpoint(crawl4ai, 'health'), route: 'fetch' });
  return [...services];
}

async function probeService(runtime: Runtime, probe: HealthEndpoint | undefined): Promise<ComponentHealth> {
  if (!probe) return { status: 'unchecked' };
  const request: HttpRequest = { ...probe, kind: 'configured', retryStatuses: [], shouldFollowRedirect: () => false };
  const response = await CallContext.run(PROBE_TIMEOUT_MS, {}, (call) => runtime.http.send(request, call));
  if (response.ok && response.value.status === 200) return { status: 'ok' };
  // The failure's `message` contains the service's address, which clients must not see.
  const cause = response.ok ? `returned HTTP ${response.value.status}` : `failed (${response.reason})`;
  return { status: 'down', message: `Its health check ${cause}.` };
}

export class HealthMonitor {
  private readonly runtime: Runtime;
  private cachedReport: { report: Promise<HealthReport>; staleAt: number } | undefined;

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  getReport(): Promise<HealthReport> {
    if (this.cachedReport && getMonotonicMs() < this.cachedReport.staleAt) return this.cachedReport.report;
    const entry = { report: this.buildReport(), staleAt: Number.POSITIVE_INFINITY };
    this.cachedReport = entry;
    return entry.report.finally(() => {
      entry.staleAt = getMonotonicMs() + REPORT_TTL_MS;
    });
  }

  private async buildReport(): Promise<HealthReport> {
    const [store, ...services] = await Promise.all([
      probeStore(this.runtime.store).then(
        (probe): ComponentHealth => (probe.ok ? { status: 'ok' } : { status: 'down', message: probe.message }),
      ),
      ...listServices(this.runtime.config).map(
        async ([name, probe]) => [name, await probeService(this.runtime, probe)] as const,
      ),
    ]);
    const isDegraded = [store, ...services.map(([, health]) => health)].some(({ status }) => status === 'down');
    return { status: isDegraded ? 'degraded' : 'ok', store, services: Object.fromEntries(services) };
  }
}
