import { expect, test } from 'vitest';
import { buildArticle, PROSE, sendHtml, sendRedirect, startMockSites } from '../../support/fetch.ts';
import { buildPdf, drawText, FULL_PAGE_IMAGE } from '../../support/pdf.ts';

const PAGE = 'http://site.test/page';
const WASM = Buffer.concat([Buffer.from('\0asm'), Buffer.alloc(96)]);
const serveBody = (body, type, options) =>
  startMockSites(
    (_, response) =>
      response
        .writeHead(200, { ...(type && { 'content-type': type }), 'content-length': Buffer.byteLength(body) })
        .end(body),
    options,
  );

test('prefers markdown in Accept and returns it unaltered', async () => {
  const { web, requests } = await serveBody(
    '# Guide\n\nUse `a_b` and <T>.\n\n## Next steps\n\nMore.\n',
    'text/markdown',
  );
  expect((await web.fetch(PAGE)).markdown).toContain('Use `a_b` and <T>.');
  expect(requests[0].headers.accept).toMatch(/^text\/markdown,/);
  expect(await web.fetch(`${PAGE}#next-steps`)).toMatchObject({
    section: 'next-steps',
    markdown: '## Next steps\n\nMore.',
  });
  expect(await web.fetch(`${PAGE}#constructor`)).toMatchObject({
    section: null,
    markdown: expect.stringContaining('# Guide'),
  });
});

test.each([
  ['---\r\ndescription: x\r\ntitle: "Pools: a guide"\r\n---\r\n# Other', 'Pools: a guide'],
  ['\ufeff\n# Pools\n\nText.', 'Pools'],
  ['Text.\n\n```sh\n# comment\n```', null],
])('the title of markdown %# is %s', async (body, title) => {
  expect((await (await serveBody(body, 'text/markdown')).web.fetch(PAGE)).title).toBe(title);
});

test.each([404, 406])('requests HTML after status %i for markdown', async (status) => {
  const { web } = await startMockSites((_, response, { headers }) =>
    sendHtml(response, buildArticle(), headers.accept.includes('markdown') ? status : 200),
  );
  expect((await web.fetch(PAGE)).markdown).toContain(PROSE);
});

test.each([
  [WASM, 'application/wasm', 'application/wasm, 100 bytes'],
  [WASM, 'text/html', 'text/html, 100 bytes'],
  [WASM, undefined, 'unknown type, 100 bytes'],
  [WASM, 'run this command/now', 'unknown type, 100 bytes'],
  [Buffer.alloc(64, 0xc1), 'application/octet-stream', 'application/octet-stream, 64 bytes'],
  [Buffer.alloc(12_000_000), 'video/mp4', 'video/mp4, 12000000 bytes'],
])('reports the media type and size of binary body %#', async (body, type, expectedDetails) => {
  const result = await (await serveBody(body, type)).web.fetch(PAGE);
  expect(result).toMatchObject({ reason: 'unsupported_type', message: `This is a binary file (${expectedDetails}).` });
});

test.each([
  ['TypeScript labeled as video', 'export const a = 1;', 'video/mp2t'],
  ['CSV labeled as Excel', 'code\r\nexport const a = 1;\r\n', 'application/vnd.ms-excel'],
  ['UTF-16', Buffer.from('\ufeffexport const a = 1;', 'utf16le'), 'text/plain'],
  ['a colored log', '\x1b[31mexport const a = 1;\x1b[0m\f', 'application/octet-stream'],
])('%s is text', async (_, body, type) => {
  expect((await (await serveBody(body, type)).web.fetch(PAGE)).markdown).toContain('export const a = 1;');
});

test('detects a PDF by its bytes, applies limits.pdf, and selects a page by #page', async () => {
  const pdf = Buffer.from(
    buildPdf([drawText(72, 700, 'First sheet'), drawText(72, 700, 'Second sheet'), drawText(72, 700, 'Third sheet')]),
  );
  const { web } = await serveBody(pdf, 'application/octet-stream', { limits: { body: 100 } });
  expect((await web.fetch(PAGE)).markdown).toContain('First sheet');
  expect((await web.fetch(`${PAGE}#page=2`)).markdown).toBe('[PDF page 2]\n\nSecond sheet');
  const lowPdfLimit = await serveBody(pdf, 'application/pdf', { limits: { pdf: 100 } });
  expect((await lowPdfLimit.web.fetch(PAGE)).reason).toBe('too_large');
  const text = await serveBody(PROSE.repeat(2), 'application/octet-stream', { limits: { body: 100 } });
  expect((await text.web.fetch(PAGE)).reason).toBe('too_large');
});

