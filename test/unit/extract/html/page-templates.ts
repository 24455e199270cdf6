import { extract } from '../../../../src/extract/extract.ts';

export const URL = 'https://site.test/docs/page';

/** The markdown for all visible content of `html`. */
export const extractWholeView = (html) => extract(html, { url: URL, view: 'whole' }).markdown;

export const formatFence = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``;

export const repeatMarkup = (count, render) => Array.from({ length: count }, (_, index) => render(index)).join('');

export const OPENING =
  'The scheduler keeps a queue for each worker, and moves jobs between them when one falls behind. Most programs never need to change this.';
export const CLOSING = 'A change takes effect at the next restart, so plan it for a quiet hour.';

/** Typical page layouts. All their text outside `content` contains the marker word "Filler". */
export const PAGE_LAYOUTS = {
  landmarks: (content) =>
    `<header><a href="/">Filler home</a><nav><a href="/a">Filler docs</a> <a href="/b">Filler blog</a></nav></header>
     <aside class="sidebar"><ul><li><a href="/c">Filler start</a><li><a href="/d">Filler guide</a></ul></aside>
     <main><article>${content}</article></main><footer><p>© Filler Ltd. All rights reserved. <a href="/e">Terms</a></p></footer>`,
  roles: (content) =>
    `<div class="flex h-14" role="banner"><a href="/">Filler home</a><div role="navigation"><a href="/a">Filler plans</a></div></div>
     <main class="mx-auto px-4">${content}</main><div class="py-8" role="contentinfo"><a href="/e">Filler terms</a></div>`,
  divisions: (content) =>
    `<div id="top"><div class="menu"><a href="/">Filler home</a> | <a href="/a">Filler downloads</a></div></div>
     <div id="content">${content}</div><div id="footer">Filler since 1999. <a href="/e">Write to the webmaster</a></div>`,
  blog: (content) =>
    `<header class="site-header"><a class="brand" href="/">Filler home</a><nav><ul><li><a href="/a">Filler archive</a></ul></nav></header>
     <article class="post">${content}</article><footer><a href="/e">Filler feed</a></footer>`,
  table: (content) =>
    `<table width="100%"><tr><td colspan="2"><a href="/">Filler home</a> <a href="/n">Filler news</a></td></tr>
     <tr><td valign="top"><a href="/a">Filler one</a><br><a href="/b">Filler two</a><br><a href="/c">Filler three</a></td>
     <td>${content}</td></tr></table>`,
};

export const wrapInLayout = (layout, content) =>
  `<!doctype html><html lang="en"><title>Scheduling - Tern</title><body>${PAGE_LAYOUTS[layout](content)}</body></html>`;
