import * as v from 'valibot';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../../net/json.ts';
import { type IndexEntry, type IndexFile, type IndexReader, resolveEntries, splitLongEntries } from './index-reader.ts';

/** The index of @easyops-cn/docusaurus-search-local: the URL, the text and, for body text, the section's title. */
const SearchIndexSchema = v.array(
  v.object({
    documents: createLenientArraySchema(v.object({ u: v.string(), t: v.string(), s: OptionalStringSchema })),
  }),
);

function parseSearchIndex({ text, url }: IndexFile): IndexEntry[] | undefined {
  const documents = parseJsonBody(SearchIndexSchema, text)?.flatMap((part) => part.documents) ?? [];
  const rows = documents.map(({ u, t, s }) => (s ? { href: u, title: s, text: t } : { href: u, title: t }));
  return splitLongEntries(resolveEntries(rows, url));
}

export const docusaurus: IndexReader = {
  name: 'Docusaurus',
  locateIndex(page) {
    if (!page.hasGenerator(/^Docusaurus/)) return undefined;
    const scriptSource = page.listTags('script').find(({ src }) => src?.includes('assets/js/'))?.src ?? '/';
    const basePath = URL.parse(scriptSource.replace(/assets\/js\/.*/, ''), page.url.href)?.pathname ?? '/';
    // The latest version has no directory of its own, and the unreleased one is in `next`.
    const version = page.findMetaContent('docusaurus_version')?.replace(/^current$/, 'next');
    const [versionRoot] =
      (version && new RegExp(`^.*?/${RegExp.escape(version)}/`).exec(`${page.url.pathname}/`)) || [];
    const hasLocalSearch = page.html.includes('navbar__search searchBarContainer');
    return {
      ...(versionRoot ? { root: versionRoot } : { basePath }),
      indexUrl: hasLocalSearch ? `${versionRoot ?? basePath}search-index.json` : undefined,
    };
  },
  async loadIndex(source) {
    const { indexUrl } = source.location;
    const entries = indexUrl ? await source.loadFile(indexUrl, parseSearchIndex) : undefined;
    return entries && { entries, hasFullText: true };
  },
};
