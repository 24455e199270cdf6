import type { Config } from './config/settings.ts';
import type { LruCache } from './core/lru-cache.ts';
import type { SingleFlight } from './core/single-flight.ts';
import type { WorkerPool } from './core/worker-pool.ts';
import type { BrowserPool } from './net/browser/browser-pool.ts';
import type { HttpClient } from './net/http-client.ts';
import type { RateLimiter } from './net/rate-limiter.ts';
import type { UrlPolicy } from './net/url-policy.ts';
import type { SourceRepository } from './store/source-repository.ts';
import type { Store } from './store/store.ts';

/** Owns all state that outlives a call. tools/create-runtime.ts creates, derives and closes it. */
export interface Runtime {
  config: Config;
  /** Identifies a gateway tenant, and is empty for a single user. In-memory cache keys must include it. */
  tenantId: string;
  /** The project whose files and installed packages may be read. Undefined: no package is read from the disk. */
  projectDirectory: string | undefined;
  http: HttpClient;
  urlPolicy: UrlPolicy;
  /** Shared by all tenants, because they have the same egress address. */
  rateLimiter: RateLimiter;
  /** The tenant's cached pages, cached search results and sources. */
  store: Store;
  /** In memory only: sources from private hosts, and from requests with the caller's headers. */
  privateStore: Store;
  /** The tenant's citable sources, in `store` and `privateStore`. */
  sources: SourceRepository;
  /** Runs document conversion, indexing and other CPU-bound tasks. */
  workers: WorkerPool;
  /** Runs model inference. */
  modelWorkers: WorkerPool;
  /** Downloads in progress, which concurrent fetches of the same page share. */
  pendingFetches: SingleFlight;
  browser: BrowserPool;
  /** The views of cached pages that were returned recently, and their formatted texts. */
  viewCache: LruCache;
  /** Indexed packages, shared by all tenants. */
  packageCache: LruCache;
}
