import { defineFormattedString, defineString, type Fields, parseFields } from '../config/fields.ts';
import { UsageError } from '../core/result.ts';
import type { Runtime } from '../runtime.ts';
import { computeSourceId, hashToSourceId } from '../store/source-repository.ts';
import { USER_SOURCE_ID } from './answer/citation-syntax.ts';
import type { UserSource } from './types.ts';

const USER_SOURCE_FIELDS = {
  id: defineFormattedString('', 'up to 64 letters, digits and _ - . : /', (id) =>
    USER_SOURCE_ID.test(id) && !/[.:]$/.test(id) ? id : undefined,
  ),
  url: defineFormattedString('', 'an http(s) URL', (url) =>
    /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).href : undefined,
  ),
  title: defineString(''),
  published: defineString(''),
  text: defineString('', 10_000_000),
  fields: {
    description: '',
    schema: {},
    expectedFormat: 'an object',
    parseValue: (value: unknown) => (typeof value === 'object' ? (value as object) : undefined),
  },
} satisfies Fields;

function formatFieldLines(value: unknown, name: string): string[] {
  if (value === null || value === undefined) return [];
  if (value instanceof Date) return [`${name}: ${value.toISOString()}`];
  if (typeof value !== 'object') return [`${name}: ${value}`];
  return Object.entries(value).flatMap(([key, fieldValue]) =>
    formatFieldLines(fieldValue, Array.isArray(value) ? name : `${name} ${key}`.trim()),
  );
}

/** Stores a user-supplied source and returns its id. Rejects if the store write fails. */
export async function addSource({ sources }: Runtime, source: UserSource): Promise<string> {
  const {
    id: requestedId,
    url = null,
    title = null,
    published = null,
    text: prose,
    fields,
  } = parseFields(USER_SOURCE_FIELDS, { ...source });
  // The fields form one paragraph, so that a claim about several fields matches them together.
  const content = [prose, formatFieldLines(fields, '').join(';\n')].filter(Boolean).join('\n\n');
  if (!content) throw new UsageError('A source needs text or fields.');
  const urlId = url && computeSourceId(new URL(url));
  const id = requestedId ?? urlId ?? hashToSourceId(`${title}\n${content}`);
  const urlsById = new Map([id, urlId ?? id].map((sourceId) => [sourceId, url]));
  await sources.saveUserSource(urlsById, { kind: 'record', via: 'library', title, published, text: content });
  return id;
}
