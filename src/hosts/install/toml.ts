import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { UnsupportedConfigError } from './files.ts';
import { SERVER_NAME } from './plan.ts';
import { detectLineEnding, type ServerEntry, type SettingsFormat, spliceText } from './server-entry.ts';

function parseTomlAst(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    throw error instanceof ParseError
      ? new UnsupportedConfigError(`is not valid TOML (line ${error.lineNumber})`)
      : error;
  }
}

/** Returns the lookglass table and its subtables, such as `env`. */
const findServerTables = (text: string, section: string): AST.TOMLTable[] =>
  parseTomlAst(text).body[0].body.filter(
    (node): node is AST.TOMLTable =>
      node.type === 'TOMLTable' && node.resolvedKey[0] === section && node.resolvedKey[1] === SERVER_NAME,
  );

const findLineEnd = (text: string, offset: number): number =>
  offset + (text.slice(offset).match(/^[^\r\n]*/)?.[0].length ?? 0);

function setKey(text: string, section: string, key: string, value: ServerEntry[string]): string {
  const lineEnd = detectLineEnding(text);
  // A JSON string is also a TOML string.
  const serialized = Array.isArray(value)
    ? `[${value.map((item) => JSON.stringify(item)).join(', ')}]`
    : JSON.stringify(value);
  const table = findServerTables(text, section).find(({ resolvedKey }) => resolvedKey.length === 2);
  if (!table) return `${text}${text && lineEnd}[${section}.${SERVER_NAME}]${lineEnd}${key} = ${serialized}${lineEnd}`;
  const pair = table.body.find((item) => getStaticTOMLValue(item.key).join('.') === key);
  if (pair) return spliceText(text, ...pair.value.range, serialized);
  const offset = findLineEnd(text, table.range[1]);
  return spliceText(text, offset, offset, `${lineEnd}${key} = ${serialized}`);
}

export const tomlFormat: SettingsFormat = {
  parseText: (text) => getStaticTOMLValue(parseTomlAst(text)),
  setEntry: (text, section, entry) =>
    Object.entries(entry).reduce((result, [key, value]) => setKey(result, section, key, value), text),
  removeEntry: (text, section) =>
    findServerTables(text, section).reduceRight((result, { range: [start, end] }) => {
      const [head, tail] = [result.slice(0, start), result.slice(findLineEnd(result, end)).replace(/^\r?\n/, '')];
      // Removes the blank line that `setKey` added above the table. A single newline stays if more text follows.
      return (!tail || /\n\r?\n$/.test(head) ? head.replace(/\r?\n$/, '') : head) + tail;
    }, text),
};
