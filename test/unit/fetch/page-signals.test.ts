import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scanPageSignals } from '../../../src/fetch/classify/page-signals.ts';

const SENTENCE = 'The pool keeps idle connections for thirty seconds, and then closes them one after another.';

test('scanPageSignals accepts any markup, and stops early in deep or long pages', async () => {
  const tokens = fc.constantFrom(
    '<div id=root>',
    '</div>',
    '<nav><a>',
    '</nav>',
    '<script>',
    '</script>',
    '<title>',
    '<',
    ' x ',
    '\n',
  );
  await fc.assert(
    fc.property(fc.array(tokens), (parts) => {
      const { bodyText, visibleText } = scanPageSignals(parts.join(''));
      return bodyText.length <= visibleText.length;
    }),
    { seed: 1 },
  );
  expect(scanPageSignals('<div>'.repeat(2_000_000)).isLong).toBe(true);
  expect(scanPageSignals(`<p>${SENTENCE}</p>`.repeat(50_000)).visibleText.length).toBeLessThan(20_000);
});
