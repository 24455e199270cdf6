import { cpSync, readFileSync } from 'node:fs';
import type { Plugin } from 'rolldown';

/** The API does not say if a font has a Unicode map, and drops the text of one that failed to load: see extract/pdf/fonts.ts. */
const FONT_ASSIGNMENT = 'a.font=u.font,u.send(this.handler)';

function insertFontHook(source: string): string {
  if (source.split(FONT_ASSIGNMENT).length !== 2)
    throw new Error(`Expected exactly one "${FONT_ASSIGNMENT}" in PDF.js.`);
  return source.replace(FONT_ASSIGNMENT, 'globalThis.onPdfFont(u),$&');
}

/** Adobe's character maps decode Chinese, Japanese and Korean text. The licenses cover what unpdf itself bundles. */
function copyDataFiles(): void {
  cpSync('node_modules/pdfjs-dist/cmaps', 'dist/cmaps', { recursive: true });
  for (const name of ['LICENSE_PDFJS', 'LICENSE_BROTLI'])
    cpSync(`node_modules/unpdf/dist/licenses/${name}`, `dist/${name}`);
}

export const pdfjsPlugin: Plugin = {
  name: 'pdfjs',
  load(path) {
    if (/unpdf[\\/]dist[\\/]pdfjs\.mjs$/.test(path)) return insertFontHook(readFileSync(path, 'utf8'));
    // No image is ever decoded, and the decoders take 900 KB.
    return path.endsWith('pdfjs-decoders.mjs') ? 'export async function loadDecoder() {}' : null;
  },
  writeBundle: copyDataFiles,
};
