import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expandMembers, findWorkspace, getRelativePath, listAncestorDirectories } from '../directories.ts';
import { asRecord, asString, asStrings, getTable, parseJsonObject, readProjectFile } from '../project-files.ts';
import { type Dependency, toIndirectDependency } from '../types.ts';
import { type NpmLockfile, parseSpecifier } from './specifier.ts';

const loadPackageLockParser = async () => (await import('./npm-lock.ts')).parsePackageLock;

/** In order of precedence, unless `packageManager` selects one. A stray package-lock.json is the commonest leftover. */
const LOCKFILE_FORMATS = [
  { manager: 'pnpm', name: 'pnpm-lock.yaml', loadParser: async () => (await import('./pnpm-lock.ts')).parsePnpmLock },
  { manager: 'bun', name: 'bun.lock', loadParser: async () => (await import('./bun-lock.ts')).parseBunLock },
  { manager: 'yarn', name: 'yarn.lock', loadParser: async () => (await import('./yarn-lock.ts')).parseYarnLock },
  { manager: 'npm', name: 'npm-shrinkwrap.json', loadParser: loadPackageLockParser },
  { manager: 'npm', name: 'package-lock.json', loadParser: loadPackageLockParser },
];

const SECTIONS = ['optionalDependencies', 'dependencies', 'devDependencies', 'peerDependencies'];

const readManifest = (directory: string): Record<string, unknown> =>
  readProjectFile(join(directory, 'package.json'), parseJsonObject) ?? {};

async function readLockfile(root: string): Promise<NpmLockfile | undefined> {
  const manifest = readManifest(root);
  const manager =
    asString(manifest.packageManager) ?? asString(getTable(manifest, 'devEngines', 'packageManager').name);
  const formats = LOCKFILE_FORMATS.filter(({ name }) => existsSync(join(root, name)));
  const format = formats.find((candidate) => candidate.manager === manager?.split('@')[0]) ?? formats[0];
  return format && readProjectFile(join(root, format.name), await format.loadParser());
}

/** Returns the function that lists the members of a workspace root at or above `directory`. */
async function loadMemberLister(directory: string): Promise<(root: string) => string[]> {
  const hasPnpmWorkspace = listAncestorDirectories(directory).some((root) =>
    existsSync(join(root, 'pnpm-workspace.yaml')),
  );
  const parseYaml = hasPnpmWorkspace ? (await import('./yaml.ts')).parseYaml : undefined;
  return (root) => {
    const { workspaces } = readManifest(root);
    const pnpmPatterns = parseYaml && readProjectFile(join(root, 'pnpm-workspace.yaml'), parseYaml)?.packages;
    return expandMembers(root, asStrings(pnpmPatterns ?? asRecord(workspaces).packages ?? workspaces), 'package.json');
  };
}

export async function readNpmDependencies(directory: string): Promise<Dependency[]> {
  const { root, members } = findWorkspace(directory, await loadMemberLister(directory));
  const rootLockfile = await readLockfile(root);
  const memberDirectories = new Map(members.map((member) => [readManifest(member).name, member]));
  const dependencies: Dependency[] = [];
  for (const member of members) {
    // pnpm can keep a lockfile in each member.
    const lockfile = rootLockfile ?? (await readLockfile(member));
    const memberPath = rootLockfile ? getRelativePath(root, member) : '';
    const declaredAliases = new Set<string>();
    for (const section of SECTIONS) {
      for (const [alias, specifier] of Object.entries(getTable(readManifest(member), section))) {
        if (typeof specifier !== 'string' || declaredAliases.has(alias)) continue;
        declaredAliases.add(alias);
        const declared = { ...parseSpecifier(alias, specifier, member), file: join(member, 'package.json') };
        const locked = lockfile?.resolveDependency(memberPath, alias, specifier);
        const siblingPath = locked ? undefined : memberDirectories.get(alias);
        dependencies.push({
          ...(locked ?? declared),
          // npm can omit `resolved`, which must not make a Git or local dependency look like a published one.
          ...(locked?.origin.kind === 'default' && { origin: declared.origin }),
          ...(siblingPath && { origin: { kind: 'local', path: siblingPath } }),
          alias,
          range: declared.origin.kind === 'default' ? specifier : undefined,
          directory: member,
          isDirect: true,
          isDevelopment: section === 'devDependencies',
        });
      }
    }
  }
  return [...dependencies, ...(rootLockfile?.resolutions ?? []).map((entry) => toIndirectDependency(entry, root))];
}
