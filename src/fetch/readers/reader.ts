import type { IncomingHttpHeaders } from 'node:http';
import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import type { Failure, Result } from '../../core/result.ts';
import type { Extracted } from '../../extract/types.ts';
import type { CookieJar } from '../../net/cookie-jar.ts';
import type { Runtime } from '../../runtime.ts';
import type { Span } from '../../text/sentences.ts';
import type { ResponseHead } from '../cache/freshness.ts';

/** The fields of a cache entry that a conditional request needs. */
export interface CacheValidators {
  finalUrl: string;
  etag?: string | undefined;
  lastModified?: string | undefined;
}

export interface ReadRequest {
  /** Has passed the URL policy. Has a fragment only if that is a client-side route, such as `#/guide`. */
  url: URL;
  /** Caller-supplied, with lower-case names. They must be sent only to the origin of `url`. */
  headers: Record<string, string>;
  /** Must be called before following a redirect of the page itself. If it returns a failure, the reader returns that. */
  checkRedirect(target: URL, redirectResponse?: ResponseHead): Failure | undefined;
  /** A hosted reader should bypass its own cache too. */
  noCache?: boolean;
  validators?: CacheValidators | undefined;
  /** Lasts for one page load, including its meta refreshes. */
  cookieJar?: CookieJar;
}

/** Metadata that a reader gets from an API. It overrides the metadata extracted from the body. */
export interface ReaderMetadata {
  title?: string | null | undefined;
  author?: string | null | undefined;
  published?: string | null | undefined;
}

/** The unconverted response of a reader, with any status. The reader chain converts and classifies it. */
export interface RawPage {
  /** The URL of the page after redirects, not that of an API. */
  url: URL;
  status: number;
  /** `content-type` describes `body`. */
  headers: IncomingHttpHeaders;
  /** The bytes as served, or already decoded text such as a serialized DOM. */
  body: Buffer | string;
  /** Some of it came from a host that only `allowHosts` permits. */
  isPrivate: boolean;
  metadata?: ReaderMetadata;
  /** A site reader built the body, so it has no boilerplate and cannot be a bot challenge. */
  isContentOnly?: boolean | undefined;
  /** For a markdown `body`: the character range that each of the site's own fragments selects. */
  anchors?: Record<string, Span> | undefined;
  /** The capture time, if the page comes from an archive. */
  archivedAt?: string;
  /** Content that the reader could not include, such as comments whose request failed. */
  notices?: Notice[] | undefined;
}

/** Implemented by every reader. A failure means that it got no page. It must return promptly once `call.signal` aborts. */
export type ReadPage = (request: ReadRequest, runtime: Runtime, call: CallContext) => Promise<Result<RawPage>>;

export interface PageContent {
  mainContent: Extracted;
  /** The name of a format in the registry. */
  format: string;
  /** The input for the other page variants: the text of a converted text format, or an archive as base64. */
  source?: string | undefined;
}

export interface ReaderResult {
  /** The name of the reader. */
  via: string;
  page: RawPage;
  /** Undefined if the server responded with 304 Not Modified. */
  content: PageContent | undefined;
}
