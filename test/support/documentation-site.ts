import { startMockSites } from './fetch.ts';

export const ORIGIN = 'http://docs.test';

export const buildPage = (title, body, head = '') =>
  `<!doctype html><html><head><title>${title}</title>${head}</head><body><main><h1>${title}</h1>${body}</main></body></html>`;
export const buildLinks = (labelsByHref) =>
  `<ul>${Object.entries(labelsByHref)
    .map(([href, label]) => `<li><a href="${href}">${label}</a></li>`)
    .join('')}</ul>`;
export const buildRetryPage = (attemptCount = 7, head = '') =>
  buildPage(
    'Delivery',
    `<p>A consumer acknowledges each message.</p><h2 id="retry-policy">Retries</h2><p>The option <code>maxAttempts</code> defaults to ${attemptCount}.</p>`,
    head,
  );

/**
 * Serves `files` by path at `ORIGIN`, and 404 for the rest. A file is its body, or a function that takes the response
 * and the request. `takePaths` returns the paths requested since its last call, and the whole URL for another origin.
 */
export async function startDocumentationSite(files, options = {}) {
  const { web, proxy, requests } = await startMockSites((url, response, request) => {
    const file = files[url.origin === ORIGIN ? url.pathname : url.href];
    if (typeof file === 'function') return file(response, request);
    const contentType = /^<!doctype/i.test(file) ? 'text/html' : 'text/plain';
    return response.writeHead(file === undefined ? 404 : 200, { 'content-type': contentType }).end(file);
  }, options);
  const takePaths = () => requests.splice(0).map(({ url }) => url.replace(`${ORIGIN}/`, '/'));
  return { web, proxy, requests, takePaths };
}
