import type { CallContext } from '../../core/call-context.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import { hasUrlCredentials } from '../../core/url-credentials.ts';
import type { Runtime } from '../../runtime.ts';
import { tryGetJson, trySetJson } from '../../store/store.ts';
import { downloadRelease, type ReleaseFiles } from '../contents/download-release.ts';
import type { FileSelection } from '../contents/package-files.ts';
import { countChars } from '../contents/worker-tasks.ts';
import type { Ecosystem, Release } from '../ecosystems/ecosystem.ts';
import { buildPackageCacheKey, isMemoryOnly, MINUTE_MS, RELEASE_TTL_MS } from '../package-cache.ts';
import type { Privacy } from '../types.ts';
import { findRelease, type ReleaseFailure, type ReleaseQuery } from './find-release.ts';
import { type Registry, RegistryClient } from './registry-client.ts';

export interface RegistryRequest extends ReleaseQuery {
  ecosystem: Ecosystem;
  registries: Registry[];
  noCache: boolean;
}

export interface LocatedRelease {
  release: Release;
  /** An index into the request's `registries`. */
  registryIndex: number;
  privacy: Privacy;
  fetchedAt: string;
}

/** How long "latest" or a range keeps selecting the same release. */
const SELECTION_TTL_MS = 10 * MINUTE_MS;

export function buildRequestKey(request: RegistryRequest, runtime: Runtime, ...parts: unknown[]): string {
  const { type, name, registries, lockedChecksums } = request;
  return buildPackageCacheKey(
    runtime,
    type,
    name,
    registries.map(({ url }) => url.href),
    lockedChecksums,
    ...parts,
  );
}

async function readCache<T>(key: string, runtime: Runtime, call: CallContext): Promise<T | undefined> {
  return (await tryGetJson<T>(runtime.privateStore, 'cache', key)) ?? tryGetJson<T>(runtime.store, 'cache', key, call);
}

const selectStore = (privacy: Privacy, runtime: Runtime) =>
  isMemoryOnly(privacy, runtime) ? runtime.privateStore : runtime.store;

/** Asks the registries in order. A private one that has the name but not the version ends the search, so the name goes no further. */
export async function locateRelease(
  request: RegistryRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<LocatedRelease>> {
  const { ecosystem, registries, version, range } = request;
  const key = buildRequestKey(request, runtime, 'release', version, range);
  const cached = request.noCache ? undefined : await readCache<LocatedRelease>(key, runtime, call);
  if (cached) return createSuccess(cached);
  let failure: ReleaseFailure = call.getAbortFailure();
  for (const [registryIndex, registry] of registries.entries()) {
    const client = new RegistryClient(registry, runtime, call);
    const release = await call.recordAttempt('registry', () => findRelease(request, ecosystem, client));
    if (release.ok) {
      const located = {
        release: release.value,
        registryIndex,
        privacy: client.privacy,
        fetchedAt: new Date().toISOString(),
      };
      // A signed URL is a credential, and expires.
      const isSigned = release.value.archives.some(({ url }) =>
        hasUrlCredentials(URL.parse(url, registry.url.href)?.href ?? ''),
      );
      const ttlMs = version === release.value.version && !isSigned ? RELEASE_TTL_MS : SELECTION_TTL_MS;
      await trySetJson(selectStore(isSigned ? 'private' : client.privacy, runtime), 'cache', key, located, ttlMs, call);
      return createSuccess(located);
    }
    failure = release;
    const canContinue = failure.isNameUnknown || (failure.reason === 'not_found' && registry.privacy !== 'private');
    if (!canContinue && !registry.shouldContinueOnError) break;
  }
  return failure;
}

/** Returns the files of a release from the store, or downloads them. */
export async function fetchReleaseFiles(
  request: RegistryRequest,
  { release, registryIndex, privacy }: LocatedRelease,
  selection: FileSelection,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ReleaseFiles & { isFromCache: boolean }>> {
  const { type, registries, lockedChecksums, noCache } = request;
  const key = buildRequestKey(request, runtime, 'files', release.version, selection);
  type StoredFiles = Omit<ReleaseFiles, 'files'> & { files: [string, string][] };
  const cached = noCache ? undefined : await readCache<StoredFiles>(key, runtime, call);
  if (cached) return createSuccess({ ...cached, files: new Map(cached.files), isFromCache: true });

  call.reportProgress(`Downloading ${request.name} ${release.version}`);
  const client = new RegistryClient(registries[registryIndex] as Registry, runtime, call);
  const download = await call.recordAttempt('archive', () =>
    downloadRelease({ type, release, lockedChecksums, selection }, client, runtime, call),
  );
  if (!download.ok) return download;
  const { files, supplementError } = download.value;
  // One package must not evict the rest of the store.
  if (!supplementError && countChars(files) < runtime.config['limits.store'] / 10) {
    const store = selectStore(client.privacy === 'private' ? 'private' : privacy, runtime);
    await trySetJson(store, 'cache', key, { ...download.value, files: [...files] }, 7 * RELEASE_TTL_MS, call);
  }
  return createSuccess({ ...download.value, isFromCache: false });
}
