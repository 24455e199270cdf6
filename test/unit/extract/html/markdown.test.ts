import { describe, expect, test } from 'vitest';
import { extract } from '../../../../src/extract/extract.ts';
import * as samples from './markup-samples.ts';
import { CLOSING, extractWholeView, OPENING, PAGE_LAYOUTS, URL, wrapInLayout } from './page-templates.ts';

describe.each(Object.entries(samples))('%s', (_kind, rows) => {
  test.each(rows)('%s', (_name, html, markdown) => {
    expect(extractWholeView(html)).toBe(markdown);
  });

  test.each(rows)('%s is retained in the main content', (_name, html, markdown) => {
    for (const layout of Object.keys(PAGE_LAYOUTS)) {
      const page = wrapInLayout(layout, `<h1>Scheduling</h1><p>${OPENING}</p><div>${html}</div><p>${CLOSING}</p>`);
      expect(extract(page, { url: URL }).markdown, layout).toBe(
        `# Scheduling\n\n${OPENING}\n\n${markdown}\n\n${CLOSING}`,
      );
    }
  });
});

test.each(Object.keys(PAGE_LAYOUTS))('a long documentation page in layout %s retains every sample', (layout) => {
  // Ids and stylesheets would conflict between samples. A teaser and headings without content may be removed.
  const rows = Object.values(samples)
    .flat()
    .filter(([name, html]) => !/ id=|<style/.test(html) && name !== 'a card' && name !== 'permalinks');
  const sections = rows.map(
    ([name, html], i) =>
      `<h2>Step ${i}</h2><p>This step is about ${name}. ${i % 2 ? OPENING : CLOSING}</p><div>${html}</div>`,
  );
  const { markdown } = extract(
    wrapInLayout(layout, `<h1>Scheduling</h1>${sections.join('')}<p>That is all there is to know, for now.</p>`),
    { url: URL },
  );
  expect(rows.filter((row) => !markdown.includes(row[2])).map(([name]) => name)).toEqual([]);
  expect(markdown).not.toContain('Filler');
});
