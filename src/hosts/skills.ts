import { readFileSync } from 'node:fs';
import { resolvePackagePath } from '../core/package-info.ts';

/** The subdirectories of skills/. */
export const SKILL_NAMES = ['web-guide', 'deep-research'] as const;
export type SkillName = (typeof SKILL_NAMES)[number];

/** Returns the text of a skill without its front matter. */
export function readSkillText(skill: SkillName): string {
  const file = readFileSync(resolvePackagePath(`dist/skills/${skill}.md`), 'utf8');
  return file.replace(/^---\n.*?\n---\n/s, '').trim();
}
