import { getBlockBody, type MarkdownBlock } from '../../text/markdown-blocks.ts';
import type { Span } from '../../text/sentences.ts';
import { findLineSpans, INLINE_CODE_SPAN } from '../evidence/plain-text.ts';
import { type CitationMarker, findCitationMarkers, getCitationTargets } from './citation-markers.ts';
import {
  CitationResolver,
  type CitationTarget,
  type KnownSources,
  normalizeReferenceLabel,
  PARENTHESIZED_CITATION,
  splitCitationWords,
} from './citation-syntax.ts';
import { hasQuantity } from './source-labels.ts';

/** A footnote, a link definition or an item of the reference list. */
export interface ReferenceEntry extends Span {
  markers: CitationMarker[];
  label: string | undefined;
  /** Whether its syntax identifies it as an entry even without a "Sources" heading. */
  isUnambiguous: boolean;
}

interface ReferenceList {
  entries: ReferenceEntry[];
  labels: Map<string, CitationTarget[]>;
  /** The blocks that contain the entries. They are not parsed as claims. */
  blocks: Set<MarkdownBlock>;
  /** Whether the answer cites entries as `(1)` and never as `[1]`. */
  usesParentheses: boolean;
}

const SOURCES_WORD =
  '(?:sources?|references?|citations?|bibliography|footnotes|links|further reading|see also|works cited|quellen?|fuentes|fontes|fonti|bronnen|źródła|références|refer[eê]ncias|источники|参考(?:文献|资料|資料|链接)?|来源|出典|출처|참고 ?(?:자료|문헌))';
