import { expect, test } from 'vitest';
import { classifyResponse } from '../../../src/fetch/classify/classify-response.ts';
import { extract } from '../../../src/index.ts';

const MENU = `<nav>${Array.from({ length: 200 }, (_, index) => `<a href="/${index}">Product number ${index}</a>`).join('')}</nav>`;
const buildParagraphs = (count) =>
  Array.from(
    { length: count },
    (_, index) => `<p>Pool ${index} keeps idle connections for thirty seconds, and then closes them.</p>`,
  ).join('');

test.each([
  ['a short article', `<main><h1>Pools</h1>${buildParagraphs(20)}</main>`, undefined],
  ['a very short article', `<main><h1>Pools</h1>${buildParagraphs(3)}</main>`, undefined],
  ['a mount point', '<div id="root"></div>', 'needs_browser'],
  ['a mount point and a long footer', `<div id="root"></div><footer>${buildParagraphs(20)}</footer>`, 'needs_browser'],
])('a page with a long menu and %s', (_name, content, reason) => {
  const body = `<title>Acme</title><script src="app.js"></script>${MENU}${content}`;
  const page = { url: new URL('https://a.test/'), status: 200, headers: {}, body: Buffer.from(body), isPrivate: false };
  expect(classifyResponse(page, { format: 'html', body }, extract(body), 'direct').reason).toBe(reason);
});
