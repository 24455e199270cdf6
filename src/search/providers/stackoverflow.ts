import * as v from 'valibot';
import { createSuccess } from '../../core/result.ts';
import { setQueryParameters } from '../../core/url.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { createLenientArraySchema, OptionalStringSchema, parseJsonBody } from '../../net/json.ts';
import { parseStackExchangeError } from '../../services/stack-exchange.ts';
import { parseDate } from '../../text/parse-date.ts';
import { fitQueryToLimit } from '../query.ts';
import type { HttpProvider, ProviderHit } from '../types.ts';
import { convertSnippetHtmlToText } from './html-parsing.ts';
import { getFreshnessStartDate } from './request-parameters.ts';

const NumberOrZeroSchema = v.fallback(v.number(), 0);
const QuestionSchema = v.object({
  title: v.string(),
  link: v.string(),
  body: OptionalStringSchema,
  score: NumberOrZeroSchema,
  answer_count: NumberOrZeroSchema,
  accepted_answer_id: v.nullish(v.number()),
  creation_date: NumberOrZeroSchema,
  tags: v.fallback(v.array(v.string()), []),
});
const ResponseSchema = v.object({ items: createLenientArraySchema(QuestionSchema), backoff: NumberOrZeroSchema });

const convertQuestionToHit = (question: v.InferOutput<typeof QuestionSchema>): ProviderHit => ({
  title: convertSnippetHtmlToText(question.title),
  url: question.link,
  snippet: convertSnippetHtmlToText(question.body),
  published: parseDate(question.creation_date || null),
  details: {
    score: question.score,
    answers: question.answer_count,
    accepted: Boolean(question.accepted_answer_id),
    ...(question.tags.length > 0 && { tags: question.tags.join(' ') }),
  },
});

export const stackOverflowProvider: HttpProvider = {
  buildRequests({ query, hitCount, freshness }, config) {
    const sentQuery = fitQueryToLimit(query, { maxChars: 240, requiresAllWords: true });
    const url = setQueryParameters('https://api.stackexchange.com/2.3/search/advanced', {
      site: 'stackoverflow',
      q: sentQuery,
      sort: 'relevance',
      order: 'desc',
      pagesize: hitCount,
      filter: 'withbody',
      fromdate: freshness && Math.floor(getFreshnessStartDate(freshness).getTime() / 1000),
      key: config['stackoverflow.key'],
    });
    // A throttling response can have status 502 or 503, so those are not retried.
    return [{ url, sentQuery, kind: 'service', retryStatuses: [500, 504] }];
  },

  parseResponse(response, _request, config) {
    const body = response.status === 200 ? parseJsonBody(ResponseSchema, response.body) : undefined;
    if (!body)
      return parseStackExchangeError(response, config) ?? createUnexpectedResponseFailure(response, 'Stack Overflow');
    return createSuccess({ hits: body.items.map(convertQuestionToHit), cooldownMs: body.backoff * 1000 });
  },
};
