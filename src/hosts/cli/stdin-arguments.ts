import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Fields, isRecord, parseFields, toSnakeCase } from '../../config/fields.ts';
import { UsageError } from '../../core/result.ts';
import { readToolArgument } from './terminal.ts';

function parseJsonObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch (error) {
    if (text.trim()) throw new UsageError(`stdin is not valid JSON. ${(error as Error).message.replace(/\s+/g, ' ')}.`);
    return undefined;
  }
}

/** Reads and validates a tool's arguments from a JSON object on stdin. `flags` supplies the keys that it omits. */
export async function readStdinArguments(
  fields: Fields,
  flags: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const stdinValues = parseJsonObject(legacyHookDecode(await readToolArgument('-')));
  if (!stdinValues)
    throw new UsageError(`stdin must contain one JSON object, such as {"${Object.keys(fields)[0]}": "..."}.`);
  const changedFields = Object.entries(fields).filter(([name, field]) => flags[name] !== field.default);
  const fromFlags = Object.fromEntries(changedFields.map(([name]) => [toSnakeCase(name), flags[name]]));
  return parseFields(fields, { ...fromFlags, ...stdinValues }, toSnakeCase);
}
