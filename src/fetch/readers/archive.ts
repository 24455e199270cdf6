import * as v from 'valibot';
import type { CallContext } from '../../core/call-context.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../../core/result.ts';
import { setQueryParameters, stripTrackingParameters } from '../../core/url.ts';
import { createThrottleFailure, getStatusFailure, MINUTE_MS, parseRetryAfterMs } from '../../net/http-status.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { Runtime } from '../../runtime.ts';
import { isChallengeResponse } from '../classify/classify-response.ts';
import { requestDocument } from '../send-request.ts';
import { parseApiResponse, parseReportedUrl } from './api-response.ts';
import type { RawPage, ReadPage } from './reader.ts';

const ARCHIVE_HOST = 'web.archive.org';
const SERVICE_NAME = 'The Wayback Machine';
const NEXT_STEP = 'Use another source.';
/** More than one, because a bot challenge is often captured with status 200. */
const MAX_OLDER_CAPTURES = 3;
const OLDER_CAPTURE_MESSAGE = 'The newest capture is an error, a redirect or a bot challenge, so this is an older one.';

type Capture = RawPage & { archivedAt: string };

const formatTimestamp = (isoTime: string): string => isoTime.replace(/\D/g, '').slice(0, 14);

/** Detects the archive's own 429, as opposed to a captured one. Another request within a minute extends the ban. */
function parseArchiveRateLimit(response: HttpResponse): Failure | undefined {
  if (response.status !== 429 || response.headers['memento-datetime']) return undefined;
  const cooldownMs = Math.max(MINUTE_MS, parseRetryAfterMs(response) ?? 0);
  return createThrottleFailure('rate_limited', `${SERVICE_NAME}'s rate limit was exceeded.`, cooldownMs);
}

function requestArchive(url: URL, runtime: Runtime, call: CallContext): Promise<Result<HttpResponse>> {
  return requestDocument(
    {
      url,
      kind: 'service',
      shouldFollowRedirect: (target) => target.hostname === ARCHIVE_HOST,
      parseError: parseArchiveRateLimit,
      // 429 is excluded, because a captured 429 is replayed on every retry.
      retryStatuses: [502, 503, 504],
    },
    runtime,
    call,
  );
}

/** Returns the capture nearest to `timestamp`, with whatever status the site had then. */
async function fetchCapture(
  url: URL,
  timestamp: string,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<Capture>> {
  // `id_` selects the original bytes, without the toolbar or rewritten links.
  const result = await requestArchive(
    new URL(`https://${ARCHIVE_HOST}/web/${timestamp}id_/${url.href}`),
    runtime,
    call,
  );
  if (!result.ok) return result;
  const response = result.value;
  const captureTimeMs = Date.parse(`${response.headers['memento-datetime']}`);
  if (Number.isNaN(captureTimeMs)) {
    if (response.status === 404)
      return createFailure('not_found', `${SERVICE_NAME} has no capture of this page.`, NEXT_STEP);
    return (
      getStatusFailure(response, SERVICE_NAME) ??
      createFailure('blocked', `${SERVICE_NAME} excludes this page.`, NEXT_STEP)
    );
  }
  const capturedUrl = (response.url.pathname + response.url.search).replace(/^\/web\/\w+\//, '');
  const archivedAt = new Date(captureTimeMs).toISOString();
  return createSuccess({ ...response, url: parseReportedUrl(capturedUrl, url), isPrivate: false, archivedAt });
}

/** Lists the timestamps of the latest captures with status 200, newest first. */
async function fetchCaptureTimestamps(url: URL, runtime: Runtime, call: CallContext): Promise<Result<string[]>> {
  const indexUrl = setQueryParameters(`https://${ARCHIVE_HOST}/cdx/search/cdx`, {
    url: url.href.replace(/#.*/s, ''),
    output: 'json',
    filter: 'statuscode:200',
    limit: -(MAX_OLDER_CAPTURES + 1),
  });
  const response = await requestArchive(indexUrl, runtime, call);
  const table = parseApiResponse(response, v.array(v.array(v.string())), `${SERVICE_NAME}'s index`);
  if (!table.ok) return table;
  const [columnNames = [], ...rows] = table.value;
  const timestamps = rows.map((row) => row[columnNames.indexOf('timestamp')] ?? '');
  return createSuccess(timestamps.filter((timestamp) => /^\d{14}$/.test(timestamp)).reverse());
}

function isCaptureUsable(capture: Capture, requestedUrl: URL): boolean {
  // Sites redirect a removed page to their home page.
  const isHomeRedirect = capture.url.pathname === '/' && !/^\/(index\.\w+)?$/.test(requestedUrl.pathname);
  return !getStatusFailure(capture) && !isHomeRedirect && !isChallengeResponse(capture);
}

/** Succeeds with undefined if none of the latest captures before `newest` is usable. */
async function findOlderCapture(
  url: URL,
  newest: Capture,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<Capture | undefined>> {
  const timestamps = await fetchCaptureTimestamps(url, runtime, call);
  if (!timestamps.ok) return timestamps;
  const otherTimestamps = timestamps.value.filter((timestamp) => timestamp !== formatTimestamp(newest.archivedAt));
  for (const timestamp of otherTimestamps.slice(0, MAX_OLDER_CAPTURES)) {
    const capture = await fetchCapture(url, timestamp, runtime, call);
    if (capture.ok ? isCaptureUsable(capture.value, url) : capture.reason !== 'not_found') return capture;
  }
  return createSuccess(undefined);
}

/** Reads the newest Wayback Machine capture that has the page's content. */
export const readFromArchive: ReadPage = async (request, runtime, call) => {
  const url = stripTrackingParameters(request.url);
  const newest = await fetchCapture(url, formatTimestamp(new Date().toISOString()), runtime, call);
  if (!newest.ok || isCaptureUsable(newest.value, url)) return newest;
  const older = await findOlderCapture(url, newest.value, runtime, call);
  if (older.ok && older.value)
    return createSuccess({ ...older.value, notices: [{ kind: 'info', message: OLDER_CAPTURE_MESSAGE }] });
  const capturedFailure = getStatusFailure(newest.value, `In the Wayback Machine's newest capture, ${url.host}`);
  if (!capturedFailure) return newest;
  // While the index is unavailable, a captured 404 does not show that there is no capture of the content.
  const isInconclusive = !older.ok && (capturedFailure.reason === 'not_found' || older.reason === 'proxy');
  return isInconclusive
    ? { ...older, message: `${capturedFailure.message} ${older.message}` }
    : { ...capturedFailure, next: NEXT_STEP };
};
