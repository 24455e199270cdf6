import type { Span } from '../../text/sentences.ts';
import { INLINE_CODE_SPAN, INLINE_LINK } from '../evidence/plain-text.ts';
import { BARE_URL, hasHttpScheme, isUnambiguousWebUrl, trimUrlPunctuation } from './bare-urls.ts';
import {
  BRACKET_CITATION,
  type CitationContext,
  type CitationResolver,
  type CitationTarget,
  createIdTarget,
  GENERATED_SOURCE_ID,
  normalizeReferenceLabel,
  PARENTHESIZED_CITATION,
  parseUrlTarget,
  splitCitationWords,
} from './citation-syntax.ts';
import { SOURCE_LABEL } from './source-labels.ts';

/** One citation in the text of an answer. */
export interface CitationMarker extends Span {
  targets: CitationTarget[];
  /** The text that replaces the marker in the claim. Empty unless it is a link that is part of the sentence. */
  linkText: string;
  /** Whether `linkText` is the name of the source. */
  isSourceName?: boolean;
  /** Whether the marker contains literal source ids, which `writeLinks` replaces. */
  hasIds: boolean;
}

export const getCitationTargets = (markers: CitationMarker[]): CitationTarget[] =>
  markers.flatMap(({ targets }) => targets);

type MarkerContent = Omit<CitationMarker, keyof Span>;

const MARKER_CANDIDATE = new RegExp(
  [
    INLINE_CODE_SPAN,
    INLINE_LINK,
    /<a\s[^<>]{0,200}?href="(?<href>[^"<>]{1,4000})"[^<>]{0,200}>(?<anchor>[^<>]{0,400})<\/a>/,
    /<sup>\[?(?<raised>[^<>[\]]{1,100})\]?<\/sup>/,
    /(?<superscript>[⁰¹²³⁴-⁹]{1,3})/,
    /\[(?<words>[^[\]\n]{1,400})\]\[(?<name>[^[\]\n]{0,100})\]/,
    BRACKET_CITATION,
    PARENTHESIZED_CITATION,
    new RegExp(`<?(?<url>${BARE_URL.source})>?`),
    /(?<![\w/.=-])(?<loose>s\d[\da-z]{6})(?![\w/-]|\.\w)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
/** Link text that only labels the source and is not part of the sentence. */
const SOURCE_LINK_TEXT =
  /^\W*(?:\^?\d{1,3}|(?:source|ref|reference|link|citation|cite)s?(?: ?\d+)?|https?:\S+|(?:[a-z\d-]+\.)+(?!js\b)[a-z]{2,}(?::\d+)?(?:\/\S*)?|[\d.]{7,15}(?::\d+)?)\W*$/i;
