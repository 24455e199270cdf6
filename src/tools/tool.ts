import { defineBoolean, type Fields, type FieldValues, type JsonSchema, toSnakeCase } from '../config/fields.ts';
import { defineDurationMs } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import type { Status } from '../core/result.ts';
import type { HostLimit } from '../fetch/view.ts';
import type { Runtime } from '../runtime.ts';

/** Formats an argument in the syntax of the caller's interface, such as `page: 2` or `--page 2`. */
export type ArgumentFormatter = (name: string, value: string | number | boolean) => string;

export const formatToolArgument: ArgumentFormatter = (name, value) => `${toSnakeCase(name)}: ${JSON.stringify(value)}`;

/** Returns `computeText()`, or its earlier result for the same `key` and `input`, which together must determine it. */
export type TextMemoizer = (key: string, input: string, computeText: () => string) => string;

/** The definition of a tool. Library options, flags, schemas, help and the reference docs derive from it. */
export interface Tool<F extends Fields = Fields, R extends { status: Status } = { status: Status }> {
  name: string;
  /** The name of the CLI command and of the library method. */
  command: string;
  title: string;
  description: string;
  /** Keys are camelCase. The first field is required, and is positional in the CLI and the library. */
  fields: F;
  /** Example arguments of the CLI command. */
  examples: string[];
  /** Whether the tool accesses the web (MCP's `openWorldHint`). */
  isOpenWorld: boolean;
  /** @internal Omitted from the published types, which would otherwise include every part of the `Runtime`. */
  run(input: FieldValues<F>, runtime: Runtime, call: CallContext, hostLimit?: HostLimit): Promise<R>;
  /** Formats the result as text for a model or a terminal. */
  formatResult(result: R, formatArgument: ArgumentFormatter, memoizeText?: TextMemoizer): string;
}

export const COMMON_FIELDS = {
  noCache: defineBoolean('Skip the cache.'),
  timeout: { ...defineDurationMs('Timeout of the whole call, in milliseconds.'), isHiddenFromModels: true },
};

const modelVisibleFields = new WeakMap<Fields, Fields>();

export const getModelVisibleFields = ({ fields }: Tool): Fields =>
  modelVisibleFields.getOrInsertComputed(fields, () =>
    Object.fromEntries(Object.entries(fields).filter(([, field]) => !field.isHiddenFromModels)),
  );

/** Builds the JSON Schema that a model receives. */
export function buildInputSchema(tool: Tool): JsonSchema & { type: 'object' } {
  const fields = Object.entries(getModelVisibleFields(tool));
  const properties = fields.map(([name, field]) => [
    toSnakeCase(name),
    { ...field.schema, description: field.description, ...(field.default ? { default: field.default } : {}) },
  ]);
  const required = fields.filter(([, field]) => field.isRequired).map(([name]) => toSnakeCase(name));
  return { type: 'object', properties: Object.fromEntries(properties), required };
}
