import { describe, expect, test } from 'vitest';
import { extract } from '../../../../../src/extract/extract.ts';
import { CLOSING, OPENING, PAGE_LAYOUTS, repeatMarkup, wrapInLayout } from '../page-templates.ts';

const NAMES = ['Queues', 'Workers', 'Retries', 'Timeouts', 'Priorities', 'Metrics'];
const LONG_TEXT = repeatMarkup(3, (i) => `<p>${OPENING} ${CLOSING} See part ${i}.</p>`);
const renderLinks = (render) =>
  repeatMarkup(6, (i) => render(`<a href="${NAMES[i]}.html">About the ${NAMES[i]}</a>`, i));

describe.each(Object.keys(PAGE_LAYOUTS))('in the %s layout', (layout) => {
  const extractPage = (content) => {
    const { markdown } = extract(wrapInLayout(layout, content), { url: 'https://site.test/tern/scheduling.html' });
    expect(markdown).not.toContain('Filler');
    return markdown;
  };

  test.each([
    ['a plain list', `<p>${OPENING}</p><ul>${renderLinks((link) => `<li>${link}`)}</ul>`],
    [
      'a toctree',
      `${LONG_TEXT}<div class="toctree-wrapper"><ul>${renderLinks((link) => `<li class="toctree-l1">${link}`)}</ul></div>`,
    ],
    ['a labeled list', `${LONG_TEXT}<h2>In this chapter</h2><ol>${renderLinks((link) => `<li>${link}`)}</ol>`],
    ['a nav element', `<nav class="toc"><ul>${renderLinks((link) => `<li>${link}`)}</ul></nav><p>${OPENING}</p>`],
    ['a table', `<p>${OPENING}</p><table class="menu">${renderLinks((link) => `<tr><td>${link}<td>`)}</table>`],
    ['cards', `<p>${OPENING}</p><div>${renderLinks((link) => `<div class="x1">${link}</div>`)}</div>`],
  ])('keeps the contents of a chapter: %s', (_name, content) => {
    expect(extractPage(`<h1>Scheduling</h1>${content}`).match(/About the/g)).toHaveLength(6);
  });

  test.each([
    ['list items', (name) => `<li><code><a href="/a/${name}">get${name}</a>(<a href="/a/Id">Id</a>)</code></li>`],
    ['Haskell types', (name) => `<p><a href="/a/${name}">get${name}</a> :: <a href="/a/Id">Identifier</a></p>`],
    [
      'links around a row',
      (name) => `<a class="x1" href="/a/${name}"><div>fn get${name}(&amp;self) -&gt; Id</div></a>`,
    ],
  ])('keeps linked signatures: %s', (_name, render) => {
    const markdown = extractPage(
      `<h1>Scheduling</h1><div>${LONG_TEXT}</div><h2>Members</h2><div>${NAMES.map(render).join('')}</div>`,
    );
    for (const name of NAMES) expect(markdown).toContain(`get${name}`);
  });

  test.each([
    '<div class="x1"><span itemprop="price">39,90 €</span><button>Buy now</button></div>',
    '<form><p class="price">CHF 39.90</p><button>Add to basket</button></form>',
  ])('keeps the price below the title (%#)', (offer) => {
    expect(extractPage(`<h1>Scheduling</h1>${offer}<div>${LONG_TEXT}</div>`)).toMatch(/39[.,]90/);
  });
});

test.each([
  ['wrapped articles', (heading, text) => `<div class="item"><article><h1>${heading}</h1>${text}</article></div>`],
  [
    'dated divisions',
    (heading, text) => `<div class="post"><h2 class="title">${heading}</h2><time>May 1, 2026</time>${text}</div>`,
  ],
  [
    'sections with a URL',
    (heading, text) => `<section class="story" data-permalink="/x"><h2>${heading}</h2>${text}</section>`,
  ],
])('keeps only the article that the title names: %s', (_name, render) => {
  const others = repeatMarkup(3, (i) =>
    render(`A report on ${NAMES[i]}`, LONG_TEXT.replaceAll('scheduler', `unrelated ${NAMES[i]}`)),
  );
  const html = `<title>Scheduling in practice - Tern</title><main>${render('Scheduling in practice', LONG_TEXT)}${others}</main>`;
  const { markdown } = extract(html, { url: 'https://site.test/news/scheduling-in-practice' });
  expect(markdown).toContain(OPENING);
  expect(markdown).not.toContain('unrelated');
});
