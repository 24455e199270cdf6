import { formatCodeSpan } from '../../html/markdown/escape.ts';
import { type DataObject, toArray, toObject, toText } from '../parse-data.ts';
import { resolveReference } from './references.ts';

/** Named schemas are expanded to the greatest of these depths that fits in `MAX_LINES`. */
const REFERENCE_DEPTHS = [6, 3, 2];
const MAX_LINES = 80;
/** The limit at the smallest depth, which only inline schemas can reach. */
const MAX_INLINE_LINES = 5000;
const MAX_MERGE_DEPTH = 100;
const FLAGS = ['nullable', 'readOnly', 'writeOnly', 'deprecated', 'uniqueItems'];
const CONSTRAINTS = [
  ...['const', 'default', 'minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf', 'minLength'],
  ...['maxLength', 'pattern', 'minItems', 'maxItems', 'minProperties', 'maxProperties', 'collectionFormat', 'example'],
];
const ALTERNATIVES = { oneOf: 'one of', anyOf: 'any of', prefixItems: 'item' };
const SUBSCHEMAS = ['additionalProperties', 'not', 'if', 'then', 'else'];

export const toSingleLine = (value: unknown): string => toText(value).replace(/\s+/g, ' ').trim();
const formatValue = (value: unknown): string =>
  formatCodeSpan(typeof value === 'string' && /^\S(?:.*\S)?$/.test(value) ? value : JSON.stringify(value));

function listFacts(fields: DataObject): unknown[] {
  const discriminator = toObject(fields.discriminator).propertyName ?? fields.discriminator;
  return [
    toSingleLine(fields.format),
    ...FLAGS.filter((flag) => fields[flag] === true),
    Array.isArray(fields.enum) && `one of ${fields.enum.map(formatValue).join(', ')}`,
    ...CONSTRAINTS.filter((key) => fields[key] !== undefined).map((key) => `${key} ${formatValue(fields[key])}`),
    Array.isArray(fields.examples) && `examples ${fields.examples.map(formatValue).join(', ')}`,
    fields.additionalProperties === false && 'no other keys',
    typeof discriminator === 'string' && `discriminator ${formatValue(discriminator)}`,
  ].filter(Boolean);
}

/** One value of a request or a response: a parameter, a property or a body. */
export interface SchemaItem {
  label: string;
  schema: unknown;
  /** Facts that the item's parent states, such as `required`. */
  traits?: unknown[];
  description?: unknown;
}

interface MergedSchema {
  fields: DataObject;
  /** For an array: the keywords of its innermost items, whose properties are listed as those of the array. */
  itemFields?: DataObject | undefined;
  typeName: string;
  /** Computed on first use. */
  children?: SchemaItem[];
  /** The named schema, if the value is a reference or an array of one. */
  target?: DataObject | undefined;
}

function listSchemaChildren(fields: DataObject): SchemaItem[] {
  const required = new Set(toArray(fields.required));
  return [
    ...Object.entries(toObject(fields.properties)).map(([key, schema]) => ({
      label: formatValue(key),
      schema,
      traits: [required.has(key) && 'required'],
    })),
    ...Object.entries(toObject(fields.patternProperties)).map(([key, schema]) => ({
      label: `key matching ${formatValue(key)}`,
      schema,
    })),
    ...Object.entries(ALTERNATIVES).flatMap(([key, label]) =>
      toArray(fields[key]).map((schema) => ({ label, schema })),
    ),
    ...SUBSCHEMAS.map((key) => ({
      label: key === 'additionalProperties' ? 'any other key' : key,
      schema: fields[key],
    })).filter(({ schema }) => Object.keys(toObject(schema)).length > 0),
  ];
}

