import { loadConfig } from '../config/load.ts';
import { UsageError } from '../core/result.ts';
import { buildProjectNote } from '../packages/project/project-note.ts';
import { getProjectDirectory } from './project-directory.ts';

/** Returns the note for the start of a session. There is none while invalid or untrusted settings block the tools. */
export async function loadProjectNote(
  hostDirectory: string | undefined,
  fetchToolName: string,
): Promise<string | undefined> {
  try {
    const options = loadConfig(hostDirectory ? { cwd: hostDirectory } : {});
    if (options.projectNote === false) return undefined;
    return await buildProjectNote(getProjectDirectory(options, hostDirectory), fetchToolName);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
