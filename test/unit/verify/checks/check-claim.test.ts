import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkClaim } from '../../../../src/index.ts';

const OPTION_LIST =
  '- **strict** – If `False`, unknown keys are kept. Default `True`.\n- **sorted** – If `True`, keys are put in order. Default `False`.';
const MAN_PAGE =
  '```\n  -P, --pattern\n      Read a pattern. This option is slow when it is used with\n      the -z option.\n\n  -Z\n      End each name with a zero byte.\n```';

test.each([
  ['`sorted` is off by default.', OPTION_LIST],
  ['`-P` is slow when it is used with `-z`.', MAN_PAGE],
  ['**TL;DR:** The pool retries queries.', 'The pool retries queries.'],
  ['Pass an updater such as `setAge(n => n + 1)`.', 'Pass an updater such as `setAge(a => a + 1)`.'],
  ['Output fell 3% in the quarter.', 'Output change in the quarter: -3%, so it fell.'],
  ['By default it indexes 40 pages of a file.', 'It indexes part of a file (default: 9000 characters, 40 pages).'],
  [
    '`open` returns a promise.',
    '## `close`\n\n`close` returns a promise.\n\n## `open`\n\nTakes a path. Returns a promise.',
  ],
  ['Each sub-`SELECT` must have an alias.', 'In a list, each sub-`SELECT` must have an alias.'],
  ['It holds 1200 rows.', 'It holds 1,200 rows.'],
  ['It holds 1,200,000 rows.', 'It holds 1.2 million rows.'],
  ['It has 5 to 10 million rows.', 'It has 5 million to 10 million rows.'],
  ['She said "we never ship telemetry ... default build".', 'She said “we never ship telemetry in the default build”.'],
  ['The Team plan costs $12.', '| Plan | Price |\n|-|-|\n| Team | $12 |\n| Business | $45 |'],
  ['But there is more we can do here.', 'It works. But there is more we can do here.'],
  [
    'It not only covers our own code, but also covers upstream code, and it ships weekly.',
    'It not only covers our own code, but also covers upstream code. It ships weekly.',
  ],
  ['The limit is 500 characters.', 'The limit is 500 chars.'],
  ['It reads 450 K arrays.', 'It reads 450K arrays.'],
  ['The idle timeout defaults to 30 seconds.', 'The `idleTimeout` defaults to 30 seconds. It is the idle timeout.'],
  ['1. Choose a place for the lamp.', 'Find a place for the lamp.'],
  ['It is not true that the pool retries queries.', 'The pool does not retry queries.'],
  ['You cannot assign to the items of a tuple.', 'It is not possible to assign to the items of a tuple.'],
  ['The pool lacks support for nested read transactions.', 'Nested read transactions are not supported by the pool.'],
  ['It holds 10k rows.', 'It holds 10 000 rows.'],
  ['Es hält 1200 Zeilen.', 'Es hält 1.200 Zeilen.'],
  ['Sie wurde am 03.10.1998 eröffnet.', 'Sie wurde am 3. Oktober 1998 eröffnet.'],
  ['Der Bau kostete 12,5 Mio. Euro.', 'Der Bau kostete 12.500.000 Euro.'],
  ['The rover is called Mars 2020.', 'The 2020 rover is called Mars.'],
  ['It holds twenty-five rows.', 'It holds 25 rows.'],
  ['It retries 3 times.', 'It retries three times.'],
  ['It holds about 1,200 rows.', 'It holds 1,187 rows.'],
  ['It holds over 130 rows.', 'It holds 136 rows.'],
  ['It costs $1.5.', 'It costs 1.50 dollars.'],
  ['It costs $44 billion.', 'It costs $44bn.'],
  ['Sales rose 4.3%.', 'Sales rose 4.3 per cent.'],
  ['The timeout is 30s.', 'The timeout is 30 seconds.'],
  ['The timeout is a 30-second wait.', 'The timeout is a wait of 30000 ms.'],
  ['The timeout is 5 seconds by default.', 'The timeout, in milliseconds. The default timeout is `5000`.'],
  ['The buffer is 64 KB.', 'The buffer is 65536 bytes.'],
  ['The wait is 5-10 seconds.', 'The wait is between 5 and 10 seconds.'],
  ['The wait is 5 seconds to 10 seconds.', 'The wait is 5 to 10 seconds.'],
  ['It shipped on March 31, 2021.', 'It shipped on 31 March 2021.'],
  ['It shipped on 2021-03-31.', 'It shipped on Mar. 31st, 2021.'],
  ['It shipped in March 2021.', 'It shipped 2021-03-31T10:00:00Z.'],
  ['It shipped on 3 April 2021.', 'It shipped on 03/04/2021.'],
  ['It shipped in 2021.', 'It shipped on 31.03.2021.'],
  ['It needs v4.2.1.', 'It needs version 4.2.1.'],
  ['It was added in Node 20.', 'It was added in Node v20.11.0.'],
  ['It needs version 4.2.', 'It needs version 4.2.0.'],
  ['Node 22 is supported.', 'Node 18, 20 and 22 are supported.'],
  ['Node 18 is supported.', 'Node 18, 20 and 22 are supported.'],
  ['Log files are always written as UTF-8 text.', 'Log files are always written as utf8 text.'],
  ['Call `readFile()` to read a file.', 'Call `fs.readFile(path)` to read a file.'],
  ['Set `max_size` first.', 'Set max\\_size first.'],
  ['It is "fast, and it\'s safe".', 'It is “fast, and it’s **safe**”.'],
  ['They say "the pool … closes idle sockets".', 'They say the pool, when asked, closes idle sockets.'],
  [
    'They say "[t]he pool closes [idle sockets] at night".',
    'They say: The pool closes them at night. Idle sockets cost.',
  ],
  ['They say "it should\'ve closed".', 'They say it should have closed.'],
  ["The pool doesn't retry.", 'The pool does not retry.'],
  ['Proxies are unsupported.', 'Proxies are not supported.'],
  ['The cache is not enabled by default.', 'The cache is disabled by default.'],
  ['No browser supports the flag.', 'Browsers do not support the flag.'],
  ['The tool is small and fast.', 'The tool is not only small but also fast.'],
  [
    'Kim is 20 years old, Lee is 21, and Max is 24.',
    'Kim is 20. Lee is a little older, as he is 21, and Max is the oldest at 24 years old.',
  ],
  ['4. Turn on the lamp.', 'Turn on the lamp.'],
  ['连接池默认最多保持200个连接。', '介绍。连接池默认最多保持 200 个连接，空闲连接会被关闭。'],
  ['既定のタイムアウトは３０秒です。', '概要です。既定のタイムアウトは30秒です。'],
  ['2021年3月31日发布。', '该版本于 2021-03-31 发布。'],
])('%j is supported by %j', (claim, evidence) => {
  expect(checkClaim(claim, evidence)).toMatchObject({ supported: true, verdict: 'supported', problems: [] });
});

