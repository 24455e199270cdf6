import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPackageUrl, parsePackageUrl } from '../../../src/packages/package-url.ts';

test.each([
  ['pkg:npm/ky', { type: 'npm', name: 'ky' }],
  ['pkg:npm/%40types/node@20.1.0', { type: 'npm', name: '@types/node', version: '20.1.0' }],
  ['pkg:npm/@types/node', { type: 'npm', name: '@types/node' }],
  ['PKG://NPM/JSONStream@latest#./lib/', { type: 'npm', name: 'JSONStream', version: 'latest', subpath: 'lib' }],
  ['pkg:npm/ky@0.33.3..1.14.0', { type: 'npm', name: 'ky', version: '0.33.3..1.14.0' }],
  ['pkg:npm/ky@..latest', { type: 'npm', name: 'ky', version: '..latest' }],
  ['pkg:pypi/Zope.Interface__x[test]@1!2.0', { type: 'pypi', name: 'zope-interface-x', version: '1!2.0' }],
  ['pkg:cargo/zstd-sys@2.0.9%2Bzstd.1.5.5', { type: 'cargo', name: 'zstd-sys', version: '2.0.9+zstd.1.5.5' }],
  ['pkg:golang/example.com/Owner/x/v5#pool', { type: 'golang', name: 'example.com/Owner/x/v5', subpath: 'pool' }],
  ['pkg:maven/org.example/core@1.0?type=jar', { type: 'maven', name: 'org.example:core', version: '1.0' }],
  ['pkg:maven/org.example:core', { type: 'maven', name: 'org.example:core' }],
])('parsePackageUrl parses %s', (text, expected) => {
  expect(parsePackageUrl(text)).toEqual({ ok: true, value: expected });
});

test.each([
  ['pkg:gem/rails', 'no supported type'],
  ['pkg:npm/', 'not a valid npm package name'],
  ['pkg:npm/..', 'not a valid npm package name'],
  ['pkg:golang/example.com/%2e%2e/x', 'not a valid golang package name'],
  ['pkg:maven/guava', 'not a valid maven package name'],
  ['pkg:npm/ky@^1.0.0', 'not an exact version'],
  ['pkg:npm/ky@1/../../x', 'not an exact version'],
  ['pkg:npm/ky#../other/index.js', 'contains ".."'],
  ['pkg:npm/ky#a%2F%2E%2E%5Cb', 'contains ".."'],
  ['pkg:npm/ky?repository_url=https://example.com', 'repository_url'],
])('parsePackageUrl refuses %s', (text, message) => {
  expect(parsePackageUrl(text)).toMatchObject({ reason: 'invalid_url', message: expect.stringContaining(message) });
});

test('an accepted URL has no parent reference in its name, and its canonical form parses to the same value', () => {
  const parts = fc.array(fc.constantFrom('a', 'B', '.', '..', '/', '@', '%2F', '-', '1', ':', '#'), { maxLength: 8 });
  fc.assert(
    fc.property(fc.constantFrom('npm', 'pypi', 'cargo', 'golang', 'maven'), parts, (type, tokens) => {
      const { value } = parsePackageUrl(`pkg:${type}/${tokens.join('')}`);
      if (!value) return;
      expect(value.name.split(/[/:]/)).not.toContain('..');
      expect(parsePackageUrl(formatPackageUrl(value)).value).toEqual(value);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
