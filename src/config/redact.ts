import type { Field } from './fields.ts';
import type { OriginHeaders } from './headers-field.ts';
import { SETTINGS, type SettingKey } from './settings.ts';

const MASK = '********';

export const redactUrlCredentials = (text: string): string =>
  text
    .replace(/:\/\/[^/?#]*@/, `://${MASK}@`)
    .replace(/([?&][\w-]*(?:key|token|secret|password)=)[^&]+/gi, `$1${MASK}`);

/** Masks no shell metacharacters: the user reviews a command before trusting it, so the mask must not hide code. */
const redactCommandArgument = (argument: string): string => argument.replace(/:\/\/[\w%.~+:-]+@/g, `://${MASK}@`);

const mapValues = <T, U>(record: Record<string, T>, mapValue: (value: T) => U): Record<string, U> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, mapValue(value)]));

/** Masks keys, tokens and URL credentials in a setting's value. Returns null for an unset value. */
export function redactSetting(key: SettingKey, value: unknown): unknown {
  if (value === undefined) return null;
  // The user must see where each header goes, before trusting a project's file.
  if (key === 'headers') return mapValues(value as OriginHeaders, (headers) => mapValues(headers, () => MASK));
  if ((SETTINGS[key] as Field).isSecret) return MASK;
  if (key === 'custom.command') return (value as string[]).map(redactCommandArgument);
  if (Array.isArray(value)) return value.map((item) => redactSetting(key, item));
  return typeof value === 'string' ? redactUrlCredentials(value) : value;
}

/** Formats the redacted value as one line of JSON. Characters that could hide or reorder text are escaped. */
export function formatSetting(key: SettingKey, value: unknown): string {
  const escapeCharacter = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(redactSetting(key, value)).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escapeCharacter);
}