test.each([
  ['`strict` defaults to `False`.', OPTION_LIST, 'negation', 'False', 'True'],
  ['`sorted` puts keys in order and is on by default.', OPTION_LIST, 'negation', 'on', 'False'],
  ['`-P` is slow when it is used with `-Z`.', MAN_PAGE, 'identifier', '-Z', '-z'],
  [
    '`code`: required, 8 digits',
    '| Field | Need | Form |\n|-|-|-|\n| code | Optional | 8 digits |\n| name | Required | text |',
    'negation',
    'required',
    'Optional',
  ],
  [
    'Opening sockets directly is recommended for new programs.',
    'Some old tools open sockets directly, which is not recommended for new programs.',
    'negation',
    'recommended',
    'not recommended',
  ],
  [
    'Its options are `--check`, `--list` and `--list`.',
    'Its options are `--check`, `--diff` and `--list`.',
    'identifier',
    '--list',
    '--diff',
  ],
  ['It costs 45 euros.', 'It costs 12 euros.', 'number', '45 euros', '12 euros'],
  ['Il a ouvert le 14 juin 2004.', 'Il a ouvert le 14 août 2004.', 'date', '14 juin 2004', '14 août 2004'],
  ['Abrió el 5 de marzo de 2010.', 'Abrió el 5 de mayo de 2010.', 'date', '5 de marzo de 2010', '5 de mayo de 2010'],
  ['Мост открыт 12 мая 2012 года.', 'Мост открыт 12 марта 2012 года.', 'date', '12 мая 2012', '12 марта 2012'],
  ['Il a coûté 3,2 millions.', 'Il a coûté 3,2 milliards.', 'number', '3,2 millions', '3,2 milliards'],
  ['Там живёт 5 млн человек.', 'Там живёт 5 тысяч человек.', 'number', '5 млн', '5 тысяч'],
  ['Es heißt »nie ohne Helm fahren«.', 'Es heißt nie ohne Licht fahren.', 'quote', 'nie ohne Helm fahren', undefined],
  ['Stage files with `-az`.', 'Stage files with `-a`.', 'identifier', '-az', '-a'],
  ['It uses words like "unsafe" for it.', 'It uses harsh words for it.', 'quote', 'unsafe', undefined],
  ['The tool requires Node 18 or earlier.', 'Version 4 requires Node 18 or later.', 'negation', 'earlier', 'later'],
  ['It holds 120 rows.', 'It holds 1,200 rows.', 'number', '120', '1,200'],
  ['It holds 5 rows.', 'It holds 5 million rows.', 'number', '5', '5 million'],
  ['It retries five times.', 'It retries three times.', 'number', 'five', 'three'],
  ['It holds over 140 rows.', 'It holds 136 rows.', 'number', '140', '136'],
  ['The default is 1.', 'The default is -1.', 'number', '1', '-1'],
  [
    'Reads time out after 60 seconds.',
    'Reads time out after 30 seconds.\n\nLeases last 60 seconds.',
    'number',
    '60 seconds',
    '30 seconds',
  ],
  [
    'By default you get a 60 s read timeout.',
    'The read timeout defaults to 30 s.\n\nMore.\n\nLeases last 60 s.',
    'number',
    '60 s',
    '30 s',
  ],
  ['It grew from 10 to 5 nodes.', 'It grew from 5 to 10 nodes.', 'number', '10', '5'],
  ['The timeout is 30 minutes.', 'The timeout is 30 seconds.', 'unit', '30 minutes', '30 seconds'],
  ['It costs €12.', 'It costs $12.', 'unit', '€12', '$12'],
  ['The delay is given in seconds.', 'The delay is given in milliseconds.', 'unit', 'seconds', 'milliseconds'],
  [
    'The timeout is 5000 seconds.',
    'The timeout, in milliseconds. The timeout is `5000`.',
    'unit',
    '5000 seconds',
    '5000',
  ],
  ['It shipped on March 30, 2021.', 'It shipped on 31 March 2021.', 'date', 'March 30, 2021', '31 March 2021'],
  ['It shipped in 2022.', 'It shipped in 2021.\n\n© 2022', 'date', '2022', '2021'],
  ['It shipped in April 2021.', 'It shipped in March 2021.', 'date', 'April 2021', 'March 2021'],
  ['It was fixed in 4.2.1.', 'It was fixed in 4.2.10.', 'version', '4.2.1', '4.2.10'],
  ['It needs Python 3.1.', 'It needs Python 3.10.', 'version', '3.1', '3.10'],
  ['Set `timeout` to wait.', 'Set `timeoutMs` to wait.', 'identifier', 'timeout', 'timeoutMs'],
  ['Set `timeout` to wait.', 'Set `timeoutMs` to wait. A timeout is an error.', 'identifier', 'timeout', 'timeoutMs'],
  ['Set timeoutMs to wait.', 'Set `timeout` to wait.', 'identifier', 'timeoutMs', 'timeout'],
  ['Set `maxsize` first.', 'Set `maxSize` first.', 'identifier', 'maxsize', 'maxSize'],
  ['Pass --force to skip it.', 'Pass --force-all to skip it. We force it.', 'identifier', '--force', '--force-all'],
  ['Pass `-V` for more.', 'Pass `-v` for more.', 'identifier', '-V', '-v'],
  [
    'Call `open` to free the socket.',
    'Call `close` to free the socket. Call `open` first.',
    'identifier',
    'open',
    'close',
  ],
  [
    'Edit /etc/app/main.conf first.',
    'Edit /etc/app/base.conf first.',
    'identifier',
    '/etc/app/main.conf',
    '/etc/app/base.conf',
  ],
  [
    'They call it "a safe default".',
    'They call it "a sane default". It is safe.',
    'quote',
    'a safe default',
    'a sane default',
  ],
  [
    'They say "sockets … the pool closes".',
    'They say the pool closes idle sockets.',
    'quote',
    'sockets … the pool closes',
    undefined,
  ],
  ['The pool retries failed queries.', 'The pool does not retry failed queries.', 'negation', 'retries', 'not retry'],
  ["The cache isn't shared.", 'The cache is shared.', 'negation', "isn't shared", 'shared'],
  ['Use it in production.', 'Never use it in production.', 'negation', 'Use', 'Never use'],
  [
    'Redirects are followed by default.',
    'By default the client does not follow redirects.',
    'negation',
    'followed',
    'not follow',
  ],
  ['The cache is enabled by default.', 'The cache is disabled by default.', 'negation', 'enabled', 'disabled'],
  [
    'The range has a static band (100-186) and a far larger dynamic one.',
    '- Static band: 100-185\n- Dynamic band: 186-900',
    'number',
    '186',
    '185',
  ],
  ['It allows 50 requests per second.', 'It allows 50 requests per minute.', 'unit', 'second', 'minute'],
  ['The Team plan costs $45.', '| Plan | Price |\n|-|-|\n| Team | $12 |\n| Business | $45 |', 'number', '$45', '$12'],
  ['The flag defaults to true.', 'The flag defaults to false.', 'negation', 'true', 'false'],
  ['连接池默认最多保持300个连接。', '连接池默认最多保持200个连接。', 'number', '300', '200'],
  ['该客户端支持代理服务器。', '该客户端不支持代理服务器。', 'negation', '支', '不支'],
  ['文档说「连接会被永久保留」。', '文档说连接会被立即关闭。', 'quote', '连接会被永久保留', undefined],
  ['The limit is 500 bytes.', 'The limit is 500 characters.', 'unit', '500 bytes', '500 characters'],
  ['The limit is 500 words.', 'The limit is 500 characters.', 'unit', '500 words', '500 characters'],
  ['It polls 31 seconds in a row.', 'It polls 31 times in a row.', 'unit', '31 seconds', '31 times'],
  [
    'Use this in lieu of `label`.',
    'Use this in lieu of `label_tag`. A `label` is text.',
    'identifier',
    'label',
    'label_tag',
  ],
  ['It starts at 3 pm.', 'It starts at 3 am.', 'unit', '3 pm', '3 am'],
  ['It fails if there is not no such item.', 'It fails if there is no such item.', 'negation', 'item', 'no such item'],
  ['It is not true that the pool retries.', 'The pool retries.', 'negation', 'not true that the pool', 'pool'],
  [
    'You can assign to single items in a tuple.',
    'It is not possible to assign to the single items of a tuple, however tuples may hold lists.',
    'negation',
    'assign',
    'not possible to assign',
  ],
  [
    'The pool lacks support for nested read transactions.',
    'Nested read transactions are supported by the pool.',
    'negation',
    'lacks support',
    'supported',
  ],
])('%j is a mismatch with %j', (claim, evidence, kind, claimed, found) => {
  const { supported, verdict, problems } = checkClaim(claim, evidence);
  expect({ supported, verdict }).toEqual({ supported: false, verdict: 'mismatch' });
  expect([problems[0].kind, problems[0].claimed, problems[0].found]).toEqual([kind, claimed, found]);
});

