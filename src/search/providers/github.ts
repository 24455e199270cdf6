import * as v from 'valibot';
import { createFailure, createSuccess } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { getGitHubResetMs, parseGitHubError } from '../../services/github.ts';
import { parseDate } from '../../text/parse-date.ts';
import { normalizeHitText } from '../hit-text.ts';
import { fitQueryToLimit } from '../query.ts';
import type { HttpProvider, ProviderHit } from '../types.ts';
import { restrictDateFilter } from './github-dates.ts';
import { getFreshnessStartDate } from './request-parameters.ts';

const COMMON_FIELDS = { html_url: v.string(), created_at: OptionalStringSchema };
const RepositorySchema = v.object({
  ...COMMON_FIELDS,
  full_name: v.string(),
  description: OptionalStringSchema,
  stargazers_count: v.nullish(v.number()),
  language: OptionalStringSchema,
  pushed_at: OptionalStringSchema,
  archived: v.nullish(v.boolean()),
});
const IssueSchema = v.object({
  ...COMMON_FIELDS,
  title: v.string(),
  body: OptionalStringSchema,
  state: v.string(),
  state_reason: OptionalStringSchema,
  comments: v.fallback(v.number(), 0),
  pull_request: v.nullish(v.object({ merged_at: OptionalStringSchema })),
});
const ResponseSchema = v.object({
  total_count: v.number(),
  incomplete_results: v.boolean(),
  items: createLenientArraySchema(v.union([RepositorySchema, IssueSchema])),
});

const PULL_REQUEST_QUALIFIERS =
  'is:(?:pr|pull-request|merged|unmerged|draft)\\b|type:pr\\b|(?:review|reviewed-by|review-requested|base|head|merged|draft|status):';
/** These apply to both issues and pull requests. */
const THREAD_QUALIFIERS =
  'is:(?:issue|open|closed|locked|unlocked)\\b|type:issue\\b|in:(?:title|body|comments)|(?:repo|state|reason|label|author|assignee|mentions|commenter|involves|milestone|comments|reactions|interactions|closed|updated|linked|no):';
const REPOSITORY_QUALIFIERS =
  'in:(?:name|description|readme|topics)|(?:stars|forks|fork|topic|topics|pushed|license|size|followers|template|mirror):';
const GENERIC_QUALIFIERS = '(?:is|in|user|org|language|created|archived|sort):';
/** GitHub rejects a query with more AND, OR and NOT operators. */
const MAX_OPERATORS = 5;

const buildQualifierPattern = (...prefixPatterns: string[]): RegExp =>
  new RegExp(`(?<![^\\s(])-?(?=${prefixPatterns.join('|')})[\\w-]+:(?:"[^"]*"|\\S)+`, 'g');

