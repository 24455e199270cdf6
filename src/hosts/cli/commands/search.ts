import { defineEnum } from '../../../config/fields.ts';
import type { SearchResult } from '../../../search/types.ts';
import { searchTool } from '../../../tools/search/definition.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { getOutputFormat, OUTPUT_FLAGS, OUTPUT_FORMATS } from '../output.ts';
import { writeStderr, writeStdout } from '../terminal.ts';
import { createToolCommand, formatAsFlag, printToolResult } from '../tool-command.ts';

const XML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Drops U+FFFE and U+FFFF, which XML cannot represent. `writeStdout` removes control characters. */
const escapeXml = (text: string): string => text.replace(/[&<>"\ufffe\uffff]/g, (char) => XML_ENTITIES[char] ?? '');

/** Formats the results as cc-websearch does. That format cannot represent a failure. */
function formatSearchXml({ results }: SearchResult): string {
  const lines = results.flatMap((hit) => [
    '  <result>',
    ...(['title', 'url', 'snippet'] as const).map((tag) => `    <${tag}>${escapeXml(hit[tag])}</${tag}>`),
    '  </result>',
  ]);
  return ['<search_results>', ...lines, '</search_results>'].join('\n');
}

const baseCommand = createToolCommand(
  searchTool,
  'QUERY',
  (words) => (words.length > 0 ? words.join(' ') : undefined),
  {
    async printOutput(tool, result: SearchResult, flags) {
      if (getOutputFormat(flags) !== 'xml') return printToolResult(tool, result, flags);
      // On an outage print no XML: an empty list would mean that there are no results.
      await (result.status === 'could_not_look'
        ? writeStderr(tool.formatResult(result, formatAsFlag))
        : writeStdout(formatSearchXml(result), ''));
      return EXIT_CODES[result.status];
    },
  },
);

const format = { ...OUTPUT_FLAGS.format, ...defineEnum(OUTPUT_FLAGS.format.description, [...OUTPUT_FORMATS, 'xml']) };

export const searchCommand: Command = { ...baseCommand, flags: { ...baseCommand.flags, format } };