test.each([
  [
    'Since 1.13.0, code 308 is treated as a redirect.',
    'The code 308 was not treated as a redirect until version 1.13.0.',
  ],
  ['We do not make any promises about uptime.', 'We do not (unless stated) make any promises about uptime.'],
  ['Run `ferry crew list` to list the crew.', 'Run `ferry crew add`, or the `list` command to list the crew.'],
  ['It keeps 500 records.', 'It keeps 500 rows.'],
  ['MCQs are part of the daily tests.', 'The daily tests are in part Multiple Choice Questions.'],
  ['Il a ouvert en juillet 2004.', 'Il a ouvert le 1er juillet 2004.'],
  ['Call `myPool.drain()` to finish.', 'Call `pool.drain()` on my pool to finish.'],
  ['Set a timeout on each request.', 'If you do not set a timeout on each request, it waits for ever.'],
  ['A crew is made by `ferry crew create`.', 'Run `ferry crew init` once.\n\nA crew is made when you create it.'],
  [
    'By default it always times out, so a stalled server cannot hang your whole program.',
    'By default it does not time out.',
  ],
  [
    'The service automatically retries requests.',
    'It is a service. Requests are not retried automatically. Set `retries`.',
  ],
  ['The timeout option is 30.', 'The timeoutMs option is 30.'],
  ['Replace the proxy directive here.', 'Replace the proxy_pass directive here.'],
  ['The gadget service is written in Rust.', 'The widget service allows uploads.'],
  [
    'The pool keeps connections encrypted, audits tenants and rotates credentials nightly.',
    'The pool keeps connections open.',
  ],
])('%j is unconfirmed by %j, because only the meaning can decide', (claim, evidence) => {
  expect(checkClaim(claim, evidence)).toMatchObject({ supported: false, verdict: 'unconfirmed' });
});

