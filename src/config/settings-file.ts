import { lstatSync, readFileSync, statSync } from 'node:fs';
import type { ParseError } from 'jsonc-parser';
import { loadJsoncParser, loadUnicodeDecoder } from '../core/lazy-libraries.cjs';
import { UsageError } from '../core/result.ts';
import { type Config, parseSettings } from './settings.ts';

const MAX_FILE_BYTES = 1024 * 1024;

/** Returns undefined only if `path` does not exist. Skipping a dangling symlink or an unreadable file could drop a proxy. */
export function readSettingsFile(path: string): Buffer | undefined {
  let cause = 'it is not a regular file of at most 1 MB';
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) return readFileSync(path);
  } catch (error) {
    cause = `${(error as NodeJS.ErrnoException).code}`;
    if (cause === 'ENOTDIR') return undefined;
  }
  throw new UsageError(`${path} cannot be read: ${cause}.`);
}

/** A JSON parser keeps the last of two duplicate keys, which could silently drop a proxy. */
function assertUniqueKeys(text: string, path: string): void {
  const seenKeys = new Set<string>();
  loadJsoncParser().visit(text, {
    onObjectProperty(name, _offset, _length, lineIndex, _column, getParentPath) {
      const key = [...getParentPath(), name].join('.');
      if (seenKeys.has(key)) throw new UsageError(`${path} sets ${JSON.stringify(key)} twice (line ${lineIndex + 1}).`);
      seenKeys.add(key);
    },
  });
}

/** Parses JSON that may have comments, trailing commas or a byte-order mark. */
export function parseSettingsFile(bytes: Buffer, path: string): Partial<Config> {
  const { parse, printParseErrorCode } = loadJsoncParser();
  const text = loadUnicodeDecoder().legacyHookDecode(bytes);
  const errors: ParseError[] = [];
  let json: unknown;
  try {
    json = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw new UsageError(`${path} is nested too deeply.`);
  }
  if (errors[0]) {
    const lineNumber = text.slice(0, errors[0].offset).split('\n').length;
    throw new UsageError(`${path} is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${lineNumber}.`);
  }
  assertUniqueKeys(text, path);
  return parseSettings(json === undefined ? {} : json, path);
}
