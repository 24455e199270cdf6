import { spawnSync } from 'cross-spawn';
import which from 'which';
import { getHomeDirectory } from '../../config/directories.ts';

/** The name of the server, the plugin and the marketplace in every host. */
export const SERVER_NAME = 'lookglass';

export interface InstallStep {
  /** An imperative sentence, such as "Write FILE". */
  description: string;
  run(): void;
}

/** Built before any change is made, so that a validation error changes nothing and a dry run only prints it. */
export interface InstallPlan {
  steps: InstallStep[];
  notes: string[];
}

/** A host's CLI command failed. */
export class HostCommandError extends Error {}

export const isOnPath = (executable: string): boolean => which.sync(executable, { nothrow: true }) !== null;

/** Returns the command's stdout. Runs in the home directory, where no project's settings apply. */
function runHostCommand(executable: string, args: string[]): string {
  const { status, error, stdout, stderr } = spawnSync(executable, args, {
    cwd: getHomeDirectory(),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 120_000,
  });
  // If pi cannot parse its settings, it saves nothing and exits with 0. This warning is the only indication.
  const settingsError = stderr?.match(/^Warning \(.*global settings\): (.*)/m)?.[1];
  if (settingsError) throw new HostCommandError(`${executable} cannot read its settings file: ${settingsError}`);
  if (status === 0) return stdout;
  throw new HostCommandError(`${executable} failed: ${error?.message ?? `${stdout}\n${stderr}`.trim()}`);
}

/**
 * @param precondition The step runs only if the output of the `listing` command contains `text`, because hosts fail
 * when asked to remove a package that is not installed.
 */
export function createCommandStep(
  executable: string,
  args: string[],
  precondition?: { listing: string[]; text: string },
): InstallStep {
  const quotedArgs = args.map((arg) => (/\s/.test(arg) ? JSON.stringify(arg) : arg));
  return {
    description: `Run ${executable} ${quotedArgs.join(' ')}`,
    run() {
      if (!precondition || runHostCommand(executable, precondition.listing).includes(precondition.text))
        runHostCommand(executable, args);
    },
  };
}
