import { expect, test } from 'vitest';
import { createVerifyFixture } from './mock-site.ts';

const POOL_URL = 'http://site.test/pool';
const formatVerdicts = ({ claims }) => claims.map(({ verdict }) => verdict).join(' ');
const formatCodeBlock = (code) => `\`\`\`js\n${code}\n\`\`\``;

test.each([
  '% [POOL].',
  '%. [POOL]',
  '%.[POOL]',
  '%[POOL].',
  '% [POOL, KILN].',
  '% [KILN][POOL].',
  '% [KILN] [POOL].',
  '% [KILN; POOL].',
  '%【POOL】。',
  '%［POOL］.',
  '%【POOL†L3-L5】.',
  '% [[POOL]].',
  '% \\[POOL\\].',
  '% `[POOL]`.',
  '% [^POOL].',
  '% [source: POOL].',
  '% [POOL, section 2].',
  '% (POOL).',
  '% (see [POOL]).',
  '%.<sup>[POOL]</sup>',
  '**%** [POOL]',
  '[POOL] %.',
  'According to [POOL], %.',
  '[POOL] says that %.',
  '%. Source: [POOL]',
  '%.\n\nSource: [POOL]',
  '%.\n[POOL]',
  `%.\n\nSource: Tidepool blog, 2019 (${POOL_URL})`,
  `%.\r\n\r\n**Sources:** [Guide](${POOL_URL}) (updated 2025), Kiln 9 manual [KILN]\r\n`,
  `% (source: Tidepool blog, 2019, ${POOL_URL}).`,
  '%. Quelle: Tidepool 9 Handbuch [POOL]',
  '> %.\n> Source: Tidepool blog [POOL]',
  '> %.\n> (Tidepool blog, [POOL])',
  'Source: the guide says that % [POOL].',
  `% (${POOL_URL}).`,
  `%. ${POOL_URL}`,
  `% <${POOL_URL}>.`,
  ...[
    '% (@).',
    '%. @',
    '% — @',
    '% [@].',
    '% (see @).',
    '%.\n\n**Source:** @',
    'According to @, %.',
    '%.\n\nSources:\n- @',
    '% [1].\n\n[1] @',
    '%.[^a]\n\n[^a]: Guide, @',
  ].map((template) => template.replace('@', `\`${POOL_URL}\``)),
  `% (https://www.site.test/pool/?utm_source=x#timeouts).`,
  ...[
    '% (@).',
    '% (www.@/#limits).',
    '%（@）。',
    '% [@].',
    '% (`@`).',
    '% ([guide](@)).',
    '%. @',
    '% (see @).',
    'According to @, %.',
    '%.\n\nSource: @',
    '%.\n\n出典：@',
    '% [1].\n\n## References\n\n1. Tidepool, "Guide" — @',
    '%.[^1]\n\n[^1]: @',
    '| Fact | Source |\n|-|-|\n| % | @ |',
  ].map((template) => template.replace('@', 'site.test/pool')),
  `% (1).\n\nSources:\n(1) Guide, ${POOL_URL}`,
  `% (2).\n\n1. [KILN]\n2. ${POOL_URL}`,
  `% (1, 2).\n\n(1) [KILN]\n(2) ${POOL_URL}`,
  `%.(1) Ask if you need more.\n\n1. ${POOL_URL}`,
  `%（1）。\n\n参考文献\n\n1. ${POOL_URL}`,
  `% ([guide](${POOL_URL})).`,
  `% [site.test](${POOL_URL}).`,
  `% [Tidepool 9 docs](${POOL_URL} "Guide").`,
  `% [POOL](${POOL_URL}).`,
  ...[
    'RFC 9110',
    'RFC9110, Section 15.5',
    'RFC 9110: HTTP Semantics',
    'HTTP/2 spec',
    'PEP 703',
    'ISO 8601',
    'ISO/IEC 9899:2018',
    'CVE-2021-44228',
    'issue #4711',
    '§ 7.3',
  ].map((name) => `% [${name}](${POOL_URL}).`),
  `[RFC 9110](${POOL_URL}) says that %.`,
  `According to [RFC 9110](${POOL_URL}), %.`,
  `% [[1]](${POOL_URL}).`,
  `%. [Pools, explained in 99 steps](${POOL_URL})`,
  `The [Tidepool docs](${POOL_URL}) say that %.`,
  `[%](${POOL_URL}).`,
  `% <a href="${POOL_URL}">source</a>.`,
  `%.[^1]\n\n[^1]: ${POOL_URL}`,
  '%[^note].\n\n[^note]: The guide, [POOL]',
  `% [1].\n\n[1]: ${POOL_URL}`,
  `%[1].\n\n[1] Tidepool guide, 2019. ${POOL_URL}`,
  `% [1, 2].\n\n## Sources\n\n1. [Guide](${POOL_URL})\n2. [KILN]`,
  `% [1][2].\n\n**References:**\n- [1] ${POOL_URL}\n- [2] http://site.test/kiln`,
  `% [1-2].\n\nSources:\n[1] [KILN]\n[2] Guide\n    ${POOL_URL}`,
  `% ([the guide][g]).\n\n[g]: ${POOL_URL}`,
  `% [POOL].\n\n### Sources\n- [POOL] Tidepool guide, 99th edition: ${POOL_URL}`,
  `%.\n\nSources:\n- ${POOL_URL}`,
  `% [1].\n\n1. ${POOL_URL}`,
  `% [2].\n\n---\n1. [KILN]\n2. [Guide, 2019](${POOL_URL})\n\nAsk if you need more.`,
  `% [1].\n\n## What I read\n\n1. Okafor (2019). *Guide*. Retrieved 4 May 2024, from ${POOL_URL}`,
  `% [1].\n\n| # | Title | URL |\n|-|-|-|\n| 1 | Guide, 2019 | ${POOL_URL} |`,
  `% [2].\n\nSources: [1] http://site.test/kiln, [2] ${POOL_URL}`,
  `% [Source 1].\n\nSources:\n- **Source 1:** ${POOL_URL}`,
  `%.¹\n\n¹ ${POOL_URL}`,
  `% ([guide][g]).\n\n[g]:\n  ${POOL_URL}`,
  ...['## 📚 Sources', '## 5. References and notes', '### 참고 자료', 'Here are the sources I used:'].map(
    (heading) => `% [POOL].\n\n${heading}\n\n- [Guide](${POOL_URL}), read on 4 May 2024`,
  ),
  '## Data sources\n\n- % [POOL]',
  '- % [POOL]',
  '1. % [POOL]',
  'From the guide [POOL]:\n\n- %',
  '- %\n\n[POOL]',
  '> % [POOL]',
  '> **%** (emphasis added) [POOL]',
  '> **Answer:** % [POOL]',
  '### Capacity [POOL]\n\n%.',
  `Sources:\n1. [KILN]\n\nAlso, % ([guide](${POOL_URL})).`,
  `Sources:\n- [Guide](${POOL_URL}): "%"`,
  `[^1]: ${POOL_URL} — “%”`,
  '> %.\n>\n> — [POOL]',
  '> "%." — Tidepool guide [POOL]',
  'The guide says [POOL]:\n\n> %.',
  '| Fact | Source |\n| --- | --- |\n| % | [POOL] |',
  '| # | Fact [POOL] |\n| --- | --- |\n| 17 | % |',
  '```markdown\n# Limits\n\n% [POOL].\n```\n',
  '\ufeff```\r\n% [POOL].\r\n```',
  '```md\n% [POOL].\n\n```sh\nls\n```\n```',
  '```\nls\n```\n\n% [POOL].\n\n```\nls\n```',
  'A comment opens with <!-- here.\n\n% [POOL].\n\nIt closes with --> there.',
  '<!-- from https://site.test/draft --> % [POOL].',
  '% <!-- was 900 --> [POOL].\n\n<!--\nTo read:\n\n- https://site.test/draft\n-->',
  '\ufeff%\r\n[POOL].\r\n',
])('%j binds its claim to the source', async (template) => {
  const { verifyWithIds, poolId } = await createVerifyFixture();
  const correct = await verifyWithIds(template.replace('%', 'One pool holds at most 1200 connections'));
  expect(correct).toMatchObject({
    ok: true,
    claims: [{ verdict: 'supported', ids: expect.arrayContaining([poolId]) }],
  });
  const incorrect = await verifyWithIds(template.replace('%', 'One pool holds at most 1300 connections'));
  expect(incorrect).toMatchObject({ status: 'nothing', claims: [{ verdict: 'mismatch', failed: true }] });
  expect(incorrect.claims[0].problems).toContainEqual(
    expect.objectContaining({ kind: 'number', claimed: '1300', found: '1,200' }),
  );
});

