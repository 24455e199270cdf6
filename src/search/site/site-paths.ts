// A site path is the path and query of a URL on the site's origin. Indexes and links are reduced to site paths, so
// that nothing in them can name another host.
import { stripTrackingParameters } from '../../core/url.ts';
import { hasUrlCredentials } from '../../core/url-credentials.ts';

const MAX_PATH_CHARS = 500;
const NON_PAGE_EXTENSION =
  /\.(?:png|jpe?g|gif|svgz?|webp|avif|ico|mp[34]|webm|css|m?js|json|xml|rss|atom|inv|zip|[tx]?gz|tar|bz2|xz|7z|jar|whl|deb|rpm|exe|msi|dmg|epub|pdf|ps|woff2?|ttf)$/i;
/** Following such a link with the user's credentials could change something. An encoded slash could leave the root. */
const UNSAFE_PATH =
  /\/(?:log|sign)[-_]?(?:in|out|off)(?:\.(?:php|aspx?|jsp|action))?\/?\?|\/(?:log|sign)[-_]?(?:out|off)(?:\.(?:php|aspx?|jsp|action))?\/?$|[?&](?:action|do|oldid|diff)=|^[^?]*%(?:2f|5c)/i;
/** Print views, source listings and alphabetical indexes, which repeat other pages and match nearly every query. */
const DUPLICATE_PAGE =
  /\/(?:_sources|_modules|src-html|class-use|index-files)\/|(?:\.rs|_source|-members|\/print|\/(?:book|gen|py-mod|keyword_)index(?:-\w+)?|\/index-all|\/allclasses[\w-]*|\/(?:package|overview)-(?:tree|use)|\/serialized-form|\/all|\/annotated|\/dir_[\da-f]{32}|\/search|\/404)\.html$|\/(?:genindex|print_page)\/$|\/llms(?:-full)?\.txt$/;
const CHANGELOG_PAGE =
  /[/_-](?:change-?log|changes|release[-_]?(?:notes?|log|history)|relnotes|whats[-_]?new|news|history|blog)(?:[/._-]|$)|\/releases?[/-]v?\d|-announcement\b/i;
const CHANGELOG_QUERY = /\b(?:change ?log|release notes?|what's new|which version|since when|v?\d+\.\d+)\b/i;
const CHANGELOG_WEIGHT = 0.5;

export const hasPageExtension = ({ pathname }: URL): boolean => !NON_PAGE_EXTENSION.test(pathname);

/** Returns the site path of `href`, or undefined unless it is a page on the origin of `baseUrl`. */
export function toSitePath(href: string, baseUrl: URL): string | undefined {
  const url = URL.parse(href, baseUrl.href);
  // Older pages link to their own host with http://.
  if (url?.host !== baseUrl.host || !/^https?:$/.test(url.protocol) || !hasPageExtension(url)) return undefined;
  const path = url.pathname + (url.search && stripTrackingParameters(url).search);
  return path.length > MAX_PATH_CHARS || UNSAFE_PATH.test(path) || (url.search && hasUrlCredentials(path))
    ? undefined
    : path;
}

/** Concatenates, because resolving a path that starts with `//` would change the host. */
export const toSiteUrl = (path: string, { origin }: URL): URL => new URL(origin + path);

export const isMarkdownPath = (path: string): boolean => /\.mdx?$/.test(path);

/** Maps a markdown twin to the HTML page that it represents. Other paths are returned unchanged. */
export const toHtmlPath = (path: string): string =>
  path
    .replace(/\/index(?:\.html|\.llms)?\.mdx?$/, '/')
    .replace(/\.llms\.md$/, '.html')
    .replace(/\.mdx?$/, '');

/** Returns the same key for the paths of one page: `a/`, `a/index.html`, `a.html` and `a.md`. */
export const getPageKey = (path: string): string => path.replace(/(?:\/index)?(?:\.html?|\.llms)?(?:\.mdx?)?\/?$/, '');

/** Returns the prior of a page for `query`, from 0 for a page that is never worth a request to 1. */
export function getPageWeight(path: string, query: string): number {
  if (DUPLICATE_PAGE.test(path)) return 0;
  return CHANGELOG_PAGE.test(path) && !CHANGELOG_QUERY.test(query) ? CHANGELOG_WEIGHT : 1;
}

/** Returns the words of a path below `rootPath`, which are all that a sitemap says about a page. */
export const formatPathWords = (path: string, rootPath: string): string =>
  getPageKey(path)
    .slice(rootPath.length)
    .replaceAll(/%20|\//g, ' ');
