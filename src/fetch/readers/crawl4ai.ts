import * as v from 'valibot';
import { createFailure } from '../../core/result.ts';
import { buildEndpoint } from '../../net/endpoint.ts';
import { sendFetchRequest } from '../send-request.ts';
import { createTextPage, parseApiResponse, parseReportedUrl } from './api-response.ts';
import type { ReadPage } from './reader.ts';

/** A response contains the page as raw HTML, as cleaned HTML and in three markdown variants. */
const BODY_LIMIT_MULTIPLIER = 5;

const ResponseSchema = v.object({
  results: v.tuple([
    v.object({
      success: v.boolean(),
      error_message: v.nullish(v.string()),
      status_code: v.nullish(v.number()),
      redirected_status_code: v.nullish(v.number()),
      redirected_url: v.nullish(v.string()),
      html: v.nullish(v.string()),
      markdown: v.nullish(v.union([v.string(), v.object({ raw_markdown: v.string() })])),
      metadata: v.nullish(v.object({ title: v.nullish(v.string()) })),
    }),
  ]),
});

export const readWithCrawl4ai: ReadPage = async ({ url }, runtime, call) => {
  const { 'crawl4ai.url': baseUrl = '', 'crawl4ai.token': token, 'limits.body': maxBodyBytes } = runtime.config;
  const response = await sendFetchRequest(
    {
      ...buildEndpoint(baseUrl, 'crawl'),
      kind: 'configured',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ urls: [url.href] }),
      // Crawl4AI reports a failed page with status 500, and a retry would fail again.
      retryStatuses: [],
      getMaxBytes: () => maxBodyBytes * BODY_LIMIT_MULTIPLIER,
    },
    runtime,
    call,
  );
  if (!response.ok && response.reason === 'network') {
    return { ...response, next: 'Ask the user to check that Crawl4AI is running at crawl4ai.url.' };
  }
  const crawlFailure = createFailure('bad_reply', `Crawl4AI could not read the page at ${url.host}.`);
  if (response.ok && response.value.status === 500) return crawlFailure;
  if (response.ok && response.value.status === 401) {
    return createFailure(
      'auth',
      'The Crawl4AI server requires a valid token.',
      'Ask the user to check crawl4ai.token.',
    );
  }
  const body = parseApiResponse(response, ResponseSchema, 'Crawl4AI');
  if (!body.ok) return body;
  const [page] = body.value.results;
  // After a redirect, `status_code` is that of the first response.
  const reportedStatus = page.redirected_status_code ?? page.status_code ?? 200;
  const status = reportedStatus < 400 ? 200 : reportedStatus;
  if (!page.success && status === 200) {
    const isBlocked = /anti-bot/i.test(page.error_message ?? '');
    return isBlocked ? createFailure('blocked', `${url.host} blocked Crawl4AI.`) : crawlFailure;
  }
  const finalUrl = parseReportedUrl(page.redirected_url, url);
  const markdown = typeof page.markdown === 'string' ? page.markdown : (page.markdown?.raw_markdown ?? '');
  // HTML that is shorter than the markdown cannot be its complete source.
  if (page.html && page.html.length >= markdown.length) return createTextPage(finalUrl, 'html', page.html, { status });
  return createTextPage(finalUrl, 'markdown', markdown, { status, metadata: { title: page.metadata?.title } });
};
