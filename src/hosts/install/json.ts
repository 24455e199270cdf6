import {
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parse,
  parseTree,
} from 'jsonc-parser';
import { UnsupportedConfigError } from './files.ts';
import { SERVER_NAME } from './plan.ts';
import { detectLineEnding, type SettingsFormat, spliceText } from './server-entry.ts';

// jsonc-parser's modify() is not used: it reformats adjacent entries, and drops or moves the comments between them.

const PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const getEndOffset = (node: Node): number => node.offset + node.length;

function findNode(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text, [], PARSE_OPTIONS);
  return root && findNodeAtLocation(root, path);
}

const detectIndentUnit = (text: string): string => text.match(/^[ \t]+(?=")/m)?.[0] ?? '  ';
const formatLineStart = (text: string, depth: number): string =>
  detectLineEnding(text) + detectIndentUnit(text).repeat(depth);
const serializeValue = (text: string, value: unknown, depth: number): string =>
  JSON.stringify(value, null, detectIndentUnit(text)).replaceAll('\n', formatLineStart(text, depth));

/** Inserts a new key first in its object, where it cannot separate another property from that property's comment. */
export function setProperty(text: string, path: JSONPath, value: unknown): string {
  const lineEnd = detectLineEnding(text);
  const serialized = serializeValue(text, value, path.length);
  const node = findNode(text, path);
  if (node) return spliceText(text, node.offset, getEndOffset(node), serialized);
  const key = path.at(-1);
  if (key === undefined) return `${text}${/[^\n]$/.test(text) ? lineEnd : ''}${serialized}${lineEnd}`;
  const parent = findNode(text, path.slice(0, -1));
  if (!parent) return setProperty(text, path.slice(0, -1), { [key]: value });
  const opening = text.slice(parent.offset).match(/^\{([ \t]*\/\/.*)?/)?.[0] ?? '';
  const insertOffset = parent.offset + opening.length;
  const suffix = parent.children?.length
    ? ','
    : text[insertOffset] === '}'
      ? formatLineStart(text, path.length - 1)
      : '';
  return spliceText(
    text,
    insertOffset,
    insertOffset,
    `${formatLineStart(text, path.length)}${JSON.stringify(key)}: ${serialized}${suffix}`,
  );
}

/** Creates the array at `path` if it is missing. */
export function appendElement(text: string, path: JSONPath, value: unknown): string {
  const lastElement = findNode(text, path)?.children?.at(-1);
  if (!lastElement) return setProperty(text, path, [value]);
  const [offset, depth] = [getEndOffset(lastElement), path.length + 1];
  return spliceText(text, offset, offset, `,${formatLineStart(text, depth)}${serializeValue(text, value, depth)}`);
}

function findFollowingComma(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Removes an object's property or an array's element. */
export function removeMember(text: string, path: JSONPath): string {
  const node = findNode(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  if (!member) return text;
  const commaOffset = findFollowingComma(text, member) ?? findFollowingComma(text, member.parent?.children?.at(-2));
  const shift = commaOffset !== undefined && commaOffset < member.offset ? 1 : 0;
  if (commaOffset !== undefined && shift && !text.slice(commaOffset + 1, member.offset).trim())
    return spliceText(text, commaOffset, getEndOffset(member));
  const textWithoutComma = commaOffset === undefined ? text : spliceText(text, commaOffset, commaOffset + 1);
  const [head, tail] = [
    textWithoutComma.slice(0, member.offset - shift),
    textWithoutComma.slice(getEndOffset(member) - shift),
  ];
  // The newline before the member may terminate a line comment, so it is not always removed.
  return (
    (/^\r?\n/.test(tail) || head.trimEnd().length === (member.parent?.offset ?? 0) + 1 ? head.trimEnd() : head) + tail
  );
}

export function removeEmptySection(text: string, section: string): string {
  const property = findNode(text, [section])?.parent;
  const isEmpty = property && /^"\w+"\s*:\s*\{\s*\}$/.test(text.slice(property.offset, getEndOffset(property)));
  return isEmpty ? removeMember(text, [section]) : text;
}

export const jsonFormat: SettingsFormat = {
  parseText(text) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, PARSE_OPTIONS);
    if (errors[0])
      throw new UnsupportedConfigError(
        `is not valid JSON (line ${text.slice(0, errors[0].offset).split('\n').length})`,
      );
    return value === undefined ? {} : value;
  },
  setEntry(text, section, entry) {
    if (!findNode(text, [section, SERVER_NAME])) return setProperty(text, [section, SERVER_NAME], entry);
    return Object.entries(entry).reduce(
      (result, [key, value]) => setProperty(result, [section, SERVER_NAME, key], value),
      text,
    );
  },
  removeEntry: (text, section) => removeEmptySection(removeMember(text, [section, SERVER_NAME]), section),
};
