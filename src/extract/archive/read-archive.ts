import { promisify } from 'node:util';
import { gunzip, inflateRawSync } from 'node:zlib';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';

export interface ArchiveLimits {
  /** The maximum size of a decompressed tar file, and of the selected files of a zip file. */
  maxBytes: number;
  maxEntries: number;
}

/** A regular file in an archive. */
export interface ArchiveEntry {
  /** Relative, with forward slashes. */
  path: string;
  /** In bytes, uncompressed. */
  size: number;
}

export interface ArchiveContents {
  entries: ArchiveEntry[];
  /** The selected entries, by path. */
  files: Map<string, Uint8Array>;
}

type SelectEntries = (entries: ArchiveEntry[]) => ArchiveEntry[];

class ArchiveLimitError extends Error {}

const UNIX_FILE_TYPE_MASK = 0o170000;
const UNIX_REGULAR_FILE = 0o100000;

/** Returns undefined for a directory, an absolute path or a path that contains `..`. */
function normalizeEntryPath(name: string): string | undefined {
  const segments = name.split(/[\\/]/);
  if (/^(?:[\\/]|[a-z]:)|[\\/]$/i.test(name) || segments.includes('..')) return undefined;
  return segments.filter((segment) => segment && segment !== '.').join('/') || undefined;
}

function assertEntryCount(entryCount: number, { maxEntries }: ArchiveLimits): void {
  if (entryCount > maxEntries) throw new ArchiveLimitError(`The archive has more than ${maxEntries} entries.`);
}

const createSizeError = ({ maxBytes }: ArchiveLimits): Error =>
  new ArchiveLimitError(`The archive unpacks to more than ${maxBytes} bytes.`);

async function readZip(bytes: Buffer, limits: ArchiveLimits, selectEntries: SelectEntries): Promise<ArchiveContents> {
  const { default: yauzl } = await import('yauzl');
  // With `decodeStrings`, one unsafe name would make the whole archive unreadable.
  const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false });
  assertEntryCount(zip.entryCount, limits);
  const records = new Map<string, InstanceType<typeof yauzl.Entry>>();
  for await (const record of zip.eachEntry()) {
    const name = yauzl.getFileNameLowLevel(record.generalPurposeBitFlag, record.fileNameRaw, record.extraFields, false);
    const path = normalizeEntryPath(name);
    const fileType = (record.externalFileAttributes >>> 16) & UNIX_FILE_TYPE_MASK;
    if (path && (fileType === 0 || fileType === UNIX_REGULAR_FILE)) records.set(path, record);
  }
  const entries = [...records].map(([path, { uncompressedSize }]) => ({ path, size: uncompressedSize }));
  const selectedEntries = selectEntries(entries);
  if (selectedEntries.reduce((sum, { size }) => sum + size, 0) > limits.maxBytes) throw createSizeError(limits);
  const files = new Map<string, Uint8Array>();
  for (const { path, size } of selectedEntries) {
    const record = records.get(path);
    if (!record?.canDecodeFileData()) throw new Error('unsupported compression or encryption');
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(record, { minimal: true });
    const data = bytes.subarray(fileDataStart, fileDataStart + record.compressedSize);
    // The declared size bounds the output, so an entry that understates it fails instead of exhausting memory.
    files.set(path, record.compressionMethod === 0 ? data : inflateRawSync(data, { maxOutputLength: size || 1 }));
  }
  return { entries, files };
}

async function readTar(bytes: Buffer, limits: ArchiveLimits, selectEntries: SelectEntries): Promise<ArchiveContents> {
  const { unpackTar } = await import('modern-tar');
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const tar = isGzip
    ? await promisify(gunzip)(bytes, { maxOutputLength: limits.maxBytes, chunkSize: 256 * 1024 }).catch((error) => {
        throw error.code === 'ERR_BUFFER_TOO_LARGE' ? createSizeError(limits) : error;
      })
    : bytes;
  if (tar.length > limits.maxBytes) throw createSizeError(limits);
  const entriesByPath = new Map<string, ArchiveEntry>();
  let entryCount = 0;
  // The first pass only lists, so that no file is copied unless it is selected.
  await unpackTar(tar, {
    strict: true,
    filter({ name, size, type }) {
      assertEntryCount(++entryCount, limits);
      const path = type === 'file' && normalizeEntryPath(name);
      if (path) entriesByPath.set(path, { path, size });
      return false;
    },
  });
  const entries = [...entriesByPath.values()];
  const selectedPaths = new Set<string | undefined>(selectEntries(entries).map(({ path }) => path));
  const records = await unpackTar(tar, {
    filter: ({ name, type }) => type === 'file' && selectedPaths.has(normalizeEntryPath(name)),
  });
  const files = new Map(
    records.map(({ header, data }) => [normalizeEntryPath(header.name) ?? '', data ?? new Uint8Array()]),
  );
  return { entries, files };
}

/**
 * Reads a zip, tar or gzipped tar file in memory. Links, absolute paths and paths with `..` are skipped.
 * @param selectEntries Receives all entries, and returns those whose content is needed.
 */
export async function readArchive(
  archive: Uint8Array,
  limits: ArchiveLimits,
  selectEntries: SelectEntries = () => [],
): Promise<Result<ArchiveContents>> {
  const bytes = Buffer.from(archive.buffer, archive.byteOffset, archive.byteLength);
  const isZip = ['PK\x03\x04', 'PK\x05\x06'].includes(bytes.toString('latin1', 0, 4));
  try {
    return createSuccess(await (isZip ? readZip : readTar)(bytes, limits, selectEntries));
  } catch (error) {
    if (error instanceof ArchiveLimitError) return createFailure('too_large', error.message);
    return createFailure('bad_reply', 'The archive is damaged, encrypted, or not a zip or tar file.');
  }
}
