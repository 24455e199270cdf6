import type { Notice } from '../core/notice.ts';
import type { ImageContent } from '../extract/types.ts';
import type { HostLimit } from './view.ts';

const OVERSIZED_IMAGE_NOTICE: Notice = {
  kind: 'omitted',
  message:
    'The image is not attached, because this host does not accept its size or type. Look for a smaller PNG or JPEG.',
};

/** Keeps an image's data only for an agent host that accepts it. */
export function applyImageLimit(
  { data, ...image }: ImageContent,
  notices: Notice[],
  hostLimit: HostLimit | undefined,
): { image: ImageContent; notices: Notice[] } {
  if (!hostLimit?.imageChars) return { image, notices };
  if (data && data.length <= hostLimit.imageChars) return { image: { ...image, data }, notices };
  return { image, notices: [...notices, OVERSIZED_IMAGE_NOTICE] };
}
