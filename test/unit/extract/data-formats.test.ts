import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { convertFile } from '../../support/documents.ts';

const getMarkdown = async (body, options) => (await convertFile(body, options)).value.markdown;
const TABLE = '| name | price |\n| --- | --- |\n| a | 1,5 |';

test.each([
  ['commas', 'name,price\na,"1,5"\n', TABLE],
  ['semicolons, a byte order mark and CRLF', '\ufeffname;price\r\na;1,5\r\n', TABLE],
  ['tabs in UTF-16', Buffer.from('\ufeffname\tprice\na\t1,5', 'utf16le'), TABLE],
  ["Excel's delimiter line", 'sep=;\nname;price\na;1,5', TABLE],
  ['empty rows and columns', 'name;price;;\n;;;\n\na;1,5;;', TABLE],
  ['a title', 'Prices;\n\nname;price\na;1,5', `Prices\n\n${TABLE}`],
  ['a line break and a pipe', 'a,b\n"x\ny",p|q', '| a | b |\n| --- | --- |\n| x<br>y | p\\|q |'],
  ['an unclosed quotation mark', 'a,b\n"x,y\n1,2', 'a,b\n"x,y\n1,2'],
])('CSV with %s', async (_name, body, expected) => {
  expect(await getMarkdown(body, { contentType: 'text/csv' })).toBe(expected);
});

test('CSV keeps every value in its row and column', async () => {
  const rows = fc.array(fc.array(fc.stringMatching(/^[a-z][a-z,;" ]{0,6}[a-z]$/), { minLength: 3, maxLength: 3 }), {
    minLength: 2,
  });
  const property = fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t'), async (values, delimiter) => {
    const csv = values.map((row) => row.map((value) => `"${value.replaceAll('"', '""')}"`).join(delimiter)).join('\n');
    const lines = (await getMarkdown(csv, { fileName: 'a.csv' })).split('\n').toSpliced(1, 1);
    expect(lines.map((line) => line.slice(2, -2).split(' | '))).toEqual(values);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ['prose with commas', 'Well, yes, maybe\nNo, not, really\nAnd, so, on\nend\n'],
  ['a guide with a specification', '# Guide\n\n```yaml\nopenapi: 3.0.0\ninfo:\n  title: A\n```\n'],
  ['JSON that names a specification', '{"dependencies": {"swagger": "2.0.1"}}'],
  ['other XML', '<?xml version="1.0"?><project><feed/></project>'],
])('%s stays unaltered', async (_name, text) => {
  expect(await getMarkdown(text, { contentType: 'text/plain' })).toBe(text);
});

test('a notebook has its cells and text outputs, without base64 or escape codes', async () => {
  const outputs = [
    { output_type: 'stream', name: 'stdout', text: ['10%\r'] },
    { output_type: 'stream', name: 'stdout', text: ['100%\n'] },
    { output_type: 'display_data', data: { 'image/png': 'iVBOR', 'text/plain': ['<Figure size 1x1>'] } },
    { output_type: 'error', ename: 'KeyError', evalue: '1', traceback: ['\x1b[0;31mKeyError\x1b[0m: 1'] },
  ];
  const cells = [
    { cell_type: 'markdown', source: ['# Plots\n', '![a](data:image/png;base64,iVBOR)'] },
    { cell_type: 'code', source: 'run()', outputs },
  ];
  const notebook = JSON.stringify({ cells, metadata: { language_info: { name: 'python' } }, nbformat: 4 });
  expect(await getMarkdown(notebook)).toBe(
    '# Plots\n![a]()\n\n```python\nrun()\n```\n\nOutput:\n\n```text\n100%\n```\n\n[Output: image/png]\n\nError:\n\n```text\nKeyError: 1\n```',
  );
  expect(await getMarkdown(notebook, { view: 'whole' })).toBe(notebook);
  expect(await getMarkdown(notebook, { fragment: '/cells/1/source' })).toBe('"run()"');
  expect(await convertFile(notebook.slice(0, 200))).toMatchObject({ reason: 'bad_reply' });
});

const SPECIFICATION = `swagger: "2.0"
info: {title: Trees, version: 1.10}
host: api.test
paths:
  /nodes/{id}:
    parameters: [{name: id, in: path, required: true, type: integer, maximum: 9223372036854775807}]
    get:
      operationId: getNode
      responses:
        200: {description: OK, schema: {$ref: "#/definitions/Node"}}
        404: {$ref: "https://other.test/errors.yaml#/NotFound"}
definitions:
  Base: {required: [name], properties: {name: {type: string}}}
  Node:
    allOf:
      - $ref: "#/definitions/Base"
      - properties:
          children: {type: array, items: {$ref: "#/definitions/Node"}}
          colors: {type: array, maxItems: 2, items: {type: string, enum: [red]}}
`;
const OPERATION = `### GET /nodes/{id}

- Operation ID: \`getNode\`
- Server: https://api.test

Parameters:

- \`id\` (path): integer, required, maximum \`9223372036854775807\`

Responses:

- 200: OK
  - Body: Node
    - \`name\`: string, required
    - \`children\`: array of Node
    - \`colors\`: array of string, maxItems \`2\`, each item: one of \`red\`
- 404: unresolved reference \`https://other.test/errors.yaml#/NotFound\``;

test('OpenAPI: references, cycles and exact numbers', async () => {
  const { value } = await convertFile(SPECIFICATION);
  expect(value.markdown).toContain(OPERATION);
  expect(value.markdown).toContain('- Version: 1.10\n- OpenAPI: 2.0\n- Server: https://api.test');
  expect(value.notices).toMatchObject([{ kind: 'omitted' }]);
});

test.each(['/paths/~1nodes~1%7Bid%7D/get', 'GET%20/nodes/{id}', 'getNode', '/default/getNode', 'operation/getNode'])(
  'OpenAPI: #%s selects the operation',
  async (fragment) => expect(await getMarkdown(SPECIFICATION, { fragment })).toBe(OPERATION),
);

test.each([
  [
    '{"a/b": {"~": [1, {"id": 12345678901234567890, "v": 1.10}]}}',
    '/a~1b/~0/1',
    '{\n  "id": 12345678901234567890,\n  "v": 1.10\n}',
  ],
  [
    'base: &base {python: 3.10, 3.20: "1"}\njob:\n  <<: *base\n  id: 12345678901234567890',
    '/job',
    "python: 3.10\n'3.20': '1'\nid: 12345678901234567890",
  ],
  ['{"a": null}', '/a', 'null'],
  ['// Settings\n{"a": ["http://x,]", NaN, /* last */], }', '/a', '[\n  "http://x,]",\n  "NaN"\n]'],
  ['Some prose.', '/guide', 'Some prose.'],
])('the JSON Pointer in %s', async (text, fragment, expected) => {
  expect(await getMarkdown(text, { fragment })).toBe(expected);
});

test.each(['/b', '/a/constructor', '/a/01'])('the JSON Pointer %s selects nothing', async (fragment) => {
  expect(await convertFile('{"a": [1, 2]}', { fragment })).toMatchObject({ reason: 'not_found' });
});

test('a YAML alias bomb and a reference bomb are bounded', async () => {
  const levels = Array.from(
    { length: 30 },
    (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}, *a${index}]`,
  );
  const yaml = `a0: &a0 [x]\n${levels.join('\n')}`;
  expect(await convertFile(`openapi: 3.0.0\ninfo: {}\n${yaml}`)).toMatchObject({ reason: 'too_large' });
  expect(await convertFile(yaml, { fragment: '/a30', fileName: 'a.yaml' })).toMatchObject({ reason: 'too_large' });

  const schemas = Array.from({ length: 30 }, (_, index) => ({
    allOf: Array(9).fill({ $ref: `#/components/schemas/${index + 1}` }),
  }));
  const json = JSON.stringify({ openapi: '3.0.0', info: {}, components: { schemas: { ...schemas } } });
  expect((await getMarkdown(json)).length).toBeLessThan(500_000);
});

