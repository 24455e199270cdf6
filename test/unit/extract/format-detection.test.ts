import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { expect, test } from 'vitest';
import { decodeText } from '../../../src/extract/charset.ts';
import { extract } from '../../../src/extract/extract.ts';
import { detectDocument, getDownloadLimit, runConverter } from '../../../src/extract/format-registry.ts';

const convertText = async (body, options) =>
  (await runConverter(detectDocument({ body, contentType: options.contentType }).value, options)).value;
const concatBytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

test.each([
  ['no declared charset', concatBytes('né'), '', 'né'],
  ['undeclared UTF-8 with one invalid byte', concatBytes([0xa9], ' “Größe”'), 'text/html', '“Größe”'],
  ...[
    ['windows-1252', 'Größe beträgt £20 ± 5 °C'],
    ['windows-1252', 'Price: £20'],
    ['windows-1252', 'It’s 30 µg – café'],
    ['windows-1250', 'Połączenie zostanie zamknięte po trzydziestu sekundach.'],
    ['windows-1251', 'Соединение закрывается через тридцать секунд.'],
    ['koi8-r', 'Соединение закрывается через тридцать секунд.'],
    ['windows-1253', 'Η σύνδεση κλείνει μετά από τριάντα δευτερόλεπτα.'],
    ['windows-874', 'การเชื่อมต่อจะปิดหลังจากสามสิบวินาที'],
    ['shift_jis', '接続は三十秒後に閉じられます。'],
    ['euc-jp', '接続は三十秒後に閉じられます。'],
    ['gbk', '连接将在三十秒后关闭。'],
    ['big5', '連線將在三十秒後關閉。'],
    ['euc-kr', '연결은 삼십 초 후에 닫힙니다.'],
  ].flatMap(([encoding, text]) => {
    const encodeText = (/jis|euc|gbk|big5/.test(encoding) ? createMultibyteEncoder : createSinglebyteEncoder)(encoding);
    const html = `<script>${'var a = 1;'.repeat(30_000)}</script><p>The pool closes idle connections.<p>${text}`;
    return [
      [`undeclared ${encoding} text`, encodeText(text), 'text/plain', text],
      [`undeclared ${encoding} HTML`, encodeText(html), 'text/html', text],
    ];
  }),
  ['a header', concatBytes([0x93, 0x80, 0x94]), 'text/html; charset="ISO-8859-1"', '“€”'],
  [
    'a header that overrides a meta element',
    concatBytes('<meta charset=utf-8>', [0xc4, 0xe3]),
    'text/html;charset=gb2312',
    '你',
  ],
  [
    'an unknown label',
    concatBytes('<meta http-equiv=content-type content="text/html; charset=koi8-r">', [0xc4, 0xc1]),
    'text/html; charset=none',
    'да',
  ],
  [
    'a late meta element',
    concatBytes(`<!--${'x'.repeat(2000)}--><meta charset="euc-kr">`, [0xc7, 0xd1]),
    'text/html',
    '한',
  ],
  ['a UTF-8 BOM that overrides a header', concatBytes('\ufeffné'), 'text/html; charset=latin1', 'né'],
  ['a UTF-16 BOM', Buffer.from('\ufeffné', 'utf16le'), 'text/html; charset=utf-8', 'né'],
  [
    'an XML declaration',
    concatBytes('<?xml version="1.0" encoding="windows-1251"?>', [0xe4, 0xe0]),
    'application/xml',
    'да',
  ],
  ['a meta element quoted in markdown', concatBytes('`<meta charset="latin1">` né'), 'text/markdown', 'né'],
])('decodes bytes with %s', (_name, body, contentType, expectedEnd) => {
  const text = decodeText(body, contentType);
  expect(text.slice(-expectedEnd.length)).toBe(expectedEnd);
  expect(text).not.toContain('\ufeff');
});

test.each([
  ['text/html', '[{"a": "<b>x</b>"}]'],
  ['text/html', '# Title\n\nUse `<div>` and <b>this</b>.\n\n```js\na < b\n```\n'],
  ['text/html', '# Title\n\n```html\n<script src="a.js"></script>\n<p>Hi</p>\n```\n'],
  ['text/html', '#include <stdio.h>\nint main() { return 0; }\n'],
  ['text/html', 'fn f(a: Vec<u8>) -> Option<u8> {\n    a.pop()\n}\n'],
  ['text/html', 'def page():\n    return "<html><p>Hi</p></html>"\n'],
  ['text/html', 'export const A = () => (\n  <div>\n    <p>Hi</p>\n  </div>\n);\n'],
  ['text/html', '<?xml version="1.0"?>\n<opml><head><title>A</title></head></opml>'],
  ['text/html', '<project>\n  <version>1</version>\n</project>\n'],
  ['text/html', 'Plain text,\n  with its own   spacing.\n'],
  ['text/plain', '<template>\n  <p>{{ a }}</p>\n</template>\n'],
  ['text/plain', '<!doctype html><p>The source of a page</p>'],
  ['application/xml', '<table><row>1</row></table>'],
  ['', '<p align="center"><img src="logo.png"></p>\n\n# Title\n\n- one\n'],
  ['application/octet-stream', '<svg xmlns="http://www.w3.org/2000/svg"><title>A</title></svg>'],
])('returns non-HTML text with the type %j unaltered: %j', async (contentType, text) => {
  expect((await convertText(text, { contentType })).markdown).toBe(text);
});

