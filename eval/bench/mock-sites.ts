import { gzipSync } from 'node:zlib';
import { startMockNetwork } from '../../test/support/mock-network.ts';
import { DOCUMENT_BUILDERS } from './documents.ts';
import type { BenchmarkInput } from './inputs.ts';

let requestCounter = 0;

/** A URL that no cache has seen. */
export const buildUniqueUrl = ({ sizeName }: BenchmarkInput, kind = 'page'): string =>
  `https://site.test/${kind}/${sizeName}/${requestCounter++}`;

export const buildUniqueQuery = ({ sizeName }: BenchmarkInput): string =>
  `how to open a file ${requestCounter++} ${sizeName}`;

const PARAGRAPHS_PER_PAGE = 10;

/** A site with no search index: `N.html` has ten paragraphs, and any other page links to all of them. */
function buildManualPage(paragraphs: string[], fileName = ''): string {
  const start = Number.parseInt(fileName, 10);
  const blocks = Number.isNaN(start)
    ? paragraphs.map((text, index) =>
        index % PARAGRAPHS_PER_PAGE ? '' : `<p><a href="${index}.html">${text.slice(0, 60)}</a></p>`,
      )
    : paragraphs.slice(start, start + PARAGRAPHS_PER_PAGE).map((text) => `<p>${text}</p>`);
  return `<title>Manual ${fileName}</title><main><h1>Manual ${fileName}</h1>${blocks.join('')}</main>`;
}

/** Serves pages and PDFs on site.test, SearXNG on searx.site.test, and DuckDuckGo's HTML results. */
export async function serveInputs(inputs: BenchmarkInput[], typicalInput: BenchmarkInput): Promise<void> {
  const gzippedHtml = gzipSync(typicalInput.html);
  const duckDuckGoHtml = inputs
    .flatMap(({ searchHits }) => searchHits)
    .slice(-10)
    .map(
      ({ title, content }) =>
        `<div class="result"><a class="result__a" href="${buildUniqueUrl(typicalInput)}">${title}</a><a class="result__snippet">${content}</a></div>`,
    )
    .join('');
  const documents = new Map<string, Buffer>();
  await startMockNetwork((url, _request, response) => {
    const respondWith = (type: string, body: string | Buffer, headers = {}): unknown =>
      response.writeHead(200, { 'content-type': type, ...headers }).end(body);
    const [, kind = '', pathSize, fileName] = url.pathname.split('/');
    const requestedSize = url.searchParams.get('q')?.split(' ').at(-1) ?? pathSize;
    const { html, pdf, searchHits, paragraphs } =
      inputs.find(({ sizeName }) => sizeName === requestedSize) ?? typicalInput;
    const buildDocument = DOCUMENT_BUILDERS[kind];
    if (buildDocument) {
      const body = documents.getOrInsertComputed(`${kind} ${pathSize}`, () => Buffer.from(buildDocument(paragraphs)));
      return respondWith(kind === 'csv' ? 'text/csv' : 'application/octet-stream', body);
    }
    if (kind === 'manual') return respondWith('text/html', buildManualPage(paragraphs, fileName));
    if (kind === 'html') return respondWith('text/html', duckDuckGoHtml);
    if (kind === 'pdf') return respondWith('application/pdf', pdf);
    if (kind === 'gzip') return respondWith('text/html', gzippedHtml, { 'content-encoding': 'gzip' });
    // The store keys texts by their hash, so each response must differ.
    if (kind === 'page') return respondWith('text/html', html.replace('</h1>', ` ${requestCounter++}</h1>`));
    if (url.hostname !== 'searx.site.test') return response.writeHead(404).end();
    const results = url.searchParams.has('pageno')
      ? []
      : searchHits.map((hit) => ({ ...hit, url: buildUniqueUrl(typicalInput) }));
    return respondWith('application/json', JSON.stringify({ results }), { 'server-timing': 'total_0_mock;dur=1' });
  });
}
