// Changelogs have no common format, but each is consistent with itself. The release titles are the largest group of
// lines that have the same markup and the same words before a version number, and whose versions are in order.
import { formatPlainLine } from '../../text/links.ts';
import { type ChangelogLine, dedentLines, getIndentation, LIST_ITEM, parseChangelogLines } from './changelog-lines.ts';
import { compareVersions } from './version-order.ts';

export interface ReleaseSection {
  version: string;
  /** The release's heading as plain text, which often has its date. */
  title: string;
  lines: ChangelogLine[];
}

export interface ReleaseOptions {
  /** Selects one package's releases in the changelog of a monorepo. */
  packageName?: string | undefined;
  /** Accepts versions without a dot, such as `252`. */
  hasIntegerVersions?: boolean | undefined;
}

interface TitleCandidate {
  lineIndex: number;
  version: string;
  title: string;
  /** `item` is any line that is probably part of a section: a list item, a table row, or one within a paragraph. */
  markup: 'heading' | 'line' | 'item';
  /** The heading level, or the indentation of another line. */
  depth: number;
  /** The words before the version, without dates. */
  prefix: string;
}

const MAX_TITLE_LENGTH = 1_000;
const MAX_PREFIX_WORDS = 7;
/** How much one title of each markup counts. Dependency updates in list items also have versions in order. */
const MARKUP_WEIGHTS = { heading: 6, line: 1, item: 0.3 };

const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`;
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`;
const DATE = new RegExp(
  String.raw`(?<![\w.])(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? +)?(?:\d{4}\.\d\d\.\d\d(?=.*\d\.\d)|\d{4}[-/](?:\d\d?|${MONTH})[-/]\d\d?|\d\d?[-/.](?:\d\d?|${MONTH})[-/.](?:19|20)\d\d|(?:${DAY} +${MONTH}|${MONTH}(?: +${DAY})?),? +(?:[\d:]{8} +(?:[a-z]{3,4} )?)?\d{4})(?!\d)`,
  'gi',
);
const VERSION_SUFFIX = String.raw`(?:[-.~_+]?[a-z]+\d*|[-.+]\d+| (?:alpha|beta|rc)(?:[ .]?\d+)?\b){0,8}`;
const createVersionPattern = (number: string): RegExp =>
  new RegExp(
    String.raw`(?<![\w.#])(?:v\.?)?(?:${number}${VERSION_SUFFIX} (?:and|to|->|→|=>) (?:[a-z]+ )?v?)?(${number}${VERSION_SUFFIX})`,
    'i',
  );
const DOTTED_VERSION = createVersionPattern(String.raw`\d+(?:\.\d+)+`);
const ANY_VERSION = createVersionPattern(String.raw`\d+(?:\.\d+)*`);
const GENERIC_PREFIX =
  /^(?:(?:version|ver|v|release|released|notes|changes|changelog|new|news|what|s|in|for|of)\b ?)*$/;
const UNRELEASED_TITLE = /^\W*(?:unreleased|upcoming|next release|in development)\b/i;
const TITLE_KEYWORD = /^(?:\S+ ){0,2}(?:changes|news|release|version|new in)\b(?!.* (?:to|by)$)/;
const DEBIAN_TITLE = /^\S+ \((?:\d+:)?(\d[^()\s]*)\) [^;]+; urgency=/;
/** A link definition, or an entry of a table of contents. */
const REFERENCE = /^\[[^\]]+\]: |^\.\. _|^[\s*|+-]*\[[^\]]*\]\([^)#]*#/;
/** What separates a section from the next one: rules, anchors and link definitions. */
const SEPARATOR = /^\W*$|^<a [^>]*>(?:<\/a>)?$|^\.\. _[^:]+:$|^\[v?\d[^\]]*\]: \S+$/;

const hasTitleWords = (prefix: string): boolean => GENERIC_PREFIX.test(prefix) || TITLE_KEYWORD.test(prefix);

