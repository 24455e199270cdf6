import { dirname, join } from 'node:path';
import { asRecord, asString, getTable } from '../project-files.ts';
import type { Resolution } from '../types.ts';
import { type NpmLockfile, parseSpecifier, splitDescriptor, splitIntegrity } from './specifier.ts';
import { parseYaml } from './yaml.ts';

/** Removes `(peer@1)`, and converts the `/NAME/1.0.0_peer@1` and `/NAME@1.0.0` of versions 5 and 6 to `NAME@1.0.0`. */
const normalizeKey = (key: string): string =>
  key
    .replace(/\(.*/, '')
    .replace(/^\/((?:@[^/]+\/)?[^/@]+)[/@]/, '$1@')
    .replace(/(?<=(?:^|@)\d+\.\d+\.\d[^_/]{0,100})_.*/, '');

export function parsePnpmLock(text: string, file: string): NpmLockfile {
  const lockfile = parseYaml(text);
  const directory = dirname(file);
  const byKey = new Map<string, Resolution>();
  for (const [rawKey, value] of Object.entries(asRecord(lockfile.packages))) {
    const key = normalizeKey(rawKey);
    const entry = asRecord(value);
    const { integrity, tarball, repo } = asRecord(entry.resolution);
    const [keyName, specifier] = splitDescriptor(key);
    const release = parseSpecifier(asString(entry.name) ?? keyName, specifier, directory);
    const location = asString(repo) ? `git+${repo}` : asString(tarball);
    const source = location ? parseSpecifier(release.name, location, directory) : release;
    const version = asString(entry.version) ?? release.version;
    byKey.set(key, { ...source, version, file, checksums: splitIntegrity(integrity) });
  }
  return {
    resolutions: [...byKey.values()],
    resolveDependency(memberPath, alias) {
      // Before version 9, a lockfile without workspaces has no `importers`.
      const importer = lockfile.importers ? getTable(lockfile, 'importers', memberPath || '.') : lockfile;
      const entry = ['dependencies', 'devDependencies', 'optionalDependencies']
        .map((section) => getTable(importer, section)[alias])
        .find(Boolean);
      const reference = asString(entry) ?? asString(asRecord(entry).version);
      if (!reference) return undefined;
      const key = normalizeKey(reference);
      const resolution = byKey.get(`${alias}@${key}`) ?? byKey.get(key);
      return resolution ?? { ...parseSpecifier(alias, key, join(directory, memberPath)), file };
    },
  };
}