/** Resolves `schema`, and merges its `allOf` members into it. */
function computeMergedSchema(root: DataObject, schema: unknown, ancestors: DataObject[]): MergedSchema {
  const { fields: own, name, target, unresolvedReference } = resolveReference(root, schema);
  if (unresolvedReference) return { fields: own, typeName: `unresolved reference ${formatValue(unresolvedReference)}` };
  if (ancestors.includes(target) || ancestors.length > MAX_MERGE_DEPTH) return { fields: {}, typeName: name ?? '' };
  const mergeChild = (child: unknown): MergedSchema => mergeSchema(root, child, [...ancestors, target]);
  const members = toArray(own.allOf).map(mergeChild);
  const items = own.items === undefined ? undefined : mergeChild(own.items);
  const parts = [...members.map((member) => member.fields), own];
  const fields: DataObject = Object.assign({}, ...parts, {
    properties: Object.assign({}, ...parts.map((part) => toObject(part.properties))),
    required: [...new Set(parts.flatMap((part) => toArray(part.required)))],
  });
  // A named schema shows the properties of its members, so their names would add nothing.
  const isShown = (member: MergedSchema): boolean => member.typeName !== 'object' && !(name && member.target);
  const memberNames = [...new Set(members.filter(isShown).map((member) => member.typeName))].filter(Boolean);
  const types = [fields.type ?? (own.properties && 'object')].flat().filter((type) => type !== undefined);
  const formatType = (type: unknown): string =>
    type === 'array' && items?.typeName ? `array of ${items.typeName}` : `${type}`;
  const type =
    memberNames.join(' and ') || (items && types.length === 0 ? ['array'] : types).map(formatType).join(' or ');
  const typeName = name ? `${name}${type && type !== 'object' ? ` (${type})` : ''}` : type;
  const itemFields = items
    ? (items.itemFields ?? items.fields)
    : members.find((member) => member.itemFields)?.itemFields;
  const isWrapper = members.length === 1 && !own.properties;
  return {
    fields,
    itemFields,
    typeName,
    target: name ? target : (items?.target ?? (isWrapper ? members[0]?.target : undefined)),
  };
}

/** Without the cache, nested `allOf` members would take exponential time. */
const MERGED_SCHEMAS = new WeakMap<DataObject, MergedSchema>();
const mergeSchema = (root: DataObject, schema: unknown, ancestors: DataObject[] = []): MergedSchema =>
  MERGED_SCHEMAS.getOrInsertComputed(toObject(schema), () => computeMergedSchema(root, schema, ancestors));

/** Writes a schema as a nested list, with a line for each property. */
class SchemaWriter {
  readonly lines: string[] = [];
  readonly #root: DataObject;
  readonly #maxLines: number;
  /** A named schema is expanded once, which also ends a cycle. */
  readonly expandedSchemas: Set<DataObject>;

  constructor(root: DataObject, expandedSchemas: Set<DataObject>, maxLines: number) {
    this.#root = root;
    this.expandedSchemas = new Set(expandedSchemas);
    this.#maxLines = maxLines;
  }

  writeItem({ label, schema, traits = [], description }: SchemaItem, indent: string, remainingDepth: number): void {
    if (this.lines.length > this.#maxLines) return;
    const merged = mergeSchema(this.#root, schema);
    const { fields, itemFields, typeName, target } = merged;
    merged.children ??= listSchemaChildren(itemFields ?? fields);
    const { children } = merged;
    const isCollapsed = target && children.length > 0 && (this.expandedSchemas.has(target) || remainingDepth === 0);
    const itemFacts = itemFields && !isCollapsed ? listFacts(itemFields).join(', ') : '';
    const facts = [
      typeName,
      ...traits,
      ...(isCollapsed ? FLAGS.filter((flag) => fields[flag] === true) : listFacts(fields)),
      itemFacts && `each item: ${itemFacts}`,
    ].filter(Boolean);
    const descriptions = new Set(
      [description, fields.description ?? (target ? undefined : itemFields?.description)]
        .map(toSingleLine)
        .filter(Boolean),
    );
    const text = [facts.join(', '), [...descriptions].join(' ')].filter(Boolean).join('. ');
    this.lines.push(`${indent}- ${label}${text && `: ${text}`}`);
    if (isCollapsed) return;
    if (target) this.expandedSchemas.add(target);
    for (const child of children) this.writeItem(child, `${indent}  `, remainingDepth - (target ? 1 : 0));
  }
}

/**
 * Formats `item` as a list item with its properties nested in it. A schema that is not expanded is shown by its name.
 * @param expandedSchemas The named schemas that the section already shows. Receives those that this call expands.
 */
export function formatSchemaItem(
  root: DataObject,
  item: SchemaItem,
  expandedSchemas: Set<DataObject>,
  indent = '',
  depths = REFERENCE_DEPTHS,
): string {
  const [depth = 1, ...smallerDepths] = depths;
  const maxLines = depth > 1 ? MAX_LINES : MAX_INLINE_LINES;
  const writer = new SchemaWriter(root, expandedSchemas, maxLines);
  writer.writeItem(item, indent, depth);
  const isTruncated = writer.lines.length > maxLines;
  if (depth > 1 && isTruncated) return formatSchemaItem(root, item, expandedSchemas, indent, smallerDepths);
  for (const schema of writer.expandedSchemas) expandedSchemas.add(schema);
  if (isTruncated) writer.lines.push(`${indent}  - More properties are in the source, which view "whole" returns.`);
  return writer.lines.join('\n');
}
