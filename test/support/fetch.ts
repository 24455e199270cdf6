import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createWeb } from '../../src/index.ts';
import { startPublicSiteProxy } from './server.ts';

export const PROSE = 'The pool keeps idle connections for thirty seconds, and then closes them one after another.';
export const buildArticle = (text = PROSE) =>
  `<!doctype html><title>Pools</title><nav><a href="/menu">Menu entry</a></nav><main><h1>Pools</h1><p>${text}</p></main>`;
export const APP_SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';
export const BOT_CHALLENGE = '<!doctype html><title>Just a moment...</title><script>window._cf_chl_opt = {}</script>';

export const sendHtml = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
export const sendJson = (response, value, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
export const sendRedirect = (response, location) => response.writeHead(302, { location }).end();

/** Creates a library instance that uses only the `direct` reader, whether or not the browser is installed. */
export function createTestWeb(options = {}) {
  const web = createWeb({ readers: ['direct'], retries: 0, ...options });
  onTestFinished(() => web.close());
  return web;
}

/** Mocks all public sites with `handle(url, response, request)`, and creates a library instance that fetches them. */
export async function startMockSites(handle, options = {}) {
  const proxy = await startPublicSiteProxy((url, request, response) => handle(url, response, request));
  return { web: createTestWeb({ proxy: proxy.url, ...options }), proxy: proxy.url, requests: proxy.requests };
}

export const formatAttempts = ({ attempts }) => attempts.map(({ via, outcome }) => `${via} ${outcome}`);

const listFiles = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
export const readAllFiles = (directory) =>
  listFiles(directory)
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n');
