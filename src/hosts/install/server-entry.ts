import { isDeepStrictEqual } from 'node:util';
import { UnsupportedConfigError } from './files.ts';
import { SERVER_NAME } from './plan.ts';

export type ServerEntry = Record<string, string | string[] | SettingsTable>;
type SettingsTable = Record<string, unknown>;

/** A settings file format. Edits splice the text, so all other bytes are preserved. */
export interface SettingsFormat {
  parseText(text: string): unknown;
  /** Sets the keys of `entry` in the lookglass entry, which is created if it is missing. */
  setEntry(text: string, section: string, entry: ServerEntry): string;
  removeEntry(text: string, section: string): string;
}

function requireTable(value: unknown, description: string): SettingsTable {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as SettingsTable;
  throw new UnsupportedConfigError(`has ${description} that is not an object`);
}

function splitSettings(
  format: SettingsFormat,
  text: string,
  section: string,
): { entry: SettingsTable | undefined; others: unknown } {
  const { [section]: servers = {}, ...settings } = requireTable(format.parseText(text), 'a top level');
  const { [SERVER_NAME]: entry, ...otherServers } = requireTable(servers, `a "${section}"`);
  return {
    entry: entry === undefined ? entry : { ...requireTable(entry, `a "${SERVER_NAME}"`) },
    others: [settings, otherServers],
  };
}

export const findServerEntry = (format: SettingsFormat, text: string, section: string): SettingsTable | undefined =>
  splitSettings(format, text, section).entry;

/**
 * Sets `keys` in the lookglass entry, or removes the entry if `keys` is undefined. Parses the result again, and throws
 * if any other value changed.
 */
export function setServerEntry(
  format: SettingsFormat,
  text: string,
  section: string,
  keys: ServerEntry | undefined,
): string {
  const before = splitSettings(format, text, section);
  const expected = { others: before.others, entry: keys && { ...before.entry, ...keys } };
  if (isDeepStrictEqual(before, expected)) return text;
  try {
    const result = keys ? format.setEntry(text, section, keys) : format.removeEntry(text, section);
    if (isDeepStrictEqual(splitSettings(format, result, section), expected)) return result;
  } catch (error) {
    if (!(error instanceof UnsupportedConfigError)) throw error;
  }
  const manualStep = keys
    ? `Add this server named "${SERVER_NAME}" manually: ${JSON.stringify(keys)}`
    : `Remove "${SERVER_NAME}" manually`;
  throw new UnsupportedConfigError(`has "${section}" in a form that cannot be edited safely. ${manualStep}`);
}

export const detectLineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

export const spliceText = (text: string, start: number, end: number, inserted = ''): string =>
  text.slice(0, start) + inserted + text.slice(end);
