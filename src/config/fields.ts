import { closest, distance } from 'fastest-levenshtein';
import { UsageError } from '../core/result.ts';

export type JsonSchema = Record<string, unknown>;

/** The definition of one tool parameter or setting. Validation, flags, variables, schemas and docs derive from it. */
export interface Field<T = unknown> {
  description: string;
  schema: JsonSchema;
  /** Describes a valid value. It completes the sentence "NAME must be …". */
  expectedFormat: string;
  /** Returns undefined for an invalid value. It must accept a string, since flags and variables are strings. */
  parseValue(value: unknown): T | undefined;
  default?: T;
  isRequired?: boolean;
  /** The value never appears in output, logs or error messages. */
  isSecret?: boolean;
  /** A second name: a one-letter flag, or a spelling that callers often use. */
  alias?: string;
  /** Omitted from the schemas that models receive. */
  isHiddenFromModels?: boolean;
}

export type Fields = Record<string, Field>;
export type FieldValues<F extends Fields> = {
  [K in keyof F]: F[K] extends Field<infer T>
    ? F[K] extends { default: unknown } | { isRequired: true }
      ? T
      : T | undefined
    : never;
};

export function defineString(description: string, maxChars = Number.POSITIVE_INFINITY): Field<string> {
  const limitText = Number.isFinite(maxChars) ? ` of at most ${maxChars} characters` : '';
  return {
    description,
    schema: { type: 'string' },
    expectedFormat: `non-empty text${limitText}`,
    parseValue: (value) =>
      typeof value === 'string' && /[^\s\p{Cc}]/u.test(value) && value.length <= maxChars ? value.trim() : undefined,
  };
}

/** @param normalizeText Returns the canonical form of a string, or undefined if the string is invalid. */
export function defineFormattedString(
  description: string,
  expectedFormat: string,
  normalizeText: (text: string) => string | undefined,
): Field<string> {
  const parseValue = (value: unknown): string | undefined =>
    typeof value === 'string' || value instanceof URL ? normalizeText(`${value}`.trim()) : undefined;
  return { description, schema: { type: 'string' }, expectedFormat, parseValue };
}

export function defineInteger(description: string, minimum: number, maximum?: number): Field<number> {
  return {
    description,
    schema: { type: 'integer', minimum, maximum },
    expectedFormat: maximum ? `an integer from ${minimum} to ${maximum}` : `an integer of at least ${minimum}`,
    parseValue(value) {
      const integer = typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
      if (typeof integer !== 'number' || !Number.isSafeInteger(integer)) return undefined;
      return integer >= minimum && integer <= (maximum ?? integer) ? integer : undefined;
    },
  };
}

export function defineBoolean(description: string, defaultValue = false): Field<boolean> & { default: boolean } {
  return {
    description,
    schema: { type: 'boolean' },
    expectedFormat: 'true or false',
    default: defaultValue,
    parseValue(value) {
      const text = typeof value === 'object' ? '' : String(value).trim();
      if (/^(true|1|yes|on)$/i.test(text)) return true;
      return /^(false|0|no|off)$/i.test(text) ? false : undefined;
    },
  };
}

export function defineEnum<const T extends string>(description: string, members: readonly T[]): Field<T> {
  return {
    description,
    schema: { type: 'string', enum: members },
    expectedFormat: `one of ${members.join(', ')}`,
    parseValue: (value) => members.find((member) => typeof value === 'string' && member === value.trim().toLowerCase()),
  };
}

