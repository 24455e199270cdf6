import * as v from 'valibot';
import { createFailure } from '../../core/result.ts';
import { TAVILY_QUOTA } from '../../services/api-quotas.ts';
import { buildTavilyRequest, parseTavilyError } from '../../services/tavily.ts';
import { sendFetchRequest } from '../send-request.ts';
import { createTextPage, parseApiResponse } from './api-response.ts';
import type { ReadPage } from './reader.ts';

const ResponseSchema = v.object({
  results: v.array(v.object({ title: v.nullish(v.string()), raw_content: v.nullish(v.string()) })),
});

export const readWithTavily: ReadPage = async ({ url }, runtime, call) => {
  const request = buildTavilyRequest('extract', { urls: [url.href], format: 'markdown' }, runtime.config);
  const response = await sendFetchRequest(
    { ...request, apiQuota: TAVILY_QUOTA, parseError: parseTavilyError },
    runtime,
    call,
  );
  const body = parseApiResponse(response, ResponseSchema, 'Tavily');
  if (!body.ok) return body;
  const [page] = body.value.results;
  if (!page?.raw_content) return createFailure('bad_reply', `Tavily could not read the page at ${url.host}.`);
  return createTextPage(url, 'markdown', page.raw_content, { metadata: { title: page.title } });
};
