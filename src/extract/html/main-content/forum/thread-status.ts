// What a thread's page says about the thread as a whole: the accepted answer, and the posts on other pages.

import type { Notice } from '../../../../core/notice.ts';
import { isJsonLdNode, type JsonLdNode, normalizeMetadataText } from '../../metadata.ts';
import { HINT_BYLINE } from '../../parse/class-hints.ts';
import { type DomNode, findClosest, findDescendant, getTextContent } from '../../parse/dom.ts';
import type { PageStatistics } from '../page-statistics.ts';
import { listBylineNodes } from './byline.ts';
import type { Post } from './post.ts';

const ACCEPTED_MARKUP =
  /(?<!(?:un|not?|has|can)[-_]?)(?:accepted|(?:best|chosen|correct|marked|is)[-_]?(?:answer|solution|solved)|[-_]solution(?:\s|$))/i;
const ACCEPTED_LABEL =
  /^\W*(?:(?:accepted|best|chosen|verified) (?:answer|solution|reply)|accepted|solution|marked as (?:the )?(?:best )?(?:answer|solution))\W*$/i;
export const REPLY_COUNT_TEXT = /(?:^|[^\d.,])\b(\d{1,3}(?:,\d{3})+|\d+) (repl(?:ies|y)|answers?|comments?|posts?)\b/i;

const stripToLetters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

const getDeclaredAnswers = ({ input }: PageStatistics): JsonLdNode[] =>
  input.metadata.jsonLdNodes
    .flatMap(({ acceptedAnswer }) => acceptedAnswer)
    .filter(isJsonLdNode)
    .slice(0, 5);

