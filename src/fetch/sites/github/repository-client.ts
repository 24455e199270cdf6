import { unescape as percentDecode } from 'node:querystring';
import * as v from 'valibot';
import type { CallContext } from '../../../core/call-context.ts';
import type { Notice } from '../../../core/notice.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../../../core/result.ts';
import { getDownloadLimit } from '../../../extract/format-registry.ts';
import { getStatusFailure } from '../../../net/http-status.ts';
import { parseJsonBody } from '../../../net/json.ts';
import type { HttpResponse } from '../../../net/types.ts';
import type { Runtime } from '../../../runtime.ts';
import { GITHUB_QUOTA } from '../../../services/api-quotas.ts';
import { parseGitHubError } from '../../../services/github.ts';
import { parseApiResponse } from '../../readers/api-response.ts';
import { requestDocument, sendFetchRequest } from '../../send-request.ts';

const MAX_LIST_PAGES = 10;
/** Enough for `refs/heads/fix/leak`. Each additional segment costs an API request. */
const MAX_REF_SEGMENTS = 4;
const LFS_POINTER_PATTERN =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(ext-.*\n)*oid sha256:\w+\nsize \d+\s*$/;

interface PaginatedList<T> {
  items: T[];
  isComplete: boolean;
  /** The failure that ended pagination early, if any. */
  failure?: Failure;
  /** The API URL of the first page beyond `MAX_LIST_PAGES`. */
  nextPageUrl?: string;
}

const PublicRepositorySchema = v.object({ private: v.literal(false) });
export const DirectorySchema = v.array(v.object({ name: v.string(), type: v.string() }));
export const GitHubUserSchema = v.nullish(v.object({ login: v.string() }));
export const NullishStringSchema = v.nullish(v.string());

/** @param failure The error that caused the omission, if it is not due to a limit. */
export const createOmissionNotice = (message: string, failure?: Failure, urls?: string[]): Notice => ({
  kind: failure ? 'failed' : 'omitted',
  message: failure ? `${message} ${failure.message} Fetch the page again later.` : message,
  ...(urls && { urls }),
});

export function createListNotices(
  { items, isComplete, failure, nextPageUrl }: PaginatedList<unknown>,
  itemName: string,
  totalCount = 0,
): Notice[] {
  if (isComplete) return [];
  const countSuffix = totalCount > items.length ? ` (${totalCount - items.length} of ${totalCount})` : '';
  const message =
    items.length > 0
      ? `The ${itemName} after the first ${items.length} were not read${countSuffix}.`
      : `Some ${itemName} were not read${countSuffix}.`;
  return [
    nextPageUrl
      ? createOmissionNotice(`${message} They continue at the URL below.`, undefined, [nextPageUrl])
      : createOmissionNotice(message, failure),
  ];
}

export const hasNextPage = ({ headers }: HttpResponse): boolean => /rel="next"/.test(`${headers.link}`);

const rejectErrorStatus = (response: Result<HttpResponse>): Result<HttpResponse> =>
  (response.ok && getStatusFailure(response.value)) || response;

/** Reads one repository through the REST API and the file hosts. `github.token` is sent only to these origins. */
export class RepositoryClient {
  /** `owner/name` */
  readonly fullName: string;
  readonly #runtime: Runtime;
  readonly #call: CallContext;
  readonly #authHeaders: Record<string, string>;
  #hasUsedToken = false;

  constructor(fullName: string, runtime: Runtime, call: CallContext) {
    this.fullName = fullName;
    this.#runtime = runtime;
    this.#call = call;
    const token = runtime.config['github.token'];
    this.#authHeaders = token ? { authorization: `Bearer ${token}` } : {};
  }

  formatTitle(encodedPath: string): string {
    return `${this.fullName}/${percentDecode(encodedPath)}`;
  }

  buildWebUrl(path: string): string {
    return `https://github.com/${this.fullName}/${path}`;
  }

