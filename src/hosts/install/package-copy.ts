import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getUserDirectory } from '../../config/directories.ts';
import { resolvePackagePath } from '../../core/package-info.ts';
import { SKILL_NAMES, type SkillName } from '../skills.ts';
import { isSameFileTree, readFileTree, writeFileTree } from './files.ts';
import type { InstallStep } from './plan.ts';

/**
 * Each host runs its own copy of the package. A clone has node_modules and a lockfile, which Claude Code would copy and
 * install, and the directory that npx runs from is temporary.
 */
export const getPackageCopyDirectory = (host: string): string => join(getUserDirectory('data'), 'hosts', host);

/** Returns the skills selected at the previous install, or all skills at the first. */
export function listInstalledSkills(host: string): SkillName[] {
  const directory = getPackageCopyDirectory(host);
  return SKILL_NAMES.filter((skill) => !existsSync(directory) || existsSync(join(directory, 'skills', skill)));
}

export function planPackageCopy(host: string, skills: SkillName[]): InstallStep[] {
  const { files } = JSON.parse(readFileSync(resolvePackagePath('package.json'), 'utf8')) as { files: string[] };
  const entries = [...files.filter((entry) => entry !== 'skills'), ...skills.map((skill) => `skills/${skill}`)];
  const tree = readFileTree(resolvePackagePath(''), ['package.json', 'README.md', 'LICENSE', ...entries]);
  const directory = getPackageCopyDirectory(host);
  if (isSameFileTree(tree, readFileTree(directory))) return [];
  return [{ description: `Copy lookglass to ${directory}`, run: () => writeFileTree(directory, tree) }];
}