test.each([
  ['The default protocol is UDP.', 'The default protocol for Services is TCP. Ports may also use UDP.', 'weak'],
  ['The library was written by Helen Brandt in Oslo.', 'The library was written by Marta Okafor in Oslo.', 'weak'],
  ['She studied at UZH for a year.', 'She studied with Druzhnikov for a year.', 'weak'],
  ['Библиотеку написал Иванов в прошлом году.', 'Библиотеку написал Петров в прошлом году.', 'weak'],
  ['The first Gameboy was released in 1989.', 'The first Game Boy was released in 1989.', 'weak'],
  ['Sales rose 45%.', 'Sales rose 45.3%.', 'weak'],
  ['It was fixed in version 4.2.', 'It was fixed in version 4.2.1.', 'weak'],
  ['Glaciers carve deep valleys.', 'The pool keeps connections open.', 'unrelated'],
  ['冰川会侵蚀出很深的山谷。', '连接池默认保持连接。', 'unrelated'],
  ['Gletscher formen sehr tiefe Täler.', 'Verbindungen bleiben zwischen Anfragen offen.', 'unrelated'],
  ['Verbindungen bleiben zwischen Anfragen offen.', 'The pool keeps connections open.', 'weak'],
  ['Les connexions restent ouvertes entre deux requêtes.', 'The pool keeps connections open.', 'weak'],
  ['连接池默认保持连接。', 'The pool keeps connections open.', 'weak'],
  ['The pool keeps connections open.', 'Соединения остаются открытыми.', 'weak'],
  ['连接池默认保持90个连接。', 'The pool keeps 30 connections open.', 'mismatch'],
  ['The docs do not say why, but the pool keeps 90 connections.', 'The pool keeps connections open.', 'mismatch'],
  ['A pool can juggle 2000 sockets.', 'A pool can juggle many sockets.', 'mismatch'],
  ['连接池最多可容纳 1500 个套接字。', 'The pool keeps connections open.', 'mismatch'],
  ['She won the 2000 elections.', 'She won the elections.', 'weak'],
  ['The pool is fast.', '', 'unrelated'],
  ['', 'The pool is fast.', 'weak'],
])('%j against %j is %s', (claim, evidence, verdict) => {
  expect(checkClaim(claim, evidence)).toMatchObject({ supported: false, verdict });
});

