import { getBlockBody, type MarkdownBlock, parseBlocks } from '../../text/markdown-blocks.ts';
import type { Span } from '../../text/sentences.ts';
import { toSingleLine } from '../../text/truncate.ts';
import { findCellSpans, findLineSpans, stripMarkdown } from '../evidence/plain-text.ts';
import { findQuotations, isTitleCase } from '../evidence/quotations.ts';
import { type CodeOrigin, inferCodeOrigin } from './attribution.ts';
import { type CitationMarker, findCitationMarkers, getCitationTargets } from './citation-markers.ts';
import { CitationResolver, type CitationTarget, type KnownSources } from './citation-syntax.ts';
import { parseReferenceList, type ReferenceEntry } from './reference-list.ts';
import { type SentenceSegment, splitCitedSegments } from './sentence-segments.ts';

/** The content of a claim, independent of its position in an answer. */
export interface Statement {
  /** Markdown, with citations removed. */
  text: string;
  form: 'prose' | 'quote' | 'code';
  origin?: CodeOrigin;
  /** If the statement is a table row: the index of its cell that is under a "Default" header. */
  defaultColumn?: number;
  /** Link texts that name the source, such as "ISO 8601". The source's text need not repeat them. */
  sourceNames?: string[];
}

export interface Claim extends Statement {
  /** Offset in the answer. */
  start: number;
  /**
   * - `lead` introduces the following list, table, quotation or code block.
   * - `pointer` refers the reader to a source ("See the guide").
   * - `mention` asserts nothing, so only the existence of its targets is checked.
   */
  role: 'claim' | 'lead' | 'pointer' | 'mention';
  /** The markers inside the claim. */
  markers: CitationMarker[];
  /** The targets of its own markers and of its lead-in. */
  targets: CitationTarget[];
  /**
   * Used if `targets` is empty: the next citation in its block, else that of its label, heading or the reference list.
   */
  fallbackTargets: CitationTarget[];
  /** Used if `targets` is empty: the preceding citation. */
  precedingTargets: CitationTarget[];
}