/** Removed in a step of its own: with Unicode properties, the long patterns below take 10 ms to compile. */
const LEADING_SYMBOLS = /^[^\p{L}\p{N}\n]{1,12}/u;
const LIST_TITLE = String.raw`^(?:\d\d?[.)] )?(?:(?:key|main|primary|additional|cited|web|useful|related|here are (?:the|my)) )?${SOURCES_WORD}(?: (?:and|&) (?:${SOURCES_WORD}|notes))?(?:(?: I)? (?:used|cited|consulted))?[\s*_]*`;
const LIST_HEADING = new RegExp(`${LIST_TITLE}(?:[:：][\\s*_]*)?$`, 'i');
/** A heading followed by its numbered entries on the same line. */
const INLINE_LIST_HEADING = new RegExp(`${LIST_TITLE}[:：][\\s*_]*(?=\\[1\\]\\s)`, 'i');
const ENTRY_LABEL =
  /^[\s>]*(?:[-*+] )?[*_]{0,2}(?:\\?[[【](?<name>[^[\]【】\n]{1,100}?)\\?[\]】](?!\(|\[)(?<colon>:)?|(?:\(|(?:source|ref) |\| *\[?)?(?<number>\d{1,3})(?:[.):][*_]{0,2}|\]? *\|)(?=\s)|(?<raised>[⁰¹²³⁴-⁹]{1,3}))[*_]{0,2}/i;

function parseEntries(answer: string, lines: Span[], isItem: boolean, resolver: CitationResolver): ReferenceEntry[] {
  const entries: ReferenceEntry[] = [];
  for (const line of lines) {
    const labelMatch = ENTRY_LABEL.exec(answer.slice(line.start, line.end));
    const { name, colon, number, raised } = labelMatch?.groups ?? {};
    const label = name && resolver.isSourceId(name) ? undefined : (name ?? number ?? raised?.normalize('NFKC'));
    const markers = findCitationMarkers(
      answer,
      { ...line, start: line.start + (labelMatch && label ? labelMatch[0].length : 0) },
      resolver,
      true,
    );
    const last = entries.at(-1);
    if (last && !labelMatch && (last.label || isItem)) {
      last.markers.push(...markers);
      last.end = line.end;
      last.isUnambiguous ||= /^\[[^\]]+\]:\s+<?http/.test(
        answer.slice(last.start, Math.min(last.end, last.start + 120)),
      );
      continue;
    }
    const hasUrl = markers.some(({ targets }) => targets.some(({ kind }) => kind === 'url'));
    const isNumbered = (raised !== undefined || /^\d+$/.test(name ?? '')) && markers.length > 0;
    const isUnambiguous = name?.startsWith('^') ? Boolean(colon) : isNumbered || (name !== undefined && hasUrl);
    entries.push({ ...line, markers, label, isUnambiguous });
  }
  return entries;
}

/** Whether the entry has a quantity before its first marker, which indicates a claim. */
const isClaimEntry = (answer: string, { start, markers: [marker] }: ReferenceEntry): boolean =>
  hasQuantity(answer.slice(start, marker?.start ?? start));

/** Whether `entry` is a sentence that follows the list. Such a sentence may end in a citation. */
function isProseEntry(answer: string, entry: ReferenceEntry): boolean {
  const {
    label,
    markers: [marker],
    start,
    end,
  } = entry;
  return (
    !label &&
    (!marker ||
      isClaimEntry(answer, entry) ||
      (marker.hasIds && marker.start > start + 20 && /[.!?]\s*(?:\[\w+\])?$/.test(answer.slice(start, end))))
  );
}

/** Splits `[1] URL, [2] URL` into one span per entry. */
function splitInlineEntries(answer: string, { start, end }: Span): Span[] {
  const starts = [...answer.slice(start, end).matchAll(/\[\d{1,3}\]\s/g)].map(({ index }) => start + index);
  return starts.map((entryStart, index) => ({ start: entryStart, end: starts[index + 1] ?? end }));
}

function addEntries(references: ReferenceList, block: MarkdownBlock, entries: ReferenceEntry[]): void {
  references.blocks.add(block);
  for (const entry of entries) {
    const { label, markers } = entry;
    const targets = getCitationTargets(markers);
    references.entries.push(entry);
    // A footnote without a target is a remark. A numbered entry without one cannot be checked, so it stays undefined.
    if (label && (targets.length > 0 || label.startsWith('^')))
      references.labels.set(normalizeReferenceLabel(label), targets);
  }
}

/** Returns the numbers cited as `(1)`. If any block cites as `[1]`, they are values and the result is empty. */
function findParenthesizedNumbers(answer: string, blocks: MarkdownBlock[]): string[] {
  const texts = blocks.map((block) => getBlockBody(answer, block).replace(new RegExp(INLINE_CODE_SPAN, 'g'), '``'));
  if (texts.some((text) => /(?<!\w)\[\^?[1-9]\d?\]/.test(text))) return [];
  return texts.flatMap((text) =>
    [...text.matchAll(new RegExp(PARENTHESIZED_CITATION, 'g'))].flatMap(({ groups }) =>
      splitCitationWords(groups?.round?.replace(/[-–]/g, ' ') ?? ''),
    ),
  );
}

/**
 * Finds a reference list that has no recognized heading: the last numbered list, if every entry has a target and the
 * preceding text cites its numbers.
 */
function findUntitledList(
  answer: string,
  otherBlocks: Map<MarkdownBlock, ReferenceEntry[]>,
  { labels }: ReferenceList,
): [MarkdownBlock, ReferenceEntry[]][] {
  const isNumber = (text = ''): boolean => /^\d+$/.test(text);
  const isSource = (entry: ReferenceEntry): boolean =>
    isNumber(entry.label) &&
    !isClaimEntry(answer, entry) &&
    getCitationTargets(entry.markers).some(({ target }) => !isNumber(target));
  const candidates = [...otherBlocks];
  const isListBlock = ([{ kind }, entries]: [MarkdownBlock, ReferenceEntry[]]): boolean =>
    entries.some(isSource) && entries.slice(kind === 'table' ? 2 : 0).every(isSource);
  const end = candidates.findLastIndex(isListBlock) + 1;
  const start = candidates.slice(0, end).findLastIndex((candidate) => !isListBlock(candidate)) + 1;
  const precedingBlocks = new Map(candidates.slice(0, start));
  const targets = getCitationTargets([...precedingBlocks.values()].flat().flatMap(({ markers }) => markers));
  const citedLabels = new Set([
    ...targets.map(({ target }) => target),
    ...findParenthesizedNumbers(answer, [...precedingBlocks.keys()]),
  ]);
  const list = candidates.slice(start, end);
  return list.some(([, entries]) => entries.some(({ label = '' }) => citedLabels.has(label) && !labels.has(label)))
    ? list
    : [];
}

/** Finds the reference entries of `answer` and the labels that they define. */
export function parseReferenceList(answer: string, blocks: MarkdownBlock[], knownSources: KnownSources): ReferenceList {
  const references: ReferenceList = { entries: [], labels: new Map(), blocks: new Set(), usesParentheses: false };
  const resolver = new CitationResolver(knownSources);
  const otherBlocks = new Map<MarkdownBlock, ReferenceEntry[]>();
  let isInList = false;
  let isMarkedList = false;
  for (const block of blocks.filter(({ kind }) => kind !== 'code')) {
    const lines = findLineSpans(answer, block);
    const firstLine =
      block.kind === 'heading' ? getBlockBody(answer, block) : answer.slice(lines[0]?.start, lines[0]?.end);
    const title = /^[A-Za-z]/.test(firstLine) ? firstLine : firstLine.replace(LEADING_SYMBOLS, '');
    const isInlineList = block.kind === 'paragraph' && title.includes('[1]') && INLINE_LIST_HEADING.test(title);
    const isListStart = isInlineList || (block.kind !== 'item' && firstLine.length < 60 && LIST_HEADING.test(title));
    const spans = isInlineList ? splitInlineEntries(answer, block) : lines.slice(Number(isListStart));
    const entries = parseEntries(answer, spans, block.kind === 'item', resolver);
    // A plain paragraph after bulleted or numbered entries ends the list, even if it has links.
    const isPlainParagraph =
      isMarkedList && !entries[0]?.label && /^\p{L}+,? /u.test(firstLine) && /[.!?]\s*$/.test(firstLine);
    const isListEnd =
      block.kind === 'heading' ||
      (block.kind === 'paragraph' && (isPlainParagraph || entries.some((entry) => isProseEntry(answer, entry))));
    isMarkedList = block.kind === 'item' || entries.some(({ label }) => label);
    isInList = isListStart || (isInList && !isListEnd);
    if (isInList || entries.every(({ isUnambiguous }) => isUnambiguous)) addEntries(references, block, entries);
    else otherBlocks.set(block, entries);
  }
  for (const [block, entries] of findUntitledList(answer, otherBlocks, references))
    addEntries(references, block, entries);
  if (references.labels.size === 0) return references;
  const text = [...otherBlocks.keys()].filter((block) => !references.blocks.has(block));
  references.usesParentheses = findParenthesizedNumbers(answer, text).some((number) => references.labels.has(number));
  return references;
}
