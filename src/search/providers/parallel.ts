import * as v from 'valibot';
import { createSuccess } from '../../core/result.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { parseDate } from '../../text/parse-date.ts';
import { fitQueryToLimit } from '../query.ts';
import type { HttpProvider } from '../types.ts';
import { buildMcpToolRequest, parseMcpToolResponse } from './mcp-client.ts';

const HitSchema = v.object({
  url: v.string(),
  title: OptionalStringSchema,
  publish_date: OptionalStringSchema,
  excerpts: v.fallback(v.array(v.string()), []),
});
const ResponseSchema = v.object({ results: createLenientArraySchema(HitSchema) });

export const parallelProvider: HttpProvider = {
  buildRequests({ query, allowedDomains }) {
    // The keyless API has no domain filter, but interprets the objective as natural language.
    const domainHint =
      allowedDomains.length > 0 ? `\nUse only pages from ${allowedDomains.slice(0, 10).join(', ')}.` : '';
    // session_id is omitted, because it would link a user's searches.
    const args = { objective: query + domainHint, search_queries: [fitQueryToLimit(query, { maxChars: 200 })] };
    return [buildMcpToolRequest('https://search.parallel.ai/mcp', 'web_search', args)];
  },

  parseResponse(response) {
    const result = parseMcpToolResponse(response, 'Parallel');
    if (!result.ok) return result;
    const structuredBody = v.safeParse(ResponseSchema, result.value.structuredContent);
    const body = structuredBody.success
      ? structuredBody.output
      : parseJsonBody(ResponseSchema, result.value.texts[0] ?? '');
    if (!body) return createUnexpectedResponseFailure(response, 'Parallel');
    const hits = body.results.map(({ url, title, publish_date, excerpts }) => ({
      title,
      url,
      snippet: excerpts.join(' … '),
      published: parseDate(publish_date),
    }));
    return createSuccess({ hits });
  },
};
