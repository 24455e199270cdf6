// Builds the part of Maven's effective POM that determines versions: inheritance, properties and imported BOMs.
import { dirname, join, resolve } from 'node:path';
import { getHomeDirectory } from '../../../config/directories.ts';
import { isValidPackageName, isValidVersion } from '../../package-url.ts';
import { listEntries } from '../directories.ts';
import { keepText, readProjectFile } from '../project-files.ts';
import type { ReadOptions } from '../types.ts';
import { type Pom, type PomDependency, parsePom } from './pom.ts';

const MAX_INHERITANCE_DEPTH = 20;
const MAX_REPOSITORY_POMS = 200;
const MAX_PROPERTY_DEPTH = 10;
const MAX_VALUE_LENGTH = 300;

/** A dependency after interpolation. `name` is `GROUP:ARTIFACT`. */
export interface EffectiveDependency {
  name: string;
  version: string;
  scope: string;
  file: string;
}

interface EffectivePom {
  dependencies: EffectiveDependency[];
  managedDependencies: Map<string, EffectiveDependency>;
}

function getLocalRepository(): string {
  const home = getHomeDirectory();
  const settings = readProjectFile(join(home, '.m2/settings.xml'), keepText)?.replace(/<!--.*?-->/gs, '');
  const [, path] =
    /-Dmaven\.repo\.local=(\S+)/.exec(process.env.MAVEN_OPTS ?? '') ??
    /<localRepository>([^<]+)</.exec(settings ?? '') ??
    [];
  return path?.trim().replace(/\$\{user\.home\}/, () => home) ?? join(home, '.m2/repository');
}

/** The directory of an artifact's versions in the local repository. */
export function getLocalArtifactDirectory(name: string): string {
  const [group = '', artifact = ''] = name.split(':');
  return join(getLocalRepository(), ...group.split('.'), artifact);
}

export const getGradleHome = (): string => process.env.GRADLE_USER_HOME || join(getHomeDirectory(), '.gradle');

/** The directory of an artifact's versions in Gradle's cache. */
export const getGradleArtifactDirectory = (name: string): string =>
  join(getGradleHome(), 'caches/modules-2/files-2.1', ...name.split(':'));

function readCachedPom(name: string, version: string): Pom | undefined {
  const [, artifact] = name.split(':');
  const gradleDirectory = join(getGradleArtifactDirectory(name), version);
  return [
    join(getLocalArtifactDirectory(name), version),
    ...listEntries(gradleDirectory, 'directory').map((hash) => join(gradleDirectory, hash)),
  ]
    .values()
    .map((directory) => readProjectFile(join(directory, `${artifact}-${version}.pom`), parsePom))
    .find(Boolean);
}

/** Replaces each `${NAME}` that `getProperty` knows. The limits stop cyclic and exponential definitions. */
export function interpolateProperties(text: string, getProperty: (name: string) => string | undefined): string {
  let result = text;
  for (let depth = 0; depth < MAX_PROPERTY_DEPTH && result.includes('${') && result.length < MAX_VALUE_LENGTH; depth++)
    result = result.replace(/\$\{([^{}]+)\}/g, (reference, name: string) => getProperty(name) ?? reference);
  return result;
}

/** Resolves the POMs of one project. A POM that is unavailable leaves the versions that it manages unknown. */
export class PomResolver {
  readonly #fetchPom: ReadOptions['fetchPom'];
  readonly #projectPoms: Map<string, Pom>;
  readonly #repositoryPoms = new Map<string, Promise<Pom | undefined>>();
  readonly #boms = new Map<string, EffectiveDependency[]>();

  /** @param projectPoms The project's modules, which take precedence over a repository. */
  constructor({ fetchPom }: ReadOptions, projectPoms: Pom[] = []) {
    this.#fetchPom = fetchPom;
    this.#projectPoms = new Map(projectPoms.map((pom) => [`${pom.groupId}:${pom.artifactId}`, pom]));
  }

