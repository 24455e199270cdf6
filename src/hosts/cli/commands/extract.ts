import { existsSync } from 'node:fs';
import { defineEnum, defineFormattedString } from '../../../config/fields.ts';
import { defineDurationMs } from '../../../config/settings.ts';
import { CallContext } from '../../../core/call-context.ts';
import { createFailure, createSuccess, type Result, toProblem, UsageError } from '../../../core/result.ts';
import { parseUrlInput } from '../../../core/url.ts';
import { createDocumentWorkerPool } from '../../../core/worker-pool.ts';
import { convertDocument } from '../../../extract/convert-document.ts';
import { detectDocument } from '../../../extract/format-registry.ts';
import type { ConvertOptions, DetectedDocument, Extracted } from '../../../extract/types.ts';
import { assertMaxOperands } from '../arguments.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { getOutputFormat, OUTPUT_FLAGS, printData, printResult } from '../output.ts';
import { readInput, writeStderr } from '../terminal.ts';

const MAX_FILE_MB = 200;

/** Also accepts URLs that cannot be fetched, such as `file:` URLs. */
function normalizeBaseUrl(input: string): string | undefined {
  const parsed = parseUrlInput(input);
  return parsed.ok ? parsed.value.href : URL.canParse(input) ? input : undefined;
}

const FLAGS = {
  url: defineFormattedString(
    "The page's URL, for resolving its links. A #fragment selects a section.",
    'a URL',
    normalizeBaseUrl,
  ),
  view: defineEnum(
    'The main content (default), or everything visible. For a converted text format, whole is its source.',
    ['main', 'whole'],
  ),
  timeout: { ...defineDurationMs('Milliseconds for the conversion.'), default: 120_000 },
  ...OUTPUT_FLAGS,
};

function detectFile(fileName: string, body: Buffer): Result<DetectedDocument> {
  if (body.length > MAX_FILE_MB * 2 ** 20)
    return createFailure('too_large', `The file is larger than the limit of ${MAX_FILE_MB} MB.`);
  const detected = detectDocument({ body, fileName });
  if (detected.ok || detected.reason !== 'unsupported_type') return detected;
  const message = `This is a binary file (${body.length} bytes) in an unsupported format.`;
  return createFailure('unsupported_type', message, 'Convert it first.');
}

/** Splits `docs.zip#guide/install.md`, unless a file has that whole name. */
function splitFragment(operand: string): { path: string; fragment: string } {
  const { index = -1 } = [...operand.matchAll(/#/g)].find(({ index }) => existsSync(operand.slice(0, index))) ?? {};
  if (index < 0 || existsSync(operand)) return { path: operand, fragment: '' };
  return { path: operand.slice(0, index), fragment: operand.slice(index + 1) };
}

async function convertFile(
  document: DetectedDocument,
  options: ConvertOptions,
  call: CallContext,
): Promise<Result<Extracted>> {
  const converted = await convertDocument(document, options, createDocumentWorkerPool({ isCommand: true }), call);
  if (!converted.ok) return converted;
  const { markdown, section, image } = converted.value;
  const { fragment = '' } = options;
  const selected =
    fragment && !section && (await import('../../../fetch/fragment.ts')).selectFragment(markdown, fragment);
  return createSuccess({
    ...converted.value,
    ...(selected && { markdown: selected, section: fragment }),
    ...(image && { image: { ...image, data: undefined } }),
  });
}

/** Text output has no `title` field, so the title becomes a heading unless the markdown already shows it. */
function prependTitle({ markdown, title, section }: Extracted): string {
  const hasTitle = /^# /m.test(markdown.slice(0, 2000)) || markdown.slice(0, 500).includes(title ?? '');
  return hasTitle || section !== null ? markdown : `# ${title}\n\n${markdown}`;
}

export const extractCommand: Command<typeof FLAGS> = {
  operands: 'FILE|-',
  description: 'Converts a saved page, PDF or other document to markdown, without network access.',
  flags: FLAGS,
  examples: [
    'paper.pdf',
    "'docs.zip#guide/install.md'",
    'saved.html --url https://example.com/docs/',
    '- --json < saved.html',
  ],
  async run(operands, flags) {
    assertMaxOperands(1, operands);
    const { path, fragment: pathFragment } = splitFragment(operands[0] ?? '');
    if (!path) throw new UsageError('Name a file, or - for stdin.');
    if (/^https?:\/\//i.test(path)) throw new UsageError('extract reads files. For a URL, use lookglass fetch.');
    const bytes = await readInput(path, MAX_FILE_MB * 2 ** 20);
    const detected = detectFile(path, bytes);
    const { url, view, timeout } = flags;
    const fragment = pathFragment || (URL.parse(url ?? '')?.hash.slice(1) ?? '');
    const fileName = path === '-' ? {} : { fileName: path };
    const result = await CallContext.run(timeout, {}, async (call) =>
      detected.ok ? convertFile(detected.value, { url, view, fragment, ...fileName }, call) : detected,
    );
    const format = getOutputFormat(flags);
    if (result.ok && result.value.markdown.trim()) {
      if (format === 'text')
        for (const { message } of result.value.notices ?? []) await writeStderr(`lookglass: ${message}`);
      await printResult(result.value, format, () => prependTitle(result.value));
      return EXIT_CODES.found;
    }
    // A converter's own `no_text` means unreadable content, as in a scan. So it is not `nothing`.
    const status = result.ok || result.reason === 'not_found' ? 'nothing' : 'could_not_look';
    const failure = result.ok
      ? createFailure('no_text', bytes.length ? 'The file has no text.' : 'The file is empty.')
      : result;
    if (format === 'text') await writeStderr(`lookglass: ${failure.message} ${failure.next}`);
    else await printData({ status, ...toProblem(failure) }, format);
    return EXIT_CODES[status];
  },
};
