import { dirname, join, resolve } from 'node:path';
import compare from 'semver/functions/compare.js';
import valid from 'semver/functions/valid.js';
import { findWorkspace } from './directories.ts';
import { readProjectFile } from './project-files.ts';
import { DEFAULT_ORIGIN, type Dependency, type Resolution } from './types.ts';

/** A line of go.mod or go.work. In a block, each line has the block's verb. */
interface Directive {
  verb: string;
  operands: string[];
  isIndirect: boolean;
  file: string;
}

function parseDirectives(text: string, file: string): Directive[] {
  const directives: Directive[] = [];
  let blockVerb: string | undefined;
  for (const line of text.split('\n')) {
    const tokens: string[] = line.match(/\/\/.*|"[^"]*"|`[^`]*`|[()]|=>|(?:(?!\/\/|=>)[^\s()])+/g) ?? [];
    const comment = tokens.at(-1)?.startsWith('//') ? tokens.pop() : undefined;
    const words = tokens.map((token) => token.replace(/^["`]|["`]$/g, ''));
    if (words.at(-1) === ')') blockVerb = undefined;
    else if (words[1] === '(') blockVerb = words[0];
    else if (words.length > 0) {
      const verb = blockVerb ?? words.shift() ?? '';
      directives.push({ verb, operands: words, isIndirect: /^\/\/\s*indirect\s*(?:;|$)/.test(comment ?? ''), file });
    }
  }
  return directives;
}

const readDirectives = (path: string, verb: string): Directive[] =>
  readProjectFile(path, parseDirectives)?.filter((directive) => directive.verb === verb) ?? [];

/** Maps `PATH VERSION` to the hash of the module's files. The hashes of go.mod files have other keys. */
const parseGoSum = (text: string): Map<string, string> =>
  new Map(text.matchAll(/^(\S+ \S+) (h1:\S+)/gm).map(([, key = '', hash = '']) => [key, hash]));

function listWorkspaceModules(root: string): string[] {
  if (process.env.GOWORK === 'off') return [];
  return readDirectives(join(root, 'go.work'), 'use').map(({ operands }) => resolve(root, operands[0] ?? ''));
}

/** @param replacements The `replace` directives of the module's path, in order of precedence. */
function applyReplacement(release: Resolution, replacements: Directive[] = []): Resolution {
  // A replacement of one version takes precedence over a replacement of all versions in the same file.
  const applicable = replacements.filter(({ operands }) => operands[1] === release.version || operands[1] === '=>');
  const [first] = applicable;
  if (!first) return release;
  const { operands, file } =
    applicable.find((other) => other.file === first.file && other.operands[1] !== '=>') ?? first;
  const [target = '', version] = operands.slice(operands.indexOf('=>') + 1);
  if (version) return { name: target, version, origin: DEFAULT_ORIGIN, file };
  return { name: release.name, origin: { kind: 'local', path: resolve(dirname(file), target) }, file };
}

export function readGoDependencies(directory: string): Dependency[] {
  const { root, members } = findWorkspace(directory, listWorkspaceModules);
  const moduleFiles = members.map((member) => join(member, 'go.mod'));
  const workspaceFiles = listWorkspaceModules(root).length > 0 ? [join(root, 'go.work')] : [];
  const replacements = Map.groupBy(
    [...workspaceFiles, ...moduleFiles].flatMap((file) => readDirectives(file, 'replace')),
    ({ operands }) => operands[0],
  );
  const localModules = new Map(
    moduleFiles.flatMap((file) => readDirectives(file, 'module')).map(({ operands, file }) => [operands[0], file]),
  );
  const requirements = moduleFiles.flatMap((file) => readDirectives(file, 'require'));
  // Minimal version selection takes the highest version that any module of the workspace requires.
  const selected = new Map<string, Resolution>();
  for (const { operands, file } of requirements) {
    const [name = '', version = ''] = operands;
    const previousVersion = selected.get(name)?.version;
    if (valid(version) && (!previousVersion || compare(version, previousVersion) > 0))
      selected.set(name, { name, version, origin: DEFAULT_ORIGIN, file });
  }

  function resolveModule(name: string, file: string): Resolution {
    const localFile = localModules.get(name);
    if (localFile) return { name, origin: { kind: 'local', path: dirname(localFile) }, file };
    const release = selected.get(name) ?? { name, origin: DEFAULT_ORIGIN, file };
    const resolution = applyReplacement(release, replacements.get(name));
    const sumFile = resolution.file.replace(/\.mod$|(?<=\.work)$/, '.sum');
    const hash = readProjectFile(sumFile, parseGoSum)?.get(`${resolution.name} ${resolution.version}`);
    return { ...resolution, checksums: hash ? [hash] : undefined };
  }
  return requirements.map(({ operands: [name = ''], isIndirect, file }) => ({
    ...resolveModule(name, file),
    alias: name,
    directory: dirname(file),
    isDirect: !isIndirect,
    isDevelopment: false,
  }));
}
