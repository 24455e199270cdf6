export function loadCharsetDetector(): typeof import('jschardet').chardet;
export function loadJsoncParser(): typeof import('jsonc-parser');
export function loadUnicodeDecoder(): typeof import('@exodus/bytes/encoding-lite.js');
