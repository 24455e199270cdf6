import type { SectionScorer } from '../../passages/ranking/shortlist-sections.ts';
import { hasWordIndex, type IndexEntry, type SiteIndex } from './indexes/index-reader.ts';
import type { SitePage } from './load-page.ts';
import type { Site } from './site.ts';
import { formatPathWords, getPageKey, getPageWeight } from './site-paths.ts';
import { isOtherVariant } from './site-root.ts';

export interface PageCandidate {
  path: string;
  /** Relative to the best candidate. 0 if nothing that is known about the page matches the query. */
  score: number;
}

/** What the index and the links say about one page. */
interface KnownPage {
  path: string;
  weight: number;
  entryCount: number;
  /** The words of its path, and the titles of its first entries. */
  labels: Set<string>;
  /** `labels` as one entry. It is reused until they change, because the scorer caches by identity. */
  labelEntry: IndexEntry | undefined;
}

/** Scores by `getPageKey`, and their weight in the total. */
type Signal = [scores: Map<string, number>, weight: number];

const SHORTLIST_SIZE = 300;
const MAX_LABELS = 8;
/** The share that each further matching entry adds to a page's score. Full text has many, so there they add less. */
const ENTRY_DECAY = 0.35;
const FULL_TEXT_DECAY = 0.15;
const LINK_DECAY = 0.5;
const LABELS_WEIGHT = 0.4;
const LINKS_WEIGHT = 0.4;
const POSTINGS_WEIGHT = 1.5;
/** A page with many entries is a central or a long one, and so more likely to hold any answer. */
const ENTRY_COUNT_EXPONENT = 0.08;
/** Nothing in the title of an FAQ page matches a question, so without a word index it gets this score. */
const FAQ_SCORE = 0.75;

function scoreEntries(entries: IndexEntry[], scorer: SectionScorer, decay: number): Map<string, number> {
  const shortlist = scorer.shortlistSections(entries, SHORTLIST_SIZE).sections;
  const matchesByPage = Map.groupBy(shortlist, ({ section }) => getPageKey(section.path));
  return new Map(
    matchesByPage
      .entries()
      .map(([key, matches]) => [key, matches.reduce((sum, { score }, rank) => sum + score * decay ** rank, 0)]),
  );
}

const getFirstDirectory = (path: string, rootPath: string): string => path.slice(rootPath.length).split('/')[0] ?? '';

/** Ranks the pages that a site's index and links name. Each entry is grouped and scanned once, however many rounds follow. */
export class PageRanker {
  readonly #site: Site;
  readonly #index: SiteIndex;
  readonly #scorer: SectionScorer;
  /** By `getPageKey`. */
  readonly #pages = new Map<string, KnownPage>();
  readonly #pagesByPath = new Map<string, KnownPage | undefined>();
  readonly #entries: IndexEntry[] = [];
  readonly #links: IndexEntry[] = [];
  readonly #linkKeys = new Set<string>();
  readonly #linkedPages = new Set<SitePage>();
  /** The directories in the root in which the index or the caller names a page. */
  readonly #indexedDirectories: Set<string>;

  constructor(site: Site, index: SiteIndex, scorer: SectionScorer) {
    this.#site = site;
    this.#index = index;
    this.#scorer = scorer;
    for (const entry of index.entries) this.#addEntry(entry);
    const paths = [new URL(site.location.entryUrl).pathname, ...this.#pagesByPath.keys()];
    this.#indexedDirectories = new Set(paths.map((path) => getFirstDirectory(path, site.root.pathname)));
  }

  /** Orders the known pages by how likely they are to answer the query, from the index and the links seen so far. */
  rankPages(): PageCandidate[] {
    const [index, scorer, pages] = [this.#index, this.#scorer, this.#pages];
    if (!index.hasFullText) for (const page of this.#site.pages) this.#addLinks(page);
    const signals: Signal[] = [
      [scoreEntries(this.#entries, scorer, index.hasFullText ? FULL_TEXT_DECAY : ENTRY_DECAY), 1],
    ];
    if (!index.hasFullText) {
      const labelEntries = [...pages.values()].map((page) => {
        page.labelEntry ??= { path: page.path, title: '', text: [...page.labels].join(' ') };
        return page.labelEntry;
      });
      signals.push([scoreEntries(labelEntries, scorer, 0), LABELS_WEIGHT]);
    }
    // What the pages read so far say about a page is more specific than most of an index.
    signals.push([scoreEntries(this.#links, scorer, LINK_DECAY), LINKS_WEIGHT]);
    if (index.pageScores) signals.push([index.pageScores, POSTINGS_WEIGHT]);
    return combineSignals(signals, pages, index, scorer);
  }

  #addLinks(page: SitePage): void {
    if (this.#linkedPages.has(page)) return;
    this.#linkedPages.add(page);
    const rootPath = this.#site.root.pathname;
    for (const link of page.links) {
      // The navigation repeats on every page.
      const key = link.path + link.title + link.text;
      if (this.#linkKeys.has(key)) continue;
      this.#linkKeys.add(key);
      // A version menu may lead into a declared root. Only the index tells `v1/`, the topic, from `v1/`, the version.
      const isIndexed = this.#indexedDirectories.has(getFirstDirectory(link.path, rootPath));
      if ((isIndexed || !isOtherVariant(link.path, rootPath)) && this.#addEntry(link)) this.#links.push(link);
    }
  }

  /** Returns false for an entry of another version, or of a page that is never worth a request. */
  #addEntry(entry: IndexEntry): boolean {
    const page = this.#pagesByPath.getOrInsertComputed(entry.path, this.#getKnownPage);
    if (!page) return false;
    if (page.entryCount++ < MAX_LABELS) {
      page.labels.add(entry.title);
      page.labelEntry = undefined;
    }
    this.#entries.push(entry);
    return true;
  }

  readonly #getKnownPage = (path: string): KnownPage | undefined => {
    const rootPath = this.#site.root.pathname;
    const weight = this.#site.containsPath(path)
      ? getPageWeight(path.slice(rootPath.length - 1), this.#scorer.query.text)
      : 0;
    if (weight === 0) return undefined;
    const labels = new Set([formatPathWords(path, rootPath)]);
    return this.#pages.getOrInsert(getPageKey(path), { path, weight, entryCount: 0, labels, labelEntry: undefined });
  };
}

function combineSignals(
  signals: Signal[],
  pages: Map<string, KnownPage>,
  index: SiteIndex,
  { query }: SectionScorer,
): PageCandidate[] {
  const factors = signals.map(([scores, weight]) => weight / scores.values().reduce((a, b) => Math.max(a, b), 1e-9));
  const candidates = [...pages].map(([key, { path, entryCount, weight }]) => {
    const sum = signals.reduce((total, [scores], signal) => total + (scores.get(key) ?? 0) * (factors[signal] ?? 0), 0);
    return { path, entryCount, score: sum * weight * entryCount ** ENTRY_COUNT_EXPONENT };
  });
  const bestScore = candidates.reduce((max, { score }) => Math.max(max, score), 1e-9);
  const prefersFaq = !hasWordIndex(index) && query.text.includes('?') && !query.terms.some((term) => term.partIndexes);
  for (const candidate of candidates) {
    const isFaq = prefersFaq && /faq$/i.test(getPageKey(candidate.path));
    candidate.score = Math.max(candidate.score / bestScore, isFaq ? FAQ_SCORE : 0);
  }
  return candidates.sort((a, b) => b.score - a.score || b.entryCount - a.entryCount);
}
