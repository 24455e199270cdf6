import { expect, test } from 'vitest';
import { TOOLS } from '../../../src/tools/registry.ts';
import { runCli } from '../../support/cli.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const HITS = [
  { url: 'https://a.test/?x=1&y=2', title: `"Q" & <T> isn't`, content: 'a < b' },
  { url: 'https://b.test/', title: 'B' },
];
const startMockSearxng = async (results, status = 200) => {
  const { url } = await startServer((_request, response) =>
    response
      .writeHead(status, { 'content-type': 'application/json', 'server-timing': 'total;dur=1, total_0_bing;dur=1' })
      .end(JSON.stringify({ results })),
  );
  return { LOOKGLASS_SEARXNG_URL: url, LOOKGLASS_RETRIES: '0' };
};

test('xml output has the <search_results> format, byte for byte', async () => {
  const { code, stdout } = await runCli(['search', '-', '--format', 'xml'], {
    env: await startMockSearxng(HITS),
    stdin: '{"query":"go"}',
  });
  expect([code, stdout]).toEqual([
    0,
    `<search_results>
  <result>
    <title>&quot;Q&quot; &amp; &lt;T&gt; isn't</title>
    <url>https://a.test/?x=1&amp;y=2</url>
    <snippet>a &lt; b</snippet>
  </result>
  <result>
    <title>B</title>
    <url>https://b.test/</url>
    <snippet></snippet>
  </result>
</search_results>`,
  ]);
});

test.each([
  [200, { code: 1, stdout: '<search_results>\n</search_results>', stderr: '' }],
  [500, { code: 3, stdout: '', stderr: expect.stringContaining('Could not look') }],
])('in xml, an empty list and an outage differ (%i)', async (status, expected) => {
  expect(await runCli(['search', 'go', '--format', 'xml'], { env: await startMockSearxng([], status) })).toMatchObject(
    expected,
  );
});

test.each([
  ['\ufeff{\r\n"query": "go", "blocked_domains": ["www.a.test"]\r\n}\r\n', [], ['B']],
  ['{"query": "go", "allowed_domains": ["b.test"], "blocked_domains": []}', [], ['B']],
  [Buffer.from('\ufeff{"query":"go"}', 'utf16le'), ['--blocked-domains', 'a.test'], ['B']],
  ['{"query": "go"}', ['--blocked-domains', 'a.test'], ['B']],
  ['{"query": "go", "max_results": 2}', ['-n', '1'], [HITS[0].title, 'B']],
])('search takes arguments %# on stdin', async (stdin, flags, titles) => {
  const { json } = await runCli(['search', '-', '--json', ...flags], { env: await startMockSearxng(HITS), stdin });
  expect(json.results.map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['', 'one JSON object'],
  ['["go"]', 'one JSON object'],
  ['{query: go}', 'not valid JSON'],
  ['{}', 'query is missing'],
  ['{"query": "go", "alowed_domains": []}', 'Did you mean allowed_domains?'],
])('bad stdin %# is a usage error', async (stdin, cause) => {
  const result = await runCli(['search', '-'], { env: await startMockSearxng([]), stdin });
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

const filler = Array.from({ length: 400 }, (_, n) => `Line ${n} is about housekeeping and nothing else.`).join('\n\n');
const FACT = 'The quorum timeout is 47 seconds.';

test.each([
  ['returns all of a short page', `Start.\n\n${FACT}`, { prompt: 'quorum' }, /^Start\.\s+The quorum/],
  [
    'selects passages of a long page',
    `${filler}\n\n${FACT}`,
    { prompt: `quorum timeout ${'x '.repeat(2000)}` },
    /47 seconds/,
  ],
  [
    'that names no subject returns the first page',
    `${filler}\n\nEdit this page.`,
    { prompt: 'Summarize this page.' },
    /^Line 0 /,
  ],
  ['that matches nothing returns the first page', filler, { prompt: 'zebra' }, /^Line 0 /],
  [
    'is ignored when offset is set',
    `${filler}\n\n${FACT}`,
    { prompt: 'quorum', offset: filler.indexOf('Line 7 ') },
    /^Line 7 /,
  ],
])('a prompt on stdin %s', async (_name, page, args, expected) => {
  const { url } = await startServer(createFixedHandler(page, 'text/markdown'));
  const stdin = JSON.stringify({ url, ...args });
  const { json } = await runCli(['fetch', '-', '--json'], { env: { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' }, stdin });
  expect(json.markdown).toMatch(expected);
});

test('--llms is a compact manual of every tool, in terms of the shell', async () => {
  const { code, stdout } = await runCli(['--llms']);
  for (const { command } of TOOLS) expect(stdout).toContain(`## lookglass ${command} `);
  expect([code, stdout.length < 7000, stdout.match(/web_\w+|undefined/)]).toEqual([0, true, null]);
  expect(stdout).toMatch(/--allowed-domains[\s\S]*Could not look/);
});
