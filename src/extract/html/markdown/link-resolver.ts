import type { DomNode } from '../parse/dom.ts';

/** Matches URLs that need no normalization or encoding. */
const SIMPLE_URL =
  /^(?:https?:\/\/[a-z\d][a-z\d.-]*)?\/(?!\/)[\w\-/?=&%#+,:;@~]*(?:\.[\w\-?=&%#+,:;@~][\w\-/?=&%#+,:;@~]*)*$/;
const MAX_URL_CHARS = 2000;

export function parseOptionalUrl(url: string | undefined, base?: URL): URL | undefined {
  return url === undefined ? undefined : (URL.parse(url, base?.href) ?? undefined);
}

/** Makes a page's URLs absolute, and escapes them for use as Markdown link destinations. */
export class LinkResolver {
  private readonly base: URL | undefined;
  private readonly origin: string;
  private readonly fragmentPrefix: string;

  constructor(pageUrl: URL | undefined, baseHref: string | undefined) {
    const declaredBase = parseOptionalUrl(baseHref, pageUrl);
    this.base = declaredBase?.protocol.startsWith('http') ? declaredBase : pageUrl;
    this.origin = this.base?.protocol.startsWith('http') ? this.base.origin : '';
    this.fragmentPrefix = `${pageUrl?.href.split('#')[0] ?? ''}#`;
  }

  /** Returns '' for an unsupported scheme, such as `javascript:` or `data:`, and for an overlong URL. */
  resolveUrl(rawUrl: string | undefined): string {
    if (!rawUrl || rawUrl.length > MAX_URL_CHARS) return '';
    if (SIMPLE_URL.test(rawUrl)) return rawUrl[0] === '/' ? this.origin + rawUrl : rawUrl;
    const url = parseOptionalUrl(rawUrl, this.base);
    if (url ? !/^(?:https?|mailto|tel|ftp|file):$/.test(url.protocol) : /^[^/?#]*:/.test(rawUrl)) return '';
    const href = url?.href ?? rawUrl.trim();
    const unsafeChars = /^[^()]*(?:\([^()]*\)[^()]*)?$/.test(href) ? /[\s<>`\\|]/g : /[\s<>`\\|()]/g;
    return href.replace(unsafeChars, (char) =>
      char === '(' ? '%28' : char === ')' ? '%29' : encodeURIComponent(char),
    );
  }

  isSamePageUrl(href: string): boolean {
    return (
      href.startsWith(this.fragmentPrefix) ||
      (href.length === this.fragmentPrefix.length - 1 && this.fragmentPrefix.startsWith(href))
    );
  }

  /** Lazy loaders put a placeholder in `src` and the real URL in another attribute. */
  resolveImageUrl(image: DomNode): string {
    const getFirstSrcsetUrl = (srcset = ''): string | undefined => srcset.trim().split(/,?\s/, 1)[0];
    for (const name of ['data-src', 'data-lazy-src', 'data-original', 'data-srcset', 'src', 'srcset']) {
      const value = image.getAttribute(name);
      const url = this.resolveUrl(name.endsWith('set') ? getFirstSrcsetUrl(value) : value);
      if (url) return url;
    }
    return this.resolveUrl(getFirstSrcsetUrl(image.info));
  }
}
