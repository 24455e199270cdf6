// Signatures of the formats other than HTML. They run on every fetch, so they parse nothing.
import { parseMediaType } from './media-type.ts';
import type { FormatHints } from './types.ts';

const toBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const readHead = (bytes: Uint8Array, length: number): string => toBuffer(bytes).toString('latin1', 0, length);

/** The PDF signature. Viewers accept up to 1 KB of other data before it. */
export function isPdf(bytes: Uint8Array): boolean {
  const head = readHead(bytes, 1100);
  // A signature that is not at the start must be followed by the first object, because a text may quote it.
  return /^(\xef\xbb\xbf)?\s*%PDF-\d/.test(head) || /%PDF-\d\.\d\s+(%.*[\r\n]+)?\d+ \d+ obj/.test(head);
}

export const isZip = (bytes: Uint8Array): boolean => ['PK\x03\x04', 'PK\x05\x06'].includes(readHead(bytes, 4));
export const isGzip = (bytes: Uint8Array): boolean => readHead(bytes, 3) === '\x1f\x8b\x08';
export const isTar = (bytes: Uint8Array): boolean =>
  ['ustar\0', 'ustar '].includes(readHead(bytes, 263).slice(257)) && bytes[99] === 0;

/** The container of the Office 97 formats, and of every password-protected Office file. */
export const isCompoundFile = (bytes: Uint8Array): boolean => readHead(bytes, 8) === '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1';

/** Whether a zip file's central directory has a member with exactly this `path`. */
export function hasZipMember(bytes: Uint8Array, path: string): boolean {
  if (!isZip(bytes)) return false;
  const buffer = toBuffer(bytes);
  const directoryEnd = buffer.lastIndexOf('PK\x05\x06');
  // A truncated file has no directory. A name then identifies the format, whose converter reports the damage.
  if (directoryEnd < 0 || directoryEnd + 20 > buffer.length) return buffer.includes(path);
  const directoryOffset = buffer.readUInt32LE(directoryEnd + 16);
  // A zip64 file has a placeholder for the offset.
  let offset = buffer.indexOf(path, directoryOffset < directoryEnd ? directoryOffset : 0);
  for (; offset >= 0; offset = buffer.indexOf(path, offset + 1)) {
    const header = buffer.subarray(Math.max(0, offset - 46), offset);
    if (header.length === 46 && readHead(header, 4) === 'PK\x01\x02' && header.readUInt16LE(28) === path.length)
      return true;
  }
  return false;
}

/** NuGet and Visual Studio packages have `[Content_Types].xml` too. */
const isOfficeOpenXml = (bytes: Uint8Array): boolean =>
  hasZipMember(bytes, '[Content_Types].xml') && !/\.nuspec|\.vsixmanifest|AppxManifest/.test(readHead(bytes, Infinity));

export const isOfficeDocument = (bytes: Uint8Array): boolean =>
  isCompoundFile(bytes) ||
  isOfficeOpenXml(bytes) ||
  (hasZipMember(bytes, 'content.xml') && hasZipMember(bytes, 'mimetype'));

export function isImage(bytes: Uint8Array): boolean {
  const head = readHead(bytes, 16);
  const prefixes = ['\x89PNG\r\n\x1a\n', '\xff\xd8\xff', 'II*\0', 'MM\0*'];
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the signatures are binary
  const pattern = /^(?:GIF8[79]a.{2,}[\0-\x08\x80-\xff]|RIFF.{4}WEBP|BM.{4}\0{4}|.{4}ftyp(?:avif|heic))/s;
  return prefixes.some((prefix) => head.startsWith(prefix)) || pattern.test(head);
}

/** Returns the local name of an XML document's root element. */
export function findXmlRootName(text: string): string | undefined {
  const head = text.slice(0, 8192).replace(/<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\]\s*)?>/gs, '');
  return /^\s*<(?:\w+:)?([\w-]+)[\s>]/.exec(head)?.[1];
}

export function isFeed(text: string): boolean {
  const rootName = findXmlRootName(text);
  const head = text.slice(0, 8192);
  if (rootName === 'feed') return /\/2005\/Atom|\/atom\/ns|<entry[\s>]/.test(head);
  return rootName === 'rss' || (rootName === 'RDF' && head.includes('purl.org/rss/'));
}

export const isSitemap = (text: string): boolean => ['urlset', 'sitemapindex'].includes(findXmlRootName(text) ?? '');

/** The metadata is at the end of a notebook, so a truncated one has only its cells. */
export const isNotebook = (text: string): boolean =>
  /^\s*\{\s*"(?:cells|metadata|nbformat\w*|worksheets)"\s*:/.test(text) &&
  /"cell_type"\s*:\s*"|"nbformat"\s*:\s*\d/.test(text);

export function isOpenApi(text: string, { contentType, fileName }: FormatHints): boolean {
  if (/^\s*\{\s*"/.test(text)) return /"(?:openapi|swagger)"\s*:\s*"?[23]\.\d/.test(text);
  if (parseMediaType(contentType).endsWith('markdown') || /\.(?:mdx?|rst|adoc)$/i.test(fileName)) return false;
  return (
    /^["']?(?:openapi|swagger)["']?: *["']?[23]\.\d/m.test(text) &&
    /^["']?info["']?:/m.test(text) &&
    !/^```/m.test(text)
  );
}

/** Without a CSV type or extension, only a header of short names above rows of the same width counts. */
export function isCsv(text: string, { contentType, fileName }: FormatHints): boolean {
  const mediaType = parseMediaType(contentType);
  if (mediaType.endsWith('markdown')) return false;
  if (/csv$|-separated-values$/.test(mediaType) || /\.[ct]sv$/i.test(fileName)) return true;
  if (!/^text\/plain$|octet-stream|download|ms-excel$|^$/.test(mediaType) || /\.[a-z]\w*$/i.test(fileName))
    return false;
  const lines = text
    .slice(0, 8192)
    .replace(/"[^"]*"/g, 'x')
    .split(/\r?\n/)
    .slice(0, -1);
  const delimiter = /^\p{L}[\p{L}\d_ .()%-]{0,40}([,;\t])(?:\p{L}[\p{L}\d_ .()%-]{0,40}(?:\1|$)){2,}$/u.exec(
    lines[0] ?? '',
  )?.[1];
  if (!delimiter || lines.length < 3) return false;
  return new Set(lines.filter(Boolean).map((line) => line.split(delimiter).length)).size === 1;
}
