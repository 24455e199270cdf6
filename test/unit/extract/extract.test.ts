import { expect, test } from 'vitest';
import { UsageError } from '../../../src/core/result.ts';
import { extract } from '../../../src/extract/extract.ts';

const HTML = '<p>See <a href="/guide">the guide</a>.</p>';

test.each([null, undefined, Buffer.from(HTML)])('rejects %j as the html argument', (html) => {
  expect(() => extract(html)).toThrow(new UsageError('The html argument of extract must be a string.'));
});

test.each([
  [null, 'The options argument of extract must be an object.'],
  ['https://site.test/', 'The options argument of extract must be an object.'],
  [{ view: 'outline' }, 'view must be one of main, whole'],
  [{ url: 5 }, 'url must be a string'],
  [{ veiw: 'whole' }, 'Did you mean view?'],
])('rejects the options %j', (options, message) => {
  expect(() => extract(HTML, options)).toThrow(UsageError);
  expect(() => extract(HTML, options)).toThrow(message);
});

test.each([
  [{ url: new URL('https://site.test/a') }, 'https://site.test/guide'],
  [{ url: null, view: undefined }, '/guide'],
  [{ url: 'not a URL' }, '/guide'],
])('accepts the options %j', (options, expectedUrl) => {
  expect(extract(HTML, options).markdown).toBe(`See [the guide](${expectedUrl}).`);
});