/** A document number such as "RFC 9110", which the document's text need not repeat. */
const DOCUMENT_NUMBER =
  /^\W*(?:(?:rfc|bcp|pep|jep|kep|ecma|iso(?:\/iec)?|iec|ieee|ansi|din|fips|nist(?: sp)?|uax|uts|wcag|cve|cwe|issue|pr|section|chapter|arxiv)[ :#-]{0,2}|[#§] ?)\d[\d.:-]*?(?:,? (?:§ ?|section )[\d.]+)?(?:\W*$|: )/i;
/** This pattern and the next match the text around a link that is grammatically part of its sentence. */
const OBJECT_PREFIX =
  /\b(?<!according )(?:an?|the|in|to|with|as|by|of|is|are|uses?|follows?|implements?|requires?)\s$/i;
const SENTENCE_CONTINUATION = /^ (?!(?:and|but|says|states|notes)\b)[a-z]/;
const DOCUMENT_TITLE =
  /\b(?:docs?|documentation|guide|manual|spec(?:ification)?|reference|readme|changelog|release notes|wikipedia|blog|section|page|tutorial)$| [|–—-] /i;
const LOCAL_OR_EXAMPLE_URL =
  /^https?:\/\/(?:localhost|127\.|0\.0\.0\.0|(?:[\w-]+\.)*example\.(?:com|org|net)\b|[^/]*[{$<]|your)/i;

const DESTINATION_PREFIX = /\b(?<!according |docs? )(?:open|visit|to|on|at|as|is|like|e\.g\.,?)\s[*_]{0,2}$/i;

const INLINE_CODE_URL = new RegExp(`^\`(?:https?://[^\\s\`]+|${BARE_URL.source})\`$`);
const SOURCE_LABEL_PREFIX = new RegExp(`(?<![a-z])${SOURCE_LABEL}[*_]{0,2}\\s?$`, 'i');
const SOURCE_PHRASE_PREFIX = /\b(?:see(?: also)?|per|according to)\s$/i;

/** A URL in inline code is usually a value, such as an endpoint. It is a citation only in these positions. */
const isSourcePosition = ({ before, after }: CitationContext): boolean =>
  SOURCE_LABEL_PREFIX.test(before) ||
  SOURCE_PHRASE_PREFIX.test(before) ||
  (/(?:[(（]|[.!?—–]\s)$/.test(before) && /^[)）]?\s*(?:[.;:。\n]|$)/.test(after));

/** A literal URL may be a destination ("open http://localhost:3000") instead of a source. */
const resolveLiteralUrl = (url: string, { before }: CitationContext): CitationTarget[] =>
  parseUrlTarget(url).map((citationTarget) => ({
    ...citationTarget,
    isOptional: LOCAL_OR_EXAMPLE_URL.test(url) && DESTINATION_PREFIX.test(before),
  }));

/**
 * A schemeless `url` may be a package, file or product name. It is a citation if it is a known source, or if it can
 * only be a web page and is labeled as a source. A bare hostname, or a path in the middle of a clause, must also
 * satisfy `isSourcePosition`.
 */
function resolveSchemelessUrl(
  url: string,
  context: CitationContext,
  resolver: CitationResolver,
  isReferenceEntry: boolean,
): CitationTarget[] {
  const knownTargets = resolver.resolveUrl(url);
  const isPage = url.includes('/') && !SENTENCE_CONTINUATION.test(context.after);
  if (knownTargets.length > 0) return isPage || isReferenceEntry || isSourcePosition(context) ? knownTargets : [];
  const isSource = SOURCE_LABEL_PREFIX.test(context.before) || (isReferenceEntry && /^\W*$/.test(context.after));
  return isSource && isUnambiguousWebUrl(url) ? parseUrlTarget(`https://${url}`) : [];
}

const createUrlCitation = (targets: CitationTarget[] = []): MarkerContent | undefined =>
  targets.length > 0 ? { targets, linkText: '', hasIds: false } : undefined;

function parseBracketCitation(
  content: string,
  context: CitationContext,
  resolver: CitationResolver,
): MarkerContent | undefined {
  const targets = resolver.resolveBrackets(content, context);
  if (!targets) return undefined;
  const isLink =
    resolver.labels.has(normalizeReferenceLabel(content)) && !SOURCE_LINK_TEXT.test(content) && !/^\^|\d/.test(content);
  const hasIds = targets.length > 0 && targets.every(({ kind, target }) => kind === 'id' && content.includes(target));
  return { targets, linkText: isLink ? content : '', hasIds };
}

function parseLinkCitation(
  label: string,
  linkTargets: CitationTarget[],
  { before, after }: CitationContext,
  resolver: CitationResolver,
): MarkerContent | undefined {
  const ids = splitCitationWords(label.replace(/[[\]]/g, '')).filter((word) => resolver.isSourceId(word));
  const targets = [...ids.map(createIdTarget), ...linkTargets];
  if (targets.length === 0) return undefined;
  const isTitle =
    DOCUMENT_TITLE.test(label) && /^\s*(?:$|[.)])/.test(after) && !/\b(?:the|in|a|see|at|to)\s$/i.test(before);
  const isDocumentNumber = DOCUMENT_NUMBER.test(label);
  const isInSentence = OBJECT_PREFIX.test(before) || (/\w $/.test(before) && SENTENCE_CONTINUATION.test(after));
  const linkText =
    ids.length > 0 || SOURCE_LINK_TEXT.test(label) || (isDocumentNumber && !isInSentence) || isTitle ? '' : label;
  return {
    targets,
    linkText,
    isSourceName: isDocumentNumber || DOCUMENT_TITLE.test(label),
    hasIds: targets.some(({ kind }) => kind === 'id'),
  };
}

/** Parses a match of `MARKER_CANDIDATE`. Returns the citation, if any, and the number of characters consumed. */
function parseMarkerMatch(
  match: RegExpExecArray,
  context: CitationContext,
  resolver: CitationResolver,
  isReferenceEntry: boolean,
): [MarkerContent | undefined, length?: number] {
  const {
    code,
    image,
    label = '',
    target,
    href,
    anchor = '',
    superscript,
    raised = superscript?.normalize('NFKC'),
    words,
    name,
    inside,
    round,
    url,
    loose,
  } = match.groups ?? {};
  const { before, after } = context;
  if (inside) return [parseBracketCitation(inside, context, resolver)];
  if (round) return [createUrlCitation(resolver.resolveParentheses(round))];
  if (target && !image) {
    const urls =
      label && hasHttpScheme(target) && target.includes(label)
        ? resolveLiteralUrl(target, context)
        : resolver.resolveUrl(target);
    return [parseLinkCitation(label, resolver.isSourceId(target) ? [createIdTarget(target)] : urls, context, resolver)];
  }
  if (href) return [parseLinkCitation(anchor, parseUrlTarget(href), context, resolver)];
  if (url) {
    const trimmedUrl = trimUrlPunctuation(url);
    const targets = hasHttpScheme(url)
      ? resolveLiteralUrl(trimmedUrl, context)
      : resolveSchemelessUrl(trimmedUrl, context, resolver, isReferenceEntry);
    const length = match[0].endsWith('>') ? undefined : match[0].length - url.length + trimmedUrl.length;
    return [createUrlCitation(targets), length];
  }
  if (code && INLINE_CODE_URL.test(match[0]) && (isReferenceEntry || isSourcePosition(context))) {
    const targets = hasHttpScheme(code)
      ? parseUrlTarget(code)
      : resolveSchemelessUrl(code, context, resolver, isReferenceEntry);
    return [
      createUrlCitation(
        targets.map((citationTarget) => ({ ...citationTarget, isOptional: LOCAL_OR_EXAMPLE_URL.test(code) })),
      ),
    ];
  }
  if (words) {
    // [1][2] is two citations, [the guide][2] is one link, and grid[1][2] is neither.
    const targets = resolver.labels.get(normalizeReferenceLabel(name || words));
    const isLink =
      targets && !/\w$/.test(before) && !(name && resolver.resolveBrackets(words, { before: '.', after: '' }));
    return isLink
      ? [parseLinkCitation(words, targets, context, resolver)]
      : [parseBracketCitation(words, { before, after: '[' }, resolver), words.length + 2];
  }
  if (raised) {
    const isPower = /^\d+$/.test(raised) && (resolver.labels.size === 0 || /\d$|\b\w\w?$/.test(before));
    return [isPower ? undefined : parseBracketCitation(raised, { before: '.', after }, resolver)];
  }
  // An id without square brackets, in inline code or in "(s3bucket)", may be an ordinary name.
  const id = code?.replace(/^\[(.*)\]$/, '$1') ?? loose ?? '';
  const isCited = code ? code !== id : /\((?:\w+:? )?$/.test(before) && after.startsWith(')') && /\d/.test(id.slice(2));
  return [
    GENERATED_SOURCE_ID.test(id) && (isCited || resolver.ids.has(id))
      ? parseBracketCitation(id, context, resolver)
      : undefined,
  ];
}

/**
 * Returns the citation markers in a span of `answer`, in order.
 * @param isReferenceEntry Whether the span is an entry of the reference list.
 */
export function findCitationMarkers(
  answer: string,
  { start: spanStart, end: spanEnd }: Span,
  resolver: CitationResolver,
  isReferenceEntry = false,
): CitationMarker[] {
  const text = answer.slice(spanStart, spanEnd);
  const markers: CitationMarker[] = [];
  MARKER_CANDIDATE.lastIndex = 0;
  for (let match = MARKER_CANDIDATE.exec(text); match; match = MARKER_CANDIDATE.exec(text)) {
    const { index } = match;
    const context = {
      before: text.slice(Math.max(0, index - 40), index),
      after: text.slice(MARKER_CANDIDATE.lastIndex, MARKER_CANDIDATE.lastIndex + 8),
    };
    const [citation, length = match[0].length] = parseMarkerMatch(match, context, resolver, isReferenceEntry);
    MARKER_CANDIDATE.lastIndex = index + length;
    if (citation) markers.push({ ...citation, start: spanStart + index, end: spanStart + index + length });
  }
  return markers;
}
