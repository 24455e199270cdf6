import { type LoadOptions, loadConfig } from '../config/load.ts';
import { resolveConfig } from '../config/settings.ts';
import type { Runtime } from '../runtime.ts';
import { closeRuntime, createRuntime } from '../tools/create-runtime.ts';
import { getProjectDirectory } from './project-directory.ts';

/**
 * Provides the runtime of a long-running host. It reloads the settings for every call, so a new proxy or trust decision
 * applies immediately, and a modified project file blocks the next call.
 */
export class ReloadingRuntime {
  private current: { settings: string; runtime: Runtime } | undefined;

  /**
   * Throws a `UsageError` if the settings are invalid or untrusted.
   * @param hostDirectory The project directory that the host names.
   */
  getRuntime(loadOptions: LoadOptions = {}, hostDirectory = loadOptions.cwd): Runtime {
    const options = loadConfig(loadOptions);
    const projectDirectory = getProjectDirectory(options, hostDirectory);
    const settings = JSON.stringify(options);
    if (this.current?.settings !== settings) {
      const previous = this.current?.runtime;
      this.current = { settings, runtime: createRuntime(resolveConfig(options), { projectDirectory }) };
      // Calls in flight may use the previous runtime until their timeout.
      if (previous) setTimeout(() => void closeRuntime(previous), previous.config.timeout).unref();
    }
    // A new runtime for another directory would lose the sources that are only in memory.
    const { runtime } = this.current;
    return runtime.projectDirectory === projectDirectory ? runtime : { ...runtime, projectDirectory };
  }

  async close(): Promise<void> {
    const runtime = this.current?.runtime;
    this.current = undefined;
    if (runtime) await closeRuntime(runtime);
  }
}
