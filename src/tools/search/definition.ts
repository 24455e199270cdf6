import { defineEnum, defineInteger, defineString } from '../../config/fields.ts';
import { defineDomainList } from '../../config/settings.ts';
import {
  FRESHNESS_PERIODS,
  SEARCH_DEPTHS,
  SEARCH_SOURCES,
  type SearchDepth,
  type SearchResult,
  type SearchSource,
} from '../../search/types.ts';
import { COMMON_FIELDS, type Tool } from '../tool.ts';
import { formatSearchResult, truncateSearchResult } from './format.ts';

const fields = {
  query: { ...defineString('Keywords, a question or an error message.', 2000), isRequired: true as const },
  site: defineString('Any URL in a docs site. Returns the answering passages of that site and version.', 8192),
  maxResults: { ...defineInteger('How many results.', 1, 50), default: 8, alias: 'n' },
  source: {
    ...defineEnum('Where to search. github takes qualifiers such as repo:owner/name and is:issue.', SEARCH_SOURCES),
    default: 'web' as SearchSource,
  },
  freshness: defineEnum('Only results from the last day, week, month or year.', FRESHNESS_PERIODS),
  depth: {
    ...defineEnum(
      "snippets: longer and reranked. full: also reads the top pages and returns each one's passages.",
      SEARCH_DEPTHS,
    ),
    default: 'links' as SearchDepth,
  },
  allowedDomains: defineDomainList('Only these domains and their subdomains.'),
  blockedDomains: defineDomainList('Never these domains.'),
  ...COMMON_FIELDS,
};

export const searchTool: Tool<typeof fields, SearchResult> = {
  name: 'web_search',
  command: 'search',
  title: 'Search the web',
  description:
    'Search the web, or one docs site with site. Each result has a source id to cite as [id] or to pass to web_fetch. "Could not look" is an outage, not evidence that nothing exists.',
  fields,
  examples: [
    '"undici keep-alive timeout"',
    '"when does write return false" --site nodejs.org/docs/latest-v22.x/api/',
    '"useEffect cleanup" -n 3 --allowed-domains react.dev --json',
    '"ECONNRESET repo:nodejs/undici is:open" --source github',
    '"node permission model" --depth full --freshness year',
  ],
  isOpenWorld: true,
  async run(input, runtime, call, hostLimit) {
    const result = await (await import('../../search/search.ts')).searchWeb({ ...input, hostLimit }, runtime, call);
    return hostLimit ? truncateSearchResult(result, hostLimit) : result;
  },
  formatResult: formatSearchResult,
};
