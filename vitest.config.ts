import { defineConfig } from 'vitest/config';

const hasEvaluationData = Boolean(process.env.LOOKGLASS_EVAL_DIR);
const isIsolated = Boolean(process.env.MOCK_NETWORK_DIR);
if (isIsolated && !hasEvaluationData) console.warn('Skipping test/accuracy: LOOKGLASS_EVAL_DIR is not set.');

function defineProject(name: string, timeoutMs: number, isEnabled = true) {
  const include = isEnabled ? [`test/${name}/**/*.test.ts`] : [];
  return { test: { name, include, testTimeout: timeoutMs, hookTimeout: timeoutMs } };
}

export default defineConfig({
  test: {
    // The mock network's servers have fixed ports.
    fileParallelism: !isIsolated,
    projects: [
      defineProject('unit', 60_000),
      defineProject('integration', 60_000),
      // These assume that no request can leave the machine, so they run only through test/support/isolate-network.
      defineProject('system', 300_000, isIsolated),
      defineProject('accuracy', 300_000, isIsolated && hasEvaluationData),
    ],
  },
});