test.each([
  'Read arr[0] and then args[1].',
  'Use `items[3]` or `[s0000000]x`.',
  '- [x] done\n- [ ] not done',
  'It returns [1, 2, 3].',
  'Read grid[1][2].',
  'It runs on node.js (index.js), with a/b tests (src/main.rs).',
  'Wrap the error (github.com/acme/errors).',
  'Source: lib.rs/mod.rs',
  'Write to pool@site.test/pool or import `site.test/pool`.',
  'It has few retries (1).',
  'Install site.test/pool with your package manager.',
  'The name is not needed [optional].',
  'It covers 5 m<sup>2</sup>.',
  'It covers 5 m², or 10³ tiles².',
  'Values lie in [0, 1].',
  'They wrote it wrongly [sic].',
  'Put it under [dependencies].',
  'Put it under [settings].',
  'Open http://localhost:3000 in a browser.',
  'Open [http://localhost:3000](http://localhost:3000) in a browser.',
  'Your server is at **http://localhost:3000**.',
  'Call `curl https://api.site.test/v1` yourself.',
  '![diagram](https://site.test/a.png) and [the top](#top) and [a file](docs/a.md).',
  formatCodeBlock("const rows = await fetch('https://api.site.test/rows');\nconsole.log(rows[1], [s1]);"),
  'Set the base URL to `https://api.site.test/v1`.',
  'The endpoint (`https://api.site.test/v1`) is yours. `https://api.site.test/v2` is too.',
  'Start the server (`http://localhost:3000`).',
  '- `https://api.site.test/v1`\n\n| Base URL |\n|-|\n| `https://api.site.test/v1` |',
  '<!-- markdownlint-disable, see https://site.test/rules -->',
  '> **Note:** take care here.',
  'A remark.[^a]\n\n[^a]: With no source in it.',
])('%j has no citation', async (text) => {
  const { verifyWithIds } = await createVerifyFixture();
  expect(await verifyWithIds(text)).toMatchObject({ status: 'nothing', ok: false, reason: 'no_citations' });
  expect(await verifyWithIds(`The default idle timeout is 30 seconds [POOL].\n\n${text}`)).toMatchObject({ ok: true });
});

