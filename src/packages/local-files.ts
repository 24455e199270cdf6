import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { ArchiveEntry } from '../extract/archive/read-archive.ts';

const MAX_CONFIG_BYTES = 8 * 1024 * 1024;
const MAX_DIRECTORY_ENTRIES = 100_000;
/** Other packages, bytecode, and hidden files, which in a workspace package include `.env`. */
const SKIPPED_NAME = /^(?:node_modules|__pycache__|\.(?!cargo_vcs_info\.json$).*)$/;

/** The files that identify Cargo's build output and a virtual environment. */
const GENERATED_DIRECTORY_MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** Returns the size of a regular file, or undefined for anything else. */
export function getFileSize(path: string): number | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}

/** Decodes UTF-8, or UTF-16 as Windows PowerShell writes it, without a byte order mark or carriage returns. */
export function decodePackageFile(bytes: Uint8Array): string {
  return legacyHookDecode(bytes).replaceAll('\r\n', '\n');
}

/** Reads a file that an installed package may have. Returns undefined if it is missing or unreadable. */
export function readOptionalFile(path: string): string | undefined {
  try {
    return (getFileSize(path) ?? Infinity) > MAX_CONFIG_BYTES ? undefined : decodePackageFile(readFileSync(path));
  } catch {
    return undefined;
  }
}

function readDirectory(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

export const listDirectory = (directory: string): string[] => readDirectory(directory).map(({ name }) => name);

/** Lists the regular files under `root`. Symbolic links are skipped, because they may leave the package. */
export function listPackageFiles(root: string): ArchiveEntry[] {
  const entries: ArchiveEntry[] = [];
  const directories = [''];
  for (const directory of directories) {
    const children = readDirectory(join(root, directory));
    if (directory && children.some(({ name }) => GENERATED_DIRECTORY_MARKERS.includes(name))) continue;
    for (const child of children) {
      if (entries.length + directories.length > MAX_DIRECTORY_ENTRIES) return entries;
      const path = directory + child.name;
      if (SKIPPED_NAME.test(child.name)) continue;
      if (child.isDirectory()) directories.push(`${path}/`);
      else if (child.isFile()) entries.push({ path, size: getFileSize(join(root, path)) ?? 0 });
    }
  }
  return entries;
}

/** Whether `path`, with its links resolved, is inside `realRoot`. It must exist. */
export function isInsideDirectory(realRoot: string, path: string): boolean {
  const relativePath = relative(realRoot, realpathSync.native(path));
  return !relativePath.startsWith('..') && !isAbsolute(relativePath);
}

/** Returns the entries of those `paths` that are regular files and, with links resolved, inside `root`. */
export function filterPackageFiles(root: string, paths: string[]): ArchiveEntry[] {
  const realRoot = realpathSync.native(root);
  return paths.flatMap((path) => {
    const size = getFileSize(join(root, path));
    return size !== undefined && isInsideDirectory(realRoot, join(root, path)) ? { path, size } : [];
  });
}
