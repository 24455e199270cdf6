import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/cli.ts';
import { installModel } from '../support/models.ts';

// A fifth of the full evaluation, which takes minutes. The engine's order scores 0.506, and the ideal order 0.726.
test('reranking the first 20 candidates of dl19 reaches the minimum nDCG@10', async () => {
  const dataDirectory = createTempDirectory();
  expect((await installModel('rerank', dataDirectory)).code).toBe(0);
  const env = { XDG_DATA_HOME: dataDirectory, LOOKGLASS_EVAL_DIR: process.env.LOOKGLASS_EVAL_DIR };
  const { stdout } = await promisify(execFile)(process.execPath, ['eval/rerank/score.ts', '--candidates', '20'], {
    env,
  });
  console.log(stdout);
  expect(JSON.parse(stdout).dl19.reranked).toBeGreaterThan(0.63);
});
