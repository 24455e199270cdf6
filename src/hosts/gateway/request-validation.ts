import type { IncomingMessage } from 'node:http';
import { isJSONRPCRequest } from '@modelcontextprotocol/server';
import { getBareHostname } from '../../config/normalize.ts';
import type { Config } from '../../config/settings.ts';
import { listCanceledIds } from './cancellation.ts';
import { HttpError } from './http-errors.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];
/** Fits the longest `answer` that `web_verify` accepts, with every character escaped. */
export const MAX_REQUEST_BYTES = 2 * 1024 * 1024;

/** Returns the hostname of `origin`, or an empty string if it is invalid or has credentials, a path or a query. */
function parseOriginHostname(origin: string): string {
  const url = /^https?:\/\/[^/\\?#@]+$/i.test(origin) && URL.parse(origin);
  return url ? getBareHostname(url) : '';
}

/** Rejects requests that a web page could send: under its own hostname (DNS rebinding) or from its own origin. */
export function validateHostAndOrigin({ headers, socket }: IncomingMessage, config: Config): void {
  // A load balancer's health check sends the IP address that it connected to as `Host`.
  const localAddress = socket.localAddress?.replace(/^::ffff:/, '');
  const allowedHosts = [...LOOPBACK_NAMES, ...(config['gateway.hosts'] ?? []), localAddress];
  const advice = "header is not allowed. The gateway's operator can add the hostname to gateway.hosts.";
  // An HTTP/1.0 health check may omit `Host`. A browser always sends it.
  if (!allowedHosts.includes(parseOriginHostname(`http://${headers.host ?? 'localhost'}`)))
    throw new HttpError('host', `The Host ${advice}`);
  if (headers.origin !== undefined && !allowedHosts.includes(parseOriginHostname(headers.origin))) {
    throw new HttpError('origin', `The Origin ${advice}`);
  }
}

export async function readJsonBody(request: IncomingMessage): Promise<unknown> {
  const createTooLargeError = (): HttpError =>
    new HttpError('too_large', `A request may have at most ${MAX_REQUEST_BYTES} bytes.`);
  if (Number(request.headers['content-length']) > MAX_REQUEST_BYTES) throw createTooLargeError();
  const body = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let byteCount = 0;
    request.on('data', (chunk: Buffer) => {
      const wasWithinLimit = byteCount <= MAX_REQUEST_BYTES;
      byteCount += chunk.length;
      if (byteCount <= MAX_REQUEST_BYTES) chunks.push(chunk);
      else if (wasWithinLimit) reject(createTooLargeError());
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new HttpError('bad_json', 'The request body is incomplete.')));
  });
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw new HttpError('bad_json', 'The request body is not valid JSON.');
  }
}

/**
 * Removes the requests that `batch` itself cancels, and rejects duplicate ids. The SDK ends the response once every id
 * has a result: a canceled request never gets one, and of two requests with one id only the first would.
 */
export function removeCanceledRequests(batch: unknown[]): unknown[] {
  const ids = batch.filter(isJSONRPCRequest).map(({ id }) => id);
  if (new Set(ids).size < ids.length) throw new HttpError('bad_batch', 'Each request in a batch needs a unique id.');
  const canceledIds = listCanceledIds(batch);
  return batch.filter((message) => !(isJSONRPCRequest(message) && canceledIds.includes(message.id)));
}
