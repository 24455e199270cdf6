// Reads values from manifests and configuration files, whose shape is not guaranteed.
import { isRecord } from '../config/fields.ts';

export function getValue(root: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

export function getString(root: unknown, ...keys: string[]): string | undefined {
  const value = getValue(root, ...keys);
  return typeof value === 'string' && value ? value : undefined;
}

export function getEntries(root: unknown, ...keys: string[]): [string, unknown][] {
  const value = getValue(root, ...keys);
  return isRecord(value) ? Object.entries(value) : [];
}

export function getItems(root: unknown, ...keys: string[]): unknown[] {
  const value = getValue(root, ...keys);
  return Array.isArray(value) ? value : [];
}

/** Returns undefined if `text` is missing or `parse` throws. */
export function parseOptional(text: string | undefined, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}
