import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { findComponentPackage } from '../config/optional-components.ts';
import type { ModelName } from './model-registry.ts';

export const NATIVE_RUNTIME = 'onnxruntime-node';
export const WASM_RUNTIME = 'onnxruntime-web';
export const TOKENIZERS = '@huggingface/tokenizers';

const MAX_THREAD_COUNT = 4;

/** The subset of the API that is used, which both runtime packages have. */
interface OnnxRuntime {
  env: { logLevel: string; wasm: { numThreads: number } };
  Tensor: new (type: 'int64', data: BigInt64Array, shape: number[]) => object;
  InferenceSession: {
    create(
      model: string | Uint8Array,
      options: object,
    ): Promise<{
      inputNames: string[];
      run(inputs: Record<string, object>): Promise<Record<string, { data: Float32Array }>>;
    }>;
  };
}

export interface IntegerTensor {
  values: number[];
  shape: number[];
}

export interface ModelSession {
  isNative: boolean;
  /** Returns the first output. `buildInput` is called for each input that the graph declares. */
  run(buildInput: (inputName: string) => IntegerTensor): Promise<number[]>;
}

/** Resolves a package in the shared directory, or else in the model's own, where version 0.1.0 installed it. */
export const findModelPackage = (name: ModelName, packageName: string): string | undefined =>
  findComponentPackage('model-runtime', packageName) ?? findComponentPackage(name, packageName);

export function loadModelPackage<T>(name: ModelName, packageName: string): T {
  const entryPath = findModelPackage(name, packageName);
  if (!entryPath) throw new Error(`${packageName} is not installed.`);
  return createRequire(entryPath)(entryPath) as T;
}

/** Call it only in a model process, where telemetry is off. */
export async function createSession(name: ModelName, modelPath: string): Promise<ModelSession> {
  const isNative = findModelPackage(name, NATIVE_RUNTIME) !== undefined;
  const runtime = loadModelPackage<OnnxRuntime>(name, isNative ? NATIVE_RUNTIME : WASM_RUNTIME);
  const threadCount = Math.min(MAX_THREAD_COUNT, availableParallelism());
  runtime.env.logLevel = 'error';
  runtime.env.wasm.numThreads = Math.ceil(threadCount / 2);
  const model = isNative ? modelPath : readFileSync(modelPath);
  const session = await runtime.InferenceSession.create(model, {
    intraOpNumThreads: threadCount,
    // Higher levels fuse Add and LayerNormalization into an operator that is several times as slow.
    graphOptimizationLevel: 'basic',
    // Spinning threads double the CPU time on a busy machine.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  });
  const createTensor = ({ values, shape }: IntegerTensor): object =>
    new runtime.Tensor('int64', BigInt64Array.from(values, BigInt), shape);
  return {
    isNative,
    async run(buildInput) {
      const inputs = session.inputNames.map((inputName) => [inputName, createTensor(buildInput(inputName))]);
      return [...(Object.values(await session.run(Object.fromEntries(inputs)))[0]?.data ?? [])];
    },
  };
}
