import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareVersions, isPrerelease } from '../../../../src/packages/changes/version-order.ts';

test.each([
  ['npm', '0.9.0 1.0.0-0 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-insiders.1 1.0.0 1.2.0 1.10.0'],
  ['golang', 'v0.0.0-20200101000000-abcdef123456 v0.1.0 v1.2.0-rc.1 v1.2.0 v2.0.0+incompatible'],
  ['pypi', '1.0.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0.post1 1.0.1 2024.1 1!0.1'],
  ['maven', '1-alpha-1 1.0-beta2 1.0-M1 1.0-RC1 1.0-SNAPSHOT 1.0 1.0-sp1 1.0-android 1.0-jre 1.0.1 1.10'],
  [undefined, '1.0.2 1.1.1 1.1.1a 1.1.1w 1.2~rc1 1.2 1.2-1 3.0.0-beta-2 3.0.0 3.9 3.10'],
])('%s versions are in this order: %s', (type, text) => {
  const versions = text.split(' ');
  expect(versions.toReversed().sort((a, b) => compareVersions(type, a, b))).toEqual(versions);
});

test.each([
  ['maven', '5.0.0.RELEASE', '5'],
  ['maven', '4.1.0.Final', '4.1.0'],
  ['pypi', '1.0.0', '1.0'],
  ['golang', 'v1.2.0', '1.2.0'],
  ['npm', '1.2', '1.2.0'],
])('%s: %s equals %s', (type, a, b) => expect(compareVersions(type, a, b)).toBe(0));

test.each([
  ['npm', '1.0.0-rc.1', true],
  ['cargo', '0.11.0+wasi-snapshot-preview1', false],
  ['pypi', '2.0b1', true],
  ['pypi', '2.0.post1', false],
  ['maven', '33.4.8-jre', false],
  ['maven', '7.0.0-M4', true],
])('isPrerelease(%s, %s) is %s', (type, version, expected) => expect(isPrerelease(type, version)).toBe(expected));

test('the order of free-form versions is total', async () => {
  const version = fc.array(fc.constantFrom('0', '1', '10', '.', '-', 'rc', 'a', 'jre', 'final'), { maxLength: 6 });
  const property = fc.asyncProperty(
    fc.array(
      version.map((parts) => parts.join('')),
      { maxLength: 6 },
    ),
    (versions) => {
      const sorted = versions.toSorted((a, b) => compareVersions(undefined, a, b));
      for (const [index, a] of sorted.entries())
        for (const b of sorted.slice(index)) expect(compareVersions(undefined, a, b)).toBeLessThanOrEqual(0);
    },
  );
  await fc.assert(property, { seed: 1 });
});
