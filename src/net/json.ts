import * as v from 'valibot';

/** A string that defaults to '' when it is missing, null or of another type. */
export const OptionalStringSchema = v.fallback(v.string(), '');

/** Drops invalid items, but fails if every item is invalid: that must not be reported as an empty result. */
export function createLenientArraySchema<S extends v.GenericSchema>(
  itemSchema: S,
): v.GenericSchema<unknown[], v.InferOutput<S>[]> {
  return v.pipe(
    v.array(v.fallback(v.nullable(itemSchema), null)),
    v.check((items) => items.length === 0 || items.some((item) => item !== null)),
    v.transform((items) => items.filter((item) => item !== null)),
  );
}

/** Returns undefined unless `body` is JSON that matches `schema`. */
export function parseJsonBody<S extends v.GenericSchema>(
  schema: S,
  body: Buffer | string,
): v.InferOutput<S> | undefined {
  const text = typeof body === 'string' ? body : new TextDecoder().decode(body);
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  return result.success ? result.output : undefined;
}
