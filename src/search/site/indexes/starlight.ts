import type { IndexReader } from './index-reader.ts';
import { loadSitemap } from './sitemap.ts';

/** Starlight's Pagefind index takes a request for each word and each result, so this reads the sitemap and the sidebar. */
export const starlight: IndexReader = {
  name: 'Starlight',
  locateIndex(page) {
    if (!page.hasGenerator(/^Starlight/)) return undefined;
    const assetHref = page.listTags('link').find(({ href }) => href?.includes('/_astro/'))?.href ?? '/';
    return { basePath: URL.parse(assetHref.replace(/_astro\/.*/, ''), page.url.href)?.pathname ?? '/' };
  },
  loadIndex: loadSitemap,
};
