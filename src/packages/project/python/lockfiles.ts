import { dirname, join, resolve } from 'node:path';
import { normalizePackageName } from '../../package-url.ts';
import { asArray, asRecord, asString, asStrings, readProjectFile } from '../project-files.ts';
import { parseToml } from '../toml.ts';
import { DEFAULT_ORIGIN, type DependencyOrigin } from '../types.ts';
import type { Requirement } from './requirements.ts';

const LOCKFILE_NAMES = ['uv.lock', 'poetry.lock', 'pdm.lock', 'pylock.toml'];

/** The formats use different keys for the same facts: uv's first, then those of pylock.toml, then Poetry's and PDM's. */
function getOrigin(entry: Record<string, unknown>, directory: string): DependencyOrigin {
  const source = asRecord(entry.source);
  const getTypedUrl = (...types: string[]): unknown => (types.includes(String(source.type)) ? source.url : undefined);
  const registryUrl = asString(source.registry ?? entry.index ?? getTypedUrl('legacy'));
  if (registryUrl) return { kind: 'registry', url: registryUrl };
  const gitUrl = asString(source.git ?? asRecord(entry.vcs).url ?? getTypedUrl('git') ?? entry.git);
  if (gitUrl) return { kind: 'git', url: gitUrl };
  const path = asString(
    source.editable ??
      source.virtual ??
      source.directory ??
      source.path ??
      asRecord(entry.directory ?? entry.archive).path ??
      getTypedUrl('directory', 'file') ??
      entry.path,
  );
  if (path) return { kind: 'local', path: resolve(directory, path) };
  const url = asString(source.url ?? asRecord(entry.archive).url ?? entry.url);
  return url ? { kind: 'url', url } : DEFAULT_ORIGIN;
}

function getMarker(entry: Record<string, unknown>): string | undefined {
  // Poetry has either one marker, or one for each dependency group.
  const markers = [entry['resolution-markers'], entry.marker, entry.markers, Object.values(asRecord(entry.markers))];
  return asStrings(markers.flat()).join(' or ');
}

function parseLockfile(text: string, file: string): Requirement[] {
  const lockfile = parseToml(text);
  return asArray(lockfile.package ?? lockfile.packages).map((value) => {
    const entry = asRecord(value);
    const archives = [entry.sdist, ...asArray(entry.wheels), ...asArray(entry.files)].map(asRecord);
    const checksums = archives.flatMap(({ hash, hashes }) => {
      const { sha256 } = asRecord(hashes);
      return asString(hash) ?? (sha256 ? `sha256:${sha256}` : []);
    });
    return {
      name: normalizePackageName('pypi', asString(entry.name) ?? ''),
      version: asString(entry.version),
      origin: getOrigin(entry, dirname(file)),
      archiveUrl: archives.map(({ url }) => asString(url)).find(Boolean),
      checksums: checksums.length > 0 ? checksums : undefined,
      marker: getMarker(entry),
      file,
    };
  });
}

export function readPythonLockfile(directory: string): Requirement[] | undefined {
  return LOCKFILE_NAMES.values()
    .map((name) => readProjectFile(join(directory, name), parseLockfile))
    .find(Boolean);
}
