import type { Result } from '../core/result.ts';
import { createExtracted } from './create-extracted.ts';
import { parseMediaType } from './media-type.ts';
import type { ConvertOptions, Extracted } from './types.ts';

/** Returns the `title` of the front matter, or else the level-1 heading that opens the document. */
function findMarkdownTitle(markdown: string): string | null {
  const [, frontMatter = '', body = ''] = markdown.slice(0, 8192).match(/^(---\r?\n.*?\n---\r?\n)?(.*)/s) ?? [];
  const title = frontMatter.match(/^title:[ \t]+(\S.*)/m)?.[1] ?? body.trimStart().match(/^# (.+)/)?.[1];
  return title?.trim().replace(/^(["'])(.*)\1$/, '$2') || null;
}

/** Markdown, plain text, source code, JSON and XML need no conversion. A JSON Pointer selects part of JSON or YAML. */
export async function convertPlainText(text: string, options: ConvertOptions): Promise<Result<Extracted>> {
  const selected =
    options.fragment?.startsWith('/') && (await import('./data/json-pointer.ts')).selectPointer(text, options);
  if (selected) return selected;
  const title = parseMediaType(options.contentType).endsWith('markdown') ? findMarkdownTitle(text) : null;
  return createExtracted(text, { title });
}