test.each([
  [
    '`git commit --no-verify` bypasses the pre-commit and commit-msg hooks.',
    '# git commit\n\n`-n`\n`--verify`\n`--no-verify`\nBypass the `pre-commit` and `commit-msg` hooks.',
  ],
  ['Stage files and give a message with `-am`.', 'Stage files with `-a`. Give a message with `-m`.'],
  ['The docs do not mention a 60-second default.', 'The pool keeps connections open.'],
  ["I couldn't find `max_idle` in the guide.", 'The pool keeps connections open.'],
  ['There is no `pool.drainAll()` method.', 'The pool keeps connections open.'],
  ['Check `res.ok` for the status.', 'Check `response.ok` for the status.'],
  ['It escapes characters like "ñ" or "日本語" by default.', 'It escapes all other characters by default.'],
  ['Think of a group as a "safer gather" that cancels tasks.', 'A group cancels its other tasks.'],
])("the author's own wording in %j is not a mismatch", (claim, evidence) => {
  expect(checkClaim(claim, evidence).verdict).toMatch(/supported|unconfirmed|weak/);
});

test.each([
  ['Quick searches offer finer control than saved filters.', 'Saved filters offer finer control than quick searches.'],
  ['The wildcard stands for exactly one character.', 'The wildcard stands for zero or more characters.'],
  ['`--legacy` was removed in 2.2.0.', '- Remove the `--legacy` flag, which was deprecated in 2.2.0.'],
  ['`race()` cancels the other promises.', '## `race()` and other promises\n\nIt settles once.'],
  [
    '`borrow` copies the value instead of leaving it in place.',
    '`borrow` copies a pointer to the value, leaving it in place.',
  ],
  ['`FROM` returns the union of all the sources.', '`FROM` returns the Cartesian cross product of all the sources.'],
])('in documentation, %j is not confirmed by %j', (claim, evidence) => {
  expect(checkClaim(claim, `${evidence}\n\nSee \`help\`.`).verdict).toBe('unconfirmed');
});

