import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildEngineQuery, fitQueryToLimit } from '../../../src/search/query.ts';

const NODE_TRACE = `/home/ada/app/index.js:3
    throw new TypeError(message);
    ^

TypeError: Cannot read properties of undefined (reading 'map')
    at render (/home/ada/app/index.js:3:11)
    at Module._compile (node:internal/modules/cjs/loader:1256:14)

Node.js v20.11.0`;
const PYTHON_TRACE = `Traceback (most recent call last):\r
  File "C:\\Users\\ada\\main.py", line 2, in <module>\r
    open(path)\r
FileNotFoundError: [Errno 2] No such file or directory: 'C:\\Users\\ada\\data.csv'`;
const JAVA_TRACE = `Exception in thread "main" java.lang.NullPointerException: name is null
\tat com.example.App.main(App.java:14)
\t... 3 more`;
const RUST_TRACE = `thread 'main' panicked at src/main.rs:2:5:
index out of bounds: the len is 0 but the index is 1
note: run with RUST_BACKTRACE=1`;

test.each([
  [NODE_TRACE, "TypeError: Cannot read properties of undefined (reading 'map')"],
  [PYTHON_TRACE, 'FileNotFoundError: Errno 2 No such file or directory:'],
  ['\x1b[31mTypeError\x1b[0m: x is not a function', 'TypeError: x is not a function'],
  [JAVA_TRACE, 'Exception in thread main java.lang.NullPointerException: name is null'],
  [RUST_TRACE, "thread 'main' panicked at index out of bounds: the len is 0 but the index is 1"],
  [
    'Error: socket hang up at connResetException (node:internal/errors:705:14) at TLSSocket.emit (node:events:525:35)',
    'Error: socket hang up',
  ],
  ['2026-03-01 12:00:01 ERROR pool exhausted at 0x7ffee3b2c8a0: retrying', 'ERROR pool exhausted at retrying'],
  ['[python] "list comprehension" -numpy', '[python] "list comprehension" -numpy'],
  ['[reactjs] handle TypeError in render', '[reactjs] handle TypeError in render'],
])('removes machine-specific text for a service that requires all words, case %#', (input, sentQuery) => {
  expect(fitQueryToLimit(input, { maxChars: 240, requiresAllWords: true })).toBe(sentQuery);
});

test('keeps a whole stack trace that fits the limit', () => {
  expect(fitQueryToLimit(JAVA_TRACE, { maxChars: 499 })).toBe(JAVA_TRACE.replace(/\s+/g, ' '));
});

test('drops stop words before truncating a long query', () => {
  const query = 'what is the best library for parsing of the command line arguments that does not need a build step';
  expect(fitQueryToLimit(query, { maxChars: 70 })).toBe(
    'best library parsing command line arguments not need build step',
  );
});

test.each([
  [{ query: '!g css !important' }, "'!g' css '!important'"],
  [{ query: '\\first a != b' }, "'\\first' a != b"],
  [{ query: 'hooks', allowedDomains: ['a.dev'] }, 'hooks site:a.dev'],
  [
    { query: 'hooks', allowedDomains: ['a.dev', 'b.dev'], blockedDomains: ['x.a.dev'] },
    'hooks (site:a.dev OR site:b.dev) -site:x.a.dev',
  ],
  [{ query: 'hooks', allowedDomains: Array.from({ length: 40 }, (_, index) => `site${index}.dev`) }, 'hooks'],
  [{ query: 'a "!g', allowedDomains: ['a.dev'] }, "a '!g' site:a.dev"],
  [{ query: 'unclosed "quote', allowedDomains: ['a.dev'] }, 'unclosed quote site:a.dev'],
])('builds the engine query for %j as %s', (providerQuery, sentQuery) => {
  expect(
    buildEngineQuery({ allowedDomains: [], blockedDomains: [], ...providerQuery }, { maxChars: 400, maxWords: 50 }),
  ).toBe(sentQuery);
});

const fragments = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom(' ', '\n', '"', '!g', 'Error: ', 'the', '/a/b/c', NODE_TRACE),
);
const queries = fc
  .array(fragments, { maxLength: 60, size: 'max' })
  .map((parts) => `x ${parts.join('')}`.slice(0, 2000));

test('returns a non-empty single line within the limit for any query', async () => {
  const limits = fc.record({
    maxChars: fc.integer({ min: 64, max: 499 }),
    maxWords: fc.integer({ min: 5, max: 50 }),
    requiresAllWords: fc.boolean(),
  });
  const property = fc.property(queries, limits, (query, limit) => {
    const sentQuery = fitQueryToLimit(query, limit);
    expect(sentQuery).toMatch(/^[^\p{Cc}]+$/u);
    expect(sentQuery.length).toBeLessThanOrEqual(limit.maxChars);
    expect(sentQuery.split(' ').length).toBeLessThanOrEqual(limit.maxWords);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('quotes every bang, and keeps operators within the limit', async () => {
  const domains = fc.array(fc.domain(), { maxLength: 30 });
  const property = fc.property(queries, domains, domains, (query, allowedDomains, blockedDomains) => {
    const sentQuery = buildEngineQuery({ query, allowedDomains, blockedDomains }, { maxChars: 400, maxWords: 50 });
    expect(sentQuery).not.toMatch(/(^| )![a-z]/);
    expect([sentQuery.length <= 400, sentQuery.split(' ').length <= 50]).toEqual([true, true]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
