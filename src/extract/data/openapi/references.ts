import { parsePointer, resolvePointer } from '../json-pointer.ts';
import { type DataObject, toObject } from '../parse-data.ts';

const MAX_CHAIN_LENGTH = 20;

export interface Resolved {
  fields: DataObject;
  /** The last segment of the first reference, such as `Pet`. */
  name?: string | undefined;
  /** The object that the reference leads to, whose identity reveals a cycle. */
  target: DataObject;
  /** A reference to another document, or to nothing. It is never fetched. */
  unresolvedReference?: string;
}

/** Follows `$ref` within the document `root`. Keys next to a `$ref` override those of its target. */
export function resolveReference(root: DataObject, value: unknown): Resolved {
  let target = toObject(value);
  let fields = target;
  let name: string | undefined;
  for (let length = 0; typeof fields.$ref === 'string'; length++) {
    const { $ref: reference, ...overrides } = fields;
    const tokens =
      reference.startsWith('#/') && length < MAX_CHAIN_LENGTH ? parsePointer(reference.slice(1)) : undefined;
    const resolved = tokens && resolvePointer(root, tokens);
    if (resolved === undefined) return { fields: overrides, target, unresolvedReference: reference };
    name ??= tokens?.at(-1);
    target = toObject(resolved);
    fields = { ...target, ...overrides };
  }
  return { fields, name, target };
}
