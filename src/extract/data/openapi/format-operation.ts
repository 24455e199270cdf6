import { formatFencedCode } from '../../../text/fenced-code.ts';
import { demoteHeadings } from '../../../text/sections.ts';
import { joinBlocks } from '../../create-extracted.ts';
import { formatCodeSpan } from '../../html/markdown/escape.ts';
import { type DataObject, toArray, toObject, toText } from '../parse-data.ts';
import { formatSchemaItem, type SchemaItem, toSingleLine } from './format-schema.ts';
import { resolveReference } from './references.ts';

const METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query)$/;

export interface Operation {
  /** Lowercase. */
  method: string;
  path: string;
  fields: DataObject;
  pathItem: DataObject;
}

/** @param paths The value of `paths` or `webhooks`, or a callback. */
export function listOperations(root: DataObject, paths: unknown): Operation[] {
  return Object.entries(toObject(paths)).flatMap(([path, value]) => {
    const pathItem = resolveReference(root, value).fields;
    return Object.entries(pathItem)
      .filter(([method]) => METHOD.test(method))
      .concat(Object.entries(toObject(pathItem.additionalOperations)))
      .map(([method, fields]) => ({ method: method.toLowerCase(), path, fields: toObject(fields), pathItem }));
  });
}

export const formatOperationName = ({ method, path }: Operation): string =>
  `${method.toUpperCase()} ${toSingleLine(path)}`;
export const formatList = (label: string, items: string[]): string =>
  items.length > 0 ? `${label}:\n\n${items.join('\n')}` : '';
export const formatDescription = (value: unknown, parentLevel: number): string =>
  demoteHeadings(parentLevel, toText(value).replaceAll('\r\n', '\n').trim());

/** OpenAPI 2 has `schemes`, `host` and `basePath` instead of `servers`. */
export function listRootServers(root: DataObject): unknown[] {
  const schemes = toArray(root.schemes ?? ['https']);
  const baseUrls = root.host
    ? schemes.map((scheme) => `${scheme}://${root.host}${toText(root.basePath)}`)
    : [root.basePath];
  return toArray(root.servers ?? baseUrls.filter(Boolean).map((url) => ({ url })));
}

export const formatServers = (servers: unknown): string[] =>
  toArray(servers)
    .map(toObject)
    .map(({ url, description, variables }) => {
      const defaults = Object.entries(toObject(variables)).map(
        ([name, variable]) => `${name} defaults to ${toText(toObject(variable).default)}`,
      );
      const details = [description, ...defaults].map(toSingleLine).filter(Boolean).join('; ');
      return `- Server: ${toSingleLine(url)}${details && ` (${details})`}`;
    });

function formatSecurity(requirements: unknown): string {
  if (!Array.isArray(requirements)) return '';
  const alternatives = requirements.map((requirement) =>
    Object.entries(toObject(requirement))
      .map(([name, scopes]) => `${name}${toArray(scopes).length > 0 ? ` (${toArray(scopes).join(', ')})` : ''}`)
      .join(' and '),
  );
  return `- Authentication: ${toSingleLine(alternatives.map((text) => text || 'none').join(', or ')) || 'none'}`;
}

/** Formats the parts of one operation. A named schema is expanded only where the operation first uses it. */
class OperationWriter {
  readonly #root: DataObject;
  readonly #expandedSchemas = new Set<DataObject>();

  constructor(root: DataObject) {
    this.#root = root;
  }

  #formatItem(item: SchemaItem, indent: string): string {
    return formatSchemaItem(this.#root, item, this.#expandedSchemas, indent);
  }