  async #loadPom(name: string, version: string): Promise<Pom | undefined> {
    const projectPom = this.#projectPoms.get(name);
    if (projectPom && (projectPom.version === version || projectPom.version.includes('${'))) return projectPom;
    const key = `${name}:${version}`;
    if (!isValidPackageName('maven', name) || !isValidVersion(version)) return undefined;
    if (this.#repositoryPoms.size >= MAX_REPOSITORY_POMS) return this.#repositoryPoms.get(key);
    return this.#repositoryPoms.getOrInsertComputed(key, async () => {
      const cachedPom = readCachedPom(name, version);
      const text = cachedPom ? undefined : await this.#fetchPom?.(name, version);
      return text?.includes('</project>') ? parsePom(text, key) : cachedPom;
    });
  }

  async #loadParent({ parent, file }: Pom): Promise<Pom | undefined> {
    if (!parent) return undefined;
    const path = resolve(dirname(file), parent.relativePath);
    const isProjectFile = parent.relativePath && file.endsWith('.xml');
    const localPom = isProjectFile && readProjectFile(path.endsWith('.xml') ? path : join(path, 'pom.xml'), parsePom);
    // Maven 4 infers the coordinates of a parent that is given by its path.
    if (localPom && (localPom.artifactId === parent.artifactId || !parent.artifactId)) return localPom;
    return this.#loadPom(`${parent.groupId}:${parent.artifactId}`, parent.version);
  }

  /** Returns the dependencies that a BOM manages. */
  async resolveBom(name: string, version: string): Promise<EffectiveDependency[]> {
    const key = `${name}:${version}`;
    if (!this.#boms.has(key)) {
      // The empty entry ends a cycle of imports.
      this.#boms.set(key, []);
      const bom = await this.#loadPom(name, version);
      if (bom) this.#boms.set(key, [...(await this.resolvePom(bom)).managedDependencies.values()]);
    }
    return this.#boms.get(key) ?? [];
  }

  async resolvePom(pom: Pom): Promise<EffectivePom> {
    const lineage: Pom[] = [];
    for (
      let next: Pom | undefined = pom;
      next && lineage.length < MAX_INHERITANCE_DEPTH;
      next = await this.#loadParent(next)
    )
      lineage.push(next);
    const modelValues = new Map([
      ['project.groupId', pom.groupId],
      ['project.artifactId', pom.artifactId],
      ['project.version', pom.version],
      ['project.parent.groupId', pom.parent?.groupId],
      ['project.parent.version', pom.parent?.version],
    ]);
    // A child's property also applies to the dependencies that it inherits, but not to those of an imported BOM.
    const expandField = (text: string): string =>
      interpolateProperties(
        text,
        (name) => modelValues.get(name) ?? lineage.find(({ properties }) => properties.has(name))?.properties.get(name),
      );
    const interpolateDependency = ({
      groupId,
      artifactId,
      version,
      scope,
      file,
    }: PomDependency): EffectiveDependency => ({
      name: expandField(`${groupId}:${artifactId}`),
      version: expandField(version),
      scope: expandField(scope),
      file,
    });
    const managed = lineage.flatMap((ancestor) => ancestor.managedDependencies).map(interpolateDependency);
    const imports = managed.filter(({ scope }) => scope === 'import');
    const managedDependencies = new Map<string, EffectiveDependency>();
    for (const entry of managed) if (entry.scope !== 'import') managedDependencies.getOrInsert(entry.name, entry);
    for (const { name, version, file } of imports)
      for (const entry of await this.resolveBom(name, version))
        managedDependencies.getOrInsert(entry.name, { ...entry, file });
    const dependencies = lineage.flatMap((ancestor) => ancestor.dependencies).map(interpolateDependency);
    return { dependencies, managedDependencies };
  }
}

/** A range, a dynamic version or an unknown property is not a version. */
export const getExactVersion = (text = ''): string | undefined =>
  /^(?!latest\.|LATEST$|RELEASE$)\[?(\w[\w.+-]*(?<!\+))\]?$/.exec(text)?.[1];
