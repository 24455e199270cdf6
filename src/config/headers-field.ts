import { type Field, isRecord } from './fields.ts';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\xa0-\xff]*$/;
/** The HTTP client manages the connection, so a caller may not set these. */
const CONNECTION_HEADER_NAME =
  /^(host|connection|content-length|transfer-encoding|upgrade|keep-alive|expect|te|trailer|proxy-.*)$/;

const splitHeaderLine = (line: unknown): string[] =>
  (typeof line === 'string' && /^([^:]*):(.*)$/s.exec(line)?.slice(1)) || [];

/** Accepts "Name: value", an array of such lines, an iterable of entries (Headers, Map) or a record. */
function toHeaderEntries(input: unknown): unknown[] | undefined {
  if (typeof input === 'string') return [splitHeaderLine(input)];
  if (Array.isArray(input)) return input.map(splitHeaderLine);
  if (typeof input !== 'object' || input === null) return undefined;
  // Not `instanceof Headers`: the first access to that global loads Node's fetch implementation, about 70 ms.
  return Symbol.iterator in input ? [...(input as Iterable<unknown>)] : Object.entries(input);
}

/** Request headers. Names are lowercased, and the values of a repeated name are joined. */
export const defineHeadersField = (description: string): Field<Record<string, string>> => ({
  description,
  schema: { type: 'object', additionalProperties: { type: 'string' } },
  expectedFormat: '"Name: value" on one line, and not a connection header such as Host',
  isSecret: true,
  parseValue(input) {
    const entries = toHeaderEntries(input);
    if (!entries) return undefined;
    const headers = new Map<string, string>();
    for (const entry of entries) {
      const [rawName, rawValue]: unknown[] = Array.isArray(entry) ? entry : [];
      if (typeof rawName !== 'string' || typeof rawValue !== 'string') return undefined;
      const [name, value] = [rawName.trim().toLowerCase(), rawValue.trim()];
      if (!HEADER_NAME.test(name) || CONNECTION_HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) return undefined;
      const separator = name === 'cookie' ? '; ' : ', ';
      headers.set(name, headers.has(name) ? `${headers.get(name)}${separator}${value}` : value);
    }
    return Object.fromEntries(headers);
  },
});

/** Request headers by origin. */
export type OriginHeaders = Record<string, Record<string, string>>;

/** A path or a wildcard is invalid, because ignoring it would send the credential to other pages than the user meant. */
function normalizeOrigin(text: string): string | undefined {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  const isOrigin = url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && !url.host.includes('*');
  return isOrigin ? url.origin : undefined;
}

function parseJsonText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function defineOriginHeadersField(description: string): Field<OriginHeaders> {
  const headersField = defineHeadersField('');
  return {
    description,
    schema: { type: 'object', additionalProperties: headersField.schema },
    expectedFormat:
      'an object such as {"https://docs.example.com": {"Authorization": "Bearer …"}}, whose keys are origins without a path, and without a connection header such as Host',
    isSecret: true,
    parseValue(input) {
      const value = typeof input === 'string' ? parseJsonText(input) : input;
      if (!isRecord(value)) return undefined;
      const headersByOrigin: OriginHeaders = {};
      for (const [key, rawHeaders] of Object.entries(value)) {
        const [origin, headers] = [normalizeOrigin(key.trim()), headersField.parseValue(rawHeaders)];
        if (!origin || !headers) return undefined;
        if (Object.keys(headers).length > 0) headersByOrigin[origin] = { ...headersByOrigin[origin], ...headers };
      }
      return headersByOrigin;
    },
  };
}

/** Returns the tokens in the values of credential headers: `abc` for `Bearer abc` and for the cookie `id=abc`. */
export const listHeaderSecrets = (headers: Record<string, string> = {}): string[] =>
  Object.entries(headers)
    .filter(([name]) => !/^(?:accept|user-agent|referer|origin)/.test(name))
    .flatMap(([, value]) => value.split(/; */).map((part) => part.replace(/^\w+ +|^[\w.-]+=(?=[^=])/, '')));
