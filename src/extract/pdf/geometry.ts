export type Matrix = readonly [number, number, number, number, number, number];

/** In points, with `y` running down the page. */
export interface Box {
  x: number;
  right: number;
  top: number;
  bottom: number;
}

export const IDENTITY_MATRIX: Matrix = [1, 0, 0, 1, 0, 0];
export const UNIT_SQUARE = [0, 0, 1, 1];

/** Returns the matrix that applies `inner` and then `outer`. */
export function multiplyMatrices(outer: Matrix, inner: Matrix): Matrix {
  return [
    outer[0] * inner[0] + outer[2] * inner[1],
    outer[1] * inner[0] + outer[3] * inner[1],
    outer[0] * inner[2] + outer[2] * inner[3],
    outer[1] * inner[2] + outer[3] * inner[3],
    outer[0] * inner[4] + outer[2] * inner[5] + outer[4],
    outer[1] * inner[4] + outer[3] * inner[5] + outer[5],
  ];
}

export const translateMatrix = (matrix: Matrix, x: number, y: number): Matrix =>
  multiplyMatrices(matrix, [1, 0, 0, 1, x, y]);

/** Returns the bounding box of the rectangle `[x1, y1, x2, y2]` after `matrix`. */
export function transformRectangle(rectangle: ArrayLike<number>, matrix: Matrix): Box {
  const [x1, y1, x2, y2] = [rectangle[0] ?? 0, rectangle[1] ?? 0, rectangle[2] ?? 0, rectangle[3] ?? 0];
  const [a, b, c, d, e, f] = matrix;
  return {
    x: e + Math.min(a * x1, a * x2) + Math.min(c * y1, c * y2),
    right: e + Math.max(a * x1, a * x2) + Math.max(c * y1, c * y2),
    top: f + Math.min(b * x1, b * x2) + Math.min(d * y1, d * y2),
    bottom: f + Math.max(b * x1, b * x2) + Math.max(d * y1, d * y2),
  };
}

/** Converts a box from page coordinates to those of text with `rotation` quarter turns. A negative value converts back. */
export function rotateBox(box: Box, rotation: number): Box {
  if (rotation === 0) return box;
  const [cos, sin] = [Math.round(Math.cos((rotation * Math.PI) / 2)), Math.round(Math.sin((rotation * Math.PI) / 2))];
  return transformRectangle([box.x, box.top, box.right, box.bottom], [cos, -sin, sin, cos, 0, 0]);
}

export const getArea = ({ x, right, top, bottom }: Box): number => (right - x) * (bottom - top);

export const intersectBoxes = (a: Box, b: Box): Box => ({
  x: Math.max(a.x, b.x),
  right: Math.min(a.right, b.right),
  top: Math.max(a.top, b.top),
  bottom: Math.min(a.bottom, b.bottom),
});

export const uniteBoxes = (boxes: Box[]): Box =>
  boxes.reduce(
    (a, b) => ({
      x: Math.min(a.x, b.x),
      right: Math.max(a.right, b.right),
      top: Math.min(a.top, b.top),
      bottom: Math.max(a.bottom, b.bottom),
    }),
    { x: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity },
  );

/** Whether the boxes overlap, or are at most `tolerance` apart. */
export const hasOverlap = (a: Box, b: Box, tolerance = 0): boolean =>
  a.x <= b.right + tolerance &&
  b.x <= a.right + tolerance &&
  a.top <= b.bottom + tolerance &&
  b.top <= a.bottom + tolerance;

export const containsBox = (outer: Box, inner: Box, tolerance = 0): boolean =>
  outer.x <= inner.x + tolerance &&
  outer.right >= inner.right - tolerance &&
  outer.top <= inner.top + tolerance &&
  outer.bottom >= inner.bottom - tolerance;