test.each([
  ['`size` sets the minimum width value.', 'The minimum width value of an `item`. It can be given with `size`.'],
  [
    '`base.conf` has defaults that `site.conf` overrides.',
    '/usr/share/base.conf has defaults. They are overridden in /etc/site.conf.',
  ],
  [
    "`git branch x` creates the pointer but doesn't switch to it.",
    'Switch back now:\n\n- `git branch x` creates a pointer.',
  ],
])('the true claim %j does not fail against %j', (claim, evidence) => {
  expect(checkClaim(claim, evidence).verdict).toMatch(/supported|unconfirmed/);
});

test('empty evidence supports no claim, and evidence that is not a string throws', () => {
  expect(checkClaim('It is fast.', []).supported).toBe(false);
  expect(() => checkClaim('It is fast.', { markdown: 'It is fast.' })).toThrow(/^checkClaim takes/);
});

test('a source sentence with a different subject is not a contradiction', () => {
  const page = 'The paid plan includes priority email support. The free plan has forums only.';
  expect(checkClaim('The free plan does not include priority email support.', page).verdict).not.toBe('mismatch');
  expect(checkClaim('The paid plan does not include priority email support.', page).verdict).toBe('mismatch');
});

test('reports a paraphrase whose value comes from another part of a long page', () => {
  const filler = 'Nothing else happens in this part of the guide.\n\n'.repeat(150);
  const page = `A trailing slash in the address produces a 404 error.\n\n${filler}A wrong password yields 401.`;
  const checkStatusCode = (code) => checkClaim(`Expect error ${code} if the address has a trailing slash.`, page);
  expect(checkStatusCode(404).verdict).toBe('unconfirmed');
  expect(checkStatusCode(401).problems).toMatchObject([{ kind: 'number', claimed: '401', found: '404' }]);
});

test('checks a code block of more than 200 lines to its end', () => {
  const buildCodeBlock = (lastArgument) =>
    `\`\`\`js\n${Array.from({ length: 260 }, (_, index) => `set(key${index});`).join('\n')}\nwait(${lastArgument});\n\`\`\``;
  expect(checkClaim(buildCodeBlock(50), buildCodeBlock(50)).verdict).toBe('supported');
  expect(checkClaim(buildCodeBlock(70), buildCodeBlock(50)).verdict).toBe('mismatch');
});

test('combines several evidence texts', () => {
  const claim = 'Reads take 5 ms and writes take 9 ms.';
  expect(checkClaim(claim, ['Reads take 5 ms.', 'Writes take 9 ms.']).supported).toBe(true);
  expect(checkClaim(claim, ['Reads take 5 ms.']).supported).toBe(false);
});

const WORDS = `pool not never no 1,200 30 4.2.10 v2 seconds MB % $5 March 2021 \`maxIdle\` --force "a b" ' ( ) , - true
连接 不 isn't one twenty **bold** Okafor fs.open 3/4/2020 -1 .5 1e3 UTF-8`.split(/\s(?!b")/);
const sentenceArbitrary = fc
  .array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 14 })
  .map((words) => `Queue ${words.join(' ')} end.`);

test('a sentence is supported by any page that has it', async () => {
  await fc.assert(
    fc.property(sentenceArbitrary, fc.array(sentenceArbitrary, { maxLength: 4 }), (claim, otherSentences) => {
      expect(checkClaim(claim, [...otherSentences, claim].join('\n\n')).problems).toEqual([]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test('returns a verdict for arbitrary strings', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'`[]()*_"|>#\n -.1a\\') }),
    sentenceArbitrary,
  );
  await fc.assert(
    fc.property(text, text, (claim, evidence) => {
      const { supported, problems } = checkClaim(claim, evidence);
      expect(supported).toBe(problems.length === 0);
    }),
    { seed: 7, numRuns: 500 },
  );
});
