import * as v from 'valibot';
import { createFailure, createSuccess } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { parseDate } from '../../text/parse-date.ts';
import { fitQueryToLimit } from '../query.ts';
import type { HttpProvider } from '../types.ts';
import { convertSnippetHtmlToText } from './html-parsing.ts';
import { parseLocaleSetting } from './request-parameters.ts';

const HitSchema = v.object({ title: v.string(), snippet: OptionalStringSchema, timestamp: OptionalStringSchema });
const ResponseSchema = v.union([
  v.object({ error: v.object({ code: OptionalStringSchema }) }),
  v.object({ query: v.object({ search: createLenientArraySchema(HitSchema) }) }),
]);
const CONTACT_ADVICE =
  'Wait a minute. Wikipedia allows 20 times as many requests once the user sets contact (LOOKGLASS_CONTACT).';

/** Uses the same encoding as Wikipedia's own links, so that each article has one source id. */
const encodeArticleTitle = (title: string): string =>
  encodeURIComponent(title.replaceAll(' ', '_').replace(/\p{Cs}/gu, ''))
    .replace(/%(2[4CF]|3[AB]|40)/g, decodeURIComponent)
    .replaceAll("'", '%27');

export const wikipediaProvider: HttpProvider = {
  buildRequests({ query, hitCount }, config) {
    const language = parseLocaleSetting(config)?.language.replace(/^nb$/, 'no') ?? 'en';
    const sentQuery = fitQueryToLimit(query, { maxChars: 250, requiresAllWords: true });
    const parameters = { action: 'query', list: 'search', srsearch: sentQuery, srlimit: hitCount, format: 'json' };
    const url = setQueryParameters(`https://${language}.wikipedia.org/w/api.php`, parameters);
    return [{ url, sentQuery, kind: 'service' }];
  },

  parseResponse(response, _request, config) {
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (!body) {
      const failure = createUnexpectedResponseFailure(response, 'Wikipedia');
      return [403, 429].includes(response.status) && !config.contact ? { ...failure, next: CONTACT_ADVICE } : failure;
    }
    if ('error' in body) {
      if (body.error.code === 'ratelimited')
        return createFailure('rate_limited', "Wikipedia's rate limit was exceeded.");
      return createFailure(
        'server_error',
        'Wikipedia reported an error.',
        'Try again with plain words, or use another source.',
      );
    }
    const hits = body.query.search.map(({ title, snippet, timestamp }) => ({
      title,
      url: `${response.url.origin}/wiki/${encodeArticleTitle(title)}`,
      snippet: convertSnippetHtmlToText(snippet),
      // The timestamp is that of the last edit, not of publication.
      published: null,
      details: { edited: parseDate(timestamp) ?? 'not recorded' },
    }));
    return createSuccess({ hits });
  },
};
