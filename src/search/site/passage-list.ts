import type { PassageQuery } from '../../passages/parse-query.ts';
import type { Section } from '../../passages/ranking/shortlist-sections.ts';
import type { SitePage } from './load-page.ts';
import type { PageCandidate } from './rank-pages.ts';
import type { Site } from './site.ts';
import { getPageKey, getPageWeight } from './site-paths.ts';

export interface SitePassage extends Section {
  page: SitePage;
  /** The offset of `text` in the page's markdown. */
  start: number;
  /** The innermost heading or definition term. */
  heading: string;
  fragment: string;
  /** Whether it is the entry for a qualified name in the query, such as `fn members` in `Workspace` for `Workspace::members`. */
  isDefinition: boolean;
}

/** How much the passages of the best candidate page gain over those of a page that nothing points to. */
const CANDIDATE_BONUS = 0.5;
const DEFINITION_WEIGHT = 1.5;
/** For a page that would not be worth a request, but that the caller named. */
const MIN_PAGE_WEIGHT = 0.3;

const buildWordPattern = (word: string): RegExp => new RegExp(`(?<![\\w-])${RegExp.escape(word)}(?![\\w-])`);

/** The passages of a site's loaded pages. They keep their identity as pages are added, so that each is scanned once. */
export class PassageList {
  readonly #site: Site;
  readonly #queryText: string;
  readonly #qualifiedNames: { owner: RegExp; member: RegExp }[];
  readonly #passagesByPage = new Map<SitePage, SitePassage[]>();

  constructor(site: Site, { text, terms }: PassageQuery) {
    this.#site = site;
    this.#queryText = text;
    this.#qualifiedNames = terms.flatMap((term) => {
      const [owner, member] = term.text.split(/::|\.|->/).slice(-2);
      return term.partIndexes && owner && member
        ? { owner: buildWordPattern(owner), member: buildWordPattern(member) }
        : [];
    });
  }

  /** Weights each passage by how well the index and the links say that its page fits the query. */
  listPassages(candidates: PageCandidate[]): SitePassage[] {
    const { pages, root } = this.#site;
    const scoresByKey = new Map(
      candidates.filter(({ score }) => score > 0).map(({ path, score }) => [getPageKey(path), score]),
    );
    return pages.flatMap((page) => {
      const path = page.url.slice(root.origin.length);
      const prior = 1 + CANDIDATE_BONUS * (scoresByKey.get(getPageKey(path)) ?? 0);
      const weight =
        prior * Math.max(MIN_PAGE_WEIGHT, getPageWeight(path.slice(root.pathname.length - 1), this.#queryText));
      const passages = this.#passagesByPage.getOrInsertComputed(page, () => this.#buildPassages(page));
      for (const passage of passages) passage.weight = passage.isDefinition ? weight * DEFINITION_WEIGHT : weight;
      return passages;
    });
  }

  #buildPassages(page: SitePage): SitePassage[] {
    return page.sections.map(({ start, end, headings, fragment }) => {
      const title = [...new Set([headings.length > 1 ? '' : (page.title ?? ''), ...headings])].join(' ').trim();
      const heading = headings.at(-1) ?? '';
      // A signature's parameters have names too.
      const name = heading.split('(')[0] ?? '';
      const isDefinition = this.#qualifiedNames.some(
        ({ owner, member }) => member.test(name) && owner.test(`${page.title} ${title}`),
      );
      return { title, text: page.markdown.slice(start, end), page, start, heading, fragment, isDefinition };
    });
  }
}
