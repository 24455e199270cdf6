import { stripTrackingParameters } from '../core/url.ts';
import { stripUrlCredentials } from '../core/url-credentials.ts';
import { mayHaveHiddenText, stripInvisibleCharacters } from '../extract/invisible-characters.ts';
import { computeSourceId } from '../store/source-repository.ts';
import { ANSI_COLOR_CODE, normalizeHitText, truncateAtWord } from './hit-text.ts';
import type { ProviderHit } from './types.ts';

const MAX_TITLE_CHARS = 300;
const MAX_URL_CHARS = 4000;
export const MAX_SNIPPET_CHARS = 1000;
const MAX_RAW_SNIPPET_CHARS = 20_000;
/** Several providers return the page's markdown as the snippet. */
const SNIPPET_OPTIONS = { isRendered: true, showsScripts: true };

const normalizeText = (text: string, maxChars: number): string =>
  truncateAtWord(normalizeHitText(stripInvisibleCharacters(normalizeHitText(text))), maxChars);

/** The HTML converter decides what markup hides, so it is loaded only for a snippet that has some. */
async function cleanSnippet(rawSnippet: string): Promise<string> {
  const snippet = rawSnippet.slice(0, MAX_RAW_SNIPPET_CHARS).replace(ANSI_COLOR_CODE, '');
  if (!mayHaveHiddenText(snippet)) return snippet;
  return (await import('../extract/hidden-text/clean-markdown.ts')).cleanMarkdown(snippet, SNIPPET_OPTIONS);
}

async function normalizeHit({ title, snippet, published, details }: ProviderHit, url: URL): Promise<ProviderHit> {
  const detailEntries = Object.entries(details ?? {}).map(([name, value]) => [
    name,
    typeof value === 'string' ? normalizeText(value, MAX_TITLE_CHARS) : value,
  ]);
  return {
    title: normalizeText(title, MAX_TITLE_CHARS) || url.host,
    url: url.href,
    snippet: normalizeText(await cleanSnippet(snippet), MAX_SNIPPET_CHARS),
    published,
    ...(details && { details: Object.fromEntries(detailEntries) }),
  };
}

/** Drops non-http(s) URLs, strips tracking parameters and credentials, merges duplicates and puts text on one line. */
export async function normalizeHits(hits: ProviderHit[]): Promise<ProviderHit[]> {
  const hitsById = new Map<string, ProviderHit>();
  for (const rawHit of hits) {
    const rawUrl = /^\s*https?:/i.test(rawHit.url) && URL.parse(stripUrlCredentials(rawHit.url.trim()));
    if (!rawUrl) continue;
    const url = stripTrackingParameters(rawUrl);
    url.username = '';
    url.password = '';
    if (url.href.length > MAX_URL_CHARS) continue;
    const hit = await normalizeHit(rawHit, url);
    const firstHit = hitsById.getOrInsert(computeSourceId(url), hit);
    firstHit.snippet ||= hit.snippet;
    firstHit.published ??= hit.published;
  }
  return [...hitsById.values()];
}
