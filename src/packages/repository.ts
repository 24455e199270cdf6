// Reads the documents that an archive lacks from the package's GitHub repository, at the tag of the release.
import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import { getStatusFailure } from '../net/http-status.ts';
import { buildHostRateLimit } from '../net/rate-limiter.ts';
import type { HttpRequest } from '../net/types.ts';
import type { Runtime } from '../runtime.ts';
import { GITHUB_QUOTA } from '../services/api-quotas.ts';
import { parseGitHubError } from '../services/github.ts';
import { tryGetJson, trySetJson } from '../store/store.ts';
import { compareByDepth, isDocumentPath } from './documents/select-files.ts';
import type { LoadedPackage } from './load-package.ts';
import { decodePackageFile } from './local-files.ts';
import { buildPackageCacheKey, isMemoryOnly, RELEASE_TTL_MS } from './package-cache.ts';
import { isDisclosable } from './registries/registry-client.ts';
import { findHomeRegistry } from './related-packages.ts';
import { getItems, getString, parseOptional } from './structured-text.ts';

export interface RepositoryFiles {
  /** The tag or commit. */
  revision: string;
  /** By path from the root of the repository. */
  files: Map<string, string>;
  /** The number of selected files that could not be downloaded. */
  failedCount: number;
}

interface Repository {
  /** `OWNER/NAME`. */
  name: string;
  loadCached<T>(keyParts: unknown[], load: () => Promise<Result<T>>): Promise<Result<T>>;
  /** @param path Relative to the repository's API URL. */
  requestApi(path: string, options: { isAuthenticated: boolean }): Promise<Result<string>>;
}

/** `revision` is null if no tag matches the version. */
type DocumentListing = { revision: string | null; paths: string[] };

