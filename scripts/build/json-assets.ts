import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin } from 'rolldown';

/** Keeps model weights in JSON files, which load faster than the same data as JavaScript. */
export const jsonAssetsPlugin: Plugin = {
  name: 'json-assets',
  resolveId(id, importer = '') {
    if (!/^\..*\/(?:lexicon-)?weights\.json$/.test(id)) return null;
    const fileName = basename(id);
    this.emitFile({ type: 'asset', fileName, source: readFileSync(join(dirname(importer), id)) });
    return { id: `./${fileName}`, external: true };
  },
};