const POINTER_PHRASE =
  /^[\s(*_]*(?:(?:please |also )?(?:see|refer to|read more|learn more|check out)\b|(?:for )?(?:more|further|full) (?:details?|info\w*|on)\b|for details\b|(?:you can )?(?:read|find|learn) (?:more|out more)\b)/i;
const LEAD_IN_ENDING = /[:：][*_]*$|\b(?:like this|like so|as follows|shown below)\.$/;
const CALLOUT_PREFIX =
  /^[\s*_]*(?:\[!\w+\]|[^\w\s"“'‘*_`[…]{1,3}\s|(?:note|tip|warning|caution|important|tl;dr|summary|bottom line)\b[*_]*:|(?<=\*\*|__)[^*_:\n]{1,30}(?::[*_]{2}|[*_]{2}:))/i;
/** The attribution of a block quote: after a dash, or in parentheses on the last line. */
const QUOTE_ATTRIBUTION =
  /(?:^|\n[ \t>]*|(?<=["”.!?*_])\s+)(?:[—–―]|--)\s?[^\n]{0,80}(?:\]\([^\n]*)?$|\n[ \t>]*\([^\n]{0,80}(?:\[|http)[^\n]*\)$/;

/** A shorter quotation in a reference entry is treated as the title of the source. */
const MIN_QUOTED_WORDS = 6;

const hasWords = ({ text }: { text: string }): boolean => /[\p{L}\p{N}]/u.test(text);
const isLabelLine = ([first, second]: Claim[]): boolean =>
  !second &&
  first?.form === 'prose' &&
  /^\S+(?: \S+){0,3}$|^\*\*[^*]+\*\*$/.test(first.text) &&
  !/[.!?][*_]*$/.test(first.text);

function createClaim({ text, start, markers }: SentenceSegment, form: Claim['form'] = 'prose'): Claim {
  const isPointer =
    form === 'prose' &&
    POINTER_PHRASE.test(text) &&
    !/[:;,] (?:\S+ ){3}|\bsays\b/.test(text.replace(/^for [^,]*,/i, ''));
  const role = hasWords({ text }) ? (isPointer ? 'pointer' : 'claim') : 'mention';
  const sourceNames = markers.flatMap(({ linkText, isSourceName }) =>
    isSourceName ? stripMarkdown(linkText).text : [],
  );
  return {
    text,
    start,
    form,
    role,
    sourceNames,
    markers,
    targets: getCitationTargets(markers),
    fallbackTargets: [],
    precedingTargets: [],
  };
}

/**
 * Returns one claim per row. If cells or columns have their own citations, returns one claim per cell, prefixed with
 * the first cell of the row.
 */
function parseTableClaims(answer: string, block: MarkdownBlock, resolver: CitationResolver): Claim[] {
  const [header = [], , ...rows] = findLineSpans(answer, block).map(({ start, end }) =>
    findCellSpans(answer.slice(start, end)).map((cell): SentenceSegment => {
      const span = { start: start + cell.start, end: start + cell.end };
      return splitCitedSegments(answer, span, findCitationMarkers(answer, span, resolver), true)[0] as SentenceSegment;
    }),
  );
  const isSourceColumn = (columnIndex: number): boolean =>
    /^\W*(?:sources?|ref\w*|citations?|links?|#|no|n°)\W*$/i.test(header[columnIndex]?.text ?? '');
  const claims = [createClaim({ text: '', start: block.start, markers: header.flatMap(({ markers }) => markers) })];
  for (const row of rows) {
    const cells = row.map((cell, columnIndex) => ({
      ...cell,
      text: isSourceColumn(columnIndex) ? '' : cell.text,
      isDefault: /\bdefault/i.test(header[columnIndex]?.text ?? ''),
      columnTargets: getCitationTargets(header[columnIndex]?.markers ?? []),
    }));
    const createRowClaim = (textCells: typeof cells, citingCells: typeof cells): Claim => {
      const text = textCells
        .filter(hasWords)
        .map((cell) => cell.text)
        .join(' | ');
      const claim = createClaim({
        text,
        start: citingCells[0]?.start ?? block.start,
        markers: citingCells.flatMap(({ markers }) => markers),
      });
      return {
        ...claim,
        defaultColumn: textCells.filter(hasWords).findIndex(({ isDefault }) => isDefault),
        targets: [...claim.targets, ...citingCells.flatMap(({ columnTargets }) => columnTargets)],
      };
    };
    const [subject, ...otherCells] = cells.filter(hasWords);
    const citedCells = otherCells.filter(({ markers, columnTargets }) => markers.length + columnTargets.length > 0);
    const isComparison =
      citedCells.length > 1 && cells.every((cell) => cell.markers.length === 0 || citedCells.includes(cell));
    if (subject && isComparison) claims.push(...otherCells.map((cell) => createRowClaim([subject, cell], [cell])));
    else claims.push(createRowClaim(cells, cells));
  }
  return claims;
}

function parseBlockClaims(answer: string, block: MarkdownBlock, resolver: CitationResolver): Claim[] {
  const body: Span = { start: block.bodyStart, end: block.bodyEnd };
  const text = getBlockBody(answer, block);
  if (block.kind === 'table') return parseTableClaims(answer, block, resolver);
  if (block.kind === 'code') {
    // Only a comment that starts with a citation counts. All other brackets are part of the code.
    const comment = /^[ \t]*(?:\/\/|#|--)[ \t]*(?:(?:source|from|see):? )?(?=[[【])/im.exec(text);
    const markerOffset = comment ? body.start + comment.index + comment[0].length : body.end;
    const markers = findCitationMarkers(
      answer,
      { start: markerOffset, end: Math.min(body.end, markerOffset + 12) },
      resolver,
    ).filter(({ hasIds }) => hasIds);
    const code = markers[0]
      ? answer.slice(body.start, markers[0].start) + answer.slice(markers[0].end, body.end)
      : text;
    return [createClaim({ text: code.replaceAll('\r', ''), start: block.start, markers: markers.slice(0, 1) }, 'code')];
  }
  const markers = findCitationMarkers(answer, body, resolver);
  if (block.kind !== 'quote' || CALLOUT_PREFIX.test(text))
    return splitCitedSegments(answer, body, markers).map((segment) => createClaim(segment));
  const attributionOffset = QUOTE_ATTRIBUTION.exec(text)?.index ?? text.length;
  const end = body.start + attributionOffset;
  const [quotation] = splitCitedSegments(
    answer,
    { ...body, end },
    markers.filter((marker) => marker.end <= end),
    true,
  ) as [SentenceSegment];
  // If the block quote starts with a quotation mark, only the text in quotation marks must be verbatim.
  return [createClaim({ ...quotation, markers }, /^[*_]*["“]/.test(quotation.text) ? 'prose' : 'quote')];
}

/** A reference entry asserts nothing, except for a passage that it quotes after its last marker. */
function parseEntryClaims(answer: string, { start, end, markers }: ReferenceEntry): Claim[] {
  const entry: Claim = {
    ...createClaim({ text: toSingleLine(answer.slice(start, end)), start, markers }),
    role: 'mention',
  };
  const tail = answer.slice(markers.at(-1)?.end ?? end, end);
  // In a link definition, the quoted text after the URL is the title.
  const inlineText = stripMarkdown(/^\s*["']/.test(tail) ? '' : toSingleLine(tail));
  const passages = findQuotations(inlineText)
    .map((span) => inlineText.text.slice(span.start, span.end))
    .filter((quotation) => quotation.split(' ').length >= MIN_QUOTED_WORDS && !isTitleCase(quotation));
  return [entry, ...passages.map((text): Claim => ({ ...entry, text, form: 'quote', role: 'claim', markers: [] }))];
}

/** Sets `precedingTargets` and `fallbackTargets` of uncited claims from the nearest cited claims. */
function propagateTargets(claims: Claim[]): void {
  let targets: CitationTarget[] = [];
  for (const claim of claims) {
    if (claim.targets.length > 0) targets = claim.targets;
    else if (targets.length > 0) claim.precedingTargets = targets;
  }
  targets = [];
  for (const claim of claims.toReversed()) {
    if (claim.targets.length > 0) targets = claim.targets;
    else if (claim.fallbackTargets.length === 0) claim.fallbackTargets = targets;
  }
}

/** Consecutive blocks that share citations: a paragraph, a whole list or a multi-paragraph block quote. */
interface BlockGroup {
  kind: MarkdownBlock['kind'];
  claims: Claim[];
}

/** Splits `answer` into claims and assigns each its citation targets. */
export function parseClaims(answer: string, knownSources: KnownSources): Claim[] {
  const blocks = parseBlocks(answer);
  const references = parseReferenceList(answer, blocks, knownSources);
  const resolver = new CitationResolver(knownSources, references.labels, references.usesParentheses);
  const blockClaims: Claim[][] = [];
  let group: BlockGroup = { kind: 'rule', claims: [] };
  /** The last sentence before `group`. */
  let introduction: Claim | undefined;
  let headingTargets: CitationTarget[] = [];
  /** A line such as "**Limits** [id]", which acts as a heading for the following items. */
  let label = { targets: headingTargets, isItem: false };
  for (const block of blocks.filter((block) => !references.blocks.has(block) && block.kind !== 'rule')) {
    const claims = parseBlockClaims(answer, block, resolver);
    blockClaims.push(claims);
    const targets = claims.flatMap((claim) => claim.targets);
    if (!claims.some(hasWords)) {
      // "Source: [id]" on its own line applies to the preceding group.
      const uncitedClaims = group.claims.filter(({ targets, role }) => targets.length === 0 && role !== 'mention');
      for (const claim of group.kind === 'paragraph'
        ? uncitedClaims.filter((claim) => claim === group.claims.at(-1))
        : uncitedClaims) {
        claim.targets = targets;
        if (claim.origin === 'unspecified') claim.origin = 'source';
        if (claim === uncitedClaims.at(-1) && claims[0]) claim.markers.push(...claims[0].markers.splice(0));
      }
      propagateTargets(group.claims);
      continue;
    }
    const isNested = group.kind === 'item' && /^\s/.test(answer.charAt(block.start));
    if (block.kind === 'code' || block.kind === 'table' || (block.kind === 'quote' && group.kind !== 'quote'))
      introduction = group.claims.at(-1);
    else if (block.kind !== group.kind && !isNested)
      introduction = block.kind === 'item' ? group.claims.at(-1) : undefined;
    const isLeadIn =
      introduction !== undefined && introduction.form === 'prose' && LEAD_IN_ENDING.test(introduction.text);
    if (introduction && isLeadIn && introduction.role === 'claim') introduction.role = 'lead';
    if (block.kind === 'heading') headingTargets = targets;
    for (const claim of claims) {
      if (block.kind === 'heading') claim.role = targets.length > 0 ? 'lead' : 'mention';
      if (claim.form === 'code') claim.origin = inferCodeOrigin(introduction?.text ?? '');
      // List items inherit the targets of their lead-in even if they have their own.
      if (isLeadIn && introduction && (claim.targets.length === 0 || block.kind === 'item'))
        claim.targets = [...claim.targets, ...introduction.targets];
      claim.precedingTargets =
        [introduction?.targets, introduction?.precedingTargets, headingTargets].find((targets) => targets?.length) ??
        [];
    }
    propagateTargets(claims);
    // A code block often precedes the sentence that explains and cites it.
    const [firstClaim] = group.claims;
    if (firstClaim?.form === 'code' && firstClaim.targets.length + firstClaim.precedingTargets.length === 0)
      firstClaim.precedingTargets = claims[0]?.targets ?? [];
    const isUnderLabel = block.kind === 'item' && (isNested || !label.isItem);
    const inheritedTargets = isUnderLabel && label.targets.length > 0 ? label.targets : headingTargets;
    for (const claim of claims)
      if (claim.targets.length + claim.fallbackTargets.length === 0) claim.fallbackTargets = inheritedTargets;
    if (!isNested && (!isUnderLabel || label.targets.length === 0))
      label = { targets: isLabelLine(claims) ? targets : [], isItem: block.kind === 'item' };
    const isSameGroup = block.kind === group.kind && (block.kind === 'item' || block.kind === 'quote');
    if (isSameGroup) group.claims.push(...claims);
    else group = { kind: block.kind, claims: [...claims] };
    // A citation at the end of a block quote applies to all its paragraphs.
    if (block.kind === 'quote' && targets.length > 0) {
      for (const claim of group.claims)
        if (claim.targets.length === 0 && claim.form === 'quote') claim.targets = targets;
    }
  }
  const referenceClaims = references.entries.flatMap((entry) => parseEntryClaims(answer, entry));
  if (blockClaims.flat().every(({ targets }) => targets.length === 0)) {
    const targets = referenceClaims.flatMap((claim) => claim.targets);
    for (const claim of blockClaims.flat()) claim.fallbackTargets = targets;
  }
  return [...blockClaims.flat(), ...referenceClaims];
}
