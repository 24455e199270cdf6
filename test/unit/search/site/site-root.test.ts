import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { convertLiteralToJson } from '../../../../src/search/site/indexes/js-literal.ts';
import { getPageWeight, toSitePath, toSiteUrl } from '../../../../src/search/site/site-paths.ts';
import { findManualPath, inferRootPath, isOtherVariant } from '../../../../src/search/site/site-root.ts';

test.each([
  ['/docs/15/sql-select.html', ['/docs/15/index.html', '/docs/14/sql-select.html', '/about/'], '/docs/15/'],
  ['/docs/2.4/en/mod/core.html', ['/docs/2.4/en/mod/index.html', '/docs/2.4/en/glossary.html'], '/docs/2.4/en/'],
  ['/1.85.0/cargo/guide/a.html', ['/1.85.0/cargo/index.html'], '/1.85.0/cargo/'],
  ['/tool/guide/a.html', ['/', '/tool/b.html'], '/tool/'],
  ['/tool/', ['/tool/a.html', '/tool/b.html', '/other/'], '/tool/'],
  ['/guide/install/', ['/guide/usage/', '/api/'], '/'],
])('the root of %s, which links to %j, is %s', (path, linkPaths, expected) => {
  expect(inferRootPath(path, linkPaths)).toBe(expected);
});

test.each([
  ['/docs/1.0/a', '/docs/', true],
  ['/docs/next/a', '/', true],
  ['/pt-BR/docs/a', '/', true],
  ['/docs/3.2/ja/a', '/docs/3.2/', true],
  ['/docs/api/v1/a', '/docs/', false],
  ['/docs/go/a', '/docs/', false],
  ['/docs/3.2.html', '/docs/', false],
  ['/docs/3.2/v1/a', '/docs/3.2/', false],
])('isOtherVariant(%s, %s) is %s', (path, rootPath, expected) => {
  expect(isOtherVariant(path, rootPath)).toBe(expected);
});

test.each([
  [['/1.9/', '/1.10/'], '/1.10/'],
  [['/1.9/', '/stable/', '/2.0/'], '/stable/'],
  [['/de/', '/en/'], '/en/'],
  [['/pricing', '/docs/intro'], '/docs/intro'],
  [['/a.html', '/b.html', '/1.0/'], undefined],
])('a front page that links to %j leads to %s', (linkPaths, expected) => {
  expect(findManualPath('/', linkPaths)).toBe(expected);
});

test.each([
  ['/print.html', 'retries', 0],
  ['/whatsnew/3.8.html', 'retries', 0.5],
  ['/whatsnew/3.8.html', 'what changed in 3.8', 1],
  ['/guide/retries.html', 'retries', 1],
])('the weight of %s for %j is %d', (path, query, expected) => {
  expect(getPageWeight(path, query)).toBe(expected);
});

test('no URL in an index resolves to another origin', async () => {
  const root = new URL('https://docs.test/v2/');
  const part = fc.constantFrom(
    '/',
    '//',
    '\\',
    '..',
    '.',
    '@',
    ':',
    'docs.test',
    'other.test',
    'https:',
    '?',
    '#',
    '%2f',
    '\t',
  );
  await fc.assert(
    fc.property(fc.array(part), (parts) => {
      const path = toSitePath(parts.join(''), root);
      expect(toSiteUrl(path ?? '/', root).origin).toBe(root.origin);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a literal with single quotes and unquoted keys converts to the same value', async () => {
  const quoteString = (text) => `'${text.replace(/[\\']/g, '\\$&')}'`;
  await fc.assert(
    fc.property(fc.string(), fc.string(), (first, second) => {
      const literal = `{key:[${quoteString(first)},${JSON.stringify(second)}],1:2}`;
      expect(JSON.parse(convertLiteralToJson(literal))).toEqual({ key: [first, second], 1: 2 });
    }),
    { seed: 1 },
  );
});
