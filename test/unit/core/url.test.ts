import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  getCanonicalPageKey,
  parseUrlInput,
  stripTrackingParameters,
  stripTrailingPunctuation,
} from '../../../src/core/url.ts';

const PROPERTY_OPTIONS = { seed: 11, numRuns: 300 };

test.each([
  ['example.com/a?b=1#c', 'https://example.com/a?b=1#c'],
  ['  < https://example.com/a >\n', 'https://example.com/a'],
  ['[The guide](https://example.com/a_(b))', 'https://example.com/a_(b)'],
  ...[
    '[x](https://example.com/a "Title")',
    '![x [y]](<https://example.com/a>).',
    '[1]: https://example.com/a "Title"',
    '**[x](https://example.com/a)**,',
    '- _https://example.com/a_',
    '[https://example.com/a]',
    '`https://example.com/a`.',
    '\u200ehttps://example.com/a\u200b',
  ].map((input) => [input, 'https://example.com/a']),
  ['https://example.com),', 'https://example.com/'],
  ['https://example.com/Inc.', 'https://example.com/Inc.'],
  ['(example.com/a)', 'https://example.com/a'],
  ['"example.com"', 'https://example.com/'],
  ['//example.com/a', 'https://example.com/a'],
  ['HTTPS://Example.com/a b', 'https://example.com/a%20b'],
  ['localhost:3000/docs', 'http://localhost:3000/docs'],
  ['127.0.0.1:8080', 'http://127.0.0.1:8080/'],
  ['[::1]:8080/', 'http://[::1]:8080/'],
  ['example.com:443/a', 'https://example.com/a'],
  ['en.wikipedia.org/wiki/Help:Contents', 'https://en.wikipedia.org/wiki/Help:Contents'],
  ['bücher.example/ü', 'https://xn--bcher-kva.example/%C3%BC'],
])('parses %j as %s', (input, href) => {
  expect(parseUrlInput(input).value?.href).toBe(href);
});

test.each([
  '',
  'how do I do this',
  'http://',
  'file:///etc/hosts',
  'javascript:alert(1)',
  './notes.md',
  '/docs/a.html',
  'C:\\a.html',
  'https://a b/',
  'readme',
])('%j is an invalid URL', (input) => expect(parseUrlInput(input).reason).toBe('invalid_url'));

test('redacts the password of an invalid URL in the error message', () => {
  expect(parseUrlInput('https://me:hunter2@exa mple.com').message).not.toContain('hunter2');
});

test('returns an http(s) URL or a single-line error for any input', async () => {
  await fc.assert(
    fc.property(
      fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.string().map((suffix) => `http:${suffix}`),
      ),
      (input) => {
        const result = parseUrlInput(input);
        expect(result.ok ? result.value.protocol : result.message).toMatch(result.ok ? /^https?:$/ : /^[^\n]+$/);
      },
    ),
    PROPERTY_OPTIONS,
  );
});

test('ignores wrapping, tracking parameters and a fragment in the canonical page key', async () => {
  await fc.assert(
    fc.property(fc.webUrl({ withQueryParameters: true }), (href) => {
      const url = new URL(href);
      expect(parseUrlInput(` <${href}> `).value.href).toBe(url.href);
      fc.pre(url.search !== '' || !href.includes('?'));
      const trackedUrl = new URL(`${url.href}${url.search ? '&' : '?'}utm_source=a#part`);
      expect(getCanonicalPageKey(trackedUrl)).toBe(getCanonicalPageKey(url));
    }),
    PROPERTY_OPTIONS,
  );
});

test('preserves the encoding of non-tracking parameters', () => {
  expect(stripTrackingParameters(new URL('https://a.test/?q=a+b%20c&fbclid=1&flag')).search).toBe('?q=a+b%20c&flag');
});

test('treats client-side routes as separate pages', () => {
  const keys = ['', '#/', '#!', '#/guide', '#/api', '#!api'].map((hash) =>
    getCanonicalPageKey(new URL(`https://a.test/${hash}`)),
  );
  expect(keys).toEqual(['a.test', 'a.test', 'a.test', 'a.test#/guide', 'a.test#/api', 'a.test#!api']);
});

test.each([
  ['/a.', '/a'],
  ['/a_(b))', '/a_(b)'],
  ['/a?b=1,', '/a?b=1'],
  ['/a。', '/a'],
  ['/a_(b)', undefined],
  ['/a#b.', undefined],
  ['/a', undefined],
])('stripTrailingPunctuation maps %s to %s', (path, expectedPath) => {
  expect(stripTrailingPunctuation(new URL(path, 'https://a.test'))?.href.slice('https://a.test'.length)).toBe(
    expectedPath,
  );
});
