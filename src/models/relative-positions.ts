// DeBERTa's relative positions. The graph takes them as inputs, because they depend only on the sequence length.

const BUCKET_COUNT = 256;
const MAX_DISTANCE = 511;

/** Token distances are exact up to half of the buckets, and logarithmic beyond that. */
function getDistanceBucket(distance: number): number {
  const exactCount = BUCKET_COUNT / 2;
  if (Math.abs(distance) <= exactCount) return distance;
  const fraction = Math.log(Math.abs(distance) / exactCount) / Math.log(MAX_DISTANCE / exactCount);
  return Math.sign(distance) * (Math.ceil(fraction * (exactCount - 1)) + exactCount);
}

/** The rows of the position table that a sequence of `tokenCount` tokens uses. */
export function listPositionRows(tokenCount: number): number[] {
  const maxBucket = getDistanceBucket(tokenCount - 1);
  return Array.from({ length: 2 * maxBucket + 1 }, (_, index) => BUCKET_COUNT - maxBucket + index);
}

/** For each query token and key token, an index into the result of `listPositionRows`. */
export function listPositionIndexes(tokenCount: number): number[] {
  const maxBucket = getDistanceBucket(tokenCount - 1);
  return Array.from(
    { length: tokenCount ** 2 },
    (_, index) => maxBucket + getDistanceBucket(Math.floor(index / tokenCount) - (index % tokenCount)),
  );
}
