import type { SectionScorer } from '../../passages/ranking/shortlist-sections.ts';
import { hasWordIndex, type SiteIndex } from './indexes/index-reader.ts';
import { PassageList, type SitePassage } from './passage-list.ts';
import { type PageCandidate, PageRanker } from './rank-pages.ts';
import type { Site } from './site.ts';

/** Which further pages are worth reading: those with at least `minScore`, up to `maxPages` in the whole call. */
interface ReadLimit {
  minScore: number;
  maxPages: number;
}

/** Each round's links and passages inform the next, so rounds are small. */
const PAGES_PER_ROUND = 2;
/** The fractions of the query in the best passage at which it probably is, and probably is not, the answer. */
const HIGH_COVERAGE = 0.9;
const LOW_COVERAGE = 0.45;

/** The better the passages so far, the more promising a page must be. Tuned with eval/sites/score.ts. */
function getReadLimit(index: SiteIndex, coverage: number, isSmallSite: boolean): ReadLimit {
  if (coverage >= HIGH_COVERAGE) return { minScore: 0.85, maxPages: 3 };
  if (index.hasFullText) return { minScore: 0.5, maxPages: 4 };
  // Without a word index, a page may hold the answer although nothing that is known about it matches.
  if (!hasWordIndex(index) && (coverage < LOW_COVERAGE || isSmallSite)) return { minScore: 0, maxPages: Infinity };
  return coverage < LOW_COVERAGE ? { minScore: 0.1, maxPages: Infinity } : { minScore: 0.45, maxPages: 7 };
}

/** Reads the most promising pages until a passage covers the query or no page is worth a request. */
export async function readBestPages(
  site: Site,
  index: SiteIndex,
  scorer: SectionScorer,
): Promise<{ candidates: PageCandidate[]; passages: SitePassage[] }> {
  const { client } = site;
  const passageList = new PassageList(site, scorer.query);
  /** Includes the pages that robots.txt or the URL policy excluded, which cost no request. */
  const triedPaths = new Set<string>();
  const pageRanker = new PageRanker(site, index, scorer);
  let candidates = pageRanker.rankPages();
  let pageCount = 0;
  while (client.remainingRequestCount > 0) {
    const best = scorer.shortlistSections(passageList.listPassages(candidates), 5).sections;
    const unread = candidates.filter(({ path }) => !triedPaths.has(path) && !site.hasRequestedPage(path));
    const coverage = Math.max(0, ...best.map((entry) => (entry.section.isDefinition ? 1 : entry.coverage)));
    const { minScore, maxPages } = getReadLimit(index, coverage, unread.length <= client.remainingRequestCount);
    const roundSize = Math.min(PAGES_PER_ROUND, maxPages - pageCount, client.remainingRequestCount);
    const paths: string[] = [];
    for (const { path, score } of unread) {
      if (paths.length >= roundSize || score < minScore) break;
      triedPaths.add(path);
      if (await site.canRequestPage(path)) paths.push(path);
    }
    if (paths.length === 0) break;

    client.call.reportProgress(`Reading ${site.root.host}`);
    const pages = await Promise.all(paths.map((path) => site.loadPage(path)));
    pageCount += paths.length;
    if (!index.hasFullText && pages.some(Boolean)) candidates = pageRanker.rankPages();
  }
  return { candidates, passages: passageList.listPassages(candidates) };
}
