import type { CallContext } from '../../core/call-context.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import { convertDocument } from '../../extract/convert-document.ts';
import type { Runtime } from '../../runtime.ts';

/** Converts the HTML of each post on its own, so that an unclosed element cannot affect the next post. */
export async function convertPostBodies(
  htmlBodies: string[],
  url: URL,
  { workers }: Runtime,
  call: CallContext,
): Promise<Result<string[]>> {
  const markdownBodies: string[] = [];
  for (const html of htmlBodies) {
    const options = { url: url.href, view: 'whole' } as const;
    const converted = await convertDocument({ format: 'html', body: `<body>${html}` }, options, workers, call);
    if (!converted.ok) return converted;
    markdownBodies.push(converted.value.markdown);
  }
  return createSuccess(markdownBodies);
}
