// Reads a project's manifests and lockfiles. They are untrusted: any value can have any type.
import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isRecord } from '../../config/fields.ts';

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_CACHED_FILES = 1_000;

/** The message names the file and the cause, and quotes nothing from the file. */
export class ProjectFileError extends Error {
  override name = 'ProjectFileError';
}

/** Throws if `text` is not in its format. */
type ParseFile<T> = (text: string, path: string) => T;

/** Parsing a large lockfile takes longer than a whole warm call may. Entries are validated by the file's status. */
const parsedFiles = new Map<string, { fingerprint: string; results: Map<ParseFile<unknown>, unknown> }>();

function describeSyntaxError(error: unknown, text: string): string {
  if (/^<{7} /m.test(text)) return 'it has an unresolved merge conflict';
  // TOML errors have `line`, YAML errors a zero-based `mark.line`, and JSON errors only a message.
  const { line, mark, message } = error as Error & { line?: number; mark?: { line: number } };
  const lineNumber = mark ? mark.line + 1 : (line ?? /\(line (\d+) column \d+\)$/.exec(message)?.[1]);
  return `it has a syntax error${lineNumber ? ` on line ${lineNumber}` : ''}`;
}

export const createSyntaxError = (text: string, offset: number): Error =>
  Object.assign(new SyntaxError(), { line: text.slice(0, offset).split('\n').length });

/** Returns undefined if `path` is not a regular file. The result is shared between calls: do not modify it. */
export function readProjectFile<T>(path: string, parseFile: ParseFile<T>): T | undefined {
  let text: string | undefined;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_FILE_BYTES) throw new ProjectFileError(`${path} cannot be read: it is larger than 64 MB.`);
    const fingerprint = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    if (parsedFiles.size > MAX_CACHED_FILES) parsedFiles.clear();
    let entry = parsedFiles.get(path);
    if (entry?.fingerprint !== fingerprint) {
      entry = { fingerprint, results: new Map() };
      parsedFiles.set(path, entry);
    }
    return entry.results.getOrInsertComputed(parseFile, () => {
      // The byte-order mark selects the encoding: `pip freeze > requirements.txt` writes UTF-16 in PowerShell.
      text = legacyHookDecode(readFileSync(path)).replace(/\r\n?/g, '\n');
      return parseFile(text, path);
    }) as T;
  } catch (error) {
    if (error instanceof ProjectFileError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOTDIR') return undefined;
    throw new ProjectFileError(
      `${path} cannot be read: ${text === undefined ? code : describeSyntaxError(error, text)}.`,
    );
  }
}

export const asRecord = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asString = (value: unknown): string | undefined => (typeof value === 'string' && value) || undefined;
export const asStrings = (value: unknown): string[] => asArray(value).filter((item) => typeof item === 'string');

/** Returns the table at the path `keys`, or an empty one. */
export const getTable = (value: unknown, ...keys: string[]): Record<string, unknown> =>
  keys.reduce((table, key) => asRecord(table[key]), asRecord(value));

export const keepText = (text: string): string => text;
export const parseJsonObject = (text: string): Record<string, unknown> => asRecord(JSON.parse(text.trim() || '{}'));
