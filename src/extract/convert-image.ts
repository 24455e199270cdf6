import { imageMeta } from 'image-meta';
import { createFailure, type Result } from '../core/result.ts';
import { createExtracted } from './create-extracted.ts';
import type { Extracted } from './types.ts';

/** The largest image that model APIs accept: 5 MB as base64, and 8,000 pixels on a side. */
const MAX_DATA_BYTES = 3_750_000;
const MAX_SIDE_PIXELS = 8000;

/** The types that model APIs accept. They reject a truncated image, and with it every later request of the conversation. */
const COMPLETENESS_CHECKS: Record<string, (bytes: Buffer) => boolean> = {
  png: (bytes) => bytes.includes('IEND\xae\x42\x60\x82', 0, 'latin1'),
  jpeg: (bytes) => bytes.lastIndexOf('\xff\xd9', -1, 'latin1') > bytes.lastIndexOf('\xff\xda', -1, 'latin1'),
  gif: (bytes) => bytes.subarray(-64).includes('\0;'),
  webp: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length,
};
const DAMAGED = createFailure('bad_reply', 'The image is damaged or truncated.', 'Look for another copy of it.');

/** Describes an image, and includes its data if a model can read it. */
export function convertImage(body: Uint8Array): Result<Extracted> {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  let metadata: ReturnType<typeof imageMeta>;
  try {
    metadata = imageMeta(body);
  } catch {
    return DAMAGED;
  }
  const { width, height } = metadata;
  const type = metadata.type?.replace('jpg', 'jpeg') ?? '';
  const isComplete = COMPLETENESS_CHECKS[type]?.(bytes);
  if (!type || !(width > 0 && height > 0) || isComplete === false) return DAMAGED;
  const hasData = isComplete && bytes.length <= MAX_DATA_BYTES && Math.max(width, height) <= MAX_SIDE_PIXELS;
  const mediaType = `image/${type}`;
  return createExtracted(
    `${type.toUpperCase()} image (${mediaType}), ${width}x${height} pixels, ${bytes.length} bytes.`,
    {
      image: { mediaType, width, height, ...(hasData && { data: bytes.toString('base64') }) },
    },
  );
}
