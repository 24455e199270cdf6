import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { readSettingsFile } from '../../config/settings-file.ts';
import { UsageError } from '../../core/result.ts';
import type { InstallStep } from './plan.ts';

/** File contents by relative path, with forward slashes. */
export type FileTree = Map<string, Buffer>;

export function readFileTree(root: string, entries = existsSync(root) ? readdirSync(root) : []): FileTree {
  const readPath = (path: string): [string, Buffer][] => {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return readdirSync(join(root, path)).flatMap((name) => readPath(`${path}/${name}`));
    return stats ? [[path, readFileSync(join(root, path))]] : [];
  };
  return new Map(entries.flatMap(readPath));
}

export const isSameFileTree = (a: FileTree, b: FileTree): boolean =>
  a.size === b.size && [...a].every(([path, bytes]) => b.get(path)?.equals(bytes));

/** Replaces the directory `root`. The old tree is removed only after the new one is completely written. */
export function writeFileTree(root: string, tree: FileTree): void {
  const temporaryPath = `${root}.tmp`;
  rmSync(temporaryPath, { recursive: true, force: true });
  for (const [path, bytes] of tree) {
    mkdirSync(dirname(join(temporaryPath, path)), { recursive: true });
    writeFileSync(join(temporaryPath, path), bytes);
  }
  rmSync(root, { recursive: true, force: true });
  renameSync(temporaryPath, root);
}

export const planPathRemoval = (path: string): InstallStep[] =>
  existsSync(path)
    ? [{ description: `Remove ${path}`, run: () => rmSync(path, { recursive: true, force: true }) }]
    : [];

/** A settings file cannot be edited. The message is a predicate that follows the file's path. */
export class UnsupportedConfigError extends Error {}

const BOM = '\ufeff';

function decodeUtf8(bytes: Buffer): string {
  const text = bytes.toString();
  if (text.includes('\0') || !Buffer.from(text).equals(bytes)) throw new UnsupportedConfigError('is not UTF-8');
  return text;
}

/** Returns the file's text after `editText`, or undefined if it is unchanged. Does not write the file. */
function computeEditedText(path: string, editText: (text: string) => string): string | undefined {
  try {
    const bytes = readSettingsFile(path);
    const before = bytes ? decodeUtf8(bytes) : '';
    const bom = before.startsWith(BOM) ? BOM : '';
    const after = bom + editText(before.slice(bom.length));
    if (after === before) return undefined;
    // `accessSync` always succeeds for root, so the mode bits are checked too.
    if (bytes && !(statSync(path).mode & 0o222)) throw new UnsupportedConfigError('is read-only');
    if (bytes) accessSync(path, constants.W_OK);
    return after;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!(error instanceof UnsupportedConfigError) && !code) throw error;
    throw new UsageError(
      `${path} ${code ? `cannot be written (${code})` : (error as Error).message}. It was not changed.`,
    );
  }
}

/** Replaces a file atomically, so that a full disk cannot truncate it. Preserves a symbolic link and the mode. */
function replaceFile(path: string, text: string): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const temporaryPath = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporaryPath, text, { mode: 0o600 });
    if (existsSync(target)) chmodSync(temporaryPath, statSync(target).mode);
    renameSync(temporaryPath, target);
  } finally {
    rmSync(temporaryPath, { force: true });
  }
}

/** Throws immediately if the file cannot be edited. The step reads it again, since an earlier step may change it. */
export function planFileEdit(path: string, description: string, editText: (text: string) => string): InstallStep[] {
  const applyEdit = (): void => {
    const text = computeEditedText(path, editText);
    if (text !== undefined) replaceFile(path, text);
  };
  return computeEditedText(path, editText) === undefined
    ? []
    : [{ description: `${description} ${path}`, run: applyEdit }];
}
