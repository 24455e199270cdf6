import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { normalizePackageName } from '../../package-url.ts';
import { getRelativePath, isRepositoryRoot, listAncestorDirectories, listEntries } from '../directories.ts';
import { readProjectFile } from '../project-files.ts';
import { DEFAULT_ORIGIN, type Dependency, type DependencyOrigin, type Resolution } from '../types.ts';

export interface Requirement extends Resolution {
  range?: string | undefined;
  marker?: string | undefined;
}
export type PythonDependency = Dependency & Requirement;

export const DEVELOPMENT_GROUP = /dev|test|lint|doc|typ(?:e|ing)|\bci\b/i;
const REQUIREMENT = /^([a-z\d][\w.-]*)\s*(?:\[[^\]]*\]\s*)?(?:@\s*(\S+)|\(?([<>=!~][^;()]*)?\)?)\s*(?:;(.*))?$/i;

function parseLocation(location: string, directory: string): DependencyOrigin {
  if (/^(?:git|hg|svn|bzr)\+/.test(location)) return { kind: 'git', url: location.replace(/^git\+/, '') };
  if (/^https?:/.test(location)) return { kind: 'url', url: location };
  return { kind: 'local', path: resolve(directory, location.replace(/^file:(?:\/\/)?|#.*/g, '')) };
}

export const getPinnedVersion = (range: string | undefined): string | undefined =>
  range && /(?:^|,)===?v?([^,*]+)(?:,|$)/.exec(range)?.[1];

/** Parses a dependency specifier (PEP 508). */
export function parseRequirement(text: string, file: string): Requirement | undefined {
  const [, name, location, specifiers, marker] = REQUIREMENT.exec(text.replace(/\s+/g, ' ').trim()) ?? [];
  if (!name || /\.(?:whl|zip|tar\.gz)$/.test(name)) return undefined;
  const range = specifiers?.replaceAll(' ', '');
  const origin = location ? parseLocation(location.replace(/;$/, ''), dirname(file)) : DEFAULT_ORIGIN;
  return { name: normalizePackageName('pypi', name), version: getPinnedVersion(range), range, marker, origin, file };
}

interface RequirementsFile {
  requirements: (Requirement & { isDirect: boolean })[];
  includes: { path: string; isConstraint: boolean }[];
  indexUrl?: string;
  extraIndexUrl?: string;
}

/** pip-compile and uv annotate each pin with `# via`, and a direct one comes via an input file. */
const isDirectEntry = (entry: string): boolean => !/#\s*via\b/.test(entry) || /\s-r\s|\.(?:toml|py|cfg)\)/.test(entry);

function parseRequirementsFile(text: string, file: string): RequirementsFile {
  const result: RequirementsFile = { requirements: [], includes: [] };
  // An entry is a line with the indented comment lines that follow it.
  for (const entry of text.replace(/\\[ \t]*\n/g, ' ').split(/\n(?![ \t]+#)/)) {
    const line = entry.replace(/(?:^|\s)#.*/s, '').trim();
    const [, option, value = ''] = /^(--[a-z-]+|-[a-z])[\s=]*["']?([^"']*)/.exec(line) ?? [];
    if (/^(?:-[rc]|--requirement|--constraint)$/.test(option ?? ''))
      result.includes.push({ path: resolve(dirname(file), value), isConstraint: /^--?c/.test(line) });
    else if (option === '-i' || option === '--index-url') result.indexUrl = value;
    else if (option === '--extra-index-url') result.extraIndexUrl = value;
    else if (!option || option === '-e' || option === '--editable') {
      const [specifier = ''] = (option ? value : line).split(/\s--[a-z]/);
      const eggName = /^[^\s@:/]*[:/]\S*[#&]egg=([\w.-]+)/.exec(specifier)?.[1];
      const requirement = parseRequirement(eggName ? `${eggName} @ ${specifier}` : specifier, file);
      const hashes = [...line.matchAll(/--hash[ =](\S+)/g)].map(([, hash = '']) => hash);
      const checksums = hashes.length > 0 ? hashes : undefined;
      if (requirement) result.requirements.push({ ...requirement, checksums, isDirect: isDirectEntry(entry) });
    }
  }
  return result;
}

/** Returns the requirements of the `requirements*.txt` files in `directory`, and of the files that they include. */
export function readRequirementsFiles(directory: string): PythonDependency[] {
  const names = [
    ...listEntries(directory, 'file').filter((name) => /^(?:[\w-]+[-_])?requirements[\w.-]*\.txt$/.test(name)),
    ...listEntries(join(directory, 'requirements'), 'file')
      .filter((name) => name.endsWith('.txt'))
      .map((name) => `requirements/${name}`),
  ];
  // Any one-word line is a requirement, so an include or a link that leaves the repository could disclose a secret.
  const boundary = realpathSync(listAncestorDirectories(directory).find(isRepositoryRoot) ?? directory);
  const files = new Map<string, { content: RequirementsFile; isConstraint: boolean }>();
  function visitFile(path: string, isConstraint: boolean): void {
    if (files.has(path) || !existsSync(path)) return;
    if (/^(?:\.\.\/|\w:)|(?:^|\/)\.(?:git\/|env)/.test(getRelativePath(boundary, realpathSync(path)))) return;
    const content = readProjectFile(path, parseRequirementsFile);
    if (!content) return;
    files.set(path, { content, isConstraint });
    for (const include of content.includes) visitFile(include.path, isConstraint || include.isConstraint);
  }
  for (const name of names.sort((a, b) => a.length - b.length)) visitFile(join(directory, name), false);

  // Index options apply to the whole installation. With an extra index the origin is unknown, so it counts as private.
  const contents = [...files.values()].map(({ content }) => content);
  const url =
    contents.find((file) => file.extraIndexUrl)?.extraIndexUrl ?? contents.find((file) => file.indexUrl)?.indexUrl;
  return [...files].flatMap(([path, { content, isConstraint }]) =>
    content.requirements.map((requirement) => ({
      ...requirement,
      ...(url && requirement.origin.kind === 'default' && { origin: { kind: 'registry' as const, url } }),
      directory,
      isDirect: requirement.isDirect && !isConstraint,
      isDevelopment: DEVELOPMENT_GROUP.test(getRelativePath(directory, path)),
    })),
  );
}
