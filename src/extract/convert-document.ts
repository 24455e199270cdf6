import type { CallContext } from '../core/call-context.ts';
import type { Result } from '../core/result.ts';
import type { WorkerPool, WorkerTask } from '../core/worker-pool.ts';
import type { ConvertOptions, DetectedDocument, Extracted } from './types.ts';

/** Text up to this length converts in less time than a worker takes to start. */
const MAX_INLINE_CHARS = 600_000;
/** HTML of this length converts in about half a second, and in linear memory. */
const MAX_COMMAND_INLINE_HTML_CHARS = 1_500_000;
/** Shorter HTML converts in about the time of a round trip to a worker. */
const MIN_OFFLOADED_HTML_CHARS = 10_000;

export const convertDocumentTask: WorkerTask<{ document: DetectedDocument; options: ConvertOptions }, Extracted> = {
  name: 'convert-document',
  // A small binary file can decompress to gigabytes, so it always runs under a worker's memory limit.
  shouldOffload: ({ document: { body } }) => typeof body !== 'string' || body.length > MAX_INLINE_CHARS,
  shouldOffloadInCommand: ({ document: { format, body } }) =>
    typeof body !== 'string' || body.length > (format === 'html' ? MAX_COMMAND_INLINE_HTML_CHARS : MAX_INLINE_CHARS),
  shouldOffloadUnderLoad: ({ document: { format, body } }) =>
    format === 'html' && body.length >= MIN_OFFLOADED_HTML_CHARS,
  async load() {
    const { runConverter } = await import('./format-registry.ts');
    return ({ document, options }) => runConverter(document, options);
  },
};

/** Converts a document to markdown, in a worker if it is binary or long. A worker receives a copy of the body. */
export function convertDocument(
  document: DetectedDocument,
  options: ConvertOptions,
  workers: WorkerPool,
  call: CallContext,
): Promise<Result<Extracted>> {
  return workers.runTask(convertDocumentTask, { document, options }, call);
}
