import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, matchesGlob, relative, resolve } from 'node:path';

/** Bounds the work that a pattern such as `/**` in an untrusted manifest can cause. */
const MAX_VISITED_DIRECTORIES = 5_000;

export const isRepositoryRoot = (directory: string): boolean => existsSync(join(directory, '.git'));

/** Returns `directory` and its ancestors, nearest first, up to the root of its Git repository. */
export function listAncestorDirectories(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory || isRepositoryRoot(directory)
    ? [directory]
    : [directory, ...listAncestorDirectories(parent)];
}

/** An unreadable directory has no entries. */
export function listEntries(directory: string, kind: 'file' | 'directory'): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() === (kind === 'directory'))
      .map(({ name }) => name)
      .filter((name) => !name.startsWith('.') && name !== 'node_modules')
      .sort();
  } catch {
    return [];
  }
}

/** These directories hold samples, build output or other people's code, not the project. */
const NON_PROJECT_DIRECTORY =
  /^(?:tests?|testdata|fixtures?|examples?|samples?|templates?|bench(?:marks?)?|docs?|vendor|third[-_]party|build|dist|target|venv)$/i;

export const listProjectSubdirectories = (directory: string): string[] =>
  listEntries(directory, 'directory')
    .filter((name) => !NON_PROJECT_DIRECTORY.test(name))
    .map((name) => join(directory, name));

/** Returns `path` relative to `root` as lockfiles write it, with forward slashes. */
export const getRelativePath = (root: string, path: string): string => relative(root, path).replaceAll('\\', '/');

/** Returns the directories that match the workspace `patterns` and contain `manifestName`. `!` negates a pattern. */
export function expandMembers(root: string, patterns: string[], manifestName: string): string[] {
  let visitedCount = 0;
  function expandSegments(directory: string, [segment, ...remainingSegments]: string[]): string[] {
    if (segment === undefined) return [directory];
    if (!/[*?[{]/.test(segment)) return expandSegments(join(directory, segment), remainingSegments);
    if (++visitedCount > MAX_VISITED_DIRECTORIES) return [];
    const names = listEntries(directory, 'directory');
    if (segment !== '**') {
      const matchingNames = segment === '*' ? names : names.filter((name) => matchesGlob(name, segment));
      return matchingNames.flatMap((name) => expandSegments(join(directory, name), remainingSegments));
    }
    return [
      ...expandSegments(directory, remainingSegments),
      ...names.flatMap((name) => expandSegments(join(directory, name), [segment, ...remainingSegments])),
    ];
  }
  const members = new Set<string>();
  for (const pattern of patterns) {
    for (const directory of expandSegments(root, pattern.replace(/^!/, '').split(/[\\/]/))) {
      if (pattern.startsWith('!')) members.delete(resolve(directory));
      else if (existsSync(join(directory, manifestName))) members.add(resolve(directory));
    }
  }
  return [...members];
}

export interface Workspace {
  root: string;
  /** The directory that was asked for, then the root, then the other members. */
  members: string[];
}

/**
 * Finds the nearest workspace that includes `directory`. Without one, `directory` is its own workspace.
 * @param listMembers Returns the members that a directory declares.
 */
export function findWorkspace(directory: string, listMembers: (root: string) => string[]): Workspace {
  for (const root of listAncestorDirectories(directory)) {
    const members = listMembers(root);
    if (root === directory ? members.length > 0 : members.includes(directory))
      return { root, members: [...new Set([directory, root, ...members])] };
  }
  return { root: directory, members: [directory] };
}
