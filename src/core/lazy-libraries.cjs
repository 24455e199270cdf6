// Libraries that synchronous code needs only for some inputs. This is CommonJS because `require` is the only
// synchronous lazy import that a bundler can follow: see scripts/build/lazy-require.ts.
exports.loadCharsetDetector = () => require('jschardet').chardet;
exports.loadJsoncParser = () => require('jsonc-parser');
exports.loadUnicodeDecoder = () => require('@exodus/bytes/encoding-lite.js');
