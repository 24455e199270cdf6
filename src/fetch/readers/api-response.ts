import type * as v from 'valibot';
import { createSuccess, type Result } from '../../core/result.ts';
import { createUnexpectedResponseFailure } from '../../net/http-status.ts';
import { parseJsonBody } from '../../net/json.ts';
import type { HttpResponse } from '../../net/types.ts';
import type { RawPage } from './reader.ts';

/** Validates the JSON body of a successful response against `schema`. Failure messages use `serviceName`. */
export function parseApiResponse<S extends v.GenericSchema>(
  response: Result<HttpResponse>,
  schema: S,
  serviceName: string,
): Result<v.InferOutput<S>> {
  if (!response.ok) return response;
  const body = response.value.status < 300 ? parseJsonBody(schema, response.value.body) : undefined;
  return body === undefined ? createUnexpectedResponseFailure(response.value, serviceName) : createSuccess(body);
}

/** Wraps the text that an API returned for the page at `url`. */
export function createTextPage(
  url: URL,
  format: 'markdown' | 'html',
  body: string,
  overrides: Partial<RawPage> = {},
): Result<RawPage> {
  const headers = { 'content-type': `text/${format}` };
  return createSuccess({ url, status: 200, headers, body, isPrivate: false, ...overrides });
}

/** Parses the final URL that a service reports. Returns `requestedUrl` if that is not a valid http(s) URL. */
export const parseReportedUrl = (reportedUrl: string | null | undefined, requestedUrl: URL): URL =>
  (reportedUrl && /^https?:/.test(reportedUrl) && URL.parse(reportedUrl)) || requestedUrl;
