import { dirname, posix, resolve } from 'node:path';
import { asRecord, asString, parseJsonObject } from '../project-files.ts';
import type { Resolution } from '../types.ts';
import { type NpmLockfile, parseSpecifier, splitIntegrity } from './specifier.ts';

/** Converts the nested `dependencies` of lockfile version 1 to the `packages` of later versions. */
function flattenDependencies(dependencies: unknown, prefix = ''): [location: string, entry: unknown][] {
  return Object.entries(asRecord(dependencies)).flatMap(([alias, entry]) => {
    const location = `${prefix}node_modules/${alias}`;
    return [[location, entry], ...flattenDependencies(asRecord(entry).dependencies, `${location}/`)];
  });
}

/** Parses package-lock.json or npm-shrinkwrap.json. */
export function parsePackageLock(text: string, file: string): NpmLockfile {
  const { packages, dependencies } = parseJsonObject(text);
  const directory = dirname(file);
  const byLocation = new Map<string, Resolution>();
  for (const [location, value] of packages ? Object.entries(asRecord(packages)) : flattenDependencies(dependencies)) {
    const nameIndex = location.lastIndexOf('node_modules/');
    if (nameIndex < 0) continue;
    const entry = asRecord(value);
    const installedName = asString(entry.name) ?? location.slice(nameIndex + 'node_modules/'.length);
    const resolved = asString(entry.resolved);
    if (entry.link && resolved) {
      const version = asString(asRecord(asRecord(packages)[resolved]).version);
      const origin = { kind: 'local', path: resolve(directory, resolved) } as const;
      byLocation.set(location, { name: installedName, version, origin, file });
      continue;
    }
    // In version 1, `version` also holds an alias, a path or a Git URL.
    const release = parseSpecifier(installedName, asString(entry.version) ?? '', directory);
    const source = resolved ? parseSpecifier(release.name, resolved, directory) : release;
    byLocation.set(location, { ...source, version: release.version, file, checksums: splitIntegrity(entry.integrity) });
  }
  return {
    // The hoisted copy comes first, because it is the one that an import finds.
    resolutions: [...byLocation].sort(([a], [b]) => a.length - b.length).map(([, resolution]) => resolution),
    resolveDependency(memberPath, alias) {
      for (let path = memberPath || '.'; ; path = posix.dirname(path)) {
        const resolution = byLocation.get(posix.join(path, 'node_modules', alias));
        if (resolution || path === posix.dirname(path)) return resolution;
      }
    },
  };
}
