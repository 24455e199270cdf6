import type { TraceEvent } from '../../core/call-context.ts';
import { getMonotonicMs } from '../../core/clock.ts';
import type { CallMetadata, Problem } from '../../core/result.ts';
import { handleToolCall, type ToolResponse } from '../../tools/run-tool.ts';

const METRIC_FAMILIES = {
  calls_total: ['counter', 'Tool calls, by status and the reason for a failure.'],
  call_seconds: ['histogram', 'How long tool calls took.'],
  cache_hits_total: ['counter', 'Tool calls served from the cache.'],
  attempts_total: ['counter', 'Provider and reader attempts, by outcome.'],
  cooldowns_total: ['counter', 'Cooldowns started for a provider or site.'],
  refusals_total: ['counter', 'HTTP requests rejected before a tool ran.'],
  calls_in_flight: ['gauge', 'Calls being served now.'],
  store_up: ['gauge', '1 if the store can be written and read.'],
  resident_memory_bytes: ['gauge', 'Resident memory of the process.'],
} as const;
type MetricFamily = keyof typeof METRIC_FAMILIES;

const DURATION_BUCKETS_SECONDS = [
  0.005,
  0.01,
  0.025,
  0.05,
  0.1,
  0.25,
  0.5,
  1,
  2.5,
  5,
  10,
  20,
  Number.POSITIVE_INFINITY,
];

/** Label values are fixed identifiers. Any other value could be a query, URL or hostname, and becomes `other`. */
const formatLabels = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map(([name, value]) => `${name}="${/^[a-z\d_-]{0,24}$/.test(value) ? value : 'other'}"`)
    .join();

const wrapInBraces = (series: string): string => series && `{${series}}`;

/** Collects metrics in the Prometheus text format. No metric identifies a tenant. */
export class Metrics {
  /** The sample values of each family, keyed by name suffix and labels. */
  private readonly samples = new Map(Object.keys(METRIC_FAMILIES).map((name) => [name, new Map<string, number>()]));
  private readonly bucketsBySeries = new Map<string, { bound: number; sample: string }[]>();

  private addToSample(family: MetricFamily, sample: string, amount: number): void {
    const samples = this.samples.get(family);
    samples?.set(sample, (samples.get(sample) ?? 0) + amount);
  }

  incrementCounter(family: MetricFamily, labels: Record<string, string>): void {
    this.addToSample(family, wrapInBraces(formatLabels(labels)), 1);
  }

  setGauge(family: MetricFamily, value: number): void {
    this.samples.get(family)?.set('', value);
  }

  private observeDuration(tool: string, seconds: number): void {
    const series = formatLabels({ tool });
    const buckets = this.bucketsBySeries.getOrInsertComputed(series, () =>
      DURATION_BUCKETS_SECONDS.map((bound) => ({
        bound,
        sample: `_bucket{${series},le="${Number.isFinite(bound) ? bound : '+Inf'}"}`,
      })),
    );
    for (const { bound, sample } of buckets) this.addToSample('call_seconds', sample, Number(seconds <= bound));
    this.addToSample('call_seconds', `_sum{${series}}`, seconds);
    this.addToSample('call_seconds', `_count{${series}}`, 1);
  }

  private readonly countTraceEvent = (event: TraceEvent): void => {
    if (event.event === 'attempt') this.incrementCounter('attempts_total', { via: event.via, outcome: event.outcome });
    if (event.event === 'cooldown') this.incrementCounter('cooldowns_total', { via: event.via });
  };

  /** Runs `handleToolCall` and records the call's metrics. */
  readonly handleToolCall: typeof handleToolCall = async (tool, args, getRuntime, options) => {
    const startMs = getMonotonicMs();
    let response: ToolResponse | undefined;
    try {
      response = await handleToolCall(tool, args, getRuntime, { ...options, onTrace: this.countTraceEvent });
      return response;
    } finally {
      const status = response ? (response.result?.status ?? 'bad_usage') : 'internal_error';
      const { reason = '', cached } = (response?.result ?? {}) as Partial<Problem & CallMetadata>;
      this.incrementCounter('calls_total', { tool: tool.name, status, reason });
      if (cached) this.incrementCounter('cache_hits_total', { tool: tool.name });
      this.observeDuration(tool.name, (getMonotonicMs() - startMs) / 1000);
    }
  };

  formatPrometheusText(): string {
    const lines = Object.entries(METRIC_FAMILIES).flatMap(([family, [type, help]]) => [
      `# HELP lookglass_${family} ${help}`,
      `# TYPE lookglass_${family} ${type}`,
      ...[...(this.samples.get(family) ?? [])].map(([sample, value]) => `lookglass_${family}${sample} ${value}`),
    ]);
    return `${lines.join('\n')}\n`;
  }
}
