import { unescape as percentDecode } from 'node:querystring';
import type { Notice } from '../../../core/notice.ts';
import { createFailure, type Result } from '../../../core/result.ts';
import { createExtracted, joinBlocks } from '../../create-extracted.ts';
import type { ConvertOptions, Extracted } from '../../types.ts';
import { parsePointer, selectPointer } from '../json-pointer.ts';
import { type DataObject, detectSyntax, parseData, toArray, toObject, toText } from '../parse-data.ts';
import {
  formatDescription,
  formatList,
  formatOperation,
  formatOperationName,
  formatServers,
  listOperations,
  listRootServers,
  type Operation,
} from './format-operation.ts';
import { formatSchemaItem, toSingleLine } from './format-schema.ts';
import { resolveReference } from './references.ts';

/** Resolved references can make the markdown larger than the source by any factor. */
const MAX_EXPANSION_FACTOR = 20;
const MIN_OUTPUT_LIMIT_CHARS = 2_000_000;
const EXTERNAL_REFERENCE = /\$ref["']?\s*:\s*["']?[\w./][^\s"']*\.(?:json|ya?ml)\b|\$ref["']?\s*:\s*["']?https?:/;
const EXTERNAL_REFERENCE_NOTICE: Notice = {
  kind: 'omitted',
  message: 'The specification refers to other files, which were not fetched. Each is shown as an unresolved reference.',
};

function formatSecurityScheme(name: string, scheme: DataObject): string[] {
  const formatFields = (fields: DataObject): string =>
    Object.entries(fields)
      .flatMap(([key, value]) => (toText(value) ? `${key} ${toSingleLine(value)}` : []))
      .join(', ');
  const formatScopes = ({ scopes }: DataObject, indent: string): string[] =>
    Object.entries(toObject(scopes)).map(
      ([scope, text]) => `${indent}- ${toSingleLine(`Scope ${scope}: ${toText(text)}`)}`,
    );
  return [
    `- ${toSingleLine(name)}: ${formatFields(scheme)}`,
    ...formatScopes(scheme, '  '),
    ...Object.entries(toObject(scheme.flows)).flatMap(([flowName, flow]) => [
      `  - Flow ${toSingleLine(flowName)}: ${formatFields(toObject(flow))}`,
      ...formatScopes(toObject(flow), '    '),
    ]),
  ];
}

function formatOverview(root: DataObject, title: string): string {
  const info = toObject(root.info);
  const facts = Object.entries({
    Version: info.version,
    OpenAPI: root.openapi ?? root.swagger,
    License: toObject(info.license).name,
    Documentation: toObject(root.externalDocs).url,
  }).flatMap(([name, value]) => (value ? `- ${name}: ${toSingleLine(value)}` : []));
  const securitySchemes = Object.entries(
    toObject(toObject(root.components).securitySchemes ?? root.securityDefinitions),
  );
  return joinBlocks([
    `# ${title}`,
    [...facts, ...formatServers(listRootServers(root))].join('\n'),
    toText(info.summary),
    formatDescription(info.description, 1),
    formatList(
      'Authentication schemes',
      securitySchemes.flatMap(([name, scheme]) => formatSecurityScheme(name, resolveReference(root, scheme).fields)),
    ),
  ]);
}

/** Yields one section at a time, so that the caller can stop at its size limit. */
function* formatSections(root: DataObject, title: string): Generator<string> {
  yield formatOverview(root, title);
  const tags = new Map(
    toArray(root.tags)
      .map(toObject)
      .map((tag) => [toText(tag.name), tag]),
  );
  const groups = Map.groupBy(
    listOperations(root, root.paths),
    ({ fields }) => toText(toArray(fields.tags)[0]) || 'Operations',
  );
  for (const [name, operations] of [...groups, ['Webhooks', listOperations(root, root.webhooks)] as const]) {
    if (operations.length > 0)
      yield joinBlocks([`## ${toSingleLine(name)}`, formatDescription(tags.get(name)?.description, 2)]);
    for (const operation of operations) yield formatOperation(root, operation);
  }
  // A tag without operations is a chapter of the manual.
  for (const [name, { description }] of tags)
    if (!groups.has(name) && description) yield `## ${toSingleLine(name)}\n\n${formatDescription(description, 2)}`;
  const pathsInOtherFiles = Object.entries(toObject(root.paths)).flatMap(([path, pathItem]) => {
    const { unresolvedReference } = resolveReference(root, pathItem);
    return unresolvedReference ? `- ${toSingleLine(`${path}: unresolved reference ${unresolvedReference}`)}` : [];
  });
  if (pathsInOtherFiles.length > 0) yield `## Paths in other files\n\n${pathsInOtherFiles.join('\n')}`;
  const schemas = Object.entries(toObject(toObject(root.components).schemas ?? root.definitions));
  if (schemas.length > 0) yield '## Schemas';
  for (const [name, schema] of schemas) {
    const item = { label: toSingleLine(name), schema };
    // Every schema has a section, so the depth is 0: the others are only named.
    const depth = toObject(schema).$ref ? 1 : 0;
    yield `### ${item.label}\n\n${formatSchemaItem(root, item, new Set(), '', [depth])}`;
  }
}

/** Accepts a JSON Pointer, `GET /pets`, an operation ID, and the deep links of Swagger UI and Redoc. */
function findOperations(root: DataObject, fragment: string): Operation[] {
  const name = percentDecode(fragment);
  const [container = '', path, method, ...remainder] = name.startsWith('/') ? parsePointer(fragment) : [];
  if (container === 'paths' || container === 'webhooks') {
    const isSelected = (operation: Operation): boolean =>
      operation.path === path && (method ?? operation.method) === operation.method;
    return remainder.length > 0 ? [] : listOperations(root, root[container]).filter(isSelected);
  }
  if (Object.hasOwn(root, container)) return [];
  const tag = /^(?:\/|tag\/)([^/]+)$/.exec(name)?.[1];
  return [...listOperations(root, root.paths), ...listOperations(root, root.webhooks)].filter(
    (operation) =>
      formatOperationName(operation) === name ||
      operation.fields.operationId === name.split('/').at(-1) ||
      toArray(operation.fields.tags).includes(tag),
  );
}

/** Converts an OpenAPI 2 or 3 document to a section for each operation and each schema. */
export function convertOpenApi(text: string, options: ConvertOptions): Result<Extracted> {
  const { fragment } = options;
  const parsed = parseData(text, detectSyntax(text));
  if (!parsed.ok && parsed.reason === 'too_large') return parsed;
  // A template for a specification is not valid YAML, but its text is still useful.
  if (!parsed.ok)
    return createExtracted(text, { notices: [{ kind: 'info', message: `${parsed.message} It is shown unaltered.` }] });
  const root = toObject(parsed.value);
  const isSpecification = (root.openapi ?? root.swagger) && root.info;
  const operations = fragment && isSpecification ? findOperations(root, fragment) : [];
  if (operations.length > 0)
    return createExtracted(joinBlocks(operations.map((operation) => formatOperation(root, operation))), {
      section: fragment ?? null,
    });
  const selected = fragment?.startsWith('/') && selectPointer(text, { ...options, contentType: 'application/json' });
  if (selected) return selected;
  if (!isSpecification) return createExtracted(text);

  const title = toSingleLine(toObject(root.info).title) || 'API';
  const maxChars = Math.max(MIN_OUTPUT_LIMIT_CHARS, MAX_EXPANSION_FACTOR * text.length);
  let markdown = '';
  for (const section of formatSections(root, title)) {
    markdown += `${markdown && '\n\n'}${section}`;
    if (markdown.length > maxChars)
      return createFailure('too_large', `The specification's references expand to more than ${maxChars} characters.`);
  }
  return createExtracted(markdown, {
    title,
    notices: EXTERNAL_REFERENCE.test(text) ? [EXTERNAL_REFERENCE_NOTICE] : [],
  });
}
