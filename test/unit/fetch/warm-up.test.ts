import { expect, test } from 'vitest';
import { convertSamplePage } from '../../../src/fetch/warm-up.ts';

test('the sample page passes through conversion, pagination and link encoding', async () => {
  const text = await convertSamplePage();
  for (const expected of ['## Part 0', '```js', '| Name | Default |', '](#~']) expect(text).toContain(expected);
  expect(text).not.toMatch(/Hidden|Chapter/);
});
