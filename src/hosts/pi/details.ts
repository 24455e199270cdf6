import type { Status } from '../../core/result.ts';
import type { FetchResult } from '../../fetch/types.ts';
import type { SearchResult } from '../../search/types.ts';
import { findLinkTargets } from '../../text/links.ts';

/** Builds the `details` that pi stores for scripts and rendering, including the fields of Ollama's web tools. */
export function buildResultDetails(command: string, result: { status: Status }): Record<string, unknown> {
  if (command === 'search') {
    const { results } = result as SearchResult;
    return { ...result, results: results.map((hit) => ({ content: hit.snippet, ...hit })) };
  }
  if (command !== 'fetch') return result;
  const page = result as FetchResult;
  if (page.status !== 'found') return { ...page, title: '', content: '', links: [] };
  const { markdown, ...metadata } = page;
  return {
    ...metadata,
    title: page.title ?? '',
    content: markdown,
    links: [...findLinkTargets(markdown, page.finalUrl).keys()],
  };
}
