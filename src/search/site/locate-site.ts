import { createSuccess, type Result } from '../../core/result.ts';
import type { IndexLocation } from './indexes/index-reader.ts';
import { downloadPage, type PageDownload } from './load-page.ts';
import { type LocatedSite, Site, type SiteLocation } from './site.ts';
import type { SiteClient } from './site-client.ts';
import { getPageKey, hasPageExtension, toSiteUrl } from './site-paths.ts';
import { findManualPath, findVariantRoot, getDirectoryPath, inferRootPath, isBelowRoot } from './site-root.ts';

const listLinkPaths = ({ page }: PageDownload): string[] => (page.ok ? page.value.links.map(({ path }) => path) : []);

const listLanguages = (html: string): string[] => [
  ...new Set(html.matchAll(/\shreflang=["']?([a-z]{2,3})\b/gi).map(([, language = '']) => language.toLowerCase())),
];

async function describeSite(download: PageDownload): Promise<SiteLocation> {
  const [{ GENERATOR_READERS }, { EntryPage }] = await Promise.all([
    import('./indexes/registry.ts'),
    import('./indexes/entry-page.ts'),
  ]);
  const { url, html, linkHeader, page } = download;
  const entryPage = new EntryPage(url, html, listLinkPaths(download));
  const { generator, ...index } =
    GENERATOR_READERS.values()
      .map((reader) => ({ reader, location: reader.locateIndex(entryPage) }))
      .map(({ reader, location }) => location && { ...location, generator: reader.name })
      .find(Boolean) ?? {};
  const { root: declaredRoot, basePath = '/' } = index as IndexLocation;
  // A page may only narrow the search to a directory that contains it.
  const declaredUrl = declaredRoot === undefined ? null : URL.parse(declaredRoot.replace(/[^/]$/, '$&/'), url.href);
  const isRootDeclared = declaredUrl?.origin === url.origin && isBelowRoot(url.pathname, declaredUrl.pathname);
  const variantRoot = findVariantRoot(url.pathname);
  let rootPath = isRootDeclared ? declaredUrl.pathname : inferRootPath(url.pathname, entryPage.linkPaths);
  if ('basePath' in index && isBelowRoot(url.pathname, basePath))
    rootPath = variantRoot.length > basePath.length ? variantRoot : basePath;
  const headerUrl = /<([^<>]*)>[^<]*\brel="?(?:describedby|llms-txt)\b/.exec(linkHeader)?.[1];
  return {
    ...index,
    root: toSiteUrl(rootPath, url).href,
    entryUrl: url.href,
    generator,
    isRootDeclared,
    languages: isRootDeclared ? listLanguages(html) : [],
    llmsUrl: entryPage.findLinkUrl('describedby') ?? (headerUrl && URL.parse(headerUrl, url.href)?.href),
    sitemapUrl: entryPage.findLinkUrl('sitemap'),
    entryFailure: page.ok ? undefined : page,
  };
}

async function downloadSiteLocation(url: URL, client: SiteClient): Promise<Result<LocatedSite>> {
  // The caller chose this URL, so its redirects are followed as a fetch would follow them.
  const download = await downloadPage(url, () => true, client);
  if (!download.ok) {
    if (download.reason !== 'not_found' || getDirectoryPath(url.pathname).length < url.pathname.length) return download;
    // A root such as /docs/ often has no page of its own.
    const root = toSiteUrl(getDirectoryPath(url.pathname), url).href;
    return createSuccess({ location: { root, entryUrl: url.href, isRootDeclared: false, entryFailure: download } });
  }
  const location = await describeSite(download.value);
  const { pathname } = download.value.url;
  const isFrontPage = getPageKey(pathname) === getPageKey(new URL(location.root).pathname);
  const manualPath = isFrontPage && !location.isRootDeclared && findManualPath(pathname, listLinkPaths(download.value));
  if (manualPath && client.requestCount <= 3 && (await new Site(location, client).canRequestPage(manualPath))) {
    const { origin } = download.value.url;
    const manual = await downloadPage(toSiteUrl(manualPath, download.value.url), (to) => to.origin === origin, client);
    if (manual.ok) {
      const manualLocation = { ...(await describeSite(manual.value)), namedRoot: location.root };
      return createSuccess({ location: manualLocation, download: manual.value });
    }
  }
  return createSuccess({ location, download: download.value });
}

/** Finds the root and the generator of the site that `siteUrl` is in. */
export async function locateSite(siteUrl: URL, client: SiteClient): Promise<Result<LocatedSite>> {
  const url = hasPageExtension(siteUrl) ? new URL(siteUrl) : new URL('./', siteUrl);
  url.hash = '';
  if (/\/search(?:\.html|\/)?$/.test(url.pathname)) url.search = '';
  const cacheKey = `location ${url.href}`;
  const location = await client.getCached<SiteLocation>(cacheKey);
  if (location) return client.checkUrl(new URL(location.entryUrl)) ?? createSuccess({ location });
  const located = await downloadSiteLocation(url, client);
  if (located.ok && !client.transientFailure) await client.setCached(cacheKey, located.value.location);
  return located;
}
