import * as v from 'valibot';
import { createSuccess, type Result } from '../../../core/result.ts';
import { decodeText } from '../../../extract/charset.ts';
import { detectDocument } from '../../../extract/format-registry.ts';
import type { HttpResponse } from '../../../net/types.ts';
import { formatFencedCode } from '../../../text/fenced-code.ts';
import { parseDate } from '../../../text/parse-date.ts';
import { parseApiResponse } from '../../readers/api-response.ts';
import type { RawPage } from '../../readers/reader.ts';
import { buildMarkdownPage, formatFieldList } from '../markdown-builder.ts';
import {
  createOmissionNotice,
  DirectorySchema,
  NullishStringSchema,
  type RepositoryClient,
} from './repository-client.ts';

const PROSE_FILE_PATTERN = /(\.(md|markdown|mdx|txt|rst|adoc)|(^|\/)(readme|licen[cs]e|changelog|notice|copying))$/i;
/** GitHub shows this README in preference to the one in the root directory. */
const PREFERRED_README_PATH = '.github/README.md';

const RepositorySchema = v.object({
  full_name: v.string(),
  description: NullishStringSchema,
  homepage: NullishStringSchema,
  language: NullishStringSchema,
  stargazers_count: v.nullish(v.number()),
  license: v.nullish(v.object({ spdx_id: NullishStringSchema })),
  pushed_at: NullishStringSchema,
  archived: v.nullish(v.boolean()),
});
const ContentsSchema = v.union([DirectorySchema, v.object({ type: v.literal('file') })]);
const Base64FileSchema = v.object({ encoding: v.literal('base64'), content: v.string() });

const decodeBody = ({ body, headers }: HttpResponse): string => decodeText(body, headers['content-type']);

/** The raw host serves a symbolic link as its target path, whereas the API resolves it. */
const isSymbolicLink = (rawFile: HttpResponse): boolean => /^\S+\.md$/i.test(decodeBody(rawFile));

async function readFile(url: URL, repository: RepositoryClient, refAndPath: string): Promise<Result<RawPage>> {
  const response = await repository.fetchFile(refAndPath);
  if (!response.ok) return response;
  const document = detectDocument({
    body: response.value.body,
    contentType: response.value.headers['content-type'],
    fileName: refAndPath,
  });
  const text = document.ok && ['text', 'html'].includes(document.value.format) && document.value.body;
  // The reader chain converts any other format, or reports it as unsupported.
  if (typeof text !== 'string') return createSuccess({ ...response.value, url, isContentOnly: true });
  const extension = refAndPath.match(/\.(\w+)$/)?.[1] ?? '';
  // Without a fence, a `#` comment in source code would be parsed as a heading.
  const markdown = PROSE_FILE_PATTERN.test(refAndPath) ? text : formatFencedCode(text, extension);
  return buildMarkdownPage(url, [markdown], { title: repository.formatTitle(refAndPath) });
}

async function fetchReadme(repository: RepositoryClient): Promise<Result<{ text: string; directory: string }>> {
  const [preferredFile, rootFile] = await Promise.all([
    repository.fetchRawFile(`HEAD/${PREFERRED_README_PATH}`),
    repository.fetchRawFile('HEAD/README.md'),
  ]);
  const rawFile = !preferredFile.ok && preferredFile.reason === 'not_found' ? rootFile : preferredFile;
  const directory = preferredFile.ok ? '.github/' : '';
  if (rawFile.ok && !isSymbolicLink(rawFile.value))
    return createSuccess({ text: decodeBody(rawFile.value), directory });
  const response = await repository.requestApi('/readme', 'application/vnd.github.v3.raw');
  if (!response.ok) return response;
  const file = parseApiResponse(response, Base64FileSchema, 'GitHub');
  return createSuccess({
    text: file.ok ? decodeText(Buffer.from(file.value.content, 'base64')) : decodeBody(response.value),
    directory: '',
  });
}

export async function readRepositoryHome(url: URL, repository: RepositoryClient): Promise<Result<RawPage>> {
  const [readme, response] = await Promise.all([fetchReadme(repository), repository.fetchJson('', RepositorySchema)]);
  if (!readme.ok) return readme;
  const details = response.ok ? response.value : undefined;
  const title = details?.full_name ?? repository.fullName;
  const fieldList = formatFieldList({
    Repository: `${title}${details?.archived ? ' (archived)' : ''}`,
    About: details?.description,
    Homepage: details?.homepage,
    Language: details?.language,
    Stars: details?.stargazers_count,
    License: details?.license?.spdx_id?.replace('NOASSERTION', ''),
    'Last push': parseDate(details?.pushed_at),
    Files: `https://github.com/${title}/tree/HEAD`,
    'Relative links start at': `https://github.com/${title}/blob/HEAD/${readme.value.directory}`,
  });
  return buildMarkdownPage(url, [fieldList, { anchor: 'readme', text: readme.value.text }], { title });
}

async function fetchDirectoryReadme(
  repository: RepositoryClient,
  refAndPath: string,
  entries: { name: string }[],
): Promise<Result<HttpResponse> | undefined> {
  if (entries.some(({ name }) => name === '.github')) {
    const preferredFile = await repository.fetchRawFile(`${refAndPath}/${PREFERRED_README_PATH}`);
    if (preferredFile.ok && !isSymbolicLink(preferredFile.value)) return preferredFile;
  }
  const readmeEntry = entries.find(({ name }) => /^readme(\.\w+)?$/i.test(name));
  return readmeEntry && repository.fetchFile(`${refAndPath}/${readmeEntry.name}`);
}

/** Reads a directory listing with its README, or the file if `refAndPath` is one. */
export async function readTree(url: URL, repository: RepositoryClient, refAndPath: string): Promise<Result<RawPage>> {
  const contents = parseApiResponse(await repository.requestContents(refAndPath), ContentsSchema, 'GitHub');
  if (!contents.ok) return contents;
  const entries = contents.value;
  if (!Array.isArray(entries)) return readFile(url, repository, refAndPath);
  const readme = await fetchDirectoryReadme(repository, refAndPath, entries);
  const title = repository.formatTitle(refAndPath);
  const fieldList = formatFieldList({
    Directory: title,
    'Files are at': repository.buildWebUrl(`blob/${refAndPath}/`),
    'Directories are at': repository.buildWebUrl(`tree/${refAndPath}/`),
  });
  const notices = [
    entries.length >= 1000 &&
      createOmissionNotice('GitHub lists only the first 1000 entries. Fetch any other by its path.'),
    readme?.ok === false && createOmissionNotice('The README was not read.', readme),
  ].filter((notice) => notice !== false);
  const listing = entries.map(({ name, type }) => `${name}${type === 'dir' ? '/' : ''}`).join('\n');
  const readmeSection = readme?.ok && { anchor: 'readme', text: decodeBody(readme.value) };
  return buildMarkdownPage(url, [fieldList, formatFencedCode(listing, ''), readmeSection], { title }, notices);
}

/** Reads a file. Falls back to a directory, because README links use `blob` for those too and the site redirects them. */
export async function readBlob(url: URL, repository: RepositoryClient, refAndPath: string): Promise<Result<RawPage>> {
  const file = await readFile(url, repository, refAndPath);
  const mayBeDirectory = !file.ok && file.reason === 'not_found' && !/[^/]\.[a-z]\w*$/i.test(refAndPath);
  return mayBeDirectory ? readTree(url, repository, refAndPath) : file;
}
