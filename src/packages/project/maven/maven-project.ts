import { dirname, isAbsolute, join, resolve } from 'node:path';
import { listAncestorDirectories } from '../directories.ts';
import { readProjectFile } from '../project-files.ts';
import { DEFAULT_ORIGIN, type Dependency, type ReadOptions } from '../types.ts';
import { type Pom, parsePom } from './pom.ts';
import { type EffectiveDependency, getExactVersion, PomResolver } from './pom-resolver.ts';

/** Adds the POM at `path` and those of its modules to `poms`. */
function collectModules(path: string, poms: Map<string, Pom>): Map<string, Pom> {
  const file = path.endsWith('.xml') ? path : join(path, 'pom.xml');
  const pom = poms.has(file) ? undefined : readProjectFile(file, parsePom);
  if (!pom) return poms;
  poms.set(file, pom);
  for (const module of pom.modules) collectModules(resolve(dirname(file), module), poms);
  return poms;
}

/** Returns the POM in `directory`, its modules, and then the other modules of the outermost build that includes it. */
function listBuildPoms(directory: string): Pom[] {
  const ownPoms = collectModules(directory, new Map());
  const outerPoms = listAncestorDirectories(directory)
    .map((ancestor) => collectModules(ancestor, new Map()))
    .findLast((poms) => poms.has(join(directory, 'pom.xml')));
  return [...new Map([...ownPoms, ...(outerPoms ?? [])]).values()];
}

export async function readMavenDependencies(directory: string, options: ReadOptions): Promise<Dependency[]> {
  const poms = listBuildPoms(directory);
  const resolver = new PomResolver(options, poms);
  const modulePaths = new Map(poms.map(({ groupId, artifactId, file }) => [`${groupId}:${artifactId}`, dirname(file)]));
  const directDependencies: Dependency[] = [];
  const managedByName = new Map<string, Dependency>();
  for (const pom of poms) {
    const createDependency = ({ name, version, scope, file }: EffectiveDependency, isDirect: boolean): Dependency => ({
      name,
      version: getExactVersion(version),
      range: version || undefined,
      origin: modulePaths.has(name) ? { kind: 'local', path: modulePaths.get(name) } : DEFAULT_ORIGIN,
      file: isAbsolute(file) && file.endsWith('.xml') ? file : pom.file,
      directory: dirname(pom.file),
      isDirect,
      isDevelopment: scope === 'test',
    });
    const { dependencies, managedDependencies } = await resolver.resolvePom(pom);
    // A module's declaration overrides the one that it inherits.
    for (const [name, [declared]] of Map.groupBy(dependencies, (dependency) => dependency.name)) {
      if (!declared) continue;
      const managed = managedDependencies.get(name);
      const scope = declared.scope || (managed?.scope ?? '');
      directDependencies.push(createDependency({ ...((!declared.version && managed) || declared), scope }, true));
    }
    // Dependency management also sets the versions of indirect dependencies.
    for (const [name, managed] of managedDependencies)
      managedByName.getOrInsertComputed(name, () => createDependency(managed, false));
  }
  return [...directDependencies, ...managedByName.values()];
}
