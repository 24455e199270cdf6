import { excerptSection } from '../../passages/rank-sections.ts';
import type { ShortlistedSection } from '../../passages/ranking/shortlist-sections.ts';
import { computeSourceId } from '../../store/source-repository.ts';
import { normalizeHitText, truncateAtWord } from '../hit-text.ts';
import type { Hit } from '../types.ts';
import type { SitePage } from './load-page.ts';
import type { SitePassage } from './passage-list.ts';
import { toHtmlPath } from './site-paths.ts';

export interface HitOptions {
  query: string;
  maxResults: number;
  /** For all hits together, with their titles and URLs. */
  maxChars: number;
  /** Whether a markdown page is the twin of an HTML page, whose URL is then the one to cite. */
  hasMarkdownTwins: boolean;
}

/** The factor for each of the next three passages of a page. */
const SAME_PAGE_FACTOR = 0.93;
const MIN_RELATIVE_SCORE = 0.3;
/** A passage shares the remaining space with this many, itself included, in proportion to a power of their scores. */
const COMPETING_PASSAGES = 3;
const SHARE_EXPONENT = 3;
/** A passage gets this much while there is space, whatever its share. */
const PREFERRED_PASSAGE_CHARS = 500;
/** A passage that shares this fraction of its words with a better one on another page is included text. */
const MIN_REPEATED_FRACTION = 0.8;
const MAX_TITLE_CHARS = 80;
const MAX_HEADING_CHARS = 60;
/** The id, the separators and the line breaks of one formatted hit. */
const HIT_OVERHEAD_CHARS = 18;
const MIN_PASSAGE_CHARS = 200;
const GAP_SEPARATOR = '\n\n[…]\n\n';

const formatLabel = (text: string, maxChars: number): string => truncateAtWord(normalizeHitText(text), maxChars);

/** Drops text that several pages share, and lowers each further passage of a page so that other pages get a turn. */
function diversifyPassages(ranked: ShortlistedSection<SitePassage>[]): ShortlistedSection<SitePassage>[] {
  const seenPassages: { page: SitePage; words: Set<string> }[] = [];
  const countsByPage = new Map<SitePage, number>();
  return ranked
    .filter(({ section: { text, page } }) => {
      const words = new Set(text.split(/\s+/));
      const isRepeated = seenPassages.some(
        (seen) =>
          seen.page !== page &&
          seen.words.intersection(words).size >= MIN_REPEATED_FRACTION * seen.words.union(words).size,
      );
      return !isRepeated && seenPassages.push({ page, words });
    })
    .map((entry) => {
      const count = countsByPage.get(entry.section.page) ?? 0;
      countsByPage.set(entry.section.page, count + 1);
      return { ...entry, score: entry.score * SAME_PAGE_FACTOR ** Math.min(count, 3) };
    })
    .sort((a, b) => b.score - a.score);
}

/** A hit, and its excerpts of one section by their offset in the page. */
interface SelectedSection {
  hit: Hit;
  page: SitePage;
  excerpts: [start: number, text: string][];
}

function buildEmptyHit({ page, heading, fragment, text }: SitePassage, hasMarkdownTwins: boolean): Hit {
  const url = new URL(hasMarkdownTwins ? toHtmlPath(page.url) : page.url);
  url.hash = fragment;
  const title = formatLabel(page.title ?? url.host, MAX_TITLE_CHARS);
  const hit = {
    id: computeSourceId(url),
    title,
    url: url.href,
    snippet: '',
    published: page.published,
    provider: 'site',
  };
  // A definition's term is the start of its text.
  const isHeadingShown = title.includes(heading) || text.slice(0, heading.length + 20).includes(heading.slice(0, 20));
  return isHeadingShown ? hit : { ...hit, section: formatLabel(heading, MAX_HEADING_CHARS) };
}

const joinExcerpts = (excerpts: SelectedSection['excerpts']): string =>
  excerpts
    .sort(([a], [b]) => a - b)
    .map(([, text]) => text)
    .join(GAP_SEPARATOR)
    .replace(/\[…\](?:\n\n\[…\])+/g, '[…]');

/**
 * Turns the best passages into hits that fit `maxChars`. A better passage gets more of the space.
 * The passages of one section share a hit, so that its title and URL take space once.
 */
export function selectHits(
  ranked: ShortlistedSection<SitePassage>[],
  { query, maxResults, maxChars, hasMarkdownTwins }: HitOptions,
): { hit: Hit; page: SitePage }[] {
  const diversified = diversifyPassages(ranked);
  const minScore = (diversified[0]?.score ?? 0) * MIN_RELATIVE_SCORE;
  const passages = diversified.filter(({ score }) => score >= minScore);
  const getShare = (rank: number): number => (passages[rank]?.score ?? 0) ** SHARE_EXPONENT;
  const selected = new Map<string, SelectedSection>();
  let remainingChars = maxChars;
  for (const [rank, { section }] of passages.entries()) {
    const { page, start, heading, fragment, text } = section;
    const key = `${page.url}#${fragment} ${heading}`;
    const existing = selected.get(key);
    if (!existing && selected.size === maxResults) break;
    const hit = existing?.hit ?? buildEmptyHit(section, hasMarkdownTwins);
    remainingChars -= existing
      ? GAP_SEPARATOR.length
      : HIT_OVERHEAD_CHARS + hit.title.length + (hit.section?.length ?? 0) + hit.url.length;
    if (rank > 0 && remainingChars < MIN_PASSAGE_CHARS) break;
    const competingCount = Math.min(COMPETING_PASSAGES, maxResults - selected.size + (existing ? 1 : 0));
    const laterShares = Array.from({ length: competingCount }, (_, offset) => getShare(rank + offset)).reduce(
      (a, b) => a + b,
    );
    const passageChars = Math.min(
      remainingChars,
      Math.max(PREFERRED_PASSAGE_CHARS, (remainingChars * getShare(rank)) / laterShares),
    );
    const excerpt = excerptSection(text, query, Math.floor(passageChars)) || truncateAtWord(text, passageChars);
    remainingChars -= excerpt.length;
    selected.getOrInsert(key, { hit, page, excerpts: [] }).excerpts.push([start, excerpt]);
  }
  return [...selected.values()].map(({ hit, page, excerpts }) => ({
    hit: { ...hit, snippet: joinExcerpts(excerpts) },
    page,
  }));
}
