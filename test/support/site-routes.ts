import { onTestFinished } from 'vitest';
import { createWeb } from '../../src/index.ts';

/** Creates a library instance with the default readers. The isolated home directory has no browser installed. */
export function createDefaultWeb(options = {}) {
  const web = createWeb({ retries: 0, ...options });
  onTestFinished(() => web.close());
  return web;
}

/** Routes by host and path. A route is JSON, text or a function of `(response, url, request)`. Other URLs get 404. */
export const createRouteHandler = (routes) => (url, request, response) => {
  const route = routes[url.host + url.pathname] ?? routes[url.host];
  if (typeof route === 'function') return route(response, url, request);
  const contentType =
    typeof route === 'object' ? 'application/json' : route?.startsWith('<!doctype') ? 'text/html' : 'text/plain';
  response.writeHead(route === undefined ? 404 : 200, { 'content-type': contentType });
  response.end(typeof route === 'object' ? JSON.stringify(route) : route);
};

export const listRequestedHosts = (web) => [...new Set(web.requests.map(({ url }) => url.host))];