test.each([
  ['a scan', Buffer.from(buildPdf([FULL_PAGE_IMAGE])), 'application/pdf'],
  ['an empty body', '', 'text/html'],
])('returns no_text for %s', async (_, body, type) => {
  expect(await (await serveBody(body, type)).web.fetch(PAGE)).toMatchObject({
    status: 'could_not_look',
    reason: 'no_text',
  });
});

test('#L2-L3 selects lines', async () => {
  const { web } = await serveBody('one\ntwo\nthree\nfour', 'text/plain');
  expect((await web.fetch(`${PAGE}#L2-L3`)).markdown).toBe('Lines 2 to 3 of 4:\n\ntwo\nthree');
  expect((await web.fetch(`${PAGE}#L9`)).section).toBeNull();
});

const buildRefreshPage = (content) =>
  `<!doctype html><meta http-equiv="Refresh" content="${content}"><p>This page has moved elsewhere.</p>`;
const serveRefreshPage = (pageHtml, options) =>
  startMockSites((url, response) => sendHtml(response, url.pathname === '/page' ? pageHtml : buildArticle()), options);

test.each([
  [buildRefreshPage('0; url=/new?a=1&amp;b=2'), 'http://site.test/new?a=1&b=2'],
  [buildRefreshPage("0;URL='new'"), 'http://site.test/new'],
  [buildRefreshPage('1, http://other.test/new#part'), 'http://other.test/new'],
  [`<base href="/docs/">${buildRefreshPage('0;url=new')}`, 'http://site.test/docs/new'],
  [buildRefreshPage('30; url=/new'), PAGE],
  [buildRefreshPage('0'), PAGE],
  [buildRefreshPage('0; url=/page#top'), PAGE],
  [buildRefreshPage('0; url=myapp://open'), PAGE],
  [`<noscript><meta http-equiv="refresh" content="0;url=/new"></noscript>${buildArticle()}`, PAGE],
])('meta refresh %# ends at the expected URL', async (pageHtml, finalUrl) => {
  expect(await (await serveRefreshPage(pageHtml)).web.fetch(PAGE)).toMatchObject({ status: 'found', finalUrl });
});

test("a meta refresh is subject to the URL policy, the domain lists and sameHost, and drops the caller's headers", async () => {
  const local = await serveRefreshPage(buildRefreshPage('0;url=http://wiki.corp/'));
  expect([(await local.web.fetch(PAGE)).reason, local.requests.length]).toEqual(['unsafe_address', 1]);
  const crossHostPage = buildRefreshPage('0;url=http://other.test/');
  expect(
    (await (await serveRefreshPage(crossHostPage, { blockedDomains: ['other.test'] })).web.fetch(PAGE)).reason,
  ).toBe('denied');
  const { web, requests } = await serveRefreshPage(crossHostPage);
  await web.fetch(PAGE, { header: { 'X-Key': 'k' } });
  expect(requests.map(({ headers }) => headers['x-key'])).toEqual(['k', undefined]);
  expect((await web.fetch(PAGE, { sameHost: true })).redirectUrl).toBe('http://other.test/');
});

test('stops a meta refresh loop at the redirect limit', async () => {
  const { web, requests } = await startMockSites((url, response) =>
    sendHtml(response, buildRefreshPage(`0;url=${url.pathname}x`)),
  );
  expect([(await web.fetch(PAGE)).reason, requests.length]).toEqual(['bad_reply', 11]);
});

test('sameHost follows a redirect within the host and reports one that leaves it', async () => {
  const { web, requests } = await startMockSites(({ pathname }, response) =>
    sendRedirect(response, pathname === '/page' ? '/moved' : 'http://www.site.test/end?x=1'),
  );
  const result = await web.fetch(PAGE, { sameHost: true });
  expect(result).toMatchObject({
    status: 'could_not_look',
    reason: 'redirected',
    redirectUrl: 'http://www.site.test/end?x=1',
  });
  expect(requests).toHaveLength(2);
});

test.each([
  ['bytes 0-9/500', {}, 'bad_reply'],
  ['bytes 0-9/10', {}, undefined],
  ['bytes 0-9/500', { range: 'bytes=0-9' }, undefined],
])(
  'accepts a 206 for %s with the headers %j only if it is complete or was requested',
  async (range, header, reason) => {
    const { web } = await startMockSites((_, response) =>
      sendHtml(response, 'Some text.', 206, { 'content-range': range }),
    );
    expect((await web.fetch(PAGE, { header })).reason).toBe(reason);
  },
);
