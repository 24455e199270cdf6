import * as v from 'valibot';
import type { Notice } from '../../../core/notice.ts';
import type { Result } from '../../../core/result.ts';
import { parseDate } from '../../../text/parse-date.ts';
import type { RawPage } from '../../readers/reader.ts';
import { buildThreadPage, formatUnreadCount, type ThreadPost } from '../thread-builder.ts';
import {
  createListNotices,
  createOmissionNotice,
  GitHubUserSchema,
  NullishStringSchema,
  type RepositoryClient,
} from './repository-client.ts';
import { formatCommentAuthor, GitHubCommentSchema } from './thread.ts';

const DiscussionSchema = v.object({
  id: v.nullish(v.number()),
  title: v.string(),
  body: NullishStringSchema,
  state: NullishStringSchema,
  user: GitHubUserSchema,
  created_at: NullishStringSchema,
  comments: v.nullish(v.number()),
  category: v.nullish(v.object({ name: NullishStringSchema })),
  answer_html_url: NullishStringSchema,
});
const CommentSchema = v.object({
  ...GitHubCommentSchema.entries,
  id: v.number(),
  html_url: NullishStringSchema,
  parent_id: v.nullish(v.number()),
  child_comment_count: v.nullish(v.number(), 0),
});
type Comment = v.InferOutput<typeof CommentSchema>;

/** Reads a discussion: the accepted answer first, and each comment followed by the replies to it. */
export async function readDiscussion(url: URL, repository: RepositoryClient, number: string): Promise<Result<RawPage>> {
  const path = `/discussions/${number}`;
  const response = await repository.fetchJson(path, DiscussionSchema);
  if (!response.ok) return response;
  const discussion = response.value;
  const list =
    discussion.comments === 0
      ? { items: [], isComplete: true }
      : await repository.fetchList(`${path}/comments`, CommentSchema);
  // The HTML page has more than a question without its comments.
  if (list.failure && list.items.length === 0) return list.failure;

  const commentsById = new Map(list.items.map((comment) => [comment.id, comment]));
  const getParent = ({ parent_id: parentId }: Comment): Comment | undefined => commentsById.get(parentId ?? 0);
  const getAnchor = ({ id, html_url: href }: Comment): string => href?.split('#')[1] ?? `discussioncomment-${id}`;
  const answerAnchor = discussion.answer_html_url?.split('#')[1];
  const answer = list.items.find((comment) => getAnchor(comment) === answerAnchor);
  const commentsByRoot = Map.groupBy(list.items, (comment) => getParent(comment) ?? comment);
  const answerGroup = answer ? [answer, getParent(answer) ?? answer] : [];
  const orderedComments = new Set([
    ...answerGroup,
    ...[...answerGroup, ...commentsByRoot.keys()].flatMap((root) => [root, ...(commentsByRoot.get(root) ?? [])]),
  ]);
  const convertToPost = (comment: Comment): ThreadPost => {
    const parent = getParent(comment);
    const action = parent ? `replied to ${parent.user?.login ?? 'ghost'}` : 'commented';
    const summary = `${comment === answer ? 'Accepted answer: ' : ''}${formatCommentAuthor(comment)} ${action}`;
    const heading = [summary, parseDate(comment.created_at)].filter(Boolean).join(', ');
    return { anchor: getAnchor(comment), heading, body: comment.body };
  };

  const listedCount = list.items.reduce(
    (sum, comment) => sum + (getParent(comment) ? 0 : 1 + comment.child_comment_count),
    0,
  );
  const commentCount = Math.max(discussion.comments ?? 0, listedCount, list.items.length);
  const notices: Notice[] = createListNotices(list, 'comments', commentCount);
  const unreadCount = commentCount - list.items.length;
  if (list.isComplete && unreadCount > 0) {
    const message = `${formatUnreadCount(unreadCount, commentCount, 'comments')} via: "browser" may have them.`;
    notices.push(createOmissionNotice(message));
  }
  if (answerAnchor && !answer) notices.push(createOmissionNotice('The accepted answer was not read.'));
  const published = parseDate(discussion.created_at);
  return buildThreadPage(url, {
    openingPost: { anchor: `discussion-${discussion.id}`, heading: discussion.title, body: discussion.body },
    fields: {
      Discussion: `${repository.fullName}#${number}`,
      Category: discussion.category?.name,
      State: discussion.state,
      Author: discussion.user?.login,
      Opened: published,
    },
    replies: [...orderedComments].map(convertToPost),
    metadata: { title: discussion.title, author: discussion.user?.login, published },
    notices,
  });
}
