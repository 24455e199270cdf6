import { defineBoolean, defineEnum, defineInteger, defineString } from '../../config/fields.ts';
import { defineHeadersField } from '../../config/headers-field.ts';
import { PAGE_SIZE_NAMES } from '../../config/settings.ts';
import { UsageError } from '../../core/result.ts';
import type { FetchResult } from '../../fetch/types.ts';
import { COMMON_FIELDS, type Tool } from '../tool.ts';
import { formatFetchResult } from './format.ts';

const fields = {
  url: {
    ...defineString(
      'A URL or a source id. #anchor or #Heading text selects that section. A package URL may add @VERSION, @A..B or @..latest (what changed) or #PATH. URL#A..B selects releases of a changelog page.',
    ),
    isRequired: true as const,
  },
  query: defineString('A question or keywords: return only the passages that answer it. Best for long pages.', 2_000),
  find: defineString('Exact text: return its matches in context, with their count.', 2_000),
  view: {
    ...defineEnum(
      'outline: headings with page numbers. whole: with boilerplate, or the raw source. links: every link.',
      ['main', 'outline', 'whole', 'links'],
    ),
    default: 'main' as const,
  },
  size: defineEnum('Characters per page: s 5,000, m 10,000 (default), l 25,000.', PAGE_SIZE_NAMES),
  page: { ...defineInteger('Which page of a long result.', 1), default: 1 },
  via: {
    ...defineEnum("browser: run the page's scripts. archive: the Wayback Machine's copy.", [
      'auto',
      'browser',
      'archive',
    ]),
    default: 'auto' as const,
  },
  header: {
    ...defineHeadersField('A request header, as "Name: value". The page is then private.'),
    alias: 'headers',
    isHiddenFromModels: true,
  },
  offset: { ...defineInteger('The character offset to start from.', 0), isHiddenFromModels: true },
  sameHost: { ...defineBoolean('Stop at a redirect to another host.'), isHiddenFromModels: true },
  ...COMMON_FIELDS,
};

/** Quotes, regular expressions or OR. `find` takes them literally, so "0 matches" would be misleading. */
const SEARCH_SYNTAX = /^["“].*["”]$|\||\.[*+]|\\[bdsw.]| OR /;

export const fetchTool: Tool<typeof fields, FetchResult> = {
  name: 'web_fetch',
  command: 'fetch',
  title: 'Read a web page',
  description:
    "Read a web page, PDF, Office file, OpenAPI spec, archive or image as exact markdown, with code and tables intact. For a library's docs at the version this project uses, give pkg:npm/NAME (or pypi, cargo, golang, maven) with a query. Cite it by its source id, as [id].",
  fields,
  examples: [
    'https://nodejs.org/api/stream.html',
    'nodejs.org/api/stream.html --query "how does backpressure work"',
    'pkg:npm/ky --query "how do I retry a POST"',
    'nodejs.org/api/stream.html --find highWaterMark',
    'nodejs.org/api/stream.html --size l --page 2',
  ],
  isOpenWorld: true,
  async run(input, runtime, call, hostLimit) {
    if (input.query !== undefined && input.find !== undefined) throw new UsageError('Specify query or find, not both.');
    const result = await (await import('../../fetch/fetch-page.ts')).fetchPage({ ...input, hostLimit }, runtime, call);
    if (result.status === 'found' || result.reason !== 'no_match' || !SEARCH_SYNTAX.test(input.find ?? ''))
      return result;
    return { ...result, next: `find takes one literal text, with no pattern, OR or quotation marks. ${result.next}` };
  },
  formatResult: formatFetchResult,
};
