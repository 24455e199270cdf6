// pi provides its terminal library only to a file that it compiles itself. This file is small, so that pi need not compile the bundle.
// @ts-expect-error: the package is supplied by pi at run time.
import * as tui from '@earendil-works/pi-tui';
import type { PiApi } from '../hosts/pi/api.ts';
import type * as Extension from '../hosts/pi/extension.ts';
import { describeUnsupportedRuntime } from './runtime-version.ts';

const BUNDLE_PATH = '../pi-extension.cjs';

export default async function launchExtension(pi: PiApi): Promise<void> {
  const unsupportedMessage = describeUnsupportedRuntime();
  if (unsupportedMessage) pi.on('session_start', (_event, context) => context.ui.notify(unsupportedMessage, 'warning'));
  else ((await import(BUNDLE_PATH)) as typeof Extension).registerExtension(pi, tui);
}
