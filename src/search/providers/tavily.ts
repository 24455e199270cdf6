import * as v from 'valibot';
import { createSuccess } from '../../core/result.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { buildTavilyRequest, parseTavilyError } from '../../services/tavily.ts';
import { parseDate } from '../../text/parse-date.ts';
import { fitQueryToLimit } from '../query.ts';
import type { HttpProvider } from '../types.ts';

const HitSchema = v.object({
  url: v.string(),
  title: OptionalStringSchema,
  content: OptionalStringSchema,
  published_date: OptionalStringSchema,
});
const ResponseSchema = v.object({ results: createLenientArraySchema(HitSchema) });

export const tavilyProvider: HttpProvider = {
  buildRequests({ query, hitCount, freshness, allowedDomains, blockedDomains }, config) {
    const sentQuery = fitQueryToLimit(query, { maxChars: 400 });
    const body = {
      query: sentQuery,
      max_results: Math.min(20, hitCount),
      search_depth: 'basic',
      time_range: freshness,
      include_domains: allowedDomains.length > 0 ? allowedDomains : undefined,
      exclude_domains: blockedDomains.length > 0 ? blockedDomains : undefined,
    };
    return [{ ...buildTavilyRequest('search', body, config), sentQuery }];
  },

  parseResponse(response, _request, config) {
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (!body) {
      const next = config['tavily.url'] && 'Ask the user to check tavily.url.';
      return parseTavilyError(response, config) ?? createUnexpectedResponseFailure(response, 'Tavily', next);
    }
    const hits = body.results.map(({ url, title, content, published_date }) => ({
      title,
      url,
      snippet: content,
      published: parseDate(published_date),
    }));
    return createSuccess({ hits });
  },
};