test.each(['The guide gives this example [POOL]:\n\n```html\n%\n```', 'The default idle timeout is `%` [POOL].'])(
  'an HTML comment in the code of %j stays part of it',
  async (template) => {
    const { verifyWithIds } = await createVerifyFixture();
    const { claims } = await verifyWithIds(template.replace('%', '<!-- idleTimeout -->'));
    expect(claims.at(-1).text).toContain('<!-- idleTimeout -->');
  },
);

test.each([
  ['[s0zzzzzz]', 'unknown_id'],
  ['[s1abc]', 'unknown_id'],
  ['[sabcdefg]', 'unknown_id'],
  ['[F9]', 'unknown_id'],
  ['[7]', 'unknown_id'],
  ['[^2]', 'unknown_id'],
  ['[POOL, s0zzzzzz]', 'unknown_id'],
  ['[POOLx]', 'unknown_id'],
  ['(https://example.com/never)', 'unread_url'],
  ['(`https://site.test/never`)', 'unread_url'],
  ['(source: example.com/never)', 'unread_url'],
  ['[docs](https://site.test/never)', 'unread_url'],
  ['[POOL](https://site.test/never)', 'unread_url'],
])('the citation %s has the verdict %s', async (citation, verdict) => {
  const { verifyWithIds } = await createVerifyFixture();
  expect(await verifyWithIds(`The default idle timeout is 30 seconds ${citation}.`)).toMatchObject({
    ok: false,
    claims: [{ verdict }],
  });
});

test.each([
  ['Dates are written in [ISO 8601](URL) form.', 'Dates are written in [ISO 8602](URL) form.', '8602'],
  [
    '| Option | Default |\n|-|-|\n| `strict` | `true` [doc] |',
    '| Option | Default |\n|-|-|\n| `strict` | `false` [doc] |',
    'false',
  ],
  [
    ...['GET', 'PUT'].map(
      (method) => `Ferry's example [doc]:\n\n${formatCodeBlock(`send({\n  verb: "${method}",\n  body,\n});`)}`,
    ),
    'PUT',
  ],
])('%j passes, and %j does not', async (correct, incorrect, claimed) => {
  const { web } = await createVerifyFixture();
  const url = 'http://site.test/ferry';
  const example = formatCodeBlock('send({\n  verb: "GET",\n  body,\n});');
  const text = `Dates are written in ISO 8601 form.\n\n\`strict\`: If false, any key is kept. Defaults to true.\n\n${example}`;
  await web.addSource({ id: 'doc', url, text });
  expect((await web.verify(correct.replace('URL', url))).ok).toBe(true);
  const { claims } = await web.verify(incorrect.replace('URL', url));
  expect(claims.at(-1)).toMatchObject({ verdict: 'mismatch', problems: [{ claimed }] });
});

