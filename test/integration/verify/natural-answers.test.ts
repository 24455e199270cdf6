import { expect, test } from 'vitest';
import { formatToolArgument } from '../../../src/tools/tool.ts';
import { verifyTool } from '../../../src/tools/verify/definition.ts';
import { runCli } from '../../support/cli.ts';
import { createVerifyFixture } from './mock-site.ts';

test.each([
  'The default idle timeout is half a minute [POOL].',
  'The default idle timeout is 0.5 minutes [POOL].',
  'A query is cancelled after 45 seconds, which is 15 seconds more than the idle timeout [POOL].',
  'With 4 pools you can hold at most 4,800 connections [POOL].',
  'Two slow queries in a row can take up to 90 seconds in total [POOL].',
  'Install it with `npm install --global tidepool`, then call `createPool` [POOL].',
  'Add `tidepool` to your `package.json` and set `idleTimeoutMs` [POOL].',
  'The guide does not mention a `maxLifetime` option [POOL].',
  'The guide says nothing about `keepAlive` or TLS 1.3 [POOL].',
  'A `maxLifetime` option is not documented on that page [POOL].',
  'Tidepool has no `retryCount` setting, and the pool does not retry failed queries [POOL].',
  "The page gives a default of 30 seconds for the idle timeout, but it doesn't list a `connectTimeout` [POOL].",
  'No `--verbose-pool` flag is listed [POOL].',
])('the true answer %j passes', async (answer) => {
  const { verifyWithIds } = await createVerifyFixture();
  expect(await verifyWithIds(answer)).toMatchObject({ ok: true });
});

test.each(['[POOL]. tidepool', '. [POOL] tidepool'])('%j ends a sentence before a lowercase name', async (boundary) => {
  const { verifyWithIds, poolId, kilnId } = await createVerifyFixture();
  const { claims } = await verifyWithIds(
    `The cache holds 512 MB ${boundary} has an idle timeout of 30 seconds [KILN].`.replace(' .', '.'),
  );
  expect(claims).toMatchObject([
    { ids: [poolId], failed: true },
    { ids: [kilnId], failed: true },
  ]);
});

test.each(['The limit is 512 [POOL].', 'A pool has 512 workers [POOL].', '512 [POOL].'])(
  'offers no other source for the number in %j',
  async (answer) => {
    const { verifyWithIds } = await createVerifyFixture();
    const [claim] = (await verifyWithIds(answer)).claims;
    expect(claim.failed).toBe(true);
    expect(claim.problems.flatMap(({ foundIn = [] }) => foundIn)).toEqual([]);
  },
);

test('an unconfirmed claim is shown beside its passage, and fails only with strict', async () => {
  const { verifyWithIds } = await createVerifyFixture();
  const answer =
    'The default idle timeout is 30 seconds [POOL]. Tidepool keeps database sockets open between requests [POOL].';
  const text = verifyTool.formatResult(await verifyWithIds(answer), formatToolArgument);
  expect(text).toMatch(/^Passed \(1 unconfirmed, 1 supported\): 1 of 2 claims confirmed/);
  expect(text).toContain('For unconfirmed: compare the claim with the passage');
  expect(text).toContain('Passage: Tidepool guide: Tidepool keeps database connections open between requests.');
  expect(verifyTool.formatResult(await verifyWithIds(answer, { strict: true }), formatToolArgument)).toMatch(/^Failed/);
});

test.each([
  ['The default idle timeout is 90 seconds [POOL].', true],
  ['Set `idleTimeout` to change how long a connection may rest [POOL].', true],
  ['The maintainers call this "a deliberate trade of speed for comfort" [POOL].', true],
  ['The default idle timeout is 30 seconds [s0zzzzzz].', true],
  ['The default idle timeout is 30 seconds [7].', undefined],
  ['The pool retries failed queries [POOL].', undefined],
  ['Tidepool has 17 maintainers [POOL].', undefined],
])('%j fails with definite: %s', async (answer, definite) => {
  const { verifyWithIds } = await createVerifyFixture();
  const [claim] = (await verifyWithIds(answer)).claims;
  expect([claim.failed, claim.definite]).toEqual([true, definite]);
});

test('the help gives the exit codes of verify', async () => {
  expect((await runCli(['verify', '--help'])).stdout).toContain('Exit codes: 0 passed, 1 a claim failed');
});
