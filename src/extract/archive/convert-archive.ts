import { unescape as percentDecode } from 'node:querystring';
import { constants, gunzipSync } from 'node:zlib';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { formatFencedCode } from '../../text/fenced-code.ts';
import { createExtracted, joinBlocks } from '../create-extracted.ts';
import { isGzip, isTar } from '../detect-format.ts';
import type { ConvertMember, ConvertOptions, Extracted } from '../types.ts';
import { type ArchiveEntry, readArchive } from './read-archive.ts';

const ARCHIVE_LIMITS = { maxBytes: 200 * 2 ** 20, maxEntries: 100_000 };
/** The default of `limits.pdf`, above which the member could not be fetched on its own either. */
const MAX_MEMBER_BYTES = 50 * 2 ** 20;
/** Deflate expands by a factor of at most 1,032, so this much of a gzip file takes at most 8 MB. */
const GZIP_PROBE_BYTES = 8192;
const MEMBER_TOO_LARGE = createFailure('too_large', `The file unpacks to more than ${MAX_MEMBER_BYTES} bytes.`);

function formatListing(entries: ArchiveEntry[]): string {
  const lines = entries.map(({ path, size }) => `${path.replace(/[\r\n]/g, encodeURIComponent)} (${size} bytes)`);
  return joinBlocks([
    `${entries.length} ${entries.length === 1 ? 'file' : 'files'}. To read one, add # and its path to the archive's URL.`,
    lines.length > 0 && formatFencedCode(lines.join('\n'), ''),
  ]);
}

/** Returns the file at `path`, or the files under it. The directory that holds all files may be omitted from `path`. */
function findEntries(entries: ArchiveEntry[], path: string): { file?: ArchiveEntry; children: ArchiveEntry[] } {
  const rootDirectory = entries[0]?.path.replace(/\/.*/s, '/') ?? '';
  const hasRootDirectory = entries.every((entry) => entry.path.startsWith(rootDirectory));
  for (const candidate of hasRootDirectory ? [path, rootDirectory + path] : [path]) {
    const file = entries.find((entry) => entry.path.normalize() === candidate.normalize());
    const children = entries.filter((entry) => entry.path.startsWith(`${candidate}/`));
    if (file || children.length > 0) return { ...(file && { file }), children };
  }
  return { children: [] };
}

/** Returns the content of a gzip file that holds one document, such as `sitemap.xml.gz`, or undefined for a tar file. */
function decompressDocument(bytes: Uint8Array): Result<Uint8Array> | undefined {
  try {
    if (isTar(gunzipSync(bytes.subarray(0, GZIP_PROBE_BYTES), { finishFlush: constants.Z_SYNC_FLUSH })))
      return undefined;
    return createSuccess(gunzipSync(bytes, { maxOutputLength: MAX_MEMBER_BYTES }));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return MEMBER_TOO_LARGE;
    return createFailure('bad_reply', 'The gzip file is damaged or truncated.');
  }
}

/** Lists a zip or tar file, or converts the member that the fragment names. */
export async function convertArchive(
  bytes: Uint8Array,
  { fragment = '', view, fileName = '' }: ConvertOptions,
  convertMember: ConvertMember,
): Promise<Result<Extracted>> {
  const document = isGzip(bytes) ? decompressDocument(bytes) : undefined;
  if (document) {
    if (!document.ok) return document;
    return convertMember(document.value, { view, fragment, fileName: fileName.replace(/\.gz$/i, '') });
  }
  // Package indexes append a checksum to a download's URL.
  const path = percentDecode(fragment).replace(/^(?:md5|sha\d+)=\w+$|^\.?\/|\/$/g, '');
  const archive = await readArchive(bytes, ARCHIVE_LIMITS, (entries) => {
    const { file } = findEntries(entries, path);
    return file && file.size <= MAX_MEMBER_BYTES ? [file] : [];
  });
  if (!archive.ok) return archive;
  const { entries, files } = archive.value;
  if (!path) return createExtracted(formatListing(entries));

  const { file, children } = findEntries(entries, path);
  if (children.length > 0) return createExtracted(formatListing(children), { section: fragment });
  if (!file)
    return createFailure(
      'not_found',
      'The archive has no file with that path.',
      'Omit the #fragment to list its files.',
    );
  const body = files.get(file.path);
  const member = body ? await convertMember(body, { view, fileName: file.path }) : MEMBER_TOO_LARGE;
  return member.ok ? createSuccess({ ...member.value, section: fragment }) : member;
}