/** A string value is either a JSON array or items delimited by `separator`. */
export function defineList<T>(description: string, itemField: Field<T>, separator: RegExp = /[\s,]+/): Field<T[]> {
  const splitItems = (text: string): unknown => {
    if (!/^\s*\[\s*["\]]/.test(text)) return text.split(separator).filter(Boolean);
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  };
  return {
    description,
    schema: { type: 'array', items: itemField.schema },
    expectedFormat: `a list, each item ${itemField.expectedFormat}`,
    parseValue(value) {
      const rawItems = typeof value === 'string' ? splitItems(value) : value;
      if (!Array.isArray(rawItems)) return undefined;
      const items = rawItems.map((rawItem) => itemField.parseValue(rawItem));
      return items.every((item): item is T => item !== undefined) ? items : undefined;
    },
  };
}

const getTypeTag = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** False for a Map or a promise, whose content `Object.entries` would silently ignore. */
export const isRecord = (value: unknown): value is Record<string, unknown> => getTypeTag(value) === 'Object';

/** Formats a value as JSON if JSON represents it faithfully, and otherwise names its type. */
function formatValue(value: unknown): string {
  if (typeof value === 'number') return `${value}`;
  try {
    if (/^(String|Boolean|Array|Object|URL)$/.test(getTypeTag(value))) return JSON.stringify(value);
  } catch {
    // The value is circular, contains a BigInt or is nested too deeply.
  }
  return `a value of type ${getTypeTag(value)}`;
}

const truncateValue = (text: string): string => (text.length > 60 ? `${text.slice(0, 50)}…` : text);

/**
 * Throws a `UsageError` for an invalid value.
 * @param label For the error message: the name as the user wrote it, and its origin.
 */
export function parseField<T>(field: Field<T>, rawValue: unknown, label: string): T {
  const value = field.parseValue(rawValue);
  if (value !== undefined) return value;
  const valueText = formatValue(rawValue);
  // Matches user:password@host, ?token=… and the host:port:user:password format of proxy lists.
  const mayContainSecret = field.isSecret || /@|\?\w+=|:\d+:/.test(valueText);
  const actualText = mayContainSecret ? '' : `, not ${truncateValue(valueText)}`;
  throw new UsageError(`${label} must be ${field.expectedFormat}${actualText}.`);
}

/** Returns " Did you mean X?", or an empty string if no known name is similar. */
export function suggestName(unknownName: string, knownNames: string[]): string {
  if (knownNames.length === 0 || unknownName.length > 100) return '';
  const completion = unknownName.length > 3 ? knownNames.find((name) => name.startsWith(unknownName)) : undefined;
  const closestName = completion ?? closest(unknownName, knownNames);
  const maxEditDistance = Math.min(unknownName.length - 1, Math.max(2, unknownName.length / 2.5));
  const isSimilar = completion || distance(unknownName.toLowerCase(), closestName.toLowerCase()) <= maxEditDistance;
  return isSimilar ? ` Did you mean ${closestName}?` : '';
}

/** A server converts the name of every setting and parameter for each call. */
const SNAKE_CASE_NAMES = new Map<string, string>();

/** @param name The name of a field. It is cached, so it must not come from input. */
export const toSnakeCase = (name: string): string =>
  SNAKE_CASE_NAMES.getOrInsertComputed(name, () => name.replace(/[A-Z]/g, '_$&').replaceAll('.', '_').toLowerCase());
export const toKebabCase = (name: string): string => toSnakeCase(name).replaceAll('_', '-');

/**
 * Validates `input` and applies defaults. A null value counts as omitted. Throws a `UsageError` for invalid input.
 * @param toInputKey Maps a field's name to its key in `input`, such as `maxResults` to `max_results`.
 */
export function parseFields<F extends Fields>(
  fields: F,
  input: Record<string, unknown>,
  toInputKey: (name: string) => string = (name) => name,
): FieldValues<F> {
  const values: Record<string, unknown> = {};
  const inputKeys = Object.keys(fields).map(toInputKey);
  const aliases = Object.values(fields).map((field) => field.alias);
  const unknownKey = Object.keys(input).find((key) => !inputKeys.includes(key) && !aliases.includes(key));
  if (unknownKey !== undefined) {
    const hint = suggestName(unknownKey, inputKeys) || ` The options are ${inputKeys.join(', ')}.`;
    throw new UsageError(`Unknown option ${truncateValue(JSON.stringify(unknownKey))}.${hint}`);
  }
  for (const [index, [name, field]] of Object.entries(fields).entries()) {
    const inputKey = inputKeys[index] as string;
    const rawValue = input[inputKey] ?? input[field.alias ?? ''];
    // Some models send every optional parameter, with an empty string for those that they do not use.
    const isOmitted = rawValue === undefined || rawValue === null || (rawValue === '' && !field.isRequired);
    if (isOmitted && field.isRequired) throw new UsageError(`${name} is missing.`);
    values[name] = isOmitted ? field.default : parseField(field, rawValue, field.isRequired ? name : inputKey);
  }
  return values as FieldValues<F>;
}
