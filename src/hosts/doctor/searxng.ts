import * as v from 'valibot';
import type { CallContext } from '../../core/call-context.ts';
import { createFailure, type Result } from '../../core/result.ts';
import { parseApiResponse } from '../../fetch/readers/api-response.ts';
import { buildEndpoint } from '../../net/endpoint.ts';
import { isServiceLocal } from '../../net/proxy-selection.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { SEARXNG_LIMITER_ADVICE } from '../../search/providers/searxng.ts';
import { createFaultDiagnostic, type Diagnostic, toFaultDiagnostic } from './diagnostic.ts';

const PROBE_TIMEOUT_MS = 3000;
/** The SearXNG container listens on 8080, and its built-in server on 8888. */
const ALTERNATE_PORTS: Record<string, string> = { 8080: '8888', 8888: '8080' };
const LimiterEnabledSchema = v.object({ limiter: v.object({ enabled: v.literal(true) }) });

function requestSearxngPath(
  baseUrl: string,
  path: string,
  { http }: Runtime,
  call: CallContext,
): Promise<Result<HttpResponse>> {
  const request = {
    ...buildEndpoint(baseUrl, path),
    headers: { 'accept-language': 'en' },
    shouldFollowRedirect: () => false,
    retryStatuses: [],
  };
  return call.withTimeout(PROBE_TIMEOUT_MS, (step) =>
    http.send({ ...request, route: 'search', kind: 'configured' }, step),
  );
}

const isHealthy = (result: Result<HttpResponse>): boolean => result.ok && `${result.value.body}`.trim() === 'OK';

/** Detects SearXNG setup errors that a search does not explain: the limiter, a wrong port, a uwsgi socket. */
export async function diagnoseSearxng(runtime: Runtime, call: CallContext): Promise<Diagnostic | undefined> {
  const baseUrl = runtime.config['searxng.url'] ?? '';
  const health = await requestSearxngPath(baseUrl, 'healthz', runtime, call);
  if (isHealthy(health)) {
    const settings = await requestSearxngPath(baseUrl, 'config', runtime, call);
    if (!parseApiResponse(settings, LimiterEnabledSchema, 'SearXNG').ok) return undefined;
    const message = 'Its limiter is on, which allows four JSON searches an hour.';
    return {
      ...toFaultDiagnostic('searxng', createFailure('rate_limited', message, SEARXNG_LIMITER_ADVICE)),
      status: 'warning',
    };
  }
  if (!isServiceLocal(runtime.config, 'searxng')) return undefined;
  const { url, socketPath } = buildEndpoint(baseUrl, '');
  const alternatePort = ALTERNATE_PORTS[url.port];
  if (alternatePort) {
    const alternateUrl = Object.assign(new URL(url), { port: alternatePort });
    if (isHealthy(await requestSearxngPath(alternateUrl.href, 'healthz', runtime, call))) {
      return createFaultDiagnostic(
        'searxng',
        `It is not on port ${url.port}, but an instance responds on ${alternatePort}.`,
        `Set searxng.url to ${alternateUrl.origin}${alternateUrl.pathname}.`,
      );
    }
  }
  // uWSGI parses an HTTP request as a malformed uwsgi packet, then closes the connection or waits for more data.
  const hasNoHttpResponse =
    !health.ok &&
    (health.code === 'ECONNRESET' || health.code === 'EPIPE' || ['bad_reply', 'timeout'].includes(health.reason));
  if (!hasNoHttpResponse) return undefined;
  return createFaultDiagnostic(
    'searxng',
    `${socketPath ?? url.host} sends no HTTP response; it may use the uwsgi protocol.`,
    'In uwsgi.ini use http-socket instead of socket, or set searxng.url to the web server in front of it.',
  );
}
