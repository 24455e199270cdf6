import { parseArgs } from 'node:util';
import {
  type Field,
  type Fields,
  type FieldValues,
  parseFields,
  suggestName,
  toKebabCase,
} from '../../config/fields.ts';
import { UsageError } from '../../core/result.ts';

export const formatFlagName = (name: string): string => `--${toKebabCase(name)}`;
export const isBooleanFlag = (field: Field): boolean => field.schema.type === 'boolean';
export const getShortFlag = ({ alias }: Field): string | undefined => (alias?.length === 1 ? alias : undefined);

/** Splits `args` into operands and validated flags. A list flag or the headers flag may be repeated. */
export function parseCommandLine<F extends Fields>(
  args: string[],
  fields: F,
): { operands: string[]; flags: FieldValues<F> } {
  const fieldsByFlag = new Map(Object.entries(fields).map(([name, field]) => [toKebabCase(name), field]));
  const options = [...fieldsByFlag].map(([name, field]) => [
    name,
    { type: isBooleanFlag(field) ? 'boolean' : 'string', ...(getShortFlag(field) && { short: getShortFlag(field) }) },
  ]);
  const { tokens } = parseArgs({ args, options: Object.fromEntries(options), strict: false, tokens: true });
  const rawValues: Record<string, unknown> = {};
  const operands: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') operands.push(token.value);
    if (token.kind !== 'option') continue;
    const field = fieldsByFlag.get(token.name);
    if (!field) {
      const hint = suggestName(token.rawName, Object.keys(fields).map(formatFlagName));
      throw new UsageError(
        `Unknown flag ${token.rawName}.${hint || ' --help lists the flags; text that starts with a dash goes after --.'}`,
      );
    }
    if (!token.value && !isBooleanFlag(field))
      throw new UsageError(`${token.rawName} needs a value: ${field.expectedFormat}.`);
    const flag = `--${token.name}`;
    const previous = rawValues[flag] as string[] | undefined;
    if (field.schema.type === 'object') rawValues[flag] = [...(previous ?? []), token.value];
    else if (field.schema.type === 'array') rawValues[flag] = previous ? `${previous},${token.value}` : token.value;
    else if (previous && field.schema.type === 'string' && !field.schema.enum)
      throw new UsageError(`${flag} is given twice, and takes one value.`);
    else rawValues[flag] = token.value ?? true;
  }
  return { operands, flags: parseFields(fields, rawValues, formatFlagName) };
}

export function assertMaxOperands(count: number, operands: string[], hint = ''): void {
  if (operands.length > count)
    throw new UsageError(`Unexpected argument ${JSON.stringify(operands[count])}. ${hint}`.trimEnd());
}
