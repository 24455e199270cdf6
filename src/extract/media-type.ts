import { createFailure, type Failure } from '../core/result.ts';

/**
 * Excludes the types that servers commonly put on text: video/mp2t on TypeScript source, application/vnd.ms-excel on
 * CSV, and application/msword on RTF and HTML.
 */
const BINARY_MEDIA_TYPE =
  /^(image\/(?!svg)|audio\/|video\/(?!mp2t)|font\/|application\/(x-)?(zip|gzip|tar|bzip2?|xz|7z|rar|zstd|wasm|java-archive|iso9660|apple-diskimage|msdownload|epub|vnd\.(openxml|oasis|ms-(?!excel$)|android|debian|rar)))/;

/** Returns the lowercase media type of a Content-Type value. A malformed one gives ''. */
export function parseMediaType(contentType: string | undefined): string {
  return contentType?.toLowerCase().match(/^\s*([a-z]{1,12}\/[\w.+-]{1,80})\s*(;|$)/)?.[1] ?? '';
}

export const hasBinaryMediaType = (contentType: string | undefined): boolean =>
  BINARY_MEDIA_TYPE.test(parseMediaType(contentType));

/** Whether `text` was decoded from binary data. Under a text media type, a few control characters are tolerated. */
export function isBinaryText(text: string, contentType: string | undefined): boolean {
  const head = text.slice(0, 4096);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern exists to count them
  const controlCount = head.match(/[\0-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0;
  if (/^text\/|json|xml$|script/.test(parseMediaType(contentType))) return controlCount > 2 + head.length / 50;
  // A fill byte is a valid letter in some legacy charset.
  const isFill = /^(\P{ASCII})\1{31,}$/u.test(head);
  return controlCount > 0 || isFill || head.split('\ufffd').length - 1 > head.length / 3;
}

/** A server can put any words in a media type, so a message repeats only these. */
const REPORTABLE_MEDIA_TYPE =
  /^(?:text\/(?:html|plain)|image\/(?:png|jpeg|gif|webp|avif|bmp|tiff|heic|x-icon)|(?:audio|video)\/(?:mpeg|mp4|ogg|webm|wav|flac|quicktime)|font\/(?:woff2?|[ot]tf)|application\/(?:x-)?(?:octet-stream|zip|gzip|tar|bzip2|xz|7z-compressed|zstd|wasm|java-archive|msword|pdf|vnd\.ms-(?:excel|powerpoint)))$/;

export function createBinaryFailure(contentType: string | undefined, byteCount: number | `over ${number}`): Failure {
  const declaredType = parseMediaType(contentType);
  const mediaType = REPORTABLE_MEDIA_TYPE.test(declaredType)
    ? declaredType
    : (/^(?:image|audio|video|font)(?=\/)/.exec(declaredType)?.[0] ?? 'unknown type');
  return createFailure('unsupported_type', `This is a binary file (${mediaType}, ${byteCount} bytes).`);
}
