import { unescape as percentDecode } from 'node:querystring';
import { createFailure, type Result } from '../../core/result.ts';
import { createExtracted } from '../create-extracted.ts';
import type { ConvertOptions, Extracted } from '../types.ts';
import { detectSyntax, formatData, parseData, toObject } from './parse-data.ts';

/** A site reader returns a file as one code block. */
const FENCED_DATA = /^(`{3,})(?:json|ya?ml)\n(.*)\n\1$/s;

/** @param pointer A JSON Pointer in its URI fragment form (RFC 6901), without `#`. */
export const parsePointer = (pointer: string): string[] =>
  percentDecode(pointer)
    .split('/')
    .slice(1)
    .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));

/** Returns undefined if there is no value at `tokens`. */
export function resolvePointer(root: unknown, tokens: string[]): unknown {
  return tokens.reduce((value: unknown, token) => {
    if (Array.isArray(value)) return /^(?:0|[1-9]\d*)$/.test(token) ? value[Number(token)] : undefined;
    return Object.hasOwn(toObject(value), token) ? toObject(value)[token] : undefined;
  }, root);
}

/** Returns the value that the fragment points to, or undefined if `source` is neither JSON nor YAML. */
export function selectPointer(
  source: string,
  { fragment = '', contentType = '', fileName = '' }: ConvertOptions,
): Result<Extracted> | undefined {
  const text = FENCED_DATA.exec(source)?.[2] ?? source;
  const syntax = detectSyntax(text);
  // Prose can be valid YAML, and its fragment is then a client-side route.
  const isDeclaredData = /json|yaml/i.test(contentType) || /\.(?:json|ya?ml)$/i.test(fileName);
  const parsed = parseData(text, syntax);
  if (!parsed.ok) return isDeclaredData ? parsed : undefined;
  const tokens = parsePointer(fragment);
  const value = resolvePointer(parsed.value, tokens);
  if (value !== undefined) return createExtracted(formatData(value, syntax), { section: fragment });
  if (!isDeclaredData && syntax === 'yaml') return undefined;
  const index = tokens.findIndex((_, index) => resolvePointer(parsed.value, tokens.slice(0, index + 1)) === undefined);
  const message = `The JSON Pointer selects nothing: its segment ${index + 1} of ${tokens.length} does not exist.`;
  return createFailure('not_found', message, 'Shorten the #fragment. In a key, write / as ~1 and ~ as ~0.');
}
