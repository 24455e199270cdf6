import { splitSections } from '../../passages/split-sections.ts';
import { toAlphanumericKey, toGitHubSlug } from '../../text/sections.ts';
import type { Span } from '../../text/sentences.ts';
import type { PageAnchor } from './page-anchors.ts';

export interface PageSection extends Span {
  /** The enclosing headings and definition term, outermost first. */
  headings: string[];
  /** The fragment of the innermost of them that has one, or an empty string. */
  fragment: string;
}

/** Long signatures are truncated differently in HTML and markdown, so labels are compared by their start. */
const LABEL_KEY_CHARS = 60;
/** These terms label a part of the definition that they are in. */
const FIELD_LABEL =
  /:$|^(?:param(?:eter)?s?|returns?|return type|raises|throws|yields|since|see also|examples?|note|warning)$/i;

/** A paragraph that is bold as a whole and as long as a sentence, which older FAQs use in place of a heading. */
const BOLD_HEADING = /(?<=^|\n\n)\*\*([^*\n]{25,300})\*\*(?=\n\n)/g;

const toLabelKey = (label: string): string =>
  toAlphanumericKey(label.replace(/\[source\]/, '')).slice(0, LABEL_KEY_CHARS);

/**
 * Splits a page at its headings and definition terms.
 * @param anchors From the page's HTML. Without them, a heading's fragment is its slug.
 */
export function splitPageSections(markdown: string, anchors: PageAnchor[] | undefined): PageSection[] {
  const anchorsByKey = Map.groupBy(anchors ?? [], ([label]) => toLabelKey(label));
  const termKeys = new Set([
    ...anchorsByKey.keys(),
    ...markdown.matchAll(BOLD_HEADING).map(([, label = '']) => toLabelKey(label)),
  ]);
  const isTerm = (label: string): boolean => !FIELD_LABEL.test(label) && termKeys.has(toLabelKey(label));
  const useCounts = new Map<string, number>();
  const fragmentsByOffset = new Map<number, string>();
  const findNextFragment = (label: string): string => {
    const key = toLabelKey(label);
    const useCount = useCounts.get(key) ?? 0;
    useCounts.set(key, useCount + 1);
    if (anchors) return anchorsByKey.get(key)?.[useCount]?.[1] ?? '';
    return toGitHubSlug(label) + (useCount > 0 ? `-${useCount}` : '');
  };
  return splitSections(markdown, isTerm).map(({ start, end, headings, headingOffsets }) => {
    const fragments = headings.map((label, index) =>
      fragmentsByOffset.getOrInsertComputed(headingOffsets[index] ?? 0, () => findNextFragment(label)),
    );
    return { start, end, headings, fragment: fragments.findLast(Boolean) ?? '' };
  });
}