  /** @param path Relative to `/repos/owner/name`. */
  async requestApi(path: string, accept = 'application/vnd.github+json'): Promise<Result<HttpResponse>> {
    this.#hasUsedToken ||= 'authorization' in this.#authHeaders;
    const response = await sendFetchRequest(
      {
        url: new URL(this.#buildApiUrl(path)),
        kind: 'service',
        headers: { accept, ...this.#authHeaders },
        // Falling back to the `direct` reader is better than a retry.
        retryStatuses: [],
        apiQuota: GITHUB_QUOTA,
        ...(accept.endsWith('raw') && { getMaxBytes: () => getDownloadLimit(undefined, this.#runtime.config) }),
        parseError: parseGitHubError,
      },
      this.#runtime,
      this.#call,
    );
    return rejectErrorStatus(response);
  }

  /** Whether something was read with the token, from a repository that GitHub does not confirm to be public. */
  async hasReadPrivateContent(): Promise<boolean> {
    return this.#hasUsedToken && !(await this.fetchJson('', PublicRepositorySchema)).ok;
  }

  async fetchJson<S extends v.GenericSchema>(path: string, schema: S): Promise<Result<v.InferOutput<S>>> {
    return parseApiResponse(await this.requestApi(path), schema, 'GitHub');
  }

  /** Fetches up to `MAX_LIST_PAGES` pages of a list. After a failure, returns the items received so far. */
  async fetchList<S extends v.GenericSchema>(path: string, itemSchema: S): Promise<PaginatedList<v.InferOutput<S>>> {
    const items: v.InferOutput<S>[] = [];
    for (let page = 1; page <= MAX_LIST_PAGES; page++) {
      const response = await this.requestApi(`${path}?per_page=100&page=${page}`);
      const pageItems = parseApiResponse(response, v.array(itemSchema), 'GitHub');
      if (!pageItems.ok) return { items, isComplete: false, failure: pageItems };
      items.push(...pageItems.value);
      if (response.ok && !hasNextPage(response.value)) return { items, isComplete: true };
    }
    return {
      items,
      isComplete: false,
      nextPageUrl: this.#buildApiUrl(`${path}?per_page=100&page=${MAX_LIST_PAGES + 1}`),
    };
  }

  /** Requests the Contents API. A URL does not show where a ref with slashes ends, so each split is tried. */
  async requestContents(refAndPath: string, accept?: string): Promise<Result<HttpResponse>> {
    const segments = refAndPath.split('/');
    for (let refLength = 1; ; refLength++) {
      const ref = percentDecode(segments.slice(0, refLength).join('/'));
      const query = ref === 'HEAD' ? '' : `?${new URLSearchParams({ ref })}`;
      const response = await this.requestApi(['/contents', ...segments.slice(refLength)].join('/') + query, accept);
      const isLastSplit =
        !query || /^[\da-f]{40}$/.test(ref) || refLength >= Math.min(segments.length, MAX_REF_SEGMENTS);
      if (response.ok || response.reason !== 'not_found' || isLastSplit) return response;
    }
  }

  /** Fetches a file as Git stores it, without using the API quota. */
  fetchRawFile(refAndPath: string): Promise<Result<HttpResponse>> {
    return this.#downloadFile(`https://raw.githubusercontent.com/${this.fullName}/${refAndPath}`);
  }

  /** Like `fetchRawFile`, but uses the API if the raw host is rate limited, and resolves a Git LFS pointer. */
  async fetchFile(refAndPath: string): Promise<Result<HttpResponse>> {
    let file = await this.fetchRawFile(refAndPath);
    if (!file.ok && file.reason === 'rate_limited') file = await this.#fetchFileFromApi(refAndPath);
    const isPointer = file.ok && file.value.body.length < 1024 && LFS_POINTER_PATTERN.test(`${file.value.body}`);
    return isPointer
      ? this.#downloadFile(`https://media.githubusercontent.com/media/${this.fullName}/${refAndPath}`)
      : file;
  }

  #buildApiUrl(path: string): string {
    return `https://api.github.com/repos/${this.fullName}${path}`;
  }

  async #fetchFileFromApi(refAndPath: string): Promise<Result<HttpResponse>> {
    const response = await this.requestContents(refAndPath, 'application/vnd.github.raw');
    if (!response.ok) return response;
    const { headers, body } = response.value;
    // The API returns a directory listing whatever media type is requested.
    const isDirectory = headers['content-type']?.startsWith('application/json') && parseJsonBody(DirectorySchema, body);
    if (isDirectory) return createFailure('not_found', 'The path on GitHub is a directory.');
    return createSuccess({ ...response.value, headers: { ...headers, 'content-type': 'application/octet-stream' } });
  }

  async #downloadFile(href: string): Promise<Result<HttpResponse>> {
    const sendGet = (headers: Record<string, string>): Promise<Result<HttpResponse>> =>
      requestDocument(
        { url: new URL(href), kind: 'service', headers, retryStatuses: [500, 502, 503, 504] },
        this.#runtime,
        this.#call,
      );
    const response = await sendGet({});
    // The token is sent only after a 404, because an expired token causes a 404 for public files too.
    const shouldRetryWithToken = response.ok && response.value.status === 404 && this.#authHeaders.authorization;
    if (!shouldRetryWithToken) return rejectErrorStatus(response);
    this.#hasUsedToken = true;
    return rejectErrorStatus(await sendGet(this.#authHeaders));
  }
}
