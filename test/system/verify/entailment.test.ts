import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { getInstallDirectory, installModel, linkModelPackages } from '../../support/models.ts';
import { writeFixture } from '../../support/processes.ts';

const PAGE = `# Queue client

## Options

- \`timeout\`: The client abandons a request after 30 seconds.
- \`durable\`: Messages are written to disk, so they survive a restart of the broker.

## Shutdown

Calling \`close()\` waits for running jobs to finish before the connection ends.`;
const PARAPHRASE = 'With `durable`, messages are not lost when the broker restarts';
const CONTRADICTION = 'Calling `close()` aborts unfinished jobs right away';
const HARD_MISMATCH = 'With `timeout`, the client abandons a request after 45 seconds';

const dataDirectory = mkdtempSync(join(tmpdir(), 'lookglass-'));
let installResult;
beforeAll(async () => {
  installResult = await installModel('entailment', dataDirectory);
}, 120_000);
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(dataDirectory, { recursive: true });
});

async function verifyClaims(claims, directory, options = {}) {
  vi.stubEnv('XDG_DATA_HOME', directory);
  const web = createWeb({ timeout: 60_000 });
  const id = await web.addSource({ text: PAGE });
  const result = await web.verify(claims.map((claim) => `${claim} [${id}].`).join('\n\n'), options);
  await web.close();
  return result;
}

test('install states the license of the model and its training data', () => {
  expect(installResult).toMatchObject({ code: 0, stdout: expect.stringMatching(/MIT.*non-commercial/) });
});

test('the model confirms a paraphrase and contradicts a reversal, but leaves a hard mismatch', async () => {
  const claims = [PARAPHRASE, CONTRADICTION, HARD_MISMATCH];
  const withoutModel = await verifyClaims(claims, createTempDirectory());
  expect(withoutModel.claims.map(({ verdict }) => verdict)).toEqual(['unconfirmed', 'unconfirmed', 'mismatch']);
  const withModel = await verifyClaims(claims, dataDirectory);
  expect(withModel.claims.map(({ verdict }) => verdict)).toEqual(['supported', 'mismatch', 'mismatch']);
  expect(withModel.claims[1].definite).toBeUndefined();
  expect(withModel.claims[2]).toEqual(withoutModel.claims[2]);
});

test('the model fails a claim whose wording matches but whose meaning is reversed', async () => {
  const claims = ['Calling `close()` kills running jobs and ends the connection immediately'];
  expect((await verifyClaims(claims, dataDirectory)).claims[0]).toMatchObject({
    verdict: 'mismatch',
    problems: [{ kind: 'meaning' }],
  });
});

test('a claim stays unconfirmed if the model runs out of time', async () => {
  const { ok, claims } = await verifyClaims([CONTRADICTION], dataDirectory, { timeout: 300 });
  expect([ok, claims[0].verdict, claims[0].problems.at(-1).message]).toEqual([
    true,
    'unconfirmed',
    expect.stringContaining('no time left'),
  ]);
});

test('a claim stays unconfirmed if the model is corrupt', async () => {
  const directory = createTempDirectory();
  linkModelPackages(directory);
  writeFixture(join(getInstallDirectory(directory, 'entailment'), 'model.onnx'), 'damaged');
  const { ok, claims } = await verifyClaims([CONTRADICTION], directory);
  expect([ok, claims[0].verdict, claims[0].problems.at(-1).message]).toEqual([
    true,
    'unconfirmed',
    expect.stringContaining('install entailment'),
  ]);
});
