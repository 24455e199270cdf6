import { expect, test } from 'vitest';
import { extract } from '../../../../src/extract/extract.ts';
import { CLOSING, OPENING, URL } from './page-templates.ts';

test.each([
  ['Retries | Tern Manual', '<header><h1>Tern Manual</h1></header><div><h2>Retries</h2>'],
  ['Retries - Tern Manual', '<div><h1 class="menu-title">Tern Manual</h1></div><main><h1>Retries</h1>'],
  ['Tern Manual: Retries', '<h1>Tern Manual</h1><h1>Retries</h1>'],
  ['Tern Manual » Retries', '<h1>Tern Manual</h1><div><h2>Retries</h2>'],
  ['Retries — Tern Manual', '<h1>Tern Manual</h1><h2>Retries</h2>'],
  ['Retries — Tern Manual', '<a href="/"><h1>Tern Manual</h1></a>'],
  ['Tern Manual', '<h1><a href="../index.html">Tern Manual</a></h1><h1>Retries</h1>'],
  ['Tern Manual | Retries', '<header><h1>Retries</h1></header>'],
  ['Retries - Tern Manual', '<h1>Retries</h1><aside><h2>Tern Manual</h2></aside>'],
  ['Retries (Tern Manual)', '<h4>Retries</h4>'],
  ['FAQ - Tern Manual', '<main><h1><a href="#retries">Retries</a></h1>'],
])('names the page, not the site: %s, %s', (declaredTitle, headings) => {
  const { title, markdown } = extract(`<title>${declaredTitle}</title>${headings}<p>${OPENING}</p><p>${CLOSING}</p>`, {
    url: URL,
  });
  expect(title).toBe('Retries');
  expect(markdown).not.toMatch(/^# \[?Tern Manual/);
});
