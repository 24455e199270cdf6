import { defineBoolean, defineEnum } from '../../config/fields.ts';
import { writeStdout } from './terminal.ts';

export const OUTPUT_FORMATS = ['text', 'json', 'toon'] as const;

export const OUTPUT_FLAGS = {
  format: { ...defineEnum('How to print the result.', OUTPUT_FORMATS), default: 'text' },
  json: defineBoolean('Short for --format json.'),
};

export const getOutputFormat = ({ format, json }: { format: string; json: boolean }): string =>
  json ? 'json' : format;

/** `JSON.stringify` does not escape DEL and the C1 controls, which a terminal would interpret. */
const escapeControlCharacters = (json: string): string =>
  json.replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);

export async function printData(result: object, format: string): Promise<void> {
  if (format === 'toon') return writeStdout((await import('@toon-format/toon')).encode(result));
  return writeStdout(escapeControlCharacters(JSON.stringify(result)));
}

export function printResult(result: object, format: string, formatText: () => string): Promise<void> {
  return format === 'text' ? writeStdout(formatText()) : printData(result, format);
}

/** Aligns `rows` as a table, with two spaces between columns. */
export function formatColumns(rows: string[][], indent = '  '): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  const padCells = (row: string[]): string[] => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return rows.map((row) => indent + padCells(row).join('  ').trimEnd()).join('\n');
}
