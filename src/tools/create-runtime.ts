import type { Config } from '../config/settings.ts';
import { LruCache } from '../core/lru-cache.ts';
import type { Failure } from '../core/result.ts';
import { SingleFlight } from '../core/single-flight.ts';
import { createDocumentWorkerPool, createModelWorkerPool, type WorkerPool } from '../core/worker-pool.ts';
import { BrowserPool } from '../net/browser/browser-pool.ts';
import { HttpClient } from '../net/http-client.ts';
import { RateLimiter } from '../net/rate-limiter.ts';
import { UrlPolicy } from '../net/url-policy.ts';
import type { Runtime } from '../runtime.ts';
import { MemoryStore } from '../store/memory-store.ts';
import { openStore } from '../store/open-store.ts';
import { SourceRepository } from '../store/source-repository.ts';
import type { Store } from '../store/store.ts';
import { withTenantPrefix } from '../store/store-decorators.ts';

/** The total text of the packages that stay indexed. An index takes about three bytes for each character. */
const PACKAGE_CACHE_CHARS = 48_000_000;
/** The total text of the pages whose views stay rendered. */
const VIEW_CACHE_CHARS = 16_000_000;

interface RuntimeOptions {
  store?: Store;
  workers?: WorkerPool;
  projectDirectory?: string | undefined;
}

/** Does no I/O: connections, files and workers are opened on first use. The runtime takes ownership of `store` and `workers`. */
export function createRuntime(
  config: Config,
  { store = openStore(config), workers = createDocumentWorkerPool(), projectDirectory }: RuntimeOptions = {},
): Runtime {
  const privateStore = new MemoryStore(config['limits.store'] / 4);
  const urlPolicy = new UrlPolicy(config);
  const rateLimiter = new RateLimiter(store, config);
  return {
    config,
    tenantId: '',
    projectDirectory,
    http: new HttpClient(config, urlPolicy, rateLimiter),
    urlPolicy,
    rateLimiter,
    store,
    privateStore,
    sources: new SourceRepository(store, privateStore),
    workers,
    modelWorkers: createModelWorkerPool(),
    viewCache: new LruCache(VIEW_CACHE_CHARS),
    packageCache: new LruCache(PACKAGE_CACHE_CHARS),
    pendingFetches: new SingleFlight(),
    browser: new BrowserPool(config),
  };
}

interface RuntimeOverrides {
  config?: Config;
  /** Gives the derived runtime its own cache and sources. */
  tenantId?: string;
  /** An additional check of each page URL, including redirect targets. A failure denies the URL. */
  denyUrl?: (url: URL) => Failure | undefined;
}

/** Returns a view of `base` that shares its connections, workers and rate limits. Close only `base`. */
export function deriveRuntime(base: Runtime, { config = base.config, tenantId, denyUrl }: RuntimeOverrides): Runtime {
  const runtime = { ...base, config };
  if (tenantId !== undefined) {
    runtime.tenantId = tenantId;
    runtime.store = withTenantPrefix(base.store, tenantId);
    runtime.privateStore = withTenantPrefix(base.privateStore, tenantId);
    runtime.sources = base.sources.forTenant(tenantId);
  }
  if (denyUrl || config.headers !== base.config.headers) {
    runtime.urlPolicy = new UrlPolicy(config, denyUrl);
    runtime.http = base.http.withUrlPolicy(runtime.urlPolicy);
  }
  return runtime;
}

/** Releases every connection, thread, child process, timer and cache that the runtime holds. */
export async function closeRuntime(runtime: Runtime): Promise<void> {
  const { http, sources, store, privateStore, workers, modelWorkers, browser, viewCache, packageCache } = runtime;
  const resources = [http, sources, store, privateStore, workers, modelWorkers, browser, viewCache, packageCache];
  await Promise.all(resources.map((resource) => resource.close()));
}
