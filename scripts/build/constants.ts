import { pathToFileURL } from 'node:url';
import type { Plugin } from 'rolldown';

/** Replaces a module that derives constants from a large library with their values. */
export const constantsPlugin: Plugin = {
  name: 'constants',
  async load(path) {
    if (!/registries[\\/]public-urls\.ts$/.test(path)) return null;
    const entries = Object.entries(await import(pathToFileURL(path).href));
    return entries.map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`).join('\n');
  },
};
