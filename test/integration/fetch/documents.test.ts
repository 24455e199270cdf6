import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { handleClaudeToolCall } from '../../../src/hosts/claude/tool-handler.ts';
import { registerExtension } from '../../../src/hosts/pi/extension.ts';
import { ReloadingRuntime } from '../../../src/hosts/reloading-runtime.ts';
import { fetchTool } from '../../../src/tools/fetch/definition.ts';
import { buildTarball, buildZip } from '../../support/archives.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { buildDocx, buildParagraph, buildRun, PNG } from '../../support/documents.ts';
import { startMockSites } from '../../support/fetch.ts';
import { connectMcp } from '../../support/mcp.ts';

/** Serves each `[body, contentType]` at its path. */
const serveFiles = (files, options) =>
  startMockSites(({ pathname }, response) => {
    const [body, contentType = 'application/octet-stream'] = files[pathname] ?? [];
    response.writeHead(body ? 200 : 404, { 'content-type': contentType }).end(body);
  }, options);

const buildOperation = (index) => ({
  get: {
    summary: index === 70 ? 'Cancel a subscription' : `Read record ${index}`,
    parameters: [{ name: `filter${index}`, in: 'query', schema: { type: 'string' } }],
    responses: {
      200: { description: 'OK', content: { 'application/json': { schema: { $ref: '#/components/schemas/Item' } } } },
    },
  },
});
const SPECIFICATION = JSON.stringify({
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  paths: Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`/items${index}`, buildOperation(index)])),
  components: { schemas: { Item: { properties: { sku: { type: 'string' } } } } },
});

