import { extname } from 'node:path';
import { createFailure, createSuccess, type Result } from '../core/result.ts';
import { decodeText } from './charset.ts';
import {
  hasZipMember,
  isCsv,
  isFeed,
  isGzip,
  isImage,
  isNotebook,
  isOfficeDocument,
  isOpenApi,
  isPdf,
  isSitemap,
  isTar,
  isZip,
} from './detect-format.ts';
import { isHtml } from './detect-html.ts';
import { removeHiddenText } from './hidden-text/remove-hidden-text.ts';
import { createBinaryFailure, hasBinaryMediaType, isBinaryText, parseMediaType } from './media-type.ts';
import { convertPlainText } from './plain-text.ts';
import type {
  BinaryFormat,
  ConvertMember,
  ConvertOptions,
  DetectedDocument,
  DocumentFormat,
  Extracted,
  SizeLimits,
} from './types.ts';

// To add a format, write its converter and add one row to either table. The first matching row is used.

/** Matched against the raw bytes, and always converted in a worker. */
const BINARY_FORMATS: BinaryFormat[] = [
  {
    name: 'epub',
    mediaTypes: /epub/,
    sizeLimit: 'limits.pdf',
    matchesInput: (bytes) => hasZipMember(bytes, 'META-INF/container.xml'),
    loadConverter: async () => (await import('./office/convert-epub.ts')).convertEpub,
  },
  {
    name: 'office',
    mediaTypes: /openxmlformats|opendocument|macroenabled|ms-excel$/,
    sizeLimit: 'limits.pdf',
    matchesInput: isOfficeDocument,
    loadConverter: async () => (await import('./office/convert-office.ts')).convertOffice,
  },
  {
    name: 'archive',
    mediaTypes: /\/(?:x-)?(?:zip|zip-compressed|gzip|g?tar|tgz|compressed-tar|java-archive)$/,
    sizeLimit: 'limits.pdf',
    matchesInput: (bytes) => isZip(bytes) || isGzip(bytes) || isTar(bytes),
    loadConverter: async () => (await import('./archive/convert-archive.ts')).convertArchive,
  },
  {
    name: 'image',
    mediaTypes: /^image\/(?:png|jpe?g|gif|webp|avif|heic|bmp|tiff)$/,
    sizeLimit: 'limits.body',
    matchesInput: isImage,
    loadConverter: async () => (await import('./convert-image.ts')).convertImage,
  },
  {
    name: 'pdf',
    mediaTypes: /pdf/,
    sizeLimit: 'limits.pdf',
    matchesInput: isPdf,
    loadConverter: async () => (await import('./pdf/convert-pdf.ts')).convertPdf,
  },
];

/** Matched against the decoded text, under `limits.body`. Text that matches no row has the format `text`. */
const TEXT_FORMATS: DocumentFormat<string>[] = [
  {
    name: 'html',
    matchesInput: (text, { contentType }) => isHtml(text, contentType),
    async loadConverter() {
      const { extract } = await import('./extract.ts');
      const { addFrameReferences } = await import('./html/frames.ts');
      return (html, { url, view }) =>
        createSuccess(addFrameReferences(extract(html, { url, view }), html, { url, view }));
    },
  },
  {
    name: 'notebook',
    matchesInput: isNotebook,
    loadConverter: async () => (await import('./data/convert-notebook.ts')).convertNotebook,
  },
  {
    name: 'openapi',
    matchesInput: isOpenApi,
    loadConverter: async () => (await import('./data/openapi/convert-openapi.ts')).convertOpenApi,
  },
  {
    name: 'feed',
    matchesInput: isFeed,
    loadConverter: async () => (await import('./data/convert-feed.ts')).convertFeed,
  },
  {
    name: 'sitemap',
    matchesInput: isSitemap,
    loadConverter: async () => (await import('./data/convert-feed.ts')).convertSitemap,
  },
  {
    name: 'csv',
    matchesInput: isCsv,
    loadConverter: async () => (await import('./data/convert-csv.ts')).convertCsv,
  },
];

/** A file with any other extension is detected by its content alone: a downloaded page may have any name. */
const MEDIA_TYPES_BY_EXTENSION: [RegExp, string][] = [
  [/^\.[sx]?html?$/i, 'text/html'],
  [/^\.(mdx?|markdown|txt|rst|csv|json|ya?ml|[cm]?[jt]sx?|vue|svelte)$/i, 'text/plain'],
];
/** Media types that say nothing about the format. */
const GENERIC_MEDIA_TYPE = /octet-stream|download|^$/;
/** For an unsupported binary type: enough to measure a small file without Content-Length, and cheap for a large one. */
const UNSUPPORTED_DOWNLOAD_BYTES = 1024 * 1024;

