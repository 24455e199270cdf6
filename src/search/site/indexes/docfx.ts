import * as v from 'valibot';
import { OptionalStringSchema, parseJsonBody } from '../../../net/json.ts';
import { type IndexEntry, type IndexFile, type IndexReader, resolveEntries, splitLongEntries } from './index-reader.ts';

/** A page's whole text is in `keywords`, or in newer versions in `summary`. */
const SearchIndexSchema = v.record(
  v.string(),
  v.object({
    href: v.string(),
    title: OptionalStringSchema,
    keywords: OptionalStringSchema,
    summary: OptionalStringSchema,
  }),
);

function parseSearchIndex({ text, url }: IndexFile): IndexEntry[] | undefined {
  const pages = Object.values(parseJsonBody(SearchIndexSchema, text) ?? {});
  const rows = pages.map(({ href, title, keywords, summary }) => ({ href, title, text: `${keywords} ${summary}` }));
  return splitLongEntries(resolveEntries(rows, url));
}

export const docfx: IndexReader = {
  name: 'DocFX',
  locateIndex(page) {
    const root = page.findMetaContent('docfx:rel');
    return root === undefined ? undefined : { root: root || './' };
  },
  async loadIndex(source) {
    const entries = await source.loadFile('index.json', parseSearchIndex);
    return entries && { entries, hasFullText: true };
  },
};
