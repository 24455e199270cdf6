import * as v from 'valibot';
import { stripHtmlTags } from '../../../fetch/html-elements.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../../net/json.ts';
import { type IndexEntry, type IndexFile, type IndexReader, resolveEntries, splitLongEntries } from './index-reader.ts';

const SearchIndexSchema = v.object({
  docs: createLenientArraySchema(
    v.object({ location: v.string(), title: OptionalStringSchema, text: OptionalStringSchema }),
  ),
});
/** Material's `__config`, or the variable of the other themes. */
const BASE_URL = /id="?__config"?[^<>]*>[^<]{0,2000}?"base": ?"([^"]*)"|\bbase_url ?= ?["']([^"']*)["']/;

function parseSearchIndex({ text, url }: IndexFile): IndexEntry[] | undefined {
  const docs = parseJsonBody(SearchIndexSchema, text)?.docs ?? [];
  const rows = Map.groupBy(docs, ({ location }) => location.split('#')[0])
    .values()
    .flatMap(([page, ...sections]) => {
      // The built-in plugin stores each page whole, and again by section.
      const isRepeated = sections.length > 0 && page?.text.includes(sections.at(-1)?.text.slice(0, 80) || '\0');
      return [...(page ? [{ ...page, text: isRepeated ? page.text.slice(0, 500) : page.text }] : []), ...sections].map(
        (doc) => ({
          href: doc.location,
          title: stripHtmlTags(doc === page ? doc.title : `${page?.title} ${doc.title}`),
          text: /<\/(?:p|code|li)>/.test(doc.text) ? stripHtmlTags(doc.text.replaceAll('<', ' <')) : doc.text,
        }),
      );
    });
  return splitLongEntries(resolveEntries(rows, new URL('../', url)));
}

export const mkdocs: IndexReader = {
  name: 'MkDocs',
  locateIndex(page) {
    const [, materialBase, base] = BASE_URL.exec(page.html) ?? [];
    const searchScript = page.listTags('script').find(({ src = '' }) => /(?:^|\/)search\/main\.js/.test(src))?.src;
    const isMkDocs =
      materialBase !== undefined ||
      searchScript ||
      page.hasGenerator(/^(?:mkdocs|zensical)/) ||
      page.html.includes('MkDocs version');
    if (!isMkDocs) return undefined;
    const root = materialBase ?? searchScript?.replace(/search\/main\.js.*/, '') ?? base;
    return { root: root === '' ? './' : root };
  },
  async loadIndex(source) {
    const entries = await source.loadFile('search/search_index.json', parseSearchIndex);
    return entries && { entries, hasFullText: true };
  },
};
