// Chooses the heading that names the page. The site's name is often also an `h1`, and also part of the declared title.

import { type DomBlock, isAnchoredHeading } from './main-content/blocks.ts';
import { type DeclaredMetadata, findCreativeWork, normalizeMetadataText } from './metadata.ts';
import { type DomNode, findClosest, findDescendant, getTextContent } from './parse/dom.ts';

export interface PageTitle {
  text: string | null;
  /** The index of the heading block that has the title, or -1. */
  blockIndex: number;
  /** The indexes of the heading blocks above the title that name the site. */
  siteHeadingIndexes: number[];
}

interface TitleCandidate {
  blockIndex: number;
  level: number;
  text: string;
  /** The index of the declared title's segment that equals `text`, or -1. */
  segmentIndex: number;
  isSiteName: boolean;
  isPeripheral: boolean;
  score: number;
}

const SEGMENT_SEPARATOR = /\s+(?:[-|–—·»•/]|::)+\s+|:\s+|\s+\((?=.*\)$)/;
const SITE_NAME_CLASS = /logo|brand|(?:site|blog|menu|project)[-_]*(?:title|name)/i;
const HOME_PATH = /^(?:https?:\/\/[^/]+\/?|\/|(?:\.\.?\/)*index\.html?|(?:\.\.\/?)+)$/;
const SECTION_NUMBER = /^(?:Appendix [A-Z]|[\dA-Z]+(?:\.\d+)+|\d{1,2}) /;
const MAX_CANDIDATES = 40;
const MIN_SCORE = 0.9;

/** Unicode properties are slow to compile, and ASCII text with general punctuation does not need them. */
const splitTitleWords = (text: string): string[] =>
  text.toLowerCase().match(/[^ -~\u2000-\u206f]/.test(text) ? /[\p{L}\p{N}]+/gu : /[a-z\d]+/g) ?? [];

/** A declared title, split once for the comparison with every heading. */
interface ParsedTitle {
  text: string;
  words: Set<string>;
  /** The joined words of each segment. */
  segments: string[];
  firstSegmentWords: Set<string>;
  /** The words that are not in the site's name. */
  pageWords: Set<string>;
}

function parseTitle(text: string): ParsedTitle {
  const segments = text.split(SEGMENT_SEPARATOR).map(splitTitleWords);
  const pageSegments = segments.slice(0, segments.length > 2 && !text.endsWith(')') ? -1 : 1);
  return {
    text,
    words: new Set(segments.flat()),
    segments: segments.map((words) => words.join('')),
    firstSegmentWords: new Set(segments[0]),
    pageWords: new Set(pageSegments.flat()),
  };
}

/** 3 if `title` starts with `heading`, 2.5 if they share half of their words, 1.5 for a partial match, or else 0. */
function scoreTextMatch(heading: string, words: string[], level: number, title: ParsedTitle): number {
  const { text, segments, pageWords } = title;
  if (!words.length) return text.startsWith(heading) ? 3 : 0;
  const joinedWords = words.join('');
  if (segments[0] === joinedWords || text === heading) return 3;
  // The last segment is usually the site's name.
  if (segments.at(-1) === joinedWords) return 1.5;
  if (!words.some((word) => title.words.has(word))) return 0;
  const headingWords = new Set(words);
  if (level === 1 && segments.length > 1 && headingWords.isSupersetOf(title.firstSegmentWords)) return 2.5;
  const sharedCount = headingWords.intersection(title.words).size;
  if (sharedCount * 4 >= headingWords.size + title.words.size || text.startsWith(heading)) return 2.5;
  const sharedWords = [...headingWords.intersection(pageWords)].filter((word) => word.length > 2);
  return sharedWords.length * 3 >= Math.min(headingWords.size, pageWords.size) && sharedWords.length ? 1.5 : 0;
}

function hasSiteNameMarkup(heading: DomNode): boolean {
  const isLink = ({ name }: DomNode): boolean => name === 'a';
  const link = findClosest(heading, isLink, 3) ?? findDescendant(heading, isLink, 4);
  const isHomeLink = link && HOME_PATH.test(link.getAttribute('href') ?? '');
  if (isHomeLink && getTextContent(link, 200).length >= getTextContent(heading, 200).length) return true;
  const hasSiteClass = (node: DomNode): boolean =>
    node.blockEnd - node.blockStart < 4 && SITE_NAME_CLASS.test(`${node.className} ${node === heading ? '' : node.id}`);
  return findClosest(heading, hasSiteClass, 2) !== null;
}

