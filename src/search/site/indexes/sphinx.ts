import { inflateSync } from 'node:zlib';
import * as v from 'valibot';
import { stripHtmlTags } from '../../../fetch/html-elements.ts';
import { parseJsonBody } from '../../../net/json.ts';
import { toSitePath } from '../site-paths.ts';
import { type IndexEntry, type IndexFile, type IndexReader, resolveEntries } from './index-reader.ts';
import { convertLiteralToJson, sliceLiteral } from './js-literal.ts';
import { buildPostings, type Postings, scorePostings } from './postings.ts';

/** Not `v.record`, which drops keys such as `constructor`. */
const EntriesSchema = v.pipe(
  v.optional(v.unknown(), {}),
  v.transform(
    (value) => Object.entries(typeof value === 'object' && value !== null ? value : {}) as [string, unknown][],
  ),
);
const SearchIndexSchema = v.object({
  docnames: v.array(v.string()),
  titles: v.array(v.string()),
  terms: EntriesSchema,
  titleterms: EntriesSchema,
  alltitles: EntriesSchema,
  indexentries: EntriesSchema,
  objects: EntriesSchema,
});
const OPTIONS_SCRIPT = /_static\/(?:documentation_options|doctools)\.js/;

const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

function parseSearchIndex(
  { text, url }: IndexFile,
  pageSuffix: string,
): { entries: IndexEntry[]; postings: Postings } | undefined {
  const literal = sliceLiteral(text, '{', '}');
  // Before Sphinx 5 the keys are not quoted.
  const index = parseJsonBody(SearchIndexSchema, literal.startsWith('{"') ? literal : convertLiteralToJson(literal));
  if (!index) return undefined;
  const paths = index.docnames.map((name) => {
    const href = pageSuffix === '/' ? `${name}/`.replace(/(^|\/)index\/$/, '$1') : name + pageSuffix;
    return toSitePath(`./${href.replace(/[#?]/g, encodeURIComponent)}`, url) ?? '';
  });
  const titles = index.titles.map(stripHtmlTags);
  const entries: IndexEntry[] = [];
  const addEntry = (pageNumber: unknown, title: unknown, hasPageTitle = false): void => {
    const path = typeof pageNumber === 'number' && paths[pageNumber];
    if (path && typeof title === 'string')
      entries.push({ path, title, text: hasPageTitle ? (titles[pageNumber] ?? '') : '' });
  };
  for (const [pageNumber, title] of titles.entries()) addEntry(pageNumber, title);
  for (const [title, rows] of index.alltitles) for (const row of toArray(rows)) addEntry(toArray(row)[0], title, true);
  for (const [title, rows] of index.indexentries)
    if (!/\(.*\)$/.test(title)) for (const row of toArray(rows)) addEntry(toArray(row)[0], title);
  for (const [prefix, members] of index.objects) {
    // Rows are [page, type, priority, anchor, name]. Up to Sphinx 4.2 the name is a key instead.
    for (const [key, row] of Object.entries(members ?? {})) {
      const [pageNumber, , , , name = key] = toArray(row);
      addEntry(pageNumber, prefix && typeof name === 'string' ? `${prefix}.${name}` : name);
    }
  }
  const listPageNumbers = ([stem, pages]: [string, unknown]): [string, number[]] => [
    stem,
    toArray(pages).filter((page): page is number => typeof page === 'number' && Boolean(paths[page])),
  ];
  return {
    entries,
    postings: buildPostings(paths, index.terms.map(listPageNumbers), index.titleterms.map(listPageNumbers)),
  };
}

/** `objects.inv` has four header lines, and then zlib-compressed rows of `name domain:role priority uri title`. */
function parseInventory({ bytes, text, url, maxBytes }: IndexFile): IndexEntry[] | undefined {
  const header = /^# Sphinx inventory version 2\n(?:.*\n){3}/.exec(text)?.[0];
  if (!header) return undefined;
  let rows: string;
  try {
    rows = inflateSync(bytes.subarray(Buffer.byteLength(header)), { maxOutputLength: maxBytes }).toString();
  } catch {
    return undefined;
  }
  const matches = rows.matchAll(/^(.{1,300}?) \S{1,50}:\S{1,50} -?\d+ (\S*) (.*)$/gm);
  return resolveEntries(
    matches.map(([, title = '', href = '', text]) => ({ href: href.replace(/\$$/, title), title, text })),
    url,
  );
}

export const sphinx: IndexReader = {
  name: 'Sphinx',
  locateIndex(page) {
    const script = page.listTags('script').find(({ src = '' }) => OPTIONS_SCRIPT.test(src));
    if (!script?.src) return undefined;
    const root = page.listTags('html')[0]?.['data-content_root'] ?? script.src.replace(/_static\/.*/, '');
    // The dirhtml builder writes each page as a directory.
    const searchHref = page
      .listTags('link')
      .find(({ href = '' }) => /\b(?:search|genindex)(?:\.html|\/)$/.test(href))?.href;
    const hasHtmlLinks = (searchHref ? [searchHref] : page.linkPaths).some((href) => href.endsWith('.html'));
    return {
      root: root || './',
      pageSuffix: hasHtmlLinks || (!searchHref && page.linkPaths.length === 0) ? '.html' : '/',
    };
  },
  async loadIndex(source, query) {
    const { pageSuffix = '.html' } = source.location;
    const index = await source.loadFile('searchindex.js', (file) => parseSearchIndex(file, pageSuffix));
    if (index) return { entries: index.entries, pageScores: scorePostings(index.postings, query) };
    const entries = await source.loadFile('objects.inv', parseInventory);
    return entries && { entries };
  },
};
