import { unescape as percentDecode } from 'node:querystring';
import type { HttpRequest } from './types.ts';

/**
 * Builds the address of `operation` on a configured service.
 * @param baseUrl `http(s)://…` or `unix:SOCKET[:PATH]`. A trailing slash or operation name is ignored.
 */
export function buildEndpoint(baseUrl: string, operation: string): Pick<HttpRequest, 'url' | 'socketPath'> {
  // The socket path has at least two characters, so that a Windows drive letter is not parsed as the whole path.
  const [, socketPath, path = ''] = baseUrl.match(/^unix:(..?.*?)(?::(\/.*))?$/s) ?? [];
  const url = new URL(socketPath ? `http://localhost${path}` : baseUrl);
  url.pathname = `${url.pathname.replace(/\/(search|extract|crawl)?\/?$/, '')}/${operation}`;
  return { url, socketPath };
}

/** Builds an `Authorization` value from a URL's credentials. A `%` that starts no escape sequence is kept literally. */
export function buildBasicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString('base64')}`;
}
