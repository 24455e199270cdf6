import * as fc from 'fast-check';

export const PROPERTY_TEST_OPTIONS = { seed: 7, numRuns: 300 };

const FRAGMENTS = [
  ...[
    '\n',
    '\n',
    '\n\n',
    '\n\n',
    '\r\n',
    ' ',
    '    ',
    '# ',
    '## ',
    '- ',
    '1. ',
    '> ',
    '---',
    '===',
    '```',
    '```js',
    '~~~',
  ],
  ...[
    '| a | b |\n',
    '|---|---|\n',
    'word ',
    'Pool size. ',
    'idleTimeoutMs',
    '😀😀😀',
    '连接池。',
    '[a](https://a.test/b)',
  ],
];

/** Markdown syntax in random order. Most results are malformed. */
export const anyMarkdown = fc
  .array(fc.constantFrom(...FRAGMENTS), { maxLength: 200, size: 'max' })
  .map((fragments) => fragments.join(''));

export const generateLines = (count, buildLine, separator = '\n') =>
  Array.from({ length: count }, (_, n) => buildLine(n)).join(separator);

/** Sections that are unrelated to the queries of the tests. */
export const buildFiller = (count, label = 'Topic') =>
  generateLines(
    count,
    (n) => `## ${label} ${n}\n\n${'Gardens bloom in spring and rest in winter. '.repeat(8).trim()}`,
    '\n\n',
  );
