import type { CallContext } from '../../core/call-context.ts';
import { createFailure, type Result } from '../../core/result.ts';
import { stripSectionFragment } from '../../core/url.ts';
import { stripUrlCredentials } from '../../core/url-credentials.ts';
import { getRedirectTarget } from '../../net/http-status.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { requestDocument } from '../send-request.ts';
import type { ReadPage, ReadRequest } from './reader.ts';

const PREFER_MARKDOWN = 'text/markdown, text/html;q=0.9, */*;q=0.8';
const PREFER_HTML = 'text/html, */*;q=0.8';

/** Checks `Content-Range` too, because some servers send a complete body with status 206. */
function isPartialResponse({ status, headers }: HttpResponse): boolean {
  const [, firstByte, lastByte, totalBytes] = headers['content-range']?.match(/(\d+)-(\d+)\/(\d+)/) ?? [];
  return status === 206 && Number(lastByte) - Number(firstByte) + 1 < Number(totalBytes);
}

/** Sends a conditional request that prefers markdown, and repeats it without either feature if that misleads the server. */
async function negotiateContent(
  { url, headers: callerHeaders, checkRedirect, validators, cookieJar }: ReadRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<HttpResponse>> {
  const shouldFollowRedirect = (target: URL, response: HttpResponse): boolean => !checkRedirect(target, response);
  const sendGet = (headers: Record<string, string>): Promise<Result<HttpResponse>> =>
    requestDocument({ url, kind: 'page', shouldFollowRedirect, headers, callerHeaders, cookieJar }, runtime, call);
  let response = await sendGet({
    accept: PREFER_MARKDOWN,
    ...(validators?.etag && { 'if-none-match': validators.etag }),
    ...(validators?.lastModified && { 'if-modified-since': validators.lastModified }),
  });
  // If the URL now redirects to a different page, its 304 does not validate the cached one.
  const notModifiedUrl =
    response.ok && response.value.status === 304 && stripUrlCredentials(stripSectionFragment(response.value.url).href);
  if (validators && notModifiedUrl && notModifiedUrl !== validators.finalUrl) {
    response = await sendGet({ accept: PREFER_MARKDOWN });
  }
  if (!response.ok) return response;
  if (isPartialResponse(response.value) && !callerHeaders.range) {
    return createFailure('bad_reply', `${response.value.url.host} returned a partial response (HTTP 206).`);
  }
  // Some servers look for a markdown file if `Accept` prefers one, and report the page as missing if there is none.
  if (![404, 406].includes(response.value.status) || callerHeaders.accept) return response;
  const htmlResponse = await sendGet({ accept: PREFER_HTML });
  return htmlResponse.ok || htmlResponse.reason === 'proxy' ? htmlResponse : response;
}

/** Reads the page with a plain HTTP request. */
export const readDirectly: ReadPage = async (request, runtime, call) => {
  const response = await negotiateContent(request, runtime, call);
  // `HttpClient` returns a redirect response only if `checkRedirect` rejected its target.
  const rejectedTarget = response.ok && getRedirectTarget(response.value);
  return (rejectedTarget && request.checkRedirect(rejectedTarget)) || response;
};
