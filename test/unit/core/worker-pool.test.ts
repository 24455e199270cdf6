import { expect, test } from 'vitest';
import { CallContext } from '../../../src/core/call-context.ts';
import { createSuccess } from '../../../src/core/result.ts';
import { createDocumentWorkerPool } from '../../../src/core/worker-pool.ts';

const countCallsTask = {
  name: 'count-calls',
  shouldOffload: () => false,
  async load() {
    let callCount = 0;
    return () => createSuccess(++callCount);
  },
};

const countCalls = async (pool) =>
  (await CallContext.run(50_000, {}, (call) => pool.runTask(countCallsTask, undefined, call))).value;

test("an inline handler's state belongs to one pool, and close() drops it", async () => {
  const pool = createDocumentWorkerPool();
  expect([await countCalls(pool), await countCalls(pool)]).toEqual([1, 2]);
  expect(await countCalls(createDocumentWorkerPool())).toBe(1);
  await pool.close();
  expect(await countCalls(pool)).toBe(1);
});
