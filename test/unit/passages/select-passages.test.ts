import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { focus, NO_MATCH, UsageError } from '../../../src/index.ts';
import { selectPassages } from '../../../src/passages/select-passages.ts';
import { anyMarkdown, buildFiller, generateLines, PROPERTY_TEST_OPTIONS } from '../text/markdown-fixtures.ts';

const buildManual = (...sections) =>
  `# Manual\n\n${[...sections, ''].map((text, n) => `${buildFiller(15, `Part ${n}`)}\n\n${text}`).join('\n\n')}`;

test('returns only relevant passages, in document order, under their headings and with gap markers', () => {
  const page = buildManual(
    '## Pools\n\n### Size\n\nA pool holds ten sockets.',
    '## Limits\n\nRaise the pool size with care.',
  );
  expect(focus(page, 'raise the pool size')).toBe(
    '# Manual\n\n[…]\n\n## Pools\n\n### Size\n\nA pool holds ten sockets.\n\n[…]\n\n## Limits\n\nRaise the pool size with care.\n\n[…]',
  );
});

test.each([
  ['idleTimeoutMs', 'An idle socket has a timeout in ms.', 'Set `idleTimeoutMs` to close sockets.'],
  ['idle timeout', 'A timeout ends a slow request.', 'Set `idleTimeoutMs` to close sockets.'],
  ['idle_timeout_ms', 'A timeout ends a slow request.', 'Set `idleTimeoutMs` to close sockets.'],
  ['--no-cache', 'There is no cache for a cache miss.', 'Pass `--no-cache` to rebuild layers.'],
  ['--force', 'Use `--force-with-lease` instead.', 'The flag `--force` skips the checks.'],
  ['-n', 'The flag `-N` counts from the end.', 'The flag `-n` numbers the lines.'],
  ['??=', 'The operator `+=` adds to a value.', 'The operator `??=` sets a default.'],
  ['C++ support', 'Support for C is built in.', 'Support for C++ needs a plugin.'],
  ['HAVING clause', 'The WHERE clause filters rows.', 'The HAVING clause filters groups.'],
  ['delete a branch', 'You can rename a branch freely.', 'You can remove a branch freely.'],
  ['show an example of retries', 'This shows an example of logs.', 'Retries are spaced out evenly.'],
  ['how many retries', 'Retries are spaced out evenly.', 'Retries stop after 5 attempts.'],
  ['authentcation', 'Logging is off at first.', 'Authentication is by token.'],
  ['连接池的大小', '日志默认关闭，可以随时打开。', '连接池的默认大小是十。'],
  ['タイムアウト設定', 'ログは既定で無効です。', 'タイムアウトは三十秒に設定されます。'],
  ['ขนาดของไฟล์', 'บันทึกถูกปิดไว้', 'ไฟล์มีขนาดสิบเมกะไบต์'],
  ['연결 제한', '로그는 꺼져 있습니다.', '연결은 열 개로 제한됩니다.'],
  ['размер соединения', 'Журнал отключён.', 'Размеры соединений ограничены.'],
])('%s finds its sentence', (query, distractor, expected) => {
  const output = focus(buildManual(`## A\n\n${distractor}`, `## B\n\n${expected}`), query, { maxChars: 85 });
  expect(output).toContain(expected);
  expect(output).not.toContain(distractor);
});

test('includes the whole code block after the answer, although it has no query term', () => {
  const code = `\`\`\`js\n${generateLines(30, (n) => `step(${n}, options);`)}\n\`\`\``;
  expect(focus(buildManual(`## Retries\n\nFailed calls are retried with backoff.\n\n${code}`), 'backoff')).toContain(
    code,
  );
});

