import { getBareHostname } from '../../config/normalize.ts';
import type { CallContext } from '../../core/call-context.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../../core/result.ts';
import { getStatusFailure } from '../../net/http-status.ts';
import { isLocalHost } from '../../net/ip-address.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { ProjectFileError } from '../project/project-files.ts';
import type { PackageType, Privacy } from '../types.ts';
import { PUBLIC_REGISTRY_URLS } from './public-urls.ts';
import {
  RegistryAccess,
  type RegistryChoice,
  RegistryConfigError,
  type RegistryQuery,
  type SelectRegistries,
} from './registry-access.ts';

export interface Registry extends Pick<RegistryChoice, 'shouldContinueOnError'> {
  /** Ends in a slash, and has no credentials. */
  url: URL;
  privacy: Privacy;
  access: RegistryAccess;
}

/** The version list of a package with thousands of releases is tens of megabytes. */
const MAX_METADATA_BYTES = 64 * 1024 * 1024;
/** Without 429, because a retry prolongs Maven Central's block. */
const RETRY_STATUSES = [408, 500, 502, 503, 504];
const CREDENTIALS_HINT =
  "Ask the user to add credentials for it to their own package manager configuration. Those in a project's files are not used.";

export const isPublicRegistry = (type: PackageType, url: string): boolean =>
  URL.parse(url)?.host === new URL(PUBLIC_REGISTRY_URLS[type]).host;

/** Returns the registries that may be asked about `query.name`, in order. Sends no request. */
export async function resolveRegistries(
  type: PackageType,
  selectRegistries: SelectRegistries,
  query: RegistryQuery,
): Promise<Result<Registry[]>> {
  const access = new RegistryAccess();
  const createRegistry = ({ url: text, isPrivate, shouldContinueOnError = false }: RegistryChoice): Registry => {
    const url = URL.parse(text.replace(/\/?$/, '/'));
    if (!url || !/^https?:$/.test(url.protocol) || text.includes('${'))
      throw new RegistryConfigError(
        "Its registry is not an http(s) URL. Variables in a project's files are not expanded.",
      );
    [url.username, url.password] = ['', ''];
    const isRestricted = isPrivate || access.getAuthorization(url) !== undefined;
    const privacy = isPublicRegistry(type, url.href) ? 'public' : isRestricted ? 'private' : 'mirror';
    return { url, privacy, access, shouldContinueOnError };
  };
  try {
    return createSuccess((await selectRegistries(query, access)).map(createRegistry));
  } catch (error) {
    if (!(error instanceof ProjectFileError)) throw error;
    const next =
      'Ask the user to install the package, or to check the configuration. An installed copy needs no registry.';
    return createFailure('unsupported', `No registry was asked about ${query.name}. ${error.message}`, next);
  }
}

/** Whether other services may learn which packages come from `registry`. A local mirror may hold unpublished ones. */
export const isDisclosable = ({ url, privacy }: Registry): boolean =>
  privacy !== 'private' && !isLocalHost(getBareHostname(url));

/** Sends the requests of one call to one registry, each at most once. */
export class RegistryClient {
  /** Becomes `private` when a response needs credentials or comes from a private address. */
  privacy: Privacy;
  readonly host: string;
  readonly #registry: Registry;
  readonly #runtime: Runtime;
  readonly #call: CallContext;
  readonly #responses = new Map<string, Promise<Result<HttpResponse>>>();

  constructor(registry: Registry, runtime: Runtime, call: CallContext) {
    this.privacy = registry.privacy;
    this.host = registry.url.host;
    this.#registry = registry;
    this.#runtime = runtime;
    this.#call = call;
  }

  /**
   * Fails for a status outside 2xx.
   * @param path Relative to the registry, or an absolute URL from its metadata.
   */
  async get(path: string, accept = '*/*', maxBytes = MAX_METADATA_BYTES): Promise<Result<HttpResponse>> {
    const url = URL.parse(path, this.#registry.url.href);
    if (!url) return this.createBadReplyFailure();
    [url.username, url.password] = ['', ''];
    return this.#responses.getOrInsertComputed(url.href, async () => {
      const authorization = this.#registry.access.getAuthorization(url);
      // A public registry also hosts private packages. Only a request without credentials tells them apart.
      const anonymous =
        this.privacy === 'public' || !authorization ? await this.#send(url, { accept }, maxBytes) : null;
      const isRefused = !anonymous || (!anonymous.ok && ['not_found', 'auth'].includes(anonymous.reason));
      if (anonymous && !(isRefused && authorization)) return anonymous;
      const response = await this.#send(url, { accept, authorization: authorization ?? '' }, maxBytes);
      if (response.ok) this.privacy = 'private';
      return response;
    });
  }

  async getText(path: string, accept?: string): Promise<Result<string>> {
    const response = await this.get(path, accept);
    return response.ok ? createSuccess(response.value.body.toString()) : response;
  }

  createBadReplyFailure(): Failure {
    return createFailure('bad_reply', `${this.host} sent package metadata in an unexpected format.`);
  }

  async #send(url: URL, headers: Record<string, string>, maxBytes: number): Promise<Result<HttpResponse>> {
    const kind = this.#registry.access.isTrusted(url) ? 'configured' : 'page';
    const response = await this.#runtime.http.send(
      { url, kind, headers, route: 'fetch', retryStatuses: RETRY_STATUSES, getMaxBytes: () => maxBytes },
      this.#call,
    );
    if (!response.ok) return response;
    if (response.value.isPrivate) this.privacy = 'private';
    const failure = getStatusFailure(response.value);
    if (!failure) return response;
    return [401, 403].includes(response.value.status)
      ? createFailure('auth', failure.message, CREDENTIALS_HINT)
      : failure;
  }
}