const GITHUB_REPOSITORY =
  /(?:^|[/@])(?:www\.)?github\.com[/:](\w[\w-]*\/(?!\.+(?:[/#]|$))[\w.-]+?)(?:\.git)?(?:[/#?]|$)/;
const REVISION = /^(?!.*\.\.)[\w@][\w@./+-]{0,150}$/;
const MAX_API_RESPONSE_BYTES = 16 * 1024 * 1024;

const encodePath = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

function listRevisions({ name, version, commit, manifest }: LoadedPackage): string[] {
  const shortName = name.split(/[/:]/).at(-1);
  const tags = [`v${version}`, version, `${name}@${version}`, `${shortName}-v${version}`, `${shortName}-${version}`];
  // In a repository of several packages, a bare version may be the tag of another one.
  if (manifest.repositoryDirectory) tags.push(...tags.splice(0, 2));
  return [...new Set([commit, manifest.revision, ...tags])].filter((tag): tag is string => REVISION.test(tag ?? ''));
}

async function sendRequest(
  request: Omit<HttpRequest, 'route' | 'kind'>,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<string>> {
  const response = await runtime.http.send({ ...request, route: 'fetch', kind: 'service' }, call);
  return response.ok
    ? (getStatusFailure(response.value) ?? createSuccess(decodePackageFile(response.value.body)))
    : response;
}

const buildRawUrl = (name: string, revision: string, path: string): URL =>
  new URL(`https://raw.githubusercontent.com/${name}/${encodePath(`${revision}/${path}`)}`);

async function listDocuments(
  { name, requestApi }: Repository,
  revisions: string[],
  runtime: Runtime,
  call: CallContext,
): Promise<Result<DocumentListing>> {
  for (const revision of revisions) {
    const tree = await requestApi(`git/trees/${encodePath(revision)}?recursive=1`, { isAuthenticated: true });
    // An unknown commit has the status 422, which is `bad_reply`.
    if (!tree.ok && ['not_found', 'bad_reply'].includes(tree.reason)) continue;
    if (!tree.ok) return tree;
    const isRegularFile = (entry: unknown): boolean =>
      getString(entry, 'type') === 'blob' && getString(entry, 'mode') !== '120000';
    const paths = getItems(parseOptional(tree.value), 'tree')
      .filter(isRegularFile)
      .map((entry) => getString(entry, 'path') ?? '');
    const documentPaths = paths.filter(isDocumentPath).sort(compareByDepth);
    // The token also lists a private repository, whose paths must be neither shown nor stored.
    if (runtime.config['github.token'] && documentPaths[0]) {
      const url = buildRawUrl(name, revision, documentPaths[0]);
      const publicFile = await sendRequest({ url, rateLimit: 'host' }, runtime, call);
      if (!publicFile.ok && publicFile.reason === 'not_found') break;
      if (!publicFile.ok) return publicFile;
    }
    return createSuccess({ revision, paths: documentPaths });
  }
  return createSuccess({ revision: null, paths: [] });
}

/** Fails with `unsupported` if the package has no repository that may be asked about it. */
export async function openRepository(
  loaded: LoadedPackage,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<Repository>> {
  const repository = loaded.manifest.repositoryUrl?.match(GITHUB_REPOSITORY)?.[1];
  if (!repository) return createFailure('unsupported', 'The package names no GitHub repository.');
  const home = await findHomeRegistry(loaded, runtime);
  if (!home || !isDisclosable(home))
    return createFailure('unsupported', 'The package may be private, so its repository was not requested.');
  const destination = runtime.urlPolicy.checkUrl(new URL(`https://github.com/${repository}`), 'page');
  if (!destination.ok) return destination;

  const store = isMemoryOnly(home.privacy, runtime) ? runtime.privateStore : runtime.store;
  const loadCached = async <T>(keyParts: unknown[], load: () => Promise<Result<T>>): Promise<Result<T>> => {
    const key = buildPackageCacheKey(runtime, repository, ...keyParts);
    const cached = await tryGetJson<T>(store, 'cache', key, call);
    const result = cached === undefined ? await load() : createSuccess(cached);
    if (cached === undefined && result.ok) await trySetJson(store, 'cache', key, result.value, RELEASE_TTL_MS, call);
    return result;
  };
  const requestApi: Repository['requestApi'] = (path, { isAuthenticated }) => {
    const { config } = runtime;
    const url = new URL(`https://api.github.com/repos/${repository}/${path}`);
    const token = isAuthenticated && config['github.token'];
    return sendRequest(
      {
        url,
        headers: { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) },
        rateLimit: buildHostRateLimit(
          url,
          isAuthenticated ? config : { ...config, 'github.token': undefined },
          GITHUB_QUOTA,
        ),
        retryStatuses: [],
        parseError: (response) => parseGitHubError(response, config),
        getMaxBytes: () => MAX_API_RESPONSE_BYTES,
      },
      runtime,
      call,
    );
  };
  return createSuccess({ name: repository, loadCached, requestApi });
}

/**
 * Fails like `openRepository`, and with `not_found` if it has no such tag.
 * @param selectPaths Receives the paths of the repository's documents, shallowest first.
 */
export async function loadRepositoryFiles(
  loaded: LoadedPackage,
  selectPaths: (paths: string[]) => string[],
  runtime: Runtime,
  call: CallContext,
): Promise<Result<RepositoryFiles>> {
  const repository = await openRepository(loaded, runtime, call);
  if (!repository.ok) return repository;
  const { name, loadCached } = repository.value;
  const revisions = listRevisions(loaded);
  const listing = await loadCached(revisions, () =>
    call.recordAttempt('repository', () => listDocuments(repository.value, revisions, runtime, call)),
  );
  if (!listing.ok) return listing;
  const { revision, paths } = listing.value;
  if (!revision) return createFailure('not_found', 'Its repository has no tag for this version, so it was not read.');

  // The publisher chose the repository, so the token is not sent for its files: it could read a private one.
  const loadFile = async (path: string): Promise<[string, string][]> => {
    const url = buildRawUrl(name, revision, path);
    const text = await loadCached([revision, path], () => sendRequest({ url, rateLimit: 'host' }, runtime, call));
    return text.ok ? [[path, text.value]] : [];
  };
  const selectedPaths = selectPaths(paths);
  const files = new Map((await Promise.all(selectedPaths.map(loadFile))).flat());
  return createSuccess({ revision, files, failedCount: selectedPaths.length - files.size });
}
