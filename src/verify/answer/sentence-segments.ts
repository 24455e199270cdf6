import { findSpanIndex } from '../../text/markdown-blocks.ts';
import type { Span } from '../../text/sentences.ts';
import { toSingleLine } from '../../text/truncate.ts';
import { stripBlockquoteMarkers } from '../evidence/plain-text.ts';
import { findStatementSpans } from '../evidence/quotations.ts';
import { REPORTING_VERB } from './attribution.ts';
import type { CitationMarker } from './citation-markers.ts';
import { findSourceCredits } from './source-labels.ts';

/** A sentence of an answer, or a clause that ends in its own citation. */
export interface SentenceSegment {
  /** Markdown, with citations removed. */
  text: string;
  /** Offset in the answer. */
  start: number;
  markers: CitationMarker[];
}

/** Adjacent markers with their enclosing parentheses and lead-in words, such as `(see [a], [b])`. */
interface MarkerGroup extends Span {
  markers: CitationMarker[];
  isCredit?: boolean;
}

const OPENING_PARENTHESIS = /[(（]\s?(?:(?:see(?: also)?|sources?|via|from|per|ref|cf)[.:]?\s?)?$/i;
const SOURCE_LABEL_PREFIX =
  /(?:^|(?<=[\s.]))(?:[—–]|--|[*_]{0,2}(?:sources?|refs?|references?|via)[*_]{0,2}[:：][*_]{0,2})\s?$/i;
const REPORTING_PREDICATE = new RegExp(`^\\s(?:also|has|gives|lists|adds|${REPORTING_VERB})\\b`);
const PREPOSITION_PREFIX = /\b(?:according to|per|see|in|from|by|at)\s$/i;

function groupMarkers(answer: string, range: Span, markers: CitationMarker[]): MarkerGroup[] {
  const groups: MarkerGroup[] = [];
  const credits = findSourceCredits(answer, range, markers);
  for (const marker of markers) {
    const last = groups.at(-1);
    const credit = credits[findSpanIndex(credits, marker.start)];
    if (credit && marker.start < credit.end) {
      if (last?.start === credit.start) last.markers.push(marker);
      else groups.push({ ...credit, markers: [marker], isCredit: true });
      continue;
    }
    const isAdjacent =
      last &&
      !last.isCredit &&
      !marker.linkText === !last.markers[0]?.linkText &&
      /^[\s,;、，]*(?:and\s)?$/.test(answer.slice(last.end, marker.start));
    if (isAdjacent) {
      last.end = marker.end;
      last.markers.push(marker);
    } else groups.push({ start: marker.start, end: marker.end, markers: [marker] });
  }
  return groups;
}

/** Extends `group` over its parentheses or label, and returns the text that replaces it in the claim. */
function consumeMarkerGroup(answer: string, group: MarkerGroup, minOffset: number, maxOffset: number): string {
  if (group.isCredit) return '';
  const before = answer.slice(Math.max(minOffset, group.start - 24), group.start);
  const after = answer.slice(group.end, Math.min(maxOffset, group.end + 12));
  const opening = /^\s?[)）]/.test(after) ? OPENING_PARENTHESIS.exec(before)?.[0] : undefined;
  const label = SOURCE_LABEL_PREFIX.exec(before)?.[0];
  if (opening) group.end += after.search(/[)）]/) + 1;
  group.start -= (opening ?? label ?? '').length;
  if (opening || label) return '';
  const isSentenceStart =
    group.start === minOffset ? minOffset === 0 || !/\S/.test(before) : /[.!?]["”)]?\s+$/.test(before);
  if (group.markers[0]?.linkText) {
    const isStandalone = isSentenceStart && group.start > minOffset && /^\.?\s*(?:$|[A-Z])/.test(after);
    return isStandalone ? '' : group.markers.map(({ linkText }) => linkText).join(', ');
  }
  // After a period, a marker ends the previous sentence unless a verb follows: the next may start with "npm".
  const predicate = !/\S/.test(before) ? /^\s[a-z]+\b(?![A-Z_(.])/ : REPORTING_PREDICATE;
  if (isSentenceStart && predicate.test(after)) return 'The source';
  return PREPOSITION_PREFIX.test(before) && (/^[,:]/.test(after) || /(?:see|per|to)\s$/i.test(before))
    ? 'the source'
    : '';
}

/**
 * Splits `range` into sentences and assigns each its markers, whether they precede or follow the period.
 * @param isSingleSegment Disables splitting, for a block quote or a table cell.
 */
export function splitCitedSegments(
  answer: string,
  range: Span,
  markers: CitationMarker[],
  isSingleSegment = false,
): SentenceSegment[] {
  let text = '';
  let readOffset = range.start;
  const replacements: { start: number; answerOffset: number; markers: CitationMarker[]; isRemoved: boolean }[] = [];
  for (const group of groupMarkers(answer, range, markers)) {
    const replacementText = consumeMarkerGroup(answer, group, readOffset, range.end);
    const precedingText = answer.slice(readOffset, group.start);
    const isFollowedByWord = /^[\p{L}\p{N}]/u.test(answer.charAt(group.end));
    text += replacementText ? precedingText + replacementText : precedingText.trimEnd();
    replacements.push({
      start: text.length,
      answerOffset: group.end,
      markers: group.markers,
      isRemoved: !replacementText,
    });
    if (!replacementText && isFollowedByWord && /[\0-\x7f]$/.test(text)) text += ' ';
    readOffset = group.end;
  }
  text += answer.slice(readOffset, range.end);

  const toAnswerOffset = (offset: number): number => {
    const last = replacements[findSpanIndex(replacements, offset)];
    return last ? last.answerOffset + offset - last.start : range.start + offset;
  };
  const segments: SentenceSegment[] = [];
  const addSegment = (start: number, end: number, segmentReplacements: typeof replacements): void => {
    const words = toSingleLine(stripBlockquoteMarkers(text.slice(start, end)).replace(/^[\s,;]+/, ''));
    segments.push({
      text: words,
      start: Math.min(toAnswerOffset(start), range.end),
      markers: segmentReplacements.flatMap((replacement) => replacement.markers),
    });
  };
  const spans = isSingleSegment ? [] : findStatementSpans({ text, codeSpans: [] });
  if (spans.length === 0) spans.push({ start: 0, end: text.length });
  let nextIndex = 0;
  for (const [index, span] of spans.entries()) {
    const firstIndex = nextIndex;
    while (
      nextIndex < replacements.length &&
      (replacements[nextIndex]?.start ?? 0) <= (spans[index + 1]?.start ?? text.length)
    )
      nextIndex++;
    let segmentReplacements = replacements.slice(firstIndex, nextIndex);
    let { start } = span;
    // "A is 5 [a], while B is 7 [b]" is two claims, each with its own source.
    for (const replacement of isSingleSegment ? [] : segmentReplacements.slice(0, -1)) {
      const [head, tail] = [
        text.slice(start, replacement.start),
        text.slice(replacement.start, segmentReplacements.at(-1)?.start),
      ];
      const isClauseBreak = /^\s?(?:[,;，；]|(?:and|but|while|whereas|versus|vs)\b)/.test(tail);
      const hasClauseLength = (words: string): boolean => /\S+\s+\S+\s+\S|[^\0-\u0dff]{4}/.test(words.trim());
      // A bare URL in the middle of a sentence is more often its subject than a citation.
      const isBareUrl = replacement.markers.some((marker) =>
        /^\s<?http/.test(answer.slice(marker.start - 1, marker.start + 5)),
      );
      if (isBareUrl && segmentReplacements.at(-1)?.markers.some(({ hasIds }) => hasIds)) continue;
      if (!replacement.isRemoved || !isClauseBreak || !hasClauseLength(head) || !hasClauseLength(tail)) continue;
      addSegment(start, replacement.start, segmentReplacements.slice(0, segmentReplacements.indexOf(replacement) + 1));
      segmentReplacements = segmentReplacements.slice(segmentReplacements.indexOf(replacement) + 1);
      start = replacement.start;
    }
    addSegment(start, span.end, segmentReplacements);
  }
  return segments;
}
