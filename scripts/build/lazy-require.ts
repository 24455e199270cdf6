import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Plugin } from 'rolldown';

/** Modules whose `require` calls run on first use: ours, and the one that loads the tables of East Asian charsets. */
const LAZY_IMPORTER = /(lazy-libraries|multi-byte\.encodings)\.cjs$/;

/** Keeps such a `require` lazy by giving its target a file of its own. The bundler splits only at `import()`. */
export const lazyRequirePlugin: Plugin = {
  name: 'lazy-require',
  resolveId(id, importer = '', { kind }) {
    if (kind !== 'require-call' || !LAZY_IMPORTER.test(importer)) return null;
    const isJson = id.endsWith('.json');
    const fileName = isJson ? basename(id) : `${basename(id, '.js')}.cjs`;
    // The library modifies its JSON tables, which the exports of a chunk would not allow.
    if (isJson) this.emitFile({ type: 'asset', fileName, source: readFileSync(join(dirname(importer), id)) });
    else this.emitFile({ type: 'chunk', id, importer, fileName, preserveSignature: 'strict' });
    return { id: `./${fileName}`, external: true };
  },
};
