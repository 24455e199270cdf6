import { stripVTControlCharacters } from 'node:util';
import { isRecord } from '../../config/fields.ts';
import type { Result } from '../../core/result.ts';
import { formatFencedCode } from '../../text/fenced-code.ts';
import { createExtracted, joinBlocks } from '../create-extracted.ts';
import { extract } from '../extract.ts';
import type { Extracted } from '../types.ts';
import { type DataObject, parseData, toArray, toObject, toText } from './parse-data.ts';

const DATA_URL = /data:[\w+./-]+;base64,[\w+/=\r\n]*[\w+/=]/g;
/** A representation that names an object and shows none of its content. */
const OBJECT_REPRESENTATION = /^<[^\n]*>$/;

/** A notebook stores a text as a string or as a list of lines. */
const joinLines = (value: unknown): string =>
  (Array.isArray(value) ? value.join('') : toText(value)).replaceAll('\r\n', '\n');

/** Keeps what a terminal would show: no escape codes, and only the last state of a progress bar. */
function formatTerminalText(label: string, text: string): string {
  const lines = stripVTControlCharacters(text).replaceAll('\b', '').replace(DATA_URL, 'data:…').split('\n');
  const visibleText = lines
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .trimEnd();
  return visibleText && `${label}:\n\n${formatFencedCode(visibleText.replace(/^\n+/, ''), 'text')}`;
}

function formatOutput(output: DataObject): string {
  if (output.output_type === 'stream') return formatTerminalText('Output', joinLines(output.text));
  if (output.ename !== undefined) {
    const summary = `${toText(output.ename)}: ${toText(output.evalue)}`;
    const traceback = stripVTControlCharacters(toArray(output.traceback).join('\n'));
    return formatTerminalText('Error', traceback.includes(summary.trim()) ? traceback : `${traceback}\n${summary}`);
  }
  // Format 3 has short keys on the output itself.
  const { text, html: shortHtml, latex, png, jpeg, svg } = output;
  const data = isRecord(output.data)
    ? output.data
    : {
        'text/plain': text,
        'text/html': shortHtml,
        'text/latex': latex,
        'image/png': png,
        'image/jpeg': jpeg,
        'image/svg+xml': svg,
      };
  const plainText = joinLines(data['text/plain']);
  const imageType = Object.keys(data).find((type) => /^image\/[\w+.-]+$/.test(type) && data[type]);
  const html = joinLines(data['text/html']);
  // The plain text of a data frame omits columns.
  const needsHtml = html && (!plainText || OBJECT_REPRESENTATION.test(plainText) || html.includes('<table'));
  const markup =
    joinLines(data['text/markdown'] ?? data['text/latex']) || (needsHtml && extract(html, { view: 'whole' }).markdown);
  if (markup) return `Output:\n\n${markup.replace(DATA_URL, '').trim()}`;
  const hasPlainText = plainText && !(imageType && OBJECT_REPRESENTATION.test(plainText));
  const json = data['application/json'];
  if (json !== undefined && (!plainText || OBJECT_REPRESENTATION.test(plainText)))
    return formatTerminalText('Output', JSON.stringify(json, null, 2));
  return joinBlocks([hasPlainText && formatTerminalText('Output', plainText), imageType && `[Output: ${imageType}]`]);
}

/** A kernel splits a stream into outputs at arbitrary points. */
function mergeStreams(outputs: DataObject[]): DataObject[] {
  const merged: DataObject[] = [];
  for (const output of outputs) {
    const previous = merged.at(-1);
    const isContinuation =
      output.output_type === 'stream' && previous?.output_type === 'stream' && previous.name === output.name;
    if (isContinuation) previous.text = toText(previous.text) + joinLines(output.text);
    else merged.push({ ...output, text: joinLines(output.text) });
  }
  return merged;
}

function formatCell(cell: DataObject, language: string): string {
  const source = joinLines(cell.source ?? cell.input).trimEnd();
  if (cell.cell_type === 'markdown') return source.replace(DATA_URL, '');
  if (cell.cell_type === 'heading') return `${'#'.repeat(Math.max(1, Math.min(6, Number(cell.level) || 1)))} ${source}`;
  const outputs = mergeStreams(toArray(cell.outputs).map(toObject)).map(formatOutput);
  return joinBlocks([source && formatFencedCode(source, cell.cell_type === 'code' ? language : ''), ...outputs]);
}

/** Converts a Jupyter notebook of format 3 or 4. */
export function convertNotebook(text: string): Result<Extracted> {
  const parsed = parseData(text, 'json');
  if (!parsed.ok) return parsed;
  const notebook = toObject(parsed.value);
  const cells = toArray(notebook.cells ?? toArray(notebook.worksheets).flatMap((sheet) => toObject(sheet).cells));
  if (!cells.some((cell) => toObject(cell).cell_type)) return createExtracted(text);
  const { language_info: languageInfo, kernelspec, title } = toObject(notebook.metadata);
  const language = toText(toObject(languageInfo).name ?? toObject(kernelspec).language).replace(/[^\w+#-]/g, '');
  const blocks = cells.map((cell) => formatCell(toObject(cell), language));
  const heading = blocks.map((block) => /^# (.+)/.exec(block.trimStart())?.[1]).find(Boolean);
  return createExtracted(joinBlocks(blocks), { title: toText(title) || heading || null });
}