/** Parentheses around qualifiers, or OR next to one. Not used otherwise, because it turns repeated `repo:` into AND. */
function needsAdvancedSearch(query: string, qualifierPattern: RegExp): boolean {
  const structure = query.replace(qualifierPattern, (qualifier) => (qualifier.endsWith(')') ? '§)' : '§'));
  return /\([^()]*§|§\)|§ OR |\sOR \(*§|\([^()]*\sOR\s[^()]*\)/.test(
    structure.replace(/"[^"]*"/g, '""').replace(/\s+/g, ' '),
  );
}

/** Infers what to search from `qualifiers`. The issue endpoint takes one type, so issues and pull requests need two requests. */
function selectSearchTypes(qualifiers: string): ('repositories' | 'is:issue' | 'is:pull-request')[] {
  const positiveQualifiers = qualifiers
    .replace(/(?<!\S)-(?:is|type):(issue|pr|pull-request)\b/g, (_match, type) =>
      type === 'issue' ? 'is:pr' : 'is:issue',
    )
    .replace(/(?<!\S)-is:\S+/g, 'state:any');
  const hasQualifier = (prefixPattern: string): boolean =>
    buildQualifierPattern(prefixPattern).test(positiveQualifiers);
  if (hasQualifier('(?:is|type):issue\\b')) return ['is:issue'];
  if (hasQualifier(PULL_REQUEST_QUALIFIERS)) return ['is:pull-request'];
  if (hasQualifier(REPOSITORY_QUALIFIERS)) return ['repositories'];
  return hasQualifier(THREAD_QUALIFIERS) ? ['is:issue', 'is:pull-request'] : ['repositories', 'is:issue'];
}

function convertItemToHit(item: v.InferOutput<typeof ResponseSchema>['items'][number]): ProviderHit {
  const commonFields = { url: item.html_url, published: parseDate(item.created_at) };
  if ('full_name' in item) {
    const { stargazers_count: stars, language, archived } = item;
    const pushed = parseDate(item.pushed_at);
    const details = {
      kind: 'repository',
      stars: stars ?? 'not recorded',
      ...(language && { language }),
      ...(pushed && { pushed }),
      ...(archived && { archived }),
    };
    return { title: item.full_name, ...commonFields, snippet: item.description, details };
  }
  const stateSuffix = item.state_reason === 'not_planned' ? ' as not planned' : '';
  const state = item.pull_request?.merged_at ? 'merged' : item.state + stateSuffix;
  const details = { kind: item.pull_request ? 'pull request' : 'issue', state, comments: item.comments };
  return { title: item.title, ...commonFields, snippet: item.body, details };
}

export const gitHubProvider: HttpProvider = {
  buildRequests({ query, hitCount, freshness }, { 'github.token': token }) {
    const qualifierPattern = buildQualifierPattern(
      PULL_REQUEST_QUALIFIERS,
      THREAD_QUALIFIERS,
      REPOSITORY_QUALIFIERS,
      GENERIC_QUALIFIERS,
    );
    const qualifiers = query.match(qualifierPattern)?.join(' ') ?? '';
    const freeText = query.replace(qualifierPattern, '');
    const startDate = freshness && getFreshnessStartDate(freshness).toISOString().slice(0, 10);
    const headers = { accept: 'application/vnd.github+json', ...(token && { authorization: `Bearer ${token}` }) };
    return selectSearchTypes(qualifiers).map((searchType) => {
      const isRepositorySearch = searchType === 'repositories';
      const typeQualifier =
        isRepositorySearch || /(?<![^\s(])is:(issue|pr|pull-request)\b/.test(qualifiers) ? '' : searchType;
      const isAdvanced = !isRepositorySearch && needsAdvancedSearch(query, qualifierPattern);
      const dateField = isRepositorySearch ? 'pushed' : 'updated';
      const dateFilterPattern = new RegExp(`(?<=(?:^|\\s)${dateField}:)\\S+`, 'g');
      const hasOwnDateFilter = !isAdvanced && query.search(dateFilterPattern) >= 0;
      const dateQualifier = startDate && !hasOwnDateFilter ? `${dateField}:>=${startDate}` : '';
      const suffix = normalizeHitText(`${typeQualifier} ${dateQualifier}`);
      const maxChars = Math.max(64, 254 - qualifiers.length - suffix.length);
      const fittedText = fitQueryToLimit(freeText, { maxChars, requiresAllWords: true });
      // A query that fits is not reordered, because the position of a qualifier relative to AND and OR matters.
      let fittedQuery = isAdvanced || fittedText === normalizeHitText(freeText) ? query : `${fittedText} ${qualifiers}`;
      // AND binds more tightly than OR, so the suffix would otherwise apply to the last alternative only.
      if (isAdvanced && suffix) fittedQuery = `(${fittedQuery})`;
      if (startDate && hasOwnDateFilter)
        fittedQuery = fittedQuery.replace(dateFilterPattern, (filter) => restrictDateFilter(filter, startDate));
      let operatorCount = 0;
      const sentQuery = normalizeHitText(`${fittedQuery} ${suffix}`).replace(/\b(AND|OR|NOT)\b/g, (operator) =>
        ++operatorCount > MAX_OPERATORS ? operator.toLowerCase() : operator,
      );
      const endpoint = `https://api.github.com/search/${isRepositorySearch ? 'repositories' : 'issues'}`;
      return {
        url: setQueryParameters(endpoint, {
          q: sentQuery,
          per_page: hitCount,
          advanced_search: isAdvanced ? 'true' : undefined,
        }),
        sentQuery,
        kind: 'service',
        headers,
      };
    });
  },

  parseResponse(response, _request, config) {
    if (response.status === 422) {
      const next =
        'Check the qualifiers. A repo:, org: or user: must exist, and be public or accessible with github.token.';
      return createFailure('unsupported', 'GitHub rejected the query as invalid.', next);
    }
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (!body) return parseGitHubError(response, config) ?? createUnexpectedResponseFailure(response, 'GitHub');
    const hits = body.items.map(convertItemToHit);
    const incompleteNote = body.incomplete_results ? "GitHub's search timed out before it was complete." : undefined;
    if (hits.length === 0 && incompleteNote)
      return createFailure('timeout', incompleteNote, 'Try again, or narrow the search with repo:.');
    if (hits.length === 0 && body.total_count > 0) return createUnexpectedResponseFailure(response, 'GitHub');
    return createSuccess({ hits, incompleteNote, cooldownMs: getGitHubResetMs(response) });
  },
};
