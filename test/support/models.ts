import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from './cli.ts';

export const getPublishedDirectory = (name) => join('/opt/lookglass-ci/models', name);
export const getInstallDirectory = (dataDirectory, name) => join(dataDirectory, 'lookglass', name);

/** Tests have no access to a registry. `runtime` is `native` or `wasm`. */
export function linkModelPackages(dataDirectory, runtime = 'native', directoryName = 'model-runtime') {
  const directory = getInstallDirectory(dataDirectory, directoryName);
  mkdirSync(directory, { recursive: true });
  symlinkSync(join(getPublishedDirectory(runtime), 'node_modules'), join(directory, 'node_modules'));
}

export const runInstall = (dataDirectory, ...args) =>
  runCli(['install', ...args], { home: dataDirectory, env: { XDG_DATA_HOME: dataDirectory } });

export function installModel(name, dataDirectory, modelDirectory = getPublishedDirectory(name)) {
  linkModelPackages(dataDirectory);
  return runInstall(dataDirectory, name, '--from', modelDirectory);
}
