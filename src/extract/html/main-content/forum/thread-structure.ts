import { getJsonLdType } from '../../metadata.ts';
import { HINT_ANSWER, HINT_COMMENT, HINT_POST, HINT_PROMOTION } from '../../parse/class-hints.ts';
import { findClosest } from '../../parse/dom.ts';
import type { DomBlock } from '../blocks.ts';
import type { PageStatistics } from '../page-statistics.ts';
import { FORUM_SCHEMA_TYPE } from '../page-type.ts';
import { type DomRegion, IN_ASIDE, IN_FOOTER } from '../regions.ts';
import { findAuthor, findPostDate, hasHeadlineLink } from './byline.ts';
import { type Byline, findBylineSeries } from './byline-series.ts';

/** Whether bylines divide all the text below the title. Unlike the articles of a blog, posts have no headlines. */
function startsWithBylineSeries(stats: PageStatistics): boolean {
  const { blocks, titleIndex, proseWords } = stats;
  const firstProseIndex = blocks.findIndex((_, index) => index > titleIndex && proseWords.getValue(index));
  const series = findBylineSeries(stats, firstProseIndex);
  const isHeadline = (block: DomBlock | undefined): unknown =>
    block && (block.headingLevel || (block.linkChars === block.charCount && block.wordCount > 3));
  const hasHeadline = ({ blockIndex }: Byline): unknown =>
    (blockIndex - 1 > titleIndex && isHeadline(blocks[blockIndex - 1])) || isHeadline(blocks[blockIndex + 1]);
  return (
    series.length > 1 &&
    series.every(({ isCertain }) => isCertain) &&
    series.filter(hasHeadline).length * 2 < series.length
  );
}

/** Whether the page declares a thread, or has below its title similar posts with an author and a date. */
export function hasThreadStructure(stats: PageStatistics): boolean {
  const { titleIndex, proseWords, blocks, headings } = stats;
  if (stats.input.metadata.jsonLdNodes.some((node) => FORUM_SCHEMA_TYPE.test(getJsonLdType(node)))) return true;
  if (titleIndex < 0) return false;
  if (startsWithBylineSeries(stats)) return true;
  const isPostCandidate = (region: DomRegion): boolean =>
    region.blockStart > titleIndex && region.repeatedItem === region && proseWords.sumRange(region) > 0;
  const firstPost = stats.regions.find(isPostCandidate);
  if (!firstPost || firstPost.landmarks & (IN_ASIDE | IN_FOOTER)) return false;
  // Replies may follow a question that has different markup. Comments follow an article.
  const isReply =
    firstPost.node.hints & (HINT_POST | HINT_ANSWER) && !(firstPost.hints & (HINT_COMMENT | HINT_PROMOTION));
  if (!isReply && proseWords.sumSlice(titleIndex + 1, firstPost.blockStart) > 0) return false;
  const posts = stats.regions.filter(
    ({ parent, signatureHash }) => parent === firstPost.parent && signatureHash === firstPost.signatureHash,
  );
  // The items of a listing have an author and a date too, but each has a linked headline.
  const isTeaser = blocks
    .slice(firstPost.blockStart, firstPost.blockEnd)
    .some(
      ({ element, linkChars, charCount }) =>
        linkChars * 3 > charCount &&
        hasHeadlineLink(findClosest(element, ({ name }) => name === 'a', 3)?.parent ?? element),
    );
  if (isTeaser || (headings.sumRange(firstPost) > 0 && !(firstPost.hints & (HINT_POST | HINT_COMMENT)))) return false;
  return posts.slice(0, 3).every((post) => findAuthor([post.node], null) && findPostDate([post.node], null));
}
