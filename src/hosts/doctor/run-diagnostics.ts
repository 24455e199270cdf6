import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Config, ReaderName } from '../../config/settings.ts';
import { CallContext } from '../../core/call-context.ts';
import { UsageError } from '../../core/result.ts';
import { READER_LOADERS, selectReaderNames } from '../../fetch/readers/registry.ts';
import { probeBrowser } from '../../net/browser/launch.ts';
import { assertServiceIsProxied, selectProxy } from '../../net/proxy-selection.ts';
import type { Runtime } from '../../runtime.ts';
import { probeProvider } from '../../search/probe-provider.ts';
import {
  configureProvider,
  isDefaultProviderChain,
  listWebProviders,
  type ProviderId,
} from '../../search/provider-registry.ts';
import { describeStoreLocation, listCorruptDatabasePaths } from '../../store/open-store.ts';
import { probeStore } from '../../store/probe-store.ts';
import {
  createFaultDiagnostic,
  createOkDiagnostic,
  type Diagnostic,
  PROBE_URL,
  toFaultDiagnostic,
} from './diagnostic.ts';
import { diagnoseHeaders } from './headers.ts';
import { diagnoseHook } from './hook.ts';
import { diagnoseModel } from './models.ts';
import { diagnoseDns, diagnoseProxy } from './network.ts';
import { diagnoseProject } from './project.ts';
import { diagnoseSearxng } from './searxng.ts';

const PROBE_QUERY = 'javascript';

async function diagnoseProvider(name: ProviderId, runtime: Runtime, call: CallContext): Promise<Diagnostic> {
  // Throws a `UsageError` for invalid settings, before any request is sent.
  const provider = await configureProvider(name, runtime.config);
  // In parallel: a search that hangs would otherwise use up the time needed to diagnose it.
  const [searchResult, setupDiagnostic] = await Promise.all([
    probeProvider(provider, PROBE_QUERY, runtime, call),
    name === 'searxng' && diagnoseSearxng(runtime, call),
  ]);
  if (setupDiagnostic && (searchResult.ok || setupDiagnostic.status === 'fault'))
    return searchResult.ok ? { ...setupDiagnostic, status: 'warning' } : setupDiagnostic;
  if (!searchResult.ok) return toFaultDiagnostic(name, searchResult);
  if (searchResult.value.length > 0) return createOkDiagnostic(name, 'The test search returned results.');
  return {
    ...createFaultDiagnostic(
      name,
      `It returned no results for "${PROBE_QUERY}".`,
      'Check which engines or indexes it searches.',
    ),
    status: 'warning',
  };
}

async function diagnoseReader(name: ReaderName, runtime: Runtime, call: CallContext): Promise<Diagnostic> {
  const check = `reader ${name}`;
  if (name === 'crawl4ai' && !runtime.config['crawl4ai.url'])
    return createFaultDiagnostic(check, 'Its URL is not set.', 'Set crawl4ai.url.');
  if (name === 'crawl4ai' || name === 'tavily') assertServiceIsProxied(runtime.config, 'fetch', name);
  const readPage = await READER_LOADERS[name]();
  const readResult = await readPage({ url: PROBE_URL, headers: {}, checkRedirect: () => undefined }, runtime, call);
  return readResult.ok
    ? createOkDiagnostic(check, `It reads ${PROBE_URL.host}.`)
    : toFaultDiagnostic(check, readResult);
}

async function diagnoseBrowser(config: Config): Promise<Diagnostic> {
  if (!selectReaderNames('auto', config).includes('browser')) {
    return { check: 'browser', status: 'off', message: 'Not among the readers; `lookglass install browser` adds it.' };
  }
  const launchResult = await probeBrowser(config);
  return launchResult.ok
    ? createOkDiagnostic('browser', `Version ${launchResult.value.version} starts.`)
    : toFaultDiagnostic('browser', launchResult);
}

