import { expect, test } from 'vitest';
import { extract } from '../../../../src/extract/extract.ts';
import { addFrameReferences } from '../../../../src/extract/html/frames.ts';
import { OPENING } from './page-templates.ts';

test.each([
  ['<iframe srcdoc="<p>The limit is 20.</p>"></iframe>', true],
  ['<iframe title="Result" srcdoc="&lt;p&gt;The limit is 20.&lt;/p&gt;"></iframe>', true],
  ['<iframe srcdoc="<style>p { color: red }</style><script>start()</script>"></iframe>', false],
  ['<iframe hidden srcdoc="<p>The limit is 20.</p>"></iframe>', false],
  ['<aside><iframe srcdoc="<p>Subscribe</p>"></iframe></aside>', false],
  ['<iframe srcdoc="<a>Play</a>" src="https://www.youtube.test/embed/1"></iframe>', false],
])('%s gets a notice: %s', (frame, hasNotice) => {
  const html = `<main><h1>Limits</h1><p>${OPENING.repeat(4)}</p>${frame}</main>`;
  const options = { url: 'https://site.test/' };
  expect(addFrameReferences(extract(html, options), html, options).notices).toEqual(
    hasNotice ? [{ kind: 'omitted', message: expect.stringContaining('srcdoc') }] : undefined,
  );
});
