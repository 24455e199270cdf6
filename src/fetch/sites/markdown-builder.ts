import type { Notice } from '../../core/notice.ts';
import type { Result } from '../../core/result.ts';
import type { Span } from '../../text/sentences.ts';
import { createTextPage } from '../readers/api-response.ts';
import type { RawPage, ReaderMetadata } from '../readers/reader.ts';

/** Markdown text, optionally with the URL fragment (`anchor`) by which the site links to it. */
export type MarkdownSection = string | { anchor: string; text: string } | undefined | null | false;

/** Joins the non-empty `sections` into one page, and records the character range of each anchor. */
export function buildMarkdownPage(
  url: URL,
  sections: MarkdownSection[],
  metadata: ReaderMetadata,
  notices: Notice[] = [],
): Result<RawPage> {
  const anchors: Record<string, Span> = {};
  let body = '';
  for (const section of sections) {
    const text = section && (typeof section === 'string' ? section : section.text).replaceAll('\r\n', '\n').trimEnd();
    if (!text) continue;
    if (body) body += '\n\n';
    if (typeof section === 'object') anchors[section.anchor] = { start: body.length, end: body.length + text.length };
    body += text;
  }
  return createTextPage(url, 'markdown', body, { isContentOnly: true, metadata, anchors, notices });
}

/** Formats a list of `- Name: value` lines. Fields with a falsy value other than 0 are omitted. */
export function formatFieldList(fields: Record<string, string | number | null | undefined | false>): string {
  return Object.entries(fields)
    .filter(([, value]) => value || value === 0)
    .map(([name, value]) => `- ${name}: ${`${value}`.replace(/\s+/g, ' ')}`)
    .join('\n');
}
