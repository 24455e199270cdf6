import { loadEcosystem } from '../ecosystems/load-ecosystem.ts';
import { isValidVersion } from '../package-url.ts';
import type { ProjectDependency } from './types.ts';

/** Applies the precedence that fetch has: the version of an installed copy, which is what runs, over the locked one. */
export function applyInstalledVersions(dependencies: ProjectDependency[]): Promise<ProjectDependency[]> {
  return Promise.all(
    dependencies.map(async (dependency) => {
      const { type, name, directory } = dependency;
      const ecosystem = await loadEcosystem(type);
      const copy =
        ecosystem.installsIntoProject &&
        ecosystem.findInstalledCopy({ name, version: undefined, directory, dependency });
      if (!copy || copy.version === dependency.version || !isValidVersion(copy.version)) return dependency;
      return { ...dependency, version: copy.version, file: copy.path, archiveUrl: undefined, checksums: undefined };
    }),
  );
}