/** Marks a text as data, from which nothing is removed. */
const SOURCE_MEDIA_TYPE = 'application/yaml';
/** Enough for a gzip file inside a zip file. A file can contain itself. */
const MAX_NESTING_DEPTH = 2;

const findFormatByMediaType = (contentType: string | undefined): BinaryFormat | undefined =>
  BINARY_FORMATS.find(({ mediaTypes }) => mediaTypes.test(parseMediaType(contentType)));

export const isUnsupportedMediaType = (contentType: string | undefined): boolean =>
  hasBinaryMediaType(contentType) && !findFormatByMediaType(contentType);

/** Returns the maximum number of bytes to download for a response with this Content-Type. */
export function getDownloadLimit(contentType: string | undefined, limits: SizeLimits): number {
  const mediaType = parseMediaType(contentType);
  const format = findFormatByMediaType(contentType);
  if (format) return limits[format.sizeLimit];
  if (hasBinaryMediaType(contentType)) return Math.min(limits['limits.body'], UNSUPPORTED_DOWNLOAD_BYTES);
  const possibleFormats = GENERIC_MEDIA_TYPE.test(mediaType) ? BINARY_FORMATS : [];
  return Math.max(limits['limits.body'], ...possibleFormats.map(({ sizeLimit }) => limits[sizeLimit]));
}

/**
 * Identifies a document's format by its content, and decodes the body of a text format. Fails with `unsupported_type`
 * for other binary data, and with `too_large` if `limits` is provided and the body exceeds the limit of its format.
 */
export function detectDocument(
  input: { body: Uint8Array | string; contentType?: string | undefined; fileName?: string },
  limits?: SizeLimits,
): Result<DetectedDocument> {
  const { body, fileName = '' } = input;
  const contentType =
    input.contentType ?? MEDIA_TYPES_BY_EXTENSION.find(([pattern]) => pattern.test(extname(fileName)))?.[1];
  const hints = { contentType, fileName };
  const isBytes = typeof body !== 'string';
  const binaryFormat = isBytes ? BINARY_FORMATS.find((format) => format.matchesInput(body, hints)) : undefined;
  if (isBytes && !binaryFormat && isBinaryText(decodeText(body.subarray(0, 8192), contentType), contentType))
    return createBinaryFailure(contentType, body.length);
  const setting = binaryFormat?.sizeLimit ?? 'limits.body';
  if (limits && body.length > limits[setting])
    return createFailure(
      'too_large',
      `The document is larger than the limit of ${limits[setting]} bytes (${setting}).`,
    );
  if (binaryFormat) return createSuccess({ format: binaryFormat.name, body, contentType });
  const text = isBytes ? decodeText(body, contentType) : body;
  const textFormat = TEXT_FORMATS.find((format) => format.matchesInput(text, hints));
  return createSuccess({ format: textFormat?.name ?? 'text', body: text, contentType });
}

async function convertBody(
  { format, body }: DetectedDocument,
  options: ConvertOptions,
  depth: number,
): Promise<Result<Extracted>> {
  const convertMember: ConvertMember = async (memberBody, memberOptions) => {
    if (depth === MAX_NESTING_DEPTH) return createFailure('too_large', 'The archives are nested too deeply.');
    const member = detectDocument({ body: memberBody, fileName: memberOptions.fileName ?? '' });
    return member.ok ? runConverter(member.value, memberOptions, depth + 1) : member;
  };
  const loadConverter = <Body>(formats: DocumentFormat<Body>[]) =>
    formats.find(({ name }) => name === format)?.loadConverter();
  if (typeof body === 'string')
    return ((await loadConverter(TEXT_FORMATS)) ?? convertPlainText)(body, options, convertMember);
  const convertBytes = await loadConverter(BINARY_FORMATS);
  if (!convertBytes) throw new TypeError(`The format ${format} takes a string body, not bytes.`);
  return convertBytes(body, options, convertMember);
}

/** Whether `options` selects from the unaltered text of a format that is otherwise converted. */
function needsSourceText({ format, body }: DetectedDocument, { view, fragment = '' }: ConvertOptions): boolean {
  if (typeof body !== 'string' || format === 'html' || format === 'text') return false;
  return view === 'whole' || /^L\d+\b/.test(fragment) || (fragment.startsWith('/') && format === 'notebook');
}

/** Converts `document` on the calling thread and removes hidden text. Callers outside a worker use `convertDocument`. */
export async function runConverter(
  document: DetectedDocument,
  options: ConvertOptions,
  depth = 0,
): Promise<Result<Extracted>> {
  const { format, body, contentType } = needsSourceText(document, options)
    ? { format: 'text', body: document.body, contentType: SOURCE_MEDIA_TYPE }
    : document;
  const converted = await convertBody({ format, body }, { ...options, contentType }, depth);
  return converted.ok
    ? createSuccess(await removeHiddenText(converted.value, format, { ...options, contentType }))
    : converted;
}
