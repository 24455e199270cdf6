import * as v from 'valibot';
import { OptionalStringSchema, parseJsonBody } from '../../../net/json.ts';
import { type IndexEntry, type IndexFile, type IndexReader, resolveEntries, splitLongEntries } from './index-reader.ts';
import { sliceLiteral } from './js-literal.ts';

const SearchIndexSchema = v.object({
  doc_urls: v.array(v.string()),
  index: v.object({
    documentStore: v.object({
      docs: v.record(v.string(), v.object({ breadcrumbs: OptionalStringSchema, body: OptionalStringSchema })),
    }),
  }),
});

function parseSearchIndex({ text, url }: IndexFile): IndexEntry[] | undefined {
  const literal = sliceLiteral(text, '{', '}');
  // Newer versions pass the data to JSON.parse as a single-quoted string.
  const isQuoted = text.slice(0, text.indexOf('{')).endsWith("'");
  const index = parseJsonBody(SearchIndexSchema, isQuoted ? literal.replace(/\\([\\'])/g, '$1') : literal);
  const rows = index?.doc_urls.map((href, id) => {
    const { breadcrumbs = '', body } = index.index.documentStore.docs[id] ?? {};
    return { href, title: breadcrumbs, text: body ?? '' };
  });
  return splitLongEntries(resolveEntries(rows ?? [], url));
}

export const mdbook: IndexReader = {
  name: 'mdBook',
  locateIndex({ html, url }) {
    if (!html.includes('<!-- Book generated using mdBook -->')) return undefined;
    const indexHref = /path_to_searchindex_js = "([^"]+)"/.exec(html)?.[1];
    const root = /path_to_root = "([^"]*)"/.exec(html)?.[1] || './';
    return { root, indexUrl: indexHref && URL.parse(indexHref, url.href)?.href };
  },
  async loadIndex(source) {
    const entries = await source.loadFile(source.location.indexUrl ?? 'searchindex.js', parseSearchIndex);
    if (entries) return { entries, hasFullText: true };
    // A script builds the sidebar from this page.
    const links = await source.loadLinks('toc.html');
    return links && { entries: links };
  },
};
