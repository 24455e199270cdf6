import * as v from 'valibot';
import type { Result } from '../../../core/result.ts';
import { formatFencedCode } from '../../../text/fenced-code.ts';
import { parseDate } from '../../../text/parse-date.ts';
import type { RawPage } from '../../readers/reader.ts';
import { buildThreadPage, type ThreadPost } from '../thread-builder.ts';
import {
  createListNotices,
  createOmissionNotice,
  GitHubUserSchema,
  NullishStringSchema,
  type RepositoryClient,
} from './repository-client.ts';

const NullishNumberSchema = v.nullish(v.number());
const IssueSchema = v.object({
  id: NullishNumberSchema,
  title: v.string(),
  state: NullishStringSchema,
  state_reason: NullishStringSchema,
  body: NullishStringSchema,
  user: GitHubUserSchema,
  created_at: NullishStringSchema,
  closed_at: NullishStringSchema,
  comments: NullishNumberSchema,
  labels: v.nullish(v.array(v.union([v.string(), v.object({ name: v.string() })]))),
  pull_request: v.nullish(v.object({ merged_at: NullishStringSchema })),
});
const BranchSchema = v.nullish(v.object({ ref: NullishStringSchema }));
const PullRequestSchema = v.object({
  merged: v.nullish(v.boolean()),
  merged_at: NullishStringSchema,
  draft: v.nullish(v.boolean()),
  head: BranchSchema,
  base: BranchSchema,
  changed_files: NullishNumberSchema,
});
/** An issue comment, a review or a line comment. */
export const GitHubCommentSchema = v.object({
  id: NullishNumberSchema,
  user: GitHubUserSchema,
  author_association: NullishStringSchema,
  body: NullishStringSchema,
  created_at: NullishStringSchema,
  submitted_at: NullishStringSchema,
  state: NullishStringSchema,
  path: NullishStringSchema,
  line: NullishNumberSchema,
  original_line: NullishNumberSchema,
  diff_hunk: NullishStringSchema,
  in_reply_to_id: NullishNumberSchema,
});
type Comment = v.InferOutput<typeof GitHubCommentSchema>;

/** The number of lines shown from the end of a diff hunk, whose last line is the one commented on. */
const HUNK_LINE_COUNT = 6;
const REVIEW_ACTIONS: Record<string, string> = { APPROVED: 'approved', CHANGES_REQUESTED: 'requested changes' };

const getTimestamp = (comment: Comment): string => comment.submitted_at ?? comment.created_at ?? '';

export const formatCommentAuthor = ({ user, author_association: association }: Comment): string =>
  `${user?.login ?? 'ghost'}${/OWNER|MEMBER|COLLABORATOR/.test(association ?? '') ? ' (maintainer)' : ''}`;

/** @param anchorPrefix What precedes the comment's id in GitHub's URL fragment for it. */
export function convertCommentToPost(comment: Comment, anchorPrefix: string): ThreadPost | undefined {
  const reviewAction = REVIEW_ACTIONS[comment.state ?? ''];
  if (!comment.body && !reviewAction) return undefined;
  const lineNumber = comment.line ?? comment.original_line;
  const location = comment.path
    ? ` on \`${comment.path.replaceAll('`', "'")}${lineNumber ? `:${lineNumber}` : ''}\``
    : '';
  const date = parseDate(getTimestamp(comment));
  const hunk = !comment.in_reply_to_id && comment.diff_hunk?.split('\n').slice(-HUNK_LINE_COUNT).join('\n');
  return {
    anchor: anchorPrefix + comment.id,
    heading: `${formatCommentAuthor(comment)} ${reviewAction ?? 'commented'}${location}${date ? `, ${date}` : ''}`,
    body: [hunk && formatFencedCode(hunk, 'diff'), comment.body].filter(Boolean).join('\n\n'),
  };
}

/** Reads an issue or a pull request, with its comments and reviews in chronological order. */
export async function readIssueThread(
  url: URL,
  repository: RepositoryClient,
  issueNumber: string,
): Promise<Result<RawPage>> {
  const issueResponse = await repository.fetchJson(`/issues/${issueNumber}`, IssueSchema);
  if (!issueResponse.ok) return issueResponse;
  const issue = issueResponse.value;
  const isPullRequest = Boolean(issue.pull_request);
  const pullPath = `/pulls/${issueNumber}`;
  const pathsByAnchorPrefix = {
    ...(issue.comments !== 0 && { 'issuecomment-': `/issues/${issueNumber}/comments` }),
    ...(isPullRequest && { 'pullrequestreview-': `${pullPath}/reviews`, discussion_r: `${pullPath}/comments` }),
  };
  const [pullResponse, ...commentLists] = await Promise.all([
    isPullRequest ? repository.fetchJson(pullPath, PullRequestSchema) : undefined,
    ...Object.entries(pathsByAnchorPrefix).map(async ([anchorPrefix, path]) => ({
      anchorPrefix,
      ...(await repository.fetchList(path, GitHubCommentSchema)),
    })),
  ]);
  const pull = pullResponse?.ok ? pullResponse.value : undefined;
  const comments = commentLists
    .flatMap(({ anchorPrefix, items }) => items.map((comment) => ({ anchorPrefix, comment })))
    .sort((left, right) => Date.parse(getTimestamp(left.comment)) - Date.parse(getTimestamp(right.comment)) || 0);

  const mergedAt = pull?.merged_at ?? issue.pull_request?.merged_at;
  const stateDetail = pull?.draft ? 'draft' : issue.state_reason?.replace('_', ' ');
  const published = parseDate(issue.created_at);
  const fields = {
    [isPullRequest ? 'Pull request' : 'Issue']: `${repository.fullName}#${issueNumber}`,
    State: mergedAt || pull?.merged ? 'merged' : `${issue.state ?? 'unknown'}${stateDetail ? ` (${stateDetail})` : ''}`,
    Author: issue.user?.login,
    Opened: published,
    Closed: parseDate(mergedAt ?? issue.closed_at),
    Labels: issue.labels?.map((label) => (typeof label === 'string' ? label : label.name)).join(', '),
    Branches: pull?.head?.ref && `${pull.head.ref} into ${pull.base?.ref}`,
    'Changed files':
      pull?.changed_files && `${pull.changed_files}, at ${repository.buildWebUrl(`pull/${issueNumber}/files`)}`,
  };
  const notices = commentLists.flatMap((list) =>
    createListNotices(list, 'comments', list.anchorPrefix === 'issuecomment-' ? (issue.comments ?? 0) : 0),
  );
  if (pullResponse?.ok === false)
    notices.push(createOmissionNotice("The pull request's branches were not read.", pullResponse));
  return buildThreadPage(url, {
    openingPost: { anchor: `issue-${issue.id}`, heading: issue.title, body: issue.body },
    fields,
    replies: comments.flatMap(({ comment, anchorPrefix }) => convertCommentToPost(comment, anchorPrefix) ?? []),
    metadata: { title: issue.title, author: issue.user?.login, published },
    notices,
  });
}
