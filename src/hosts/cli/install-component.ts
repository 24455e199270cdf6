import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { getComponentDirectory, type OPTIONAL_COMPONENTS } from '../../config/optional-components.ts';
import type { Config } from '../../config/settings.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import { NO_TELEMETRY_ENV } from '../../core/task-worker.ts';
import { downloadModel, readModel, saveModel } from '../../models/install-model.ts';
import { isModelInstalled, isModelName, MODELS, type ModelName } from '../../models/model-registry.ts';
import { findModelPackage, NATIVE_RUNTIME, TOKENIZERS, WASM_RUNTIME } from '../../models/model-runtime.ts';
import { installPackages } from '../install/npm-packages.ts';
import { EXIT_CODES } from './command.ts';
import { writeStderr, writeStdout } from './terminal.ts';

type Component = (typeof OPTIONAL_COMPONENTS)[number];

const PACKAGE_NAMES = { browser: 'playwright-core', valkey: 'iovalkey' };
/** npm refuses to install the native runtime elsewhere. */
const NATIVE_PLATFORMS = ['linux', 'darwin', 'win32'];

interface ComponentFlags {
  dryRun: boolean;
  remove: boolean;
  /** The directory that contains the model. */
  from?: string | undefined;
}

/** The native runtime has no binary for x64 macOS, and does not load without glibc. */
function canLoadNativeRuntime(): boolean {
  const options = { cwd: getComponentDirectory('model-runtime'), env: { ...process.env, ...NO_TELEMETRY_ENV } };
  return spawnSync(process.execPath, ['-e', `require('${NATIVE_RUNTIME}')`], options).status === 0;
}

async function installModelRuntime(config: Config): Promise<Result<void>> {
  if (NATIVE_PLATFORMS.includes(process.platform)) {
    const installed = installPackages('model-runtime', [NATIVE_RUNTIME, TOKENIZERS], config);
    if (!installed.ok || canLoadNativeRuntime()) return installed;
  }
  await writeStderr(`${NATIVE_RUNTIME} does not run on this platform. Installing ${WASM_RUNTIME}, which is slower.`);
  return installPackages('model-runtime', [WASM_RUNTIME, TOKENIZERS], config);
}

const describeLicense = (name: ModelName): string =>
  `The published model is ${MODELS[name].repository}. ${MODELS[name].licenseNotice}`;

async function installModel(name: ModelName, from: string | undefined, config: Config): Promise<Result<void>> {
  // Read first, so that an invalid `from` directory fails before any download.
  const localModel = from ? await readModel(name, from) : undefined;
  await writeStdout(describeLicense(name));
  const hasPackage = (packageName: string): boolean => findModelPackage(name, packageName) !== undefined;
  // A machine that needs `--from` may have no access to a package registry either.
  if (!(from && hasPackage(TOKENIZERS) && [NATIVE_RUNTIME, WASM_RUNTIME].some(hasPackage))) {
    const installed = await installModelRuntime(config);
    if (!installed.ok) return installed;
  }
  if (!localModel) await writeStderr(`Downloading the model (${MODELS[name].downloadMegabytes} MB) from Hugging Face.`);
  const model = localModel ? createSuccess(localModel) : await downloadModel(name, config);
  return model.ok ? saveModel(name, model.value) : model;
}

async function describeBrowserStatus(config: Config): Promise<string> {
  const chromium = (await import('../../net/browser/find-chromium.ts')).findChromium(config);
  if (chromium.ok) return `Pages that need JavaScript will be read with ${chromium.value}.`;
  return `${chromium.message} Pages that need JavaScript cannot be read until you install one, or set browser.path to its executable.`;
}

/** The shared runtime is removed with the last model. */
async function removeComponent(component: Component, dryRun: boolean): Promise<void> {
  const isLastModel =
    isModelName(component) &&
    !Object.keys(MODELS).some((name) => name !== component && isModelName(name) && isModelInstalled(name));
  for (const directory of [component, ...(isLastModel ? (['model-runtime'] as const) : [])].map(
    getComponentDirectory,
  )) {
    if (!dryRun) rmSync(directory, { recursive: true, force: true });
    await writeStdout(`${dryRun ? 'Would remove' : 'Removed'} ${directory}.`);
  }
}

function describeInstall(component: Component, from: string | undefined): string {
  const directory = getComponentDirectory(component);
  if (!isModelName(component)) return `${PACKAGE_NAMES[component]} in ${directory}.`;
  const packages = `${NATIVE_RUNTIME} and ${TOKENIZERS} in ${getComponentDirectory('model-runtime')}`;
  return `${packages}, and the model from ${from ?? 'Hugging Face'} in ${directory}.\n${describeLicense(component)}`;
}

/** Resolves to the exit code. */
export async function installComponent(
  component: Component,
  { dryRun, remove, from }: ComponentFlags,
  config: Config,
): Promise<number> {
  if (remove) return removeComponent(component, dryRun).then(() => 0);
  if (dryRun) return writeStdout(`Would install ${describeInstall(component, from)}`).then(() => 0);
  const installed = isModelName(component)
    ? await installModel(component, from, config)
    : installPackages(component, [PACKAGE_NAMES[component]], config);
  if (!installed.ok) {
    await writeStderr(`lookglass: ${installed.message} ${installed.next}`);
    return EXIT_CODES.could_not_look;
  }
  await writeStdout(`Installed ${component} in ${getComponentDirectory(component)}.`);
  if (component === 'browser') await writeStdout(await describeBrowserStatus(config));
  return 0;
}
