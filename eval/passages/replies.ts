import { isCompleteView, renderView, resolveViewSize } from '../../src/fetch/view.ts';
import { formatFetchResult } from '../../src/tools/fetch/format.ts';
import { formatToolArgument } from '../../src/tools/tool.ts';

/** Returns the whole text that `web_fetch` gives a model for an HTML page with this markdown, with default settings. */
export async function formatDefaultReply(markdown: string, url: string, query?: string): Promise<string> {
  const view = await renderView(markdown, { query, ...resolveViewSize(undefined, 'm') }, url);
  if (!view.ok) return view.message;
  const metadata = { id: 's0000000', url, finalUrl: url, title: null, author: null, published: null, via: 'direct' };
  const state = { fetchedAt: '', archivedAt: null, section: null, omittedChars: 0, notices: [], isFromHtml: true };
  const complete = isCompleteView(view.value, []);
  return formatFetchResult(
    { status: 'found', ...metadata, ...state, ...view.value, complete, attempts: [], cached: false },
    formatToolArgument,
  );
}

export const computeMeanLength = (texts: string[]): number =>
  Math.round(texts.reduce((sum, text) => sum + text.length, 0) / texts.length);

/** Returns the fraction of all characters of `replies` that are in link targets. */
export function computeLinkTargetFraction(replies: string[]): number {
  const text = replies.join('\n');
  return (text.match(/(?<=\]\()[^\s)]+/g) ?? []).join('').length / text.length;
}
