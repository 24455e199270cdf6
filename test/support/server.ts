import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Starts a loopback HTTP server for one test. It calls `handle(request, response, body)` and logs to `requests`. */
export async function startServer(handle) {
  const requests = [];
  let connections = 0;
  const server = createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = Buffer.concat(chunks).toString();
    requests.push({ method: request.method, url: request.url, headers: request.headers, body });
    handle(request, response, body);
  });
  server.on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, server, connections: () => connections };
}

/** Returns a handler that sends the same response to every request. */
export const createFixedHandler =
  (body, type = 'text/html; charset=utf-8', status = 200) =>
  (_request, response) =>
    response.writeHead(status, { 'content-type': type }).end(body);

/**
 * Mocks public sites with an HTTP proxy that calls `handle(url, request, response, body)`. Set `proxy` to its `url`
 * and fetch `http://site.test/…`: the URL policy accepts the public hostname, and no DNS lookup occurs.
 */
export const startPublicSiteProxy = (handle) =>
  startServer((request, response, body) => handle(new URL(request.url), request, response, body));