test.each([
  [
    'two sources that each support a part',
    'The idle timeout is 30 seconds and the Kiln cache holds 512 MB [POOL][KILN].',
    'supported',
  ],
  [
    'one of two required sources omitted',
    'The idle timeout is 30 seconds and the Kiln cache holds 512 MB [POOL].',
    'mismatch',
  ],
  [
    'a source for each clause',
    'The idle timeout is 30 seconds [POOL], while the cache holds 512 MB [KILN].',
    'supported supported',
  ],
  [
    'the sources of two clauses swapped',
    'The idle timeout is 30 seconds [KILN], while the cache holds 512 MB [POOL].',
    'mismatch mismatch',
  ],
  [
    'one citation after two sentences',
    'The default idle timeout is 30 seconds. The pool does not retry failed queries [POOL].',
    'supported supported',
  ],
  [
    'one citation after two sentences, the first incorrect',
    'The default idle timeout is 45 seconds. The pool does not retry failed queries [POOL].',
    'mismatch supported',
  ],
  [
    "one citation after two sentences, the first the author's own",
    'You have 80 workers. The pool does not retry failed queries [POOL].',
    'uncited supported',
  ],
  [
    'advice after a citation',
    'The default idle timeout is 30 seconds [POOL]. Make the idle timeout 90 seconds.',
    'supported uncited',
  ],
  ['an unrelated source', 'Glaciers carve deep valleys over many centuries [POOL].', 'unrelated'],
  ['the wrong source', 'Kiln stores compiled templates on disk and evicts the oldest entry first [POOL].', 'unrelated'],
  ['a name that the source lacks', 'It was first released on March 31, 2021 by Helen Brandt [POOL].', 'weak'],
  [
    'a URL that the source has',
    'Metrics are served at https://metrics.site.test/pool for scraping [POOL].',
    'supported',
  ],
  [
    'a numeric marker directly after a short word',
    `The default idle timeout is 90 s[1] in all.\n\n[1]: ${POOL_URL}`,
    'mismatch',
  ],
  ['a claim after the sources', `Sources:\n- [KILN]\n\nThe default idle timeout is 90 seconds [POOL].`, 'mismatch'],
  ['code that cites in a comment', formatCodeBlock('// Source: [POOL]\nawait pool.warmUp();'), 'supported'],
  [
    'a list',
    'Facts [POOL]:\n- One pool holds at most 1,200 connections\n- It holds 512 MB\n- The pool does not retry failed queries',
    'supported mismatch supported',
  ],
  [
    'numbered claims with links are not a reference list',
    `Read rows[1] first.\n\n1. The default idle timeout is 90 seconds (${POOL_URL})`,
    'uncited mismatch',
  ],
  [
    'items under a label',
    '**Timeouts** [POOL]\n- The default idle timeout is 90 seconds\n- You have 80 workers',
    'supported mismatch uncited',
  ],
  [
    'items under an item',
    '1. **Timeouts** [POOL]\n   - The default idle timeout is 90 seconds\n2. Make the idle timeout 90 seconds',
    'supported mismatch uncited',
  ],
  [
    'titles in the reference list',
    `The pool does not retry failed queries [1].\n\n[1]: ${POOL_URL} "How to keep a pool of open connections"\n[2]: ${POOL_URL} - "Pools In Theory And In Daily Practice"`,
    'supported',
  ],
  [
    'a numbered claim below [1]',
    `Steps [1]:\n\n1. The idle timeout is 90 seconds (${POOL_URL})`,
    'unknown_id unknown_id',
  ],
  [
    'parenthesized citations with separate sources',
    `The idle timeout is 30 seconds (2), while the cache holds 512 MB (2).\n\n1. ${POOL_URL}\n2. [KILN]`,
    'mismatch supported',
  ],
  [
    'parenthesized numbers that enumerate or name',
    `Either (1) wait or (2) read pool(1). I prefer (2).\n\nThe pool does not retry failed queries (1).\n\n1. ${POOL_URL}\n2. [KILN]`,
    'uncited uncited supported',
  ],
  [
    'a value in parentheses',
    `The pool does not retry failed queries [1].\n\nKeep few warm (2).\n\n1. ${POOL_URL}\n2. [KILN]`,
    'supported uncited',
  ],
  [
    'a parenthesized citation past the end of the list',
    `The pool does not retry failed queries (1). It is quick (2).\n\n1. ${POOL_URL}`,
    'supported unknown_id',
  ],
  [
    'an invented entry without a scheme',
    'The pool does not retry failed queries [POOL].\n\nSources:\n- example.com/never',
    'supported unread_url',
  ],
  [
    'a standard as a link',
    `Under [ISO 8601](${POOL_URL}) rules, the default idle timeout is 30 seconds.`,
    'unconfirmed',
  ],
  [
    'a version in the name of a link',
    `The default idle timeout in the [Tidepool 9 guide](${POOL_URL}) is 30 seconds.`,
    'supported',
  ],
  ['a value as a link', `Version [4.2.11](${POOL_URL}) added support for read replicas.`, 'mismatch'],
  [
    'a changelog under a long label',
    '**What is new in this release** [POOL]\n\n- **4.3.0** – support for read replicas added',
    'unconfirmed mismatch',
  ],
  [
    'code before the sentence that cites',
    `${formatCodeBlock('createPool({ idleTimeout: 90000 });')}\n\nThe default idle timeout is 30 seconds [POOL].`,
    'mismatch supported',
  ],
  ['a claim after a label', 'Reference: idle timeout of 90 seconds [POOL].', 'mismatch'],
  ['a claim under "Source"', `## Source\n\nThe idle timeout is 90 seconds (${POOL_URL}).`, 'mismatch'],
  [
    'CR line endings',
    'The pool does not retry failed queries [POOL]\r\r- It holds 512 MB [KILN]',
    'supported supported',
  ],
  ['an introduction', 'The docs show how to set it [POOL]:\n\n- The default idle timeout is 30 seconds', 'supported'],
  [
    'a copy with an invented option',
    `Set it up like this [POOL].\n\n${formatCodeBlock('const pool = createPool({ idleTimeoutMs: 30000, maxWaiters: 64, backoff: 2 });')}`,
    'mismatch',
  ],
  ['an invented example', `Example [POOL]:\n\n${formatCodeBlock('openSocket({ lazy: true });')}`, 'mismatch'],
  ['a pointer', 'The pool does not retry failed queries [POOL]. For more details, see [KILN].', 'supported'],
  [
    'an invented entry among the sources',
    'The pool does not retry failed queries [POOL].\n\nSources:\n- https://site.test/no',
    'supported unread_url',
  ],
  [
    'a quotation of two sentences',
    'It says "A query that runs longer than 45 seconds is cancelled. The pool does not retry" [POOL].',
    'supported',
  ],
  ['a block quote that is not verbatim', '> The pool never retries a failed query. [POOL]', 'mismatch'],
  [
    'table rows',
    'Defaults [POOL]:\n\n| Name | Value |\n|-|-|\n| `maxWaiters` | 64 |\n| `minIdle` | 64 |',
    'supported mismatch',
  ],
  [
    'cells with their own sources',
    '| | A | B |\n|-|-|-|\n| Default | 30 seconds [KILN] | 512 MB [KILN] |',
    'mismatch supported',
  ],
  [
    'copied code',
    `Like so [POOL]:\n\n${formatCodeBlock('const pool = createPool({\n  idleTimeoutMs: 30000, // half a minute\n  maxWaiters: 64\n});')}`,
    'supported',
  ],
  [
    'copied code with a value changed',
    `Like so [POOL]:\n\n${formatCodeBlock('const pool = createPool({ idleTimeoutMs: 5000, maxWaiters: 64 });')}`,
    'mismatch',
  ],
  ['copied code with a name changed', `${formatCodeBlock('await pool.heatUp();')}\n\nSource: [POOL]`, 'mismatch'],
  [
    'invented code attributed to the source',
    `The docs give this example [POOL]:\n\n${formatCodeBlock('db.openAll({ lazyMode: true });')}`,
    'mismatch',
  ],
  [
    'own code',
    `In your app it could look like this [POOL]:\n\n${formatCodeBlock('const appDb = createPool({ idleTimeoutMs: 90000 });\nserver.addListener("close", () => console.log(appDb));')}`,
    'weak',
  ],
  [
    'own code that misspells the API',
    `In your app [POOL]:\n\n${formatCodeBlock('const appDb = createPool({ idleTimeout: 90000 });')}`,
    'mismatch',
  ],
  [
    'own code after a cited sentence',
    `The pool does not retry failed queries [POOL].\n\n${formatCodeBlock('for (let i = 0; i < 3; i++) await runQuery(sql);')}`,
    'supported',
  ],
])('%s', async (_name, answer, expectedVerdicts) => {
  const { verifyWithIds } = await createVerifyFixture();
  const result = await verifyWithIds(answer);
  expect(formatVerdicts(result)).toBe(expectedVerdicts);
  expect(result.ok).toBe(!/mismatch|unrelated|unread|unknown/.test(expectedVerdicts));
  expect((await verifyWithIds(answer, { strict: true })).ok).toBe(/^(supported ?)+$/.test(expectedVerdicts));
});
