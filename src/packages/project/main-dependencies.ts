import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { PackageType } from '../types.ts';
import { listEntries, listProjectSubdirectories } from './directories.ts';
import type { ProjectDependency } from './types.ts';

// A session waits for this, so it reads a sample of a large project.
const MAX_DIRECTORIES = 300;
const MAX_FILES_PER_DIRECTORY = 4;
const MAX_FILES = 400;
const HEAD_BYTES = 3_000;

const SOURCE_EXTENSIONS: [PackageType, RegExp][] = [
  ['npm', /^\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/],
  ['pypi', /^\.py$/],
  ['cargo', /^\.rs$/],
  ['golang', /^\.go$/],
  ['maven', /^\.(?:java|kt|scala)$/],
];

/** Each captures the module that a source file imports. */
const IMPORT_PATTERNS: Record<PackageType, RegExp> = {
  npm: /\b(?:from|import|require)[ (]*["']([^"'\n]+)/g,
  pypi: /^(?:from|import) (\w+)/gm,
  cargo: /\buse (\w+)/g,
  golang: /"([\w.~/-]+)"$/gm,
  maven: /^import (?:static )?([\w.]+)/gm,
};

function readFileHead(path: string): string {
  try {
    if (!lstatSync(path).isFile()) return '';
    const descriptor = openSync(path, 'r');
    using _file = { [Symbol.dispose]: () => closeSync(descriptor) };
    const buffer = Buffer.alloc(HEAD_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } catch {
    // An unreadable file only makes the sample smaller.
    return '';
  }
}

/** Counts the source files that import each module or one below it. The keys are `TYPE MODULE`. */
function countImports(projectDirectory: string): Map<string, number> {
  const counts = new Map<string, number>();
  const directories = [projectDirectory];
  let fileCount = 0;
  for (const directory of directories) {
    if (fileCount >= MAX_FILES) break;
    if (directories.length < MAX_DIRECTORIES)
      directories.push(...listProjectSubdirectories(directory).slice(0, MAX_DIRECTORIES));
    const sourceFiles = listEntries(directory, 'file').flatMap((name) => {
      const [type] = SOURCE_EXTENSIONS.find(([, pattern]) => pattern.test(extname(name))) ?? [];
      return type ? [{ type, path: join(directory, name) }] : [];
    });
    for (const { type, path } of sourceFiles.slice(0, MAX_FILES_PER_DIRECTORY)) {
      fileCount++;
      const modules = [...readFileHead(path).matchAll(IMPORT_PATTERNS[type])].flatMap(([, module = '']) =>
        [...module.matchAll(/[./]|$/g)].map(({ index }) => module.slice(0, index).toLowerCase()),
      );
      for (const module of new Set(modules))
        counts.set(`${type} ${module}`, (counts.get(`${type} ${module}`) ?? 0) + 1);
    }
  }
  return counts;
}

/** Returns the usual import name, which is only a guess for PyPI and Maven. */
function getModuleName({ type, name, alias = name }: ProjectDependency): string {
  if (type === 'maven') return name.split(/[.:]/).slice(0, -1).slice(0, 3).join('.');
  return (type === 'pypi' || type === 'cargo' ? alias.replaceAll('-', '_') : alias).toLowerCase();
}

/** Orders `dependencies` by the number of source files that import them. Development dependencies count less. */
export function rankDependencies(dependencies: ProjectDependency[], projectDirectory: string): ProjectDependency[] {
  const importCounts = countImports(projectDirectory);
  const getScore = (dependency: ProjectDependency): number =>
    ((importCounts.get(`${dependency.type} ${getModuleName(dependency)}`) ?? 0) + 1) *
    (dependency.isDevelopment ? 0.3 : 1);
  return dependencies.toSorted((a, b) => getScore(b) - getScore(a));
}
