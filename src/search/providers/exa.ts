import * as v from 'valibot';
import { createSuccess } from '../../core/result.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { parseDate } from '../../text/parse-date.ts';
import type { HttpProvider, ProviderHit } from '../types.ts';
import { buildMcpToolRequest, parseMcpToolResponse } from './mcp-client.ts';
import { getFreshnessStartDate } from './request-parameters.ts';

const ENDPOINT = 'https://mcp.exa.ai/mcp';
/** The only tool with filters. It returns JSON, and is exposed only if the URL names it. */
const ADVANCED_TOOL = 'web_search_advanced_exa';
const MAX_SNIPPET_CHARS = 1000;

const ResultSchema = v.object({
  url: v.string(),
  title: OptionalStringSchema,
  publishedDate: OptionalStringSchema,
  highlights: v.fallback(v.array(v.string()), []),
  text: OptionalStringSchema,
});
const AdvancedResponseSchema = v.object({ results: createLenientArraySchema(ResultSchema) });

/** Page text can contain `---`, so it separates blocks only when a title and a URL follow. */
const BLOCK_SEPARATOR = /\n\n---\n\n(?=Title: [^\n]*\nURL: )/;

function parseResultBlock(block: string): ProviderHit[] {
  const bodyLabel = block.match(/^(Highlights|Text):/m);
  const header = block.slice(0, bodyLabel?.index);
  const getField = (name: string): string => header.match(new RegExp(`^${name}: (?!N/A$)([^\\n]*)`, 'm'))?.[1] ?? '';
  if (!block.startsWith('Title: ') || !getField('URL')) return [];
  const snippet = block.slice(header.length + (bodyLabel?.[0].length ?? 0));
  return [{ title: getField('Title'), url: getField('URL'), snippet, published: parseDate(getField('Published')) }];
}

function convertResultToHit({
  title,
  url,
  publishedDate,
  highlights,
  text,
}: v.InferOutput<typeof ResultSchema>): ProviderHit {
  return { title, url, snippet: highlights.join('\n') || text, published: parseDate(publishedDate) };
}

export const exaProvider: HttpProvider = {
  buildRequests({ query, hitCount, freshness, allowedDomains, blockedDomains }) {
    if (!freshness && allowedDomains.length + blockedDomains.length === 0) {
      // The basic tool would strip category:WORD from the query.
      const text = query.replace(/\bcategory:/gi, 'category ');
      return [buildMcpToolRequest(ENDPOINT, 'web_search_exa', { query: text, objective: text, numResults: hitCount })];
    }
    const args = {
      query,
      numResults: hitCount,
      startPublishedDate: freshness && getFreshnessStartDate(freshness).toISOString().slice(0, 10),
      includeDomains: allowedDomains.length > 0 ? allowedDomains : undefined,
      excludeDomains: blockedDomains.length > 0 ? blockedDomains : undefined,
      enableHighlights: true,
      highlightsMaxCharacters: MAX_SNIPPET_CHARS,
      // Without this limit, each result has the page's whole text.
      textMaxCharacters: MAX_SNIPPET_CHARS,
    };
    return [buildMcpToolRequest(`${ENDPOINT}?tools=${ADVANCED_TOOL}`, ADVANCED_TOOL, args)];
  },

  parseResponse(response) {
    const result = parseMcpToolResponse(response, 'Exa');
    if (!result.ok) return result;
    const text = result.value.texts.join('\n\n---\n\n').trim();
    if (text.startsWith('No search results found.')) return createSuccess({ hits: [] });
    const advancedResponse = parseJsonBody(AdvancedResponseSchema, text);
    if (advancedResponse) return createSuccess({ hits: advancedResponse.results.map(convertResultToHit) });
    const hits = text.split(BLOCK_SEPARATOR).flatMap(parseResultBlock);
    return hits.length > 0 ? createSuccess({ hits }) : createUnexpectedResponseFailure(response, 'Exa');
  },
};
