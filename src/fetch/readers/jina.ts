import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import { createFailure, type Failure, type Result } from '../../core/result.ts';
import { createThrottleFailure, getServiceFailure, MINUTE_MS } from '../../net/http-status.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { parseDate } from '../../text/parse-date.ts';
import { CHALLENGE_TOPIC_PATTERN, isFullSentence, splitIntoStatements } from '../classify/visible-text.ts';
import { sendFetchRequest } from '../send-request.ts';
import { createTextPage, parseReportedUrl } from './api-response.ts';
import type { RawPage, ReadPage } from './reader.ts';

const ENDPOINT = 'https://r.jina.ai/';
const CACHED_COPY_NOTICE: Notice = {
  kind: 'failed',
  message: 'Jina Reader returned its cached copy, which may be up to 7 days old. Fetch the page again later.',
};
const NOTICES_BY_WARNING: [RegExp, Notice][] = [
  [/^Warning: .*cached snapshot/m, CACHED_COPY_NOTICE],
  [
    /^Warning: .*not yet fully loaded/m,
    { kind: 'failed', message: 'Jina Reader read the page before it had loaded. Fetch the page again later.' },
  ],
];

/** Jina's 401 and 402 concern the caller's network, and must not be reported as a page that requires a login. */
function parseJinaError({ status }: HttpResponse): Failure | undefined {
  if (status !== 401 && status !== 402) return undefined;
  const next = 'Use another source, or ask the user to list another reader in readers.';
  return createThrottleFailure('blocked', 'Jina Reader requires an account for this network.', 5 * MINUTE_MS, next);
}

/** Parses Jina's plain-text format: `Name: value` lines, then `Markdown Content:` and the page. */
function parseJinaResponse(text: string, url: URL): Result<RawPage> {
  const separator = /^Markdown Content:\r?\n?/m.exec(text);
  if (!separator) return createFailure('bad_reply', 'The response of Jina Reader has no "Markdown Content:" line.');
  const preamble = text.slice(0, separator.index);
  const getField = (name: string): string | undefined => preamble.match(new RegExp(`^${name}: (.*)`, 'm'))?.[1]?.trim();
  const markdown = text.slice(separator.index + separator[0].length);
  // Jina gives this warning for every short page whose HTML contains "captcha", such as one with a contact form.
  if (
    /^Warning: .*requiring CAPTCHA/m.test(preamble) &&
    (CHALLENGE_TOPIC_PATTERN.test(markdown) || !splitIntoStatements(markdown).some(isFullSentence))
  ) {
    return createFailure('blocked', `${url.host} responded to Jina Reader with a bot challenge.`);
  }
  // Jina returns content for an error page too, and reports the status only in a warning.
  const status = Number(preamble.match(/^Warning: Target URL returned error (\d{3})/m)?.[1] ?? 200);
  // For an undated page Jina reports the Last-Modified header, which is recognizable by its HTTP date format.
  const published = parseDate(getField('Published Time')?.replace(/^\w{3}, .* GMT$/, ''));
  const finalUrl = parseReportedUrl(getField('URL Source'), url);
  const metadata = { title: getField('Title'), published };
  const notices = NOTICES_BY_WARNING.filter(([pattern]) => pattern.test(preamble)).map(([, notice]) => notice);
  return createTextPage(finalUrl, 'markdown', markdown, { status, metadata, notices });
}

async function requestPage(url: URL, noCache: boolean, runtime: Runtime, call: CallContext): Promise<Result<RawPage>> {
  const headers = { accept: 'text/plain', ...(noCache && { 'x-no-cache': 'true' }) };
  // A request path cannot contain a fragment, so such a URL is sent as a form.
  const request = url.hash
    ? {
        url: new URL(ENDPOINT),
        headers: { ...headers, 'content-type': 'application/x-www-form-urlencoded' },
        body: `${new URLSearchParams({ url: url.href })}`,
      }
    : { url: new URL(ENDPOINT + url.href), headers };
  const response = await sendFetchRequest({ ...request, kind: 'service', parseError: parseJinaError }, runtime, call);
  if (!response.ok) return response;
  return getServiceFailure(response.value, 'Jina Reader') ?? parseJinaResponse(response.value.body.toString(), url);
}

export const readWithJina: ReadPage = async ({ url, noCache = false }, runtime, call) => {
  const page = await requestPage(url, noCache, runtime, call);
  if (noCache || !page.ok || !page.value.notices?.includes(CACHED_COPY_NOTICE)) return page;
  const freshPage = await requestPage(url, true, runtime, call);
  return freshPage.ok ? freshPage : page;
};