test.each([
  ['', '\ufeff <!-- built --> <!DOCTYPE html><p>Hi'],
  ['application/octet-stream', '<html><body>Hi'],
  ['application/json', '<!doctype html><p>Hi'],
  [
    'application/xhtml+xml',
    '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body><p>Hi</p></body></html>',
  ],
  ['TEXT/HTML; charset=utf-8', '<app-root><p>Hi</p></app-root>'],
  ['text/html', '<h1></h1><p>Hi'],
])('converts HTML with the type %j: %j', async (contentType, text) => {
  expect((await convertText(text, { contentType })).markdown).toBe('Hi');
});

const buildJsonLd = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;

test.each([
  ['<p>Nothing', { title: null, author: null, published: null, language: null }],
  ['<html lang="pt_BR"><title>A &amp; B | Site</title><h1>A & B</h1>', { title: 'A & B', language: 'pt-BR' }],
  ['<title>Story - Site</title><meta property="og:site_name" content="Site"><h1>Site</h1>', { title: 'Story' }],
  ['<svg><title>Icon</title></svg><h1>Heading</h1>', { title: 'Heading' }],
  [
    '<meta name="author" content="By Mira"><meta property="article:published_time" content="2024-03-01T23:30:00-08:00">',
    { author: 'Mira', published: '2024-03-01' },
  ],
  [
    '<meta name="citation_author" content="Ito, A"><meta name="citation_author" content="Roy, B"><meta name="citation_date" content="2017/06/12">',
    { author: 'Ito, A; Roy, B', published: '2017-06-12' },
  ],
  [
    buildJsonLd({
      '@graph': [
        { '@type': 'Person', '@id': '#m', name: 'Mira' },
        { '@type': ['BlogPosting'], headline: 'H', author: [{ '@id': '#m' }, 'Jo'], datePublished: '2020-02-29' },
      ],
    }),
    { title: 'H', author: 'Mira, Jo', published: '2020-02-29' },
  ],
  [
    '<script type="application/ld+json">{broken</script><span class="byline">by Mira</span><time>3rd May, 2021</time>',
    { author: 'Mira', published: '2021-05-03' },
  ],
  [
    '<meta property="article:author" content="https://social.test/mira"><span class="date">01/02/2024</span><time datetime="2023-02-30"></time>',
    { author: null, published: null },
  ],
  [
    '<p>Last updated <time datetime="2024-01-02">today</time></p><div class="comments"><b class="author">Jo</b><time datetime="2024-01-03"></time></div>',
    { author: null, published: null },
  ],
])('reads the metadata of %s', (html, metadata) => {
  expect(extract(html)).toMatchObject(metadata);
});

test.each([
  '<project>\n  <name>x</name><p>a</p>\n</project>\n',
  'Title\n=====\n\nText<br>more\n\n* a\n',
  '<template>\n<div>a</div>\n</template>\n<script>export default {}</script>',
])('returns %j unaltered when it is served as HTML', async (text) => {
  expect((await convertText(text, { contentType: 'text/html' })).markdown).toBe(text);
});

test.each([
  ['ends the paragraph before its heading', '<p>aa<a id=b></a></p><h2>B</h2><p>bb</p><h3>B1</h3><p>b1</p>'],
  ['wraps only the introduction', '<p>aa</p><div id=b><h2>B</h2><p>bb</p></div><h3>B1</h3><p>b1</p>'],
])('an anchor that %s selects the whole section', async (_name, html) => {
  const { markdown } = await convertText(`<h2>A</h2>${html}<h2>C</h2><p>cc</p>`, {
    url: 'https://site.test/#b',
    view: 'whole',
  });
  expect(markdown).toBe('## B\n\nbb\n\n### B1\n\nb1');
});

test('an index marked as navigation is the content of its page', () => {
  const items = ['Install', 'Deploy', 'Tune'].map((name) => `<li><a href="/${name}">${name}</a>`).join('');
  const html = `<nav><a href="/">Home</a></nav><main><h1>Guides</h1><nav><ul>${items}</ul></nav></main>`;
  expect(extract(html).markdown).toBe('# Guides\n\n- [Install](/Install)\n- [Deploy](/Deploy)\n- [Tune](/Tune)');
});

test.each([
  ['%PDF-1.7\n', 'pdf'],
  ['\xef\xbb\xbf\r\n%PDF-1.4', 'pdf'],
  ['<b>Warning</b>: headers sent\n%PDF-1.4\n%\xe2\xe3\n1 0 obj', 'pdf'],
  ['Every such file starts with %PDF-1.7 and a comment.', 'text'],
  ['', 'text'],
])('detects %j as %s', (head, expected) => {
  expect(detectDocument({ body: Buffer.from(head, 'latin1') }).value.format).toBe(expected);
});

test.each(['application/vnd.ms-excel', 'application/msword', 'application/zip', 'image/png'])(
  'distinguishes text from binary data with the type %s by the bytes',
  (contentType) => {
    const csv = 'name,size\r\nä,1\r\n';
    expect(detectDocument({ body: Buffer.from(csv), contentType }).value).toMatchObject({ format: 'text', body: csv });
    const oleHeader = Buffer.from('d0cf11e0a1b11ae10000', 'hex');
    expect(detectDocument({ body: oleHeader, contentType }).value.format).toBe('office');
    expect(detectDocument({ body: Buffer.from('\0asm\x01\0\0\0'), contentType }).reason).toBe('unsupported_type');
  },
);

test.each([
  ['text/html', 5e6],
  ['application/vnd.ms-excel', 9e6],
  ['application/pdf; charset=binary', 9e6],
  ['application/octet-stream', 9e6],
  [undefined, 9e6],
  ['application/zip', 9e6],
  ['image/png', 5e6],
  ['video/mp4', 2 ** 20],
])('limits a download of %s to %i bytes', (contentType, expected) => {
  expect(getDownloadLimit(contentType, { 'limits.body': 5e6, 'limits.pdf': 9e6 })).toBe(expected);
});
