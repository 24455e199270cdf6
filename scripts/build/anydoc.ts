import { readFileSync, writeFileSync } from 'node:fs';
import { constants, zstdCompressSync } from 'node:zlib';

/** Higher levels save a tenth, and would add seconds to every install from source. */
const ZSTD_PARAMETERS = { [constants.ZSTD_c_compressionLevel]: 9 };

/** Writes the WebAssembly module of the Office converter, compressed to a third. */
export function writeAnydocModule(): void {
  const wasm = readFileSync('node_modules/@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm');
  writeFileSync('dist/anydoc.wasm.zst', zstdCompressSync(wasm, { params: ZSTD_PARAMETERS }));
}
