import type * as Library from '../index.ts';
import { loadBundle } from './load-bundle.ts';
import { describeUnsupportedRuntime } from './runtime-version.ts';

/** An import that throws would stop the host program, so each export throws when it is called instead. */
function createUnsupportedLibrary(message: string): typeof Library {
  console.error(message);
  function throwUnsupported(): never {
    throw new Error(message);
  }
  return new Proxy({} as typeof Library, { get: () => throwUnsupported });
}

const unsupportedMessage = describeUnsupportedRuntime();

export const { checkClaim, createWeb, extract, focus, loadConfig, NO_MATCH, UsageError } = unsupportedMessage
  ? createUnsupportedLibrary(unsupportedMessage)
  : loadBundle<typeof Library>('library.cjs');