/** Finds the reply by its text. Another user may have copied that text, so the author must agree if both are known. */
function findDeclaredAnswer({ text, author, url, '@id': id }: JsonLdNode, replies: Post[]): Post | undefined {
  const plainText = typeof text === 'string' ? text.slice(0, 2000).replace(/<[^<>]*>/g, '') : '';
  const prefix = stripToLetters(normalizeMetadataText(plainText)).slice(0, 60);
  const fragment = `${url} ${id}`.match(/#(\S+)/)?.[1];
  const name = normalizeMetadataText(isJsonLdNode(author) ? author.name : author);
  const isTarget = (node: DomNode): boolean => node.id === fragment;
  const matches = replies.filter(({ nodes, body }) =>
    (body ? [body.node] : nodes).some((node) => prefix && stripToLetters(getTextContent(node, 2000)).includes(prefix)),
  );
  return (
    replies.find(
      ({ nodes }) => fragment && nodes.some((node) => isTarget(node) || findDescendant(node, isTarget, 6)),
    ) ??
    matches.find((post) => post.author?.text === name) ??
    matches[0]
  );
}

function hasAcceptedMarkup({ nodes, body, author }: Post): boolean {
  return listBylineNodes(nodes, body?.node ?? null).some((node) => {
    if (node.name === 'button' || node.name === 'a') return false;
    if (node.name !== '#text')
      return (
        ACCEPTED_MARKUP.test(`${node.className} ${node.getAttribute('itemprop')}`) ||
        ACCEPTED_LABEL.test(node.getAttribute('aria-label') ?? node.getAttribute('title') ?? node.info)
      );
    // Users choose their own name and title.
    const isUserText = (ancestor: DomNode): unknown =>
      ancestor === author?.node ||
      ancestor.name === 'button' ||
      ancestor.hints & HINT_BYLINE ||
      /user/i.test(ancestor.className);
    const isInByline = body !== null || node.blockStart === author?.node.blockStart;
    return isInByline && node.text.length < 80 && ACCEPTED_LABEL.test(node.text) && !findClosest(node, isUserText, 3);
  });
}

/** @param replies The posts after the question. */
export function findAcceptedAnswers(stats: PageStatistics, replies: Post[]): Post[] {
  const declared = getDeclaredAnswers(stats).flatMap((answer) => findDeclaredAnswer(answer, replies) ?? []);
  const marked = declared.length ? declared : replies.filter(hasAcceptedMarkup);
  // Markup that every reply has describes the thread.
  return marked.length > 1 && marked.length === replies.length ? [] : marked;
}

/** The number of replies in the whole thread, from structured data or from a label above the replies; else 0. */
function readReplyCount(stats: PageStatistics, posts: Post[]): number {
  const { jsonLdNodes, meta } = stats.input.metadata;
  const counts = jsonLdNodes.flatMap((node) => {
    const statistics = [node.interactionStatistic].flat().filter(isJsonLdNode);
    const replyStatistic = statistics.find(({ interactionType }) =>
      /Comment|Reply/.test(JSON.stringify(interactionType ?? '')),
    );
    return node.answerCount ?? node.commentCount ?? replyStatistic?.userInteractionCount ?? [];
  });
  const declaredCount = Number(counts[0] ?? meta.get('answercount'));
  if (Number.isSafeInteger(declaredCount)) return declaredCount;
  const end = Math.min(posts[1]?.blockStart ?? 0, stats.titleIndex + 200);
  for (let index = stats.titleIndex + 1; index < end; index++) {
    const block = stats.blocks[index];
    const isInPost = posts.some(({ blockStart, blockEnd, body }) => body && index >= blockStart && index < blockEnd);
    if (!block?.digitCount || block.wordCount > 12 || stats.proseWords.getValue(index) || isInPost) continue;
    const text = getTextContent(block.element, 100);
    const [, count, noun] = REPLY_COUNT_TEXT.exec(text) ?? [];
    // A profile also has a number of posts.
    if (count && !/join/i.test(text)) return Number(count.replaceAll(',', '')) - (/post/i.test(noun ?? '') ? 1 : 0);
  }
  return 0;
}

function findNextPageHref({ input: { page } }: PageStatistics): string | undefined {
  const isNextLink = (node: DomNode): unknown =>
    (node.name === 'a' || node.name === 'link') &&
    /page|start=|offset=|\/p\d/i.test(node.getAttribute('href') ?? '') &&
    (node.getAttribute('rel')?.includes('next') ||
      (node.name === 'a' && /^next(?: page)?\W*$/i.test(getTextContent(node, 16))));
  return (page.headElements.find(isNextLink) ?? findDescendant(page.body, isNextLink))?.getAttribute('href');
}

export interface UnreadPosts {
  /** 0 if the page does not give the thread's length. */
  count: number;
  nextPageHref: string | undefined;
  /** The URL of an accepted answer that is not on this page. */
  acceptedAnswerHref: string | undefined;
}

export function findUnreadPosts(
  stats: PageStatistics,
  posts: Post[],
  replyCount: number,
  hasAcceptedAnswer: boolean,
): UnreadPosts | null {
  const url = hasAcceptedAnswer ? undefined : getDeclaredAnswers(stats)[0]?.url;
  const acceptedAnswerHref = typeof url === 'string' ? url : undefined;
  const nextPageHref = findNextPageHref(stats);
  const difference = readReplyCount(stats, posts) - replyCount;
  // Some sites include the opening post in a count of comments, but none does in a count of answers.
  const { meta, jsonLdNodes } = stats.input.metadata;
  const isExact = meta.has('answercount') || jsonLdNodes.some(({ answerCount }) => answerCount);
  const count = difference > (isExact ? 0 : 1) ? difference : 0;
  return count || nextPageHref || acceptedAnswerHref ? { count, nextPageHref, acceptedAnswerHref } : null;
}

/** @param resolveUrl Makes an `href` absolute, or returns '' if it is invalid. */
export function createUnreadPostsNotice(unread: UnreadPosts, resolveUrl: (href: string | undefined) => string): Notice {
  const { count, nextPageHref, acceptedAnswerHref } = unread;
  const subject =
    count === 1 ? '1 more post of the thread is' : `${count ? `${count} more` : 'More'} posts of the thread are`;
  const message = `${subject} not on this page${acceptedAnswerHref ? ', including the accepted answer' : ''}.`;
  return { kind: 'omitted', message, urls: [acceptedAnswerHref, nextPageHref].map(resolveUrl).filter(Boolean) };
}
