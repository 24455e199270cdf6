import type { PageSizeName } from '../config/settings.ts';
import type { Notice } from '../core/notice.ts';
import type { CallMetadata, Problem } from '../core/result.ts';
import type { ImageContent } from '../extract/types.ts';
import type { PackageDetails } from '../packages/types.ts';
import type { RenderedView, ViewRequest } from './view.ts';

/** The values of the `via` option. `auto` runs the reader chain, and the others run that reader alone. */
export type ReaderChoice = 'auto' | 'browser' | 'archive';

export interface FetchRequest extends Omit<ViewRequest, 'size' | 'stopsEarly' | 'unmatchedFragment'> {
  /** A URL or a source id, with an optional fragment. */
  url: string;
  size?: PageSizeName | undefined;
  noCache?: boolean | undefined;
  via?: ReaderChoice | undefined;
  /** Caller-supplied request headers, with lower-case names. */
  header?: Record<string, string> | undefined;
  sameHost?: boolean | undefined;
  /** Reads the version that an earlier call returned, even if it is stale. Implied by `page` above 1 and by `offset`. */
  isContinuation?: boolean | undefined;
}

/** The part of a `FetchRequest` that determines what is downloaded, with defaults applied. */
export interface PageRequest {
  /** Has a fragment only if that is a client-side route, such as `#/guide`. */
  url: URL;
  via: ReaderChoice;
  /** Caller-supplied, with lower-case names. They are sent only to the origin of `url`. */
  headers: Record<string, string>;
  sameHost: boolean;
  noCache: boolean;
  isContinuation: boolean;
  /** Whether the caller reads the text from its start, so that later pages continue this version. */
  isFirstPage: boolean;
}

export interface PageMetadata {
  /** The source id, for citations. */
  id: string;
  /** Without credentials, like every URL in a result. */
  url: string;
  /** The URL after redirects. */
  finalUrl: string;
  title: string | null;
  author: string | null;
  published: string | null;
  /** The name of the reader that returned the page. */
  via: string;
  fetchedAt: string;
  /** For a cached page: the time since its server last sent or confirmed it. */
  cacheAgeSeconds?: number | undefined;
  /** The capture time, if the page comes from an archive. */
  archivedAt: string | null;
  /** The fragment that selected a section, if any. */
  section: string | null;
  /** The markdown was converted from HTML. It is not a file's own text. */
  isFromHtml?: boolean;
  /** The number of visible characters that were removed as boilerplate. */
  omittedChars: number;
  /** What the reader or the converter could not include, and how to get it. */
  notices: Notice[];
  /** Set if the document is an image. */
  image?: ImageContent;
  /** For a package URL: the release that was read. */
  package?: PackageDetails;
}

export interface FetchedPage extends PageMetadata, RenderedView {
  /** Whether `markdown` is the entire page or section, with no other page to read and no content missing. */
  complete: boolean;
}

/** Has the page's metadata if only the requested view is empty, and `finalUrl` if a redirect target failed. */
interface FetchProblem
  extends Problem,
    Partial<Pick<PageMetadata, 'id' | 'finalUrl' | 'archivedAt' | 'notices' | 'package' | 'cacheAgeSeconds'>> {
  url: string;
  /** The redirect target, if `reason` is `redirected`. */
  redirectUrl?: string;
}

export type FetchResult = CallMetadata &
  (({ status: 'found' } & FetchedPage) | ({ status: 'nothing' | 'could_not_look' } & FetchProblem));