test('truncates long code and tables to the matching lines, with their delimiters', () => {
  const code = `\`\`\`js\n${generateLines(500, (n) => `const value${n} = ${n};`)}\n\`\`\``;
  expect(focus(buildManual(code), 'value321', { maxChars: 600 })).toMatch(
    /```js\n[^`]*const value321 = 321;[^`]*\n```/,
  );
  const table = `| Code | Meaning |\n|---|---|\n${generateLines(500, (n) => `| E${n} | Fault ${n} |`)}`;
  expect(focus(buildManual(table), 'E321', { maxChars: 300 })).toMatch(
    /\| Code \| Meaning \|\n\|---\|---\|\n[^#]*\| E321 \|/,
  );
});

test('includes the page marker of a PDF passage', () => {
  const pdf = generateLines(
    9,
    (n) => `[PDF page ${n + 1}]\n\n${buildFiller(3)}${n === 6 ? '\n\n## Pests\n\nSlugs bite.' : ''}`,
    '\n\n',
  );
  expect(focus(pdf, 'slugs')).toMatch(/^\[…\]\n\n\[PDF page 7\]\n\n\[…\]\n\n## Pests\n\nSlugs bite\./);
});

test('includes the term of a definition', () => {
  const page = buildManual(
    `## Options\n\n**\`keepAlive\`**\n${'It is on by default. '.repeat(20)}Probes are sent hourly.`,
  );
  expect(focus(page, 'probes', { maxChars: 150 })).toMatch(/\*\*`keepAlive`\*\* \[…\] .*Probes are sent hourly/);
});

test('finds the answer in a document with more segments than are scored', () => {
  expect(
    focus(`${buildFiller(1200)}\n\n## Pests\n\nSlugs raid gardens.\n\n${buildFiller(5)}`, 'slugs in gardens'),
  ).toContain('## Pests\n\nSlugs raid gardens.');
});

test.each(['kubernetes', 'what is the kubernetes', 'no_such_spring_option', 'docs', '', '?'])(
  '%j matches nothing',
  (query) => {
    expect(focus(buildManual('See the [guide](https://a.test/docs).'), query)).toBe(NO_MATCH);
  },
);

test('reports the query words that do not occur', () => {
  expect(selectPassages(buildFiller(3), 'Kubernetes gardens before --dry-run', { chars: 500 }).missing).toEqual([
    '--dry-run',
    'Kubernetes',
  ]);
});

test('a limit smaller than the best sentence returns the part around the match', () => {
  expect(focus(buildManual(`${'Some words, '.repeat(25)}then slugs came.`), 'slugs', { maxChars: 40 })).toContain(
    'slugs',
  );
});

test.each([[Number.NaN], [-1], ['9']])('throws UsageError for maxChars %j', (maxChars) => {
  expect(() => focus('a', 'a', { maxChars })).toThrow(UsageError);
});

test('the output stays within maxChars, splits no surrogate pair and contains only source words', async () => {
  const query = fc.constantFrom('word', 'pool size', 'idleTimeoutMs', '连接', 'a b', 'js');
  await fc.assert(
    fc.property(anyMarkdown, query, fc.nat(400), (markdown, query, maxChars) => {
      const output = focus(markdown, query, { maxChars });
      expect(output.length).toBeLessThanOrEqual(maxChars);
      expect(output.isWellFormed()).toBe(true);
      if (output !== NO_MATCH) for (const word of output.match(/\p{L}+/gu) ?? []) expect(markdown).toContain(word);
    }),
    { ...PROPERTY_TEST_OPTIONS, numRuns: 1000 },
  );
});

const formatVersion = (n) => `${n >> 4}.${(n >> 2) & 3}.${n & 3}`;
const CHANGELOG = generateLines(
  60,
  (n) =>
    `## [${formatVersion(n)}](/compare/v${formatVersion(n + 1)})\n\n### Fixes\n\n- Edit item a${n}\n- Edit item b${n}`,
  '\n\n',
);

test.each(['2.1.3', 'what changed in v2.1.3?'])('%j returns exactly the section of that release', (query) => {
  expect(focus(CHANGELOG, query).replace(/\(.*\)/, '')).toBe(
    '[…]\n\n## [2.1.3]\n\n### Fixes\n\n- Edit item a39\n- Edit item b39\n\n[…]',
  );
});

test('a version does not match by its individual components', () => expect(focus(CHANGELOG, '12.1.3')).toBe(NO_MATCH));

test.each([[null], [500], [{ max_chars: 500 }]])('throws UsageError for the options %j', (options) => {
  expect(() => focus('a', 'a', options)).toThrow(UsageError);
});