function parseTitleCandidate(lines: ChangelogLine[], lineIndex: number, pattern: RegExp): TitleCandidate | undefined {
  const { text = '', level = 0, isCode } = lines[lineIndex] ?? {};
  if (isCode || text.length > MAX_TITLE_LENGTH || !/\d/.test(text)) return undefined;
  const debianVersion = DEBIAN_TITLE.exec(text)?.[1];
  if (debianVersion)
    return { lineIndex, version: debianVersion, title: text, markup: 'line', depth: 0, prefix: 'version' };
  if (!pattern.test(text) || (!level && REFERENCE.test(text))) return undefined;

  const unmarkedText = (level ? text : text.replace(LIST_ITEM, '')).replace(/<\/?[a-z][^<>]*>(?:`__?)?|^\||\|$/g, '');
  const title = formatPlainLine(unmarkedText, 200);
  const undatedTitle = title.replace(DATE, '');
  const match = pattern.exec(undatedTitle);
  if (!match?.[1] || /\.x$/i.test(match[1])) return undefined;
  const words =
    undatedTitle
      .slice(0, match.index)
      .toLowerCase()
      .match(/[\p{L}@]+/gu) ?? [];
  const prefix = words.join(' ');
  const previousLine = lines[lineIndex - 1];
  const isAfterBreak = !previousLine || previousLine.level > 0 || SEPARATOR.test(previousLine.text);
  const isContinuation = !isAfterBreak && /[\p{L},]$/u.test(previousLine.text) && /^\s*\p{Ll}{2}/u.test(text);
  if (words.length > MAX_PREFIX_WORDS || (!level && isContinuation && !GENERIC_PREFIX.test(prefix))) return undefined;

  const depth = level || getIndentation(text);
  const isLabelled = isAfterBreak && depth === 0 && TITLE_KEYWORD.test(prefix);
  // GNU NEWS files mark their titles as list items.
  const isItem = (LIST_ITEM.test(text) && !isLabelled) || text.startsWith('|');
  const markup = level ? 'heading' : isItem || !(isAfterBreak || GENERIC_PREFIX.test(prefix)) ? 'item' : 'line';
  return { lineIndex, version: match[1].replaceAll(' ', '-'), title, markup, depth, prefix };
}

const compareCandidates = (a: TitleCandidate, b: TitleCandidate): number =>
  compareVersions(undefined, a.version, b.version);

/** Returns the number of steps down and up between consecutive titles. */
function countSteps(group: TitleCandidate[]): { descending: number; ascending: number } {
  const orders = group.slice(1).map((candidate, index) => compareCandidates(group[index] ?? candidate, candidate));
  return {
    descending: orders.filter((order) => order > 0).length,
    ascending: orders.filter((order) => order < 0).length,
  };
}

function scoreGroup(group: TitleCandidate[]): number {
  const [{ markup = 'item', depth = 0, prefix = '' } = {}] = group;
  const { descending, ascending } = countSteps(group);
  const prefixWeight = hasTitleWords(prefix) ? 3 : 1;
  const indentationWeight = markup !== 'heading' && depth > 0 ? 0.3 : 1;
  return (Math.abs(descending - ascending) + 0.5) * MARKUP_WEIGHTS[markup] * prefixWeight * indentationWeight;
}

function selectTitles(candidates: TitleCandidate[]): TitleCandidate[] {
  // Generators vary the heading level with the kind of release.
  const groups = Map.groupBy(
    candidates,
    ({ markup, depth, prefix }) => `${markup === 'heading' || markup + depth} ${prefix}`,
  );
  const [best] = [...groups.values()]
    .map((group) => ({ group, score: scoreGroup(group) }))
    .sort((a, b) => b.score - a.score);
  const mainTitles = best?.group ?? [];
  const [first] = mainTitles;
  const { descending, ascending } = countSteps(mainTitles);
  // A few sentences that mention a version do not make a changelog.
  if (!first || (first.markup !== 'heading' && !hasTitleWords(first.prefix) && Math.abs(descending - ascending) < 2))
    return [];
  if (first.prefix.endsWith('@')) return mainTitles;

  // The style changes over the years. A title in another style counts if its version continues the order.
  const direction = descending >= ascending ? 1 : -1;
  const maxDepth = mainTitles.reduce((maximum, { depth }) => Math.max(maximum, depth), 0);
  const titles: TitleCandidate[] = [];
  let nextMainIndex = 0;
  for (const candidate of candidates) {
    const { markup, depth, prefix } = candidate;
    const [previous, next] = [titles.at(-1), mainTitles[nextMainIndex]];
    const isInOrder =
      (!previous || compareCandidates(previous, candidate) * direction > 0) &&
      (!next || compareCandidates(candidate, next) * direction > 0);
    const hasMainPrefix = prefix !== '' && prefix.replaceAll(' ', '') === first.prefix.replaceAll(' ', '');
    const isSameMarkup = markup === first.markup && depth <= maxDepth;
    const isProminent = markup === 'heading' || (markup === 'line' && depth === 0);
    const isTitle =
      markup === 'heading' && isSameMarkup
        ? isInOrder || GENERIC_PREFIX.test(prefix)
        : isProminent && (hasMainPrefix || (isInOrder && hasTitleWords(prefix)));
    if (candidate === next) nextMainIndex++;
    if (candidate === next || isTitle) titles.push(candidate);
  }
  return titles;
}

function trimSection(lines: ChangelogLine[]): ChangelogLine[] {
  const unreleasedIndex = lines.findIndex(({ text, level }) => level > 0 && UNRELEASED_TITLE.test(text));
  const ownLines = unreleasedIndex < 0 ? lines : lines.slice(0, unreleasedIndex);
  const hasContent = ({ text, isCode }: ChangelogLine): boolean => isCode || !SEPARATOR.test(text);
  return ownLines.slice(
    ownLines.findIndex(hasContent),
    ownLines.findLastIndex((line) => hasContent(line) && !line.level) + 1,
  );
}

function splitReleases(lines: ChangelogLine[], { packageName, hasIntegerVersions }: ReleaseOptions): ReleaseSection[] {
  const pattern = hasIntegerVersions ? ANY_VERSION : DOTTED_VERSION;
  const candidates = lines.flatMap((_, index) => parseTitleCandidate(lines, index, pattern) ?? []);
  // In a monorepo, titles have the form `NAME@VERSION`, and a section also ends at another package's title.
  const namedTitles = candidates.filter(({ markup, prefix }) => markup === 'heading' && prefix.endsWith('@'));
  const isOwnRelease = ({ prefix, title }: TitleCandidate): boolean =>
    !packageName || !prefix.endsWith('@') || title.split(/[\s[(]/).some((word) => word.startsWith(`${packageName}@`));
  const titles = selectTitles(candidates.filter(isOwnRelease));
  const boundaries = [...new Set([...titles, ...namedTitles])].sort((a, b) => a.lineIndex - b.lineIndex);
  const endIndexes = new Map(boundaries.map((title, index) => [title, boundaries[index + 1]?.lineIndex]));
  return titles.map((candidate) => {
    const { lineIndex, version, title } = candidate;
    // The title of a compact entry, as in `1.2.0: fixes …`, is also its text.
    const start = title.endsWith('…') ? lineIndex : lineIndex + 1;
    return { version, title, lines: dedentLines(trimSection(lines.slice(start, endIndexes.get(candidate)))) };
  });
}

/** Returns the sections of a changelog in document order, or none if `text` is not a changelog. */
export function parseReleases(text: string, options: ReleaseOptions = {}): ReleaseSection[] {
  const releases = splitReleases(parseChangelogLines(text), options);
  if (releases.length > 1 || !text.includes('```')) return releases;
  // A web page can have the whole changelog in one code block.
  const unfencedReleases = splitReleases(parseChangelogLines(text, { ignoreFences: true }), options);
  return unfencedReleases.length > releases.length ? unfencedReleases : releases;
}