  /** Also formats a response header, which has no `name` of its own. */
  formatParameter(value: unknown, indent = '', headerName?: string): string {
    const { fields, unresolvedReference } = resolveReference(this.#root, value);
    if (unresolvedReference) return this.#formatItem({ label: 'Parameter', schema: value }, indent);
    const { name = headerName, in: location = 'header', required, deprecated, style, example, description } = fields;
    // In OpenAPI 2 a parameter is its own schema.
    const schema = fields.schema ?? toObject(Object.values(toObject(fields.content))[0]).schema;
    const traits = [
      required === true && 'required',
      schema && deprecated === true && 'deprecated',
      style && `style ${toSingleLine(style)}`,
      typeof fields.explode === 'boolean' && `explode ${fields.explode}`,
      schema && example !== undefined && `example ${formatCodeSpan(JSON.stringify(example))}`,
    ];
    const label = `${formatCodeSpan(toSingleLine(name))} (${toSingleLine(location)})`;
    return this.#formatItem({ label, schema: schema ?? fields, traits, description }, indent);
  }

  #formatExample({ example, examples }: DataObject, indent: string): string[] {
    const [firstExample] = Object.values(toObject(examples));
    const value = example ?? resolveReference(this.#root, firstExample).fields.value;
    if (value === undefined) return [];
    const code =
      typeof value === 'string' ? formatFencedCode(value, '') : formatFencedCode(JSON.stringify(value), 'json');
    return [`${indent}- Example:`, code.replace(/^/gm, `${indent}  `)];
  }

  /** Media types with the same schema share one item. */
  formatContent(content: unknown, indent: string): string[] {
    const groups = Map.groupBy(Object.entries(toObject(content)), ([, media]) =>
      JSON.stringify(toObject(media).schema),
    );
    return [...groups.values()].flatMap((group) => {
      const media = toObject(group[0]?.[1]);
      const label = toSingleLine(group.map(([mediaType]) => mediaType).join(', '));
      return [
        this.#formatItem({ label, schema: media.schema ?? media.itemSchema }, indent),
        ...this.#formatExample(media, `${indent}  `),
      ];
    });
  }

  formatResponse(status: string, value: unknown): string[] {
    const { fields, unresolvedReference } = resolveReference(this.#root, value);
    if (unresolvedReference) return [this.#formatItem({ label: toSingleLine(status), schema: value }, '')];
    const content = fields.schema
      ? { Body: { schema: fields.schema, example: Object.values(toObject(fields.examples))[0] } }
      : fields.content;
    return [
      `- ${toSingleLine(`${status}: ${toText(fields.description)}`)}`,
      ...Object.entries(toObject(fields.headers)).map(([name, header]) => this.formatParameter(header, '  ', name)),
      ...this.formatContent(content, '  '),
    ];
  }
}

/** An operation's parameter overrides the path's parameter of the same name and location. */
function listParameters(root: DataObject, { pathItem, fields }: Operation): unknown[] {
  const entries = [...toArray(pathItem.parameters), ...toArray(fields.parameters)].map((parameter) => {
    const { fields: resolved, unresolvedReference } = resolveReference(root, parameter);
    return [unresolvedReference ?? `${toText(resolved.in)} ${toText(resolved.name)}`, parameter] as const;
  });
  return [...new Map(entries).values()];
}

/** Formats an operation as a section with a heading of `level`, and its callbacks as subsections. */
export function formatOperation(root: DataObject, operation: Operation, level = 3): string {
  const { fields, pathItem } = operation;
  const writer = new OperationWriter(root);
  const summary = toSingleLine(fields.summary ?? pathItem.summary);
  const { fields: body, unresolvedReference } = resolveReference(root, fields.requestBody);
  const facts = Object.entries({
    'Operation ID': toText(fields.operationId) && formatCodeSpan(toText(fields.operationId)),
    Deprecated: fields.deprecated === true && 'yes',
    Consumes: toArray(fields.consumes ?? root.consumes).join(', '),
    Produces: toArray(fields.produces ?? root.produces).join(', '),
    Documentation: toObject(fields.externalDocs).url,
  }).flatMap(([name, value]) => (value ? `- ${name}: ${toSingleLine(value)}` : []));
  const callbacks = Object.values(toObject(level === 3 && fields.callbacks)).flatMap((callback) =>
    listOperations(root, resolveReference(root, callback).fields),
  );
  // An operation is often read alone, so it repeats the default server. Webhooks and callbacks go to the client's.
  const isRequestToApi = level === 3 && operation.path.startsWith('/');
  const servers = fields.servers ?? pathItem.servers ?? (isRequestToApi && listRootServers(root).slice(0, 1));
  const bodyLabel = `Request body${body.required === true ? ' (required)' : ''}`;
  return joinBlocks([
    `${'#'.repeat(level)} ${level > 3 ? 'Callback ' : ''}${formatOperationName(operation)}${summary && `: ${summary}`}`,
    toSingleLine(fields.description) !== summary &&
      formatDescription(fields.description ?? pathItem.description, level),
    [...facts, formatSecurity(fields.security ?? root.security), ...formatServers(servers)].filter(Boolean).join('\n'),
    formatList(
      'Parameters',
      listParameters(root, operation).map((parameter) => writer.formatParameter(parameter)),
    ),
    formatList(bodyLabel, [
      ...(body.description ? [`- ${toSingleLine(body.description)}`] : []),
      ...writer.formatContent(unresolvedReference ? { Body: { schema: fields.requestBody } } : body.content, ''),
    ]),
    formatList(
      'Responses',
      Object.entries(toObject(fields.responses))
        .filter(([status]) => !status.startsWith('x-'))
        .flatMap(([status, response]) => writer.formatResponse(status, response)),
    ),
    ...callbacks.map((callback) => formatOperation(root, callback, level + 1)),
  ]);
}
