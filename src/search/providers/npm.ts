import * as v from 'valibot';
import { createFailure, createSuccess } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { resolveNpmRegistry } from '../../services/npm.ts';
import { parseDate } from '../../text/parse-date.ts';
import { fitQueryToLimit } from '../query.ts';
import type { HttpProvider } from '../types.ts';

const LinksSchema = v.object({ npm: OptionalStringSchema, repository: OptionalStringSchema });
const HitSchema = v.object({
  package: v.object({
    name: v.string(),
    version: OptionalStringSchema,
    description: OptionalStringSchema,
    date: OptionalStringSchema,
    links: v.fallback(LinksSchema, { npm: '', repository: '' }),
  }),
  downloads: v.fallback(v.optional(v.object({ weekly: v.number() })), undefined),
});
const ResponseSchema = v.object({ objects: createLenientArraySchema(HitSchema) });
const REGISTRY_ADVICE = "If npm's configured registry has no anonymous search, ask the user to set npm.registry.";

export const npmProvider: HttpProvider = {
  buildRequests({ query, hitCount }, config) {
    const sentQuery = fitQueryToLimit(query, { maxChars: 64, requiresAllWords: true });
    const registry = resolveNpmRegistry(config);
    const url = setQueryParameters(new URL('-/v1/search', registry.url), { text: sentQuery, size: hitCount });
    return sentQuery.length < 2 ? [] : [{ url, sentQuery, kind: registry.kind }];
  },

  parseResponse(response) {
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (response.status === 401)
      return createFailure('auth', 'The npm registry requires credentials.', REGISTRY_ADVICE);
    if (!body) return createUnexpectedResponseFailure(response, 'The npm registry', REGISTRY_ADVICE);
    const hits = body.objects.map(({ package: { name, version, description, date, links }, downloads }) => ({
      title: name,
      url: links.npm || new URL(`../../${name.replace('/', '%2F')}`, response.url).href,
      snippet: description,
      published: parseDate(date),
      details: {
        version: version || 'not recorded',
        ...(downloads && { weeklyDownloads: downloads.weekly }),
        ...(links.repository && { repository: links.repository }),
      },
    }));
    return createSuccess({ hits });
  },
};
