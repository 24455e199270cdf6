#!/usr/bin/env node
import { loadBundle } from './load-bundle.ts';
import { describeUnsupportedRuntime } from './runtime-version.ts';

/** The cache is executable code, so it does not go to Node's default, the shared temporary directory. */
function enableCompileCache(): void {
  process.getBuiltinModule('module').enableCompileCache(`${import.meta.dirname}/../.compile-cache`);
}

const isHook =
  process.argv[2] === 'verify' &&
  process.argv.includes('--hook') &&
  !process.argv.some((arg) => /^(-h|--help)$/.test(arg));
const unsupportedMessage = describeUnsupportedRuntime();
if (unsupportedMessage) {
  console.error(unsupportedMessage);
  // Agent hosts read exit code 2 from an end-of-turn hook as an order to continue the turn.
  process.exitCode = isHook ? 0 : 2;
} else {
  enableCompileCache();
  loadBundle(isHook ? 'verify-hook.cjs' : 'cli.cjs');
}