async function diagnoseStore({ store, config }: Runtime): Promise<Diagnostic> {
  const probeResult = await probeStore(store);
  const location = describeStoreLocation(config);
  const corruptPaths = probeResult.ok ? listCorruptDatabasePaths(config) : [];
  if (corruptPaths.length > 0) {
    const message = `A corrupt database was moved to ${corruptPaths.join(', ')}. Its sources cannot be checked.`;
    return { check: 'store', status: 'warning', message, fix: 'Delete that file if you do not need to recover it.' };
  }
  return probeResult.ok
    ? createOkDiagnostic('store', `${location} can be written and read.`)
    : toFaultDiagnostic('store', probeResult);
}

function diagnoseTraceFile(path: string): Diagnostic {
  let existingPath = path;
  while (!existsSync(existingPath) && dirname(existingPath) !== existingPath) existingPath = dirname(existingPath);
  try {
    accessSync(existingPath, constants.W_OK);
    return createOkDiagnostic('trace', `${path} can be written.`);
  } catch {
    return createFaultDiagnostic('trace', `${path} cannot be written.`, 'Set trace to a writable file.');
  }
}

function listProvidersToProbe(config: Config): ProviderId[] {
  const credentials = { github: config['github.token'], stackoverflow: config['stackoverflow.key'] };
  return [...listWebProviders(config), ...(['github', 'stackoverflow'] as const).filter((name) => credentials[name])];
}

/** Probes every component that the settings use, in parallel. Each probe has the `timeout` setting as its deadline. */
export async function runDiagnostics(runtime: Runtime): Promise<Diagnostic[]> {
  const { config } = runtime;
  const runCheck = (check: string, diagnose: (call: CallContext) => Promise<Diagnostic>): Promise<Diagnostic> =>
    CallContext.run(config.timeout, {}, diagnose).catch((error: unknown) => {
      if (error instanceof UsageError)
        return createFaultDiagnostic(check, 'These settings are rejected.', error.message);
      throw error;
    });
  const [searchProxy, fetchProxy] = (['search', 'fetch'] as const).map((route) =>
    selectProxy(PROBE_URL, route, config),
  );
  const proxies = [...new Set([searchProxy, fetchProxy])].filter((proxy) => proxy !== undefined);
  const hostedReaders = selectReaderNames('auto', config).filter((name) => name !== 'direct' && name !== 'browser');
  const diagnostics = await Promise.all([
    ...proxies.map((proxy) => runCheck('proxy', (call) => diagnoseProxy(proxy, config, call))),
    ...(fetchProxy ? [] : [runCheck('dns', (call) => diagnoseDns(config, call))]),
    ...listProvidersToProbe(config).map((name) => runCheck(name, (call) => diagnoseProvider(name, runtime, call))),
    ...hostedReaders.map((name) => runCheck(`reader ${name}`, (call) => diagnoseReader(name, runtime, call))),
    runCheck('browser', () => diagnoseBrowser(config)),
    runCheck('reranker', (call) => diagnoseModel('reranker', 'rerank', runtime, call)),
    runCheck('entailment', (call) => diagnoseModel('entailment', 'entailment', runtime, call)),
    runCheck('store', () => diagnoseStore(runtime)),
    runCheck('hook', async () => diagnoseHook(config)),
    ...diagnoseHeaders(config),
    ...(config.trace && config.trace !== 'stderr' ? [diagnoseTraceFile(config.trace)] : []),
  ]);
  diagnostics.push(...(await diagnoseProject(runtime)));
  // The keyless provider chain tolerates failed providers, provided that one works.
  const keylessDiagnostics = isDefaultProviderChain(config)
    ? diagnostics.filter(({ check }) => (listWebProviders(config) as string[]).includes(check))
    : [];
  if (keylessDiagnostics.some(({ status }) => status === 'ok')) {
    for (const diagnostic of keylessDiagnostics) if (diagnostic.status === 'fault') diagnostic.status = 'warning';
  }
  return diagnostics;
}
