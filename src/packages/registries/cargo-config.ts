import { join } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { parseToml } from '../project/toml.ts';
import { getEntries, getString } from '../structured-text.ts';
import { PUBLIC_REGISTRY_URLS } from './public-urls.ts';
import { getLockedRegistryUrl, RegistryConfigError, readConfigFile, type SelectRegistries } from './registry-access.ts';

const MAX_REPLACEMENT_DEPTH = 10;

export const getCargoHome = (): string => process.env.CARGO_HOME || join(getHomeDirectory(), '.cargo');

const readCargoFile = (directory: string, stem: string): unknown =>
  readConfigFile(join(directory, stem), parseToml) ?? readConfigFile(join(directory, `${stem}.toml`), parseToml);

const getRegistryVariable = (name: string, key: 'INDEX' | 'TOKEN'): string | undefined =>
  process.env[`CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}_${key}`];

const findSetting = (layers: unknown[], ...keys: string[]): string | undefined =>
  layers.map((layer) => getString(layer, ...keys)).find(Boolean);

const findIndexUrl = (layers: unknown[], name: string): string | undefined =>
  getRegistryVariable(name, 'INDEX') ??
  findSetting(layers, 'source', name, 'registry') ??
  findSetting(layers, 'registries', name, 'index');

const stripSparsePrefix = (url: string): string => url.replace(/^sparse\+/, '');

export const selectCargoRegistries: SelectRegistries = async ({ projectDirectory, dependency }, access) => {
  const cargoHome = getCargoHome();
  const userLayers = projectDirectory ? ['config', 'credentials'].map((stem) => readCargoFile(cargoHome, stem)) : [];
  const userNames = [
    ...userLayers.flatMap((layer) => [...getEntries(layer, 'source'), ...getEntries(layer, 'registries')]),
    ...Object.keys(process.env).map((variable) => [variable.match(/^CARGO_REGISTRIES_(\w+)_INDEX$/)?.[1]]),
  ].flatMap(([name]) => name ?? []);
  // A token belongs to a registry's name, so it is used only with the URL that the user gave that name.
  for (const name of userNames) {
    const token = getRegistryVariable(name, 'TOKEN') ?? findSetting(userLayers, 'registries', name, 'token');
    access.trustUrl(stripSparsePrefix(findIndexUrl(userLayers, name) ?? ''), token);
  }
  const lockedUrl = getLockedRegistryUrl(dependency);
  if (lockedUrl) return [{ url: stripSparsePrefix(lockedUrl), isPrivate: true }];

  const projectLayers = (projectDirectory ? listAncestorDirectories(projectDirectory) : []).map((directory) =>
    readCargoFile(join(directory, '.cargo'), 'config'),
  );
  const layers = [...projectLayers, ...userLayers];
  let sourceName = 'crates-io';
  for (let depth = 0; depth < MAX_REPLACEMENT_DEPTH; depth++)
    sourceName = findSetting(layers, 'source', sourceName, 'replace-with') ?? sourceName;
  // A vendor directory has no index URL. Its crates come from the public registry.
  const url = sourceName === 'crates-io' ? undefined : findIndexUrl(layers, sourceName);
  if (url && !url.startsWith('sparse+'))
    throw new RegistryConfigError('Cargo is configured with a git index, and only sparse indexes are supported.');
  return [{ url: url ? stripSparsePrefix(url) : PUBLIC_REGISTRY_URLS.cargo }];
};