function listCandidates(blocks: DomBlock[], titles: ParsedTitle[], siteName: string): TitleCandidate[] {
  const candidates: TitleCandidate[] = [];
  const segments = titles.at(-1)?.segments ?? [];
  blocks.forEach(({ headingLevel: level, element, charCount, linkChars }, blockIndex) => {
    const maxCandidates = level === 1 ? 2 * MAX_CANDIDATES : level <= 3 ? MAX_CANDIDATES : 1;
    if (!level || level > 6 || !charCount || candidates.length >= maxCandidates) return;
    const text = normalizeMetadataText(getTextContent(element, 300));
    const words = splitTitleWords(text);
    const landmark = findClosest(element, ({ name, role }) =>
      /^(?:main|article|nav|navigation|aside|complementary|footer|banner)$/.test(role || name),
    );
    const isInMain = /^(?:main|article)$/.test(landmark?.role || landmark?.name || '');
    const isPeripheral = !isInMain && Boolean(landmark ?? findClosest(element, ({ name }) => name === 'header'));
    const isSiteName = text === siteName || (level === 1 && !isInMain && hasSiteNameMarkup(element));
    // In a manual, the declared title may be the page's different name in the table of contents.
    const isChapterHeading =
      level === 1 ? isInMain && isAnchoredHeading(element) : !candidates.length && SECTION_NUMBER.test(text);
    const minScore = isChapterHeading ? 1.5 : 0;
    const textScore = Math.max(minScore, ...titles.map((title) => scoreTextMatch(text, words, level, title)));
    // Some generators give a page's only heading the level that it has in the whole manual.
    const levelPenalty = level === 1 ? 0 : candidates.length ? 0.5 + 0.3 * level + (linkChars ? 0.6 : 0) : 0.5;
    const isBanner = !landmark || landmark.role === 'banner';
    const positionScore = isInMain ? 0.2 : isPeripheral ? -0.55 * (isBanner ? 1 : level) : 0;
    const score = textScore && textScore - levelPenalty + positionScore;
    const segmentIndex = segments.length > 1 ? segments.indexOf(words.join('')) : -1;
    candidates.push({ blockIndex, level, text, segmentIndex, isSiteName, isPeripheral, score });
  });
  return candidates;
}

/** Where two headings are different segments of the declared title, with no text between them, the first is the site's. */
function markSiteHeadings(candidates: TitleCandidate[], blocks: DomBlock[], declaredTitle: string): void {
  const [first, second] = candidates.filter(({ segmentIndex, isSiteName }) => segmentIndex >= 0 && !isSiteName);
  if (!first || !second || first.segmentIndex === second.segmentIndex || second.isPeripheral) return;
  const isSubtitle = second.level > first.level && second.segmentIndex > first.segmentIndex && !first.isPeripheral;
  const hasTextBetween = blocks
    .slice(first.blockIndex + 1, second.blockIndex)
    .some(({ wordCount, linkChars }) => wordCount > 12 && !linkChars);
  const isBreadcrumb = declaredTitle.includes('»') && second.segmentIndex > first.segmentIndex;
  first.isSiteName = !hasTextBetween && (isBreadcrumb || (!isSubtitle && first.score < second.score + 1.6));
  if (first.isSiteName) second.score = Math.max(second.score, MIN_SCORE);
}

/** Removes `siteName` and its separator from either end of `title`. */
function removeSiteName(title: string, siteName: string): string {
  if (!siteName || title === siteName) return title;
  const remainder = title.endsWith(siteName)
    ? /^(.+?) [-|–—·:»]+ $/.exec(title.slice(0, -siteName.length))
    : title.startsWith(siteName) && /^ ?[-|–—·:»]+ (.+)$/.exec(title.slice(siteName.length));
  return (remainder ? remainder[1] : undefined) ?? title;
}

export function findPageTitle(blocks: DomBlock[], declared: DeclaredMetadata): PageTitle {
  const { meta } = declared;
  const titles = [
    meta.get('citation_title'),
    findCreativeWork(declared)?.headline,
    meta.get('og:title') ?? meta.get('twitter:title'),
  ]
    .map(normalizeMetadataText)
    .concat(declared.title)
    .filter(Boolean);
  const declaredSiteName = normalizeMetadataText(meta.get('og:site_name'));
  const candidates = listCandidates(blocks, [...new Set(titles)].map(parseTitle), declaredSiteName);
  markSiteHeadings(candidates, blocks, declared.title);
  const siteHeadings = candidates.filter(({ isSiteName }) => isSiteName);
  const pageHeadings = candidates.filter(({ isSiteName }) => !isSiteName);
  const siteNames = [declaredSiteName, ...siteHeadings.map(({ text }) => text)];
  const pageTitle = titles.find((title) => !siteNames.includes(title));
  const [top] = pageHeadings.filter(({ score }) => score >= MIN_SCORE).sort((a, b) => b.score - a.score);
  // A later `h1` in the text may repeat the declared title more closely than the one that starts the page.
  const best =
    top &&
    pageHeadings.find(
      ({ level, score }) => level === top.level && score >= top.score - (level === 1 && top.score > 2.5 ? 0.5 : 0),
    );
  // Some sites declare their own name as the title of every page.
  const heading = pageTitle
    ? best
    : (pageHeadings.find(({ level }) => level === 1) ??
      pageHeadings.find(({ level, isPeripheral }) => level === 2 && !isPeripheral && siteHeadings.length));
  const text =
    heading?.text ?? (pageTitle ? siteNames.reduce(removeSiteName, pageTitle) : (titles[0] ?? siteHeadings[0]?.text));
  return {
    text: text ?? null,
    blockIndex: heading?.blockIndex ?? -1,
    siteHeadingIndexes: siteHeadings
      .filter(
        (site) =>
          site.text !== text && site.blockIndex < (heading?.blockIndex ?? Infinity) && (heading || site.level === 1),
      )
      .map(({ blockIndex }) => blockIndex),
  };
}