test('one download of a specification serves its outline, a query, a pointer and its source', async () => {
  const { web, requests } = await serveFiles({ '/api.json': [SPECIFICATION, 'application/json'] });
  const fetchText = async (suffix, options) =>
    (await web.fetch(`http://site.test/api.json${suffix}`, options)).markdown;
  expect(await fetchText('', { view: 'outline' })).toContain('GET /items70: Cancel a subscription');
  expect(await fetchText('', { query: 'cancel a subscription' })).toMatch(/GET \/items70[^#]*filter70[^#]*sku/);
  expect(await fetchText('#/paths/~1items3/get')).toMatch(/^### GET \/items3: [^#]*sku[^#]*$/);
  expect(await fetchText('#/info/title')).toBe('"Shop"');
  expect(await fetchText('#Item')).toMatch(/^### Item\n/);
  expect(await fetchText('', { view: 'whole', size: 'full' })).toBe(SPECIFICATION);
  expect(requests).toHaveLength(1);
});

test('a pointer selects part of JSON at a URL without an extension', async () => {
  const { web } = await serveFiles({ '/data': ['{"a": [{"b": 1}]}', 'application/json'] });
  expect(await web.fetch('http://site.test/data#/a/0/b')).toMatchObject({ markdown: '1', section: '/a/0/b' });
  expect(await web.fetch('http://site.test/data#/c')).toMatchObject({ status: 'nothing', reason: 'not_found' });
});

const SWAGGER_UI =
  '<!doctype html><title>API</title><div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>';
const INITIALIZER = `${SWAGGER_UI}<script src="./swagger-initializer.js"></script>`;
test.each([
  ['Redoc', '<!doctype html><redoc spec-url="../spec"></redoc><script src="redoc.js"></script>', ''],
  ['an inline script', `${SWAGGER_UI}<script>SwaggerUIBundle({ url: '/spec', dom_id: '#swagger-ui' })</script>`, ''],
  ['an initializer', INITIALIZER, 'SwaggerUIBundle({\n urls: [{url: "/spec", name: "v1"}] })'],
  ['a configuration URL', INITIALIZER, 'SwaggerUIBundle({ url: "/example.json", "configUrl" : "/config" })'],
  ['an embedded document', INITIALIZER, `var options = { "swaggerDoc": ${SPECIFICATION}, "customOptions": {} };`],
])('an API reference page leads to its specification through %s', async (_name, html, script) => {
  const { web } = await serveFiles({
    '/docs/': [html, 'text/html'],
    '/docs/swagger-initializer.js': [script, 'text/javascript'],
    '/config': ['{"configUrl":"/config","url":"/spec","validatorUrl":""}', 'application/json'],
    '/spec': [SPECIFICATION, 'application/json'],
  });
  expect(await web.fetch('http://site.test/docs/')).toMatchObject({ status: 'found', title: 'Shop', via: 'direct' });
});

test("a specification's URL is subject to the URL policy", async () => {
  const html = '<!doctype html><redoc spec-url="http://blocked.test/spec"></redoc><script src="redoc.js"></script>';
  const { web, requests } = await serveFiles({ '/': [html, 'text/html'] }, { blockedDomains: ['blocked.test'] });
  expect(await web.fetch('http://site.test/')).toMatchObject({ reason: 'denied' });
  expect(requests).toHaveLength(1);
});

test('CSV has its header row on later pages and above matches', async () => {
  const rows = Array.from({ length: 2000 }, (_, index) => `${index},city${index}x`);
  const { web } = await serveFiles({ '/a.csv': [`id,city\n${rows.join('\n')}`, 'text/plain'] });
  for (const options of [{ page: 3 }, { find: 'city1500x' }, { query: 'city1500x' }])
    expect((await web.fetch('http://site.test/a.csv', options)).markdown).toContain('| id | city |');
});

const MEMBERS = {
  'README.md': '# Tool\n',
  'src/a b.py': '# <!-- kept -->\nx = 1\n',
  'guide.docx': buildDocx(buildParagraph(buildRun('From Word'))),
  'logo.png': PNG,
};
test.each([
  ['zip', buildZip],
  ['tar.gz', buildTarball],
])('a %s file is listed, and #path reads a member', async (_name, buildArchive) => {
  const { web, requests } = await serveFiles({ '/a': [await buildArchive(MEMBERS, 'tool-1.0/')] });
  const fetchMember = (fragment) => web.fetch(`http://site.test/a${fragment}`);
  expect((await fetchMember('')).markdown).toContain('tool-1.0/src/a b.py (22 bytes)');
  expect((await fetchMember('#tool-1.0/src/a b.py')).markdown).toBe(MEMBERS['src/a b.py']);
  expect((await fetchMember('#guide.docx')).markdown.trim()).toBe('From Word');
  expect((await fetchMember('#logo.png')).image).toEqual({ mediaType: 'image/png', width: 1, height: 1 });
  expect((await fetchMember('#src/')).markdown).not.toContain('README');
  expect(await fetchMember('#missing')).toMatchObject({ status: 'nothing', reason: 'not_found' });
  expect(requests).toHaveLength(1);
});

test('a gzip file is read as its content, up to a limit', async () => {
  const { web } = await serveFiles({
    '/sitemap.xml.gz': [gzipSync('<urlset><url><loc>http://site.test/a</loc></url></urlset>'), 'application/gzip'],
    '/bomb.gz': [gzipSync(Buffer.alloc(60 * 2 ** 20, 'a'), { level: 1 }), 'application/gzip'],
  });
  expect((await web.fetch('http://site.test/sitemap.xml.gz')).markdown).toContain('- http://site.test/a');
  expect(await web.fetch('http://site.test/bomb.gz')).toMatchObject({ reason: 'too_large' });
});

test('extract reads a member of an archive', async () => {
  const path = join(createTempDirectory(), 'a.zip');
  writeFileSync(path, buildZip(MEMBERS));
  expect((await runCli(['extract', `${path}#guide.docx`])).stdout).toBe('From Word\n');
});

test("MCP returns an image as image content, if it is whole and within the host's limit", async () => {
  const { proxy } = await serveFiles({
    '/a.png': [PNG, 'image/png'],
    '/large.png': [Buffer.concat([PNG, Buffer.alloc(2 ** 20)]), 'image/png'],
    '/truncated.png': [PNG.subarray(0, 50), 'image/png'],
  });
  const { callTool } = await connectMcp({ env: { LOOKGLASS_PROXY: proxy } });
  const fetchContent = async (name) => (await callTool('web_fetch', { url: `http://site.test/${name}.png` })).content;
  expect(await fetchContent('a')).toEqual([
    { type: 'text', text: expect.stringContaining('1x1 pixels') },
    { type: 'image', mimeType: 'image/png', data: PNG.toString('base64') },
  ]);
  expect(await fetchContent('large')).toEqual([{ type: 'text', text: expect.stringContaining('not attached') }]);
  expect(await fetchContent('truncated')).toEqual([{ type: 'text', text: expect.stringContaining('truncated') }]);
});

test('pi and Claude Code receive an image above the limit of other MCP clients', async () => {
  const image = Buffer.concat([PNG, Buffer.alloc(2 ** 20)]);
  const { proxy } = await serveFiles({ '/a.png': [image, 'image/png'] });
  const [input, cwd] = [{ url: 'http://site.test/a.png' }, createTempDirectory()];
  const expected = { type: 'image', mimeType: 'image/png', data: image.toString('base64') };
  vi.stubEnv('LOOKGLASS_PROXY', proxy);
  vi.stubEnv('HOME', cwd);
  onTestFinished(() => vi.unstubAllEnvs());

  const runtime = new ReloadingRuntime();
  onTestFinished(() => runtime.close());
  expect((await handleClaudeToolCall(fetchTool, input, () => runtime.getRuntime({ cwd }), {})).image).toEqual(expected);

  const [handlers, tools] = [{}, {}];
  registerExtension(
    {
      on: (event, handler) => Object.assign(handlers, { [event]: handler }),
      registerTool: (tool) => Object.assign(tools, { [tool.name]: tool }),
      registerCommand() {},
      getAllTools: () => [],
    },
    {},
  );
  handlers.session_start({}, { cwd });
  onTestFinished(() => handlers.session_shutdown());
  const { content, details } = await tools.web_fetch.execute('1', input, undefined, undefined, { cwd });
  expect(content[1]).toEqual(expected);
  expect(details.image).toEqual({ mediaType: 'image/png', width: 1, height: 1 });
});
