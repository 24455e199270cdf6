import { findSpanIndex, parseBlocks } from './markdown-blocks.ts';
import type { Span } from './sentences.ts';
import { findBreakOffset, truncateBytes } from './truncate.ts';

const MAX_LINK_CHARS = 5_000;

// No subpattern can match past the start of the next link, which keeps matching linear.
export const LINK_LABEL_PATTERN = String.raw`(?:[^[\]\\]|\\.|\[[^[\]]{0,300}\]){0,600}`;
export const LINK_TARGET_PATTERN = String.raw`(?:<[^<>\n]{1,4000}>|(?:[^\s()[]|\[(?!\]\()|\([^\s()]{0,200}\)){0,4000})`;
const INLINE_LINK_PATTERN = String.raw`(!?)\[(${LINK_LABEL_PATTERN})\]\((${LINK_TARGET_PATTERN})(?: "[^"\n]{0,300}")?\)`;
const CODE_OR_LINK_PATTERN = `\`[^\`\\n]{1,500}\`|${INLINE_LINK_PATTERN}`;
/** Inline code (to skip it), an inline link, a reference definition, an `a` element or a bare URL. */
const ANY_LINK_PATTERN = [
  CODE_OR_LINK_PATTERN,
  String.raw`^ {0,3}\[([^[\]^\n]{1,200})\]: +(\S{1,4000})`,
  '<a [^<>]{0,300}?href="([^"<>]{1,4000})"',
  String.raw`(?<!src=")\b(https?://[^\s<>"\x60\]|。，）]{1,4000})`,
].join('|');

/** Replaces each link or image with its label. */
function stripLinks(markdown: string): string {
  const link = new RegExp(INLINE_LINK_PATTERN, 'g');
  // The second pass handles an image nested in a link.
  return markdown.includes('](') ? markdown.replace(link, '$2').replace(link, '$2') : markdown;
}

/** A code block needs a fence or an indent. */
const mayHaveCodeBlock = (markdown: string): boolean =>
  ['```', '~~~', '    ', '\t'].some((marker) => markdown.includes(marker));

/** Replaces each inline link or image outside code with the result of `replaceLink`. */
export function replaceProseLinks(
  markdown: string,
  replaceLink: (link: string, label: string, target: string) => string,
): string {
  if (!markdown.includes('](')) return markdown;
  const codeOrLink = new RegExp(CODE_OR_LINK_PATTERN, 'g');
  const replaceMatch = (match: string, _imageMarker?: string, label?: string, target = ''): string =>
    label === undefined ? match : replaceLink(match, label, target);
  const codeBlocks = mayHaveCodeBlock(markdown) ? parseBlocks(markdown).filter(({ kind }) => kind === 'code') : [];
  return [...codeBlocks, { start: markdown.length, end: markdown.length }]
    .map(({ start, end }, index) => {
      const prose = markdown.slice(codeBlocks[index - 1]?.end ?? 0, start);
      return (prose.includes('](') ? prose.replace(codeOrLink, replaceMatch) : prose) + markdown.slice(start, end);
    })
    .join('');
}

/** Replaces each link or image outside code with its label. */
export const stripProseLinks = (markdown: string): string =>
  replaceProseLinks(markdown, (_, label) => stripLinks(label));

/** Returns the inline links and images between two offsets. */
export function findLinkSpans(markdown: string, start: number, end: number): Span[] {
  const text = markdown.slice(start, end);
  if (!text.includes('](')) return [];
  return [...text.matchAll(new RegExp(CODE_OR_LINK_PATTERN, 'g'))]
    .filter((match) => match[2] !== undefined)
    .map(({ 0: link, index }) => ({ start: start + index, end: start + index + link.length }));
}

/** Returns the span of `links` that a cut at `offset` would split. */
export function findSplitLink(links: Span[], offset: number): Span | undefined {
  const link = links[findSpanIndex(links, offset - 1)];
  return link && link.start < offset && offset < link.end ? link : undefined;
}

/** Like `findBreakOffset`, but before a link instead of inside it, unless that link fills the range. */
export function findBreakOutsideLinks(markdown: string, start: number, end: number): number {
  const offset = findBreakOffset(markdown, start, end);
  const links = findLinkSpans(markdown, Math.max(start, offset - MAX_LINK_CHARS), offset + MAX_LINK_CHARS);
  const link = findSplitLink(links, offset);
  return !link ? offset : link.end <= end ? link.end : link.start > start ? link.start : offset;
}

/** Formats a heading or label as one line of at most `maxBytes`, without markup. */
export function formatPlainLine(markdown: string, maxBytes: number): string {
  const text = stripLinks(markdown.slice(0, 2000)).replace(/\\([!-/:-@[-`{-~])|\*\*|[`¶]|\{#[\w-]+\}/g, '$1');
  return truncateBytes(text, maxBytes);
}

/** Removes the punctuation of the enclosing sentence from the end of a bare URL. */
function trimBareUrl(url: string): string {
  const punctuation = url.includes('(') ? ".,;:!?*_'" : ".,;:!?*_')";
  let end = url.length;
  while (punctuation.includes(url[end - 1] ?? ' ')) end--;
  return url.slice(0, end);
}

/** Maps each absolute URL that a document links to, to its label. Excludes images and same-page anchors. */
export function findLinkTargets(markdown: string, baseUrl: string): Map<string, string> {
  const anyLink = new RegExp(ANY_LINK_PATTERN, 'gm');
  const pageUrl = baseUrl.split('#')[0];
  const labels = new Map<string, string>();
  for (const block of parseBlocks(markdown)) {
    if (block.kind === 'code') continue;
    for (const match of markdown.slice(block.start, block.end).matchAll(anyLink)) {
      const [, imageMarker, label, inlineUrl, referenceName, referenceUrl, href, bareUrl = ''] = match;
      const target = (inlineUrl ?? referenceUrl ?? href ?? trimBareUrl(bareUrl)).replace(/^<|>$|\\(?=[()_])/g, '');
      const url = imageMarker || !target ? null : URL.parse(target, baseUrl);
      if (!url || !/^(https?|mailto):$/.test(url.protocol) || url.href.split('#')[0] === pageUrl) continue;
      if (!labels.get(url.href)) labels.set(url.href, formatPlainLine(label ?? referenceName ?? '', 150));
    }
  }
  return labels;
}

/** Formats the result of `findLinkTargets` as a markdown list. */
export function formatLinkList(markdown: string, baseUrl: string): string {
  const formatItem = ([url, label]: [string, string]): string =>
    label && label !== url ? `- [${label.replace(/[[\]]/g, '\\$&')}](${url})` : `- ${url}`;
  return [...findLinkTargets(markdown, baseUrl)].map(formatItem).join('\n');
}
