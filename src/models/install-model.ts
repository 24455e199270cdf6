import { hash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getComponentDirectory } from '../config/optional-components.ts';
import type { Config } from '../config/settings.ts';
import { CallContext, MAX_TIMEOUT_MS } from '../core/call-context.ts';
import { createFailure, createSuccess, type Result, UsageError } from '../core/result.ts';
import { createModelWorkerPool } from '../core/worker-pool.ts';
import { HttpClient } from '../net/http-client.ts';
import { getStatusFailure } from '../net/http-status.ts';
import { getConfiguredProxy } from '../net/proxy-selection.ts';
import { MODEL_FILE, MODELS, type ModelName, TOKENIZER_FILE, WEIGHTS_FILE } from './model-registry.ts';
import { probeModel } from './model-task.ts';

/** Long enough for Tor. */
const DOWNLOAD_TIMEOUT_MS_PER_MEGABYTE = 40_000;

type PublishedFile = typeof TOKENIZER_FILE | typeof WEIGHTS_FILE;

interface ModelFiles {
  onnx: Buffer;
  tokenizer: Buffer;
}

const hasExpectedChecksum = (name: ModelName, file: PublishedFile, bytes: Buffer): boolean =>
  hash('sha256', bytes) === MODELS[name].checksums[file];

const convertWeights = async (name: ModelName, weights: Buffer): Promise<Buffer> =>
  (await MODELS[name].loadConverter())(weights);

async function downloadFile(name: ModelName, file: PublishedFile, config: Config): Promise<Result<Buffer>> {
  const { repository, revision, downloadMegabytes } = MODELS[name];
  const next = `Try again, or put ${WEIGHTS_FILE} and ${TOKENIZER_FILE} of ${repository} in a directory and pass it with --from.`;
  const url = new URL(`https://huggingface.co/${repository}/resolve/${revision}/${file}`);
  // Uses whichever egress route has a proxy, as the package installation does.
  const route = !getConfiguredProxy(config, 'fetch') && getConfiguredProxy(config, 'search') ? 'search' : 'fetch';
  const http = new HttpClient(config);
  const response = await CallContext.run(downloadMegabytes * DOWNLOAD_TIMEOUT_MS_PER_MEGABYTE, {}, (call) =>
    http.send({ url, route, kind: 'service', getMaxBytes: () => downloadMegabytes * 2 ** 20 }, call),
  );
  await http.close();
  if (!response.ok) return ['proxy', 'unsafe_address'].includes(response.reason) ? response : { ...response, next };
  const statusFailure = getStatusFailure(response.value);
  if (statusFailure) return { ...statusFailure, next };
  const { body } = response.value;
  return hasExpectedChecksum(name, file, body)
    ? createSuccess(body)
    : createFailure('bad_reply', `${file} does not match its SHA-256 checksum.`, next);
}

/** Downloads the published files, verifies their checksums and converts the weights to ONNX. */
export async function downloadModel(name: ModelName, config: Config): Promise<Result<ModelFiles>> {
  const tokenizer = await downloadFile(name, TOKENIZER_FILE, config);
  if (!tokenizer.ok) return tokenizer;
  const weights = await downloadFile(name, WEIGHTS_FILE, config);
  if (!weights.ok) return weights;
  return createSuccess({ onnx: await convertWeights(name, weights.value), tokenizer: tokenizer.value });
}

/** Reads the published weights from `directory`, or else a cross-encoder in ONNX format. */
export async function readModel(name: ModelName, directory: string): Promise<ModelFiles> {
  const readOptionalFile = (file: string): Buffer | undefined =>
    existsSync(join(directory, file)) ? readFileSync(join(directory, file)) : undefined;
  const tokenizer = readOptionalFile(TOKENIZER_FILE);
  if (!tokenizer) throw new UsageError(`${directory} has no ${TOKENIZER_FILE}.`);
  const weights = readOptionalFile(WEIGHTS_FILE);
  const onnx =
    weights && hasExpectedChecksum(name, WEIGHTS_FILE, weights)
      ? await convertWeights(name, weights)
      : (readOptionalFile(MODEL_FILE) ?? readOptionalFile(`onnx/${MODEL_FILE}`));
  if (onnx) return { onnx, tokenizer };
  throw new UsageError(
    weights
      ? `${join(directory, WEIGHTS_FILE)} does not match the checksum of ${MODELS[name].repository}. A clone without Git LFS contains only a pointer file.`
      : `${directory} has neither ${WEIGHTS_FILE} nor ${MODEL_FILE}.`,
  );
}

/** Installs the model after a test inference. If that fails, the installed files are unchanged. */
export async function saveModel(name: ModelName, { onnx, tokenizer }: ModelFiles): Promise<Result<void>> {
  const directory = getComponentDirectory(name);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  using staging = mkdtempDisposableSync(join(directory, 'staging-'));
  writeFileSync(join(staging.path, TOKENIZER_FILE), tokenizer);
  writeFileSync(join(staging.path, MODEL_FILE), onnx);
  const workers = createModelWorkerPool();
  const output = await CallContext.run(MAX_TIMEOUT_MS, {}, (call) => probeModel(name, staging.path, workers, call));
  await workers.close();
  if (!output)
    return createFailure(
      'unsupported',
      'The model does not run, or gives wrong results for a test input, so it was not installed.',
      `Run \`lookglass install ${name}\` without --from, or use the files of ${MODELS[name].repository}.`,
    );
  // A rename is atomic, so a running server never reads a partial file.
  for (const file of [TOKENIZER_FILE, MODEL_FILE]) renameSync(join(staging.path, file), join(directory, file));
  return createSuccess(undefined);
}
