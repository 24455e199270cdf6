import { resolve } from 'node:path';
import { getWorkingDirectory } from '../config/directories.ts';
import type { Options } from '../config/settings.ts';

/** Returns the user's setting, or else the directory that the host names, or else the working directory. */
export function getProjectDirectory(
  { projectDirectory }: Pick<Options, 'projectDirectory'>,
  hostDirectory?: string,
): string {
  return resolve(projectDirectory || hostDirectory || getWorkingDirectory());
}
