import { parse } from 'csv-parse/sync';
import type { Result } from '../../core/result.ts';
import { createExtracted } from '../create-extracted.ts';
import type { Extracted } from '../types.ts';
import { formatSheet } from './format-sheet.ts';

/** In order of preference. A comma is last, because it also occurs in values, as in `1,5`. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 50;
const PARSE_OPTIONS = { relax_quotes: true, relax_column_count: true, record_delimiter: ['\r\n', '\n', '\r'] };

/** Chooses the delimiter under which most of the first rows have the same number of fields. */
function detectDelimiter(text: string): string {
  const lines = text
    .slice(0, 65_536)
    .replace(/"[^"]*"/g, '')
    .split(/[\r\n]+/, SAMPLE_ROWS);
  const countUniformRows = (delimiter: string): number => {
    const linesByWidth = Map.groupBy(lines, (line) => line.split(delimiter).length);
    return Math.max(0, ...[...linesByWidth].map(([width, { length }]) => (width > 1 ? length : 0)));
  };
  const scores = DELIMITERS.map(countUniformRows);
  return DELIMITERS[scores.indexOf(Math.max(1, ...scores))] ?? ',';
}

/** Converts delimited text to a markdown table, whose header row is repeated on every page and above every match. */
export function convertCsv(source: string): Result<Extracted> {
  const [directive = '', declaredDelimiter] = /^"?sep=(.)"?\r?\n/.exec(source) ?? [];
  const text = source.slice(directive.length);
  let records: string[][];
  try {
    records = parse(text, { ...PARSE_OPTIONS, delimiter: declaredDelimiter ?? detectDelimiter(text), ltrim: true });
  } catch {
    const message = 'The CSV file has an unclosed quotation mark, so it is shown unaltered and not as a table.';
    return createExtracted(source, { notices: [{ kind: 'info', message }] });
  }
  return createExtracted(formatSheet(records));
}
