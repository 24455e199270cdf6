import { createSuccess, type Result } from '../../../core/result.ts';
import type { RawPage, ReadPage } from '../../readers/reader.ts';
import { readCommit, readComparison, readPullRequestChanges } from './changes.ts';
import { readDiscussion } from './discussion.ts';
import { readBlob, readRepositoryHome, readTree } from './files.ts';
import { readRelease, readReleaseList } from './releases.ts';
import { RepositoryClient } from './repository-client.ts';
import { readIssueThread } from './thread.ts';

/** Dispatches on the routes that the site registry matches for GitHub. */
function readRoute(url: URL, repository: RepositoryClient, [route, ...segments]: string[]): Promise<Result<RawPage>> {
  const subpath = segments.join('/');
  if (route === undefined) return readRepositoryHome(url, repository);
  if (route === 'blob' || route === 'raw') return readBlob(url, repository, subpath);
  if (route === 'tree') return readTree(url, repository, subpath);
  if (route === 'releases') return subpath ? readRelease(url, repository, subpath) : readReleaseList(url, repository);
  if (route === 'discussions') return readDiscussion(url, repository, subpath);
  if (route === 'commit') return readCommit(url, repository, subpath);
  if (route === 'compare') return readComparison(url, repository, subpath);
  const [issueNumber = '', tab, sha] = segments;
  if (sha) return readCommit(url, repository, sha);
  return tab ? readPullRequestChanges(url, repository, issueNumber) : readIssueThread(url, repository, issueNumber);
}

export const readGitHubPage: ReadPage = async ({ url }, runtime, call) => {
  const [owner, name = '', ...segments] = url.pathname.split('/').filter(Boolean);
  const repository = new RepositoryClient(`${owner}/${name.replace(/\.git$/, '')}`, runtime, call);
  const page = await readRoute(url, repository, segments);
  return page.ok && (await repository.hasReadPrivateContent())
    ? createSuccess({ ...page.value, isPrivate: true })
    : page;
};
