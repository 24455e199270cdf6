import {
  CORE_SCHEMA,
  defineMappingTag,
  defineScalarTag,
  dump,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mapTag,
  mergeTag,
  YAMLException,
} from 'js-yaml';
import { isRecord } from '../../config/fields.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';

export type DataObject = Record<string, unknown>;
export type DataSyntax = 'json' | 'yaml';

/** Aliases may add this many values to those that the text has room for. */
const MAX_ALIASED_VALUES = 1_000_000;
const MAX_DEPTH = 500;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
/** Matches every text that has a number which a JavaScript number would print differently. */
const INEXACT_NUMBER = /[:,[]\s*-?(?:\d{16}|\d+\.(?:\d*0\b|\d{15}|0{6})|[\d.]+[eE])/;

const isExactNumber = (value: unknown): value is { rawJSON: string } => JSON.isRawJSON(value);
/** Keeps `1.10` and `9223372036854775807` as they are written. */
const parseExactNumber = (source: string): unknown =>
  `${Number(source)}` === source ? Number(source) : JSON.rawJSON(source);

export const toObject = (value: unknown): DataObject => (isRecord(value) && !isExactNumber(value) ? value : {});
export const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
/** Returns '' for null and for a collection. */
export const toText = (value: unknown): string =>
  isExactNumber(value) ? value.rawJSON : typeof value === 'object' ? '' : `${value ?? ''}`;

const isExactInteger = (value: unknown): boolean => isExactNumber(value) && /^-?\d+$/.test(value.rawJSON);
const toKey = (key: unknown): unknown => (isExactNumber(key) ? key.rawJSON : key);
const YAML_SCHEMA = CORE_SCHEMA.withTags(
  mergeTag,
  defineScalarTag(floatCoreTag.tagName, {
    implicit: true,
    resolve: (source, isExplicit, tagName) =>
      JSON_NUMBER.test(source) ? parseExactNumber(source) : floatCoreTag.resolve(source, isExplicit, tagName),
    identify: (value) => (isExactNumber(value) ? !isExactInteger(value) : floatCoreTag.identify(value)),
    represent: (value) => (isExactNumber(value) ? value.rawJSON : floatCoreTag.represent(value)),
  }),
  defineScalarTag(intCoreTag.tagName, {
    ...intCoreTag,
    resolve: (source, isExplicit, tagName) =>
      /^-?[1-9]\d*$/.test(source) ? parseExactNumber(source) : intCoreTag.resolve(source, isExplicit, tagName),
    identify: (value) => isExactInteger(value) || intCoreTag.identify(value),
    represent: toText,
  }),
  defineMappingTag<DataObject>(mapTag.tagName, {
    create: mapTag.create,
    keys: mapTag.keys,
    get: mapTag.get,
    represent: mapTag.represent,
    addPair: (carrier, key, value) => mapTag.addPair(carrier, toKey(key), value),
    has: (carrier, key) => mapTag.has(carrier, toKey(key)),
    identify: (value) => !isExactNumber(value) && mapTag.identify(value),
  }),
);

/** Returns the size of `value` with its aliases expanded, in linear time. It is infinite for a cycle. */
function measureExpandedSize(value: unknown, sizes: Map<object, number>, depth = 0): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? 1 + value.length / 100 : 1;
  const knownSize = sizes.get(value) ?? (depth > MAX_DEPTH ? Infinity : undefined);
  if (knownSize !== undefined) return knownSize;
  sizes.set(value, Infinity);
  const size = Object.values(value).reduce((sum: number, item) => sum + measureExpandedSize(item, sizes, depth + 1), 1);
  sizes.set(value, size);
  return size;
}

/** Removes the comments and trailing commas of configuration files, and quotes the `NaN` that Python writes. */
const normalizeJson = (text: string): string =>
  text
    .replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|-?Infinity|NaN/g, (token) =>
      token.startsWith('"') ? token : token.startsWith('/') ? '' : `"${token}"`,
    )
    .replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|,(?=\s*[}\]])/g, '$1');

function parseJson(text: string): unknown {
  try {
    return parseStrictJson(text);
  } catch {
    return parseStrictJson(normalizeJson(text));
  }
}

function parseStrictJson(text: string): unknown {
  if (!INEXACT_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source ? parseExactNumber(context.source) : value,
  );
}

export const detectSyntax = (text: string): DataSyntax => (/^\s*(?:[[{]|\/[/*])/.test(text) ? 'json' : 'yaml');

/** Fails with `bad_reply` for a syntax error, and with `too_large` for an alias bomb. A YAML stream gives an array. */
export function parseData(text: string, syntax: DataSyntax): Result<unknown> {
  try {
    if (syntax === 'json') return createSuccess(parseJson(text));
    const documents = loadAll(text, { schema: YAML_SCHEMA, json: true, maxTotalMergeKeys: MAX_ALIASED_VALUES });
    if (measureExpandedSize(documents, new Map()) > text.length + MAX_ALIASED_VALUES)
      return createFailure('too_large', `The YAML aliases expand to more than ${MAX_ALIASED_VALUES} values.`);
    return createSuccess(documents.length === 1 ? documents[0] : documents);
  } catch (error) {
    const line = error instanceof YAMLException && error.mark ? ` at line ${error.mark.line + 1}` : '';
    const message = `The ${syntax.toUpperCase()} document is truncated or has a syntax error${line}.`;
    return createFailure('bad_reply', message, 'Look for another copy of it.');
  }
}

export const formatData = (value: unknown, syntax: DataSyntax): string =>
  syntax === 'json'
    ? JSON.stringify(value, null, 2)
    : dump(value, { schema: YAML_SCHEMA, noRefs: true, lineWidth: -1 }).trimEnd();
