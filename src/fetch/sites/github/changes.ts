import { hash } from 'node:crypto';
import * as v from 'valibot';
import type { Notice } from '../../../core/notice.ts';
import type { Failure, Result } from '../../../core/result.ts';
import { formatFencedCode } from '../../../text/fenced-code.ts';
import { parseDate } from '../../../text/parse-date.ts';
import type { RawPage } from '../../readers/reader.ts';
import { buildMarkdownPage, formatFieldList, type MarkdownSection } from '../markdown-builder.ts';
import { formatReply } from '../thread-builder.ts';
import {
  createListNotices,
  createOmissionNotice,
  NullishStringSchema,
  type RepositoryClient,
} from './repository-client.ts';
import { convertCommentToPost, GitHubCommentSchema } from './thread.ts';

/** The API lists at most this many files for a commit or a comparison. */
const MAX_LISTED_FILES = 300;

const ChangedFileSchema = v.object({
  filename: v.string(),
  previous_filename: NullishStringSchema,
  status: NullishStringSchema,
  patch: NullishStringSchema,
  changes: v.nullish(v.number()),
});
type ChangedFile = v.InferOutput<typeof ChangedFileSchema>;
const CommitSummarySchema = v.object({
  sha: v.string(),
  commit: v.object({
    message: v.string(),
    author: v.nullish(v.object({ name: NullishStringSchema, date: NullishStringSchema })),
  }),
});
const CommitSchema = v.object({
  ...CommitSummarySchema.entries,
  parents: v.optional(v.array(v.object({ sha: v.string() }))),
  files: v.optional(v.array(ChangedFileSchema), []),
});
const ComparisonSchema = v.object({
  total_commits: v.number(),
  commits: v.array(CommitSummarySchema),
  files: CommitSchema.entries.files,
});

const getSubjectLine = (message: string): string => message.split(/\r?\n/)[0] ?? '';

function formatChangedFile({ filename, previous_filename: previousName, status, patch }: ChangedFile): MarkdownSection {
  const change = previousName ? `${status} from \`${previousName}\`` : status;
  // A file name can contain line breaks.
  const heading = `## \`${filename}\`${change ? ` (${change})` : ''}`.replace(/\s/g, ' ');
  const diff = patch
    ? formatFencedCode(patch, 'diff')
    : 'No diff is shown: the content is unchanged, binary or too large.';
  return {
    // GitHub's anchor for a changed file is the hash of its path.
    anchor: `diff-${hash('sha256', filename)}`,
    text: `${heading}\n\n${diff}`,
  };
}

/** Links to the complete diff of the page at `webUrl` if any file or patch is missing. */
function createDiffNotices(
  files: ChangedFile[],
  webUrl: string,
  isComplete = files.length < MAX_LISTED_FILES,
  failure?: Failure,
): Notice[] {
  // A renamed, empty or binary file has no changed lines.
  if (isComplete && files.every(({ patch, changes }) => patch || changes === 0)) return [];
  const message = isComplete
    ? 'GitHub omits the diff of some files.'
    : `Only ${files.length} of the changed files are listed.`;
  return [createOmissionNotice(`${message} The URL below has the whole diff.`, failure, [`${webUrl}.diff`])];
}

export async function readCommit(url: URL, repository: RepositoryClient, sha: string): Promise<Result<RawPage>> {
  const response = await repository.fetchJson(`/commits/${sha}`, CommitSchema);
  if (!response.ok) return response;
  const { commit, parents, files } = response.value;
  const title = getSubjectLine(commit.message);
  const metadata = { title, author: commit.author?.name, published: parseDate(commit.author?.date) };
  const messageBody = commit.message.slice(title.length).trim();
  const sections = [
    `# ${title}`,
    formatFieldList({
      Commit: `${repository.fullName}@${response.value.sha}`,
      Author: metadata.author,
      Date: metadata.published,
      Parents: parents?.map((parent) => parent.sha).join(', '),
    }),
    messageBody && formatFencedCode(messageBody, 'text'),
    ...files.map(formatChangedFile),
  ];
  return buildMarkdownPage(url, sections, metadata, createDiffNotices(files, repository.buildWebUrl(`commit/${sha}`)));
}

/** @param range `BASE...HEAD` */
export async function readComparison(url: URL, repository: RepositoryClient, range: string): Promise<Result<RawPage>> {
  const response = await repository.fetchJson(`/compare/${range}`, ComparisonSchema);
  if (!response.ok) return response;
  const { total_commits: totalCount, commits, files } = response.value;
  const title = `Comparison of ${repository.formatTitle(range)}`;
  const commitList = commits
    .map(({ sha, commit }) => `- ${sha.slice(0, 10)} ${getSubjectLine(commit.message)}`)
    .join('\n');
  const sections = [
    `# ${title}`,
    formatFieldList({
      Commits: commits.length < totalCount ? `${totalCount}, of which ${commits.length} are listed` : totalCount,
    }),
    commitList && `## Commits\n\n${commitList}`,
    ...files.map(formatChangedFile),
  ];
  const notices = createDiffNotices(files, repository.buildWebUrl(`compare/${range}`));
  if (commits.length < totalCount)
    notices.push(
      createOmissionNotice(`Only ${commits.length} of ${totalCount} commits are listed. Compare a shorter range.`),
    );
  return buildMarkdownPage(url, sections, { title }, notices);
}

/** Reads the changed files and their line comments. Files are listed, because the API rejects a large single diff. */
export async function readPullRequestChanges(
  url: URL,
  repository: RepositoryClient,
  pullNumber: string,
): Promise<Result<RawPage>> {
  const [files, comments] = await Promise.all([
    repository.fetchList(`/pulls/${pullNumber}/files`, ChangedFileSchema),
    repository.fetchList(`/pulls/${pullNumber}/comments`, GitHubCommentSchema),
  ]);
  if (files.failure && files.items.length === 0) return files.failure;
  const title = `Changes of ${repository.fullName}#${pullNumber}`;
  const sections = [
    `# ${title}`,
    ...files.items.map(formatChangedFile),
    ...comments.items.flatMap((comment) => convertCommentToPost(comment, 'r') ?? []).map(formatReply),
  ];
  return buildMarkdownPage(url, sections, { title }, [
    ...createDiffNotices(files.items, repository.buildWebUrl(`pull/${pullNumber}`), files.isComplete, files.failure),
    ...createListNotices(comments, 'line comments'),
  ]);
}
