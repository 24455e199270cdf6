import { parseBlocks } from '../text/markdown-blocks.ts';
import { findMarkdownSection } from '../text/sections.ts';
import type { Span } from '../text/sentences.ts';

/** The number of lines shown before and after a single selected line. */
const CONTEXT_LINE_COUNT = 15;
const PDF_PAGE_MARKER_PATTERN = /^\[PDF page (\d+)\b.*\]$/gm;
/** What sites add to an anchor: GitHub's line range within a diff, and Stack Exchange's `answer-` prefix. */
const ANCHOR_AFFIX_PATTERN = /(?<=^diff-[\da-f]{64})[LR].*|^answer-(?=\d+$)/;

/** Handles `#L10` and `#L10-L20`, the line links of code hosts. */
function selectLineRange(markdown: string, fragment: string): string | null {
  const [, firstLine, lastLine] = fragment.match(/^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/) ?? [];
  if (!firstLine) return null;
  const lines = markdown.split('\n');
  const isSingleCodeBlock = markdown.startsWith('```') && parseBlocks(markdown).length === 1;
  const fenceLines = isSingleCodeBlock ? [lines.shift(), lines.pop()] : [];
  const contextLineCount = lastLine ? 0 : CONTEXT_LINE_COUNT;
  const startLine = Math.max(1, Number(firstLine) - contextLineCount);
  const selectedLines = lines.slice(startLine - 1, Number(lastLine ?? firstLine) + contextLineCount);
  if (selectedLines.length === 0 || Number(firstLine) > lines.length) return null;
  const label = `Lines ${startLine} to ${startLine + selectedLines.length - 1} of ${lines.length}:\n`;
  return [label, ...fenceLines.slice(0, 1), ...selectedLines, ...fenceLines.slice(1)].join('\n');
}

/** Handles `#page=3`, the page links of PDF viewers. */
function selectPdfPage(markdown: string, fragment: string): string | null {
  const pageNumber = fragment.match(/^page=(\d+)(&|$)/)?.[1];
  const markers = pageNumber ? [...markdown.matchAll(PDF_PAGE_MARKER_PATTERN)] : [];
  const index = markers.findIndex(([, markerNumber]) => markerNumber === pageNumber);
  return index < 0 ? null : markdown.slice(markers[index]?.index, markers[index + 1]?.index).trimEnd();
}

/** Selects a section by its heading. In a PDF, prepends the page marker, which citations need. */
function selectHeadingSection(markdown: string, fragment: string): string | null {
  const section = findMarkdownSection(markdown, fragment);
  const marker = section && markdown.slice(0, markdown.indexOf(section)).match(PDF_PAGE_MARKER_PATTERN)?.at(-1);
  return marker ? `${marker}\n\n${section}` : section;
}

/** Returns the part of `markdown` that a URL `fragment` (without `#`) selects, or null if there is none. */
export function selectFragment(markdown: string, fragment: string, anchors: Record<string, Span> = {}): string | null {
  const anchor = fragment.replace(ANCHOR_AFFIX_PATTERN, '');
  const span = Object.hasOwn(anchors, anchor) ? anchors[anchor] : undefined;
  if (span) return markdown.slice(span.start, span.end);
  return (
    selectLineRange(markdown, fragment) ?? selectPdfPage(markdown, fragment) ?? selectHeadingSection(markdown, fragment)
  );
}
