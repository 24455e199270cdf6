import { setImmediate } from 'node:timers/promises';
import { getComponentDirectory } from '../config/optional-components.ts';
import type { CallContext } from '../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import type { WorkerPool, WorkerTask } from '../core/worker-pool.ts';
import type { CrossEncoder } from './cross-encoder.ts';
import { MODELS, type ModelName, type TextPair } from './model-registry.ts';

interface ModelInput {
  name: ModelName;
  pairs: TextPair[];
  /** Defaults to the installed model's. */
  directory?: string;
  /** A Unix time after which no pair is started, so that the finished ones are returned before the call's timeout. */
  deadlineMs?: number;
}

interface ModelOutput {
  /** One row for each pair that was started before `deadlineMs`. */
  logits: number[][];
  isNative: boolean;
}

export const runModelTask: WorkerTask<ModelInput, ModelOutput> = {
  name: 'run-model',
  shouldOffload: () => true,
  async load() {
    const { loadCrossEncoder } = await import('./cross-encoder.ts');
    const encoders = new Map<string, Promise<CrossEncoder>>();
    return async ({ name, pairs, directory = getComponentDirectory(name), deadlineMs = Infinity }, isAborted) => {
      const { isNative, scorePair } = await encoders.getOrInsertComputed(directory, () =>
        loadCrossEncoder(name, directory),
      );
      const logits: number[][] = [];
      for (const pair of pairs) {
        // Lets the process receive an abort message.
        await setImmediate();
        if (isAborted() || Date.now() > deadlineMs) break;
        logits.push(await scorePair(pair));
      }
      return createSuccess({ logits, isNative });
    };
  },
};

/** Never rejects, since model files can be corrupt. */
export async function runModel(
  input: ModelInput,
  workers: WorkerPool,
  call: CallContext,
): Promise<Result<ModelOutput>> {
  const { title } = MODELS[input.name];
  const result = await workers.runTask(runModelTask, input, call).catch(() => undefined);
  if (call.signal.aborted) return createFailure('timeout', `${title} had no time left to run.`);
  if (result?.ok) return result;
  return createFailure(
    'unsupported',
    `${title} could not run; the user can repair it with \`lookglass install ${input.name}\`.`,
  );
}

/** Runs the model's probe pairs. Resolves to undefined if it does not run, or gives other logits than expected. */
export async function probeModel(
  name: ModelName,
  directory: string,
  workers: WorkerPool,
  call: CallContext,
): Promise<ModelOutput | undefined> {
  const { probePairs: pairs, hasExpectedLogits } = MODELS[name];
  const output = await runModel({ name, pairs, directory }, workers, call);
  return output.ok && hasExpectedLogits(output.value.logits) ? output.value : undefined;
}