test('a feed has a section for each entry, and expands no entity', async () => {
  const atom = `<?xml version="1.0"?><!DOCTYPE feed [<!ENTITY file SYSTEM "file:///notes.txt">]>
<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://blog.test/"><title>Blog &file;</title>
<entry><title>Vec&lt;T&gt;</title><link href="posts/1"/><updated>2026-01-02T00:00:00Z</updated><author><name>Ann</name></author>
<content type="xhtml"><div><h1>Intro</h1><p hidden="">secret</p><pre>a\n  b</pre></div></content></entry></feed>`;
  expect(await getMarkdown(atom)).toBe(
    '# Blog &file;\n\n## Vec<T>\n\n- URL: https://blog.test/posts/1\n- Date: 2026-01-02\n- Author: Ann\n\n### Intro\n\n```\na\n  b\n```',
  );
  expect((await convertFile(atom.slice(0, -30))).value.notices).toMatchObject([{ kind: 'failed' }]);
});

test('a sitemap is a list of URLs', async () => {
  const xml =
    '<urlset><url><loc> https://a.test/?a=1&amp;b=2 </loc><lastmod>2026-01-02T10:00:00Z</lastmod></url></urlset>';
  expect(await getMarkdown(xml)).toBe('# Sitemap\n\n1 URL.\n\n- https://a.test/?a=1&b=2 (2026-01-02)');
});
