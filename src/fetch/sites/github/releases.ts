import * as v from 'valibot';
import type { Result } from '../../../core/result.ts';
import { parseDate } from '../../../text/parse-date.ts';
import { demoteHeadings } from '../../../text/sections.ts';
import { parseApiResponse } from '../../readers/api-response.ts';
import type { RawPage } from '../../readers/reader.ts';
import { buildMarkdownPage, formatFieldList, type MarkdownSection } from '../markdown-builder.ts';
import { GitHubUserSchema, hasNextPage, NullishStringSchema, type RepositoryClient } from './repository-client.ts';

const ReleaseSchema = v.object({
  tag_name: v.string(),
  name: NullishStringSchema,
  body: NullishStringSchema,
  published_at: NullishStringSchema,
  prerelease: v.nullish(v.boolean()),
  author: GitHubUserSchema,
  assets: v.nullish(v.array(v.object({ name: v.string(), browser_download_url: v.string() }))),
});

function formatRelease(release: v.InferOutput<typeof ReleaseSchema>, headingLevel: number): MarkdownSection[] {
  const { tag_name: tag, name, prerelease, published_at: publishedAt, body } = release;
  const heading = name?.includes(tag.replace(/^v/, '')) ? name : [tag, name].filter(Boolean).join(': ');
  return [
    `${'#'.repeat(headingLevel)} ${heading}`,
    formatFieldList({ Tag: `${tag}${prerelease ? ' (pre-release)' : ''}`, Published: parseDate(publishedAt) }),
    body && demoteHeadings(headingLevel, body),
  ];
}

/** @param selector `latest` or `tag/NAME` */
export async function readRelease(url: URL, repository: RepositoryClient, selector: string): Promise<Result<RawPage>> {
  const release = await repository.fetchJson(`/releases/${selector.replace(/^tag\//, 'tags/')}`, ReleaseSchema);
  if (!release.ok) return release;
  const { name, tag_name: tag, author, published_at: publishedAt, assets } = release.value;
  const assetList = assets?.map((asset) => `- [${asset.name}](${asset.browser_download_url})`).join('\n');
  return buildMarkdownPage(url, [...formatRelease(release.value, 1), assetList && `## Assets\n\n${assetList}`], {
    title: `${repository.fullName} ${name || tag}`,
    author: author?.login,
    published: parseDate(publishedAt),
  });
}

export async function readReleaseList(url: URL, repository: RepositoryClient): Promise<Result<RawPage>> {
  const page = Number(url.searchParams.get('page')) || 1;
  // The site also lists ten per page, so `?page=` selects the same releases.
  const pageSize = url.searchParams.get('per_page') === '100' ? 100 : 10;
  const response = await repository.requestApi(`/releases?per_page=${pageSize}&page=${page}`);
  const releases = parseApiResponse(response, v.array(ReleaseSchema), 'GitHub');
  if (!releases.ok) return releases;
  const title = `Releases of ${repository.fullName}`;
  const nextPageUrl =
    response.ok &&
    hasNextPage(response.value) &&
    repository.buildWebUrl(`releases?${pageSize > 10 ? `per_page=${pageSize}&` : ''}page=${page + 1}`);
  const sections =
    releases.value.length > 0 ? releases.value.flatMap((release) => formatRelease(release, 2)) : ['None.'];
  return buildMarkdownPage(url, [`# ${title}`, formatFieldList({ 'Older releases': nextPageUrl }), ...sections], {
    title,
  });
}
